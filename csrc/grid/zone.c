// A zone from a grid: the outlines of its open cells, with a point only where they turn.
#include "grid/zone.h"

#include "base/error.h"
#include "base/vector.h"
#include "nav/build/builder.h"

typedef struct {
    const ProwlGrid *grid;
    bool for_sight;
    ProwlBitPlane traced; // the cells whose last side, toward the row before, is on an outline already
    ProwlOutlines *outlines;
    const uint8_t *codes; // if there are any, only the cells with `code` count as open
    uint8_t code;
} OutlineTracer;

static bool is_open(const OutlineTracer *tracer, ProwlGridCell cell) {
    const ProwlGridLattice *lattice = &tracer->grid->lattice;
    if (tracer->codes)
        return prowl_grid_lattice_holds(lattice, cell) &&
               tracer->codes[(size_t)cell.row * (size_t)lattice->width + (size_t)cell.column] == tracer->code;
    if (!prowl_plane_get(&tracer->grid->blocked, cell.column, cell.row)) return true;
    return tracer->for_sight && prowl_grid_lattice_holds(lattice, cell) &&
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

// Stops once there are more points than an overlay takes, and leaves that to refuse them. `ring_codes` gets the code of
// each ring's cells, if the tracer has codes.
static bool trace_cells(OutlineTracer tracer, ProwlIndices *ring_codes) {
    const ProwlGridLattice *lattice = &tracer.grid->lattice;
    if (!prowl_plane_create(&tracer.traced, lattice->width, lattice->height)) return false;
    const uint8_t *code = tracer.codes;
    bool allocated = true;
    for (ProwlGridCell cell = {0, 0};
         cell.row < lattice->height && tracer.outlines->points.count <= PROWL_OVERLAY_MAX_VERTICES; cell.row++) {
        for (cell.column = 0; allocated && cell.column < lattice->width; cell.column++) {
            if (code && (tracer.code = *code++) >= PROWL_CODE_SEE_THROUGH) continue;
            if (is_open(&tracer, (ProwlGridCell){cell.column, cell.row - 1}) || !is_open(&tracer, cell)) continue;
            if (prowl_plane_get(&tracer.traced, cell.column, cell.row)) continue;
            allocated = trace_ring(&tracer, cell) && (!code || prowl_array_push(ring_codes, tracer.code));
        }
    }
    prowl_plane_free(&tracer.traced);
    return allocated;
}

// Each patch of one cost becomes an area, without its holes. A patch in a hole starts in a later row than the one round
// it, and so lies over that.
static bool add_cost_areas(const ProwlGrid *grid, const uint8_t *codes, ProwlPlan *plan) {
    ProwlOutlines rings = {0};
    ProwlIndices ring_codes = {0};
    bool allocated = trace_cells((OutlineTracer){grid, false, {0}, &rings, codes}, &ring_codes);
    for (int32_t ring = 0, start = 0; allocated && ring < ring_codes.count; start = rings.ring_ends.items[ring++]) {
        const ProwlVector *points = rings.points.items + start;
        int32_t count = rings.ring_ends.items[ring] - start;
        double area = 0;
        for (int32_t i = 2; i < count; i++)
            area += prowl_cross(prowl_subtract(points[i - 1], points[0]), prowl_subtract(points[i], points[0]));
        if (area < 0) continue;
        ProwlShape outline = {.points = {rings.points.items + start, count, count},
                              .ring_ends = {&count, 1, 1},
                              .bottom = -INFINITY,
                              .top = INFINITY};
        ProwlPlanItem *item = prowl_plan_add(plan, PROWL_PLAN_AREA);
        allocated = item && prowl_shape_copy(&item->shape, &outline);
        if (item) item->area = (ProwlKind)ring_codes.items[ring];
    }
    prowl_outlines_free(&rings);
    prowl_array_free(&ring_codes);
    return allocated;
}

static bool has_see_through_cells(const ProwlGrid *grid) {
    int32_t width = grid->lattice.width;
    for (int32_t row = 0; row < grid->lattice.height; row++) {
        if (prowl_plane_any(&grid->see_through, row, 0, width - 1)) return true;
    }
    return false;
}

ProwlStatus prowl_build_grid_zone(const ProwlGrid *grid, const uint8_t *codes, ProwlPlan *plan, ProwlZone **zone,
                                  ProwlError *error) {
    *zone = NULL;
    ProwlOutlines ground = {0}, sight = {0};
    bool own_sight = has_see_through_cells(grid);
    ProwlStatus status = PROWL_OK;
    if (!trace_cells((OutlineTracer){grid, false, {0}, &ground}, NULL) ||
        (own_sight && !trace_cells((OutlineTracer){grid, true, {0}, &sight}, NULL)) ||
        (codes && !add_cost_areas(grid, codes, plan))) {
        status = prowl_out_of_memory(error);
    } else if (ground.points.count == 0) {
        status = prowl_fail(error, PROWL_BAD_DATA, "no walkable ground: every cell of the grid is blocked");
    } else {
        plan->frame = grid->layout.frame;
        plan->tile_size = prowl_min(grid->layout.cell_width, grid->layout.cell_height);
        status = prowl_build_zone(plan, &ground, own_sight ? &sight : NULL, zone, error);
    }
    prowl_outlines_free(&ground);
    prowl_outlines_free(&sight);
    return status;
}

ProwlStatus prowl_zone_from_grid(const ProwlGrid *grid, double radius, ProwlZone **zone, ProwlError *error) {
    ProwlPlan plan = {.radius = radius};
    return prowl_build_grid_zone(grid, NULL, &plan, zone, error);
}
