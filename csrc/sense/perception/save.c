// A perception as a row of numbers. One walk over the state both writes and reads it, so the order below is the format.
// It begins with eight bytes of 255, and then a number is a byte: the number plus 1, or the size of the float that
// follows. Without that beginning each number is a double.
#include "sense/perception/perception.h"

#include "base/stream.h"

#include <float.h>
#include <math.h>

static const double LARGE = 4 * PROWL_MAX_COORDINATE;

typedef struct {
    ProwlWriter *writer; // NULL when reading
    ProwlReader reader;
    int32_t bodies;
    bool out_of_memory, has_doubles;
} Transfer;

enum { FLOAT = 254, DOUBLE };
enum { USUAL_ITEM = 96 }; // bytes, for a body, a record or a landmark

static inline void write_number(ProwlWriter *writer, double value) {
    if (fabs(value) <= FLT_MAX ? (float)value != value : !isinf(value)) {
        prowl_write_byte(writer, DOUBLE);
        prowl_write_double(writer, value);
    } else if (value >= -1 && value < FLOAT - 1 && value == (int)value && (value != 0 || !signbit(value))) {
        prowl_write_byte(writer, (uint8_t)(value + 1));
    } else {
        prowl_write_byte(writer, FLOAT);
        prowl_write_float(writer, (float)value);
    }
}

static inline double take_number(Transfer *transfer, double least, double most) {
    ProwlReader *reader = &transfer->reader;
    int form = transfer->has_doubles ? (int)DOUBLE : prowl_take_byte(reader);
    double taken = form == DOUBLE  ? prowl_take_double(reader, least, most)
                   : form == FLOAT ? (double)prowl_take_float(reader, -INFINITY, INFINITY)
                                   : form - 1;
    reader->failed |= taken < least || taken > most;
    return reader->failed ? 0 : taken;
}

static inline void number(Transfer *transfer, double *value, double least, double most) {
    if (transfer->writer) {
        write_number(transfer->writer, *value);
    } else {
        *value = take_number(transfer, least, most);
    }
}

static int64_t whole(Transfer *transfer, int64_t value, double least, double most) {
    double exact = (double)value;
    number(transfer, &exact, least, most);
    return (int64_t)exact;
}

static void flag(Transfer *transfer, bool *value) { *value = whole(transfer, *value, 0, 1) != 0; }
static void moment(Transfer *transfer, double *time) { number(transfer, time, -INFINITY, INFINITY); }

static void body_number(Transfer *transfer, int32_t *body) {
    *body = (int32_t)whole(transfer, *body, PROWL_NOBODY, transfer->bodies - 1);
}

// A small save cannot ask for much, since every item takes a number at least.
static int32_t length(Transfer *transfer, int32_t count, double most) {
    return (int32_t)whole(transfer, count, 0, prowl_min(most, (double)transfer->reader.left));
}

static bool fits(Transfer *transfer, bool has_room) {
    transfer->out_of_memory |= !has_room;
    transfer->reader.failed |= !has_room;
    return !transfer->reader.failed;
}

static void point(Transfer *transfer, ProwlPoint *value) {
    number(transfer, &value->x, -LARGE, LARGE);
    number(transfer, &value->y, -LARGE, LARGE);
    number(transfer, &value->height, -LARGE, LARGE);
}

static void direction(Transfer *transfer, ProwlVector *value) {
    number(transfer, &value->x, -2, 2);
    number(transfer, &value->y, -2, 2);
}

static void trace(Transfer *transfer, ProwlTrace *value) {
    point(transfer, &value->point);
    direction(transfer, &value->facing);
    moment(transfer, &value->sensed_at);
    moment(transfer, &value->seen_at);
    moment(transfer, &value->reported_at);
}

static void settings(Transfer *transfer, ProwlPerceiver *value) {
    value->team = (int)whole(transfer, value->team, 0, PROWL_MAX_PERCEIVING_TEAMS - 1);
    number(transfer, &value->eyes.radius, 0, INFINITY);
    number(transfer, &value->eyes.angle, 0, INFINITY);
    number(transfer, &value->eyes.height, -LARGE, LARGE);
    flag(transfer, &value->eyes.through_walls);
    number(transfer, &value->height, -LARGE, LARGE);
    number(transfer, &value->visibility, 0, LARGE);
    flag(transfer, &value->blind);
    flag(transfer, &value->ignored);
    flag(transfer, &value->shares);
}

static void noise(Transfer *transfer, ProwlHeardNoise *value) {
    value->count = whole(transfer, value->count, 0, LARGE);
    if (value->count == 0) return;
    moment(transfer, &value->time);
    point(transfer, &value->place);
    point(transfer, &value->from);
    number(transfer, &value->loudness, 0, 1);
    flag(transfer, &value->is_muffled);
    body_number(transfer, &value->source);
}

// The sightings follow from the records.
static void records(Transfer *transfer, ProwlObserver *body) {
    int32_t count = length(transfer, body->records.count, transfer->bodies);
    if (!transfer->writer && !fits(transfer, prowl_array_reserve(&body->records, count))) return;
    for (int32_t i = 0, seen = 0; i < count && !transfer->reader.failed; i++) {
        if (!transfer->writer) body->records.items[body->records.count++] = (ProwlAwarenessRecord){0};
        ProwlAwarenessRecord *record = &body->records.items[i];
        body_number(transfer, &record->subject);
        record->stage = (ProwlStage)whole(transfer, record->stage, PROWL_UNAWARE, PROWL_ALERT);
        number(transfer, &record->level, 0, 1);
        moment(transfer, &record->level_at);
        moment(transfer, &record->shunned_until);
        body->has_shunned |= record->shunned_until != 0;
        trace(transfer, &record->trace);
        flag(transfer, &record->visible);
        if (!record->visible) continue;
        ProwlSighting sighting = {record->subject};
        if (transfer->writer) sighting = prowl_sightings(body)[seen++];
        double exposure = sighting.exposure;
        number(transfer, &exposure, 0, 1);
        sighting.exposure = (float)exposure;
        flag(transfer, &sighting.is_sure);
        if (!transfer->writer && !fits(transfer, prowl_add_sighting(body, sighting))) return;
    }
}

static void body(Transfer *transfer, ProwlPerception *perception, int32_t which) {
    ProwlPerceiver given = {0};
    if (transfer->writer) given = perception->bodies.items[which].settings;
    if (transfer->writer && which + 1 < transfer->bodies)
        prowl_fetch_array(&perception->bodies.items[which + 1].records);
    settings(transfer, &given);
    if (!transfer->writer && !fits(transfer, prowl_perception_add(perception, &given) == PROWL_OK)) return;
    ProwlObserver *value = &perception->bodies.items[which];
    ProwlWatches *watches = &perception->watches[which];
    flag(transfer, &value->is_removed);
    perception->has_removed |= value->is_removed;
    point(transfer, &perception->subjects[which].state.position);
    direction(transfer, &perception->subjects[which].state.facing);
    moment(transfer, &watches->review_at);
    number(transfer, &value->looked_at, 0, perception->now);
    number(transfer, &watches->interest, -1, INFINITY);
    body_number(transfer, &value->lead);
    value->claim = (int32_t)whole(transfer, value->claim, PROWL_NOBODY, perception->landmarks.count - 1);
    moment(transfer, &watches->attends_until);
    if (watches->attends_until != 0) {
        body_number(transfer, &watches->attention.subject);
        number(transfer, &watches->attention.nearest, 0, INFINITY);
        number(transfer, &watches->attention.furthest, 0, INFINITY);
    }
    noise(transfer, &value->noise);
    records(transfer, value);
}

static void contacts(Transfer *transfer, ProwlPerception *perception, int team) {
    ProwlTeamKnowledge *knowledge = &perception->teams[team];
    int32_t count = length(transfer, knowledge->contacts.count, transfer->bodies);
    for (int32_t i = 0; i < count; i++) {
        int32_t subject = transfer->writer ? knowledge->contacts.items[i].subject : 0;
        subject = (int32_t)whole(transfer, subject, 0, transfer->bodies - 1);
        if (transfer->reader.failed) return;
        ProwlContact *contact = prowl_need_contact(perception, team, subject);
        if (!fits(transfer, contact != NULL)) return;
        trace(transfer, &contact->trace);
        point(transfer, &contact->seen);
        moment(transfer, &contact->shown_at);
        moment(transfer, &contact->empty_at);
        flag(transfer, &contact->visible);
        flag(transfer, &contact->is_sure);
    }
    if (!transfer->writer) prowl_close_up_contacts(perception, team);
}

static void team(Transfer *transfer, ProwlPerception *perception, int which) {
    ProwlTeamKnowledge *knowledge = &perception->teams[which];
    uint64_t low = (uint64_t)whole(transfer, (int64_t)(knowledge->friends & UINT32_MAX), 0, UINT32_MAX);
    knowledge->friends = (uint64_t)whole(transfer, (int64_t)(knowledge->friends >> 32), 0, UINT32_MAX) << 32 | low;
    body_number(transfer, &knowledge->lead);
    contacts(transfer, perception, which);
    int32_t swept = length(transfer, knowledge->swept.count, perception->landmarks.count);
    if (!fits(transfer, prowl_array_resize(&knowledge->swept, swept))) return;
    for (int32_t i = 0; i < knowledge->swept.count; i++) {
        number(transfer, &knowledge->swept.items[i], -INFINITY, perception->now);
    }
}

static void everything(Transfer *transfer, ProwlPerception *perception) {
    number(transfer, &perception->now, 0, LARGE);
    perception->updates = whole(transfer, perception->updates, 0, LARGE);
    flag(transfer, &perception->has_new_friends);
    flag(transfer, &perception->has_new_ground);
    number(transfer, &perception->spacing, 0, LARGE);
    moment(transfer, &perception->spread_at);
    int32_t landmarks = length(transfer, perception->landmarks.count, PROWL_MAX_LANDMARKS);
    if (!fits(transfer, prowl_array_resize(&perception->landmarks, landmarks))) return;
    for (int32_t i = 0; i < landmarks; i++) point(transfer, &perception->landmarks.items[i]);
    transfer->bodies = length(transfer, perception->bodies.count, INT32_MAX);
    for (int32_t i = 0; i < transfer->bodies && !transfer->reader.failed; i++) body(transfer, perception, i);
    for (int i = 0; i < PROWL_MAX_PERCEIVING_TEAMS && !transfer->reader.failed; i++) team(transfer, perception, i);
}

ProwlStatus prowl_perception_encode(ProwlPerception *perception, ProwlBytes *bytes) {
    ProwlWriter writer = {NULL};
    Transfer transfer = {&writer};
    perception->has_new_ground |= perception->ground_revision != prowl_zone_ground_revision(perception->zone);
    size_t items = (size_t)perception->bodies.count + (size_t)perception->landmarks.count;
    for (int32_t i = 0; i < perception->bodies.count; i++) items += (size_t)perception->bodies.items[i].records.count;
    prowl_writer_reserve(&writer, items * USUAL_ITEM / 2);
    prowl_write_fixed(&writer, UINT64_MAX, 8);
    everything(&transfer, perception);
    return prowl_writer_finish(&writer, bytes);
}

ProwlStatus prowl_perception_decode(ProwlPerception *perception, const void *bytes, size_t size) {
    PROWL_ASSERT(perception->bodies.count == 0);
    Transfer transfer = {NULL, {(const uint8_t *)bytes, size}};
    transfer.has_doubles = prowl_take_fixed(&transfer.reader, 8) != UINT64_MAX;
    if (transfer.has_doubles) transfer.reader = (ProwlReader){(const uint8_t *)bytes, size, false};
    everything(&transfer, perception);
    if (transfer.out_of_memory) return PROWL_OUT_OF_MEMORY;
    if (transfer.reader.failed || transfer.reader.left > 0) return PROWL_BAD_DATA;
    if (!prowl_perception_is_valid(perception)) return PROWL_BAD_DATA;
    prowl_perception_compact(perception);
    return PROWL_OK;
}
