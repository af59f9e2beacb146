// Crossing links. On one an agent is off the mesh and in nobody's way, and its corner is the link's far end.
#include "crowd/crowd.h"

static const ProwlLink *usable_link(const ProwlZone *zone, ProwlHandle handle) {
    const ProwlMember *member = prowl_roster_member(&zone->members, handle);
    const ProwlLink *link = member && member->role == PROWL_ROLE_LINK ? &zone->links.items[member->index] : NULL;
    return link && link->enabled ? link : NULL;
}

void prowl_agent_enter_link(const ProwlCrowd *crowd, ProwlAgent *agent) {
    const ProwlWaypoint *start = &agent->route.waypoints.items[agent->waypoint];
    const ProwlLink *link = usable_link(crowd->zone, start->link);
    if (!link) {
        agent->wants_plan = true;
        return;
    }
    ProwlPoint from = agent->place.point, end = start[1].point;
    double climb = end.height - from.height;
    double length = sqrt(prowl_distance_squared(prowl_ground(from), prowl_ground(end)) + climb * climb);
    // A link that costs less than its length, such as a teleporter, is that much quicker to cross.
    double seconds = prowl_min(length, link->cost) / prowl_max(agent->speed, PROWL_SMALLEST_SETTING);
    agent->crossing = (ProwlCrossing){start->link, end, prowl_clamp(seconds, 0, PROWL_MAX_COORDINATE)};
    agent->on_link = true;
    agent->events |= 1U << PROWL_EVENT_LINK_ENTERED;
    agent->place.triangle = PROWL_NONE;
    agent->velocity = agent->intent = offset_zero();
    agent->climb = 0;
    prowl_route_head_for(agent, agent->waypoint + 1);
}

static void leave_link(const ProwlCrowd *crowd, ProwlAgent *agent) {
    vec2s forward = offset_direction(offset_between(prowl_agent_spot(agent), prowl_ground(agent->crossing.end)));
    agent->place.point = agent->crossing.end;
    agent->on_link = false;
    agent->events |= 1U << PROWL_EVENT_LINK_LEFT;
    agent->velocity = offset_limited(agent->velocity, 0.5F * agent->speed);
    agent->climb = agent->stall = 0;
    prowl_agent_find_ground(crowd, agent, forward);
    if (!prowl_agent_is_bound(agent)) return;
    prowl_route_head_for(agent, agent->waypoint);
    agent->least_remaining = agent->remaining;
}

void prowl_agent_cross_link(const ProwlCrowd *crowd, ProwlAgent *agent, double seconds) {
    ProwlCrossing *crossing = &agent->crossing;
    if (agent->manual_links) return;
    if (crossing->seconds_left <= seconds) {
        leave_link(crowd, agent);
        return;
    }
    ProwlPoint from = agent->place.point;
    double share = seconds / crossing->seconds_left, climb = (crossing->end.height - from.height) * share;
    ProwlVector to = prowl_between(prowl_ground(from), prowl_ground(crossing->end), share);
    agent->place.point = prowl_lift(to, from.height + climb);
    vec2s velocity = glms_vec2_scale(offset_between(prowl_ground(from), to), (float)(1 / seconds));
    agent->velocity = offset_limited(velocity, agent->speed);
    agent->climb = (float)prowl_clamp(climb / seconds, -agent->speed, agent->speed);
    crossing->seconds_left -= seconds;
}

ProwlStatus prowl_agent_finish_link(ProwlCrowd *crowd, ProwlHandle handle) {
    ProwlAgent *agent = prowl_crowd_agent(crowd, handle);
    if (!agent->on_link) return PROWL_BAD_ARGUMENT;
    if (!prowl_profile_refresh(crowd, agent->profile)) return PROWL_OUT_OF_MEMORY;
    leave_link(crowd, agent);
    prowl_crowd_touch(crowd, agent);
    return PROWL_OK;
}
