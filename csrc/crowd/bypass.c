// Finding a way round a jam. One who is held up tries routes by way of other points, some at random and some that have
// served others, and takes one if the walk is shorter than the wait.
#include "crowd/plan.h"

#include "base/angle.h"

// In radii: the size of a jam's core, within twice which of a corner somebody must be held up; how far a jam may
// spread; and how far one would walk to have one agent fewer ahead. That is more than the wait, for a throng also slows
// itself.
static const float CORE = 2.5F, SPREAD = 40, TURNOVER = 18;
// A bypass must save this many radii, and this share of the wait; and so many times that if it replaces another.
static const double LEAST_SAVING = 10, LEAST_SHARE = 0.2, RELUCTANCE = 3;
// So many ahead are no reason to look for another way.
enum { SHORT_QUEUE = 6 };
enum { MOST_COUNTED = 512, MOST_CORNERS = 64, REFINEMENTS = 4, KNOWN_TRIES = 3 };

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

static bool is_jam(const ProwlCrowd *crowd, const ProwlAgent *agent, ProwlPoint corner) {
    enum { MOST_FOUND = 32 };
    ProwlVicinity vicinity = {prowl_ground(corner), 2 * CORE * agent->radius, 0, 1};
    int32_t found[MOST_FOUND];
    for (int32_t i = prowl_neighbours_find(&crowd->neighbours, &vicinity, found, MOST_FOUND) - 1; i >= 0; i--) {
        const ProwlPresence *other = prowl_crowd_neighbour(crowd, found[i]);
        if ((other->flags & PROWL_PRESENCE_HELD_UP) && fabs(other->height - corner.height) <= vicinity.reach)
            return true;
    }
    return false;
}

// Whether it turns at or beside a corner, and has less than `distance` to go there.
static bool gets_there_within(const ProwlAgent *agent, ProwlPoint corner, double distance) {
    if (!prowl_agent_has_route(agent)) return false;
    const ProwlWaypoint *last = &prowl_array_last(&agent->route.waypoints);
    const ProwlWaypoint *turn = &agent->route.waypoints.items[agent->waypoint];
    for (; turn < last && turn->distance - (last->distance - agent->remaining) < distance; turn++) {
        ProwlPoint apart = prowl_point_subtract(turn->point, corner);
        if (prowl_point_dot(apart, apart) < CORE * CORE * agent->radius * agent->radius) return true;
    }
    return false;
}

// How many will be ahead of an agent at a corner that it has `distance` to walk to.
static int count_ahead(const ProwlCrowd *crowd, const ProwlAgent *agent, ProwlPoint corner, double distance) {
    ProwlVicinity vicinity = {prowl_ground(corner), prowl_min(distance, SPREAD * agent->radius), 0, 1};
    int32_t found[MOST_COUNTED];
    int count = 0;
    for (int32_t i = prowl_neighbours_find(&crowd->neighbours, &vicinity, found, MOST_COUNTED) - 1; i >= 0; i--) {
        const ProwlAgent *other = &crowd->agents.items[crowd->neighbours.order.items[found[i]]];
        count += other != agent && gets_there_within(other, corner, distance);
    }
    return count;
}

// The wait at the worst of a route's corners from `first` on, as the distance that could be walked meanwhile. The agent
// has `left` of the route to go. A queue shortens while the agent walks up to it.
static double wait_along(const ProwlCrowd *crowd, const ProwlAgent *agent, const ProwlPath *route, int32_t first,
                         double left, ProwlVector *worst) {
    double longest = 0, walked = prowl_path_length(route) - left;
    for (int32_t i = first; i < route->waypoints.count - 1 && i < first + MOST_CORNERS; i++) {
        const ProwlWaypoint *corner = &route->waypoints.items[i];
        double distance = corner->distance - walked;
        if (!is_jam(crowd, agent, corner->point)) continue;
        double wait =
            (float)(count_ahead(crowd, agent, corner->point, distance) - SHORT_QUEUE) * TURNOVER * agent->radius -
            distance;
        if (wait <= longest) continue;
        longest = wait;
        *worst = prowl_ground(corner->point);
    }
    return longest;
}

typedef struct {
    ProwlPlanning *planning;
    const ProwlAgent *agent;
    double wait;       // on its present route
    double surcharge;  // for the ground that that crosses
    double length;     // of the best bypass so far, with its wait and what more its ground costs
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
    // A route may pass through the same jam without turning there.
    if (prowl_path_nearness(path, bypass->jam) < 2 * CORE * bypass->agent->radius) return false;
    ProwlVector worst;
    double wait = wait_along(crowd, bypass->agent, path, 1, prowl_path_length(path), &worst),
           length = prowl_path_length(path) + wait + prowl_route_surcharge(crowd, bypass->agent, path, 1) -
                    bypass->surcharge;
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

// Tries some of the remembered points, most often those that have served lately.
static void try_known(Bypass *bypass, double to_beat) {
    ProwlCrowd *crowd = bypass->planning->crowd;
    const ProwlAgent *agent = bypass->agent;
    for (int i = 0, tries = KNOWN_TRIES; i < crowd->bypass_count && tries > 0; i++) {
        ProwlPoint via = crowd->bypasses[i];
        double least = prowl_point_distance(agent->place.point, via) + prowl_point_distance(via, agent->goal);
        if (least >= prowl_min(to_beat, bypass->length) || gets_there_within(agent, via, INFINITY) ||
            prowl_random_index(&crowd->random, 2) == 0)
            continue;
        try_via(bypass, via);
        tries--;
    }
}

// Puts it first.
static void remember(ProwlCrowd *crowd, ProwlPoint via, double apart) {
    int slot = 0;
    while (slot < crowd->bypass_count && prowl_point_distance(crowd->bypasses[slot], via) >= apart) slot++;
    if (slot == PROWL_REMEMBERED_BYPASSES) slot--;
    if (slot == crowd->bypass_count) crowd->bypass_count++;
    for (; slot > 0; slot--) crowd->bypasses[slot] = crowd->bypasses[slot - 1];
    crowd->bypasses[0] = via;
}

ProwlStatus prowl_plan_bypass(ProwlPlanning *planning, const ProwlAgent *agent, int32_t *waypoint) {
    ProwlCrowd *crowd = planning->crowd;
    Bypass bypass = {planning, agent, .length = INFINITY};
    bypass.wait = wait_along(crowd, agent, &agent->route, agent->waypoint, agent->remaining, &bypass.jam);
    double saving = prowl_max(LEAST_SAVING * agent->radius, LEAST_SHARE * bypass.wait) *
                    (agent->via > 0 && agent->via >= agent->waypoint ? RELUCTANCE : 1);
    double to_beat = agent->remaining + bypass.wait - saving;
    if (to_beat <= agent->remaining) return PROWL_UNREACHABLE;
    bypass.surcharge = prowl_route_surcharge(crowd, agent, &agent->route, agent->waypoint);
    try_known(&bypass, to_beat);
    if (try_via(&bypass, random_via(crowd, agent, bypass.wait)) || bypass.length < to_beat) {
        // A point at random lies off the shortest way round, so it is moved on to the corners that follow it.
        for (int i = 0; i < REFINEMENTS && try_via(&bypass, bypass.beyond);) i++;
    }
    if (bypass.lacks_memory) return PROWL_OUT_OF_MEMORY;
    if (bypass.length >= to_beat) return PROWL_UNREACHABLE;
    remember(crowd, bypass.via, CORE * agent->radius);
    return prowl_plan_via(planning, agent, bypass.via, waypoint);
}
