// Saving a fog. Two fogs that were given the same calls save the same bytes, whatever their threads.
#include "fog/save.h"

enum { BLOCK = 8 };

static bool is_parted(const ProwlFog *fog, ProwlFogCell cell, int32_t x, int32_t y) {
    const ProwlFloors *floors = &fog->floors;
    if (x < 0 || y < 0 || prowl_bit_at(&floors->stack, floors->solid, x, y) ||
        prowl_bit_at(&floors->stack, floors->solid, cell.column, cell.row)) {
        return false;
    }
    ProwlPoint from = prowl_fog_target(fog, cell), to = prowl_fog_target(fog, (ProwlFogCell){x, y});
    from.height = to.height = prowl_max(from.height, to.height); // a step is for the heights to deal with
    ProwlRayHit hit;
    return prowl_scene_cast(fog->scene, from, to, &hit);
}

static void find_thin_walls_in(ProwlFog *fog, ProwlCellBox block) {
    const ProwlFogExtent *extent = &fog->terrain.extent;
    ProwlCellBox ring = prowl_patch_within(extent, prowl_patch_grown(block, 1));
    double low = INFINITY, high = -INFINITY;
    for (int32_t y = ring.top; y < ring.bottom; y++) {
        for (int32_t x = ring.left; x < ring.right; x++) {
            if (prowl_bit_at(&fog->floors.stack, fog->floors.solid, x, y)) continue;
            low = prowl_min(prowl_fog_target(fog, (ProwlFogCell){x, y}).height, low);
            high = prowl_max(prowl_fog_target(fog, (ProwlFogCell){x, y}).height, high);
        }
    }
    bool is_empty = low > high || prowl_scene_is_empty(fog->scene, prowl_fog_patch_bounds(fog, ring), low, high);
    for (ProwlFogCell cell = {0, block.top}; cell.row < block.bottom; cell.row++) {
        for (cell.column = block.left; cell.column < block.right; cell.column++) {
            int32_t x = cell.column, y = cell.row;
            prowl_put_bit(extent, fog->planes[PROWL_LEFT_WALLS], x, y, !is_empty && is_parted(fog, cell, x - 1, y));
            prowl_put_bit(extent, fog->planes[PROWL_TOP_WALLS], x, y, !is_empty && is_parted(fog, cell, x, y - 1));
        }
    }
}

// A save holds the zone's first floor as cells and thin walls, for a fog that is loaded without the zone.
static void copy_zone_to_planes(ProwlFog *fog, bool with_walls) {
    const ProwlFogExtent *extent = &fog->terrain.extent;
    prowl_copy_bits((ProwlPlaneRows){&fog->floors.stack, fog->floors.solid, 0},
                    (ProwlPlaneRows){extent, fog->planes[PROWL_FOLLOWED], 0},
                    (ProwlCellBox){0, 0, extent->width, extent->height}, (ProwlFogCell){0, 0});
    if (!with_walls) return;
    for (int32_t y = 0; y < extent->height; y += BLOCK) {
        for (int32_t x = 0; x < extent->width; x += BLOCK) {
            if (prowl_has_tile(&fog->walls_found, prowl_tile_at(extent, x, y))) continue;
            find_thin_walls_in(fog, prowl_patch_within(extent, (ProwlCellBox){x, y, x + BLOCK, y + BLOCK}));
        }
    }
    prowl_add_all_tiles(extent, &fog->walls_found);
}

static void write_plane(ProwlWriter *writer, const ProwlFog *fog, uint64_t *plane, const uint64_t *base,
                        bool is_optional) {
    prowl_write_bits(writer, prowl_saved_bits(fog, &fog->terrain.extent, 0, plane, base), is_optional);
}

static bool has_heights(const ProwlFog *fog) { return fog->terrain.heights || fog->floors.grounds; }

static void write_heights(ProwlWriter *writer, const ProwlFog *fog) {
    float height = (float)prowl_fog_to_world(fog, (ProwlFogCell){0, 0}).height;
    uint64_t run = 0;
    for (int32_t y = 0; y < fog->definition.height; y++) {
        for (int32_t x = 0; x < fog->definition.width; x++, run++) {
            float next = (float)prowl_fog_to_world(fog, (ProwlFogCell){x, y}).height;
            if (next == height) continue;
            prowl_write_varint(writer, run - 1);
            prowl_write_float(writer, height);
            height = next;
            run = 0;
        }
    }
    prowl_write_varint(writer, run - 1);
    prowl_write_float(writer, height);
}

static void write_settings(ProwlWriter *writer, const ProwlFog *fog) {
    const ProwlFogDefinition *definition = &fog->definition;
    prowl_write_varint(writer, definition->frame);
    prowl_write_varint(writer, (uint64_t)definition->width);
    prowl_write_varint(writer, (uint64_t)definition->height);
    prowl_write_double(writer, fog->lattice.anchor.x);
    prowl_write_double(writer, fog->lattice.anchor.y);
    prowl_write_double(writer, definition->cell_size);
    prowl_write_varint(writer, definition->mode);
    prowl_write_double(writer, definition->fade);
    prowl_write_bytes(writer, definition->color, sizeof definition->color);
    prowl_write_varint(
        writer, (uint64_t)((fog->has_walls ? PROWL_SAVED_WALLS : 0) | (has_heights(fog) ? PROWL_SAVED_HEIGHTS : 0) |
                           (definition->zone ? PROWL_SAVED_ZONE : 0) | (fog->has_grown ? PROWL_SAVED_GROWN : 0) |
                           (fog->has_default_cells ? PROWL_SAVED_DEFAULT_CELLS : 0)));
    prowl_write_double(writer, fog->eye_height);
    prowl_write_double(writer, fog->clock);
    if (!fog->has_walls) return;
    prowl_write_varint(writer, (uint32_t)(fog->lattice.x + PROWL_FARTHEST_TILE));
    prowl_write_varint(writer, (uint32_t)(fog->lattice.y + PROWL_FARTHEST_TILE));
    prowl_write_double(writer, definition->margin);
    prowl_write_double(writer, definition->wall_depth);
    prowl_write_double(writer, fog->floors.level);
    prowl_write_varint(writer, (uint64_t)fog->floors.bands.count - 1);
    for (int floor = 0; floor + 1 < fog->floors.bands.count; floor++)
        prowl_write_float(writer, fog->floors.bands.tops[floor]);
}

static void write_terrain(ProwlWriter *writer, const ProwlFog *fog, bool with_walls) {
    const ProwlTerrain *terrain = &fog->terrain;
    uint64_t *followed = fog->planes[PROWL_FOLLOWED];
    uint64_t *scratch = prowl_new_plane(&terrain->extent);
    writer->failed |= !scratch;
    if (!scratch) return;
    size_t words = prowl_plane_words(&terrain->extent);
    for (size_t i = 0; i < words; i++) {
        scratch[i] = terrain->opaque[i] | (fog->is_from_zone ? followed[i] & ~fog->planes[PROWL_CLEARED][i] : 0);
    }
    write_plane(writer, fog, scratch, NULL, false);
    write_plane(writer, fog, followed, scratch, true);
    if (fog->has_walls) {
        uint64_t *left = fog->planes[PROWL_LEFT_WALLS], *top = fog->planes[PROWL_TOP_WALLS];
        write_plane(writer, fog, left, with_walls ? NULL : left, true); // against itself, a plane is empty
        write_plane(writer, fog, top, with_walls ? NULL : top, true);
        write_plane(writer, fog, fog->planes[PROWL_RAISED], NULL, true);
        for (size_t i = 0; i < words; i++)
            scratch[i] = terrain->opaque[i] & (fog->is_from_zone ? ~(uint64_t)0 : ~followed[i]);
        write_plane(writer, fog, scratch, NULL, true);
    }
    write_plane(writer, fog, fog->planes[PROWL_CLEARED], NULL, true);
    prowl_free(scratch);
    if (has_heights(fog)) write_heights(writer, fog);
}

static void write_teams(ProwlWriter *writer, const ProwlFog *fog) {
    const ProwlFogExtent *stack = &fog->floors.stack;
    prowl_write_varint(writer, fog->used);
    for (ProwlTeams left = fog->used; left; left &= left - 1) {
        const ProwlFogTeam *team = fog->teams[prowl_first_bit(left)];
        const ProwlTeamPlanes *planes = &team->planes;
        prowl_write_varint(writer, team->sources);
        for (int floor = 0; floor < fog->floors.bands.count; floor++) {
            prowl_write_bits(writer, prowl_saved_bits(fog, stack, floor, planes->explored, NULL), false);
            prowl_write_bits(writer, prowl_saved_bits(fog, stack, floor, planes->visible, NULL), true);
            prowl_write_bits(writer, prowl_saved_bits(fog, stack, floor, planes->previous, planes->visible), true);
        }
    }
    prowl_write_varint(writer, (uint64_t)fog->stored.count);
    for (int32_t i = 0; i < fog->stored.count; i++) {
        const ProwlStoredTile *tile = &fog->stored.items[i];
        prowl_write_varint(writer, (uint32_t)(tile->x + PROWL_FARTHEST_TILE));
        prowl_write_varint(writer, (uint32_t)(tile->y + PROWL_FARTHEST_TILE));
        prowl_write_varint(writer, (uint64_t)tile->team);
        prowl_write_float(writer, tile->low);
        prowl_write_float(writer, tile->high);
        prowl_write_bytes(writer, tile->bytes, tile->size);
    }
}

static void write_point(ProwlWriter *writer, const ProwlFog *fog, ProwlPoint point) {
    prowl_write_double(writer, point.x);
    prowl_write_double(writer, point.y);
    if (prowl_frame_dimensions(fog->definition.frame) == 3) prowl_write_double(writer, point.height);
}

static void write_stalker(ProwlWriter *writer, const ProwlFog *fog, const ProwlFogMember *member) {
    prowl_write_double(writer, member->settings.radius);
    prowl_write_double(writer, member->settings.linger);
    prowl_write_double(writer, member->settings.height);
    prowl_write_varint(writer, member->shown_to);
    prowl_write_varint(writer, member->known_to);
    prowl_write_varint(writer, member->reveals);
    for (ProwlTeams left = member->known_to | member->reveals; left; left &= left - 1) {
        ProwlTeamSighting sighting = prowl_fog_sighting(fog, member->handle.slot, prowl_first_bit(left));
        write_point(writer, fog, sighting.place);
        prowl_write_double(writer, sighting.seen_at);
        prowl_write_double(writer, sighting.lingers_until);
        prowl_write_double(writer, sighting.forced_until);
        prowl_write_double(writer, sighting.reveal);
    }
}

static void write_member(ProwlWriter *writer, const ProwlFog *fog, const ProwlFogMember *member) {
    const ProwlFogSettings *settings = prowl_fog_settings(fog, member->handle);
    const ProwlCarrier *carrier = &settings->carrier;
    ProwlId carrier_id = carrier->type ? carrier->type->id(carrier->owner, carrier->handle) : (ProwlId){PROWL_ID_NONE};
    prowl_write_varint(writer, prowl_is_stalker(member) ? PROWL_SAVED_STALKER : PROWL_SAVED_EXPLORER);
    prowl_write_id(writer, prowl_roster_member(&fog->roster, member->handle)->id);
    prowl_write_id(writer, carrier_id);
    prowl_write_varint(writer, settings->absent || (carrier->type && carrier_id.kind == PROWL_ID_NONE));
    prowl_write_varint(writer, (uint64_t)settings->team);
    write_point(writer, fog, settings->position);
    if (prowl_is_stalker(member)) {
        write_stalker(writer, fog, member);
        return;
    }
    prowl_write_varint(writer, settings->sight.mode);
    prowl_write_double(writer, settings->sight.radius);
    prowl_write_double(writer, settings->sight.angle);
    prowl_write_double(writer, settings->sight.heading);
    prowl_write_double(writer, settings->sight.height);
}

static void write_members(ProwlWriter *writer, const ProwlFog *fog) {
    int32_t slots = fog->members.count;
    while (slots > 0 && fog->members.items[slots - 1].handle.generation == 0) slots--;
    prowl_write_varint(writer, (uint64_t)fog->roster.last_number);
    prowl_write_varint(writer, (uint64_t)slots);
    for (int32_t slot = 0; slot < slots; slot++) {
        const ProwlFogMember *member = &fog->members.items[slot];
        if (member->handle.generation == 0) {
            prowl_write_varint(writer, PROWL_SAVED_FREE_SLOT);
        } else {
            write_member(writer, fog, member);
        }
    }
}

// Only the events that the next update is still to give.
static void write_events(ProwlWriter *writer, const ProwlFog *fog) {
    for (int32_t i = prowl_most(fog->events_read, fog->events_due); i < fog->events.count; i++) {
        const ProwlFogEvent *event = &fog->events.items[i];
        if (!prowl_roster_member(&fog->roster, event->stalker)) continue;
        prowl_write_varint(writer, (uint64_t)event->stalker.slot + 1);
        prowl_write_varint(writer, (uint64_t)event->team * 2 + event->revealed);
    }
    prowl_write_varint(writer, 0);
}

ProwlStatus prowl_fog_encode(ProwlFog *fog, bool with_walls, ProwlBytes *bytes) {
    ProwlStatus status = prowl_fog_settle(fog);
    if (status != PROWL_OK) return status;
    if (!prowl_fog_follow(fog)) return PROWL_OUT_OF_MEMORY;
    if (fog->is_from_zone) copy_zone_to_planes(fog, with_walls);
    ProwlWriter writer = {0};
    prowl_begin_save(&writer, PROWL_FOG_LETTERS, PROWL_FOG_VERSION);
    write_settings(&writer, fog);
    write_terrain(&writer, fog, with_walls || !fog->is_from_zone);
    write_teams(&writer, fog);
    write_members(&writer, fog);
    write_events(&writer, fog);
    return prowl_seal_save(&writer, bytes);
}
