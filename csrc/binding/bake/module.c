// The entry point of the optional module prowl_bake. Its value is the baker, which prowl.zone.bake hands to the core.
#include "binding/resident.h"

// The rest comes after it.
#include "binding/compat.h"
#include "prowl/bake.h"
#include "prowl/lua.h"

int luaopen_prowl_bake(lua_State *L) {
    prowl_stay_loaded();
    const ProwlBaker **baker = (const ProwlBaker **)lua_newuserdata(L, sizeof(const ProwlBaker *));
    *baker = prowl_recast_baker();
    luaL_newmetatable(L, PROWL_BAKER_METATABLE);
    lua_pushliteral(L, "Baker");
    lua_setfield(L, -2, "__metatable");
    lua_setmetatable(L, -2);
    return 1;
}
