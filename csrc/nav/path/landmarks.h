// Landmarks guide A*. Each place has a distance from each of a few far-flung corners, and two places are at least as
// far apart as their distances differ. The distances are those of the bare ground. Obstacles, forbidden areas and
// clearance only lengthen paths, so one set of landmarks serves every view until ground is added.
#ifndef PROWL_PATH_LANDMARKS_H
#define PROWL_PATH_LANDMARKS_H

#include "nav/path/cost_model.h"

#include <string.h>

enum { PROWL_LANDMARKS = 16 };

typedef struct {
    float from[PROWL_LANDMARKS]; // the first is negative where the place is not known on the bare ground
} ProwlDistances;

typedef struct {
    const ProwlMesh *mesh;
    const ProwlCorners *corners;
    ProwlSites sites;
    PROWL_ARRAY(ProwlDistances) arrivals; // by node: the shortest ways that end in a tangent, or INFINITY
    float error;                          // the most that rounding adds to a difference of two distances
    uint64_t serial;                      // tells these landmarks from the zone's earlier ones
} ProwlLandmarks;

// The distances of a node of a view, found when first needed by any thread.
typedef struct {
    uint64_t key; // a hash of the place and the landmarks that they are for; atomic
    ProwlDistances distances;
} ProwlNodeDistances;

typedef PROWL_ARRAY(ProwlNodeDistances) ProwlDistanceCache;

// One search's use of landmarks. A zeroed one is not in use.
typedef struct {
    const ProwlLandmarks *landmarks; // NULL while not in use
    ProwlDistanceCache *cache;
    uint64_t serial;
    ProwlDistances goal, scales, uncached;
    float slack;
    ProwlExpansion expansion;
} ProwlLandmarkBound;

// Puts the bound to use, if it can be made true for the model's links.
void prowl_landmark_bound_aim(ProwlLandmarkBound *bound, const ProwlCostModel *model, ProwlPoint goal);
const ProwlDistances *prowl_cache_distances(ProwlLandmarkBound *bound, int32_t node, ProwlPoint point, uint64_t key);

static inline const ProwlDistances *prowl_node_distances(ProwlLandmarkBound *bound, const ProwlGraph *graph,
                                                         int32_t node) {
    const ProwlMesh *mesh = graph->mesh;
    int32_t vertex = prowl_node_vertex(graph, node);
    ProwlPoint point = vertex < 0                 ? graph->sites.places.items[node].point
                       : mesh->heights.count == 0 ? prowl_lift(mesh->vertices.items[vertex], mesh->level)
                                                  : prowl_edge_point(mesh, mesh->vertex_edges.items[vertex]);
    uint64_t words[3], key = bound->serial;
    memcpy(words, &point, sizeof words);
    for (int i = 0; i < 3; i++) key = ((key ^ key >> 29) + (words[i] ^ words[i] >> 32)) * 0x9e3779b97f4a7c15U;
    key |= 1;
    const ProwlNodeDistances *cached = &bound->cache->items[node];
    if (__atomic_load_n(&cached->key, __ATOMIC_ACQUIRE) == key) return &cached->distances;
    return prowl_cache_distances(bound, node, point, key);
}

// No way from a node to the goal costs less. The loops are shaped so that compilers turn them into vector code.
static inline double prowl_landmark_cost_left(ProwlLandmarkBound *bound, const ProwlGraph *graph, int32_t node) {
    const float *from = prowl_node_distances(bound, graph, node)->from;
    float gaps[PROWL_LANDMARKS];
    if (from[0] < 0) return 0;
    for (int i = 0; i < PROWL_LANDMARKS; i++) gaps[i] = fabsf(from[i] - bound->goal.from[i]) * bound->scales.from[i];
    for (int i = 0; i < 8; i++) gaps[i] = gaps[i] > gaps[i + 8] ? gaps[i] : gaps[i + 8];
    for (int i = 0; i < 4; i++) gaps[i] = gaps[i] > gaps[i + 4] ? gaps[i] : gaps[i + 4];
    for (int i = 0; i < 2; i++) gaps[i] = gaps[i] > gaps[i + 2] ? gaps[i] : gaps[i + 2];
    return (gaps[0] > gaps[1] ? gaps[0] : gaps[1]) - bound->slack;
}

#endif
