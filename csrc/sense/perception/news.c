// Answers from what a body and its team know. Asking changes no later answer.
#include "sense/perception/perception.h"

enum { FEW_SHOWN = 32 }; // contacts in sight, up to which an index would not pay

static const ProwlTeamKnowledge *team_of(const ProwlPerception *perception, const ProwlObserver *body,
                                         ProwlNewsScope scope) {
    return scope != PROWL_OWN_NEWS && body->settings.shares ? &perception->teams[body->settings.team] : NULL;
}

static const ProwlContact *contact_for(const ProwlPerception *perception, const ProwlObserver *body, int32_t subject,
                                       ProwlNewsScope scope) {
    if (!team_of(perception, body, scope)) return NULL;
    const ProwlContact *contact = prowl_find_contact(perception, body->settings.team, subject);
    return contact && (contact->is_sure || scope == PROWL_ANY_NEWS) ? contact : NULL;
}

static bool is_known(const ProwlPerception *perception, const ProwlAwarenessRecord *record) {
    return record->visible || perception->now - record->trace.sensed_at <= perception->definition.forget;
}

bool prowl_perception_news(const ProwlPerception *perception, int32_t body, int32_t subject, ProwlNewsScope scope,
                           ProwlNews *news) {
    PROWL_ASSERT(body >= 0 && body < perception->bodies.count && subject < perception->bodies.count);
    const ProwlObserver *observer = &perception->bodies.items[body];
    if (subject < 0 || !prowl_concerns(perception, observer->settings.team, subject)) return false;
    const ProwlAwarenessRecord *record = prowl_find_record(observer, subject);
    const ProwlContact *contact = contact_for(perception, observer, subject, scope);
    if (record && !is_known(perception, record)) record = NULL;
    if (!record && !contact) return false;
    *news = (ProwlNews){subject, record ? record->trace : contact->trace, record && record->visible,
                        record && record->shunned_until > 0 && record->shunned_until <= perception->now};
    if (news->visible) {
        prowl_trace_sighting(perception, &news->trace, subject);
    } else if (contact && (contact->visible || contact->trace.sensed_at >= news->trace.sensed_at)) {
        double reported_at = prowl_max(news->trace.reported_at, contact->trace.reported_at);
        news->trace = contact->trace;
        news->trace.reported_at = reported_at;
        news->visible = contact->visible;
    }
    return true;
}

bool prowl_perception_next_news(const ProwlPerception *perception, int32_t body, ProwlNewsScope scope, int32_t *cursor,
                                ProwlNews *news) {
    const ProwlObserver *observer = &perception->bodies.items[body];
    const ProwlTeamKnowledge *team = team_of(perception, observer, scope);
    int32_t shared = team ? team->contacts.count : 0;
    while (*cursor < shared + observer->records.count) {
        int32_t at = (*cursor)++;
        int32_t subject = at < shared ? team->contacts.items[at].subject : observer->records.items[at - shared].subject;
        if (subject < 0 || (contact_for(perception, observer, subject, scope) != NULL) != (at < shared)) continue;
        if (prowl_perception_news(perception, body, subject, scope, news)) return true;
    }
    return false;
}

int32_t prowl_perception_lead(const ProwlPerception *perception, int32_t body, bool of_team) {
    const ProwlObserver *observer = &perception->bodies.items[body];
    if (!of_team) return observer->lead;
    return observer->settings.shares ? perception->teams[observer->settings.team].lead : (int32_t)PROWL_NOBODY;
}

// The search for the subject with the least measure. Of equals, the first that was added wins.
typedef struct {
    const ProwlPerception *perception;
    const ProwlObserver *body; // NULL unless it may shun some
    int team;
    int32_t best;
    double least;
} SubjectSearch;

static inline void enter(SubjectSearch *search, int32_t subject, double measure) {
    if (search->best >= 0 && (measure > search->least || (measure == search->least && subject > search->best))) {
        return;
    }
    if (!prowl_concerns(search->perception, search->team, subject)) return;
    const ProwlAwarenessRecord *record = search->body ? prowl_find_record(search->body, subject) : NULL;
    if (record && record->shunned_until > search->perception->now) return;
    search->best = subject;
    search->least = measure;
}

// Does the part of the work that a whole team shares. If memory runs out, the team is left without an index.
static void arrange(ProwlPerception *perception, int number) {
    ProwlTeamKnowledge *team = &perception->teams[number];
    ProwlBounds bounds = prowl_empty_bounds();
    team->shown.count = team->sure_shown = 0;
    for (int32_t i = 0; i < team->contact_of.count; i++) {
        if (!(perception->seen[i].shown_to & prowl_team_bit(number)) || !prowl_concerns(perception, number, i))
            continue;
        ProwlShownContact shown = {perception->subjects[i].state.position, i,
                                   (perception->seen[i].known_to >> number & 1) != 0};
        team->shown.items[team->shown.count++] = shown;
        team->sure_shown += shown.is_sure;
        prowl_bounds_include(&bounds, prowl_ground(shown.place));
    }
    SubjectSearch sure = {perception, NULL, number, PROWL_NOBODY}, any = sure;
    for (int32_t i = 0; team->sure_shown == 0 && i < team->contacts.count; i++) {
        const ProwlContact *contact = prowl_find_contact(perception, number, team->contacts.items[i].subject);
        enter(&any, contact->subject, -contact->trace.sensed_at);
        if (contact->is_sure) enter(&sure, contact->subject, -contact->trace.sensed_at);
    }
    team->latest[0] = sure.best;
    team->latest[1] = any.best;
    team->is_arranged = true;
    team->is_indexed = false;
    if (team->shown.count <= FEW_SHOWN) return;
    team->shown_index.least_cell = prowl_distance(bounds.min, bounds.max) / sqrt(team->shown.count);
    const void *first = &team->shown.items[0].place;
    ProwlDiscs discs = {(const ProwlVector *)first, NULL, sizeof(ProwlShownContact), team->shown.count};
    team->is_indexed = team->shown_index.least_cell > 1e-9 && prowl_neighbours_sort(&team->shown_index, discs, NULL);
}

static void enter_contact(SubjectSearch *search, const ProwlShownContact *shown, ProwlPoint from,
                          ProwlNewsScope scope) {
    if (shown->is_sure || scope == PROWL_ANY_NEWS) enter(search, shown->subject, prowl_gap_squared(from, shown->place));
}

// Looks in ever wider circles, until the best so far lies within one, or `range` does.
static void enter_shown(ProwlPerception *perception, SubjectSearch *search, ProwlPoint from, ProwlNewsScope scope,
                        double range) {
    ProwlTeamKnowledge *team = &perception->teams[search->team];
    if (!team->is_arranged) arrange(perception, search->team);
    if (scope == PROWL_SURE_NEWS && team->sure_shown == 0) return;
    if (!team->is_indexed) {
        for (int32_t i = 0; i < team->shown.count; i++) enter_contact(search, &team->shown.items[i], from, scope);
        return;
    }
    ProwlIndices *found = &perception->scratch[0].found;
    ProwlVicinity vicinity = {prowl_ground(from), prowl_min(team->shown_index.least_cell, range)};
    for (;;) {
        int32_t count = prowl_neighbours_find(&team->shown_index, &vicinity, found->items, found->capacity);
        for (int32_t i = 0; i < count; i++)
            enter_contact(search, &team->shown.items[team->shown_index.order.items[found->items[i]]], from, scope);
        if (count == team->shown.count || vicinity.reach >= range ||
            (search->best >= 0 && sqrt(search->least) <= vicinity.reach))
            return;
        vicinity.reach = search->best >= 0 ? sqrt(search->least) : 2.5 * vicinity.reach;
    }
}

int32_t prowl_nearest_in_sight(ProwlPerception *perception, const ProwlPlacedBody *asker, ProwlNewsScope scope,
                               bool shuns) {
    const ProwlObserver *body = &perception->bodies.items[asker->body];
    SubjectSearch search = {perception, shuns && body->has_shunned ? body : NULL, body->settings.team, PROWL_NOBODY};
    for (int32_t i = 0; i < body->sighting_count; i++) {
        int32_t subject = prowl_sightings(body)[i].subject;
        ProwlPoint point = perception->subjects[subject].state.position;
        enter(&search, subject, prowl_gap_squared(asker->state.position, point));
    }
    if (search.best < 0 && team_of(perception, body, scope)) {
        enter_shown(perception, &search, asker->state.position, scope, INFINITY);
    }
    return search.best;
}

bool prowl_perception_prey(ProwlPerception *perception, const ProwlPlacedBody *asker, ProwlNews *news) {
    int32_t subject = prowl_nearest_in_sight(perception, asker, PROWL_SURE_NEWS, true);
    return prowl_perception_news(perception, asker->body, subject, PROWL_SURE_NEWS, news);
}

bool prowl_perception_target(ProwlPerception *perception, const ProwlPlacedBody *asker, ProwlNewsScope scope,
                             ProwlNews *news) {
    const ProwlObserver *body = &perception->bodies.items[asker->body];
    SubjectSearch search = {perception, NULL, body->settings.team,
                            prowl_nearest_in_sight(perception, asker, scope, false)};
    if (search.best < 0) {
        const ProwlTeamKnowledge *team = team_of(perception, body, scope);
        int32_t latest = team ? team->latest[scope == PROWL_ANY_NEWS] : (int32_t)PROWL_NOBODY;
        if (latest >= 0) enter(&search, latest, -prowl_find_contact(perception, search.team, latest)->trace.sensed_at);
        for (int32_t i = 0; i < body->records.count; i++) {
            const ProwlAwarenessRecord *record = &body->records.items[i];
            if (record->subject < 0 || !is_known(perception, record)) continue;
            enter(&search, record->subject, -record->trace.sensed_at);
        }
    }
    return prowl_perception_news(perception, asker->body, search.best, scope, news);
}

static bool is_near(const ProwlPerception *perception, int32_t number, int32_t subject) {
    ProwlNews news;
    double range = perception->watches[number].interest;
    return prowl_perception_news(perception, number, subject, PROWL_SURE_NEWS, &news) &&
           prowl_gap_squared(perception->subjects[number].state.position, news.trace.point) <= range * range;
}

bool prowl_has_news_of_interest(ProwlPerception *perception, int32_t number) {
    const ProwlObserver *body = &perception->bodies.items[number];
    for (int32_t i = 0; i < body->records.count; i++) {
        if (is_near(perception, number, body->records.items[i].subject)) return true;
    }
    const ProwlTeamKnowledge *team = team_of(perception, body, PROWL_SURE_NEWS);
    if (!team || team->sure_count == 0) return false;
    SubjectSearch search = {perception, NULL, body->settings.team, PROWL_NOBODY};
    enter_shown(perception, &search, perception->subjects[number].state.position, PROWL_SURE_NEWS,
                perception->watches[number].interest);
    return is_near(perception, number, search.best) || is_near(perception, number, team->lead) ||
           is_near(perception, number, team->latest[0]);
}
