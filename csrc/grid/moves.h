// The eight moves between cells, and which of them each diagonal rule allows. A set of moves is a byte.
#ifndef PROWL_GRID_MOVES_H
#define PROWL_GRID_MOVES_H

#include "base/array.h"
#include "grid/bits.h"
#include "prowl/grid_search.h"

// For inner loops that are compiled once for each rule.
#define PROWL_SPECIALISED static inline __attribute__((always_inline))

// South is toward higher rows. Diagonal 4 + i lies between straight moves i and i + 1.
enum { PROWL_EAST, PROWL_SOUTH, PROWL_WEST, PROWL_NORTH, PROWL_FIRST_DIAGONAL, PROWL_NO_MOVE = 8 };
static const int PROWL_MOVE_COLUMNS[] = {1, 0, -1, 0, 1, -1, -1, 1, 0};
static const int PROWL_MOVE_ROWS[] = {0, 1, 0, -1, 1, 1, -1, -1, 0};

// The square root of two to 30 binary places. Sums of steps are then exact in any order, so that equal ways tie.
#define PROWL_DIAGONAL_STEP (1518500250.0 / 1073741824.0)

typedef PROWL_ARRAY(ProwlGridCell) ProwlGridCells;

static inline bool prowl_same_cell(ProwlGridCell a, ProwlGridCell b) { return a.column == b.column && a.row == b.row; }

static inline ProwlGridCell prowl_moved(ProwlGridCell cell, int move, int32_t times) {
    return (ProwlGridCell){cell.column + times * PROWL_MOVE_COLUMNS[move], cell.row + times * PROWL_MOVE_ROWS[move]};
}

// Sets of moves: those across a square's sides, those across a hexagon's, and all.
enum { PROWL_STRAIGHT_MOVES = 0x0f, PROWL_HEXAGON_MOVES = 0x5f, PROWL_ALL_MOVES = 0xff };

static inline double prowl_diagonal_length(ProwlDiagonal rule) {
    return rule == PROWL_DIAGONAL_HEXAGONAL ? 1 : PROWL_DIAGONAL_STEP;
}

static inline double prowl_move_length(int move, ProwlDiagonal rule) {
    return move < PROWL_FIRST_DIAGONAL ? 1 : prowl_diagonal_length(rule);
}

// The moves that end on an open cell. `cell` must be in the plane.
static inline unsigned prowl_open_neighbours(const ProwlBitPlane *blocked, ProwlGridCell cell) {
    const uint64_t *line = prowl_plane_line(blocked, cell.row);
    uint32_t from_margin = (uint32_t)cell.column + 7;
    ptrdiff_t byte = (ptrdiff_t)(from_margin / 8) - 1;
    unsigned above = (unsigned)prowl_line_load(line - blocked->stride, byte) >> from_margin % 8;
    unsigned here = (unsigned)prowl_line_load(line, byte) >> from_margin % 8;
    unsigned below = (unsigned)prowl_line_load(line + blocked->stride, byte) >> from_margin % 8;
    return 0xff ^ ((here >> 2 & 1) | (below & 2) | (here & 1) << 2 | (above & 2) << 2 | (below & 4) << 2 |
                   (below & 1) << 5 | (above & 1) << 6 | (above & 4) << 5);
}

static inline unsigned prowl_legal_moves(unsigned open, ProwlDiagonal rule) {
    unsigned straight = open & 15;
    unsigned following = (straight >> 1 | straight << 3) & 15;
    if (rule == PROWL_DIAGONAL_NO_CORNERS) return open & (15 | (straight & following) << 4);
    if (rule == PROWL_DIAGONAL_ONE_CORNER) return open & (15 | (straight | following) << 4);
    if (rule == PROWL_DIAGONAL_HEXAGONAL) return open & PROWL_HEXAGON_MOVES;
    return rule == PROWL_DIAGONAL_ALWAYS ? open : straight;
}

// Whether the rule allows a step between two neighbouring cells.
static inline bool prowl_may_step(const ProwlBitPlane *blocked, ProwlGridCell from, ProwlGridCell to,
                                  ProwlDiagonal rule) {
    if (prowl_plane_get(blocked, to.column, to.row)) return false;
    if (from.column == to.column || from.row == to.row || rule >= PROWL_DIAGONAL_ALWAYS) return true;
    int corners = prowl_plane_get(blocked, from.column, to.row) + prowl_plane_get(blocked, to.column, from.row);
    return corners <= (rule == PROWL_DIAGONAL_ONE_CORNER);
}

// The length of the shortest way over open ground.
static inline double prowl_open_distance(ProwlGridCell a, ProwlGridCell b, ProwlDiagonal rule) {
    int32_t columns = a.column > b.column ? a.column - b.column : b.column - a.column;
    int32_t rows = a.row > b.row ? a.row - b.row : b.row - a.row;
    bool lacks_diagonal = rule == PROWL_DIAGONAL_HEXAGONAL && (a.column > b.column) != (a.row > b.row);
    if (rule == PROWL_DIAGONAL_NEVER || lacks_diagonal) return columns + rows;
    return (columns + rows) + (prowl_diagonal_length(rule) - 2) * (columns < rows ? columns : rows);
}

#endif
