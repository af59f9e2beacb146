// The Zone type, and what it says about itself.
#include "binding/nav/zone.h"

#include "binding/arguments.h"
#include "binding/module.h"
#include "binding/results.h"
#include "prowl/search.h"

#include <stdio.h>

static void set_count(lua_State *L, const char *key, int64_t count) {
    prowl_push_integer(L, count);
    lua_setfield(L, -2, key);
}

void prowl_set_point(lua_State *L, const char *key, ProwlFrame frame, ProwlPoint point) {
    ProwlList list = prowl_begin_list(L, 0);
    prowl_append_point(&list, frame, point);
    lua_setfield(L, -2, key);
}

static void set_repairs(lua_State *L, ProwlRepairs repairs) {
    lua_newtable(L);
    set_count(L, "welded", repairs.welded);
    set_count(L, "t_junctions", repairs.t_junctions);
    set_count(L, "flipped", repairs.flipped);
    set_count(L, "concave", repairs.concave);
    set_count(L, "duplicate", repairs.duplicate);
    set_count(L, "empty", repairs.empty);
    set_count(L, "vertical", repairs.vertical);
    set_count(L, "branching", repairs.branching);
    lua_setfield(L, -2, "repairs");
}

static int zone_info(lua_State *L) {
    const ProwlZone *zone = (const ProwlZone *)prowl_self(L, &PROWL_ZONE_TYPE)->object;
    prowl_no_arguments(L);
    ProwlZoneInfo info = prowl_zone_info(zone);
    size_t bytes = prowl_zone_bytes(zone);
    lua_newtable(L);
    int dimensions = prowl_frame_dimensions(info.frame);
    bool z_is_up = info.frame == PROWL_FRAME_XY || info.frame == PROWL_FRAME_Z_UP;
    set_count(L, "dimensions", dimensions);
    lua_pushstring(L, dimensions == 3 ? (z_is_up ? "z" : "y") : (z_is_up ? "xy" : "xz"));
    lua_setfield(L, -2, dimensions == 3 ? "up" : "plane");
    set_count(L, "vertices", info.vertices);
    set_count(L, "polygons", info.polygons);
    set_count(L, "groups", info.groups);
    set_count(L, "bytes", (int64_t)bytes);
    lua_pushnumber(L, info.area);
    lua_setfield(L, -2, "area");
    if (info.inset_is_known) {
        lua_pushnumber(L, info.inset);
        lua_setfield(L, -2, "inset");
    }
    prowl_set_point(L, "min", info.frame, info.min);
    prowl_set_point(L, "max", info.frame, info.max);
    set_repairs(L, info.repairs);
    return 1;
}

static int zone_stats(lua_State *L) {
    static const char *const NAMES[] = {"obstacles", "clearance", "ground", "search", "indexing", NULL};
    const ProwlZone *zone = (const ProwlZone *)prowl_self(L, &PROWL_ZONE_TYPE)->object;
    prowl_no_arguments(L);
    ProwlPhase phases[PROWL_ZONE_PHASES + PROWL_SEARCH_PHASES];
    prowl_zone_search_phases(zone, phases + PROWL_ZONE_PHASES);
    for (int i = 0; i < PROWL_ZONE_PHASES; i++) phases[i] = prowl_zone_phases(zone)[i];
    return prowl_push_stats(L, NAMES, phases);
}

// Lists the corners of each triangle, or the ends of each wall.
static int list_edges(lua_State *L, bool walls_only) {
    const ProwlBox *box = prowl_self(L, &PROWL_ZONE_TYPE);
    ProwlArguments arguments = prowl_arguments(L, 2);
    int into = prowl_next(&arguments);
    prowl_end_arguments(&arguments);
    ProwlList list = prowl_begin_list(L, into);
    for (int32_t number = 0;; number++) {
        ProwlPolygon polygon;
        number = prowl_zone_next_polygon((const ProwlZone *)prowl_object(L, box), number, &polygon);
        if (number < 0) return prowl_end_list(&list);
        for (int side = 0; side < 3; side++) {
            if (walls_only && !polygon.is_wall[side]) continue;
            prowl_append_point(&list, box->frame, polygon.corners[side]);
            if (walls_only) prowl_append_point(&list, box->frame, polygon.corners[(side + 1) % 3]);
        }
    }
}

static int zone_triangles(lua_State *L) { return list_edges(L, false); }
static int zone_walls(lua_State *L) { return list_edges(L, true); }

static void release(void *object) { prowl_zone_release((ProwlZone *)object); }
static bool catch_up(void *object) { return prowl_zone_catch_up((ProwlZone *)object); }
static size_t bytes(const void *object) { return prowl_zone_bytes((const ProwlZone *)object); }

static const ProwlRoster *roster(const void *object) { return prowl_zone_roster((const ProwlZone *)object); }

static void describe(const ProwlBox *box, char *text, size_t size) {
    ProwlZoneInfo info = prowl_zone_info((const ProwlZone *)box->object);
    (void)snprintf(text, size, "%dD, %d polygons, %d group%s", prowl_frame_dimensions(info.frame), (int)info.polygons,
                   (int)info.groups, info.groups == 1 ? "" : "s");
}

static const luaL_Reg METHODS[] = {
    {"info", zone_info}, {"stats", zone_stats}, {"triangles", zone_triangles}, {"walls", zone_walls}, {NULL, NULL},
};

const ProwlType PROWL_ZONE_TYPE = {
    .name = "Zone",
    .prefix = "zone:",
    .methods = METHODS,
    .release = release,
    .bytes = bytes,
    .describe = describe,
    .roster = roster,
    .member_types = PROWL_ZONE_MEMBER_TYPES,
    .catch_up = catch_up,
};

void prowl_open_zone(lua_State *L) {
    prowl_register_type(L, &PROWL_ZONE_TYPE);
    for (int role = PROWL_ROLE_OBSTACLE; role <= PROWL_ROLE_PIECE; role++) {
        if (PROWL_ZONE_MEMBER_TYPES[role]) prowl_register_type(L, PROWL_ZONE_MEMBER_TYPES[role]);
    }
    prowl_add_methods(L, &PROWL_ZONE_TYPE, PROWL_ZONE_QUERIES);
    prowl_open_steps(L);
}
