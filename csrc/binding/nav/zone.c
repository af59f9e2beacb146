// The Zone type, and what it says about itself.
#include "binding/nav/zone.h"

#include "binding/arguments.h"
#include "binding/module.h"
#include "binding/results.h"
#include "nav/mesh/zone.h"

#include <stdio.h>
#include <string.h>

static void insert_cost(ProwlCosts *costs, ProwlKind kind, double multiplier) {
    int hole = costs->count++;
    for (; hole > 0 && costs->kinds[hole - 1] > kind; hole--) {
        costs->kinds[hole] = costs->kinds[hole - 1];
        costs->multipliers[hole] = costs->multipliers[hole - 1];
    }
    costs->kinds[hole] = kind;
    costs->multipliers[hole] = multiplier;
}

void prowl_read_costs(lua_State *L, int index, const ProwlBox *zone, ProwlCosts *costs) {
    costs->count = 0;
    if (!index) return;
    if (!lua_istable(L, index)) prowl_raise_wrong(L, index, "costs", "a table from names to multipliers or false");
    // New names are numbered in the order of the alphabet, since a table's own differs between runs.
    struct {
        const char *name;
        double multiplier;
    } entries[PROWL_MAX_COSTS];
    int count = 0;
    for (lua_pushnil(L); lua_next(L, index); lua_pop(L, 1)) {
        int value = lua_gettop(L);
        if (lua_type(L, value - 1) != LUA_TSTRING) {
            prowl_raise_wrong(L, value - 1, "costs", "keyed by the names of areas and kinds of link");
        }
        const char *name = prowl_read_string(L, value - 1, "costs", NULL);
        bool forbidden = !lua_toboolean(L, value);
        double multiplier = forbidden ? INFINITY : lua_type(L, value) == LUA_TNUMBER ? lua_tonumber(L, value) : NAN;
        if (!(multiplier >= 1 / PROWL_MAX_COORDINATE) || (multiplier > PROWL_MAX_COORDINATE && !isinf(multiplier))) {
            char field[80];
            (void)snprintf(field, sizeof field, "costs.%.60s", name);
            prowl_raise_wrong(L, value, field, "a positive multiplier, or false to forbid");
        }
        if (count == PROWL_MAX_COSTS) prowl_raise(L, "'costs' may have at most %d entries", PROWL_MAX_COSTS);
        int hole = count++;
        for (; hole > 0 && strcmp(entries[hole - 1].name, name) > 0; hole--) entries[hole] = entries[hole - 1];
        entries[hole].name = name;
        entries[hole].multiplier = multiplier;
    }
    ProwlKinds *kinds = &((ProwlZone *)prowl_object(L, zone))->kinds;
    for (int i = 0; i < count; i++) {
        ProwlKind kind = 0;
        ProwlError error;
        ProwlStatus status = prowl_kinds_add(kinds, entries[i].name, &kind, &error);
        if (status != PROWL_OK) prowl_push_failure(L, status, &error);
        insert_cost(costs, kind, entries[i].multiplier);
    }
}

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
    const ProwlZone *zone = prowl_self(L, &PROWL_ZONE_TYPE)->object;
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

// Lists the corners of each triangle, or the ends of each wall.
static int list_edges(lua_State *L, bool walls_only) {
    const ProwlBox *box = prowl_self(L, &PROWL_ZONE_TYPE);
    ProwlArguments arguments = prowl_arguments(L, 2);
    int into = prowl_next(&arguments);
    prowl_end_arguments(&arguments);
    ProwlList list = prowl_begin_list(L, into);
    for (int32_t triangle = 0;; triangle++) {
        const ProwlMesh *mesh = &((const ProwlZone *)prowl_object(L, box))->plain.mesh;
        if (triangle >= mesh->triangles.count) return prowl_end_list(&list);
        if (!prowl_triangle_is_live(mesh, triangle)) continue;
        ProwlPoint points[6];
        int count = 0;
        for (ProwlEdge edge = prowl_edge(triangle, 0); edge < prowl_edge(triangle, 3); edge++) {
            if (walls_only && prowl_twin(mesh, edge) != PROWL_NONE) continue;
            points[count++] = prowl_edge_point(mesh, edge);
            if (walls_only) points[count++] = prowl_edge_point(mesh, prowl_next_edge(edge));
        }
        for (int i = 0; i < count; i++) prowl_append_point(&list, box->frame, points[i]);
    }
}

static int zone_triangles(lua_State *L) { return list_edges(L, false); }
static int zone_walls(lua_State *L) { return list_edges(L, true); }

static void release(void *object) { prowl_zone_release(object); }
static size_t bytes(const void *object) { return prowl_zone_bytes(object); }

static const ProwlRoster *roster(const void *object) { return &((const ProwlZone *)object)->members; }

static void describe(const ProwlBox *box, char *text, size_t size) {
    ProwlZoneInfo info = prowl_zone_info(box->object);
    (void)snprintf(text, size, "%dD, %d polygons, %d group%s", prowl_frame_dimensions(info.frame), (int)info.polygons,
                   (int)info.groups, info.groups == 1 ? "" : "s");
}

static const luaL_Reg METHODS[] = {
    {"info", zone_info},
    {"triangles", zone_triangles},
    {"walls", zone_walls},
    {NULL, NULL},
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
};

void prowl_open_zone(lua_State *L) {
    static const luaL_Reg FUNCTIONS[] = {{"new", prowl_zone_new}, {NULL, NULL}};
    prowl_register_type(L, &PROWL_ZONE_TYPE);
    prowl_add_methods(L, &PROWL_ZONE_TYPE, PROWL_ZONE_QUERIES);
    prowl_add_functions(L, "zone", FUNCTIONS);
}
