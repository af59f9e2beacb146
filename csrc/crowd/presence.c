// What an agent shows of itself. It follows from the agent alone, so it is never saved.
#include "crowd/rank.h"

// Seconds without progress that count as stalled, and seconds of delay that count as a jam.
static const float STALLED_AFTER = 0.13F, HELD_UP_AFTER = 1.2F;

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

static float to_mouth(const ProwlAgent *agent) {
    if (prowl_is_boarding(agent)) return float_max(agent->remaining - agent->corner.beyond, 1e-3F * agent->radius);
    if (agent->passage.phase != PROWL_PASSAGE_GRANTED) return 0;
    float left = agent->remaining - agent->passage.entry;
    return left > -2 * agent->radius ? left : 0;
}

// Many agents' marks share a cache line, and every write would take it from the other threads.
static void set_mark(bool *mark, bool value) {
    if (*mark != value) *mark = value;
}

void prowl_agent_publish(const ProwlCrowd *crowd, int32_t index) {
    const ProwlAgent *agent = &crowd->agents.items[index];
    PROWL_ASSERT(prowl_agent_is_consistent(agent));
    ProwlVector spot = prowl_agent_spot(agent);
    uint32_t flags = flags_of(agent);
    crowd->presences.items[index] = (ProwlPresence){
        .position = spot,
        .velocity = agent->driven ? agent->intent : agent->velocity,
        .intent = agent->intent,
        .course = agent->course,
        .flow = agent->flow,
        .goal = offset_between(spot, prowl_ground(agent->goal)),
        .rank = prowl_rank_max(prowl_held_rank(agent, index), agent->borrowed_rank),
        .height = (float)agent->place.point.height,
        .radius = agent->radius,
        .to_mouth = to_mouth(agent),
        .gridlock = agent->gridlock,
        .agent = index,
        .flags = flags,
    };
    ProwlMarks *marks = &crowd->marks.items[index];
    set_mark(&marks->has_events, agent->events != 0);
    set_mark(&marks->wants_plan, agent->wants_plan && agent->place.triangle != PROWL_NONE);
    set_mark(&marks->is_yielding, agent->is_yielding);
    set_mark(&marks->has_passage, agent->passage.phase >= PROWL_PASSAGE_WAITING);
    set_mark(&marks->wants_shortcut, agent->wants_shortcut && agent->place.triangle != PROWL_NONE);
    if (crowd->zone->door_count > 0 || marks->has_door)
        set_mark(&marks->has_door, agent->door.ahead.generation != 0 || agent->door.behind.generation != 0);
    set_mark(&marks->on_link, agent->on_link);
    set_mark(&marks->wants_bypass, (flags & PROWL_PRESENCE_HELD_UP) && agent->activity == PROWL_TRAVELLING &&
                                       agent->place.triangle != PROWL_NONE && !agent->wants_plan &&
                                       !agent->corner.is_last && agent->order.kind != PROWL_ORDER_FLEE);
    set_mark(&marks->is_tracking, prowl_agent_has_leader(agent) || agent->order.other.generation != 0);
    set_mark(&marks->is_driven, agent->driven);
}
