// Between the files that turn a level editor's text into Lua tables.
#ifndef PROWL_BINDING_EDITORS_H
#define PROWL_BINDING_EDITORS_H

#include "binding/compat.h"
#include "prowl/types.h"

// A whole number becomes an integer, where Lua has them.
void prowl_push_plain_number(lua_State *L, double value);

// Pushes the table of a file that reads "return { ... }". It is parsed, never run, and may hold only constants.
// `text` is normalised. After a fault the stack holds rubbish.
ProwlStatus prowl_push_lua_data(lua_State *L, const char *text, ProwlError *error);

#endif
