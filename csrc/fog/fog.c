// Making a fog, and keeping its terrain in step with the user, a grid or a zone.
#include "fog/fog.h"

#include "base/error.h"
#include "base/vector.h"
#include "fog/ground.h"
#include "grid/grid.h"

ProwlFogDefinition prowl_fog_defaults(void) {
    return (ProwlFogDefinition){.mode = PROWL_SIGHT_BASIC, .color = {0, 0, 0, 255}, .threads = 1};
}

ProwlStatus prowl_fog_lay_out(ProwlFogDefinition *definition, ProwlError *error) {
    double width = definition->width;
    double height = definition->height;
    if (definition->zone) {
        prowl_ground_lay_out(definition, &width, &height);
    } else if (definition->grid) {
        const ProwlGridLayout *layout = prowl_grid_layout(definition->grid);
        width = layout->width;
        height = layout->height;
        definition->cell_size = layout->cell_size;
        definition->origin = layout->origin;
        definition->frame = layout->frame;
    }
    if (definition->cell_size == 0) definition->cell_size = 1;
    if (!(width >= 1 && height >= 1 && prowl_max(width, height) <= PROWL_MAX_FOG_SIDE &&
          width * height <= PROWL_MAX_FOG_CELLS)) {
        return prowl_fail(error, PROWL_BAD_ARGUMENT,
                          "a fog of %.0f by %.0f cells is past the limit of %d a side and %d in all; use larger cells",
                          width, height, PROWL_MAX_FOG_SIDE, PROWL_MAX_FOG_CELLS);
    }
    definition->width = (int32_t)width;
    definition->height = (int32_t)height;
    return PROWL_OK;
}

static void follow_grid_cell(ProwlFog *fog, int32_t x, int32_t y) {
    ProwlTerrainCell cell = prowl_terrain_cell(&fog->terrain, x, y);
    cell.opaque = prowl_grid_is_opaque(fog->definition.grid, x, y);
    prowl_fog_follow_cell(fog, x, y, cell);
}

static void follow_whole_grid(ProwlFog *fog) {
    const ProwlExtent *extent = &fog->terrain.extent;
    for (int32_t y = 0; y < extent->height; y++) {
        for (int32_t x = 0; x < extent->width; x += 64) {
            uint64_t changed =
                prowl_grid_opaque_word(fog->definition.grid, y, x / 64) ^ fog->followed[prowl_word_at(extent, x, y)];
            for (; changed; changed &= changed - 1) follow_grid_cell(fog, x + prowl_first_bit(changed), y);
        }
    }
    fog->followed_revision = fog->definition.grid->revision;
}

void prowl_fog_follow(ProwlFog *fog) {
    const ProwlGrid *grid = fog->definition.grid;
    if (fog->ground) prowl_ground_follow(fog);
    if (!grid || fog->followed_revision == grid->revision) return;
    if (!prowl_grid_logs_since(grid, fog->followed_revision)) follow_whole_grid(fog);
    for (; fog->followed_revision < grid->revision; fog->followed_revision++) {
        ProwlGridCell cell = prowl_grid_edit(grid, fog->followed_revision);
        follow_grid_cell(fog, cell.column, cell.row);
    }
}

static bool start(ProwlFog *fog, bool has_walls) {
    const ProwlFogDefinition *definition = &fog->definition;
    ProwlExtent extent = prowl_extent(definition->width, definition->height);
    fog->revision = 1;
    fog->followed = prowl_new_plane(&extent);
    fog->damage = prowl_allocate_zeroed((size_t)prowl_tile_count(&extent), sizeof *fog->damage);
    if (!fog->followed || !fog->damage || !prowl_terrain_start(&fog->terrain, extent, has_walls)) return false;
    if (!prowl_survey_start(&fog->survey, &fog->terrain, definition->async, definition->threads)) return false;
    if (definition->async) fog->worker = prowl_worker_create();
    if (definition->async && !fog->worker) return false;
    if (definition->grid) follow_whole_grid(fog);
    return !definition->zone || prowl_ground_start(fog);
}

ProwlStatus prowl_fog_build(const ProwlFogDefinition *definition, bool has_walls, ProwlFog **fog, ProwlError *error) {
    ProwlFogDefinition complete = *definition;
    ProwlStatus status = prowl_fog_lay_out(&complete, error);
    if (status != PROWL_OK) return status;
    ProwlFog *made = prowl_allocate_zeroed(1, sizeof *made);
    if (!made) return prowl_out_of_memory(error);
    made->definition = complete;
    if (complete.grid) prowl_grid_retain(complete.grid);
    if (!start(made, has_walls)) {
        prowl_fog_destroy(made);
        return prowl_out_of_memory(error);
    }
    *fog = made;
    return PROWL_OK;
}

ProwlStatus prowl_fog_create(const ProwlFogDefinition *definition, ProwlFog **fog, ProwlError *error) {
    return prowl_fog_build(definition, definition->zone != NULL, fog, error);
}

void prowl_fog_destroy(ProwlFog *fog) {
    if (!fog) return;
    prowl_worker_destroy(fog->worker);
    for (int32_t slot = 0; slot < fog->members.count; slot++) prowl_fog_free_member(&fog->members.items[slot]);
    for (int team = 0; team < PROWL_MAX_TEAMS; team++) {
        if (!fog->teams[team]) continue;
        if (fog->definition.async) prowl_free(fog->teams[team]->layers.visible);
        prowl_free(fog->teams[team]->light);
        prowl_free(fog->teams[team]);
    }
    prowl_survey_free(&fog->survey);
    prowl_batch_free(&fog->log);
    prowl_terrain_free(&fog->terrain);
    prowl_ground_destroy(fog->ground);
    prowl_grid_release(fog->definition.grid);
    prowl_roster_free(&fog->roster);
    prowl_array_free(&fog->members);
    prowl_array_free(&fog->index.buckets);
    prowl_array_free(&fog->seen);
    prowl_array_free(&fog->events);
    prowl_array_free(&fog->canvas);
    prowl_free(fog->followed);
    prowl_free(fog->damage);
    prowl_free(fog);
}

const ProwlFogDefinition *prowl_fog_definition(const ProwlFog *fog) { return &fog->definition; }

size_t prowl_fog_bytes(const ProwlFog *fog) {
    size_t plane = prowl_plane_words(&fog->terrain.extent) * sizeof(uint64_t);
    size_t planes_a_team = (fog->worker ? 7 : 4) + (fog->definition.fade > 0 ? 8 : 0);
    size_t bytes = sizeof *fog + (fog->worker ? 2 : 1) * prowl_terrain_bytes(&fog->terrain) +
                   plane * (1 + planes_a_team * (size_t)__builtin_popcountll(fog->used)) +
                   prowl_array_bytes(&fog->members) + prowl_array_bytes(&fog->survey.lookouts) +
                   prowl_roster_bytes(&fog->roster) + prowl_array_bytes(&fog->canvas);
    for (int i = 0; i < PROWL_DEPTHS; i++) bytes += fog->survey.shadows[i].bytes;
    return bytes;
}

void prowl_fog_put_cell(ProwlFog *fog, int32_t x, int32_t y, ProwlTerrainCell cell) {
    ProwlTerrainCell old = prowl_terrain_cell(&fog->terrain, x, y);
    if (old.height == cell.height && old.opaque == cell.opaque && old.left_wall == cell.left_wall &&
        old.top_wall == cell.top_wall) {
        return;
    }
    prowl_terrain_put(&fog->terrain, x, y, cell);
    int32_t tile = prowl_tile_at(&fog->terrain.extent, x, y);
    ProwlPatch known = prowl_has_tile(&fog->damaged, tile) ? fog->damage[tile] : (ProwlPatch){x, y, x, y};
    fog->damage[tile] = (ProwlPatch){prowl_least(known.left, x), prowl_least(known.top, y),
                                     prowl_most(known.right, x + 1), prowl_most(known.bottom, y + 1)};
    prowl_add_tile(&fog->damaged, tile);
    fog->is_damaged = true;
    fog->revision++;
}

void prowl_fog_damage_all(ProwlFog *fog) {
    const ProwlExtent *extent = &fog->terrain.extent;
    for (int32_t tile = 0; tile < prowl_tile_count(extent); tile++) {
        fog->damage[tile] = prowl_patch_within(extent, prowl_tile_patch(extent, tile));
    }
    prowl_add_all_tiles(extent, &fog->damaged);
    fog->is_damaged = true;
    fog->revision++;
}

void prowl_fog_follow_cell(ProwlFog *fog, int32_t x, int32_t y, ProwlTerrainCell cell) {
    const ProwlExtent *extent = &fog->terrain.extent;
    if (cell.opaque == prowl_bit_at(extent, fog->followed, x, y)) {
        cell.opaque = prowl_bit_at(extent, fog->terrain.opaque, x, y);
    } else {
        prowl_put_bit(extent, fog->followed, x, y, cell.opaque);
    }
    prowl_fog_put_cell(fog, x, y, cell);
}

bool prowl_fog_is_opaque(ProwlFog *fog, ProwlFogCell cell) {
    prowl_fog_follow(fog);
    return prowl_terrain_cell(&fog->terrain, cell.column, cell.row).opaque;
}

void prowl_fog_set_opaque(ProwlFog *fog, ProwlFogCell cell, bool opaque) {
    prowl_fog_follow(fog);
    ProwlTerrainCell changed = prowl_terrain_cell(&fog->terrain, cell.column, cell.row);
    changed.opaque = opaque;
    prowl_fog_put_cell(fog, cell.column, cell.row, changed);
}

ProwlStatus prowl_fog_set_height(ProwlFog *fog, ProwlFogCell cell, double height) {
    if (height != 0 && !prowl_terrain_add_heights(&fog->terrain)) return PROWL_OUT_OF_MEMORY;
    ProwlTerrainCell changed = prowl_terrain_cell(&fog->terrain, cell.column, cell.row);
    changed.height = (float)height;
    prowl_fog_put_cell(fog, cell.column, cell.row, changed);
    return PROWL_OK;
}

static inline ProwlVector in_cells(const ProwlFog *fog, ProwlVector place) {
    const ProwlFogDefinition *definition = &fog->definition;
    return (ProwlVector){(place.x - definition->origin.x) / definition->cell_size,
                         (place.y - definition->origin.y) / definition->cell_size};
}

bool prowl_fog_to_cell(const ProwlFog *fog, ProwlVector place, ProwlFogCell *cell) {
    place = in_cells(fog, place);
    const ProwlExtent *extent = &fog->terrain.extent;
    if (!(place.x >= 0 && place.y >= 0 && place.x < extent->width && place.y < extent->height)) return false;
    *cell = (ProwlFogCell){(int32_t)place.x, (int32_t)place.y};
    return true;
}

ProwlPoint prowl_fog_to_world(const ProwlFog *fog, ProwlFogCell cell) {
    const ProwlFogDefinition *definition = &fog->definition;
    return (ProwlPoint){definition->origin.x + (cell.column + 0.5) * definition->cell_size,
                        definition->origin.y + (cell.row + 0.5) * definition->cell_size,
                        prowl_terrain_height(&fog->terrain, cell.column, cell.row)};
}

ProwlSpot prowl_fog_spot(const ProwlFog *fog, ProwlPoint point, bool is_body) {
    ProwlVector place = in_cells(fog, prowl_ground(point));
    const ProwlExtent *extent = &fog->terrain.extent;
    if (!(prowl_min(place.x, place.y) > -PROWL_MAX_FOG_SIDE && place.x < extent->width + PROWL_MAX_FOG_SIDE &&
          place.y < extent->height + PROWL_MAX_FOG_SIDE)) {
        return (ProwlSpot){.nowhere = true};
    }
    ProwlSpot spot = {place, (int32_t)place.x, (int32_t)place.y};
    spot.x -= place.x < spot.x;
    spot.y -= place.y < spot.y;
    if (fog->ground) prowl_ground_settle(fog, point, is_body, &spot);
    return spot;
}

ProwlPatch prowl_fog_patch(const ProwlFog *fog, ProwlBounds bounds) {
    const ProwlExtent *extent = &fog->terrain.extent;
    ProwlVector min = in_cells(fog, bounds.min);
    ProwlVector max = in_cells(fog, bounds.max);
    ProwlPatch patch = {(int32_t)prowl_clamp(min.x, 0, extent->width), (int32_t)prowl_clamp(min.y, 0, extent->height),
                        (int32_t)prowl_clamp(max.x + 1, 0, extent->width),
                        (int32_t)prowl_clamp(max.y + 1, 0, extent->height)};
    return prowl_patch_within(extent, patch);
}
