// Giving orders, and what each does when a walk ends.
#include "crowd/step.h"

#include "base/angle.h"

// In radii.
static const double DEFAULT_FLIGHT = 20, DEFAULT_WANDER = 15;
static const double DEFAULT_PAUSE = 1;
static const float NEVER_NEAR = 1e24F;
// It is stuck once it has lost so many seconds to others without getting any nearer, or the time that so many radii
// take, if that is longer.
static const float LONGEST_SETBACK = 120, LONGEST_SETBACK_WALK = 900;

void prowl_agent_drop_route(ProwlAgent *agent, ProwlActivity activity) {
    prowl_path_clear(&agent->route);
    agent->waypoint = agent->via = 0;
    agent->activity = (uint8_t)activity;
    agent->wants_shortcut = agent->is_searching = agent->wants_start = false;
    agent->route_stage = PROWL_ROUTE_FINAL;
    agent->wants_plan = agent->is_displaced = agent->is_waiting = false;
    agent->stall = agent->gridlock = agent->blocked = agent->ground_cost = agent->delay = agent->deferred =
        agent->convoy_time = agent->rest_time = agent->remaining = 0;
    agent->convoy_rank = 0;
    agent->is_queued = agent->waits_at_link = false;
    agent->is_yielding = activity == PROWL_RETREATING;
    prowl_passage_reset(agent);
    agent->course = agent->flow = offset_zero();
    agent->detour = 0;
    prowl_route_aim(agent);
}

void prowl_agent_set_out(const ProwlCrowd *crowd, ProwlAgent *agent, ProwlActivity activity) {
    bool was_bound = prowl_agent_is_bound(agent);
    prowl_agent_drop_route(agent, activity);
    agent->wants_plan = true;
    if (activity == PROWL_TRAVELLING) {
        agent->state = PROWL_AGENT_MOVING;
        agent->is_turning = false;
    }
    prowl_route_head_for(agent, 0);
    agent->least_remaining = agent->remaining;
    if (was_bound) return;
    prowl_forget_look(agent);
    agent->look_range = prowl_full_look_range(agent);
    // Agents that set out together take turns to look ahead.
    agent->looks = (uint8_t)(prowl_agent_index(crowd, agent) / 8);
    agent->next_look = (float)(prowl_agent_index(crowd, agent) % 8) * 0.0125F;
}

static void report(ProwlAgent *agent, ProwlCrowdEventKind kind) {
    prowl_agent_raise_once(agent, kind);
    if (kind == PROWL_EVENT_ARRIVED) agent->reported = 0;
    agent->closest = NEVER_NEAR;
    agent->setback = agent->waited = 0;
}

static void settle(ProwlAgent *agent, ProwlAgentState state) {
    prowl_agent_drop_route(agent, PROWL_RESTING);
    agent->state = (uint8_t)state;
    agent->home = agent->place.point;
    report(agent, state == PROWL_AGENT_ARRIVED ? PROWL_EVENT_ARRIVED : PROWL_EVENT_UNREACHABLE);
}

void prowl_agent_conclude(ProwlAgent *agent, ProwlAgentState state) {
    settle(agent, state);
    if (!prowl_agent_trades_places(agent)) agent->order = (ProwlAgentOrder){PROWL_ORDER_NONE};
    agent->order.kind = PROWL_ORDER_NONE;
}

void prowl_agent_lose_time(ProwlAgent *agent, float seconds) {
    agent->setback = float_min(agent->setback + seconds, 1e9F);
    if (agent->setback <= LONGEST_SETBACK || agent->setback * agent->speed <= LONGEST_SETBACK_WALK * agent->radius ||
        agent->state != PROWL_AGENT_MOVING || agent->order.kind == PROWL_ORDER_WANDER) {
        return;
    }
    agent->state = PROWL_AGENT_STUCK;
    prowl_agent_raise_once(agent, PROWL_EVENT_STUCK);
}

bool prowl_agent_is_safe(const ProwlAgent *agent) {
    return prowl_distance(prowl_agent_centre(agent), prowl_ground(agent->order.anchor)) >= agent->order.distance;
}

void prowl_agent_end_walk(const ProwlCrowd *crowd, ProwlAgent *agent, bool reached) {
    ProwlAgentState outcome = reached ? PROWL_AGENT_ARRIVED : PROWL_AGENT_UNREACHABLE;
    if (agent->activity == PROWL_RETREATING) {
        prowl_agent_drop_route(agent, PROWL_RESTING);
        agent->is_yielding = true;
    } else if (agent->activity == PROWL_RETURNING) {
        bool tries_again = agent->stall > PROWL_STUCK_AFTER && agent->displacements < UINT8_MAX;
        prowl_agent_drop_route(agent, PROWL_RESTING);
        agent->is_displaced = tries_again;
        agent->displacements += tries_again;
    } else if (agent->order.kind == PROWL_ORDER_WANDER) {
        prowl_agent_drop_route(agent, PROWL_RESTING);
        agent->state = PROWL_AGENT_MOVING;
    } else if (agent->order.kind == PROWL_ORDER_FOLLOW || agent->order.kind == PROWL_ORDER_PURSUE) {
        settle(agent, outcome);
        agent->planned_for = agent->goal;
    } else if (agent->order.kind == PROWL_ORDER_FLEE && reached && !prowl_agent_is_safe(agent)) {
        agent->goal = agent->place.point;
        prowl_agent_set_out(crowd, agent, PROWL_TRAVELLING);
    } else {
        prowl_agent_conclude(agent, outcome);
    }
}

static ProwlAgent *give_order(ProwlCrowd *crowd, ProwlHandle handle, ProwlAgentOrder order) {
    ProwlAgent *agent = prowl_crowd_agent(crowd, handle);
    PROWL_ASSERT(!agent->driven || order.kind == PROWL_ORDER_NONE);
    agent->order = order;
    agent->reported = 0;
    agent->displacements = 0;
    agent->has_backed_off = false;
    agent->within = agent->setback = agent->waited = 0;
    agent->closest = NEVER_NEAR;
    agent->top_speed = (float)PROWL_LARGEST_SETTING;
    return agent;
}

static void send(ProwlCrowd *crowd, ProwlAgent *agent, ProwlPoint goal) {
    agent->goal = goal;
    if (agent->activity == PROWL_RETREATING && agent->yield.resumes == PROWL_TRAVELLING) {
        agent->state = PROWL_AGENT_MOVING; // orders that change at every frame must not keep it from making way
    } else {
        prowl_agent_set_out(crowd, agent, PROWL_TRAVELLING);
    }
    prowl_crowd_touch(crowd, agent);
}

static void set_within(ProwlAgent *agent, double within) {
    float fitted = (float)prowl_clamp(within, 0, PROWL_MAX_COORDINATE);
    if (agent->within != fitted) agent->may_coast = 0;
    agent->within = fitted;
    prowl_route_aim(agent);
}

static bool is_bound_for(const ProwlAgent *agent, ProwlPoint goal) {
    return agent->order.kind == PROWL_ORDER_MOVE_TO && prowl_agent_is_under_way(agent) &&
           agent->order.obstacle.generation == 0 && prowl_same_place(prowl_ground(agent->goal), prowl_ground(goal)) &&
           agent->goal.height == goal.height;
}

void prowl_agent_move_to(ProwlCrowd *crowd, ProwlHandle handle, ProwlPoint goal, double within) {
    ProwlAgent *agent = prowl_crowd_agent(crowd, handle);
    // Games repeat an order at every frame. That must cost no search, and must not hide a lack of progress.
    if (is_bound_for(agent, goal) && agent->state == PROWL_AGENT_MOVING) {
        agent->top_speed = (float)PROWL_LARGEST_SETTING;
        agent->order.distance = 0;
    } else {
        send(crowd, give_order(crowd, handle, (ProwlAgentOrder){PROWL_ORDER_MOVE_TO}), goal);
    }
    set_within(agent, within);
}

void prowl_agent_go_to_obstacle(ProwlCrowd *crowd, ProwlHandle handle, ProwlHandle obstacle, double within,
                                bool stays) {
    ProwlAgent *agent = prowl_crowd_agent(crowd, handle);
    ProwlAgentOrder order = {stays ? PROWL_ORDER_FOLLOW : PROWL_ORDER_MOVE_TO, .obstacle = obstacle};
    if (agent->order.kind != order.kind || !prowl_same_handle(agent->order.obstacle, obstacle) ||
        agent->state == PROWL_AGENT_STUCK) {
        send(crowd, give_order(crowd, handle, order), prowl_zone_obstacle(crowd->zone, obstacle)->position);
    }
    set_within(agent, within);
}

// Repeating the order changes only the distance, which is at `least` and by default `usual` times the two radii.
static void keep_with(ProwlCrowd *crowd, ProwlHandle handle, ProwlAgentOrder order, double distance, double least,
                      double usual) {
    ProwlAgent *agent = prowl_crowd_agent(crowd, handle);
    const ProwlAgent *other = prowl_crowd_agent(crowd, order.other);
    if (agent->order.kind != order.kind || !prowl_same_handle(agent->order.other, order.other)) {
        agent->last_seen = other->place.point;
        send(crowd, give_order(crowd, handle, order), other->place.point);
    }
    double touching = (double)agent->radius + other->radius;
    set_within(agent, prowl_max(distance < 0 ? usual * touching : distance, agent->avoid ? least * touching : 0));
}

void prowl_agent_follow(ProwlCrowd *crowd, ProwlHandle handle, ProwlHandle leader, double distance) {
    keep_with(crowd, handle, (ProwlAgentOrder){PROWL_ORDER_FOLLOW, leader}, distance, 1.1, 2);
}

void prowl_agent_pursue(ProwlCrowd *crowd, ProwlHandle handle, ProwlHandle target, double distance) {
    ProwlAgentOrder order = {PROWL_ORDER_PURSUE, target, prowl_crowd_agent(crowd, target)->velocity};
    keep_with(crowd, handle, order, distance, 1.05, 1.05);
}

static double distance_or(double distance, double fallback) {
    return prowl_clamp(distance < 0 ? fallback : distance, 0, PROWL_MAX_COORDINATE);
}

void prowl_agent_flee(ProwlCrowd *crowd, ProwlHandle handle, ProwlPoint threat, ProwlHandle pursuer, double distance) {
    if (pursuer.generation != 0) threat = prowl_agent_position(crowd, pursuer);
    distance = distance_or(distance, DEFAULT_FLIGHT * prowl_crowd_agent(crowd, handle)->radius);
    ProwlAgent *agent =
        give_order(crowd, handle, (ProwlAgentOrder){PROWL_ORDER_FLEE, pursuer, .anchor = threat, .distance = distance});
    send(crowd, agent, agent->place.point);
}

void prowl_agent_wander(ProwlCrowd *crowd, ProwlHandle handle, ProwlPoint around, double radius, double pause) {
    radius = distance_or(radius, DEFAULT_WANDER * prowl_crowd_agent(crowd, handle)->radius);
    ProwlAgentOrder order = {PROWL_ORDER_WANDER, .pause = (float)distance_or(pause, DEFAULT_PAUSE), .anchor = around,
                             .distance = radius};
    ProwlAgent *agent = give_order(crowd, handle, order);
    agent->within = agent->radius;
    send(crowd, agent, agent->place.point);
}

void prowl_agent_set_velocity(ProwlCrowd *crowd, ProwlHandle handle, ProwlVector velocity) {
    ProwlAgentOrder order = {PROWL_ORDER_VELOCITY, .velocity = offset_of_velocity(velocity)};
    ProwlAgent *agent = give_order(crowd, handle, order);
    bool is_moving = !offset_is_zero(order.velocity);
    prowl_agent_drop_route(agent, is_moving ? PROWL_STEERED : PROWL_RESTING);
    agent->state = is_moving ? PROWL_AGENT_MOVING : PROWL_AGENT_IDLE;
    prowl_crowd_touch(crowd, agent);
}

void prowl_agent_stop(ProwlCrowd *crowd, ProwlHandle handle) {
    ProwlAgent *agent = give_order(crowd, handle, (ProwlAgentOrder){PROWL_ORDER_NONE});
    prowl_agent_drop_route(agent, PROWL_RESTING);
    agent->state = PROWL_AGENT_IDLE;
    agent->is_turning = false;
    prowl_crowd_touch(crowd, agent);
}

void prowl_agent_face(ProwlCrowd *crowd, ProwlHandle handle, ProwlPoint point) {
    ProwlAgent *agent = prowl_crowd_agent(crowd, handle);
    agent->wanted_facing = offset_direction(offset_between(prowl_agent_centre(agent), prowl_ground(point)));
    agent->is_turning = !offset_is_zero(agent->wanted_facing);
    if (agent->driven && agent->is_turning) {
        agent->facing = agent->wanted_facing;
        agent->has_turned = agent->driving.is_aimed = true;
        agent->is_turning = false;
    }
    prowl_crowd_touch(crowd, agent);
}

void prowl_agent_set_heading(ProwlCrowd *crowd, ProwlHandle handle, double heading) {
    ProwlAgent *agent = prowl_crowd_agent(crowd, handle);
    ProwlVector direction = prowl_direction(heading);
    agent->has_turned = false;
    agent->may_coast = 0;
    agent->driving.is_aimed = agent->driven;
    if (agent->driven) prowl_crowd_touch(crowd, agent);
    agent->heading = prowl_wrap_angle(heading);
    agent->facing = offset_of((float)direction.x, (float)direction.y);
    agent->is_turning = false;
}

ProwlStatus prowl_agent_teleport(ProwlCrowd *crowd, ProwlHandle handle, ProwlPoint point) {
    ProwlAgent *agent = prowl_crowd_agent(crowd, handle);
    if (agent->driven) {
        prowl_driven_jump(crowd, agent, point);
        prowl_crowd_touch(crowd, agent);
        return PROWL_OK;
    }
    ProwlPlace place;
    ProwlStatus status = prowl_profile_place(crowd, agent->profile, point, agent->measures.radius, &place);
    if (status != PROWL_OK) return status;
    if (agent->on_link) prowl_agent_raise(agent, PROWL_EVENT_LINK_LEFT);
    agent->on_link = false;
    agent->place = place;
    prowl_agent_set_footing(agent, PROWL_ON_GROUND);
    agent->home = place.point;
    agent->velocity = agent->intent = offset_zero();
    agent->climb = 0;
    if (prowl_agent_is_under_way(agent) || agent->order.kind == PROWL_ORDER_FOLLOW || prowl_agent_has_leader(agent)) {
        prowl_agent_set_out(crowd, agent, PROWL_TRAVELLING);
    } else if (agent->activity != PROWL_STEERED) {
        prowl_agent_drop_route(agent, PROWL_RESTING);
    }
    prowl_crowd_touch(crowd, agent);
    return PROWL_OK;
}
