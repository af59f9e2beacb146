// Searches and preparing that are spread over frames or sent to the background.
#include "binding/module.h"
#include "binding/nav/search.h"
#include "binding/nav/zone.h"
#include "binding/path.h"
#include "binding/results.h"

extern const ProwlType PROWL_SEARCH_TYPE;
extern const ProwlType PROWL_PREPARATION_TYPE;

// Pushes an empty job that keeps the zone, which is at stack index 1.
static ProwlBox *push_job(lua_State *L, const ProwlType *type, const ProwlBox *zone) {
    ProwlBox *job = prowl_push_box(L, type, zone->frame);
    lua_pushvalue(L, 1);
    prowl_keep(L, -2, "zone");
    return job;
}

static int zone_start_search(lua_State *L) {
    ProwlPoint from, to;
    ProwlSearchArguments given;
    const ProwlBox *zone = prowl_read_search(L, PROWL_FOR_JOB, &from, &to, &given);
    if (given.into) prowl_read_box(L, given.into, "into", &PROWL_PATH_TYPE);
    ProwlBox *job = push_job(L, &PROWL_SEARCH_TYPE, zone);
    if (given.into) {
        lua_pushvalue(L, given.into);
        prowl_keep(L, -2, "into");
    }
    job->object = prowl_search_job_create((ProwlZone *)prowl_object(L, zone), from, to, &given.options);
    return job->object ? 1 : prowl_push_failure(L, PROWL_OUT_OF_MEMORY, NULL);
}

static int search_step(lua_State *L) {
    ProwlBox *job = prowl_self(L, &PROWL_SEARCH_TYPE);
    lua_pushboolean(L, prowl_search_job_step((ProwlSearchJob *)job->object, prowl_read_budget(L)));
    prowl_report_memory(L, job);
    return 1;
}

static int search_progress(lua_State *L) {
    const ProwlBox *job = prowl_self(L, &PROWL_SEARCH_TYPE);
    prowl_no_arguments(L);
    lua_pushnumber(L, prowl_search_job_progress((const ProwlSearchJob *)job->object));
    return 1;
}

static int search_result(lua_State *L) {
    const ProwlBox *job = prowl_self(L, &PROWL_SEARCH_TYPE);
    prowl_no_arguments(L);
    const ProwlPath *found = NULL;
    prowl_search_job_step((ProwlSearchJob *)job->object, INT64_MAX);
    ProwlStatus status = prowl_search_job_result((const ProwlSearchJob *)job->object, &found);
    if (status != PROWL_OK) return prowl_push_failure(L, status, NULL);
    lua_settop(L, 1);
    prowl_push_kept(L, 1, "zone");
    prowl_push_kept(L, 1, "into");
    ProwlPath *path = prowl_begin_path(L, lua_isnil(L, 3) ? 0 : 3);
    prowl_search_job_result((const ProwlSearchJob *)prowl_object(L, job), &found);
    if (!prowl_path_copy(path, found)) return prowl_push_failure(L, PROWL_OUT_OF_MEMORY, NULL);
    return prowl_finish_path(L, job->frame, 2);
}

// Gives the zone at stack index `zone`, once the collector has heard of its index.
static int push_prepared_zone(lua_State *L, int zone, ProwlStatus status) {
    if (status != PROWL_OK) return prowl_push_failure(L, status, NULL);
    prowl_report_memory(L, (ProwlBox *)lua_touserdata(L, zone));
    lua_pushvalue(L, zone);
    return 1;
}

static const ProwlBox *read_index_options(lua_State *L, ProwlPurpose purpose, ProwlSearchArguments *given) {
    const ProwlBox *zone = prowl_self(L, &PROWL_ZONE_TYPE);
    ProwlArguments arguments = prowl_arguments(L, 2);
    prowl_read_search_options(&arguments, zone, purpose, given);
    return zone;
}

static int zone_prepare(lua_State *L) {
    ProwlSearchArguments given;
    const ProwlBox *zone = read_index_options(L, PROWL_FOR_PREPARE, &given);
    return push_prepared_zone(L, 1,
                              prowl_zone_prepare((ProwlZone *)prowl_object(L, zone), &given.options, given.background));
}

static int zone_sync(lua_State *L) {
    const ProwlBox *zone = prowl_self(L, &PROWL_ZONE_TYPE);
    prowl_no_arguments(L);
    return push_prepared_zone(L, 1, prowl_zone_sync((ProwlZone *)zone->object));
}

static int zone_is_prepared(lua_State *L) {
    ProwlSearchArguments given;
    const ProwlBox *zone = read_index_options(L, PROWL_FOR_INDEX, &given);
    bool prepared = false;
    double progress = 0;
    ProwlStatus status =
        prowl_zone_preparedness((ProwlZone *)prowl_object(L, zone), &given.options, &prepared, &progress);
    if (status != PROWL_OK) return prowl_push_failure(L, status, NULL);
    lua_pushboolean(L, prepared);
    lua_pushnumber(L, progress);
    return 2;
}

static int zone_start_prepare(lua_State *L) {
    ProwlSearchArguments given;
    const ProwlBox *zone = read_index_options(L, PROWL_FOR_INDEX, &given);
    ProwlBox *job = push_job(L, &PROWL_PREPARATION_TYPE, zone);
    job->object = prowl_prepare_job_create((ProwlZone *)prowl_object(L, zone), &given.options);
    return job->object ? 1 : prowl_push_failure(L, PROWL_OUT_OF_MEMORY, NULL);
}

static int preparation_step(lua_State *L) {
    const ProwlBox *job = prowl_self(L, &PROWL_PREPARATION_TYPE);
    lua_pushboolean(L, prowl_prepare_job_step((ProwlPrepareJob *)job->object, prowl_read_budget(L)));
    return 1;
}

static int preparation_progress(lua_State *L) {
    const ProwlBox *job = prowl_self(L, &PROWL_PREPARATION_TYPE);
    prowl_no_arguments(L);
    lua_pushnumber(L, prowl_prepare_job_progress((const ProwlPrepareJob *)job->object));
    return 1;
}

static int preparation_result(lua_State *L) {
    const ProwlBox *job = prowl_self(L, &PROWL_PREPARATION_TYPE);
    prowl_no_arguments(L);
    prowl_prepare_job_step((ProwlPrepareJob *)job->object, INT64_MAX);
    ProwlStatus status = prowl_prepare_job_result((const ProwlPrepareJob *)job->object);
    prowl_push_kept(L, 1, "zone");
    return push_prepared_zone(L, lua_gettop(L), status);
}

static void release_search(void *object) { prowl_search_job_destroy((ProwlSearchJob *)object); }
static size_t search_bytes(const void *object) { return prowl_search_job_bytes((const ProwlSearchJob *)object); }
static void release_preparation(void *object) { prowl_prepare_job_destroy((ProwlPrepareJob *)object); }

static const luaL_Reg SEARCH_METHODS[] = {
    {"step", search_step},
    {"progress", search_progress},
    {"result", search_result},
    {NULL, NULL},
};

static const luaL_Reg PREPARATION_METHODS[] = {
    {"step", preparation_step},
    {"progress", preparation_progress},
    {"result", preparation_result},
    {NULL, NULL},
};

const ProwlType PROWL_SEARCH_TYPE = {
    .name = "Search",
    .prefix = "job:",
    .methods = SEARCH_METHODS,
    .release = release_search,
    .bytes = search_bytes,
};

const ProwlType PROWL_PREPARATION_TYPE = {
    .name = "Preparation",
    .prefix = "job:",
    .methods = PREPARATION_METHODS,
    .release = release_preparation,
};

void prowl_open_search_jobs(lua_State *L) {
    static const luaL_Reg METHODS[] = {{"start_search", zone_start_search}, {NULL, NULL}};
    prowl_register_type(L, &PROWL_SEARCH_TYPE);
    prowl_add_methods(L, &PROWL_ZONE_TYPE, METHODS);
}

void prowl_open_preparing(lua_State *L) {
    static const luaL_Reg METHODS[] = {
        {"prepare", zone_prepare},         {"sync", zone_sync}, {"start_prepare", zone_start_prepare},
        {"is_prepared", zone_is_prepared}, {NULL, NULL},
    };
    prowl_register_type(L, &PROWL_PREPARATION_TYPE);
    prowl_add_methods(L, &PROWL_ZONE_TYPE, METHODS);
}
