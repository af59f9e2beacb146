// Finds how much memory a mod keeps, by walking what it can reach. Nothing here runs its code.
//
// An emptied table keeps its room, and Lua has no call that tells how much. But the meter saw that room allocated, and
// the table's own few bytes must point to it. So those bytes are searched for addresses that the meter knows, as a
// conservative collector would search them. Nothing is read through such an address.
#include "binding/arguments.h"
#include "binding/mod/sandbox.h"
#include "binding/results.h"

#include <math.h>
#include <string.h>

// Sizes that are typical of the three Luas.
enum { OBJECT_BYTES = 48, ENTRY_BYTES = 24, MOST_FRAMES = 1000 };
enum { METER = 1, SOURCE, LIMIT, GROUPS, EXACT_GROUPS, SCRATCH, QUEUE, SIZES };

typedef struct {
    lua_State *L;
    const char *source;
    ProwlMeter *meter;
    ProwlAddresses seen, found_blocks;
    size_t table_size;         // of a table without its entries; 0 while room is not being counted
    uintptr_t lowest, highest; // of the blocks that the meter knows
    int queued;
    double bytes;
} Measurement;

static void release(void *block) {
    prowl_addresses_free(&((Measurement *)block)->seen);
    prowl_addresses_free(&((Measurement *)block)->found_blocks);
}

static void note(const Measurement *survey, ProwlAddresses *map, uintptr_t address, size_t value) {
    if (!prowl_addresses_set(map, address, value)) prowl_raise(survey->L, "not enough memory");
}

// Pops a value, and counts it if it is new.
static void meet(Measurement *survey) {
    lua_State *L = survey->L;
    int type = lua_type(L, -1);
    size_t length = 0;
    const void *address = NULL;
    if (type == LUA_TSTRING) address = lua_tolstring(L, -1, &length); // equal long strings may be separate copies
    if (type == LUA_TTABLE || type == LUA_TFUNCTION || type == LUA_TTHREAD) address = lua_topointer(L, -1);
    bool is_new = address && !prowl_addresses_has_mark(&survey->seen, (uintptr_t)address);
    if (is_new && !prowl_addresses_mark(&survey->seen, (uintptr_t)address)) prowl_raise(L, "not enough memory");
    if (is_new) survey->bytes += OBJECT_BYTES + (double)length;
    if (is_new && type != LUA_TSTRING) {
        lua_rawseti(L, QUEUE, ++survey->queued);
    } else {
        lua_pop(L, 1);
    }
}

static size_t claim_block(Measurement *survey, uintptr_t address) {
    bool may_be_block = address % sizeof(uint32_t) == 0 && address >= survey->lowest && address <= survey->highest;
    size_t size = may_be_block ? prowl_addresses_get(&survey->meter->blocks, address) : 0;
    if (size == 0 || prowl_addresses_get(&survey->found_blocks, address) > 0) return 0;
    note(survey, &survey->found_blocks, address, size);
    return size;
}

// The first word links a table to some other object. LuaJIT may keep its pointers in 32 bits.
static double room_of(Measurement *survey, const char *table) {
    size_t room = 0;
    for (size_t at = sizeof(uintptr_t); at + sizeof(uintptr_t) <= survey->table_size; at += sizeof(uint32_t)) {
        uintptr_t address = 0;
        memcpy(&address, table + at, sizeof address);
        room += claim_block(survey, address);
        if (survey->table_size < 6 * sizeof address) room += claim_block(survey, (uint32_t)address);
    }
    return (double)room;
}

// A mod cannot set a metatable, so a table that has one is the host's. It shows what it holds for the mod as `held`.
static void survey_table(Measurement *survey, int table) {
    lua_State *L = survey->L;
    if (lua_getmetatable(L, table)) {
        lua_pushliteral(L, "held");
        lua_rawget(L, -2);
        if (lua_isnil(L, -1)) return;
        meet(survey);
    }
    double entries = 0;
    lua_pushnil(L);
    while (lua_next(L, table)) {
        entries++;
        meet(survey);
        if (lua_type(L, -1) == LUA_TNUMBER) continue;
        lua_pushvalue(L, -1);
        meet(survey);
    }
    survey->bytes += fmax(entries * ENTRY_BYTES, room_of(survey, (const char *)lua_topointer(L, table)));
}

// Of a host's function only the strings count, such as the text that an iterator from gmatch keeps.
static void survey_function(Measurement *survey, int function) {
    lua_State *L = survey->L;
    lua_Debug about;
    lua_pushvalue(L, function);
    lua_getinfo(L, ">S", &about);
    bool is_mods = strcmp(about.source, survey->source) == 0;
    for (int upvalue = 1; lua_getupvalue(L, function, upvalue); upvalue++) {
        survey->bytes += ENTRY_BYTES;
        if (is_mods || lua_type(L, -1) == LUA_TSTRING) meet(survey);
        lua_settop(L, function);
    }
}

static void survey_locals(Measurement *survey, lua_State *thread, lua_Debug *frame, int step) {
    for (int local = step; lua_checkstack(thread, 2) && lua_getlocal(thread, frame, local); local += step) {
        survey->bytes += ENTRY_BYTES;
        lua_xmove(thread, survey->L, 1);
        meet(survey);
    }
}

static void survey_thread(Measurement *survey, lua_State *thread) {
    lua_Debug frame;
    if (lua_status(thread) != LUA_YIELD) return;
    for (int level = 0, frames = 0; lua_getstack(thread, level, &frame); level++) {
        if (!lua_checkstack(thread, 2)) return;
        lua_getinfo(thread, "Sf", &frame);
        lua_xmove(thread, survey->L, 1);
        meet(survey);
        if (strcmp(frame.what, "tail") != 0 && ++frames > MOST_FRAMES) { // the rest would be too slow to reach
            survey->bytes = HUGE_VAL;
            return;
        }
        survey_locals(survey, thread, &frame, 1);
        survey_locals(survey, thread, &frame, -1); // the values of ..., which Lua 5.1 does not show
    }
}

typedef struct {
    lua_Alloc allocate;
    void *context, *block;
    size_t size;
} AllocationProbe;

static void *probe_allocation(void *context, void *block, size_t old_size, size_t size) {
    AllocationProbe *probe = (AllocationProbe *)context;
    void *moved = probe->allocate(probe->context, block, old_size, size);
    if (size > 0) {
        probe->block = moved;
        probe->size = size;
    }
    return moved;
}

static int push_table(lua_State *L) {
    lua_newtable(L);
    return 1;
}

// The bytes that Lua allocates for an empty table, or 0 if they could not be seen.
static size_t find_table_size(lua_State *L) {
    AllocationProbe probe = {NULL};
    lua_pushcfunction(L, push_table);
    probe.allocate = lua_getallocf(L, &probe.context);
    lua_setallocf(L, probe_allocation, &probe);
    int failed = lua_pcall(L, 0, 1, 0);
    lua_setallocf(L, probe.allocate, probe.context);
    bool was_seen = !failed && lua_topointer(L, -1) == probe.block;
    lua_pop(L, 1);
    return was_seen ? probe.size : 0;
}

// measure(meter, source, limit, groups, exact_groups) gives a list of the bytes that each of `groups` reaches and none
// before it does. It gives up on a group past `limit`. Only the first `exact_groups` count the room in tables.
int prowl_sandbox_measure(lua_State *L) {
    ProwlMeter *meter = prowl_read_meter(L, METER);
    const char *source = luaL_checkstring(L, SOURCE);
    double limit = luaL_checknumber(L, LIMIT);
    luaL_checktype(L, GROUPS, LUA_TTABLE);
    double exact_groups = luaL_checknumber(L, EXACT_GROUPS);
    lua_settop(L, EXACT_GROUPS);
    Measurement *survey = (Measurement *)prowl_push_scratch(L, sizeof(Measurement), release);
    *survey = (Measurement){L, source, meter};
    survey->lowest = UINTPTR_MAX;
    for (size_t i = 0; i < meter->blocks.capacity; i++) {
        uintptr_t address = meter->blocks.slots[i].address;
        if (address != 0 && address < survey->lowest) survey->lowest = address;
        if (address > survey->highest) survey->highest = address;
    }
    lua_newtable(L);
    lua_newtable(L);
    for (int attempt = 0; attempt < 3 && survey->table_size == 0; attempt++) survey->table_size = find_table_size(L);
    for (int group = 1; group <= (int)prowl_raw_length(L, GROUPS); group++) {
        if (group > exact_groups) survey->table_size = 0;
        survey->bytes = 0;
        survey->queued = 0;
        lua_rawgeti(L, GROUPS, group);
        meet(survey);
        for (int next = 1; next <= survey->queued && survey->bytes <= limit; next++) {
            lua_rawgeti(L, QUEUE, next);
            switch (lua_type(L, SIZES + 1)) {
            case LUA_TTABLE: survey_table(survey, SIZES + 1); break;
            case LUA_TFUNCTION: survey_function(survey, SIZES + 1); break;
            case LUA_TTHREAD: survey_thread(survey, lua_tothread(L, SIZES + 1)); break;
            default: break;
            }
            lua_settop(L, SIZES);
        }
        lua_pushnumber(L, survey->bytes);
        lua_rawseti(L, SIZES, group);
    }
    ProwlAddresses stale = meter->blocks;
    meter->blocks = survey->found_blocks;
    survey->found_blocks = stale;
    release(survey);
    return 1;
}
