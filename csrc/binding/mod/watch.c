// Shows a script's replay each value that it comes to hold, before it can act on it.
#include "binding/mod/sandbox.h"

#include "base/invariant.h"

enum { NEW = 1, MET, OWN };

bool prowl_watch_allocation(ProwlReplayWatch *watch, const void *block) {
    return prowl_addresses_set(&watch->states, (uintptr_t)block, NEW);
}

// Pops a value. Unless it has been met, calls meet(value, is_new, is_running). That gives true for a function of
// Prowl's own, false to be shown the value again, or another to take its place. That is pushed, and the result is then
// NEW.
static size_t show(lua_State *L, ProwlReplayWatch *watch, bool is_running) {
    int type = lua_type(L, -1);
    uintptr_t address = type > LUA_TSTRING && type != LUA_TTHREAD ? (uintptr_t)lua_topointer(L, -1) : 0;
    size_t state = address ? prowl_addresses_get(&watch->states, address) : (size_t)MET;
    if (state < MET) {
        lua_rawgeti(L, LUA_REGISTRYINDEX, watch->meet);
        lua_insert(L, -2);
        lua_pushboolean(L, state == NEW);
        lua_pushboolean(L, is_running);
        lua_Hook hook = lua_gethook(L);
        lua_sethook(L, NULL, 0, 0); // no hook is called within another, but Lua is far slower while one is set
        int failed = lua_pcall(L, 3, 1, 0);
        lua_sethook(L, hook, LUA_MASKCOUNT, 1);
        if (failed) lua_error(L);
        prowl_clear_above(L);
        if (lua_type(L, -1) > LUA_TSTRING) return NEW;
        state = lua_toboolean(L, -1) ? OWN : MET;
        bool is_done = state == OWN || lua_isnil(L, -1);
        if (is_done && !prowl_addresses_set(&watch->states, address, state)) luaL_error(L, "not enough memory");
    }
    lua_pop(L, 1);
    return state;
}

// An instruction acts only on its function's upvalues and registers.
void prowl_watch_instruction(lua_State *L, ProwlReplayWatch *watch, lua_Debug *frame) {
    PROWL_ASSERT(watch->pauses >= 0);
    if (watch->pauses > 0) return;
    lua_getinfo(L, "f", frame);
    size_t state = show(L, watch, true);
    if (state == NEW) lua_pop(L, 1);
    for (int local = 1; state != OWN && lua_getlocal(L, frame, local); local++) {
        if (show(L, watch, false) == NEW) lua_setlocal(L, frame, local);
    }
}
