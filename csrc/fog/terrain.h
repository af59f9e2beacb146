// The cells that block sight: opaque ones and high ones. Nothing outside the fog blocks.
#ifndef PROWL_FOG_TERRAIN_H
#define PROWL_FOG_TERRAIN_H

#include "fog/plane.h"

typedef struct {
    ProwlFogExtent extent;
    uint64_t *opaque;
    float *heights;   // row by row; NULL while all are `level`
    float *tile_tops; // no cell of a tile is higher
    float level;      // of a cell that has been given no height
    bool has_opaque;  // false only if no cell is opaque
} ProwlTerrain;

typedef struct {
    float height;
    bool opaque;
} ProwlTerrainCell;

// False when memory runs out, here and below; the terrain can still be freed.
bool prowl_terrain_start(ProwlTerrain *terrain, ProwlFogExtent extent, float level);
bool prowl_terrain_add_heights(ProwlTerrain *terrain);
void prowl_terrain_free(ProwlTerrain *terrain);
size_t prowl_terrain_bytes(const ProwlTerrain *terrain);

ProwlTerrainCell prowl_terrain_cell(const ProwlTerrain *terrain, int32_t x, int32_t y);
void prowl_terrain_put(ProwlTerrain *terrain, int32_t x, int32_t y, ProwlTerrainCell cell);

// Whether any cell of a patch, which must not be empty, may be higher than `level`.
bool prowl_terrain_may_rise(const ProwlTerrain *terrain, ProwlCellBox patch, float level);
// Which of up to 64 cells from column x on are higher than `level`. The terrain must have heights.
uint64_t prowl_terrain_higher(const ProwlTerrain *terrain, int32_t x, int32_t y, int32_t count, float level);

static inline float prowl_terrain_height(const ProwlTerrain *terrain, int32_t x, int32_t y) {
    bool known = terrain->heights && prowl_extent_holds(&terrain->extent, x, y);
    return known ? terrain->heights[(size_t)y * (size_t)terrain->extent.width + (size_t)x] : terrain->level;
}

static inline bool prowl_terrain_is_opaque(const ProwlTerrain *terrain, int32_t x, int32_t y) {
    return prowl_plane_has(&terrain->extent, terrain->opaque, x, y);
}

#endif
