// A zone's methods that find paths in one call.
#include "binding/nav/search.h"

#include "base/threads.h"
#include "binding/module.h"
#include "binding/nav/zone.h"
#include "binding/path.h"
#include "binding/results.h"

// Each list starts as the longest does, until its last name.
enum { CLEARANCE, COSTS, KEYS, DOORS, SNAP, METHOD, PARTIAL, INTO, THREADS, MOST_OPTIONS, BACKGROUND = SNAP };

#define BODY "clearance", "costs", "keys", "doors"
#define SEARCH BODY, "snap", "method", "partial", "into"

static const char *const OPTIONS[][MOST_OPTIONS + 1] = {
    {SEARCH}, {SEARCH}, {SEARCH, "threads"}, {BODY, "snap"}, {BODY}, {BODY, "background"}, // by purpose
};

void prowl_read_search_options(ProwlArguments *arguments, const ProwlBox *zone, ProwlPurpose purpose,
                               ProwlSearchArguments *given) {
    static const char *const METHODS[] = {"shortest", "funnel", NULL};
    lua_State *L = arguments->L;
    ProwlPathOptions *options = &given->options;
    int found[MOST_OPTIONS] = {0};
    prowl_read_options(L, prowl_next(arguments), "options", OPTIONS[purpose], found);
    prowl_end_arguments(arguments);
    *options = prowl_path_defaults();
    given->into = found[INTO];
    given->threads = found[THREADS] ? (int)prowl_read_integer(L, found[THREADS], "threads", 1, PROWL_MAX_THREADS) : 1;
    given->background = purpose == PROWL_FOR_PREPARE && prowl_boolean_or(L, found[BACKGROUND], "background", false);
    if (found[SNAP] && purpose != PROWL_FOR_PREPARE) {
        options->snap = prowl_read_number(L, found[SNAP], "snap", PROWL_NOT_NEGATIVE_OR_HUGE);
    }
    if (found[METHOD]) options->method = (ProwlMethod)prowl_read_choice(L, found[METHOD], "method", METHODS);
    if (found[PARTIAL]) options->partial = prowl_read_boolean(L, found[PARTIAL], "partial");
    if (found[CLEARANCE]) options->clearance = prowl_read_clearance(L, found[CLEARANCE]);
    if (!found[COSTS] && !found[KEYS] && !found[DOORS]) return;
    bool is_passing = purpose == PROWL_FOR_PATH || purpose == PROWL_FOR_BATCH;
    (is_passing ? prowl_read_passing_costs : prowl_read_costs)(L, found[COSTS], zone, &given->costs);
    prowl_read_keys(L, found[KEYS], found[DOORS], zone, &given->costs);
    options->costs = &given->costs;
}

const ProwlBox *prowl_read_search(lua_State *L, ProwlPurpose purpose, ProwlPoint *from, ProwlPoint *to,
                                  ProwlSearchArguments *given) {
    const ProwlBox *zone = prowl_self(L, &PROWL_ZONE_TYPE);
    ProwlArguments arguments = prowl_arguments(L, 2);
    *from = prowl_next_point(&arguments, "from", zone->frame);
    *to = prowl_next_point(&arguments, "to", zone->frame);
    prowl_read_search_options(&arguments, zone, purpose, given);
    return zone;
}

// A clearance or a forbidden area may have cut a copy of the mesh.
static void report_views(lua_State *L, const ProwlSearchArguments *given) {
    if (given->options.clearance > 0 || given->options.costs) prowl_report_memory(L, (ProwlBox *)lua_touserdata(L, 1));
}

static int zone_find_path(lua_State *L) {
    ProwlPoint from, to;
    ProwlSearchArguments given;
    const ProwlBox *zone = prowl_read_search(L, PROWL_FOR_PATH, &from, &to, &given);
    ProwlPath *path = prowl_begin_path(L, given.into);
    ProwlStatus status = prowl_zone_find_path((ProwlZone *)prowl_object(L, zone), from, to, &given.options, path);
    int results = status == PROWL_OK ? prowl_finish_path(L, zone->frame, 1) : prowl_push_failure(L, status, NULL);
    report_views(L, &given);
    return results;
}

static int zone_reachable(lua_State *L) {
    ProwlPoint from, to;
    ProwlSearchArguments given;
    const ProwlBox *zone = prowl_read_search(L, PROWL_FOR_PATH, &from, &to, &given);
    ProwlStatus status = prowl_zone_reach((ProwlZone *)prowl_object(L, zone), from, to, &given.options);
    if (status == PROWL_OUT_OF_MEMORY) return prowl_push_failure(L, status, NULL);
    report_views(L, &given);
    lua_pushboolean(L, status == PROWL_OK);
    return 1;
}

typedef PROWL_ARRAY(ProwlPathRequest) Requests;

static void release_trips(void *block) {
    Requests *trips = (Requests *)block;
    for (int32_t i = 0; i < trips->count; i++) prowl_path_free(&trips->items[i].path);
    prowl_array_free(trips);
}

// Pushes the scratch that holds them.
static Requests *read_trips(lua_State *L, int list, ProwlFrame frame) {
    int32_t count = prowl_read_list(L, list, "trips");
    prowl_guard_recursion(L);
    Requests *trips = (Requests *)prowl_push_scratch(L, sizeof *trips, release_trips);
    int top = lua_gettop(L);
    for (int32_t i = 1; i <= count; i++) {
        lua_rawgeti(L, list, i);
        if (!lua_istable(L, top + 1)) prowl_raise(L, "trip %d must be a table { from = point, to = point }", (int)i);
        lua_getfield(L, top + 1, "from");
        lua_getfield(L, top + 1, "to");
        ProwlPathRequest trip = {.from = prowl_read_point(L, top + 2, "from", frame)};
        trip.to = prowl_read_point(L, top + 3, "to", frame);
        if (!prowl_array_push(trips, trip)) prowl_push_failure(L, PROWL_OUT_OF_MEMORY, NULL);
        lua_settop(L, top);
    }
    return trips;
}

// Appends a trip's Path, reusing one that lies in that place of the list, or its reason.
static void append_trip(ProwlList *list, ProwlPathRequest *trip) {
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
    Requests *trips = read_trips(L, prowl_next(&arguments), zone->frame);
    ProwlSearchArguments given;
    prowl_read_search_options(&arguments, zone, PROWL_FOR_BATCH, &given);
    if (given.into) prowl_read_list(L, given.into, "into");
    ProwlStatus status = prowl_zone_find_paths((ProwlZone *)prowl_object(L, zone), trips->items, trips->count,
                                               &given.options, given.threads);
    if (status != PROWL_OK) return prowl_push_failure(L, status, NULL);
    ProwlList list = prowl_begin_list(L, given.into);
    for (int32_t i = 0; i < trips->count; i++) append_trip(&list, &trips->items[i]);
    release_trips(trips);
    report_views(L, &given);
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
