// A zone's methods that find paths in one call.
#include "binding/nav/search.h"

#include "base/threads.h"
#include "binding/module.h"
#include "binding/nav/zone.h"
#include "binding/path.h"
#include "binding/results.h"

#include <string.h>

enum { MOST_KEYS = 7 };

static const char *const KEYS[][MOST_KEYS + 1] = {
    [PROWL_FOR_PATH] = {"method", "snap", "partial", "clearance", "costs", "into"},
    [PROWL_FOR_BATCH] = {"method", "snap", "partial", "clearance", "costs", "into", "threads"},
    // A table made for find_path serves here too.
    [PROWL_FOR_REACH] = {"method", "snap", "partial", "clearance", "costs", "into"},
    [PROWL_FOR_FIELD] = {"snap", "clearance", "costs"},
    [PROWL_FOR_INDEX] = {"clearance", "costs"},
    [PROWL_FOR_PREPARE] = {"clearance", "costs", "background"},
};

static void read_option(lua_State *L, int index, const char *key, const ProwlBox *zone, ProwlRequest *request) {
    static const char *const METHODS[] = {[PROWL_METHOD_SHORTEST] = "shortest", [PROWL_METHOD_FUNNEL] = "funnel", NULL};
    ProwlPathOptions *options = &request->options;
    if (strcmp(key, "into") == 0) {
        request->into = index;
    } else if (strcmp(key, "method") == 0) {
        options->method = (ProwlMethod)prowl_read_choice(L, index, key, METHODS);
    } else if (strcmp(key, "snap") == 0) {
        options->snap = prowl_read_number(L, index, key, PROWL_NOT_NEGATIVE_OR_HUGE);
    } else if (strcmp(key, "partial") == 0) {
        options->partial = prowl_read_boolean(L, index, key);
    } else if (strcmp(key, "clearance") == 0) {
        options->clearance = prowl_read_number(L, index, key, PROWL_NOT_NEGATIVE);
    } else if (strcmp(key, "costs") == 0) {
        prowl_read_costs(L, index, zone, &request->costs);
        options->costs = &request->costs;
    } else if (strcmp(key, "threads") == 0) {
        request->threads = (int)prowl_read_integer(L, index, key, 1, PROWL_MAX_THREADS);
    } else {
        request->background = prowl_read_boolean(L, index, key);
    }
}

void prowl_read_request(ProwlArguments *arguments, const ProwlBox *zone, ProwlPurpose purpose, ProwlRequest *request) {
    int table = prowl_next(arguments);
    int found[MOST_KEYS];
    prowl_read_options(arguments->L, table, "options", KEYS[purpose], found);
    prowl_end_arguments(arguments);
    request->options = prowl_path_defaults();
    request->into = 0;
    request->threads = 1;
    request->background = false;
    for (int i = 0; KEYS[purpose][i]; i++) {
        if (found[i]) read_option(arguments->L, found[i], KEYS[purpose][i], zone, request);
    }
}

const ProwlBox *prowl_read_journey(lua_State *L, ProwlPurpose purpose, ProwlPoint *from, ProwlPoint *to,
                                   ProwlRequest *request) {
    const ProwlBox *zone = prowl_self(L, &PROWL_ZONE_TYPE);
    ProwlArguments arguments = prowl_arguments(L, 2);
    *from = prowl_next_point(&arguments, "from", zone->frame);
    *to = prowl_next_point(&arguments, "to", zone->frame);
    prowl_read_request(&arguments, zone, purpose, request);
    return zone;
}

// A clearance or a forbidden area may have cut a copy of the mesh.
static void report_views(lua_State *L, const ProwlRequest *request) {
    if (request->options.clearance > 0 || request->options.costs) prowl_report_memory(L, lua_touserdata(L, 1));
}

static int zone_find_path(lua_State *L) {
    ProwlPoint from, to;
    ProwlRequest request;
    const ProwlBox *zone = prowl_read_journey(L, PROWL_FOR_PATH, &from, &to, &request);
    ProwlPath *path = prowl_begin_path(L, request.into);
    ProwlStatus status = prowl_zone_find_path(prowl_object(L, zone), from, to, &request.options, path);
    int results = status == PROWL_OK ? prowl_finish_path(L, zone->frame, 1) : prowl_push_failure(L, status, NULL);
    report_views(L, &request);
    return results;
}

static int zone_reachable(lua_State *L) {
    ProwlPoint from, to;
    ProwlRequest request;
    const ProwlBox *zone = prowl_read_journey(L, PROWL_FOR_REACH, &from, &to, &request);
    ProwlStatus status = prowl_zone_reach(prowl_object(L, zone), from, to, &request.options);
    if (status == PROWL_OUT_OF_MEMORY) return prowl_push_failure(L, status, NULL);
    report_views(L, &request);
    lua_pushboolean(L, status == PROWL_OK);
    return 1;
}

typedef PROWL_ARRAY(ProwlTrip) Trips;

static void release_trips(void *block) {
    Trips *trips = block;
    for (int32_t i = 0; i < trips->count; i++) prowl_path_free(&trips->items[i].path);
    prowl_array_free(trips);
}

// Pushes the scratch that holds them.
static Trips *read_trips(lua_State *L, int list, ProwlFrame frame) {
    int32_t count = prowl_read_list(L, list, "trips");
    prowl_guard_recursion(L);
    Trips *trips = prowl_push_scratch(L, sizeof *trips, release_trips);
    int top = lua_gettop(L);
    for (int32_t i = 1; i <= count; i++) {
        lua_rawgeti(L, list, i);
        if (!lua_istable(L, top + 1)) prowl_raise(L, "trip %d must be a table { from = point, to = point }", (int)i);
        lua_getfield(L, top + 1, "from");
        lua_getfield(L, top + 1, "to");
        ProwlTrip trip = {.from = prowl_read_point(L, top + 2, "from", frame)};
        trip.to = prowl_read_point(L, top + 3, "to", frame);
        if (!prowl_array_push(trips, trip)) prowl_push_failure(L, PROWL_OUT_OF_MEMORY, NULL);
        lua_settop(L, top);
    }
    return trips;
}

// Appends a trip's Path, reusing one that lies in that place of the list, or its reason.
static void append_trip(ProwlList *list, ProwlTrip *trip) {
    lua_State *L = list->L;
    lua_rawgeti(L, list->index, list->count + 1);
    const ProwlBox *earlier = prowl_to_box(L, -1);
    if (trip->status == PROWL_OK) {
        ProwlPath *path = prowl_begin_path(L, earlier && earlier->type == &PROWL_PATH_TYPE ? lua_gettop(L) : 0);
        ProwlPath replaced = *path;
        *path = trip->path;
        trip->path = replaced;
        prowl_finish_path(L, prowl_to_box(L, 1)->frame, 1);
    } else {
        lua_pushstring(L, prowl_status_name(trip->status));
    }
    prowl_append(list);
    lua_pop(L, 1);
}

static int zone_find_paths(lua_State *L) {
    const ProwlBox *zone = prowl_self(L, &PROWL_ZONE_TYPE);
    ProwlArguments arguments = prowl_arguments(L, 2);
    Trips *trips = read_trips(L, prowl_next(&arguments), zone->frame);
    ProwlRequest request;
    prowl_read_request(&arguments, zone, PROWL_FOR_BATCH, &request);
    if (request.into) prowl_read_list(L, request.into, "into");
    ProwlStatus status =
        prowl_zone_find_paths(prowl_object(L, zone), trips->items, trips->count, &request.options, request.threads);
    if (status != PROWL_OK) return prowl_push_failure(L, status, NULL);
    ProwlList list = prowl_begin_list(L, request.into);
    for (int32_t i = 0; i < trips->count; i++) append_trip(&list, &trips->items[i]);
    release_trips(trips);
    report_views(L, &request);
    return prowl_end_list(&list);
}

void prowl_open_search(lua_State *L) {
    static const luaL_Reg METHODS[] = {
        {"find_path", zone_find_path},
        {"find_paths", zone_find_paths},
        {"reachable", zone_reachable},
        {NULL, NULL},
    };
    prowl_add_methods(L, &PROWL_ZONE_TYPE, METHODS);
    prowl_open_search_jobs(L);
    prowl_open_field(L);
}
