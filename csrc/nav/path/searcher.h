// What searches keep with a zone: their scratch, their threads, and the work of the background.
#ifndef PROWL_PATH_SEARCHER_H
#define PROWL_PATH_SEARCHER_H

#include "base/threads.h"
#include "nav/path/search.h"

typedef struct ProwlBackground ProwlBackground;

typedef struct {
    PROWL_ARRAY(ProwlSearch) searches; // one for each thread
    ProwlPath laid;                    // copied to the caller's path, which a failure then leaves whole
    ProwlPool *pool;
    ProwlBackground *background;
} ProwlSearcher;

// Each is NULL when memory runs out.
ProwlSearcher *prowl_zone_searcher(ProwlZone *zone);
// The planner for some options, with whatever the background has finished.
ProwlPlanner *prowl_options_planner(ProwlZone *zone, const ProwlPathOptions *options);

// Takes in a finished index, and starts on the next that is wanted. It never waits.
void prowl_background_poll(ProwlBackground *background);
// Takes NULL.
void prowl_background_destroy(ProwlBackground *background);

// A copy of some options that outlives the call, and a pin on their view. It must not be moved.
typedef struct {
    ProwlZone *zone;
    ProwlPathOptions options;
    ProwlCosts costs;
    ProwlView *view;
    uint64_t revision, link_revision;
} ProwlLease;

void prowl_lease_begin(ProwlLease *lease, ProwlZone *zone, const ProwlPathOptions *options);
// The planner, or NULL when memory runs out. `changed` is set if the zone is not as it was at the last call.
ProwlPlanner *prowl_lease_planner(ProwlLease *lease, bool *changed);
void prowl_lease_end(ProwlLease *lease);

#endif
