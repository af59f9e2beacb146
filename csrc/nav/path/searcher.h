// What searches keep with a zone: their memory, their threads, and the index of the bare ground.
#ifndef PROWL_NAV_PATH_SEARCHER_H
#define PROWL_NAV_PATH_SEARCHER_H

#include "nav/mesh/locator.h"
#include "nav/path/search.h"

// Cutting one triangle of a view for a clearance takes about as long as closing this many corners.
enum { PROWL_WORK_A_CUT_TRIANGLE = 40 };

// What a search's charge is multiplied by, to stand for its time. It is too light for a zone that outgrows the cache,
// and for a clearance, which rounds each corner into several.
static inline double prowl_work_rate(const ProwlZone *zone, double clearance) {
    const double TRIANGLES_IN_CACHE = 16384;
    return clearance > 0 ? 2 : prowl_clamp(zone->base.locator->item_count / TRIANGLES_IN_CACHE, 1, 1.5);
}

// One thread's memory for searches.
typedef struct {
    ProwlSearch search;
    ProwlPath laid; // copied to the caller's path, which a failure then leaves whole
} ProwlPathQuery;

typedef struct {
    ProwlSharedPlanning shared;
    PROWL_ARRAY(ProwlPathQuery) queries; // one for each thread; the first is the zone's own
    ProwlPool *pool;
    uint64_t last_serial; // of the landmarks
    int64_t debt;         // work that slices did beyond their budgets
    bool has_thread;      // to speed itself up on
    ProwlPhase phases[PROWL_SEARCH_PHASES];
} ProwlSearcher;

// searcher.c
// Frees a ProwlPathQuery that was allocated by itself.
void prowl_path_query_destroy(void *query);
// Each of these is NULL when memory runs out.
ProwlSearcher *prowl_zone_searcher(ProwlZone *zone);
// The planner for a view, which may be NULL, up to date.
ProwlPlanner *prowl_zone_planner(ProwlZone *zone, ProwlView *view, const ProwlCosts *costs);
// The same for the whole view that some options ask for.
ProwlPlanner *prowl_options_planner(ProwlZone *zone, const ProwlPathOptions *options);

// A copy of some options that outlives the call, and a pin on their view. It must not be moved.
typedef struct {
    ProwlZone *zone;
    ProwlPathOptions options;
    ProwlCosts costs;
    ProwlView *view;
    uint64_t revision, link_revision;
} ProwlViewPin;

void prowl_pin_begin(ProwlViewPin *pin, ProwlZone *zone, const ProwlPathOptions *options);
// Pins a planner's view instead. True if that is not as it was at the last call.
bool prowl_pin_move(ProwlViewPin *pin, const ProwlPlanner *planner);
void prowl_pin_end(ProwlViewPin *pin);

// search_job.c
// Whether it has needed a view with its keys.
bool prowl_search_job_uses_keys(const ProwlSearchJob *job);
// A search that makes and cuts views only as far as it needs, run to its end with the memory of `query`.
// With `only_reaches` it ends once its status is known.
ProwlStatus prowl_search_lazily(ProwlZone *zone, ProwlPathQuery *query, ProwlPoint from, ProwlPoint to,
                                const ProwlPathOptions *options, bool only_reaches);

// speedup.c
// Builds for `share` times the work that the planner's searches have done since the last call, but for no more than
// `most`, or `slices` slices. Running out of memory only puts the building off.
void prowl_speed_up(ProwlZone *zone, ProwlPlanner *planner, double share, double most, int32_t slices);
// The index of the bare ground as it stands, built up to a stage; NULL when memory runs out.
ProwlIndex *prowl_zone_bare_index(ProwlZone *zone, ProwlIndexStage goal);

#endif
