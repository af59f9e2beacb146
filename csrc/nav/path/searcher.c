#include "nav/path/searcher.h"

#include "base/clock.h"

// A thread takes its requests in about this many turns, so that none waits long for another at the end.
enum { TURNS_A_THREAD = 64 };
// A call may spend this many times the work of its search on speeding the zone up.
static const double CALL_SHARE = 2;

ProwlPathOptions prowl_path_defaults(void) { return (ProwlPathOptions){.method = PROWL_METHOD_SHORTEST, .snap = -1}; }

static void empty_query(ProwlPathQuery *query) {
    prowl_search_free(&query->search);
    prowl_path_free(&query->laid);
}

static void release_searcher(void *data) {
    ProwlSearcher *searcher = (ProwlSearcher *)data;
    prowl_index_destroy(searcher->shared.bare.index);
    prowl_free(searcher->shared.areas);
    prowl_pool_destroy(searcher->pool);
    for (int32_t i = 0; i < searcher->queries.count; i++) empty_query(&searcher->queries.items[i]);
    prowl_array_free(&searcher->queries);
    prowl_free(searcher);
}

static size_t searcher_bytes(const void *data) {
    const ProwlSearcher *searcher = (const ProwlSearcher *)data;
    size_t bytes =
        sizeof *searcher + prowl_array_bytes(&searcher->queries) + prowl_index_bytes(searcher->shared.bare.index);
    for (int32_t i = 0; i < searcher->queries.count; i++) {
        const ProwlPathQuery *query = &searcher->queries.items[i];
        bytes += prowl_search_bytes(&query->search) + prowl_array_bytes(&query->laid.waypoints);
    }
    return bytes;
}

static bool provide_queries(ProwlSearcher *searcher, int count) {
    if (count <= searcher->queries.count) return true;
    void *items = prowl_reallocate(searcher->queries.items, (size_t)count, sizeof(ProwlPathQuery));
    if (!items) return false;
    searcher->queries.items = (ProwlPathQuery *)items;
    memset(searcher->queries.items + searcher->queries.count, 0,
           (size_t)(count - searcher->queries.count) * sizeof(ProwlPathQuery));
    searcher->queries.count = searcher->queries.capacity = count;
    return true;
}

ProwlSearcher *prowl_zone_searcher(ProwlZone *zone) {
    ProwlSearcher *searcher = (ProwlSearcher *)zone->searcher.data;
    if (!searcher) {
        searcher = (ProwlSearcher *)prowl_allocate_zeroed(1, sizeof *searcher);
        if (!searcher) return NULL;
        searcher->shared.base_revision = zone->base.revision;
        zone->searcher = (ProwlAttachment){searcher, release_searcher, searcher_bytes};
    }
    return provide_queries(searcher, 1) ? searcher : NULL;
}

ProwlPlanner *prowl_zone_planner(ProwlZone *zone, ProwlView *view, const ProwlCosts *costs) {
    ProwlSearcher *searcher = prowl_zone_searcher(zone);
    return view && searcher ? prowl_view_planner(zone, view, &searcher->shared, costs) : NULL;
}

ProwlPlanner *prowl_options_planner(ProwlZone *zone, const ProwlPathOptions *options) {
    ProwlBody body = prowl_body(options->clearance, options->costs);
    return prowl_zone_planner(zone, prowl_zone_view(zone, &body), options->costs);
}

static ProwlStatus run_search(ProwlSearch *search, const ProwlZone *zone, ProwlPlanner *planner, ProwlPoint from,
                              ProwlPoint to, const ProwlPathOptions *options, ProwlPath *path) {
    int64_t budget = PROWL_UNLIMITED;
    prowl_search_begin(search, zone, planner, from, to, options);
    prowl_search_step(search, &budget);
    return prowl_search_finish(search, path);
}

static ProwlStatus deliver(const ProwlPathQuery *query, ProwlStatus status, ProwlPath *path) {
    return status == PROWL_OK && !prowl_path_copy(path, &query->laid) ? PROWL_OUT_OF_MEMORY : status;
}

ProwlStatus prowl_zone_find_path(ProwlZone *zone, ProwlPoint from, ProwlPoint to, const ProwlPathOptions *options,
                                 ProwlPath *path) {
    ProwlBody body = prowl_body(options->clearance, options->costs);
    bool spares_keys = options->spares_keys && prowl_holds_keys(&body.keys);
    if (spares_keys) body.keys = zone->plain.body.keys;
    ProwlPlanner *planner = prowl_zone_planner(zone, prowl_zone_partial_view(zone, &body), options->costs);
    if (!planner) return PROWL_OUT_OF_MEMORY;
    ProwlSearcher *searcher = (ProwlSearcher *)zone->searcher.data;
    ProwlPathQuery *query = searcher->queries.items;
    query->search.state.reader.is_shared = false;
    ProwlStatus status = PROWL_OK;
    if (planner->view->is_partial || spares_keys) {
        status = prowl_search_lazily(zone, query, from, to, options, false);
    } else {
        double started = prowl_clock();
        status = run_search(&query->search, zone, planner, from, to, options, &query->laid);
        prowl_end_phase(&searcher->phases[PROWL_SEARCH_PHASE], started, 1);
        prowl_speed_up(zone, planner, CALL_SHARE, INFINITY, 1);
    }
    zone->work += (int64_t)(prowl_work_rate(zone, options->clearance) * (double)query->search.charged);
    return deliver(query, status, path);
}

ProwlStatus prowl_zone_reach(ProwlZone *zone, ProwlPoint from, ProwlPoint to, const ProwlPathOptions *options) {
    // Most places can be reached without keys, for which no view has to be cut again.
    if (zone->door_count > 0 && options->costs && prowl_holds_keys(&options->costs->keys)) {
        ProwlCosts keyless = *options->costs;
        keyless.keys = zone->plain.body.keys;
        ProwlPathOptions first = *options;
        first.costs = &keyless;
        first.snap = 0;
        if (prowl_zone_reach(zone, from, to, &first) == PROWL_OK) return PROWL_OK;
    }
    ProwlBody body = prowl_body(options->clearance, options->costs);
    ProwlPlanner *planner = prowl_zone_planner(zone, prowl_zone_partial_view(zone, &body), options->costs);
    if (!planner) return PROWL_OUT_OF_MEMORY;
    ProwlPathOptions whole_way = *options;
    whole_way.partial = false;
    ProwlPathQuery *query = ((ProwlSearcher *)zone->searcher.data)->queries.items;
    if (planner->view->is_partial) return prowl_search_lazily(zone, query, from, to, &whole_way, true);
    return prowl_search_begin(&query->search, zone, planner, from, to, &whole_way);
}

typedef struct {
    const ProwlZone *zone;
    ProwlPlanner *planner;
    ProwlPathQuery *queries;
    ProwlPathRequest *requests;
    const ProwlPathOptions *options;
    bool is_shared;
} Batch;

static void find_some(void *context, int32_t first, int32_t last, int thread) {
    const Batch *batch = (const Batch *)context;
    ProwlPathQuery *query = &batch->queries[thread];
    query->search.state.reader.is_shared = batch->is_shared;
    for (ProwlPathRequest *request = batch->requests + first; request < batch->requests + last; request++) {
        ProwlStatus status = run_search(&query->search, batch->zone, batch->planner, request->from, request->to,
                                        batch->options, &query->laid);
        request->status = deliver(query, status, &request->path);
    }
}

ProwlStatus prowl_zone_find_paths(ProwlZone *zone, ProwlPathRequest *requests, int32_t count,
                                  const ProwlPathOptions *options, int threads) {
    ProwlPlanner *planner = prowl_options_planner(zone, options);
    if (!planner) return PROWL_OUT_OF_MEMORY;
    ProwlSearcher *searcher = (ProwlSearcher *)zone->searcher.data;
    if (threads > 1 && threads != prowl_pool_size(searcher->pool)) {
        prowl_pool_destroy(searcher->pool);
        searcher->pool = prowl_pool_create(threads);
        if (!searcher->pool) return PROWL_OUT_OF_MEMORY;
    }
    ProwlPool *pool = threads > 1 ? searcher->pool : NULL;
    if (!provide_queries(searcher, prowl_pool_size(pool))) return PROWL_OUT_OF_MEMORY;
    Batch batch = {zone, planner, searcher->queries.items, requests, options, pool != NULL};
    double started = prowl_clock();
    prowl_pool_run(pool, count, count / (TURNS_A_THREAD * prowl_pool_size(pool)) + 1, find_some, &batch);
    prowl_end_phase(&searcher->phases[PROWL_SEARCH_PHASE], started, count);
    searcher->has_thread |= batch.is_shared;
    prowl_speed_up(zone, planner, CALL_SHARE, INFINITY, count);
    for (int32_t i = 0; i < count; i++) {
        if (requests[i].status == PROWL_OUT_OF_MEMORY) return PROWL_OUT_OF_MEMORY;
    }
    return PROWL_OK;
}

void prowl_path_query_destroy(void *query) {
    empty_query((ProwlPathQuery *)query);
    prowl_free(query);
}

ProwlStatus prowl_zone_ready(ProwlZone *zone, const ProwlPathOptions *options) {
    ProwlBody stepper = prowl_stepping_body(options->clearance);
    ProwlPlanner *planner = prowl_zone_view(zone, &stepper) ? prowl_options_planner(zone, options) : NULL;
    if (!planner) return PROWL_OUT_OF_MEMORY;
    prowl_zone_lend_thread(zone);
    prowl_speed_up(zone, planner, CALL_SHARE, INFINITY, 1);
    return PROWL_OK;
}

// Without a path it only says whether there is one.
static ProwlStatus search_const_zone(ProwlQuery *query, ProwlPoint from, ProwlPoint to, const ProwlPathOptions *options,
                                     ProwlPath *path) {
    const ProwlZone *zone = query->zone;
    ProwlBody body = prowl_body(options->clearance, options->costs);
    const ProwlView *view = prowl_zone_find_view(zone, &body);
    ProwlPlanner *planner = view ? prowl_ready_planner(zone, view, options->costs) : NULL;
    if (!planner) return PROWL_BAD_ARGUMENT;
    if (!query->paths.data)
        query->paths = (ProwlAttachment){prowl_allocate_zeroed(1, sizeof(ProwlPathQuery)), prowl_path_query_destroy};
    ProwlPathQuery *own = (ProwlPathQuery *)query->paths.data;
    if (!own) return PROWL_OUT_OF_MEMORY;
    own->search.state.reader.is_shared = true;
    if (!path) return prowl_search_begin(&own->search, zone, planner, from, to, options);
    return deliver(own, run_search(&own->search, zone, planner, from, to, options, &own->laid), path);
}

ProwlStatus prowl_query_find_path(ProwlQuery *query, ProwlPoint from, ProwlPoint to, const ProwlPathOptions *options,
                                  ProwlPath *path) {
    return search_const_zone(query, from, to, options, path);
}

ProwlStatus prowl_query_reach(ProwlQuery *query, ProwlPoint from, ProwlPoint to, const ProwlPathOptions *options) {
    ProwlPathOptions whole_way = *options;
    whole_way.partial = false;
    return search_const_zone(query, from, to, &whole_way, NULL);
}

void prowl_zone_lend_thread(ProwlZone *zone) {
    ProwlSearcher *searcher = prowl_zone_searcher(zone);
    if (searcher) searcher->has_thread = true;
}

void prowl_zone_search_phases(const ProwlZone *zone, ProwlPhase phases[PROWL_SEARCH_PHASES]) {
    const ProwlSearcher *searcher = (const ProwlSearcher *)zone->searcher.data;
    for (int i = 0; i < PROWL_SEARCH_PHASES; i++) phases[i] = searcher ? searcher->phases[i] : (ProwlPhase){0};
}

void prowl_pin_begin(ProwlViewPin *pin, ProwlZone *zone, const ProwlPathOptions *options) {
    *pin = (ProwlViewPin){.zone = zone, .options = *options};
    if (options->costs) pin->costs = *options->costs;
    pin->options.costs = &pin->costs;
}

bool prowl_pin_move(ProwlViewPin *pin, const ProwlPlanner *planner) {
    bool has_changed = pin->view != planner->view || pin->revision != planner->revision ||
                       pin->link_revision != planner->link_revision;
    prowl_pin_end(pin);
    pin->view = planner->view;
    __atomic_fetch_add(&pin->view->pins, 1, __ATOMIC_RELAXED); // fields move their pins from any thread
    pin->revision = planner->revision;
    pin->link_revision = planner->link_revision;
    return has_changed;
}

void prowl_pin_end(ProwlViewPin *pin) {
    if (pin->view) __atomic_fetch_sub(&pin->view->pins, 1, __ATOMIC_RELAXED);
    pin->view = NULL;
}
