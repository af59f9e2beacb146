// The playground's Lua state, as WebAssembly. worker.js calls host_call, and stage.lua answers through host.send.
#include "prowl/lua.h"

#include <emscripten.h>
#include <lauxlib.h>
#include <lua.h>
#include <lualib.h>
#include <string.h>

enum { INSTRUCTIONS_A_CHECK = 10000, SECONDS_A_CALL = 3 };

void host_call(const char *name, double a, double b, double c, const char *text);

static lua_State *state;
static double deadline;

// clang-format off
EM_JS(void, give_text, (const char *key, const char *text), {
    Module.receive(UTF8ToString(key), UTF8ToString(text));
})
EM_JS(void, give_bytes, (const char *key, const char *bytes, size_t size), {
    Module.receive(UTF8ToString(key), HEAPU8.slice(bytes, bytes + size));
})
EM_JS(void, give_numbers, (const char *key, const double *numbers, size_t count), {
    Module.receive(UTF8ToString(key), new Float64Array(HEAPU8.slice(numbers, numbers + 8 * count).buffer));
})
// clang-format on

// Once the time is up it raises at every line of the user's, so that a pcall in the loop cannot carry it on.
static void check_time(lua_State *L, lua_Debug *frame) {
    if (emscripten_get_now() < deadline) return;
    lua_sethook(L, check_time, LUA_MASKCOUNT, 1);
    lua_getinfo(L, "Sl", frame);
    if (strcmp(frame->source, "=main.lua") != 0) return;
    luaL_error(L, "main.lua:%d: still running after %d s; is this loop endless?", frame->currentline, SECONDS_A_CALL);
}

// host.send(key, text or a list of numbers)
static int host_send(lua_State *L) {
    const char *key = luaL_checkstring(L, 1);
    if (!lua_istable(L, 2)) {
        give_text(key, luaL_checkstring(L, 2));
        return 0;
    }
    size_t count = (size_t)lua_rawlen(L, 2);
    double *numbers = lua_newuserdata(L, count * sizeof *numbers);
    for (size_t i = 0; i < count; i++) {
        lua_rawgeti(L, 2, (lua_Integer)i + 1);
        numbers[i] = lua_tonumber(L, -1);
        lua_pop(L, 1);
    }
    give_numbers(key, numbers, count);
    return 0;
}

static int host_send_bytes(lua_State *L) {
    size_t size = 0;
    const char *bytes = luaL_checklstring(L, 2, &size);
    give_bytes(luaL_checkstring(L, 1), bytes, size);
    return 0;
}

static int host_milliseconds(lua_State *L) {
    lua_pushnumber(L, emscripten_get_now());
    return 1;
}

static int open_host(lua_State *L) {
    static const luaL_Reg FUNCTIONS[] = {
        {"send", host_send}, {"send_bytes", host_send_bytes}, {"milliseconds", host_milliseconds}, {NULL, NULL}};
    luaL_newlib(L, FUNCTIONS);
    return 1;
}

static lua_State *open_state(void) {
    static const luaL_Reg MODULES[] = {{"host", open_host},
                                       {"prowl_core", luaopen_prowl_core},
                                       {"prowl_import", luaopen_prowl_import},
                                       {"prowl_bake", luaopen_prowl_bake},
                                       {NULL, NULL}};
    lua_State *L = luaL_newstate();
    luaL_openlibs(L);
    lua_getglobal(L, "package");
    lua_pushliteral(L, "/lua/?.lua;./?.lua");
    lua_setfield(L, -2, "path");
    luaL_getsubtable(L, LUA_REGISTRYINDEX, LUA_PRELOAD_TABLE);
    luaL_setfuncs(L, MODULES, 0);
    lua_settop(L, 0);
    return L;
}

static int add_traceback(lua_State *L) {
    luaL_traceback(L, L, luaL_tolstring(L, 1, NULL), 1);
    return 1;
}

// Takes the name of a function of stage.lua, and its arguments.
static int call_stage(lua_State *L) {
    lua_getglobal(L, "require");
    lua_pushliteral(L, "stage");
    lua_call(L, 1, 1);
    lua_getfield(L, -1, lua_tostring(L, 1));
    lua_replace(L, 1);
    lua_pop(L, 1);
    lua_call(L, lua_gettop(L) - 1, 0);
    return 0;
}

EMSCRIPTEN_KEEPALIVE void host_call(const char *name, double a, double b, double c, const char *text) {
    lua_State *L = state ? state : (state = open_state());
    deadline = emscripten_get_now() + 1000 * SECONDS_A_CALL;
    lua_sethook(L, check_time, LUA_MASKCOUNT, INSTRUCTIONS_A_CHECK);
    lua_pushcfunction(L, add_traceback);
    lua_pushcfunction(L, call_stage);
    lua_pushstring(L, name);
    lua_pushnumber(L, a);
    lua_pushnumber(L, b);
    lua_pushnumber(L, c);
    lua_pushstring(L, text);
    if (lua_pcall(L, 5, 0, 1) != LUA_OK) give_text("error", lua_tostring(L, -1));
    lua_settop(L, 0);
}
