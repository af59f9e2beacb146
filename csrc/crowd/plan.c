// Planning routes under a budget. The budget counts searches, weighted by what they found, because the clock and the
// zone's caches differ from run to run. Agents take turns, and those who travel together share a search.
#include "crowd/plan.h"

#include "prowl/search.h"

enum { TYPICAL_SEARCH = 16, SEARCH = 8, FAILED_SEARCH = 48 }; // what they cost
enum { FEWEST_PLANS = 64, AGENTS_PER_PLAN = 16 };

// A route is shared only if it is this many times longer than the distances between the two starts and the two goals.
static const double SHARING = 6;

static bool has_costs(const ProwlCrowd *crowd, const ProwlAgent *agent) {
    return crowd->profiles.items[agent->profile].costs.count > 0;
}

ProwlStatus prowl_plan_search(ProwlPlanning *planning, const ProwlAgent *agent, ProwlPoint from, ProwlPoint goal) {
    ProwlCrowd *crowd = planning->crowd;
    const ProwlProfile *profile = &crowd->profiles.items[agent->profile];
    ProwlPathOptions options = prowl_path_defaults();
    options.snap = prowl_max(prowl_zone_default_snap(crowd->zone), agent->radius);
    options.clearance = profile->body.clearance;
    options.costs = profile->costs.count > 0 ? &profile->costs : NULL;
    options.partial = options.turns_only = true;
    ProwlPath *path = &crowd->spare_path;
    ProwlStatus status = prowl_zone_find_path(crowd->zone, from, goal, &options, path);
    planning->budget -= status == PROWL_OK && !path->is_partial ? SEARCH + path->waypoints.count : FAILED_SEARCH;
    return status;
}

ProwlStatus prowl_plan_straight(ProwlCrowd *crowd, const ProwlAgent *agent, ProwlPoint end) {
    ProwlPath *path = &crowd->spare_path;
    prowl_path_clear(path);
    return prowl_path_append(path, agent->place.point) && prowl_path_append(path, end) ? PROWL_OK : PROWL_OUT_OF_MEMORY;
}

// Whether the turn at `corner` goes the same way when it is reached from `instead` rather than `from`.
static bool turns_alike(ProwlPoint from, ProwlPoint instead, ProwlPoint corner, ProwlPoint next) {
    ProwlVector at = prowl_ground(corner), onward = prowl_subtract(prowl_ground(next), at);
    double turn = prowl_cross(prowl_subtract(at, prowl_ground(from)), onward);
    return turn * prowl_cross(prowl_subtract(at, prowl_ground(instead)), onward) > 0;
}

// Sets `end` to where the shared route would end.
static bool can_share(const ProwlCrowd *crowd, const ProwlAgent *agent, const ProwlAgent *other, ProwlPoint *end) {
    const ProwlWaypoint *first = other->route.waypoints.items, *last = &prowl_array_last(&other->route.waypoints);
    ProwlPoint target = prowl_agent_target(agent), others = other->planned_for;
    double between_goals = prowl_distance(prowl_ground(target), prowl_ground(others));
    double apart = prowl_distance(prowl_agent_spot(agent), prowl_ground(first->point)) + between_goals;
    if (other->profile != agent->profile || last - first < 2 || apart * SHARING > last->distance) return false;
    const ProwlMesh *mesh = prowl_agent_mesh(crowd, agent);
    if (first->link.generation != 0 || !turns_alike(first->point, agent->place.point, first[1].point, first[2].point) ||
        !prowl_sees(mesh, agent->place, first[1].point, agent->radius, NULL)) {
        return false;
    }
    *end = last->point;
    if (between_goals == 0 && target.height == others.height) return true;
    ProwlPlace places[PROWL_MAX_PLACES];
    if (other->route.is_partial || last[-1].link.generation != 0 || !prowl_mesh_locate(mesh, target, 0, places)) {
        return false;
    }
    *end = places[0].point;
    return turns_alike(last->point, *end, last[-1].point, last[-2].point) &&
           prowl_sees(mesh, places[0], last[-1].point, agent->radius, NULL);
}

static ProwlStatus share(ProwlCrowd *crowd, const ProwlAgent *agent, const ProwlPath *route, ProwlPoint end) {
    ProwlPath *path = &crowd->spare_path;
    int32_t count = route->waypoints.count;
    if (!prowl_array_reserve(&path->waypoints, count)) return PROWL_OUT_OF_MEMORY;
    prowl_path_clear(path);
    for (int32_t i = 0; i < count; i++) {
        prowl_path_append(path, i == 0 ? agent->place.point : i == count - 1 ? end : route->waypoints.items[i].point);
        path->waypoints.items[i].link = route->waypoints.items[i].link;
    }
    path->is_partial = route->is_partial;
    return PROWL_OK;
}

static ProwlStatus route_to_target(ProwlPlanning *planning, const ProwlAgent *agent) {
    ProwlCrowd *crowd = planning->crowd;
    ProwlPoint target = prowl_agent_target(agent);
    ProwlPlace end;
    planning->budget -= PROWL_WALK_COST;
    bool straight_is_best = crowd->zone->links.count == 0 && !has_costs(crowd, agent);
    if (straight_is_best && prowl_sees(prowl_agent_mesh(crowd, agent), agent->place, target, agent->radius, &end)) {
        return prowl_plan_straight(crowd, agent, end.point);
    }
    for (int i = 0; i < planning->searches && i < PROWL_SHARED_SEARCHES; i++) {
        const ProwlAgent *other = planning->searched[i];
        if (can_share(crowd, agent, other, &end.point)) return share(crowd, agent, &other->route, end.point);
    }
    ProwlStatus status = prowl_plan_search(planning, agent, agent->place.point, target);
    if (status == PROWL_OK) planning->searched[planning->searches++ % PROWL_SHARED_SEARCHES] = agent;
    return status;
}

static bool adopt_route(ProwlCrowd *crowd, ProwlAgent *agent, bool chose_goal, int32_t via) {
    bool had_route = prowl_agent_has_route(agent);
    float before = agent->remaining;
    if (!prowl_path_copy(&agent->route, &crowd->spare_path)) return false;
    agent->via = via;
    if (chose_goal) {
        agent->goal = prowl_array_last(&agent->route.waypoints).point;
        agent->route.is_partial = false;
    }
    agent->planned_for = agent->order.kind == PROWL_ORDER_FLEE ? agent->order.anchor : prowl_agent_target(agent);
    prowl_route_head_for(agent, agent->route.waypoints.items[0].link.generation != 0 ? 0 : 1);
    // A new route is no progress, and no loss either.
    agent->least_remaining = agent->remaining + (had_route ? float_min(agent->least_remaining - before, 0) : 0);
    agent->wants_plan = false;
    prowl_agent_regain_reach(agent);
    return true;
}

static bool plan_one(ProwlPlanning *planning, ProwlAgent *agent) {
    ProwlCrowd *crowd = planning->crowd;
    ProwlOrderKind kind = agent->activity == PROWL_TRAVELLING ? agent->order.kind : PROWL_ORDER_MOVE_TO;
    bool flees = kind == PROWL_ORDER_FLEE, strolls = kind == PROWL_ORDER_WANDER && !prowl_agent_has_route(agent);
    if (flees && prowl_agent_is_safe(agent)) {
        prowl_agent_conclude(agent, PROWL_AGENT_ARRIVED);
        return true;
    }
    if (agent->via > 0 && agent->via >= agent->waypoint) {
        int32_t via = 0;
        ProwlStatus status = prowl_plan_via(planning, agent, agent->route.waypoints.items[agent->via].point, &via);
        if (status == PROWL_OK) return adopt_route(crowd, agent, false, via);
        if (status == PROWL_OUT_OF_MEMORY) return false;
    }
    ProwlStatus status = agent->place.triangle == PROWL_NONE ? PROWL_UNREACHABLE
                         : flees                             ? prowl_plan_flight(planning, agent)
                         : strolls                           ? prowl_plan_stroll(planning, agent)
                                                             : route_to_target(planning, agent);
    if (status == PROWL_OK) return adopt_route(crowd, agent, flees || strolls, 0);
    if (status == PROWL_OUT_OF_MEMORY) return false;
    prowl_agent_end_walk(crowd, agent, false);
    return true;
}

// One agent at a time looks for a way round, and only once everybody has a route.
static bool plan_bypass(ProwlPlanning *planning) {
    ProwlCrowd *crowd = planning->crowd;
    int32_t count = crowd->agents.count, index = crowd->next_to_bypass;
    for (int32_t left = count;; left--, index++) {
        if (left == 0) return true;
        if (index >= count) index = 0;
        if (crowd->marks.items[index].wants_bypass) break;
    }
    if (!prowl_crowd_sort(crowd)) return false;
    crowd->next_to_bypass = index + 1;
    ProwlAgent *agent = &crowd->agents.items[index];
    int32_t via = 0;
    ProwlStatus status = prowl_plan_bypass(planning, agent, &via);
    if (status != PROWL_OK) return status != PROWL_OUT_OF_MEMORY;
    if (!adopt_route(crowd, agent, false, via)) return false;
    agent->delay = 0;
    prowl_crowd_touch(crowd, agent);
    return true;
}

bool prowl_crowd_plan(ProwlCrowd *crowd) {
    int32_t count = crowd->agents.count, plans = crowd->definition.plans;
    if (plans == 0) plans = count / AGENTS_PER_PLAN > FEWEST_PLANS ? count / AGENTS_PER_PLAN : FEWEST_PLANS;
    ProwlPlanning planning = {crowd, (int64_t)plans * TYPICAL_SEARCH};
    int32_t index = crowd->next_to_plan;
    for (int32_t left = count; left > 0 && planning.budget > 0; left--, index++) {
        if (index >= count) index = 0;
        if (!crowd->marks.items[index].wants_plan) continue;
        if (!plan_one(&planning, &crowd->agents.items[index])) return false;
        prowl_crowd_touch(crowd, &crowd->agents.items[index]);
        crowd->next_to_plan = index + 1;
    }
    return planning.budget <= 0 || plan_bypass(&planning);
}
