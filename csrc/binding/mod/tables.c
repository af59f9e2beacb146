// Makes, copies and compares tables one level deep, which a script's journal and its replay do at every turn.
#include "binding/arguments.h"
#include "binding/mod/sandbox.h"
#include "binding/object.h"

// table(items, entries) gives an empty table with that much room, so that filling it never moves it.
int prowl_sandbox_table(lua_State *L) {
    lua_createtable(L, (int)luaL_checkinteger(L, 1) & 0xffff, (int)luaL_checkinteger(L, 2) & 0xffff);
    return 1;
}

// copy(table)
int prowl_sandbox_copy(lua_State *L) {
    luaL_checktype(L, 1, LUA_TTABLE);
    lua_settop(L, 1);
    int count = 0;
    for (lua_pushnil(L); lua_next(L, 1); lua_pop(L, 1)) count++;
    size_t length = prowl_raw_length(L, 1);
    int items = length <= (size_t)count ? (int)length : 0;
    lua_createtable(L, items, count - items);
    for (lua_pushnil(L); lua_next(L, 1); lua_rawset(L, 2)) {
        lua_pushvalue(L, -2);
        lua_insert(L, -2);
    }
    return 1;
}

// same(a, b) is true only if two tables have equal entries. It may be false where they do, as with NaN.
int prowl_sandbox_same(lua_State *L) {
    luaL_checktype(L, 1, LUA_TTABLE);
    luaL_checktype(L, 2, LUA_TTABLE);
    lua_settop(L, 2);
    int surplus = 0;
    for (lua_pushnil(L); lua_next(L, 1); lua_pop(L, 2), surplus++) {
        lua_pushvalue(L, -2);
        lua_rawget(L, 2);
        if (!lua_rawequal(L, -1, -2)) return 0;
#if LUA_VERSION_NUM >= 503
        if (lua_isinteger(L, -1) != lua_isinteger(L, -2)) return 0;
#endif
    }
    for (lua_pushnil(L); lua_next(L, 2); lua_pop(L, 1)) surplus--;
    lua_pushboolean(L, surplus == 0);
    return 1;
}

// inner_keys(table) gives a list of its numbers and strings under which it has what is not a scalar, or nothing.
int prowl_sandbox_inner_keys(lua_State *L) {
    luaL_checktype(L, 1, LUA_TTABLE);
    lua_settop(L, 1);
    lua_pushnil(L);
    int count = 0;
    for (lua_pushnil(L); lua_next(L, 1); lua_pop(L, 1)) {
        if (lua_type(L, -1) <= LUA_TSTRING || !lua_isstring(L, -2)) continue;
        if (count == 0) {
            lua_newtable(L);
            lua_replace(L, 2);
        }
        lua_pushvalue(L, -2);
        lua_rawseti(L, 2, ++count);
    }
    return 1;
}
