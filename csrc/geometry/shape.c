// Making shapes, and asking where they are.
#include "base/angle.h"
#include "base/array.h"
#include "geometry/predicates.h"
#include "prowl/geometry.h"

enum { CIRCLE_SIDES = 16 };

void prowl_shape_free(ProwlShape *shape) {
    prowl_array_free(&shape->points);
    prowl_array_free(&shape->ring_ends);
    prowl_array_free(&shape->ring_depths);
}

bool prowl_shape_copy(ProwlShape *copy, const ProwlShape *shape) {
    *copy = (ProwlShape){.centre = shape->centre,
                         .radius = shape->radius,
                         .bottom = shape->bottom,
                         .top = shape->top,
                         .see_through = shape->see_through,
                         .has_muffling = shape->has_muffling,
                         .muffling = shape->muffling,
                         .sight_depth = shape->sight_depth};
    if (prowl_array_copy(&copy->points, &shape->points) && prowl_array_copy(&copy->ring_ends, &shape->ring_ends) &&
        prowl_array_copy(&copy->ring_depths, &shape->ring_depths)) {
        return true;
    }
    prowl_shape_free(copy);
    return false;
}

bool prowl_shape_add_ring(ProwlShape *shape, const ProwlVector *points, int32_t count) {
    if (!prowl_array_reserve(&shape->points, (int64_t)shape->points.count + count)) return false;
    if (!prowl_array_push(&shape->ring_ends, shape->points.count + count)) return false;
    for (int32_t i = 0; i < count; i++) shape->points.items[shape->points.count++] = points[i];
    return true;
}

bool prowl_shape_add_rectangle(ProwlShape *shape, ProwlBounds rectangle) {
    ProwlVector min = rectangle.min, max = rectangle.max;
    const ProwlVector corners[] = {min, {max.x, min.y}, max, {min.x, max.y}};
    return prowl_shape_add_ring(shape, corners, PROWL_COUNT(corners));
}

bool prowl_shape_add_circle(ProwlShape *shape, ProwlVector centre, double radius) {
    ProwlVector corners[CIRCLE_SIDES];
    ProwlVector half_step = prowl_direction(PROWL_PI / CIRCLE_SIDES);
    double reach = radius * half_step.y / half_step.x;
    for (int side = 0; side < CIRCLE_SIDES; side++) {
        // From the side before or after, whichever is on an axis: those four sides come out exactly straight.
        bool before = side % (CIRCLE_SIDES / 4) < CIRCLE_SIDES / 8;
        ProwlVector out = prowl_direction(2 * PROWL_PI * (before ? side : side + 1) / CIRCLE_SIDES);
        ProwlVector along = prowl_scale(prowl_left_of(out), before ? reach : -reach);
        corners[side] = prowl_add(centre, prowl_add(prowl_scale(out, radius), along));
    }
    if (!prowl_shape_add_ring(shape, corners, CIRCLE_SIDES)) return false;
    if (shape->ring_ends.count == 1) {
        shape->centre = centre;
        shape->radius = radius;
    }
    return true;
}

ProwlBounds prowl_shape_bounds(const ProwlShape *shape) {
    ProwlBounds bounds = prowl_empty_bounds();
    int32_t end = shape->ring_ends.count > 0 ? shape->ring_ends.items[0] : 0;
    for (int32_t i = 0; i < end; i++) prowl_bounds_include(&bounds, shape->points.items[i]);
    return bounds;
}

typedef enum { OUTSIDE, ON_BORDER, INSIDE } RingSide;

static RingSide side_of_ring(const ProwlVector *points, int32_t count, ProwlVector place) {
    int32_t winding = 0;
    for (int32_t i = 0; i < count; i++) {
        ProwlVector a = points[i > 0 ? i - 1 : count - 1], b = points[i];
        if (place.y < prowl_min(a.y, b.y) || place.y > prowl_max(a.y, b.y)) continue;
        double turn = prowl_orient(a, b, place);
        if (turn == 0 && place.x >= prowl_min(a.x, b.x) && place.x <= prowl_max(a.x, b.x)) return ON_BORDER;
        winding += (place.y < b.y && turn > 0) - (place.y < a.y && turn < 0);
    }
    return winding != 0 ? INSIDE : OUTSIDE;
}

bool prowl_shape_contains(const ProwlShape *shape, ProwlVector place) {
    uint32_t held = 0; // a bit for each depth at which a ring holds the place, among those whose parent is yet to come
    for (int32_t ring = shape->ring_ends.count - 1; ring >= 0; ring--) {
        int32_t start = ring > 0 ? shape->ring_ends.items[ring - 1] : 0;
        int depth = prowl_ring_depth(shape, ring);
        RingSide side = side_of_ring(shape->points.items + start, shape->ring_ends.items[ring] - start, place);
        bool inside = side == INSIDE || (side == ON_BORDER && depth % 2 == 0);
        if (inside && !(held & 2U << depth)) held |= 1U << depth;
        held &= ~(2U << depth);
    }
    return held & 1;
}
