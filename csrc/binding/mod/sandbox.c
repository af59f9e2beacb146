// Runs a mod's coroutine under a meter. A hook counts its instructions and an allocator its bytes, and strings' methods
// are the mod's own. All three are put back before the call returns, however the mod ends.
#include "binding/mod/sandbox.h"

#include "base/clock.h"
#include "base/invariant.h"
#include "binding/arguments.h"
#include "binding/module.h"
#include "binding/object.h"
#include "binding/world/plain.h"

#include <math.h>
#include <string.h>

enum {
    STEP = 100,              // instructions between calls of the hook
    CALL_COST = 500,         // in instructions
    GRACE = 100000,          // instructions that the game's own code gets to finish, so that it is not left half done
    LARGE_BLOCK = 16 * 1024, // nothing smaller is refused, so that finalizers and error messages still work
    NOTED_BLOCK = 128,       // the smallest whose size is kept
    MOST_NESTED_CALLS = 50,  // through C
    MOST_CALLS = 16000,      // about what Lua 5.1 has room for
    SHALLOW_CALLS = 32,
    SPARE_CALLS = 40,
    SPARE_SLOTS = 4000,
};

static const double UNTIMED_SECONDS = 0.001;
static const char METER[] = "prowl.meter";

// One call of sandbox.run.
typedef struct {
    ProwlMeter *meter;
    lua_Alloc allocate; // the host's
    void *context;
    lua_State *thread;
    const char *source; // of the mod's functions
    double overdraft;   // bytes past the budget that are granted, since the hook can name a line and a refusal may not
    double excusable;   // the largest block that may pass for the host's string table; 0 once one has
    int nested_calls;
    int unclocked; // instructions since the clock was read
    int line;      // where the mod was first stopped
    ProwlReplayWatch *watch;
} Run;

static void count_instructions(lua_State *L, lua_Debug *frame);

// Charges the time since the last lap. No one lap can spend more than a third of the budget, since it may have held a
// pause of the collector, or the building of something that a zone then keeps.
static void take_lap(ProwlMeter *meter) {
    double now = prowl_clock();
    double seconds = now - meter->lap_at;
    meter->lap_at = now;
    if (!meter->is_timing) {
        meter->seconds += seconds;
        meter->is_timing = meter->seconds > UNTIMED_SECONDS;
        if (meter->is_timing) meter->processor_at = clock();
        return;
    }
    if (seconds > UNTIMED_SECONDS / 10) { // the thread may have been waiting for a processor
        clock_t processor = clock();
        seconds = fmin(seconds, (double)(processor - meter->processor_at) / CLOCKS_PER_SEC);
        meter->processor_at = processor;
    }
    meter->seconds += seconds;
    meter->left.seconds -= fmin(seconds, meter->full.seconds / 3);
}

static void exceed(ProwlMeter *meter, const char *budget) {
    if (meter->exceeded) return;
    meter->exceeded = budget;
    meter->left.instructions = 0;
}

static void check_work(ProwlMeter *meter) {
    if (meter->left.instructions < 0) exceed(meter, "instructions");
    if (meter->left.seconds < 0) exceed(meter, "seconds");
}

static void set_hook(const Run *run) {
    bool is_watching = run->watch && run->watch->pauses == 0;
    lua_sethook(run->thread, count_instructions, LUA_MASKCOUNT, run->meter->exceeded || is_watching ? 1 : STEP);
}

// Any new string may make Lua resize its table of all strings, which is the host's cost and not the mod's.
static bool excuse(Run *run, size_t size) {
    if (size < LARGE_BLOCK || (size & (size - 1)) != 0 || (double)size > run->excusable) return false;
    run->excusable = 0;
    return true;
}

static void exceed_bytes(const Run *run) {
    if (run->meter->exceeded) return;
    exceed(run->meter, "bytes");
    set_hook(run);
}

static void *count_bytes(void *context, void *block, size_t old_size, size_t size) {
    Run *run = (Run *)context;
    ProwlMeter *meter = run->meter;
    size_t held = block ? old_size : 0;
    if (size > held) {
        meter->allocated += (double)(size - held);
        if (!excuse(run, size)) meter->left.bytes -= (double)(size - held);
        if (meter->left.bytes < 0) exceed_bytes(run);
        if (meter->left.bytes < -run->overdraft && size - held >= LARGE_BLOCK) return NULL;
    }
    uintptr_t old_address = (uintptr_t)block;
    void *moved = run->allocate(run->context, block, old_size, size);
    if (size > 0 && !moved) return NULL;
    if (held >= NOTED_BLOCK) prowl_addresses_set(&meter->blocks, old_address, 0);
    bool is_large = size >= NOTED_BLOCK && run->source[0]; // only a mod's memory is ever measured
    bool is_noted = prowl_addresses_set(&meter->blocks, (uintptr_t)moved, is_large ? size : 0);
    if (!is_noted || (run->watch && !prowl_watch_allocation(run->watch, moved))) exceed_bytes(run);
    return moved;
}

// The allocator's context is the one place to keep a run that needs no global.
static Run *current_run(lua_State *L) {
    void *context = NULL;
    return lua_getallocf(L, &context) == count_bytes ? (Run *)context : NULL;
}

static void stop(lua_State *L, Run *run) {
    if (run->line == 0) run->line = prowl_innermost_line(L, run->source);
    lua_pushliteral(L, "the mod is over its budget");
    lua_error(L);
}

static void spend(Run *run, double instructions, bool reads_clock) {
    run->meter->left.instructions -= instructions;
    if (reads_clock) {
        take_lap(run->meter);
        run->unclocked = 0;
    }
    check_work(run->meter);
    if (run->meter->exceeded) set_hook(run);
}

static int claim_room(lua_State *L) {
    lua_Integer calls = lua_tointeger(L, 1);
    luaL_checkstack(L, calls > 0 ? 2 : SPARE_SLOTS, NULL);
    if (calls <= 0) return 0;
    lua_pushcfunction(L, claim_room);
    lua_pushinteger(L, calls - 1);
    lua_call(L, 1, 0);
    return 0;
}

// The game's finalizers run on whichever stack is in use, and Lua drops one for which that has no room. So a mod that
// has gone deep must leave some.
static bool has_room(lua_State *L) {
    lua_Debug frame;
    if (!lua_getstack(L, SHALLOW_CALLS, &frame)) return true;
    if (LUA_VERSION_NUM > 501 && lua_getstack(L, MOST_CALLS, &frame)) return false;
    lua_pushcfunction(L, claim_room);
    lua_pushinteger(L, SPARE_CALLS);
    if (lua_pcall(L, 1, 0, 0) == 0) return true;
    lua_pop(L, 1);
    return false;
}

// Once a budget is spent this raises at every instruction of the mod's, so that pcall cannot carry on.
static void count_instructions(lua_State *L, lua_Debug *frame) {
    Run *run = current_run(L);
    if (!run) { // a coroutine that the game made meanwhile inherited the hook
        lua_sethook(L, NULL, 0, 0);
        return;
    }
    ProwlMeter *meter = run->meter;
    int count = lua_gethookcount(L);
    run->unclocked += count;
    if (run->unclocked >= STEP && !meter->exceeded && !has_room(L)) exceed(meter, "stack");
    spend(run, count, run->unclocked >= STEP);
    if (meter->exceeded) {
        lua_getinfo(L, "S", frame);
        bool is_overdue = meter->left.instructions < -GRACE || meter->left.seconds < -10 * meter->full.seconds;
        if (is_overdue || run->watch || strcmp(frame->source, run->source) == 0) stop(L, run);
    }
    if (run->watch) prowl_watch_instruction(L, run->watch, frame);
}

// A short piece of work is left to finish, since it may be that of one of the game's finalizers, which Lua would not
// call again. The hook, which does not run in those, stops the mod after it.
void prowl_sandbox_charge(lua_State *L, double instructions, double in_all) {
    Run *run = current_run(L);
    if (!run) return;
    spend(run, instructions, true);
    if (run->meter->exceeded && in_all > GRACE / 10.0) stop(L, run);
}

ProwlMeter *prowl_read_meter(lua_State *L, int index) { return (ProwlMeter *)luaL_checkudata(L, index, METER); }

static int collect_meter(lua_State *L) {
    prowl_addresses_free(&prowl_read_meter(L, 1)->blocks);
    return 0;
}

// meter(instructions, bytes, seconds)
static int sandbox_meter(lua_State *L) {
    ProwlModBudget budget = {luaL_checknumber(L, 1), luaL_checknumber(L, 2), luaL_checknumber(L, 3)};
    ProwlMeter *meter = (ProwlMeter *)lua_newuserdata(L, sizeof *meter);
    memset(meter, 0, sizeof *meter);
    meter->full = budget;
    if (luaL_newmetatable(L, METER)) {
        lua_pushcfunction(L, collect_meter);
        lua_setfield(L, -2, "__gc");
    }
    lua_setmetatable(L, -2);
    return 1;
}

// refill(meter, is_timing, seconds) begins a turn, which may be given other `seconds` than a full meter has.
static int sandbox_refill(lua_State *L) {
    ProwlMeter *meter = prowl_read_meter(L, 1);
    meter->left = meter->full;
    meter->left.seconds = luaL_optnumber(L, 3, meter->full.seconds);
    meter->allocated = meter->seconds = 0;
    meter->exceeded = NULL;
    meter->is_timing = lua_toboolean(L, 2);
    if (meter->is_timing) meter->processor_at = clock();
    meter->lap_at = prowl_clock();
    return 0;
}

// spend(meter, instructions) charges those and the time that has passed, from outside a run. It gives the name of a
// budget that has run out or nil, the seconds and bytes of the turn so far, and its seconds and instructions left.
static int sandbox_spend(lua_State *L) {
    ProwlMeter *meter = prowl_read_meter(L, 1);
    meter->left.instructions -= luaL_checknumber(L, 2);
    take_lap(meter);
    check_work(meter);
    lua_pushstring(L, meter->exceeded);
    lua_pushnumber(L, meter->seconds);
    lua_pushnumber(L, meter->allocated);
    lua_pushnumber(L, meter->left.seconds);
    lua_pushnumber(L, meter->left.instructions);
    return 5;
}

// The stack of sandbox.run. Its arguments from `resume` on are moved above these.
enum { BUDGET = 1, SOURCE, METHODS, MEET, STRING_METATABLE, INDEX_KEY, HOST_METHODS, RESUME, THREAD };

static void set_string_methods(lua_State *L, int methods) {
    if (!lua_istable(L, METHODS)) return;
    lua_pushvalue(L, INDEX_KEY);
    lua_pushvalue(L, methods);
    lua_rawset(L, STRING_METATABLE);
}

static void arrange_stack(lua_State *L) {
    luaL_checktype(L, SOURCE, LUA_TSTRING);
    luaL_checktype(L, MEET + 2, LUA_TTHREAD);
    if (!lua_getmetatable(L, SOURCE)) prowl_raise(L, "strings have no metatable; open the string library");
    lua_insert(L, STRING_METATABLE);
    lua_pushliteral(L, "__index");
    lua_insert(L, INDEX_KEY);
    lua_pushvalue(L, INDEX_KEY);
    lua_rawget(L, STRING_METATABLE);
    lua_insert(L, HOST_METHODS);
}

// run(meter, source, string_methods, meet, resume, thread, ...) gives the first three results of resume(thread, ...),
// the name of a budget that has run out or nil, and the line where it did or 0. `string_methods` and `meet` may be nil.
static int sandbox_run(lua_State *L) {
    Run run = {prowl_read_meter(L, BUDGET)};
    arrange_stack(L);
    ProwlReplayWatch watch = {LUA_NOREF};
    if (lua_isfunction(L, MEET)) {
        lua_pushvalue(L, MEET);
        watch.meet = luaL_ref(L, LUA_REGISTRYINDEX);
        run.watch = &watch;
    }
    run.thread = lua_tothread(L, THREAD);
    run.source = lua_tostring(L, SOURCE);
    run.excusable = 1024.0 * lua_gc(L, LUA_GCCOUNT, 0);
    run.overdraft = fmax(run.meter->left.bytes, 0);
    run.meter->left.instructions -= CALL_COST;
    check_work(run.meter);
    lua_pushvalue(L, THREAD);
    lua_insert(L, RESUME); // keeps the thread alive past the call
    lua_Hook hook = lua_gethook(run.thread);
    int mask = lua_gethookmask(run.thread);
    int count = lua_gethookcount(run.thread);

    set_string_methods(L, METHODS);
    run.allocate = lua_getallocf(L, &run.context);
    lua_setallocf(L, count_bytes, &run);
    set_hook(&run);
    int failed = lua_pcall(L, lua_gettop(L) - RESUME - 1, 3, 0);
    PROWL_ASSERT(run.nested_calls == 0 && watch.pauses == 0);
    lua_setallocf(L, run.allocate, run.context);
    lua_sethook(run.thread, hook, mask, count);
    set_string_methods(L, HOST_METHODS);
    prowl_addresses_free(&watch.states);
    luaL_unref(L, LUA_REGISTRYINDEX, watch.meet);

    if (failed) {
        lua_pushboolean(L, false);
        lua_insert(L, -2);
        lua_pushnil(L);
    }
    lua_pushstring(L, run.meter->exceeded);
    lua_pushinteger(L, run.line);
    return 5;
}

// Calls what is on the stack, with `depth` one greater meanwhile, and gives what pcall would.
static int call_protected(lua_State *L, int *depth) {
    luaL_checkany(L, 1);
    if (*depth >= MOST_NESTED_CALLS) return luaL_error(L, "pcall is nested too deeply");
    lua_pushboolean(L, true);
    lua_insert(L, 1);
    ++*depth;
    int failed = lua_pcall(L, lua_gettop(L) - 2, LUA_MULTRET, 0);
    --*depth;
    if (!failed) return lua_gettop(L);
    lua_pushboolean(L, false);
    lua_insert(L, -2);
    return 2;
}

// A pcall that no yield can cross, on any Lua. LuaJIT sets no limit on nested C calls, so this does.
static int sandbox_pcall(lua_State *L) {
    Run *run = current_run(L);
    int depth = 0;
    return call_protected(L, run ? &run->nested_calls : &depth);
}

// The same, but a replay does not watch the call. Only a mod's is still metered.
static int sandbox_unwatched(lua_State *L) {
    luaL_checkany(L, 1);
    Run *run = current_run(L);
    int depth = 0;
    if (!run || !run->watch) return call_protected(L, &depth);
    lua_sethook(run->thread, count_instructions, run->source[0] ? LUA_MASKCOUNT : 0, run->meter->exceeded ? 1 : STEP);
    int results = call_protected(L, &run->watch->pauses);
    set_hook(run);
    prowl_clear_above(L);
    return results;
}

// The same, but the call is no part of any run, and so is neither watched nor charged.
static int sandbox_unmetered(lua_State *L) {
    luaL_checkany(L, 1);
    Run *run = current_run(L);
    int depth = 0;
    if (!run) return call_protected(L, &depth);
    double began_at = prowl_clock();
    lua_setallocf(L, run->allocate, run->context);
    lua_sethook(run->thread, NULL, 0, 0);
    lua_pushboolean(L, true);
    lua_insert(L, 1);
    bool failed = lua_pcall(L, lua_gettop(L) - 2, 1, 0) != 0;
    lua_setallocf(L, count_bytes, run);
    run->meter->lap_at += prowl_clock() - began_at;
    set_hook(run);
    lua_pushboolean(L, !failed);
    lua_replace(L, 1);
    prowl_clear_above(L);
    return 2;
}

static int sandbox_charge(lua_State *L) {
    double instructions = fmax(luaL_checknumber(L, 1), 0);
    prowl_sandbox_charge(L, instructions, instructions);
    return 0;
}

void prowl_open_sandbox(lua_State *L) {
    static const luaL_Reg FUNCTIONS[] = {
        {"meter", sandbox_meter},
        {"refill", sandbox_refill},
        {"spend", sandbox_spend},
        {"run", sandbox_run},
        {"pcall", sandbox_pcall},
        {"unwatched", sandbox_unwatched},
        {"unmetered", sandbox_unmetered},
        {"charge", sandbox_charge},
        {"find", prowl_sandbox_find},
        {"measure", prowl_sandbox_measure},
        {"finder", prowl_sandbox_finder},
        {"reach", prowl_sandbox_reach},
        {"table", prowl_sandbox_table},
        {"copy", prowl_sandbox_copy},
        {"same", prowl_sandbox_same},
        {"inner_keys", prowl_sandbox_inner_keys},
        {"path_to_list", prowl_sandbox_path_to_list},
        {"path_from_list", prowl_sandbox_path_from_list},
        {"line", prowl_sandbox_line},
        {"locals", prowl_sandbox_locals},
        {"set_locals", prowl_sandbox_set_locals},
        {NULL, NULL},
    };
    prowl_add_functions(L, "sandbox", FUNCTIONS);
    prowl_open_plain(L);
}
