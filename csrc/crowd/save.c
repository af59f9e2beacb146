// Saving a crowd. Nothing is written that depends on the zone's numbering: kinds and keys go by name, and members by
// id.
#include "crowd/save.h"

#include <assert.h>

enum { USUAL_AGENT = 640 }; // bytes

#define FIELD_SINCE(version, name, type, least, most)                                                                  \
    { offsetof(ProwlAgent, name), least, most, PROWL_FIELD_##type, version }
#define FIELD(name, type, least, most) FIELD_SINCE(1, name, type, least, most)
#define FORMER_FIELD(version, type, least, most)                                                                       \
    { PROWL_NO_OFFSET, least, most, PROWL_FIELD_##type, version }
#define FASTEST (4 * PROWL_LARGEST_SETTING)
#define FARTHEST (4 * PROWL_MAX_COORDINATE)
#define LONGEST 1e25

const ProwlSavedField PROWL_AGENT_FIELDS[] = {
    FIELD(place.point, POINT, -FARTHEST, FARTHEST),
    FIELD(velocity, OFFSET, -FASTEST, FASTEST),
    FIELD(intent, OFFSET, -FASTEST, FASTEST),
    FIELD(facing, OFFSET, -2, 2),
    FIELD(wanted_facing, OFFSET, -2, 2),
    FIELD(climb, FLOAT, -LONGEST, LONGEST),
    FIELD(activity, BYTE, 0, PROWL_RETREATING),
    FIELD(state, BYTE, 0, PROWL_AGENT_STUCK),
    FIELD(events, WORD, 0, 4095),
    FIELD(reported, WORD, 0, 4095),
    FIELD(wants_plan, FLAG, 0, 1),
    FIELD(on_link, FLAG, 0, 1),
    FIELD(is_turning, FLAG, 0, 1),
    FIELD(margin, FLOAT, 0, FASTEST),
    FIELD(remaining, FLOAT, 0, LONGEST),
    FIELD(within, FLOAT, 0, FARTHEST),
    FIELD(top_speed, FLOAT, 0, FASTEST),
    FIELD(swerve, OFFSET, -1, 1),
    FIELD(safe_speed, FLOAT, 0, FASTEST),
    FIELD(look_range, FLOAT, 0, FARTHEST),
    FIELD(next_look, FLOAT, -1, 1),
    FIELD(looks, BYTE, 0, UINT8_MAX),
    FIELD(detour, SIGNED_BYTE, -1, 1),
    FIELD(is_waiting, FLAG, 0, 1),
    FIELD(least_remaining, FLOAT, -LONGEST, LONGEST),
    FIELD(stall, FLOAT, 0, LONGEST),
    FIELD(delay, FLOAT, 0, LONGEST),
    FIELD(restraint, FLOAT, 0, 1),
    FIELD(blocked, FLOAT, 0, LONGEST),
    FIELD(deferred, FLOAT, 0, LONGEST),
    FIELD(convoy_time, FLOAT, 0, LONGEST),
    FIELD(course, OFFSET, -2, 2),
    FIELD(flow, OFFSET, -2, 2),
    FIELD(rest_time, FLOAT, 0, LONGEST),
    FIELD(pause, FLOAT, 0, LONGEST),
    FIELD(is_displaced, FLAG, 0, 1),
    FIELD(is_shuffling, FLAG, 0, 1),
    FIELD(displacements, BYTE, 0, UINT8_MAX),
    FIELD(goal, POINT, -FARTHEST, FARTHEST),
    FIELD(planned_for, POINT, -FARTHEST, FARTHEST),
    FIELD(home, POINT, -FARTHEST, FARTHEST),
    FIELD(route.is_partial, FLAG, 0, 1),
    FIELD(order.anchor, POINT, -FARTHEST, FARTHEST),
    FIELD(order.distance, DOUBLE, 0, FARTHEST),
    FIELD(order.pause, FLOAT, 0, FARTHEST),
    FIELD(order.velocity, OFFSET, -FASTEST, FASTEST),
    FIELD(crossing.end, POINT, -FARTHEST, FARTHEST),
    FIELD(crossing.seconds_left, DOUBLE, 0, FARTHEST),
    FIELD_SINCE(2, driving.position, POINT, -FARTHEST, FARTHEST),
    FIELD_SINCE(2, driving.before, POINT, -FARTHEST, FARTHEST),
    FIELD_SINCE(2, driving.is_aimed, FLAG, 0, 1),
    FIELD_SINCE(2, footing, BYTE, 0, PROWL_WITHOUT_GROUND),
    FIELD_SINCE(2, is_yielding, FLAG, 0, 1),
    FIELD_SINCE(2, is_queued, FLAG, 0, 1),
    FIELD_SINCE(2, waits_at_link, FLAG, 0, 1),
    FIELD_SINCE(2, ground_cost, FLOAT, 0, LONGEST),
    FIELD_SINCE(2, gridlock, FLOAT, 0, LONGEST),
    FIELD_SINCE(2, wants_shortcut, FLAG, 0, 1),
    FIELD_SINCE(2, is_searching, FLAG, 0, 1),
    FIELD_SINCE(2, door.opened_for, DOUBLE, 0, FARTHEST),
    FIELD_SINCE(2, door.was_locked, FLAG, 0, 1),
    FIELD_SINCE(2, wedged, FLOAT, -LONGEST, LONGEST),
    FIELD_SINCE(2, waited, FLOAT, 0, LONGEST),
    FIELD_SINCE(2, closest, FLOAT, 0, LONGEST),
    FIELD_SINCE(2, setback, FLOAT, 0, LONGEST),
    FIELD_SINCE(2, passage.phase, BYTE, 0, PROWL_PASSAGE_GRANTED),
    FIELD_SINCE(2, passage.scanned, FLOAT, -LONGEST, LONGEST),
    FIELD_SINCE(2, passage.entry, FLOAT, 0, LONGEST),
    FIELD_SINCE(2, passage.width, FLOAT, 0, LONGEST),
    FIELD_SINCE(2, passage.exit, FLOAT, 0, LONGEST),
    FIELD_SINCE(2, passage.bounds.min.x, DOUBLE, -LONGEST, LONGEST),
    FIELD_SINCE(2, passage.bounds.min.y, DOUBLE, -LONGEST, LONGEST),
    FIELD_SINCE(2, passage.bounds.max.x, DOUBLE, -LONGEST, LONGEST),
    FIELD_SINCE(2, passage.bounds.max.y, DOUBLE, -LONGEST, LONGEST),
    FIELD_SINCE(2, yield.refuge, POINT, -FARTHEST, FARTHEST),
    FIELD_SINCE(2, yield.resumes, BYTE, 0, PROWL_RETURNING),
    FIELD_SINCE(2, yield.depth, BYTE, 0, 32),
    FIELD_SINCE(2, yield.is_cornered, FLAG, 0, 1),
    FIELD_SINCE(2, crossing.seconds, DOUBLE, 0, FARTHEST),
    FIELD_SINCE(2, crossing.is_held, FLAG, 0, 1),
    FIELD_SINCE(2, order.standoff, FLOAT, 0, LONGEST),
    FIELD_SINCE(2, order.sides_chosen, BYTE, 0, 2),
    FIELD_SINCE(2, last_seen, POINT, -FARTHEST, FARTHEST),
    FIELD_SINCE(3, wish, OFFSET, -FASTEST, FASTEST),
    FIELD_SINCE(3, lean, OFFSET, -FASTEST, FASTEST),
    FIELD_SINCE(3, may_coast, FLOAT, 0, 1),
    FIELD_SINCE(3, coasted, FLOAT, 0, 1),
    FIELD_SINCE(3, wants_start, FLAG, 0, 1),
    FIELD_SINCE(3, route_stage, BYTE, 0, PROWL_ROUTE_BEGUN),
    FIELD_SINCE(3, has_backed_off, FLAG, 0, 1),
};
const int PROWL_AGENT_FIELD_COUNT = PROWL_COUNT(PROWL_AGENT_FIELDS);
static_assert(PROWL_COUNT(PROWL_AGENT_FIELDS) <= 64 * PROWL_FIELD_WORDS, "every field has a bit");

static void write_point(ProwlWriter *writer, ProwlPoint point) {
    prowl_write_double(writer, point.x);
    prowl_write_double(writer, point.y);
    prowl_write_double(writer, point.height);
}

static void write_offset(ProwlWriter *writer, vec2s offset) {
    prowl_write_float(writer, offset.x);
    prowl_write_float(writer, offset.y);
}

static void write_field(ProwlWriter *writer, const ProwlAgent *agent, const ProwlSavedField *field) {
    const void *value = (const char *)agent + field->offset;
    switch (field->type) {
    case PROWL_FIELD_FLAG: prowl_write_varint(writer, *(const bool *)value); break;
    case PROWL_FIELD_BYTE: prowl_write_varint(writer, *(const uint8_t *)value); break;
    case PROWL_FIELD_WORD: prowl_write_varint(writer, *(const uint16_t *)value); break;
    case PROWL_FIELD_SIGNED_BYTE: prowl_write_varint(writer, (uint64_t)(*(const int8_t *)value - field->least)); break;
    case PROWL_FIELD_FLOAT: prowl_write_float(writer, *(const float *)value); break;
    case PROWL_FIELD_OFFSET: write_offset(writer, *(const vec2s *)value); break;
    case PROWL_FIELD_DOUBLE: prowl_write_double(writer, *(const double *)value); break;
    case PROWL_FIELD_POINT: write_point(writer, *(const ProwlPoint *)value); break;
    }
}

static inline bool is_zero(const ProwlAgent *agent, const ProwlSavedField *field) {
    static const uint8_t SIZES[] = {sizeof(bool), 1, 2, 1, 4, 8, 8, 24};
    static const uint8_t ONES[16] = {255, 255, 255, 255, 255, 255, 255, 255};
    if (field->offset == PROWL_NO_OFFSET) return true;
    const char *value = (const char *)agent + field->offset; // the agent goes on for a word after any field
    uint64_t words[3], mask;
    if (field->type == PROWL_FIELD_POINT) {
        memcpy(words, value, sizeof words);
        return (words[0] | words[1] | words[2]) == 0;
    }
    memcpy(words, value, sizeof *words);
    memcpy(&mask, ONES + 8 - SIZES[field->type], sizeof mask);
    return (words[0] & mask) == 0;
}

static void write_fields(ProwlWriter *writer, const ProwlAgent *agent) {
    uint64_t words[PROWL_FIELD_WORDS] = {0};
#pragma GCC unroll 128 // which leaves three instructions for each field
    for (int i = 0; i < PROWL_COUNT(PROWL_AGENT_FIELDS); i++)
        words[i / 64] |= (uint64_t)!is_zero(agent, &PROWL_AGENT_FIELDS[i]) << i % 64;
    for (int word = 0; word < PROWL_FIELD_WORDS; word++) {
        prowl_write_fixed(writer, words[word], 8);
        for (uint64_t bits = words[word]; bits; bits &= bits - 1)
            write_field(writer, agent, &PROWL_AGENT_FIELDS[64 * word + __builtin_ctzll(bits)]);
    }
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

static void write_settings(ProwlWriter *writer, const ProwlZone *zone, const ProwlAgentSettings *settings) {
    double measures[] = {settings->radius, settings->speed, settings->acceleration, settings->turn_rate,
                         settings->clearance};
    for (int i = 0; i < PROWL_COUNT(measures); i++) prowl_write_double(writer, measures[i] < 0 ? -1 : measures[i]);
    prowl_write_varint(writer, (uint64_t)settings->priority + PROWL_MAX_PRIORITY);
    prowl_write_varint(writer,
                       settings->avoid | settings->pushable << 1 | settings->manual_links << 2 | settings->driven << 3);
    write_costs(writer, zone, &settings->costs);
    write_keys(writer, zone, &settings->costs.keys);
}

static void write_member(ProwlWriter *writer, const ProwlZone *zone, ProwlHandle link) {
    const ProwlMember *member = prowl_roster_member(&zone->members, link);
    prowl_write_varint(writer, member            ? PROWL_SAVED_LINK_ID
                               : link.generation ? PROWL_SAVED_LOST_LINK
                                                 : PROWL_SAVED_NO_LINK);
    if (member) prowl_write_id(writer, member->id);
}

static void write_route(ProwlWriter *writer, const ProwlZone *zone, const ProwlAgent *agent) {
    prowl_write_varint(writer, (uint64_t)agent->route.waypoints.count);
    for (int32_t i = 0; i < agent->route.waypoints.count; i++) {
        const ProwlWaypoint *waypoint = &agent->route.waypoints.items[i];
        bool is_plain = i > 0 && waypoint->point.height == waypoint[-1].point.height && waypoint->link.generation == 0;
        prowl_write_byte(writer, is_plain);
        prowl_write_double(writer, waypoint->point.x);
        prowl_write_double(writer, waypoint->point.y);
        if (!is_plain) prowl_write_double(writer, waypoint->point.height);
        prowl_write_double(writer, waypoint->distance);
        if (!is_plain) write_member(writer, zone, waypoint->link);
    }
    prowl_write_varint(writer, (uint64_t)agent->waypoint);
    prowl_write_varint(writer, (uint64_t)agent->via);
}

static void write_other(ProwlWriter *writer, const ProwlCrowd *crowd, ProwlHandle agent) {
    const ProwlMember *member = prowl_roster_member(&crowd->roster, agent);
    prowl_write_varint(writer, member ? (uint64_t)member->index + 1 : 0);
}

static void write_planning(ProwlWriter *writer, const ProwlCrowd *crowd) {
    prowl_write_varint(writer, (uint64_t)crowd->next_to_shorten);
    prowl_write_varint(writer, (uint64_t)crowd->debt);
    write_other(writer, crowd, crowd->paused.agent);
    write_point(writer, crowd->paused.from);
    write_point(writer, crowd->paused.to);
    prowl_write_varint(writer, (uint64_t)crowd->paused.spent);
    prowl_write_varint(writer, (uint64_t)crowd->paused.restarts);
    prowl_write_varint(writer, crowd->paused.is_outdated);
    prowl_write_varint(writer, (uint64_t)crowd->next_to_start);
    prowl_write_varint(writer, crowd->has_paid_for_clusters);
    prowl_write_varint(writer, (uint64_t)crowd->next_to_refine);
}

static bool have_same_settings(const ProwlAgent *a, const ProwlAgent *b) {
    const ProwlMeasures *own = &a->measures, *others = &b->measures;
    return a->profile == b->profile && own->radius == others->radius && own->speed == others->speed &&
           own->acceleration == others->acceleration && own->turn_rate == others->turn_rate &&
           own->clearance == others->clearance && a->priority == b->priority && a->avoid == b->avoid &&
           a->pushable == b->pushable && a->manual_links == b->manual_links && a->driven == b->driven;
}

static void write_agent(ProwlWriter *writer, const ProwlCrowd *crowd, const ProwlAgent *agent) {
    bool is_alike = agent > crowd->agents.items && have_same_settings(agent, agent - 1);
    prowl_write_varint(writer, is_alike);
    if (!is_alike) {
        ProwlAgentSettings settings = prowl_agent_settings(crowd, agent->handle, false);
        write_settings(writer, crowd->zone, &settings);
    }
    write_fields(writer, agent);
    prowl_write_varint(writer, agent->order.kind);
    write_other(writer, crowd, agent->order.other);
    prowl_write_varint(writer, agent->borrowed_rank);
    prowl_write_varint(writer, agent->convoy_rank);
    prowl_write_varint(writer, crowd->marks.items[prowl_agent_index(crowd, agent)] & PROWL_IS_AWAKE);
    prowl_write_varint(writer, !agent->has_turned);
    if (!agent->has_turned) prowl_write_double(writer, agent->heading);
    write_member(writer, crowd->zone, agent->crossing.link);
    write_route(writer, crowd->zone, agent);
    write_other(writer, crowd, agent->yield.to);
    prowl_write_varint(writer, agent->yield.rank);
    write_member(writer, crowd->zone, agent->order.obstacle);
    write_member(writer, crowd->zone, agent->door.ahead);
    write_member(writer, crowd->zone, agent->door.behind);
    prowl_write_varint(writer, (uint64_t)crowd->profiles.items[agent->profile].uncut);
    write_offset(writer, prowl_agent_side(crowd, agent));
}

// Every slot up to the last in use takes a byte or more, so that a small file cannot ask for a large roster.
static void write_roster(ProwlWriter *writer, const ProwlRoster *roster) {
    int32_t count = roster->slots.count;
    while (count > 0 && roster->slots.items[count - 1].id.kind == PROWL_ID_NONE) count--;
    prowl_write_varint(writer, (uint64_t)roster->last_number);
    prowl_write_varint(writer, (uint64_t)count);
    for (int32_t slot = 0; slot < count; slot++) {
        const ProwlMember *member = &roster->slots.items[slot];
        prowl_write_id(writer, member->id);
        if (member->id.kind != PROWL_ID_NONE) prowl_write_varint(writer, (uint64_t)member->index);
    }
}

ProwlStatus prowl_crowd_encode(ProwlCrowd *crowd, ProwlBytes *bytes) {
    if (!prowl_crowd_follow_zone(crowd)) return PROWL_OUT_OF_MEMORY;
    ProwlWriter writer = {0};
    prowl_writer_reserve(&writer, (size_t)crowd->agents.count * USUAL_AGENT);
    prowl_begin_save(&writer, PROWL_CROWD_LETTERS, PROWL_CROWD_VERSION);
    prowl_write_varint(&writer, (uint64_t)crowd->definition.plans);
    prowl_write_fixed(&writer, crowd->random.state, 8);
    prowl_write_varint(&writer, crowd->steps);
    prowl_write_varint(&writer, (uint64_t)crowd->next_to_plan);
    prowl_write_varint(&writer, (uint64_t)crowd->next_to_bypass);
    prowl_write_varint(&writer, (uint64_t)crowd->bypass_count);
    for (int i = 0; i < crowd->bypass_count; i++) write_point(&writer, crowd->bypasses[i]);
    write_settings(&writer, crowd->zone, &crowd->definition.defaults);
    prowl_write_varint(&writer, (uint64_t)crowd->agents.count);
    write_roster(&writer, &crowd->roster);
    for (int32_t i = 0; i < crowd->agents.count; i++) write_agent(&writer, crowd, &crowd->agents.items[i]);
    write_planning(&writer, crowd);
    return prowl_seal_save(&writer, bytes);
}
