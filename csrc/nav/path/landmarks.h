// Landmarks guide A*. Each place has a distance from each of some far-flung corners, and two places are at least as
// far apart as their distances differ. The distances are those of the bare ground. Obstacles, forbidden areas and
// clearance only lengthen paths, so one set of landmarks serves every view until ground is added.
#ifndef PROWL_PATH_LANDMARKS_H
#define PROWL_PATH_LANDMARKS_H

#include "nav/path/cost_model.h"

#include <string.h>

enum { PROWL_LANDMARKS = 48, PROWL_FAR = INT16_MAX };

// In grains. What is farther than PROWL_FAR, or out of reach, counts as that far. The loops over them are shaped so
// that compilers turn them into vector code.
typedef struct {
    int16_t from[PROWL_LANDMARKS];
} ProwlDistances;

typedef struct {
    const ProwlMesh *mesh;
    const ProwlCorners *corners;
    ProwlSites sites;
    PROWL_ARRAY(double) link_costs;       // by link, as they were measured; INFINITY for one that was left out
    PROWL_ARRAY(ProwlDistances) arrivals; // by node: the shortest ways that end in a tangent
    double grain;
    uint64_t serial; // tells these landmarks from the zone's earlier ones
} ProwlLandmarks;

// The distances of a node of a view, found when first needed by any thread.
typedef struct {
    uint64_t key;  // a hash of the place and the landmarks that they are for; atomic
    int16_t error; // the most by which they are off; PROWL_FAR where the place is not known on the bare ground
    ProwlDistances distances;
} ProwlNodeDistances;

typedef PROWL_ARRAY(ProwlNodeDistances) ProwlDistanceCache;

// A place that was measured lately. The corners of a moving obstacle borrow the distances of where they just were.
typedef struct {
    uint64_t serial;
    ProwlPlace place;
    ProwlDistances distances;
} ProwlMeasurement;

// One search's use of landmarks. A zeroed one is not in use.
typedef struct {
    const ProwlLandmarks *landmarks; // NULL while not in use
    ProwlDistanceCache *cache;
    uint64_t serial;
    ProwlDistances above, below; // a node is at least as far from the goal as it is above the one or below the other
    ProwlDistances scales;       // in shares of 2^15
    bool is_scaled;
    ProwlNodeDistances uncached;
    ProwlMeasurement *recent; // may be NULL
    ProwlExpansion expansion;
} ProwlLandmarkBound;

static inline int16_t prowl_in_grains(const ProwlLandmarks *landmarks, double length) {
    return (int16_t)prowl_min(length / landmarks->grain + 0.5, PROWL_FAR);
}

// Makes the bound true for the model's links. It must then be told of every node from which a path may go straight to
// the goal.
void prowl_landmark_bound_begin(ProwlLandmarkBound *bound, const ProwlCostModel *model);
void prowl_landmark_bound_add_last_turn(ProwlLandmarkBound *bound, const ProwlGraph *graph, int32_t node, double leg);
size_t prowl_landmark_bound_bytes(const ProwlLandmarkBound *bound);
void prowl_landmark_bound_free(ProwlLandmarkBound *bound);

const ProwlNodeDistances *prowl_node_distances(ProwlLandmarkBound *bound, const ProwlGraph *graph, int32_t node);
// No way from a node to the goal costs less.
double prowl_landmark_cost_left(ProwlLandmarkBound *bound, const ProwlGraph *graph, int32_t node);

#endif
