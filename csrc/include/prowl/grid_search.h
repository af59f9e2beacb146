// Finding paths on a grid: in one call, as a job that can be watched, or as a field that serves every cell.
// A unit of n by n cells is placed by its lowest cell, or by the world point at its centre.
#ifndef PROWL_GRID_SEARCH_H
#define PROWL_GRID_SEARCH_H

#include "prowl/grid.h"
#include "prowl/path.h"

#ifdef __cplusplus
extern "C" {
#endif

enum { PROWL_GRID_MAX_UNIT = 64 };

// Jump point search needs every cell to cost the same, and no hexagons; asking for it otherwise is PROWL_BAD_ARGUMENT.
typedef enum { PROWL_GRID_AUTO, PROWL_GRID_ASTAR, PROWL_GRID_JUMP } ProwlGridMethod;

// How many of the two cells beside a diagonal step may be blocked: none, no such steps, one, or both.
typedef enum {
    PROWL_DIAGONAL_NO_CORNERS,
    PROWL_DIAGONAL_NEVER,
    PROWL_DIAGONAL_ONE_CORNER,
    PROWL_DIAGONAL_ALWAYS,
    PROWL_DIAGONAL_HEXAGONAL // the six steps of a hexagonal grid, which has no other rule
} ProwlDiagonal;

typedef struct {
    ProwlGridMethod method;
    ProwlDiagonal diagonal;
    int32_t size;        // the unit's side, from 1 to PROWL_GRID_MAX_UNIT cells; 1 among hexagons
    bool smooth;         // straight lines at any angle
    bool partial;        // go to the reachable cell nearest a goal that cannot be reached
    double max_distance; // where a field ends, in world units
} ProwlGridOptions;

PROWL_API ProwlGridOptions prowl_grid_defaults(void);

// PROWL_OK, PROWL_OUTSIDE, PROWL_START_BLOCKED, PROWL_GOAL_BLOCKED, PROWL_UNREACHABLE or a fault. `path` is changed
// only on success. Its points are every cell passed, as (column, row) plus `first_index`.
PROWL_API ProwlStatus prowl_grid_find_cells(ProwlGrid *grid, ProwlGridCell from, ProwlGridCell to,
                                            const ProwlGridOptions *options, int first_index, ProwlPath *path);
// The same in world points: the start, every turn and the goal.
PROWL_API ProwlStatus prowl_grid_find_path(ProwlGrid *grid, ProwlVector from, ProwlVector to,
                                           const ProwlGridOptions *options, ProwlPath *path);
// The status that prowl_grid_find_path would give, found without a search.
PROWL_API ProwlStatus prowl_grid_reach(ProwlGrid *grid, ProwlVector from, ProwlVector to,
                                       const ProwlGridOptions *options);

// prowl_grid_find_cells in steps, by A* unless PROWL_GRID_JUMP is asked for. It keeps its grid alive.
typedef struct ProwlGridSearch ProwlGridSearch;

typedef enum { PROWL_NODE_UNSEEN, PROWL_NODE_OPEN, PROWL_NODE_CLOSED } ProwlNodeState;

typedef struct {
    ProwlNodeState state;
    double g, h;   // the cost from the start, and the estimate of the rest
    int32_t order; // of expansion, from 1; 0 until the cell is closed
} ProwlNodeReport;

PROWL_API ProwlStatus prowl_grid_search_create(ProwlGrid *grid, ProwlGridCell from, ProwlGridCell to,
                                               const ProwlGridOptions *options, ProwlGridSearch **search);
// Takes NULL.
PROWL_API void prowl_grid_search_destroy(ProwlGridSearch *search);
PROWL_API size_t prowl_grid_search_bytes(const ProwlGridSearch *search);
// Expands at most `budget` cells. PROWL_OK, or PROWL_OUT_OF_MEMORY, after which the search starts over.
PROWL_API ProwlStatus prowl_grid_search_step(ProwlGridSearch *search, int64_t budget);
PROWL_API bool prowl_grid_search_is_finished(const ProwlGridSearch *search);
// From 0 to 1, and never less than before.
PROWL_API double prowl_grid_search_progress(const ProwlGridSearch *search);
PROWL_API ProwlNodeReport prowl_grid_search_cell(const ProwlGridSearch *search, ProwlGridCell cell);
// Does whatever work is left. The path can be walked on the grid as it is now.
PROWL_API ProwlStatus prowl_grid_search_result(ProwlGridSearch *search, int first_index, ProwlPath *path);

// The way from every cell to the nearest of some goals. It keeps its grid alive, follows its edits, and searches only
// as far as it has been asked about.
typedef struct ProwlGridField ProwlGridField;

// NULL when memory runs out. It has no goals until it is aimed.
PROWL_API ProwlGridField *prowl_grid_field_create(ProwlGrid *grid);
// Takes NULL.
PROWL_API void prowl_grid_field_destroy(ProwlGridField *field);
PROWL_API size_t prowl_grid_field_bytes(const ProwlGridField *field);
PROWL_API ProwlGrid *prowl_grid_field_grid(const ProwlGridField *field);
// Goals that are blocked or outside are passed over. If all are, the field stays as it was and the status says why.
PROWL_API ProwlStatus prowl_grid_field_aim(ProwlGridField *field, const ProwlPoint *goals, int32_t count,
                                           const ProwlGridOptions *options);
// Expands at most `budget` cells ahead of need.
PROWL_API ProwlStatus prowl_grid_field_step(ProwlGridField *field, int64_t budget, bool *is_finished);

// These give PROWL_OK, PROWL_OUTSIDE, PROWL_START_BLOCKED, PROWL_UNREACHABLE or PROWL_OUT_OF_MEMORY.
// The cost from the centre of the place's cell to that of the goal's, in world units.
PROWL_API ProwlStatus prowl_grid_field_distance(ProwlGridField *field, ProwlVector place, double *distance);
// A unit vector toward the goals or, with `away`, toward safety from them. It is zero where the way ends.
PROWL_API ProwlStatus prowl_grid_field_direction(ProwlGridField *field, ProwlVector place, bool away,
                                                 ProwlVector *direction);
// The neighbour to step to, or `cell` itself where the way ends.
PROWL_API ProwlStatus prowl_grid_field_next(ProwlGridField *field, ProwlGridCell cell, bool away, ProwlGridCell *next);

#ifdef __cplusplus
}
#endif
#endif
