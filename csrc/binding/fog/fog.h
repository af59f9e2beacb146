// The Fog, Explorer and Stalker userdata.
#ifndef PROWL_BINDING_FOG_FOG_H
#define PROWL_BINDING_FOG_FOG_H

#include "binding/arguments.h"
#include "binding/object.h"
#include "prowl/fog.h"

// Its box's object is a ProwlFog, which fog:restore replaces. It keeps the "crowd" that it last took an agent from.
extern const ProwlType PROWL_FOG_TYPE;
// Handles whose owner is a Fog.
extern const ProwlType PROWL_EXPLORER_TYPE, PROWL_STALKER_TYPE;

// By ProwlSightMode, and ending in NULL.
extern const char *const PROWL_SIGHT_MODES[];

// Gives the team counted from 0; the first where it is left out.
static inline int prowl_read_team(lua_State *L, int index, const char *name) {
    return index ? (int)prowl_read_integer(L, index, name, 1, PROWL_MAX_TEAMS) - 1 : 0;
}

// Reads a team as the last argument.
static inline int prowl_last_team(ProwlArguments *arguments) {
    int team = prowl_read_team(arguments->L, prowl_next(arguments), "team");
    prowl_end_arguments(arguments);
    return team;
}

// Raises unless the status, which can only be that or PROWL_OUT_OF_MEMORY, is PROWL_OK.
void prowl_raise_unless_ok(lua_State *L, ProwlStatus status);
// Gives the floor counted from 0; the first where it is left out.
int prowl_read_floor(lua_State *L, int index, const ProwlFog *fog);

// agents.c. Both raise in a build without crowds.
// The agents of the Crowd at `index`, as things for members to follow.
ProwlCarrier prowl_read_crowd_carrier(lua_State *L, int index);
// The Agent at `index`.
typedef struct {
    ProwlCarrier carrier;
    ProwlFrame frame;
    double radius;
} ProwlFollowedAgent;

ProwlFollowedAgent prowl_read_followed_agent(lua_State *L, int index);

// The other files of this part.
void prowl_open_fog_makers(lua_State *L);
void prowl_open_fog_members(lua_State *L);
void prowl_open_fog_watchers(lua_State *L);
extern const luaL_Reg PROWL_FOG_PIXEL_METHODS[];

#endif
