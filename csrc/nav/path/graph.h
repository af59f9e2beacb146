// The tangent segments between corners, and between them and posts. Posts are the first nodes, and vertices follow.
// A port's segments are found when first asked for, by any thread, and are the same whoever asks and whenever.
#ifndef PROWL_PATH_GRAPH_H
#define PROWL_PATH_GRAPH_H

#include "nav/path/cone.h"

#include <stdatomic.h>

typedef struct {
    double length;
    int32_t onward; // the port through which a path goes on from the far end
    uint16_t bend;  // at this end
    uint16_t limit; // the greatest bend with which going on is taut
} ProwlSegment;

typedef struct {
    ProwlBounds bounds; // a change outside these leaves the segments true
    int32_t count;
    ProwlSegment segments[]; // by rising bend
} ProwlSegments;

typedef struct {
    _Atomic(ProwlSegments *) known; // NULL until asked for
} ProwlPort;

typedef struct {
    const ProwlMesh *mesh;
    ProwlCorners corners;
    ProwlPosts posts;
    PROWL_ARRAY(ProwlPort) ports;
    atomic_size_t segment_bytes;
} ProwlGraph;

// Follows a change to the mesh within `bounds`; or starts afresh if that is NULL, as it must when the posts change.
// False when memory runs out, after which it must start afresh.
bool prowl_graph_update(ProwlGraph *graph, const ProwlBounds *bounds);
// Drops the segments that a change within `bounds` may have touched, or all if that is NULL.
void prowl_graph_forget(ProwlGraph *graph, const ProwlBounds *bounds);
size_t prowl_graph_bytes(const ProwlGraph *graph);
void prowl_graph_free(ProwlGraph *graph);

// Points a look at the graph's mesh, corners and posts.
void prowl_graph_aim(const ProwlGraph *graph, ProwlLook *look);
// The segment from `from` to a node that it sees; false if that is no tangent there. Its `bend` is left 0.
bool prowl_graph_segment(const ProwlGraph *graph, ProwlVector from, int32_t node, ProwlSegment *segment);
const ProwlSegments *prowl_graph_fill(ProwlGraph *graph, int32_t port, ProwlLook *look);

// NULL when memory runs out.
static inline const ProwlSegments *prowl_graph_segments(ProwlGraph *graph, int32_t port, ProwlLook *look) {
    const ProwlSegments *known = atomic_load_explicit(&graph->ports.items[port].known, memory_order_acquire);
    return known ? known : prowl_graph_fill(graph, port, look);
}

static inline int32_t prowl_graph_nodes(const ProwlGraph *graph) { return graph->ports.count / 2; }

// Negative for a post.
static inline int32_t prowl_node_vertex(const ProwlGraph *graph, int32_t node) {
    return node - graph->posts.places.count;
}

static inline ProwlVector prowl_node_place(const ProwlGraph *graph, int32_t node) {
    int32_t vertex = prowl_node_vertex(graph, node);
    return vertex >= 0 ? graph->mesh->vertices.items[vertex] : prowl_ground(graph->posts.places.items[node].point);
}

// The posts that a look saw, then the corners, as nodes.
static inline int32_t prowl_seen_count(const ProwlLook *look) {
    return look->seen_posts.count + look->seen_corners.count;
}

static inline int32_t prowl_seen_node(const ProwlGraph *graph, const ProwlLook *look, int32_t i) {
    int32_t corner = i - look->seen_posts.count;
    return corner < 0 ? look->seen_posts.items[i] : graph->posts.places.count + look->seen_corners.items[corner];
}

#endif
