// Plain Lua data as bytes, for lua/prowl/world/plain.lua. It is no part of the public interface.
//
// A value is a tag of one byte, and what the tag calls for. Strings, tables and the engine's values are numbered from 1
// as they first appear, and are written once, so that tables that were shared or held themselves still do.
// A table's contents are two counts, the items from 1 upward, and then the other keys in order, each before its value.
//
// A *pack* is a table that may hold what is not plain. Those values stay in a list, and the bytes have their positions.
//
// A world's *records* are a list for each NPC, which can be read alone. Their strings and tables are in a row of plain
// values beside them, and go by their numbers there.
#ifndef PROWL_BINDING_WORLD_PLAIN_H
#define PROWL_BINDING_WORLD_PLAIN_H

#include "base/array.h"
#include "base/roster.h"
#include "base/stream.h"
#include "binding/compat.h"
#include "binding/mod/addresses.h"

#include <math.h>

// Keys are ordered by their tags first. The numbers are in saves, so they never change.
typedef enum {
    PROWL_PLAIN_NIL,
    PROWL_PLAIN_FALSE,
    PROWL_PLAIN_TRUE,
    PROWL_PLAIN_INTEGER, // a varint of twice the size, less one if it is negative
    PROWL_PLAIN_FLOAT,   // eight bytes
    PROWL_PLAIN_STRING,  // a length and the bytes
    PROWL_PLAIN_ENGINE,  // the same, standing for a userdata such as Defold's vectors
    PROWL_PLAIN_TABLE,   // its contents
    PROWL_PLAIN_LATER,   // a table too deep to write here, whose contents follow the root
    PROWL_PLAIN_AGAIN,   // the number of something written before
    PROWL_PLAIN_SMALL,   // this and every greater tag is an integer, from 0

    PROWL_PACK_HELD = PROWL_PLAIN_ENGINE, // a position in the list, or 0 for a value that is not kept

    PROWL_RECORD_OTHER = PROWL_PLAIN_ENGINE, // 0 for a value that is not kept, 1 for the NPC itself, or a task
    PROWL_RECORD_LIST = PROWL_PLAIN_TABLE,   // values up to an end
    PROWL_RECORD_END = PROWL_PLAIN_LATER,
} ProwlPlainTag;

enum { PROWL_PLAIN_MOST_DEPTH = 32, PROWL_RECORD_MOST_DEPTH = 128, PROWL_WORLD_VERSION = 3 };
enum { PROWL_RECORD_TASK = 2 }; // a task begins with this plus the number of its form

#define PROWL_WORLD_LETTERS "PRWW"

typedef struct {
    ProwlPlainTag tag;
    int32_t anchor;
    int64_t integer; // or the length of the text, or the bits of a float
    const char *text;
} ProwlPlainValue;

typedef struct {
    ProwlPlainValue key, value;
} ProwlPlainEntry;

typedef struct {
    lua_State *L;
    // Where a table is that keeps each string and table alive under its anchor, since a finalizer may change the data.
    // At 0 it has the function that describes a userdata as a string.
    int anchored;
    int held, named; // where a pack's list is, and a table whose keys are the functions that it keeps; or 0
    ProwlWriter writer;
    ProwlAddresses anchors;
    ProwlIndices numbers; // for each anchor, its number in the bytes, or 0 until it is written
    ProwlIndices later;   // anchors
    PROWL_ARRAY(ProwlPlainEntry) entries;
    int32_t written;
    bool keeps_floats, is_shallow, has_left_out;
    bool takes_parts; // scratch bytes, which it writes as strings
} ProwlEncoder;

void prowl_encoder_free(void *encoder);
// Writes the value at an index, unless that is done. Gives its number, or 0 if it is neither numbered nor plain.
int32_t prowl_encode_root(ProwlEncoder *encoder, int index);

// A whole float up to `largest` is an integer.
static inline ProwlPlainValue prowl_plain_float(double number, double largest) {
    ProwlPlainValue value = {PROWL_PLAIN_INTEGER};
    if (fabs(number) <= largest && number == (double)(int64_t)number && (number != 0 || !signbit(number))) {
        value.integer = (int64_t)number;
    } else {
        value.tag = PROWL_PLAIN_FLOAT;
        number = isnan(number) ? (double)NAN : number;
        memcpy(&value.integer, &number, sizeof number);
    }
    return value;
}

static inline ProwlPlainValue prowl_plain_number(lua_State *L, int index, bool keeps_floats) {
#if LUA_VERSION_NUM >= 503
    if (lua_isinteger(L, index)) return (ProwlPlainValue){PROWL_PLAIN_INTEGER, 0, lua_tointeger(L, index), NULL};
    double largest = keeps_floats ? -1 : PROWL_MAX_INTEGER;
#else
    double largest = keeps_floats ? INT32_MAX : PROWL_MAX_INTEGER; // past it, Lua 5.4's products could wrap
#endif
    return prowl_plain_float(lua_tonumber(L, index), largest);
}

// Whether the key at an index is that position in a list.
static inline bool prowl_is_position(lua_State *L, int index, int position) {
#if LUA_VERSION_NUM >= 503
    return lua_isinteger(L, index) && lua_tointeger(L, index) == position;
#else
    return lua_type(L, index) == LUA_TNUMBER && lua_tonumber(L, index) == position;
#endif
}

static inline void prowl_write_plain_number(ProwlWriter *writer, ProwlPlainValue value) {
    uint64_t bits = (uint64_t)value.integer;
    if (value.tag == PROWL_PLAIN_INTEGER && bits <= UINT8_MAX - PROWL_PLAIN_SMALL) {
        prowl_write_byte(writer, (uint8_t)(PROWL_PLAIN_SMALL + bits));
        return;
    }
    prowl_write_byte(writer, (uint8_t)value.tag);
    if (value.tag == PROWL_PLAIN_FLOAT) {
        prowl_write_fixed(writer, bits, sizeof bits);
    } else {
        prowl_write_varint(writer, value.integer < 0 ? ~(bits << 1) : bits << 1);
    }
}

// Reads the number that a tag began.
static inline ProwlPlainValue prowl_take_plain_number(ProwlReader *reader, int tag) {
    ProwlPlainValue value = {tag == PROWL_PLAIN_FLOAT ? PROWL_PLAIN_FLOAT : PROWL_PLAIN_INTEGER, 0,
                             tag - PROWL_PLAIN_SMALL};
    if (tag == PROWL_PLAIN_FLOAT) value.integer = (int64_t)prowl_take_fixed(reader, sizeof value.integer);
    if (tag != PROWL_PLAIN_INTEGER) return value;
    uint64_t twice = prowl_take_varint(reader, UINT64_MAX);
    value.integer = (int64_t)(twice & 1 ? ~(twice >> 1) : twice >> 1);
    return value;
}

// LuaJIT keeps its other types in the bits of NaNs, so none is taken as it comes.
static inline double prowl_plain_double(ProwlPlainValue value) {
    double number = 0;
    memcpy(&number, &value.integer, sizeof number);
    return isnan(number) ? (double)NAN : number;
}

void prowl_open_plain(lua_State *L);
int prowl_plain_decode(lua_State *L);
int prowl_plain_unpack(lua_State *L);
int prowl_plain_read_record(lua_State *L);
int prowl_plain_check_records(lua_State *L);
int prowl_plain_recorder(lua_State *L);

#endif
