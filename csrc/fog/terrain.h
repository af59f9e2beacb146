// What blocks sight: opaque cells, walls between cells, and heights. Nothing outside the fog blocks.
#ifndef PROWL_FOG_TERRAIN_H
#define PROWL_FOG_TERRAIN_H

#include "fog/plane.h"

typedef struct {
    ProwlExtent extent;
    uint64_t *opaque;
    // Walls thinner than a cell, on each cell's side toward column 0 and toward row 0. NULL but in a zone's fog.
    uint64_t *left_walls, *top_walls;
    float *heights;   // row by row; NULL while all are 0
    float *tile_tops; // no cell of a tile is higher
} ProwlTerrain;

typedef struct {
    float height;
    bool opaque, left_wall, top_wall;
} ProwlTerrainCell;

// False when memory runs out, here and below; the terrain can still be freed.
bool prowl_terrain_start(ProwlTerrain *terrain, ProwlExtent extent, bool has_walls);
bool prowl_terrain_add_heights(ProwlTerrain *terrain);
void prowl_terrain_free(ProwlTerrain *terrain);
size_t prowl_terrain_bytes(const ProwlTerrain *terrain);

ProwlTerrainCell prowl_terrain_cell(const ProwlTerrain *terrain, int32_t x, int32_t y);
void prowl_terrain_put(ProwlTerrain *terrain, int32_t x, int32_t y, ProwlTerrainCell cell);

// Whether any cell of a patch, which must not be empty, may be higher than `level`.
bool prowl_terrain_may_rise(const ProwlTerrain *terrain, ProwlPatch patch, float level);
// Which of up to 64 cells from column x on are higher than `level`. The terrain must have heights.
uint64_t prowl_terrain_higher(const ProwlTerrain *terrain, int32_t x, int32_t y, int32_t count, float level);

static inline float prowl_terrain_height(const ProwlTerrain *terrain, int32_t x, int32_t y) {
    bool known = terrain->heights && prowl_extent_holds(&terrain->extent, x, y);
    return known ? terrain->heights[(size_t)y * (size_t)terrain->extent.width + (size_t)x] : 0;
}

static inline bool prowl_terrain_has(const ProwlTerrain *terrain, const uint64_t *plane, int32_t x, int32_t y) {
    return plane && prowl_extent_holds(&terrain->extent, x, y) && prowl_bit_at(&terrain->extent, plane, x, y);
}

#endif
