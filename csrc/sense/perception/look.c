// Who has whom in view. A body reads only the subjects and writes only itself, so threads cannot change the result.
#include "sense/perception/perception.h"

#include "base/angle.h"
#include "sense/scene.h"

#include <string.h>

enum {
    FAR_LOOK_PERIOD = 4,  // in updates
    FEW_CANDIDATES = 8,   // up to this many are sorted by insertion
    BATCH = 64,
};

static const double MEASURES_A_SECOND = 5; // of how much of a body shows; whether any does is found at every look
static const double LEEWAY_IN_RADII = 3;
static const double LOWEST_SHARE = 0.15; // of its height, below which no part of a body is looked at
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

double prowl_notice_rate(const ProwlPerception *perception, int32_t viewer, int32_t seen) {
    const ProwlObserver *body = &perception->bodies.items[viewer];
    const ProwlBodyState *state = &perception->subjects.items[viewer].state;
    const ProwlSubject *subject = &perception->subjects.items[seen];
    ProwlVector offset = prowl_subtract(prowl_ground(subject->state.position), prowl_ground(state->position));
    double gap = sqrt(prowl_gap_squared(state->position, subject->state.position)), length = prowl_length(offset);
    double rate = 1 + CLOSE_BONUS * (1 - prowl_min(gap / (body->settings.eyes.radius * subject->range_share), 1));
    if (body->settings.eyes.angle < 2 * PROWL_PI && length > 0) {
        double aside = (1 - prowl_dot(offset, state->facing) / length) / (1 - body->cone_edge.x);
        rate *= 1 - PERIPHERY_LOSS * prowl_clamp(aside, 0, 1);
    }
    rate *= 1 + prowl_clamp(subject->state.speed / (BRISK_SPEED * subject->state.radius), 0, 1);
    return rate * perception->bodies.items[seen].settings.visibility;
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
    double earlier_time;
    bool has_same_level, has_same_obstacles; // as at the last look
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

// The space that holds every line from a body's eye to some subjects, however they all move within a leeway.
typedef struct {
    ProwlPoint min, max;
} LookBox;

static inline void include(LookBox *box, ProwlPoint feet, double radius, double low, double high) {
    box->min = (ProwlPoint){prowl_min(box->min.x, feet.x - radius), prowl_min(box->min.y, feet.y - radius),
                            prowl_min(box->min.height, feet.height + low)};
    box->max = (ProwlPoint){prowl_max(box->max.x, feet.x + radius), prowl_max(box->max.y, feet.y + radius),
                            prowl_max(box->max.height, feet.height + high)};
}

static LookBox box_round(const LookJob *job, int32_t number, const int32_t *subjects, int32_t count, double leeway) {
    const ProwlBodyState *state = &job->perception->subjects.items[number].state;
    double eye_height = prowl_perception_eye_height(job->perception, number, state->radius);
    LookBox box = {{INFINITY, INFINITY, INFINITY}, {-INFINITY, -INFINITY, -INFINITY}};
    include(&box, state->position, leeway, LOWEST_SHARE * eye_height, eye_height);
    for (int32_t i = 0; i < count; i++) {
        const ProwlSubject *subject = &job->perception->subjects.items[subjects[i]];
        include(&box, subject->state.position, subject->state.radius + leeway, LOWEST_SHARE * subject->height,
                subject->height);
    }
    return box;
}

static bool is_empty(const LookJob *job, LookBox box) {
    ProwlBounds bounds = {prowl_ground(box.min), prowl_ground(box.max)};
    return prowl_scene_is_empty(job->scene, bounds, box.min.height, box.max.height);
}

static bool stop_at_obstacle(void *context, const ProwlObstacle *obstacle) { return (void)context, (void)obstacle, false; }

static bool has_no_obstacle(const LookJob *job, LookBox box) {
    return prowl_scene_overlap(job->scene, prowl_scene_point(job->scene, box.min), prowl_scene_point(job->scene, box.max),
                               NULL, stop_at_obstacle, NULL);
}

// One body's look at its candidates.
typedef struct {
    const LookJob *job;
    int32_t number;
    const int32_t *candidates;
    int32_t count;
    float leeway;    // what a clear box gives
    bool is_measuring;
    int is_all_clear; // -1 until somebody asks
    bool has_viewer;
    ProwlViewer viewer;
} Look;

static bool finds_leeway(Look *look, int32_t subject) {
    const LookJob *job = look->job;
    double margin = 1.01 * look->leeway;
    if (job->other->passes) return false;
    if (look->is_all_clear < 0) {
        look->is_all_clear = look->count > 2 && is_empty(job, box_round(job, look->number, look->candidates, look->count, margin));
    }
    return look->is_all_clear || is_empty(job, box_round(job, look->number, &subject, 1, margin));
}

static bool shows_wholly(const Look *look, const ProwlSubject *subject) {
    ProwlPlacedBody viewer = {look->number, look->job->perception->subjects.items[look->number].state};
    return prowl_would_see(look->job->perception, look->job->scene, look->job->other, &viewer, subject, false) == 1;
}

// Brings a sighting up to date, or makes a new one from a blank. Its exposure is 0 if the subject is hidden.
static void look_at(Look *look, ProwlSighting *sighting) {
    const ProwlPerception *perception = look->job->perception;
    const ProwlSubject *self = &perception->subjects.items[look->number];
    const ProwlSubject *subject = &perception->subjects.items[sighting->subject];
    bool had_leeway = sighting->leeway > 0, is_new = sighting->exposure == 0;
    bool measures = is_new || (look->is_measuring && !sighting->is_sure);
    sighting->leeway -= self->step > subject->step ? self->step : subject->step;
    if (sighting->leeway <= 0 && (had_leeway || look->is_measuring) && finds_leeway(look, sighting->subject)) {
        sighting->leeway = look->leeway;
    }
    if (sighting->leeway > 0) {
        PROWL_ASSERT(shows_wholly(look, subject));
        if (measures) sighting->exposure = 1;
        return;
    }
    if (!look->has_viewer) {
        look->viewer = viewer_of(perception, look->job->scene, look->job->other, look->number, &self->state);
        look->has_viewer = true;
    }
    double exposure = exposure_of(look->job->scene, &look->viewer, subject, !measures);
    if (measures || exposure == 0) sighting->exposure = (float)exposure;
}

static bool look_round(const LookJob *job, int32_t number, ProwlLookScratch *scratch) {
    const ProwlPerception *perception = job->perception;
    ProwlObserver *body = &perception->bodies.items[number];
    int32_t count = find_candidates(job, number, scratch);
    if (count == 0) return true;
    if (!prowl_array_reserve(&body->in_view, count)) return false;
    scratch->pairs += count;
    Look look = {job, number, scratch->found.items, count,
                 (float)(LEEWAY_IN_RADII * perception->subjects.items[number].state.radius),
                 body->is_far || prowl_is_due(number, MEASURES_A_SECOND, job->earlier_time, perception->now), -1};
    bool keeps_leeway = body->leeway_update == perception->updates && job->has_same_level && !job->other->passes &&
                        (job->has_same_obstacles ||
                         has_no_obstacle(job, box_round(job, number, look.candidates, count, 1.01 * look.leeway)));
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

bool prowl_look(ProwlPerception *perception, const ProwlScene *scene, const ProwlOtherSight *other, double earlier_time) {
    LookJob job = {perception, scene, other, earlier_time};
    if (scene) {
        job.has_same_level = scene->level_revision == perception->level_revision;
        job.has_same_obstacles = scene->revision == perception->scene_revision;
        perception->level_revision = scene->level_revision;
        perception->scene_revision = scene->revision;
    }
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
