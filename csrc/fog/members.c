// Adding, changing and placing explorers and stalkers.
#include "base/error.h"
#include "base/vector.h"
#include "fog/fog.h"

#include <string.h>

static void hold_carrier(ProwlFogSettings *settings, ProwlCarrier carrier) {
    if (carrier.type) carrier.type->retain(carrier.owner);
    if (settings->carrier.type) settings->carrier.type->release(settings->carrier.owner);
    settings->carrier = carrier;
}

static inline void note_change(ProwlFog *fog, ProwlFogMember *member) {
    member->placed_at = 0;
    fog->has_moved = true;
    if (member->settings.role == PROWL_ROLE_STALKER) fog->index.is_current = false;
}

// `fellow` is NULL, or a member that has just followed the same carrier.
static void follow_carrier(ProwlFog *fog, ProwlFogMember *member, const ProwlFogSettings *fellow) {
    ProwlFogSettings *settings = &member->settings;
    ProwlCarrier carrier = settings->carrier;
    ProwlPoint position = (fellow ? fellow : settings)->position;
    double heading = (fellow ? fellow : settings)->sight.heading;
    if (!fellow && !carrier.type->locate(carrier.owner, carrier.handle, &position, &heading)) {
        hold_carrier(settings, (ProwlCarrier){0});
        settings->absent = true;
    } else if (prowl_same_place(prowl_ground(position), prowl_ground(settings->position)) &&
               position.height == settings->position.height && heading == settings->sight.heading) {
        return;
    }
    settings->position = position;
    settings->sight.heading = heading;
    note_change(fog, member);
}

// A body's stalker and explorer are usually neighbours, and then their carrier is asked once.
void prowl_fog_follow_carriers(ProwlFog *fog) {
    const ProwlFogSettings *last = NULL;
    for (int32_t slot = 0; slot < fog->members.count; slot++) {
        ProwlFogMember *member = &fog->members.items[slot];
        const ProwlCarrier *carrier = &member->settings.carrier;
        if (!carrier->type) continue;
        bool is_same = last && last->carrier.type == carrier->type && last->carrier.owner == carrier->owner &&
                       prowl_same_handle(last->carrier.handle, carrier->handle);
        follow_carrier(fog, member, is_same ? last : NULL);
        last = &member->settings;
    }
}

static void apply_settings(ProwlFog *fog, ProwlFogMember *member, const ProwlFogSettings *settings) {
    member->eye_changed |= settings->role == PROWL_ROLE_EXPLORER && settings->team != member->settings.team;
    hold_carrier(&member->settings, settings->carrier);
    member->settings = *settings;
    note_change(fog, member);
    if (settings->carrier.type) follow_carrier(fog, member, NULL);
}

// A stalker's team needs no planes.
static bool admit_team(ProwlFog *fog, const ProwlFogSettings *settings) {
    return settings->role == PROWL_ROLE_STALKER || prowl_fog_use_team(fog, settings->team);
}

ProwlStatus prowl_fog_add_at(ProwlFog *fog, int32_t slot, const ProwlFogSettings *settings, ProwlId id,
                             ProwlHandle *member, ProwlError *error) {
    if (!admit_team(fog, settings) || !prowl_array_reserve(&fog->members, prowl_most(slot, fog->members.count) + 1)) {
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
    while (fog->members.count <= member->slot)
        fog->members.items[fog->members.count++] = (ProwlFogMember){{PROWL_ROLE_EXPLORER}};
    ProwlFogMember *added = &fog->members.items[member->slot];
    added->handle = *member;
    added->sightings = sightings;
    fog->stalker_count += sightings != NULL;
    apply_settings(fog, added, settings);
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
    note_change(fog, removed);
    fog->stalker_count -= prowl_is_stalker(removed);
    bool eye_changed = removed->eye_changed || !prowl_is_stalker(removed);
    prowl_fog_free_member(removed);
    *removed = (ProwlFogMember){.eye_changed = eye_changed};
    prowl_roster_remove(&fog->roster, member);
}

const ProwlFogSettings *prowl_fog_settings(const ProwlFog *fog, ProwlHandle member) {
    PROWL_ASSERT(prowl_same_handle(fog->members.items[member.slot].handle, member));
    return &fog->members.items[member.slot].settings;
}

ProwlStatus prowl_fog_set(ProwlFog *fog, ProwlHandle member, const ProwlFogSettings *settings) {
    PROWL_ASSERT(prowl_fog_settings(fog, member)->role == settings->role);
    if (!admit_team(fog, settings)) return PROWL_OUT_OF_MEMORY;
    apply_settings(fog, &fog->members.items[member.slot], settings);
    return PROWL_OK;
}

void prowl_fog_set_position(ProwlFog *fog, ProwlHandle member, ProwlPoint position) {
    ProwlFogMember *moved = &fog->members.items[member.slot];
    if (moved->settings.carrier.type) hold_carrier(&moved->settings, (ProwlCarrier){0});
    moved->settings.position = position;
    moved->settings.absent = false;
    note_change(fog, moved);
}

void prowl_fog_open_eye(const ProwlFog *fog, ProwlEye *eye, const ProwlCellPlace *location, const ProwlSight *sight,
                        ProwlPoint position) {
    ProwlSight in_cells = *sight;
    in_cells.radius /= fog->definition.cell_size;
    double floor = prowl_frame_dimensions(fog->definition.frame) == 3 ? position.height : -INFINITY;
    if (!fog->terrain.heights) floor = 0; // nothing can be higher, so an eye that only climbs stays the same
    prowl_eye_open(eye, &fog->terrain, location, &in_cells, floor);
}

static bool is_wall(const ProwlFog *fog, int32_t x, int32_t y) {
    if (!prowl_extent_holds(&fog->terrain.extent, x, y)) return fog->is_from_zone;
    return fog->is_from_zone ? prowl_bit_at(&fog->floors.stack, fog->floors.solid, x, y)
                             : prowl_terrain_is_opaque(&fog->terrain, x, y);
}

// An agent may stand on the very border of a blocked cell, from where it would see through the wall.
static void step_off_wall(const ProwlFog *fog, ProwlCellPlace *location) {
    const double touch = 1e-4;
    for (int corner = 0; corner < 4 && is_wall(fog, location->x, location->y); corner++) {
        int32_t x = (int32_t)floor(location->place.x + (corner & 1 ? touch : -touch));
        int32_t y = (int32_t)floor(location->place.y + (corner & 2 ? touch : -touch));
        if (!prowl_extent_holds(&fog->terrain.extent, x, y) || is_wall(fog, x, y)) continue;
        location->x = x;
        location->y = y;
    }
}

void prowl_fog_place_member(ProwlFog *fog, ProwlFogMember *member) {
    member->placed_at = fog->revision;
    if (member->handle.generation == 0) return;
    const ProwlFogSettings *settings = &member->settings;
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
    prowl_fog_open_eye(fog, &member->eye, location, &settings->sight, settings->position);
    member->eye_changed |= !prowl_same_eye(&old, &member->eye);
    if (!prowl_fog_is_exact(fog)) return;
    ProwlMaskKey key = prowl_mask_key(fog, member);
    member->mask_changed |= memcmp(&key, &member->mask, sizeof key) != 0; // NOLINT: equal bytes give equal masks
    member->mask_changed |= !prowl_mask_covers_cone(member);
    member->eye_changed |= member->mask_changed;
    member->mask = key;
}

int32_t prowl_fog_stalker_count(const ProwlFog *fog) { return fog->stalker_count; }
const ProwlRoster *prowl_fog_roster(const ProwlFog *fog) { return &fog->roster; }
