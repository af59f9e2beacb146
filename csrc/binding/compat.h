// One spelling for what Lua 5.1, LuaJIT and Lua 5.4 spell differently. Otherwise the binding keeps to Lua 5.1's
// interface.
#ifndef PROWL_BINDING_COMPAT_H
#define PROWL_BINDING_COMPAT_H

#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif
#include <lauxlib.h>
#include <lua.h>
#ifdef __cplusplus
}
#endif

#if LUA_VERSION_NUM == 501
#define prowl_raw_length lua_objlen
#define prowl_get_user_value lua_getfenv
#define prowl_set_user_value lua_setfenv
#else
#define prowl_raw_length lua_rawlen
#define prowl_get_user_value lua_getuservalue
#define prowl_set_user_value lua_setuservalue
#endif

static inline int prowl_absolute_index(lua_State *L, int index) {
    return index < 0 && index > LUA_REGISTRYINDEX ? lua_gettop(L) + index + 1 : index;
}

// Lua 5.1's lua_Integer may have only 32 bits.
static inline void prowl_push_integer(lua_State *L, int64_t value) {
#if LUA_VERSION_NUM >= 503
    lua_pushinteger(L, (lua_Integer)value);
#else
    lua_pushnumber(L, (lua_Number)value);
#endif
}

#endif
