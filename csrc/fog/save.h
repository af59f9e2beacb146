// What the two halves of a fog's saved form share. It is little-endian, with varints for counts, and holds in order:
//   settings  axes, size, origin, cell size, mode, fade, colour, which parts follow, eye height and clock; for a zone's
//             fog also its place on the lattice, margin, wall depth and the heights between floors
//   terrain   planes of opacity, the source's opacity, thin walls and edits; then heights, as runs of floats
//   teams     whom each sees by and, for each floor, its explored, visible and previous cells; then the stored tiles
//   members   by slot: id, carrier's id, team, position and settings; a stalker's sightings
//   events    those not yet given
// A plane is written row by row, as the gaps between the columns where it starts or stops differing from the last row.
#ifndef PROWL_FOG_SAVE_H
#define PROWL_FOG_SAVE_H

#include "fog/fog.h"

#define PROWL_FOG_LETTERS "PFOG"

enum { PROWL_FOG_VERSION = 2 };
enum {
    PROWL_SAVED_WALLS = 1,
    PROWL_SAVED_HEIGHTS = 2,
    PROWL_SAVED_ZONE = 4,
    PROWL_SAVED_GROWN = 8,
    PROWL_SAVED_DEFAULT_CELLS = 16
};
enum { PROWL_SAVED_FREE_SLOT, PROWL_SAVED_EXPLORER, PROWL_SAVED_STALKER };

// Bits of a plane as they are saved: `width` by `height` of them from `words` on, with `stride` words from each word
// to the one on its right. They are saved as how they differ from `base`, which is laid out alike and may be NULL.
typedef struct {
    uint64_t *words;
    const uint64_t *base;
    int32_t width, height, stride;
} ProwlSavedBits;

// One floor of a plane, or of a stack of them.
static inline ProwlSavedBits prowl_saved_bits(const ProwlFog *fog, const ProwlFogExtent *stack, int floor,
                                              uint64_t *plane, const uint64_t *base) {
    ptrdiff_t first = prowl_word_at(stack, 0, floor * prowl_floor_rows(&fog->terrain.extent));
    return (ProwlSavedBits){plane + first, base ? base + first : NULL, fog->definition.width, fog->definition.height,
                            stack->stride};
}

// Optional bits are often the same as their base, and are then one byte.
void prowl_write_bits(ProwlWriter *writer, ProwlSavedBits bits, bool is_optional);
void prowl_read_bits(ProwlReader *reader, ProwlSavedBits bits, bool is_optional);

// Adds a tile with those rows. False when memory runs out.
bool prowl_store_tile(ProwlStoredTiles *tiles, ProwlStoredTile tile, uint64_t rows[PROWL_FOG_TILE]);
void prowl_take_tile_rows(ProwlReader *reader, uint64_t rows[PROWL_FOG_TILE]);

typedef struct {
    ProwlReader reader;
    uint32_t version;
    const ProwlFogTies *ties;
    ProwlFloorBands bands; // as they were saved; the fog may have more
    ProwlFog *fog;
    ProwlError *error;
} ProwlFogLoader;

// Every row of a plane that costs memory takes at least a byte, and that is checked before allocating.
static inline bool prowl_has_rows(ProwlReader *reader, int32_t rows) {
    reader->failed |= reader->left < (size_t)rows;
    return !reader->failed;
}

static inline int32_t prowl_take_lattice_tile(ProwlReader *reader) {
    return (int32_t)prowl_take_varint(reader, 2 * (uint64_t)PROWL_FARTHEST_TILE) - PROWL_FARTHEST_TILE;
}

ProwlStatus prowl_fog_is_damaged(const ProwlFogLoader *loader, const char *part);
// Reads up to the teams, and makes the loader's fog.
ProwlStatus prowl_fog_load_terrain(ProwlFogLoader *loader);

#endif
