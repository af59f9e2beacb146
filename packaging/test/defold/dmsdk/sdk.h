// A stand-in for the few parts of Defold's SDK that Prowl's glue uses. host.cpp implements it.
#ifndef PROWL_TEST_DMSDK_SDK_H
#define PROWL_TEST_DMSDK_SDK_H

#include <stdint.h>

extern "C" {
#include <lauxlib.h>
#include <lua.h>
}

namespace dmBuffer {
typedef uint32_t HBuffer;
enum Result { RESULT_OK, RESULT_BUFFER_INVALID };
Result GetBytes(HBuffer buffer, void **bytes, uint32_t *size);
} // namespace dmBuffer

namespace dmScript {
bool IsBuffer(lua_State *L, int index);
dmBuffer::HBuffer CheckBufferUnpack(lua_State *L, int index);
} // namespace dmScript

namespace dmExtension {
enum Result { RESULT_OK, RESULT_INIT_ERROR };
struct Params {
    lua_State *m_L;
};
typedef Result (*Callback)(Params *);
void Register(const char *name, Callback initialize, Callback finalize);
} // namespace dmExtension

#define DM_DECLARE_EXTENSION(symbol, name, app_initialize, app_finalize, initialize, update, on_event, finalize)       \
    extern "C" void symbol() { dmExtension::Register(name, initialize, finalize); }

#endif
