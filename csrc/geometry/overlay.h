// Lays shapes over each other, and cuts the result into constrained Delaunay triangles: union, difference, areas and
// walls all come from here. Outlines may cross, overlap and touch in any way. Whatever lies within the tolerance of a
// vertex is drawn to it, so outlines that nearly coincide leave no crack.
//
//     prowl_overlay_begin(overlay, tolerance);
//     prowl_overlay_add_shape(overlay, floor, 0);
//     prowl_overlay_add_shape(overlay, crate, 1);
//     status = prowl_overlay_cut(overlay, rule, context, &cut, error);
//
// The functions that add input cannot fail: prowl_overlay_cut reports for them.
// An overlay keeps its memory, so a job no larger than an earlier one allocates nothing.
#ifndef PROWL_GEOMETRY_OVERLAY_H
#define PROWL_GEOMETRY_OVERLAY_H

#include "base/array.h"
#include "prowl/geometry.h"

enum { PROWL_OVERLAY_MAX_VERTICES = 1 << 22, PROWL_DROPPED = -1 };

typedef struct ProwlOverlay ProwlOverlay;
typedef PROWL_ARRAY(ProwlVector) ProwlVectors;

// Rings that together hold whatever they wind round to the left more often than to the right. Zeroed, it is empty.
typedef struct {
    ProwlVectors points;
    ProwlIndices ring_ends;
} ProwlOutlines;

// The layers that have a shape at some place.
typedef struct {
    uint32_t layers; // a bit for each of layers 0 to 31
    int32_t top;     // the highest layer of all, or -1
} ProwlCover;

// Gives a place a value of 0 or more, or PROWL_DROPPED. Only borders between different values, and walls, are kept.
typedef int32_t (*ProwlRule)(ProwlCover cover, const void *context);
// Keeps whatever any shape covers, with the value 0.
int32_t prowl_rule_union(ProwlCover cover, const void *context);

typedef struct {
    int32_t vertex[3]; // turning left, exactly
    int32_t twin[3];   // of the edge that leaves each vertex: four times a triangle plus its side, or -1
    int32_t value;
    uint8_t walls; // a bit for each edge that has no twin only because a wall runs along it
} ProwlCutTriangle;

// Pieces that only touch share the vertex there.
typedef struct {
    ProwlVectors vertices; // the border's points first, used or not, and in their order
    ProwlIndices sources;  // for each vertex, how many points were added before it; -1 where outlines cross
    PROWL_ARRAY(ProwlCutTriangle) triangles;
} ProwlCut;

// NULL when memory runs out.
ProwlOverlay *prowl_overlay_create(void);
void prowl_overlay_destroy(ProwlOverlay *overlay);
size_t prowl_overlay_bytes(const ProwlOverlay *overlay);

// A tolerance for work within these bounds: far below anything drawn on purpose, and far above rounding.
double prowl_overlay_tolerance(ProwlBounds bounds);

void prowl_overlay_begin(ProwlOverlay *overlay, double tolerance);
// Keeps only what is inside a simple polygon, which comes out exactly as given: no point of it is moved, merged or
// removed, and none is added to it. An outline that crosses it is led through the nearest of its points, so it should
// have those that prowl_add_splits finds. Call this before adding anything.
void prowl_overlay_set_border(ProwlOverlay *overlay, const ProwlVector *points, int32_t count);
// Keeps every vertex and edge, where those that separate nothing would be removed.
void prowl_overlay_keep_all(ProwlOverlay *overlay);

// Layers count from 0, and each costs a few bytes up to the highest that is used.
void prowl_overlay_add_shape(ProwlOverlay *overlay, const ProwlShape *shape, int32_t layer);
void prowl_overlay_add_outlines(ProwlOverlay *overlay, const ProwlOutlines *outlines, int32_t layer);
// One ring, in either winding.
void prowl_overlay_add_ring(ProwlOverlay *overlay, const ProwlVector *points, int32_t count, int32_t layer);
// An open line that parts the triangles on its two sides.
void prowl_overlay_add_wall(ProwlOverlay *overlay, const ProwlVector *points, int32_t count);

// The cut belongs to the overlay, and lasts until the next. The same input may be cut again by another rule.
// PROWL_BAD_DATA for too many vertices, or a border that touches or crosses itself.
ProwlStatus prowl_overlay_cut(ProwlOverlay *overlay, ProwlRule rule, const void *context, const ProwlCut **cut,
                              ProwlError *error);

// Whether a ring lies on one side of the line through `a` and `b`, and further from it than the tolerance.
bool prowl_ring_misses_line(ProwlVector a, ProwlVector b, const ProwlVector *points, int32_t count, double tolerance);
// Appends the places where closed rings cross or touch the edge from `a` to `b`, whichever way round it is given.
// False when memory runs out.
bool prowl_add_splits(ProwlVectors *splits, ProwlVector a, ProwlVector b, const ProwlVector *points,
                      const int32_t *ring_ends, int32_t ring_count, double tolerance);
// Puts the splits from `first` on in order from `a` to `b`, less those that all but coincide with another or an end.
// Whatever their order was, and whichever way round the edge is given, the same ones are kept.
void prowl_order_splits(ProwlVectors *splits, int32_t first, ProwlVector a, ProwlVector b, double tolerance);

#endif
