// Between the files that add the senses to the Zone type.
#ifndef PROWL_BINDING_SENSE_SENSE_H
#define PROWL_BINDING_SENSE_SENSE_H

#include "binding/nav/zone.h"
#include "prowl/sense.h"

// The zone's scene. Raises when memory runs out.
const ProwlScene *prowl_lua_scene(lua_State *L, const ProwlBox *zone);
void prowl_open_sight(lua_State *L);
void prowl_open_hearing(lua_State *L);

#endif
