// Geometric tests whose sign is exact for any doubles in Prowl's range.
#ifndef PROWL_GEOMETRY_PREDICATES_H
#define PROWL_GEOMETRY_PREDICATES_H

#include "base/vector.h"

double prowl_orient_exactly(ProwlVector a, ProwlVector b, ProwlVector c);

// Positive when `c` is left of the line from `a` to `b`, and zero when it is on it. About twice the triangle's area.
static inline double prowl_orient(ProwlVector a, ProwlVector b, ProwlVector c) {
    double left = (b.x - a.x) * (c.y - a.y);
    double right = (b.y - a.y) * (c.x - a.x);
    double area = left - right;
    return fabs(area) > 0x1p-51 * (fabs(left) + fabs(right)) ? area : prowl_orient_exactly(a, b, c);
}

#endif
