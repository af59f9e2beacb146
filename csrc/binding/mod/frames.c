// Reads and writes the frames of a script's coroutine: its line, its local variables, and what a replay of it touches.
#include "binding/mod/sandbox.h"

#include "base/invariant.h"
#include "base/roster.h"

#include <math.h>
#include <string.h>

enum { MOST_FRAMES = 1000, MOST_SAVED_FRAMES = 200 };

int prowl_innermost_line(lua_State *thread, const char *source) {
    lua_Debug frame;
    for (int level = 0; level < MOST_FRAMES && lua_getstack(thread, level, &frame); level++) {
        lua_getinfo(thread, "Sl", &frame);
        if (frame.currentline > 0 && strcmp(frame.source, source) == 0) return frame.currentline;
    }
    return 0;
}

// line(source, thread) gives that line, or nothing.
int prowl_sandbox_line(lua_State *L) {
    const char *source = luaL_checkstring(L, 1);
    luaL_checktype(L, 2, LUA_TTHREAD);
    int line = prowl_innermost_line(lua_tothread(L, 2), source);
    lua_pushinteger(L, line);
    return line > 0;
}

// Hashes that tell one place where a script waits from another.
typedef struct {
    uint32_t names; // of the locals in scope, which an edit seldom changes
    uint32_t lines; // within their functions
    uint32_t spans; // the lengths of those functions
    uint32_t place; // lines within their files, and which functions the locals hold
    bool is_opaque; // the locals do not tell all
    bool has_closures;
} Site;

static uint32_t mix(uint32_t hash, int number) { return (hash ^ (uint32_t)number) * 16777619U + 1; }

static uint32_t mix_text(uint32_t hash, const char *text) {
    for (int i = 0; text[i] && i < 64; i++) hash = mix(hash, (unsigned char)text[i]);
    return mix(hash, 0);
}

static bool is_loop_state(const char *name) { return strncmp(name, "(for", 4) == 0; }

// Walks a frame's locals. A loop's three hidden ones are saved as Lua 5.1 has them, so that any Lua can read them.
typedef struct {
    lua_State *thread;
    lua_Debug *frame;
    int number;
    int hidden; // which of a loop's three this is, from 1; 0 for a named local
    const char *name;
} Local;

// Pushes the next local on the thread, if there is one. Temporaries do not count, nor the fourth of a loop in Lua 5.4.
static bool push_local(Local *local) {
    lua_State *thread = local->thread;
    while (lua_checkstack(thread, 4) && (local->name = lua_getlocal(thread, local->frame, ++local->number)) != NULL) {
        local->hidden = is_loop_state(local->name) ? local->hidden + 1 : 0;
        if (local->hidden > 0 ? local->hidden <= 3 : local->name[0] != '(') return true;
        lua_pop(thread, 1);
        if (local->hidden == 0) break;
    }
    return false;
}

#if LUA_VERSION_NUM >= 504
// A loop over integers keeps the number of turns that are left where others keep their limit.
static bool counts_turns(const Local *local) {
    if (local->hidden != 2) return false;
    lua_getlocal(local->thread, local->frame, local->number - 1);
    bool is_over_integers = lua_isinteger(local->thread, -1);
    lua_pop(local->thread, 1);
    return is_over_integers;
}

static lua_Number neighbour(const Local *local, int offset) {
    lua_getlocal(local->thread, local->frame, local->number + offset);
    lua_Number number = lua_tonumber(local->thread, -1);
    lua_pop(local->thread, 1);
    return number;
}

static void count_to_limit(const Local *local) {
    if (!counts_turns(local)) return;
    lua_Number count = (lua_Number)(lua_Unsigned)lua_tointeger(local->thread, -1);
    lua_pop(local->thread, 1);
    lua_pushnumber(local->thread, count > PROWL_MAX_INTEGER ? neighbour(local, 1) * HUGE_VAL
                                                            : neighbour(local, -1) + count * neighbour(local, 1));
}
#else
static void count_to_limit(const Local *local) { (void)local; }
#endif

enum { THREAD = 1, NEXT, LEFT_ALONE, SKIPPED, VALUES, FUNCTIONS };

// Pushes a frame's function, unless that is not in Lua or is a key of SKIPPED. Only some Luas keep the frames of
// Prowl's blocking calls.
static bool push_function(lua_State *L, lua_State *thread, lua_Debug *frame) {
    if (!lua_checkstack(thread, 3)) luaL_error(L, "not enough memory");
    lua_getinfo(thread, "Slf", frame);
    lua_xmove(thread, L, 1);
    lua_pushvalue(L, -1);
    lua_rawget(L, SKIPPED);
    bool is_wanted = lua_isnil(L, -1) && lua_isfunction(L, -2) && !lua_iscfunction(L, -2);
    lua_pop(L, is_wanted ? 1 : 2);
    return is_wanted;
}

// A loop over `next` cannot be put back at a key, since the order may differ, so its key counts as part of the site.
// A loop over a closure keeps its state out of sight.
static int read_frame(lua_State *L, lua_State *thread, lua_Debug *frame, Site *site, int count) {
    bool is_in_next = false, is_after_iterator = false;
    for (Local local = {thread, frame}; push_local(&local);) {
        count_to_limit(&local);
        lua_xmove(thread, L, 1);
        bool is_state = local.hidden > 0;
        site->names = mix_text(site->names, is_state ? "" : local.name);
        if (is_after_iterator && lua_isnil(L, -1)) site->is_opaque = true;
        is_after_iterator = is_state && lua_isfunction(L, -1);
        if (is_in_next && !is_state) {
            lua_pushvalue(L, -1);
            site->is_opaque |= !lua_isstring(L, -1);
            site->names = mix_text(site->names, lua_isstring(L, -1) ? lua_tostring(L, -1) : "");
            lua_pop(L, 1);
        }
        is_in_next = is_state && (is_in_next || lua_rawequal(L, -1, NEXT));
        if (lua_isfunction(L, -1)) {
            lua_Debug about;
            lua_pushvalue(L, -1);
            lua_getinfo(L, ">S", &about);
            site->place = mix(site->place, about.linedefined);
            site->has_closures |= about.linedefined >= 0;
        }
        if (is_in_next) {
            lua_pop(L, 1);
            lua_pushvalue(L, LEFT_ALONE);
        }
        lua_rawseti(L, VALUES, ++count);
    }
    return count;
}

static lua_State *read_waiting_thread(lua_State *L) {
    luaL_checktype(L, THREAD, LUA_TTHREAD);
    luaL_checktype(L, SKIPPED, LUA_TTABLE);
    lua_State *thread = lua_tothread(L, THREAD);
    luaL_argcheck(L, lua_status(thread) == LUA_YIELD, THREAD, "it is not waiting");
    return thread;
}

// locals(thread, next, left_alone, skipped, values, functions) fills a list with the values of all its locals, and
// optionally one with its functions. It gives their number, three hashes of its site, whether any is a Lua function,
// and the fourth hash. That is nil where equal sites may yet differ in more than their locals.
int prowl_sandbox_locals(lua_State *L) {
    lua_State *thread = read_waiting_thread(L);
    luaL_checktype(L, VALUES, LUA_TTABLE);
    lua_settop(L, FUNCTIONS);
    Site site = {0};
    lua_Debug frame;
    int count = 0, functions = 0;
    for (int level = 0; level < MOST_SAVED_FRAMES && lua_getstack(thread, level, &frame); level++) {
        if (!push_function(L, thread, &frame)) continue;
        if (lua_istable(L, FUNCTIONS)) lua_rawseti(L, FUNCTIONS, ++functions);
        lua_settop(L, FUNCTIONS);
        site.lines = mix(site.lines, frame.currentline - frame.linedefined);
        site.spans = mix(site.spans, frame.lastlinedefined - frame.linedefined);
        site.place = mix(site.place, frame.currentline);
        site.is_opaque |= frame.currentline <= 0 || level == MOST_SAVED_FRAMES - 1;
        count = read_frame(L, thread, &frame, &site, count);
    }
    lua_pushinteger(L, count);
    prowl_push_integer(L, site.names);
    prowl_push_integer(L, site.lines);
    prowl_push_integer(L, site.spans);
    lua_pushboolean(L, site.has_closures);
    if (site.is_opaque) return 5;
    prowl_push_integer(L, mix(site.place, (int)site.names));
    return 6;
}

// Lua trusts the hidden state of a loop, so that takes only a value of the kind that it has. The present value is on
// the thread, under the new one, which this converts.
static bool fit_to_loop(const Local *local) {
    lua_State *thread = local->thread;
    int type = lua_type(thread, -2);
    if (type != lua_type(thread, -1) || (type != LUA_TNUMBER && type != LUA_TTABLE && type != LUA_TSTRING))
        return false;
    if (type != LUA_TNUMBER) return true;
    lua_Number number = lua_tonumber(thread, -1); // LuaJIT on ARM has integers, and a loop's three must be alike
#if LUA_VERSION_NUM >= 504
    if (counts_turns(local)) {
        lua_pop(thread, 1);
        lua_Number count = floor((number - neighbour(local, -1)) / neighbour(local, 1));
        lua_pushinteger(thread, count > PROWL_MAX_INTEGER ? LUA_MAXINTEGER : count > 0 ? (lua_Integer)count : 0);
        return true;
    }
#else
    (void)local;
#endif
#if LUA_VERSION_NUM >= 503
    if (lua_isinteger(thread, -2)) return lua_isinteger(thread, -1);
#endif
    lua_pop(thread, 1);
    lua_pushnumber(thread, number);
    return true;
}

// set_locals(thread, next, left_alone, skipped, values) undoes `locals`.
int prowl_sandbox_set_locals(lua_State *L) {
    lua_State *thread = read_waiting_thread(L);
    luaL_checktype(L, VALUES, LUA_TTABLE);
    lua_Debug frame;
    int count = 0;
    for (int level = 0; level < MOST_SAVED_FRAMES && lua_getstack(thread, level, &frame); level++) {
        if (!push_function(L, thread, &frame)) continue;
        lua_pop(L, 1);
        bool is_in_next = false;
        for (Local local = {thread, &frame}; push_local(&local);) {
            lua_pushvalue(L, NEXT);
            lua_xmove(L, thread, 1);
            is_in_next = local.hidden > 0 && (is_in_next || lua_rawequal(thread, -1, -2));
            lua_pop(thread, 1);
            lua_rawgeti(L, VALUES, ++count);
            bool is_wanted = !is_in_next && !lua_rawequal(L, -1, LEFT_ALONE);
            lua_xmove(L, thread, 1);
            if (is_wanted && (local.hidden == 0 || fit_to_loop(&local))) {
                lua_setlocal(thread, &frame, local.number);
            } else {
                lua_pop(thread, 1);
            }
            lua_pop(thread, 1);
        }
    }
    return 0;
}

enum { NEW = 1, MET, OWN };

bool prowl_watch_allocation(ProwlReplayWatch *watch, const void *block) {
    return prowl_addresses_set(&watch->states, (uintptr_t)block, NEW);
}

// Pops a value. Unless it has been met, calls meet(value, is_new), which gives true for a function of Prowl's own, or a
// function to take the value's place. That is pushed, and the result is then NEW.
static size_t show(lua_State *L, ProwlReplayWatch *watch) {
    int type = lua_type(L, -1);
    uintptr_t address = type > LUA_TSTRING && type != LUA_TTHREAD ? (uintptr_t)lua_topointer(L, -1) : 0;
    size_t state = address ? prowl_addresses_get(&watch->states, address) : (size_t)MET;
    if (state < MET) {
        lua_rawgeti(L, LUA_REGISTRYINDEX, watch->meet);
        lua_insert(L, -2);
        lua_pushboolean(L, state == NEW);
        lua_call(L, 2, 1);
        prowl_clear_above(L);
        if (lua_isfunction(L, -1)) return NEW;
        state = lua_toboolean(L, -1) ? OWN : MET;
        if (!prowl_addresses_set(&watch->states, address, state)) luaL_error(L, "not enough memory");
    }
    lua_pop(L, 1);
    return state;
}

// An instruction acts only on its function's upvalues and registers.
void prowl_watch_instruction(lua_State *L, ProwlReplayWatch *watch, lua_Debug *frame) {
    PROWL_ASSERT(watch->pauses >= 0);
    if (watch->pauses > 0) return;
    lua_getinfo(L, "f", frame);
    size_t state = show(L, watch);
    if (state == NEW) lua_pop(L, 1);
    for (int local = 1; state != OWN && lua_getlocal(L, frame, local); local++) {
        if (show(L, watch) == NEW) lua_setlocal(L, frame, local);
    }
}
