// The Crowd and Agent userdata, for the files that add to them or take them as arguments.
#ifndef PROWL_BINDING_CROWD_CROWD_H
#define PROWL_BINDING_CROWD_CROWD_H

#include "binding/object.h"
#include "prowl/crowd.h"

// Its box's object is a ProwlCrowd, and it keeps its "zone".
extern const ProwlType PROWL_CROWD_TYPE;
// A handle whose owner is a Crowd.
extern const ProwlType PROWL_AGENT_TYPE;

// The options that make up an agent's settings. A list of keys that takes them starts with these.
#define PROWL_SETTING_KEYS                                                                                             \
    "radius", "speed", "acceleration", "turn_rate", "clearance", "priority", "avoid", "pushable", "links", "costs",    \
        "driven", "keys", "doors"
enum { PROWL_SETTING_COUNT = 13 };

// Changes those settings that prowl_read_options has found. `zone` is the stack index of the Zone.
void prowl_read_settings(lua_State *L, const int *found, int zone, ProwlAgentSettings *settings);

// Pushes the Zone of the Agent at index 1, and gives its index.
int prowl_push_agent_zone(lua_State *L);

// The Obstacle or Door of the crowd's own zone at `index`; NULL for any other value.
const ProwlBox *prowl_to_obstacle(lua_State *L, int index, const ProwlCrowd *crowd);

// Agent methods from agent_orders.c and agent_settings.c.
extern const luaL_Reg PROWL_AGENT_ORDER_METHODS[], PROWL_AGENT_SETTING_METHODS[];

#endif
