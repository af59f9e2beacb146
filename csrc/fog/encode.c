// Saving a fog. Two fogs that were given the same calls save the same bytes, whatever their threads.
#include "fog/save.h"

// The borders in a row where it starts or stops differing from the row before. `base` may be NULL.
static uint64_t flips_at(const ProwlExtent *extent, const uint64_t *plane, const uint64_t *base, int32_t x, int32_t y,
                         uint64_t *carry) {
    ptrdiff_t word = prowl_word_at(extent, x, y);
    uint64_t change = plane[word] ^ (base ? base[word] : 0);
    if (y > 0) change ^= plane[word - 1] ^ (base ? base[word - 1] : 0);
    uint64_t flips = change ^ (change << 1 | *carry);
    *carry = change >> 63;
    return flips & prowl_bits_below(extent->width - x);
}

// Writes how a plane differs from `base`: for each row, the gap to each flip, and then a zero.
static void write_plane(ProwlWriter *writer, const ProwlExtent *extent, const uint64_t *plane, const uint64_t *base) {
    for (int32_t y = 0; y < extent->height; y++) {
        uint64_t carry = 0;
        int32_t last = -1;
        for (int32_t x = 0; x < extent->width; x += 64) {
            for (uint64_t flips = flips_at(extent, plane, base, x, y, &carry); flips; flips &= flips - 1) {
                prowl_write_varint(writer, (uint64_t)(x + prowl_first_bit(flips) - last));
                last = x + prowl_first_bit(flips);
            }
        }
        prowl_write_varint(writer, 0);
    }
}

// Most planes are often the same as their base, and are then one byte.
static void write_optional_plane(ProwlWriter *writer, const ProwlExtent *extent, const uint64_t *plane,
                                 const uint64_t *base) {
    uint64_t differences = 0;
    for (int32_t x = 0; x < extent->width; x += 64) {
        ptrdiff_t first = prowl_word_at(extent, x, 0);
        for (ptrdiff_t word = first; word < first + extent->height; word++) {
            differences |= (plane[word] ^ (base ? base[word] : 0)) & prowl_bits_below(extent->width - x);
        }
    }
    prowl_write_varint(writer, differences != 0);
    if (differences) write_plane(writer, extent, plane, base);
}

static void write_heights(ProwlWriter *writer, const ProwlTerrain *terrain) {
    int32_t count = terrain->extent.width * terrain->extent.height;
    for (int32_t first = 0, last = 0; first < count; first = last) {
        while (last < count && terrain->heights[last] == terrain->heights[first]) last++;
        prowl_write_varint(writer, (uint64_t)(last - first - 1));
        prowl_write_float(writer, terrain->heights[first]);
    }
}

static void write_settings_and_terrain(ProwlWriter *writer, const ProwlFog *fog) {
    const ProwlFogDefinition *definition = &fog->definition;
    const ProwlTerrain *terrain = &fog->terrain;
    prowl_write_varint(writer, definition->frame);
    prowl_write_varint(writer, (uint64_t)definition->width);
    prowl_write_varint(writer, (uint64_t)definition->height);
    prowl_write_double(writer, definition->origin.x);
    prowl_write_double(writer, definition->origin.y);
    prowl_write_double(writer, definition->cell_size);
    prowl_write_varint(writer, definition->mode);
    prowl_write_double(writer, definition->fade);
    prowl_write_bytes(writer, definition->color, sizeof definition->color);
    prowl_write_varint(writer,
                       (terrain->left_walls ? PROWL_SAVED_WALLS : 0) | (terrain->heights ? PROWL_SAVED_HEIGHTS : 0));
    prowl_write_double(writer, fog->eye_height);
    prowl_write_double(writer, fog->clock);
    write_plane(writer, &terrain->extent, terrain->opaque, NULL);
    write_optional_plane(writer, &terrain->extent, fog->followed, terrain->opaque);
    if (terrain->left_walls) {
        write_optional_plane(writer, &terrain->extent, terrain->left_walls, NULL);
        write_optional_plane(writer, &terrain->extent, terrain->top_walls, NULL);
    }
    if (terrain->heights) write_heights(writer, terrain);
}

static void write_teams(ProwlWriter *writer, const ProwlFog *fog) {
    const ProwlExtent *extent = &fog->terrain.extent;
    prowl_write_varint(writer, fog->used);
    for (ProwlTeams left = fog->used; left; left &= left - 1) {
        const ProwlTeam *team = fog->teams[prowl_first_bit(left)];
        prowl_write_varint(writer, team->sources);
        write_plane(writer, extent, team->layers.explored, NULL);
        write_optional_plane(writer, extent, team->layers.visible, NULL);
        write_optional_plane(writer, extent, team->layers.previous, team->layers.visible);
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
    prowl_write_varint(writer, member->shown_to);
    prowl_write_varint(writer, member->known_to);
    prowl_write_varint(writer, member->flares);
    for (ProwlTeams left = member->known_to | member->flares; left; left &= left - 1) {
        const ProwlSighting *sighting = &member->sightings[prowl_first_bit(left)];
        write_point(writer, fog, sighting->place);
        prowl_write_double(writer, sighting->seen_at);
        prowl_write_double(writer, sighting->lingers_until);
        prowl_write_double(writer, sighting->forced_until);
        prowl_write_double(writer, sighting->flare);
    }
}

static void write_member(ProwlWriter *writer, const ProwlFog *fog, const ProwlFogMember *member) {
    const ProwlFogSettings *settings = &member->settings;
    const ProwlCarrier *carrier = &settings->carrier;
    ProwlId carrier_id = carrier->type ? carrier->type->id(carrier->owner, carrier->handle) : (ProwlId){0};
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

ProwlStatus prowl_fog_encode(ProwlFog *fog, ProwlBytes *bytes) {
    ProwlStatus status = prowl_fog_settle(fog);
    if (status != PROWL_OK) return status;
    prowl_fog_follow(fog);
    ProwlWriter writer = {0};
    prowl_begin_save(&writer, PROWL_FOG_LETTERS, PROWL_FOG_VERSION);
    write_settings_and_terrain(&writer, fog);
    write_teams(&writer, fog);
    write_members(&writer, fog);
    write_events(&writer, fog);
    return prowl_seal_save(&writer, bytes);
}
