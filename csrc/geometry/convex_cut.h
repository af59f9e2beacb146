// A triangle less a few convex rings, in constrained Delaunay triangles. It is several times as quick as an overlay,
// because it finds the outline of what is left first, and never triangulates what is dropped. It does not draw near
// things together as an overlay does, but gives up when it finds any.
#ifndef PROWL_GEOMETRY_CONVEX_CUT_H
#define PROWL_GEOMETRY_CONVEX_CUT_H

#include "geometry/overlay.h"

enum { PROWL_MOST_CONVEX_RINGS = 64, PROWL_MOST_CUT_BORDER = 192, PROWL_MOST_CUT_EDGES = 64 };

// It turns left.
typedef struct {
    const ProwlVector *points;
    int32_t count;
} ProwlConvexRing;

typedef struct {
    // The triangle's corners, and between them the points that prowl_add_splits finds, turning left.
    const ProwlVector *border;
    int32_t side_ends[3]; // in `border`
    ProwlConvexRing rings[PROWL_MOST_CONVEX_RINGS];
    int32_t ring_count;
    double tolerance;

    // The result, as in a ProwlCut.
    ProwlVector vertices[PROWL_MOST_CUT_BORDER + PROWL_MOST_CUT_EDGES];
    ProwlCutTriangle triangles[2 * PROWL_MOST_CUT_EDGES];
    int32_t triangle_count;
} ProwlConvexCut;

// False if the job is too large, or needs an overlay.
bool prowl_cut_convex(ProwlConvexCut *cut);

#endif
