// Crossing links. On one an agent is off the mesh and in nobody's way, and its corner is the link's far end. A link
// carries one direction at a time, with its riders a body apart, and no more of them than its capacity.
#include "crowd/crowd.h"

// One who has waited so many seconds, and twice the time of a crossing, stops more from boarding against it.
static const float LONGEST_TURN = 4;

static const ProwlLink *usable_link(const ProwlZone *zone, ProwlHandle handle) {
    const ProwlLink *link = prowl_zone_link(zone, handle);
    return link && link->enabled ? link : NULL;
}

// The link that it is on, or that starts at its corner.
static ProwlHandle link_of(const ProwlAgent *agent) {
    return agent->on_link ? agent->crossing.link : agent->route.waypoints.items[agent->waypoint].link;
}

static ProwlPoint end_of(const ProwlAgent *agent) {
    return agent->on_link ? agent->crossing.end : agent->route.waypoints.items[agent->waypoint + 1].point;
}

static bool goes_forward(const ProwlAgent *agent, const ProwlLink *link) {
    return prowl_point_distance(end_of(agent), link->to) <= prowl_point_distance(end_of(agent), link->from);
}

static double crossing_time(const ProwlAgent *agent, const ProwlLink *link) {
    if (link->crossing.has_duration) return link->crossing.duration;
    double length = prowl_point_distance(agent->place.point, end_of(agent));
    if (link->crossing.speed > 0) return prowl_min(length / link->crossing.speed, PROWL_MAX_COORDINATE);
    // By default a link costs its length from above. One that was given less, such as a teleporter, is that much
    // quicker.
    if (link->cost < (1 - 1e-6) * prowl_distance(prowl_ground(link->from), prowl_ground(link->to)))
        length = prowl_min(length, link->cost);
    return prowl_clamp(length / prowl_max(agent->speed, PROWL_SMALLEST_SETTING), 0, PROWL_MAX_COORDINATE);
}

static void enter_link(ProwlAgent *agent, const ProwlLink *link) {
    double seconds = crossing_time(agent, link);
    agent->crossing = (ProwlLinkProgress){link->handle, end_of(agent), seconds, seconds, agent->manual_links};
    agent->on_link = true;
    prowl_agent_raise(agent, PROWL_EVENT_LINK_ENTERED);
    agent->place.triangle = PROWL_NONE;
    agent->velocity = agent->intent = offset_zero();
    agent->climb = agent->waited = 0;
    prowl_route_head_for(agent, agent->waypoint + 1);
    prowl_passage_reset(agent);
}

// What those on a link and at its ends amount to, for each direction.
typedef struct {
    int32_t riders[2];
    float longest_wait[2]; // negative if nobody waits
    bool is_overdue[2];
} Traffic;

static Traffic count_traffic(const ProwlCrowd *crowd, const ProwlLink *link) {
    Traffic traffic = {{0, 0}, {-1, -1}, {false, false}};
    for (int32_t i = 0; i < crowd->listed.count; i++) {
        const ProwlAgent *agent = &crowd->agents.items[crowd->listed.items[i]];
        int way = goes_forward(agent, link);
        if (agent->on_link) {
            traffic.riders[way]++;
        } else {
            traffic.longest_wait[way] = float_max(traffic.longest_wait[way], agent->waited);
            traffic.is_overdue[way] |= agent->waited > LONGEST_TURN + 2 * crossing_time(agent, link);
        }
    }
    return traffic;
}

static bool may_go(const Traffic *traffic, const ProwlLink *link, int way) {
    if (traffic->riders[!way] > 0 || (link->crossing.capacity > 0 && traffic->riders[way] >= link->crossing.capacity))
        return false;
    bool others_are_first = way ? traffic->longest_wait[0] > traffic->longest_wait[1]
                                : traffic->longest_wait[1] >= traffic->longest_wait[0];
    return !others_are_first || (traffic->riders[way] > 0 && !traffic->is_overdue[!way]);
}

// Those whom the game holds on a link with room for several, such as a lift, may stand together.
static bool has_headroom(const ProwlCrowd *crowd, const ProwlAgent *agent, const ProwlLink *link) {
    for (int32_t i = 0; i < crowd->listed.count; i++) {
        const ProwlAgent *other = &crowd->agents.items[crowd->listed.items[i]];
        if (other->on_link && !(other->crossing.is_held && link->crossing.capacity > 1) &&
            prowl_point_distance(other->place.point, agent->place.point) < (double)agent->radius + other->radius) {
            return false;
        }
    }
    return true;
}

// Everybody starts counting afresh, so that a turn lasts long enough to be worth the change.
static void begin_turn(ProwlCrowd *crowd, const ProwlLink *link, int way) {
    for (int32_t i = 0; i < crowd->listed.count; i++) {
        ProwlAgent *agent = &crowd->agents.items[crowd->listed.items[i]];
        agent->waited = goes_forward(agent, link) == way ? 0 : (float)PROWL_LONGEST_STEP;
    }
}

// `listed` holds those on the link and at its ends.
static void serve_link(ProwlCrowd *crowd, const ProwlLink *link) {
    Traffic traffic = link ? count_traffic(crowd, link) : (Traffic){{0, 0}};
    for (int32_t i = 0; i < crowd->listed.count; i++) {
        ProwlAgent *agent = &crowd->agents.items[crowd->listed.items[i]];
        if (agent->on_link) continue;
        int way = link && goes_forward(agent, link);
        agent->wants_plan |= !link;
        agent->waits_at_link = link && !may_go(&traffic, link, way);
        double reach = prowl_max(0.5 * agent->radius, agent->speed * crowd->step_seconds);
        if (link && !agent->waits_at_link && prowl_distance(prowl_agent_centre(agent), agent->corner.at) <= reach &&
            has_headroom(crowd, agent, link)) {
            enter_link(agent, link);
            if (traffic.riders[way]++ == 0) begin_turn(crowd, link, way);
        }
        agent->is_queued = agent->waits_at_link || agent->passage.phase == PROWL_PASSAGE_WAITING;
        if (agent->is_queued) agent->convoy_rank = 0;
        prowl_crowd_touch(crowd, agent);
    }
}

bool prowl_crowd_board_links(ProwlCrowd *crowd) {
    ProwlHeap *by_link = &crowd->heap;
    by_link->count = 0;
    PROWL_EACH_MARKED (crowd, i, PROWL_IS_ON_LINK | PROWL_WANTS_LINK) {
        const ProwlAgent *agent = &crowd->agents.items[i];
        if (!agent->on_link && !(agent->corner.starts_link && prowl_agent_has_route(agent))) continue;
        // The index breaks ties, so that the order does not depend on how links are numbered.
        if (!prowl_heap_push(by_link, (double)link_of(agent).slot * PROWL_MAX_MEMBERS + i, i)) return false;
    }
    if (!prowl_array_reserve(&crowd->listed, by_link->count)) return false;
    while (by_link->count > 0) {
        ProwlHandle link = link_of(&crowd->agents.items[by_link->items[0].item]);
        crowd->listed.count = 0;
        while (by_link->count > 0 && prowl_same_handle(link_of(&crowd->agents.items[by_link->items[0].item]), link)) {
            crowd->listed.items[crowd->listed.count++] = prowl_heap_pop(by_link).item;
        }
        serve_link(crowd, usable_link(crowd->zone, link));
    }
    return true;
}

static void leave_link(const ProwlCrowd *crowd, ProwlAgent *agent) {
    vec2s forward = offset_direction(offset_between(prowl_agent_centre(agent), prowl_ground(agent->crossing.end)));
    agent->place.point = agent->crossing.end;
    agent->on_link = false;
    prowl_agent_raise(agent, PROWL_EVENT_LINK_LEFT);
    agent->velocity = offset_limited(agent->velocity, 0.5F * agent->speed);
    agent->climb = agent->stall = 0;
    prowl_agent_find_ground(crowd, agent, forward);
    if (!prowl_agent_is_bound(agent)) return;
    prowl_route_head_for(agent, agent->waypoint);
    prowl_passage_reset(agent);
    agent->least_remaining = agent->remaining;
}

void prowl_agent_cross_link(const ProwlCrowd *crowd, ProwlAgent *agent, double seconds) {
    ProwlLinkProgress *crossing = &agent->crossing;
    if (crossing->is_held) return;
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

double prowl_agent_link_progress(const ProwlCrowd *crowd, ProwlHandle handle) {
    const ProwlLinkProgress *crossing = &prowl_crowd_agent(crowd, handle)->crossing;
    return prowl_clamp(1 - crossing->seconds_left / crossing->seconds, 0, 1);
}

ProwlStatus prowl_agent_hold_link(ProwlCrowd *crowd, ProwlHandle handle, bool is_held) {
    ProwlAgent *agent = prowl_crowd_agent(crowd, handle);
    if (!agent->on_link) return PROWL_BAD_ARGUMENT;
    agent->crossing.is_held = is_held;
    agent->velocity = offset_zero();
    agent->climb = 0;
    prowl_crowd_touch(crowd, agent);
    return PROWL_OK;
}

ProwlStatus prowl_agent_finish_link(ProwlCrowd *crowd, ProwlHandle handle) {
    ProwlAgent *agent = prowl_crowd_agent(crowd, handle);
    if (!agent->on_link) return PROWL_BAD_ARGUMENT;
    if (!prowl_profile_refresh(crowd, agent->profile)) return PROWL_OUT_OF_MEMORY;
    leave_link(crowd, agent);
    prowl_crowd_touch(crowd, agent);
    return PROWL_OK;
}
