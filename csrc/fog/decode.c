// Loading a fog. Every row of a plane that costs memory takes at least a byte, and that is checked before allocating.
#include "base/error.h"
#include "base/vector.h"
#include "fog/save.h"

#include <float.h>
#include <string.h>

#define LARGEST PROWL_MAX_COORDINATE

typedef struct {
    ProwlReader reader;
    const ProwlFogTies *ties;
    ProwlFog *fog;
    ProwlError *error;
} Loader;

static ProwlStatus damaged(const Loader *loader, const char *part) {
    return prowl_fail(loader->error, PROWL_BAD_DATA, "the saved fog is damaged in its %s", part);
}

static bool has_rows(ProwlReader *reader, int32_t rows) {
    reader->failed |= reader->left < (size_t)rows;
    return !reader->failed;
}

// Fills a plane from how it differs from `base`, which may be NULL.
static void read_plane(ProwlReader *reader, const ProwlExtent *extent, uint64_t *plane, const uint64_t *base,
                       bool is_optional) {
    bool is_written = !is_optional || prowl_take_varint(reader, 1);
    uint64_t row[PROWL_MAX_FOG_SIDE / 64] = {0};
    for (int32_t y = 0; y < extent->height && !reader->failed; y++) {
        uint64_t flips[PROWL_MAX_FOG_SIDE / 64] = {0};
        for (int32_t x = -1; is_written;) {
            int32_t gap = (int32_t)prowl_take_varint(reader, (uint64_t)(extent->width - 1 - x));
            if (gap == 0) break;
            x += gap;
            flips[x >> 6] ^= ~prowl_bits_below(x & 63);
        }
        uint64_t carry = 0;
        for (int32_t x = 0; x < extent->width; x += 64) {
            uint64_t change = flips[x >> 6] ^ carry;
            carry = 0 - (change >> 63);
            row[x >> 6] ^= change & prowl_bits_below(extent->width - x);
            ptrdiff_t word = prowl_word_at(extent, x, y);
            plane[word] = row[x >> 6] ^ (base ? base[word] : 0);
        }
    }
}

static void read_heights(ProwlReader *reader, ProwlTerrain *terrain) {
    int32_t width = terrain->extent.width;
    int32_t count = width * terrain->extent.height;
    for (int32_t at = 0; at < count && !reader->failed;) {
        int32_t last = at + 1 + (int32_t)prowl_take_varint(reader, (uint64_t)(count - at - 1));
        float height = prowl_take_float(reader, (float)(-2 * LARGEST), (float)(2 * LARGEST));
        for (; at < last; at++) {
            ProwlTerrainCell cell = prowl_terrain_cell(terrain, at % width, at / width);
            cell.height = height;
            prowl_terrain_put(terrain, at % width, at / width, cell);
        }
    }
}

// Where the zone or the grid has changed since the save, it has the last word.
static void merge_terrain(ProwlFog *fog, const ProwlTerrain *saved, const uint64_t *followed) {
    bool follows = fog->definition.zone || fog->definition.grid;
    for (size_t word = 0; word < prowl_plane_words(&saved->extent); word++) {
        if (!follows) fog->followed[word] = followed[word];
        uint64_t changed = fog->followed[word] ^ followed[word];
        fog->terrain.opaque[word] = (saved->opaque[word] & ~changed) | (fog->followed[word] & changed);
        if (follows || !saved->left_walls || !saved->top_walls) continue;
        fog->terrain.left_walls[word] = saved->left_walls[word];
        fog->terrain.top_walls[word] = saved->top_walls[word];
    }
    prowl_fog_damage_all(fog);
}

static ProwlStatus read_terrain(Loader *loader, uint64_t parts) {
    ProwlReader *reader = &loader->reader;
    ProwlFog *fog = loader->fog;
    const ProwlExtent *extent = &fog->terrain.extent;
    ProwlTerrain saved;
    uint64_t *followed = prowl_new_plane(extent);
    bool has_room = prowl_terrain_start(&saved, *extent, parts & PROWL_SAVED_WALLS) && followed;
    if (has_room) {
        read_plane(reader, extent, saved.opaque, NULL, false);
        read_plane(reader, extent, followed, saved.opaque, true);
        if (saved.left_walls) read_plane(reader, extent, saved.left_walls, NULL, true);
        if (saved.top_walls) read_plane(reader, extent, saved.top_walls, NULL, true);
        merge_terrain(fog, &saved, followed);
    }
    prowl_terrain_free(&saved);
    prowl_free(followed);
    if (has_room && !reader->failed && (parts & PROWL_SAVED_HEIGHTS)) {
        has_room = prowl_terrain_add_heights(&fog->terrain);
        if (has_room) read_heights(reader, &fog->terrain);
    }
    if (!has_room) return prowl_out_of_memory(loader->error);
    return reader->failed ? damaged(loader, "terrain") : PROWL_OK;
}

static ProwlFogDefinition read_definition(ProwlReader *reader) {
    ProwlFogDefinition definition = prowl_fog_defaults();
    definition.frame = (ProwlFrame)prowl_take_varint(reader, PROWL_FRAME_Z_UP);
    definition.width = (int32_t)prowl_take_varint(reader, PROWL_MAX_FOG_SIDE);
    definition.height = (int32_t)prowl_take_varint(reader, PROWL_MAX_FOG_SIDE);
    definition.origin.x = prowl_take_double(reader, -2 * LARGEST, 2 * LARGEST);
    definition.origin.y = prowl_take_double(reader, -2 * LARGEST, 2 * LARGEST);
    definition.cell_size = prowl_take_double(reader, DBL_TRUE_MIN, LARGEST);
    definition.mode = (ProwlSightMode)prowl_take_varint(reader, PROWL_SIGHT_ACCURATE);
    definition.fade = prowl_take_double(reader, 0, LARGEST);
    for (int i = 0; i < 4; i++) definition.color[i] = (uint8_t)prowl_take_fixed(reader, 1);
    int32_t cells = definition.width * definition.height;
    reader->failed |= cells == 0 || cells > PROWL_MAX_FOG_CELLS;
    return definition;
}

static bool lie_alike(const ProwlFogDefinition *a, const ProwlFogDefinition *b) {
    double slack = 1e-3 * a->cell_size; // a zone may have been saved with rounded numbers
    return a->frame == b->frame && a->width == b->width && a->height == b->height && a->cell_size == b->cell_size &&
           prowl_distance(a->origin, b->origin) <= slack;
}

static ProwlStatus read_fog(Loader *loader) {
    ProwlReader *reader = &loader->reader;
    const ProwlFogTies *ties = loader->ties;
    ProwlFogDefinition saved = read_definition(reader);
    uint64_t parts = prowl_take_varint(reader, PROWL_SAVED_WALLS | PROWL_SAVED_HEIGHTS);
    double eye_height = prowl_take_double(reader, 0, PROWL_EYE_HEIGHT_IN_RADII * LARGEST);
    double clock = prowl_take_double(reader, 0, LARGEST);
    if (!has_rows(reader, saved.height)) return damaged(loader, "settings");
    saved.zone = ties->zone;
    saved.grid = ties->grid;
    saved.async = ties->async;
    saved.threads = ties->threads;
    ProwlFogDefinition tied = saved;
    // A zone's margin shows in how far the saved origin is from the ground.
    if (ties->zone && prowl_fog_lay_out(&tied, NULL) == PROWL_OK) {
        saved.margin = tied.margin = prowl_max(tied.origin.x - saved.origin.x, 0);
    }
    bool has_walls = parts & PROWL_SAVED_WALLS;
    if (prowl_fog_lay_out(&tied, NULL) != PROWL_OK || !lie_alike(&saved, &tied) || (ties->zone && !has_walls) ||
        (ties->grid && has_walls)) {
        return prowl_fail(loader->error, PROWL_BAD_DATA, "the saved fog, of %d by %d cells, was not made from this %s",
                          (int)saved.width, (int)saved.height, ties->zone ? "zone" : "grid");
    }
    if (ties->replaces && ties->replaces->definition.frame != saved.frame) {
        return prowl_fail(loader->error, PROWL_BAD_DATA, "the saved fog has other axes than this one");
    }
    ProwlStatus status = prowl_fog_build(&saved, has_walls, &loader->fog, loader->error);
    if (status != PROWL_OK) return status;
    loader->fog->eye_height = eye_height;
    loader->fog->clock = clock;
    return read_terrain(loader, parts);
}

static ProwlTeams read_team_set(ProwlReader *reader, ProwlTeams allowed) {
    ProwlTeams teams = prowl_take_varint(reader, UINT64_MAX);
    reader->failed |= (teams & ~allowed) != 0;
    return teams & allowed;
}

static ProwlStatus read_teams(Loader *loader) {
    ProwlReader *reader = &loader->reader;
    ProwlFog *fog = loader->fog;
    const ProwlExtent *extent = &fog->terrain.extent;
    ProwlTeams used = prowl_take_varint(reader, UINT64_MAX);
    for (ProwlTeams left = used; left && has_rows(reader, extent->height); left &= left - 1) {
        int number = prowl_first_bit(left);
        if (!prowl_fog_use_team(fog, number)) return prowl_out_of_memory(loader->error);
        ProwlLayers layers = fog->teams[number]->layers;
        fog->teams[number]->sources |= read_team_set(reader, used);
        read_plane(reader, extent, layers.explored, NULL, false);
        read_plane(reader, extent, layers.visible, NULL, true);
        read_plane(reader, extent, layers.previous, layers.visible, true);
        ProwlTeamSurvey *surveyed = fog->survey.teams[number];
        if (fog->worker) memcpy(surveyed->layers.visible, layers.visible, prowl_plane_words(extent) * sizeof(uint64_t));
        prowl_add_all_tiles(extent, &surveyed->lagging);
        prowl_fog_snap_light(fog, number);
    }
    return reader->failed ? damaged(loader, "teams") : PROWL_OK;
}

static ProwlPoint read_point(Loader *loader) {
    ProwlPoint point = {0};
    point.x = prowl_take_double(&loader->reader, -LARGEST, LARGEST);
    point.y = prowl_take_double(&loader->reader, -LARGEST, LARGEST);
    if (prowl_frame_dimensions(loader->fog->definition.frame) == 3) {
        point.height = prowl_take_double(&loader->reader, -LARGEST, LARGEST);
    }
    return point;
}

static void read_sightings(Loader *loader, ProwlFogMember *member) {
    ProwlReader *reader = &loader->reader;
    member->shown_to = read_team_set(reader, loader->fog->used);
    member->known_to = read_team_set(reader, loader->fog->used);
    member->flares = member->flaring = read_team_set(reader, loader->fog->used);
    for (ProwlTeams left = member->known_to | member->flares; left; left &= left - 1) {
        ProwlSighting *sighting = &member->sightings[prowl_first_bit(left)];
        sighting->place = read_point(loader);
        sighting->seen_at = prowl_take_double(reader, 0, loader->fog->clock);
        sighting->lingers_until = prowl_take_double(reader, 0, INFINITY);
        sighting->forced_until = prowl_take_double(reader, 0, 2 * LARGEST);
        sighting->flare = prowl_take_double(reader, 0, LARGEST);
    }
}

// Without anywhere to look for its carrier a member stays where it was; if that is not there, it is absent.
static void find_carrier(const ProwlFogTies *ties, ProwlId id, ProwlId carrier_id, ProwlFogSettings *settings) {
    ProwlCarrier carrier = ties->carriers;
    ProwlHandle old = ties->replaces ? prowl_roster_find(&ties->replaces->roster, id) : (ProwlHandle){0};
    if (!carrier.type && old.generation != 0) carrier = prowl_fog_settings(ties->replaces, old)->carrier;
    if (!carrier.type) carrier = ties->other_carriers;
    if (!carrier.type || carrier_id.kind == PROWL_ID_NONE) return;
    carrier.handle = carrier.type->find(carrier.owner, carrier_id);
    settings->absent = carrier.handle.generation == 0;
    if (!settings->absent) settings->carrier = carrier;
}

static ProwlStatus read_member(Loader *loader, int32_t slot, ProwlFogRole role) {
    ProwlReader *reader = &loader->reader;
    ProwlFogSettings settings = {.role = role};
    ProwlId id = prowl_take_id(reader);
    ProwlId carrier_id = prowl_take_id(reader);
    settings.absent = prowl_take_varint(reader, 1);
    settings.team = (int)prowl_take_varint(reader, PROWL_MAX_TEAMS - 1);
    settings.position = read_point(loader);
    if (role == PROWL_ROLE_STALKER) {
        settings.radius = prowl_take_double(reader, 0, LARGEST);
        settings.linger = prowl_take_double(reader, 0, INFINITY);
    } else {
        settings.sight.mode = (ProwlSightMode)prowl_take_varint(reader, PROWL_SIGHT_ACCURATE);
        settings.sight.radius = prowl_take_double(reader, 0, INFINITY);
        settings.sight.angle = prowl_take_double(reader, 0, INFINITY);
        settings.sight.heading = prowl_take_double(reader, -LARGEST, LARGEST);
        settings.sight.height = prowl_take_double(reader, 0, INFINITY);
        reader->failed |= !loader->fog->teams[settings.team];
    }
    if (reader->failed || id.kind == PROWL_ID_NONE) return damaged(loader, "members");
    find_carrier(loader->ties, id, carrier_id, &settings);
    ProwlHandle handle = {0};
    ProwlStatus status = prowl_fog_add_at(loader->fog, slot, &settings, id, &handle, loader->error);
    if (status != PROWL_OK) return status;
    ProwlFogMember *member = &loader->fog->members.items[slot];
    member->settings.position = settings.position; // it catches up with its carrier at the next update
    member->settings.sight.heading = settings.sight.heading;
    if (role == PROWL_ROLE_STALKER) read_sightings(loader, member);
    return PROWL_OK;
}

// Gives the new roster's slots the generations that the old one's have reached, so that no handle is issued twice.
static bool inherit_generations(ProwlRoster *roster, const ProwlRoster *old) {
    if (!prowl_array_resize(&roster->slots, old->slots.count)) return false;
    for (int32_t slot = 0; slot < old->slots.count; slot++) {
        roster->slots.items[slot] = (ProwlMember){.generation = old->slots.items[slot].generation};
    }
    return true;
}

static ProwlStatus read_members(Loader *loader) {
    ProwlReader *reader = &loader->reader;
    ProwlRoster *roster = &loader->fog->roster;
    const ProwlFog *old = loader->ties->replaces;
    if (old && !inherit_generations(roster, &old->roster)) return prowl_out_of_memory(loader->error);
    roster->last_number = (int64_t)prowl_take_varint(reader, (uint64_t)PROWL_MAX_INTEGER / 2);
    int32_t slots = (int32_t)prowl_take_varint(reader, PROWL_MAX_MEMBERS);
    for (int32_t slot = 0; slot < slots && !reader->failed; slot++) {
        uint64_t kind = prowl_take_varint(reader, PROWL_SAVED_STALKER);
        if (kind == PROWL_SAVED_FREE_SLOT) continue;
        ProwlStatus status =
            read_member(loader, slot, kind == PROWL_SAVED_STALKER ? PROWL_ROLE_STALKER : PROWL_ROLE_EXPLORER);
        if (status != PROWL_OK) return status;
    }
    return reader->failed ? damaged(loader, "members") : PROWL_OK;
}

static ProwlStatus read_events(Loader *loader) {
    ProwlReader *reader = &loader->reader;
    ProwlFog *fog = loader->fog;
    for (uint64_t place = 0; (place = prowl_take_varint(reader, (uint64_t)fog->members.count)) != 0;) {
        const ProwlFogMember *member = &fog->members.items[place - 1];
        uint64_t detail = prowl_take_varint(reader, 2 * PROWL_MAX_TEAMS - 1);
        reader->failed |= !prowl_is_stalker(member);
        ProwlFogEvent event = {member->handle, (int)(detail / 2), detail % 2};
        if (!prowl_array_push(&fog->events, event)) return prowl_out_of_memory(loader->error);
    }
    return reader->failed || reader->left > 0 ? damaged(loader, "events") : PROWL_OK;
}

ProwlStatus prowl_fog_decode(const void *bytes, size_t size, const ProwlFogTies *ties, ProwlFog **fog,
                             ProwlError *error) {
    static const ProwlSaveFormat FORMAT = {PROWL_FOG_LETTERS, "fog", PROWL_FOG_VERSION};
    Loader loader = {.ties = ties, .error = error};
    uint32_t version = 0;
    ProwlStatus status = prowl_open_save(&FORMAT, bytes, size, &loader.reader, &version, error);
    if (status == PROWL_OK) status = read_fog(&loader);
    if (status == PROWL_OK) status = read_teams(&loader);
    if (status == PROWL_OK) status = read_members(&loader);
    if (status == PROWL_OK) status = read_events(&loader);
    if (status == PROWL_OK) {
        *fog = loader.fog;
    } else {
        prowl_fog_destroy(loader.fog);
    }
    return status;
}
