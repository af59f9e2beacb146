// Arithmetic on points and directions in space, in doubles.
#ifndef PROWL_BASE_POINT_H
#define PROWL_BASE_POINT_H

#include "base/vector.h"

static inline ProwlPoint prowl_point_add(ProwlPoint a, ProwlPoint b) {
    return (ProwlPoint){a.x + b.x, a.y + b.y, a.height + b.height};
}

static inline ProwlPoint prowl_point_subtract(ProwlPoint a, ProwlPoint b) {
    return (ProwlPoint){a.x - b.x, a.y - b.y, a.height - b.height};
}

static inline ProwlPoint prowl_point_scale(ProwlPoint a, double factor) {
    return (ProwlPoint){a.x * factor, a.y * factor, a.height * factor};
}

static inline double prowl_point_dot(ProwlPoint a, ProwlPoint b) { return a.x * b.x + a.y * b.y + a.height * b.height; }

static inline ProwlPoint prowl_point_cross(ProwlPoint a, ProwlPoint b) {
    return (ProwlPoint){a.y * b.height - a.height * b.y, a.height * b.x - a.x * b.height, a.x * b.y - a.y * b.x};
}

static inline double prowl_point_length(ProwlPoint a) { return sqrt(prowl_point_dot(a, a)); }

static inline double prowl_point_distance(ProwlPoint a, ProwlPoint b) {
    return prowl_point_length(prowl_point_subtract(b, a));
}

static inline ProwlPoint prowl_point_between(ProwlPoint a, ProwlPoint b, double share) {
    return prowl_point_add(a, prowl_point_scale(prowl_point_subtract(b, a), share));
}

// `a`, turned by the angle of the unit vector `turn`.
static inline ProwlVector prowl_turned(ProwlVector a, ProwlVector turn) {
    return (ProwlVector){a.x * turn.x - a.y * turn.y, a.x * turn.y + a.y * turn.x};
}

static inline ProwlPoint prowl_point_raised(ProwlPoint a, double height) {
    return (ProwlPoint){a.x, a.y, a.height + height};
}

#endif
