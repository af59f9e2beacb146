// The Zone userdata, for the files that add to it or take it as an argument.
#ifndef PROWL_BINDING_ZONE_H
#define PROWL_BINDING_ZONE_H

#include "binding/object.h"
#include "prowl/zone.h"

// Its box's object is a ProwlZone.
extern const ProwlType PROWL_ZONE_TYPE;

// Reads a table from area or link kind to a multiplier or false, which may be left out.
void prowl_read_costs(lua_State *L, int index, const ProwlBox *zone, ProwlCosts *costs);

#endif
