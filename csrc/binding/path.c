#include "binding/path.h"

#include "binding/arguments.h"
#include "binding/module.h"
#include "binding/results.h"

#include <stdio.h>

ProwlPath *prowl_begin_path(lua_State *L, int into) {
    if (into) {
        lua_pushvalue(L, into);
        return (ProwlPath *)prowl_read_box(L, into, "into", &PROWL_PATH_TYPE)->object;
    }
    ProwlBox *box = prowl_push_box(L, &PROWL_PATH_TYPE, PROWL_FRAME_XY);
    box->object = prowl_allocate_zeroed(1, sizeof(ProwlPath));
    if (!box->object) prowl_push_failure(L, PROWL_OUT_OF_MEMORY, NULL);
    return (ProwlPath *)box->object;
}

int prowl_finish_path(lua_State *L, ProwlFrame frame, int zone) {
    ProwlBox *box = (ProwlBox *)lua_touserdata(L, -1);
    box->frame = frame;
    if (zone) {
        lua_pushvalue(L, zone);
        prowl_keep(L, -2, "zone");
    }
    prowl_report_memory(L, box);
    return 1;
}

ProwlPath *prowl_push_path(lua_State *L, int into, ProwlFrame frame, int zone) {
    prowl_begin_path(L, into);
    prowl_finish_path(L, frame, zone);
    return (ProwlPath *)prowl_object(L, (const ProwlBox *)lua_touserdata(L, -1));
}

static const ProwlPath *lone_path(lua_State *L) {
    const ProwlBox *box = prowl_self(L, &PROWL_PATH_TYPE);
    prowl_no_arguments(L);
    return (const ProwlPath *)box->object;
}

static const ProwlWaypoint *read_waypoint(lua_State *L, const ProwlBox *box) {
    const ProwlPath *path = (const ProwlPath *)box->object;
    ProwlArguments arguments = prowl_arguments(L, 2);
    int64_t position = prowl_read_integer(L, prowl_next(&arguments), "i", 1, path->waypoints.count);
    prowl_end_arguments(&arguments);
    return &path->waypoints.items[position - 1];
}

static int path_count(lua_State *L) {
    const ProwlPath *path = (const ProwlPath *)prowl_self(L, &PROWL_PATH_TYPE)->object;
    prowl_push_integer(L, path->waypoints.count);
    return 1;
}

static int path_point(lua_State *L) {
    const ProwlBox *box = prowl_self(L, &PROWL_PATH_TYPE);
    return prowl_push_point(L, box->frame, read_waypoint(L, box)->point);
}

static int path_link(lua_State *L) {
    ProwlHandle link = read_waypoint(L, prowl_self(L, &PROWL_PATH_TYPE))->link;
    lua_pushnil(L);
    if (link.generation != 0) prowl_push_kept(L, 1, "zone");
    if (!lua_isnil(L, -1)) prowl_push_member(L, -1, link);
    return 1;
}

static int path_length(lua_State *L) {
    lua_pushnumber(L, prowl_path_length(lone_path(L)));
    return 1;
}

static int path_surface_length(lua_State *L) {
    lua_pushnumber(L, prowl_path_surface_length(lone_path(L)));
    return 1;
}

static int path_is_partial(lua_State *L) {
    lua_pushboolean(L, lone_path(L)->is_partial);
    return 1;
}

static int path_at(lua_State *L) {
    const ProwlBox *box = prowl_self(L, &PROWL_PATH_TYPE);
    ProwlArguments arguments = prowl_arguments(L, 2);
    double distance = prowl_read_number(L, prowl_next(&arguments), "distance", PROWL_FINITE);
    prowl_end_arguments(&arguments);
    const ProwlPath *path = (const ProwlPath *)box->object;
    if (path->waypoints.count == 0) prowl_raise(L, "this Path is empty");
    return prowl_push_point(L, box->frame, prowl_path_at(path, distance));
}

static int path_coordinates(lua_State *L) {
    const ProwlBox *box = prowl_self(L, &PROWL_PATH_TYPE);
    ProwlArguments arguments = prowl_arguments(L, 2);
    int into = prowl_next(&arguments);
    prowl_end_arguments(&arguments);
    ProwlList list = prowl_begin_list(L, into);
    for (int32_t i = 0;; i++) {
        const ProwlPath *path = (const ProwlPath *)prowl_object(L, box);
        if (i >= path->waypoints.count) return prowl_end_list(&list);
        prowl_append_point(&list, box->frame, path->waypoints.items[i].point);
    }
}

static void release(void *object) {
    prowl_path_free((ProwlPath *)object);
    prowl_free(object);
}

static size_t bytes(const void *object) { return prowl_array_bytes(&((const ProwlPath *)object)->waypoints); }

static void describe(const ProwlBox *box, char *text, size_t size) {
    const ProwlPath *path = (const ProwlPath *)box->object;
    (void)snprintf(text, size, "%d points, length %.6g%s", (int)path->waypoints.count, prowl_path_length(path),
                   path->is_partial ? ", partial" : "");
}

static const luaL_Reg METHODS[] = {
    {"point", path_point},
    {"link", path_link},
    {"length", path_length},
    {"surface_length", path_surface_length},
    {"is_partial", path_is_partial},
    {"at", path_at},
    {"coordinates", path_coordinates},
    {NULL, NULL},
};

const ProwlType PROWL_PATH_TYPE = {
    .name = "Path",
    .prefix = "path:",
    .methods = METHODS,
    .release = release,
    .bytes = bytes,
    .describe = describe,
    .length = path_count,
};

void prowl_open_path(lua_State *L) { prowl_register_type(L, &PROWL_PATH_TYPE); }
