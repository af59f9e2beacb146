// Adding, changing and placing explorers and stalkers.
#include "base/angle.h"
#include "base/error.h"
#include "base/vector.h"
#include "fog/fog.h"

#include <string.h>

static void hold_carrier(ProwlFogSettings *settings, ProwlCarrier carrier) {
    if (carrier.type) carrier.type->retain(carrier.owner);
    if (settings->carrier.type) settings->carrier.type->release(settings->carrier.owner);
    settings->carrier = carrier;
}

void prowl_fog_stir(ProwlFog *fog, int32_t slot) {
    const ProwlFogTrack *track = &fog->tracks.items[slot];
    ProwlFogMember *member = &fog->members.items[slot];
    for (ProwlTeams left = fog->is_quiet.items[slot] && track->is_stalker ? track->seen_by : 0; left;
         left &= left - 1) {
        member->sightings[prowl_first_bit(left)] = prowl_fog_sighting(fog, slot, prowl_first_bit(left));
        member->state.position = track->position;
    }
    fog->is_quiet.items[slot] = false;
}

static void note_change(ProwlFog *fog, int32_t slot) {
    prowl_fog_stir(fog, slot);
    fog->tracks.items[slot].is_placed = fog->index.is_current = false;
    fog->has_moved = true;
}

void prowl_fog_follow_carrier(ProwlFog *fog, int32_t slot) {
    ProwlFogSettings *settings = &fog->members.items[slot].settings;
    const ProwlCarrier *carrier = &settings->carrier;
    ProwlPoint position;
    ProwlVector facing;
    if (!carrier->type) return;
    if (carrier->type->locate(carrier->owner, carrier->handle, &position, &facing)) {
        prowl_fog_carry(fog, slot, position, facing);
        return;
    }
    note_change(fog, slot);
    hold_carrier(settings, (ProwlCarrier){0});
    settings->absent = true;
    fog->settings_revision++;
}

static void apply_settings(ProwlFog *fog, int32_t slot, const ProwlFogSettings *settings) {
    ProwlFogMember *member = &fog->members.items[slot];
    ProwlFogTrack *track = &fog->tracks.items[slot];
    note_change(fog, slot);
    member->eye_changed |= settings->role == PROWL_ROLE_EXPLORER && settings->team != member->settings.team;
    hold_carrier(&member->settings, settings->carrier);
    member->settings = *settings;
    member->aim = prowl_aim_of(&settings->sight);
    *track = (ProwlFogTrack){settings->position};
    track->eye.facing = member->aim.facing;
    track->team = (uint8_t)settings->team;
    track->is_stalker = settings->role == PROWL_ROLE_STALKER;
    fog->settings_revision++;
    fog->may_force |= settings->linger > 0;
    prowl_fog_follow_carrier(fog, slot);
}

// A stalker's team needs no planes.
static bool admit_team(ProwlFog *fog, const ProwlFogSettings *settings) {
    return settings->role == PROWL_ROLE_STALKER || prowl_fog_use_team(fog, settings->team);
}

ProwlStatus prowl_fog_add_at(ProwlFog *fog, int32_t slot, const ProwlFogSettings *settings, ProwlId id,
                             ProwlHandle *member, ProwlError *error) {
    int32_t room = prowl_most(slot, fog->members.count) + 1;
    if (!admit_team(fog, settings) || !prowl_array_reserve(&fog->members, room) ||
        !prowl_array_reserve(&fog->tracks, room) || !prowl_array_reserve(&fog->is_quiet, room)) {
        return prowl_out_of_memory(error);
    }
    ProwlTeamSighting *sightings = NULL;
    if (settings->role == PROWL_ROLE_STALKER) {
        sightings = (ProwlTeamSighting *)prowl_allocate_zeroed((size_t)fog->team_limit, sizeof *sightings);
        if (!sightings) return prowl_out_of_memory(error);
    }
    ProwlStatus status = slot < 0 ? prowl_roster_add(&fog->roster, id, member, error)
                                  : prowl_roster_restore(&fog->roster, slot, id, member, error);
    if (status != PROWL_OK) {
        prowl_free(sightings);
        return status;
    }
    prowl_roster_member(&fog->roster, *member)->role = (int32_t)settings->role;
    while (fog->members.count <= member->slot) {
        fog->members.items[fog->members.count++] = (ProwlFogMember){{0, 0}};
        fog->tracks.items[fog->tracks.count++] = (ProwlFogTrack){{0, 0, 0}};
        fog->is_quiet.items[fog->is_quiet.count++] = false;
    }
    ProwlFogMember *added = &fog->members.items[member->slot];
    added->handle = *member;
    added->sightings = sightings;
    fog->stalker_count += sightings != NULL;
    apply_settings(fog, member->slot, settings);
    return PROWL_OK;
}

ProwlStatus prowl_fog_add(ProwlFog *fog, const ProwlFogSettings *settings, ProwlId id, ProwlHandle *member,
                          ProwlError *error) {
    return prowl_fog_add_at(fog, -1, settings, id, member, error);
}

void prowl_fog_free_member(ProwlFogMember *member) {
    hold_carrier(&member->settings, (ProwlCarrier){0});
    prowl_free(member->sightings);
}

void prowl_fog_remove(ProwlFog *fog, ProwlHandle member) {
    ProwlFogMember *removed = &fog->members.items[member.slot];
    note_change(fog, member.slot);
    fog->settings_revision++;
    fog->stalker_count -= prowl_is_stalker(removed);
    bool eye_changed = removed->eye_changed || !prowl_is_stalker(removed);
    prowl_fog_free_member(removed);
    *removed = (ProwlFogMember){.eye_changed = eye_changed};
    fog->tracks.items[member.slot] = (ProwlFogTrack){{0, 0, 0}};
    prowl_roster_remove(&fog->roster, member);
}

const ProwlFogSettings *prowl_fog_settings(const ProwlFog *fog, ProwlHandle member) {
    ProwlFogMember *asked = &fog->members.items[member.slot];
    PROWL_ASSERT(prowl_same_handle(asked->handle, member));
    ProwlFogTrack *track = &fog->tracks.items[member.slot];
    if (track->has_moved && !track->is_stalker) asked->settings.sight.heading = prowl_heading(track->eye.facing);
    asked->settings.position = track->position;
    track->has_moved = false;
    return &asked->settings;
}

ProwlStatus prowl_fog_set(ProwlFog *fog, ProwlHandle member, const ProwlFogSettings *settings) {
    PROWL_ASSERT(prowl_fog_settings(fog, member)->role == settings->role);
    if (!admit_team(fog, settings)) return PROWL_OUT_OF_MEMORY;
    apply_settings(fog, member.slot, settings);
    return PROWL_OK;
}

void prowl_fog_set_position(ProwlFog *fog, ProwlHandle member, ProwlPoint position) {
    ProwlFogMember *moved = &fog->members.items[member.slot];
    fog->settings_revision += moved->settings.carrier.type || moved->settings.absent;
    if (moved->settings.carrier.type) hold_carrier(&moved->settings, (ProwlCarrier){0});
    note_change(fog, member.slot);
    fog->tracks.items[member.slot].position = position;
    moved->settings.absent = false;
}

void prowl_fog_open_eye(const ProwlFog *fog, ProwlEye *eye, const ProwlCellPlace *location, const ProwlSight *sight,
                        const ProwlAim *aim, ProwlPoint position) {
    ProwlSight in_cells = *sight;
    in_cells.radius /= fog->definition.cell_size;
    double floor = prowl_frame_dimensions(fog->definition.frame) == 3 ? position.height : -INFINITY;
    if (!fog->terrain.heights) floor = 0; // nothing can be higher, so an eye that only climbs stays the same
    prowl_eye_open(eye, &fog->terrain, location, &in_cells, aim, floor);
}

static bool is_wall(const ProwlFog *fog, int32_t x, int32_t y) {
    if (!prowl_extent_holds(&fog->terrain.extent, x, y)) return fog->is_from_zone;
    return fog->is_from_zone ? prowl_bit_at(&fog->floors.stack, fog->floors.solid, x, y)
                             : prowl_terrain_is_opaque(&fog->terrain, x, y);
}

// An agent may stand on the very border of a blocked cell, from where it would see through the wall.
static void step_off_wall(const ProwlFog *fog, ProwlCellPlace *location) {
    const double touch = 1e-4;
    if (prowl_max(fabs(location->place.x - location->x - 0.5), fabs(location->place.y - location->y - 0.5)) <
        0.5 - 2 * touch)
        return;
    for (int corner = 0; corner < 4 && is_wall(fog, location->x, location->y); corner++) {
        int32_t x = (int32_t)floor(location->place.x + (corner & 1 ? touch : -touch));
        int32_t y = (int32_t)floor(location->place.y + (corner & 2 ? touch : -touch));
        if (!prowl_extent_holds(&fog->terrain.extent, x, y) || is_wall(fog, x, y)) continue;
        location->x = x;
        location->y = y;
    }
}

void prowl_fog_place_member(ProwlFog *fog, int32_t slot) {
    ProwlFogMember *member = &fog->members.items[slot];
    ProwlFogTrack *track = &fog->tracks.items[slot];
    member->placed_at = fog->revision;
    track->is_placed = true;
    if (member->handle.generation == 0) return;
    ProwlFogSettings *settings = &member->settings;
    settings->position = track->position;
    ProwlCellPlace *location = &member->disc.location;
    *location = prowl_fog_place(fog, settings->position);
    location->nowhere |= settings->absent;
    if (!location->nowhere && (settings->carrier.type || fog->is_from_zone)) step_off_wall(fog, location);
    if (prowl_is_stalker(member)) {
        member->disc.radius = prowl_min(settings->radius / fog->definition.cell_size, PROWL_FAR_CELLS);
        member->disc_changed = true;
        return;
    }
    ProwlEye old = member->eye;
    member->aim.facing = track->eye.facing;
    fog->is_quiet.items[slot] = false;
    prowl_fog_open_eye(fog, &member->eye, location, &settings->sight, &member->aim, settings->position);
    member->eye_changed |= !prowl_same_eye(&old, &member->eye);
    track->reach = (uint16_t)prowl_min(settings->sight.radius * fog->cells_per_unit + 4, UINT16_MAX);
    track->has_cone = member->eye.cone != PROWL_CONE_NONE;
    track->is_free_in_cell = false;
    if (!prowl_fog_is_exact(fog)) return;
    ProwlMaskKey key = prowl_mask_key(fog, member);
    member->mask_changed |= memcmp(&key, &member->mask, sizeof key) != 0; // NOLINT: equal bytes give equal masks
    member->mask_changed |= !prowl_mask_covers_cone(member);
    member->eye_changed |= member->mask_changed;
    member->mask = key;
    track->is_free_in_cell = member->has_clear_cell && key.is_needed && !member->mask_changed;
    track->eye.cell_centre = prowl_ground(key.feet);
}

uint64_t prowl_fog_settings_revision(const ProwlFog *fog) { return fog->settings_revision; }
int32_t prowl_fog_stalker_count(const ProwlFog *fog) { return fog->stalker_count; }
const ProwlRoster *prowl_fog_roster(const ProwlFog *fog) { return &fog->roster; }
