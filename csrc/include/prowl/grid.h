// A grid of square cells, each open or blocked and with a cost. Columns and rows count from 0 here.
// A grid and whatever is made from it belong to one thread at a time.
#ifndef PROWL_GRID_H
#define PROWL_GRID_H

#include "prowl/types.h"

#ifdef __cplusplus
extern "C" {
#endif

enum { PROWL_GRID_MAX_SIDE = 16384 };
#define PROWL_GRID_MIN_COST 1e-3
#define PROWL_GRID_MAX_COST 1e6

typedef struct ProwlGrid ProwlGrid;

typedef struct {
    int32_t column, row;
} ProwlGridCell;

typedef struct {
    int32_t width, height; // in cells
    double cell_size;      // in world units
    ProwlVector origin;    // the outer corner of the first cell
    ProwlFrame frame;      // PROWL_FRAME_XY or PROWL_FRAME_XZ
} ProwlGridLayout;

// The grid starts open, with one reference.
PROWL_API ProwlStatus prowl_grid_create(const ProwlGridLayout *layout, ProwlGrid **grid, ProwlError *error);
PROWL_API ProwlGrid *prowl_grid_retain(ProwlGrid *grid);
// Takes NULL.
PROWL_API void prowl_grid_release(ProwlGrid *grid);

PROWL_API const ProwlGridLayout *prowl_grid_layout(const ProwlGrid *grid);
PROWL_API size_t prowl_grid_bytes(const ProwlGrid *grid);

static inline bool prowl_grid_layout_holds(const ProwlGridLayout *layout, int32_t column, int32_t row) {
    return column >= 0 && row >= 0 && column < layout->width && row < layout->height;
}

// Everything outside the grid is blocked and opaque, and setting it does nothing.
PROWL_API bool prowl_grid_is_blocked(const ProwlGrid *grid, int32_t column, int32_t row);
PROWL_API void prowl_grid_set_blocked(ProwlGrid *grid, int32_t column, int32_t row, bool on);
PROWL_API void prowl_grid_block_all(ProwlGrid *grid);

// A see-through cell, such as water, never blocks sight. The mark stays as the cell is blocked and cleared.
PROWL_API bool prowl_grid_is_see_through(const ProwlGrid *grid, int32_t column, int32_t row);
PROWL_API void prowl_grid_set_see_through(ProwlGrid *grid, int32_t column, int32_t row, bool on);
// Blocked and not see-through.
PROWL_API bool prowl_grid_is_opaque(const ProwlGrid *grid, int32_t column, int32_t row);

// A step costs its length times the cost of the cell that it enters, which is 1 until it is set.
PROWL_API double prowl_grid_cost(const ProwlGrid *grid, int32_t column, int32_t row);
// PROWL_BAD_ARGUMENT outside the grid or the range of costs.
PROWL_API ProwlStatus prowl_grid_set_cost(ProwlGrid *grid, int32_t column, int32_t row, double cost);

// False outside the grid. A cell holds its two edges nearest the origin.
PROWL_API bool prowl_grid_to_cell(const ProwlGrid *grid, ProwlVector place, ProwlGridCell *cell);
// The cell's centre.
PROWL_API ProwlVector prowl_grid_to_world(const ProwlGrid *grid, ProwlGridCell cell);

#ifdef __cplusplus
}
#endif
#endif
