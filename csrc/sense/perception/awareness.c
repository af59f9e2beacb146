// What each body makes of what it sees, hears and is told.
#include "sense/perception/perception.h"

#include "base/clock.h"

// By stage. A stage is left at a lower level than it is entered at, so that it does not flicker.
static const double ENTERED_AT[] = {0, 0.2, 0.6, 1}, LEFT_AT[] = {0, 0, 0.5, 0.9};
static const double REPORTED_LEVEL[] = {0, 0.4, 0.8, 1};
static const double NOISE_LEVEL = 0.5;
static const double REVIEW_SECONDS = 0.1; // the least time between two reviews of one body's records

static int32_t place_of(const ProwlObserver *body, int32_t subject) {
    int32_t low = 0, high = body->records.count;
    while (low < high) {
        int32_t middle = (low + high) / 2;
        if (body->records.items[middle].subject < subject) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return low;
}

ProwlAwarenessRecord *prowl_find_record(const ProwlObserver *body, int32_t subject) {
    int32_t at = place_of(body, subject);
    return at < body->records.count && body->records.items[at].subject == subject ? &body->records.items[at] : NULL;
}

// There must be room for another.
static ProwlAwarenessRecord *need_record(ProwlObserver *body, int32_t subject) {
    int32_t at = place_of(body, subject);
    ProwlAwarenessRecord *record = &body->records.items[at];
    if (at < body->records.count && record->subject == subject) return record;
    PROWL_ASSERT(body->records.count < body->records.capacity);
    memmove(record + 1, record, (size_t)(body->records.count++ - at) * sizeof *record);
    *record = (ProwlAwarenessRecord){subject, PROWL_UNAWARE, false, 0, 0, 0, prowl_no_trace()};
    return record;
}

static bool make_room(ProwlPerception *perception, ProwlObserver *body, int32_t records, int32_t events) {
    return prowl_array_reserve(&body->records, (int64_t)body->records.count + records) &&
           prowl_array_reserve(&perception->events, (int64_t)perception->events.count + events);
}

static double level_at(const ProwlPerception *perception, const ProwlAwarenessRecord *record, double time) {
    double faded = record->visible ? 0 : prowl_max(time - record->level_at, 0) / perception->definition.calm;
    return prowl_max(record->level - faded, 0);
}

// A body that is attending to somebody is not woken by the sight of others.
static void announce(ProwlPerception *perception, ProwlPerceptionEvent event) {
    PROWL_ASSERT(perception->events.count < perception->events.capacity);
    perception->events.items[perception->events.count++] = event;
    if (event.kind == PROWL_HEARD || perception->watches[event.body].attends_until == 0)
        prowl_wake(perception, event.body);
}

static void set_stage(ProwlPerception *perception, int32_t number, ProwlAwarenessRecord *record, ProwlStage stage) {
    if (stage == record->stage) return;
    announce(perception, (ProwlPerceptionEvent){PROWL_STAGE_CHANGED, number, record->subject, stage, record->stage});
    record->stage = stage;
}

// Raises a record to a level, and to the stage that goes with it, up to `highest`.
static void raise_to(ProwlPerception *perception, int32_t number, ProwlAwarenessRecord *record, double level,
                     ProwlStage highest) {
    record->level = prowl_min(level, 1);
    record->level_at = perception->now;
    int stage = record->stage;
    while (stage < (int)highest && record->level >= ENTERED_AT[stage + 1]) stage++;
    set_stage(perception, number, record, (ProwlStage)stage);
}

static void plan_review(const ProwlPerception *perception, int32_t number, const ProwlAwarenessRecord *record) {
    if (record->visible) return;
    double due = record->trace.sensed_at + perception->definition.forget;
    if (record->stage > PROWL_UNAWARE) {
        due = record->level_at + prowl_max(record->level - LEFT_AT[record->stage], 1e-9) * perception->definition.calm;
    }
    perception->watches[number].review_at = prowl_min(perception->watches[number].review_at, due);
}

bool prowl_review_records(ProwlPerception *perception, int32_t number) {
    ProwlObserver *body = &perception->bodies.items[number];
    if (!make_room(perception, body, 0, body->records.count)) return false;
    double *review_at = &perception->watches[number].review_at;
    *review_at = INFINITY;
    int32_t kept = 0;
    for (int32_t i = 0; i < body->records.count; i++) {
        ProwlAwarenessRecord *record = &body->records.items[i];
        if (!record->visible) {
            bool is_friend = record->subject >= 0 && !prowl_concerns(perception, body->settings.team, record->subject);
            double level = is_friend ? 0 : level_at(perception, record, perception->now);
            int stage = record->stage;
            while (stage > PROWL_UNAWARE && level <= LEFT_AT[stage]) stage--;
            set_stage(perception, number, record, (ProwlStage)stage);
            bool is_stale = !(perception->now - record->trace.sensed_at <= perception->definition.forget);
            if (is_friend || (is_stale && stage == PROWL_UNAWARE)) continue;
            plan_review(perception, number, record);
        }
        if (kept++ < i) body->records.items[kept - 1] = *record;
    }
    body->records.count = kept;
    *review_at = prowl_max(*review_at, perception->now + REVIEW_SECONDS);
    return true;
}

static void lose(ProwlPerception *perception, int32_t number, int32_t subject) {
    ProwlObserver *body = &perception->bodies.items[number];
    ProwlAwarenessRecord *record = prowl_find_record(body, subject);
    PROWL_ASSERT(record && record->visible);
    record->visible = false;
    record->level_at = perception->earlier_time;
    prowl_trace_loss(perception, &record->trace, subject);
    plan_review(perception, number, record);
    body->lead = subject;
    announce(perception, (ProwlPerceptionEvent){PROWL_LOST, number, subject});
}

// One who is on edge after a noise starts from there.
static void watch(ProwlPerception *perception, int32_t number, ProwlSighting *sighting) {
    ProwlObserver *body = &perception->bodies.items[number];
    ProwlAwarenessRecord *record = need_record(body, sighting->subject);
    double level = level_at(perception, record, body->looked_at);
    if (!record->visible) {
        const ProwlAwarenessRecord *first = &body->records.items[0];
        if (first->subject == PROWL_NOBODY) level = prowl_max(level, level_at(perception, first, body->looked_at));
        record->visible = true;
        announce(perception, (ProwlPerceptionEvent){PROWL_SPOTTED, number, sighting->subject});
    }
    double rate = sighting->exposure * prowl_notice_rate(perception, number, sighting->subject);
    level += rate * (perception->now - body->looked_at) / perception->definition.notice;
    raise_to(perception, number, record, level, PROWL_ALERT);
    sighting->is_sure = record->level == 1;
}

// Makes the hostiles that are in view the body's sightings.
static bool compare_sightings(ProwlPerception *perception, int32_t number) {
    ProwlObserver *body = &perception->bodies.items[number];
    int32_t count = body->in_view_count, old_count = body->sighting_count, at = 0;
    if (!make_room(perception, body, count, 2 * count + old_count)) return false;
    if (count > PROWL_FEW_SIGHTINGS && !prowl_array_reserve(&body->many_sightings, count)) return false;
    const ProwlSighting *old = prowl_sightings(body);
    ProwlSighting *fresh = count > 0 ? perception->scratch[body->thread].in_view.items + body->first_in_view : NULL;
    for (int32_t i = 0; i < count; i++) {
        if (!prowl_concerns(perception, body->settings.team, fresh[i].subject)) continue;
        for (; at < old_count && old[at].subject <= fresh[i].subject; at++) {
            if (old[at].subject < fresh[i].subject) lose(perception, number, old[at].subject);
        }
        if (!fresh[i].is_sure) watch(perception, number, &fresh[i]);
    }
    for (; at < old_count; at++) lose(perception, number, old[at].subject);
    body->sighting_count = 0;
    for (int32_t i = 0; i < count; i++) {
        if (prowl_concerns(perception, body->settings.team, fresh[i].subject)) prowl_add_sighting(body, fresh[i]);
    }
    body->looked_at = perception->now;
    return true;
}

static void tell_teams(ProwlPerception *perception, const ProwlSightings *in_view, const uint64_t *audiences) {
    for (int32_t i = 0; i < in_view->count; i++) {
        ProwlSighting sighting = in_view->items[i];
        uint64_t own = prowl_team_bit(sighting.team);
        uint64_t told = sighting.shares ? own | (audiences ? audiences[sighting.team] : 0) : 0;
        perception->reports[sighting.subject].seen_by |= sighting.has_looked ? own : 0;
        perception->seen[sighting.subject].seen_by |= told;
        perception->seen[sighting.subject].sure_by |= sighting.is_sure ? told : 0;
    }
    perception->phases[PROWL_PERCEPTION_LEARN].count += in_view->count;
}

static void fetch_learners(const ProwlPerception *perception, const int32_t *learners, int32_t count) {
    for (int32_t i = 0; i < count; i++) {
        const ProwlObserver *body = &perception->bodies.items[learners[i]];
        prowl_fetch_bytes(body, offsetof(ProwlObserver, nearby));
        prowl_fetch_bytes(&body->records, sizeof body->records);
    }
    for (int32_t i = 0; i < count; i++) prowl_fetch_array(&perception->bodies.items[learners[i]].records);
}

bool prowl_learn(ProwlPerception *perception, const ProwlOtherSight *other) {
    enum { AT_ONCE = 32 };
    int32_t *learners = perception->scratch[0].found.items, count = 0;
    for (int32_t i = 0; i < perception->bodies.count; i++) {
        learners[count] = i;
        count += perception->has_seen_change[i];
    }
    bool fits = true;
    for (int32_t i = 0; i < count; i++) {
        if (i % AT_ONCE == 0) fetch_learners(perception, learners + i, (int32_t)prowl_min(count - i, AT_ONCE));
        fits &= compare_sightings(perception, learners[i]);
    }
    for (int i = 0; i < prowl_pool_size(perception->pool); i++)
        tell_teams(perception, &perception->scratch[i].in_view, other->audiences);
    return fits;
}

static ProwlAwareness awareness_of(const ProwlPerception *perception, const ProwlObserver *body,
                                   const ProwlAwarenessRecord *record) {
    if (!record || (record->subject >= 0 && !prowl_concerns(perception, body->settings.team, record->subject))) {
        return (ProwlAwareness){PROWL_NOBODY, PROWL_UNAWARE, 0};
    }
    return (ProwlAwareness){record->subject, record->stage, level_at(perception, record, perception->now)};
}

ProwlAwareness prowl_perception_awareness(const ProwlPerception *perception, int32_t body, int32_t subject) {
    const ProwlObserver *observer = &perception->bodies.items[body];
    return awareness_of(perception, observer, prowl_find_record(observer, subject));
}

ProwlAwareness prowl_perception_top_awareness(const ProwlPerception *perception, int32_t body) {
    const ProwlObserver *observer = &perception->bodies.items[body];
    ProwlAwareness top = awareness_of(perception, observer, NULL);
    for (int32_t i = 0; i < observer->records.count && !(top.stage == PROWL_ALERT && top.level == 1); i++) {
        ProwlAwareness each = awareness_of(perception, observer, &observer->records.items[i]);
        if (each.stage > top.stage || (each.stage == top.stage && each.level > top.level)) top = each;
    }
    return top;
}

// News never replaces what is in sight, or fresher news.
static void note_place(ProwlTrace *trace, bool visible, ProwlPoint point, double time) {
    if (visible || time < trace->sensed_at) return;
    trace->point = point;
    trace->sensed_at = time;
}

static ProwlStatus listen_for(ProwlPerception *perception, const ProwlScene *scene, const ProwlNoise *noise,
                              const ProwlPlacedBody *listener) {
    int32_t number = listener->body;
    ProwlObserver *body = &perception->bodies.items[number];
    if (body->is_removed) return PROWL_OK;
    if (noise->source >= 0 && !prowl_concerns(perception, body->settings.team, noise->source)) return PROWL_OK;
    ProwlPoint ear = listener->state.position;
    if (!perception->is_flat) {
        // At the noise's own height where the body reaches it, so that the range counts along the ground.
        double height = prowl_perception_height(perception, number, listener->state.radius);
        ear = prowl_scene_raise(scene, ear, prowl_clamp(noise->point.height - ear.height, height / 2, height));
    }
    ProwlHearing hearing;
    ProwlStatus status =
        prowl_query_hear(prowl_zone_query(perception->zone), noise->point, noise->range, ear, &hearing);
    if (status != PROWL_OK) return status == PROWL_UNREACHABLE ? PROWL_OK : status;
    if (!make_room(perception, body, 1, 2)) return PROWL_OUT_OF_MEMORY;
    if (noise->source >= 0 && body->settings.shares) {
        ProwlContact *contact = prowl_need_contact(perception, body->settings.team, noise->source);
        if (!contact) return PROWL_OUT_OF_MEMORY;
        note_place(&contact->trace, contact->visible, noise->place, perception->now);
    }
    body->noise = (ProwlHeardNoise){body->noise.count + 1, perception->now,    noise->place, hearing.from,
                                    hearing.loudness,      hearing.is_muffled, noise->source};
    announce(perception, (ProwlPerceptionEvent){PROWL_HEARD, number, noise->source});
    ProwlAwarenessRecord *record = need_record(body, noise->source);
    note_place(&record->trace, record->visible, noise->place, perception->now);
    raise_to(perception, number, record, level_at(perception, record, perception->now) + NOISE_LEVEL, PROWL_SEARCHING);
    plan_review(perception, number, record);
    return PROWL_OK;
}

ProwlStatus prowl_perception_noise(ProwlPerception *perception, const ProwlNoise *noise,
                                   const ProwlPlacedBody *listeners, int32_t count) {
    prowl_begin_events(perception);
    if (noise->source >= 0 && perception->bodies.items[noise->source].settings.ignored) return PROWL_OK;
    double started = prowl_clock();
    const ProwlScene *scene = prowl_zone_scene(perception->zone);
    if (!scene) return PROWL_OUT_OF_MEMORY;
    ProwlStatus status = PROWL_OK;
    for (int32_t i = 0; i < count && status == PROWL_OK; i++)
        status = listen_for(perception, scene, noise, &listeners[i]);
    prowl_end_phase(&perception->phases[PROWL_PERCEPTION_HEAR], started, count);
    return status;
}

const ProwlHeardNoise *prowl_perception_heard(const ProwlPerception *perception, int32_t body) {
    const ProwlHeardNoise *noise = &perception->bodies.items[body].noise;
    return noise->count > 0 && perception->now - noise->time <= perception->definition.forget ? noise : NULL;
}

static bool is_worth_reporting(const ProwlPerception *perception, int team, const ProwlReport *report) {
    return prowl_concerns(perception, team, report->subject) &&
           !perception->bodies.items[report->subject].settings.ignored && report->age <= perception->definition.forget;
}

static bool take_report(ProwlPerception *perception, int32_t number, const ProwlReport *report) {
    ProwlObserver *body = &perception->bodies.items[number];
    if (!make_room(perception, body, 1, 1)) return false;
    ProwlAwarenessRecord *record = need_record(body, report->subject);
    note_place(&record->trace, record->visible, report->point, perception->now - report->age);
    record->trace.reported_at = perception->now;
    double level = prowl_max(level_at(perception, record, perception->now), REPORTED_LEVEL[report->stage]);
    raise_to(perception, number, record, level, report->stage);
    plan_review(perception, number, record);
    body->lead = report->subject;
    prowl_wake(perception, number);
    return true;
}

ProwlStatus prowl_perception_inform(ProwlPerception *perception, int32_t body, const ProwlReport *report) {
    prowl_begin_events(perception);
    if (!is_worth_reporting(perception, perception->bodies.items[body].settings.team, report)) return PROWL_OK;
    return take_report(perception, body, report) ? PROWL_OK : PROWL_OUT_OF_MEMORY;
}

ProwlStatus prowl_perception_alert(ProwlPerception *perception, int team, const ProwlReport *report) {
    prowl_begin_events(perception);
    if (!is_worth_reporting(perception, team, report)) return PROWL_OK;
    ProwlContact *contact = prowl_need_contact(perception, team, report->subject);
    if (!contact) return PROWL_OUT_OF_MEMORY;
    note_place(&contact->trace, contact->visible, report->point, perception->now - report->age);
    contact->trace.reported_at = perception->now;
    prowl_make_sure(perception, team, contact);
    perception->teams[team].lead = report->subject;
    for (int32_t i = 0; i < perception->bodies.count; i++) {
        const ProwlObserver *body = &perception->bodies.items[i];
        if (body->settings.team != team || body->is_removed) continue;
        if (!take_report(perception, i, report)) return PROWL_OUT_OF_MEMORY;
    }
    return PROWL_OK;
}

ProwlStatus prowl_perception_shun(ProwlPerception *perception, int32_t body, int32_t subject, double seconds) {
    ProwlObserver *observer = &perception->bodies.items[body];
    ProwlNews news;
    if (!prowl_perception_news(perception, body, subject, PROWL_SURE_NEWS, &news)) return PROWL_OK;
    if (!make_room(perception, observer, 1, 0)) return PROWL_OUT_OF_MEMORY;
    ProwlAwarenessRecord *record = need_record(observer, subject);
    note_place(&record->trace, record->visible, news.trace.point, news.trace.sensed_at);
    record->shunned_until = seconds > 0 ? perception->now + seconds : 0;
    observer->has_shunned = true;
    plan_review(perception, body, record);
    return PROWL_OK;
}
