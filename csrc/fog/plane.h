// One bit for each cell of a fog. A word holds 64 columns, and the words of successive rows are adjacent, so that a
// vector holds several rows. A margin all round lets a view be read and written without clipping; bits outside the
// fog mean nothing.
#ifndef PROWL_FOG_PLANE_H
#define PROWL_FOG_PLANE_H

#include "base/fetch.h"
#include "base/invariant.h"
#include "base/memory.h"
#include "prowl/fog.h"

#include <stdlib.h>

enum {
    PROWL_FOG_TILE = 64, // cells along a tile's side: its rows are adjacent words
    PROWL_PLANE_MARGIN = 40,
    PROWL_MAX_FOG_TILES =
        PROWL_MAX_FOG_CELLS / (PROWL_FOG_TILE * PROWL_FOG_TILE) + 2 * PROWL_MAX_FOG_SIDE / PROWL_FOG_TILE + 64,
};

typedef struct {
    int32_t width, height;
    int32_t tiles_across, tiles_down;
    int32_t stride; // from a word to the one on its right
} ProwlFogExtent;

// Cells from the first up to but not including the last. A zeroed patch is empty.
typedef struct {
    int32_t left, top, right, bottom;
} ProwlCellBox;

static inline int32_t prowl_least(int32_t a, int32_t b) { return a < b ? a : b; }
static inline int32_t prowl_most(int32_t a, int32_t b) { return a > b ? a : b; }
static inline int32_t prowl_sign(int32_t value) { return (value > 0) - (value < 0); }
// The first cache line of an allocation that has PROWL_CACHE_LINE bytes to spare. Vectors that straddle lines are slow.
static inline void *prowl_on_cache_line(void *memory) {
    return (uint8_t *)memory + (0 - (uintptr_t)memory) % PROWL_CACHE_LINE;
}

static inline int prowl_first_bit(uint64_t bits) { return __builtin_ctzll(bits); }
static inline int prowl_last_bit(uint64_t bits) { return 63 - __builtin_clzll(bits); }

// The bits below `count`, which may be any number.
static inline uint64_t prowl_bits_below(int32_t count) {
    return count >= 64 ? ~(uint64_t)0 : ((uint64_t)1 << prowl_most(count, 0)) - 1;
}

static inline uint64_t prowl_bits_between(int32_t first, int32_t last) {
    return prowl_bits_below(last) & ~prowl_bits_below(first);
}

static inline ProwlFogExtent prowl_extent(int32_t width, int32_t height) {
    int32_t down = (height + PROWL_FOG_TILE - 1) / PROWL_FOG_TILE;
    return (ProwlFogExtent){width, height, (width + PROWL_FOG_TILE - 1) / PROWL_FOG_TILE, down,
                            down * PROWL_FOG_TILE + 2 * PROWL_PLANE_MARGIN};
}

static inline bool prowl_extent_holds(const ProwlFogExtent *extent, int32_t x, int32_t y) {
    return (uint32_t)x < (uint32_t)extent->width && (uint32_t)y < (uint32_t)extent->height;
}

static inline ProwlCellBox prowl_patch_within(const ProwlFogExtent *extent, ProwlCellBox patch) {
    patch = (ProwlCellBox){prowl_most(patch.left, 0), prowl_most(patch.top, 0), prowl_least(patch.right, extent->width),
                           prowl_least(patch.bottom, extent->height)};
    return patch.left < patch.right && patch.top < patch.bottom ? patch : (ProwlCellBox){0};
}

static inline ProwlCellBox prowl_patches_shared(ProwlCellBox a, ProwlCellBox b) {
    return (ProwlCellBox){prowl_most(a.left, b.left), prowl_most(a.top, b.top), prowl_least(a.right, b.right),
                          prowl_least(a.bottom, b.bottom)};
}

static inline ProwlCellBox prowl_patches_joined(ProwlCellBox a, ProwlCellBox b) {
    return (ProwlCellBox){prowl_least(a.left, b.left), prowl_least(a.top, b.top), prowl_most(a.right, b.right),
                          prowl_most(a.bottom, b.bottom)};
}

static inline ProwlCellBox prowl_patch_grown(ProwlCellBox patch, int32_t cells) {
    return (ProwlCellBox){patch.left - cells, patch.top - cells, patch.right + cells, patch.bottom + cells};
}

static inline bool prowl_patch_holds(ProwlCellBox patch, int32_t x, int32_t y) {
    return x >= patch.left && x < patch.right && y >= patch.top && y < patch.bottom;
}

static inline bool prowl_patches_overlap(ProwlCellBox a, ProwlCellBox b) {
    return a.left < b.right && b.left < a.right && a.top < b.bottom && b.top < a.bottom;
}

static inline size_t prowl_plane_words(const ProwlFogExtent *extent) {
    return (size_t)(extent->tiles_across + 2) * (size_t)extent->stride;
}

static inline uint64_t *prowl_new_plane(const ProwlFogExtent *extent) {
    return (uint64_t *)prowl_allocate_zeroed(prowl_plane_words(extent), sizeof(uint64_t));
}

// Where the word that holds a cell lies. The cell may be in the margin.
static inline ptrdiff_t prowl_word_at(const ProwlFogExtent *extent, int32_t x, int32_t y) {
    PROWL_ASSERT(x >= -64 && x < (extent->tiles_across + 1) * PROWL_FOG_TILE);
    PROWL_ASSERT(y >= -PROWL_PLANE_MARGIN && y < extent->stride - PROWL_PLANE_MARGIN);
    return (ptrdiff_t)((uint32_t)(x + 64) >> 6) * extent->stride + y + PROWL_PLANE_MARGIN;
}

static inline bool prowl_bit_at(const ProwlFogExtent *extent, const uint64_t *plane, int32_t x, int32_t y) {
    return plane[prowl_word_at(extent, x, y)] >> (x & 63) & 1;
}

static inline void prowl_put_bit(const ProwlFogExtent *extent, uint64_t *plane, int32_t x, int32_t y, bool on) {
    uint64_t *word = &plane[prowl_word_at(extent, x, y)];
    *word = (*word & ~((uint64_t)1 << (x & 63))) | (uint64_t)on << (x & 63);
}

// False outside the fog, and for a NULL plane.
static inline bool prowl_plane_has(const ProwlFogExtent *extent, const uint64_t *plane, int32_t x, int32_t y) {
    return plane && prowl_extent_holds(extent, x, y) && prowl_bit_at(extent, plane, x, y);
}

// The 64 cells from column x on, which must be above -64 and below the width.
static inline uint64_t prowl_bits_from(const ProwlFogExtent *extent, const uint64_t *plane, int32_t x, int32_t y) {
    const uint64_t *word = &plane[prowl_word_at(extent, x, y)];
    return word[0] >> (x & 63) | word[extent->stride] << 1 << (63 - (x & 63));
}

// Floors lie one after another in a plane, each with this many rows.
static inline int32_t prowl_floor_rows(const ProwlFogExtent *extent) { return extent->tiles_down * PROWL_FOG_TILE; }

static inline ProwlFogExtent prowl_stack_of(const ProwlFogExtent *extent, int floors) {
    return prowl_extent(extent->width, floors * prowl_floor_rows(extent));
}

// Tiles are numbered row by row. A zeroed set is empty.
typedef struct {
    uint64_t bits[PROWL_MAX_FOG_TILES / 64];
} ProwlFogTiles;

static inline int32_t prowl_tile_count(const ProwlFogExtent *extent) {
    return extent->tiles_across * extent->tiles_down;
}

static inline int32_t prowl_tile_at(const ProwlFogExtent *extent, int32_t x, int32_t y) {
    return (y >> 6) * extent->tiles_across + (x >> 6);
}

// The whole tile, even where it overhangs the fog.
static inline ProwlCellBox prowl_tile_patch(const ProwlFogExtent *extent, int32_t tile) {
    int32_t x = tile % extent->tiles_across * PROWL_FOG_TILE;
    int32_t y = tile / extent->tiles_across * PROWL_FOG_TILE;
    return (ProwlCellBox){x, y, x + PROWL_FOG_TILE, y + PROWL_FOG_TILE};
}

static inline ptrdiff_t prowl_tile_word(const ProwlFogExtent *extent, int32_t tile) {
    ProwlCellBox patch = prowl_tile_patch(extent, tile);
    return prowl_word_at(extent, patch.left, patch.top);
}

static inline bool prowl_has_tile(const ProwlFogTiles *tiles, int32_t tile) {
    return tiles->bits[tile >> 6] >> (tile & 63) & 1;
}

static inline void prowl_add_tile(ProwlFogTiles *tiles, int32_t tile) {
    PROWL_ASSERT(tile >= 0 && tile < PROWL_MAX_FOG_TILES);
    tiles->bits[tile >> 6] |= (uint64_t)1 << (tile & 63);
}

static inline void prowl_add_tiles(const ProwlFogExtent *extent, ProwlFogTiles *tiles, const ProwlFogTiles *more) {
    for (int32_t word = 0; word * 64 < prowl_tile_count(extent); word++) tiles->bits[word] |= more->bits[word];
}

static inline void prowl_add_all_tiles(const ProwlFogExtent *extent, ProwlFogTiles *tiles) {
    int32_t count = prowl_tile_count(extent);
    for (int32_t word = 0; word * 64 < count; word++) tiles->bits[word] = prowl_bits_below(count - word * 64);
}

// Removes the first tile from `from` on and gives it, or -1: `for (t = 0; (t = prowl_take_tile(e, s, t)) >= 0;)`.
static inline int32_t prowl_take_tile(const ProwlFogExtent *extent, ProwlFogTiles *tiles, int32_t from) {
    for (int32_t word = from >> 6; word * 64 < prowl_tile_count(extent); word++) {
        uint64_t bits = tiles->bits[word];
        if (!bits) continue;
        tiles->bits[word] = bits & (bits - 1);
        return word * 64 + prowl_first_bit(bits);
    }
    return -1;
}

#endif
