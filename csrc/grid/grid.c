// A grid's life, its cells and its place in the world.
#include "grid/grid.h"

#include "base/error.h"
#include "base/memory.h"
#include "base/vector.h"
#include "grid/cache.h"

// The log grows with the map, so that reading all cells again after it overflows costs a constant for each edit.
enum { FEWEST_EDITS = 256, CELLS_AN_EDIT = 512 };

// Blocks the lattice's cells that are not the map's.
static void block_margins(ProwlGrid *grid) {
    prowl_plane_set_all(&grid->blocked);
    for (ProwlGridCell cell = {0, 0}; cell.row < grid->layout.height; cell.row++) {
        for (cell.column = 0; cell.column < grid->layout.width; cell.column++) {
            ProwlGridCell stored = prowl_unstagger(&grid->lattice, cell);
            prowl_plane_put(&grid->blocked, stored.column, stored.row, false);
        }
    }
}

ProwlStatus prowl_grid_create(const ProwlGridLayout *layout, ProwlGrid **grid, ProwlError *error) {
    ProwlGridLayout complete = *layout;
    ProwlGridLattice lattice;
    ProwlStatus status = prowl_grid_lattice_start(&lattice, &complete, error);
    if (status != PROWL_OK) return status;
    ProwlGrid *made = (ProwlGrid *)prowl_allocate_zeroed(1, sizeof *made);
    if (!made) return prowl_out_of_memory(error);
    made->layout = complete;
    made->lattice = lattice;
    made->references = 1;
    made->edit_capacity = FEWEST_EDITS;
    while (made->edit_capacity < (uint32_t)(layout->width * layout->height / CELLS_AN_EDIT)) made->edit_capacity *= 2;
    made->edits = (ProwlGridCell *)prowl_allocate(made->edit_capacity, 2 * sizeof *made->edits);
    if (!made->edits || !prowl_plane_create(&made->blocked, lattice.width, lattice.height) ||
        !prowl_plane_create(&made->see_through, lattice.width, lattice.height)) {
        prowl_grid_release(made);
        return prowl_out_of_memory(error);
    }
    if (prowl_is_staggered(&lattice)) block_margins(made);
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

const ProwlPhase *prowl_grid_phases(const ProwlGrid *grid) { return grid->phases; }

size_t prowl_grid_bytes(const ProwlGrid *grid) {
    return sizeof *grid + 2 * prowl_plane_bytes(&grid->blocked) + prowl_costs_bytes(&grid->costs) +
           2 * sizeof *grid->edits * grid->edit_capacity + prowl_grid_cache_bytes(grid->cache);
}

// False outside the grid.
static bool find_stored(const ProwlGrid *grid, int32_t column, int32_t row, ProwlGridCell *stored) {
    *stored = prowl_to_lattice(&grid->lattice, (ProwlGridCell){column, row});
    return prowl_grid_layout_holds(&grid->layout, column, row);
}

static void edit(ProwlGrid *grid, ProwlBitPlane *plane, int32_t column, int32_t row, bool on) {
    ProwlGridCell cell;
    if (!find_stored(grid, column, row, &cell) || prowl_plane_get(plane, cell.column, cell.row) == on) return;
    prowl_plane_put(plane, cell.column, cell.row, on);
    grid->edits[grid->revision++ & (grid->edit_capacity - 1)] = cell;
}

bool prowl_grid_is_blocked(const ProwlGrid *grid, int32_t column, int32_t row) {
    ProwlGridCell cell;
    return !find_stored(grid, column, row, &cell) || prowl_plane_get(&grid->blocked, cell.column, cell.row);
}

void prowl_grid_set_blocked(ProwlGrid *grid, int32_t column, int32_t row, bool on) {
    edit(grid, &grid->blocked, column, row, on);
}

void prowl_grid_block_all(ProwlGrid *grid) {
    prowl_plane_set_all(&grid->blocked);
    grid->revision += grid->edit_capacity + 1; // more than the log holds, so that followers read every cell
}

bool prowl_grid_is_see_through(const ProwlGrid *grid, int32_t column, int32_t row) {
    ProwlGridCell cell;
    return find_stored(grid, column, row, &cell) && prowl_plane_get(&grid->see_through, cell.column, cell.row);
}

void prowl_grid_set_see_through(ProwlGrid *grid, int32_t column, int32_t row, bool on) {
    edit(grid, &grid->see_through, column, row, on);
}

bool prowl_grid_is_opaque(const ProwlGrid *grid, int32_t column, int32_t row) {
    return prowl_grid_is_blocked(grid, column, row) && !prowl_grid_is_see_through(grid, column, row);
}

double prowl_grid_cost(const ProwlGrid *grid, int32_t column, int32_t row) {
    ProwlGridCell cell;
    return find_stored(grid, column, row, &cell) ? prowl_costs_get(&grid->costs, cell.column, cell.row) : 1;
}

ProwlStatus prowl_grid_set_cost(ProwlGrid *grid, int32_t column, int32_t row, double cost) {
    ProwlGridCell cell;
    bool in_range = cost >= PROWL_GRID_MIN_COST && cost <= PROWL_GRID_MAX_COST;
    if (!in_range || !find_stored(grid, column, row, &cell)) return PROWL_BAD_ARGUMENT;
    uint64_t revision = grid->costs.revision;
    if (!prowl_costs_set(&grid->costs, &grid->lattice, cell, cost)) return PROWL_OUT_OF_MEMORY;
    if (grid->costs.revision != revision) *prowl_grid_cost_edit(grid, revision) = cell;
    return PROWL_OK;
}

bool prowl_grid_to_cell(const ProwlGrid *grid, ProwlVector place, ProwlGridCell *cell) {
    place = prowl_place_on_lattice(&grid->lattice, place);
    *cell = prowl_from_lattice(&grid->lattice, prowl_cell_holding(&grid->lattice, &place));
    return prowl_grid_layout_holds(&grid->layout, cell->column, cell->row);
}

ProwlVector prowl_grid_to_world(const ProwlGrid *grid, ProwlGridCell cell) {
    return prowl_place_in_world(&grid->lattice, prowl_cell_centre(prowl_to_lattice(&grid->lattice, cell)));
}

int prowl_grid_corners(const ProwlGrid *grid, ProwlGridCell cell, ProwlVector corners[PROWL_GRID_MAX_SIDES]) {
    const ProwlGridLattice *lattice = &grid->lattice;
    int sides = prowl_side_count(lattice), count = 0;
    cell = prowl_to_lattice(lattice, cell);
    for (int i = 0; i < sides; i++) {
        int side = prowl_is_mirrored(lattice) ? sides - 1 - i : i;
        corners[count] = prowl_side_start(lattice, cell, side);
        // Two of a hexagon's sides may have no length.
        count += !(sides == 6 && side % 3 == 0 && grid->layout.side_length == 0);
    }
    return count;
}

int prowl_grid_neighbours(const ProwlGrid *grid, ProwlGridCell cell, ProwlGridCell neighbours[PROWL_GRID_MAX_SIDES]) {
    const ProwlGridLattice *lattice = &grid->lattice;
    int count = 0;
    if (!find_stored(grid, cell.column, cell.row, &cell)) return 0;
    for (int side = 0; side < prowl_side_count(lattice); side++) {
        neighbours[count] = prowl_from_lattice(lattice, prowl_across_side(lattice, cell, side));
        count += prowl_grid_layout_holds(&grid->layout, neighbours[count].column, neighbours[count].row);
    }
    return count;
}
