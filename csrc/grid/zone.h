// What a zone that follows a grid shares with one that is made from it once.
#ifndef PROWL_GRID_ZONE_H
#define PROWL_GRID_ZONE_H

#include "grid/grid.h"
#include "prowl/building.h"

// A cell as a zone sees it: one of these, or else an open cell, numbered by its cost. Number 0 costs 1.
enum { PROWL_CODE_SEE_THROUGH = 254, PROWL_CODE_BLOCKED };

// Builds the zone of a grid's open cells, as `plan` says. With `codes`, a byte for each cell of the lattice, it adds an
// area for the ground with each cost, whose number in the plan's kinds must be its code.
ProwlStatus prowl_build_grid_zone(const ProwlGrid *grid, const uint8_t *codes, ProwlPlan *plan, ProwlZone **zone,
                                  ProwlError *error);
// NULL unless the zone follows one.
const ProwlGrid *prowl_followed_grid(const ProwlZone *zone);

#endif
