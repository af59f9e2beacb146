// A zone from a grid: the outlines of its open cells, with a point only where they turn.
#include "base/error.h"
#include "grid/grid.h"
#include "nav/build/builder.h"

typedef struct {
    const ProwlGrid *grid;
    bool for_sight;
    ProwlBitPlane traced; // the cells whose last side, toward the row before, is on an outline already
    ProwlOutlines *outlines;
} OutlineTracer;

static bool is_open(const OutlineTracer *tracer, ProwlGridCell cell) {
    if (!prowl_plane_get(&tracer->grid->blocked, cell.column, cell.row)) return true;
    return tracer->for_sight && prowl_grid_lattice_holds(&tracer->grid->lattice, cell) &&
           prowl_plane_get(&tracer->grid->see_through, cell.column, cell.row);
}

// Follows the sides of open cells, with those on its left.
static bool trace_ring(OutlineTracer *tracer, ProwlGridCell first) {
    const ProwlGridLattice *lattice = &tracer->grid->lattice;
    ProwlOutlines *outlines = tracer->outlines;
    int sides = prowl_side_count(lattice), side = sides - 1;
    int32_t start = outlines->points.count;
    ProwlGridCell cell = first;
    do {
        if (side == sides - 1) prowl_plane_put(&tracer->traced, cell.column, cell.row, true);
        ProwlGridCell ahead = prowl_across_side(lattice, cell, (side + 1) % sides);
        ProwlGridCell right = sides == 4 ? prowl_across_side(lattice, ahead, side) : ahead;
        if (!is_open(tracer, ahead)) {
            side = (side + 1) % sides;
        } else if (is_open(tracer, right)) {
            cell = right;
            side = (side + sides - 1) % sides;
        } else {
            cell = ahead;
            continue;
        }
        if (!prowl_array_push(&outlines->points, prowl_side_start(lattice, cell, side))) return false;
    } while (cell.column != first.column || cell.row != first.row || side != sides - 1);
    for (int32_t end = outlines->points.count - 1; prowl_is_mirrored(lattice) && start < end; start++, end--) {
        ProwlVector held = outlines->points.items[start];
        outlines->points.items[start] = outlines->points.items[end];
        outlines->points.items[end] = held;
    }
    return prowl_array_push(&outlines->ring_ends, outlines->points.count);
}

// Stops once there are more points than an overlay takes, and leaves that to refuse them.
static bool trace_cells(const ProwlGrid *grid, bool for_sight, ProwlOutlines *outlines) {
    OutlineTracer tracer = {grid, for_sight, {0}, outlines};
    if (!prowl_plane_create(&tracer.traced, grid->lattice.width, grid->lattice.height)) return false;
    bool allocated = true;
    for (ProwlGridCell cell = {0, 0};
         cell.row < grid->lattice.height && outlines->points.count <= PROWL_OVERLAY_MAX_VERTICES; cell.row++) {
        for (cell.column = 0; allocated && cell.column < grid->lattice.width; cell.column++) {
            if (is_open(&tracer, (ProwlGridCell){cell.column, cell.row - 1}) || !is_open(&tracer, cell)) continue;
            if (!prowl_plane_get(&tracer.traced, cell.column, cell.row)) allocated = trace_ring(&tracer, cell);
        }
    }
    prowl_plane_free(&tracer.traced);
    return allocated;
}

static bool has_see_through_cells(const ProwlGrid *grid) {
    int32_t width = grid->lattice.width;
    for (int32_t row = 0; row < grid->lattice.height; row++) {
        if (prowl_plane_any(&grid->see_through, row, 0, width - 1)) return true;
    }
    return false;
}

ProwlStatus prowl_zone_from_grid(const ProwlGrid *grid, double radius, ProwlZone **zone, ProwlError *error) {
    *zone = NULL;
    ProwlOutlines ground = {0}, sight = {0};
    bool own_sight = has_see_through_cells(grid);
    ProwlStatus status = PROWL_OK;
    if (!trace_cells(grid, false, &ground) || (own_sight && !trace_cells(grid, true, &sight))) {
        status = prowl_out_of_memory(error);
    } else if (ground.points.count == 0) {
        status = prowl_fail(error, PROWL_BAD_DATA, "no walkable ground: every cell of the grid is blocked");
    } else {
        ProwlPlan plan = {.frame = grid->layout.frame, .radius = radius};
        status = prowl_build_zone(&plan, &ground, own_sight ? &sight : NULL, zone, error);
    }
    prowl_outlines_free(&ground);
    prowl_outlines_free(&sight);
    return status;
}
