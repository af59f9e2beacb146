// A bound on what scattered cheap ground can save. A few boxes hold all of it. Any way to the goal is paid in full
// between them, for at least the shortest sum of gaps that leads there. Boxes may hold more than they need, and follow
// the zone's history, which like landmarks changes a search's work and never its route.
#ifndef PROWL_NAV_PATH_PATCHES_H
#define PROWL_NAV_PATH_PATCHES_H

#include "nav/mesh/mesh.h"

enum { PROWL_MOST_PATCHES = 16, PROWL_PATCHED_KINDS = 8 };

typedef struct {
    int count;
    ProwlBounds boxes[PROWL_MOST_PATCHES + 1];
} ProwlPatches;

// The patches of the first few kinds of ground that were met. A zeroed one is empty.
typedef struct {
    int count;
    ProwlKind kinds[PROWL_PATCHED_KINDS];
    ProwlPatches patches[PROWL_PATCHED_KINDS];
} ProwlKindPatches;

// The cheap ground of one search.
typedef struct {
    ProwlPatches patches;
    double gaps[PROWL_MOST_PATCHES]; // the least length off cheap ground from each to the goal
} ProwlCheapPatches;

void prowl_patches_include(ProwlKindPatches *all, ProwlKind kind, ProwlBounds bounds);
// Gathers the kinds whose rates are below 1. `areas` holds the bounds of each kind, and `last_gap` is the least walk
// from any cheap ground to the goal.
void prowl_patches_aim(ProwlCheapPatches *cheap, const ProwlKindPatches *all, const ProwlBounds *areas,
                       const double *rates, ProwlVector goal, double last_gap);
// The least length off cheap ground from a place that lies `straight` from the goal.
double prowl_patches_gap(const ProwlCheapPatches *cheap, ProwlVector place, double straight);

#endif
