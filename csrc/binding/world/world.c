// What the Lua of worlds needs from the core. None of it is public.
#include "base/random.h"
#include "binding/module.h"
#include "binding/world/perception.h"

// Takes the two halves of a generator's state. Gives a share, and the halves of the next state.
static int random_next(lua_State *L) {
    uint64_t high = (uint64_t)prowl_read_integer(L, 1, "high", 0, UINT32_MAX);
    ProwlRandom random = {high << 32 | (uint64_t)prowl_read_integer(L, 2, "low", 0, UINT32_MAX)};
    lua_pushnumber(L, prowl_random_share(&random));
    prowl_push_integer(L, (int64_t)(random.state >> 32));
    prowl_push_integer(L, (int64_t)(random.state & UINT32_MAX));
    return 3;
}

void prowl_open_world(lua_State *L) {
    static const luaL_Reg RANDOM[] = {{"next", random_next}, {NULL, NULL}};
    prowl_add_functions(L, "random", RANDOM);
    prowl_open_perception(L);
    prowl_open_tactics(L);
}
