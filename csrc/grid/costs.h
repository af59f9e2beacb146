// The cost of each cell, in square pages that exist only where a cost was set. A zeroed store gives 1 everywhere.
#ifndef PROWL_GRID_COSTS_H
#define PROWL_GRID_COSTS_H

#include "grid/lattice.h"

enum { PROWL_COST_PAGE_SIDE = 32, PROWL_COST_PAGE_CELLS = PROWL_COST_PAGE_SIDE * PROWL_COST_PAGE_SIDE };

// The lowest cost among some cells, and how many of them have it.
typedef struct {
    double cost;
    int32_t cells;
} ProwlCheapest;

typedef struct {
    double **pages; // NULL for a page of ones
    int32_t pages_across, page_count, pages_in_use;
    // A binary tree over the pages, with its root at 1 and page p at page_count + p. A search needs the lowest cost
    // for its estimates, and the tree keeps that known without a pass over the map.
    ProwlCheapest *cheapest;
    uint64_t revision;
} ProwlGridCosts;

void prowl_costs_free(ProwlGridCosts *costs);
size_t prowl_costs_bytes(const ProwlGridCosts *costs);
// False when memory runs out. The cell must be in the grid, here and below.
bool prowl_costs_set(ProwlGridCosts *costs, const ProwlGridLattice *lattice, ProwlGridCell cell, double cost);

static inline double prowl_costs_get(const ProwlGridCosts *costs, int32_t column, int32_t row) {
    if (!costs->pages) return 1;
    uint32_t x = (uint32_t)column;
    uint32_t y = (uint32_t)row;
    const double *page = costs->pages[y / PROWL_COST_PAGE_SIDE * costs->pages_across + x / PROWL_COST_PAGE_SIDE];
    return page ? page[y % PROWL_COST_PAGE_SIDE * PROWL_COST_PAGE_SIDE + x % PROWL_COST_PAGE_SIDE] : 1;
}

static inline double prowl_costs_lowest(const ProwlGridCosts *costs) {
    return costs->pages ? costs->cheapest[1].cost : 1;
}

static inline bool prowl_costs_vary(const ProwlGridCosts *costs, const ProwlGridLattice *lattice) {
    return costs->pages && costs->cheapest[1].cells != lattice->width * lattice->height;
}

#endif
