// A stand-in for Defold's header of this name, which is Lua 5.1's.
#include <lua.h>
