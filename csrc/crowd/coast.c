// Coasting. An agent whose way is plain steers only a few times a second, whatever the frame rate. In the steps between
// it speeds up toward its last wish and moves, which takes a fraction of the work. It steers at once where that would
// meet a wall or break the limits on closing a gap, so no guarantee rests on how long it coasts.
#include "crowd/step.h"

// The most seconds for which it coasts while it is in somebody's way, or somebody is in its own.
static const float REACTION = 0.07F;

void prowl_allow_coasting(const ProwlAgentStep *step) {
    ProwlAgent *agent = step->agent;
    if (step->minds_ground || step->is_overlapping || step->hit_wall || agent->wedged != 0 || agent->restraint > 0)
        return;
    agent->wish = offset_limited(step->wish, agent->speed);
    float seconds = 0;
    if (agent->activity == PROWL_RESTING) {
        // Between strolls it is awake only to count the time.
        bool is_still = offset_is_zero(agent->velocity) && offset_is_zero(agent->wish) && !agent->is_turning;
        if (is_still && agent->order.kind == PROWL_ORDER_WANDER && !agent->is_yielding)
            seconds = agent->pause - agent->rest_time;
    } else if (step->faces_the_way && prowl_agent_is_bound(agent) && !agent->is_queued && !step->is_hemmed) {
        seconds = float_min(agent->next_look, prowl_route_leisure(step) + step->seconds);
    }
    if (agent->delay > 0 && step->limit_count > 0) agent->wish = offset_toward(agent->velocity, agent->wish, 0.5F);
    agent->may_coast = float_clamp(seconds, 0, agent->delay > 0 ? REACTION + step->seconds : PROWL_LONGEST_COAST);
}

// Whether any neighbour gives it cause to steer, rather than go on at `velocity`.
static bool is_disturbed(const ProwlCrowd *crowd, const ProwlAgent *agent, int32_t index, vec2s velocity,
                         float seconds) {
    enum { ROOM = 16 };
    ProwlVicinity vicinity = {prowl_agent_spot(agent), prowl_contact_reach(agent, seconds), 1 + PROWL_NOTICE, 1};
    int32_t found[ROOM], count = prowl_neighbours_find(&crowd->neighbours, &vicinity, found, ROOM);
    if (count > ROOM - PROWL_LANES) return true;
    for (int32_t i = 0; i < count; i++) {
        const ProwlPresence *other = &crowd->snapshot.items[found[i]];
        vec2s offset = offset_between(vicinity.centre, other->position);
        float distance = glms_vec2_norm(offset), reach = agent->radius + other->radius;
        if (other->agent == index || fabsf(other->height - (float)agent->place.point.height) > 2 * distance + reach)
            continue;
        if (distance < reach || 2 * seconds * glms_vec2_dot(velocity, offset) > (distance - reach) * distance)
            return true;
        if (agent->coasted + seconds > REACTION && distance < (1 + PROWL_NOTICE) * reach &&
            (prowl_heads_into(agent->intent, offset, reach) ||
             prowl_heads_into(other->intent, glms_vec2_negate(offset), reach)))
            return true;
    }
    return false;
}

// Whether a spot is inside a triangle by far more than rounding could hide.
static inline bool is_well_inside(const ProwlMesh *mesh, int32_t triangle, ProwlVector spot) {
    ProwlVector a = prowl_subtract(prowl_corner(mesh, triangle, 0), spot),
                b = prowl_subtract(prowl_corner(mesh, triangle, 1), spot);
    ProwlVector c = prowl_subtract(prowl_corner(mesh, triangle, 2), spot);
    double least = prowl_min(prowl_min(prowl_cross(a, b), prowl_cross(b, c)), prowl_cross(c, a));
    return least > 1e-12 * (prowl_dot(a, a) + prowl_dot(b, b) + prowl_dot(c, c));
}

bool prowl_agent_coast(const ProwlCrowd *crowd, int32_t index, bool is_alone, float seconds) {
    ProwlAgent *agent = &crowd->agents.items[index];
    vec2s change = glms_vec2_sub(agent->wish, agent->velocity), velocity = agent->wish;
    float squared = glms_vec2_norm2(change), most = agent->acceleration * seconds;
    if (squared > most * most) velocity = offset_add_scaled(agent->velocity, change, most / sqrtf(squared));
    if (!is_alone && is_disturbed(crowd, agent, index, velocity, seconds)) return false;
    const ProwlMesh *mesh = prowl_agent_mesh(crowd, agent);
    ProwlVector to = offset_from(prowl_agent_spot(agent), velocity, seconds);
    int32_t triangle = agent->place.triangle;
    if (!is_well_inside(mesh, triangle, to)) {
        ProwlWalk walk = prowl_mesh_walk(mesh, agent->place, to, NULL, NULL);
        if (walk.wall != PROWL_NONE ||
            mesh->triangles.items[walk.end.triangle].area != mesh->triangles.items[triangle].area)
            return false;
        agent->place.triangle = triangle = walk.end.triangle;
    }
    agent->coasted += seconds;
    ProwlPresence *presence = &crowd->presences.items[index];
    presence->position.x = agent->place.point.x = to.x;
    presence->position.y = agent->place.point.y = to.y;
    if (mesh->heights.count > 0) {
        double height = prowl_mesh_height(mesh, triangle, to);
        agent->climb = (float)(height - agent->place.point.height) / seconds;
        presence->height = (float)(agent->place.point.height = height);
    }
    if (squared == 0) return true;
    presence->velocity = agent->velocity = velocity;
    prowl_turn_toward(agent, prowl_agent_front(agent), seconds);
    return true;
}
