// Finding the ground under an agent after the zone has changed. One whom an obstacle has covered is pushed to the
// nearest free ground that it could walk to if that obstacle were not there, and so never through a wall or a floor.
#include "crowd/crowd.h"

#include "crowd/outlines.h"
#include "nav/mesh/lattice.h"

// A flood for a way out spans what covers the agent in so many steps, and settles at most so many points.
enum { FLOOD_STEPS = 24, MOST_POINTS = 2000 };

static vec2s toward_middle(const ProwlMesh *mesh, ProwlPlace place) {
    vec2s sum = offset_zero();
    for (int side = 0; side < 3; side++) {
        ProwlVector vertex = prowl_edge_start(mesh, prowl_edge(place.triangle, side));
        sum = glms_vec2_add(sum, offset_between(prowl_ground(place.point), vertex));
    }
    return offset_direction(sum);
}

vec2s prowl_agent_side(const ProwlCrowd *crowd, const ProwlAgent *agent) {
    const ProwlMesh *mesh = prowl_agent_mesh(crowd, agent);
    ProwlPlace places[PROWL_MAX_PLACES];
    bool is_inside = true;
    for (int side = 0; side < 3 && agent->place.triangle != PROWL_NONE; side++) {
        ProwlEdge edge = prowl_edge(agent->place.triangle, side);
        is_inside &=
            prowl_orient(prowl_edge_start(mesh, edge), prowl_edge_end(mesh, edge), prowl_agent_centre(agent)) > 0;
    }
    bool in_doubt = !is_inside && prowl_mesh_locate(mesh, agent->place.point, 0, places) > 1;
    return in_doubt ? toward_middle(mesh, agent->place) : offset_zero();
}

void prowl_agent_set_footing(ProwlAgent *agent, ProwlFooting footing) {
    static const ProwlCrowdEventKind EVENTS[] = {PROWL_EVENT_FREED, PROWL_EVENT_TRAPPED, PROWL_EVENT_STRANDED};
    if (agent->footing != footing) prowl_agent_raise(agent, EVENTS[footing]);
    agent->footing = (uint8_t)footing;
    if (footing == PROWL_ON_GROUND) return;
    agent->place.triangle = PROWL_NONE;
    agent->velocity = agent->intent = offset_zero();
    agent->climb = 0;
}

// Stands it where it is, if its view has ground there.
static bool stand(const ProwlMesh *mesh, ProwlAgent *agent, vec2s side) {
    ProwlPoint point = agent->place.point;
    ProwlPlace places[PROWL_MAX_PLACES];
    int count = prowl_mesh_locate(mesh, point, 0, places), chosen = 0;
    for (int i = count - 1; i > 0 && !offset_is_zero(side); i--) {
        ProwlVector probe = offset_from(prowl_ground(point), side, 4 * mesh->tolerance);
        if (prowl_mesh_walk(mesh, places[i], probe, NULL, NULL).wall == PROWL_NONE) chosen = i;
    }
    // What lies under an obstacle may be the floor below.
    if (count == 0 || fabs(places[chosen].point.height - point.height) > 0.25 * agent->radius) return false;
    bool has_moved = !prowl_same_place(prowl_ground(places[chosen].point), prowl_ground(point));
    agent->place = has_moved ? places[chosen] : (ProwlPlace){point, places[chosen].triangle};
    return true;
}

typedef struct {
    const ProwlZone *zone;
    const ProwlAgent *agent;
    const ProwlMesh *mesh; // the agent's view
    ProwlPlace from;       // on the zone's bare ground
} Escape;

static bool is_solid(const Escape *escape, const ProwlObstacle *obstacle) {
    return prowl_obstacle_blocks(escape->zone, obstacle, escape->agent->place.point.height);
}

// It may leave an obstacle that has just landed on it. One that rolls over it once it is trapped keeps it there.
static bool is_barred(const Escape *escape, ProwlVector from, ProwlVector to) {
    ProwlBounds way = {from, from};
    prowl_bounds_include(&way, to);
    for (int32_t i = 0; i < escape->zone->obstacles.count; i++) {
        const ProwlObstacle *obstacle = &escape->zone->obstacles.items[i];
        if (prowl_bounds_overlap(obstacle->bounds, way) && is_solid(escape, obstacle) &&
            prowl_outline_crosses(&obstacle->shape, from, to) &&
            (escape->agent->footing == PROWL_UNDER_OBSTACLE ||
             !prowl_shape_contains(&obstacle->shape, prowl_agent_centre(escape->agent)))) {
            return true;
        }
    }
    return false;
}

static bool can_escape_to(const void *context, ProwlPlace place) {
    const Escape *escape = (const Escape *)context;
    ProwlPoint point = prowl_mesh_settle(escape->mesh, place, PROWL_NONE).point;
    return prowl_mesh_walks_to(&escape->zone->base, escape->from, point, 0.25 * escape->agent->radius, NULL) &&
           !is_barred(escape, prowl_ground(escape->from.point), prowl_ground(point));
}

// The size of the obstacles that cover it, with the margin that it keeps from them.
static double cover_size(const Escape *escape, double margin) {
    ProwlVector position = prowl_agent_centre(escape->agent);
    ProwlBounds around = prowl_bounds_around(position, margin), all = around;
    for (int32_t i = 0; i < escape->zone->obstacles.count; i++) {
        const ProwlObstacle *obstacle = &escape->zone->obstacles.items[i];
        if (!prowl_bounds_overlap(obstacle->bounds, around) || !is_solid(escape, obstacle)) continue;
        prowl_bounds_join(&all, obstacle->bounds);
    }
    return prowl_distance(all.min, all.max) + 2 * margin;
}

// For a way out that bends. Without memory it finds none, and the agent is trapped until the next change near it.
static bool flood_out(Escape escape, double size, ProwlPlace *place) {
    ProwlLattice lattice;
    double spacing = prowl_max(escape.agent->radius, size / FLOOD_STEPS);
    bool is_found = false, has_memory = prowl_lattice_start(&lattice, &escape.zone->base, escape.from, spacing,
                                                            (ProwlVector){1, 0}, 2 * FLOOD_STEPS);
    for (int settled = 0; has_memory && !is_found && settled < MOST_POINTS; settled++) {
        int32_t next = prowl_lattice_settle(&lattice), neighbours[PROWL_LATTICE_NEIGHBOURS];
        if (next == PROWL_NONE) break;
        ProwlLatticePoint from = lattice.points.items[next];
        escape.from = from.place;
        is_found = prowl_mesh_nearest_place(escape.mesh, from.place.point, spacing, can_escape_to, &escape, place);
        int count = prowl_lattice_expand(&lattice, next, neighbours);
        for (int i = 0; has_memory && i < count; i++) {
            ProwlPoint to = lattice.points.items[neighbours[i]].place.point;
            if (is_barred(&escape, prowl_ground(from.place.point), prowl_ground(to))) continue;
            has_memory = prowl_lattice_offer(&lattice, neighbours[i], next,
                                             from.cost + prowl_point_distance(from.place.point, to));
        }
    }
    prowl_lattice_end(&lattice);
    return is_found;
}

static ProwlFooting push_out(const ProwlCrowd *crowd, ProwlAgent *agent) {
    const ProwlZone *zone = crowd->zone;
    Escape escape = {zone, agent, prowl_agent_mesh(crowd, agent)};
    ProwlPoint point = agent->place.point;
    ProwlPlace places[PROWL_MAX_PLACES], place;
    // Where the ground has been built again, it may end an inset away and lie a little higher or lower.
    if (prowl_mesh_locate(&zone->base, point, 1.05 * zone->inset, places) == 0 ||
        fabs(places[0].point.height - point.height) > 2 * agent->radius) {
        return PROWL_WITHOUT_GROUND;
    }
    escape.from = places[0];
    double margin = 1.05 * (zone->inset + crowd->profiles.items[agent->profile].view->body.clearance) + agent->radius;
    if (!prowl_mesh_nearest_place(escape.mesh, point, margin, can_escape_to, &escape, &place)) {
        // A forbidden area has no obstacle's bounds to go by, but its edge is no nearer than the nearest ground.
        double size = cover_size(&escape, margin);
        if (prowl_mesh_nearest(escape.mesh, point, INFINITY, NULL, NULL, &place)) {
            size = prowl_max(size, 3 * prowl_distance(prowl_ground(point), prowl_ground(place.point)));
        }
        if (!prowl_mesh_nearest_place(escape.mesh, point, size, can_escape_to, &escape, &place) &&
            !flood_out(escape, size, &place)) {
            return PROWL_UNDER_OBSTACLE;
        }
    }
    agent->place = prowl_mesh_settle(escape.mesh, place, PROWL_NONE);
    prowl_profile_keep_clear(&crowd->profiles.items[agent->profile], &agent->place);
    return PROWL_ON_GROUND;
}

void prowl_agent_find_ground(const ProwlCrowd *crowd, ProwlAgent *agent, vec2s side) {
    prowl_agent_set_footing(agent, stand(prowl_agent_mesh(crowd, agent), agent, side) ? PROWL_ON_GROUND
                                                                                      : push_out(crowd, agent));
}

void prowl_agent_land(const ProwlCrowd *crowd, ProwlAgent *agent, vec2s side) {
    const ProwlMesh *mesh = prowl_agent_mesh(crowd, agent);
    ProwlFooting footing = stand(mesh, agent, side) ? PROWL_ON_GROUND : push_out(crowd, agent);
    ProwlPlace place;
    if (footing == PROWL_WITHOUT_GROUND && agent->footing == PROWL_ON_GROUND &&
        prowl_mesh_nearest(mesh, agent->place.point, INFINITY, NULL, NULL, &place)) {
        agent->place = prowl_mesh_settle(mesh, place, PROWL_NONE);
        footing = PROWL_ON_GROUND;
    }
    prowl_agent_set_footing(agent, footing);
}
