// What each team knows: a contact for every hostile that it has seen, heard or been told of, and not yet forgotten.
#include "sense/perception/perception.h"

static const double REVIEWS_A_SECOND = 4; // of a contact that is out of sight
static const double FORGETTINGS_A_SECOND = 10;
// A hostile is last seen at a place in view, which must not count as seen empty at once.
static const double EMPTY_AFTER_SECONDS = 1.5;

ProwlContact *prowl_find_contact(const ProwlPerception *perception, int team, int32_t subject) {
    const ProwlTeamKnowledge *known = &perception->teams[team];
    if (subject >= known->contact_of.count || known->contact_of.items[subject] < 0) return NULL;
    ProwlContact *contact = &known->contacts.items[known->contact_of.items[subject]];
    if (!contact->visible) return contact;
    prowl_trace_sighting(perception, &contact->trace, subject);
    contact->seen = contact->trace.point;
    return contact;
}

const ProwlContact *prowl_perception_contact(const ProwlPerception *perception, int team, int32_t subject) {
    return prowl_concerns(perception, team, subject) ? prowl_find_contact(perception, team, subject) : NULL;
}

ProwlContact *prowl_need_contact(ProwlPerception *perception, int team, int32_t subject) {
    ProwlTeamKnowledge *known = &perception->teams[team];
    known->is_arranged = false;
    ProwlContact *contact = prowl_find_contact(perception, team, subject);
    if (contact) return contact;
    ProwlContact first = {subject, prowl_no_trace(), {0, 0, 0}, 0, INFINITY};
    if (!prowl_array_reserve(&known->contact_of, subject + 1) ||
        !prowl_array_reserve(&known->shown, known->contacts.count + 1) || !prowl_array_push(&known->contacts, first)) {
        return NULL;
    }
    while (known->contact_of.count <= subject) known->contact_of.items[known->contact_of.count++] = -1;
    known->contact_of.items[subject] = known->contacts.count - 1;
    return &prowl_array_last(&known->contacts);
}

void prowl_make_sure(ProwlPerception *perception, int team, ProwlContact *contact) {
    if (contact->is_sure) return;
    contact->is_sure = true;
    perception->seen[contact->subject].known_to |= prowl_team_bit(team);
    if (perception->teams[team].sure_count++ > 0) return;
    // Those who await news find it in their turns, so that a whole army does not set out in one update.
    for (int32_t i = 0; i < perception->bodies.count; i++) {
        const ProwlWatches *watches = &perception->watches[i];
        if (perception->team_of[i] == team && watches->interest < 0 && watches->attends_until == 0)
            prowl_wake(perception, i);
    }
}

void prowl_close_up_contacts(ProwlPerception *perception, int team) {
    ProwlTeamKnowledge *known = &perception->teams[team];
    for (int32_t i = 0; i < known->contact_of.count; i++) {
        known->contact_of.items[i] = -1;
        perception->seen[i].shown_to &= ~prowl_team_bit(team);
        perception->seen[i].known_to &= ~prowl_team_bit(team);
    }
    int32_t kept = known->sure_count = 0;
    for (int32_t i = 0; i < known->contacts.count; i++) {
        const ProwlContact *contact = &known->contacts.items[i];
        if (contact->subject == PROWL_NOBODY) continue;
        known->sure_count += contact->is_sure;
        known->contact_of.items[contact->subject] = kept;
        perception->seen[contact->subject].shown_to |= (uint64_t)contact->visible << team;
        perception->seen[contact->subject].known_to |= (uint64_t)contact->is_sure << team;
        if (kept++ < i) known->contacts.items[kept - 1] = *contact;
    }
    known->contacts.count = kept;
    known->is_arranged = false;
}

static bool show(ProwlPerception *perception, int team, int32_t subject) {
    ProwlContact *contact = prowl_need_contact(perception, team, subject);
    if (!contact) return false;
    if (!contact->visible) contact->shown_at = perception->now;
    contact->visible = true;
    contact->empty_at = INFINITY;
    prowl_trace_sighting(perception, &contact->trace, subject);
    perception->seen[subject].shown_to |= prowl_team_bit(team);
    if (perception->seen[subject].sure_by & prowl_team_bit(team)) prowl_make_sure(perception, team, contact);
    return true;
}

static void hide(ProwlPerception *perception, int team, int32_t subject) {
    ProwlContact *contact = prowl_find_contact(perception, team, subject);
    contact->visible = perception->teams[team].is_arranged = false;
    prowl_trace_loss(perception, &contact->trace, subject);
    contact->seen = contact->trace.point;
    perception->seen[subject].shown_to &= ~prowl_team_bit(team);
}

// Whether the team would see the contact if it still stood where it was last seen.
static bool is_watched(ProwlPerception *perception, const ProwlScene *scene, const ProwlOtherSight *other, int team,
                       const ProwlContact *contact) {
    if (other->watches && other->watches(other->context, team, contact->seen)) return true;
    if (!scene) return false;
    ProwlSubject place =
        prowl_bare_point(contact->seen, perception->is_flat ? 0 : perception->subjects[contact->subject].height / 2);
    ProwlIndices *found = &perception->scratch[0].found;
    ProwlVicinity vicinity = {prowl_ground(contact->seen),
                              prowl_min(perception->longest_sight, 1e17) + perception->drift};
    int32_t count = prowl_neighbours_find(&perception->index, &vicinity, found->items, found->capacity);
    for (int32_t i = 0; i < count; i++) {
        int32_t number = perception->index.order.items[found->items[i]];
        const ProwlPerceiver *settings = &perception->bodies.items[number].settings;
        uint64_t told = prowl_team_bit(settings->team) | (other->audiences ? other->audiences[settings->team] : 0);
        if (!settings->shares || !(told & prowl_team_bit(team))) continue;
        ProwlPlacedBody viewer = {number, perception->subjects[number].state};
        if (prowl_would_see(perception, scene, other, &viewer, &place, true) > 0) return true;
    }
    return false;
}

static void review_places(ProwlPerception *perception, const ProwlScene *scene, const ProwlOtherSight *other,
                          int team) {
    for (int turn = 0; turn < PROWL_TURNS; turn++) {
        if (!prowl_is_due(perception, turn, REVIEWS_A_SECOND)) continue;
        for (int32_t subject = turn; subject < perception->teams[team].contact_of.count; subject += PROWL_TURNS) {
            if (perception->seen[subject].shown_to & prowl_team_bit(team)) continue;
            ProwlContact *contact = prowl_find_contact(perception, team, subject);
            if (contact && contact->empty_at > perception->now && contact->trace.seen_at >= 0 &&
                perception->now - contact->trace.seen_at > EMPTY_AFTER_SECONDS &&
                is_watched(perception, scene, other, team, contact)) {
                contact->empty_at = perception->now;
            }
        }
    }
}

static void forget_contacts(ProwlPerception *perception, int team) {
    bool has_gaps = false;
    for (int32_t i = 0; i < perception->teams[team].contacts.count; i++) {
        ProwlContact *contact = &perception->teams[team].contacts.items[i];
        bool is_known = contact->visible || perception->now - contact->trace.sensed_at <= perception->definition.forget;
        if (is_known && prowl_concerns(perception, team, contact->subject)) continue;
        contact->subject = PROWL_NOBODY;
        has_gaps = true;
    }
    if (has_gaps) prowl_close_up_contacts(perception, team);
}

bool prowl_update_contacts(ProwlPerception *perception, const ProwlScene *scene, const ProwlOtherSight *other) {
    bool fits = true;
    uint64_t watching = 0, with_leads = 0; // teams
    for (int32_t i = 0; i < perception->bodies.count; i++) {
        ProwlSeenBy *seen = &perception->seen[i];
        if (other->shown_to && other->shown_to[i] && !perception->bodies.items[i].settings.ignored) {
            seen->seen_by |= other->shown_to[i];
            seen->sure_by |= other->shown_to[i];
        }
        // Hostility holds both ways, so these are the teams that are hostile to it.
        int own = perception->team_of[i];
        uint64_t seers = own < PROWL_MAX_PERCEIVING_TEAMS ? seen->seen_by & prowl_hostile_teams(perception, own) : 0;
        uint64_t changed = (seers ^ seen->shown_to) | (seers & seen->sure_by & ~seen->known_to);
        for (; changed; changed &= changed - 1) {
            int team = __builtin_ctzll(changed);
            if (seers & prowl_team_bit(team)) {
                fits &= show(perception, team, i);
                continue;
            }
            hide(perception, team, i);
            // Of several that are lost at once, the lead is the first that was added.
            if (seen->known_to & ~with_leads & prowl_team_bit(team)) perception->teams[team].lead = i;
            with_leads |= seen->known_to & prowl_team_bit(team);
        }
        watching |= seers;
        seen->seen_by = seen->sure_by = 0;
    }
    for (int team = 0; team < PROWL_MAX_PERCEIVING_TEAMS; team++) {
        if (perception->teams[team].contacts.count == 0) continue;
        if (watching & prowl_team_bit(team)) perception->teams[team].is_arranged = false;
        if (perception->has_new_friends || prowl_is_due(perception, team, FORGETTINGS_A_SECOND))
            forget_contacts(perception, team);
        review_places(perception, scene, other, team);
    }
    return fits;
}
