// The one reader for every form that a shape may take.
#ifndef PROWL_BINDING_NAV_SHAPE_H
#define PROWL_BINDING_NAV_SHAPE_H

#include "binding/compat.h"
#include "prowl/geometry.h"

// Pushes scratch that owns the shape. prowl_shape_free releases its memory early.
ProwlShape *prowl_read_shape(lua_State *L, int index, const char *name, ProwlFrame frame);

// These fill an empty shape that the caller's scratch owns, and leave the stack as it was.
void prowl_fill_shape(lua_State *L, int index, const char *name, ProwlFrame frame, ProwlShape *shape);
// An open line of two points or more, as the shape's one ring.
void prowl_fill_line(lua_State *L, int index, const char *name, ProwlFrame frame, ProwlShape *shape);

// The share of a sound that a shape stops, from 0 to 1.
void prowl_read_muffling(lua_State *L, int index, ProwlShape *shape);

#endif
