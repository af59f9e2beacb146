// Keeping to cheap ground while steering. Avoidance, pushes and cut corners know nothing of costs, so ground that is
// dearer than what the route crosses nearby acts as a soft wall: an agent may stray a little way in, and is drawn out.
#include "crowd/step.h"

// In radii: how far it may stray into the dearest ground, which lets two pass on the narrowest road; and how far into
// ground that costs twice as much.
static const float LEAST_DEPTH = 1, DEPTH_AT_DOUBLE = 4, GREATEST_DEPTH = 16;
// The share of its speed at which it is drawn out.
static const float DRAW = 0.5F;
// Seconds without progress: after which it plans again from where it has strayed, and after which it wades on.
static const float REPLAN_AFTER = 0.5F, WADE_AFTER = 2;

typedef struct {
    const ProwlZone *zone;
    const ProwlMesh *mesh;
    const ProwlCosts *costs;
    float most; // the cost to compare with
    bool differs;
} Ground;

static Ground ground_of(const ProwlAgentStep *step, float most) {
    return (Ground){step->crowd->zone, step->mesh, &step->crowd->profiles.items[step->agent->profile].costs, most};
}

static float cost_of(const Ground *ground, ProwlKind kind) {
    return (float)prowl_clamp(prowl_zone_rate(ground->zone, ground->costs, kind), 1e-9, 1e9);
}

static float cost_in(const Ground *ground, int32_t triangle) {
    return cost_of(ground, ground->mesh->triangles.items[triangle].area);
}

static void compare_cost(void *context, int32_t triangle, double share) {
    Ground *ground = (Ground *)context;
    (void)share;
    ground->differs |= cost_in(ground, triangle) != ground->most;
}

bool prowl_costs_are_even(const ProwlAgentStep *step, ProwlVector to) {
    if (!prowl_agent_has_costs(step->crowd, step->agent)) return true;
    Ground ground = ground_of(step, 0);
    ground.most = cost_in(&ground, step->agent->place.triangle);
    prowl_mesh_walk(step->mesh, step->agent->place, to, compare_cost, &ground);
    return !ground.differs;
}

typedef struct {
    Ground ground;
    double length, share, surcharge; // of the leg being walked; how much of it is done; and the sum
} Surcharge;

static void add_surcharge(void *context, int32_t triangle, double share) {
    Surcharge *pricing = (Surcharge *)context;
    pricing->surcharge += (cost_in(&pricing->ground, triangle) - 1) * (share - pricing->share) * pricing->length;
    pricing->share = share;
}

double prowl_route_surcharge(const ProwlCrowd *crowd, const ProwlAgent *agent, const ProwlPath *route, int32_t first) {
    if (!prowl_agent_has_costs(crowd, agent)) return 0;
    Ground ground = {crowd->zone, prowl_agent_mesh(crowd, agent), &crowd->profiles.items[agent->profile].costs};
    double total = 0;
    ProwlWaypoint from = {agent->place.point};
    for (int32_t i = first; i < route->waypoints.count; from = route->waypoints.items[i++]) {
        ProwlVector along = prowl_subtract(prowl_ground(route->waypoints.items[i].point), prowl_ground(from.point));
        double least = INFINITY; // of its two sides, since a leg often runs along the border of dear ground
        for (int side = -1; side <= 1 && from.link.generation == 0; side += 2) {
            ProwlVector start = prowl_add(prowl_ground(from.point), prowl_scale(prowl_normalize(prowl_left_of(along)),
                                                                                side * 0.05 * agent->radius));
            ProwlPlace places[PROWL_MAX_PLACES];
            Surcharge pricing = {ground, prowl_length(along)};
            if (prowl_mesh_locate(ground.mesh, prowl_lift(start, from.point.height), agent->radius, places) == 0)
                continue;
            prowl_mesh_walk(ground.mesh, places[0], prowl_add(start, along), add_surcharge, &pricing);
            if (pricing.share > 0.5) least = prowl_min(least, pricing.surcharge / pricing.share);
        }
        total += isinf(least) ? 0 : least;
    }
    return total;
}

// A route often runs along the border of dear ground, so the cheaper of its two sides counts. 0 if it has neither.
static float cost_on_route(const ProwlAgentStep *step, float left) {
    Ground ground = ground_of(step, 0);
    ProwlPoint point;
    vec2s direction;
    float least = 0;
    if (!prowl_route_at(step->agent, left, &point, &direction)) return 0;
    for (int side = -1; side <= 1; side += 2) {
        ProwlVector beside =
            offset_from(prowl_ground(point), offset_left_of(direction), side * 0.05 * step->agent->radius);
        ProwlPlace places[PROWL_MAX_PLACES];
        if (prowl_mesh_locate(step->mesh, prowl_lift(beside, point.height), 0, places) == 0) continue;
        float cost = cost_in(&ground, places[0].triangle);
        least = least > 0 ? float_min(least, cost) : cost;
    }
    return least;
}

void prowl_survey_costs(const ProwlAgentStep *step) {
    enum { SAMPLES = 4 };
    ProwlAgent *agent = step->agent;
    if (!prowl_agent_has_route(agent)) return;
    float stride = float_max(agent->radius, 0.07F * agent->speed);
    agent->ground_cost = 0;
    // A route that was planned where it had strayed begins in dear ground, only to leave it.
    float left = float_min(agent->remaining, (float)prowl_path_length(&agent->route) - 3 * agent->radius);
    for (int i = 0; i < SAMPLES; i++) {
        agent->ground_cost = float_max(agent->ground_cost, cost_on_route(step, float_max(left - (float)i * stride, 0)));
    }
}

static bool is_cheap(const void *context, const ProwlTriangle *triangle) {
    const Ground *ground = (const Ground *)context;
    return cost_of(ground, triangle->area) <= ground->most;
}

void prowl_avoid_costs(ProwlAgentStep *step) {
    ProwlAgent *agent = step->agent;
    Ground ground = ground_of(step, agent->ground_cost);
    float here = cost_in(&ground, agent->place.triangle);
    if (agent->ground_cost == 0) agent->ground_cost = here;
    if (here <= agent->ground_cost || agent->activity == PROWL_STEERED || agent->stall > WADE_AFTER) return;
    float allowed = float_max(LEAST_DEPTH, DEPTH_AT_DOUBLE * ground.most / (here - ground.most));
    if (allowed > GREATEST_DEPTH) return;
    allowed *= agent->radius;
    step->minds_ground = true;
    ProwlPlace shore;
    if (!prowl_mesh_nearest(step->mesh, agent->place.point, 2 * allowed + agent->speed * step->seconds, is_cheap,
                            &ground, &shore) ||
        fabs(shore.point.height - agent->place.point.height) > 4 * allowed) {
        return;
    }
    vec2s inward = offset_between(prowl_ground(shore.point), prowl_agent_centre(agent));
    float depth = glms_vec2_norm(inward);
    inward = offset_direction(inward);
    if (offset_is_zero(inward)) return;
    step->limits[step->limit_count++] = (ProwlLimit){inward, 0.5F * float_max(allowed - depth, 0) / step->seconds};
    if (!prowl_agent_is_bound(agent)) return;
    step->wish = offset_add_scaled(step->wish, inward, -DRAW * step->course_speed * float_min(depth / allowed, 1));
    if (step->looks && agent->stall > REPLAN_AFTER && glms_vec2_dot(inward, step->course) > 0) agent->wants_plan = true;
}
