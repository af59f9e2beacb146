#include "fog/terrain.h"

#include "base/simd.h"

#include <math.h>

bool prowl_terrain_start(ProwlTerrain *terrain, ProwlFogExtent extent, float level) {
    *terrain = (ProwlTerrain){.extent = extent, .opaque = prowl_new_plane(&extent), .level = level};
    return terrain->opaque != NULL;
}

static size_t cell_count(const ProwlTerrain *terrain) {
    return (size_t)terrain->extent.width * (size_t)terrain->extent.height;
}

bool prowl_terrain_add_heights(ProwlTerrain *terrain) {
    if (terrain->heights) return true;
    size_t count = cell_count(terrain);
    size_t with_tops = count + (size_t)prowl_tile_count(&terrain->extent);
    terrain->heights = (float *)prowl_allocate(with_tops, sizeof(float));
    if (!terrain->heights) return false;
    for (size_t i = 0; i < with_tops; i++) terrain->heights[i] = terrain->level;
    terrain->tile_tops = terrain->heights + count;
    return true;
}

void prowl_terrain_free(ProwlTerrain *terrain) {
    prowl_free(terrain->opaque);
    prowl_free(terrain->heights);
}

size_t prowl_terrain_bytes(const ProwlTerrain *terrain) {
    return prowl_plane_words(&terrain->extent) * sizeof(uint64_t) +
           (terrain->heights ? cell_count(terrain) * sizeof(float) : 0);
}

ProwlTerrainCell prowl_terrain_cell(const ProwlTerrain *terrain, int32_t x, int32_t y) {
    return (ProwlTerrainCell){prowl_terrain_height(terrain, x, y), prowl_terrain_is_opaque(terrain, x, y)};
}

void prowl_terrain_put(ProwlTerrain *terrain, int32_t x, int32_t y, ProwlTerrainCell cell) {
    const ProwlFogExtent *extent = &terrain->extent;
    PROWL_ASSERT(prowl_extent_holds(extent, x, y));
    prowl_put_bit(extent, terrain->opaque, x, y, cell.opaque);
    terrain->has_opaque |= cell.opaque;
    if (!terrain->heights) return;
    terrain->heights[(size_t)y * (size_t)extent->width + (size_t)x] = cell.height;
    float *top = &terrain->tile_tops[prowl_tile_at(extent, x, y)];
    if (cell.height > *top) *top = cell.height;
}

bool prowl_terrain_may_rise(const ProwlTerrain *terrain, ProwlCellBox patch, float level) {
    if (!terrain->heights) return false;
    for (int32_t y = patch.top & ~63; y < patch.bottom; y += PROWL_FOG_TILE) {
        for (int32_t x = patch.left & ~63; x < patch.right; x += PROWL_FOG_TILE) {
            if (terrain->tile_tops[prowl_tile_at(&terrain->extent, x, y)] > level) return true;
        }
    }
    return false;
}

static inline uint64_t four_higher(const float *heights, float level) {
#if defined(PROWL_SSE2)
    return (uint64_t)_mm_movemask_ps(_mm_cmpgt_ps(_mm_loadu_ps(heights), _mm_set1_ps(level)));
#elif defined(PROWL_NEON)
    return vaddvq_u32(vandq_u32(vcgtq_f32(vld1q_f32(heights), vdupq_n_f32(level)), (uint32x4_t){1, 2, 4, 8}));
#else
    uint64_t bits = 0;
    for (int i = 0; i < 4; i++) bits |= (uint64_t)(heights[i] > level) << i;
    return bits;
#endif
}

uint64_t prowl_terrain_higher(const ProwlTerrain *terrain, int32_t x, int32_t y, int32_t count, float level) {
    if (y < 0 || y >= terrain->extent.height) return 0;
    const float *row = terrain->heights + (size_t)y * (size_t)terrain->extent.width;
    int32_t last = prowl_least(x + count, terrain->extent.width);
    int32_t column = prowl_most(x, 0);
    uint64_t bits = 0;
    for (; column + 4 <= last; column += 4) bits |= four_higher(row + column, level) << (column - x);
    for (; column < last; column++) bits |= (uint64_t)(row[column] > level) << (column - x);
    return bits;
}
