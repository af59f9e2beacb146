// A crowd's update, phase by phase. Only the agents' steps run on several threads.
#include "crowd/crowd.h"

#include "base/clock.h"

enum {
    AGENTS_A_BATCH = 256,
    FITS_THE_CACHE = 1024,
    STEPS_BETWEEN_ARRANGING = 64,
};

// A shorter step would lose its precision in dividing by the time.
static const double SHORTEST_STEP = 1e-6;

// The order in which the events of one step can have happened. Those of doors are sent as they happen.
static const ProwlCrowdEventKind EVENT_ORDER[] = {
    PROWL_EVENT_FREED,   PROWL_EVENT_CUT_OFF,     PROWL_EVENT_LINK_ENTERED, PROWL_EVENT_LINK_LEFT, PROWL_EVENT_STUCK,
    PROWL_EVENT_ARRIVED, PROWL_EVENT_UNREACHABLE, PROWL_EVENT_TRAPPED,      PROWL_EVENT_STRANDED};

static bool hand_over_events(ProwlCrowd *crowd, ProwlAgent *agent) {
    if (!prowl_array_reserve(&crowd->events, (int64_t)crowd->events.count + PROWL_COUNT(EVENT_ORDER))) return false;
    for (int i = 0; i < PROWL_COUNT(EVENT_ORDER); i++) {
        ProwlCrowdEventKind kind = EVENT_ORDER[i];
        if (!(agent->events >> kind & 1)) continue;
        ProwlHandle member = kind <= PROWL_EVENT_LINK_LEFT ? agent->crossing.link : (ProwlHandle){0};
        crowd->events.items[crowd->events.count++] = (ProwlCrowdEvent){kind, agent->handle, member};
    }
    agent->events = 0;
    return true;
}

static bool collect_events(ProwlCrowd *crowd) {
    PROWL_EACH_MARKED (crowd, i, PROWL_HAS_EVENTS) {
        if (!hand_over_events(crowd, &crowd->agents.items[i])) return false;
        crowd->marks.items[i] &= ~(ProwlMarks)PROWL_HAS_EVENTS;
    }
    return true;
}

typedef struct {
    const ProwlCrowd *crowd;
    float seconds;
} Stepping;

static void step_batch(void *context, int32_t first, int32_t last, int thread) {
    const Stepping *stepping = (const Stepping *)context;
    (void)thread;
    prowl_agents_step(stepping->crowd, first, last, stepping->seconds);
}

// Now and then a large crowd is laid out in the order of its agents' places, so that each finds its neighbours and its
// part of the mesh in the cache.
static bool arrange_agents(ProwlCrowd *crowd) {
    if (crowd->agents.count <= FITS_THE_CACHE || crowd->steps % STEPS_BETWEEN_ARRANGING != 1) return true;
    if (!prowl_crowd_sort(crowd)) return false;
    int32_t *order = crowd->neighbours.order.items;
    ProwlAgent *agents = crowd->agents.items;
    ProwlMarks *marks = crowd->marks.items;
    for (int32_t start = 0; start < crowd->agents.count; start++) {
        if (order[start] == start) continue;
        ProwlAgent held = agents[start];
        ProwlMarks held_marks = marks[start];
        for (int32_t to = start, from = order[to]; from != to; to = from, from = order[to]) {
            agents[to] = from == start ? held : agents[from];
            marks[to] = from == start ? held_marks : marks[from];
            order[to] = to;
            crowd->roster.slots.items[agents[to].handle.slot].index = to;
            prowl_agent_publish(crowd, to);
        }
    }
    crowd->is_sorted = false;
    return true;
}

static void step_agents(ProwlCrowd *crowd, double seconds) {
    Stepping stepping = {crowd, (float)seconds};
    memcpy(crowd->snapshot.items, crowd->presences.items, (size_t)crowd->agents.count * sizeof(ProwlPresence));
    prowl_pool_run(crowd->pool, crowd->agents.count, AGENTS_A_BATCH, step_batch, &stepping);
    crowd->is_sorted = false;
}

static void trade_places(ProwlCrowd *crowd) {
    PROWL_EACH_MARKED (crowd, i, PROWL_WANTS_TRADE) {
        ProwlAgent *agent = &crowd->agents.items[i];
        prowl_agent_trade_places(crowd, agent, &crowd->agents.items[agent->trades_with]);
    }
}

// Wakes those who were nudged, and drops the step's requests. Gives whether anybody is awake.
static bool end_step(ProwlCrowd *crowd) {
    int32_t awake = 0;
    ProwlMarks *marks = crowd->marks.items;
    bool *nudges = crowd->nudges.items;
    for (int32_t i = 0, count = crowd->marks.count; i < count; i++) {
        marks[i] = (marks[i] & ~(ProwlMarks)PROWL_REQUESTS) | nudges[i] * PROWL_IS_AWAKE;
        nudges[i] = false;
        awake += (int32_t)(marks[i] & PROWL_IS_AWAKE);
    }
    crowd->phases[PROWL_CROWD_STEERING_PHASE].count += awake;
    return awake > 0;
}

// The phases that follow the agents' steps, and settle what one agent alone may not.
static bool direct_traffic(ProwlCrowd *crowd) {
    trade_places(crowd);
    bool has_doors = crowd->zone->door_count > 0;
    bool has_memory = prowl_crowd_board_links(crowd) && prowl_crowd_grant_passages(crowd) &&
                      prowl_crowd_make_way(crowd) && collect_events(crowd) &&
                      (!has_doors || prowl_crowd_work_doors(crowd));
    prowl_crowd_track(crowd, PROWL_IS_TRACKING, 0);
    crowd->is_still = !end_step(crowd) && crowd->debt == 0 && !prowl_crowd_is_cutting(crowd);
    return has_memory && collect_events(crowd);
}

static bool take_step(ProwlCrowd *crowd, double seconds) {
    crowd->steps++;
    crowd->step_seconds = seconds;
    if (crowd->is_still || crowd->agents.count == 0) return true;
    PROWL_ASSERT(prowl_presences_are_current(crowd));
    double clock = prowl_clock();
    if (!arrange_agents(crowd) || !prowl_crowd_sort(crowd)) return false;
    clock = prowl_end_phase(&crowd->phases[PROWL_CROWD_NEIGHBOUR_PHASE], clock, crowd->agents.count);
    step_agents(crowd, seconds);
    clock = prowl_end_phase(&crowd->phases[PROWL_CROWD_STEERING_PHASE], clock, 0);
    bool has_memory = direct_traffic(crowd);
    prowl_end_phase(&crowd->phases[PROWL_CROWD_TRAFFIC_PHASE], clock, 0);
    return has_memory;
}

static bool plan_routes(ProwlCrowd *crowd) {
    if (crowd->is_still) return true;
    double clock = prowl_clock();
    bool has_memory = prowl_crowd_plan(crowd) && collect_events(crowd);
    prowl_end_phase(&crowd->phases[PROWL_CROWD_PLANNING_PHASE], clock, 0);
    return has_memory;
}

// Takes in what has changed since the last update: the zone, the driven agents, and those whom others keep up with.
static bool catch_up(ProwlCrowd *crowd, double seconds) {
    double clock = prowl_clock();
    if (!prowl_crowd_follow_zone(crowd)) return false;
    prowl_end_phase(&crowd->phases[PROWL_CROWD_ZONE_PHASE], clock, 0);
    if (crowd->is_still) return true;
    PROWL_EACH_MARKED (crowd, i, PROWL_IS_DRIVEN) {
        if (seconds > 0 && (crowd->marks.items[i] & PROWL_IS_AWAKE))
            prowl_driven_observe(crowd, &crowd->agents.items[i], seconds);
    }
    prowl_crowd_track(crowd, PROWL_IS_TRACKING, (float)seconds);
    return true;
}

ProwlStatus prowl_crowd_update(ProwlCrowd *crowd, double seconds) {
    if (!(seconds >= 0)) return PROWL_BAD_ARGUMENT;
    seconds = prowl_min(seconds, PROWL_LONGEST_UPDATE);
    int steps = seconds < SHORTEST_STEP ? 0 : (int)ceil(seconds / PROWL_LONGEST_STEP);
    crowd->events.count = 0;
    bool succeeded = catch_up(crowd, steps > 0 ? seconds : 0) && plan_routes(crowd);
    for (int step = 0; succeeded && step < steps; step++) {
        succeeded = (step == 0 || plan_routes(crowd)) && take_step(crowd, seconds / steps);
    }
    if (!succeeded) crowd->is_still = false;
    return succeeded ? PROWL_OK : PROWL_OUT_OF_MEMORY;
}
