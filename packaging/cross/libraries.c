// Takes the place of Lua 5.1's linit.c, so that the stock interpreter has Prowl linked in.
#include "prowl/lua.h"

#include <lauxlib.h>
#include <lua.h>
#include <lualib.h>

void luaL_openlibs(lua_State *L) {
    static const luaL_Reg LIBRARIES[] = {
        {"", luaopen_base}, {"package", luaopen_package}, {"table", luaopen_table}, {"io", luaopen_io},
        {"os", luaopen_os}, {"string", luaopen_string},   {"math", luaopen_math},   {"debug", luaopen_debug},
    };
    for (size_t i = 0; i < sizeof LIBRARIES / sizeof *LIBRARIES; i++) {
        lua_pushcfunction(L, LIBRARIES[i].func);
        lua_pushstring(L, LIBRARIES[i].name);
        lua_call(L, 1, 0);
    }
    lua_getglobal(L, "package");
    lua_getfield(L, -1, "preload");
    lua_pushcfunction(L, luaopen_prowl_core);
    lua_setfield(L, -2, "prowl_core");
#ifndef NO_IMPORT
    lua_pushcfunction(L, luaopen_prowl_import);
    lua_setfield(L, -2, "prowl_import");
    lua_pushcfunction(L, luaopen_prowl_bake);
    lua_setfield(L, -2, "prowl_bake");
#endif
    lua_pop(L, 2);
}
