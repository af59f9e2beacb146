// Planning a trip, and the searches that run in one call.
#include "grid/trip.h"

#include <math.h>

ProwlGridOptions prowl_grid_defaults(void) { return (ProwlGridOptions){.size = 1, .max_distance = INFINITY}; }

bool prowl_grid_options_are_valid(const ProwlGrid *grid, const ProwlGridOptions *options) {
    return options->size >= 1 && options->size <= PROWL_GRID_MAX_UNIT && options->max_distance >= 0 &&
           (unsigned)options->diagonal <= PROWL_DIAGONAL_ALWAYS &&
           !(options->method == PROWL_GRID_JUMP && prowl_grid_costs_vary(grid));
}

ProwlTripEnd prowl_end_at_cell(const ProwlGrid *grid, ProwlGridCell cell) {
    return (ProwlTripEnd){.cell = cell,
                          .place = prowl_cell_centre(cell),
                          .is_outside = !prowl_grid_layout_holds(&grid->layout, cell.column, cell.row)};
}

ProwlTripEnd prowl_end_at_point(const ProwlGrid *grid, int32_t size, ProwlVector world) {
    ProwlTripEnd end = {.world = world};
    end.is_outside = !prowl_grid_to_cell(grid, world, &end.cell);
    end.cell = prowl_unit_cell(&grid->layout, size, world, &end.place);
    return end;
}

ProwlStatus prowl_trip_plan(ProwlTrip *trip, ProwlGridView *view) {
    bool partial = trip->options.partial;
    if (trip->from.is_outside || (trip->to.is_outside && !partial)) return PROWL_OUTSIDE;
    if (!prowl_view_is_open(view, trip->from.cell)) return PROWL_START_BLOCKED;
    if (!prowl_view_is_open(view, trip->to.cell) && !partial) return PROWL_GOAL_BLOCKED;
    ProwlRegions *regions = prowl_view_regions(view, trip->options.diagonal);
    if (!regions) return PROWL_OUT_OF_MEMORY;
    trip->is_partial = prowl_region_at(regions, trip->from.cell) != prowl_region_at(regions, trip->to.cell);
    if (trip->is_partial && !partial) return PROWL_UNREACHABLE;
    trip->target = trip->is_partial ? prowl_regions_nearest(regions, trip->from.cell, trip->to.cell) : trip->to.cell;
    return PROWL_OK;
}

bool prowl_trip_begin_astar(const ProwlTrip *trip, const ProwlGrid *grid, ProwlAstar *search) {
    ProwlAstarPlan plan = {.rule = trip->options.diagonal,
                           .has_goal = true,
                           .start = trip->from.cell,
                           .goal = trip->target,
                           .lowest_cost = prowl_costs_lowest(&grid->costs),
                           .limit = INFINITY};
    return prowl_astar_begin(search, &grid->layout, &plan) && prowl_astar_add_source(search, plan.start, 0);
}

static ProwlStatus plan(ProwlGrid *grid, ProwlTrip *trip, ProwlGridView **view) {
    if (!prowl_grid_options_are_valid(grid, &trip->options)) return PROWL_BAD_ARGUMENT;
    *view = prowl_grid_view(grid, trip->options.size);
    return *view ? prowl_trip_plan(trip, *view) : PROWL_OUT_OF_MEMORY;
}

// Leaves the cells in the cache's route. False when memory runs out.
static bool search(ProwlGrid *grid, const ProwlTrip *trip, const ProwlGridView *view) {
    ProwlGridCache *cache = grid->cache;
    int64_t budget = INT64_MAX;
    if (trip->options.method == PROWL_GRID_ASTAR || prowl_grid_costs_vary(grid)) {
        return prowl_trip_begin_astar(trip, grid, &cache->astar) &&
               prowl_astar_run(&cache->astar, view, trip->target, &budget) == PROWL_RUN_REACHED &&
               prowl_astar_route(&cache->astar, &cache->route);
    }
    return prowl_jump_begin(&cache->jump, trip->from.cell, trip->target, trip->options.diagonal) &&
           prowl_jump_run(&cache->jump, view, &budget) == PROWL_RUN_REACHED &&
           prowl_jump_route(&cache->jump, view, &cache->route);
}

// Without `first_index` the path is in world points.
static ProwlStatus find(ProwlGrid *grid, ProwlTrip *trip, const int *first_index, ProwlPath *path) {
    ProwlGridView *view = NULL;
    ProwlStatus status = plan(grid, trip, &view);
    if (status != PROWL_OK) return status;
    ProwlGridCache *cache = grid->cache;
    if (!search(grid, trip, view)) {
        status = PROWL_OUT_OF_MEMORY;
    } else if (first_index) {
        status = prowl_trip_write_cells(trip, view, &cache->route, &cache->turns, *first_index, path);
    } else {
        status = prowl_trip_write_points(trip, view, &cache->route, &cache->turns, path);
    }
    prowl_grid_cache_trim(cache);
    return status;
}

ProwlStatus prowl_grid_find_cells(ProwlGrid *grid, ProwlGridCell from, ProwlGridCell to,
                                  const ProwlGridOptions *options, int first_index, ProwlPath *path) {
    ProwlTrip trip = {prowl_end_at_cell(grid, from), prowl_end_at_cell(grid, to), *options};
    return find(grid, &trip, &first_index, path);
}

static ProwlTrip trip_between(const ProwlGrid *grid, ProwlVector from, ProwlVector to,
                              const ProwlGridOptions *options) {
    return (ProwlTrip){prowl_end_at_point(grid, options->size, from), prowl_end_at_point(grid, options->size, to),
                       *options};
}

ProwlStatus prowl_grid_find_path(ProwlGrid *grid, ProwlVector from, ProwlVector to, const ProwlGridOptions *options,
                                 ProwlPath *path) {
    ProwlTrip trip = trip_between(grid, from, to, options);
    return find(grid, &trip, NULL, path);
}

ProwlStatus prowl_grid_reach(ProwlGrid *grid, ProwlVector from, ProwlVector to, const ProwlGridOptions *options) {
    ProwlTrip trip = trip_between(grid, from, to, options);
    ProwlGridView *view = NULL;
    return plan(grid, &trip, &view);
}
