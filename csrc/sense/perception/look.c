// Who has whom in view. A body reads only the subjects and writes only itself, so threads cannot change the result.
#include "sense/perception/perception.h"

#include "sense/bundle.h"

enum {
    FAR_LOOK_PERIOD = 4, // in updates
    FEW_CANDIDATES = 8,  // up to this many are sorted by insertion
    THRONG = 6,          // so many candidates are worth a test of the space round them all
    BATCH = 128,
    FETCHED_AT_ONCE = 32,
};

static const double MEASURES_A_SECOND = 5; // of how much of a body shows; whether any does is found at every look

static void sort_numbers(int32_t *numbers, int32_t count, uint64_t *marks) {
    if (count <= FEW_CANDIDATES) {
        for (int32_t i = 1; i < count; i++) {
            int32_t number = numbers[i], at = i;
            for (; at > 0 && numbers[at - 1] > number; at--) numbers[at] = numbers[at - 1];
            numbers[at] = number;
        }
        return;
    }
    for (int32_t i = 0; i < count; i++) marks[numbers[i] / 64] |= (uint64_t)1 << numbers[i] % 64;
    for (int32_t word = 0, at = 0; at < count; word++) {
        for (; marks[word]; marks[word] &= marks[word] - 1) numbers[at++] = 64 * word + __builtin_ctzll(marks[word]);
    }
}

typedef struct {
    ProwlPerception *perception;
    const ProwlScene *scene;
    const ProwlOtherSight *other;
    uint64_t wanted[PROWL_MAX_PERCEIVING_TEAMS]; // the teams that each one looks out for, for itself or an audience
} LookJob;

static inline int is_among(const ProwlPerception *perception, int32_t body, uint64_t teams) {
    return (int)(teams >> perception->team_of[body] % PROWL_MAX_PERCEIVING_TEAMS & 1);
}

// Lists the others that a body looks out for or reports on, of those that the index has in some vicinity.
static int32_t find_others(const ProwlPerception *perception, int32_t number, ProwlVicinity vicinity,
                           ProwlIndices *found) {
    vicinity.reach += 2 * perception->largest_radius;
    int32_t near = prowl_neighbours_find(&perception->index, &vicinity, found->items, found->capacity), count = 0;
    uint64_t listed = perception->listed[perception->bodies.items[number].settings.team];
    for (int32_t i = 0; i < near; i++) {
        int32_t other = found->items[count] = perception->index.order.items[found->items[i]];
        count += is_among(perception, other, listed) & (other != number);
    }
    return count;
}

// Lists the wanted subjects that are in a body's cone, in order, and gives how many.
static int32_t find_candidates(const LookJob *job, int32_t number, ProwlLookScratch *scratch) {
    const ProwlPerception *perception = job->perception;
    ProwlObserver *body = &perception->bodies.items[number];
    const ProwlBodyState *state = &perception->subjects[number].state;
    ProwlVicinity vicinity = {prowl_ground(state->position), prowl_min(body->settings.eyes.radius, 1e17)};
    int32_t *found = scratch->found.items, count = 0;
    if (body->listed_for != perception->index_number) {
        ProwlVicinity wider = {vicinity.centre, vicinity.reach + 2 * perception->most_drift};
        body->listed_for = perception->index_number;
        body->nearby_count = find_others(perception, number, wider, &scratch->found);
        if (body->nearby_count <= PROWL_MOST_NEARBY) {
            sort_numbers(found, body->nearby_count, scratch->marks.items);
            memcpy(body->nearby, found, (size_t)body->nearby_count * sizeof *found);
        }
    }
    const int32_t *nearby = body->nearby_count <= PROWL_MOST_NEARBY ? body->nearby : found;
    int32_t nearby_count = body->nearby_count;
    if (nearby == found) {
        if (body->cone_edge.x > 0.55 && vicinity.reach < 1e17) { // a narrow cone fits in a smaller circle, further on
            vicinity.reach /= prowl_min(2 * body->cone_edge.x, 1.4);
            vicinity.centre = prowl_add(vicinity.centre, prowl_scale(state->facing, vicinity.reach));
        }
        vicinity.reach += perception->drift;
        nearby_count = find_others(perception, number, vicinity, &scratch->found);
    }
    uint64_t wanted = job->wanted[body->settings.team];
    int missed = 0;
    for (int32_t i = 0; i < nearby_count; i++) {
        int32_t candidate = found[count] = nearby[i];
        int place = prowl_place_in_view(body, state, &perception->subjects[candidate]);
        int is_taken = place / PROWL_IN_VIEW & is_among(perception, candidate, wanted);
        missed |= place & ~is_taken & PROWL_IN_VIEW_FROM_ABOVE;
        count += is_taken;
    }
    perception->reports[number] = (ProwlLookReport){prowl_team_bit(body->settings.team), !missed};
    if (nearby == found) sort_numbers(found, count, scratch->marks.items);
    return count;
}

// Whether nothing at all is in the box round an eye and some bodies.
static bool are_in_the_open(const LookJob *job, ProwlPoint eye, const int32_t *candidates, int32_t count) {
    ProwlBounds bounds = {prowl_ground(eye), prowl_ground(eye)};
    double low = eye.height, high = eye.height;
    for (int32_t i = 0; i < count; i++) {
        const ProwlSubject *subject = &job->perception->subjects[candidates[i]];
        prowl_bounds_include(&bounds, prowl_ground(subject->state.position));
        low = prowl_min(low, subject->state.position.height + PROWL_LOWEST_SHARE * subject->height);
        high = prowl_max(high, subject->state.position.height + subject->height);
    }
    return prowl_scene_is_empty(job->scene, prowl_bounds_grown(bounds, job->perception->largest_radius), low, high);
}

// A bit for each of some bodies that was in sight, and whose core is in plain view.
static uint64_t trace_cores(const LookJob *job, ProwlPoint eye, const ProwlSighting *sightings, int32_t count) {
    ProwlPoint cores[PROWL_BUNDLE_SIZE];
    uint64_t wanted = 0;
    for (int32_t i = 0; i < count; i++) {
        const ProwlSubject *subject = &job->perception->subjects[sightings[i].subject];
        cores[i] = prowl_point_raised(subject->state.position, PROWL_CORE_SHARE * subject->height);
        wanted |= (uint64_t)(sightings[i].exposure > 0) << i;
    }
    if (__builtin_popcountll(wanted) < THRONG) return 0;
    ProwlBundle bundle;
    prowl_start_bundle(&bundle, job->scene, eye, false);
    return prowl_trace_points(&bundle, cores, count, wanted);
}

static bool look_round(const LookJob *job, int32_t number, ProwlLookScratch *scratch) {
    const ProwlPerception *perception = job->perception;
    ProwlObserver *body = &perception->bodies.items[number];
    int32_t count = find_candidates(job, number, scratch);
    if (count == 0) return true;
    if (!prowl_array_reserve(&scratch->in_view, (int64_t)scratch->in_view.count + count)) return false;
    scratch->pairs += count;
    const int32_t *candidates = scratch->found.items;
    ProwlViewer viewer =
        prowl_viewer_of(perception, job->scene, job->other, number, &perception->subjects[number].state);
    viewer.located = body->located = prowl_scene_locate_eye(job->scene, viewer.eye, body->located);
    bool is_measuring = body->is_far || prowl_is_due(perception, number, MEASURES_A_SECOND);
    bool sees_all = body->settings.eyes.through_walls ||
                    (count >= THRONG && !viewer.test && are_in_the_open(job, viewer.eye, candidates, count));
    bool is_bundled = !sees_all && count >= THRONG && !viewer.located && !viewer.test && !job->scene->is_flat;
    const ProwlSighting *before = prowl_sightings(body);
    ProwlSighting *in_view = scratch->in_view.items + scratch->in_view.count;
    for (int32_t i = 0, at = 0; i < count; i++) {
        while (at < body->sighting_count && before[at].subject < candidates[i]) at++;
        bool is_known = at < body->sighting_count && before[at].subject == candidates[i];
        in_view[i] = is_known ? before[at] : (ProwlSighting){candidates[i]};
    }
    uint64_t cores = 0;
    for (int32_t i = 0; i < count; i++, cores >>= 1) {
        if (is_bundled && i % PROWL_BUNDLE_SIZE == 0)
            cores = trace_cores(job, viewer.eye, in_view + i, (int32_t)prowl_min(count - i, PROWL_BUNDLE_SIZE));
        ProwlSighting sighting = in_view[i];
        const ProwlSubject *subject = &perception->subjects[sighting.subject];
        bool is_new = sighting.exposure == 0, measures = is_new || (is_measuring && !sighting.is_sure);
        PROWL_ASSERT(!sees_all || body->settings.eyes.through_walls ||
                     prowl_exposure_of(job->scene, &viewer, subject, false) == 1);
        if (sees_all) {
            if (measures || body->settings.eyes.through_walls) sighting.exposure = 1;
        } else if (measures || !(cores & 1)) {
            double exposure = prowl_exposure_of(job->scene, &viewer, subject, !measures);
            if (exposure == 0) continue;
            if (measures) sighting.exposure = (float)exposure;
        }
        in_view[body->in_view_count++] = sighting;
    }
    return true;
}

// One whose turn it is not goes on seeing what it saw.
static bool keep_sightings(ProwlObserver *body, ProwlSightings *in_view) {
    if (!prowl_array_reserve(in_view, (int64_t)in_view->count + body->sighting_count)) return false;
    for (int32_t i = 0; i < body->sighting_count; i++) in_view->items[in_view->count + i] = prowl_sightings(body)[i];
    body->in_view_count = body->sighting_count;
    return true;
}

// Adds what a body has in view to the scratch. Gives whether it has come to see anybody, has lost anybody, or is
// unsure.
static bool sign_sightings(const ProwlPerception *perception, const ProwlObserver *body, bool has_looked,
                           ProwlSightings *in_view) {
    int32_t hostiles = 0;
    bool is_sure = true;
    for (int32_t i = 0; i < body->in_view_count; i++) {
        ProwlSighting *sighting = &in_view->items[in_view->count++];
        bool is_hostile = prowl_concerns(perception, body->settings.team, sighting->subject);
        hostiles += is_hostile;
        is_sure &= sighting->is_sure |= !is_hostile;
        sighting->team = (uint8_t)body->settings.team;
        sighting->shares = body->settings.shares;
        sighting->has_looked = has_looked;
    }
    return !is_sure | (hostiles != body->sighting_count);
}

static void fetch_bodies(const ProwlPerception *perception, const int32_t *order, int32_t count) {
    for (int32_t i = 0; i < count; i++) {
        prowl_fetch_bytes(&perception->bodies.items[order[i]], offsetof(ProwlObserver, nearby[4]));
        prowl_fetch_bytes(&perception->subjects[order[i]], sizeof(ProwlSubject));
    }
}

static void look_batch(void *context, int32_t first, int32_t last, int thread) {
    const LookJob *job = (const LookJob *)context;
    ProwlPerception *perception = job->perception;
    ProwlLookScratch *scratch = &perception->scratch[thread];
    double near = perception->focus_radius * perception->focus_radius;
    for (int32_t at = first; at < last; at++) {
        int32_t i = job->scene ? perception->index.order.items[at] : at; // neighbours in turn, for the caches' sake
        ProwlObserver *body = &perception->bodies.items[i];
        if (job->scene && (at - first) % FETCHED_AT_ONCE == 0)
            fetch_bodies(perception, perception->index.order.items + at,
                         (int32_t)prowl_min(last - at, FETCHED_AT_ONCE));
        body->thread = (uint8_t)thread;
        body->first_in_view = scratch->in_view.count;
        body->in_view_count = 0;
        body->is_far = prowl_gap_squared(perception->subjects[i].state.position, perception->focus) > near;
        bool looks = !body->is_far || (perception->updates + i) % FAR_LOOK_PERIOD == 0 || perception->has_new_friends;
        bool fits =
            looks ? !prowl_has_eyes(body) || look_round(job, i, scratch) : keep_sightings(body, &scratch->in_view);
        scratch->has_failed |= !fits;
        bool has_changed = sign_sightings(perception, body, looks, &scratch->in_view);
        perception->has_seen_change[i] = looks && has_changed;
        if (looks && !has_changed) body->looked_at = perception->now;
    }
}

bool prowl_look(ProwlPerception *perception, const ProwlScene *scene, const ProwlOtherSight *other) {
    LookJob job = {perception, scene, other};
    for (int team = 0; team < PROWL_MAX_PERCEIVING_TEAMS; team++) {
        job.wanted[team] = prowl_hostile_teams(perception, team);
        for (uint64_t left = other->audiences ? other->audiences[team] : 0; left; left &= left - 1) {
            job.wanted[team] |= prowl_hostile_teams(perception, __builtin_ctzll(left));
        }
        uint64_t listed = job.wanted[team];
        if (other->wants_reports && other->audiences)
            listed |= other->audiences[team] ? ~(uint64_t)0 : ~prowl_team_bit(team);
        perception->index_number += listed != perception->listed[team];
        perception->listed[team] = listed;
    }
    ProwlPool *pool = perception->pool;
    int32_t count = perception->bodies.count;
    for (int i = 0; i < prowl_pool_size(pool); i++) {
        ProwlLookScratch *scratch = &perception->scratch[i];
        if (!prowl_array_reserve(&scratch->found, count + PROWL_LANES)) return false;
        if (!prowl_array_resize(&scratch->marks, count / 64 + 1)) return false;
        memset(scratch->marks.items, 0, (size_t)scratch->marks.count * sizeof(uint64_t));
        scratch->pairs = scratch->in_view.count = 0;
        scratch->has_failed = false;
    }
    prowl_pool_run(pool, count, BATCH, look_batch, &job);
    bool fits = true;
    for (int i = 0; i < prowl_pool_size(pool); i++) {
        perception->phases[PROWL_PERCEPTION_LOOK].count += perception->scratch[i].pairs;
        fits &= !perception->scratch[i].has_failed;
    }
    return fits;
}
