// Making a fog, and its place in the world.
#include "fog/fog.h"

#include "base/error.h"
#include "grid/zone.h"
#include "nav/mesh/zone.h"

#include <float.h>

enum { DEFAULT_CELLS = 256, MOST_DEFAULT_CELLS = 2048, DEEPEST_WALL = 64 };

ProwlFogDefinition prowl_fog_defaults(void) {
    return (ProwlFogDefinition){.mode = PROWL_SIGHT_BASIC, .color = {0, 0, 0, 255}, .threads = 1};
}

// A cell is no larger than a tile, where the fog has room. Over a grid that is followed, cells divide the tiles evenly,
// and finely enough to draw those that are not squares.
static double default_cell_size(const ProwlZone *zone, double longer_side) {
    double size = longer_side / DEFAULT_CELLS, tile = zone->tile_size;
    const ProwlGrid *grid = prowl_followed_grid(zone);
    if (grid) size = tile / prowl_max(ceil(tile / size), grid->layout.orientation == PROWL_ORTHOGONAL ? 1 : 4);
    return tile > 0 ? prowl_max(prowl_min(size, tile), longer_side / MOST_DEFAULT_CELLS) : size;
}

static ProwlVector lay_over_zone(ProwlFogPlan *plan) {
    ProwlFogDefinition *definition = &plan->definition;
    const ProwlZone *zone = definition->zone;
    ProwlBounds bounds = prowl_zone_sight_bounds(zone);
    if (bounds.min.x > bounds.max.x) bounds = zone->loaded_bounds;
    ProwlVector size = prowl_subtract(bounds.max, bounds.min);
    plan->has_default_cells = definition->cell_size == 0;
    if (plan->has_default_cells) definition->cell_size = default_cell_size(zone, prowl_max(size.x, size.y));
    if (definition->wall_depth == 0)
        definition->wall_depth = zone->tile_size > 0 ? zone->tile_size : definition->margin;
    definition->frame = zone->frame;
    double border = ceil(definition->margin / definition->cell_size - 1e-2);
    definition->origin = prowl_bounds_grown(bounds, border * definition->cell_size).min;
    plan->has_walls = true;
    if (prowl_frame_dimensions(zone->frame) == 3) {
        plan->eye_height = zone->inset > 0 ? PROWL_EYE_HEIGHT_IN_RADII * zone->inset : 2 * definition->cell_size;
    }
    // Rounding must not add a column that is all but empty.
    return (ProwlVector){prowl_max(ceil(size.x / definition->cell_size - 1e-6), 1) + 2 * border,
                         prowl_max(ceil(size.y / definition->cell_size - 1e-6), 1) + 2 * border};
}

ProwlStatus prowl_fog_lay_out(const ProwlFogDefinition *definition, ProwlFogPlan *plan, ProwlError *error) {
    *plan = (ProwlFogPlan){.definition = *definition, .bands = {1}};
    ProwlFogDefinition *complete = &plan->definition;
    ProwlVector size = {(double)definition->width, (double)definition->height};
    if (definition->grid) {
        const ProwlGridLayout *layout = prowl_grid_layout(definition->grid);
        size = (ProwlVector){(double)layout->width, (double)layout->height};
        complete->cell_size = layout->cell_size;
        complete->origin = layout->origin;
        complete->frame = layout->frame;
        complete->zone = NULL;
    } else if (definition->zone) {
        size = lay_over_zone(plan);
    }
    if (complete->cell_size == 0) complete->cell_size = 1;
    if (!(size.x >= 1 && size.y >= 1 && prowl_max(size.x, size.y) <= (double)PROWL_MAX_FOG_SIDE &&
          size.x * size.y <= (double)PROWL_MAX_FOG_CELLS)) {
        return prowl_fail(error, PROWL_BAD_ARGUMENT,
                          "a fog of %.0f by %.0f cells is past the limit of %d a side and %d in all; use larger cells",
                          size.x, size.y, PROWL_MAX_FOG_SIDE, PROWL_MAX_FOG_CELLS);
    }
    complete->width = (int32_t)size.x;
    complete->height = (int32_t)size.y;
    plan->lattice.anchor = complete->origin;
    return PROWL_OK;
}

bool prowl_fog_start_zone(ProwlFog *fog, const ProwlFog *source) {
    ProwlZone *zone = fog->definition.zone;
    const ProwlScene *old = fog->scene;
    fog->scene = prowl_zone_scene(zone);
    if (!fog->scene || !prowl_floors_start(fog, source)) {
        fog->scene = old;
        return false;
    }
    fog->zone_revision = zone->revision;
    fog->ground_revision = zone->base.revision;
    fog->occluder_revision = zone->occluders.revision;
    return true;
}

static bool start(ProwlFog *fog, const ProwlFog *source) {
    const ProwlFogDefinition *definition = &fog->definition;
    ProwlFogExtent extent = prowl_extent(definition->width, definition->height);
    for (int plane = 0; plane < (fog->has_walls ? PROWL_FOG_PLANES : PROWL_RAISED); plane++) {
        fog->planes[plane] = prowl_new_plane(&extent);
        if (!fog->planes[plane]) return false;
    }
    fog->dirty_patches = (ProwlCellBox *)prowl_allocate_zeroed((size_t)prowl_tile_count(&extent), sizeof(ProwlCellBox));
    fog->mask_scratch =
        (ProwlMaskScratch *)prowl_allocate_zeroed((size_t)definition->threads, sizeof(ProwlMaskScratch));
    // In 3D, ground that the game has given no height is the zone's to deal with.
    float level = prowl_frame_dimensions(definition->frame) == 3 ? -FLT_MAX : 0;
    if (!fog->dirty_patches || !fog->mask_scratch || !prowl_terrain_start(&fog->terrain, extent, level)) return false;
    fog->floors.stack = prowl_stack_of(&extent, fog->floors.bands.count);
    if (definition->zone && !prowl_fog_start_zone(fog, source)) return false;
    if (!prowl_raster_start(&fog->raster, &fog->terrain, fog->floors.bands.count, definition->async,
                            definition->threads)) {
        return false;
    }
    if (definition->async) fog->worker = prowl_worker_create();
    if (definition->grid) prowl_fog_follow_whole_grid(fog);
    return !definition->async || fog->worker;
}

ProwlFog *prowl_fog_build(const ProwlFogPlan *plan) {
    ProwlFog *fog = (ProwlFog *)prowl_allocate_zeroed(1, sizeof *fog);
    if (!fog) return NULL;
    ProwlFogDefinition *definition = &fog->definition;
    *definition = plan->definition;
    definition->threads = prowl_most(definition->threads, 1);
    ProwlVector tile = {(double)plan->lattice.x, (double)plan->lattice.y};
    definition->origin =
        prowl_add(plan->lattice.anchor, prowl_scale(tile, (double)PROWL_FOG_TILE * definition->cell_size));
    fog->lattice = plan->lattice;
    fog->floors.bands = plan->bands;
    fog->eye_height = plan->eye_height;
    fog->has_walls = plan->has_walls;
    fog->has_default_cells = plan->has_default_cells;
    fog->is_from_zone = plan->has_walls && definition->zone;
    fog->cells_per_unit = 1 / definition->cell_size;
    fog->wall_cells = (int32_t)prowl_clamp(ceil(definition->wall_depth * fog->cells_per_unit - 1e-2), 1, DEEPEST_WALL);
    fog->revision = 1;
    if (definition->grid) prowl_grid_retain(definition->grid);
    if (definition->zone) prowl_zone_retain(definition->zone);
    if (start(fog, plan->source)) return fog;
    prowl_fog_destroy(fog);
    return NULL;
}

ProwlStatus prowl_fog_outline_grid(ProwlGrid **grid, ProwlZone **zone, ProwlZone **made, ProwlError *error) {
    *made = NULL;
    if (!*grid || prowl_grid_layout_is_square(&(*grid)->layout)) return PROWL_OK;
    ProwlStatus status = *zone ? PROWL_OK : prowl_zone_follow_grid(*grid, 0, made, error);
    if (*made) *zone = *made;
    *grid = NULL;
    return status;
}

static ProwlStatus create(const ProwlFogDefinition *definition, ProwlFog **fog, ProwlError *error) {
    ProwlFogPlan plan;
    ProwlZone *zone = definition->zone;
    if (zone && !prowl_zone_scene(zone)) return prowl_out_of_memory(error);
    ProwlStatus status = prowl_fog_lay_out(definition, &plan, error);
    if (status != PROWL_OK) return status;
    ProwlFog *made = prowl_fog_build(&plan);
    if (made && (!zone || prowl_fog_set_zone(made, zone, error) == PROWL_OK)) {
        made->has_grown = made->is_from_zone && (zone->base.revision > 0 || prowl_followed_grid(zone));
        *fog = made;
        return PROWL_OK;
    }
    prowl_fog_destroy(made);
    return prowl_out_of_memory(error);
}

ProwlStatus prowl_fog_create(const ProwlFogDefinition *definition, ProwlFog **fog, ProwlError *error) {
    ProwlFogDefinition given = *definition;
    ProwlZone *own_zone = NULL;
    ProwlStatus status = prowl_fog_outline_grid(&given.grid, &given.zone, &own_zone, error);
    if (status == PROWL_OK) status = create(&given, fog, error);
    if (status == PROWL_OK) (*fog)->has_own_zone = own_zone != NULL;
    prowl_zone_release(own_zone);
    return status;
}

void prowl_fog_destroy(ProwlFog *fog) {
    if (!fog) return;
    prowl_worker_destroy(fog->worker);
    for (int32_t slot = 0; slot < fog->members.count; slot++) prowl_fog_free_member(&fog->members.items[slot]);
    for (int team = 0; team < PROWL_MAX_TEAMS; team++) {
        if (!fog->teams[team]) continue;
        if (fog->definition.async) prowl_free(fog->teams[team]->planes.visible);
        prowl_free(fog->teams[team]->light);
        prowl_free(fog->teams[team]);
    }
    for (int thread = 0; fog->mask_scratch && thread < fog->definition.threads; thread++) {
        prowl_view_outline_free(&fog->mask_scratch[thread].outline);
        prowl_array_free(&fog->mask_scratch[thread].words);
    }
    for (int32_t i = 0; i < fog->stored.count; i++) prowl_free(fog->stored.items[i].bytes);
    for (int plane = 0; plane < PROWL_FOG_PLANES; plane++) prowl_free(fog->planes[plane]);
    prowl_array_free(&fog->saved_carriers);
    prowl_raster_free(&fog->raster);
    prowl_log_free(&fog->log);
    prowl_terrain_free(&fog->terrain);
    prowl_floors_free(&fog->floors);
    prowl_zone_release(fog->definition.zone);
    prowl_grid_release(fog->definition.grid);
    prowl_roster_free(&fog->roster);
    prowl_neighbours_free(&fog->index.neighbours);
    prowl_array_free(&fog->index.stalkers);
    prowl_array_free(&fog->index.found);
    prowl_array_free(&fog->members);
    prowl_array_free(&fog->tracks);
    prowl_array_free(&fog->is_quiet);
    prowl_array_free(&fog->mask_jobs);
    prowl_array_free(&fog->stored);
    prowl_array_free(&fog->seen);
    prowl_array_free(&fog->seen_by);
    prowl_array_free(&fog->events);
    prowl_array_free(&fog->canvas);
    prowl_free(fog->mask_scratch);
    prowl_free(fog->dirty_patches);
    prowl_free(fog);
}

const ProwlFogDefinition *prowl_fog_definition(const ProwlFog *fog) { return &fog->definition; }
const ProwlPhase *prowl_fog_phases(const ProwlFog *fog) { return fog->phases; }
int prowl_fog_floor_count(const ProwlFog *fog) { return fog->floors.bands.count; }

double prowl_fog_floor_top(const ProwlFog *fog, int floor) {
    return floor + 1 < fog->floors.bands.count ? prowl_band_bottom(&fog->floors.bands, floor + 1) : INFINITY;
}

size_t prowl_fog_bytes(const ProwlFog *fog) {
    size_t plane = prowl_plane_words(&fog->floors.stack) * sizeof(uint64_t);
    size_t planes_a_team = (fog->worker ? 7 : 4) + (fog->definition.fade > 0 ? 8 : 0);
    size_t bytes = sizeof *fog + (fog->worker ? 2 : 1) * prowl_terrain_bytes(&fog->terrain) +
                   plane * (2 + planes_a_team * (size_t)__builtin_popcountll(fog->used)) +
                   prowl_floors_bytes(&fog->floors) + prowl_array_bytes(&fog->members) +
                   prowl_array_bytes(&fog->tracks) + (size_t)fog->members.capacity * sizeof(ProwlRasterEye) +
                   prowl_array_bytes(&fog->stored) + prowl_roster_bytes(&fog->roster) + prowl_array_bytes(&fog->canvas);
    for (int i = 0; i < PROWL_DEPTHS; i++) bytes += fog->raster.shadows[i].bytes;
    return bytes + (size_t)fog->stored.count * 2 * PROWL_FOG_TILE; // a stored tile takes about two bytes a row
}

bool prowl_fog_to_cell(const ProwlFog *fog, ProwlVector place, ProwlFogCell *cell) {
    ProwlCellPlace location = prowl_fog_place(fog, prowl_lift(place, 0));
    *cell = (ProwlFogCell){location.x, location.y};
    return !location.nowhere && prowl_extent_holds(&fog->terrain.extent, location.x, location.y);
}

ProwlPoint prowl_fog_to_world(const ProwlFog *fog, ProwlFogCell cell) {
    const ProwlFogDefinition *definition = &fog->definition;
    const ProwlFloors *floors = &fog->floors;
    double height = prowl_terrain_height(&fog->terrain, cell.column, cell.row);
    if (height == -FLT_MAX) height = floors->level;
    if (floors->grounds && prowl_extent_holds(&fog->terrain.extent, cell.column, cell.row) &&
        !prowl_bit_at(&fog->terrain.extent, fog->planes[PROWL_RAISED], cell.column, cell.row)) {
        float ground = floors->grounds[prowl_floor_cell(
            floors, cell.column, cell.floor * prowl_floor_rows(&fog->terrain.extent) + cell.row)];
        if (!isnan(ground)) height = ground;
    }
    return (ProwlPoint){definition->origin.x + (cell.column + 0.5) * definition->cell_size,
                        definition->origin.y + (cell.row + 0.5) * definition->cell_size, height};
}

ProwlCellPlace prowl_fog_place(const ProwlFog *fog, ProwlPoint point) {
    ProwlVector place = prowl_fog_in_cells(fog, prowl_ground(point));
    const ProwlFogExtent *extent = &fog->terrain.extent;
    if (!(prowl_min(place.x, place.y) > -PROWL_MAX_FOG_SIDE && place.x < extent->width + PROWL_MAX_FOG_SIDE &&
          place.y < extent->height + PROWL_MAX_FOG_SIDE)) {
        return (ProwlCellPlace){.x = -1, .nowhere = true};
    }
    ProwlCellPlace location = {place, (int32_t)place.x, (int32_t)place.y};
    location.x -= place.x < location.x;
    location.y -= place.y < location.y;
    return location;
}

ProwlCellBox prowl_fog_patch(const ProwlFog *fog, ProwlBounds bounds) {
    ProwlVector min = prowl_fog_in_cells(fog, bounds.min);
    ProwlVector max = prowl_fog_in_cells(fog, bounds.max);
    ProwlCellBox patch = {prowl_cell_below(min.x), prowl_cell_below(min.y), prowl_cell_below(max.x) + 1,
                          prowl_cell_below(max.y) + 1};
    return prowl_patch_within(&fog->terrain.extent, patch);
}

ProwlBounds prowl_fog_patch_bounds(const ProwlFog *fog, ProwlCellBox patch) {
    ProwlVector origin = fog->definition.origin;
    double size = fog->definition.cell_size;
    return (ProwlBounds){{origin.x + patch.left * size, origin.y + patch.top * size},
                         {origin.x + patch.right * size, origin.y + patch.bottom * size}};
}
