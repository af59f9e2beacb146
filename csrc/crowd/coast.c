// Coasting, and the order in which agents step. An agent whose way is plain steers only a few times a second, whatever
// the frame rate. In the steps between it speeds up toward its last wish and moves, which takes a fraction of the work.
// It steers at once where that would meet a wall or break the limits on closing a gap, so no guarantee rests on how
// long it coasts.
#include "base/fetch.h"
#include "crowd/step.h"

void prowl_allow_coasting(const ProwlAgentStep *step) {
    ProwlAgent *agent = step->agent;
    if (step->minds_ground || step->is_overlapping || step->hit_wall || agent->wedged != 0) return;
    if (step->is_turning && step->gave_way) return;
    if (!step->is_turning) agent->wish = offset_limited(step->wish, agent->speed);
    float seconds = 0;
    if (agent->activity == PROWL_RESTING) {
        // Between strolls it is awake only to count the time.
        bool is_still = offset_is_zero(agent->velocity) && offset_is_zero(agent->wish) && !agent->is_turning;
        if (is_still && agent->order.kind == PROWL_ORDER_WANDER && !agent->is_yielding)
            seconds = agent->pause - agent->rest_time;
    } else if (step->course_speed >= 1e-3F * agent->speed && prowl_agent_is_bound(agent) && !agent->is_queued &&
               !step->is_hemmed) {
        seconds = float_min(agent->next_look, prowl_route_leisure(step) + step->seconds);
    }
    if (agent->delay > 0 && step->limit_count > 0) agent->wish = offset_toward(agent->velocity, agent->wish, 0.5F);
    agent->may_coast = float_clamp(seconds, 0, agent->delay > 0 ? PROWL_REACTION + step->seconds : PROWL_LONGEST_COAST);
}

// Whether any neighbour gives it cause to steer, rather than go on at `velocity`.
static bool is_disturbed(const ProwlCrowd *crowd, const ProwlAgent *agent, int32_t index, const int32_t *found,
                         int count, vec2s velocity, float seconds) {
    enum { ROOM = 24 };
    ProwlVicinity vicinity = {prowl_agent_centre(agent), prowl_contact_reach(agent, seconds), 1 + PROWL_NOTICE, 1};
    int32_t searched[ROOM];
    if (count < 0) {
        count = prowl_neighbours_find(&crowd->neighbours, &vicinity, searched, ROOM);
        found = searched;
    }
    if (count > ROOM - PROWL_LANES) return true;
    for (int32_t i = 0; i < count; i++) {
        const ProwlPresence *other = prowl_step_neighbour(crowd, found[i]);
        vec2s offset = offset_between(vicinity.centre, other->position);
        float distance = glms_vec2_norm(offset), reach = agent->radius + other->radius;
        if (other->agent == index || fabsf(other->height - (float)agent->place.point.height) > 2 * distance + reach)
            continue;
        if (distance < reach || 2 * seconds * glms_vec2_dot(velocity, offset) > (distance - reach) * distance)
            return true;
        if (agent->coasted + seconds > PROWL_REACTION && distance < (1 + PROWL_NOTICE) * reach &&
            (prowl_heads_into(agent->intent, offset, reach) ||
             prowl_heads_into(other->intent, glms_vec2_negate(offset), reach)))
            return true;
    }
    return false;
}

// Whether a point is inside a triangle by far more than rounding could hide.
static inline bool is_well_inside(const ProwlMesh *mesh, int32_t triangle, ProwlVector point) {
    ProwlVector a = prowl_subtract(prowl_corner(mesh, triangle, 0), point),
                b = prowl_subtract(prowl_corner(mesh, triangle, 1), point);
    ProwlVector c = prowl_subtract(prowl_corner(mesh, triangle, 2), point);
    double least = prowl_min(prowl_min(prowl_cross(a, b), prowl_cross(b, c)), prowl_cross(c, a));
    return least > 1e-12 * (prowl_dot(a, a) + prowl_dot(b, b) + prowl_dot(c, c));
}

// Moves it, unless that would meet a wall or lead onto other ground.
static bool glide(const ProwlCrowd *crowd, ProwlAgent *agent, int32_t index, vec2s velocity, float seconds) {
    const ProwlMesh *mesh = prowl_agent_mesh(crowd, agent);
    ProwlVector to = offset_from(prowl_agent_centre(agent), velocity, seconds);
    int32_t triangle = agent->place.triangle;
    if (triangle == PROWL_NONE) return false; // it was restored where there is no longer ground
    PROWL_ASSERT(prowl_triangle_is_live(mesh, triangle));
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
    presence->velocity = agent->velocity = velocity;
    return true;
}

// Takes a step without steering, unless it has cause to. Gives whether it did. `found` lists `count` neighbours, unless
// that is negative.
static bool coast(const ProwlCrowd *crowd, ProwlAgent *agent, int32_t index, const int32_t *found, int count,
                  float seconds) {
    vec2s velocity = agent->velocity, facing = agent->facing;
    if (velocity.x != agent->wish.x || velocity.y != agent->wish.y) {
        vec2s wish = glms_vec2_scale(agent->wish, prowl_face_the_way(agent, seconds));
        vec2s change = glms_vec2_sub(wish, velocity);
        float squared = glms_vec2_norm2(change), most = agent->acceleration * seconds;
        velocity = squared > most * most ? offset_add_scaled(velocity, change, most / sqrtf(squared)) : wish;
    }
    if ((count == 0 || !is_disturbed(crowd, agent, index, found, count, velocity, seconds)) &&
        glide(crowd, agent, index, velocity, seconds))
        return true;
    agent->facing = facing;
    return false;
}

// Agents step in batches, in the order of their places. In a large world nearly all that a step reads is far from the
// processor, and each thing tells where the next is: the agent, its triangle, that triangle's vertices and neighbours.
// So a batch is passed over several times, and each pass fetches for all of it what the next will need.
enum { BATCH = 48 };
// The vertices up to which a mesh is taken to be in the cache already.
enum { SMALL_MESH = 8192 };

static inline void fetch_corners(const ProwlMesh *mesh, int32_t triangle) {
    for (int side = 0; side < 3; side++)
        prowl_fetch_bytes(&mesh->vertices.items[mesh->triangles.items[triangle].vertex[side]], 1);
    if (mesh->heights.count > 0) prowl_fetch_bytes(&mesh->heights.items[triangle], 1);
}

// Fetches the triangle of each at the first depth, its corners at the second, and then the same of those next to it.
static void fetch_ground(const ProwlCrowd *crowd, const ProwlSteerer *batch, int count, int depth) {
    for (int i = 0; i < count; i++) {
        const ProwlAgent *agent = &crowd->agents.items[batch[i].index];
        const ProwlMesh *mesh = prowl_agent_mesh(crowd, agent);
        int32_t triangle = agent->place.triangle;
        if (triangle == PROWL_NONE) continue;
        if (depth == 0) prowl_fetch_bytes(&mesh->triangles.items[triangle], 1);
        if (depth == 1) fetch_corners(mesh, triangle);
        for (int side = 0; side < 3 && depth > 1; side++) {
            ProwlEdge twin = mesh->triangles.items[triangle].twin[side];
            int32_t next = twin == PROWL_NONE ? triangle : prowl_edge_triangle(twin);
            if (depth == 2) prowl_fetch_bytes(&mesh->triangles.items[next], 1);
            if (depth == 3) fetch_corners(mesh, next);
        }
        if (depth == 3 && prowl_agent_has_route(agent)) {
            prowl_fetch_bytes(&agent->route.waypoints.items[agent->waypoint > 0 ? agent->waypoint - 1 : 0],
                              3 * sizeof(ProwlWaypoint));
            prowl_fetch_bytes(&prowl_array_last(&agent->route.waypoints).distance, 1);
        }
    }
}

void prowl_agents_step(const ProwlCrowd *crowd, int32_t first, int32_t last, float seconds) {
    const int32_t *order = crowd->neighbours.order.items;
    bool is_large = crowd->zone->base.vertices.count > SMALL_MESH;
    for (int32_t position = first; position < last;) {
        ProwlSteerer batch[BATCH];
        int32_t positions[BATCH];
        int count = 0, steerers = 0;
        for (; position < last && count < BATCH; position++) {
            int32_t index = order[position];
            if (!(crowd->marks.items[index] & PROWL_IS_AWAKE)) continue;
            prowl_fetch_bytes(&crowd->agents.items[index], offsetof(ProwlAgent, intent));
            prowl_fetch_bytes(&crowd->presences.items[index], 1);
            positions[count] = position;
            batch[count++].index = index;
        }
        if (is_large) fetch_ground(crowd, batch, count, 0);
        if (is_large) fetch_ground(crowd, batch, count, 1);
        for (int i = 0; i < count; i++) {
            ProwlAgent *agent = &crowd->agents.items[batch[i].index];
            int32_t found[PROWL_MOST_BESIDE];
            int near = prowl_neighbours_beside(&crowd->neighbours, positions[i], batch[i].index,
                                               prowl_contact_reach(agent, seconds), 1 + PROWL_NOTICE, found);
            if (agent->may_coast > agent->coasted + seconds &&
                coast(crowd, agent, batch[i].index, found, near, seconds))
                continue;
            prowl_fetch_bytes(&agent->intent, offsetof(ProwlAgent, home) - offsetof(ProwlAgent, intent));
            batch[i].is_alone = near == 0;
            batch[steerers++] = batch[i];
        }
        for (int depth = 2; is_large && depth <= 3; depth++) fetch_ground(crowd, batch, steerers, depth);
        prowl_agents_steer(crowd, batch, steerers, seconds);
    }
}
