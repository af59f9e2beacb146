// Giving a planner the indexes that it lacks: that of the bare ground, and that of the ground as it stands.
#ifndef PROWL_PATH_PREPARATION_H
#define PROWL_PATH_PREPARATION_H

#include "nav/path/index_builder.h"
#include "nav/path/planner.h"

// One index being built. A zeroed preparation is idle.
typedef struct {
    ProwlIndexBuilder *builder;
    ProwlPlanner *planner;
    ProwlHeldIndex *home;  // in the planner
    ProwlHeldIndex result; // but for its index
} ProwlPreparation;

// Pins the planner's view for good, as the index is worth more than the memory.
void prowl_planner_keep(ProwlPlanner *planner);
// How many indexes an up-to-date planner lacks: 0, 1 or 2.
int prowl_indexes_lacking(const ProwlZone *zone, const ProwlPlanner *planner);
// Starts on the first that it lacks. False when memory runs out.
bool prowl_preparation_begin(ProwlPreparation *preparation, ProwlZone *zone, ProwlPlanner *planner);
// Hands an ended builder's index to the planner, and becomes idle. PROWL_OK or PROWL_OUT_OF_MEMORY.
ProwlStatus prowl_preparation_end(ProwlPreparation *preparation);

#endif
