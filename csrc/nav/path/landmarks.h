// Landmarks guide A*. Each place has a distance from each of some far-flung corners, and two places are at least as
// far apart as their distances differ. The distances are those of the bare ground. Obstacles, forbidden areas and
// clearance only lengthen paths, so one set of landmarks serves every view until ground is added.
#ifndef PROWL_NAV_PATH_LANDMARKS_H
#define PROWL_NAV_PATH_LANDMARKS_H

#include "nav/path/cost_model.h"
#include "nav/path/visibility.h"

enum { PROWL_LANDMARKS = 32, PROWL_FAR = INT16_MAX };

// In grains. What is farther than PROWL_FAR, or out of reach, counts as that far. The loops over them are shaped so
// that compilers turn them into vector code.
typedef struct {
    int16_t from[PROWL_LANDMARKS];
} ProwlDistances;

typedef struct {
    const ProwlGraph *graph;               // of the bare ground
    PROWL_ARRAY(ProwlDistances) distances; // by node
    double grain;
    int count;       // of those that searches may use so far; atomic
    uint64_t serial; // tells these landmarks from the zone's earlier ones
} ProwlLandmarks;

// What the distances of some ground lie between.
typedef struct {
    ProwlDistances least, most;
} ProwlDistanceRange;

// One search's use of landmarks. A zeroed one is not in use.
typedef struct {
    const ProwlLandmarks *landmarks; // NULL while not in use
    const ProwlView *view;
    int32_t kept_vertices; // those of the view below this are the bare ground's
    uint64_t serial;
    ProwlDistanceRange goal;
    bool is_scaled;        // for links that the landmarks do not know, so that distances count for less
    ProwlDistances scales; // of 2^15
    ProwlDistanceRange cheap;
    int beyond_cheap;         // the least distance from that to the goal; negative where it is not known
    ProwlBounds cheap_ground; // that `cheap` was measured for, and with which landmarks
    uint64_t cheap_serial;
} ProwlLandmarkBound;

static inline int16_t prowl_in_grains(const ProwlLandmarks *landmarks, double length) {
    return (int16_t)prowl_min(length / landmarks->grain + 0.5, PROWL_FAR);
}

// The triangle of a snapshot of the bare ground from which one of a view was cut. PROWL_NONE where that has changed.
int32_t prowl_bare_triangle(const ProwlMesh *bare, const ProwlView *view, int32_t triangle);
// Bounds the ways to a goal in a view, unless the landmarks cannot. `expansion` holds what the goal sees there, and is
// then spent.
void prowl_landmark_bound_begin(ProwlLandmarkBound *bound, const ProwlLandmarks *landmarks, const ProwlView *view,
                                const ProwlCostModel *model, ProwlPlace goal, ProwlExpansion *expansion);
// No way to the goal from a place costs less, if all ground costs 1. The place is a vertex of the view, or else lies in
// `triangle`. `gap` is set to what a way by cheap ground must cover before and after that, where this is known.
double prowl_landmark_length(const ProwlLandmarkBound *bound, int32_t vertex, int32_t triangle, ProwlVector place,
                             double *gap);

#endif
