// A program that embeds Lua and links Prowl in, so that only Prowl's Lua files need to be on package.path.
//
//     cc host.c $(pkg-config --cflags --libs prowl-lua5.4) -o host
//     ./host script.lua
#include <lauxlib.h>
#include <lua.h>
#include <lualib.h>
#include <prowl/lua.h>
#include <stdio.h>

int main(int count, char **words) {
    if (count != 2) {
        (void)fprintf(stderr, "usage: %s SCRIPT\n", words[0]);
        return 2;
    }
    lua_State *L = luaL_newstate();
    if (!L) return 1;
    luaL_openlibs(L);

    lua_getglobal(L, "package");
    lua_getfield(L, -1, "preload");
    lua_pushcfunction(L, luaopen_prowl_core);
    lua_setfield(L, -2, "prowl_core");
    lua_pushcfunction(L, luaopen_prowl_import);
    lua_setfield(L, -2, "prowl_import");
    lua_pop(L, 2);

    int failed = luaL_dofile(L, words[1]);
    if (failed) (void)fprintf(stderr, "%s\n", lua_tostring(L, -1));
    lua_close(L);
    return failed;
}
