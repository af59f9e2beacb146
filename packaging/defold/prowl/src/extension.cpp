// Registers Prowl's native modules as globals, and lets fog:write_pixels fill Defold's buffers.
#include "prowl/lua.h"
#include "prowl/lua_buffer.h"

#include <dmsdk/sdk.h>

static int read_buffer(lua_State *L) {
    if (!dmScript::IsBuffer(L, 1)) return 0;
    void *bytes = nullptr;
    uint32_t size = 0;
    if (dmBuffer::GetBytes(dmScript::CheckBufferUnpack(L, 1), &bytes, &size) != dmBuffer::RESULT_OK) return 0;
    lua_pushlightuserdata(L, bytes);
    lua_pushnumber(L, size);
    return 2;
}

static void open_as_global(lua_State *L, const char *name, lua_CFunction open) {
    lua_pushcfunction(L, open);
    lua_call(L, 0, 1);
    lua_setglobal(L, name);
}

static dmExtension::Result initialize(dmExtension::Params *params) {
    lua_State *L = params->m_L;
    lua_pushcfunction(L, read_buffer);
    lua_setfield(L, LUA_REGISTRYINDEX, PROWL_BUFFER_READER);
    open_as_global(L, "prowl_core", luaopen_prowl_core);
    open_as_global(L, "prowl_import", luaopen_prowl_import);
    open_as_global(L, "prowl_bake", luaopen_prowl_bake);
    return dmExtension::RESULT_OK;
}

// Everything that Prowl holds belongs to the Lua state, and goes with it.
static dmExtension::Result finalize(dmExtension::Params *) { return dmExtension::RESULT_OK; }

DM_DECLARE_EXTENSION(Prowl, "Prowl", 0, 0, initialize, 0, 0, finalize)
