// Choosing where to flee to, and where to stroll.
#include "crowd/plan.h"

#include "base/angle.h"

enum { REFUGES = 12, STROLL_TRIES = 3 };

ProwlPoint prowl_point_on_ring(ProwlPoint centre, ProwlVector direction, double radius) {
    ProwlVector position = prowl_add(prowl_ground(centre), prowl_scale(direction, radius));
    return (ProwlPoint){prowl_clamp(position.x, -PROWL_MAX_COORDINATE, PROWL_MAX_COORDINATE),
                        prowl_clamp(position.y, -PROWL_MAX_COORDINATE, PROWL_MAX_COORDINATE), centre.height};
}

double prowl_path_nearness(const ProwlPath *path, ProwlVector position) {
    double nearest = INFINITY;
    for (int32_t i = 1; i < path->waypoints.count; i++) {
        ProwlVector a = prowl_ground(path->waypoints.items[i - 1].point);
        ProwlVector b = prowl_ground(path->waypoints.items[i].point);
        nearest = prowl_min(nearest, prowl_segment_gap_squared(a, b, position));
    }
    return sqrt(nearest);
}

// How good a flight is: it should end far from the threat, be short, and not pass near it. -INFINITY if it is no use.
static double rate_flight(const ProwlAgent *agent, const ProwlPath *path) {
    ProwlVector threat = prowl_ground(agent->order.anchor);
    double now = prowl_distance(prowl_agent_centre(agent), threat), nearest = prowl_path_nearness(path, threat);
    double then = prowl_distance(prowl_ground(prowl_array_last(&path->waypoints).point), threat);
    if (then < prowl_min(now + agent->radius, agent->order.distance) || nearest < 0.5 * now) return -INFINITY;
    return 4 * prowl_min(then, agent->order.distance) - 0.5 * prowl_path_length(path) - 2 * (now - nearest);
}

ProwlStatus prowl_plan_flight(ProwlPlanning *planning, const ProwlAgent *agent) {
    ProwlPoint threat = prowl_lift(prowl_ground(agent->order.anchor), agent->place.point.height);
    ProwlVector away = prowl_normalize(prowl_subtract(prowl_agent_centre(agent), prowl_ground(threat)));
    if (away.x == 0 && away.y == 0) away = (ProwlVector){agent->facing.x, agent->facing.y};
    // From a pursuer it aims well past safety, so that it does not slow down before it gets there.
    double ring = agent->order.distance * (agent->order.other.generation != 0 ? 1.25 : 1) + agent->radius;
    ProwlWalk walk = prowl_mesh_walk(prowl_agent_mesh(planning->crowd, agent), agent->place,
                                     prowl_ground(prowl_point_on_ring(threat, away, ring)), NULL, NULL);
    planning->budget -= PROWL_WALK_COST;
    if (walk.wall == PROWL_NONE) return prowl_plan_straight(planning->crowd, agent, walk.end.point);
    double best = -INFINITY, bearing = prowl_heading(away);
    ProwlPoint refuge = threat;
    // It tries the ways that lead away first, and makes do with those once they have taken long enough.
    int64_t least_budget = planning->budget - PROWL_LONGEST_TRIAL;
    for (int i = 0; i < REFUGES && (best == -INFINITY || planning->budget > least_budget); i++) {
        int turn = i % 2 ? -(i + 1) / 2 : i / 2;
        ProwlPoint candidate =
            prowl_point_on_ring(threat, prowl_direction(bearing + 2 * PROWL_PI * turn / REFUGES), ring);
        ProwlStatus status = prowl_plan_search(planning, agent, agent->place.point, candidate);
        if (status == PROWL_OUT_OF_MEMORY) return status;
        double rating = status == PROWL_OK ? rate_flight(agent, &planning->crowd->spare_path) : -INFINITY;
        if (rating > best) {
            best = rating;
            refuge = candidate;
        }
    }
    return best > -INFINITY ? prowl_plan_search(planning, agent, agent->place.point, refuge) : PROWL_UNREACHABLE;
}

ProwlStatus prowl_plan_stroll(ProwlPlanning *planning, ProwlAgent *agent) {
    ProwlCrowd *crowd = planning->crowd;
    const ProwlAgentOrder *order = &agent->order;
    agent->pause = order->pause * (float)(0.5 + prowl_random_share(&crowd->random));
    double longest = 2 * (order->distance + prowl_distance(prowl_agent_centre(agent), prowl_ground(order->anchor)));
    ProwlPoint position = order->anchor;
    for (int i = 0; i < STROLL_TRIES; i++) {
        ProwlVector direction = prowl_direction(2 * PROWL_PI * prowl_random_share(&crowd->random));
        position =
            prowl_point_on_ring(order->anchor, direction, order->distance * sqrt(prowl_random_share(&crowd->random)));
        ProwlPlace places[PROWL_MAX_PLACES];
        planning->budget -= PROWL_WALK_COST;
        if (!prowl_mesh_locate(prowl_agent_mesh(crowd, agent), position, 0, places)) continue;
        ProwlStatus status = prowl_plan_search(planning, agent, agent->place.point, places[0].point);
        if (status == PROWL_OUT_OF_MEMORY) return status;
        if (status == PROWL_OK && !crowd->spare_path.is_partial && prowl_path_length(&crowd->spare_path) <= longest)
            return PROWL_OK;
    }
    // In cramped ground it goes most of the way to the first wall.
    ProwlWalk walk = prowl_mesh_walk(prowl_agent_mesh(crowd, agent), agent->place, prowl_ground(position), NULL, NULL);
    return prowl_plan_straight(crowd, agent, walk.end.point);
}
