#include "binding/arguments.h"
#include "binding/results.h"
#include "binding/world/plain.h"

#include <math.h>
#include <string.h>

// The stack. KNOWN has each string, table and engine's value by its number, and LATER the tables still to fill.
// MAKE makes an engine's value, or is a pack's list. HOLE stands for what a pack or a record has not kept.
enum { BYTES = 1, FORM, MAKE, HOLE, KNOWN, LATER };

// A count is only a claim until its items have been read, so it reserves no more than this.
enum { MOST_RESERVED = 1 << 17 };
enum { USUAL_RECORD = 64 }; // values

typedef struct {
    lua_State *L;
    ProwlReader reader;
    int known, later;
    bool is_pack;
} Decoder;

static void push_value(Decoder *decoder, int depth);

static void remember(Decoder *decoder) {
    lua_pushvalue(decoder->L, -1);
    lua_rawseti(decoder->L, KNOWN, ++decoder->known);
}

static int take_count(ProwlReader *reader) {
    return (int)prowl_take_varint(reader, reader->left < INT32_MAX ? reader->left : INT32_MAX - 1);
}

// Reads a table's contents into a new table, which it pushes, or else into the one on top of the stack.
static void read_contents(Decoder *decoder, bool is_new, int depth) {
    lua_State *L = decoder->L;
    ProwlReader *reader = &decoder->reader;
    if (depth % 4 == 0) luaL_checkstack(L, 16, "data");
    int items = take_count(reader);
    int entries = take_count(reader);
    if (is_new) {
        lua_createtable(L, items < MOST_RESERVED ? items : MOST_RESERVED, entries < 1024 ? entries : 1024);
        remember(decoder);
    }
    for (int i = 1; i <= items && !reader->failed; i++) {
        push_value(decoder, depth + 1);
        lua_rawseti(L, -2, i);
    }
    for (int i = 0; i < entries && !reader->failed; i++) {
        push_value(decoder, depth + 1);
        if (lua_isnil(L, -1) || (lua_type(L, -1) == LUA_TNUMBER && isnan(lua_tonumber(L, -1)))) reader->failed = true;
        push_value(decoder, depth + 1);
        if (reader->failed) {
            lua_pop(L, 2);
        } else {
            lua_rawset(L, -3);
        }
    }
}

static void push_text(Decoder *decoder, bool is_engines) {
    lua_State *L = decoder->L;
    size_t size = (size_t)prowl_take_varint(&decoder->reader, decoder->reader.left);
    const char *text = (const char *)prowl_take_bytes(&decoder->reader, size);
    if (is_engines) lua_pushvalue(L, MAKE);
    lua_pushlstring(L, text ? text : "", text ? size : 0);
    if (is_engines) lua_call(L, 1, 1);
    if (lua_isnil(L, -1)) decoder->reader.failed = true;
    remember(decoder);
}

static void push_held(Decoder *decoder) {
    lua_rawgeti(decoder->L, MAKE, (int)prowl_take_varint(&decoder->reader, INT32_MAX));
    if (!lua_isnil(decoder->L, -1)) return;
    lua_pop(decoder->L, 1);
    lua_pushvalue(decoder->L, HOLE);
}

// Pushes one value, even after a failure.
static void push_value(Decoder *decoder, int depth) {
    lua_State *L = decoder->L;
    ProwlReader *reader = &decoder->reader;
    int tag = prowl_take_byte(reader);
    if (depth > PROWL_PLAIN_MOST_DEPTH) reader->failed = true;
    switch (reader->failed ? PROWL_PLAIN_NIL : tag) {
    case PROWL_PLAIN_NIL: lua_pushnil(L); break;
    case PROWL_PLAIN_FALSE:
    case PROWL_PLAIN_TRUE: lua_pushboolean(L, tag == PROWL_PLAIN_TRUE); break;
    case PROWL_PLAIN_FLOAT:
        lua_pushnumber(L, prowl_plain_double(prowl_take_plain_number(reader, PROWL_PLAIN_FLOAT)));
        break;
    case PROWL_PLAIN_STRING:
    case PROWL_PLAIN_ENGINE:
        if (decoder->is_pack && tag == PROWL_PACK_HELD) {
            push_held(decoder);
        } else {
            push_text(decoder, tag == PROWL_PLAIN_ENGINE);
        }
        break;
    case PROWL_PLAIN_TABLE: read_contents(decoder, true, depth); break;
    case PROWL_PLAIN_LATER:
        lua_newtable(L);
        remember(decoder);
        lua_pushvalue(L, -1);
        lua_rawseti(L, LATER, ++decoder->later);
        break;
    case PROWL_PLAIN_AGAIN: lua_rawgeti(L, KNOWN, (int)prowl_take_varint(reader, (uint64_t)decoder->known)); break;
    default: prowl_push_integer(L, prowl_take_plain_number(reader, tag).integer); break;
    }
}

static void push_root(Decoder *decoder) {
    push_value(decoder, 0);
    for (int i = 1; i <= decoder->later && !decoder->reader.failed; i++) {
        lua_rawgeti(decoder->L, LATER, i);
        read_contents(decoder, false, 0);
        lua_pop(decoder->L, 1);
    }
    decoder->later = 0;
}

static Decoder begin(lua_State *L, int tables) {
    size_t size = 0;
    const char *bytes = luaL_checklstring(L, BYTES, &size);
    lua_settop(L, HOLE);
    lua_createtable(L, (size_t)tables < size ? tables : (int)size, 0);
    lua_newtable(L);
    return (Decoder){L, {(const uint8_t *)bytes, size, false}, 0, 0, false};
}

static int finish(const Decoder *decoder) {
    if (!decoder->reader.failed && decoder->reader.left == 0 && lua_istable(decoder->L, -1)) return 1;
    lua_pushnil(decoder->L);
    lua_pushliteral(decoder->L, "the saved world is damaged: bad data");
    return 2;
}

// decode(bytes, form, make, count) gives the root table, or nil and a message. `make` undoes encode's `describe`.
// A "world" is sealed. A "row" has many roots, and gives a list of about `count` things, each at its number.
int prowl_plain_decode(lua_State *L) {
    enum { WORLD, EXACT, ROW };
    static const char *const FORMS[] = {"world", "exact", "row", NULL};
    static const ProwlSaveFormat FORMAT = {PROWL_WORLD_LETTERS, "world", PROWL_WORLD_VERSION};
    int form = luaL_checkoption(L, FORM, NULL, FORMS);
    luaL_checktype(L, MAKE, LUA_TFUNCTION);
    double count = lua_tonumber(L, HOLE);
    Decoder decoder = begin(L, count > 8 && count < INT32_MAX ? (int)count : 8);
    if (form == WORLD) {
        ProwlError error;
        uint32_t version = 0;
        ProwlReader whole = decoder.reader;
        ProwlStatus status = prowl_open_save(&FORMAT, whole.data, whole.left, &decoder.reader, &version, &error);
        if (status != PROWL_OK) return prowl_push_failure(L, status, &error);
    }
    push_root(&decoder);
    while (form == ROW && decoder.reader.left > 0 && !decoder.reader.failed) {
        lua_pop(L, 1);
        push_root(&decoder);
    }
    if (form == ROW) lua_pushvalue(L, KNOWN);
    return finish(&decoder);
}

// unpack(bytes, held, hole) undoes `pack`.
int prowl_plain_unpack(lua_State *L) {
    luaL_checktype(L, 2, LUA_TTABLE);
    lua_settop(L, 3);
    lua_pushnil(L);
    lua_insert(L, FORM);
    Decoder decoder = begin(L, 4);
    decoder.is_pack = true;
    push_root(&decoder);
    return finish(&decoder);
}

// The stack has the NPC in place of MAKE, and the row as KNOWN.
static void push_list(Decoder *decoder, int depth) {
    lua_State *L = decoder->L;
    ProwlReader *reader = &decoder->reader;
    if (depth % 4 == 0) luaL_checkstack(L, 16, "data");
    lua_createtable(L, depth == 0 ? USUAL_RECORD : 3, 0); // with room for a point
    reader->failed |= depth > PROWL_RECORD_MOST_DEPTH;
    for (int i = 1; !reader->failed && reader->left > 0 && reader->data[0] != PROWL_RECORD_END; i++) {
        int tag = reader->data[0];
        if (tag == PROWL_RECORD_LIST || tag == PROWL_RECORD_OTHER || tag == PROWL_PLAIN_STRING) prowl_take_byte(reader);
        if (tag == PROWL_RECORD_LIST) {
            push_list(decoder, depth + 1);
        } else if (tag == PROWL_RECORD_OTHER) {
            int other = (int)prowl_take_varint(reader, INT32_MAX);
            other < PROWL_RECORD_TASK ? lua_pushvalue(L, other ? MAKE : HOLE)
                                      : lua_pushinteger(L, other - PROWL_RECORD_TASK);
        } else if (tag == PROWL_PLAIN_STRING) {
            size_t size = (size_t)prowl_take_varint(reader, reader->left);
            lua_pushlstring(L, (const char *)reader->data, size);
            prowl_take_bytes(reader, size);
        } else {
            push_value(decoder, 0);
        }
        lua_rawseti(L, -2, i);
    }
    prowl_take_byte(reader);
}

// read_record(bytes, start, npc, hole, row) gives one as a list, which is empty if it is damaged.
int prowl_plain_read_record(lua_State *L) {
    size_t size = 0;
    const char *bytes = luaL_checklstring(L, BYTES, &size);
    luaL_checktype(L, KNOWN, LUA_TTABLE);
    Decoder decoder = {L, {(const uint8_t *)bytes, size, false}, (int)prowl_raw_length(L, KNOWN), 0, false};
    prowl_take_bytes(&decoder.reader, (size_t)lua_tointeger(L, FORM));
    push_list(&decoder, 0);
    if (decoder.reader.failed) lua_newtable(L);
    return 1;
}
