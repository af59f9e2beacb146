// The parts of the native module, in the order they open. Each finds the module's table on top of the stack.
#ifndef PROWL_BINDING_MODULE_H
#define PROWL_BINDING_MODULE_H

#include "binding/compat.h"

void prowl_open_path(lua_State *L);
void prowl_open_zone(lua_State *L);
void prowl_open_zone_decode(lua_State *L);
void prowl_open_zone_files(lua_State *L);
void prowl_open_zone_shapes(lua_State *L);
void prowl_open_zone_changes(lua_State *L);
void prowl_open_search(lua_State *L);
void prowl_open_preparing(lua_State *L);
void prowl_open_grid(lua_State *L);
void prowl_open_crowd(lua_State *L);
void prowl_open_fog(lua_State *L);
void prowl_open_cover(lua_State *L);
void prowl_open_world(lua_State *L);
void prowl_open_sandbox(lua_State *L);

#endif
