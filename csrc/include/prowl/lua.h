// For a host that links Prowl's Lua binding statically: put these in package.preload, each without its luaopen_.
#ifndef PROWL_LUA_H
#define PROWL_LUA_H

#include "prowl/types.h"

#ifdef __cplusplus
extern "C" {
#endif

struct lua_State;
PROWL_EXPORT int luaopen_prowl_core(struct lua_State *L);
// Optional. It reads other programs' files.
PROWL_EXPORT int luaopen_prowl_import(struct lua_State *L);
// Optional, beside prowl_import. It bakes levels, with Recast.
PROWL_EXPORT int luaopen_prowl_bake(struct lua_State *L);

#ifdef __cplusplus
}
#endif
#endif
