// Keeping a fog's terrain and floors in step with the game's edits, a grid and a zone.
#include "base/clock.h"
#include "base/error.h"
#include "fog/fog.h"
#include "grid/grid.h"
#include "nav/mesh/zone.h"

static void note_sight_change(ProwlFog *fog, ProwlBounds bounds) {
    ProwlVector min = prowl_fog_in_cells(fog, bounds.min), max = prowl_fog_in_cells(fog, bounds.max);
    ProwlCellBox cells = {prowl_cell_below(min.x) - 1, prowl_cell_below(min.y) - 1, prowl_cell_below(max.x) + 2,
                          prowl_cell_below(max.y) + 2};
    ProwlCellBox patch = prowl_patch_within(&fog->terrain.extent, prowl_patch_grown(cells, 1));
    for (int32_t y = patch.top & ~63; y < patch.bottom; y += PROWL_FOG_TILE) {
        for (int32_t x = patch.left & ~63; x < patch.right; x += PROWL_FOG_TILE) {
            int32_t tile = prowl_tile_at(&fog->terrain.extent, x, y);
            fog->walls_found.bits[tile >> 6] &= ~((uint64_t)1 << (tile & 63));
        }
    }
    // Something that moves a little logs two places that overlap.
    bool is_near = fog->changed_count > 0 && prowl_patches_overlap(fog->changed[fog->changed_count - 1], cells);
    if (!is_near && fog->changed_count < PROWL_CHANGED_BOUNDS) fog->changed[fog->changed_count++] = cells;
    fog->changed[fog->changed_count - 1] = prowl_patches_joined(fog->changed[fog->changed_count - 1], cells);
    fog->phases[PROWL_FOG_FOLLOW].count++;
}

static void note_edit(ProwlFog *fog, int32_t x, int32_t y) {
    if (prowl_fog_is_exact(fog))
        note_sight_change(fog, prowl_fog_patch_bounds(fog, (ProwlCellBox){x, y, x + 1, y + 1}));
}

void prowl_fog_put_cell(ProwlFog *fog, int32_t x, int32_t y, ProwlTerrainCell cell) {
    ProwlTerrainCell old = prowl_terrain_cell(&fog->terrain, x, y);
    if (old.height == cell.height && old.opaque == cell.opaque) return;
    prowl_terrain_put(&fog->terrain, x, y, cell);
    int32_t tile = prowl_tile_at(&fog->terrain.extent, x, y);
    ProwlCellBox own = {x, y, x + 1, y + 1};
    fog->dirty_patches[tile] =
        prowl_patches_joined(prowl_has_tile(&fog->dirty_tiles, tile) ? fog->dirty_patches[tile] : own, own);
    prowl_add_tile(&fog->dirty_tiles, tile);
    fog->is_dirty = fog->is_edited = true;
    fog->revision++;
    note_edit(fog, x, y);
}

void prowl_fog_dirty_all(ProwlFog *fog) {
    const ProwlFogExtent *extent = &fog->terrain.extent;
    for (int32_t tile = 0; tile < prowl_tile_count(extent); tile++) {
        fog->dirty_patches[tile] = prowl_patch_within(extent, prowl_tile_patch(extent, tile));
    }
    prowl_add_all_tiles(extent, &fog->dirty_tiles);
    fog->is_dirty = true;
    fog->revision++;
}

static void put_opacity(ProwlFog *fog, int32_t x, int32_t y, bool opaque, bool is_cleared) {
    const ProwlFogExtent *extent = &fog->terrain.extent;
    prowl_fog_put_cell(fog, x, y, (ProwlTerrainCell){prowl_terrain_height(&fog->terrain, x, y), opaque});
    if (prowl_bit_at(extent, fog->planes[PROWL_CLEARED], x, y) == is_cleared) return;
    prowl_put_bit(extent, fog->planes[PROWL_CLEARED], x, y, is_cleared);
    fog->has_cleared = fog->is_edited = true;
    note_edit(fog, x, y);
}

void prowl_fog_drop_edits(ProwlFog *fog, int32_t x, int32_t y, uint64_t cells) {
    ptrdiff_t word = prowl_word_at(&fog->terrain.extent, x, y);
    for (cells &= fog->terrain.opaque[word] | fog->planes[PROWL_CLEARED][word]; cells; cells &= cells - 1) {
        put_opacity(fog, x + prowl_first_bit(cells), y, false, false);
    }
}

// What the game has set holds until the grid changes that cell.
static void follow_grid_cell(ProwlFog *fog, int32_t x, int32_t y) {
    bool opaque = prowl_grid_is_opaque(fog->definition.grid, x, y);
    if (opaque == prowl_bit_at(&fog->terrain.extent, fog->planes[PROWL_FOLLOWED], x, y)) return;
    prowl_put_bit(&fog->terrain.extent, fog->planes[PROWL_FOLLOWED], x, y, opaque);
    put_opacity(fog, x, y, opaque, !opaque);
}

void prowl_fog_follow_whole_grid(ProwlFog *fog) {
    const ProwlFogExtent *extent = &fog->terrain.extent;
    for (int32_t y = 0; y < extent->height; y++) {
        for (int32_t x = 0; x < extent->width; x += 64) {
            uint64_t changed = prowl_grid_opaque_word(fog->definition.grid, y, x / 64) ^
                               fog->planes[PROWL_FOLLOWED][prowl_word_at(extent, x, y)];
            for (; changed; changed &= changed - 1) follow_grid_cell(fog, x + prowl_first_bit(changed), y);
        }
    }
    fog->grid_revision = fog->definition.grid->revision;
}

static void follow_grid(ProwlFog *fog) {
    const ProwlGrid *grid = fog->definition.grid;
    if (!prowl_grid_logs_since(grid, fog->grid_revision)) prowl_fog_follow_whole_grid(fog);
    for (; fog->grid_revision < grid->revision; fog->grid_revision++) {
        ProwlGridCell cell = prowl_grid_edit(grid, fog->grid_revision);
        follow_grid_cell(fog, cell.column, cell.row);
    }
}

static bool follow_change(ProwlFog *fog, ProwlBounds bounds, bool is_level) {
    is_level &= fog->is_from_zone;
    if (is_level) bounds = prowl_bounds_grown(bounds, prowl_floors_reach(fog) * fog->definition.cell_size);
    ProwlCellBox patch = prowl_fog_patch(fog, bounds);
    fog->must_fit |= is_level;
    if (is_level && !prowl_floors_read_level(fog, &patch)) return false;
    if (is_level && patch.right > 0) note_sight_change(fog, prowl_fog_patch_bounds(fog, patch));
    prowl_floors_read_obstacles(fog, patch);
    note_sight_change(fog, bounds);
    return true;
}

static bool follow_zone(ProwlFog *fog) {
    const ProwlZone *zone = fog->definition.zone;
    ProwlBounds everywhere = {{-INFINITY, -INFINITY}, {INFINITY, INFINITY}};
    bool has_new_ground = zone->base.revision != fog->ground_revision;
    bool is_lost = zone->revision - fog->zone_revision > PROWL_REMEMBERED_CHANGES;
    bool has_new_level = zone->occluders.revision != fog->occluder_revision;
    // Occluders that come with a piece of ground are logged with it.
    if (is_lost || (has_new_level && !has_new_ground)) {
        if (!follow_change(fog, everywhere, has_new_ground || has_new_level)) return false;
        fog->zone_revision = zone->revision;
    }
    for (; fog->zone_revision < zone->revision; fog->zone_revision++) {
        const ProwlChange *change = &zone->changes[fog->zone_revision % PROWL_REMEMBERED_CHANGES];
        if (!follow_change(fog, change->bounds, change->ground)) return false;
    }
    fog->has_grown |= has_new_ground && fog->is_from_zone;
    fog->ground_revision = zone->base.revision;
    fog->occluder_revision = zone->occluders.revision;
    return true;
}

bool prowl_fog_follow(ProwlFog *fog) {
    ProwlZone *zone = fog->definition.zone;
    if (fog->definition.grid) follow_grid(fog);
    if (!zone) return true;
    fog->scene = prowl_zone_scene(zone);
    if (!fog->scene) return false;
    if (fog->zone_revision == zone->revision && fog->occluder_revision == zone->occluders.revision) return true;
    double started = prowl_clock();
    bool is_whole = follow_zone(fog);
    prowl_end_phase(&fog->phases[PROWL_FOG_FOLLOW], started, 0);
    return is_whole;
}

static bool is_solid(const ProwlFog *fog, ProwlFogCell cell) {
    int32_t y = cell.floor * prowl_floor_rows(&fog->terrain.extent) + cell.row;
    return prowl_plane_has(&fog->floors.stack, fog->floors.solid, cell.column, y);
}

bool prowl_fog_is_opaque(ProwlFog *fog, ProwlFogCell cell) {
    prowl_fog_follow(fog);
    const ProwlFogExtent *extent = &fog->terrain.extent;
    if (!prowl_extent_holds(extent, cell.column, cell.row)) return false;
    bool is_cleared = fog->is_from_zone && prowl_bit_at(extent, fog->planes[PROWL_CLEARED], cell.column, cell.row);
    return prowl_terrain_is_opaque(&fog->terrain, cell.column, cell.row) || (is_solid(fog, cell) && !is_cleared);
}

void prowl_fog_set_opaque(ProwlFog *fog, ProwlFogCell cell, bool opaque) {
    prowl_fog_follow(fog);
    bool is_wall =
        !fog->is_from_zone && prowl_bit_at(&fog->terrain.extent, fog->planes[PROWL_FOLLOWED], cell.column, cell.row);
    for (cell.floor = 0; fog->is_from_zone && cell.floor < fog->floors.bands.count; cell.floor++) {
        is_wall |= is_solid(fog, cell);
    }
    put_opacity(fog, cell.column, cell.row, opaque, is_wall && !opaque);
}

ProwlStatus prowl_fog_set_height(ProwlFog *fog, ProwlFogCell cell, double height) {
    if (height != fog->terrain.level && !prowl_terrain_add_heights(&fog->terrain)) return PROWL_OUT_OF_MEMORY;
    bool opaque = prowl_terrain_is_opaque(&fog->terrain, cell.column, cell.row);
    prowl_fog_put_cell(fog, cell.column, cell.row, (ProwlTerrainCell){(float)height, opaque});
    if (fog->has_walls) prowl_put_bit(&fog->terrain.extent, fog->planes[PROWL_RAISED], cell.column, cell.row, true);
    return PROWL_OK;
}

ProwlStatus prowl_fog_set_zone(ProwlFog *fog, ProwlZone *zone, ProwlError *error) {
    if (zone == fog->definition.zone) return PROWL_OK;
    // Such a fog could not place the zone's walls or its own members, so it goes on without.
    if ((fog->has_walls && !fog->has_own_zone) || prowl_frame_dimensions(zone->frame) != 2) return PROWL_OK;
    ProwlZone *old = fog->definition.zone;
    ProwlFloors floors = fog->floors;
    fog->definition.zone = zone;
    fog->floors.walled = NULL;
    fog->floors.grounds = NULL;
    fog->floors.steps = NULL;
    if (!prowl_fog_start_zone(fog, NULL)) {
        prowl_floors_free(&fog->floors);
        fog->floors = floors;
        fog->definition.zone = old;
        return prowl_out_of_memory(error);
    }
    fog->has_own_zone = false;
    fog->must_fit = fog->is_from_zone;
    prowl_zone_retain(zone);
    prowl_zone_release(old);
    prowl_floors_free(&floors);
    note_sight_change(fog, (ProwlBounds){{-INFINITY, -INFINITY}, {INFINITY, INFINITY}});
    fog->revision++;
    return PROWL_OK;
}
