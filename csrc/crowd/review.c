// What an agent makes of the step that it has just taken: progress, delay, arrival, and whether it may sleep.
#include "crowd/step.h"

// Seconds without progress: until it settles beside those who share its goal, until nearly there will do, until it
// gives up a walk that nobody asked for when it is near the end, and until it is stuck.
static const float SETTLE_AFTER = 0.35F, NEARLY_AFTER = 0.8F, GIVE_UP_AFTER = 1.5F, STUCK_AFTER = 4;
// Time spent waiting for other travellers counts for only this share.
static const float PATIENCE = 0.1F;
// After deferring for so many seconds it claims the right of way; so many times sooner if the other is stalled too.
static const float CLAIM_AFTER = 16, DEADLOCK_HASTE = 6;
// How long it waits before it goes back to its place, and within how many radii that place is near.
static const float RETURN_AFTER = 0.5F, NEAR = 3;
// Two whose places are in each other's way would trade shoves for ever, so each takes only so many.
enum { SHOVES_WHEN_NEAR = 2, SHOVES_WHEN_FAR = 8 };

static bool is_waiting(const ProwlAgentStep *step) {
    return step->agent->deference > 0 || step->gave_way || step->is_queuing || step->agent->is_waiting;
}

static void note_delay(const ProwlAgentStep *step, bool is_slow) {
    ProwlAgent *agent = step->agent;
    if (!is_slow) {
        agent->delay = float_max(agent->delay - 0.8F * (1 + agent->delay) * step->seconds, 0);
    } else if (agent->activity == PROWL_TRAVELLING && is_waiting(step)) {
        agent->delay = float_min(agent->delay + step->seconds, 1e3F);
        if (agent->delay > 0.5F) agent->top_speed = (float)PROWL_LARGEST_SETTING; // to catch up with its formation
    }
}

static void note_progress(const ProwlAgentStep *step, bool is_slow) {
    ProwlAgent *agent = step->agent;
    if (step->gave_way) agent->least_remaining = float_max(agent->least_remaining, agent->remaining);
    float stride = float_min(0.5F * agent->radius, 0.1F * float_min(agent->speed, agent->top_speed));
    // A follower keeps up without getting any nearer.
    bool keeps_up = prowl_has_moving_leader(agent) && !is_slow && agent->detour == 0 && !step->meets_mate;
    if (agent->remaining < agent->least_remaining - stride || keeps_up) {
        agent->least_remaining = agent->remaining;
        agent->stall = 0;
        if (agent->state == PROWL_AGENT_STUCK) agent->state = PROWL_AGENT_MOVING;
        return;
    }
    // With nothing in its way it is only slow to turn, to start or to stop.
    bool is_unhindered = step->limit_count == 0 && !step->hit_wall && agent->swerve.y == 0 && step->course_speed > 0 &&
                         agent->pace >= step->course_speed;
    bool is_patient = is_unhindered || (is_waiting(step) && !step->meets_mate);
    agent->stall = float_min(agent->stall + (is_patient ? PATIENCE : 1) * step->seconds, 1e3F);
}

static void review_rank(const ProwlAgentStep *step) {
    ProwlAgent *agent = step->agent;
    const ProwlPresence *opponent = step->opponent;
    if (step->meets_mate) agent->convoy_rank = 0;
    if (!opponent) {
        if (agent->stall > 0.2F || step->is_queuing) return;
        agent->grudge = float_max(agent->grudge - step->seconds, 0);
        agent->convoy_time = float_max(agent->convoy_time - step->seconds, 0);
        if (agent->convoy_time == 0) agent->convoy_rank = 0;
        return;
    }
    agent->grudge += opponent->flags & PROWL_PRESENCE_STALLED ? DEADLOCK_HASTE * step->seconds : step->seconds;
    if (agent->grudge < CLAIM_AFTER) return;
    agent->grudge = 0;
    agent->convoy_rank = prowl_rank_outbidding(prowl_own_rank(agent, step->index), opponent->rank);
    agent->convoy_time = PROWL_CONVOY_TIME;
}

static bool walk_is_over(const ProwlAgentStep *step) {
    const ProwlAgent *agent = step->agent;
    if (prowl_has_moving_leader(agent) && agent->order.kind == PROWL_ORDER_FOLLOW) return false;
    // Seen from above, a ladder has no length.
    if (agent->corner.has_link_ahead) return false;
    float slack = agent->within == 0 && agent->stall < NEARLY_AFTER ? 0 : 0.01F * agent->radius;
    if ((step->has_landed || agent->remaining <= prowl_route_slack(agent) + slack) && !agent->wants_plan) return true;
    if (step->meets_mate && agent->stall > SETTLE_AFTER) return true;
    bool may_give_up = agent->activity == PROWL_RETURNING || agent->order.kind == PROWL_ORDER_WANDER;
    return may_give_up && agent->stall > (agent->remaining > NEAR * agent->radius ? STUCK_AFTER : GIVE_UP_AFTER);
}

void prowl_review_walk(const ProwlAgentStep *step) {
    ProwlAgent *agent = step->agent;
    if (!prowl_agent_has_route(agent)) return;
    float distance = glms_vec2_norm(offset_between(prowl_agent_spot(agent), agent->corner.at));
    agent->remaining = distance + agent->corner.beyond;
    bool is_slow = step->course_speed > 0 && glms_vec2_dot(agent->velocity, step->course) < 0.5F * step->course_speed;
    note_delay(step, is_slow);
    note_progress(step, is_slow);
    review_rank(step);
    if (walk_is_over(step)) {
        prowl_agent_end_walk(step->crowd, agent, prowl_route_reaches(agent));
    } else if (agent->corner.starts_link && distance <= float_max(0.5F * agent->radius, agent->speed * step->seconds)) {
        prowl_agent_enter_link(step->crowd, agent);
    } else if (agent->stall > STUCK_AFTER && agent->state == PROWL_AGENT_MOVING) {
        agent->state = PROWL_AGENT_STUCK;
        agent->events |= (1U << PROWL_EVENT_STUCK) & ~agent->reported;
        agent->reported |= 1U << PROWL_EVENT_STUCK;
        agent->wants_plan = true;
    }
}

// One who had arrived and has made room goes back once all is calm.
static void mind_home(const ProwlAgentStep *step) {
    ProwlAgent *agent = step->agent;
    if (!agent->is_displaced || agent->state != PROWL_AGENT_ARRIVED) {
        agent->is_displaced = false;
        agent->home = agent->place.point;
    } else if (agent->calm > RETURN_AFTER) {
        double astray = prowl_distance(prowl_agent_spot(agent), prowl_ground(agent->home)) / agent->radius;
        agent->is_displaced = false;
        if (astray <= 0.5 || agent->shoves > (astray > NEAR ? SHOVES_WHEN_FAR : SHOVES_WHEN_NEAR)) return;
        if (!prowl_agent_has_leader(agent)) agent->within = 0;
        prowl_agent_set_out(step->crowd, agent, PROWL_RETURNING);
    }
}

bool prowl_review_rest(const ProwlAgentStep *step) {
    ProwlAgent *agent = step->agent;
    agent->calm = step->gave_way || step->is_overlapping ? 0 : float_min(agent->calm + step->seconds, 1e9F);
    if (agent->order.kind != PROWL_ORDER_WANDER) {
        mind_home(step);
    } else if (agent->calm >= agent->pause) {
        agent->goal = agent->place.point;
        prowl_agent_set_out(step->crowd, agent, PROWL_TRAVELLING);
    }
    return agent->activity != PROWL_RESTING || agent->order.kind == PROWL_ORDER_WANDER || agent->is_displaced ||
           agent->is_turning || agent->calm == 0 || agent->deference > 0 || !offset_is_zero(agent->velocity);
}
