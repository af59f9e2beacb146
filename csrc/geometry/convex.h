// Small convex polygons, whose corners carry a height that clipping interpolates.
#ifndef PROWL_GEOMETRY_CONVEX_H
#define PROWL_GEOMETRY_CONVEX_H

#include "base/point.h"
#include "geometry/predicates.h"

enum { PROWL_CONVEX_CORNERS = 12 };

typedef struct {
    ProwlPoint corners[PROWL_CONVEX_CORNERS];
    int count;
} ProwlConvex;

static inline ProwlBounds prowl_corner_bounds(const ProwlVector corners[3]) {
    ProwlBounds bounds = prowl_segment_bounds(corners[0], corners[1]);
    prowl_bounds_include(&bounds, corners[2]);
    return bounds;
}

void prowl_convex_from_triangle(ProwlConvex *polygon, const ProwlPoint corners[3]);
// Keeps the part on the left of the line from `a` to `b`, and at least `margin` from it.
void prowl_clip_left(ProwlConvex *polygon, ProwlVector a, ProwlVector b, double margin);
void prowl_clip_to_bounds(ProwlConvex *polygon, ProwlBounds bounds);
// Keeps the part outside some bounds, if the polygon crosses at most one of their sides. Otherwise it gives false.
bool prowl_subtract_bounds(ProwlConvex *polygon, ProwlBounds bounds, double tolerance);
void prowl_clip_to_heights(ProwlConvex *polygon, double low, double high);

// The rest take a triangle that turns left.

// The corner at which its longest edge starts.
int prowl_longest_side(const ProwlVector corners[3]);
// The height of its plane, inside it or beyond.
double prowl_plane_height(const ProwlPoint corners[3], ProwlVector place);
// Exact. Touching counts.
bool prowl_triangle_touches(ProwlVector a, ProwlVector b, ProwlVector c, ProwlBounds bounds);
// Whether they overlap from above by more than `margin`, somewhere within `rise` of each other's height.
bool prowl_triangles_overlap(const ProwlPoint a[3], const ProwlPoint b[3], double margin, double rise);

#endif
