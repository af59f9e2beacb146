// Planning routes under a budget. The budget counts searches, weighted by what they found, because the clock and the
// zone's caches differ from run to run. Agents take turns, and those who travel together share a search.
#include "crowd/crowd.h"

#include "base/angle.h"
#include "prowl/search.h"

// What things cost. A search costs more for each turn that it finds, and most when it has to give up.
enum { TYPICAL_SEARCH = 16, SEARCH = 8, FAILED_SEARCH = 48, WALK = 1 };
enum { FEWEST_PLANS = 64, AGENTS_PER_PLAN = 16 };
enum { REMEMBERED = 8, REFUGES = 12, STROLL_TRIES = 3 };

// A route is shared only if it is this many times longer than the distances between the two starts and the two goals.
static const double SHARING = 6;

typedef struct {
    ProwlCrowd *crowd;
    int64_t budget;
    const ProwlAgent *searched[REMEMBERED];
    int searches;
} Planner;

static bool has_costs(const ProwlCrowd *crowd, const ProwlAgent *agent) {
    return crowd->profiles.items[agent->profile].costs.count > 0;
}

// This and the other ways to a route leave it in the crowd's spare path.
static ProwlStatus search(Planner *planner, const ProwlAgent *agent, ProwlPoint goal) {
    ProwlCrowd *crowd = planner->crowd;
    const ProwlProfile *profile = &crowd->profiles.items[agent->profile];
    ProwlPathOptions options = prowl_path_defaults();
    options.snap = prowl_max(prowl_zone_default_snap(crowd->zone), agent->radius);
    options.clearance = profile->body.clearance;
    options.costs = profile->costs.count > 0 ? &profile->costs : NULL;
    options.partial = options.turns_only = true;
    ProwlPath *path = &crowd->spare_path;
    ProwlStatus status = prowl_zone_find_path(crowd->zone, agent->place.point, goal, &options, path);
    planner->budget -= status == PROWL_OK && !path->is_partial ? SEARCH + path->waypoints.count : FAILED_SEARCH;
    return status;
}

static ProwlStatus go_straight(ProwlCrowd *crowd, const ProwlAgent *agent, ProwlPoint end) {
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

static ProwlStatus route_to_target(Planner *planner, const ProwlAgent *agent) {
    ProwlCrowd *crowd = planner->crowd;
    ProwlPoint target = prowl_agent_target(agent);
    ProwlPlace end;
    planner->budget -= WALK;
    bool straight_is_best = crowd->zone->links.count == 0 && !has_costs(crowd, agent);
    if (straight_is_best && prowl_sees(prowl_agent_mesh(crowd, agent), agent->place, target, agent->radius, &end)) {
        return go_straight(crowd, agent, end.point);
    }
    for (int i = 0; i < planner->searches && i < REMEMBERED; i++) {
        const ProwlAgent *other = planner->searched[i];
        if (can_share(crowd, agent, other, &end.point)) return share(crowd, agent, &other->route, end.point);
    }
    ProwlStatus status = search(planner, agent, target);
    if (status == PROWL_OK) planner->searched[planner->searches++ % REMEMBERED] = agent;
    return status;
}

static ProwlPoint point_on_ring(ProwlPoint centre, ProwlVector direction, double radius) {
    ProwlVector spot = prowl_add(prowl_ground(centre), prowl_scale(direction, radius));
    return (ProwlPoint){prowl_clamp(spot.x, -PROWL_MAX_COORDINATE, PROWL_MAX_COORDINATE),
                        prowl_clamp(spot.y, -PROWL_MAX_COORDINATE, PROWL_MAX_COORDINATE), centre.height};
}

// How good a flight is: it should end far from the threat, be short, and not pass near it. -INFINITY if it is no use.
static double rate_flight(const ProwlAgent *agent, const ProwlPath *path) {
    ProwlVector threat = prowl_ground(agent->order.anchor);
    double now = prowl_distance(prowl_agent_spot(agent), threat), nearest = now;
    for (int32_t i = 1; i < path->waypoints.count; i++) {
        ProwlVector a = prowl_ground(path->waypoints.items[i - 1].point);
        ProwlVector b = prowl_ground(path->waypoints.items[i].point);
        nearest = prowl_min(nearest, prowl_distance(prowl_between(a, b, prowl_nearest_share(a, b, threat)), threat));
    }
    double then = prowl_distance(prowl_ground(prowl_array_last(&path->waypoints).point), threat);
    if (then < prowl_min(now + agent->radius, agent->order.distance) || nearest < 0.5 * now) return -INFINITY;
    return 4 * prowl_min(then, agent->order.distance) - 0.5 * prowl_path_length(path) - 2 * (now - nearest);
}

static ProwlStatus route_to_refuge(Planner *planner, const ProwlAgent *agent) {
    ProwlPoint threat = prowl_lift(prowl_ground(agent->order.anchor), agent->place.point.height);
    ProwlVector away = prowl_normalize(prowl_subtract(prowl_agent_spot(agent), prowl_ground(threat)));
    if (away.x == 0 && away.y == 0) away = (ProwlVector){agent->facing.x, agent->facing.y};
    // From a pursuer it aims well past safety, so that it does not slow down before it gets there.
    double ring = agent->order.distance * (agent->order.other.generation != 0 ? 1.25 : 1) + agent->radius;
    ProwlWalk walk = prowl_mesh_walk(prowl_agent_mesh(planner->crowd, agent), agent->place,
                                     prowl_ground(point_on_ring(threat, away, ring)), NULL, NULL);
    planner->budget -= WALK;
    if (walk.wall == PROWL_NONE) return go_straight(planner->crowd, agent, walk.end.point);
    double best = -INFINITY, bearing = prowl_heading(away);
    ProwlPoint refuge = threat;
    for (int i = 0; i < REFUGES; i++) {
        ProwlPoint candidate = point_on_ring(threat, prowl_direction(bearing + 2 * PROWL_PI * i / REFUGES), ring);
        ProwlStatus status = search(planner, agent, candidate);
        if (status == PROWL_OUT_OF_MEMORY) return status;
        double rating = status == PROWL_OK ? rate_flight(agent, &planner->crowd->spare_path) : -INFINITY;
        if (rating > best) {
            best = rating;
            refuge = candidate;
        }
    }
    return best > -INFINITY ? search(planner, agent, refuge) : PROWL_UNREACHABLE;
}

static ProwlStatus route_for_stroll(Planner *planner, ProwlAgent *agent) {
    ProwlCrowd *crowd = planner->crowd;
    const ProwlOrder *order = &agent->order;
    agent->pause = order->pause * (float)(0.5 + prowl_random_share(&crowd->random));
    double longest = 2 * (order->distance + prowl_distance(prowl_agent_spot(agent), prowl_ground(order->anchor)));
    ProwlPoint spot = order->anchor;
    for (int i = 0; i < STROLL_TRIES; i++) {
        ProwlVector direction = prowl_direction(2 * PROWL_PI * prowl_random_share(&crowd->random));
        spot = point_on_ring(order->anchor, direction, order->distance * sqrt(prowl_random_share(&crowd->random)));
        ProwlPlace places[PROWL_MAX_PLACES];
        planner->budget -= WALK;
        if (!prowl_mesh_locate(prowl_agent_mesh(crowd, agent), spot, 0, places)) continue;
        ProwlStatus status = search(planner, agent, places[0].point);
        if (status != PROWL_OK) return status;
        if (!crowd->spare_path.is_partial && prowl_path_length(&crowd->spare_path) <= longest) return PROWL_OK;
    }
    // In cramped ground it goes most of the way to the first wall.
    ProwlWalk walk = prowl_mesh_walk(prowl_agent_mesh(crowd, agent), agent->place, prowl_ground(spot), NULL, NULL);
    return go_straight(crowd, agent, walk.end.point);
}

static bool adopt_route(ProwlCrowd *crowd, ProwlAgent *agent, bool chose_goal) {
    bool had_route = prowl_agent_has_route(agent);
    float before = agent->remaining;
    if (!prowl_path_copy(&agent->route, &crowd->spare_path)) return false;
    if (chose_goal) {
        agent->goal = prowl_array_last(&agent->route.waypoints).point;
        agent->route.is_partial = false;
    }
    agent->planned_for = agent->order.kind == PROWL_ORDER_FLEE ? agent->order.anchor : prowl_agent_target(agent);
    prowl_route_head_for(agent, agent->route.waypoints.items[0].link.generation != 0 ? 0 : 1);
    // A new route is no progress, and no loss either.
    agent->least_remaining = agent->remaining + (had_route ? float_min(agent->least_remaining - before, 0) : 0);
    agent->wants_plan = false;
    return true;
}

static bool plan_one(Planner *planner, ProwlAgent *agent) {
    ProwlCrowd *crowd = planner->crowd;
    ProwlOrderKind kind = agent->activity == PROWL_TRAVELLING ? agent->order.kind : PROWL_ORDER_MOVE_TO;
    bool flees = kind == PROWL_ORDER_FLEE, strolls = kind == PROWL_ORDER_WANDER && !prowl_agent_has_route(agent);
    if (flees && prowl_agent_is_safe(agent)) {
        prowl_agent_conclude(agent, PROWL_AGENT_ARRIVED);
        return true;
    }
    ProwlStatus status = agent->place.triangle == PROWL_NONE ? PROWL_UNREACHABLE
                         : flees                             ? route_to_refuge(planner, agent)
                         : strolls                           ? route_for_stroll(planner, agent)
                                                             : route_to_target(planner, agent);
    if (status == PROWL_OK) return adopt_route(crowd, agent, flees || strolls);
    if (status == PROWL_OUT_OF_MEMORY) return false;
    prowl_agent_end_walk(crowd, agent, false);
    return true;
}

bool prowl_crowd_plan(ProwlCrowd *crowd) {
    int32_t count = crowd->agents.count, plans = crowd->definition.plans;
    if (plans == 0) plans = count / AGENTS_PER_PLAN > FEWEST_PLANS ? count / AGENTS_PER_PLAN : FEWEST_PLANS;
    Planner planner = {crowd, (int64_t)plans * TYPICAL_SEARCH};
    int32_t index = crowd->next_to_plan;
    for (int32_t left = count; left > 0 && planner.budget > 0; left--, index++) {
        if (index >= count) index = 0;
        if (!crowd->marks.items[index].wants_plan) continue;
        if (!plan_one(&planner, &crowd->agents.items[index])) return false;
        prowl_crowd_touch(crowd, &crowd->agents.items[index]);
        crowd->next_to_plan = index + 1;
    }
    return true;
}
