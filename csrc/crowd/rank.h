// The right of way. Of any two agents exactly one goes first, and both can tell which from their presences.
// - Among those who go the same way, the one in front goes first.
// - Otherwise the higher rank does. At first that is the one nearer its goal, who then gets nearer still.
// - An agent takes on the best rank of those it walks behind, so a doorway serves one whole stream and then the other.
// - One who has been kept waiting makes a claim that outbids the stream against it.
// - One who gives way borrows the other's rank, a little less each time, to make those behind it give way too.
#ifndef PROWL_CROWD_RANK_H
#define PROWL_CROWD_RANK_H

#include "crowd/crowd.h"

// From the highest bit down, a rank holds: being fixed, the priority, the standing, the claim, how little of the route
// is left, the agent's index, and how many more times the rank may be lent.
enum {
    PROWL_RANK_PRIORITY_SHIFT = 55,
    PROWL_RANK_STANDING_SHIFT = 52,
    PROWL_RANK_CLAIM_SHIFT = 44,
    PROWL_RANK_NEARNESS_SHIFT = 26,
    PROWL_RANK_INDEX_SHIFT = 6,
    PROWL_RANK_LOANS = 63,
    PROWL_HIGHEST_CLAIM = 255,
};

// For how many seconds of free walking an agent keeps a rank that it took on or claimed.
#define PROWL_CONVOY_TIME 3.0F

typedef enum {
    PROWL_STANDING_RESTING,
    PROWL_STANDING_RETURNING, // or parting from an overlap
    PROWL_STANDING_FOLLOWING, // so that followers never hem their leader in
    PROWL_STANDING_TRAVELLING,
    PROWL_STANDING_ENTERING, // a link, or a one-lane passage that it has been granted
    PROWL_STANDING_PASSING,  // through that passage
    PROWL_STANDING_STEERED,
} ProwlStanding;

static inline ProwlStanding prowl_rank_standing(uint64_t rank) {
    return (ProwlStanding)(rank >> PROWL_RANK_STANDING_SHIFT & 7);
}

static inline bool prowl_rank_has_passage(uint64_t rank) {
    return prowl_rank_standing(rank) == PROWL_STANDING_ENTERING || prowl_rank_standing(rank) == PROWL_STANDING_PASSING;
}

static inline bool prowl_rank_is_borrowed(uint64_t rank) { return (rank & PROWL_RANK_LOANS) != PROWL_RANK_LOANS; }

// Whether two ranks are alike in all that the user decides.
static inline bool prowl_ranks_are_peers(uint64_t a, uint64_t b) { return (a ^ b) >> PROWL_RANK_STANDING_SHIFT == 0; }

static inline bool prowl_agent_is_fixed(const ProwlAgent *agent) {
    return !agent->pushable || !agent->avoid || agent->speed == 0 || agent->driven || agent->footing != PROWL_ON_GROUND;
}

static inline ProwlStanding prowl_agent_standing(const ProwlAgent *agent) {
    if (agent->activity == PROWL_TRAVELLING && !agent->is_queued) {
        if (prowl_is_boarding(agent)) return PROWL_STANDING_ENTERING;
        if (agent->order.kind == PROWL_ORDER_FOLLOW) return PROWL_STANDING_FOLLOWING;
        if (agent->passage.phase != PROWL_PASSAGE_GRANTED) return PROWL_STANDING_TRAVELLING;
        return prowl_is_in_passage(agent) ? PROWL_STANDING_PASSING : PROWL_STANDING_ENTERING;
    }
    if (agent->activity == PROWL_STEERED) return PROWL_STANDING_STEERED;
    bool is_still = (agent->activity == PROWL_RESTING || agent->is_queued) && offset_is_zero(agent->intent);
    return is_still ? PROWL_STANDING_RESTING : PROWL_STANDING_RETURNING;
}

static inline uint64_t prowl_own_rank(const ProwlAgent *agent, int32_t index) {
    ProwlStanding standing = prowl_agent_standing(agent);
    float left = agent->remaining;
    if (standing == PROWL_STANDING_ENTERING)
        left -= prowl_is_boarding(agent) ? agent->corner.beyond : agent->passage.entry;
    if (standing == PROWL_STANDING_PASSING) left = float_max(left - agent->passage.exit + 2 * agent->radius, 0);
    uint32_t remaining; // positive floats are in the order of their bits
    memcpy(&remaining, &left, sizeof remaining);
    return (uint64_t)prowl_agent_is_fixed(agent) << 63 |
           (uint64_t)(agent->priority + PROWL_MAX_PRIORITY) << PROWL_RANK_PRIORITY_SHIFT |
           (uint64_t)standing << PROWL_RANK_STANDING_SHIFT |
           (uint64_t)(~remaining >> 13 & 0x3ffff) << PROWL_RANK_NEARNESS_SHIFT |
           (uint64_t)(PROWL_MAX_MEMBERS - 1 - index) << PROWL_RANK_INDEX_SHIFT | PROWL_RANK_LOANS;
}

// About how much of its route the rank's first holder had left.
static inline float prowl_rank_remaining(uint64_t rank) {
    uint32_t bits = (uint32_t)(~rank >> PROWL_RANK_NEARNESS_SHIFT & 0x3ffff) << 13;
    float remaining;
    memcpy(&remaining, &bits, sizeof remaining);
    return remaining;
}

static inline uint64_t prowl_rank_max(uint64_t a, uint64_t b) { return a > b ? a : b; }

// Its rank without what it has borrowed.
static inline uint64_t prowl_held_rank(const ProwlAgent *agent, int32_t index) {
    uint64_t taken = agent->activity == PROWL_RETREATING ? agent->yield.rank : agent->convoy_rank;
    return prowl_rank_max(prowl_own_rank(agent, index), taken);
}

// `own`, with a claim one higher than that of `rival`.
static inline uint64_t prowl_rank_outbidding(uint64_t own, uint64_t rival) {
    uint64_t claim = rival >> PROWL_RANK_CLAIM_SHIFT & PROWL_HIGHEST_CLAIM;
    uint64_t unclaimed = own & ~((uint64_t)PROWL_HIGHEST_CLAIM << PROWL_RANK_CLAIM_SHIFT);
    return unclaimed | (claim + (claim < PROWL_HIGHEST_CLAIM)) << PROWL_RANK_CLAIM_SHIFT;
}

// Loosely: those who converge on a door from either side of it count.
static inline bool prowl_same_stream(const ProwlPresence *a, const ProwlPresence *b) {
    return glms_vec2_dot(a->flow, b->flow) > 0.3F && glms_vec2_dot(a->course, b->course) > -0.3F;
}

// Whether `other`, who lies along `toward`, goes before `self`.
static inline bool prowl_goes_first(const ProwlPresence *other, const ProwlPresence *self, vec2s toward) {
    bool is_lent = prowl_rank_is_borrowed(prowl_rank_max(other->rank, self->rank));
    bool by_place = other->rank == self->rank ||
                    (!is_lent && prowl_rank_standing(self->rank) != PROWL_STANDING_ENTERING &&
                     (other->rank ^ self->rank) >> PROWL_RANK_CLAIM_SHIFT == 0 && prowl_same_stream(self, other));
    if (!by_place) return other->rank > self->rank;
    // For two who head for one position, this is positive when the other is nearer to it.
    float lead = glms_vec2_dot(glms_vec2_add(self->course, other->course), toward);
    return lead != 0 ? lead > 0 : other->agent < self->agent;
}

#endif
