// For a host that links Prowl's Lua binding statically: put this function in package.preload.prowl_core.
#ifndef PROWL_LUA_H
#define PROWL_LUA_H

#ifdef __cplusplus
extern "C" {
#endif

#if defined(_WIN32)
#define PROWL_EXPORT __declspec(dllexport)
#else
#define PROWL_EXPORT __attribute__((visibility("default")))
#endif

struct lua_State;
PROWL_EXPORT int luaopen_prowl_core(struct lua_State *L);

#ifdef __cplusplus
}
#endif
#endif
