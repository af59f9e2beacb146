// One search for a path, from placing its ends to its route. It changes nothing of the zone and only fills the caches
// of its planner, so several may run on threads; the zone must not change between its beginning and its end.
//
// A search is charged for its work so that it can pause. Its real work depends on what the zone has cached and
// indexed, so it is charged an estimate that follows from the cost of its route alone. It ends at the same step
// whatever the zone has built, and replays match. Each step does as much real work as it was given, and more only where
// the search might otherwise end late, so no work piles up while the estimate is being paid.
#ifndef PROWL_NAV_PATH_SEARCH_H
#define PROWL_NAV_PATH_SEARCH_H

#include "nav/mesh/query.h"
#include "nav/path/planner.h"
#include "prowl/search.h"

// A budget that is never used up, and to which others can still be added.
#define PROWL_UNLIMITED (INT64_MAX / 4)

// A weighted search overestimates, so it looks this many times past the cost to beat.
#define PROWL_WEIGHTED_SLACK 1.1

// A route over weighted ground wins only by this share, so that rounding decides nothing.
#define PROWL_LEAST_GAIN 1e-9

// Ground is open where a place sees by about this many cones.
enum { PROWL_OPEN_CONES = 8192 };

// A route from the funnel is kept only if it is within this many times the straight way, and so of the shortest.
#define PROWL_FUNNEL_SLACK 1.2

// Where a point stands: in several places if it is on a wall without thickness or where ground only touches.
typedef struct {
    ProwlPlace places[PROWL_MAX_PLACES];
    int count;
} ProwlEnd;

// The components of the mesh that links lead to.
typedef struct {
    ProwlIndices components; // in rising order
    PROWL_ARRAY(bool) taken;
} ProwlReach;

// Which engine is at work on a pair of ends, and for what.
typedef enum {
    PROWL_NOT_BEGUN,
    PROWL_FUNNELLING,
    PROWL_DETOURING,
    PROWL_SHORTENING,
    PROWL_WEIGHING,
    PROWL_BENDING
} ProwlSearchStage;

// A zeroed search is ready, and one that has ended may begin again.
typedef struct {
    ProwlPathOptions options;
    ProwlPlanner *planner;
    double density;     // of the zone's triangles, over its bounds
    double openness;    // what the charge for weighing this pair is multiplied by; 0 until that is needed
    double most_charge; // for one exact search
    int64_t credit;     // work that it was given and has not been charged; it goes on only while this is positive
    int64_t charged;    // in all, if its options limit its work; else 0
    int64_t first_step; // of the engine's, for this stage
    ProwlEnd starts, goals;
    int pair; // which start and goal are being joined
    ProwlSearchStage stage;
    ProwlCostModel model; // the state's is this while it weighs, and else takes all ground to cost 1
    ProwlStatus status;
    bool has_ended, is_partial;
    bool needs_bending;            // `found` is the shortest route still, and crosses ground that does not cost 1
    bool hurries;                  // its exact searches do not pause, though they are charged
    ProwlRoute best, found, rival; // of all pairs; of this pair; and the one that challenges that
    ProwlSearchState state;
    ProwlJoin join;
    ProwlReach reach;
} ProwlSearch;

// Places the ends, and refuses a goal that cannot be reached. With any status but PROWL_OK, the search has ended.
ProwlStatus prowl_search_begin(ProwlSearch *search, const ProwlZone *zone, ProwlPlanner *planner, ProwlPoint from,
                               ProwlPoint to, const ProwlPathOptions *options);
// Takes all of `budget`, and gives back what is left over once it has ended, which it then says.
bool prowl_search_step(ProwlSearch *search, int64_t *budget);
// How it ended. On success `path` is filled; it may be left empty when memory runs out.
ProwlStatus prowl_search_finish(const ProwlSearch *search, ProwlPath *path);
size_t prowl_search_bytes(const ProwlSearch *search);
void prowl_search_free(ProwlSearch *search);

static inline double prowl_straight_length(const ProwlSearch *search) {
    return prowl_distance(prowl_ground(search->state.start.point), prowl_ground(search->state.goal.point));
}

// charges.c
void prowl_begin_charges(ProwlSearch *search, const ProwlZone *zone);
// What an exact search for a route of that length is charged.
double prowl_search_charge(const ProwlSearch *search, double length);
// What the present stage is charged if it ends with that cost. It rises with the cost.
double prowl_stage_charge(ProwlSearch *search, double cost);

// detour.c. Whether the hub labels give the shortest route, in `rival`, where no way by a link costs less than
// `by_link`. If not, they may have left the state a tail, and turned it round.
bool prowl_try_labels(ProwlSearch *search, double by_link);
// Tells the corner engine of the tail, once it has been reset.
void prowl_mark_tail(ProwlSearchState *state);
// Turns the state back and drops its tail. Gives whether the engine found the one shortest route, which it then makes.
bool prowl_end_detour(ProwlSearchState *state, ProwlRoute *route);

void prowl_place_end(const ProwlZone *zone, const ProwlPlanner *planner, ProwlPoint point, double snap, ProwlEnd *end);
// Lists the components that can be reached from an end. False when memory runs out.
bool prowl_reach_from(ProwlReach *reach, const ProwlPlanner *planner, const ProwlCostModel *model,
                      const ProwlEnd *start);
// For a search that cannot reach its goal in a view that is cut only within some bounds: whether it could get no nearer
// to the goal than `distance` if all of the view were.
bool prowl_is_cut_off(ProwlZone *zone, const ProwlSearch *search, ProwlBounds cut, ProwlPoint goal, double distance);
// A ProwlTriangleFilter whose context is the reach.
bool prowl_reach_holds(const void *reach, const ProwlTriangle *triangle);

#endif
