// A grid as a unit of one size finds it: a cell is blocked where the unit cannot stand with its lowest cell there.
// Searches see only views, and so treat every unit as one cell.
#ifndef PROWL_GRID_VIEW_H
#define PROWL_GRID_VIEW_H

#include "grid/grid.h"
#include "grid/moves.h"
#include "grid/regions.h"

typedef struct {
    const ProwlGrid *grid;
    int32_t size;
    uint64_t revision; // the grid's, when the view last caught up
    ProwlBitPlane rows, columns;
    ProwlRegions *regions[2]; // joined by straight moves, and by diagonal ones too; NULL until needed
} ProwlGridView;

// False when memory runs out, and the view is then zeroed.
bool prowl_view_create(ProwlGridView *view, const ProwlGrid *grid, int32_t size);
void prowl_view_free(ProwlGridView *view);
size_t prowl_view_bytes(const ProwlGridView *view);
void prowl_view_catch_up(ProwlGridView *view);
// NULL when memory runs out.
ProwlRegions *prowl_view_regions(ProwlGridView *view, ProwlDiagonal rule);

// The cell may lie anywhere.
static inline bool prowl_view_is_open(const ProwlGridView *view, ProwlGridCell cell) {
    return prowl_grid_lattice_holds(&view->grid->lattice, cell) && !prowl_plane_get(&view->rows, cell.column, cell.row);
}

static inline bool prowl_grid_costs_vary(const ProwlGrid *grid) {
    return prowl_costs_vary(&grid->costs, &grid->lattice);
}

// The highest cost under the unit, at an open cell.
static inline double prowl_view_cost(const ProwlGridView *view, ProwlGridCell cell) {
    PROWL_ASSERT(prowl_grid_lattice_holds(&view->grid->lattice, cell));
    if (view->size == 1) return prowl_costs_get(&view->grid->costs, cell.column, cell.row);
    double highest = 0;
    for (int32_t row = cell.row; row < cell.row + view->size; row++) {
        for (int32_t column = cell.column; column < cell.column + view->size; column++) {
            double cost = prowl_costs_get(&view->grid->costs, column, row);
            highest = cost > highest ? cost : highest;
        }
    }
    return highest;
}

static inline bool prowl_view_route_is_open(const ProwlGridView *view, const ProwlGridCells *route,
                                            ProwlDiagonal rule) {
    for (int32_t i = 0; i < route->count; i++) {
        if (!prowl_may_step(&view->rows, route->items[i - (i > 0)], route->items[i], rule)) return false;
    }
    return true;
}

// Where a unit whose centre is at a world point stands. The place is kept just off its cell's edges.
ProwlGridCell prowl_unit_cell(const ProwlGridLattice *lattice, int32_t size, ProwlVector world, ProwlVector *place);
// The world point at the centre of a unit that stands on the cell.
ProwlVector prowl_unit_centre(const ProwlGridLattice *lattice, int32_t size, ProwlGridCell cell);

// Whether a unit can go straight between two places in open cells, over none that costs more than `ceiling`.
// A unit of one cell is a point, which may not even touch a blocked cell. A larger one sweeps its whole square.
bool prowl_view_line_is_clear(const ProwlGridView *view, ProwlVector from, ProwlVector to, double ceiling);

#endif
