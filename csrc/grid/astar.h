// Textbook A* over cells, which without a goal is Dijkstra's search. It can stop after any expansion and go on later.
// Its notes lie in square pages that exist only where it has been, so its time and memory follow the area searched.
#ifndef PROWL_GRID_ASTAR_H
#define PROWL_GRID_ASTAR_H

#include "grid/queue.h"
#include "grid/view.h"

typedef struct ProwlAstarPage ProwlAstarPage;

typedef struct {
    ProwlDiagonal rule;
    bool has_goal; // without one the search runs backward: G is the cost from a cell to a source
    ProwlGridCell start, goal;
    double lowest_cost; // on the whole grid
    double limit;       // without a goal, no cell is opened at a higher G
} ProwlAstarPlan;

// A zeroed search is empty. `keeps_order` may be set only then.
typedef struct {
    bool keeps_order;
    ProwlAstarPlan plan;
    double stray_scale;
    ProwlAstarPage **table; // NULL where the search has not been
    int32_t pages_across, pages_down;
    PROWL_ARRAY(ProwlAstarPage *) pages; // the first `pages_in_use` are in the table
    int32_t pages_in_use;
    ProwlGridQueue open;
    int32_t expanded;
    double least_h; // among the cells expanded, kept with the order
} ProwlAstar;

void prowl_astar_free(ProwlAstar *search);
size_t prowl_astar_bytes(const ProwlAstar *search);
// Forgets the last search and keeps its memory. False when memory runs out, here and below.
bool prowl_astar_begin(ProwlAstar *search, const ProwlGridLattice *lattice, const ProwlAstarPlan *plan);
// Opens a cell. `g` must not be negative.
bool prowl_astar_add_source(ProwlAstar *search, ProwlGridCell cell, double g);
// Expands cells until `target` is closed, and takes their number off the budget. After a lack of memory, begin again.
ProwlRunOutcome prowl_astar_run(ProwlAstar *search, const ProwlGridView *view, ProwlGridCell target, int64_t *budget);

// The cell may lie anywhere.
ProwlNodeReport prowl_astar_cell(const ProwlAstar *search, ProwlGridCell cell);
// The cell from which a seen cell was reached. A source gives itself.
ProwlGridCell prowl_astar_parent(const ProwlAstar *search, ProwlGridCell cell);
// Lists the cells from the start to the closed goal.
bool prowl_astar_route(const ProwlAstar *search, ProwlGridCells *route);
// Whether an edit since that revision may bear on what the search has seen, for a unit of that size.
bool prowl_astar_is_disturbed(const ProwlAstar *search, const ProwlGrid *grid, int32_t size, uint64_t revision);
// Calls `visit` for each closed cell, until that gives false.
bool prowl_astar_each_closed(const ProwlAstar *search, bool (*visit)(void *context, ProwlGridCell cell, double g),
                             void *context);

#endif
