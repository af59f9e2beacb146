// The last few things that each NPC did or sensed. A history is bytes, so that a save only copies it.
// Its entries come newest first. Each is its size, a time, and three ids: the event, the subject and the detail.
#include "binding/world/perception.h"
#include "binding/world/plain.h"

enum { MOST_ENTRIES = 12, TIME_SIZE = 8, PARTS = 3, LONGEST_SHOWN = 2048 };

// The next entry, or history; it has failed if there is none.
static ProwlReader take_sized(ProwlReader *reader) {
    size_t size = (size_t)prowl_take_varint(reader, reader->left);
    const uint8_t *data = prowl_take_bytes(reader, size);
    return (ProwlReader){data, data ? size : 0, !data};
}

static void write_sized(ProwlWriter *writer, const uint8_t *data, size_t size) {
    prowl_write_varint(writer, size);
    prowl_write_bytes(writer, data, size);
}

bool prowl_note_history(ProwlWorldSenses *senses, int32_t body, double time, const ProwlId parts[3]) {
    ProwlWriter *history = &senses->ties.items[body].history, *made = &senses->next_history;
    *made = (ProwlWriter){made->data, 0, made->capacity};
    prowl_write_double(made, time);
    for (int i = 0; i < PARTS; i++) prowl_write_id(made, parts[i]);
    ProwlReader all = {history->data, history->size}, rest = all, newest = take_sized(&rest);
    size_t size = made->size;
    if (made->failed) return false;
    bool may_repeat = newest.data && newest.left == size;
    if (may_repeat && memcmp(newest.data + TIME_SIZE, made->data + TIME_SIZE, size - TIME_SIZE) == 0) {
        memcpy(history->data + (newest.data - all.data), made->data, TIME_SIZE);
        return true;
    }
    for (int kept = 1; kept < MOST_ENTRIES - 1; kept++) take_sized(&rest);
    prowl_write_bytes(made, all.data, all.left - rest.left);
    if (made->failed || !prowl_writer_reserve(history, size + 10)) return history->failed = false;
    history->size = 0;
    write_sized(history, made->data, size);
    prowl_write_bytes(history, made->data + size, made->size - size);
    return true;
}

// slot, time, event, subject, detail. What is neither text nor an id is left out.
static int perception_note(lua_State *L) {
    lua_settop(L, 3 + PARTS);
    ProwlId parts[PARTS] = {{PROWL_ID_NONE}};
    for (int i = 0; i < PARTS; i++) {
        int type = lua_type(L, 4 + i);
        if (type == LUA_TSTRING) parts[i] = (ProwlId){PROWL_ID_TEXT, 0, lua_tostring(L, 4 + i)};
        bool is_whole = type == LUA_TNUMBER && prowl_plain_number(L, 4 + i, false).tag == PROWL_PLAIN_INTEGER;
        if (is_whole) parts[i] = (ProwlId){PROWL_ID_NUMBER, prowl_plain_number(L, 4 + i, false).integer};
        if (type == LUA_TUSERDATA) parts[i] = prowl_read_id(L, 4 + i, "subject");
    }
    ProwlWorldSenses *senses = prowl_self_senses(L);
    bool fits = prowl_note_history(senses, prowl_read_slot(L, 2, senses, 1), lua_tonumber(L, 3), parts);
    return prowl_expect_ok(L, fits ? PROWL_OK : PROWL_OUT_OF_MEMORY);
}

// slot, age. Gives the time, event, subject and detail of an entry, the newest being 0; or nothing.
static int perception_history(lua_State *L) {
    const ProwlWorldSenses *senses = prowl_self_senses(L);
    const ProwlWriter *history = &senses->ties.items[prowl_read_slot(L, 2, senses, 1)].history;
    ProwlReader rest = {history->data, history->size}, entry = take_sized(&rest);
    for (int64_t age = prowl_read_integer(L, 3, "age", 0, MOST_ENTRIES); age > 0; age--) entry = take_sized(&rest);
    if (entry.failed) return 0;
    uint8_t copy[LONGEST_SHOWN]; // a finalizer may add to the history
    entry.left = entry.left < sizeof copy ? entry.left : sizeof copy;
    entry.data = (const uint8_t *)memcpy(copy, entry.data, entry.left);
    lua_pushnumber(L, prowl_take_double(&entry, 0, INFINITY));
    for (int i = 0; i < PARTS; i++) {
        ProwlId part = prowl_take_id(&entry);
        part.kind == PROWL_ID_NONE ? lua_pushnil(L) : prowl_push_id(L, part);
    }
    return 1 + PARTS;
}

static int perception_encode_histories(lua_State *L) {
    ProwlBytes *bytes = prowl_push_scratch_bytes(L);
    const ProwlWorldSenses *senses = prowl_self_senses(L);
    ProwlWriter writer = {NULL};
    for (int32_t i = 0; i < senses->ties.count; i++) {
        const ProwlBodyTie *tie = &senses->ties.items[i];
        if (!tie->is_removed) write_sized(&writer, tie->history.data, tie->history.size);
    }
    prowl_expect_ok(L, prowl_writer_finish(&writer, bytes));
    return 1;
}

// bytes, for bodies that have no history yet. Gives whether there was one for each.
static int perception_decode_histories(lua_State *L) {
    ProwlReader reader = {NULL};
    reader.data = (const uint8_t *)prowl_read_string(L, 2, "histories", &reader.left);
    ProwlWorldSenses *senses = prowl_self_senses(L);
    for (int32_t i = 0; i < senses->ties.count; i++) {
        ProwlReader saved = take_sized(&reader);
        ProwlWriter *history = &senses->ties.items[i].history;
        prowl_write_bytes(history, saved.data, saved.left);
        prowl_expect_ok(L, history->failed ? PROWL_OUT_OF_MEMORY : PROWL_OK);
    }
    lua_pushboolean(L, !reader.failed && reader.left == 0);
    return 1;
}

const luaL_Reg PROWL_PERCEPTION_HISTORY[] = {
    {"note", perception_note},
    {"history", perception_history},
    {"encode_histories", perception_encode_histories},
    {"decode_histories", perception_decode_histories},
    {NULL, NULL},
};
