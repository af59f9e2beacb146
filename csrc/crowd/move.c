// From a wish to a move: bounded by acceleration, then by other agents, and last by clamp-step.
#include "crowd/step.h"

// In a queue it takes this many seconds to come round to a new wish, which keeps it from twitching.
static const float COMPOSURE = 0.08F;

// The nearest velocity that obeys every limit. Each limit that is broken moves the answer onto its line, within the
// limits before it.
static vec2s obey_limits(const ProwlLimit *limits, int count, vec2s velocity) {
    vec2s answer = velocity;
    for (int i = 0; i < count; i++) {
        PROWL_ASSERT(limits[i].most >= 0);
        if (glms_vec2_dot(answer, limits[i].normal) <= limits[i].most) continue;
        vec2s base = glms_vec2_scale(limits[i].normal, limits[i].most), along = offset_left_of(limits[i].normal);
        float low = -INFINITY, high = INFINITY;
        for (int j = 0; j < i; j++) {
            float rate = glms_vec2_dot(along, limits[j].normal);
            float slack = limits[j].most - glms_vec2_dot(base, limits[j].normal);
            if (rate > 1e-5F) high = float_min(high, slack / rate);
            if (rate < -1e-5F) low = float_max(low, slack / rate);
        }
        if (low > high) return offset_zero(); // only by rounding
        answer = offset_add_scaled(base, along, float_clamp(glms_vec2_dot(velocity, along), low, high));
    }
    return answer;
}

// Whether this step would carry it onto or past the end of its route.
static bool is_landing(const ProwlAgentStep *step, vec2s velocity) {
    const ProwlAgent *agent = step->agent;
    if (!agent->corner.is_last || !prowl_agent_is_bound(agent) || agent->within > 0 || agent->is_yielding ||
        step->gave_way)
        return false;
    vec2s ahead = offset_between(prowl_agent_centre(agent), agent->corner.at);
    return glms_vec2_dot(velocity, ahead) * step->seconds >= 0.999F * glms_vec2_norm2(ahead);
}

// Sliding along a wall could carry it into another agent, so the wall becomes one more limit.
static ProwlVector slide_within_limits(ProwlAgentStep *step, vec2s velocity, ProwlVector to) {
    const ProwlAgent *agent = step->agent;
    ProwlVector position = prowl_agent_centre(agent);
    for (int walls = 0;; walls++) {
        ProwlWalk walk = prowl_mesh_walk(step->mesh, agent->place, to, NULL, NULL);
        if (walk.wall == PROWL_NONE) return to;
        if (walls == PROWL_MAX_WALL_LIMITS) return prowl_between(position, prowl_ground(walk.end.point), 0.5);
        ProwlVector start = prowl_edge_start(step->mesh, walk.wall);
        ProwlVector inward =
            prowl_normalize(prowl_left_of(prowl_subtract(prowl_edge_end(step->mesh, walk.wall), start)));
        double room = prowl_dot(inward, prowl_subtract(position, start)) - step->mesh->tolerance;
        // Leaning the limit's answer a hair away from the wall keeps rounding from meeting the same wall again.
        vec2s normal = offset_of((float)-inward.x, (float)-inward.y);
        step->limits[step->limit_count++] = (ProwlLimit){normal, (float)prowl_max(room, 0) / step->seconds};
        vec2s allowed = obey_limits(step->limits, step->limit_count, velocity);
        to = offset_from(position, offset_add_scaled(allowed, normal, -1e-4F * glms_vec2_norm(allowed)), step->seconds);
    }
}

static vec2s accelerate(const ProwlAgentStep *step) {
    const ProwlAgent *agent = step->agent;
    vec2s velocity = agent->velocity;
    // Where it has no room to swing out, the walls turn it, as rails would.
    if (step->is_hemmed && !offset_is_zero(step->wish)) {
        vec2s direction = offset_direction(step->wish);
        float along = glms_vec2_dot(velocity, direction), speed = glms_vec2_norm(velocity);
        velocity = glms_vec2_scale(direction, float_clamp(along + speed, 0, speed));
    }
    vec2s change = glms_vec2_sub(offset_limited(step->wish, agent->speed), velocity);
    if (step->limit_count > 0 && agent->delay > 0 && !step->is_hemmed)
        change = glms_vec2_scale(change, step->seconds / COMPOSURE);
    return glms_vec2_add(velocity, offset_limited(change, agent->acceleration * step->seconds));
}

void prowl_move(ProwlAgentStep *step) {
    ProwlAgent *agent = step->agent;
    ProwlPoint from = agent->place.point;
    ProwlVector position = prowl_ground(from);
    float per_second = 1 / step->seconds;
    vec2s wanted = accelerate(step);
    bool lands = is_landing(step, wanted);
    if (lands) wanted = glms_vec2_scale(offset_between(position, agent->corner.at), per_second);
    vec2s velocity = step->limit_count > 0 ? obey_limits(step->limits, step->limit_count, wanted) : wanted;
    lands = lands && velocity.x == wanted.x && velocity.y == wanted.y;
    // Only a velocity that is dying away is too small to bother with.
    float least = offset_is_zero(step->wish) ? 1e-5F * agent->speed : 0;
    if (!lands && !(glms_vec2_norm2(velocity) > least * least)) {
        agent->velocity = offset_zero();
        agent->climb = 0;
        return;
    }
    ProwlVector to = lands ? agent->corner.at : offset_from(position, velocity, step->seconds);
    ProwlPlace place = prowl_mesh_clamp_step(step->mesh, agent->place, to, &step->hit_wall);
    if (step->hit_wall) {
        bool hit_again = false;
        if (step->limit_count > 0) {
            place = prowl_mesh_clamp_step(step->mesh, agent->place, slide_within_limits(step, wanted, to), &hit_again);
        }
        velocity = glms_vec2_scale(offset_between(position, prowl_ground(place.point)), per_second);
        velocity = offset_limited(velocity, glms_vec2_norm(wanted));
        agent->margin *= 0.5F;
    }
    // Field by field, since a copy of the whole would have to wait for the stores that have just made it.
    agent->place.point.x = place.point.x;
    agent->place.point.y = place.point.y;
    agent->place.point.height = place.point.height;
    agent->place.triangle = place.triangle;
    step->has_landed = lands && prowl_distance(prowl_ground(place.point), to) <= 4 * step->mesh->tolerance;
    agent->velocity = lands ? offset_zero() : velocity;
    agent->climb = lands ? 0 : (float)(place.point.height - from.height) * per_second;
}
