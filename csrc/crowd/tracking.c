// Keeping up with another agent: a leader to follow, a target to pursue, or a threat to flee. One who is on its way
// after a leader watches it whenever it steers. All others do so between steps.
#include "crowd/step.h"

// The seconds over which a pursuer averages its target's velocity.
static const float SMOOTHING = 0.12F;
// A target that seems to move faster than so many times its pursuer's speed has jumped.
static const float FASTEST_TARGET = 8;

// A pursuer goes by what it sees, so it leads a target that is teleported a little at every frame as well as any other.
void prowl_agent_watch(ProwlAgent *agent, const ProwlPresence *other, float seconds) {
    if (agent->order.kind == PROWL_ORDER_FOLLOW) {
        agent->order.velocity = other->flags & PROWL_PRESENCE_TRAVELLING ? other->velocity : offset_zero();
    } else if (seconds > 0) {
        ProwlVector moved = prowl_subtract(other->position, prowl_ground(agent->last_seen));
        vec2s seen = offset_of_velocity(prowl_scale(moved, 1.0 / seconds));
        if (glms_vec2_norm(seen) > FASTEST_TARGET * agent->speed) seen = agent->order.velocity;
        vec2s velocity = offset_toward(agent->order.velocity, seen, seconds / (seconds + SMOOTHING));
        bool has_stopped = offset_is_zero(seen) && glms_vec2_norm(velocity) <= 0.02F * agent->speed;
        agent->order.velocity = has_stopped ? offset_zero() : velocity;
        agent->last_seen = prowl_lift(other->position, other->height);
    }
}

// Whether it can stay where it has come to rest.
static bool may_rest(const ProwlCrowd *crowd, const ProwlAgent *agent, ProwlPoint leader) {
    double moved = prowl_max(prowl_distance(prowl_ground(agent->goal), prowl_ground(leader)),
                             fabs(agent->goal.height - leader.height));
    double apart = prowl_distance(prowl_agent_centre(agent), prowl_ground(leader));
    double climb = fabs(leader.height - agent->place.point.height);
    if (agent->state != PROWL_AGENT_ARRIVED)
        return moved < agent->radius && !(crowd->has_opened && agent->activity == PROWL_RESTING);
    double slack = agent->order.kind == PROWL_ORDER_PURSUE ? 0.05 * agent->radius : agent->radius;
    return moved < slack || prowl_max(apart, climb) <= agent->within + slack;
}

static void track_leader(ProwlCrowd *crowd, ProwlAgent *agent, const ProwlPresence *other, float seconds) {
    bool travels = agent->activity == PROWL_TRAVELLING;
    if (travels && agent->place.triangle != PROWL_NONE) return;
    prowl_agent_watch(agent, other, seconds);
    ProwlPoint leader = prowl_lift(other->position, other->height);
    if (travels || agent->on_link || agent->is_yielding || may_rest(crowd, agent, leader)) return;
    agent->goal = leader;
    // Its target is out of reach until a route shows otherwise.
    bool is_cut_off = agent->order.kind == PROWL_ORDER_PURSUE && agent->state == PROWL_AGENT_UNREACHABLE;
    prowl_agent_set_out(crowd, agent, PROWL_TRAVELLING);
    if (is_cut_off) agent->state = PROWL_AGENT_UNREACHABLE;
    prowl_crowd_touch(crowd, agent);
}

static void track_threat(ProwlCrowd *crowd, ProwlAgent *agent, ProwlPoint threat) {
    agent->order.anchor = threat;
    if (prowl_agent_is_safe(agent)) {
        prowl_agent_conclude(agent, PROWL_AGENT_ARRIVED);
    } else if (prowl_distance(prowl_ground(agent->planned_for), prowl_ground(threat)) > 0.15 * agent->order.distance) {
        agent->wants_plan |= agent->activity == PROWL_TRAVELLING;
    }
    prowl_crowd_touch(crowd, agent);
}

void prowl_agent_track(ProwlCrowd *crowd, ProwlAgent *agent, float seconds) {
    const ProwlMember *other = prowl_roster_member(&crowd->roster, agent->order.other);
    if (other && prowl_agent_has_leader(agent)) {
        track_leader(crowd, agent, &crowd->presences.items[other->index], seconds);
    } else if (other && !agent->on_link) {
        track_threat(crowd, agent, crowd->agents.items[other->index].place.point);
    } else if (!agent->on_link) {
        agent->order.other = (ProwlHandle){0};
        if (prowl_agent_has_leader(agent)) prowl_agent_conclude(agent, PROWL_AGENT_UNREACHABLE);
        prowl_crowd_touch(crowd, agent);
    }
}

void prowl_crowd_track(ProwlCrowd *crowd, ProwlMarks marks, float seconds) {
    PROWL_EACH_MARKED (crowd, i, marks) {
        prowl_agent_track(crowd, &crowd->agents.items[i], seconds);
    }
}
