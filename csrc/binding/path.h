// The Path userdata, which zones, grids and agents all hand out.
#ifndef PROWL_BINDING_PATH_H
#define PROWL_BINDING_PATH_H

#include "binding/object.h"
#include "prowl/path.h"

extern const ProwlType PROWL_PATH_TYPE;

// Pushes the Path at `into`, or a new one where that is 0, and gives its points to fill.
ProwlPath *prowl_begin_path(lua_State *L, int into);
// Says whose points the Path on top of the stack has been filled with, and gives 1. A failed search does not call it.
// `zone` is the index of the Zone whose links the path may name, or 0.
int prowl_finish_path(lua_State *L, ProwlFrame frame, int zone);
// Both at once, where there is sure to be a path.
ProwlPath *prowl_push_path(lua_State *L, int into, ProwlFrame frame, int zone);

#endif
