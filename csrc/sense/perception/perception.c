// A perception's bodies and teams, and the order of an update.
#include "sense/perception/perception.h"

#include "base/angle.h"
#include "base/clock.h"

// Of the usual range of sight. More makes the index last longer, and the lists of those who are nearby longer too.
static const double MOST_DRIFT = 0.15;

ProwlPerception *prowl_perception_create(ProwlZone *zone, const ProwlPerceptionDefinition *definition) {
    PROWL_ASSERT(definition->notice > 0 && definition->calm > 0 && definition->forget > 0);
    ProwlPerception *perception = (ProwlPerception *)prowl_allocate_zeroed(1, sizeof *perception);
    if (!perception) return NULL;
    if (definition->threads > 1 && !(perception->pool = prowl_pool_create(definition->threads))) {
        prowl_free(perception);
        return NULL;
    }
    // Indexing a level takes long, and is better done as it is loaded. If memory runs out, the update says so.
    prowl_zone_scene(zone);
    perception->zone = prowl_zone_retain(zone);
    perception->definition = *definition;
    perception->is_flat = prowl_frame_dimensions(definition->frame) == 2;
    perception->baked_height = prowl_zone_body_height(zone);
    perception->focus_radius = INFINITY;
    for (int team = 0; team < PROWL_MAX_PERCEIVING_TEAMS; team++) perception->teams[team].lead = PROWL_NOBODY;
    return perception;
}

static void free_body(ProwlObserver *body) {
    prowl_array_free(&body->many_sightings);
    prowl_array_free(&body->records);
}

void prowl_perception_destroy(ProwlPerception *perception) {
    if (!perception) return;
    for (int32_t i = 0; i < perception->bodies.count; i++) free_body(&perception->bodies.items[i]);
    for (int i = 0; i < PROWL_MAX_PERCEIVING_TEAMS; i++) {
        ProwlTeamKnowledge *team = &perception->teams[i];
        prowl_array_free(&team->contacts);
        prowl_array_free(&team->contact_of);
        prowl_array_free(&team->swept);
        prowl_array_free(&team->shown);
        prowl_neighbours_free(&team->shown_index);
    }
    for (int i = 0; i < PROWL_MAX_THREADS; i++) {
        prowl_array_free(&perception->scratch[i].found);
        prowl_array_free(&perception->scratch[i].marks);
        prowl_array_free(&perception->scratch[i].in_view);
    }
    prowl_array_free(&perception->bodies);
    prowl_free(perception->subjects);
    prowl_array_free(&perception->events);
    prowl_array_free(&perception->woken);
    prowl_array_free(&perception->landmarks);
    prowl_neighbours_free(&perception->index);
    prowl_pool_destroy(perception->pool);
    prowl_zone_release(perception->zone);
    prowl_free(perception);
}

// What a body takes in the arrays beside `bodies`, which are one allocation.
static const size_t BYTES_BESIDE = sizeof(ProwlSubject) + sizeof(ProwlStance) + sizeof(ProwlWatches) +
                                   sizeof(ProwlSeenBy) + sizeof(ProwlLookReport) + sizeof(uint8_t) + sizeof(bool);

// It leaves out the bodies' own lists, so as not to visit every body.
size_t prowl_perception_bytes(const ProwlPerception *perception) {
    return sizeof *perception + prowl_array_bytes(&perception->bodies) + (size_t)perception->room * BYTES_BESIDE +
           prowl_array_bytes(&perception->events) + prowl_array_bytes(&perception->landmarks) +
           prowl_neighbours_bytes(&perception->index);
}

const ProwlPhase *prowl_perception_phases(const ProwlPerception *perception) { return perception->phases; }

// Copies one array to `*next`, and moves that past it.
static void *moved(const ProwlPerception *perception, char **next, const void *items, size_t size) {
    void *copy = *next;
    prowl_array_copy_items(copy, items, (size_t)perception->bodies.count * size);
    *next += (size_t)perception->room * size;
    return copy;
}

static bool make_room(ProwlPerception *perception, int32_t count) {
    if (!prowl_array_reserve(&perception->bodies, count) || !prowl_array_reserve(&perception->woken, count) ||
        !prowl_array_reserve(&perception->scratch[0].found, count + PROWL_LANES)) {
        return false;
    }
    if (count <= perception->room) return true;
    char *next = (char *)prowl_allocate_zeroed((size_t)perception->bodies.capacity, BYTES_BESIDE);
    if (!next) return false;
    void *old = perception->subjects;
    perception->room = perception->bodies.capacity;
    perception->subjects = (ProwlSubject *)moved(perception, &next, perception->subjects, sizeof(ProwlSubject));
    perception->earlier = (ProwlStance *)moved(perception, &next, perception->earlier, sizeof(ProwlStance));
    perception->watches = (ProwlWatches *)moved(perception, &next, perception->watches, sizeof(ProwlWatches));
    perception->seen = (ProwlSeenBy *)moved(perception, &next, perception->seen, sizeof(ProwlSeenBy));
    perception->reports = (ProwlLookReport *)moved(perception, &next, perception->reports, sizeof(ProwlLookReport));
    perception->team_of = (uint8_t *)moved(perception, &next, perception->team_of, sizeof(uint8_t));
    perception->has_seen_change = (bool *)next;
    prowl_free(old);
    return true;
}

ProwlStatus prowl_perception_add(ProwlPerception *perception, const ProwlPerceiver *settings) {
    int32_t number = perception->bodies.count;
    if (!make_room(perception, number + 1)) return PROWL_OUT_OF_MEMORY;
    ProwlObserver *body = &perception->bodies.items[perception->bodies.count++];
    memset(body, 0, sizeof *body);
    perception->subjects[number] = (ProwlSubject){{{0}}};
    perception->watches[number] = (ProwlWatches){INFINITY, -1, 0, {PROWL_NOBODY}};
    perception->seen[number] = (ProwlSeenBy){0};
    body->lead = body->claim = body->noise.source = PROWL_NOBODY;
    body->looked_at = perception->now;
    body->settings.team = settings->team;
    perception->is_measured = false;
    prowl_perception_set(perception, number, settings);
    return PROWL_OK;
}

int32_t prowl_perception_count(const ProwlPerception *perception) { return perception->bodies.count; }

const ProwlPerceiver *prowl_perception_settings(const ProwlPerception *perception, int32_t body) {
    PROWL_ASSERT(body >= 0 && body < perception->bodies.count);
    return &perception->bodies.items[body].settings;
}

static void note_new_friends(ProwlPerception *perception) {
    perception->has_new_friends = true;
    for (int team = 0; team < PROWL_MAX_PERCEIVING_TEAMS; team++) perception->teams[team].is_arranged = false;
}

void prowl_perception_set(ProwlPerception *perception, int32_t body, const ProwlPerceiver *settings) {
    PROWL_ASSERT(body >= 0 && body < perception->bodies.count);
    PROWL_ASSERT(settings->team >= 0 && settings->team < PROWL_MAX_PERCEIVING_TEAMS);
    PROWL_ASSERT(settings->eyes.radius >= 0 && settings->eyes.angle >= 0 && settings->visibility >= 0);
    ProwlObserver *observer = &perception->bodies.items[body];
    if (settings->team != observer->settings.team) note_new_friends(perception);
    perception->is_measured &=
        settings->team == observer->settings.team && settings->eyes.radius == observer->settings.eyes.radius;
    observer->settings = *settings;
    perception->subjects[body] = prowl_subject_of(perception, body, &perception->subjects[body].state);
    perception->team_of[body] = (uint8_t)(observer->is_removed ? (int)PROWL_MAX_PERCEIVING_TEAMS : settings->team);
    perception->watches[body].sharing_team =
        (uint8_t)(settings->shares ? settings->team : (int)PROWL_MAX_PERCEIVING_TEAMS);
    observer->cone_edge = prowl_direction(prowl_min(settings->eyes.angle / 2, PROWL_PI));
}

void prowl_perception_remove(ProwlPerception *perception, int32_t body) {
    PROWL_ASSERT(body >= 0 && body < perception->bodies.count);
    perception->bodies.items[body].is_removed = perception->has_removed = true;
    perception->team_of[body] = PROWL_MAX_PERCEIVING_TEAMS;
    perception->subjects[body].range_share = 0;
    note_new_friends(perception);
}

static int32_t renumbered(const int32_t *numbers, int32_t body) { return body < 0 ? body : numbers[body]; }

// Gives every mention of a body its new number, and drops those that become PROWL_NOBODY.
static void renumber(ProwlPerception *perception, const int32_t *numbers) {
    for (int32_t i = 0; i < perception->bodies.count; i++) {
        ProwlObserver *body = &perception->bodies.items[i];
        int32_t kept = 0;
        for (int32_t j = 0; j < body->records.count; j++) {
            ProwlAwarenessRecord *record = &body->records.items[j];
            if (record->subject >= 0 && (record->subject = numbers[record->subject]) < 0) continue;
            if (kept++ < j) body->records.items[kept - 1] = *record;
        }
        body->records.count = kept;
        const ProwlSighting *sightings = prowl_sightings(body);
        int32_t count = body->sighting_count;
        body->sighting_count = 0;
        for (int32_t j = 0; j < count; j++) {
            ProwlSighting sighting = sightings[j];
            if ((sighting.subject = numbers[sighting.subject]) >= 0) prowl_add_sighting(body, sighting);
        }
        body->lead = renumbered(numbers, body->lead);
        body->noise.source = renumbered(numbers, body->noise.source);
        perception->watches[i].attention.subject = renumbered(numbers, perception->watches[i].attention.subject);
    }
    for (int i = 0; i < PROWL_MAX_PERCEIVING_TEAMS; i++) {
        ProwlTeamKnowledge *team = &perception->teams[i];
        team->lead = renumbered(numbers, team->lead);
        if (team->contact_of.count > perception->bodies.count) team->contact_of.count = perception->bodies.count;
        for (int32_t j = 0; j < team->contacts.count; j++) {
            team->contacts.items[j].subject = numbers[team->contacts.items[j].subject];
        }
        prowl_close_up_contacts(perception, i);
    }
}

void prowl_perception_compact(ProwlPerception *perception) {
    if (!perception->has_removed) return;
    prowl_begin_events(perception);
    int32_t *numbers = perception->scratch[0].found.items, kept = 0;
    for (int32_t i = 0; i < perception->bodies.count; i++) {
        ProwlObserver *body = &perception->bodies.items[i];
        numbers[i] = body->is_removed ? (int32_t)PROWL_NOBODY : kept;
        if (body->is_removed) {
            free_body(body);
        } else if (kept++ < i) {
            perception->bodies.items[kept - 1] = *body;
            perception->subjects[kept - 1] = perception->subjects[i];
            perception->watches[kept - 1] = perception->watches[i];
            perception->seen[kept - 1] = perception->seen[i];
            perception->team_of[kept - 1] = perception->team_of[i];
        }
    }
    perception->bodies.count = kept;
    perception->has_removed = perception->is_measured = false;
    renumber(perception, numbers);
    PROWL_ASSERT(prowl_perception_is_valid(perception));
}

void prowl_perception_erase(ProwlPerception *perception, int32_t subject) {
    int32_t *numbers = perception->scratch[0].found.items;
    for (int32_t i = 0; i < perception->bodies.count; i++) numbers[i] = i == subject ? (int32_t)PROWL_NOBODY : i;
    renumber(perception, numbers);
}

void prowl_perception_set_hostile(ProwlPerception *perception, int team, int other, bool on) {
    PROWL_ASSERT(team != other);
    if (prowl_perception_is_hostile(perception, team, other) == on) return;
    perception->teams[team].friends ^= prowl_team_bit(other);
    perception->teams[other].friends ^= prowl_team_bit(team);
    note_new_friends(perception);
}

bool prowl_perception_is_hostile(const ProwlPerception *perception, int team, int other) {
    return prowl_hostile_teams(perception, team) & prowl_team_bit(other);
}

void prowl_perception_set_focus(ProwlPerception *perception, ProwlPoint focus, double radius) {
    perception->focus = focus;
    perception->focus_radius = radius;
}

bool prowl_perception_is_far(const ProwlPerception *perception, int32_t body) {
    return perception->bodies.items[body].is_far;
}

void prowl_begin_events(ProwlPerception *perception) {
    for (int32_t i = 0; i < perception->woken.count; i++) {
        perception->watches[perception->woken.items[i]].is_woken = false;
    }
    perception->woken.count = perception->events.count = 0;
}

const ProwlPerceptionEvent *prowl_perception_events(const ProwlPerception *perception, int32_t *count) {
    *count = perception->events.count;
    return perception->events.items;
}

const int32_t *prowl_perception_woken(const ProwlPerception *perception, int32_t *count) {
    *count = perception->woken.count;
    return perception->woken.items;
}

bool prowl_perception_move(ProwlPerception *perception, int32_t body, const ProwlBodyState *state) {
    ProwlSubject *subject = &perception->subjects[body];
    bool is_resized = state->radius != subject->state.radius;
    perception->earlier[body] = (ProwlStance){subject->state.position, subject->state.facing};
    perception->reports[body] = (ProwlLookReport){0, false};
    perception->longest_step_squared =
        prowl_max(perception->longest_step_squared, prowl_gap_squared(state->position, subject->state.position));
    subject->state = *state;
    if (is_resized) *subject = prowl_subject_of(perception, body, state);
    perception->is_measured &= !is_resized;
    return is_resized;
}

static void measure_bodies(ProwlPerception *perception) {
    double total_sight = 0, eyes = 0;
    perception->longest_sight = perception->largest_radius = 0;
    for (int32_t i = 0; i < perception->bodies.count; i++) {
        double sight = perception->bodies.items[i].settings.eyes.radius, radius = perception->subjects[i].state.radius;
        perception->longest_sight = prowl_max(perception->longest_sight, sight);
        perception->largest_radius = prowl_max(perception->largest_radius, radius);
        if (sight > 0 && sight < 1000 * radius) total_sight += sight, eyes++;
    }
    perception->index.least_cell = eyes > 0 ? total_sight / eyes : 1000 * perception->largest_radius;
    perception->most_drift = eyes > 0 ? MOST_DRIFT * total_sight / eyes : 0;
    perception->drift = INFINITY;
    perception->is_measured = true;
}

static bool index_bodies(ProwlPerception *perception) {
    perception->drift += sqrt(perception->longest_step_squared);
    perception->longest_step_squared = 0;
    perception->index.has_same_radii = perception->is_measured && perception->drift < INFINITY;
    if (!perception->is_measured) measure_bodies(perception);
    if (perception->longest_sight == 0 || perception->drift <= perception->most_drift) return true;
    const void *first = &perception->subjects[0].state.position;
    ProwlDiscs discs = {(const ProwlVector *)first, NULL, sizeof(ProwlSubject), perception->bodies.count};
    perception->index_number++;
    perception->drift = prowl_neighbours_sort(&perception->index, discs, NULL) ? 0 : INFINITY;
    return perception->drift == 0;
}

ProwlStatus prowl_perception_look(ProwlPerception *perception, const ProwlOtherSight *other, double seconds) {
    PROWL_ASSERT(seconds >= 0);
    other = prowl_other_sight(other);
    double started = prowl_clock();
    prowl_begin_events(perception);
    perception->earlier_time = perception->now;
    perception->now += seconds;
    perception->updates++;
    bool fits = index_bodies(perception);
    const ProwlScene *scene = NULL;
    if (perception->longest_sight > 0) fits = fits && (scene = prowl_zone_scene(perception->zone));
    if (!fits || !prowl_look(perception, scene, other)) return PROWL_OUT_OF_MEMORY;
    started = prowl_end_phase(&perception->phases[PROWL_PERCEPTION_LOOK], started, 0);
    fits = prowl_learn(perception, other);
    prowl_end_phase(&perception->phases[PROWL_PERCEPTION_LEARN], started, 0);
    return fits ? PROWL_OK : PROWL_OUT_OF_MEMORY;
}

const ProwlSubject *prowl_perception_subjects(const ProwlPerception *perception) { return perception->subjects; }
const ProwlLookReport *prowl_perception_reports(const ProwlPerception *perception) { return perception->reports; }

ProwlStatus prowl_perception_conclude(ProwlPerception *perception, const ProwlOtherSight *other) {
    double started = prowl_clock();
    const ProwlScene *scene = NULL;
    if (perception->longest_sight > 0 && !(scene = prowl_zone_scene(perception->zone))) return PROWL_OUT_OF_MEMORY;
    bool fits = prowl_update_contacts(perception, scene, prowl_other_sight(other));
    fits &= prowl_check_watches(perception);
    perception->has_new_friends &= !fits;
    prowl_end_phase(&perception->phases[PROWL_PERCEPTION_LEARN], started, 0);
    PROWL_ASSERT(prowl_perception_is_valid(perception));
    return fits ? PROWL_OK : PROWL_OUT_OF_MEMORY;
}

static bool is_body_valid(const ProwlPerception *perception, int32_t number) {
    const ProwlObserver *body = &perception->bodies.items[number];
    int32_t seen = 0;
    for (int32_t i = 0; i < body->records.count; i++) {
        const ProwlAwarenessRecord *record = &body->records.items[i];
        if (record->subject == number || record->subject >= perception->bodies.count) return false;
        if (i > 0 && record->subject <= record[-1].subject) return false;
        if (!record->visible) continue;
        if (record->subject < 0 || seen == body->sighting_count) return false;
        if (prowl_sightings(body)[seen++].subject != record->subject) return false;
    }
    return seen == body->sighting_count;
}

bool prowl_perception_is_valid(const ProwlPerception *perception) {
    for (int32_t i = 0; i < perception->bodies.count; i++) {
        if (!is_body_valid(perception, i)) return false;
    }
    for (int i = 0; i < PROWL_MAX_PERCEIVING_TEAMS; i++) {
        const ProwlTeamKnowledge *team = &perception->teams[i];
        int32_t sure_count = 0;
        for (int32_t j = 0; j < team->contacts.count; j++) {
            const ProwlContact *contact = &team->contacts.items[j];
            ProwlSeenBy seen = perception->seen[contact->subject];
            if (team->contact_of.items[contact->subject] != j || (seen.shown_to >> i & 1) != contact->visible ||
                (seen.known_to >> i & 1) != contact->is_sure) {
                return false;
            }
            sure_count += contact->is_sure;
        }
        if (sure_count != team->sure_count || team->friends & prowl_team_bit(i)) return false;
    }
    return true;
}
