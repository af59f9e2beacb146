#include "nav/path/searcher.h"

enum { TRIPS_A_BATCH = 4 };

ProwlPathOptions prowl_path_defaults(void) { return (ProwlPathOptions){.method = PROWL_METHOD_SHORTEST, .snap = -1}; }

static void release_searcher(void *data) {
    ProwlSearcher *searcher = data;
    prowl_background_destroy(searcher->background);
    prowl_pool_destroy(searcher->pool);
    for (int32_t i = 0; i < searcher->searches.count; i++) prowl_search_free(&searcher->searches.items[i]);
    prowl_array_free(&searcher->searches);
    prowl_path_free(&searcher->laid);
    prowl_free(searcher);
}

static size_t searcher_bytes(const void *data) {
    const ProwlSearcher *searcher = data;
    size_t bytes =
        sizeof *searcher + prowl_array_bytes(&searcher->searches) + prowl_array_bytes(&searcher->laid.waypoints);
    for (int32_t i = 0; i < searcher->searches.count; i++) bytes += prowl_search_bytes(&searcher->searches.items[i]);
    return bytes;
}

static bool provide_searches(ProwlSearcher *searcher, int count) {
    while (searcher->searches.count < count) {
        if (!prowl_array_push(&searcher->searches, (ProwlSearch){0})) return false;
    }
    return true;
}

ProwlSearcher *prowl_zone_searcher(ProwlZone *zone) {
    if (!zone->searcher.data) {
        ProwlSearcher *searcher = prowl_allocate_zeroed(1, sizeof *searcher);
        if (!searcher) return NULL;
        zone->searcher = (ProwlAttachment){searcher, release_searcher, searcher_bytes};
    }
    return provide_searches(zone->searcher.data, 1) ? zone->searcher.data : NULL;
}

ProwlPlanner *prowl_options_planner(ProwlZone *zone, const ProwlPathOptions *options) {
    const ProwlSearcher *searcher = prowl_zone_searcher(zone);
    if (!searcher) return NULL;
    if (searcher->background) prowl_background_poll(searcher->background);
    ProwlBody body = prowl_body(options->clearance, options->costs);
    return prowl_zone_planner(zone, &body);
}

ProwlStatus prowl_zone_find_path(ProwlZone *zone, ProwlPoint from, ProwlPoint to, const ProwlPathOptions *options,
                                 ProwlPath *path) {
    ProwlPlanner *planner = prowl_options_planner(zone, options);
    if (!planner) return PROWL_OUT_OF_MEMORY;
    ProwlSearcher *searcher = zone->searcher.data;
    prowl_search_begin(searcher->searches.items, zone, planner, from, to, options);
    prowl_search_step(searcher->searches.items, INT64_MAX);
    ProwlStatus status = prowl_search_finish(searcher->searches.items, &searcher->laid);
    return status == PROWL_OK && !prowl_path_copy(path, &searcher->laid) ? PROWL_OUT_OF_MEMORY : status;
}

ProwlStatus prowl_zone_reach(ProwlZone *zone, ProwlPoint from, ProwlPoint to, const ProwlPathOptions *options) {
    ProwlPlanner *planner = prowl_options_planner(zone, options);
    if (!planner) return PROWL_OUT_OF_MEMORY;
    ProwlSearcher *searcher = zone->searcher.data;
    ProwlPathOptions whole_way = *options;
    whole_way.partial = false;
    return prowl_search_begin(searcher->searches.items, zone, planner, from, to, &whole_way);
}

typedef struct {
    ProwlZone *zone;
    ProwlPlanner *planner;
    ProwlSearch *searches;
    ProwlTrip *trips;
    const ProwlPathOptions *options;
} Batch;

static void find_some(void *context, int32_t first, int32_t last, int thread) {
    const Batch *batch = context;
    ProwlSearch *search = &batch->searches[thread];
    for (ProwlTrip *trip = batch->trips + first; trip < batch->trips + last; trip++) {
        prowl_search_begin(search, batch->zone, batch->planner, trip->from, trip->to, batch->options);
        prowl_search_step(search, INT64_MAX);
        trip->status = prowl_search_finish(search, &trip->path);
    }
}

ProwlStatus prowl_zone_find_paths(ProwlZone *zone, ProwlTrip *trips, int32_t count, const ProwlPathOptions *options,
                                  int threads) {
    ProwlPlanner *planner = prowl_options_planner(zone, options);
    if (!planner) return PROWL_OUT_OF_MEMORY;
    ProwlSearcher *searcher = zone->searcher.data;
    if (threads > 1 && threads != prowl_pool_size(searcher->pool)) {
        prowl_pool_destroy(searcher->pool);
        searcher->pool = prowl_pool_create(threads);
        if (!searcher->pool) return PROWL_OUT_OF_MEMORY;
    }
    ProwlPool *pool = threads > 1 ? searcher->pool : NULL;
    if (!provide_searches(searcher, prowl_pool_size(pool))) return PROWL_OUT_OF_MEMORY;
    Batch batch = {zone, planner, searcher->searches.items, trips, options};
    prowl_pool_run(pool, count, TRIPS_A_BATCH, find_some, &batch);
    for (int32_t i = 0; i < count; i++) {
        if (trips[i].status == PROWL_OUT_OF_MEMORY) return PROWL_OUT_OF_MEMORY;
    }
    return PROWL_OK;
}

void prowl_lease_begin(ProwlLease *lease, ProwlZone *zone, const ProwlPathOptions *options) {
    *lease = (ProwlLease){.zone = prowl_zone_retain(zone), .options = *options};
    if (options->costs) lease->costs = *options->costs;
    lease->options.costs = &lease->costs;
}

ProwlPlanner *prowl_lease_planner(ProwlLease *lease, bool *changed) {
    ProwlPlanner *planner = prowl_options_planner(lease->zone, &lease->options);
    if (!planner) return NULL;
    planner->view->pins++;
    *changed = lease->view != planner->view || lease->revision != planner->revision ||
               lease->link_revision != planner->link_revision;
    if (lease->view) lease->view->pins--;
    lease->view = planner->view;
    lease->revision = planner->revision;
    lease->link_revision = planner->link_revision;
    return planner;
}

void prowl_lease_end(ProwlLease *lease) {
    if (lease->view) lease->view->pins--;
    prowl_zone_release(lease->zone);
}
