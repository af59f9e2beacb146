// How a host lets fog:write_pixels fill its own kind of buffer, as Defold's extension does.
//
// Put a lua_CFunction in the registry under PROWL_BUFFER_READER. It is called with the userdata that the game passed.
// If that is a buffer, it returns a light userdata that points at the bytes and then their number; otherwise nothing.
// The bytes must be tightly packed. Prowl checks the number, writes at once, and does not keep the pointer.
//
//     static int read_buffer(lua_State *L) {
//         void *bytes;
//         uint32_t size;
//         if (!dmScript::IsBuffer(L, 1)) return 0;
//         if (dmBuffer::GetBytes(dmScript::CheckBuffer(L, 1)->m_Buffer, &bytes, &size) != dmBuffer::RESULT_OK) return
//         0; lua_pushlightuserdata(L, bytes); lua_pushnumber(L, size); return 2;
//     }
//
//     lua_pushcfunction(L, read_buffer);
//     lua_setfield(L, LUA_REGISTRYINDEX, PROWL_BUFFER_READER);
#ifndef PROWL_LUA_BUFFER_H
#define PROWL_LUA_BUFFER_H

#define PROWL_BUFFER_READER "prowl.buffer_reader"

#endif
