// Questions to an agent.
#include "crowd/crowd.h"

#include "base/angle.h"

ProwlPoint prowl_agent_position(const ProwlCrowd *crowd, ProwlHandle handle) {
    const ProwlAgent *agent = prowl_crowd_agent(crowd, handle);
    return agent->driven ? agent->driving.position : agent->place.point;
}

bool prowl_agent_body(const ProwlCrowd *crowd, ProwlHandle handle, ProwlAgentBody *body) {
    if (!prowl_roster_member(&crowd->roster, handle)) return false;
    const ProwlAgent *agent = prowl_crowd_agent(crowd, handle);
    *body = (ProwlAgentBody){prowl_agent_position(crowd, handle),
                             {agent->facing.x, agent->facing.y},
                             {agent->velocity.x, agent->velocity.y},
                             agent->radius};
    return true;
}

// The waits for their memory overlap.
void prowl_agent_bodies(const ProwlCrowd *crowd, const ProwlHandle *agents, int32_t count, ProwlAgentBody *bodies) {
    for (int32_t i = 0; i < count; i++) {
        if (!prowl_roster_member(&crowd->roster, agents[i])) continue;
        const ProwlAgent *agent = prowl_crowd_agent(crowd, agents[i]);
        __builtin_prefetch(&agent->place);
        __builtin_prefetch(&agent->driven);
    }
    for (int32_t i = 0; i < count; i++) {
        if (!prowl_agent_body(crowd, agents[i], &bodies[i])) bodies[i] = (ProwlAgentBody){{0, 0, 0}, {1, 0}};
    }
}

ProwlId prowl_agent_id(const ProwlCrowd *crowd, ProwlHandle handle) {
    return prowl_roster_member(&crowd->roster, handle)->id;
}

bool prowl_agent_is_driven(const ProwlCrowd *crowd, ProwlHandle handle) {
    return prowl_crowd_agent(crowd, handle)->driven;
}

double prowl_agent_heading(const ProwlCrowd *crowd, ProwlHandle handle) {
    const ProwlAgent *agent = prowl_crowd_agent(crowd, handle);
    return agent->has_turned ? prowl_heading((ProwlVector){agent->facing.x, agent->facing.y}) : agent->heading;
}

ProwlPoint prowl_agent_velocity(const ProwlCrowd *crowd, ProwlHandle handle) {
    const ProwlAgent *agent = prowl_crowd_agent(crowd, handle);
    return (ProwlPoint){agent->velocity.x, agent->velocity.y, agent->climb};
}

ProwlAgentState prowl_agent_state(const ProwlCrowd *crowd, ProwlHandle handle) {
    const ProwlAgent *agent = prowl_crowd_agent(crowd, handle);
    if (agent->footing != PROWL_ON_GROUND)
        return agent->footing == PROWL_UNDER_OBSTACLE ? PROWL_AGENT_TRAPPED : PROWL_AGENT_STRANDED;
    return agent->on_link ? PROWL_AGENT_ON_LINK : (ProwlAgentState)agent->state;
}

ProwlOrderKind prowl_agent_order(const ProwlCrowd *crowd, ProwlHandle handle) {
    return prowl_crowd_agent(crowd, handle)->order.kind;
}

bool prowl_agent_goal(const ProwlCrowd *crowd, ProwlHandle handle, ProwlPoint *goal) {
    const ProwlAgent *agent = prowl_crowd_agent(crowd, handle);
    bool keeps_up = prowl_agent_has_leader(agent) && agent->activity == PROWL_TRAVELLING;
    *goal = keeps_up && prowl_crowd_has(crowd, agent->order.other)
                ? prowl_crowd_agent(crowd, agent->order.other)->place.point
                : agent->goal;
    return agent->order.kind == PROWL_ORDER_MOVE_TO || agent->order.kind == PROWL_ORDER_FOLLOW ||
           prowl_agent_has_leader(agent) || prowl_agent_has_path(crowd, handle);
}

double prowl_agent_remaining(const ProwlCrowd *crowd, ProwlHandle handle) {
    const ProwlAgent *agent = prowl_crowd_agent(crowd, handle);
    if (!prowl_agent_is_under_way(agent)) return 0;
    if (!prowl_agent_has_path(crowd, handle))
        return prowl_distance(prowl_agent_centre(agent), prowl_ground(agent->goal));
    double beyond = prowl_path_length(&agent->route) - agent->route.waypoints.items[agent->waypoint].distance;
    return prowl_distance(prowl_agent_centre(agent), agent->corner.at) + beyond;
}

bool prowl_agent_has_path(const ProwlCrowd *crowd, ProwlHandle handle) {
    const ProwlAgent *agent = prowl_crowd_agent(crowd, handle);
    return agent->activity == PROWL_TRAVELLING && prowl_agent_has_route(agent) &&
           agent->route_stage != PROWL_ROUTE_BEGUN;
}

bool prowl_agent_path(const ProwlCrowd *crowd, ProwlHandle handle, ProwlPath *path) {
    const ProwlAgent *agent = prowl_crowd_agent(crowd, handle);
    const ProwlPath *route = &agent->route;
    if (!prowl_array_reserve(&path->waypoints, route->waypoints.count - agent->waypoint + 1)) return false;
    prowl_path_clear(path);
    prowl_path_append(path, agent->place.point);
    if (agent->on_link) path->waypoints.items[0].link = agent->crossing.link;
    for (int32_t i = agent->waypoint; i < route->waypoints.count; i++) {
        prowl_path_append(path, route->waypoints.items[i].point);
        prowl_array_last(&path->waypoints).link = route->waypoints.items[i].link;
    }
    path->is_partial = route->is_partial;
    return true;
}

ProwlWait prowl_agent_waiting(const ProwlCrowd *crowd, ProwlHandle handle, ProwlHandle *subject) {
    const ProwlAgent *agent = prowl_crowd_agent(crowd, handle);
    *subject = agent->is_yielding ? agent->yield.to : agent->door.ahead;
    if (agent->is_yielding) return PROWL_WAITS_FOR_AGENT;
    if (!prowl_agent_has_route(agent)) return PROWL_WAITS_FOR_NOTHING;
    if (agent->door.ahead.generation != 0) return PROWL_WAITS_FOR_DOOR;
    *subject = agent->route.waypoints.items[agent->waypoint].link;
    return agent->waits_at_link ? PROWL_WAITS_FOR_LINK
           : agent->is_queued   ? PROWL_WAITS_FOR_PASSAGE
                                : PROWL_WAITS_FOR_NOTHING;
}

bool prowl_agent_link(const ProwlCrowd *crowd, ProwlHandle handle, ProwlHandle *link, ProwlPoint *end) {
    const ProwlAgent *agent = prowl_crowd_agent(crowd, handle);
    *link = agent->crossing.link;
    *end = agent->crossing.end;
    return agent->on_link;
}
