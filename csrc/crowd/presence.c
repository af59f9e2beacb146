// What an agent shows of itself. It follows from the agent alone, so it is never saved.
#include "crowd/rank.h"

// Seconds without progress that count as stalled, and seconds of delay: that count as a jam, and after which it
// looks for a way round.
static const float STALLED_AFTER = 0.13F, HELD_UP_AFTER = 1.2F, BYPASS_AFTER = 2.2F;

static uint32_t flags_of(const ProwlAgent *agent) {
    return prowl_agent_is_fixed(agent) * PROWL_PRESENCE_FIXED | agent->on_link * PROWL_PRESENCE_GHOST |
           (agent->activity != PROWL_RESTING && !agent->is_queued && agent->footing == PROWL_ON_GROUND) *
               PROWL_PRESENCE_TRAVELLING |
           (agent->stall > STALLED_AFTER) * PROWL_PRESENCE_STALLED |
           (agent->state == PROWL_AGENT_STUCK) * PROWL_PRESENCE_STUCK |
           (agent->delay > HELD_UP_AFTER) * PROWL_PRESENCE_HELD_UP | agent->is_queued * PROWL_PRESENCE_QUEUED |
           prowl_agent_is_cut_off(agent) * PROWL_PRESENCE_CUT_OFF |
           (agent->activity == PROWL_RETREATING) * PROWL_PRESENCE_RETREATING |
           prowl_agent_is_settled(agent) * PROWL_PRESENCE_SETTLED | agent->is_shuffling * PROWL_PRESENCE_SHUFFLING |
           (agent->order.kind == PROWL_ORDER_PURSUE) * PROWL_PRESENCE_PURSUING;
}

static ProwlMarks marks_of(const ProwlCrowd *crowd, const ProwlAgent *agent) {
    bool stands = agent->place.triangle != PROWL_NONE;
    bool wants_bypass = agent->delay > BYPASS_AFTER && agent->activity == PROWL_TRAVELLING && stands &&
                        !agent->wants_plan && agent->route_stage == PROWL_ROUTE_FINAL && !agent->corner.is_last &&
                        agent->order.kind != PROWL_ORDER_FLEE;
    ProwlMarks tracks = (agent->order.other.generation != 0) * PROWL_IS_TRACKING;
    if (prowl_agent_has_leader(agent))
        tracks = agent->activity == PROWL_TRAVELLING && stands ? PROWL_IS_KEEPING_UP : PROWL_IS_TRACKING;
    ProwlMarks wants = agent->route_stage != PROWL_ROUTE_FINAL ? PROWL_WANTS_REFINING : 0;
    if (agent->wants_plan) {
        bool is_routeless = !prowl_agent_has_route(agent) || agent->route_stage == PROWL_ROUTE_BEGUN;
        wants = PROWL_WANTS_PLAN | (agent->wants_start ? PROWL_WANTS_START : is_routeless * PROWL_IS_ROUTELESS);
    }
    return (agent->events != 0) * PROWL_HAS_EVENTS | wants * stands | wants_bypass * PROWL_WANTS_BYPASS |
           (agent->wants_shortcut && stands) * PROWL_WANTS_SHORTCUT | tracks | agent->driven * PROWL_IS_DRIVEN |
           agent->is_yielding * PROWL_IS_YIELDING |
           (agent->passage.phase >= PROWL_PASSAGE_WAITING) * PROWL_HAS_PASSAGE | agent->on_link * PROWL_IS_ON_LINK |
           (crowd->zone->door_revision > 0 && (agent->door.ahead.generation | agent->door.behind.generation) != 0) *
               PROWL_HAS_DOOR;
}

static inline ProwlPresence presence_of(const ProwlAgent *agent, int32_t index) {
    return (ProwlPresence){
        .position = prowl_agent_centre(agent),
        .velocity = agent->driven ? agent->intent : agent->velocity,
        .height = (float)agent->place.point.height,
        .radius = agent->radius,
        .agent = index,
        .flags = flags_of(agent),
        .intent = agent->intent,
        .course = agent->course,
        .flow = agent->flow,
        .rank = prowl_rank_max(prowl_held_rank(agent, index), agent->borrowed_rank),
        .goal = prowl_ground(agent->goal),
        .leader = prowl_agent_has_leader(agent) ? agent->order.other.slot : PROWL_NONE,
        .gridlock = agent->gridlock,
    };
}

void prowl_agent_publish(const ProwlCrowd *crowd, int32_t index) {
    const ProwlAgent *agent = &crowd->agents.items[index];
    PROWL_ASSERT(prowl_agent_is_consistent(agent));
    crowd->presences.items[index] = presence_of(agent, index);
    // Many agents' marks share a cache line, and every write would take it from the other threads.
    ProwlMarks *marks = &crowd->marks.items[index];
    ProwlMarks fresh = (*marks & (PROWL_IS_AWAKE | PROWL_REQUESTS)) | marks_of(crowd, agent);
    if (*marks != fresh) *marks = fresh;
}

bool prowl_presences_are_current(const ProwlCrowd *crowd) {
    for (int32_t i = 0; i < crowd->agents.count; i++) {
        ProwlPresence fresh = presence_of(&crowd->agents.items[i], i);
        // NOLINTNEXTLINE(bugprone-suspicious-memory-comparison): it has no padding, and the very bits are meant
        if (memcmp(&fresh, &crowd->presences.items[i], sizeof fresh) != 0 ||
            (crowd->marks.items[i] & ~(ProwlMarks)(PROWL_IS_AWAKE | PROWL_REQUESTS)) !=
                marks_of(crowd, &crowd->agents.items[i]))
            return false;
    }
    return true;
}
