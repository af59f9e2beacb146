// A constrained Delaunay triangulation of a box, changed one step at a time.
// After every step each triangle turns left, exactly; once prowl_settle has run, each free edge is Delaunay too.
#ifndef PROWL_GEOMETRY_TRIANGULATION_H
#define PROWL_GEOMETRY_TRIANGULATION_H

#include "base/random.h"
#include "geometry/overlay.h"
#include "geometry/predicates.h"

enum { PROWL_BOX_CORNERS = 4 }; // the first vertices

// Edge 4t + s is side s of triangle t. The fourth holds the triangle's value as its label.
typedef struct {
    int32_t vertex; // that it leaves; -1 throughout a free triangle
    int32_t twin;   // -1 on the box
    int32_t label;  // 0 for a free edge. A constraint's twin has the negative.
} ProwlHalfEdge;

typedef struct {
    ProwlVectors places;
    ProwlIndices spokes; // for each vertex, an edge that leaves it; -1 once it is removed
    PROWL_ARRAY(ProwlHalfEdge) edges;
    int32_t free_triangle; // the first edge of one, whose twin leads to the next; or -1
    ProwlIndices suspects; // edges that may not be Delaunay
    ProwlIndices chain;
    ProwlRandom random;
    bool out_of_memory; // once set, steps may do nothing
} ProwlTriangulation;

static inline int32_t prowl_after(int32_t edge) { return (edge & 2) ? edge - 2 : edge + 1; }
static inline int32_t prowl_before(int32_t edge) { return (edge & 3) ? edge - 1 : edge + 2; }
static inline int32_t prowl_across(const ProwlTriangulation *net, int32_t edge) { return net->edges.items[edge].twin; }
static inline int32_t prowl_label(const ProwlTriangulation *net, int32_t edge) { return net->edges.items[edge].label; }
static inline int32_t prowl_value(const ProwlTriangulation *net, int32_t edge) { return prowl_label(net, edge | 3); }
static inline int32_t prowl_tail(const ProwlTriangulation *net, int32_t edge) { return net->edges.items[edge].vertex; }
static inline int32_t prowl_head(const ProwlTriangulation *net, int32_t edge) {
    return prowl_tail(net, prowl_after(edge));
}
static inline int32_t prowl_apex(const ProwlTriangulation *net, int32_t edge) {
    return prowl_tail(net, prowl_before(edge));
}
// The next edge that leaves the same vertex, turning left.
static inline int32_t prowl_next_spoke(const ProwlTriangulation *net, int32_t edge) {
    return prowl_across(net, prowl_before(edge));
}
static inline double prowl_turn(const ProwlTriangulation *net, int32_t a, int32_t b, int32_t c) {
    return prowl_orient(net->places.items[a], net->places.items[b], net->places.items[c]);
}

static inline void prowl_set_label(ProwlTriangulation *net, int32_t edge, int32_t label) {
    net->edges.items[edge].label = label;
    net->edges.items[prowl_across(net, edge)].label = -label;
}

static inline void prowl_suspect(ProwlTriangulation *net, int32_t edge) {
    if (!prowl_array_push(&net->suspects, edge)) net->out_of_memory = true;
}

// Starts afresh with two triangles, and room for so many vertices. False when memory runs out.
bool prowl_triangulation_reset(ProwlTriangulation *net, ProwlBounds box, int32_t vertices);
void prowl_triangulation_free(ProwlTriangulation *net);
size_t prowl_triangulation_bytes(const ProwlTriangulation *net);

// An edge of the triangle that holds a place inside the box: one that the place is on, if `on_edge` comes back set.
int32_t prowl_locate(ProwlTriangulation *net, int32_t start, ProwlVector place, bool *on_edge);
// A vertex within `reach` of a place in or beside the triangle of `edge`, or -1.
int32_t prowl_vertex_near(const ProwlTriangulation *net, int32_t edge, ProwlVector place, double reach);

// Both add a vertex, settle, and give its number, or -1 when memory runs out.
int32_t prowl_split_triangle(ProwlTriangulation *net, int32_t edge, ProwlVector place);
// The place may be off a constraint, as long as the four triangles turn left. Both halves keep the label.
int32_t prowl_split_edge(ProwlTriangulation *net, int32_t edge, ProwlVector place);

// Makes an edge of the segment that crosses these free edges in turn, each from the side of its own triangle.
void prowl_force_edge(ProwlTriangulation *net, const ProwlIndices *crossed, int32_t label);
// Removes a vertex that has no constraint, or two that become one. It stays if that would overturn a triangle.
void prowl_remove_vertex(ProwlTriangulation *net, int32_t vertex);
// Flips suspects until none is left.
void prowl_settle(ProwlTriangulation *net);

#endif
