// The Crowd and Agent userdata, for the files that add to them or take them as arguments.
#ifndef PROWL_BINDING_CROWD_H
#define PROWL_BINDING_CROWD_H

#include "binding/object.h"
#include "prowl/crowd.h"

// Its box's object is a ProwlCrowd, and it keeps its "zone".
extern const ProwlType PROWL_CROWD_TYPE;
// A handle whose owner is a Crowd.
extern const ProwlType PROWL_AGENT_TYPE;

#endif
