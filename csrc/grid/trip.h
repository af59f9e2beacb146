// One query, from the checks before its search to the path after it. One-call searches and jobs share these steps.
#ifndef PROWL_GRID_TRIP_H
#define PROWL_GRID_TRIP_H

#include "grid/cache.h"

typedef struct {
    ProwlGridCell cell;
    ProwlVector place; // in the view
    ProwlVector world;
    bool is_outside;
} ProwlTripEnd;

typedef struct {
    ProwlTripEnd from, to;
    ProwlGridOptions options;
    // Set by prowl_trip_plan:
    ProwlGridCell target; // where the search ends
    bool is_partial;
} ProwlTrip;

ProwlTripEnd prowl_end_at_cell(const ProwlGrid *grid, ProwlGridCell cell);
ProwlTripEnd prowl_end_at_point(const ProwlGrid *grid, int32_t size, ProwlVector world);
bool prowl_grid_options_are_valid(const ProwlGrid *grid, const ProwlGridOptions *options);

// Refuses a trip that has no path, without a search. After PROWL_OK a search will reach the target.
ProwlStatus prowl_trip_plan(ProwlTrip *trip, ProwlGridView *view);
// False when memory runs out.
bool prowl_trip_begin_astar(const ProwlTrip *trip, const ProwlGrid *grid, ProwlAstar *search);

// Both turn the cells of a route into a path, which is changed only on success. `turns` is scratch.
ProwlStatus prowl_trip_write_cells(const ProwlTrip *trip, const ProwlGridView *view, const ProwlGridCells *route,
                                   ProwlIndices *turns, int first_index, ProwlPath *path);
ProwlStatus prowl_trip_write_points(const ProwlTrip *trip, const ProwlGridView *view, const ProwlGridCells *route,
                                    ProwlIndices *turns, ProwlPath *path);

#endif
