// Who has whom in view. A body reads only the subjects and writes only itself, so threads cannot change the result.
#include "sense/perception/perception.h"

#include "base/angle.h"

#include <string.h>

enum {
    FAR_LOOK_PERIOD = 4,  // in updates
    FEW_CANDIDATES = 8,   // up to this many are sorted by insertion
    WORTH_A_BOX_TEST = 3, // candidates, for whom one test of the space between them may spare every ray
    BATCH = 64,
};

static const double CLOSE_BONUS = 2;      // added to the rate for a body at arm's length
static const double PERIPHERY_LOSS = 0.6; // of the rate, at the edge of the cone
static const double BRISK_SPEED = 10;     // in radii a second: a body this fast is noticed twice as soon

static double body_height(const ProwlPerception *perception, const ProwlPerceiver *settings, double radius) {
    if (settings->height >= 0) return settings->height;
    bool is_baked_size = radius >= perception->baked_height / 12 && radius <= perception->baked_height / 3;
    return prowl_max(is_baked_size ? perception->baked_height : PROWL_BODY_HEIGHT_IN_RADII * radius,
                     settings->eyes.height * (1 / PROWL_EYE_SHARE_OF_HEIGHT));
}

double prowl_perception_height(const ProwlPerception *perception, int32_t body, double radius) {
    return body_height(perception, &perception->bodies.items[body].settings, radius);
}

double prowl_perception_eye_height(const ProwlPerception *perception, int32_t body, double radius) {
    const ProwlPerceiver *settings = &perception->bodies.items[body].settings;
    if (settings->eyes.height >= 0) return settings->eyes.height;
    return perception->is_flat ? 0 : PROWL_EYE_SHARE_OF_HEIGHT * body_height(perception, settings, radius);
}

ProwlSubject prowl_subject_of(const ProwlPerception *perception, int32_t body, const ProwlBodyState *state) {
    const ProwlObserver *observer = &perception->bodies.items[body];
    const ProwlPerceiver *settings = &observer->settings;
    bool can_be_seen = !observer->is_removed && !settings->ignored;
    return (ProwlSubject){*state, body_height(perception, settings, state->radius),
                          settings->visibility < 1 ? sqrt(settings->visibility) : 1,
                          can_be_seen ? prowl_team_bit(settings->team) : 0};
}

static bool has_eyes(const ProwlObserver *body) {
    return body->settings.eyes.radius > 0 && !body->settings.blind && !body->is_removed;
}

// Whether any part of a subject is in range and in the cone.
static inline bool is_in_cone(const ProwlObserver *body, const ProwlBodyState *state, const ProwlSubject *subject) {
    ProwlVector offset = prowl_subtract(prowl_ground(subject->state.position), prowl_ground(state->position));
    double radius = subject->state.radius, along = prowl_dot(offset, state->facing);
    double across = fabs(prowl_cross(offset, state->facing));
    double beyond_edge = across * body->cone_edge.x - along * body->cone_edge.y;
    if (beyond_edge > radius || subject->range_share == 0) return false;
    bool is_behind_eye = along * body->cone_edge.x + across * body->cone_edge.y < 0;
    if (beyond_edge > 0 && is_behind_eye && prowl_dot(offset, offset) > radius * radius) return false;
    double reach = body->settings.eyes.radius * subject->range_share + radius;
    return prowl_gap_squared(state->position, subject->state.position) <= reach * reach;
}

static ProwlViewer viewer_of(const ProwlPerception *perception, const ProwlScene *scene, const ProwlOtherSight *other,
                             int32_t body, const ProwlBodyState *state) {
    double height = prowl_perception_eye_height(perception, body, state->radius);
    ProwlPoint eye = perception->is_flat ? prowl_lift(prowl_ground(state->position), height)
                                         : prowl_scene_raise(scene, state->position, height);
    return (ProwlViewer){eye, other->passes, other->context, other->opens};
}

static double exposure_of(const ProwlScene *scene, const ProwlViewer *viewer, const ProwlSubject *subject, bool any) {
    ProwlFigure figure = {subject->state.position, subject->height, subject->state.radius};
    return any ? prowl_scene_shows(scene, viewer, &figure) : prowl_scene_exposure(scene, viewer, &figure);
}

double prowl_would_see(const ProwlPerception *perception, const ProwlScene *scene, const ProwlOtherSight *other,
                       const ProwlPlacedBody *viewer, const ProwlSubject *subject, bool any) {
    const ProwlObserver *body = &perception->bodies.items[viewer->body];
    if (!has_eyes(body) || !is_in_cone(body, &viewer->state, subject)) return 0;
    if (body->settings.eyes.through_walls) return 1;
    ProwlViewer eye = viewer_of(perception, scene, other, viewer->body, &viewer->state);
    return exposure_of(scene, &eye, subject, any);
}

ProwlStatus prowl_perception_exposure(ProwlPerception *perception, const ProwlPlacedBody *viewer,
                                      const ProwlPlacedBody *subject, const ProwlOtherSight *other, double *exposure) {
    const ProwlScene *scene = prowl_zone_scene(perception->zone);
    if (!scene) return PROWL_OUT_OF_MEMORY;
    ProwlSubject seen = subject->body >= 0 ? prowl_subject_of(perception, subject->body, &subject->state)
                                           : prowl_bare_point(prowl_scene_settle(scene, subject->state.position), 0);
    *exposure = prowl_would_see(perception, scene, prowl_other_sight(other), viewer, &seen, false);
    return PROWL_OK;
}

// How fast awareness of a subject that is wholly in view rises, before its own visibility counts.
static double rate_of(const ProwlObserver *body, const ProwlBodyState *state, const ProwlSubject *subject) {
    ProwlVector offset = prowl_subtract(prowl_ground(subject->state.position), prowl_ground(state->position));
    double gap = sqrt(prowl_gap_squared(state->position, subject->state.position)), length = prowl_length(offset);
    double rate = 1 + CLOSE_BONUS * (1 - prowl_min(gap / (body->settings.eyes.radius * subject->range_share), 1));
    if (body->settings.eyes.angle < 2 * PROWL_PI && length > 0) {
        double aside = (1 - prowl_dot(offset, state->facing) / length) / (1 - body->cone_edge.x);
        rate *= 1 - PERIPHERY_LOSS * prowl_clamp(aside, 0, 1);
    }
    return rate * (1 + prowl_clamp(subject->state.speed / (BRISK_SPEED * subject->state.radius), 0, 1));
}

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
    for (int32_t i = 0; i < near; i++) {
        int32_t candidate = perception->index.order.items[found[i]];
        const ProwlSubject *subject = &perception->subjects.items[candidate];
        if (subject->team_bit & wanted && candidate != number && is_in_cone(body, state, subject)) {
            found[count++] = candidate;
        }
    }
    sort_numbers(found, count, scratch->marks.items);
    return count;
}

static bool is_all_clear(const LookJob *job, ProwlPoint eye, const int32_t *candidates, int32_t count) {
    if (count < WORTH_A_BOX_TEST || job->other->passes) return false;
    ProwlBounds bounds = {prowl_ground(eye), prowl_ground(eye)};
    double low = eye.height, high = eye.height;
    for (int32_t i = 0; i < count; i++) {
        const ProwlSubject *subject = &job->perception->subjects.items[candidates[i]];
        prowl_bounds_include(&bounds, prowl_ground(subject->state.position));
        low = prowl_min(low, subject->state.position.height + subject->height / 16);
        high = prowl_max(high, subject->state.position.height + subject->height);
    }
    return prowl_scene_is_empty(job->scene, prowl_bounds_grown(bounds, job->perception->largest_radius), low, high);
}

static bool look_round(const LookJob *job, int32_t number, ProwlLookScratch *scratch) {
    const ProwlPerception *perception = job->perception;
    ProwlObserver *body = &perception->bodies.items[number];
    int32_t count = find_candidates(job, number, scratch);
    if (count == 0) return true;
    if (!prowl_array_reserve(&body->in_view, count)) return false;
    scratch->pairs += count;
    const ProwlBodyState *state = &perception->subjects.items[number].state;
    ProwlViewer viewer = viewer_of(perception, job->scene, job->other, number, state);
    bool is_clear = body->settings.eyes.through_walls || is_all_clear(job, viewer.eye, scratch->found.items, count);
    const ProwlSighting *before = body->sightings.items;
    for (int32_t i = 0, at = 0; i < count; i++) {
        int32_t candidate = scratch->found.items[i];
        const ProwlSubject *subject = &perception->subjects.items[candidate];
        while (at < body->sightings.count && before[at].subject < candidate) at++;
        bool is_sure = at < body->sightings.count && before[at].subject == candidate && before[at].is_sure;
        double rate = is_clear ? 1 : exposure_of(job->scene, &viewer, subject, is_sure);
        if (rate == 0) continue;
        if (!is_sure) rate *= rate_of(body, state, subject) * perception->bodies.items[candidate].settings.visibility;
        body->in_view.items[body->in_view.count++] = (ProwlSighting){candidate, (float)rate, is_sure};
    }
    return true;
}

static void look_batch(void *context, int32_t first, int32_t last, int thread) {
    const LookJob *job = (const LookJob *)context;
    ProwlPerception *perception = job->perception;
    ProwlLookScratch *scratch = &perception->scratch[thread];
    double near = perception->focus_radius * perception->focus_radius;
    for (int32_t i = first; i < last; i++) {
        ProwlObserver *body = &perception->bodies.items[i];
        body->in_view.count = 0;
        body->is_far = prowl_gap_squared(perception->subjects.items[i].state.position, perception->focus) > near;
        body->has_looked = !body->is_far || (perception->updates + i) % FAR_LOOK_PERIOD == 0;
        body->has_looked |= perception->has_new_friends;
        if (body->has_looked && has_eyes(body) && !look_round(job, i, scratch)) scratch->has_failed = true;
    }
}

bool prowl_look(ProwlPerception *perception, const ProwlScene *scene, const ProwlOtherSight *other) {
    LookJob job = {perception, scene, other};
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
