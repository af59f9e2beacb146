// Finds the functions and coroutines that a script has made. An allocator notes each block that its turn allocates, and
// an object that is alive at such an address must be new.
#include "base/array.h"
#include "binding/arguments.h"
#include "binding/mod/sandbox.h"
#include "binding/results.h"

enum { DEEPEST = 3, MOST_ENTRIES = 256 }; // of the tables that are searched under one value
enum { FIRST_NEW_RANK = 1 << 24, MOST_KEPT = 4096 };

typedef PROWL_ARRAY(const void *) Blocks;
#define BLOCKS ((Blocks *)lua_touserdata(L, lua_upvalueindex(1)))

typedef struct {
    Blocks *blocks;
    lua_Alloc allocate; // the host's
    void *context;
} Noting;

static void *note_block(void *context, void *block, size_t old_size, size_t size) {
    const Noting *noting = (const Noting *)context;
    Blocks *blocks = noting->blocks;
    if (!block && !prowl_array_reserve(blocks, (int64_t)blocks->count + 1)) return NULL;
    void *moved = noting->allocate(noting->context, block, old_size, size);
    if (!block && blocks->count < blocks->capacity) blocks->items[blocks->count++] = moved;
    return moved;
}

static void release(void *blocks) { prowl_array_free((Blocks *)blocks); }

// noting(work, ...) gives the first three results of work(...), which may call find_made.
static int noting(lua_State *L) {
    luaL_checkany(L, 1);
    Noting noting = {BLOCKS};
    int32_t before = noting.blocks->count;
    noting.allocate = lua_getallocf(L, &noting.context);
    lua_setallocf(L, note_block, &noting);
    int failed = lua_pcall(L, lua_gettop(L) - 1, 3, 0);
    lua_setallocf(L, noting.allocate, noting.context);
    if (before < noting.blocks->count) noting.blocks->count = before;
    if (before == 0 && noting.blocks->capacity > MOST_KEPT) release(noting.blocks);
    return failed ? lua_error(L) : 3;
}

enum { FOUND = 1, EARLIER, SKIPPED, VALUES };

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
    const Blocks *blocks = BLOCKS;
    for (int32_t i = blocks->count; i-- > 0;) {
        if (blocks->items[i] == block) return FIRST_NEW_RANK + (lua_Integer)i;
    }
    return look_up(L, EARLIER, index);
}

// Gives how many more entries may be looked at, which is negative if there were too many.
static int search(lua_State *L, int index, int depth, int left) {
    int type = lua_type(L, index), top = lua_gettop(L);
    if (type <= LUA_TSTRING || lua_iscfunction(L, index) || look_up(L, SKIPPED, index)) return left;
    if (type == LUA_TTABLE && depth > 0 && !(lua_getmetatable(L, index) && look_up(L, SKIPPED, top + 1))) {
        lua_settop(L, top);
        for (lua_pushnil(L); left >= 0 && lua_next(L, index); lua_pop(L, 1))
            left = search(L, top + 2, depth - 1, search(L, top + 1, 0, left - 1));
    } else if ((type == LUA_TFUNCTION || type == LUA_TTHREAD) && !look_up(L, FOUND, index)) {
        lua_Integer rank = rank_of(L, index);
        if (rank == 0) return left;
        lua_pushvalue(L, index);
        lua_rawseti(L, FOUND, (int)prowl_raw_length(L, FOUND) + 1);
        lua_pushvalue(L, index);
        lua_pushinteger(L, rank);
        lua_rawset(L, FOUND);
    }
    lua_settop(L, top);
    return left;
}

// find_made(found, earlier, skipped, values) adds to a list what the script made, in this turn or an `earlier`, among
// some values and the tables near them. Both lists have each object's rank under that object.
// A search that is cut short is undone and made less deep, so that the order of a table's entries does not matter.
static int find_made(lua_State *L) {
    for (int i = FOUND; i <= VALUES; i++) luaL_checktype(L, i, LUA_TTABLE);
    lua_settop(L, VALUES);
    for (lua_pushnil(L); lua_next(L, VALUES); lua_pop(L, 1)) {
        int count = (int)prowl_raw_length(L, FOUND);
        for (int depth = DEEPEST; search(L, VALUES + 2, depth, MOST_ENTRIES) < 0; depth--) {
            for (int i = (int)prowl_raw_length(L, FOUND); i > count; i--) {
                lua_rawgeti(L, FOUND, i);
                lua_pushnil(L);
                if (!lua_isnil(L, -2)) lua_rawset(L, FOUND);
                lua_settop(L, VALUES + 2);
                lua_pushnil(L);
                lua_rawseti(L, FOUND, i);
            }
        }
    }
    return 0;
}

// finder() gives `noting` and `find_made`.
int prowl_sandbox_finder(lua_State *L) {
    lua_settop(L, 0);
    lua_pushlightuserdata(L, prowl_push_scratch(L, sizeof(Blocks), release));
    for (int i = 0; i < 2; i++) {
        lua_pushvalue(L, 2);
        lua_pushvalue(L, 1);
        lua_pushcclosure(L, i == 0 ? noting : find_made, 2);
    }
    return 2;
}
