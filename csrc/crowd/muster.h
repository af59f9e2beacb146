// Finding room for a block of agents on broken ground.
#ifndef PROWL_CROWD_MUSTER_H
#define PROWL_CROWD_MUSTER_H

#include "nav/mesh/query.h"

typedef struct {
    const ProwlMesh *mesh;
    ProwlPlace start;    // the ground nearest to the goal
    ProwlVector goal;    // the block's middle
    ProwlVector forward; // a unit vector
    double spacing;
} ProwlMuster;

// Writes `count` points of a square lattice that can be walked to from the start, as near the goal as may be.
// PROWL_UNREACHABLE if there are not so many nearby.
ProwlStatus prowl_muster(const ProwlMuster *muster, ProwlPoint *points, int32_t count);

#endif
