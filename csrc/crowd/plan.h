// One round of planning. Each function that finds a route leaves it in the crowd's spare path.
#ifndef PROWL_CROWD_PLAN_H
#define PROWL_CROWD_PLAN_H

#include "crowd/crowd.h"

enum { PROWL_SHARED_SEARCHES = 8 };
// The work of a straight walk and of a typical search, and the most that a search may do if it cannot be paused.
enum { PROWL_WALK_COST = 8, PROWL_TYPICAL_SEARCH = 224, PROWL_LONGEST_TRIAL = 8192 };

typedef struct {
    ProwlCrowd *crowd;
    int64_t budget;
    const ProwlAgent *searched[PROWL_SHARED_SEARCHES]; // the latest whose routes others may share
    int searches;
    int32_t served; // the agents who have been given routes
} ProwlPlanning;

// How far off the mesh the ends of its routes may lie.
static inline double prowl_plan_snap(const ProwlCrowd *crowd, const ProwlAgent *agent) {
    return prowl_max(prowl_zone_default_snap(crowd->zone), agent->radius);
}

// rough.c
// A route that is cheap to find, but may not be the shortest. A brief search may find only how it begins; then
// `is_whole` is false, and its last leg is as the crow flies.
ProwlStatus prowl_plan_roughly(ProwlPlanning *planning, const ProwlAgent *agent, ProwlPoint goal, bool is_brief,
                               bool *is_whole);

// searches.c
// Makes the job, if need be. False when memory runs out.
bool prowl_plan_begin(const ProwlCrowd *crowd, const ProwlAgent *agent, ProwlPoint from, ProwlPoint to,
                      ProwlSearchJob **job);
// Gives a job up to `allowance`, and adds what it used to `spent`. Gives whether it ended, and then sets `status`.
bool prowl_plan_work(ProwlPlanning *planning, const ProwlAgent *agent, ProwlSearchJob *job, ProwlPoint goal,
                     int64_t allowance, int64_t *spent, ProwlStatus *status);
// A search that cannot be paused, for trying places out. One that takes too long gives PROWL_UNREACHABLE. For an agent
// that lacks ground it is rough, and `from` must be where the agent stands.
ProwlStatus prowl_plan_search(ProwlPlanning *planning, const ProwlAgent *agent, ProwlPoint from, ProwlPoint goal);

// plan.c
ProwlStatus prowl_plan_straight(ProwlCrowd *crowd, const ProwlAgent *agent, ProwlPoint end);

// sharing.c
// The route of one who has just searched, if it will do; else PROWL_UNREACHABLE.
ProwlStatus prowl_plan_shared(ProwlPlanning *planning, const ProwlAgent *agent);

// destinations.c
ProwlPoint prowl_point_on_ring(ProwlPoint centre, ProwlVector direction, double radius);
// How near a path comes to a position.
double prowl_path_nearness(const ProwlPath *path, ProwlVector position);
ProwlStatus prowl_plan_flight(ProwlPlanning *planning, const ProwlAgent *agent);
ProwlStatus prowl_plan_stroll(ProwlPlanning *planning, ProwlAgent *agent);

// sides.c
// Moves its goal to the free place beside its order's obstacle that is nearest to `from`. False when memory runs out.
bool prowl_plan_side(ProwlPlanning *planning, ProwlAgent *agent, ProwlPoint from);

// bypass.c
// The route to its goal by way of `via`, which becomes waypoint number `waypoint`.
ProwlStatus prowl_plan_via(ProwlPlanning *planning, const ProwlAgent *agent, ProwlPoint via, int32_t *waypoint);
// The same for a way round the jam that it is in; PROWL_UNREACHABLE if it finds none that is quicker.
ProwlStatus prowl_plan_bypass(ProwlPlanning *planning, const ProwlAgent *agent, int32_t *waypoint);

#endif
