// A crowd's update, phase by phase. Only the agents' steps run on several threads.
#include "crowd/crowd.h"

enum { AGENTS_A_BATCH = 128, EVENT_KINDS = PROWL_EVENT_UNREACHABLE + 1 };

// A shorter step would lose its precision in dividing by the time.
static const double SHORTEST_STEP = 1e-6;

static bool hand_over_events(ProwlCrowd *crowd, ProwlAgent *agent) {
    if (!prowl_array_reserve(&crowd->events, (int64_t)crowd->events.count + EVENT_KINDS)) return false;
    for (int kind = 0; kind < EVENT_KINDS; kind++) {
        if (!(agent->events >> kind & 1)) continue;
        ProwlHandle link = kind <= PROWL_EVENT_LINK_LEFT ? agent->crossing.link : (ProwlHandle){0};
        crowd->events.items[crowd->events.count++] = (ProwlCrowdEvent){(ProwlCrowdEventKind)kind, agent->handle, link};
    }
    agent->events = 0;
    return true;
}

static bool collect_events(ProwlCrowd *crowd) {
    for (int32_t i = 0; i < crowd->marks.count; i++) {
        if (!crowd->marks.items[i].has_events) continue;
        if (!hand_over_events(crowd, &crowd->agents.items[i])) return false;
        crowd->marks.items[i].has_events = false;
    }
    return true;
}

static void track_others(ProwlCrowd *crowd) {
    for (int32_t i = 0; i < crowd->marks.count; i++) {
        if (crowd->marks.items[i].is_tracking) prowl_agent_track(crowd, &crowd->agents.items[i]);
    }
}

typedef struct {
    const ProwlCrowd *crowd;
    float seconds;
} Stepping;

static void step_batch(void *context, int32_t first, int32_t last, int thread) {
    const Stepping *stepping = context;
    (void)thread;
    for (int32_t i = first; i < last; i++) {
        if (stepping->crowd->marks.items[i].is_awake) prowl_agent_step(stepping->crowd, i, stepping->seconds);
    }
}

static void step_agents(ProwlCrowd *crowd, double seconds) {
    Stepping stepping = {crowd, (float)seconds};
    prowl_pool_run(crowd->pool, crowd->agents.count, AGENTS_A_BATCH, step_batch, &stepping);
    crowd->neighbours.is_current = false;
}

// Gives whether anybody is awake.
static bool wake_nudged(ProwlCrowd *crowd) {
    bool any = false;
    for (ProwlMarks *marks = crowd->marks.items, *end = marks + crowd->marks.count; marks < end; marks++) {
        if (atomic_load_explicit(&marks->is_nudged, memory_order_relaxed)) {
            atomic_store_explicit(&marks->is_nudged, false, memory_order_relaxed);
            marks->is_awake = true;
        }
        any |= marks->is_awake;
    }
    return any;
}

static bool take_step(ProwlCrowd *crowd, double seconds) {
    crowd->steps++;
    if (crowd->is_still || crowd->agents.count == 0) return true;
    if (!prowl_crowd_sort(crowd)) return false;
    step_agents(crowd, seconds);
    track_others(crowd);
    crowd->is_still = !wake_nudged(crowd);
    return collect_events(crowd);
}

static bool prepare_agents(ProwlCrowd *crowd) {
    if (crowd->is_still) return true;
    track_others(crowd);
    return prowl_crowd_plan(crowd) && collect_events(crowd);
}

ProwlStatus prowl_crowd_update(ProwlCrowd *crowd, double seconds) {
    if (!(seconds >= 0)) return PROWL_BAD_ARGUMENT;
    seconds = prowl_min(seconds, PROWL_LONGEST_UPDATE);
    int steps = seconds < SHORTEST_STEP ? 0 : (int)ceil(seconds / PROWL_LONGEST_STEP);
    crowd->events.count = 0;
    bool succeeded = prowl_crowd_follow_zone(crowd) && prepare_agents(crowd);
    for (int step = 0; succeeded && step < steps; step++) {
        succeeded = (step == 0 || crowd->is_still || prowl_crowd_plan(crowd)) && take_step(crowd, seconds / steps);
    }
    if (!succeeded) crowd->is_still = false;
    return succeeded ? PROWL_OK : PROWL_OUT_OF_MEMORY;
}
