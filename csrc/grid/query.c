// Planning a query, and the searches that run in one call.
#include "grid/query.h"

#include "base/clock.h"

#include <math.h>

ProwlGridOptions prowl_grid_defaults(void) { return (ProwlGridOptions){.size = 1, .max_distance = INFINITY}; }

bool prowl_grid_fit_options(const ProwlGrid *grid, ProwlGridOptions *options) {
    bool is_hexagonal = prowl_is_hexagonal(&grid->lattice);
    if (is_hexagonal) options->diagonal = PROWL_DIAGONAL_HEXAGONAL;
    return options->size >= 1 && options->size <= (is_hexagonal ? 1 : PROWL_GRID_MAX_UNIT) &&
           options->max_distance >= 0 && (is_hexagonal || (unsigned)options->diagonal <= PROWL_DIAGONAL_ALWAYS) &&
           !(options->method == PROWL_GRID_JUMP && (is_hexagonal || prowl_grid_costs_vary(grid)));
}

ProwlGridEndpoint prowl_endpoint_at_cell(const ProwlGrid *grid, ProwlGridCell cell) {
    ProwlGridCell stored = prowl_to_lattice(&grid->lattice, cell);
    return (ProwlGridEndpoint){.cell = stored,
                               .place = prowl_cell_centre(stored),
                               .is_outside = !prowl_grid_layout_holds(&grid->layout, cell.column, cell.row)};
}

ProwlGridEndpoint prowl_endpoint_at_point(const ProwlGrid *grid, int32_t size, ProwlVector world) {
    ProwlGridEndpoint end = {.world = world};
    end.is_outside = !prowl_grid_to_cell(grid, world, &end.cell);
    end.cell = prowl_unit_cell(&grid->lattice, size, world, &end.place);
    return end;
}

ProwlStatus prowl_grid_query_plan(ProwlGridQuery *query, ProwlGridView *view) {
    PROWL_ASSERT(view->size == query->options.size && view->revision == view->grid->revision);
    bool partial = query->options.partial;
    if (query->from.is_outside || (query->to.is_outside && !partial)) return PROWL_OUTSIDE;
    if (!prowl_view_is_open(view, query->from.cell)) return PROWL_START_BLOCKED;
    if (!prowl_view_is_open(view, query->to.cell) && !partial) return PROWL_GOAL_BLOCKED;
    ProwlRegions *regions = prowl_view_regions(view, query->options.diagonal);
    if (!regions) return PROWL_OUT_OF_MEMORY;
    query->is_partial = prowl_region_at(regions, query->from.cell) != prowl_region_at(regions, query->to.cell);
    if (query->is_partial && !partial) return PROWL_UNREACHABLE;
    query->target =
        query->is_partial ? prowl_regions_nearest(regions, query->from.cell, query->to.cell) : query->to.cell;
    return PROWL_OK;
}

bool prowl_grid_query_begin_astar(const ProwlGridQuery *query, const ProwlGrid *grid, ProwlAstar *search) {
    ProwlAstarPlan plan = {.rule = query->options.diagonal,
                           .has_goal = true,
                           .start = query->from.cell,
                           .goal = query->target,
                           .lowest_cost = prowl_costs_lowest(&grid->costs),
                           .limit = INFINITY};
    return prowl_astar_begin(search, &grid->lattice, &plan) && prowl_astar_add_source(search, plan.start, 0);
}

static ProwlStatus plan(ProwlGrid *grid, ProwlGridQuery *query, ProwlGridView **view) {
    if (!prowl_grid_fit_options(grid, &query->options)) return PROWL_BAD_ARGUMENT;
    *view = prowl_grid_view(grid, query->options.size);
    return *view ? prowl_grid_query_plan(query, *view) : PROWL_OUT_OF_MEMORY;
}

// Leaves the cells in the cache's route. False when memory runs out.
static bool search(ProwlGrid *grid, const ProwlGridQuery *query, const ProwlGridView *view) {
    ProwlGridCache *cache = grid->cache;
    int64_t budget = INT64_MAX;
    double started = prowl_clock();
    bool found = false;
    if (query->options.method == PROWL_GRID_ASTAR || prowl_grid_costs_vary(grid) ||
        prowl_is_hexagonal(&grid->lattice)) {
        found = prowl_grid_query_begin_astar(query, grid, &cache->astar) &&
                prowl_astar_run(&cache->astar, view, query->target, &budget) == PROWL_RUN_REACHED &&
                prowl_astar_route(&cache->astar, &cache->route);
    } else {
        found = prowl_jump_begin(&cache->jump, query->from.cell, query->target, query->options.diagonal) &&
                prowl_jump_run(&cache->jump, view, &budget) == PROWL_RUN_REACHED &&
                prowl_jump_route(&cache->jump, view, &cache->route);
    }
    prowl_end_phase(&grid->phases[PROWL_GRID_SEARCH_PHASE], started, INT64_MAX - budget);
    PROWL_ASSERT(!found || (prowl_same_cell(cache->route.items[0], query->from.cell) &&
                            prowl_same_cell(prowl_array_last(&cache->route), query->target)));
    PROWL_ASSERT(!found || prowl_view_route_is_open(view, &cache->route, query->options.diagonal));
    return found;
}

// Without `first_index` the path is in world points.
static ProwlStatus find(ProwlGrid *grid, ProwlGridQuery *query, const int *first_index, ProwlPath *path) {
    ProwlGridView *view = NULL;
    ProwlStatus status = plan(grid, query, &view);
    if (status != PROWL_OK) return status;
    ProwlGridCache *cache = grid->cache;
    if (!search(grid, query, view)) {
        status = PROWL_OUT_OF_MEMORY;
    } else if (first_index) {
        status = prowl_grid_query_write_cells(query, view, &cache->route, &cache->turns, *first_index, path);
    } else {
        status = prowl_grid_query_write_points(query, view, &cache->route, &cache->turns, path);
    }
    prowl_grid_cache_trim(cache);
    return status;
}

ProwlStatus prowl_grid_find_cells(ProwlGrid *grid, ProwlGridCell from, ProwlGridCell to,
                                  const ProwlGridOptions *options, int first_index, ProwlPath *path) {
    ProwlGridQuery query = {prowl_endpoint_at_cell(grid, from), prowl_endpoint_at_cell(grid, to), *options};
    return find(grid, &query, &first_index, path);
}

static ProwlGridQuery query_between(const ProwlGrid *grid, ProwlVector from, ProwlVector to,
                                    const ProwlGridOptions *options) {
    return (ProwlGridQuery){prowl_endpoint_at_point(grid, options->size, from),
                            prowl_endpoint_at_point(grid, options->size, to), *options};
}

ProwlStatus prowl_grid_find_path(ProwlGrid *grid, ProwlVector from, ProwlVector to, const ProwlGridOptions *options,
                                 ProwlPath *path) {
    ProwlGridQuery query = query_between(grid, from, to, options);
    return find(grid, &query, NULL, path);
}

ProwlStatus prowl_grid_reach(ProwlGrid *grid, ProwlVector from, ProwlVector to, const ProwlGridOptions *options) {
    ProwlGridQuery query = query_between(grid, from, to, options);
    ProwlGridView *view = NULL;
    return plan(grid, &query, &view);
}
