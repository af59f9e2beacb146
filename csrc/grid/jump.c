#include "grid/jump.h"

#include "base/vector.h"
#include "grid/scan.h"

#include <stdlib.h>

enum { FIRST_TABLE_BITS = 8 };
// Most jumps raise F by less than this.
enum { SPREAD = 128 };
enum { SHORTEST_SWEEP = 8 };

void prowl_jump_free(ProwlJump *search) {
    prowl_array_free(&search->points);
    prowl_queue_free(&search->open);
    prowl_free(search->table);
    *search = (ProwlJump){PROWL_DIAGONAL_NO_CORNERS};
}

size_t prowl_jump_bytes(const ProwlJump *search) {
    return prowl_array_bytes(&search->points) + prowl_queue_bytes(&search->open) +
           (search->table ? sizeof *search->table << search->table_bits : 0);
}

static inline ProwlGridCell cell_of(const ProwlJumpPoint *point) { return (ProwlGridCell){point->column, point->row}; }

// The slot that holds the cell's point, or the empty one where that belongs.
static inline uint32_t find_slot(const ProwlJump *search, ProwlGridCell cell) {
    uint32_t slot =
        ((uint32_t)cell.column * 0x9e3779b1U + (uint32_t)cell.row * 0x85ebca77U) >> (32 - search->table_bits);
    while (search->table[slot] && !prowl_same_cell(cell_of(&search->points.items[search->table[slot] - 1]), cell)) {
        slot = (slot + 1) & ((1U << search->table_bits) - 1);
    }
    return slot;
}

// Doubles the room for points. The table stays at most a quarter full.
static bool grow(ProwlJump *search) {
    int bits = search->table ? search->table_bits + 1 : FIRST_TABLE_BITS;
    int32_t *table = (int32_t *)(bits <= 30 ? prowl_allocate_zeroed((size_t)1 << bits, sizeof *table) : NULL);
    if (!table || !prowl_array_reserve(&search->points, 1 << (bits - 2))) {
        prowl_free(table);
        return false;
    }
    prowl_free(search->table);
    search->table = table;
    search->table_bits = bits;
    for (int32_t i = 0; i < search->points.count; i++) {
        ProwlJumpPoint *point = &search->points.items[i];
        point->slot = find_slot(search, cell_of(point));
        table[point->slot] = i + 1;
    }
    return true;
}

static void offer(ProwlJump *search, ProwlGridCell cell, double g, int32_t parent, int move) {
    if (search->points.count == 1 << (search->table_bits - 2) && !grow(search)) {
        search->lacks_memory = true;
        return;
    }
    uint32_t slot = find_slot(search, cell);
    int32_t number = search->table[slot] - 1;
    if (number >= 0 && search->points.items[number].g <= g) return;
    if (number < 0) {
        number = search->points.count++;
        search->table[slot] = number + 1;
    }
    search->points.items[number] =
        (ProwlJumpPoint){g, (uint16_t)cell.column, (uint16_t)cell.row, parent, slot, 0, (uint32_t)move};
    double h = prowl_open_distance(cell, search->goal, search->rule);
    // Of equal F, the nearest to the goal comes first.
    search->lacks_memory |= !prowl_queue_push(&search->open, g + h, (uint64_t)(int32_t)h << 32 | (uint64_t)number);
}

bool prowl_jump_begin(ProwlJump *search, ProwlGridCell start, ProwlGridCell goal, ProwlDiagonal rule) {
    if (!search->table && !grow(search)) return false;
    for (int32_t i = 0; i < search->points.count; i++) search->table[search->points.items[i].slot] = 0;
    search->points.count = search->expanded = 0;
    prowl_queue_reset(&search->open, SPREAD);
    search->least_h = INFINITY;
    search->lacks_memory = false;
    search->rule = rule;
    search->goal = goal;
    offer(search, start, 0, -1, PROWL_NO_MOVE);
    return !search->lacks_memory;
}

// Where scans set out from: an expanded point, or a cell on one of its sweeps.
typedef struct {
    ProwlGridCell cell;
    double g;
    int32_t point;
} Origin;

// Scans one way, and opens what it finds. False if the very next cell is blocked.
PROWL_SPECIALISED bool jump_straight(ProwlJump *search, const ProwlGridView *view, Origin from, int move,
                                     ProwlDiagonal rule) {
    bool along_row = move % 2 == 0;
    bool forward = move < PROWL_WEST;
    const ProwlBitPlane *plane = along_row ? &view->rows : &view->columns;
    int32_t line = along_row ? from.cell.row : from.cell.column;
    int32_t start = along_row ? from.cell.column : from.cell.row;
    ProwlScan scan = prowl_scan(prowl_plane_line(plane, line), plane->stride, start, forward, rule);
    if (line == (along_row ? search->goal.row : search->goal.column)) {
        int32_t to_goal = ((along_row ? search->goal.column : search->goal.row) - start) * (forward ? 1 : -1);
        if (to_goal > 0 && to_goal < scan.steps) scan = (ProwlScan){to_goal, false};
    }
    if (!scan.is_wall) offer(search, prowl_moved(from.cell, move, scan.steps), from.g + scan.steps, from.point, move);
    return scan.steps > scan.is_wall;
}

// The moves that a shortest path may make from a cell that it entered by `move`, before the rule is applied.
static inline unsigned onward_moves(unsigned open, int move, ProwlDiagonal rule) {
    if (move == PROWL_NO_MOVE) return 0xff;
    int ahead = move % 4;
    unsigned right = 1U << (ahead + 1) % 4;
    unsigned back = 1U << (ahead + 2) % 4;
    unsigned left = 1U << (ahead + 3) % 4;
    unsigned moves = 1U << ahead;
    // A diagonal is the straight move on its left, shifted by four.
    if (move >= PROWL_FIRST_DIAGONAL) {
        return moves | right | moves << 4 | (open & back ? 0 : right << 4) | (open & left ? 0 : left << 4);
    }
    if (rule == PROWL_DIAGONAL_NEVER && move % 2 == 1) return moves | right | left;
    if (prowl_cuts_corners(rule)) return moves | (open & right ? 0 : moves << 4) | (open & left ? 0 : left << 4);
    return moves | (open & right << 4 ? 0 : right | moves << 4) | (open & back << 4 ? 0 : left | left << 4);
}

// A sweep that has gone farther than the goal lies waits its turn as a point, or a short query would scan a whole open
// map.
static inline int32_t most_sweep_steps(const ProwlJump *search, ProwlGridCell from) {
    return SHORTEST_SWEEP + abs(from.column - search->goal.column) + abs(from.row - search->goal.row);
}

// The first step must be legal.
PROWL_SPECIALISED void sweep_diagonal(ProwlJump *search, const ProwlGridView *view, Origin from, int move,
                                      ProwlDiagonal rule) {
    for (int32_t left = most_sweep_steps(search, from.cell);; left--) {
        from.cell = prowl_moved(from.cell, move, 1);
        from.g += PROWL_DIAGONAL_STEP;
        bool stops = prowl_same_cell(from.cell, search->goal) || left == 0;
        if (prowl_cuts_corners(rule)) {
            unsigned open = prowl_open_neighbours(&view->rows, from.cell);
            stops |= (onward_moves(open, move, rule) & prowl_legal_moves(open, rule) & 0xf0 & ~(1U << move)) != 0;
        }
        if (stops) {
            offer(search, from.cell, from.g, from.point, move);
            return;
        }
        int open_corners = jump_straight(search, view, from, move % 4, rule);
        open_corners += jump_straight(search, view, from, (move + 1) % 4, rule);
        if (open_corners < (rule == PROWL_DIAGONAL_NO_CORNERS ? 2 : rule == PROWL_DIAGONAL_ONE_CORNER)) return;
        ProwlGridCell next = prowl_moved(from.cell, move, 1);
        if (prowl_plane_get(&view->rows, next.column, next.row)) return;
    }
}

static void sweep_column(ProwlJump *search, const ProwlGridView *view, Origin from, int move) {
    for (int32_t left = most_sweep_steps(search, from.cell);; left--) {
        from.cell = prowl_moved(from.cell, move, 1);
        from.g += 1;
        if (prowl_plane_get(&view->rows, from.cell.column, from.cell.row)) return;
        if (prowl_same_cell(from.cell, search->goal) || left == 0) {
            offer(search, from.cell, from.g, from.point, move);
            return;
        }
        jump_straight(search, view, from, PROWL_EAST, PROWL_DIAGONAL_NEVER);
        jump_straight(search, view, from, PROWL_WEST, PROWL_DIAGONAL_NEVER);
    }
}

// Each move is spelled out, so that the compiler makes a loop for it alone.
PROWL_SPECIALISED void expand(ProwlJump *search, const ProwlGridView *view, Origin from, int move, ProwlDiagonal rule) {
    unsigned open = prowl_open_neighbours(&view->rows, from.cell);
    unsigned moves = onward_moves(open, move, rule) & prowl_legal_moves(open, rule);
    if (moves & 1 << PROWL_EAST) jump_straight(search, view, from, PROWL_EAST, rule);
    if (moves & 1 << PROWL_WEST) jump_straight(search, view, from, PROWL_WEST, rule);
    if (rule == PROWL_DIAGONAL_NEVER) {
        if (moves & 1 << PROWL_SOUTH) sweep_column(search, view, from, PROWL_SOUTH);
        if (moves & 1 << PROWL_NORTH) sweep_column(search, view, from, PROWL_NORTH);
        return;
    }
    if (moves & 1 << PROWL_SOUTH) jump_straight(search, view, from, PROWL_SOUTH, rule);
    if (moves & 1 << PROWL_NORTH) jump_straight(search, view, from, PROWL_NORTH, rule);
    if (moves & 1 << 4) sweep_diagonal(search, view, from, 4, rule);
    if (moves & 1 << 5) sweep_diagonal(search, view, from, 5, rule);
    if (moves & 1 << 6) sweep_diagonal(search, view, from, 6, rule);
    if (moves & 1 << 7) sweep_diagonal(search, view, from, 7, rule);
}

PROWL_SPECIALISED ProwlRunOutcome run(ProwlJump *search, const ProwlGridView *view, int64_t *budget,
                                      ProwlDiagonal rule) {
    while (search->open.count > 0 && !search->lacks_memory) {
        if (*budget <= 0) return PROWL_RUN_PAUSED;
        uint64_t rank = 0;
        if (!prowl_queue_peek(&search->open, &rank)) return PROWL_RUN_NO_MEMORY;
        prowl_queue_drop(&search->open);
        int32_t number = (int32_t)(rank & INT32_MAX);
        ProwlJumpPoint *point = &search->points.items[number];
        if (point->order > 0) continue;
        point->order = (uint32_t)++search->expanded;
        --*budget;
        Origin from = {cell_of(point), point->g, number};
        search->least_h = prowl_min(search->least_h, prowl_open_distance(from.cell, search->goal, rule));
        if (prowl_same_cell(from.cell, search->goal)) return PROWL_RUN_REACHED;
        expand(search, view, from, point->move, rule);
    }
    return search->lacks_memory ? PROWL_RUN_NO_MEMORY : PROWL_RUN_EXHAUSTED;
}

ProwlRunOutcome prowl_jump_run(ProwlJump *search, const ProwlGridView *view, int64_t *budget) {
    PROWL_ASSERT(view->revision == view->grid->revision && search->rule != PROWL_DIAGONAL_HEXAGONAL);
    if (search->rule == PROWL_DIAGONAL_NO_CORNERS) return run(search, view, budget, PROWL_DIAGONAL_NO_CORNERS);
    if (search->rule == PROWL_DIAGONAL_NEVER) return run(search, view, budget, PROWL_DIAGONAL_NEVER);
    // The rules that cut corners differ little, and share one copy.
    return run(search, view, budget,
               search->rule == PROWL_DIAGONAL_ALWAYS ? PROWL_DIAGONAL_ALWAYS : PROWL_DIAGONAL_ONE_CORNER);
}

// NULL where the cell is no jump point.
static const ProwlJumpPoint *find_point(const ProwlJump *search, ProwlGridCell cell) {
    int32_t number = search->table ? search->table[find_slot(search, cell)] - 1 : -1;
    return number < 0 ? NULL : &search->points.items[number];
}

ProwlNodeReport prowl_jump_cell(const ProwlJump *search, ProwlGridCell cell) {
    const ProwlJumpPoint *point = find_point(search, cell);
    if (!point) return (ProwlNodeReport){PROWL_NODE_UNSEEN};
    return (ProwlNodeReport){point->order > 0 ? PROWL_NODE_CLOSED : PROWL_NODE_OPEN, point->g,
                             prowl_open_distance(cell, search->goal, search->rule), (int32_t)point->order};
}

// The way from one jump point to the next: some steps of a sweep, and the rest straight.
typedef struct {
    ProwlGridCell from;
    ProwlGridCell sweep, straight; // one step of each
    int32_t sweep_steps, steps;
} JumpLeg;

static JumpLeg leg_to(const ProwlJump *search, const ProwlJumpPoint *point) {
    ProwlGridCell from = cell_of(&search->points.items[point->parent]);
    int32_t columns = abs(point->column - from.column);
    int32_t rows = abs(point->row - from.row);
    ProwlGridCell across = {point->column < from.column ? -1 : 1, 0};
    ProwlGridCell down = {0, point->row < from.row ? -1 : 1};
    if (search->rule == PROWL_DIAGONAL_NEVER) return (JumpLeg){from, down, across, rows, rows + columns};
    ProwlGridCell diagonal = {across.column, down.row};
    return columns > rows ? (JumpLeg){from, diagonal, across, rows, columns}
                          : (JumpLeg){from, diagonal, down, columns, rows};
}

static inline ProwlGridCell along(const JumpLeg *leg, int32_t steps, int32_t swept) {
    return (ProwlGridCell){leg->from.column + swept * leg->sweep.column + (steps - swept) * leg->straight.column,
                           leg->from.row + swept * leg->sweep.row + (steps - swept) * leg->straight.row};
}

// Spreads the two kinds of step evenly, as Bresenham's line does. False if something is in the way.
static bool write_even_leg(const JumpLeg *leg, const ProwlBitPlane *blocked, ProwlDiagonal rule, ProwlGridCell *cells) {
    ProwlGridCell last = leg->from;
    int32_t owed = leg->steps / 2;
    for (int32_t step = 0; step < leg->steps; step++) {
        owed += leg->sweep_steps;
        bool sweeps = owed >= leg->steps;
        owed -= sweeps ? leg->steps : 0;
        cells[step] = (ProwlGridCell){last.column + (sweeps ? leg->sweep.column : leg->straight.column),
                                      last.row + (sweeps ? leg->sweep.row : leg->straight.row)};
        if (!prowl_may_step(blocked, last, cells[step], rule)) return false;
        last = cells[step];
    }
    return true;
}

bool prowl_jump_route(const ProwlJump *search, const ProwlGridView *view, ProwlGridCells *route) {
    const ProwlJumpPoint *points = search->points.items;
    const ProwlJumpPoint *goal = find_point(search, search->goal);
    PROWL_ASSERT(goal && goal->order > 0);
    int32_t count = 1;
    for (const ProwlJumpPoint *point = goal; point->parent >= 0; point = &points[point->parent]) {
        count += leg_to(search, point).steps;
    }
    if (!prowl_array_resize(route, count)) return false;
    route->items[0] = cell_of(&points[0]);
    for (const ProwlJumpPoint *point = goal; point->parent >= 0; point = &points[point->parent]) {
        JumpLeg leg = leg_to(search, point);
        count -= leg.steps;
        bool bends = leg.sweep_steps > 0 && leg.sweep_steps < leg.steps;
        if (bends && write_even_leg(&leg, &view->rows, search->rule, route->items + count)) continue;
        for (int32_t step = 1; step <= leg.steps; step++) {
            route->items[count + step - 1] = along(&leg, step, step < leg.sweep_steps ? step : leg.sweep_steps);
        }
    }
    return true;
}
