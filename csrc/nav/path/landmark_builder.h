// Choosing landmarks and measuring from them, in slices. Each is the corner that lies farthest from those before it.
#ifndef PROWL_NAV_PATH_LANDMARK_BUILDER_H
#define PROWL_NAV_PATH_LANDMARK_BUILDER_H

#include "nav/path/engine.h"
#include "nav/path/hub_builder.h"

// A zeroed builder is at its start.
typedef struct {
    ProwlSearchState state;
    int searches; // begun so far; the first only finds where the ground ends
    int measured; // landmarks
    int32_t source;
} ProwlLandmarkBuilder;

// Fills zeroed landmarks, and takes its work from `budget`. It leaves their `count` to its caller.
ProwlBuildOutcome prowl_landmark_builder_step(ProwlLandmarkBuilder *builder, ProwlGraph *graph,
                                              ProwlLandmarks *landmarks, int64_t *budget);

#endif
