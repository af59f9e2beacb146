// Repairing a route in passing. An agent that has stepped aside often loses sight of its corner behind a nearby wall.
// Going round that wall's end takes no search, so it can be done during a step, on any thread.
#include "crowd/step.h"

enum { MOST_WALLS = 16, MOST_TURNS = 8 };

// In radii. A longer way round is left to a search.
static const double LONGEST_DETOUR = 6;

typedef struct {
    ProwlPoint turns[MOST_TURNS];
    int count;
    double length; // infinite if there is no way
} Way;

// The wall beyond the end, or before the start, of a wall.
static ProwlEdge wall_after(const ProwlMesh *mesh, ProwlEdge wall, bool forward) {
    return forward ? prowl_wall_from(mesh, prowl_edge_vertex(mesh, prowl_next_edge(wall)))
                   : prowl_wall_before(mesh, wall);
}

static double side_of(const ProwlMesh *mesh, ProwlEdge wall, ProwlVector position) {
    return prowl_orient(prowl_edge_start(mesh, wall), prowl_edge_end(mesh, wall), position);
}

// Follows the walls until they turn away from the agent, and then until the corner is in front of them.
static Way go_round(const ProwlAgentStep *step, ProwlEdge wall, bool forward) {
    const ProwlMesh *mesh = step->mesh;
    const ProwlAgent *agent = step->agent;
    ProwlPoint corner = agent->route.waypoints.items[agent->waypoint].point;
    ProwlVector last = prowl_agent_centre(agent);
    Way way = {.length = 0};
    for (int walls = 0; walls < MOST_WALLS && way.count < MOST_TURNS; walls++) {
        wall = wall_after(mesh, wall, forward);
        double side = side_of(mesh, wall, last);
        if (side >= 0 && way.count == 0) continue;
        if (side > 0) break;
        ProwlPlace turn = {prowl_edge_point(mesh, forward ? wall : prowl_next_edge(wall)), prowl_edge_triangle(wall)};
        way.length += prowl_distance(last, prowl_ground(turn.point));
        way.turns[way.count++] = turn.point;
        last = prowl_ground(turn.point);
        if (side_of(mesh, wall, agent->corner.at) < 0) continue;
        way.length += prowl_distance(last, agent->corner.at);
        double detour = way.length - prowl_distance(prowl_agent_centre(agent), agent->corner.at);
        if (detour <= LONGEST_DETOUR * agent->radius &&
            prowl_mesh_walks_to(mesh, agent->place, way.turns[0], agent->radius, NULL) &&
            prowl_mesh_walks_to(mesh, turn, corner, agent->radius, NULL)) {
            return way;
        }
        break;
    }
    way.length = INFINITY;
    return way;
}

// Replaces what it has walked with where it stands and the new turns.
static bool splice(ProwlAgent *agent, const Way *way) {
    ProwlPath *route = &agent->route;
    int32_t kept = route->waypoints.count - agent->waypoint, added = way->count + 1;
    if (!prowl_array_reserve(&route->waypoints, (int64_t)kept + added)) return false;
    ProwlWaypoint *waypoints = route->waypoints.items;
    memmove(waypoints + added, waypoints + agent->waypoint, (size_t)kept * sizeof *waypoints);
    route->waypoints.count = 0;
    prowl_path_append(route, agent->place.point);
    for (int i = 0; i < way->count; i++) prowl_path_append(route, way->turns[i]);
    for (int32_t i = added; i < added + kept; i++) {
        ProwlHandle link = waypoints[i].link;
        prowl_path_append(route, waypoints[i].point);
        waypoints[i].link = link;
    }
    agent->via = agent->via > 0 && agent->via >= agent->waypoint ? agent->via - agent->waypoint + added : 0;
    float before = agent->remaining;
    prowl_route_head_for(agent, 1);
    agent->least_remaining += agent->remaining - before;
    return true;
}

bool prowl_repair_route(const ProwlAgentStep *step) {
    ProwlAgent *agent = step->agent;
    ProwlEdge wall = prowl_mesh_walk(step->mesh, agent->place, agent->corner.at, NULL, NULL).wall;
    if (wall == PROWL_NONE) return false;
    Way one = go_round(step, wall, true), other = go_round(step, wall, false);
    const Way *shorter = one.length <= other.length ? &one : &other;
    return shorter->length < INFINITY && splice(agent, shorter);
}
