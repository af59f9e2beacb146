// A square of the map, cut into the pieces that are connected within it.
#ifndef PROWL_GRID_TILE_H
#define PROWL_GRID_TILE_H

#include "grid/bits.h"

enum { PROWL_TILE_SIDE = 32 };

typedef struct {
    int32_t region;
    uint32_t mark; // of the last walk that came here
} ProwlTilePiece;

// A run is a stretch of open cells in a row. Labelling runs rather than cells keeps a tile small.
typedef struct {
    uint32_t open[PROWL_TILE_SIDE]; // bit c of a row is column c
    uint32_t west_edge, east_edge;  // bit r is whether row r is open there
    uint16_t first_run[PROWL_TILE_SIDE];
    int32_t component_count;
    ProwlTilePiece lone;    // the piece, where there is only one
    ProwlTilePiece *pieces; // else all of them, in one block with
    uint16_t *run_pieces;   // the piece of each run
} ProwlTile;

// Finds the pieces that some moves join in `open`. The other fields must be zero. False when memory runs out.
bool prowl_tile_label(ProwlTile *tile, unsigned moves);
void prowl_tile_free(ProwlTile *tile);
// What the tile holds beyond its own struct.
size_t prowl_tile_bytes(const ProwlTile *tile);

static inline uint32_t prowl_run_starts(uint32_t bits) { return bits & ~(bits << 1); }
static inline uint32_t prowl_run_ends(uint32_t bits) { return bits & ~(bits >> 1); }

// The number of the piece that holds an open cell.
static inline int32_t prowl_tile_piece_at(const ProwlTile *tile, int column, int row) {
    PROWL_ASSERT(tile->open[row] >> column & 1);
    if (!tile->pieces) return 0;
    int runs = __builtin_popcount(prowl_run_starts(tile->open[row]) << (PROWL_TILE_SIDE - 1 - column));
    return tile->run_pieces[tile->first_run[row] + runs - 1];
}

static inline ProwlTilePiece *prowl_tile_piece(ProwlTile *tile, int32_t piece) {
    PROWL_ASSERT(piece >= 0 && piece < tile->component_count);
    return tile->pieces ? &tile->pieces[piece] : &tile->lone;
}

#endif
