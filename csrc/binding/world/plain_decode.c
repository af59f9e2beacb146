#include "base/stream.h"
#include "binding/arguments.h"
#include "binding/results.h"
#include "binding/world/plain.h"

#include <math.h>
#include <string.h>

// The stack. KNOWN has each string, table and engine's value by its number, and LATER the tables still to fill.
enum { BYTES = 1, IS_SEALED, MAKE, KNOWN, LATER };

// A count is only a claim until its items have been read, so it reserves no more than this.
enum { MOST_RESERVED = 1 << 17 };

typedef struct {
    lua_State *L;
    ProwlReader reader;
    int known, later;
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
    luaL_checkstack(L, 8, "data");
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

// LuaJIT keeps its other types in the bits of NaNs, so none is taken as it comes.
static double take_number(ProwlReader *reader) {
    uint64_t bits = prowl_take_fixed(reader, sizeof bits);
    double number = 0;
    memcpy(&number, &bits, sizeof number);
    return isnan(number) ? (double)NAN : number;
}

static int64_t take_integer(ProwlReader *reader) {
    uint64_t twice = prowl_take_varint(reader, UINT64_MAX);
    return (int64_t)(twice & 1 ? ~(twice >> 1) : twice >> 1);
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
    case PROWL_PLAIN_INTEGER: prowl_push_integer(L, take_integer(reader)); break;
    case PROWL_PLAIN_FLOAT: lua_pushnumber(L, take_number(reader)); break;
    case PROWL_PLAIN_STRING:
    case PROWL_PLAIN_ENGINE: push_text(decoder, tag == PROWL_PLAIN_ENGINE); break;
    case PROWL_PLAIN_TABLE: read_contents(decoder, true, depth); break;
    case PROWL_PLAIN_LATER:
        lua_newtable(L);
        remember(decoder);
        lua_pushvalue(L, -1);
        lua_rawseti(L, LATER, ++decoder->later);
        break;
    case PROWL_PLAIN_AGAIN: lua_rawgeti(L, KNOWN, (int)prowl_take_varint(reader, (uint64_t)decoder->known)); break;
    default: prowl_push_integer(L, tag - PROWL_PLAIN_SMALL); break;
    }
}

// decode(bytes, is_sealed, make) gives the root table, or nil and a message. `make` undoes encode's `describe`.
int prowl_plain_decode(lua_State *L) {
    static const ProwlSaveFormat FORMAT = {PROWL_WORLD_LETTERS, "world", PROWL_WORLD_VERSION};
    size_t size = 0;
    const char *bytes = luaL_checklstring(L, BYTES, &size);
    luaL_checktype(L, MAKE, LUA_TFUNCTION);
    lua_settop(L, MAKE);
    Decoder decoder = {L, {(const uint8_t *)bytes, size, false}, 0, 0};
    if (lua_toboolean(L, IS_SEALED)) {
        ProwlError error;
        uint32_t version = 0;
        ProwlStatus status = prowl_open_save(&FORMAT, bytes, size, &decoder.reader, &version, &error);
        if (status != PROWL_OK) return prowl_push_failure(L, status, &error);
    }
    lua_newtable(L);
    lua_newtable(L);
    push_value(&decoder, 0);
    for (int i = 1; i <= decoder.later && !decoder.reader.failed; i++) {
        lua_rawgeti(L, LATER, i);
        read_contents(&decoder, false, 0);
        lua_pop(L, 1);
    }
    if (!decoder.reader.failed && decoder.reader.left == 0 && lua_istable(L, -1)) return 1;
    lua_pushnil(L);
    lua_pushliteral(L, "the saved world is damaged: bad data");
    return 2;
}
