// Which open cells can reach which. Two cells have the same region exactly when a path joins them.
// Clearing a cell merges regions in a union-find. Blocking one walks from both its sides at once, a tile's piece at a
// time, until the walks meet or one is shut in: so the cost follows the way round, or the smaller part.
#ifndef PROWL_GRID_REGIONS_H
#define PROWL_GRID_REGIONS_H

#include "grid/bits.h"
#include "prowl/grid.h"

typedef struct ProwlRegions ProwlRegions;

// `moves` is one of the sets in moves.h, and connects cells. NULL when memory runs out.
ProwlRegions *prowl_regions_create(const ProwlBitPlane *blocked, unsigned moves);
// Takes NULL, as does prowl_regions_bytes.
void prowl_regions_destroy(ProwlRegions *regions);
size_t prowl_regions_bytes(const ProwlRegions *regions);

// Blocks an open cell or clears a blocked one. False when memory or region numbers run out: then destroy the regions.
bool prowl_regions_flip(ProwlRegions *regions, ProwlGridCell cell);
// -1 for a cell that is blocked or outside. The number holds until the next flip.
int32_t prowl_region_at(ProwlRegions *regions, ProwlGridCell cell);
// The cell nearest `goal`, which may lie anywhere, in the region of the open cell `start`. Of equals, the nearest to
// `start`.
ProwlGridCell prowl_regions_nearest(ProwlRegions *regions, ProwlGridCell start, ProwlGridCell goal);

#endif
