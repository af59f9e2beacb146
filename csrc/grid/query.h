// One query, from the checks before its search to the path after it. One-call searches and jobs share these steps.
#ifndef PROWL_GRID_QUERY_H
#define PROWL_GRID_QUERY_H

#include "grid/cache.h"

typedef struct {
    ProwlGridCell cell;
    ProwlVector place; // in the view
    ProwlVector world;
    bool is_outside;
} ProwlGridEndpoint;

typedef struct {
    ProwlGridEndpoint from, to;
    ProwlGridOptions options;
    // Set by prowl_grid_query_plan:
    ProwlGridCell target; // where the search ends
    bool is_partial;
} ProwlGridQuery;

// The cell is one of the map's, and the endpoint's is on the lattice.
ProwlGridEndpoint prowl_endpoint_at_cell(const ProwlGrid *grid, ProwlGridCell cell);
ProwlGridEndpoint prowl_endpoint_at_point(const ProwlGrid *grid, int32_t size, ProwlVector world);
// Gives a hexagonal grid's options its rule. False if they are not valid for the grid.
bool prowl_grid_fit_options(const ProwlGrid *grid, ProwlGridOptions *options);

// Refuses a query that has no path, without a search. After PROWL_OK a search will reach the target.
ProwlStatus prowl_grid_query_plan(ProwlGridQuery *query, ProwlGridView *view);
// False when memory runs out.
bool prowl_grid_query_begin_astar(const ProwlGridQuery *query, const ProwlGrid *grid, ProwlAstar *search);

// Both turn the cells of a route into a path, which is changed only on success. `turns` is scratch.
ProwlStatus prowl_grid_query_write_cells(const ProwlGridQuery *query, const ProwlGridView *view,
                                         const ProwlGridCells *route, ProwlIndices *turns, int first_index,
                                         ProwlPath *path);
ProwlStatus prowl_grid_query_write_points(const ProwlGridQuery *query, const ProwlGridView *view,
                                          const ProwlGridCells *route, ProwlIndices *turns, ProwlPath *path);

#endif
