// The entry point of the native module, prowl_core.
#include "binding/resident.h"

// The rest comes after it.
#include "binding/module.h"

#include "base/angle.h"
#include "base/array.h"
#include "binding/arguments.h"
#include "binding/object.h"
#include "prowl/lua.h"

static int math_direction(lua_State *L) {
    ProwlArguments arguments = prowl_arguments(L, 1);
    ProwlVector direction = prowl_direction(prowl_read_number(L, prowl_next(&arguments), "angle", PROWL_FINITE));
    prowl_end_arguments(&arguments);
    lua_pushnumber(L, direction.x);
    lua_pushnumber(L, direction.y);
    return 2;
}

static int math_heading(lua_State *L) {
    ProwlArguments arguments = prowl_arguments(L, 1);
    ProwlPoint direction = prowl_next_point(&arguments, "direction", PROWL_FRAME_XY);
    prowl_end_arguments(&arguments);
    lua_pushnumber(L, prowl_heading((ProwlVector){direction.x, direction.y}));
    return 1;
}

// In the order they open.
static const struct {
    const char *name;
    void (*open)(lua_State *L);
} PARTS[] = {
#if PROWL_WITH_PATHS
    {"paths", prowl_open_zone},     {"paths", prowl_open_zone_decode}, {"paths", prowl_open_search},
#endif
#if PROWL_WITH_NAV
    {"nav", prowl_open_zone_files}, {"nav", prowl_open_zone_shapes},   {"nav", prowl_open_zone_changes},
    {"nav", prowl_open_preparing},
#endif
#if PROWL_WITH_GRID
    {"grid", prowl_open_grid},
#endif
#if PROWL_WITH_SENSE
    {"sense", prowl_open_cover},
#endif
#if PROWL_WITH_CROWD
    {"crowd", prowl_open_crowd},
#endif
#if PROWL_WITH_FOG
    {"fog", prowl_open_fog},
#endif
#if PROWL_WITH_WORLD
    {"world", prowl_open_world},
#endif
#if PROWL_WITH_MOD
    {"mod", prowl_open_sandbox},
#endif
};

int luaopen_prowl_core(lua_State *L) {
    static const luaL_Reg MATH[] = {{"direction", math_direction}, {"heading", math_heading}, {NULL, NULL}};
    prowl_stay_loaded();
    lua_newtable(L);
    lua_pushliteral(L, PROWL_VERSION);
    lua_setfield(L, -2, "version");
    prowl_add_functions(L, "math", MATH);
    prowl_open_path(L);
    for (int i = 0; i < PROWL_COUNT(PARTS); i++) PARTS[i].open(L);

    lua_newtable(L);
    for (int i = 0; i < PROWL_COUNT(PARTS); i++) {
        lua_pushboolean(L, true);
        lua_setfield(L, -2, PARTS[i].name);
    }
    lua_setfield(L, -2, "parts");
    return 1;
}
