// The plain fields of an agent in a save, each with the range of its numbers.
#include "crowd/save.h"

#include <assert.h>

typedef enum { AS_FLAG, AS_BYTE, AS_WORD, AS_SIGNED_BYTE, AS_FLOAT, AS_OFFSET, AS_DOUBLE, AS_POINT } FieldType;

typedef struct {
    size_t offset;
    double least, most;
    FieldType type;
    uint32_t since; // the first version that has it
} Field;

#define FIELD_SINCE(version, name, type, least, most)                                                                  \
    { offsetof(ProwlAgent, name), least, most, AS_##type, version }
#define FIELD(name, type, least, most) FIELD_SINCE(1, name, type, least, most)
#define FASTEST (4 * PROWL_LARGEST_SETTING)
#define FARTHEST PROWL_FARTHEST_SAVED
#define LONGEST 1e25

static const Field FIELDS[] = {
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
    FIELD(unused, FLOAT, 0, 1),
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

// The words, with a bit for each field, that say which are written.
enum { WORDS = 2 };
static_assert(PROWL_COUNT(FIELDS) <= 64 * WORDS, "every field has a bit");

static inline float transfer_float(ProwlCrowdTransfer *transfer, float value, double least, double most) {
    return transfer->writer ? (prowl_write_float(transfer->writer, value), value)
                            : prowl_take_float(&transfer->reader, (float)least, (float)most);
}

void prowl_transfer_point(ProwlCrowdTransfer *transfer, ProwlPoint *point) {
    point->x = prowl_transfer_double(transfer, point->x, -FARTHEST, FARTHEST);
    point->y = prowl_transfer_double(transfer, point->y, -FARTHEST, FARTHEST);
    point->height = prowl_transfer_double(transfer, point->height, -FARTHEST, FARTHEST);
}

void prowl_transfer_offset(ProwlCrowdTransfer *transfer, vec2s *offset, double least, double most) {
    offset->x = transfer_float(transfer, offset->x, least, most);
    offset->y = transfer_float(transfer, offset->y, least, most);
}

static void transfer_field(ProwlCrowdTransfer *transfer, void *at, const Field *field) {
    double least = field->least, most = field->most;
    switch (field->type) {
    case AS_FLAG: *(bool *)at = prowl_transfer_whole(transfer, *(bool *)at, 1); break;
    case AS_BYTE: *(uint8_t *)at = (uint8_t)prowl_transfer_whole(transfer, *(uint8_t *)at, (uint64_t)most); break;
    case AS_WORD: *(uint16_t *)at = (uint16_t)prowl_transfer_whole(transfer, *(uint16_t *)at, (uint64_t)most); break;
    case AS_SIGNED_BYTE:
        *(int8_t *)at = (int8_t)(least + (double)prowl_transfer_whole(transfer, (uint64_t)(*(int8_t *)at - least),
                                                                      (uint64_t)(most - least)));
        break;
    case AS_FLOAT: *(float *)at = transfer_float(transfer, *(float *)at, least, most); break;
    case AS_OFFSET: prowl_transfer_offset(transfer, (vec2s *)at, least, most); break;
    case AS_DOUBLE: *(double *)at = prowl_transfer_double(transfer, *(double *)at, least, most); break;
    case AS_POINT: prowl_transfer_point(transfer, (ProwlPoint *)at); break;
    }
}

static inline bool is_zero(const ProwlAgent *agent, const Field *field) {
    static const uint8_t SIZES[] = {sizeof(bool), 1, 2, 1, 4, 8, 8, 24};
    static const uint8_t ONES[16] = {255, 255, 255, 255, 255, 255, 255, 255};
    const char *value = (const char *)agent + field->offset; // the agent goes on for a word after any field
    uint64_t words[3], mask;
    if (field->type == AS_POINT) {
        memcpy(words, value, sizeof words);
        return (words[0] | words[1] | words[2]) == 0;
    }
    memcpy(words, value, sizeof *words);
    memcpy(&mask, ONES + 8 - SIZES[field->type], sizeof mask);
    return (words[0] & mask) == 0;
}

void prowl_transfer_fields(ProwlCrowdTransfer *transfer, ProwlAgent *agent) {
    uint64_t words[WORDS] = {0};
    if (transfer->writer) {
#pragma GCC unroll 128 // which leaves three instructions for each field
        for (int i = 0; i < PROWL_COUNT(FIELDS); i++) words[i / 64] |= (uint64_t)!is_zero(agent, &FIELDS[i]) << i % 64;
    }
    for (int word = 0; word < WORDS; word++) {
        uint64_t bits = transfer->version > 2 ? prowl_transfer_word(transfer, words[word]) : UINT64_MAX;
        for (; bits; bits &= bits - 1) {
            int i = 64 * word + __builtin_ctzll(bits);
            if (i < PROWL_COUNT(FIELDS) && FIELDS[i].since <= transfer->version) {
                transfer_field(transfer, (char *)agent + FIELDS[i].offset, &FIELDS[i]);
            } else {
                prowl_require(transfer, transfer->version <= 2);
            }
        }
    }
}
