// Who has whom in view. A body reads only the subjects and writes only itself, so threads cannot change the result.
#include "sense/perception/perception.h"

#include "sense/bundle.h"

#include <stddef.h>
#include <string.h>

enum {
    FAR_LOOK_PERIOD = 4, // in updates
    FEW_CANDIDATES = 8,  // up to this many are sorted by insertion
    THRONG = 6,          // so many candidates are worth a test of the space round them all
    BATCH = 128,
    LOOK_AHEAD = 6,
    SUBJECTS_AHEAD = 128, // they are wanted from the row of cells before their own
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
    uint64_t wanted[PROWL_MAX_PERCEIVING_TEAMS];   // the teams that each one looks out for, for itself or an audience
    uint64_t reported[PROWL_MAX_PERCEIVING_TEAMS]; // those, and any others that a report must account for
} LookJob;

// Lists the wanted subjects that are in a body's cone, in order, and gives how many.
static int32_t find_candidates(const LookJob *job, int32_t number, ProwlLookScratch *scratch) {
    const ProwlPerception *perception = job->perception;
    const ProwlObserver *body = &perception->bodies.items[number];
    const ProwlBodyState *state = &perception->subjects[number].state;
    ProwlVicinity vicinity = {prowl_ground(state->position), prowl_min(body->settings.eyes.radius, 1e17)};
    if (body->cone_edge.x > 0.55 && vicinity.reach < 1e17) { // a narrow cone fits in a smaller circle, further on
        vicinity.reach /= prowl_min(2 * body->cone_edge.x, 1.4);
        vicinity.centre = prowl_add(vicinity.centre, prowl_scale(state->facing, vicinity.reach));
    }
    vicinity.reach += 2 * perception->largest_radius;
    int32_t *found = scratch->found.items, count = 0;
    int32_t near = prowl_neighbours_find(&perception->index, &vicinity, found, scratch->found.capacity);
    uint64_t wanted = job->wanted[body->settings.team], reported = job->reported[body->settings.team];
    const uint8_t *teams = perception->teams_in_order;
    int32_t of_interest = 0;
    for (int32_t i = 0; i < near; i++) {
        int32_t at = found[of_interest] = found[i];
        of_interest += (int32_t)(reported >> teams[at] & 1);
    }
    int missed = 0;
    for (int32_t i = 0; i < of_interest; i++) {
        int32_t at = found[i], candidate = found[count] = perception->index.order.items[at];
        int place = prowl_place_in_view(body, state, &perception->subjects[candidate]) & -(candidate != number);
        int is_taken = place / PROWL_IN_VIEW & (int)(wanted >> teams[at] & 1);
        missed |= place & ~is_taken & PROWL_IN_VIEW_FROM_ABOVE;
        count += is_taken;
    }
    perception->reports[number] = (ProwlLookReport){prowl_team_bit(body->settings.team), !missed};
    sort_numbers(found, count, scratch->marks.items);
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
    const ProwlSighting *before = body->sightings.items;
    ProwlSighting *in_view = scratch->in_view.items + scratch->in_view.count;
    for (int32_t i = 0, at = 0; i < count; i++) {
        while (at < body->sightings.count && before[at].subject < candidates[i]) at++;
        bool is_known = at < body->sightings.count && before[at].subject == candidates[i];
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
    if (!prowl_array_reserve(in_view, (int64_t)in_view->count + body->sightings.count)) return false;
    for (int32_t i = 0; i < body->sightings.count; i++) in_view->items[in_view->count + i] = body->sightings.items[i];
    body->in_view_count = body->sightings.count;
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
    return !is_sure | (hostiles != body->sightings.count);
}

// Fetches a body some turns ahead, and by stages what the ones that have arrived by now point to. Unless it is inlined,
// GCC drops a function that only prefetches.
static inline __attribute__((always_inline)) void prefetch_bodies(const LookJob *job, const int32_t *order) {
    const ProwlObserver *bodies = job->perception->bodies.items;
    const ProwlMesh *ground = job->scene->ground;
    __builtin_prefetch(&bodies[order[LOOK_AHEAD]]);
    __builtin_prefetch(&bodies[order[LOOK_AHEAD]].sightings);
    __builtin_prefetch(&bodies[order[LOOK_AHEAD]].has_shunned);
    __builtin_prefetch(bodies[order[3]].sightings.items);
    uint32_t far = (uint32_t)bodies[order[3]].located - 1, near = (uint32_t)bodies[order[1]].located - 1;
    if (far < (uint32_t)ground->triangles.count) __builtin_prefetch(&ground->triangles.items[far]);
    for (int i = 0; i < 3 && prowl_triangle_is_live(ground, (int32_t)near); i++)
        __builtin_prefetch(&ground->vertices.items[prowl_edge_vertex(ground, prowl_edge((int32_t)near, i))]);
}

static void look_batch(void *context, int32_t first, int32_t last, int thread) {
    const LookJob *job = (const LookJob *)context;
    ProwlPerception *perception = job->perception;
    ProwlLookScratch *scratch = &perception->scratch[thread];
    double near = perception->focus_radius * perception->focus_radius;
    for (int32_t at = first; at < last; at++) {
        int32_t i = job->scene ? perception->index.order.items[at] : at; // neighbours in turn, for the caches' sake
        ProwlObserver *body = &perception->bodies.items[i];
        if (job->scene && at + LOOK_AHEAD < last) prefetch_bodies(job, perception->index.order.items + at);
        if (job->scene && at + SUBJECTS_AHEAD < perception->bodies.count) {
            const ProwlSubject *ahead = &perception->subjects[perception->index.order.items[at + SUBJECTS_AHEAD]];
            __builtin_prefetch(ahead);
            __builtin_prefetch(&ahead->range_share);
        }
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
        job.reported[team] = job.wanted[team];
        if (other->wants_reports && other->audiences)
            job.reported[team] |= other->audiences[team] ? ~(uint64_t)0 : ~prowl_team_bit(team);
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
