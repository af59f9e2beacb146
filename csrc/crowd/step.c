// The agents' steps. Each reads the mesh and the snapshot of the others, and writes only to its own agent. A step is
// one long chain of roots and quotients, so a few agents go through each stage together and the processor overlaps
// them.
#include "crowd/step.h"

// It looks at least so many times in the time that it would take to run into somebody.
static const float WARNINGS = 2;
enum { LOOKS_BETWEEN_VERIFYING = 4, TOGETHER = 16 };
enum { MOST_LIMITS = PROWL_MAX_CONTACTS + PROWL_MAX_WALL_LIMITS + PROWL_MAX_GROUND_LIMITS + PROWL_MAX_NEAR_WALLS };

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

float prowl_face_the_way(ProwlAgent *agent, float seconds) {
    bool goes_that_way = glms_vec2_dot(agent->velocity, agent->lean) > 0;
    vec2s front = offset_direction(goes_that_way ? glms_vec2_add(agent->lean, agent->velocity) : agent->lean);
    return turn_toward(agent, front, seconds) ? 1 : float_max(glms_vec2_dot(agent->facing, front), 0);
}

static bool may_look_less(const ProwlAgentStep *step) {
    const ProwlAgent *agent = step->agent;
    return agent->delay == 0 && agent->passage.phase == PROWL_PASSAGE_NONE &&
           !prowl_agent_has_costs(step->crowd, agent);
}

static void look_around(ProwlAgentStep *step) {
    ProwlAgent *agent = step->agent;
    if (prowl_agent_has_costs(step->crowd, agent)) prowl_survey_costs(step);
    if (agent->avoid) {
        prowl_look_ahead(step);
    } else {
        prowl_forget_look(agent);
        step->warning = INFINITY;
    }
    // It would lose a leader who turned aside meanwhile.
    if (step->leader != PROWL_NONE)
        step->warning = float_min(step->warning, 0.4F * (agent->remaining - agent->within) / agent->speed);
    if (may_look_less(step))
        agent->next_look +=
            float_clamp(step->warning / WARNINGS - PROWL_LOOK_INTERVAL, 0, PROWL_LONGEST_COAST - PROWL_LOOK_INTERVAL);
}

static void find_course(ProwlAgentStep *step) {
    ProwlAgent *agent = step->agent;
    if (step->leader != PROWL_NONE && agent->activity == PROWL_TRAVELLING) {
        const ProwlPresence *leader = &step->crowd->snapshot.items[step->leader];
        prowl_agent_watch(agent, leader, step->elapsed);
        agent->goal = prowl_lift(leader->position, leader->height);
    }
    agent->next_look -= step->elapsed;
    step->looks = agent->next_look <= 0;
    if (step->looks) {
        agent->next_look = float_max(agent->next_look, -step->seconds) + PROWL_LOOK_INTERVAL;
        agent->looks++;
    }
    prowl_follow_route(step, step->looks && agent->looks % LOOKS_BETWEEN_VERIFYING == 0);
    agent->course = step->course;
    if (agent->is_queued) step->course_speed = 0;
}

static void travel(ProwlAgentStep *step) {
    ProwlAgent *agent = step->agent;
    vec2s direction = offset_turned(step->course, agent->swerve);
    float speed = float_min(step->course_speed, agent->safe_speed);
    step->wish = glms_vec2_scale(direction, speed);
    agent->intent = glms_vec2_scale(direction, float_max(speed, 0.5F * step->course_speed));
    if (step->course_speed < 1e-3F * agent->speed) return;
    // It faces where it is going, and its route when it is held up.
    agent->lean = offset_add_scaled(glms_vec2_scale(step->wish, 0.5F), step->course, 0.2F * step->course_speed);
    agent->wish = step->wish;
    float share = prowl_face_the_way(agent, step->seconds);
    step->wish = glms_vec2_scale(step->wish, share);
    step->is_turning = share < 1;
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

static int32_t leader_of(const ProwlCrowd *crowd, const ProwlAgent *agent) {
    if (!prowl_agent_has_leader(agent)) return PROWL_NONE;
    const ProwlMember *leader = prowl_roster_member(&crowd->roster, agent->order.other);
    return leader ? leader->index : PROWL_NONE;
}

static void begin_step(ProwlAgentStep *step, const ProwlCrowd *crowd, int32_t index, float seconds) {
    ProwlAgent *agent = &crowd->agents.items[index];
    memset(step, 0, sizeof *step);
    step->crowd = crowd;
    step->mesh = prowl_agent_mesh(crowd, agent);
    step->agent = agent;
    step->index = index;
    step->leader = leader_of(crowd, agent);
    step->self = &crowd->presences.items[index];
    step->seconds = seconds;
    step->elapsed = seconds + agent->coasted;
    agent->may_coast = agent->coasted = 0;
    agent->borrowed_rank = 0;
    step->gridlock = agent->gridlock;
}

// Gives whether it stays awake.
static bool review(ProwlAgentStep *step) {
    ProwlAgent *agent = step->agent;
    if (step->hit_wall && agent->delay == 0) { // its route may have been cut, so its next look is soon and verifies
        agent->next_look = float_min(agent->next_look, PROWL_LOOK_INTERVAL);
        agent->looks |= LOOKS_BETWEEN_VERIFYING - 1;
    }
    if (step->limit_count > 0 || agent->wedged != 0) prowl_note_wedging(step);
    if (agent->is_yielding && agent->yield.resumes == PROWL_TRAVELLING) prowl_agent_lose_time(agent, step->elapsed);
    if (agent->activity == PROWL_RESTING) return prowl_review_rest(step);
    if (agent->activity != PROWL_STEERED) prowl_review_walk(step);
    return true;
}

static void walk(const ProwlCrowd *crowd, ProwlAgentStep *first, const ProwlAgentStep *end) {
    ProwlAgentStep *step, *lookers[TOGETHER];
    int looking = 0;
    for (step = first; step < end; step++) {
        if (prowl_agent_is_bound(step->agent)) find_course(step);
        lookers[looking] = step;
        looking += step->looks;
    }
    for (int i = 0; i < looking; i++) lookers[i]->agent->flow = prowl_route_flow(lookers[i]->agent);
    for (int i = 0; i < looking; i++) look_around(lookers[i]);
    for (step = first; step < end; step++) steer(step);
    for (step = first; step < end; step++) {
        if (!step->is_alone) prowl_avoid_contacts(step);
        if (prowl_agent_has_costs(crowd, step->agent)) prowl_avoid_costs(step);
        if (crowd->zone->door_count > 0) prowl_avoid_doors(step);
        if (prowl_agent_lacks_ground(crowd, step->agent)) prowl_avoid_walls(step);
    }
    for (step = first; step < end; step++) prowl_move(step);
    for (step = first; step < end; step++) PROWL_ASSERT(step->limit_count <= MOST_LIMITS);
    for (step = first; step < end; step++) {
        if (!review(step)) crowd->marks.items[step->index] &= ~(ProwlMarks)PROWL_IS_AWAKE;
        if (step->requests != 0) crowd->marks.items[step->index] |= step->requests;
        prowl_allow_coasting(step);
    }
    for (step = first; step < end; step++) prowl_agent_publish(crowd, step->index);
}

// The step of one who is on a link, is driven or has no footing.
static void step_without_walking(const ProwlCrowd *crowd, int32_t index, float seconds) {
    ProwlAgent *agent = &crowd->agents.items[index];
    bool stays_awake = agent->on_link;
    if (agent->on_link) {
        turn_toward(agent,
                    offset_direction(offset_between(prowl_agent_centre(agent), prowl_ground(agent->crossing.end))),
                    seconds);
        prowl_agent_cross_link(crowd, agent, seconds);
    } else if (agent->driven) {
        prowl_wake_touched(crowd, index);
        stays_awake = agent->activity != PROWL_RESTING || !offset_is_zero(agent->velocity) || agent->climb != 0;
    }
    if (!stays_awake) crowd->marks.items[index] &= ~(ProwlMarks)PROWL_IS_AWAKE;
    prowl_agent_publish(crowd, index);
}

void prowl_agents_steer(const ProwlCrowd *crowd, const ProwlSteerer *steerers, int count, float seconds) {
    ProwlLimit limits[TOGETHER][MOST_LIMITS];
    ProwlAgentStep steps[TOGETHER];
    for (int i = 0, walkers = 0; i < count; i++) {
        if (crowd->agents.items[steerers[i].index].place.triangle == PROWL_NONE) {
            step_without_walking(crowd, steerers[i].index, seconds);
        } else {
            begin_step(&steps[walkers], crowd, steerers[i].index, seconds);
            steps[walkers].is_alone = steerers[i].is_alone;
            steps[walkers].limits = limits[walkers];
            walkers++;
        }
        if (walkers < TOGETHER && i + 1 < count) continue;
        walk(crowd, steps, steps + walkers);
        walkers = 0;
    }
}
