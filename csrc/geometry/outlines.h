// Growing and shrinking by a radius. A round corner becomes a polygon whose sides touch the arc from outside, so the
// distance is never less than the radius, and at most 2% more. Functions that give a bool fail only for memory.
#ifndef PROWL_GEOMETRY_OUTLINES_H
#define PROWL_GEOMETRY_OUTLINES_H

#include "geometry/overlay.h"

static inline void prowl_outlines_clear(ProwlOutlines *outlines) {
    outlines->points.count = outlines->ring_ends.count = 0;
}

void prowl_outlines_free(ProwlOutlines *outlines);
bool prowl_outlines_hold(const ProwlOutlines *outlines, ProwlVector place);
ProwlBounds prowl_outlines_bounds(const ProwlOutlines *outlines);
// Drops corners and whole rings where that changes nothing within some bounds. The rings may then cross outside them.
void prowl_outlines_trim(ProwlOutlines *outlines, ProwlBounds bounds);
// Whether they are one ring that turns left at every corner.
bool prowl_outlines_are_convex(const ProwlOutlines *outlines);
// Whether they have the same rings.
bool prowl_shapes_equal(const ProwlShape *a, const ProwlShape *b);
bool prowl_outlines_equal(const ProwlOutlines *a, const ProwlOutlines *b);

// Replaces `grown` with everything within `radius`, which may be 0, of the shape: rings that do not cross, with the
// shape on their left. `overlay` is scratch.
ProwlStatus prowl_grow_shape(ProwlOverlay *overlay, const ProwlShape *shape, double radius, ProwlOutlines *grown,
                             ProwlError *error);

// Appends a ring round the ground within `radius` on the left of the wall from `a` to `b`, and round its end where the
// next wall, from `b` to `next`, turns away. The bands of all walls cover what capsules would, and meet edge to edge
// where capsules would cross many times.
bool prowl_outlines_add_band(ProwlOutlines *outlines, ProwlVector a, ProwlVector b, ProwlVector next, double radius);

// Replaces `outlines` with the edges of a cut that have no twin.
bool prowl_trace_cut(const ProwlCut *cut, ProwlOutlines *outlines);
// Moves rings that do not cross to their left by `distance`, which is not 0: what they hold shrinks, or for a
// negative distance grows. Begins the overlay afresh, with the new rings, which may cross, on layer 0. `outlines` is
// written over.
ProwlStatus prowl_overlay_begin_moved(ProwlOverlay *overlay, double tolerance, ProwlOutlines *outlines, double distance,
                                      ProwlError *error);

#endif
