// The agents' steps. Each reads the mesh and the snapshot of the others, and writes only to its own agent. A step is
// one long chain of roots and quotients, so a few agents go through each stage together and the processor overlaps
// them.
#include "crowd/step.h"

static const float LOOK_INTERVAL = 0.1F;
enum { LOOKS_BETWEEN_VERIFYING = 4 };

// The seconds over which it takes up its own wish again after giving way, and the share of them for which it keeps
// the rank that it borrowed.
static const float RESTRAINT_FADES = 0.15F, LOAN_LASTS = 0.2F;

// Gives whether it now faces that way.
static bool turn_toward(ProwlAgent *agent, vec2s wanted, float seconds) {
    if (offset_is_zero(wanted)) return true;
    agent->has_turned = true;
    // The tangent of half the turn, from below, so that the turn is never too large.
    float half = float_min(0.5F * agent->turn_rate * seconds, 1e3F), tangent = half + half * half * half / 3;
    float scale = 1 / (1 + tangent * tangent);
    vec2s turn = offset_of((1 - tangent * tangent) * scale, 2 * tangent * scale);
    float sine = glms_vec2_cross(agent->facing, wanted), cosine = glms_vec2_dot(agent->facing, wanted);
    if (half >= 1.5708F || fabsf(sine) * turn.x <= cosine * turn.y) {
        agent->facing = wanted;
        return true;
    }
    if (sine < 0) turn.y = -turn.y;
    agent->facing = offset_direction(offset_turned(agent->facing, turn));
    return false;
}

// Such an agent looks half as often.
static bool has_clear_road(const ProwlAgentStep *step) {
    const ProwlAgent *agent = step->agent;
    return agent->safe_speed > agent->speed && agent->swerve.y == 0 && agent->delay == 0 &&
           agent->look_range > agent->speed && agent->passage.phase == PROWL_PASSAGE_NONE &&
           step->leader == PROWL_NONE && !prowl_agent_has_costs(step->crowd, agent);
}

static void look_around(ProwlAgentStep *step) {
    ProwlAgent *agent = step->agent;
    if (prowl_agent_has_costs(step->crowd, agent)) prowl_survey_costs(step);
    if (agent->avoid) {
        prowl_look_ahead(step);
    } else {
        prowl_forget_look(agent);
    }
    if (has_clear_road(step)) agent->next_look += LOOK_INTERVAL;
}

// It faces where it is going, and its route when it is held up. It does not walk off until it has turned.
static void face_the_way(ProwlAgentStep *step) {
    ProwlAgent *agent = step->agent;
    vec2s front = offset_add_scaled(glms_vec2_scale(step->wish, 0.5F), step->course, 0.2F * step->course_speed);
    if (glms_vec2_dot(agent->velocity, front) > 0) front = glms_vec2_add(front, agent->velocity);
    front = offset_direction(front);
    if (turn_toward(agent, front, step->seconds)) return;
    step->wish = glms_vec2_scale(step->wish, float_max(glms_vec2_dot(agent->facing, front), 0));
}

static void find_course(ProwlAgentStep *step) {
    ProwlAgent *agent = step->agent;
    agent->next_look -= step->seconds;
    bool looks = agent->next_look <= 0;
    if (looks) {
        agent->next_look = float_max(agent->next_look, -step->seconds) + LOOK_INTERVAL;
        agent->looks++;
    }
    prowl_follow_route(step, looks && agent->looks % LOOKS_BETWEEN_VERIFYING == 0);
    agent->course = step->course;
    if (agent->is_queued) step->course_speed = 0;
    if (step->self->to_mouth > 0 && agent->avoid) prowl_keep_in_file(step);
    step->looks = looks;
}

static void travel(ProwlAgentStep *step) {
    ProwlAgent *agent = step->agent;
    vec2s direction = offset_turned(step->course, agent->swerve);
    float speed = float_min(step->course_speed, agent->safe_speed);
    step->wish = glms_vec2_scale(direction, speed);
    agent->intent = glms_vec2_scale(direction, float_max(speed, 0.5F * step->course_speed));
    if (step->course_speed >= 1e-3F * agent->speed) face_the_way(step);
}

static void steer(ProwlAgentStep *step) {
    ProwlAgent *agent = step->agent;
    if (prowl_agent_is_bound(agent)) {
        travel(step);
        return;
    }
    if (agent->activity == PROWL_STEERED) step->wish = offset_limited(agent->order.velocity, agent->speed);
    agent->intent = step->wish;
    if (agent->is_turning) {
        agent->is_turning = !turn_toward(agent, agent->wanted_facing, step->seconds);
    } else {
        turn_toward(agent, offset_direction(step->wish), step->seconds);
    }
}

// One who has just given way does not press straight back.
static void defer(ProwlAgentStep *step) {
    ProwlAgent *agent = step->agent;
    agent->restraint = float_max(agent->restraint - step->seconds / RESTRAINT_FADES, 0);
    step->wish = glms_vec2_scale(step->wish, 1 - agent->restraint);
    if (agent->restraint < 1 - LOAN_LASTS) agent->borrowed_rank = 0;
    if (agent->borrowed_rank != 0) agent->intent = offset_zero();
}

static int32_t leader_of(const ProwlCrowd *crowd, const ProwlAgent *agent) {
    if (!prowl_agent_has_leader(agent)) return PROWL_NONE;
    const ProwlMember *leader = prowl_roster_member(&crowd->roster, agent->order.other);
    return leader ? leader->index : PROWL_NONE;
}

static void begin_step(ProwlAgentStep *step, const ProwlCrowd *crowd, int32_t index, float seconds) {
    ProwlAgent *agent = &crowd->agents.items[index];
    step->crowd = crowd;
    step->mesh = prowl_agent_mesh(crowd, agent);
    step->agent = agent;
    step->index = index;
    step->leader = leader_of(crowd, agent);
    step->self = &crowd->presences.items[index];
    step->seconds = seconds;
    step->gridlock = agent->gridlock;
    __builtin_prefetch(step->self);
    __builtin_prefetch(&step->mesh->triangles.items[agent->place.triangle]);
}

// Gives whether it stays awake.
static bool review(const ProwlAgentStep *step) {
    ProwlAgent *agent = step->agent;
    if (step->limit_count > 0 || agent->wedged != 0) prowl_note_wedging(step);
    if (agent->is_yielding && agent->yield.resumes == PROWL_TRAVELLING) prowl_agent_lose_time(agent, step->seconds);
    if (agent->activity == PROWL_RESTING) return prowl_review_rest(step);
    if (agent->activity != PROWL_STEERED) prowl_review_walk(step);
    return true;
}

static void walk(const ProwlCrowd *crowd, ProwlAgentStep *first, const ProwlAgentStep *end) {
    ProwlAgentStep *step, *lookers[PROWL_STEPPED_TOGETHER];
    int looking = 0;
    for (step = first; step < end; step++) {
        if (prowl_agent_is_bound(step->agent)) find_course(step);
        lookers[looking] = step;
        looking += step->looks;
    }
    for (int i = 0; i < looking; i++) lookers[i]->agent->flow = prowl_route_flow(lookers[i]->agent);
    for (int i = 0; i < looking; i++) look_around(lookers[i]);
    for (step = first; step < end; step++) {
        const ProwlTriangle *under = &step->mesh->triangles.items[step->agent->place.triangle];
        for (int side = 0; side < 3; side++) __builtin_prefetch(&step->mesh->vertices.items[under->vertex[side]]);
        steer(step);
        if (step->agent->restraint > 0 || step->agent->borrowed_rank != 0) defer(step);
    }
    for (step = first; step < end; step++) {
        prowl_feel_contacts(step);
        if (prowl_agent_has_costs(crowd, step->agent)) prowl_feel_costs(step);
        if (crowd->zone->door_count > 0) prowl_feel_doors(step);
    }
    for (step = first; step < end; step++) prowl_move(step);
    for (step = first; step < end; step++) {
        if (!review(step)) crowd->marks.items[step->index].is_awake = false;
    }
}

// The step of one who is on a link, is driven or has no footing.
static void step_without_walking(const ProwlCrowd *crowd, int32_t index, float seconds) {
    ProwlAgent *agent = &crowd->agents.items[index];
    bool stays_awake = agent->on_link;
    if (agent->on_link) {
        turn_toward(agent, offset_direction(offset_between(prowl_agent_spot(agent), prowl_ground(agent->crossing.end))),
                    seconds);
        prowl_agent_cross_link(crowd, agent, seconds);
    } else if (agent->driven) {
        prowl_wake_touched(crowd, index);
        stays_awake = agent->activity != PROWL_RESTING || !offset_is_zero(agent->velocity) || agent->climb != 0;
    }
    if (!stays_awake) crowd->marks.items[index].is_awake = false;
}

void prowl_agents_step(const ProwlCrowd *crowd, const int32_t *indices, int count, float seconds) {
    ProwlLimit limits[PROWL_STEPPED_TOGETHER][PROWL_MAX_CONTACTS + PROWL_MAX_WALL_LIMITS + PROWL_MAX_GROUND_LIMITS];
    ProwlAgentStep steps[PROWL_STEPPED_TOGETHER];
    int walkers = 0;
    PROWL_ASSERT(count <= PROWL_STEPPED_TOGETHER);
    memset(steps, 0, (size_t)count * sizeof *steps);
    for (int i = 0; i < count; i++) {
        const ProwlAgent *agent = &crowd->agents.items[indices[i]];
        if (agent->on_link || agent->driven || agent->place.triangle == PROWL_NONE) {
            step_without_walking(crowd, indices[i], seconds);
            continue;
        }
        begin_step(&steps[walkers], crowd, indices[i], seconds);
        steps[walkers].limits = limits[walkers];
        walkers++;
    }
    walk(crowd, steps, steps + walkers);
    for (int i = 0; i < count; i++) prowl_agent_publish(crowd, indices[i]);
}
