// The entry point of the native module prowl_import, which lua/prowl/import.lua loads at its first use.
#include "binding/resident.h"

// The rest comes after it.
#include "binding/import/import.h"
#include "prowl/lua.h"

#include <string.h>

static int grid_decode(lua_State *L) {
    const ProwlGridServices *core = (const ProwlGridServices *)prowl_find_services(L, PROWL_GRID_SERVICES);
    if (!core) prowl_raise(L, "this build of Prowl lacks the part 'grid'");
    return core->decode(L, prowl_text_map_decode);
}

int luaopen_prowl_import(lua_State *L) {
    static const luaL_Reg GRID[] = {{"decode", grid_decode}, {NULL, NULL}};
    const ProwlZoneServices *core = prowl_zone_services(L);
    if (!core || strcmp(core->version, PROWL_VERSION) != 0) {
        return luaL_error(L, "prowl_import needs prowl_core " PROWL_VERSION " with the part 'nav', loaded before it");
    }
    prowl_stay_loaded();
    lua_newtable(L);
    prowl_add_functions(L, "grid", GRID);
    prowl_open_mesh_files(L);
    prowl_open_baking(L);
    prowl_open_editor_files(L);
    return 1;
}
