// Restoring a saved crowd. A whole new crowd is read aside, and only once it is sound and approved is it tied to the
// zone, and put in the old one's place.
#include "crowd/save.h"

#include "base/error.h"

enum { SMALLEST_AGENT = 32 }; // less than any takes, in bytes

static void seat(ProwlCrowdTransfer *transfer, int32_t slot, ProwlId id, int32_t index, uint32_t generation) {
    ProwlRoster *roster = &transfer->crowd->roster;
    ProwlHandle *handle = &transfer->handles.items[index];
    if (!prowl_require(transfer, handle->generation == 0) ||
        !prowl_require_status(transfer, prowl_roster_restore(roster, slot, id, handle, NULL))) {
        return;
    }
    if (generation != 0) handle->generation = roster->slots.items[slot].generation = generation;
    roster->slots.items[slot].index = index;
}

static bool is_vacant(const ProwlRoster *roster, int32_t slot) {
    return slot >= roster->slots.count || roster->slots.items[slot].id.kind == PROWL_ID_NONE;
}

// Survivors are seated first, where their handles expect them; then the others, in their saved slots if those are free.
static void take_members(ProwlCrowdTransfer *transfer, int32_t slots, bool survivors) {
    ProwlReader *reader = &transfer->reader;
    int32_t spare = 0;
    for (int32_t slot = 0; slot < slots && !reader->failed; slot++) {
        ProwlId id = prowl_take_id(reader);
        if (id.kind == PROWL_ID_NONE || !prowl_require(transfer, transfer->handles.count > 0)) continue;
        int32_t index = (int32_t)prowl_take_varint(reader, (uint64_t)transfer->handles.count - 1);
        ProwlHandle old = prowl_roster_find(transfer->old_roster, id);
        if (survivors != (old.generation != 0)) continue;
        const ProwlRoster *roster = &transfer->crowd->roster;
        while (!is_vacant(roster, spare)) spare++;
        seat(transfer, survivors ? old.slot : is_vacant(roster, slot) ? slot : spare, id, index, old.generation);
    }
}

void prowl_take_roster(ProwlCrowdTransfer *transfer, int32_t count) {
    ProwlReader *reader = &transfer->reader;
    ProwlRoster *roster = &transfer->crowd->roster;
    const ProwlRoster *old = transfer->old_roster;
    if (!prowl_require(transfer, (size_t)count <= reader->left / SMALLEST_AGENT) ||
        !prowl_require_status(transfer, prowl_check_defaults(&transfer->crowd->definition.defaults, NULL)) ||
        !prowl_require_memory(transfer, prowl_crowd_reserve(transfer->crowd, count) &&
                                            prowl_array_resize(&transfer->handles, count) &&
                                            prowl_array_resize(&transfer->landings, count))) {
        return;
    }
    for (int32_t i = 0; i < count; i++) transfer->handles.items[i] = (ProwlHandle){0};
    // Generations carry on, so that the handle of an agent that is gone never comes to name another.
    if (!prowl_require_memory(transfer, prowl_array_resize(&roster->slots, old->slots.count))) return;
    for (int32_t slot = 0; slot < old->slots.count; slot++) {
        roster->slots.items[slot] = (ProwlMember){.generation = old->slots.items[slot].generation};
    }
    roster->last_number = (int64_t)prowl_take_varint(reader, (uint64_t)PROWL_MAX_INTEGER / 2);
    int32_t slots = (int32_t)prowl_take_varint(reader, PROWL_MAX_MEMBERS);
    ProwlReader start = *reader;
    take_members(transfer, slots, true);
    if (reader->failed) return;
    *reader = start;
    take_members(transfer, slots, false);
    prowl_require(transfer, roster->count == transfer->handles.count);
}

// Takes back the names that reading has given the zone.
static void forget_names(ProwlKinds *names, int kept) {
    for (; names->count > kept; names->count--) {
        prowl_free(names->names[names->count]);
        names->names[names->count] = NULL;
    }
}

// Settings are read again, since their kinds and keys go by the zone's numbers.
static bool take_settings_at(ProwlCrowdTransfer *transfer, const uint8_t *start, ProwlAgentSettings *settings) {
    transfer->reader = (ProwlReader){start, (size_t)(transfer->end - start), false};
    prowl_transfer_settings(transfer, settings);
    return !transfer->reader.failed;
}

static void land_agent(ProwlCrowdTransfer *transfer, int32_t index, ProwlLanding landing) {
    ProwlCrowd *crowd = transfer->crowd;
    ProwlAgent *agent = &crowd->agents.items[index];
    if (!landing.settings) {
        agent->profile = agent[-1].profile;
        crowd->profiles.items[agent->profile].users++;
    } else if (take_settings_at(transfer, landing.settings, &transfer->settings)) {
        agent->profile = prowl_profile_acquire(crowd, &transfer->settings);
        prowl_require_memory(transfer, agent->profile != PROWL_NONE);
    }
    if (transfer->reader.failed) return;
    if (!prowl_require_memory(transfer, prowl_profile_resume(crowd, agent->profile, landing.uncut))) return;
    ProwlVector saved = prowl_agent_centre(agent);
    agent->place.triangle = PROWL_NONE;
    if (!agent->on_link && !agent->driven) prowl_agent_land(crowd, agent, landing.side);
    prowl_route_aim(agent);
    bool is_awake = landing.is_awake || !prowl_same_place(saved, prowl_agent_centre(agent));
    crowd->marks.items[index] = is_awake ? PROWL_IS_AWAKE : 0;
    crowd->nudges.items[index] = false;
    prowl_agent_publish(crowd, index);
}

static void tie_to_zone(ProwlCrowdTransfer *transfer) {
    ProwlCrowd *crowd = transfer->crowd;
    ProwlZone *zone = crowd->zone;
    if (!prowl_require_memory(transfer, prowl_zone_catch_up(zone))) return;
    crowd->zone_revision = zone->revision;
    crowd->link_revision = zone->link_revision;
    crowd->door_revision = zone->door_revision;
    crowd->base_revision = zone->base.revision;
    for (int32_t i = 0; i < transfer->members.count; i++) {
        ProwlNamedMember named = transfer->members.items[i];
        ProwlHandle found = prowl_roster_find(&zone->members, named.id);
        const ProwlMember *member = prowl_roster_member(&zone->members, found);
        if (member && (member->role == named.role || member->role == named.or_role)) *named.handle = found;
    }
    take_settings_at(transfer, transfer->defaults, &crowd->definition.defaults);
    crowd->presences.count = crowd->marks.count = crowd->agents.count;
    for (int32_t i = 0; i < crowd->agents.count && !transfer->reader.failed; i++)
        land_agent(transfer, i, transfer->landings.items[i]);
}

ProwlStatus prowl_crowd_restore(ProwlCrowd *crowd, const void *bytes, size_t size, const ProwlCrowdApproval *approval,
                                ProwlError *error) {
    static const ProwlSaveFormat FORMAT = {PROWL_CROWD_LETTERS, "crowd", PROWL_CROWD_VERSION};
    ProwlZone *zone = crowd->zone;
    ProwlCrowd made = {1, zone, crowd->pool, crowd->definition};
    made.has_lost = true; // for all that the save says
    ProwlCrowdTransfer transfer = {.crowd = &made, .end = (const uint8_t *)bytes + size, .old_roster = &crowd->roster};
    ProwlStatus status = prowl_open_save(&FORMAT, bytes, size, &transfer.reader, &transfer.version, error);
    if (status != PROWL_OK) return status;
    int known_kinds = zone->kinds.count, known_keys = zone->keys.count;
    prowl_transfer_crowd(&transfer);
    prowl_require(&transfer, transfer.reader.left == 0);
    forget_names(&zone->kinds, known_kinds);
    forget_names(&zone->keys, known_keys);
    int read = (int)made.agents.count;
    if (!transfer.reader.failed && prowl_require(&transfer, !approval || approval->approves(approval->context, &made)))
        tie_to_zone(&transfer);
    prowl_array_free(&transfer.handles);
    prowl_array_free(&transfer.landings);
    prowl_array_free(&transfer.members);
    if (!transfer.reader.failed) {
        prowl_crowd_clear(crowd);
        made.references = crowd->references;
        for (int i = 0; i < PROWL_CROWD_PHASES; i++) made.phases[i] = crowd->phases[i];
        *crowd = made;
        return PROWL_OK;
    }
    while (made.agents.count > 0 && prowl_array_last(&made.agents).profile == PROWL_NONE)
        prowl_path_free(&made.agents.items[--made.agents.count].route);
    prowl_crowd_clear(&made);
    if (transfer.lacks_memory) return prowl_out_of_memory(error);
    return prowl_fail(error, PROWL_BAD_DATA, "the saved crowd has a value out of range, after %d agents", read);
}
