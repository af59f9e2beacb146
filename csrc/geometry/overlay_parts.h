// What the stages of an overlay share: the input, its points and segments in a triangulation, and the regions.
#ifndef PROWL_GEOMETRY_OVERLAY_PARTS_H
#define PROWL_GEOMETRY_OVERLAY_PARTS_H

#include "geometry/triangulation.h"
#include "geometry/z_order.h"

typedef enum {
    PROWL_RING_NONZERO,  // holds whatever it winds round
    PROWL_RING_POSITIVE, // holds what it winds round to the left
    PROWL_RING_BORDER,
    PROWL_RING_WALL,
} ProwlRingRole;

// One or more strokes that count their windings together.
typedef struct {
    ProwlRingRole role;
    int32_t parent; // the ring that it is a hole in, or -1
    int32_t layer;
    int32_t winding, holes; // at the region being visited: how many of its holes hold that
    bool holds;
} ProwlRing;

typedef struct {
    int32_t end; // in `points`
    int32_t ring;
} ProwlStroke;

// A label is plus or minus the number of a mark, and stands for the list of rings that run along an edge, each one way
// or the other. Marks never change, so the halves of a split edge share theirs.
typedef struct {
    int32_t ring;
    int32_t rest;  // a label, or 0
    uint8_t roles; // a bit for the role of each ring in the list
} ProwlMark;

// A part of a segment that is not yet an edge.
typedef struct {
    int32_t from, to, label;
} ProwlSubsegment;

// Holds the places whose product with `normal` is at most `limit`.
typedef struct {
    ProwlVector normal;
    double limit;
} ProwlHalfPlane;

enum { PROWL_BORDER_PLANES = 7 };

struct ProwlOverlay {
    double asked_tolerance, tolerance;
    bool keep_all, input_failed;
    int32_t border_count, layer_count, added_count;
    ProwlHalfPlane planes[PROWL_BORDER_PLANES]; // each holds the whole border
    ProwlVectors points;
    ProwlIndices point_sources;
    PROWL_ARRAY(ProwlStroke) strokes;
    PROWL_ARRAY(ProwlRing) rings;

    ProwlTriangulation net;
    ProwlIndices point_vertices;
    ProwlBounds bounds; // of the points
    ProwlZOrder order;
    PROWL_ARRAY(ProwlMark) marks;
    PROWL_ARRAY(ProwlSubsegment) subsegments;
    ProwlIndices crossed;
    int32_t detours; // round the border, by the segment being laid

    ProwlIndices layer_counts, entrances, flood, numbers;
    ProwlCut cut;
};

static inline bool prowl_label_has(const ProwlOverlay *overlay, int32_t label, ProwlRingRole role) {
    return label != 0 && overlay->marks.items[label < 0 ? -label : label].roles >> role & 1;
}

typedef enum {
    PROWL_LAID,
    PROWL_LAYING_OUT_OF_MEMORY,
    PROWL_LAYING_TOO_LARGE,
    PROWL_LAYING_BAD_BORDER,
    PROWL_LAYING_TANGLED, // a segment never came to rest, which a wider tolerance repairs
} ProwlLaying;

// Triangulates the input, so that every stroke runs along edges.
ProwlLaying prowl_overlay_lay(ProwlOverlay *overlay);
// Finds the vertex within the tolerance of a place, or adds one. -1 when memory runs out.
int32_t prowl_overlay_place(ProwlOverlay *overlay, int32_t start, ProwlVector place, double tolerance);
ProwlLaying prowl_overlay_lay_segment(ProwlOverlay *overlay, ProwlSubsegment segment);
// Values the triangles, removes what separates nothing, and fills the cut. False when memory runs out.
bool prowl_overlay_collect(ProwlOverlay *overlay, ProwlRule rule, const void *context);

// Rounds to zero what is so near it that even the exact predicates would lose bits.
static inline ProwlVector prowl_flush(ProwlVector place) {
    return (ProwlVector){fabs(place.x) < 0x1p-200 ? 0 : place.x, fabs(place.y) < 0x1p-200 ? 0 : place.y};
}

// Where two segments cross: on the second but for rounding, and exact along an axis that either follows.
ProwlVector prowl_crossing(ProwlVector a, ProwlVector b, ProwlVector c, ProwlVector d);

// Whether a place sees the segment's ends at a right angle or more, so that both are nearer to it than to each other.
static inline bool prowl_is_between(ProwlVector a, ProwlVector b, ProwlVector place) {
    return prowl_dot(prowl_subtract(a, place), prowl_subtract(b, place)) <= 0;
}

static inline bool prowl_is_beside(ProwlVector a, ProwlVector b, ProwlVector place, double tolerance) {
    double area = prowl_cross(prowl_subtract(b, a), prowl_subtract(place, a));
    return area * area < tolerance * tolerance * prowl_distance_squared(a, b) && prowl_is_between(a, b, place);
}

#endif
