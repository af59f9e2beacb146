// Restoring a saved crowd. A whole new crowd is read aside, and only once it is sound and approved is it tied to the
// zone, and put in the old one's place.
#include "crowd/save.h"

#include "base/error.h"

// Less than any agent or waypoint takes, in bytes.
enum { SMALLEST_AGENT = 32, SMALLEST_WAYPOINT = 24 };

// What an agent needs in order to be put on the ground.
typedef struct {
    const uint8_t *settings; // NULL if they are the last agent's
    int32_t uncut;
    vec2s side;
    bool is_awake;
} Landing;

// A member of the zone that an agent names.
typedef struct {
    ProwlHandle *handle;
    ProwlId id;
    int role, or_role;
} NamedMember;

typedef struct {
    ProwlReader reader;
    const uint8_t *defaults, *end;
    PROWL_ARRAY(Landing) landings;
    PROWL_ARRAY(NamedMember) members;
    ProwlCrowd *crowd; // the new one
    const ProwlRoster *old_roster;
    PROWL_ARRAY(ProwlHandle) handles; // by index
    ProwlAgentSettings settings;      // of the last agent
    uint32_t version;
    bool lacks_memory;
} Restoring;

static bool require(Restoring *restoring, bool holds) {
    restoring->reader.failed |= !holds;
    return !restoring->reader.failed;
}

static bool require_memory(Restoring *restoring, bool has_memory) {
    restoring->lacks_memory |= !has_memory;
    return require(restoring, has_memory);
}

static bool require_status(Restoring *restoring, ProwlStatus status) {
    return require_memory(restoring, status != PROWL_OUT_OF_MEMORY) && require(restoring, status == PROWL_OK);
}

static ProwlPoint take_point(ProwlReader *reader, double least, double most) {
    ProwlPoint point;
    point.x = prowl_take_double(reader, least, most);
    point.y = prowl_take_double(reader, least, most);
    point.height = prowl_take_double(reader, least, most);
    return point;
}

static vec2s take_offset(ProwlReader *reader, double least, double most) {
    float x = prowl_take_float(reader, (float)least, (float)most);
    return offset_of(x, prowl_take_float(reader, (float)least, (float)most));
}

static void take_field(ProwlReader *reader, ProwlAgent *agent, const ProwlSavedField *field) {
    ProwlPoint dropped;
    void *value = field->offset == PROWL_NO_OFFSET ? (void *)&dropped : (char *)agent + field->offset;
    double least = field->least, most = field->most;
    switch (field->type) {
    case PROWL_FIELD_FLAG: *(bool *)value = prowl_take_varint(reader, 1); break;
    case PROWL_FIELD_BYTE: *(uint8_t *)value = (uint8_t)prowl_take_varint(reader, (uint64_t)most); break;
    case PROWL_FIELD_WORD: *(uint16_t *)value = (uint16_t)prowl_take_varint(reader, (uint64_t)most); break;
    case PROWL_FIELD_SIGNED_BYTE:
        *(int8_t *)value = (int8_t)((double)prowl_take_varint(reader, (uint64_t)(most - least)) + least);
        break;
    case PROWL_FIELD_FLOAT: *(float *)value = prowl_take_float(reader, (float)least, (float)most); break;
    case PROWL_FIELD_OFFSET: *(vec2s *)value = take_offset(reader, least, most); break;
    case PROWL_FIELD_DOUBLE: *(double *)value = prowl_take_double(reader, least, most); break;
    case PROWL_FIELD_POINT: *(ProwlPoint *)value = take_point(reader, least, most); break;
    }
}

static void take_costs(Restoring *restoring, ProwlCosts *costs) {
    ProwlReader *reader = &restoring->reader;
    int count = (int)prowl_take_varint(reader, PROWL_MAX_COSTS);
    for (costs->count = 0; costs->count < count; costs->count++) {
        ProwlId name = prowl_take_id(reader);
        double multiplier = prowl_take_double(reader, 1 / PROWL_MAX_COORDINATE, INFINITY);
        ProwlKind kind = 0;
        if (!require(restoring,
                     name.kind == PROWL_ID_TEXT && (multiplier <= PROWL_MAX_COORDINATE || isinf(multiplier))) ||
            !require_status(restoring, prowl_zone_add_kind(restoring->crowd->zone, name.text, true, &kind, NULL))) {
            return;
        }
        int slot = costs->count;
        for (; slot > 0 && costs->kinds[slot - 1] > kind; slot--) {
            costs->kinds[slot] = costs->kinds[slot - 1];
            costs->multipliers[slot] = costs->multipliers[slot - 1];
        }
        costs->kinds[slot] = kind;
        costs->multipliers[slot] = multiplier;
    }
}

static void take_keys(Restoring *restoring, ProwlKeys *keys) {
    if (prowl_take_varint(&restoring->reader, 1)) prowl_give_key(keys, PROWL_OPENS_NO_DOORS);
    for (ProwlId name = prowl_take_id(&restoring->reader); name.kind != PROWL_ID_NONE;
         name = prowl_take_id(&restoring->reader)) {
        if (!require(restoring, name.kind == PROWL_ID_TEXT) ||
            !require_status(restoring, prowl_zone_add_key(restoring->crowd->zone, name.text, keys, NULL)))
            return;
    }
}

static void take_settings(Restoring *restoring, ProwlAgentSettings *settings) {
    ProwlReader *reader = &restoring->reader;
    double *measures[] = {&settings->radius, &settings->speed, &settings->acceleration, &settings->turn_rate,
                          &settings->clearance};
    for (int i = 0; i < PROWL_COUNT(measures); i++) *measures[i] = prowl_take_double(reader, -1, PROWL_LARGEST_SETTING);
    settings->priority = (int)prowl_take_varint(reader, 2 * PROWL_MAX_PRIORITY) - PROWL_MAX_PRIORITY;
    uint64_t flags = prowl_take_varint(reader, 15);
    settings->avoid = flags & 1;
    settings->pushable = flags & 2;
    settings->manual_links = flags & 4;
    settings->driven = flags & 8;
    take_costs(restoring, &settings->costs);
    settings->costs.keys = (ProwlKeys){{0}};
    if (restoring->version > 1) take_keys(restoring, &settings->costs.keys);
}

// A member that the zone no longer has stays a handle that is set but names nothing.
static void take_member(Restoring *restoring, ProwlHandle *handle, int role, int or_role) {
    uint64_t form = prowl_take_varint(&restoring->reader, PROWL_SAVED_LINK_ID);
    *handle = form == PROWL_SAVED_NO_LINK ? (ProwlHandle){0} : (ProwlHandle){PROWL_NONE, 1};
    if (form != PROWL_SAVED_LINK_ID) return;
    NamedMember member = {handle, prowl_take_id(&restoring->reader), role, or_role};
    require_memory(restoring, prowl_array_push(&restoring->members, member));
}

static void take_route(Restoring *restoring, ProwlAgent *agent) {
    ProwlReader *reader = &restoring->reader;
    int32_t count = (int32_t)prowl_take_varint(reader, (reader->left & INT32_MAX) / SMALLEST_WAYPOINT);
    if (!require(restoring, count != 1) ||
        !require_memory(restoring, prowl_array_resize(&agent->route.waypoints, count))) {
        return;
    }
    double distance = 0;
    for (int32_t i = 0; i < count; i++) {
        ProwlWaypoint *waypoint = &agent->route.waypoints.items[i];
        bool is_plain = restoring->version > 2 && prowl_take_varint(reader, i > 0);
        double farthest = 4 * PROWL_MAX_COORDINATE;
        waypoint->point.x = prowl_take_double(reader, -farthest, farthest);
        waypoint->point.y = prowl_take_double(reader, -farthest, farthest);
        waypoint->point.height = is_plain ? waypoint[-1].point.height : prowl_take_double(reader, -farthest, farthest);
        waypoint->distance = distance = prowl_take_double(reader, distance, 1e24);
        waypoint->link = (ProwlHandle){0};
        if (!is_plain) take_member(restoring, &waypoint->link, PROWL_ROLE_LINK, PROWL_ROLE_LINK);
    }
    agent->waypoint = (int32_t)prowl_take_varint(reader, count > 0 ? (uint64_t)count - 1 : 0);
    agent->via = (int32_t)prowl_take_varint(reader, count > 0 ? (uint64_t)count - 1 : 0);
}

static ProwlHandle take_other(Restoring *restoring) {
    uint64_t other = prowl_take_varint(&restoring->reader, (uint64_t)restoring->handles.count);
    return other > 0 ? restoring->handles.items[other - 1] : (ProwlHandle){0};
}

// Fills in what version 1 lacks.
static void upgrade_agent(ProwlAgent *agent) {
    agent->blocked = 0; // its place held the time for which the agent passed through others
    agent->closest = agent->remaining;
    agent->crossing.seconds = agent->crossing.seconds_left;
    agent->crossing.is_held = agent->manual_links;
    prowl_passage_reset(agent);
}

static void take_fields(Restoring *restoring, ProwlAgent *agent) {
    for (int word = 0; word < PROWL_FIELD_WORDS; word++) {
        for (uint64_t bits = restoring->version > 2 ? prowl_take_fixed(&restoring->reader, 8) : UINT64_MAX; bits;
             bits &= bits - 1) {
            int i = 64 * word + __builtin_ctzll(bits);
            if (i < PROWL_AGENT_FIELD_COUNT && PROWL_AGENT_FIELDS[i].since <= restoring->version) {
                take_field(&restoring->reader, agent, &PROWL_AGENT_FIELDS[i]);
            } else {
                require(restoring, restoring->version <= 2);
            }
        }
    }
}

static void take_agent(Restoring *restoring, Landing *landing) {
    ProwlReader *reader = &restoring->reader;
    ProwlCrowd *crowd = restoring->crowd;
    int32_t index = crowd->agents.count;
    bool is_alike = restoring->version > 2 && prowl_take_varint(reader, index > 0);
    *landing = (Landing){is_alike ? NULL : reader->data};
    if (!is_alike) take_settings(restoring, &restoring->settings);
    if (reader->failed || !(is_alike || require_status(restoring, prowl_check_settings(&restoring->settings, NULL))))
        return;
    ProwlAgent *agent = &crowd->agents.items[crowd->agents.count++];
    *agent = (ProwlAgent){.profile = PROWL_NONE, .handle = restoring->handles.items[index]};
    prowl_agent_apply_settings(agent, &restoring->settings);
    take_fields(restoring, agent);
    agent->order.kind = (ProwlOrderKind)prowl_take_varint(reader, PROWL_ORDER_PURSUE);
    agent->order.other = take_other(restoring);
    agent->borrowed_rank = prowl_take_varint(reader, UINT64_MAX);
    agent->convoy_rank = prowl_take_varint(reader, UINT64_MAX);
    landing->is_awake = prowl_take_varint(reader, 1);
    agent->has_turned = !prowl_take_varint(reader, 1);
    if (!agent->has_turned) agent->heading = prowl_take_double(reader, -4, 4);
    take_member(restoring, &agent->crossing.link, PROWL_ROLE_LINK, PROWL_ROLE_LINK);
    take_route(restoring, agent);
    if (restoring->version == 1) {
        upgrade_agent(agent);
    } else {
        agent->yield.to = take_other(restoring);
        agent->yield.rank = prowl_take_varint(reader, UINT64_MAX);
        take_member(restoring, &agent->order.obstacle, PROWL_ROLE_OBSTACLE, PROWL_ROLE_DOOR);
        take_member(restoring, &agent->door.ahead, PROWL_ROLE_DOOR, PROWL_ROLE_DOOR);
        take_member(restoring, &agent->door.behind, PROWL_ROLE_DOOR, PROWL_ROLE_DOOR);
        landing->uncut = (int32_t)prowl_take_varint(reader, INT32_MAX);
    }
    landing->side = take_offset(reader, -2, 2);
    require(restoring, prowl_agent_is_consistent(agent));
}

static void seat(Restoring *restoring, int32_t slot, ProwlId id, int32_t index, uint32_t generation) {
    ProwlRoster *roster = &restoring->crowd->roster;
    ProwlHandle *handle = &restoring->handles.items[index];
    if (!require(restoring, handle->generation == 0) ||
        !require_status(restoring, prowl_roster_restore(roster, slot, id, handle, NULL))) {
        return;
    }
    if (generation != 0) handle->generation = roster->slots.items[slot].generation = generation;
    roster->slots.items[slot].index = index;
}

static bool is_vacant(const ProwlRoster *roster, int32_t slot) {
    return slot >= roster->slots.count || roster->slots.items[slot].id.kind == PROWL_ID_NONE;
}

// Survivors are seated first, where their handles expect them; then the others, in their saved slots if those are free.
static void take_members(Restoring *restoring, int32_t slots, bool survivors) {
    ProwlReader *reader = &restoring->reader;
    int32_t spare = 0;
    for (int32_t slot = 0; slot < slots && !reader->failed; slot++) {
        ProwlId id = prowl_take_id(reader);
        if (id.kind == PROWL_ID_NONE || !require(restoring, restoring->handles.count > 0)) continue;
        int32_t index = (int32_t)prowl_take_varint(reader, (uint64_t)restoring->handles.count - 1);
        ProwlHandle old = prowl_roster_find(restoring->old_roster, id);
        if (survivors != (old.generation != 0)) continue;
        const ProwlRoster *roster = &restoring->crowd->roster;
        while (!is_vacant(roster, spare)) spare++;
        seat(restoring, survivors ? old.slot : is_vacant(roster, slot) ? slot : spare, id, index, old.generation);
    }
}

static void take_roster(Restoring *restoring) {
    ProwlReader *reader = &restoring->reader;
    ProwlRoster *roster = &restoring->crowd->roster;
    const ProwlRoster *old = restoring->old_roster;
    // Generations carry on, so that the handle of an agent that is gone never comes to name another.
    if (!require_memory(restoring, prowl_array_resize(&roster->slots, old->slots.count))) return;
    for (int32_t slot = 0; slot < old->slots.count; slot++) {
        roster->slots.items[slot] = (ProwlMember){.generation = old->slots.items[slot].generation};
    }
    roster->last_number = (int64_t)prowl_take_varint(reader, (uint64_t)PROWL_MAX_INTEGER / 2);
    int32_t slots = (int32_t)prowl_take_varint(reader, PROWL_MAX_MEMBERS);
    ProwlReader start = *reader;
    take_members(restoring, slots, true);
    if (reader->failed) return;
    *reader = start;
    take_members(restoring, slots, false);
    require(restoring, roster->count == restoring->handles.count);
}

static void take_planning(Restoring *restoring) {
    ProwlReader *reader = &restoring->reader;
    ProwlCrowd *crowd = restoring->crowd;
    crowd->next_to_shorten = (int32_t)prowl_take_varint(reader, PROWL_MAX_MEMBERS);
    crowd->debt = (int64_t)prowl_take_varint(reader, INT64_MAX / 4);
    crowd->paused.agent = take_other(restoring);
    crowd->paused.from = take_point(reader, -4 * PROWL_MAX_COORDINATE, 4 * PROWL_MAX_COORDINATE);
    crowd->paused.to = take_point(reader, -4 * PROWL_MAX_COORDINATE, 4 * PROWL_MAX_COORDINATE);
    crowd->paused.spent = (int64_t)prowl_take_varint(reader, INT64_MAX / 4);
    crowd->paused.restarts = (int)prowl_take_varint(reader, UINT8_MAX);
    crowd->paused.is_outdated = prowl_take_varint(reader, 1);
    if (restoring->version > 2) {
        crowd->next_to_start = (int32_t)prowl_take_varint(reader, PROWL_MAX_MEMBERS);
        crowd->has_paid_for_clusters = prowl_take_varint(reader, 1);
        crowd->next_to_refine = (int32_t)prowl_take_varint(reader, PROWL_MAX_MEMBERS);
    }
    for (int32_t i = 0; i < crowd->agents.count; i++) {
        const ProwlAgent *agent = &crowd->agents.items[i];
        require(restoring, !agent->is_searching || prowl_same_handle(agent->handle, crowd->paused.agent));
    }
}

static void take_crowd(Restoring *restoring) {
    ProwlReader *reader = &restoring->reader;
    ProwlCrowd *crowd = restoring->crowd;
    crowd->definition.plans = (int32_t)prowl_take_varint(reader, PROWL_MAX_PLANS);
    crowd->random.state = prowl_take_fixed(reader, 8);
    crowd->steps = (uint32_t)prowl_take_varint(reader, UINT32_MAX);
    crowd->next_to_plan = (int32_t)prowl_take_varint(reader, PROWL_MAX_MEMBERS);
    crowd->next_to_bypass = (int32_t)prowl_take_varint(reader, PROWL_MAX_MEMBERS);
    crowd->bypass_count = (int)prowl_take_varint(reader, PROWL_REMEMBERED_BYPASSES);
    for (int i = 0; i < crowd->bypass_count; i++) {
        crowd->bypasses[i] = take_point(reader, -4 * PROWL_MAX_COORDINATE, 4 * PROWL_MAX_COORDINATE);
    }
    restoring->defaults = reader->data;
    take_settings(restoring, &crowd->definition.defaults);
    int32_t count = (int32_t)prowl_take_varint(reader, PROWL_MAX_MEMBERS);
    if (!require(restoring, (size_t)count <= reader->left / SMALLEST_AGENT) ||
        !require_status(restoring, prowl_check_defaults(&crowd->definition.defaults, NULL)) ||
        !require_memory(restoring, prowl_crowd_reserve(crowd, count) &&
                                       prowl_array_resize(&restoring->handles, count) &&
                                       prowl_array_resize(&restoring->landings, count))) {
        return;
    }
    for (int32_t i = 0; i < count; i++) restoring->handles.items[i] = (ProwlHandle){0};
    take_roster(restoring);
    for (int32_t i = 0; i < count && !reader->failed; i++) take_agent(restoring, &restoring->landings.items[i]);
    if (restoring->version > 1) take_planning(restoring);
    require(restoring, reader->left == 0);
}

// Takes back the names that reading has given the zone.
static void forget_names(ProwlKinds *names, int kept) {
    for (; names->count > kept; names->count--) {
        prowl_free(names->names[names->count]);
        names->names[names->count] = NULL;
    }
}

// Settings are read again, since their kinds and keys go by the zone's numbers.
static bool take_settings_at(Restoring *restoring, const uint8_t *start, ProwlAgentSettings *settings) {
    restoring->reader = (ProwlReader){start, (size_t)(restoring->end - start), false};
    take_settings(restoring, settings);
    return !restoring->reader.failed;
}

static void land_agent(Restoring *restoring, int32_t index, Landing landing) {
    ProwlCrowd *crowd = restoring->crowd;
    ProwlAgent *agent = &crowd->agents.items[index];
    if (!landing.settings) {
        agent->profile = agent[-1].profile;
        crowd->profiles.items[agent->profile].users++;
    } else if (take_settings_at(restoring, landing.settings, &restoring->settings)) {
        agent->profile = prowl_profile_acquire(crowd, &restoring->settings);
        require_memory(restoring, agent->profile != PROWL_NONE);
    }
    if (restoring->reader.failed) return;
    if (!require_memory(restoring, prowl_profile_resume(crowd, agent->profile, landing.uncut))) return;
    ProwlVector saved = prowl_agent_spot(agent);
    agent->place.triangle = PROWL_NONE;
    if (!agent->on_link && !agent->driven) prowl_agent_land(crowd, agent, landing.side);
    prowl_route_aim(agent);
    bool is_awake = landing.is_awake || !prowl_same_place(saved, prowl_agent_spot(agent));
    crowd->marks.items[index] = is_awake ? PROWL_IS_AWAKE : 0;
    crowd->nudges.items[index] = false;
    prowl_agent_publish(crowd, index);
}

static void tie_to_zone(Restoring *restoring) {
    ProwlCrowd *crowd = restoring->crowd;
    ProwlZone *zone = crowd->zone;
    if (!require_memory(restoring, prowl_zone_catch_up(zone))) return;
    crowd->zone_revision = zone->revision;
    crowd->link_revision = zone->link_revision;
    crowd->door_revision = zone->door_revision;
    crowd->base_revision = zone->base.revision;
    for (int32_t i = 0; i < restoring->members.count; i++) {
        NamedMember named = restoring->members.items[i];
        ProwlHandle found = prowl_roster_find(&zone->members, named.id);
        const ProwlMember *member = prowl_roster_member(&zone->members, found);
        if (member && (member->role == named.role || member->role == named.or_role)) *named.handle = found;
    }
    take_settings_at(restoring, restoring->defaults, &crowd->definition.defaults);
    crowd->presences.count = crowd->marks.count = crowd->agents.count;
    for (int32_t i = 0; i < crowd->agents.count && !restoring->reader.failed; i++)
        land_agent(restoring, i, restoring->landings.items[i]);
}

ProwlStatus prowl_crowd_restore(ProwlCrowd *crowd, const void *bytes, size_t size, const ProwlCrowdApproval *approval,
                                ProwlError *error) {
    static const ProwlSaveFormat FORMAT = {PROWL_CROWD_LETTERS, "crowd", PROWL_CROWD_VERSION};
    ProwlZone *zone = crowd->zone;
    ProwlCrowd made = {1, zone, crowd->pool, crowd->definition};
    Restoring restoring = {.end = (const uint8_t *)bytes + size, .crowd = &made, .old_roster = &crowd->roster};
    ProwlStatus status = prowl_open_save(&FORMAT, bytes, size, &restoring.reader, &restoring.version, error);
    if (status != PROWL_OK) return status;
    int known_kinds = zone->kinds.count, known_keys = zone->keys.count;
    take_crowd(&restoring);
    forget_names(&zone->kinds, known_kinds);
    forget_names(&zone->keys, known_keys);
    int read = (int)made.agents.count;
    if (!restoring.reader.failed && require(&restoring, !approval || approval->approves(approval->context, &made)))
        tie_to_zone(&restoring);
    prowl_array_free(&restoring.handles);
    prowl_array_free(&restoring.landings);
    prowl_array_free(&restoring.members);
    if (!restoring.reader.failed) {
        prowl_crowd_clear(crowd);
        made.references = crowd->references;
        for (int i = 0; i < PROWL_CROWD_PHASES; i++) made.phases[i] = crowd->phases[i];
        *crowd = made;
        return PROWL_OK;
    }
    while (made.agents.count > 0 && prowl_array_last(&made.agents).profile == PROWL_NONE)
        prowl_path_free(&made.agents.items[--made.agents.count].route);
    prowl_crowd_clear(&made);
    if (restoring.lacks_memory) return prowl_out_of_memory(error);
    return prowl_fail(error, PROWL_BAD_DATA, "the saved crowd has a value out of range, after %d agents", read);
}
