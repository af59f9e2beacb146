// A grid's life, its cells and its place in the world.
#include "grid/grid.h"

#include "base/error.h"
#include "base/memory.h"
#include "grid/cache.h"

#include <math.h>

// The log grows with the map, so that reading all cells again after it overflows costs a constant for each edit.
enum { FEWEST_EDITS = 256, CELLS_AN_EDIT = 512 };

static bool is_within_reach(double origin, double extent) {
    return fabs(origin) <= PROWL_MAX_COORDINATE && fabs(origin + extent) <= PROWL_MAX_COORDINATE;
}

static ProwlStatus check_layout(const ProwlGridLayout *layout, ProwlError *error) {
    if (layout->width < 1 || layout->height < 1 || layout->width > PROWL_GRID_MAX_SIDE ||
        layout->height > PROWL_GRID_MAX_SIDE) {
        return prowl_fail(error, PROWL_BAD_DATA, "a grid has 1 to %d cells a side, and this one has %d by %d",
                          PROWL_GRID_MAX_SIDE, (int)layout->width, (int)layout->height);
    }
    if (!(layout->cell_size > 0) || !is_within_reach(layout->origin.x, layout->width * layout->cell_size) ||
        !is_within_reach(layout->origin.y, layout->height * layout->cell_size)) {
        return prowl_fail(error, PROWL_BAD_ARGUMENT, "'cell_size' must be positive, and keep the grid within 1e15");
    }
    if (fmax(fabs(layout->origin.x), fabs(layout->origin.y)) > 1e12 * layout->cell_size) {
        return prowl_fail(error, PROWL_BAD_ARGUMENT,
                          "'origin' must lie within 1e12 cells of zero, to tell cells apart");
    }
    if (prowl_frame_dimensions(layout->frame) != 2) return prowl_fail(error, PROWL_BAD_ARGUMENT, "a grid is 2D");
    return PROWL_OK;
}

ProwlStatus prowl_grid_create(const ProwlGridLayout *layout, ProwlGrid **grid, ProwlError *error) {
    ProwlStatus status = check_layout(layout, error);
    if (status != PROWL_OK) return status;
    ProwlGrid *made = (ProwlGrid *)prowl_allocate_zeroed(1, sizeof *made);
    if (!made) return prowl_out_of_memory(error);
    made->layout = *layout;
    made->references = 1;
    made->edit_capacity = FEWEST_EDITS;
    while (made->edit_capacity < (uint32_t)(layout->width * layout->height / CELLS_AN_EDIT)) made->edit_capacity *= 2;
    made->edits = (ProwlGridCell *)prowl_allocate(made->edit_capacity, sizeof *made->edits);
    if (!made->edits || !prowl_plane_create(&made->blocked, layout->width, layout->height) ||
        !prowl_plane_create(&made->see_through, layout->width, layout->height)) {
        prowl_grid_release(made);
        return prowl_out_of_memory(error);
    }
    *grid = made;
    return PROWL_OK;
}

ProwlGrid *prowl_grid_retain(ProwlGrid *grid) {
    grid->references++;
    return grid;
}

void prowl_grid_release(ProwlGrid *grid) {
    if (!grid || --grid->references > 0) return;
    prowl_plane_free(&grid->blocked);
    prowl_plane_free(&grid->see_through);
    prowl_costs_free(&grid->costs);
    prowl_grid_cache_destroy(grid->cache);
    prowl_free(grid->edits);
    prowl_free(grid);
}

const ProwlGridLayout *prowl_grid_layout(const ProwlGrid *grid) { return &grid->layout; }

size_t prowl_grid_bytes(const ProwlGrid *grid) {
    return sizeof *grid + 2 * prowl_plane_bytes(&grid->blocked) + prowl_costs_bytes(&grid->costs) +
           grid->edit_capacity * sizeof *grid->edits + prowl_grid_cache_bytes(grid->cache);
}

static void edit(ProwlGrid *grid, ProwlBitPlane *plane, int32_t column, int32_t row, bool on) {
    if (!prowl_grid_layout_holds(&grid->layout, column, row) || prowl_plane_get(plane, column, row) == on) return;
    prowl_plane_put(plane, column, row, on);
    grid->edits[grid->revision++ & (grid->edit_capacity - 1)] = (ProwlGridCell){column, row};
}

bool prowl_grid_is_blocked(const ProwlGrid *grid, int32_t column, int32_t row) {
    return !prowl_grid_layout_holds(&grid->layout, column, row) || prowl_plane_get(&grid->blocked, column, row);
}

void prowl_grid_set_blocked(ProwlGrid *grid, int32_t column, int32_t row, bool on) {
    edit(grid, &grid->blocked, column, row, on);
}

void prowl_grid_block_all(ProwlGrid *grid) {
    prowl_plane_set_all(&grid->blocked);
    grid->revision += grid->edit_capacity + 1; // more than the log holds, so that followers read every cell
}

bool prowl_grid_is_see_through(const ProwlGrid *grid, int32_t column, int32_t row) {
    return prowl_grid_layout_holds(&grid->layout, column, row) && prowl_plane_get(&grid->see_through, column, row);
}

void prowl_grid_set_see_through(ProwlGrid *grid, int32_t column, int32_t row, bool on) {
    edit(grid, &grid->see_through, column, row, on);
}

bool prowl_grid_is_opaque(const ProwlGrid *grid, int32_t column, int32_t row) {
    return prowl_grid_is_blocked(grid, column, row) && !prowl_grid_is_see_through(grid, column, row);
}

double prowl_grid_cost(const ProwlGrid *grid, int32_t column, int32_t row) {
    return prowl_grid_layout_holds(&grid->layout, column, row) ? prowl_costs_get(&grid->costs, column, row) : 1;
}

ProwlStatus prowl_grid_set_cost(ProwlGrid *grid, int32_t column, int32_t row, double cost) {
    bool in_range = cost >= PROWL_GRID_MIN_COST && cost <= PROWL_GRID_MAX_COST;
    if (!in_range || !prowl_grid_layout_holds(&grid->layout, column, row)) return PROWL_BAD_ARGUMENT;
    bool stored = prowl_costs_set(&grid->costs, &grid->layout, (ProwlGridCell){column, row}, cost);
    return stored ? PROWL_OK : PROWL_OUT_OF_MEMORY;
}

bool prowl_grid_to_cell(const ProwlGrid *grid, ProwlVector place, ProwlGridCell *cell) {
    const ProwlGridLayout *layout = &grid->layout;
    double column = (place.x - layout->origin.x) / layout->cell_size;
    double row = (place.y - layout->origin.y) / layout->cell_size;
    if (!(column >= 0 && row >= 0 && column < layout->width && row < layout->height)) return false;
    *cell = (ProwlGridCell){(int32_t)column, (int32_t)row};
    return true;
}

ProwlVector prowl_grid_to_world(const ProwlGrid *grid, ProwlGridCell cell) {
    const ProwlGridLayout *layout = &grid->layout;
    return (ProwlVector){layout->origin.x + (cell.column + 0.5) * layout->cell_size,
                         layout->origin.y + (cell.row + 0.5) * layout->cell_size};
}
