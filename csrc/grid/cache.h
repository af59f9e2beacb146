// What a grid keeps between searches: views for the unit sizes in use, and scratch that one search leaves to the next.
#ifndef PROWL_GRID_CACHE_H
#define PROWL_GRID_CACHE_H

#include "grid/astar.h"
#include "grid/jump.h"

enum { PROWL_GRID_VIEWS = 8 };

struct ProwlGridCache {
    ProwlGridView views[PROWL_GRID_VIEWS];
    uint64_t last_used[PROWL_GRID_VIEWS], uses;
    ProwlAstar astar;
    ProwlJump jump;
    ProwlGridCells route;
    ProwlIndices turns;
};

// Both take NULL.
void prowl_grid_cache_destroy(ProwlGridCache *cache);
size_t prowl_grid_cache_bytes(const ProwlGridCache *cache);
// Frees scratch that an unusually large search left.
void prowl_grid_cache_trim(ProwlGridCache *cache);

// The up-to-date view for a unit size, which lasts until the next call. NULL when memory runs out.
ProwlGridView *prowl_grid_view(ProwlGrid *grid, int32_t size);

#endif
