// How a host lets fog:write_pixels fill its own kind of buffer, as Defold's extension does.
//
// Put a lua_CFunction in the registry under PROWL_BUFFER_READER. It is called with the userdata that the game passed.
// If that is a buffer, it returns a light userdata that points at the bytes and then their number; otherwise nothing.
// The bytes must be tightly packed. Prowl checks the number, writes at once, and does not keep the pointer.
// packaging/defold/prowl/src/extension.cpp has an example.
#ifndef PROWL_LUA_BUFFER_H
#define PROWL_LUA_BUFFER_H

#define PROWL_BUFFER_READER "prowl.buffer_reader"

#endif
