// What the sandbox's files share. These functions serve lua/prowl/mod/ and are no part of the public interface.
#ifndef PROWL_BINDING_SANDBOX_H
#define PROWL_BINDING_SANDBOX_H

#include "binding/compat.h"

// Counts native work as instructions of the mod that is running, if any, and raises once it has none left.
void prowl_sandbox_charge(lua_State *L, double instructions);

// The innermost line of that source on a thread's stack, or 0.
int prowl_innermost_line(lua_State *thread, const char *source);

int prowl_sandbox_find(lua_State *L);
int prowl_sandbox_measure(lua_State *L);
int prowl_sandbox_line(lua_State *L);

#endif
