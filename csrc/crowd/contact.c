// Agents at arm's length. None may close more than half the gap to another in a step, so none walks into another.
// That alone would jam, so whoever is in the way of one who goes first makes room; rank.h says who that is.
#include "crowd/step.h"

#include "base/angle.h"

// How many neighbours it looks at, and how many of those it minds. One that is larger than others touches more.
enum { USUALLY_FOUND = 48, MOST_FOUND = 384, USUAL_CONTACTS = 12 };

// As shares of two radii: the gap at which it starts to make room, the gap at which it does so at full speed, the gap
// that it leaves in a queue, and the overlap that is too slight to mind.
static const float NOTICE = PROWL_NOTICE, CLOSE = 0.25F, STANDOFF = 0.22F, SLIGHT = 0.005F;
// The gap, in the same measure, at which two who make no progress are wedged.
static const float WEDGED = 0.02F;
// Rigid discs lock into arches that no giving way undoes. So one whom backing off has not freed, and who has been
// wedged again for between so many seconds, may press into others by up to this share of two radii, which makes them
// part. A deeper overlap is a heap.
static const float SQUEEZE_FROM = 1, SQUEEZE_UNTIL = 2, SQUEEZE = 0.15F, HEAPED = 0.17F;
// It makes room this much faster than the other comes on, and steps aside at this share of that.
static const float COURTESY = 1.4F, SIDESTEP = 0.6F;
// How keenly it closes up in a queue: its speeds for each two radii of gap.
static const float KEENNESS = 1.35F;
// The share of its speed at which it leaves an overlap.
static const float PARTING = 0.5F;

typedef struct {
    const ProwlPresence *other;
    vec2s normal; // toward the other
    float gap, reach;
    bool goes_first, is_prey;
} Contact;

bool prowl_reaches_floor(const ProwlAgentStep *step, const ProwlPresence *other, float apart) {
    const ProwlAgent *agent = step->agent;
    float distance = glms_vec2_norm(offset_between(prowl_agent_centre(agent), other->position));
    if (apart > 2 * distance + agent->radius + other->radius) return false;
    ProwlWalk walk = prowl_mesh_walk(step->mesh, agent->place, other->position, NULL, NULL);
    double unwalked = prowl_distance(prowl_ground(walk.end.point), other->position);
    return fabs(walk.end.point.height - other->height) <= 0.5 * (apart + prowl_min(unwalked, agent->radius));
}

// For two on the very same position: opposite directions, which differ from pair to pair.
static vec2s tie_break(int32_t own, int32_t other) {
    uint64_t pair = own < other ? (uint64_t)own << 32 | (uint32_t)other : (uint64_t)other << 32 | (uint32_t)own;
    ProwlVector direction = prowl_direction((double)(prowl_mix(pair) >> 48) * (PROWL_PI / 32768));
    return glms_vec2_scale(offset_of((float)direction.x, (float)direction.y), own < other ? 1.0F : -1.0F);
}

// Nobody gives way to its own pursuer. Nor does a leader at rest to its followers, who would push it about for ever.
static bool is_target_of(const ProwlAgent *agent, const ProwlPresence *other) {
    if (other->leader == PROWL_NONE || other->leader != agent->handle.slot) return false;
    return (other->flags & PROWL_PRESENCE_PURSUING) ||
           (agent->activity == PROWL_RESTING && agent->order.kind != PROWL_ORDER_FOLLOW);
}

// An agent that keeps less than its radius from walls reaches through thin ones. In a passage it has no room to keep
// off those on the far side, so it ignores them, unless the wall ends so near that they are about to meet.
static bool is_behind_wall(const ProwlAgentStep *step, const ProwlPresence *other, float reach) {
    const ProwlCrowd *crowd = step->crowd;
    if (crowd->profiles.items[step->agent->profile].body.clearance + crowd->zone->inset >= 0.99 * step->agent->radius)
        return false;
    ProwlEdge wall = prowl_mesh_walk(step->mesh, step->agent->place, other->position, NULL, NULL).wall;
    if (wall == PROWL_NONE) return false;
    ProwlVector position = prowl_agent_centre(step->agent), start = prowl_edge_start(step->mesh, wall),
                end = prowl_edge_end(step->mesh, wall);
    return prowl_min(prowl_distance(position, start) + prowl_distance(start, other->position),
                     prowl_distance(position, end) + prowl_distance(end, other->position)) > 1.5 * reach;
}

// Keeps the nearest.
static int find_contacts(const ProwlAgentStep *step, Contact *contacts) {
    const ProwlAgent *agent = step->agent;
    const ProwlNeighbours *neighbours = &step->crowd->neighbours;
    ProwlVicinity vicinity = {prowl_agent_centre(agent), prowl_contact_reach(agent, step->seconds), 1 + NOTICE,
                              prowl_step_sample(step)};
    int32_t found[MOST_FOUND];
    bool is_large = agent->radius > neighbours->classes[0].largest_radius;
    int32_t found_count = prowl_neighbours_find(neighbours, &vicinity, found, is_large ? MOST_FOUND : USUALLY_FOUND);
    int count = 0, room = is_large ? (int)PROWL_MAX_CONTACTS : (int)USUAL_CONTACTS;
    for (int32_t i = 0; i < found_count; i++) {
        const ProwlPresence *other = prowl_step_neighbour(step->crowd, found[i]);
        if (!prowl_concerns(step, other)) continue;
        vec2s offset = offset_between(vicinity.centre, other->position);
        float distance = glms_vec2_norm(offset), reach = agent->radius + other->radius;
        if (distance < reach * (1 + NOTICE) && prowl_rank_has_passage(prowl_rank_max(step->self->rank, other->rank)) &&
            is_behind_wall(step, other, reach))
            continue;
        int slot = count;
        if (count == room) {
            slot = 0;
            for (int j = 1; j < count; j++) slot = contacts[j].gap > contacts[slot].gap ? j : slot;
            if (contacts[slot].gap <= distance - reach) continue;
        } else {
            count++;
        }
        vec2s normal =
            distance > 1e-6F * reach ? glms_vec2_scale(offset, 1 / distance) : tie_break(step->index, other->agent);
        bool is_prey = other->agent == step->leader && agent->order.kind == PROWL_ORDER_PURSUE;
        bool goes_first = !is_prey && !is_target_of(agent, other) && prowl_goes_first(other, step->self, normal);
        contacts[slot] = (Contact){other, normal, distance - reach, reach, goes_first, is_prey};
    }
    return count;
}

// Whether one who means to go at `intent` would run into somebody who lies along `normal` from it.
static bool presses(const Contact *contact, vec2s intent, vec2s normal) {
    return contact->gap < NOTICE * contact->reach &&
           prowl_heads_into(intent, glms_vec2_scale(normal, contact->gap + contact->reach), contact->reach);
}

// Those who have settled shuffle up for latecomers, but only while that makes the group rounder.
static bool would_make_rounder(const ProwlAgent *agent, const Contact *contact) {
    ProwlVector position = prowl_agent_centre(agent), goal = prowl_ground(agent->goal);
    double then = prowl_distance(offset_from(position, contact->normal, -1.5F * contact->reach), goal);
    return then <= prowl_rank_remaining(contact->other->rank) || then <= prowl_distance(position, goal);
}

static void note_displacement(ProwlAgentStep *step, const ProwlPresence *other) {
    ProwlAgent *agent = step->agent;
    bool by_traveller = prowl_rank_standing(other->rank) > PROWL_STANDING_RETURNING;
    step->is_hurried |= by_traveller;
    if (agent->is_displaced || agent->activity != PROWL_RESTING) return;
    agent->displacements = by_traveller ? 0 : (uint8_t)(agent->displacements + (agent->displacements < UINT8_MAX));
    agent->is_displaced = true;
}

static void borrow_rank(const ProwlAgentStep *step, const Contact *contact) {
    ProwlAgent *agent = step->agent;
    uint64_t rank = contact->other->rank;
    if ((rank & PROWL_RANK_LOANS) == 0 || rank <= agent->borrowed_rank || rank <= prowl_held_rank(agent, step->index))
        return;
    if (agent->activity == PROWL_RETREATING && (rank | PROWL_RANK_LOANS) == (agent->yield.rank | PROWL_RANK_LOANS))
        return;
    if (!prowl_rank_is_borrowed(rank) && prowl_same_stream(step->self, contact->other)) return;
    // Those who were granted one passage all go the same way, from wherever they come.
    if (prowl_rank_has_passage(rank) && !prowl_rank_is_borrowed(rank) &&
        prowl_agent_standing(agent) == PROWL_STANDING_ENTERING && glms_vec2_dot(agent->flow, contact->other->flow) > 0)
        return;
    agent->borrowed_rank = rank - 1;
}

static void give_way(ProwlAgentStep *step, const Contact *contact) {
    ProwlAgent *agent = step->agent;
    const ProwlPresence *other = contact->other;
    vec2s away = glms_vec2_negate(contact->normal);
    if (!presses(contact, other->intent, away)) return;
    bool for_mate = prowl_agent_is_settled(agent) && prowl_shares_goal(agent, other) &&
                    !(other->flags & PROWL_PRESENCE_RETREATING) &&
                    (!prowl_rank_is_borrowed(other->rank) || (other->flags & PROWL_PRESENCE_SHUFFLING));
    if (for_mate && !would_make_rounder(agent, contact)) return;
    float closeness = float_min((NOTICE - contact->gap / contact->reach) / (NOTICE - CLOSE), 1);
    float needed = float_min(COURTESY * glms_vec2_dot(other->intent, away), agent->speed) * closeness;
    float lacking = needed - glms_vec2_dot(step->wish, away);
    bool is_wedged = (other->flags & PROWL_PRESENCE_STALLED) && contact->gap < WEDGED * contact->reach;
    if (lacking <= 0 && !is_wedged) return;
    vec2s aside = offset_direction(offset_left_of(other->intent));
    float sidestep = (glms_vec2_dot(aside, away) >= -1e-3F ? SIDESTEP : -SIDESTEP) * needed;
    step->wish = offset_add_scaled(offset_add_scaled(step->wish, away, float_max(lacking, 0)), aside, sidestep);
    // Two who are wedged side by side cannot part sideways, so it backs out ahead of the other.
    if (is_wedged) {
        vec2s onward = offset_direction(other->intent);
        float wanted = 0.5F * float_min(glms_vec2_norm(other->intent), agent->speed);
        step->wish = offset_add_scaled(step->wish, onward, float_max(wanted - glms_vec2_dot(step->wish, onward), 0));
    }
    step->gave_way = true;
    if (other->flags & PROWL_PRESENCE_TRAVELLING) step->gridlock = float_min(step->gridlock, other->gridlock);
    agent->is_shuffling = for_mate;
    if (!for_mate) note_displacement(step, other);
    borrow_rank(step, contact);
}

static void nudge(const ProwlCrowd *crowd, int32_t index) {
    __atomic_store_n(&crowd->nudges.items[index], true, __ATOMIC_RELAXED);
}

// Notes who is in its own way, and wakes those who should make room.
static void press_on(ProwlAgentStep *step, const Contact *contact) {
    ProwlAgent *agent = step->agent;
    const ProwlPresence *other = contact->other;
    bool overlaps = contact->gap < -SLIGHT * contact->reach;
    if ((other->rank ^ step->self->rank) >> PROWL_RANK_PRIORITY_SHIFT == 0)
        step->rival = prowl_rank_max(step->rival, other->rank);
    if (!overlaps && !presses(contact, agent->intent, contact->normal)) return;
    bool is_travelling = other->flags & PROWL_PRESENCE_TRAVELLING;
    if (prowl_agent_is_bound(agent) && agent->corner.is_last && prowl_agent_trades_places(agent) &&
        (!is_travelling || !(step->requests & PROWL_WANTS_TRADE))) {
        step->requests |= PROWL_WANTS_TRADE;
        agent->trades_with = other->agent;
    }
    if (!is_travelling) nudge(step->crowd, other->agent);
    bool yields = !contact->goes_first && !(other->flags & PROWL_PRESENCE_FIXED);
    if (is_travelling && !yields && !prowl_rank_is_borrowed(other->rank) && glms_vec2_dot(agent->flow, other->flow) < 0)
        step->opponent = other;
    step->is_queuing |= prowl_will_move_on(other);
    step->meets_queue |= (other->flags & PROWL_PRESENCE_QUEUED) != 0;
    step->is_outranked |= !yields;
    if (is_travelling && !yields) step->gridlock = float_min(step->gridlock, other->gridlock);
    if (!prowl_agent_is_bound(agent)) return;
    bool is_mate = !agent->is_yielding && (other->flags & PROWL_PRESENCE_SETTLED) && prowl_shares_goal(agent, other);
    if (yields && !is_mate && other->agent != step->leader &&
        (!step->obstructer || contact->gap < step->obstructer_gap)) {
        step->obstructer = other;
        step->obstructer_gap = contact->gap;
    }
    if (is_travelling || agent->is_yielding) return;
    vec2s to_target = offset_between(other->position, prowl_ground(prowl_agent_target(agent)));
    bool holds_goal = (!yields || agent->stall > 1) && glms_vec2_norm2(to_target) < contact->reach * contact->reach;
    bool is_hemmed_in = prowl_agent_trades_places(agent) && agent->corner.is_last && agent->stall > 1;
    step->meets_mate |=
        holds_goal || ((other->flags & PROWL_PRESENCE_SETTLED) && (is_hemmed_in || prowl_shares_goal(agent, other)));
}

// Behind a traveller who goes first it slows down early and leaves a gap. A loose queue has room to let others through.
static void hold_back(ProwlAgentStep *step, const Contact *contact) {
    const ProwlPresence *other = contact->other;
    if (!(other->flags & PROWL_PRESENCE_TRAVELLING) || !presses(contact, step->wish, contact->normal)) return;
    float closing = glms_vec2_dot(step->wish, contact->normal);
    float leaving = float_max(glms_vec2_dot(other->velocity, contact->normal), 0);
    float allowed =
        float_max(0.95F * leaving + (contact->gap / contact->reach - STANDOFF) * KEENNESS * step->agent->speed, 0);
    if (closing > allowed) step->wish = glms_vec2_scale(step->wish, allowed / closing);
}

static void back_off(ProwlAgentStep *step, const Contact *contacts, int count) {
    vec2s away = offset_zero();
    for (const Contact *contact = contacts; contact < contacts + count; contact++) {
        away = offset_add_scaled(away, contact->normal, float_min(contact->gap / contact->reach - CLOSE, 0) / CLOSE);
    }
    step->wish = glms_vec2_scale(offset_limited(away, 1), PARTING * step->agent->speed);
    step->agent->intent = offset_zero();
}

// One who is being moved asks room of those beyond it in turn, and wakes them.
static void pass_on(const ProwlAgentStep *step, const Contact *contacts, int count) {
    ProwlAgent *agent = step->agent;
    agent->intent = offset_limited(step->wish, agent->speed);
    for (const Contact *contact = contacts; contact < contacts + count; contact++) {
        if (!(contact->other->flags & PROWL_PRESENCE_TRAVELLING) && presses(contact, agent->intent, contact->normal))
            nudge(step->crowd, contact->other->agent);
    }
}

void prowl_avoid_contacts(ProwlAgentStep *step) {
    ProwlAgent *agent = step->agent;
    Contact contacts[PROWL_MAX_CONTACTS];
    int count = find_contacts(step, contacts), overlaps = 0;
    if (count == 0) return;
    bool is_heaped = false;
    vec2s parting = offset_zero(), drift = offset_zero();
    for (int i = 0; i < count && agent->avoid && prowl_agent_is_bound(agent); i++) {
        if (contacts[i].goes_first) hold_back(step, &contacts[i]);
    }
    for (const Contact *contact = contacts; contact < contacts + count; contact++) {
        press_on(step, contact);
        if (!agent->avoid || !agent->pushable) continue;
        if (contact->goes_first) give_way(step, contact);
        if (contact->gap >= -SLIGHT * contact->reach) continue;
        overlaps++;
        is_heaped |= contact->gap < -HEAPED * contact->reach;
        drift = glms_vec2_add(drift, contact->other->velocity);
        parting = offset_add_scaled(parting, contact->normal, 2 * contact->gap / contact->reach - 0.2F);
    }
    if (agent->wedged < 0 && agent->pushable) back_off(step, contacts, count);
    if (overlaps > 0) {
        step->is_overlapping = true;
        step->wish = offset_add_scaled(step->wish, offset_limited(parting, 1), PARTING * agent->speed);
        // In a heap it parts on top of the others' motion, so that the whole heap expands and not only its rim.
        if (overlaps > 1 && agent->activity == PROWL_RESTING)
            step->wish = offset_add_scaled(step->wish, drift, 1 / (float)overlaps);
    }
    if (agent->activity == PROWL_RESTING && !step->is_hurried)
        step->wish = offset_limited(step->wish, PARTING * agent->speed);
    if (step->gave_way || step->is_overlapping) pass_on(step, contacts, count);
    float per_gap = 0.5F / step->seconds,
          give = (float)agent->has_backed_off * SQUEEZE *
                 float_clamp((agent->wedged - SQUEEZE_FROM) / (SQUEEZE_UNTIL - SQUEEZE_FROM), 0, 1);
    for (const Contact *contact = contacts; agent->avoid && contact < contacts + count; contact++) {
        // In a heap any move deepens some overlap, and those at rest round it must be shouldered outward.
        bool may_shove =
            contact->other->rank >> PROWL_RANK_PRIORITY_SHIFT <= step->self->rank >> PROWL_RANK_PRIORITY_SHIFT &&
            !(contact->other->flags & PROWL_PRESENCE_FIXED);
        bool both_rest = may_shove && agent->activity == PROWL_RESTING &&
                         !(contact->other->flags & (PROWL_PRESENCE_TRAVELLING | PROWL_PRESENCE_QUEUED));
        if (is_heaped && overlaps > 1 && (both_rest || (overlaps > 2 && contact->gap < -SLIGHT * contact->reach)))
            continue;
        float most = float_max(contact->gap + (may_shove ? give * contact->reach : 0), 0) * per_gap;
        // A pursuer counts on its target's going on, or it could never touch one that moves.
        if (contact->is_prey) most += float_max(glms_vec2_dot(agent->order.velocity, contact->normal), 0);
        step->limits[step->limit_count++] = (ProwlLimit){contact->normal, most};
    }
}

void prowl_wake_touched(const ProwlCrowd *crowd, int32_t index) {
    const ProwlPresence *self = &crowd->presences.items[index];
    ProwlVicinity vicinity = {self->position, (1 + NOTICE) * self->radius, 1 + NOTICE, crowd->steps | 1U << 31};
    int32_t found[MOST_FOUND];
    for (int32_t i = prowl_neighbours_find(&crowd->neighbours, &vicinity, found, MOST_FOUND) - 1; i >= 0; i--) {
        int32_t other = crowd->neighbours.order.items[found[i]];
        if (other != index) nudge(crowd, other);
    }
}
