// Leeway: how far two bodies can move before anything could come between them. While some is left, they need no ray.
// It is a lower bound, and only saves work, so no result depends on it.
#include "sense/perception/perception.h"

#include "sense/scene.h"

static const double LOWEST_SHARE = 0.15; // of its height, below which no part of a body is looked at

typedef struct {
    ProwlVector start, along; // the line between the two; `along` is a unit vector
    double length, low, high;
    double gap, least; // the least distance so far, and the one at which to give up
    int corner_count;
} LeewaySurvey;

// Takes the widest of the gaps along the line, across it, and across the shape's own longest side.
static bool take_shape(LeewaySurvey *survey, const ProwlVector *corners, int count) {
    ProwlVector local[4];
    ProwlBounds box = prowl_empty_bounds();
    for (int i = 0; i < count; i++) {
        ProwlVector offset = prowl_subtract(corners[i], survey->start);
        local[i] = (ProwlVector){prowl_dot(survey->along, offset), prowl_cross(survey->along, offset)};
        prowl_bounds_include(&box, local[i]);
    }
    double gap = prowl_max(prowl_max(box.min.y, -box.max.y), prowl_max(box.min.x - survey->length, -box.max.x));
    if (gap >= survey->gap) return true;
    ProwlVector side = prowl_subtract(local[1], local[0]), other = prowl_subtract(local[count - 1], local[0]);
    if (prowl_dot(other, other) > prowl_dot(side, side)) side = other;
    double size = prowl_length(side), least = INFINITY, most = -INFINITY;
    for (int i = 0; i < count; i++) {
        least = prowl_min(least, prowl_cross(side, local[i]));
        most = prowl_max(most, prowl_cross(side, local[i]));
    }
    double end = -side.y * survey->length;
    if (size > 0) gap = prowl_max(gap, prowl_max(least - prowl_max(end, 0), prowl_min(end, 0) - most) / size);
    survey->gap = prowl_min(survey->gap, gap);
    return survey->gap > survey->least;
}

static bool take_occluder(void *context, const ProwlPoint corners[3]) {
    LeewaySurvey *survey = (LeewaySurvey *)context;
    double a = corners[0].height, b = corners[1].height, c = corners[2].height;
    if (survey->corner_count == 3 &&
        (prowl_max(a, prowl_max(b, c)) < survey->low || prowl_min(a, prowl_min(b, c)) > survey->high)) {
        return true;
    }
    ProwlVector points[] = {prowl_ground(corners[0]), prowl_ground(corners[1]), prowl_ground(corners[2])};
    return take_shape(survey, points, survey->corner_count);
}

static bool dims_sight(const ProwlObstacle *obstacle) {
    return obstacle->enabled && (!obstacle->shape.see_through || obstacle->shape.sight_depth > 0);
}

static bool take_obstacle(void *context, const ProwlObstacle *obstacle) {
    ProwlVector min = obstacle->bounds.min, max = obstacle->bounds.max;
    ProwlVector points[] = {min, {max.x, min.y}, max, {min.x, max.y}};
    return !dims_sight(obstacle) || take_shape((LeewaySurvey *)context, points, 4);
}

static void include(ProwlSightBox *box, ProwlPoint feet, double height) {
    prowl_bounds_include(&box->ground, prowl_ground(feet));
    box->low = prowl_min(box->low, feet.height + LOWEST_SHARE * height);
    box->high = prowl_max(box->high, feet.height + height);
}

ProwlSightBox prowl_sight_box(const ProwlPerception *perception, int32_t viewer, const int32_t *subjects,
                              int32_t count) {
    const ProwlSubject *all = perception->subjects.items;
    ProwlSightBox box = {prowl_empty_bounds(), INFINITY, -INFINITY};
    include(&box, all[viewer].state.position,
            prowl_perception_eye_height(perception, viewer, all[viewer].state.radius));
    for (int32_t i = 0; i < count; i++) include(&box, all[subjects[i]].state.position, all[subjects[i]].height);
    return box;
}

float prowl_find_leeway(const ProwlPerception *perception, const ProwlScene *scene, int32_t viewer, int32_t subject) {
    const ProwlSubject *self = &perception->subjects.items[viewer];
    ProwlVector start = prowl_ground(self->state.position);
    ProwlVector line = prowl_subtract(prowl_ground(perception->subjects.items[subject].state.position), start);
    ProwlSightBox box = prowl_sight_box(perception, viewer, &subject, 1);
    double length = prowl_length(line), most = prowl_most_leeway(self);
    double rounding = 4 * scene->tolerance + most / 1024;
    LeewaySurvey survey = {start,
                           length > 0 ? prowl_scale(line, 1 / length) : (ProwlVector){1, 0},
                           length,
                           box.low - rounding,
                           box.high + rounding,
                           most + rounding,
                           rounding,
                           scene->is_flat ? 2 : 3};
    ProwlBounds bounds = prowl_bounds_grown(box.ground, survey.gap);
    bool has_some = prowl_scene_overlap(scene, prowl_lift(bounds.min, survey.low), prowl_lift(bounds.max, survey.high),
                                        take_occluder, take_obstacle, &survey);
    return has_some ? (float)(survey.gap - rounding) : 0;
}

static void end_leeway_near(ProwlPerception *perception, ProwlBounds bounds) {
    ProwlVector centre = prowl_between(bounds.min, bounds.max, 0.5);
    double reach = perception->longest_sight + (PROWL_LEEWAY_IN_RADII + 2) * perception->largest_radius;
    ProwlVicinity vicinity = {centre, prowl_min(prowl_distance(centre, bounds.max) + reach, 1e17)};
    ProwlIndices *found = &perception->scratch[0].found;
    int32_t count = prowl_neighbours_find(&perception->index, &vicinity, found->items, found->capacity);
    for (int32_t i = 0; i < count; i++) {
        perception->bodies.items[perception->index.order.items[found->items[i]]].leeway_update = 0;
    }
}

bool prowl_keep_leeway(ProwlPerception *perception, const ProwlScene *scene) {
    bool keeps = scene->level_revision == perception->level_revision;
    if (scene->revision == perception->scene_revision && keeps) return true;
    int32_t known = perception->screens.count, count = scene->zone->obstacles.count;
    if (!prowl_array_resize(&perception->screens, count)) return false;
    perception->level_revision = scene->level_revision;
    perception->scene_revision = scene->revision;
    for (int32_t i = 0; i < count; i++) {
        const ProwlObstacle *obstacle = &scene->zone->obstacles.items[i];
        ProwlSightBox is = {obstacle->bounds, obstacle->shape.bottom, obstacle->shape.top};
        ProwlSightBox *was = &perception->screens.items[i];
        if (!dims_sight(obstacle)) {
            is.ground = prowl_empty_bounds();
        } else if (keeps &&
                   (i >= known || !prowl_same_place(is.ground.min, was->ground.min) ||
                    !prowl_same_place(is.ground.max, was->ground.max) || is.low != was->low || is.high != was->high)) {
            end_leeway_near(perception, is.ground);
        }
        *was = is;
    }
    return keeps;
}
