// What an agent makes of the step that it has just taken: progress, delay, arrival, and whether it may sleep.
#include "crowd/step.h"

// Seconds without progress: until it settles beside those who share its goal, until nearly there will do, and until it
// gives up a walk that nobody asked for when it is near the end.
static const float SETTLE_AFTER = 0.35F, NEARLY_AFTER = 0.8F, GIVE_UP_AFTER = 1.5F;
// The seconds of delay after which one who is cut off stops, within so many radii of the end of its route.
static const float CUT_OFF_AFTER = 4, NEARLY_THERE = 40;
// The seconds of being wedged after which it backs off, the first time and again, and the most for which it does.
static const float FIRST_WEDGING = 2, LONGEST_WEDGING = 3, LONGEST_BACKING = 2;
// Time spent waiting for other travellers counts for only this share.
static const float PATIENCE = 0.1F;
// After deferring for so many seconds it claims the right of way; so many times sooner if the other is stalled too.
static const float CLAIM_AFTER = 16, DEADLOCK_HASTE = 6;
// Seconds, on top of those that the other needs to turn back, for which it is blocked before it asks for the way.
static const float ASK_AFTER = 0.3F;
// The seconds for which one without a route walks into a wall before it asks for a rough one.
static const float START_AFTER = 0.2F;
// The least seconds for which nobody has moved before it takes the right of way.
static const float GRIDLOCK_AFTER = 1;
// How long it waits before it goes back to its place, and within how many radii that place is near.
static const float RETURN_AFTER = 0.5F, NEAR = 3;
// Two whose places are in each other's way would trade shoves for ever, so each takes only so many.
enum { DISPLACEMENTS_WHEN_NEAR = 2, DISPLACEMENTS_WHEN_FAR = 8 };

static bool is_waiting(const ProwlAgentStep *step) {
    return step->gave_way || step->is_queuing || step->agent->is_waiting;
}

static void note_delay(const ProwlAgentStep *step, bool is_slow) {
    ProwlAgent *agent = step->agent;
    if (!is_slow) {
        agent->delay = float_max(agent->delay - 0.8F * (1 + agent->delay) * step->elapsed, 0);
    } else if (agent->activity == PROWL_TRAVELLING && is_waiting(step)) {
        agent->delay = float_min(agent->delay + step->elapsed, 1e3F);
        if (agent->delay > 0.5F) agent->top_speed = (float)PROWL_LARGEST_SETTING; // to catch up with its formation
    }
}

static void note_progress(const ProwlAgentStep *step, bool is_slow) {
    ProwlAgent *agent = step->agent;
    if (step->gave_way) agent->least_remaining = float_max(agent->least_remaining, agent->remaining);
    float stride = float_min(0.5F * agent->radius,
                             0.1F * float_min(agent->speed, float_max(agent->top_speed, 0.25F * agent->speed)));
    // A follower keeps up without getting any nearer.
    bool keeps_up = prowl_has_moving_leader(agent) && !is_slow && agent->detour == 0 && !step->meets_mate;
    if (agent->remaining < agent->least_remaining - stride || keeps_up) {
        agent->least_remaining = agent->remaining;
        agent->stall = agent->gridlock = 0;
        if (agent->activity != PROWL_TRAVELLING) return;
        if (agent->remaining < agent->closest || keeps_up) {
            agent->closest = agent->remaining;
            agent->setback = 0;
            agent->has_backed_off = false;
        }
        if (agent->state == PROWL_AGENT_STUCK && agent->setback <= agent->delay + 60) agent->state = PROWL_AGENT_MOVING;
        return;
    }
    // With nothing in its way it is only slow to turn, to start or to stop.
    bool is_unhindered = step->limit_count == 0 && !step->hit_wall && agent->swerve.y == 0 && step->course_speed > 0 &&
                         agent->safe_speed >= step->course_speed;
    agent->gridlock = is_unhindered ? 0 : float_min(step->gridlock + step->elapsed, 1e3F);
    bool is_patient = is_unhindered || (is_waiting(step) && !step->meets_mate);
    agent->stall = float_min(agent->stall + (is_patient ? PATIENCE : 1) * step->elapsed, 1e3F);
}

void prowl_note_wedging(const ProwlAgentStep *step) {
    ProwlAgent *agent = step->agent;
    if (agent->wedged < 0) {
        agent->wedged = float_min(agent->wedged + step->elapsed, 0);
        return;
    }
    float wished = glms_vec2_norm2(step->wish), least = 0.1F * agent->speed;
    bool is_wedged = step->limit_count > 0 && !step->is_at_door && agent->activity != PROWL_STEERED &&
                     wished > least * least && glms_vec2_dot(agent->velocity, step->wish) < 0.1F * wished;
    agent->wedged = float_max(agent->wedged + (is_wedged ? step->elapsed : -step->elapsed), 0);
    if (agent->wedged < (agent->has_backed_off ? LONGEST_WEDGING : FIRST_WEDGING)) return;
    // Each backs off for a time of its own, so that they do not lock again in the same way.
    float share = (float)(prowl_mix((uint64_t)step->index << 32 | step->crowd->steps) >> 40) * 0x1p-24F;
    agent->has_backed_off = true;
    agent->wedged = -LONGEST_BACKING * (0.2F + 0.8F * share);
}

static void review_rank(const ProwlAgentStep *step) {
    ProwlAgent *agent = step->agent;
    const ProwlPresence *opponent = step->opponent;
    if (step->meets_mate) agent->convoy_rank = 0;
    if (!opponent) {
        if (agent->stall > 0.2F || step->is_queuing) return;
        agent->deferred = float_max(agent->deferred - step->elapsed, 0);
        agent->convoy_time = float_max(agent->convoy_time - step->elapsed, 0);
        if (agent->convoy_time == 0) agent->convoy_rank = 0;
        return;
    }
    agent->deferred += opponent->flags & PROWL_PRESENCE_STALLED ? DEADLOCK_HASTE * step->elapsed : step->elapsed;
    if (agent->deferred < CLAIM_AFTER) return;
    agent->deferred = 0;
    agent->convoy_rank = prowl_rank_outbidding(prowl_own_rank(agent, step->index), opponent->rank);
    agent->convoy_time = PROWL_CONVOY_TIME;
}

// The right of way can go round in a circle, or rest with one who cannot use it. Once nobody has moved for a while,
// whoever loses patience first outbids those round it, which restarts the count for all who wait for it.
static void break_gridlock(const ProwlAgentStep *step) {
    ProwlAgent *agent = step->agent;
    if (agent->gridlock < GRIDLOCK_AFTER || agent->activity != PROWL_TRAVELLING || step->meets_mate) return;
    float share = (float)(prowl_mix((uint64_t)step->index << 32 | agent->looks / 32U) >> 40) * 0x1p-24F;
    if (agent->gridlock < GRIDLOCK_AFTER * (1 + share) + 4 * agent->speed / agent->acceleration) return;
    uint64_t own = prowl_own_rank(agent, step->index), rival = prowl_rank_max(step->rival, step->self->rank);
    if (prowl_rank_standing(rival) == PROWL_STANDING_STEERED || (rival ^ own) >> PROWL_RANK_PRIORITY_SHIFT != 0)
        rival = own;
    uint64_t low = ((uint64_t)1 << PROWL_RANK_CLAIM_SHIFT) - 1;
    agent->convoy_rank = prowl_rank_outbidding((rival & ~low) | (own & low), rival);
    agent->convoy_time = PROWL_CONVOY_TIME;
    agent->gridlock = 0;
}

// Making room is enough in the open. One who fails to, or who stands in a one-lane passage, is asked to make way.
static void note_obstruction(ProwlAgentStep *step) {
    ProwlAgent *agent = step->agent;
    const ProwlPresence *other = step->obstructer;
    bool is_held = other && !step->is_at_door && !step->is_outranked &&
                   glms_vec2_dot(agent->velocity, step->course) < 0.25F * step->course_speed;
    agent->blocked = is_held ? agent->blocked + step->elapsed : float_max(agent->blocked - step->elapsed, 0);
    if (!other || !step->looks || agent->activity == PROWL_RETURNING || agent->is_queued || !agent->avoid) return;
    bool goes_along = (other->flags & PROWL_PRESENCE_TRAVELLING) && glms_vec2_dot(other->course, step->course) > 0;
    bool is_hopeless = prowl_is_in_passage(agent) && !goes_along && !(other->flags & PROWL_PRESENCE_RETREATING);
    if (!is_hopeless && agent->blocked < ASK_AFTER + 2 * agent->speed / agent->acceleration) return;
    agent->blocked = 0;
    agent->asks = other->agent;
    step->requests |= PROWL_WANTS_WAY;
}

static void check_link(ProwlAgentStep *step, float distance) {
    ProwlAgent *agent = step->agent;
    if (agent->corner.starts_link &&
        (agent->waits_at_link || step->meets_queue || distance <= prowl_asking_distance(agent))) {
        step->requests |= PROWL_WANTS_LINK;
    } else {
        agent->waits_at_link = false;
    }
    agent->is_queued = agent->waits_at_link || agent->passage.phase == PROWL_PASSAGE_WAITING;
}

static bool walk_is_over(const ProwlAgentStep *step) {
    const ProwlAgent *agent = step->agent;
    if (prowl_has_moving_leader(agent) && agent->order.kind == PROWL_ORDER_FOLLOW) return false;
    // Seen from above, a ladder has no length.
    if (agent->corner.has_link_ahead || agent->route_stage == PROWL_ROUTE_BEGUN) return false;
    float slack = agent->within == 0 && agent->stall < NEARLY_AFTER ? 0 : 0.01F * agent->radius;
    if ((step->has_landed || agent->remaining <= prowl_route_slack(agent) + slack) && !agent->wants_plan) return true;
    if (step->meets_mate && agent->stall > SETTLE_AFTER) return true;
    if (agent->activity == PROWL_RETREATING) return agent->stall > GIVE_UP_AFTER;
    // It has no reason to queue for long, if all that it can do is to come a little nearer.
    if (agent->route.is_partial && agent->delay > CUT_OFF_AFTER && agent->order.kind == PROWL_ORDER_MOVE_TO &&
        agent->remaining < NEARLY_THERE * agent->radius && !prowl_route_reaches(agent))
        return true;
    bool may_give_up = agent->activity == PROWL_RETURNING || agent->order.kind == PROWL_ORDER_WANDER;
    return may_give_up && agent->stall > (agent->remaining > NEAR * agent->radius ? PROWL_STUCK_AFTER : GIVE_UP_AFTER);
}

void prowl_review_walk(ProwlAgentStep *step) {
    ProwlAgent *agent = step->agent;
    if (!prowl_agent_has_route(agent)) {
        agent->blocked += step->hit_wall ? step->elapsed : 0;
        agent->wants_start |= agent->blocked > START_AFTER;
        return;
    }
    float distance = glms_vec2_norm(offset_between(prowl_agent_centre(agent), agent->corner.at));
    agent->remaining = distance + agent->corner.beyond;
    bool is_slow = step->course_speed > 0 && glms_vec2_dot(agent->velocity, step->course) < 0.5F * step->course_speed;
    if (agent->is_queued) {
        agent->waited = float_min(agent->waited + step->elapsed, 1e9F);
        agent->delay = float_min(agent->delay + step->elapsed, 1e3F);
        agent->least_remaining = agent->remaining;
        agent->stall = agent->gridlock = 0;
    } else if (step->is_at_door || (agent->route_stage != PROWL_ROUTE_FINAL && !step->meets_mate &&
                                    !step->is_outranked && !step->obstructer)) {
        // Where a rough route leads nowhere, it waits for a better.
        agent->least_remaining = agent->remaining;
        agent->stall = agent->gridlock = 0;
    } else {
        note_delay(step, is_slow);
        note_progress(step, is_slow);
    }
    review_rank(step);
    break_gridlock(step);
    note_obstruction(step);
    prowl_check_passages(step);
    if (agent->activity == PROWL_TRAVELLING && (is_slow || agent->is_queued) && !step->is_at_door)
        prowl_agent_lose_time(agent, step->elapsed);
    check_link(step, distance);
    if (walk_is_over(step)) {
        prowl_agent_end_walk(step->crowd, agent, prowl_route_reaches(agent));
    } else if (agent->stall > PROWL_STUCK_AFTER && agent->state == PROWL_AGENT_MOVING &&
               agent->activity == PROWL_TRAVELLING) {
        agent->state = PROWL_AGENT_STUCK;
        prowl_agent_raise_once(agent, PROWL_EVENT_STUCK);
        agent->wants_plan = true;
    }
}

// One who had arrived and has made room goes back once all is calm.
static void check_home(const ProwlAgentStep *step) {
    ProwlAgent *agent = step->agent;
    if (!agent->is_displaced || agent->state != PROWL_AGENT_ARRIVED) {
        agent->is_displaced = false;
        if (agent->state != PROWL_AGENT_ARRIVED || agent->is_shuffling) agent->home = agent->place.point;
    } else if (agent->rest_time > RETURN_AFTER) {
        double astray = prowl_distance(prowl_agent_centre(agent), prowl_ground(agent->home)) / agent->radius;
        agent->is_displaced = false;
        if (astray <= 0.5 || agent->displacements > (astray > NEAR ? DISPLACEMENTS_WHEN_FAR : DISPLACEMENTS_WHEN_NEAR))
            return;
        if (!prowl_agent_has_leader(agent)) agent->within = 0;
        prowl_agent_set_out(step->crowd, agent, PROWL_RETURNING);
    }
}

bool prowl_review_rest(const ProwlAgentStep *step) {
    ProwlAgent *agent = step->agent;
    agent->rest_time = step->gave_way || step->is_overlapping ? 0 : float_min(agent->rest_time + step->elapsed, 1e9F);
    if (agent->is_yielding) return true;
    if (agent->order.kind != PROWL_ORDER_WANDER) {
        check_home(step);
    } else if (agent->rest_time >= agent->pause) {
        agent->goal = agent->place.point;
        prowl_agent_set_out(step->crowd, agent, PROWL_TRAVELLING);
    }
    return agent->activity != PROWL_RESTING || agent->order.kind == PROWL_ORDER_WANDER || agent->is_displaced ||
           agent->is_turning || agent->wedged != 0 || agent->rest_time == 0 || !offset_is_zero(agent->velocity);
}
