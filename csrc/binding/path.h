// The Path userdata, which zones, grids and agents all hand out.
#ifndef PROWL_BINDING_PATH_H
#define PROWL_BINDING_PATH_H

#include "binding/object.h"
#include "prowl/path.h"

extern const ProwlType PROWL_PATH_TYPE;

// Pushes the Path at `into`, or a new one where that is 0, and gives its points to fill.
// `zone` is the index of the Zone whose links the path may name, or 0.
ProwlPath *prowl_push_path(lua_State *L, int into, ProwlFrame frame, int zone);

#endif
