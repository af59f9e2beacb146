// How a grid's cells are stored. Every layout is a lattice that is searched like a grid of squares: a staggered map is
// turned so that its diamonds line up, and a hexagon has the four straight neighbours and the two on the main diagonal.
// The lattice of such a map is larger than the map, and the cells that are left over stay blocked.
// A place on the lattice is measured in its cells, so that the centre of the first is (0.5, 0.5).
#ifndef PROWL_GRID_LATTICE_H
#define PROWL_GRID_LATTICE_H

#include "prowl/grid.h"

// In cells. It is far above rounding error on the largest grid, and far below anything that shows.
#define PROWL_HAIR 1e-9

// A map that is staggered along x is described as one staggered along y, with its two axes swapped.
typedef struct {
    int32_t width, height;
    ProwlOrientation orientation;
    bool is_swapped;
    int32_t parity; // 1 where the even rows are the shifted ones
    int32_t lift;   // staggered: what keeps the lattice's rows from being negative
    ProwlVector origin;
    ProwlVector scale;  // a cell's box in world units, negative where flipped; for hexagons, `y` is from row to row
    ProwlVector offset; // of diamonds: where the lattice starts, in boxes
    double tip;         // how far a hexagon's point reaches into the next row, with the sign of `scale.y`
    // A cell holds the offsets x, y from its centre where |across| <= 1/2 and |y| + 2 taper |across| <= (1 + taper)/2,
    // with across = x - skew y. Both are 0 for squares.
    double skew, taper;
} ProwlGridLattice;

// Fills in the layout's defaults, and checks it.
ProwlStatus prowl_grid_lattice_start(ProwlGridLattice *lattice, ProwlGridLayout *layout, ProwlError *error);

static inline bool prowl_is_hexagonal(const ProwlGridLattice *lattice) {
    return lattice->orientation == PROWL_HEXAGONAL;
}

static inline bool prowl_is_staggered(const ProwlGridLattice *lattice) {
    return lattice->orientation >= PROWL_STAGGERED;
}

static inline bool prowl_grid_lattice_holds(const ProwlGridLattice *lattice, ProwlGridCell cell) {
    return (uint32_t)cell.column < (uint32_t)lattice->width && (uint32_t)cell.row < (uint32_t)lattice->height;
}

ProwlGridCell prowl_unstagger(const ProwlGridLattice *lattice, ProwlGridCell cell);
ProwlGridCell prowl_stagger(const ProwlGridLattice *lattice, ProwlGridCell cell);

// Between the map's columns and rows and the lattice's. The cell may lie anywhere.
static inline ProwlGridCell prowl_to_lattice(const ProwlGridLattice *lattice, ProwlGridCell cell) {
    return prowl_is_staggered(lattice) ? prowl_unstagger(lattice, cell) : cell;
}

static inline ProwlGridCell prowl_from_lattice(const ProwlGridLattice *lattice, ProwlGridCell cell) {
    return prowl_is_staggered(lattice) ? prowl_stagger(lattice, cell) : cell;
}

static inline ProwlVector prowl_cell_centre(ProwlGridCell cell) {
    return (ProwlVector){cell.column + 0.5, cell.row + 0.5};
}

ProwlVector prowl_place_in_world(const ProwlGridLattice *lattice, ProwlVector place);
ProwlVector prowl_place_on_lattice(const ProwlGridLattice *lattice, ProwlVector world);
// The cell that holds a place, which is then moved just off that cell's edges.
ProwlGridCell prowl_cell_holding(const ProwlGridLattice *lattice, ProwlVector *place);
// The square of the straight distance between two cells, where neighbours are 1 apart.
static inline double prowl_cells_squared_apart(double skew, ProwlGridCell a, ProwlGridCell b) {
    double across = (double)a.column - b.column, down = (double)a.row - b.row;
    return across * across + down * down - 2 * skew * across * down;
}

static inline int prowl_side_count(const ProwlGridLattice *lattice) { return prowl_is_hexagonal(lattice) ? 6 : 4; }
// The cell across a side. Sides count round the cell from that toward the next column, by way of the next row.
ProwlGridCell prowl_across_side(const ProwlGridLattice *lattice, ProwlGridCell cell, int side);
// The corner at which a side starts, in the world. Every cell that shares it gives the same bits.
ProwlVector prowl_side_start(const ProwlGridLattice *lattice, ProwlGridCell cell, int side);
// Whether a cell's sides turn from +y toward +x in the world.
bool prowl_is_mirrored(const ProwlGridLattice *lattice);

// Gives whether the cell stops the segment, of which it touches the part from `enters` to `leaves`.
typedef bool ProwlCellStop(const void *context, ProwlGridCell cell, double enters, double leaves);

// Asks `stops` about each cell that `may_stop` picks and that a segment touches, and gives whether none did.
// Without `stops`, any such cell does.
bool prowl_segment_passes(const ProwlGridLattice *lattice, ProwlVector from, ProwlVector to,
                          bool (*may_stop)(const void *context, ProwlGridCell cell), ProwlCellStop *stops,
                          const void *context);
// How far inside a cell a place lies, in cells; negative outside it.
double prowl_depth_in_cell(const ProwlGridLattice *lattice, ProwlGridCell cell, ProwlVector place);

#endif
