// For a host that links Prowl's Lua binding statically: put this function in package.preload.prowl_core.
#ifndef PROWL_LUA_H
#define PROWL_LUA_H

#include "prowl/types.h"

#ifdef __cplusplus
extern "C" {
#endif

struct lua_State;
PROWL_EXPORT int luaopen_prowl_core(struct lua_State *L);

#ifdef __cplusplus
}
#endif
#endif
