// prowl.zone.from_shapes and prowl.zone.from_grid.
#include "binding/arguments.h"
#include "binding/module.h"
#include "binding/nav/shape.h"
#include "binding/nav/zone.h"
#include "binding/results.h"
#include "prowl/building.h"

#if PROWL_WITH_GRID
#include "binding/grid/grid.h"
#endif

#include <stdio.h>
#include <string.h>

enum { NAME_SIZE = 100 };

static void release_plan(void *plan) { prowl_plan_free((ProwlPlan *)plan); }

static ProwlPlanItem *add_item(lua_State *L, ProwlPlan *plan, ProwlPlanRole role) {
    ProwlPlanItem *item = prowl_plan_add(plan, role);
    if (!item) prowl_push_failure(L, PROWL_OUT_OF_MEMORY, NULL);
    return item;
}

static ProwlKind add_kind(lua_State *L, ProwlPlan *plan, const char *name) {
    ProwlKind kind = 0;
    ProwlError error;
    if (name[0] == '\0') prowl_raise(L, "an area's name must not be empty");
    ProwlStatus status = prowl_kinds_add(&plan->kinds, name, &kind, &error);
    if (status != PROWL_OK) prowl_push_failure(L, status, &error);
    return kind;
}

// One shape in place of a list is the commonest slip.
static int32_t read_shape_list(lua_State *L, int index, const char *name) {
    int32_t count = prowl_read_list(L, index, name);
    lua_pushnil(L);
    bool has_keys = lua_next(L, index);
    if (has_keys) lua_pop(L, 2);
    lua_rawgeti(L, index, 1);
    if (lua_type(L, -1) == LUA_TNUMBER || (count == 0 && has_keys)) {
        prowl_raise(L, "'%s' must be a list of shapes; put a single one in { }", name);
    }
    lua_pop(L, 1);
    return count;
}

// A hole in the ground may be a pit or a pond.
static void read_open_holes(lua_State *L, int shape, const char *name, ProwlPlan *plan) {
    lua_getfield(L, shape, "holes");
    int holes = lua_gettop(L);
    int32_t count = lua_istable(L, holes) ? prowl_read_list(L, holes, name) : 0;
    for (int32_t i = 1; i <= count; i++) {
        lua_rawgeti(L, holes, i);
        if (lua_istable(L, -1)) {
            lua_getfield(L, -1, "see_through");
            if (!lua_isnil(L, -1) && prowl_read_boolean(L, holes + 2, "see_through")) {
                prowl_fill_shape(L, holes + 1, name, plan->frame, &add_item(L, plan, PROWL_PLAN_VIEW)->shape);
            }
        }
        lua_settop(L, holes);
    }
}

// Areas whose `area` is 0 take their own `name`.
static void read_items(lua_State *L, int index, const char *list_name, ProwlPlan *plan, ProwlPlanRole role,
                       ProwlKind area) {
    int32_t count = read_shape_list(L, index, list_name);
    int top = lua_gettop(L);
    for (int32_t i = 1; i <= count; i++) {
        char name[NAME_SIZE];
        (void)snprintf(name, sizeof name, "%.80s[%d]", list_name, (int)i);
        lua_rawgeti(L, index, i);
        ProwlPlanItem *item = add_item(L, plan, role);
        (role == PROWL_PLAN_WALL ? prowl_fill_line : prowl_fill_shape)(L, top + 1, name, plan->frame, &item->shape);
        item->area = area;
        if (role == PROWL_PLAN_AREA && area == 0) {
            lua_getfield(L, top + 1, "name");
            if (lua_isnil(L, -1)) prowl_raise(L, "'%s' must have a 'name'; or give areas = { water = { ... } }", name);
            item->area = add_kind(L, plan, prowl_read_string(L, top + 2, "name", NULL));
        }
        if (role == PROWL_PLAN_WALKABLE && item->shape.ring_ends.count > 1) read_open_holes(L, top + 1, name, plan);
        lua_settop(L, top);
    }
}

// Names go in byte order, so that the result does not depend on the order of a table's keys.
static void sort_names(ProwlKinds *kinds) {
    for (int i = 2; i <= kinds->count; i++) {
        char *name = kinds->names[i];
        int at = i;
        for (; at > 1 && strcmp(kinds->names[at - 1], name) > 0; at--) kinds->names[at] = kinds->names[at - 1];
        kinds->names[at] = name;
    }
}

static void read_areas(lua_State *L, int index, ProwlPlan *plan) {
    if (!lua_istable(L, index)) prowl_raise_wrong(L, index, "areas", "a table from names to lists of shapes");
    bool listed = prowl_raw_length(L, index) > 0;
    for (lua_pushnil(L); lua_next(L, index); lua_pop(L, 1)) {
        if (lua_type(L, -2) != (listed ? LUA_TNUMBER : LUA_TSTRING)) {
            prowl_raise(L, "'areas' must either map names to lists of shapes, or list shapes that have a 'name'");
        }
        if (!listed) add_kind(L, plan, prowl_read_string(L, lua_gettop(L) - 1, "areas", NULL));
    }
    if (listed) {
        read_items(L, index, "areas", plan, PROWL_PLAN_AREA, 0);
        return;
    }
    sort_names(&plan->kinds);
    for (int kind = 1; kind <= plan->kinds.count; kind++) {
        char name[NAME_SIZE];
        (void)snprintf(name, sizeof name, "areas.%.60s", plan->kinds.names[kind]);
        lua_getfield(L, index, plan->kinds.names[kind]);
        read_items(L, lua_gettop(L), name, plan, PROWL_PLAN_AREA, (ProwlKind)kind);
        lua_pop(L, 1);
    }
}

static int push_zone(lua_State *L, ProwlBox *box, ProwlZone *zone, ProwlStatus status, const ProwlError *error) {
    if (status != PROWL_OK) return prowl_push_failure(L, status, error);
    box->object = zone;
    prowl_report_memory(L, box);
    return 1;
}

static int zone_from_shapes(lua_State *L) {
    enum { WALKABLE, OBSTACLES, WALLS, AREAS, RADIUS, WELD, PLANE, TILE_SIZE, KEY_COUNT };
    static const char *const KEYS[] = {"walkable", "obstacles", "walls",     "areas", "radius",
                                       "weld",     "plane",     "tile_size", NULL};
    static const char *const PLANES[] = {"xy", "xz", NULL};
    ProwlArguments arguments = prowl_arguments(L, 1);
    int table = prowl_next(&arguments), found[KEY_COUNT];
    prowl_end_arguments(&arguments);
    if (!table) prowl_raise_wrong(L, 0, "shapes", "a table with a list 'walkable'");
    prowl_read_options(L, table, "shapes", KEYS, found);
    prowl_guard_recursion(L);
    ProwlPlan *plan = (ProwlPlan *)prowl_push_scratch(L, sizeof *plan, release_plan);
    plan->radius = prowl_number_or(L, found[RADIUS], "radius", PROWL_NOT_NEGATIVE, 0);
    plan->tile_size = prowl_number_or(L, found[TILE_SIZE], "tile_size", PROWL_POSITIVE, 0);
    plan->weld = prowl_number_or(L, found[WELD], "weld", PROWL_NOT_NEGATIVE, 0);
    if (found[PLANE] && prowl_read_choice(L, found[PLANE], "plane", PLANES) == 1) plan->frame = PROWL_FRAME_XZ;
    read_items(L, found[WALKABLE], "walkable", plan, PROWL_PLAN_WALKABLE, 0);
    if (found[OBSTACLES]) read_items(L, found[OBSTACLES], "obstacles", plan, PROWL_PLAN_OBSTACLE, 0);
    if (found[WALLS]) read_items(L, found[WALLS], "walls", plan, PROWL_PLAN_WALL, 0);
    if (found[AREAS]) read_areas(L, found[AREAS], plan);

    ProwlBox *box = prowl_push_box(L, &PROWL_ZONE_TYPE, plan->frame);
    ProwlZone *zone = NULL;
    ProwlError error;
    ProwlStatus status = prowl_zone_from_shapes(plan, &zone, &error);
    prowl_plan_free(plan);
    return push_zone(L, box, zone, status, &error);
}

#if PROWL_WITH_GRID
static int zone_from_grid(lua_State *L) {
    enum { RADIUS, FOLLOW, KEY_COUNT };
    static const char *const KEYS[] = {"radius", "follow", NULL};
    ProwlArguments arguments = prowl_arguments(L, 1);
    const ProwlBox *grid = prowl_read_box(L, prowl_next(&arguments), "grid", &PROWL_GRID_TYPE);
    int options = prowl_next(&arguments), found[KEY_COUNT];
    prowl_end_arguments(&arguments);
    prowl_read_options(L, options, "options", KEYS, found);
    double radius = prowl_number_or(L, found[RADIUS], "radius", PROWL_NOT_NEGATIVE, 0);
    bool follows = prowl_boolean_or(L, found[FOLLOW], "follow", false);

    ProwlBox *box = prowl_push_box(L, &PROWL_ZONE_TYPE, grid->frame);
    ProwlZone *zone = NULL;
    ProwlError error;
    ProwlGrid *cells = (ProwlGrid *)prowl_object(L, grid);
    ProwlStatus status = follows ? prowl_zone_follow_grid(cells, radius, &zone, &error)
                                 : prowl_zone_from_grid(cells, radius, &zone, &error);
    return push_zone(L, box, zone, status, &error);
}
#endif

void prowl_open_zone_shapes(lua_State *L) {
    static const luaL_Reg FUNCTIONS[] = {
        {"new", prowl_zone_new},
        {"from_shapes", zone_from_shapes},
#if PROWL_WITH_GRID
        {"from_grid", zone_from_grid},
#endif
        {NULL, NULL}
    };
    prowl_add_functions(L, "zone", FUNCTIONS);
}
