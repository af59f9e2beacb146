// Agents at arm's length. None may close more than half the gap to another in a step, so none ever overlaps another.
// That alone would jam, so whoever is in the way of a higher rank makes room, and borrows that rank to make others do
// the same. The highest rank in a jam therefore always gets through.
#include "crowd/step.h"

#include "base/angle.h"

enum { MOST_FOUND = 48 };

// As shares of two radii: the gap at which it starts to make room, the gap at which it does so at full speed, and
// the overlap that is too slight to mind.
static const float NOTICE = 0.5F, CLOSE = 0.15F, SLIGHT = 0.005F;
// The share of its speed at which it leaves an overlap.
static const float PARTING = 0.5F;

typedef struct {
    const ProwlPresence *other;
    vec2s normal; // toward the other
    float gap, reach;
} Contact;

bool prowl_reaches_floor(const ProwlStride *step, const ProwlPresence *other, float apart) {
    const ProwlAgent *agent = step->agent;
    float distance = glms_vec2_norm(offset_between(prowl_agent_spot(agent), other->position));
    if (apart > 2 * distance + agent->radius + other->radius) return false;
    ProwlWalk walk = prowl_mesh_walk(step->mesh, agent->place, other->position, NULL, NULL);
    double unwalked = prowl_distance(prowl_ground(walk.end.point), other->position);
    return fabs(walk.end.point.height - other->height) <= 0.5 * (apart + prowl_min(unwalked, agent->radius));
}

// For two on the very same spot: opposite directions, which differ from pair to pair.
static vec2s tie_break(int32_t own, int32_t other) {
    uint64_t pair = own < other ? (uint64_t)own << 32 | (uint32_t)other : (uint64_t)other << 32 | (uint32_t)own;
    ProwlVector direction = prowl_direction((double)(prowl_mix(pair) >> 48) * (PROWL_PI / 32768));
    return glms_vec2_scale(offset_of((float)direction.x, (float)direction.y), own < other ? 1.0F : -1.0F);
}

// Keeps the nearest.
static int find_contacts(const ProwlStride *step, Contact *contacts) {
    const ProwlAgent *agent = step->agent;
    const ProwlNeighbours *neighbours = &step->crowd->neighbours;
    float stride = 2 * agent->speed * step->seconds;
    ProwlVicinity vicinity = {prowl_agent_spot(agent), agent->radius + float_max(NOTICE * agent->radius, stride),
                              1 + NOTICE, prowl_step_sample(step)};
    int32_t found[MOST_FOUND];
    int32_t found_count = prowl_neighbours_find(neighbours, &vicinity, found, MOST_FOUND);
    int count = 0;
    for (int32_t i = 0; i < found_count; i++) {
        const ProwlPresence *other = &neighbours->sorted.items[found[i]];
        if (!prowl_concerns(step, other)) continue;
        vec2s offset = offset_between(vicinity.centre, other->position);
        float distance = glms_vec2_norm(offset), reach = agent->radius + other->radius;
        int slot = count;
        if (count == PROWL_MAX_CONTACTS) {
            slot = 0;
            for (int j = 1; j < count; j++) slot = contacts[j].gap > contacts[slot].gap ? j : slot;
            if (contacts[slot].gap <= distance - reach) continue;
        } else {
            count++;
        }
        vec2s normal =
            distance > 1e-6F * reach ? glms_vec2_scale(offset, 1 / distance) : tie_break(step->index, other->agent);
        contacts[slot] = (Contact){other, normal, distance - reach, reach};
    }
    return count;
}

// Whether one who means to go at `intent` would run into somebody who lies along `normal` from it.
static bool presses(const Contact *contact, vec2s intent, vec2s normal) {
    if (contact->gap >= NOTICE * contact->reach || glms_vec2_dot(intent, normal) <= 0) return false;
    float aside = glms_vec2_cross(intent, normal) * (contact->gap + contact->reach);
    return aside * aside < 1.1F * contact->reach * contact->reach * glms_vec2_norm2(intent);
}

static ProwlStanding standing_of(uint64_t rank) { return (ProwlStanding)(rank >> PROWL_RANK_STANDING_SHIFT & 7); }

static void give_way(ProwlStride *step, const Contact *contact) {
    ProwlAgent *agent = step->agent;
    const ProwlPresence *other = contact->other;
    vec2s away = glms_vec2_negate(contact->normal);
    if (!presses(contact, other->intent, away)) return;
    bool is_settled = agent->state == PROWL_AGENT_ARRIVED || agent->state == PROWL_AGENT_UNREACHABLE;
    bool is_own_rank = (other->rank & PROWL_RANK_LOANS) == PROWL_RANK_LOANS;
    if (is_settled && is_own_rank && prowl_shares_goal(agent, other)) return;
    float closeness = float_min((NOTICE - contact->gap / contact->reach) / (NOTICE - CLOSE), 1);
    float needed = float_min(glms_vec2_dot(other->intent, away), agent->speed) * closeness;
    float lacking = needed - glms_vec2_dot(step->wish, away);
    if (lacking <= 0) return;
    vec2s aside = offset_direction(offset_left_of(other->intent));
    float side = glms_vec2_dot(aside, away) >= 0 ? 1.0F : -1.0F;
    step->wish = offset_add_scaled(offset_add_scaled(step->wish, away, lacking), aside, side * needed);
    if (!agent->is_displaced && agent->activity == PROWL_RESTING) {
        bool by_returner = standing_of(other->rank) <= PROWL_STANDING_RETURNING;
        agent->shoves = by_returner ? (uint8_t)(agent->shoves + (agent->shoves < UINT8_MAX)) : 0;
        agent->is_displaced = true;
    }
    step->gave_way = true;
    if ((other->rank & PROWL_RANK_LOANS) > 0 && other->rank > agent->borrowed_rank) {
        agent->borrowed_rank = other->rank - 1;
    }
}

// Notes who is in its own way, and wakes those who should make room.
static void press_on(ProwlStride *step, const Contact *contact) {
    const ProwlAgent *agent = step->agent;
    const ProwlPresence *other = contact->other;
    bool overlaps = contact->gap < -SLIGHT * contact->reach;
    if (!overlaps && !presses(contact, agent->intent, contact->normal)) return;
    bool is_travelling = other->flags & PROWL_PRESENCE_TRAVELLING;
    if (!is_travelling) {
        atomic_store_explicit(&step->crowd->marks.items[other->agent].is_nudged, true, memory_order_relaxed);
    }
    bool yields = other->rank < step->rank && !(other->flags & PROWL_PRESENCE_FIXED);
    step->is_pushing |= yields;
    step->is_queuing |= is_travelling && !yields;
    if (is_travelling || !prowl_agent_is_bound(agent)) return;
    vec2s to_target = offset_between(other->position, prowl_ground(prowl_agent_target(agent)));
    bool holds_goal = !yields && glms_vec2_norm2(to_target) < contact->reach * contact->reach;
    step->meets_mate |= holds_goal || ((other->flags & PROWL_PRESENCE_SETTLED) && prowl_shares_goal(agent, other));
}

void prowl_feel_contacts(ProwlStride *step) {
    ProwlAgent *agent = step->agent;
    Contact contacts[PROWL_MAX_CONTACTS];
    int count = find_contacts(step, contacts), overlaps = 0;
    vec2s parting = offset_zero();
    for (const Contact *contact = contacts; contact < contacts + count; contact++) {
        press_on(step, contact);
        if (!agent->avoid || !agent->pushable) continue;
        if (contact->other->rank > step->rank) give_way(step, contact);
        if (contact->gap >= -SLIGHT * contact->reach) continue;
        overlaps++;
        parting = offset_add_scaled(parting, contact->normal, 2 * contact->gap / contact->reach - 0.2F);
    }
    if (overlaps > 0) {
        step->is_overlapping = true;
        step->wish = offset_add_scaled(step->wish, offset_limited(parting, 1), PARTING * agent->speed);
    }
    float per_gap = 0.5F / step->seconds;
    for (const Contact *contact = contacts; agent->avoid && contact < contacts + count; contact++) {
        // In a heap, any move deepens some overlap.
        if (overlaps > 2 && contact->gap < -SLIGHT * contact->reach) continue;
        step->limits[step->limit_count++] = (ProwlLimit){contact->normal, float_max(contact->gap, 0) * per_gap};
    }
}

// Each limit that is broken moves the answer onto its line, within the limits before it.
vec2s prowl_obey_limits(const ProwlLimit *limits, int count, vec2s velocity) {
    vec2s answer = velocity;
    for (int i = 0; i < count; i++) {
        if (glms_vec2_dot(answer, limits[i].normal) <= limits[i].most) continue;
        vec2s base = glms_vec2_scale(limits[i].normal, limits[i].most), along = offset_left_of(limits[i].normal);
        float low = -INFINITY, high = INFINITY;
        for (int j = 0; j < i; j++) {
            float rate = glms_vec2_dot(along, limits[j].normal);
            float slack = limits[j].most - glms_vec2_dot(base, limits[j].normal);
            if (rate > 1e-5F) high = float_min(high, slack / rate);
            if (rate < -1e-5F) low = float_max(low, slack / rate);
        }
        if (low > high) return offset_zero(); // only by rounding
        answer = offset_add_scaled(base, along, float_clamp(glms_vec2_dot(velocity, along), low, high));
    }
    return answer;
}
