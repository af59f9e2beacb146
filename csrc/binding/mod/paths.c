// A Path as a list, so that a script that holds one can be saved.
// The list has its frame and whether it is partial, and then five values for each waypoint, the last its Link or false.
#include "binding/arguments.h"
#include "binding/mod/sandbox.h"
#include "binding/path.h"
#include "binding/results.h"

enum { HEAD = 2, NUMBERS = 4, EACH = NUMBERS + 1 };

// path_to_list(path, zone)
int prowl_sandbox_path_to_list(lua_State *L) {
    const ProwlBox *box = prowl_read_box(L, 1, "path", &PROWL_PATH_TYPE);
    const ProwlPath *path = (const ProwlPath *)prowl_object(L, box);
    lua_settop(L, 2);
    prowl_push_kept(L, 1, "zone");
    bool has_links = !lua_isnil(L, -1) && lua_rawequal(L, -1, 2);
    lua_newtable(L);
    int count = 0;
    prowl_push_integer(L, box->frame);
    lua_rawseti(L, -2, ++count);
    lua_pushboolean(L, path->is_partial);
    lua_rawseti(L, -2, ++count);
    for (int32_t i = 0; i < path->waypoints.count; i++) {
        ProwlWaypoint waypoint = path->waypoints.items[i];
        double numbers[NUMBERS] = {waypoint.point.x, waypoint.point.y, waypoint.point.height, waypoint.distance};
        for (int k = 0; k < NUMBERS; k++) {
            lua_pushnumber(L, numbers[k]);
            lua_rawseti(L, -2, ++count);
        }
        lua_pushboolean(L, false);
        if (has_links && waypoint.link.generation != 0) lua_remove(L, prowl_push_member(L, 2, waypoint.link) ? -2 : -1);
        lua_rawseti(L, -2, ++count);
    }
    return 1;
}

// path_from_list(list, zone)
int prowl_sandbox_path_from_list(lua_State *L) {
    int32_t count = (prowl_read_list(L, 1, "list") - HEAD) / EACH;
    const ProwlBox *zone = prowl_to_box(L, 2);
    luaL_argcheck(L, zone && zone->type->roster, 2, "a zone");
    lua_settop(L, 2);
    lua_rawgeti(L, 1, 1);
    lua_rawgeti(L, 1, 2);
    ProwlPath *path = prowl_push_path(L, 0, (ProwlFrame)prowl_read_integer(L, 3, "frame", 0, PROWL_FRAME_Z_UP), 2);
    path->is_partial = lua_toboolean(L, 4);
    for (int32_t i = 0; i < count; i++) {
        double numbers[NUMBERS];
        for (int k = 0; k < EACH; k++) {
            lua_rawgeti(L, 1, HEAD + i * EACH + k + 1);
            if (k < NUMBERS) numbers[k] = prowl_read_number(L, lua_gettop(L), "list", PROWL_FINITE);
        }
        const ProwlBox *link = prowl_to_box(L, -1);
        ProwlPoint point = {numbers[0], numbers[1], numbers[2]};
        if (!prowl_path_append(path, point)) prowl_raise(L, "not enough memory");
        path->waypoints.items[i].distance = numbers[3];
        if (link && link->owner == zone) path->waypoints.items[i].link = link->handle;
        lua_pop(L, EACH);
    }
    return 1;
}
