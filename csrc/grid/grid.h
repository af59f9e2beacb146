// The inside of a grid, for the parts of Prowl that read it a word at a time or follow its edits.
// An edit only flips a bit and is logged. Whatever is derived from the cells catches up when it is next used.
#ifndef PROWL_GRID_GRID_H
#define PROWL_GRID_GRID_H

#include "grid/bits.h"
#include "grid/costs.h"
#include "grid/lattice.h"

typedef struct ProwlGridCache ProwlGridCache;

struct ProwlGrid {
    ProwlGridLayout layout;
    ProwlGridLattice lattice; // all that follows is laid out by it, and so are the cells of searches
    int32_t references;
    ProwlBitPlane blocked, see_through; // a line is a row
    ProwlGridCosts costs;

    uint64_t revision;      // how many times a cell's blocked or see-through bit has changed
    ProwlGridCell *edits;   // a ring of the latest changes, and then one of the latest changes of cost
    uint32_t edit_capacity; // a power of two

    ProwlGridCache *cache; // what searches keep between calls; NULL until the first
    ProwlPhase phases[PROWL_GRID_PHASES];
};

// Column c is bit c % 64 of word c / 64. Bits past the width are set, and so are rows -1 and `height`.
static inline const uint64_t *prowl_grid_blocked_row(const ProwlGrid *grid, int32_t row) {
    return prowl_plane_line(&grid->blocked, row);
}

// The cells of one such word that block sight. Bits outside the grid are clear.
static inline uint64_t prowl_grid_opaque_word(const ProwlGrid *grid, int32_t row, int32_t word) {
    return prowl_grid_blocked_row(grid, row)[word] & ~prowl_plane_line(&grid->see_through, row)[word];
}

// Whether the log still holds every edit made since the grid had that revision. If not, read all the cells again.
static inline bool prowl_grid_logs_since(const ProwlGrid *grid, uint64_t revision) {
    return grid->revision - revision <= grid->edit_capacity;
}

// The cell whose change ended that revision: `for (; seen < grid->revision; seen++) prowl_grid_edit(grid, seen)`.
static inline ProwlGridCell prowl_grid_edit(const ProwlGrid *grid, uint64_t revision) {
    PROWL_ASSERT(revision < grid->revision && prowl_grid_logs_since(grid, revision));
    return grid->edits[revision & (grid->edit_capacity - 1)];
}

// The same for a revision of the costs.
static inline ProwlGridCell *prowl_grid_cost_edit(const ProwlGrid *grid, uint64_t revision) {
    return &grid->edits[grid->edit_capacity + (revision & (grid->edit_capacity - 1))];
}

#endif
