// Keeping up with another agent: a leader to follow, a target to pursue, or a threat to flee.
#include "crowd/step.h"

// The seconds over which a pursuer averages its target's velocity.
static const float SMOOTHING = 0.12F;
// A target that seems to move faster than so many times its pursuer's speed has jumped.
static const float FASTEST_TARGET = 8;

// A pursuer goes by what it sees, so it leads a target that is teleported a little at every frame as well as any other.
static void watch(ProwlAgent *agent, const ProwlAgent *other, float seconds) {
    if (agent->order.kind == PROWL_ORDER_FOLLOW) {
        bool is_walking = other->activity == PROWL_TRAVELLING || other->activity == PROWL_STEERED;
        agent->order.velocity = !is_walking ? offset_zero() : other->driven ? other->intent : other->velocity;
    } else if (seconds > 0) {
        ProwlVector moved = prowl_subtract(prowl_agent_spot(other), prowl_ground(agent->last_seen));
        vec2s seen = offset_of_velocity(prowl_scale(moved, 1.0 / seconds));
        if (glms_vec2_norm(seen) > FASTEST_TARGET * agent->speed) seen = agent->order.velocity;
        vec2s velocity = offset_toward(agent->order.velocity, seen, seconds / (seconds + SMOOTHING));
        bool has_stopped = offset_is_zero(seen) && glms_vec2_norm(velocity) <= 0.02F * agent->speed;
        agent->order.velocity = has_stopped ? offset_zero() : velocity;
        agent->last_seen = other->place.point;
    }
}

// Whether it can stay where it has come to rest.
static bool may_rest(const ProwlCrowd *crowd, const ProwlAgent *agent, ProwlPoint leader) {
    double moved = prowl_max(prowl_distance(prowl_ground(agent->goal), prowl_ground(leader)),
                             fabs(agent->goal.height - leader.height));
    double apart = prowl_distance(prowl_agent_spot(agent), prowl_ground(leader));
    double climb = fabs(leader.height - agent->place.point.height);
    if (agent->state != PROWL_AGENT_ARRIVED)
        return moved < agent->radius && !(crowd->has_opened && agent->activity == PROWL_RESTING);
    double slack = agent->order.kind == PROWL_ORDER_PURSUE ? 0.05 * agent->radius : agent->radius;
    return moved < slack || prowl_max(apart, climb) <= agent->within + slack;
}

static void track_leader(ProwlCrowd *crowd, ProwlAgent *agent, const ProwlAgent *other) {
    if (agent->is_yielding) return;
    if (agent->activity != PROWL_TRAVELLING && may_rest(crowd, agent, other->place.point)) return;
    bool has_jumped = prowl_point_distance(agent->goal, other->place.point) > agent->speed * PROWL_LOOK_INTERVAL;
    agent->goal = other->place.point;
    if (agent->activity == PROWL_TRAVELLING) { // it is awake, and may coast on
        crowd->presences.items[prowl_agent_index(crowd, agent)].goal = prowl_ground(agent->goal);
        crowd->is_sorted = false;
        if (has_jumped) agent->may_coast = 0;
        return;
    }
    // Its target is out of reach until a route shows otherwise.
    bool is_cut_off = agent->order.kind == PROWL_ORDER_PURSUE && agent->state == PROWL_AGENT_UNREACHABLE;
    prowl_agent_set_out(crowd, agent, PROWL_TRAVELLING);
    if (is_cut_off) agent->state = PROWL_AGENT_UNREACHABLE;
    prowl_crowd_touch(crowd, agent);
}

static void track_threat(ProwlCrowd *crowd, ProwlAgent *agent, const ProwlAgent *other) {
    ProwlPoint threat = other->place.point;
    agent->order.anchor = threat;
    if (prowl_agent_is_safe(agent)) {
        prowl_agent_conclude(agent, PROWL_AGENT_ARRIVED);
    } else if (prowl_distance(prowl_ground(agent->planned_for), prowl_ground(threat)) > 0.15 * agent->order.distance) {
        agent->wants_plan |= agent->activity == PROWL_TRAVELLING;
    }
    prowl_crowd_touch(crowd, agent);
}

void prowl_agent_track(ProwlCrowd *crowd, ProwlAgent *agent, float seconds) {
    bool has_leader = prowl_agent_has_leader(agent);
    const ProwlAgent *other =
        prowl_crowd_has(crowd, agent->order.other) ? prowl_crowd_agent(crowd, agent->order.other) : NULL;
    if (other && has_leader) watch(agent, other, seconds);
    if (agent->on_link) return;
    if (other) {
        (has_leader ? track_leader : track_threat)(crowd, agent, other);
        return;
    }
    agent->order.other = (ProwlHandle){0};
    if (has_leader) prowl_agent_conclude(agent, PROWL_AGENT_UNREACHABLE);
    prowl_crowd_touch(crowd, agent);
}

static void fetch_tracked(const ProwlAgent *agent) {
    prowl_fetch(&agent->place);
    prowl_fetch(&agent->velocity);
    prowl_fetch(&agent->activity);
}

// A batch at a time, so that each thing that they read is fetched for all of them at once.
void prowl_crowd_track(ProwlCrowd *crowd, ProwlMarks marks, float seconds) {
    enum { BATCH = 32 };
    ProwlAgent *batch[BATCH];
    for (int32_t index = prowl_next_marked(crowd, 0, marks); index < crowd->agents.count;) {
        int count = 0;
        for (; count < BATCH && index < crowd->agents.count; index = prowl_next_marked(crowd, index + 1, marks)) {
            const ProwlAgent *agent = batch[count++] = &crowd->agents.items[index];
            fetch_tracked(agent);
            prowl_fetch(&agent->order.other);
            prowl_fetch(&agent->order.obstacle);
            prowl_fetch(&agent->goal);
            prowl_fetch(&crowd->presences.items[index].goal);
        }
        for (int i = 0; i < count; i++) {
            if (batch[i]->order.other.generation != 0)
                prowl_fetch(&crowd->roster.slots.items[batch[i]->order.other.slot]);
        }
        for (int i = 0; i < count; i++) {
            if (prowl_crowd_has(crowd, batch[i]->order.other))
                fetch_tracked(prowl_crowd_agent(crowd, batch[i]->order.other));
        }
        for (int i = 0; i < count; i++) prowl_agent_track(crowd, batch[i], seconds);
    }
}
