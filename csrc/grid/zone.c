// A zone from a grid: the outlines of its open cells, with a point only where they turn.
#include "base/error.h"
#include "grid/grid.h"
#include "nav/build/builder.h"

typedef struct {
    const ProwlGrid *grid;
    bool for_sight;
    ProwlBitPlane traced; // the cells whose edge toward the row before is on an outline already
    ProwlOutlines *outlines;
} Tracer;

static bool is_open(const Tracer *tracer, int32_t column, int32_t row) {
    if (!prowl_plane_get(&tracer->grid->blocked, column, row)) return true;
    return tracer->for_sight && prowl_grid_layout_holds(&tracer->grid->layout, column, row) &&
           prowl_plane_get(&tracer->grid->see_through, column, row);
}

// Keeps open cells on its left. Headings count quarter turns from +x.
static bool trace_ring(Tracer *tracer, int32_t first_column, int32_t first_row) {
    static const int STEP_X[] = {1, 0, -1, 0}, STEP_Y[] = {0, 1, 0, -1};
    // From a lattice point to the cell that lies ahead on the left.
    static const int LEFT_X[] = {0, -1, -1, 0}, LEFT_Y[] = {0, 0, -1, -1};
    const ProwlGridLayout *layout = &tracer->grid->layout;
    int32_t x = first_column, y = first_row;
    int heading = 0;
    do {
        if (heading == 0) prowl_plane_put(&tracer->traced, x, y, true);
        x += STEP_X[heading];
        y += STEP_Y[heading];
        int right = (heading + 3) % 4;
        if (!is_open(tracer, x + LEFT_X[heading], y + LEFT_Y[heading])) {
            heading = (heading + 1) % 4;
        } else if (is_open(tracer, x + LEFT_X[right], y + LEFT_Y[right])) {
            heading = right;
        } else {
            continue;
        }
        ProwlVector corner = {layout->origin.x + x * layout->cell_size, layout->origin.y + y * layout->cell_size};
        if (!prowl_array_push(&tracer->outlines->points, corner)) return false;
    } while (x != first_column || y != first_row || heading != 0);
    return prowl_array_push(&tracer->outlines->ring_ends, tracer->outlines->points.count);
}

// Stops once there are more points than an overlay takes, and leaves that to refuse them.
static bool trace_cells(const ProwlGrid *grid, bool for_sight, ProwlOutlines *outlines) {
    Tracer tracer = {grid, for_sight, .outlines = outlines};
    if (!prowl_plane_create(&tracer.traced, grid->layout.width, grid->layout.height)) return false;
    bool allocated = true;
    for (int32_t row = 0; row < grid->layout.height && outlines->points.count <= PROWL_OVERLAY_MAX_VERTICES; row++) {
        for (int32_t column = 0; allocated && column < grid->layout.width; column++) {
            if (is_open(&tracer, column, row - 1) || !is_open(&tracer, column, row)) continue;
            if (!prowl_plane_get(&tracer.traced, column, row)) allocated = trace_ring(&tracer, column, row);
        }
    }
    prowl_plane_free(&tracer.traced);
    return allocated;
}

static bool has_see_through_cells(const ProwlGrid *grid) {
    int32_t width = grid->layout.width;
    for (int32_t row = 0; row < grid->layout.height; row++) {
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
