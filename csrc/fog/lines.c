// Exact lines of sight through what the game has drawn on a fog.
#include "base/vector.h"
#include "fog/fog.h"

bool prowl_fog_has_edits(ProwlFog *fog) {
    prowl_fog_follow(fog);
    return true;
}

static bool is_drawn_over(const ProwlFog *fog, int32_t x, int32_t y, float level) {
    const ProwlTerrain *terrain = &fog->terrain;
    bool is_from_zone = fog->ground && prowl_terrain_has(terrain, fog->followed, x, y);
    if (prowl_terrain_has(terrain, terrain->opaque, x, y) && !is_from_zone) return true;
    return prowl_frame_dimensions(fog->definition.frame) == 2 && prowl_terrain_height(terrain, x, y) > level;
}

ProwlEditEffect prowl_fog_edits_between(const ProwlFog *fog, ProwlPoint eye, ProwlPoint point) {
    ProwlFogCell from, to;
    if (!prowl_fog_to_cell(fog, prowl_ground(eye), &from) || !prowl_fog_to_cell(fog, prowl_ground(point), &to)) {
        return PROWL_EDITS_NONE;
    }
    float level = prowl_terrain_height(&fog->terrain, from.column, from.row) + (float)eye.height;
    int32_t steps = 4 * (abs(to.column - from.column) + abs(to.row - from.row));
    for (int32_t step = 1; step <= steps; step++) {
        ProwlFogCell cell;
        prowl_fog_to_cell(fog, prowl_between(prowl_ground(eye), prowl_ground(point), (double)step / steps), &cell);
        if (cell.column == from.column && cell.row == from.row) continue;
        if (is_drawn_over(fog, cell.column, cell.row, level)) return PROWL_EDITS_BLOCK;
    }
    return PROWL_EDITS_NONE;
}
