// Loading a fog's settings and terrain, and tying them to a zone or a grid as that is now.
#include "base/error.h"
#include "fog/save.h"
#include "nav/mesh/zone.h"

#include <float.h>

#define LARGEST PROWL_MAX_COORDINATE

enum { OPAQUE, FOLLOWED, FORCED, CLEARED, SAVED_PLANES };

static void read_plane(ProwlFogLoader *loader, uint64_t *plane, const uint64_t *base, bool is_optional) {
    const ProwlFog *fog = loader->fog;
    prowl_read_bits(&loader->reader, prowl_saved_bits(fog, &fog->terrain.extent, 0, plane, base), is_optional);
}

// Version 1 does not say which heights the game set. Any that stands well over the zone's ground must be one.
static bool was_raised(const ProwlFog *fog, int32_t x, int32_t y, float height) {
    if (prowl_frame_dimensions(fog->definition.frame) == 2) return height != 0;
    for (int floor = 0; floor < fog->floors.bands.count; floor++) {
        if (!(height > prowl_fog_target(fog, (ProwlFogCell){x, y, floor}).height)) return false;
    }
    return !prowl_bit_at(&fog->floors.stack, fog->floors.solid, x, y);
}

static bool read_heights(ProwlFogLoader *loader) {
    ProwlFog *fog = loader->fog;
    ProwlTerrain *terrain = &fog->terrain;
    int32_t width = terrain->extent.width;
    int32_t count = width * terrain->extent.height;
    for (int32_t at = 0; at < count && !loader->reader.failed;) {
        int32_t last = at + 1 + (int32_t)prowl_take_varint(&loader->reader, (uint64_t)(count - at - 1));
        float height = prowl_take_float(&loader->reader, (float)(-2 * LARGEST), (float)(2 * LARGEST));
        for (; at < last; at++) {
            int32_t x = at % width, y = at / width;
            if (fog->is_from_zone && loader->version == 1) {
                prowl_put_bit(&terrain->extent, fog->planes[PROWL_RAISED], x, y, was_raised(fog, x, y, height));
            }
            if (fog->is_from_zone && !prowl_bit_at(&terrain->extent, fog->planes[PROWL_RAISED], x, y)) continue;
            if (!prowl_terrain_add_heights(terrain)) return false;
            prowl_terrain_put(terrain, x, y, (ProwlTerrainCell){height, prowl_terrain_is_opaque(terrain, x, y)});
            fog->is_edited = true;
        }
    }
    return true;
}

// Where the zone or the grid has changed since the save, it has the last word. Version 1 read zones in another way, so
// a difference from that says nothing.
static void merge_terrain(const ProwlFogLoader *loader, uint64_t *const *saved) {
    ProwlFog *fog = loader->fog;
    ProwlTerrain *terrain = &fog->terrain;
    uint64_t any_opaque = 0, any_cleared = 0;
    for (int32_t x = 0; x < terrain->extent.width; x += 64) {
        for (int32_t y = 0; y < terrain->extent.height; y++) {
            ptrdiff_t word = prowl_word_at(&terrain->extent, x, y);
            uint64_t *followed = &fog->planes[PROWL_FOLLOWED][word];
            uint64_t opaque = saved[OPAQUE][word], was = saved[FOLLOWED][word];
            uint64_t forced = loader->version == 1 ? opaque & ~was : saved[FORCED][word];
            uint64_t cleared = loader->version == 1 ? was & ~opaque : saved[CLEARED][word];
            fog->had_saved_edits |= (forced | cleared) != 0;
            if (!fog->definition.grid) *followed = was;
            uint64_t changed = *followed ^ was;
            if (fog->is_from_zone && loader->version > 1)
                changed = was ^ fog->floors.solid[prowl_word_at(&fog->floors.stack, x, y)];
            terrain->opaque[word] = fog->is_from_zone ? forced & ~changed : (opaque & ~changed) | (*followed & changed);
            fog->planes[PROWL_CLEARED][word] = (cleared & ~changed) | (fog->is_from_zone ? 0 : changed & was);
            any_opaque |= terrain->opaque[word];
            any_cleared |= fog->planes[PROWL_CLEARED][word];
        }
    }
    terrain->has_opaque = any_opaque != 0;
    fog->has_cleared = any_cleared != 0;
    fog->is_edited = terrain->has_opaque || fog->has_cleared;
}

static ProwlStatus read_terrain(ProwlFogLoader *loader, uint64_t parts) {
    ProwlFog *fog = loader->fog;
    size_t words = prowl_plane_words(&fog->terrain.extent);
    uint64_t *room = (uint64_t *)prowl_allocate_zeroed(SAVED_PLANES * words, sizeof *room);
    if (!room) return prowl_out_of_memory(loader->error);
    uint64_t *saved[SAVED_PLANES] = {room, room + words, room + 2 * words, room + 3 * words};
    read_plane(loader, saved[OPAQUE], NULL, false);
    read_plane(loader, saved[FOLLOWED], saved[OPAQUE], true);
    if (fog->has_walls) {
        read_plane(loader, fog->planes[PROWL_LEFT_WALLS], NULL, true);
        read_plane(loader, fog->planes[PROWL_TOP_WALLS], NULL, true);
    }
    if (fog->has_walls && loader->version > 1) {
        read_plane(loader, fog->planes[PROWL_RAISED], NULL, true);
        read_plane(loader, saved[FORCED], NULL, true);
    }
    if (loader->version > 1) read_plane(loader, saved[CLEARED], NULL, true);
    merge_terrain(loader, saved);
    prowl_free(room);
    if ((parts & PROWL_SAVED_HEIGHTS) && !read_heights(loader)) return prowl_out_of_memory(loader->error);
    if (fog->is_edited) prowl_fog_dirty_all(fog);
    return loader->reader.failed ? prowl_fog_is_damaged(loader, "terrain") : PROWL_OK;
}

static ProwlFogDefinition read_definition(ProwlReader *reader) {
    ProwlFogDefinition definition = prowl_fog_defaults();
    definition.frame = (ProwlFrame)prowl_take_varint(reader, PROWL_FRAME_Z_UP);
    definition.width = (int32_t)prowl_take_varint(reader, PROWL_MAX_FOG_SIDE);
    definition.height = (int32_t)prowl_take_varint(reader, PROWL_MAX_FOG_SIDE);
    definition.origin.x = prowl_take_double(reader, -2 * LARGEST, 2 * LARGEST);
    definition.origin.y = prowl_take_double(reader, -2 * LARGEST, 2 * LARGEST);
    definition.cell_size = prowl_take_double(reader, DBL_MIN, LARGEST);
    definition.mode = (ProwlSightMode)prowl_take_varint(reader, PROWL_SIGHT_ACCURATE);
    definition.fade = prowl_take_double(reader, 0, LARGEST);
    for (int i = 0; i < 4; i++) definition.color[i] = (uint8_t)prowl_take_fixed(reader, 1);
    int32_t cells = definition.width * definition.height;
    reader->failed |= cells == 0 || cells > PROWL_MAX_FOG_CELLS;
    return definition;
}

// Gives the height of level ground.
static double read_zone_settings(ProwlReader *reader, ProwlFogPlan *plan) {
    plan->lattice.x = prowl_take_lattice_tile(reader);
    plan->lattice.y = prowl_take_lattice_tile(reader);
    plan->definition.margin = prowl_take_double(reader, 0, LARGEST);
    plan->definition.wall_depth = prowl_take_double(reader, 0, LARGEST);
    double level = prowl_take_double(reader, -LARGEST, LARGEST);
    ProwlFloorBands *bands = &plan->bands;
    bands->count = 1 + (int)prowl_take_varint(reader, PROWL_MAX_FLOORS - 1);
    for (int floor = 0; floor + 1 < bands->count; floor++) {
        bands->tops[floor] = prowl_take_float(reader, nextafterf(prowl_band_bottom(bands, floor), INFINITY), FLT_MAX);
    }
    ProwlFogExtent extent = prowl_extent(plan->definition.width, plan->definition.height);
    reader->failed |= bands->count * prowl_tile_count(&extent) > PROWL_MAX_FOG_TILES;
    return level;
}

// Whether the fog could have been made from what it is to follow. Ground that changes may be anywhere by now.
static bool fits(const ProwlFogLoader *loader, ProwlFogPlan *plan, uint64_t parts) {
    const ProwlFogTies *ties = loader->ties;
    ProwlFogDefinition *saved = &plan->definition;
    if (ties->grid && plan->has_walls) return false;
    if (ties->zone && !plan->has_walls && !ties->grid) {
        return (parts & PROWL_SAVED_ZONE) || (ties->replaces && !ties->replaces->has_walls);
    }
    if (saved->zone && ((parts & PROWL_SAVED_GROWN) || saved->zone->base.revision > 0))
        return saved->zone->frame == saved->frame;
    ProwlFogPlan fresh;
    // In version 1 a zone's margin shows only in how far the saved origin is from the ground.
    if (saved->zone && loader->version == 1 && prowl_fog_lay_out(saved, &fresh, NULL) == PROWL_OK) {
        saved->margin = prowl_max(fresh.definition.origin.x - saved->origin.x, 0);
    }
    if (prowl_fog_lay_out(saved, &fresh, NULL) != PROWL_OK) return false;
    const ProwlFogDefinition *made = &fresh.definition;
    saved->wall_depth = made->wall_depth;
    double slack = 1e-3 * saved->cell_size; // a zone may have been saved with rounded numbers
    return saved->frame == made->frame && saved->width == made->width && saved->height == made->height &&
           saved->cell_size == made->cell_size && prowl_distance(saved->origin, made->origin) <= slack;
}

ProwlStatus prowl_fog_load_terrain(ProwlFogLoader *loader) {
    ProwlReader *reader = &loader->reader;
    const ProwlFogTies *ties = loader->ties;
    ProwlFogPlan plan = {read_definition(reader), {{0, 0}}, {1}};
    ProwlFogDefinition *saved = &plan.definition;
    uint64_t parts =
        prowl_take_varint(reader, loader->version == 1 ? PROWL_SAVED_ZONE - 1 : 2 * PROWL_SAVED_DEFAULT_CELLS - 1);
    plan.lattice.anchor = saved->origin;
    plan.has_walls = parts & PROWL_SAVED_WALLS;
    plan.has_default_cells = parts & PROWL_SAVED_DEFAULT_CELLS;
    plan.eye_height = prowl_take_double(reader, 0, PROWL_EYE_HEIGHT_IN_RADII * LARGEST);
    plan.source = ties->replaces;
    double clock = prowl_take_double(reader, 0, LARGEST);
    double level = plan.has_walls && loader->version > 1 ? read_zone_settings(reader, &plan) : 0;
    if (!prowl_has_rows(reader, saved->height)) return prowl_fog_is_damaged(loader, "settings");
    loader->bands = plan.bands;
    saved->zone = plan.has_walls ? ties->zone : NULL;
    saved->grid = ties->grid;
    saved->async = ties->async;
    saved->threads = ties->threads;
    if (ties->zone && !prowl_zone_scene(ties->zone)) return prowl_out_of_memory(loader->error);
    if (!fits(loader, &plan, parts)) {
        return prowl_fail(loader->error, PROWL_BAD_DATA, "the saved fog, of %d by %d cells, was not made from this %s",
                          (int)saved->width, (int)saved->height, ties->grid ? "grid" : "zone");
    }
    if (ties->replaces && ties->replaces->definition.frame != saved->frame) {
        return prowl_fail(loader->error, PROWL_BAD_DATA, "the saved fog has other axes than this one");
    }
    ProwlFog *fog = loader->fog = prowl_fog_build(&plan);
    if (!fog || (ties->zone && prowl_fog_set_zone(fog, ties->zone, NULL) != PROWL_OK))
        return prowl_out_of_memory(loader->error);
    fog->clock = clock;
    fog->has_grown = (parts & PROWL_SAVED_GROWN) || (saved->zone && saved->zone->base.revision > 0);
    fog->must_fit = fog->has_grown && fog->is_from_zone;
    if (!fog->is_from_zone) fog->floors.level = level;
    return read_terrain(loader, parts);
}
