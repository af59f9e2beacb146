// Geometric tests whose sign is exact for any doubles in Prowl's range.
#ifndef PROWL_GEOMETRY_PREDICATES_H
#define PROWL_GEOMETRY_PREDICATES_H

#include "base/invariant.h"
#include "base/vector.h"

double prowl_orient_exactly(ProwlVector a, ProwlVector b, ProwlVector c);

// Positive when `c` is left of the line from `a` to `b`, and zero when it is on it. About twice the triangle's area.
static inline double prowl_orient(ProwlVector a, ProwlVector b, ProwlVector c) {
    double left = (b.x - a.x) * (c.y - a.y);
    double right = (b.y - a.y) * (c.x - a.x);
    double area = left - right;
    return fabs(area) > 0x1p-51 * (fabs(left) + fabs(right)) ? area : prowl_orient_exactly(a, b, c);
}

double prowl_in_circle_exactly(ProwlVector a, ProwlVector b, ProwlVector c, ProwlVector d);

// Positive when `d` is inside the circle through `a`, `b` and `c`, which turn left; zero when it is on it.
static inline double prowl_in_circle(ProwlVector a, ProwlVector b, ProwlVector c, ProwlVector d) {
    ProwlVector p = prowl_subtract(a, d), q = prowl_subtract(b, d), r = prowl_subtract(c, d);
    double pp = prowl_dot(p, p), qq = prowl_dot(q, q), rr = prowl_dot(r, r);
    double volume = pp * prowl_cross(q, r) + qq * prowl_cross(r, p) + rr * prowl_cross(p, q);
    double size = pp * (fabs(q.x * r.y) + fabs(q.y * r.x)) + qq * (fabs(r.x * p.y) + fabs(r.y * p.x)) +
                  rr * (fabs(p.x * q.y) + fabs(p.y * q.x));
    return fabs(volume) > 0x1p-49 * size + 0x1p-900 ? volume : prowl_in_circle_exactly(a, b, c, d);
}

#endif
