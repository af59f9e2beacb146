// One agent's step. It reads the mesh and the snapshot of the others, and writes only to that agent.
#include "crowd/step.h"

#include <string.h>

static const float LOOK_INTERVAL = 0.1F;
enum { LOOKS_BETWEEN_VERIFYING = 4, MOST_SHOVES = 2 };

// Seconds without progress: until it settles beside those who share its goal, until it gives up going back to its
// place, and until it is stuck. Time spent waiting for other travellers counts for a share only.
static const float SETTLE_AFTER = 0.3F, GIVE_UP_AFTER = 1.5F, STUCK_AFTER = 4, PATIENCE = 0.1F;
// After pushing in vain for so long, it gives up its right of way for so long.
static const float STRAIN_LIMIT = 1.5F, HUMBLED_FOR = 1.5F;
// How long it waits before it goes back to its place.
static const float RETURN_AFTER = 0.5F;

static ProwlStanding own_standing(const ProwlAgent *agent) {
    switch (agent->activity) {
    case PROWL_DRIVEN: return PROWL_STANDING_DRIVEN;
    case PROWL_TRAVELLING: return agent->humbled > 0 ? PROWL_STANDING_HUMBLED : PROWL_STANDING_TRAVELLING;
    case PROWL_RETURNING: return PROWL_STANDING_RETURNING;
    default: return offset_is_zero(agent->intent) ? PROWL_STANDING_RESTING : PROWL_STANDING_RETURNING;
    }
}

static bool is_fixed(const ProwlAgent *agent) { return !agent->pushable || !agent->avoid || agent->speed == 0; }

// The one nearer its goal goes first. It then gets nearer still, so the right of way does not flicker.
static uint64_t rank_of(const ProwlAgent *agent, int32_t index) {
    uint32_t remaining;
    memcpy(&remaining, &agent->remaining, sizeof remaining);
    uint64_t rank = (uint64_t)is_fixed(agent) << 63 | (uint64_t)(agent->priority + PROWL_MAX_PRIORITY) << 55 |
                    (uint64_t)own_standing(agent) << PROWL_RANK_STANDING_SHIFT |
                    (uint64_t)(~remaining >> 7 & 0xffffff) << 28 | (uint64_t)(PROWL_MAX_MEMBERS - 1 - index) << 8 |
                    PROWL_RANK_LOANS;
    return rank > agent->borrowed_rank ? rank : agent->borrowed_rank;
}

static void publish(const ProwlCrowd *crowd, const ProwlAgent *agent, int32_t index) {
    bool is_settled = agent->state == PROWL_AGENT_ARRIVED || agent->state == PROWL_AGENT_UNREACHABLE;
    bool is_travelling = agent->activity != PROWL_RESTING && agent->state != PROWL_AGENT_STUCK;
    uint32_t flags = (is_fixed(agent) ? PROWL_PRESENCE_FIXED : 0) | (is_travelling ? PROWL_PRESENCE_TRAVELLING : 0) |
                     (is_settled ? PROWL_PRESENCE_SETTLED : 0) | (agent->on_link ? PROWL_PRESENCE_GHOST : 0);
    ProwlVector spot = prowl_agent_spot(agent);
    crowd->presences.items[index] = (ProwlPresence){spot,
                                                    agent->velocity,
                                                    agent->intent,
                                                    offset_between(spot, prowl_ground(agent->goal)),
                                                    rank_of(agent, index),
                                                    (float)agent->place.point.height,
                                                    agent->radius,
                                                    index,
                                                    flags};
    ProwlMarks *marks = &crowd->marks.items[index];
    marks->has_events = agent->events != 0;
    marks->wants_plan = agent->wants_plan && !agent->on_link;
    marks->is_tracking = agent->order.kind == PROWL_ORDER_FOLLOW || agent->order.other.generation != 0;
}

void prowl_agent_publish(const ProwlCrowd *crowd, const ProwlAgent *agent) {
    publish(crowd, agent, prowl_agent_index(crowd, agent));
}

// Gives whether it now faces that way.
static bool turn_toward(ProwlAgent *agent, vec2s wanted, float seconds) {
    if (offset_is_zero(wanted)) return true;
    agent->heading = NAN;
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

static void travel(ProwlStride *step) {
    ProwlAgent *agent = step->agent;
    agent->next_look -= step->seconds;
    bool looks = agent->next_look <= 0;
    if (looks) {
        agent->next_look = float_max(agent->next_look, -step->seconds) + LOOK_INTERVAL;
        agent->looks++;
    }
    prowl_follow_route(step, looks && agent->looks % LOOKS_BETWEEN_VERIFYING == 0);
    if (looks && agent->avoid) prowl_look_ahead(step);
    vec2s direction = offset_turned(step->course, agent->swerve);
    float speed = float_min(step->course_speed, agent->pace);
    step->wish = glms_vec2_scale(direction, speed);
    agent->intent = glms_vec2_scale(direction, float_max(speed, 0.5F * step->course_speed));
    if (step->course_speed < 1e-3F * agent->speed) return;

    // It faces where it is going, and its route when it is held up. It does not walk off until it has turned.
    vec2s front = offset_add_scaled(glms_vec2_scale(step->wish, 0.5F), step->course, 0.2F * step->course_speed);
    if (glms_vec2_dot(agent->velocity, front) > 0) front = glms_vec2_add(front, agent->velocity);
    front = offset_direction(front);
    if (turn_toward(agent, front, step->seconds)) return;
    step->wish = glms_vec2_scale(step->wish, float_max(glms_vec2_dot(agent->facing, front), 0));
}

static void steer(ProwlStride *step) {
    ProwlAgent *agent = step->agent;
    agent->intent = offset_zero();
    if (prowl_agent_is_bound(agent)) {
        travel(step);
        return;
    }
    if (agent->activity == PROWL_DRIVEN)
        agent->intent = step->wish = offset_limited(agent->order.velocity, agent->speed);
    if (agent->is_turning) {
        agent->is_turning = !turn_toward(agent, agent->wanted_facing, step->seconds);
    } else if (agent->activity == PROWL_DRIVEN) {
        turn_toward(agent, offset_direction(step->wish), step->seconds);
    }
}

// Whether this step would carry it onto or past the end of its route.
static bool is_landing(const ProwlStride *step, vec2s velocity) {
    const ProwlAgent *agent = step->agent;
    if (!agent->corner.is_last || !prowl_agent_is_bound(agent) || agent->within > 0 || step->gave_way) return false;
    vec2s ahead = offset_between(prowl_agent_spot(agent), agent->corner.at);
    return glms_vec2_dot(velocity, ahead) * step->seconds >= 0.999F * glms_vec2_norm2(ahead);
}

// Sliding along a wall could carry it into another agent, so the wall becomes one more limit.
static ProwlVector slide_within_limits(ProwlStride *step, vec2s velocity, ProwlVector to) {
    const ProwlAgent *agent = step->agent;
    ProwlVector spot = prowl_agent_spot(agent);
    for (int walls = 0;; walls++) {
        ProwlWalk walk = prowl_mesh_walk(step->mesh, agent->place, to, NULL, NULL);
        if (walk.wall == PROWL_NONE) return to;
        if (walls == PROWL_MAX_WALL_LIMITS) return prowl_between(spot, prowl_ground(walk.end.point), 0.5);
        ProwlVector start = prowl_edge_start(step->mesh, walk.wall);
        ProwlVector inward =
            prowl_normalize(prowl_left_of(prowl_subtract(prowl_edge_end(step->mesh, walk.wall), start)));
        double room = prowl_dot(inward, prowl_subtract(spot, start)) - step->mesh->tolerance;
        // Leaning the limit's answer a hair away from the wall keeps rounding from meeting the same wall again.
        vec2s normal = offset_of((float)-inward.x, (float)-inward.y);
        step->limits[step->limit_count++] = (ProwlLimit){normal, (float)prowl_max(room, 0) / step->seconds};
        vec2s allowed = prowl_obey_limits(step->limits, step->limit_count, velocity);
        to = offset_from(spot, offset_add_scaled(allowed, normal, -1e-4F * glms_vec2_norm(allowed)), step->seconds);
    }
}

static void move(ProwlStride *step) {
    ProwlAgent *agent = step->agent;
    ProwlPoint from = agent->place.point;
    ProwlVector spot = prowl_ground(from);
    float per_second = 1 / step->seconds;
    vec2s change = glms_vec2_sub(offset_limited(step->wish, agent->speed), agent->velocity);
    vec2s wanted = glms_vec2_add(agent->velocity, offset_limited(change, agent->acceleration * step->seconds));
    bool lands = is_landing(step, wanted);
    if (lands) wanted = glms_vec2_scale(offset_between(spot, agent->corner.at), per_second);
    vec2s velocity = prowl_obey_limits(step->limits, step->limit_count, wanted);
    lands = lands && velocity.x == wanted.x && velocity.y == wanted.y;
    if (!lands && !(glms_vec2_norm2(velocity) > 1e-10F * agent->speed * agent->speed)) {
        agent->velocity = offset_zero();
        agent->climb = 0;
        return;
    }
    ProwlVector to = lands ? agent->corner.at : offset_from(spot, velocity, step->seconds);
    bool hit = false;
    ProwlPlace place = prowl_mesh_clamp_step(step->mesh, agent->place, to, &hit);
    if (hit) {
        bool hit_again = false;
        if (step->limit_count > 0) {
            place = prowl_mesh_clamp_step(step->mesh, agent->place, slide_within_limits(step, wanted, to), &hit_again);
        }
        velocity = glms_vec2_scale(offset_between(spot, prowl_ground(place.point)), per_second);
        velocity = offset_limited(velocity, glms_vec2_norm(wanted));
        agent->berth *= 0.5F;
    }
    agent->place = place;
    step->has_landed = lands && prowl_distance(prowl_ground(place.point), to) <= 4 * step->mesh->tolerance;
    agent->velocity = lands ? offset_zero() : velocity;
    agent->climb = lands ? 0 : (float)(place.point.height - from.height) * per_second;
}

static void note_progress(const ProwlStride *step) {
    ProwlAgent *agent = step->agent;
    float seconds = step->seconds;
    if (step->gave_way) agent->least_remaining = float_max(agent->least_remaining, agent->remaining);
    if (!step->gave_way) agent->humbled = float_max(agent->humbled - seconds, 0);
    float stride = float_min(0.5F * agent->radius, 0.1F * float_min(agent->speed, agent->top_speed));
    // A follower keeps up without getting any nearer.
    bool keeps_up = agent->order.kind == PROWL_ORDER_FOLLOW && agent->activity == PROWL_TRAVELLING &&
                    agent->detour == 0 && !step->meets_mate &&
                    glms_vec2_dot(agent->velocity, step->course) >= 0.5F * step->course_speed;
    if (agent->remaining < agent->least_remaining - stride || keeps_up) {
        agent->least_remaining = agent->remaining;
        agent->stall = agent->strain = 0;
        if (agent->state == PROWL_AGENT_STUCK) agent->state = PROWL_AGENT_MOVING;
        return;
    }
    bool waits = (step->gave_way || step->is_queuing || agent->is_waiting) && !step->meets_mate;
    bool is_turning_round = offset_is_zero(step->wish) && agent->pace > 0 && step->limit_count == 0 && agent->speed > 0;
    agent->stall = float_min(agent->stall + (waits || is_turning_round ? PATIENCE * seconds : seconds), 1e3F);
    if (step->is_pushing && !waits) agent->strain += seconds;
    if (agent->strain > STRAIN_LIMIT) {
        agent->strain = 0;
        agent->humbled = HUMBLED_FOR;
    }
}

// Whether the end of its route will do for its goal.
static bool route_reaches(const ProwlAgent *agent) {
    if (!agent->route.is_partial) return true;
    ProwlPoint end = prowl_array_last(&agent->route.waypoints).point;
    return prowl_distance(prowl_ground(end), prowl_ground(agent->goal)) <= agent->within &&
           fabs(end.height - agent->goal.height) <= agent->within;
}

static void review_walk(ProwlStride *step) {
    ProwlAgent *agent = step->agent;
    if (!prowl_agent_has_route(agent)) return;
    float distance = glms_vec2_norm(offset_between(prowl_agent_spot(agent), agent->corner.at));
    agent->remaining = distance + agent->corner.beyond;
    note_progress(step);
    float slack = agent->within == 0 && agent->stall < 0.1F ? 0 : 0.01F * agent->radius;
    bool is_there = (step->has_landed || agent->remaining <= agent->within + slack) && !agent->wants_plan;
    bool is_crowded_out = step->meets_mate && agent->stall > SETTLE_AFTER;
    bool gives_up =
        agent->stall > GIVE_UP_AFTER && (agent->activity == PROWL_RETURNING || agent->order.kind == PROWL_ORDER_WANDER);
    if (is_there || is_crowded_out || gives_up) {
        prowl_agent_end_walk(step->crowd, agent, route_reaches(agent));
    } else if (agent->corner.starts_link && distance <= float_max(0.5F * agent->radius, agent->speed * step->seconds)) {
        prowl_agent_enter_link(step->crowd, agent);
    } else if (agent->stall > STUCK_AFTER && agent->state == PROWL_AGENT_MOVING) {
        agent->state = PROWL_AGENT_STUCK;
        agent->events |= (1U << PROWL_EVENT_STUCK) & ~agent->reported;
        agent->reported |= 1U << PROWL_EVENT_STUCK;
        agent->wants_plan = true;
    }
}

// Gives whether it has any reason to stay awake.
static bool review_rest(ProwlStride *step) {
    ProwlAgent *agent = step->agent;
    agent->calm = step->gave_way || step->is_overlapping ? 0 : float_min(agent->calm + step->seconds, 1e9F);
    if (agent->order.kind == PROWL_ORDER_WANDER) {
        if (agent->calm < agent->pause) return true;
        agent->goal = agent->place.point;
        prowl_agent_set_out(step->crowd, agent, PROWL_TRAVELLING);
        return true;
    }
    if (agent->state != PROWL_AGENT_ARRIVED || agent->shoves > MOST_SHOVES) agent->is_displaced = false;
    if (!agent->is_displaced) {
        agent->home = agent->place.point;
    } else if (agent->calm > RETURN_AFTER) {
        agent->is_displaced = false;
        if (prowl_distance(prowl_agent_spot(agent), prowl_ground(agent->home)) > 0.5 * agent->radius) {
            agent->within = agent->order.kind == PROWL_ORDER_FOLLOW ? agent->within : 0;
            prowl_agent_set_out(step->crowd, agent, PROWL_RETURNING);
            return true;
        }
    }
    return agent->is_displaced || agent->is_turning || agent->calm == 0 || !offset_is_zero(agent->velocity);
}

static int32_t leader_of(const ProwlCrowd *crowd, const ProwlAgent *agent) {
    if (agent->order.kind != PROWL_ORDER_FOLLOW) return PROWL_NONE;
    const ProwlMember *leader = prowl_roster_member(&crowd->roster, agent->order.other);
    return leader ? leader->index : PROWL_NONE;
}

static bool walk(const ProwlCrowd *crowd, ProwlAgent *agent, int32_t index, float seconds) {
    ProwlLimit limits[PROWL_MAX_CONTACTS + PROWL_MAX_WALL_LIMITS];
    ProwlStride step = {crowd,
                        prowl_agent_mesh(crowd, agent),
                        agent,
                        index,
                        leader_of(crowd, agent),
                        crowd->presences.items[index].rank,
                        seconds,
                        .limits = limits};
    agent->borrowed_rank = 0;
    steer(&step);
    prowl_feel_contacts(&step);
    if (step.gave_way || step.is_overlapping) agent->intent = offset_limited(step.wish, agent->speed);
    move(&step);
    if (agent->activity == PROWL_RESTING) return review_rest(&step);
    if (agent->activity != PROWL_DRIVEN) review_walk(&step);
    return true;
}

void prowl_agent_step(const ProwlCrowd *crowd, int32_t index, float seconds) {
    ProwlAgent *agent = &crowd->agents.items[index];
    bool stays_awake = agent->on_link;
    if (agent->on_link) {
        turn_toward(agent, offset_direction(offset_between(prowl_agent_spot(agent), prowl_ground(agent->crossing.end))),
                    seconds);
        prowl_agent_cross_link(crowd, agent, seconds);
    } else if (agent->place.triangle != PROWL_NONE) {
        stays_awake = walk(crowd, agent, index, seconds);
    } else {
        agent->velocity = agent->intent = offset_zero();
    }
    publish(crowd, agent, index);
    crowd->marks.items[index].is_awake = stays_awake;
}
