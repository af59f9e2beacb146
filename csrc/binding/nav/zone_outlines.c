// Handing a member's shape back to Lua, in a form that reads back exactly.
#include "binding/arguments.h"
#include "binding/nav/zone.h"
#include "binding/results.h"

#include <math.h>

static void release_shape(void *block) { prowl_shape_free((ProwlShape *)block); }

static void set_number(lua_State *L, const char *key, double value) {
    if (!isfinite(value)) return;
    lua_pushnumber(L, value);
    lua_setfield(L, -2, key);
}

// Pushes a ring with the holes in it, which nest only a few deep, and gives the ring after them.
static int32_t push_ring(lua_State *L, const ProwlShape *shape, int32_t ring) {
    luaL_checkstack(L, 4, "shape");
    ProwlList list = prowl_begin_list(L, 0);
    if (ring == 0 && shape->radius > 0) {
        set_number(L, "x", shape->centre.x);
        set_number(L, "y", shape->centre.y);
        set_number(L, "radius", shape->radius);
    } else {
        for (int32_t i = ring > 0 ? shape->ring_ends.items[ring - 1] : 0; i < shape->ring_ends.items[ring]; i++) {
            prowl_append_point(&list, PROWL_FRAME_XY, (ProwlPoint){shape->points.items[i].x, shape->points.items[i].y});
        }
    }
    int depth = prowl_ring_depth(shape, ring++);
    if (ring == shape->ring_ends.count || prowl_ring_depth(shape, ring) <= depth) return ring;
    ProwlList holes = prowl_begin_list(L, 0);
    while (ring < shape->ring_ends.count && prowl_ring_depth(shape, ring) > depth) {
        ring = push_ring(L, shape, ring);
        prowl_append(&holes);
    }
    lua_setfield(L, -2, "holes");
    return ring;
}

// Making tables can run a finalizer that removes the member, so they are made from a copy.
int prowl_push_shape(lua_State *L, const ProwlBox *member, const ProwlShape *(*find)(const ProwlBox *member)) {
    ProwlShape *copy = (ProwlShape *)prowl_push_scratch(L, sizeof *copy, release_shape);
    prowl_object(L, member);
    if (!prowl_shape_copy(copy, find(member))) prowl_push_failure(L, PROWL_OUT_OF_MEMORY, NULL);
    push_ring(L, copy, 0);
    set_number(L, "bottom", copy->bottom);
    set_number(L, "top", copy->top);
    if (copy->has_muffling) set_number(L, "muffling", copy->muffling);
    if (copy->sight_depth > 0) set_number(L, "sight_depth", copy->sight_depth);
    if (copy->see_through) {
        lua_pushboolean(L, true);
        lua_setfield(L, -2, "see_through");
    }
    prowl_shape_free(copy);
    return 1;
}
