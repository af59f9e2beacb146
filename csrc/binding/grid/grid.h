// The Grid userdata. Its box holds one reference to a ProwlGrid.
#ifndef PROWL_BINDING_GRID_GRID_H
#define PROWL_BINDING_GRID_GRID_H

#include "binding/arguments.h"
#include "binding/object.h"
#include "prowl/grid_search.h"

extern const ProwlType PROWL_GRID_TYPE, PROWL_GRID_SEARCH_TYPE, PROWL_GRID_FIELD_TYPE;

// Reads a column and a row, counted from 1, that may lie outside any grid, and gives them counted from 0.
ProwlGridCell prowl_next_grid_cell(ProwlArguments *arguments);
// Pushes them counted from 1.
int prowl_push_grid_cell(lua_State *L, ProwlGridCell cell);
double prowl_read_grid_cost(lua_State *L, int index, const char *name);
// Reads the options that end a search's arguments. `into` is set to the index of that option, or 0.
ProwlGridOptions prowl_last_grid_options(ProwlArguments *arguments, bool for_field, int *into);

// The other files of this part.
void prowl_open_grid_makers(lua_State *L);
void prowl_open_grid_geometry(lua_State *L);
void prowl_open_grid_search(lua_State *L);
void prowl_open_grid_field(lua_State *L);

#endif
