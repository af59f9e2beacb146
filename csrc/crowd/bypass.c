// Finding a way round a jam. One who is held up tries routes by way of other points, some at random and some that have
// served others, and takes one if the walk is shorter than the wait.
#include "crowd/plan.h"

#include "base/angle.h"

// In radii: how near to a corner somebody must be held up for a jam to be there, how far a jam may spread, and how far
// one could walk while one agent gets through it.
static const float CORE = 2.5F, SPREAD = 40, TURNOVER = 4.5F;
// A bypass must save this many radii, and this share of the wait.
static const double LEAST_SAVING = 10, LEAST_SHARE = 0.2;
enum { MOST_COUNTED = 512, MOST_CORNERS = 64, REFINEMENTS = 4 };

ProwlStatus prowl_plan_via(ProwlPlanning *planning, const ProwlAgent *agent, ProwlPoint via, int32_t *waypoint) {
    ProwlPath *path = &planning->crowd->spare_path, *onward = &planning->crowd->onward_path;
    ProwlStatus status = prowl_plan_search(planning, agent, via, agent->goal);
    if (status != PROWL_OK) return status;
    if (path->is_partial != agent->route.is_partial) return PROWL_UNREACHABLE;
    if (!prowl_path_copy(onward, path)) return PROWL_OUT_OF_MEMORY;
    status = prowl_plan_search(planning, agent, agent->place.point, onward->waypoints.items[0].point);
    if (status != PROWL_OK) return status;
    if (path->is_partial) return PROWL_UNREACHABLE;
    *waypoint = --path->waypoints.count;
    for (int32_t i = 0; i < onward->waypoints.count; i++) {
        if (!prowl_path_append(path, onward->waypoints.items[i].point)) return PROWL_OUT_OF_MEMORY;
        prowl_array_last(&path->waypoints).link = onward->waypoints.items[i].link;
    }
    path->is_partial = onward->is_partial;
    return PROWL_OK;
}

// How many are held up within `reach` of a point, leaving out those who wait behind the agent.
static int count_held_up(const ProwlCrowd *crowd, const ProwlAgent *agent, ProwlPoint point, double reach) {
    ProwlVicinity vicinity = {prowl_ground(point), reach, 0, 1};
    int32_t found[MOST_COUNTED];
    int32_t found_count = prowl_neighbours_find(&crowd->neighbours, &vicinity, found, MOST_COUNTED);
    double own = prowl_distance_squared(vicinity.centre, prowl_agent_spot(agent));
    int count = 0;
    for (int32_t i = 0; i < found_count; i++) {
        const ProwlPresence *other = &crowd->snapshot.items[found[i]];
        double squared = prowl_distance_squared(vicinity.centre, other->position);
        double climb = fabs(other->height - point.height) - agent->radius;
        if (!(other->flags & PROWL_PRESENCE_HELD_UP) || (climb > 0 && climb * climb > squared)) continue;
        count += squared < own || glms_vec2_dot(agent->flow, other->flow) < 0;
    }
    return count;
}

// The wait at the worst of a route's corners from `first` on, as the distance that could be walked meanwhile.
static double wait_along(const ProwlCrowd *crowd, const ProwlAgent *agent, const ProwlPath *route, int32_t first,
                         ProwlVector *worst) {
    int most = 0;
    for (int32_t i = first; i < route->waypoints.count - 1 && i < first + MOST_CORNERS; i++) {
        ProwlPoint corner = route->waypoints.items[i].point;
        if (count_held_up(crowd, agent, corner, CORE * agent->radius) == 0) continue;
        int count = count_held_up(crowd, agent, corner, SPREAD * agent->radius);
        if (count <= most) continue;
        most = count;
        *worst = prowl_ground(corner);
    }
    return most * TURNOVER * agent->radius;
}

typedef struct {
    ProwlPlanning *planning;
    const ProwlAgent *agent;
    double wait;       // on its present route
    double length;     // of the best bypass so far, with its wait
    ProwlPoint via;    // of that bypass
    ProwlPoint beyond; // a later corner of it
    ProwlVector jam;
    bool lacks_memory;
} Bypass;

// Gives whether it is the best so far.
static bool try_via(Bypass *bypass, ProwlPoint via) {
    const ProwlCrowd *crowd = bypass->planning->crowd;
    const ProwlPath *path = &crowd->spare_path;
    if (bypass->planning->budget <= 0) return false;
    int32_t waypoint = 0;
    ProwlStatus status = prowl_plan_via(bypass->planning, bypass->agent, via, &waypoint);
    bypass->lacks_memory |= status == PROWL_OUT_OF_MEMORY;
    if (status != PROWL_OK) return false;
    if (prowl_path_nearness(path, bypass->jam) < 2 * CORE * bypass->agent->radius) return false;
    ProwlVector worst;
    double wait = wait_along(crowd, bypass->agent, path, 1, &worst), length = prowl_path_length(path) + wait;
    if (wait > (1 - LEAST_SHARE) * bypass->wait || length >= bypass->length) return false;
    bypass->length = length;
    bypass->via = path->waypoints.items[waypoint].point;
    bypass->beyond = path->waypoints.items[waypoint + 1].point;
    return true;
}

static ProwlPoint random_via(ProwlCrowd *crowd, const ProwlAgent *agent, double wait) {
    double share = prowl_random_share(&crowd->random);
    double distance = CORE * agent->radius + 0.5 * (wait + agent->remaining) * share * share;
    ProwlVector direction = prowl_direction(2 * PROWL_PI * prowl_random_share(&crowd->random));
    return prowl_point_on_ring(agent->place.point, direction, distance);
}

ProwlStatus prowl_plan_bypass(ProwlPlanning *planning, const ProwlAgent *agent, int32_t *waypoint) {
    ProwlCrowd *crowd = planning->crowd;
    Bypass bypass = {planning, agent, .length = INFINITY};
    bypass.wait = wait_along(crowd, agent, &agent->route, agent->waypoint, &bypass.jam);
    double to_beat =
        agent->remaining + bypass.wait - prowl_max(LEAST_SAVING * agent->radius, LEAST_SHARE * bypass.wait);
    if (to_beat <= agent->remaining) return PROWL_UNREACHABLE;
    if (crowd->bypass_count > 0) {
        try_via(&bypass, crowd->bypasses[prowl_random_index(&crowd->random, crowd->bypass_count)]);
    }
    if (try_via(&bypass, random_via(crowd, agent, bypass.wait)) || bypass.length < to_beat) {
        // A point at random lies off the shortest way round, so it is moved on to the corners that follow it.
        for (int i = 0; i < REFINEMENTS && try_via(&bypass, bypass.beyond);) i++;
    }
    if (bypass.lacks_memory) return PROWL_OUT_OF_MEMORY;
    if (bypass.length >= to_beat) return PROWL_UNREACHABLE;
    int known = 0;
    while (known < crowd->bypass_count &&
           !prowl_same_place(prowl_ground(crowd->bypasses[known]), prowl_ground(bypass.via)))
        known++;
    if (known == PROWL_REMEMBERED_BYPASSES) known = prowl_random_index(&crowd->random, known);
    if (known == crowd->bypass_count) crowd->bypass_count++;
    crowd->bypasses[known] = bypass.via;
    return prowl_plan_via(planning, agent, bypass.via, waypoint);
}
