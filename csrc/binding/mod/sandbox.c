// Runs a mod's coroutine under a meter. A hook counts its instructions and an allocator its bytes, and strings' methods
// are the mod's own. All three are put back before the call returns, however the mod ends.
#include "binding/mod/sandbox.h"

#include "binding/arguments.h"
#include "binding/module.h"
#include "binding/object.h"
#include "binding/world/plain.h"

#include <stdbool.h>
#include <string.h>
#include <time.h>

enum {
    STEP = 500,              // instructions between calls of the hook
    GRACE = 100000,          // instructions that the game's own code gets to finish, so that it is not left half done
    LARGE_BLOCK = 16 * 1024, // nothing smaller is refused, so that finalizers and error messages still work
    MOST_NESTED_CALLS = 50,
};

typedef struct {
    lua_Alloc allocate; // the host's
    void *context;
    lua_State *thread;
    const char *source;                  // of the mod's functions
    double instructions, bytes, seconds; // what is left
    double overdraft; // bytes past the budget that are granted, since the hook can name a line and a refusal may not
    double allocated;
    double excusable; // the largest block that may pass for the host's string table; 0 once one has
    clock_t started;
    bool timing;
    int nested_calls;
    const char *exceeded; // the name of the budget that ran out
    int line;             // where the mod was first stopped
} Meter;

static void count_instructions(lua_State *L, lua_Debug *frame);

static void exceed(Meter *meter, const char *budget) {
    if (meter->exceeded) return;
    meter->exceeded = budget;
    meter->instructions = 0;
    lua_sethook(meter->thread, count_instructions, LUA_MASKCOUNT, 1);
}

// Any new string may make Lua resize its table of all strings, which is the host's cost and not the mod's.
static bool excuse(Meter *meter, size_t size) {
    if (size < LARGE_BLOCK || (size & (size - 1)) != 0 || (double)size > meter->excusable) return false;
    meter->excusable = 0;
    return true;
}

static void *count_bytes(void *context, void *block, size_t old_size, size_t size) {
    Meter *meter = context;
    size_t held = block ? old_size : 0;
    if (size > held) {
        meter->allocated += (double)(size - held);
        if (!excuse(meter, size)) meter->bytes -= (double)(size - held);
        if (meter->bytes < 0) exceed(meter, "bytes");
        if (meter->bytes < -meter->overdraft && size - held >= LARGE_BLOCK) return NULL;
    }
    return meter->allocate(meter->context, block, old_size, size);
}

// The allocator's context is the one place to keep a meter that needs no global.
static Meter *running_meter(lua_State *L) {
    void *context = NULL;
    return lua_getallocf(L, &context) == count_bytes ? context : NULL;
}

static double seconds_used(Meter *meter) {
    clock_t now = clock();
    if (!meter->timing) meter->started = now;
    meter->timing = true;
    return (double)(now - meter->started) / CLOCKS_PER_SEC;
}

static void stop(lua_State *L, Meter *meter) {
    if (meter->line == 0) meter->line = prowl_innermost_line(L, meter->source);
    lua_pushliteral(L, "the mod is over its budget");
    lua_error(L);
}

// Once a budget is spent this raises at every instruction of the mod's, so that pcall cannot carry on.
static void count_instructions(lua_State *L, lua_Debug *frame) {
    Meter *meter = running_meter(L);
    if (!meter) { // a coroutine that the game made meanwhile inherited the hook
        lua_sethook(L, NULL, 0, 0);
        return;
    }
    meter->instructions -= lua_gethookcount(L);
    double used = seconds_used(meter);
    if (meter->instructions < 0) exceed(meter, "instructions");
    if (used > meter->seconds) exceed(meter, "seconds");
    if (!meter->exceeded) return;
    lua_getinfo(L, "S", frame);
    if (strcmp(frame->source, meter->source) == 0 || meter->instructions < -GRACE || used > 2 * meter->seconds)
        stop(L, meter);
}

void prowl_sandbox_charge(lua_State *L, double instructions) {
    Meter *meter = running_meter(L);
    if (!meter) return;
    meter->instructions -= instructions;
    if (meter->instructions >= 0) return;
    exceed(meter, "instructions");
    stop(L, meter);
}

static double get_number(lua_State *L, const char *key) {
    lua_getfield(L, 1, key);
    double value = lua_tonumber(L, -1);
    lua_pop(L, 1);
    return value;
}

static void set_number(lua_State *L, const char *key, double value) {
    lua_pushnumber(L, value);
    lua_setfield(L, 1, key);
}

// The stack of sandbox.run. Its last three arguments are moved above these.
enum { BUDGET = 1, SOURCE, METHODS, STRING_METATABLE, INDEX_KEY, HOST_METHODS, RESUME, THREAD };

static void set_string_methods(lua_State *L, int methods) {
    lua_pushvalue(L, INDEX_KEY);
    lua_pushvalue(L, methods);
    lua_rawset(L, STRING_METATABLE);
}

static void arrange_stack(lua_State *L) {
    luaL_checktype(L, BUDGET, LUA_TTABLE);
    luaL_checktype(L, SOURCE, LUA_TSTRING);
    luaL_checktype(L, METHODS, LUA_TTABLE);
    luaL_checktype(L, METHODS + 2, LUA_TTHREAD);
    if (!lua_getmetatable(L, SOURCE)) prowl_raise(L, "strings have no metatable; open the string library");
    lua_insert(L, STRING_METATABLE);
    lua_pushliteral(L, "__index");
    lua_insert(L, INDEX_KEY);
    lua_pushvalue(L, INDEX_KEY);
    lua_rawget(L, STRING_METATABLE);
    lua_insert(L, HOST_METHODS);
}

// run(budget, source, string_methods, resume, thread, ...) gives the first three results of resume(thread, ...).
// The budget's `instructions`, `bytes` and `seconds` go down, `allocated` goes up, and `exceeded` and `line` may be
// set.
static int sandbox_run(lua_State *L) {
    arrange_stack(L);
    Meter meter = {
        .thread = lua_tothread(L, THREAD),
        .source = lua_tostring(L, SOURCE),
        .instructions = get_number(L, "instructions") - STEP, // the hook never sees the last few
        .bytes = get_number(L, "bytes"),
        .seconds = get_number(L, "seconds"),
        .allocated = get_number(L, "allocated"),
        .excusable = 1024.0 * lua_gc(L, LUA_GCCOUNT, 0),
    };
    meter.overdraft = meter.bytes > 0 ? meter.bytes : 0;
    lua_pushvalue(L, THREAD);
    lua_insert(L, RESUME); // keeps the thread alive past the call
    lua_Hook hook = lua_gethook(meter.thread);
    int mask = lua_gethookmask(meter.thread);
    int count = lua_gethookcount(meter.thread);

    set_string_methods(L, METHODS);
    meter.allocate = lua_getallocf(L, &meter.context);
    lua_setallocf(L, count_bytes, &meter);
    lua_sethook(meter.thread, count_instructions, LUA_MASKCOUNT, STEP);
    if (meter.instructions < 0) exceed(&meter, "instructions");
    int failed = lua_pcall(L, lua_gettop(L) - RESUME - 1, 3, 0);
    lua_setallocf(L, meter.allocate, meter.context);
    lua_sethook(meter.thread, hook, mask, count);
    set_string_methods(L, HOST_METHODS);

    set_number(L, "instructions", meter.instructions);
    set_number(L, "bytes", meter.bytes);
    set_number(L, "seconds", meter.seconds - (meter.timing ? seconds_used(&meter) : 0));
    set_number(L, "allocated", meter.allocated);
    if (meter.exceeded) {
        lua_pushstring(L, meter.exceeded);
        lua_setfield(L, BUDGET, "exceeded");
        set_number(L, "line", meter.line);
    }
    if (!failed) return 3;
    lua_pushboolean(L, false);
    lua_insert(L, -2);
    return 2;
}

// A pcall that no yield can cross, on any Lua. LuaJIT sets no limit on nested C calls, so this does.
static int sandbox_pcall(lua_State *L) {
    luaL_checkany(L, 1);
    Meter *meter = running_meter(L);
    if (meter && meter->nested_calls >= MOST_NESTED_CALLS) return luaL_error(L, "pcall is nested too deeply");
    lua_pushboolean(L, true);
    lua_insert(L, 1);
    if (meter) meter->nested_calls++;
    int failed = lua_pcall(L, lua_gettop(L) - 2, LUA_MULTRET, 0);
    if (meter) meter->nested_calls--;
    if (!failed) return lua_gettop(L);
    lua_pushboolean(L, false);
    lua_insert(L, -2);
    return 2;
}

static int sandbox_charge(lua_State *L) {
    double instructions = luaL_checknumber(L, 1);
    if (instructions > 0) prowl_sandbox_charge(L, instructions);
    return 0;
}

void prowl_open_sandbox(lua_State *L) {
    static const luaL_Reg FUNCTIONS[] = {
        {"run", sandbox_run},
        {"pcall", sandbox_pcall},
        {"charge", sandbox_charge},
        {"find", prowl_sandbox_find},
        {"measure", prowl_sandbox_measure},
        {"line", prowl_sandbox_line},
        {NULL, NULL},
    };
    prowl_add_functions(L, "sandbox", FUNCTIONS);
    prowl_open_plain(L);
}
