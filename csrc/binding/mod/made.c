// Finds the functions, coroutines and behaviours that a script has made. An allocator notes each block that its turn
// allocates, and an object that is alive at such an address must be new.
#include "binding/mod/sandbox.h"
#include "binding/results.h"

#include <string.h>

enum {
    DEEPEST = 7,
    MOST_ENTRIES = 256,    // of the tables under one value, besides the first objects that are found
    MOST_FOUND = 512,      // of those
    MOST_SEARCHED = 32768, // entries after one turn
    FIRST_NEW_RANK = 1 << 24,
    MOST_KEPT = 512,
};

typedef struct {
    ProwlAddresses ranks; // of the blocks that the turns under way have allocated
    size_t count;
    int searched, turns;
} Births;

#define BIRTHS ((Births *)lua_touserdata(L, lua_upvalueindex(1)))
#define SKIPPED lua_upvalueindex(2)
#define CLASSES lua_upvalueindex(3)

typedef struct {
    Births *births;
    lua_Alloc allocate; // the host's
    void *context;
} Noting;

static void *note_block(void *context, void *block, size_t old_size, size_t size) {
    const Noting *noting = (const Noting *)context;
    Births *births = noting->births;
    if (!block && size > 0 && !prowl_addresses_reserve(&births->ranks, births->ranks.count + 1)) return NULL;
    void *moved = noting->allocate(noting->context, block, old_size, size);
    if (!block && moved) prowl_addresses_set(&births->ranks, (uintptr_t)moved, FIRST_NEW_RANK + births->count++);
    return moved;
}

static void release(void *births) { prowl_addresses_free(&((Births *)births)->ranks); }

// noting(work, ...) gives the first three results of work(...), which may call find_made.
static int noting(lua_State *L) {
    luaL_checkany(L, 1);
    Births *births = BIRTHS;
    Noting noting = {births};
    noting.allocate = lua_getallocf(L, &noting.context);
    lua_setallocf(L, note_block, &noting);
    births->turns++;
    int failed = lua_pcall(L, lua_gettop(L) - 1, 3, 0);
    lua_setallocf(L, noting.allocate, noting.context);
    births->searched = 0;
    if (--births->turns == 0 && births->ranks.count > 0) {
        memset(births->ranks.slots, 0, births->ranks.capacity * sizeof *births->ranks.slots);
        births->count = births->ranks.count = 0;
        if (births->ranks.capacity > MOST_KEPT) release(births);
    }
    return failed ? lua_error(L) : 3;
}

enum { FOUND = 1, EARLIER, VALUES, IS_SHALLOW };

static lua_Integer look_up(lua_State *L, int table, int key) {
    lua_pushvalue(L, key);
    lua_rawget(L, table);
    lua_Integer number = lua_isboolean(L, -1) ? 1 : lua_tointeger(L, -1);
    lua_pop(L, 1);
    return number;
}

// Orders objects by their age. It is 0 for one that the script did not make.
static lua_Integer rank_of(lua_State *L, int index) {
    const void *block = lua_topointer(L, index);
#if LUA_VERSION_NUM >= 503
    if (lua_isthread(L, index)) block = lua_getextraspace(lua_tothread(L, index));
#endif
    size_t rank = prowl_addresses_get(&BIRTHS->ranks, (uintptr_t)block);
    return rank > 0 ? (lua_Integer)rank : look_up(L, EARLIER, index);
}

static void set_rank(lua_State *L, int table, int key, lua_Integer rank) {
    lua_pushvalue(L, key);
    lua_pushinteger(L, rank);
    lua_rawset(L, table);
}

static bool is_event(lua_State *L, int key) {
    return lua_type(L, key) == LUA_TSTRING && strncmp(lua_tostring(L, key), "__", 2) == 0;
}

// Whether the metatable on top of the stack is that of a behaviour.
static bool is_seal(lua_State *L) {
    lua_pushliteral(L, "held");
    lua_rawget(L, -2);
    bool has_node = lua_istable(L, -1);
    lua_pop(L, 1);
    return has_node;
}

// Gives how many more entries may be looked at, which is negative if there were too many.
static int search(lua_State *L, int index, int depth, int left, bool *has_any) {
    int type = lua_type(L, index), top = lua_gettop(L);
    if (type <= LUA_TSTRING || (type == LUA_TTABLE && depth < 0) || lua_iscfunction(L, index)) return left;
    luaL_checkstack(L, 6, NULL);
    if (BIRTHS->searched > MOST_SEARCHED && depth > 0) depth = 0;
    bool has_metatable = type == LUA_TTABLE && lua_getmetatable(L, index);
    if (look_up(L, SKIPPED, index) || (has_metatable && look_up(L, SKIPPED, top + 1))) {
        type = LUA_TNIL;
    } else if (has_metatable && is_seal(L)) {
        type = LUA_TFUNCTION;
    } else if (has_metatable && left >= 0 && (look_up(L, CLASSES, top + 1) || rank_of(L, top + 1) > 0)) {
        set_rank(L, CLASSES, top + 1, 1);
        left = search(L, top + 1, depth - 1, left - 1, has_any);
    }
    lua_settop(L, top);
    for (lua_pushnil(L); type == LUA_TTABLE && depth > 0 && left >= 0 && lua_next(L, index); lua_pop(L, 1)) {
        BIRTHS->searched++;
        if (is_event(L, top + 1) && rank_of(L, index) > 0) set_rank(L, CLASSES, index, 1);
        left = search(L, top + 2, depth - 1, search(L, top + 1, -1, left, has_any), has_any) - 1;
    }
    lua_Integer rank = type == LUA_TFUNCTION || type == LUA_TTHREAD ? rank_of(L, index) : 0;
    if (rank > 0 && !look_up(L, FOUND, index)) {
        lua_pushvalue(L, index);
        lua_rawseti(L, FOUND, (int)prowl_raw_length(L, FOUND) + 1);
        set_rank(L, FOUND, index, rank);
    }
    *has_any |= rank > 0;
    lua_settop(L, top);
    return left + (rank > 0 && depth >= 0 && prowl_raw_length(L, FOUND) <= MOST_FOUND);
}

// find_made(found, earlier, values, is_shallow) adds to a list what the script made, in this turn or an `earlier`,
// among some values and the tables near them, and tells whether there was any. Both lists have each object's rank under
// that object. A search that is cut short is undone and made less deep, so that the order of entries does not matter.
static int find_made(lua_State *L) {
    for (int i = FOUND; i <= VALUES; i++) luaL_checktype(L, i, LUA_TTABLE);
    int deepest = lua_toboolean(L, IS_SHALLOW) ? -1 : DEEPEST;
    lua_settop(L, VALUES);
    bool has_any = false;
    for (lua_pushnil(L); lua_next(L, VALUES); lua_pop(L, 1)) {
        int count = (int)prowl_raw_length(L, FOUND);
        for (int depth = deepest; search(L, VALUES + 2, depth, MOST_ENTRIES, &has_any) < 0; depth /= 2) {
            for (int i = (int)prowl_raw_length(L, FOUND); i > count; i--, lua_settop(L, VALUES + 2)) {
                lua_rawgeti(L, FOUND, i);
                lua_pushnil(L);
                if (!lua_isnil(L, -2)) lua_rawset(L, FOUND);
                lua_pushnil(L);
                lua_rawseti(L, FOUND, i);
            }
        }
    }
    lua_pushboolean(L, has_any);
    return 1;
}

// finder(skipped, classes) gives `noting` and `find_made`. The keys of `skipped` are Prowl's own values and metatables.
// `classes` is given each new table that has a metamethod.
int prowl_sandbox_finder(lua_State *L) {
    luaL_checktype(L, 1, LUA_TTABLE);
    luaL_checktype(L, 2, LUA_TTABLE);
    lua_settop(L, 2);
    void *births = prowl_push_scratch(L, sizeof(Births), release);
    for (int i = 0; i < 2; i++) {
        lua_pushlightuserdata(L, births);
        for (int upvalue = 1; upvalue <= 3; upvalue++) lua_pushvalue(L, upvalue);
        lua_pushcclosure(L, i == 0 ? noting : find_made, 4);
    }
    return 2;
}
