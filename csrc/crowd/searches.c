// Searches for the shortest route, and what they are charged.
#include "crowd/plan.h"
#include "nav/path/searcher.h"

enum { LEAST_SEARCH = PROWL_TYPICAL_SEARCH / 2 };
static const double TRIANGLES_A_UNIT = 8;

bool prowl_plan_begin(const ProwlCrowd *crowd, const ProwlAgent *agent, ProwlPoint from, ProwlPoint to,
                      ProwlSearchJob **job) {
    const ProwlProfile *profile = &crowd->profiles.items[agent->profile];
    ProwlPathOptions options = prowl_path_defaults();
    options.snap = prowl_plan_snap(crowd, agent);
    options.clearance = profile->body.clearance;
    options.costs = &profile->costs;
    options.partial = options.turns_only = options.spares_keys = true;
    if (*job) {
        prowl_search_job_restart(*job, from, to, &options);
    } else {
        *job = prowl_search_job_create(crowd->zone, from, to, &options);
    }
    return *job != NULL;
}

// A view that has just been cut, where rough routes are refined, has nothing cached.
static double rate_of(const ProwlCrowd *crowd, const ProwlAgent *agent) {
    double clearance = crowd->profiles.items[agent->profile].body.clearance;
    return prowl_work_rate(crowd->zone, clearance) * (clearance > 0 && agent->route_stage != PROWL_ROUTE_FINAL ? 3 : 1);
}

// To end as near to its goal as it can, a search has looked at all the ground that is nearer.
static int64_t shortfall_work(const ProwlMesh *base, const ProwlPath *path, ProwlPoint goal) {
    ProwlVector size = prowl_subtract(base->bounds.max, base->bounds.min);
    double area =
        3 * prowl_distance_squared(prowl_ground(prowl_array_last(&path->waypoints).point), prowl_ground(goal));
    return (int64_t)(prowl_min(area / (size.x * size.y), 1) * base->locator->item_count / TRIANGLES_A_UNIT);
}

bool prowl_plan_work(ProwlPlanning *planning, const ProwlAgent *agent, ProwlSearchJob *job, ProwlPoint goal,
                     int64_t allowance, int64_t *spent, ProwlStatus *status) {
    ProwlCrowd *crowd = planning->crowd;
    double rate = rate_of(crowd, agent);
    allowance = (int64_t)ceil((double)allowance / rate);
    int64_t left = allowance;
    bool used_keys = prowl_search_job_uses_keys(job), has_ended = prowl_search_job_spend(job, &left);
    if (!used_keys && prowl_search_job_uses_keys(job)) planning->budget -= prowl_keys_work(crowd, agent);
    *spent += allowance - left;
    planning->budget -=
        (int64_t)(rate * (double)(allowance - left)) + (has_ended && *spent < LEAST_SEARCH ? LEAST_SEARCH - *spent : 0);
    crowd->phases[PROWL_CROWD_PLANNING_PHASE].count += has_ended;
    if (!has_ended) return false;
    const ProwlPath *path = NULL;
    *status = prowl_search_job_result(job, &path);
    if (*status == PROWL_OK && path->is_partial) planning->budget -= shortfall_work(&crowd->zone->base, path, goal);
    if (*status == PROWL_OK && !prowl_path_copy(&crowd->spare_path, path)) *status = PROWL_OUT_OF_MEMORY;
    return true;
}

ProwlStatus prowl_plan_search(ProwlPlanning *planning, const ProwlAgent *agent, ProwlPoint from, ProwlPoint goal) {
    ProwlCrowd *crowd = planning->crowd;
    ProwlStatus status = PROWL_UNREACHABLE;
    if (prowl_agent_lacks_ground(crowd, agent)) {
        bool is_whole = false;
        status = prowl_plan_roughly(planning, agent, goal, true, &is_whole);
        if (status == PROWL_OK && !is_whole) crowd->spare_path.waypoints.count--; // it will do to go that far
        return status;
    }
    if (!prowl_plan_begin(crowd, agent, from, goal, &crowd->job)) return PROWL_OUT_OF_MEMORY;
    int64_t spent = 0;
    prowl_plan_work(planning, agent, crowd->job, goal, PROWL_LONGEST_TRIAL, &spent, &status);
    return status;
}
