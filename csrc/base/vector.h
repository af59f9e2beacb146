// Vectors and rectangles on the ground plane, in doubles. Only operations that IEEE 754 rounds exactly are used.
#ifndef PROWL_BASE_VECTOR_H
#define PROWL_BASE_VECTOR_H

#include "prowl/types.h"

#include <math.h>

static inline double prowl_min(double a, double b) { return a < b ? a : b; }
static inline double prowl_max(double a, double b) { return a > b ? a : b; }
// NaN becomes `low`, so the result is always safe to convert to an integer.
static inline double prowl_clamp(double value, double low, double high) {
    return prowl_min(prowl_max(value, low), high);
}

static inline ProwlVector prowl_ground(ProwlPoint point) { return (ProwlVector){point.x, point.y}; }
static inline ProwlPoint prowl_lift(ProwlVector place, double height) { return (ProwlPoint){place.x, place.y, height}; }

static inline ProwlVector prowl_add(ProwlVector a, ProwlVector b) { return (ProwlVector){a.x + b.x, a.y + b.y}; }
static inline ProwlVector prowl_subtract(ProwlVector a, ProwlVector b) { return (ProwlVector){a.x - b.x, a.y - b.y}; }
static inline ProwlVector prowl_scale(ProwlVector a, double factor) {
    return (ProwlVector){a.x * factor, a.y * factor};
}
// A quarter turn from +x toward +y, which the core calls left.
static inline ProwlVector prowl_left_of(ProwlVector a) { return (ProwlVector){-a.y, a.x}; }
static inline double prowl_dot(ProwlVector a, ProwlVector b) { return a.x * b.x + a.y * b.y; }
// Positive when `b` points to the left of `a`.
static inline double prowl_cross(ProwlVector a, ProwlVector b) { return a.x * b.y - a.y * b.x; }
static inline double prowl_length(ProwlVector a) { return sqrt(prowl_dot(a, a)); }
static inline bool prowl_same_place(ProwlVector a, ProwlVector b) { return a.x == b.x && a.y == b.y; }

// A total order of places: by x, and then by y.
static inline bool prowl_precedes(ProwlVector a, ProwlVector b) { return a.x != b.x ? a.x < b.x : a.y < b.y; }
static inline ProwlVector prowl_middle(ProwlVector a, ProwlVector b) { return prowl_scale(prowl_add(a, b), 0.5); }

static inline double prowl_distance_squared(ProwlVector a, ProwlVector b) {
    ProwlVector offset = prowl_subtract(b, a);
    return prowl_dot(offset, offset);
}

static inline double prowl_distance(ProwlVector a, ProwlVector b) { return sqrt(prowl_distance_squared(a, b)); }

// Zero stays zero.
static inline ProwlVector prowl_normalize(ProwlVector a) {
    double length = prowl_length(a);
    return length > 0 ? (ProwlVector){a.x / length, a.y / length} : a;
}

static inline ProwlVector prowl_between(ProwlVector a, ProwlVector b, double share) {
    return prowl_add(a, prowl_scale(prowl_subtract(b, a), share));
}

// How far along the segment from `a` to `b` its nearest point to `place` lies, from 0 to 1.
static inline double prowl_nearest_share(ProwlVector a, ProwlVector b, ProwlVector place) {
    ProwlVector along = prowl_subtract(b, a);
    double squared = prowl_dot(along, along);
    return squared > 0 ? prowl_clamp(prowl_dot(prowl_subtract(place, a), along) / squared, 0, 1) : 0;
}

static inline ProwlVector prowl_nearest_on(ProwlVector a, ProwlVector b, ProwlVector place) {
    return prowl_between(a, b, prowl_nearest_share(a, b, place));
}

static inline double prowl_segment_gap_squared(ProwlVector a, ProwlVector b, ProwlVector place) {
    return prowl_distance_squared(place, prowl_nearest_on(a, b, place));
}

static inline ProwlBounds prowl_empty_bounds(void) {
    return (ProwlBounds){{INFINITY, INFINITY}, {-INFINITY, -INFINITY}};
}

static inline void prowl_bounds_include(ProwlBounds *bounds, ProwlVector place) {
    bounds->min = (ProwlVector){prowl_min(bounds->min.x, place.x), prowl_min(bounds->min.y, place.y)};
    bounds->max = (ProwlVector){prowl_max(bounds->max.x, place.x), prowl_max(bounds->max.y, place.y)};
}

// `more` must not be empty.
static inline void prowl_bounds_join(ProwlBounds *bounds, ProwlBounds more) {
    prowl_bounds_include(bounds, more.min);
    prowl_bounds_include(bounds, more.max);
}

static inline ProwlBounds prowl_bounds_grown(ProwlBounds bounds, double margin) {
    return (ProwlBounds){{bounds.min.x - margin, bounds.min.y - margin},
                         {bounds.max.x + margin, bounds.max.y + margin}};
}

static inline ProwlBounds prowl_bounds_around(ProwlVector place, double margin) {
    return prowl_bounds_grown((ProwlBounds){place, place}, margin);
}

// The length of the longer side.
static inline double prowl_bounds_extent(ProwlBounds bounds) {
    return prowl_max(bounds.max.x - bounds.min.x, bounds.max.y - bounds.min.y);
}

static inline double prowl_bounds_area(ProwlBounds bounds) {
    return (bounds.max.x - bounds.min.x) * (bounds.max.y - bounds.min.y);
}

// Zero inside.
static inline double prowl_bounds_distance(ProwlBounds bounds, ProwlVector place) {
    ProwlVector nearest = {prowl_clamp(place.x, bounds.min.x, bounds.max.x),
                           prowl_clamp(place.y, bounds.min.y, bounds.max.y)};
    return prowl_distance(place, nearest);
}

static inline bool prowl_bounds_hold(ProwlBounds outer, ProwlBounds inner) {
    return outer.min.x <= inner.min.x && outer.min.y <= inner.min.y && outer.max.x >= inner.max.x &&
           outer.max.y >= inner.max.y;
}

static inline ProwlBounds prowl_segment_bounds(ProwlVector a, ProwlVector b) {
    return (ProwlBounds){{prowl_min(a.x, b.x), prowl_min(a.y, b.y)}, {prowl_max(a.x, b.x), prowl_max(a.y, b.y)}};
}

// Where they do not overlap, its least corner is past its greatest.
static inline ProwlBounds prowl_bounds_common(ProwlBounds a, ProwlBounds b) {
    return (ProwlBounds){{prowl_max(a.min.x, b.min.x), prowl_max(a.min.y, b.min.y)},
                         {prowl_min(a.max.x, b.max.x), prowl_min(a.max.y, b.max.y)}};
}

static inline ProwlBounds prowl_everywhere(void) { return (ProwlBounds){{-INFINITY, -INFINITY}, {INFINITY, INFINITY}}; }

// Touching counts.
static inline bool prowl_bounds_overlap(ProwlBounds a, ProwlBounds b) {
    return a.min.x <= b.max.x && b.min.x <= a.max.x && a.min.y <= b.max.y && b.min.y <= a.max.y;
}

#endif
