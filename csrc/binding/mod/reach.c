// Tells whether the game's tables lead to a value at all, far sooner than a search that keeps the way could.
#include "binding/arguments.h"
#include "binding/mod/sandbox.h"
#include "binding/results.h"

// Upvalues. CLOSED has the tables that lead nowhere, and the metatables of such tables.
#define CLOSED lua_upvalueindex(3)
#define SEEN lua_upvalueindex(4)
enum { PENDING = 1, WANTED, CURRENT };

typedef struct {
    lua_State *L;
    ProwlAddresses *seen;
    int pending;
} Walk;

static void release(void *block) { prowl_addresses_free((ProwlAddresses *)block); }

// Pops a value.
static void meet(Walk *walk) {
    lua_State *L = walk->L;
    uintptr_t address = lua_type(L, -1) > LUA_TSTRING ? (uintptr_t)lua_topointer(L, -1) : 0;
    if (address == 0 || prowl_addresses_has_mark(walk->seen, address)) {
        lua_pop(L, 1);
        return;
    }
    if (!prowl_addresses_mark(walk->seen, address)) prowl_raise(L, "not enough memory");
    lua_rawseti(L, PENDING, ++walk->pending);
}

static bool is_closed(lua_State *L, int index) {
    lua_pushvalue(L, index);
    lua_rawget(L, CLOSED);
    bool is_closed = lua_toboolean(L, -1);
    lua_pop(L, 1);
    return is_closed;
}

static void follow(Walk *walk) {
    lua_State *L = walk->L;
    if (lua_istable(L, CURRENT) && !is_closed(L, CURRENT)) {
        if (lua_getmetatable(L, CURRENT)) {
            if (is_closed(L, -1)) return;
            meet(walk);
        }
        for (lua_pushnil(L); lua_next(L, CURRENT);) meet(walk);
    } else if (lua_isfunction(L, CURRENT) && !lua_iscfunction(L, CURRENT)) {
        for (int upvalue = 1; lua_getupvalue(L, CURRENT, upvalue); upvalue++) meet(walk);
#if LUA_VERSION_NUM == 501
        lua_getfenv(L, CURRENT);
        meet(walk);
#endif
    }
}

// reaches(roots, value) empties a list of more roots, and says whether any root so far leads to the value.
static int reaches(lua_State *L) {
    luaL_checktype(L, PENDING, LUA_TTABLE);
    lua_settop(L, WANTED);
    Walk walk = {L, (ProwlAddresses *)lua_touserdata(L, SEEN), (int)prowl_raw_length(L, PENDING)};
    while (walk.pending > 0) {
        lua_settop(L, WANTED);
        lua_rawgeti(L, PENDING, walk.pending);
        lua_pushnil(L);
        lua_rawseti(L, PENDING, walk.pending--);
        follow(&walk);
    }
    lua_pushboolean(L, prowl_addresses_has_mark(walk.seen, (uintptr_t)lua_topointer(L, WANTED)));
    return 1;
}

// reach(closed) gives a new function `reaches`.
int prowl_sandbox_reach(lua_State *L) {
    luaL_checktype(L, 1, LUA_TTABLE);
    lua_pushliteral(L, "reaches");
    void *seen = prowl_push_scratch(L, sizeof(ProwlAddresses), release);
    lua_pushvalue(L, 1);
    lua_pushlightuserdata(L, seen);
    lua_pushcclosure(L, reaches, 4);
    return 1;
}
