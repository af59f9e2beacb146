// A grid of squares, diamonds or hexagons, each open or blocked and with a cost. Columns and rows count from 0 here.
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

// As Tiled lays its maps out. A staggered grid has diamonds, in rows that are shifted in turn as hexagons' are.
typedef enum { PROWL_ORTHOGONAL, PROWL_ISOMETRIC, PROWL_STAGGERED, PROWL_HEXAGONAL } ProwlOrientation;

// The fields after `frame` may be left zero, for squares.
typedef struct {
    int32_t width, height; // in cells
    double cell_size;      // a step's worth of world units: a cell's width, or a hexagon's from side to side
    ProwlVector origin;    // the corner of the box round all the cells, on the side of column 0 and row 0
    ProwlFrame frame;      // PROWL_FRAME_XY or PROWL_FRAME_XZ
    ProwlOrientation orientation;
    // The box round one cell, which takes the place of `cell_size`. One that is 0 is that of a square, a diamond twice
    // as wide as it is high, or a regular hexagon.
    double cell_width, cell_height;
    double side_length; // of the hexagon's two sides that lie along the staggered axis; negative for half its length
    bool staggers_x;    // columns are shifted in turn, rather than rows
    bool staggers_even; // those with even numbers, rather than odd
    bool flips_y;       // rows run toward lower y
} ProwlGridLayout;

// Whether cells are squares that run the way of both axes.
static inline bool prowl_grid_layout_is_square(const ProwlGridLayout *layout) {
    return layout->orientation == PROWL_ORTHOGONAL && layout->cell_width == layout->cell_height && !layout->flips_y;
}

// The grid starts open, with one reference.
PROWL_API ProwlStatus prowl_grid_create(const ProwlGridLayout *layout, ProwlGrid **grid, ProwlError *error);
PROWL_API ProwlGrid *prowl_grid_retain(ProwlGrid *grid);
// Takes NULL.
PROWL_API void prowl_grid_release(ProwlGrid *grid);

// With every default filled in.
PROWL_API const ProwlGridLayout *prowl_grid_layout(const ProwlGrid *grid);
// Of such a layout.
PROWL_API ProwlBounds prowl_grid_layout_bounds(const ProwlGridLayout *layout);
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

// False outside the grid. A square holds its two edges nearest the origin.
PROWL_API bool prowl_grid_to_cell(const ProwlGrid *grid, ProwlVector place, ProwlGridCell *cell);
// The cell's centre.
PROWL_API ProwlVector prowl_grid_to_world(const ProwlGrid *grid, ProwlGridCell cell);

enum { PROWL_GRID_MAX_SIDES = 6 };

// Both give their number. The corners turn from +x toward +y.
PROWL_API int prowl_grid_corners(const ProwlGrid *grid, ProwlGridCell cell, ProwlVector corners[PROWL_GRID_MAX_SIDES]);
// The cells in the grid that share a side with it.
PROWL_API int prowl_grid_neighbours(const ProwlGrid *grid, ProwlGridCell cell,
                                    ProwlGridCell neighbours[PROWL_GRID_MAX_SIDES]);
// The fewest steps from neighbour to neighbour, whatever is blocked.
PROWL_API int64_t prowl_grid_distance(const ProwlGrid *grid, ProwlGridCell a, ProwlGridCell b);
// The radius is in cells. It counts steps between hexagons, and is otherwise measured straight.
PROWL_API bool prowl_grid_is_within(const ProwlGrid *grid, ProwlGridCell a, ProwlGridCell b, double radius);
// Between two open cells it is the same both ways. An opaque cell is seen where its face is.
PROWL_API bool prowl_grid_can_see(const ProwlGrid *grid, ProwlGridCell eye, ProwlGridCell target);

// What a grid's searches have cost: catching up with edits, counted in those, and searching, in cells expanded.
enum { PROWL_GRID_EDITS_PHASE, PROWL_GRID_SEARCH_PHASE, PROWL_GRID_PHASES };
PROWL_API const ProwlPhase *prowl_grid_phases(const ProwlGrid *grid);

#ifdef __cplusplus
}
#endif
#endif
