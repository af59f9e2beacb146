// A coarse graph of the bare ground, which tells in microseconds which way a long trip should begin. A cluster is the
// connected triangles whose middles lie in one cell of a grid. It follows from the ground's geometry alone, and takes
// about a fifteenth of the time to build that the ground takes to load.
#ifndef PROWL_CROWD_CLUSTERS_H
#define PROWL_CROWD_CLUSTERS_H

#include "nav/mesh/zone.h"

enum { PROWL_CLUSTER_LANDMARKS = 6 };

typedef struct {
    ProwlVector centre; // the least of its triangles' middles
    int32_t first_edge, component;
    float from_landmark[PROWL_CLUSTER_LANDMARKS]; // 0 where there is no way
    // Of the latest search that came to it.
    uint32_t search;
    int32_t parent, entry;
    bool is_closed;
    double cost;
    ProwlVector at;
} ProwlCluster;

// Across a portal from `start` to `end`; or, where `portal` is PROWL_NONE, by a link between them.
typedef struct {
    ProwlVector start, end;
    int32_t to, next;
    ProwlEdge portal;
    float cost; // of the link
} ProwlClusterEdge;

// A zeroed graph is built at its first use, and again whenever the ground or its links have changed.
typedef struct {
    PROWL_ARRAY(ProwlCluster) clusters;
    PROWL_ARRAY(ProwlClusterEdge) edges;
    ProwlIndices of_triangle;
    double cells_per_unit;
    uint64_t revision, link_revision;
    int32_t triangles; // the live ones
    uint32_t searches;
    bool is_built;
} ProwlClusters;

// Where the shortest way between two positions that touches a portal does so. It keeps a little off the ends.
static inline ProwlVector prowl_touch_portal(ProwlVector start, ProwlVector end, ProwlVector from, ProwlVector to) {
    ProwlVector along = prowl_subtract(end, start), a = prowl_subtract(from, start), b = prowl_subtract(to, start);
    double near = fabs(prowl_cross(along, a)) + 0x1p-200, far = fabs(prowl_cross(along, b)) + 0x1p-200;
    double share = (prowl_dot(along, a) * far + prowl_dot(along, b) * near) / ((near + far) * prowl_dot(along, along));
    return prowl_between(start, end, prowl_clamp(share, 0.01, 0.99));
}

// A trifle that differs from position to position. It breaks the ties of symmetrical ground, which would otherwise go
// by the numbering.
static inline double prowl_slant(ProwlVector offset) { return 1e-7 * offset.x + 3.7e-8 * offset.y; }

// Moves `aim` back to a point a few cells along the way to it from `from`, unless it is that near already. Adds the
// clusters that it looked at to `work`. False when memory runs out.
bool prowl_clusters_aim(ProwlClusters *graph, const ProwlZone *zone, ProwlHeap *heap, ProwlPoint from, ProwlPoint *aim,
                        int64_t *work);
size_t prowl_clusters_bytes(const ProwlClusters *graph);
void prowl_clusters_free(ProwlClusters *graph);

#endif
