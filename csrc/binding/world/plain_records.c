// The recorder, which writes the records of a world's NPCs and the row of plain values beside them.
// Lua holds it as a table of closures.
#include "binding/arguments.h"
#include "binding/results.h"
#include "binding/world/plain.h"

// The upvalues that the closures share.
#define RECORDER lua_upvalueindex(1)
#define ANCHORED lua_upvalueindex(2)

typedef struct {
    ProwlEncoder encoder;
    ProwlWriter records;
    int32_t memories; // the last number of what is in a memory
    int calls;        // under way
} Recorder;

static Recorder *enter(lua_State *L) {
    Recorder *recorder = (Recorder *)lua_touserdata(L, RECORDER);
    recorder->encoder.L = L;
    recorder->calls++;
    return recorder;
}

static void release(void *block) {
    Recorder *recorder = (Recorder *)block;
    prowl_encoder_free(&recorder->encoder);
    prowl_free(recorder->records.data);
    recorder->records = (ProwlWriter){0};
}

static inline int32_t number_at(const Recorder *recorder, const void *address) {
    size_t anchor = prowl_addresses_get(&recorder->encoder.anchors, (uintptr_t)address);
    return anchor > 0 ? recorder->encoder.numbers.items[anchor - 1] : 0;
}

// The number of a table in a memory, or else 0.
static int32_t number_in_memory(lua_State *L, const Recorder *recorder, int index) {
    int32_t number = number_at(recorder, lua_topointer(L, index));
    return number <= recorder->memories ? number : 0;
}

static inline void put_tag(Recorder *recorder, ProwlPlainTag tag, int32_t number) {
    prowl_write_byte(&recorder->records, (uint8_t)tag);
    if (tag == PROWL_PLAIN_AGAIN || tag == PROWL_RECORD_OTHER) prowl_write_varint(&recorder->records, (uint64_t)number);
}

// Writes the value at an index, with any string or table by its number. A float stays a float.
static void put(lua_State *L, Recorder *recorder, int index, int type) {
    if (type == LUA_TNUMBER) {
        prowl_write_plain_number(&recorder->records, prowl_plain_number(L, index, true));
    } else if (type == LUA_TBOOLEAN) {
        put_tag(recorder, lua_toboolean(L, index) ? PROWL_PLAIN_TRUE : PROWL_PLAIN_FALSE, 0);
    } else {
        int32_t number = type == LUA_TSTRING ? number_at(recorder, lua_tostring(L, index)) : 0;
        if (number == 0 && type != LUA_TNIL) number = prowl_encode_root(&recorder->encoder, index);
        put_tag(recorder, number > 0 ? PROWL_PLAIN_AGAIN : PROWL_PLAIN_NIL, number);
    }
}

// The same, but a string is written in place.
static void put_in_place(lua_State *L, Recorder *recorder, int index, int type) {
    if (type != LUA_TSTRING) {
        put(L, recorder, index, type);
        return;
    }
    size_t size = 0;
    const char *text = lua_tolstring(L, index, &size);
    put_tag(recorder, PROWL_PLAIN_STRING, 0);
    prowl_write_varint(&recorder->records, size);
    prowl_write_bytes(&recorder->records, text, size);
}

// Writes the table at an index, in place if it is a list of scalars.
static void put_table(lua_State *L, Recorder *recorder, int table) {
    size_t start = recorder->records.size;
    int count = 0;
    put_tag(recorder, PROWL_RECORD_LIST, 0);
    for (lua_pushnil(L); lua_next(L, table); lua_pop(L, 1)) {
        int type = lua_type(L, -1);
        if (type <= LUA_TSTRING && prowl_is_position(L, -2, ++count)) {
            put_in_place(L, recorder, -1, type);
            continue;
        }
        lua_pop(L, 2);
        recorder->records.size = start;
        put(L, recorder, table, LUA_TTABLE);
        return;
    }
    put_tag(recorder, PROWL_RECORD_END, 0);
}

// put(form, ...) adds fields to the record, and begins a task with them unless `form` is nil. Among them a nil is
// false, and a whole float is an integer, as a field's first value is.
static int put_fields(lua_State *L) {
    Recorder *recorder = enter(L);
    if (!lua_isnil(L, 1)) put_tag(recorder, PROWL_RECORD_OTHER, PROWL_RECORD_TASK + (int32_t)lua_tointeger(L, 1));
    for (int i = 2, last = lua_gettop(L); i <= last; i++) {
        int type = lua_type(L, i);
        if (type == LUA_TNUMBER) {
            prowl_write_plain_number(&recorder->records, prowl_plain_float(lua_tonumber(L, i), PROWL_MAX_INTEGER));
        } else if (type <= LUA_TBOOLEAN) {
            prowl_write_byte(&recorder->records, lua_toboolean(L, i) ? PROWL_PLAIN_TRUE : PROWL_PLAIN_FALSE);
        } else if (type == LUA_TTABLE) {
            put_table(L, recorder, i);
        } else {
            put(L, recorder, i, type);
        }
    }
    recorder->calls--;
    return 0;
}

// close() ends the record, or a list within it.
static int close_list(lua_State *L) {
    put_tag((Recorder *)lua_touserdata(L, RECORDER), PROWL_RECORD_END, 0);
    return 0;
}

// The arguments of `script`.
enum { SELF = 1, EXPORTS, LOCALS, COUNT, HELD, TURNS, REST };

// Writes a list of what a script holds. EXPORTS has plain data for each value that is not plain, or false for a hole.
static void put_values(lua_State *L, Recorder *recorder, int list, int count) {
    put_tag(recorder, PROWL_RECORD_LIST, 0);
    int value = lua_gettop(L) + 1;
    for (int i = 1; i <= count; i++, lua_settop(L, value - 1)) {
        lua_rawgeti(L, list, i);
        int type = lua_type(L, value);
        int32_t number = type == LUA_TTABLE ? number_in_memory(L, recorder, value) : 0;
        if (number > 0) {
            put_tag(recorder, PROWL_PLAIN_AGAIN, number);
        } else if (type <= LUA_TSTRING && type != LUA_TLIGHTUSERDATA) {
            put(L, recorder, value, type);
        } else if (lua_rawequal(L, value, SELF)) {
            put_tag(recorder, PROWL_RECORD_OTHER, 1);
        } else {
            lua_gettable(L, EXPORTS);
            recorder->encoder.L = L;
            if (lua_toboolean(L, value)) {
                put(L, recorder, value, lua_type(L, value));
            } else {
                put_tag(recorder, PROWL_RECORD_OTHER, 0);
            }
        }
    }
    put_tag(recorder, PROWL_RECORD_END, 0);
}

// script(self, exports, locals, count, held, turns, ...) begins a list with the locals, what the journal holds, its
// turns, and the rest of the arguments.
static int put_script(lua_State *L) {
    luaL_checktype(L, LOCALS, LUA_TTABLE);
    luaL_checktype(L, HELD, LUA_TTABLE);
    luaL_checktype(L, TURNS, LUA_TTABLE);
    Recorder *recorder = enter(L);
    int last = lua_gettop(L);
    put_tag(recorder, PROWL_RECORD_LIST, 0);
    put_values(L, recorder, LOCALS, (int)luaL_checkinteger(L, COUNT));
    put_values(L, recorder, HELD, (int)prowl_raw_length(L, HELD));
    put_table(L, recorder, TURNS);
    for (int i = REST; i <= last; i++) put_in_place(L, recorder, i, lua_type(L, i));
    recorder->calls--;
    return 0;
}

// write(root) adds a table to the row of plain values. It gives its number, the last number so far, and whether
// anything has been left out. The first root is the memories.
static int put_root(lua_State *L) {
    luaL_checktype(L, 1, LUA_TTABLE);
    Recorder *recorder = enter(L);
    lua_pushinteger(L, prowl_encode_root(&recorder->encoder, 1));
    lua_pushinteger(L, recorder->encoder.written);
    lua_pushboolean(L, recorder->encoder.has_left_out);
    if (recorder->memories == 0) recorder->memories = recorder->encoder.written;
    recorder->calls--;
    return 3;
}

static int in_memory(lua_State *L) {
    lua_pushboolean(L, lua_istable(L, 1) && number_in_memory(L, (Recorder *)lua_touserdata(L, RECORDER), 1));
    return 1;
}

// finish() gives the row of plain values, and the records.
static int finish(lua_State *L) {
    Recorder *recorder = enter(L);
    const ProwlWriter *writers[] = {&recorder->encoder.writer, &recorder->records};
    luaL_argcheck(L, recorder->calls == 1, 1, "the recorder is in use");
    for (int i = 0; i < 2; i++) {
        if (writers[i]->failed) prowl_raise(L, "not enough memory");
        lua_pushlstring(L, writers[i]->size > 0 ? (const char *)writers[i]->data : "", writers[i]->size);
    }
    release(recorder);
    return 2;
}

// recorder(describe, tables) gives a table of functions. `tables` is about how many it will meet.
int prowl_plain_recorder(lua_State *L) {
    static const luaL_Reg FUNCTIONS[] = {{"put", put_fields}, {"close", close_list},    {"script", put_script},
                                         {"write", put_root}, {"in_memory", in_memory}, {"finish", finish}};
    int tables = (int)prowl_read_integer(L, 2, "tables", 0, 1 << 24);
    lua_settop(L, 1);
    Recorder *recorder = (Recorder *)prowl_push_scratch(L, sizeof *recorder, release);
    recorder->encoder.anchored = ANCHORED;
    recorder->encoder.keeps_floats = true;
    if (!prowl_addresses_reserve(&recorder->encoder.anchors, (size_t)tables)) prowl_raise(L, "not enough memory");
    lua_createtable(L, tables, 2);
    for (int i = 1; i <= 2; i++) { // `describe` is at 0, and the recorder's own block at -1
        lua_pushvalue(L, i);
        lua_rawseti(L, 3, 1 - i);
    }
    lua_newtable(L);
    for (int i = 0; i < PROWL_COUNT(FUNCTIONS); i++) {
        lua_pushlightuserdata(L, recorder);
        lua_pushvalue(L, 3);
        lua_pushcclosure(L, FUNCTIONS[i].func, 2);
        lua_setfield(L, -2, FUNCTIONS[i].name);
    }
    return 1;
}
