// Sharing routes. Agents who set out from one place for another need only one search between them.
#include "crowd/plan.h"

// A route is shared only if it is this many times longer than the distances between the two starts and the two goals.
static const double SHARING = 6;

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
    double apart = prowl_distance(prowl_agent_centre(agent), prowl_ground(first->point)) + between_goals;
    if (other->profile != agent->profile || last - first < 2 || apart * SHARING > last->distance) return false;
    // Over ground of several costs a new first or last leg might cross the dearest, unless it is much like the old.
    if (prowl_agent_has_costs(crowd, agent) && apart > 16 * agent->radius) return false;
    const ProwlMesh *mesh = prowl_agent_mesh(crowd, agent);
    if (first->link.generation != 0 || !turns_alike(first->point, agent->place.point, first[1].point, first[2].point) ||
        !prowl_mesh_walks_to(mesh, agent->place, first[1].point, agent->radius, NULL)) {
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
           prowl_mesh_walks_to(mesh, places[0], last[-1].point, agent->radius, NULL);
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

ProwlStatus prowl_plan_shared(ProwlPlanning *planning, const ProwlAgent *agent) {
    for (int i = 0; i < planning->searches && i < PROWL_SHARED_SEARCHES; i++) {
        const ProwlAgent *other = planning->searched[i];
        ProwlPoint end;
        if (prowl_agent_has_route(other) && can_share(planning->crowd, agent, other, &end))
            return share(planning->crowd, agent, &other->route, end);
    }
    return PROWL_UNREACHABLE;
}
