// What each team knows: a contact for every hostile that it has seen, heard or been told of, and not yet forgotten.
#include "sense/perception/perception.h"

static const double REVIEWS_A_SECOND = 4; // of a contact that is out of sight
// A hostile is last seen at a place in view, which must not count as seen empty at once.
static const double EMPTY_AFTER_SECONDS = 1.5;

ProwlContact *prowl_find_contact(const ProwlTeamKnowledge *team, int32_t subject) {
    int32_t at = subject < team->contact_of.count ? team->contact_of.items[subject] : -1;
    return at >= 0 ? &team->contacts.items[at] : NULL;
}

const ProwlContact *prowl_perception_contact(const ProwlPerception *perception, int team, int32_t subject) {
    return prowl_concerns(perception, team, subject) ? prowl_find_contact(&perception->teams[team], subject) : NULL;
}

ProwlContact *prowl_need_contact(ProwlTeamKnowledge *team, int32_t subject) {
    team->is_arranged = false;
    ProwlContact *contact = prowl_find_contact(team, subject);
    if (contact) return contact;
    ProwlContact first = {subject, prowl_no_trace(), {0, 0, 0}, 0, INFINITY};
    if (!prowl_array_reserve(&team->contact_of, subject + 1) || !prowl_array_push(&team->contacts, first)) return NULL;
    while (team->contact_of.count <= subject) team->contact_of.items[team->contact_of.count++] = -1;
    team->contact_of.items[subject] = team->contacts.count - 1;
    return &prowl_array_last(&team->contacts);
}

void prowl_make_sure(ProwlPerception *perception, int team, ProwlContact *contact) {
    if (contact->is_sure) return;
    contact->is_sure = true;
    if (perception->teams[team].sure_count++ > 0) return;
    for (int32_t i = 0; i < perception->bodies.count; i++) {
        const ProwlObserver *body = &perception->bodies.items[i];
        double gap = prowl_gap_squared(perception->subjects.items[i].state.position, contact->trace.point);
        if (body->settings.team == team && (body->interest < 0 || gap <= body->interest * body->interest))
            prowl_wake(perception, i);
    }
}

void prowl_close_up_contacts(ProwlTeamKnowledge *team) {
    for (int32_t i = 0; i < team->contact_of.count; i++) team->contact_of.items[i] = -1;
    int32_t kept = team->sure_count = 0;
    for (int32_t i = 0; i < team->contacts.count; i++) {
        const ProwlContact *contact = &team->contacts.items[i];
        if (contact->subject == PROWL_NOBODY) continue;
        team->sure_count += contact->is_sure;
        team->contact_of.items[contact->subject] = kept;
        if (kept++ < i) team->contacts.items[kept - 1] = *contact;
    }
    team->contacts.count = kept;
    team->is_arranged = false;
}

static bool show(ProwlPerception *perception, int team, int32_t number) {
    const ProwlSubject *subject = &perception->subjects.items[number];
    ProwlContact *contact = prowl_need_contact(&perception->teams[team], number);
    if (!contact) return false;
    if (!contact->visible) contact->shown_at = perception->now;
    contact->visible = true;
    contact->empty_at = INFINITY;
    contact->seen = subject->state.position;
    prowl_trace_sighting(&contact->trace, &subject->state, perception->now);
    if (perception->seen.items[number].sure_by & prowl_team_bit(team)) prowl_make_sure(perception, team, contact);
    return true;
}

// Whether the team would see the contact if it still stood where it was last seen.
static bool is_watched(ProwlPerception *perception, const ProwlScene *scene, const ProwlOtherSight *other, int team,
                       const ProwlContact *contact) {
    if (other->watches && other->watches(other->context, team, contact->seen)) return true;
    if (!scene) return false;
    ProwlSubject place = prowl_bare_point(
        contact->seen, perception->is_flat ? 0 : perception->subjects.items[contact->subject].height / 2);
    ProwlIndices *found = &perception->scratch[0].found;
    ProwlVicinity vicinity = {prowl_ground(contact->seen), prowl_min(perception->longest_sight, 1e17)};
    int32_t count = prowl_neighbours_find(&perception->index, &vicinity, found->items, found->capacity);
    for (int32_t i = 0; i < count; i++) {
        int32_t number = perception->index.order.items[found->items[i]];
        const ProwlPerceiver *settings = &perception->bodies.items[number].settings;
        uint64_t told = prowl_team_bit(settings->team) | (other->audiences ? other->audiences[settings->team] : 0);
        if (!settings->shares || !(told & prowl_team_bit(team))) continue;
        ProwlPlacedBody viewer = {number, perception->subjects.items[number].state};
        if (prowl_would_see(perception, scene, other, &viewer, &place, true) > 0) return true;
    }
    return false;
}

static void review_team(ProwlPerception *perception, const ProwlScene *scene, const ProwlOtherSight *other, int number,
                        double earlier_time) {
    ProwlTeamKnowledge *team = &perception->teams[number];
    int32_t lost = PROWL_NOBODY;
    bool has_gaps = false;
    double now = perception->now;
    for (int32_t i = 0; i < team->contacts.count; i++) {
        ProwlContact *contact = &team->contacts.items[i];
        int32_t subject = contact->subject;
        if (contact->visible && !(perception->seen.items[subject].seen_by & prowl_team_bit(number))) {
            contact->visible = false;
            // Of several that are lost at once, the lead is the first that was added.
            if (contact->is_sure && (lost < 0 || subject < lost)) lost = subject;
        }
        if ((perception->has_new_friends && !prowl_concerns(perception, number, subject)) ||
            !(now - contact->trace.sensed_at <= perception->definition.forget)) {
            contact->subject = PROWL_NOBODY;
            has_gaps = true;
        } else if (contact->empty_at > now && now - contact->trace.seen_at > EMPTY_AFTER_SECONDS &&
                   contact->trace.seen_at >= 0 && prowl_is_due(subject, REVIEWS_A_SECOND, earlier_time, now) &&
                   is_watched(perception, scene, other, number, contact)) {
            contact->empty_at = now;
        }
    }
    if (lost >= 0) team->lead = lost;
    if (has_gaps) prowl_close_up_contacts(team);
    team->is_arranged = false;
}

bool prowl_update_contacts(ProwlPerception *perception, const ProwlScene *scene, const ProwlOtherSight *other,
                           double earlier_time) {
    bool fits = true;
    for (int32_t i = 0; i < perception->bodies.count; i++) {
        ProwlSeenBy *subject = &perception->seen.items[i];
        if (other->shown_to && other->shown_to[i] && !perception->bodies.items[i].settings.ignored &&
            !perception->bodies.items[i].is_removed)
            *subject = (ProwlSeenBy){subject->seen_by | other->shown_to[i], subject->sure_by | other->shown_to[i]};
        if (!subject->seen_by) continue;
        // Hostility holds both ways, so these are the teams that are hostile to it.
        subject->seen_by &= prowl_hostile_teams(perception, perception->bodies.items[i].settings.team);
        for (uint64_t left = subject->seen_by; left; left &= left - 1) {
            fits &= show(perception, __builtin_ctzll(left), i);
        }
    }
    for (int team = 0; team < PROWL_MAX_PERCEIVING_TEAMS; team++) {
        review_team(perception, scene, other, team, earlier_time);
    }
    return fits;
}
