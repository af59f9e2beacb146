// The walk over a crowd that writes or reads it.
#include "crowd/save.h"

typedef ProwlCrowdTransfer Transfer;

enum { USUAL_AGENT = 640, SMALLEST_WAYPOINT = 24 }; // bytes
enum { NO_MEMBER, LOST_MEMBER, MEMBER_ID };         // how one of the zone's is named

static inline bool flag(Transfer *transfer, bool value) { return prowl_transfer_whole(transfer, value, 1); }

static inline int32_t count(Transfer *transfer, int32_t value, int32_t most) {
    return (int32_t)prowl_transfer_whole(transfer, (uint64_t)value, (uint64_t)most);
}

// In the order of their names, since the numbers of kinds depend on the order in which the zone heard of them.
static void write_costs(ProwlWriter *writer, const ProwlZone *zone, const ProwlCosts *costs) {
    const char *names[PROWL_MAX_COSTS];
    double multipliers[PROWL_MAX_COSTS];
    int count = 0;
    for (int i = 0; i < costs->count; i++) {
        const char *name = prowl_zone_kind_name(zone, costs->kinds[i]);
        if (!name) continue;
        int slot = count++;
        for (; slot > 0 && strcmp(names[slot - 1], name) > 0; slot--) {
            names[slot] = names[slot - 1];
            multipliers[slot] = multipliers[slot - 1];
        }
        names[slot] = name;
        multipliers[slot] = costs->multipliers[i];
    }
    prowl_write_varint(writer, (uint64_t)count);
    for (int i = 0; i < count; i++) {
        prowl_write_id(writer, (ProwlId){PROWL_ID_TEXT, 0, names[i]});
        prowl_write_double(writer, multipliers[i]);
    }
}

// Likewise in the order of their names, and ended by an empty id.
static void write_keys(ProwlWriter *writer, const ProwlZone *zone, const ProwlKeys *keys) {
    prowl_write_varint(writer, prowl_has_key(keys, PROWL_OPENS_NO_DOORS));
    for (const char *last = NULL, *next = NULL;; last = next, next = NULL) {
        for (int key = 1; key <= zone->keys.count; key++) {
            const char *name = prowl_zone_key_name(zone, key);
            if (prowl_has_key(keys, key) && (!last || strcmp(name, last) > 0) && (!next || strcmp(name, next) < 0))
                next = name;
        }
        prowl_write_id(writer, (ProwlId){next ? PROWL_ID_TEXT : PROWL_ID_NONE, 0, next});
        if (!next) return;
    }
}

static void take_costs(Transfer *transfer, ProwlCosts *costs) {
    ProwlReader *reader = &transfer->reader;
    int count = (int)prowl_take_varint(reader, PROWL_MAX_COSTS);
    for (costs->count = 0; costs->count < count; costs->count++) {
        ProwlId name = prowl_take_id(reader);
        double multiplier = prowl_take_double(reader, 1 / PROWL_MAX_COORDINATE, INFINITY);
        ProwlKind kind = 0;
        if (!prowl_require(transfer,
                           name.kind == PROWL_ID_TEXT && (multiplier <= PROWL_MAX_COORDINATE || isinf(multiplier))) ||
            !prowl_require_status(transfer, prowl_zone_add_kind(transfer->crowd->zone, name.text, true, &kind, NULL))) {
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

static void take_keys(Transfer *transfer, ProwlKeys *keys) {
    if (prowl_take_varint(&transfer->reader, 1)) prowl_give_key(keys, PROWL_OPENS_NO_DOORS);
    for (ProwlId name = prowl_take_id(&transfer->reader); name.kind != PROWL_ID_NONE;
         name = prowl_take_id(&transfer->reader)) {
        if (!prowl_require(transfer, name.kind == PROWL_ID_TEXT) ||
            !prowl_require_status(transfer, prowl_zone_add_key(transfer->crowd->zone, name.text, keys, NULL)))
            return;
    }
}

void prowl_transfer_settings(Transfer *transfer, ProwlAgentSettings *settings) {
    double *measures[] = {&settings->radius, &settings->speed, &settings->acceleration, &settings->turn_rate,
                          &settings->clearance};
    for (int i = 0; i < PROWL_COUNT(measures); i++)
        *measures[i] = prowl_transfer_double(transfer, *measures[i] < 0 ? -1 : *measures[i], -1, PROWL_LARGEST_SETTING);
    settings->priority =
        count(transfer, settings->priority + PROWL_MAX_PRIORITY, 2 * PROWL_MAX_PRIORITY) - PROWL_MAX_PRIORITY;
    int flags = count(
        transfer, settings->avoid | settings->pushable << 1 | settings->manual_links << 2 | settings->driven << 3, 15);
    if (transfer->writer) {
        write_costs(transfer->writer, transfer->crowd->zone, &settings->costs);
        write_keys(transfer->writer, transfer->crowd->zone, &settings->costs.keys);
        return;
    }
    settings->avoid = flags & 1;
    settings->pushable = flags & 2;
    settings->manual_links = flags & 4;
    settings->driven = flags & 8;
    take_costs(transfer, &settings->costs);
    settings->costs.keys = (ProwlKeys){{0}};
    if (transfer->version > 1) take_keys(transfer, &settings->costs.keys);
}

// A member that the zone no longer has stays a handle that is set but names nothing.
static void member(Transfer *transfer, ProwlHandle *handle, int role, int or_role) {
    const ProwlMember *known = transfer->writer ? prowl_roster_member(&transfer->crowd->zone->members, *handle) : NULL;
    int form = count(transfer, known ? MEMBER_ID : handle->generation ? LOST_MEMBER : NO_MEMBER, MEMBER_ID);
    if (known) prowl_write_id(transfer->writer, known->id);
    if (transfer->writer || form == NO_MEMBER) return;
    *handle = (ProwlHandle){PROWL_NONE, 1};
    if (form == LOST_MEMBER) return;
    ProwlNamedMember named = {handle, prowl_take_id(&transfer->reader), role, or_role};
    prowl_require_memory(transfer, prowl_array_push(&transfer->members, named));
}

static void other_agent(Transfer *transfer, ProwlHandle *handle) {
    const ProwlMember *known = prowl_roster_member(&transfer->crowd->roster, *handle);
    int32_t number = count(transfer, known ? known->index + 1 : 0, transfer->handles.count);
    if (!transfer->writer && number > 0) *handle = transfer->handles.items[number - 1];
}

static void route(Transfer *transfer, ProwlAgent *agent) {
    int32_t length =
        count(transfer, agent->route.waypoints.count, (int32_t)(transfer->reader.left & INT32_MAX) / SMALLEST_WAYPOINT);
    if (!transfer->writer && !(prowl_require(transfer, length != 1) &&
                               prowl_require_memory(transfer, prowl_array_resize(&agent->route.waypoints, length))))
        return;
    double distance = 0, most = PROWL_FARTHEST_SAVED;
    for (int32_t i = 0; i < length; i++) {
        ProwlWaypoint *waypoint = &agent->route.waypoints.items[i];
        if (!transfer->writer) *waypoint = (ProwlWaypoint){{0}};
        ProwlPoint *point = &waypoint->point;
        bool is_plain = i > 0 && point->height == waypoint[-1].point.height && waypoint->link.generation == 0;
        is_plain = transfer->version > 2 && count(transfer, is_plain, i > 0);
        point->x = prowl_transfer_double(transfer, point->x, -most, most);
        point->y = prowl_transfer_double(transfer, point->y, -most, most);
        point->height =
            is_plain ? waypoint[-1].point.height : prowl_transfer_double(transfer, point->height, -most, most);
        waypoint->distance = distance = prowl_transfer_double(transfer, waypoint->distance, distance, 1e24);
        if (!is_plain) member(transfer, &waypoint->link, PROWL_ROLE_LINK, PROWL_ROLE_LINK);
    }
    agent->waypoint = count(transfer, agent->waypoint, length > 0 ? length - 1 : 0);
    agent->via = count(transfer, agent->via, length > 0 ? length - 1 : 0);
}

// Fills in what version 1 lacks.
static void upgrade_agent(ProwlAgent *agent) {
    agent->blocked = 0; // its place held the time for which the agent passed through others
    agent->closest = agent->remaining;
    agent->crossing.seconds = agent->crossing.seconds_left;
    agent->crossing.is_held = agent->manual_links;
    prowl_passage_reset(agent);
}

static void agent_state(Transfer *transfer, ProwlAgent *agent, ProwlLanding *landing) {
    prowl_transfer_fields(transfer, agent);
    agent->order.kind = (ProwlOrderKind)count(transfer, agent->order.kind, PROWL_ORDER_PURSUE);
    other_agent(transfer, &agent->order.other);
    agent->borrowed_rank = prowl_transfer_whole(transfer, agent->borrowed_rank, UINT64_MAX);
    agent->convoy_rank = prowl_transfer_whole(transfer, agent->convoy_rank, UINT64_MAX);
    landing->is_awake = flag(transfer, landing->is_awake);
    agent->has_turned = !flag(transfer, !agent->has_turned);
    if (!agent->has_turned) agent->heading = prowl_transfer_double(transfer, agent->heading, -4, 4);
    member(transfer, &agent->crossing.link, PROWL_ROLE_LINK, PROWL_ROLE_LINK);
    route(transfer, agent);
    if (transfer->version == 1) {
        upgrade_agent(agent);
    } else {
        other_agent(transfer, &agent->yield.to);
        agent->yield.rank = prowl_transfer_whole(transfer, agent->yield.rank, UINT64_MAX);
        member(transfer, &agent->order.obstacle, PROWL_ROLE_OBSTACLE, PROWL_ROLE_DOOR);
        member(transfer, &agent->door.ahead, PROWL_ROLE_DOOR, PROWL_ROLE_DOOR);
        member(transfer, &agent->door.behind, PROWL_ROLE_DOOR, PROWL_ROLE_DOOR);
        landing->uncut = count(transfer, landing->uncut, INT32_MAX);
    }
    prowl_transfer_offset(transfer, &landing->side, -2, 2);
}

static bool have_same_settings(const ProwlAgent *a, const ProwlAgent *b) {
    const ProwlMeasures *own = &a->measures, *others = &b->measures;
    return a->profile == b->profile && own->radius == others->radius && own->speed == others->speed &&
           own->acceleration == others->acceleration && own->turn_rate == others->turn_rate &&
           own->clearance == others->clearance && a->priority == b->priority && a->avoid == b->avoid &&
           a->pushable == b->pushable && a->manual_links == b->manual_links && a->driven == b->driven;
}

static void write_agent(Transfer *transfer, int32_t index) {
    ProwlCrowd *crowd = transfer->crowd;
    ProwlAgent *agent = &crowd->agents.items[index];
    if (!flag(transfer, index > 0 && have_same_settings(agent, agent - 1))) {
        ProwlAgentSettings settings = prowl_agent_settings(crowd, agent->handle, false);
        prowl_transfer_settings(transfer, &settings);
    }
    ProwlLanding landing = {NULL, crowd->profiles.items[agent->profile].uncut, prowl_agent_side(crowd, agent),
                            (crowd->marks.items[index] & PROWL_IS_AWAKE) != 0};
    agent_state(transfer, agent, &landing);
}

static void take_agent(Transfer *transfer, int32_t index) {
    ProwlLanding *landing = &transfer->landings.items[index];
    bool is_alike = transfer->version > 2 && count(transfer, 0, index > 0);
    *landing = (ProwlLanding){is_alike ? NULL : transfer->reader.data};
    if (!is_alike) prowl_transfer_settings(transfer, &transfer->settings);
    if (transfer->reader.failed ||
        !(is_alike || prowl_require_status(transfer, prowl_check_settings(&transfer->settings, NULL))))
        return;
    ProwlAgent *agent = &transfer->crowd->agents.items[transfer->crowd->agents.count++];
    *agent = (ProwlAgent){.profile = PROWL_NONE, .handle = transfer->handles.items[index]};
    prowl_agent_apply_settings(agent, &transfer->settings);
    agent_state(transfer, agent, landing);
    prowl_require(transfer, prowl_agent_is_consistent(agent));
}

// Every slot up to the last in use takes a byte or more, so that a small file cannot ask for a large roster.
static void write_roster(ProwlWriter *writer, const ProwlRoster *roster) {
    int32_t used = roster->slots.count;
    while (used > 0 && roster->slots.items[used - 1].id.kind == PROWL_ID_NONE) used--;
    prowl_write_varint(writer, (uint64_t)roster->last_number);
    prowl_write_varint(writer, (uint64_t)used);
    for (int32_t slot = 0; slot < used; slot++) {
        const ProwlMember *seat = &roster->slots.items[slot];
        prowl_write_id(writer, seat->id);
        if (seat->id.kind != PROWL_ID_NONE) prowl_write_varint(writer, (uint64_t)seat->index);
    }
}

static void planning(Transfer *transfer, ProwlCrowd *crowd) {
    crowd->next_to_shorten = count(transfer, crowd->next_to_shorten, PROWL_MAX_MEMBERS);
    crowd->debt = (int64_t)prowl_transfer_whole(transfer, (uint64_t)crowd->debt, INT64_MAX / 4);
    other_agent(transfer, &crowd->paused.agent);
    prowl_transfer_point(transfer, &crowd->paused.from);
    prowl_transfer_point(transfer, &crowd->paused.to);
    crowd->paused.spent = (int64_t)prowl_transfer_whole(transfer, (uint64_t)crowd->paused.spent, INT64_MAX / 4);
    crowd->paused.restarts = count(transfer, crowd->paused.restarts, UINT8_MAX);
    crowd->paused.is_outdated = flag(transfer, crowd->paused.is_outdated);
    if (transfer->version > 2) {
        crowd->next_to_start = count(transfer, crowd->next_to_start, PROWL_MAX_MEMBERS);
        crowd->has_paid_for_clusters = flag(transfer, crowd->has_paid_for_clusters);
        crowd->next_to_refine = count(transfer, crowd->next_to_refine, PROWL_MAX_MEMBERS);
    }
    for (int32_t i = 0; i < crowd->agents.count && !transfer->writer; i++) {
        const ProwlAgent *agent = &crowd->agents.items[i];
        prowl_require(transfer, !agent->is_searching || prowl_same_handle(agent->handle, crowd->paused.agent));
    }
}

void prowl_transfer_crowd(Transfer *transfer) {
    ProwlCrowd *crowd = transfer->crowd;
    crowd->definition.plans = count(transfer, crowd->definition.plans, PROWL_MAX_PLANS);
    crowd->random.state = prowl_transfer_word(transfer, crowd->random.state);
    crowd->steps = (uint32_t)prowl_transfer_whole(transfer, crowd->steps, UINT32_MAX);
    crowd->next_to_plan = count(transfer, crowd->next_to_plan, PROWL_MAX_MEMBERS);
    crowd->next_to_bypass = count(transfer, crowd->next_to_bypass, PROWL_MAX_MEMBERS);
    crowd->bypass_count = count(transfer, crowd->bypass_count, PROWL_REMEMBERED_BYPASSES);
    for (int i = 0; i < crowd->bypass_count; i++) prowl_transfer_point(transfer, &crowd->bypasses[i]);
    transfer->defaults = transfer->reader.data;
    prowl_transfer_settings(transfer, &crowd->definition.defaults);
    int32_t agents = count(transfer, crowd->agents.count, PROWL_MAX_MEMBERS);
    transfer->writer ? write_roster(transfer->writer, &crowd->roster) : prowl_take_roster(transfer, agents);
    for (int32_t i = 0; i < agents && !transfer->reader.failed; i++)
        transfer->writer ? write_agent(transfer, i) : take_agent(transfer, i);
    if (transfer->version > 1 && !transfer->reader.failed) planning(transfer, crowd);
}

ProwlStatus prowl_crowd_encode(ProwlCrowd *crowd, ProwlBytes *bytes) {
    if (!prowl_crowd_follow_zone(crowd)) return PROWL_OUT_OF_MEMORY;
    ProwlWriter writer = {0};
    Transfer transfer = {&writer, crowd, PROWL_CROWD_VERSION};
    prowl_writer_reserve(&writer, (size_t)crowd->agents.count * USUAL_AGENT / 2);
    prowl_begin_save(&writer, PROWL_CROWD_LETTERS, PROWL_CROWD_VERSION);
    prowl_transfer_crowd(&transfer);
    return prowl_seal_save(&writer, bytes);
}
