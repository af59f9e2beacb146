// Sight from cell to cell, by the rules of a fog's basic mode: a line between two centres may graze an opaque cell, but
// may neither enter one nor pass between two that touch.
#include "base/vector.h"
#include "grid/grid.h"

#include <stdlib.h>

typedef struct {
    const ProwlGrid *grid;
    ProwlGridCell eye, target; // on the lattice
} SightLine;

static bool is_opaque(const ProwlGrid *grid, ProwlGridCell cell) {
    return !prowl_grid_lattice_holds(&grid->lattice, cell) ||
           (prowl_plane_get(&grid->blocked, cell.column, cell.row) &&
            !prowl_plane_get(&grid->see_through, cell.column, cell.row));
}

static bool may_hide(const void *context, ProwlGridCell cell) {
    const SightLine *line = (const SightLine *)context;
    return is_opaque(line->grid, cell) && (cell.column != line->eye.column || cell.row != line->eye.row);
}

static bool hides(const void *context, ProwlGridCell cell, double enters, double leaves) {
    const SightLine *line = (const SightLine *)context;
    const ProwlGridLattice *lattice = &line->grid->lattice;
    ProwlVector middle =
        prowl_between(prowl_cell_centre(line->eye), prowl_cell_centre(line->target), (enters + leaves) / 2);
    if (prowl_depth_in_cell(lattice, cell, middle) > 4 * PROWL_HAIR) return true;
    ProwlVector beyond = prowl_between(prowl_cell_centre(cell), middle, 1.001);
    return may_hide(line, prowl_cell_holding(lattice, &beyond));
}

static bool sees_into(const ProwlGrid *grid, ProwlGridCell eye, ProwlGridCell target) {
    SightLine line = {grid, eye, target};
    return !may_hide(&line, target) && prowl_segment_passes(&grid->lattice, prowl_cell_centre(eye),
                                                            prowl_cell_centre(target), may_hide, hides, &line);
}

static int64_t steps_between(const ProwlGridLattice *lattice, ProwlGridCell a, ProwlGridCell b) {
    int64_t across = (int64_t)a.column - b.column, down = (int64_t)a.row - b.row;
    int64_t steps = llabs(across) + llabs(down);
    return prowl_is_hexagonal(lattice) ? (steps + llabs(across - down)) / 2 : steps;
}

// An opaque cell shows where an open neighbour on the eye's side does.
static bool sees(const ProwlGrid *grid, ProwlGridCell eye, ProwlGridCell target) {
    const ProwlGridLattice *lattice = &grid->lattice;
    int64_t steps = steps_between(lattice, eye, target);
    if (steps == 0 || !is_opaque(grid, target)) return sees_into(grid, eye, target);
    for (int side = 0; side < prowl_side_count(lattice); side++) {
        ProwlGridCell nearer = prowl_across_side(lattice, target, side);
        if (steps_between(lattice, eye, nearer) < steps && sees_into(grid, eye, nearer)) return true;
    }
    ProwlGridCell diagonal = {target.column + (eye.column > target.column ? 1 : -1),
                              target.row + (eye.row > target.row ? 1 : -1)};
    return !prowl_is_hexagonal(lattice) && eye.column != target.column && eye.row != target.row &&
           sees_into(grid, eye, diagonal);
}

int64_t prowl_grid_distance(const ProwlGrid *grid, ProwlGridCell a, ProwlGridCell b) {
    return steps_between(&grid->lattice, prowl_to_lattice(&grid->lattice, a), prowl_to_lattice(&grid->lattice, b));
}

bool prowl_grid_can_see(const ProwlGrid *grid, ProwlGridCell eye, ProwlGridCell target) {
    return prowl_grid_layout_holds(&grid->layout, eye.column, eye.row) &&
           prowl_grid_layout_holds(&grid->layout, target.column, target.row) &&
           sees(grid, prowl_to_lattice(&grid->lattice, eye), prowl_to_lattice(&grid->lattice, target));
}

bool prowl_grid_is_within(const ProwlGrid *grid, ProwlGridCell a, ProwlGridCell b, double radius) {
    const ProwlGridLattice *lattice = &grid->lattice;
    if (prowl_is_hexagonal(lattice)) return (double)prowl_grid_distance(grid, a, b) <= radius;
    return prowl_cells_squared_apart(0, prowl_to_lattice(lattice, a), prowl_to_lattice(lattice, b)) <= radius * radius;
}
