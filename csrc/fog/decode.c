// Loading a fog's teams, members and events.
#include "base/error.h"
#include "base/vector.h"
#include "fog/save.h"
#include "grid/grid.h"
#include "nav/mesh/zone.h"

#define LARGEST PROWL_MAX_COORDINATE

ProwlStatus prowl_fog_is_damaged(const ProwlFogLoader *loader, const char *part) {
    return prowl_fail(loader->error, PROWL_BAD_DATA, "the saved fog is damaged in its %s", part);
}

static ProwlTeams read_team_set(ProwlReader *reader, ProwlTeams allowed) {
    ProwlTeams teams = prowl_take_varint(reader, UINT64_MAX);
    reader->failed |= (teams & ~allowed) != 0;
    return teams & allowed;
}

// A floor that the save does not have starts with the memory of the one that it is cut from.
static void read_team_planes(ProwlFogLoader *loader, ProwlTeamPlanes planes) {
    const ProwlFog *fog = loader->fog;
    const ProwlFogExtent *stack = &fog->floors.stack;
    ProwlReader *reader = &loader->reader;
    ProwlReader start = *reader;
    for (int floor = 0, saved = 0; floor < fog->floors.bands.count; floor++) {
        int next = prowl_floor_of(&loader->bands, prowl_band_bottom(&fog->floors.bands, floor));
        if (next != saved) start = *reader;
        saved = next;
        *reader = start;
        prowl_read_bits(reader, prowl_saved_bits(fog, stack, floor, planes.explored, NULL), false);
        prowl_read_bits(reader, prowl_saved_bits(fog, stack, floor, planes.visible, NULL), true);
        prowl_read_bits(reader, prowl_saved_bits(fog, stack, floor, planes.previous, planes.visible), true);
    }
}

static bool read_stored_tiles(ProwlFogLoader *loader) {
    ProwlReader *reader = &loader->reader;
    for (uint64_t left = prowl_take_varint(reader, reader->left); left > 0 && !reader->failed; left--) {
        ProwlStoredTile tile = {0};
        uint64_t rows[PROWL_FOG_TILE] = {0};
        tile.x = prowl_take_lattice_tile(reader);
        tile.y = prowl_take_lattice_tile(reader);
        tile.team = (int)prowl_take_varint(reader, PROWL_MAX_TEAMS - 1);
        tile.low = prowl_take_float(reader, -INFINITY, INFINITY);
        tile.high = prowl_take_float(reader, -INFINITY, INFINITY);
        prowl_take_tile_rows(reader, rows);
        reader->failed |= !loader->fog->teams[tile.team];
        if (!prowl_store_tile(&loader->fog->stored, tile, rows)) return false;
    }
    return true;
}

static ProwlStatus read_teams(ProwlFogLoader *loader) {
    ProwlReader *reader = &loader->reader;
    ProwlFog *fog = loader->fog;
    ProwlTeams used = prowl_take_varint(reader, UINT64_MAX);
    for (ProwlTeams left = used; left && prowl_has_rows(reader, fog->definition.height * loader->bands.count);
         left &= left - 1) {
        int number = prowl_first_bit(left);
        if (!prowl_fog_use_team(fog, number)) return prowl_out_of_memory(loader->error);
        fog->teams[number]->sources |= read_team_set(reader, used);
        read_team_planes(loader, fog->teams[number]->planes);
        prowl_fog_resume_team(fog, number);
        prowl_fog_snap_light(fog, number);
    }
    if (loader->version > 1 && !read_stored_tiles(loader)) return prowl_out_of_memory(loader->error);
    return reader->failed ? prowl_fog_is_damaged(loader, "teams") : PROWL_OK;
}

static ProwlPoint read_point(ProwlFogLoader *loader) {
    ProwlPoint point = {0};
    point.x = prowl_take_double(&loader->reader, -LARGEST, LARGEST);
    point.y = prowl_take_double(&loader->reader, -LARGEST, LARGEST);
    if (prowl_frame_dimensions(loader->fog->definition.frame) == 3) {
        point.height = prowl_take_double(&loader->reader, -LARGEST, LARGEST);
    }
    return point;
}

static void read_sightings(ProwlFogLoader *loader, ProwlFogMember *member) {
    ProwlReader *reader = &loader->reader;
    member->shown_to = read_team_set(reader, loader->fog->used);
    member->known_to = read_team_set(reader, loader->fog->used);
    member->reveals = member->revealing = read_team_set(reader, loader->fog->used);
    for (ProwlTeams left = member->known_to | member->reveals; left; left &= left - 1) {
        ProwlTeamSighting *sighting = &member->sightings[prowl_first_bit(left)];
        sighting->place = read_point(loader);
        sighting->seen_at = prowl_take_double(reader, 0, loader->fog->clock);
        sighting->lingers_until = prowl_take_double(reader, 0, INFINITY);
        sighting->forced_until = prowl_take_double(reader, 0, 2 * LARGEST);
        sighting->reveal = prowl_take_double(reader, 0, LARGEST);
    }
}

static ProwlStatus read_member(ProwlFogLoader *loader, int32_t slot, ProwlFogRole role) {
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
        settings.height = PROWL_BODY_HEIGHT_IN_RADII * settings.radius;
        if (loader->version > 1) settings.height = prowl_take_double(reader, 0, PROWL_BODY_HEIGHT_IN_RADII * LARGEST);
    } else {
        settings.sight.mode = (ProwlSightMode)prowl_take_varint(reader, PROWL_SIGHT_ACCURATE);
        settings.sight.radius = prowl_take_double(reader, 0, INFINITY);
        settings.sight.angle = prowl_take_double(reader, 0, INFINITY);
        settings.sight.heading = prowl_take_double(reader, -LARGEST, LARGEST);
        settings.sight.height = prowl_take_double(reader, 0, INFINITY);
        reader->failed |= !loader->fog->teams[settings.team];
    }
    if (reader->failed || id.kind == PROWL_ID_NONE) return prowl_fog_is_damaged(loader, "members");
    ProwlSavedCarrier carrier = {slot, carrier_id};
    if (carrier_id.kind != PROWL_ID_NONE && !prowl_array_push(&loader->fog->saved_carriers, carrier))
        return prowl_out_of_memory(loader->error);
    ProwlHandle handle = {0};
    ProwlStatus status = prowl_fog_add_at(loader->fog, slot, &settings, id, &handle, loader->error);
    if (status != PROWL_OK) return status;
    ProwlFogMember *member = &loader->fog->members.items[slot];
    if (role == PROWL_ROLE_STALKER) read_sightings(loader, member);
    loader->fog->may_force |= member->reveals || (member->shown_to && loader->fog->worker);
    for (ProwlTeams left = member->shown_to; left && !reader->failed; left &= left - 1) {
        const ProwlTeamSighting *sighting = &member->sightings[prowl_first_bit(left)];
        loader->fog->may_force |= prowl_max(sighting->forced_until, sighting->lingers_until) > loader->fog->clock;
    }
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

static ProwlStatus read_members(ProwlFogLoader *loader) {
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
    return reader->failed ? prowl_fog_is_damaged(loader, "members") : PROWL_OK;
}

static ProwlStatus read_events(ProwlFogLoader *loader) {
    ProwlReader *reader = &loader->reader;
    ProwlFog *fog = loader->fog;
    for (uint64_t place = 0; (place = prowl_take_varint(reader, (uint64_t)fog->members.count)) != 0;) {
        const ProwlFogMember *member = &fog->members.items[place - 1];
        uint64_t detail = prowl_take_varint(reader, 2 * PROWL_MAX_TEAMS - 1);
        reader->failed |= !prowl_is_stalker(member);
        ProwlFogEvent event = {member->handle, (int)(detail / 2), (bool)(detail % 2)};
        if (!prowl_array_push(&fog->events, event)) return prowl_out_of_memory(loader->error);
    }
    return reader->failed || reader->left > 0 ? prowl_fog_is_damaged(loader, "events") : PROWL_OK;
}

ProwlStatus prowl_fog_decode(const void *bytes, size_t size, const ProwlFogTies *ties, ProwlFog **fog,
                             ProwlError *error) {
    static const ProwlSaveFormat FORMAT = {PROWL_FOG_LETTERS, "fog", PROWL_FOG_VERSION};
    ProwlFogTies given = *ties;
    ProwlZone *own_zone = NULL;
    ProwlFogLoader loader = {.ties = &given, .error = error};
    ProwlStatus status = prowl_open_save(&FORMAT, bytes, size, &loader.reader, &loader.version, error);
    if (status == PROWL_OK) status = prowl_fog_outline_grid(&given.grid, &given.zone, &own_zone, error);
    if (status == PROWL_OK) status = prowl_fog_load_terrain(&loader);
    prowl_zone_release(own_zone);
    if (status == PROWL_OK) status = read_teams(&loader);
    if (status == PROWL_OK) status = read_members(&loader);
    if (status == PROWL_OK) status = read_events(&loader);
    if (status == PROWL_OK) {
        loader.fog->has_own_zone = own_zone || (ties->replaces && ties->replaces->has_own_zone);
        if (ties->replaces) loader.fog->settings_revision += ties->replaces->settings_revision + 1;
        *fog = loader.fog;
    } else {
        prowl_fog_destroy(loader.fog);
    }
    return status;
}

// Without anywhere to look for its carrier a member stays where it was; if that is not there, it is absent.
// It catches up with its carrier at the next update.
void prowl_fog_find_carriers(ProwlFog *fog, const ProwlFogTies *ties) {
    for (int32_t i = 0; i < fog->saved_carriers.count; i++) {
        ProwlSavedCarrier saved = fog->saved_carriers.items[i];
        ProwlCarrier carrier = ties->carriers;
        ProwlHandle old = {0};
        if (!carrier.type && ties->replaces)
            old = prowl_roster_find(&ties->replaces->roster, fog->roster.slots.items[saved.slot].id);
        if (old.generation != 0) carrier = prowl_fog_settings(ties->replaces, old)->carrier;
        if (!carrier.type) carrier = ties->other_carriers;
        if (!carrier.type) continue;
        ProwlFogSettings *settings = &fog->members.items[saved.slot].settings;
        carrier.handle = carrier.type->find(carrier.owner, saved.id);
        settings->absent = carrier.handle.generation == 0;
        if (settings->absent) continue;
        carrier.type->retain(carrier.owner);
        settings->carrier = carrier;
    }
    prowl_array_free(&fog->saved_carriers);
}

// Obstacles are simply followed, unless the save has edits, which give way to what has changed since it.
bool prowl_fog_is_outdated(const ProwlFog *fog) {
    const ProwlZone *zone = fog->definition.zone;
    if (fog->definition.grid && fog->grid_revision != fog->definition.grid->revision) return true;
    return zone && (fog->ground_revision != zone->base.revision || fog->occluder_revision != zone->occluders.revision ||
                    (fog->had_saved_edits && fog->zone_revision != zone->revision));
}
