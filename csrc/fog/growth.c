// A zone's fog follows the zone's ground as that grows and shrinks. It moves by whole tiles, so that words of bits stay
// as they are, and stores what was explored in the tiles that it leaves.
#include "fog/save.h"
#include "geometry/convex.h"
#include "nav/mesh/zone.h"

#include <string.h>

enum {
    // Ground too wide for a fog is covered round the explorers: at least this far each way, and moving by steps.
    CLIPPED_REACH = 768,
    CLIPPED_STEP = 256,
    COARSENED_SIDE = 768,        // a fog that outgrows this takes larger cells, unless their size was chosen
    MOST_STORED_BYTES = 8 << 20, // past this, the tiles that were left longest ago are forgotten
    FARTHEST_CELL = PROWL_FARTHEST_TILE * PROWL_FOG_TILE - PROWL_MAX_FOG_SIDE
};

ProwlFogCell prowl_fog_shift(const ProwlFog *from, const ProwlFog *to) {
    return (ProwlFogCell){(from->lattice.x - to->lattice.x) * PROWL_FOG_TILE,
                          (from->lattice.y - to->lattice.y) * PROWL_FOG_TILE};
}

ProwlCellBox prowl_fog_shared_cells(const ProwlFog *from, const ProwlFog *to) {
    ProwlFogCell shift = prowl_fog_shift(from, to);
    ProwlCellBox old = {shift.column, shift.row, shift.column + from->definition.width,
                        shift.row + from->definition.height};
    return prowl_patch_within(&to->terrain.extent, old);
}

void prowl_copy_bits(ProwlPlaneRows from, ProwlPlaneRows to, ProwlCellBox patch, ProwlFogCell shift) {
    PROWL_ASSERT(patch.left % 64 == 0 && shift.column % 64 == 0);
    for (int32_t x = patch.left; x < patch.right; x += 64) {
        const uint64_t *source =
            from.words + prowl_word_at(from.extent, x - shift.column, from.first_row + patch.top - shift.row);
        uint64_t *words = to.words + prowl_word_at(to.extent, x, to.first_row + patch.top);
        uint64_t inside = prowl_bits_below(patch.right - x);
        for (int32_t y = 0; y < patch.bottom - patch.top; y++) words[y] = (words[y] & ~inside) | (source[y] & inside);
    }
}

static int32_t on_lattice(double cells, int32_t step) {
    return (int32_t)floor(prowl_clamp(cells, -FARTHEST_CELL, FARTHEST_CELL) / step) * step;
}

static double area_of(ProwlCellBox box) { return (double)(box.right - box.left) * (box.bottom - box.top); }

static bool is_within_limits(ProwlCellBox box, int floors) {
    return prowl_most(box.right - box.left, box.bottom - box.top) <= PROWL_MAX_FOG_SIDE &&
           area_of(box) * floors <= PROWL_MAX_FOG_CELLS;
}

// The cells of some size that hold some bounds, on the fog's lattice, out to a whole number of steps.
static ProwlCellBox cells_holding(const ProwlFog *fog, ProwlBounds bounds, double cell_size, int32_t step) {
    ProwlVector min = prowl_scale(prowl_subtract(bounds.min, fog->lattice.anchor), 1 / cell_size);
    ProwlVector max = prowl_scale(prowl_subtract(bounds.max, fog->lattice.anchor), 1 / cell_size);
    return (ProwlCellBox){on_lattice(min.x, step), on_lattice(min.y, step), on_lattice(max.x, step) + step,
                          on_lattice(max.y, step) + step};
}

// Takes in as many explorers as fit: those of the lowest team first, since that is as a rule the player's.
static ProwlCellBox round_the_explorers(const ProwlFog *fog, double cell_size, int floors) {
    ProwlBounds bounds = prowl_empty_bounds();
    ProwlCellBox cells = {0};
    int32_t reach = floors <= 4 ? CLIPPED_REACH : CLIPPED_REACH / 3;
    for (ProwlTeams teams = fog->used; teams; teams &= teams - 1) {
        for (int32_t slot = 0; slot < fog->members.count; slot++) {
            const ProwlFogMember *member = &fog->members.items[slot];
            if (member->handle.generation == 0 || prowl_is_stalker(member) || member->settings.absent ||
                member->settings.team != prowl_first_bit(teams))
                continue;
            ProwlBounds wider = bounds;
            prowl_bounds_include(&wider, prowl_ground(fog->tracks.items[slot].position));
            ProwlCellBox more = prowl_patch_grown(cells_holding(fog, wider, cell_size, CLIPPED_STEP), reach);
            if (!is_within_limits(more, floors)) continue;
            bounds = wider;
            cells = more;
        }
    }
    return cells;
}

static ProwlBounds ground_to_cover(const ProwlFog *fog) {
    const ProwlFogDefinition *definition = &fog->definition;
    return prowl_bounds_grown(prowl_zone_sight_bounds(definition->zone),
                              definition->margin - 0.02 * definition->cell_size);
}

// A default size of cell that suited the first room is far too fine for a world. It doubles, up to a body's radius or a
// quarter of a tile, while nothing is kept cell by cell but what the fog can carry over.
static double wanted_cell_size(const ProwlFog *fog) {
    const ProwlZone *zone = fog->definition.zone;
    ProwlBounds ground = ground_to_cover(fog);
    double size = fog->definition.cell_size, side = prowl_bounds_extent(ground);
    double largest = zone->tile_size > 0 ? zone->tile_size / 4 : zone->inset;
    if (!fog->has_default_cells || fog->is_edited || fog->stored.count > 0) return size;
    while (side > COARSENED_SIDE * size && 2 * size <= largest) size *= 2;
    return size;
}

// The cells that the fog is to have, on its lattice. It keeps those that it has while they are not twice too many.
static ProwlCellBox wanted_cells(const ProwlFog *fog, double cell_size, int floors, bool *is_clipped) {
    const ProwlFogDefinition *definition = &fog->definition;
    int32_t x = fog->lattice.x * PROWL_FOG_TILE, y = fog->lattice.y * PROWL_FOG_TILE;
    ProwlCellBox present = {x, y, x + definition->width, y + definition->height};
    ProwlBounds ground = ground_to_cover(fog);
    if (ground.min.x > ground.max.x) return present;
    ProwlCellBox wanted = cells_holding(fog, ground, cell_size, PROWL_FOG_TILE);
    bool holds = cell_size == definition->cell_size &&
                 prowl_bounds_hold(
                     prowl_fog_patch_bounds(fog, (ProwlCellBox){0, 0, definition->width, definition->height}), ground);
    if (holds && area_of(present) <= 2 * area_of(wanted)) return present;
    *is_clipped = !is_within_limits(wanted, floors);
    if (!*is_clipped) return wanted;
    ProwlCellBox near = round_the_explorers(fog, cell_size, floors);
    if (near.left == near.right)
        near =
            is_within_limits(present, floors) ? present : prowl_patch_grown((ProwlCellBox){x, y, x, y}, CLIPPED_STEP);
    return prowl_patches_overlap(near, wanted) ? prowl_patches_shared(near, wanted) : near;
}

// Adds the tiles of one floor that the new fog does not have to its store.
static bool store_floor(const ProwlFog *old, ProwlFog *fog, int team, int floor) {
    const ProwlFogExtent *extent = &old->terrain.extent;
    const ProwlFloorBands *bands = &old->floors.bands;
    ProwlFogCell shift = prowl_fog_shift(old, fog);
    for (int32_t tile = 0; tile < prowl_tile_count(extent); tile++) {
        ProwlCellBox patch = prowl_patch_within(extent, prowl_tile_patch(extent, tile));
        if (prowl_extent_holds(&fog->terrain.extent, patch.left + shift.column, patch.top + shift.row)) continue;
        const uint64_t *explored =
            old->teams[team]->planes.explored +
            prowl_word_at(&old->floors.stack, patch.left, floor * prowl_floor_rows(extent) + patch.top);
        uint64_t words[PROWL_FOG_TILE] = {0}, any = 0;
        for (int32_t y = 0; y < patch.bottom - patch.top; y++) {
            any |= words[y] = explored[y] & prowl_bits_below(patch.right - patch.left);
        }
        if (!any) continue;
        ProwlStoredTile stored = {old->lattice.x + patch.left / PROWL_FOG_TILE,
                                  old->lattice.y + patch.top / PROWL_FOG_TILE, team, prowl_band_bottom(bands, floor),
                                  floor + 1 < bands->count ? bands->tops[floor] : INFINITY};
        if (!prowl_store_tile(&fog->stored, stored, words)) return false;
    }
    return true;
}

// Gives false if the tile is outside the fog.
static bool take_back(ProwlFog *fog, const ProwlStoredTile *stored) {
    const ProwlFogExtent *extent = &fog->terrain.extent;
    int32_t x = stored->x - fog->lattice.x, y = stored->y - fog->lattice.y;
    if (x < 0 || y < 0 || x >= extent->tiles_across || y >= extent->tiles_down) return false;
    uint64_t words[PROWL_FOG_TILE] = {0};
    ProwlReader reader = {stored->bytes, stored->size};
    prowl_take_tile_rows(&reader, words);
    for (int floor = 0; floor < fog->floors.bands.count; floor++) {
        float bottom = prowl_band_bottom(&fog->floors.bands, floor);
        if (bottom < stored->low || bottom >= stored->high) continue;
        uint64_t *explored = fog->teams[stored->team]->planes.explored +
                             prowl_word_at(&fog->floors.stack, x * PROWL_FOG_TILE,
                                           floor * prowl_floor_rows(extent) + y * PROWL_FOG_TILE);
        for (int row = 0; row < PROWL_FOG_TILE; row++) explored[row] |= words[row];
    }
    return true;
}

// A new floor starts with the memory of the one that it was cut from.
static void copy_floor(const ProwlFog *old, ProwlFog *fog, int team, int floor) {
    int32_t from = prowl_floor_of(&old->floors.bands, prowl_band_bottom(&fog->floors.bands, floor)) *
                   prowl_floor_rows(&old->terrain.extent);
    int32_t to = floor * prowl_floor_rows(&fog->terrain.extent);
    ProwlCellBox shared = prowl_fog_shared_cells(old, fog);
    ProwlFogCell shift = prowl_fog_shift(old, fog);
    const ProwlFogTeam *was = old->teams[team], *is = fog->teams[team];
    ProwlPlaneRows sources[] = {{&old->floors.stack, was->planes.explored, from},
                                {&old->floors.stack, was->planes.visible, from}};
    prowl_copy_bits(sources[0], (ProwlPlaneRows){&fog->floors.stack, is->planes.explored, to}, shared, shift);
    prowl_copy_bits(sources[1], (ProwlPlaneRows){&fog->floors.stack, is->planes.visible, to}, shared, shift);
    size_t old_pitch = (size_t)old->floors.stack.tiles_across * PROWL_FOG_TILE;
    size_t pitch = (size_t)fog->floors.stack.tiles_across * PROWL_FOG_TILE;
    for (int32_t y = shared.top; is->light && y < shared.bottom; y++) {
        memcpy((uint8_t *)prowl_on_cache_line(is->light) + (size_t)(to + y) * pitch + shared.left,
               (uint8_t *)prowl_on_cache_line(was->light) + (size_t)(from + y - shift.row) * old_pitch + shared.left -
                   shift.column,
               (size_t)(shared.right - shared.left));
    }
}

// The same for larger cells, each of which takes after the old cell at its centre.
static void resample_floor(const ProwlFog *old, ProwlFog *fog, int team, int floor) {
    int old_floor = prowl_floor_of(&old->floors.bands, prowl_band_bottom(&fog->floors.bands, floor));
    ProwlCellBox shared = prowl_fog_patch(
        fog, prowl_fog_patch_bounds(old, (ProwlCellBox){0, 0, old->definition.width, old->definition.height}));
    const ProwlTeamPlanes *planes = &fog->teams[team]->planes;
    int32_t first_row = floor * prowl_floor_rows(&fog->terrain.extent);
    for (int32_t y = shared.top; y < shared.bottom; y++) {
        for (int32_t x = shared.left; x < shared.right; x++) {
            ProwlCellPlace place = prowl_fog_place(old, prowl_lift(prowl_fog_sample(fog, x, y), 0));
            ProwlFogState state = prowl_fog_cell(old, (ProwlFogCell){place.x, place.y, old_floor}, team);
            prowl_put_bit(&fog->floors.stack, planes->explored, x, first_row + y, state != PROWL_HIDDEN);
            prowl_put_bit(&fog->floors.stack, planes->visible, x, first_row + y, state == PROWL_VISIBLE);
        }
    }
}

static bool copy_teams(const ProwlFog *old, ProwlFog *fog) {
    for (ProwlTeams left = old->used; left; left &= left - 1) {
        int team = prowl_first_bit(left);
        if (!prowl_fog_use_team(fog, team)) return false;
        fog->teams[team]->sources = old->teams[team]->sources;
        bool is_coarser = fog->definition.cell_size != old->definition.cell_size;
        for (int floor = 0; floor < fog->floors.bands.count; floor++)
            (is_coarser ? resample_floor : copy_floor)(old, fog, team, floor);
        prowl_fog_resume_team(fog, team);
        if (is_coarser) prowl_fog_snap_light(fog, team);
        for (int floor = 0; !is_coarser && floor < old->floors.bands.count; floor++) {
            if (!store_floor(old, fog, team, floor)) return false;
        }
    }
    return true;
}

static bool copy_edits(const ProwlFog *old, ProwlFog *fog) {
    if (!old->is_edited) return true;
    if (old->terrain.heights && !prowl_terrain_add_heights(&fog->terrain)) return false;
    ProwlCellBox shared = prowl_fog_shared_cells(old, fog);
    ProwlFogCell shift = prowl_fog_shift(old, fog);
    for (int32_t y = shared.top; y < shared.bottom; y++) {
        for (int32_t x = shared.left; x < shared.right; x++) {
            prowl_terrain_put(&fog->terrain, x, y, prowl_terrain_cell(&old->terrain, x - shift.column, y - shift.row));
        }
    }
    for (int plane = PROWL_CLEARED; plane <= PROWL_RAISED; plane++) {
        prowl_copy_bits((ProwlPlaneRows){&old->terrain.extent, old->planes[plane], 0},
                        (ProwlPlaneRows){&fog->terrain.extent, fog->planes[plane], 0}, shared, shift);
    }
    fog->is_edited = true;
    fog->has_cleared = old->has_cleared;
    prowl_fog_dirty_all(fog);
    return true;
}

// Moves the members, the events and the store to the new fog, which must have room for the store. It cannot fail.
static void hand_over(ProwlFog *old, ProwlFog *fog) {
    size_t stored_bytes = 0;
    for (int32_t i = 0; i < old->stored.count; i++) {
        stored_bytes += sizeof(ProwlStoredTile) + old->stored.items[i].size;
        if (take_back(fog, &old->stored.items[i]) || stored_bytes > MOST_STORED_BYTES) {
            prowl_free(old->stored.items[i].bytes);
        } else {
            fog->stored.items[fog->stored.count++] = old->stored.items[i];
        }
    }
    old->stored.count = 0;
    fog->roster = old->roster;
    fog->members = old->members;
    fog->tracks = old->tracks;
    fog->is_quiet = old->is_quiet;
    fog->events = old->events;
    memset(&old->roster, 0, sizeof old->roster);
    memset(&old->members, 0, sizeof old->members);
    memset(&old->tracks, 0, sizeof old->tracks);
    memset(&old->is_quiet, 0, sizeof old->is_quiet);
    memset(&old->events, 0, sizeof old->events);
    fog->stalker_count = old->stalker_count;
    fog->events_read = old->events_read;
    fog->events_due = old->events_due;
    fog->has_own_zone = old->has_own_zone;
    fog->settings_revision = old->settings_revision;
    fog->may_force = old->may_force;
    fog->clock = old->clock;
    fog->fade_owed = old->fade_owed;
    fog->raster.phase = old->raster.phase;
    memcpy(fog->phases, old->phases, sizeof fog->phases);
    fog->has_grown = fog->has_moved = true;
    for (int32_t slot = 0; slot < fog->members.count; slot++) {
        ProwlFogMember *member = &fog->members.items[slot];
        prowl_fog_stir(fog, slot);
        member->placed_at = 0;
        member->eye_changed = member->mask_changed = true;
    }
}

static void exchange(ProwlFog *a, ProwlFog *b) {
    ProwlFog held = *a;
    *a = *b;
    *b = held;
    a->raster.terrain = a->worker ? &a->raster.copy : &a->terrain;
    b->raster.terrain = b->worker ? &b->raster.copy : &b->terrain;
}

bool prowl_fog_fit(ProwlFog *fog) {
    if (!fog->must_fit) return true;
    ProwlFogPlan plan = {fog->definition, fog->lattice, fog->floors.bands, fog->eye_height, true, fog};
    prowl_add_floors(&plan.bands, &fog->floors, fog->eye_height);
    bool is_clipped = false;
    plan.has_default_cells = fog->has_default_cells;
    plan.definition.cell_size = wanted_cell_size(fog);
    ProwlCellBox cells = wanted_cells(fog, plan.definition.cell_size, plan.bands.count, &is_clipped);
    plan.lattice.x = cells.left / PROWL_FOG_TILE;
    plan.lattice.y = cells.top / PROWL_FOG_TILE;
    plan.definition.width = cells.right - cells.left;
    plan.definition.height = cells.bottom - cells.top;
    bool stays = plan.definition.cell_size == fog->definition.cell_size && plan.lattice.x == fog->lattice.x &&
                 plan.lattice.y == fog->lattice.y && fog->floors.gap_count == 0 &&
                 plan.definition.width == fog->definition.width && plan.definition.height == fog->definition.height &&
                 prowl_zone_is_uneven(fog->definition.zone) == (fog->floors.grounds != NULL);
    if (!stays) {
        if (prowl_fog_settle(fog) != PROWL_OK) return false;
        ProwlFog *grown = prowl_fog_build(&plan);
        bool is_whole = grown && copy_teams(fog, grown) && copy_edits(fog, grown) &&
                        prowl_array_reserve(&grown->stored, (int64_t)grown->stored.count + fog->stored.count);
        if (is_whole) {
            grown->team_limit = fog->team_limit;
            hand_over(fog, grown);
            exchange(fog, grown);
        }
        prowl_fog_destroy(grown);
        if (!is_whole) return false;
    }
    fog->must_fit = is_clipped;
    return true;
}
