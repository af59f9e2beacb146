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

int luaopen_prowl_core(lua_State *L) {
    static const luaL_Reg MATH[] = {{"direction", math_direction}, {"heading", math_heading}, {NULL, NULL}};
    void (*const parts[])(lua_State *) = {
        prowl_open_path,         prowl_open_zone,   prowl_open_zone_files, prowl_open_zone_shapes,
        prowl_open_zone_changes, prowl_open_search, prowl_open_grid,       prowl_open_crowd,
        prowl_open_fog,          prowl_open_cover,  prowl_open_sandbox,    prowl_open_editors,
    };
    prowl_stay_loaded();
    lua_newtable(L);
    lua_pushliteral(L, PROWL_VERSION);
    lua_setfield(L, -2, "version");
    prowl_add_functions(L, "math", MATH);
    for (int i = 0; i < PROWL_COUNT(parts); i++) parts[i](L);
    return 1;
}
