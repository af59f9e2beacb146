// One search for a path, from placing its ends to its route. It reads the zone and its planner and changes neither, so
// several may run on threads; the zone must not change between its beginning and its end.
#ifndef PROWL_PATH_SEARCH_H
#define PROWL_PATH_SEARCH_H

#include "nav/mesh/query.h"
#include "nav/path/engine.h"
#include "prowl/search.h"

// Where a point stands: in several places if it is on a wall without thickness or where ground only touches.
typedef struct {
    ProwlPlace places[PROWL_MAX_PLACES];
    int count;
} ProwlEnd;

// The pieces of the mesh that links lead to.
typedef struct {
    ProwlIndices pieces; // in rising order
    PROWL_ARRAY(bool) taken;
} ProwlReach;

// A zeroed search is ready, and one that has ended may begin again.
typedef struct {
    ProwlPathOptions options;
    ProwlEnd starts, goals;
    int pair;                  // which start and goal are being joined
    const ProwlEngine *engine; // at work on them, or NULL
    ProwlStatus status;
    bool has_ended, is_partial;
    ProwlRoute best, found, rival; // of all pairs; of this pair; and the one that challenges that
    ProwlScratch scratch;
    ProwlJoin join;
    ProwlReach reach;
} ProwlSearch;

// Places the ends, and refuses a goal that cannot be reached. With any status but PROWL_OK, the search has ended.
ProwlStatus prowl_search_begin(ProwlSearch *search, ProwlZone *zone, ProwlPlanner *planner, ProwlPoint from,
                               ProwlPoint to, const ProwlPathOptions *options);
// True once it has ended.
bool prowl_search_step(ProwlSearch *search, int64_t budget);
// How it ended. On success `path` is filled; it may be left empty when memory runs out.
ProwlStatus prowl_search_finish(const ProwlSearch *search, ProwlPath *path);
size_t prowl_search_bytes(const ProwlSearch *search);
void prowl_search_free(ProwlSearch *search);

ProwlEnd prowl_place_end(ProwlZone *zone, const ProwlPlanner *planner, ProwlPoint point, double snap);
// Lists the pieces that can be reached from an end. False when memory runs out.
bool prowl_reach_from(ProwlReach *reach, const ProwlTerms *terms, const ProwlEnd *start);
// A ProwlTriangleFilter whose context is the reach.
bool prowl_reach_holds(const void *reach, const ProwlTriangle *triangle);

#endif
