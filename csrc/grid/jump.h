// Jump point search (Harabor and Grastien): A* over only those cells where a shortest path may need to turn.
// Of the many equal ways between two cells it follows the one that takes its diagonal steps first, or where there are
// none, its steps along the column. Such a sweep seldom opens a cell of its own: the scans off it do.
// Every cell must cost the same, and G and H count steps' lengths.
#ifndef PROWL_GRID_JUMP_H
#define PROWL_GRID_JUMP_H

#include "grid/queue.h"
#include "grid/view.h"

typedef struct {
    double g;
    uint16_t column, row;
    int32_t parent;
    uint32_t slot;       // in the table
    uint32_t order : 28; // of expansion; 0 while open
    uint32_t move : 4;   // the last on the way here
} ProwlJumpPoint;

// A zeroed search is empty.
typedef struct {
    ProwlDiagonal rule;
    ProwlGridCell goal;
    PROWL_ARRAY(ProwlJumpPoint) points;
    int32_t *table; // an open hash table from a cell to its point's number plus one
    int table_bits;
    ProwlGridQueue open;
    int32_t expanded;
    double least_h; // among the points expanded
    bool lacks_memory;
} ProwlJump;

void prowl_jump_free(ProwlJump *search);
size_t prowl_jump_bytes(const ProwlJump *search);
// Forgets the last search and keeps its memory. False when memory runs out, here and below.
bool prowl_jump_begin(ProwlJump *search, ProwlGridCell start, ProwlGridCell goal, ProwlDiagonal rule);
// Expands points until the goal is closed, and takes their number off the budget.
ProwlRunOutcome prowl_jump_run(ProwlJump *search, const ProwlGridView *view, int64_t *budget);
// The cell may lie anywhere.
ProwlNodeReport prowl_jump_cell(const ProwlJump *search, ProwlGridCell cell);
// Lists every cell from the start to the closed goal. Between jump points it keeps to the straight line where it can.
bool prowl_jump_route(const ProwlJump *search, const ProwlGridView *view, ProwlGridCells *route);

#endif
