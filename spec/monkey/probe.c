// A Lua module with what the checks need from a host: buffers for fog:write_pixels, the size of the C heap, and
// setenv.
#define _POSIX_C_SOURCE 200809L // NOLINT(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp)

#include "prowl/lua.h"
#include "prowl/lua_buffer.h"

#include <lauxlib.h>
#include <lua.h>
#include <stdlib.h>
#if defined(__GLIBC__) && __GLIBC__ * 100 + __GLIBC_MINOR__ >= 233
#include <malloc.h>
#define HAS_MALLINFO2
#endif

typedef struct {
    size_t size;
    unsigned char bytes[];
} Buffer;

static int new_buffer(lua_State *L) {
    size_t size = (size_t)luaL_checkinteger(L, 1);
    Buffer *buffer = lua_newuserdata(L, sizeof *buffer + size);
    buffer->size = size;
    luaL_newmetatable(L, "probe.buffer");
    lua_setmetatable(L, -2);
    return 1;
}

static int read_buffer(lua_State *L) {
    luaL_newmetatable(L, "probe.buffer");
    if (!lua_getmetatable(L, 1) || !lua_rawequal(L, -1, -2)) return 0;
    Buffer *buffer = lua_touserdata(L, 1);
    lua_pushlightuserdata(L, buffer->bytes);
    lua_pushnumber(L, (lua_Number)buffer->size);
    return 2;
}

static int heap_bytes(lua_State *L) {
#ifdef HAS_MALLINFO2
    struct mallinfo2 heap = mallinfo2();
    lua_pushnumber(L, (lua_Number)(heap.uordblks + heap.hblkhd));
#else
    lua_pushnil(L);
#endif
    return 1;
}

// A nil value removes the variable.
static int set_environment(lua_State *L) {
    const char *name = luaL_checkstring(L, 1);
    const char *value = luaL_optstring(L, 2, NULL);
    return (value ? setenv(name, value, 1) : unsetenv(name)) == 0 ? 0 : luaL_error(L, "cannot set %s", name);
}

PROWL_EXPORT int luaopen_probe(lua_State *L);

int luaopen_probe(lua_State *L) {
    lua_pushcfunction(L, read_buffer);
    lua_setfield(L, LUA_REGISTRYINDEX, PROWL_BUFFER_READER);
    lua_newtable(L);
    lua_pushcfunction(L, new_buffer);
    lua_setfield(L, -2, "new_buffer");
    lua_pushcfunction(L, heap_bytes);
    lua_setfield(L, -2, "heap_bytes");
    lua_pushcfunction(L, set_environment);
    lua_setfield(L, -2, "setenv");
    return 1;
}
