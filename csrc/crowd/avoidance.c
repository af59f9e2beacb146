// Looking ahead, a few times a second. For a fan of directions the agent works out how far it would get before it
// ran into somebody or a wall, takes the one that ends nearest to where it is going, and slows if the way is short.
// The work is done in the agent's own frame: x runs along its course, and its sight and its speed are 1.
#include "crowd/step.h"

enum { RAYS = 16, SLIGHT_RAYS = 9, MOST_SEEN = 32, CROWDED = 20, MOST_WALLS = 4 };

typedef struct {
    float x[RAYS], y[RAYS];
} Fan;

// Straight on, then right and left by 6, 13, 22, 33, 46, 61 and 78 degrees, and right by 88.
static const Fan AHEAD = {
    {1, .9945F, .9945F, .9744F, .9744F, .9272F, .9272F, .8387F, .8387F, .6947F, .6947F, .4848F, .4848F, .2079F, .2079F,
     .0349F},
    {0, -.1045F, .1045F, -.225F, .225F, -.3746F, .3746F, -.5446F, .5446F, -.7193F, .7193F, -.8746F, .8746F, -.9781F,
     .9781F, -.9994F},
};
// To the left, in steps of 10 degrees.
static const Fan AROUND = {
    {1, .9848F, .9397F, .866F, .766F, .6428F, .5F, .342F, .1736F, 0, -.1736F, -.342F, -.5F, -.6428F, -.766F, -.866F},
    {0, .1736F, .342F, .5F, .6428F, .766F, .866F, .9397F, .9848F, 1, .9848F, .9397F, .866F, .766F, .6428F, .5F},
};

// The room that it likes to leave, as a multiple of two radii.
static const float COMFORT = 1.12F;
// Everybody prefers to pass on the right, so that two who meet head-on agree; and each prefers its last choice.
static const float RIGHT_HAND = 0.4F, HABIT = 0.18F;
// It keeps this many seconds from whatever is ahead.
static const float HEADWAY = 0.28F;
// Its least share of its speed, toward those who will make room.
static const float INSISTENCE = 0.85F;
// Seconds without progress: between which it tries to go round those who will not move, and after which it counts
// among those one who should make room but has not.
static const float DETOUR_FROM = 0.2F, DETOUR_UNTIL = 8, WEDGED_AFTER = 1.5F;
// The seconds of delay after which it stops weaving through its own queue: before a one-lane passage, and where there
// is room to go abreast.
static const float QUEUE_AFTER = 0.3F, OPEN_QUEUE_AFTER = 4;
// How alike, as cosines, the flows and the courses of two in one convoy are.
static const float CONVOY_FLOW = 0.65F, CONVOY_COURSE = 0.4F;

typedef struct {
    vec2s offset, velocity;
    float room; // the squared distance less the squared distance of a collision; positive
    const ProwlPresence *presence;
} Seen;

typedef struct {
    const ProwlAgentStep *step;
    float range, speed;
    Seen seen[MOST_SEEN];
    int count;
    Fan fan;
    float urgency[RAYS]; // one over the distance that is free along each ray; at least 1
} Look;

static inline vec2s to_own_frame(const ProwlAgentStep *step, vec2s a, float scale) {
    return offset_of(glms_vec2_dot(step->course, a) * scale, glms_vec2_cross(step->course, a) * scale);
}

static void join_convoy(const ProwlAgentStep *step, const ProwlPresence *ahead) {
    ProwlAgent *agent = step->agent;
    if (prowl_rank_has_passage(ahead->rank) || (agent->corner.is_last && prowl_shares_goal(agent, ahead))) return;
    if (ahead->rank < agent->convoy_rank || prowl_rank_is_borrowed(ahead->rank) ||
        !prowl_ranks_are_peers(ahead->rank, prowl_own_rank(agent, step->index)) ||
        glms_vec2_dot(agent->flow, ahead->flow) < CONVOY_FLOW ||
        glms_vec2_dot(agent->course, ahead->course) < CONVOY_COURSE) {
        return;
    }
    agent->convoy_rank = ahead->rank;
    agent->convoy_time = PROWL_CONVOY_TIME;
}

static void gather(Look *look) {
    const ProwlAgentStep *step = look->step;
    ProwlAgent *agent = step->agent;
    const ProwlNeighbours *neighbours = &step->crowd->neighbours;
    ProwlVector position = prowl_agent_centre(agent);
    // It minds what is ahead more than what is behind.
    ProwlVicinity vicinity = {offset_from(position, step->course, 0.35F * agent->look_range), 0.65F * agent->look_range,
                              1, prowl_step_sample(step)};
    int32_t found[MOST_SEEN];
    int32_t count = prowl_neighbours_find(neighbours, &vicinity, found, MOST_SEEN);
    float change = count > MOST_SEEN - PROWL_LANES ? 0.6F : count > CROWDED ? 0.85F : 1.1F;
    agent->look_range = float_clamp(agent->look_range * change, 3 * agent->radius, prowl_full_look_range(agent));

    bool is_jammed = agent->delay > (agent->passage.phase == PROWL_PASSAGE_NONE ? OPEN_QUEUE_AFTER : QUEUE_AFTER) &&
                     !agent->corner.is_last;
    bool is_in_file = agent->passage.phase == PROWL_PASSAGE_GRANTED || prowl_is_boarding(agent);
    float per_range = 1 / look->range, per_speed = 1 / look->speed;
    for (int32_t i = 0; i < count; i++) {
        const ProwlPresence *other = prowl_step_neighbour(step->crowd, found[i]);
        if (other->agent == step->leader || !prowl_concerns(step, other)) continue;
        vec2s offset = to_own_frame(step, offset_between(position, other->position), per_range);
        float squared = glms_vec2_norm2(offset), reach = COMFORT * (agent->radius + other->radius) * per_range;
        float room = float_max(squared - reach * reach, 0.04F * squared);
        if (!(room > 1e-12F)) continue;
        if (offset.x > fabsf(offset.y)) join_convoy(step, other);
        // Those who enter a passage together go in order, and one who swerved would miss the mouth.
        if (is_in_file && (other->flags & PROWL_PRESENCE_TRAVELLING)) continue;
        if (is_jammed && (other->flags & PROWL_PRESENCE_TRAVELLING) && prowl_same_stream(step->self, other)) continue;
        look->seen[look->count++] = (Seen){offset, to_own_frame(step, other->velocity, per_speed), room, other};
    }
}

// Whoever it would meet first along a ray, or NULL; and the share of its sight that is free.
static const ProwlPresence *first_in_way(const Look *look, vec2s ray, float *free) {
    const ProwlPresence *first = NULL;
    float greatest = 1;
    for (const Seen *seen = look->seen; seen < look->seen + look->count; seen++) {
        vec2s closing = glms_vec2_sub(ray, seen->velocity);
        float toward = glms_vec2_dot(closing, seen->offset);
        float discriminant = toward * toward - glms_vec2_norm2(closing) * seen->room;
        if (!(discriminant > 0 && toward > 0)) continue;
        float urgency = (toward + sqrtf(discriminant)) / seen->room;
        if (urgency > greatest) {
            greatest = urgency;
            first = seen->presence;
        }
    }
    *free = 1 / greatest;
    return first;
}

static void cast_fan(Look *look) {
    for (int ray = 0; ray < RAYS; ray += PROWL_LANES) {
        ProwlLanes ray_x = lanes_load(&look->fan.x[ray]), ray_y = lanes_load(&look->fan.y[ray]);
        ProwlLanes greatest = lanes_of(1);
        for (const Seen *seen = look->seen; seen < look->seen + look->count; seen++) {
            ProwlLanes x = lanes_subtract(ray_x, lanes_of(seen->velocity.x));
            ProwlLanes y = lanes_subtract(ray_y, lanes_of(seen->velocity.y));
            ProwlLanes toward =
                lanes_add(lanes_multiply(x, lanes_of(seen->offset.x)), lanes_multiply(y, lanes_of(seen->offset.y)));
            ProwlLanes closing = lanes_add(lanes_multiply(x, x), lanes_multiply(y, y));
            ProwlLanes discriminant =
                lanes_subtract(lanes_multiply(toward, toward), lanes_multiply(closing, lanes_of(seen->room)));
            ProwlLanes urgency = lanes_multiply(lanes_add(toward, lanes_root(discriminant)), lanes_of(1 / seen->room));
            greatest = lanes_max(urgency, greatest);
        }
        lanes_store(&look->urgency[ray], greatest);
    }
}

static vec2s ray_of(const Look *look, int ray) { return offset_of(look->fan.x[ray], look->fan.y[ray]); }

// Walks `length` along a ray. If a wall is in the way it shortens every ray that meets that wall, and gives true.
static bool meets_wall(Look *look, int ray, float length) {
    const ProwlAgentStep *step = look->step;
    ProwlVector position = prowl_agent_centre(step->agent);
    ProwlVector to = offset_from(position, offset_turned(step->course, ray_of(look, ray)), length * look->range);
    ProwlWalk walk = prowl_mesh_walk(step->mesh, step->agent->place, to, NULL, NULL);
    if (walk.wall == PROWL_NONE) return false;
    float per_range = 1 / look->range;
    vec2s start = to_own_frame(step, offset_between(position, prowl_edge_start(step->mesh, walk.wall)), per_range);
    vec2s end = to_own_frame(step, offset_between(position, prowl_edge_end(step->mesh, walk.wall)), per_range);
    vec2s along = glms_vec2_sub(end, start);
    float nearness = 1 / float_max(glms_vec2_cross(start, along), 1e-6F);
    for (int other = 0; other < RAYS; other++) {
        vec2s direction = ray_of(look, other);
        bool crosses = glms_vec2_cross(start, direction) >= 0 && glms_vec2_cross(direction, end) >= 0;
        float urgency = crosses ? glms_vec2_cross(direction, along) * nearness : 0;
        look->urgency[other] = float_max(urgency, look->urgency[other]);
    }
    float reached = glms_vec2_norm(offset_between(position, prowl_ground(walk.end.point))) * per_range;
    look->urgency[ray] = float_max(1 / float_max(reached, 1e-6F), look->urgency[ray]);
    return true;
}

static int best_ray(const Look *look, int rays) {
    vec2s habit = look->step->agent->swerve;
    float costs[RAYS];
    for (int ray = 0; ray < RAYS; ray++) {
        float x = look->fan.x[ray], y = look->fan.y[ray];
        float free = float_min(1 / look->urgency[ray], x);
        costs[ray] = free * (free - 2 * x + RIGHT_HAND * y - HABIT * habit.y * y);
    }
    int best = 0;
    for (int ray = 1; ray < rays; ray++) best = costs[ray] < costs[best] ? ray : best;
    return best;
}

// It chooses among the first `rays`.
static int choose_way_through(Look *look, int rays) {
    look->fan = AHEAD;
    cast_fan(look);
    int best = best_ray(look, rays);
    // A swerve is soon over, so a wall matters only if it is near.
    for (int walls = 0; best != 0; walls++) {
        if (!meets_wall(look, best, float_min(1 / look->urgency[best], 0.5F))) break;
        int next = walls < MOST_WALLS ? best_ray(look, rays) : 0;
        if (next == best) break;
        best = next;
    }
    return best;
}

// Keeps to one side of the obstruction, and changes sides at a dead end.
static int choose_way_round(Look *look) {
    ProwlAgent *agent = look->step->agent;
    look->fan = AROUND;
    for (int ray = 0; ray < RAYS; ray++) look->fan.y[ray] *= (float)agent->detour;
    cast_fan(look);
    float needed = float_min(2.5F * agent->radius / look->range, 0.99F);
    for (int ray = 1; ray < RAYS; ray++) {
        if (look->urgency[ray] * needed <= 1 && !meets_wall(look, ray, needed)) return ray;
    }
    agent->detour = (int8_t)-agent->detour;
    return 0;
}

static bool is_mate(const ProwlAgent *agent, const ProwlPresence *other) {
    return (other->flags & PROWL_PRESENCE_SETTLED) && prowl_shares_goal(agent, other);
}

static bool makes_room(const ProwlAgentStep *step, const ProwlPresence *other) {
    return !prowl_goes_first(other, step->self, offset_between(step->self->position, other->position)) &&
           !(other->flags & PROWL_PRESENCE_FIXED);
}

static void consider_detour(const ProwlAgentStep *step, const ProwlPresence *blocker) {
    ProwlAgent *agent = step->agent;
    bool stands_firm = !prowl_will_move_on(blocker) && (agent->stall > WEDGED_AFTER || !makes_room(step, blocker)) &&
                       !is_mate(agent, blocker);
    if (!stands_firm || agent->stall > DETOUR_UNTIL) {
        agent->detour = 0;
    } else if (agent->detour == 0 && agent->stall > DETOUR_FROM) {
        agent->detour = agent->swerve.y > 0 ? 1 : -1;
    }
}

void prowl_look_ahead(ProwlAgentStep *step) {
    ProwlAgent *agent = step->agent;
    Look look;
    look.step = step;
    look.count = 0;
    look.speed = float_max(step->course_speed, 0.25F * agent->speed);
    look.range =
        float_max(float_min(agent->look_range, agent->remaining - prowl_route_slack(agent)), 0.1F * agent->radius);
    if (step->course_speed > 0) gather(&look);
    float free = 1;
    const ProwlPresence *blocker = first_in_way(&look, offset_of(1, 0), &free);
    // Somebody just out of sight may be coming the other way.
    step->warning = float_min(free * look.range, 0.55F * agent->look_range) / look.speed;
    if (!blocker) {
        prowl_forget_look(agent);
        return;
    }
    agent->safe_speed = (float)PROWL_LARGEST_SETTING;
    consider_detour(step, blocker);
    // It does not go far out of its way for those who stand about and would step aside.
    bool is_idler =
        !(blocker->flags & PROWL_PRESENCE_TRAVELLING) && makes_room(step, blocker) && !is_mate(agent, blocker);
    int ray = agent->detour != 0 ? choose_way_round(&look) : choose_way_through(&look, is_idler ? SLIGHT_RAYS : RAYS);
    agent->swerve = ray_of(&look, ray);
    agent->is_waiting = prowl_will_move_on(blocker) && !makes_room(step, blocker);
    if (agent->is_waiting) step->gridlock = float_min(step->gridlock, blocker->gridlock);
    if (look.urgency[ray] <= 1) return;
    free = look.range / look.urgency[ray];
    agent->safe_speed = float_min(free / HEADWAY, sqrtf(2 * agent->acceleration * free));
    const ProwlPresence *next = first_in_way(&look, agent->swerve, &free);
    if (!next || makes_room(step, next)) agent->safe_speed = float_max(agent->safe_speed, INSISTENCE * look.speed);
    agent->safe_speed = float_min(agent->safe_speed, (float)PROWL_LARGEST_SETTING);
}
