// Who has whom in view. A body reads only the subjects and writes only itself, so threads cannot change the result.
#include "sense/perception/perception.h"

#include "sense/scene.h"

#include <stddef.h>
#include <string.h>

enum {
    FAR_LOOK_PERIOD = 4, // in updates
    FEW_CANDIDATES = 8,  // up to this many are sorted by insertion
    THRONG = 6,          // candidates
    BATCH = 64,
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
    double earlier_time;
    bool keeps_leeway;                           // the level is as it was at the last look
    uint64_t wanted[PROWL_MAX_PERCEIVING_TEAMS]; // the teams that each one looks out for, for itself or an audience
} LookJob;

// Lists the wanted subjects that are in a body's cone, in order, and gives how many.
static int32_t find_candidates(const LookJob *job, int32_t number, ProwlLookScratch *scratch) {
    const ProwlPerception *perception = job->perception;
    const ProwlObserver *body = &perception->bodies.items[number];
    const ProwlBodyState *state = &perception->subjects.items[number].state;
    ProwlVicinity vicinity = {prowl_ground(state->position), prowl_min(body->settings.eyes.radius, 1e17)};
    if (body->cone_edge.x > 0.55 && vicinity.reach < 1e17) { // a narrow cone fits in a smaller circle, further on
        vicinity.reach /= prowl_min(2 * body->cone_edge.x, 1.4);
        vicinity.centre = prowl_add(vicinity.centre, prowl_scale(state->facing, vicinity.reach));
    }
    vicinity.reach += 2 * perception->largest_radius;
    int32_t *found = scratch->found.items, count = 0;
    int32_t near = prowl_neighbours_find(&perception->index, &vicinity, found, scratch->found.capacity);
    uint64_t wanted = job->wanted[body->settings.team];
    const ProwlSubject *subjects = perception->subjects.items;
    int32_t of_interest = 0;
    for (int32_t i = 0; i < near; i++) {
        int32_t candidate = found[of_interest] = perception->index.order.items[found[i]];
        of_interest += ((subjects[candidate].team_bit & wanted) != 0) & (candidate != number);
    }
    for (int32_t i = 0; i < of_interest; i++) {
        int32_t candidate = found[count] = found[i];
        count += prowl_is_in_cone(body, state, &subjects[candidate]);
    }
    sort_numbers(found, count, scratch->marks.items);
    return count;
}

// One body's look at its candidates.
typedef struct {
    const LookJob *job;
    int32_t number;
    const int32_t *candidates;
    int32_t count;
    bool is_measuring;
    int is_all_clear; // -1 until somebody asks
    bool has_viewer;
    ProwlViewer viewer;
} Look;

// In a throng, one test of the space round them all is cheaper than one for each.
static float find_leeway(Look *look, int32_t subject) {
    const ProwlPerception *perception = look->job->perception;
    double most = prowl_most_leeway(&perception->subjects.items[look->number]);
    if (look->job->other->passes) return 0;
    if (look->is_all_clear < 0) {
        ProwlSightBox box = prowl_sight_box(perception, look->number, look->candidates, look->count);
        look->is_all_clear =
            prowl_scene_is_empty(look->job->scene, prowl_bounds_grown(box.ground, 1.01 * most), box.low, box.high);
    }
    return look->is_all_clear ? (float)most : prowl_find_leeway(perception, look->job->scene, look->number, subject);
}

static double true_exposure(const Look *look, const ProwlSubject *subject) {
    ProwlPlacedBody viewer = {look->number, look->job->perception->subjects.items[look->number].state};
    return prowl_would_see(look->job->perception, look->job->scene, look->job->other, &viewer, subject, false);
}

// Brings a sighting up to date, or makes a new one from a blank. Its exposure is 0 if the subject is hidden.
static void look_at(Look *look, ProwlSighting *sighting) {
    const ProwlPerception *perception = look->job->perception;
    const ProwlSubject *self = &perception->subjects.items[look->number];
    const ProwlSubject *subject = &perception->subjects.items[sighting->subject];
    bool had_leeway = sighting->leeway > 0, is_new = sighting->exposure == 0;
    bool measures = is_new || (look->is_measuring && !sighting->is_sure);
    float step = self->step > subject->step ? self->step : subject->step;
    float needed = measures ? (float)subject->state.radius : 0; // its middle is enough to show that it is in sight
    sighting->leeway -= step;
    // But for a throng, walking a line at every look costs less than finding its leeway.
    bool wants_leeway = look->is_all_clear != 0 || !prowl_can_walk_sight(look->job->scene);
    if (wants_leeway && sighting->leeway <= needed && !is_new && step < INFINITY &&
        (had_leeway || look->is_measuring)) {
        sighting->leeway = find_leeway(look, sighting->subject);
    }
    if (sighting->leeway <= needed) {
        if (!look->has_viewer) {
            look->viewer = prowl_viewer_of(perception, look->job->scene, look->job->other, look->number, &self->state);
            int32_t *located = &perception->bodies.items[look->number].located;
            look->viewer.located = *located = prowl_scene_locate_eye(look->job->scene, look->viewer.eye, *located);
            look->has_viewer = true;
        }
        bool shows = !is_new || prowl_exposure_of(look->job->scene, &look->viewer, subject, true) > 0;
        if (is_new && shows && wants_leeway) sighting->leeway = find_leeway(look, sighting->subject);
        if (sighting->leeway <= needed) {
            double exposure = shows ? prowl_exposure_of(look->job->scene, &look->viewer, subject, !measures) : 0;
            if (measures || exposure == 0) sighting->exposure = (float)exposure;
            return;
        }
    }
    PROWL_ASSERT(measures ? true_exposure(look, subject) == 1 : true_exposure(look, subject) > 0);
    if (measures) sighting->exposure = 1;
}

static bool look_round(const LookJob *job, int32_t number, ProwlLookScratch *scratch) {
    const ProwlPerception *perception = job->perception;
    ProwlObserver *body = &perception->bodies.items[number];
    int32_t count = find_candidates(job, number, scratch);
    if (count == 0) return true;
    if (!prowl_array_reserve(&body->in_view, count)) return false;
    scratch->pairs += count;
    Look look = {job,
                 number,
                 scratch->found.items,
                 count,
                 body->is_far || prowl_is_due(number, MEASURES_A_SECOND, job->earlier_time, perception->now),
                 count >= THRONG ? -1 : 0};
    bool keeps_leeway = body->leeway_update == perception->updates && job->keeps_leeway;
    body->leeway_update = perception->updates + 1;
    const ProwlSighting *before = body->sightings.items;
    for (int32_t i = 0, at = 0; i < count; i++) {
        ProwlSighting sighting = {look.candidates[i]};
        while (at < body->sightings.count && before[at].subject < sighting.subject) at++;
        if (at < body->sightings.count && before[at].subject == sighting.subject) sighting = before[at];
        if (!keeps_leeway) sighting.leeway = 0;
        if (body->settings.eyes.through_walls) {
            sighting.exposure = 1;
            sighting.leeway = 0;
        } else {
            look_at(&look, &sighting);
        }
        if (sighting.exposure > 0) body->in_view.items[body->in_view.count++] = sighting;
    }
    return true;
}

// Fetches a body some turns ahead, and the lists of one that has arrived by now. Unless it is inlined, GCC drops
// a function that only prefetches.
static inline __attribute__((always_inline)) void prefetch_bodies(const ProwlPerception *perception,
                                                                  const int32_t *order) {
    const char *far = (const char *)&perception->bodies.items[order[4]];
    for (size_t byte = 0; byte < offsetof(ProwlObserver, lead); byte += 64) __builtin_prefetch(far + byte);
    __builtin_prefetch(&perception->subjects.items[order[4]]);
    __builtin_prefetch(perception->bodies.items[order[2]].sightings.items);
    __builtin_prefetch(perception->bodies.items[order[2]].in_view.items);
}

static void look_batch(void *context, int32_t first, int32_t last, int thread) {
    const LookJob *job = (const LookJob *)context;
    ProwlPerception *perception = job->perception;
    ProwlLookScratch *scratch = &perception->scratch[thread];
    double near = perception->focus_radius * perception->focus_radius;
    for (int32_t at = first; at < last; at++) {
        int32_t i = job->scene ? perception->index.order.items[at] : at; // neighbours in turn, for the caches' sake
        ProwlObserver *body = &perception->bodies.items[i];
        if (job->scene && at + 4 < last) prefetch_bodies(perception, perception->index.order.items + at);
        body->in_view.count = 0;
        body->is_far = prowl_gap_squared(perception->subjects.items[i].state.position, perception->focus) > near;
        body->has_looked = !body->is_far || (perception->updates + i) % FAR_LOOK_PERIOD == 0;
        body->has_looked |= perception->has_new_friends;
        if (body->has_looked && prowl_has_eyes(body) && !look_round(job, i, scratch)) scratch->has_failed = true;
    }
}

bool prowl_look(ProwlPerception *perception, const ProwlScene *scene, const ProwlOtherSight *other,
                double earlier_time) {
    LookJob job = {perception, scene, other, earlier_time};
    job.keeps_leeway = scene && prowl_keep_leeway(perception, scene) && !other->passes;
    for (int team = 0; team < PROWL_MAX_PERCEIVING_TEAMS; team++) {
        job.wanted[team] = prowl_hostile_teams(perception, team);
        for (uint64_t left = other->audiences ? other->audiences[team] : 0; left; left &= left - 1) {
            job.wanted[team] |= prowl_hostile_teams(perception, __builtin_ctzll(left));
        }
    }
    ProwlPool *pool = perception->pool;
    int32_t count = perception->bodies.count;
    for (int i = 0; i < prowl_pool_size(pool); i++) {
        ProwlLookScratch *scratch = &perception->scratch[i];
        if (!prowl_array_reserve(&scratch->found, count + PROWL_LANES)) return false;
        if (!prowl_array_resize(&scratch->marks, count / 64 + 1)) return false;
        memset(scratch->marks.items, 0, (size_t)scratch->marks.count * sizeof(uint64_t));
        scratch->pairs = 0;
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
