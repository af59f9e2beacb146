// A walk over a thousand NPCs spends half its time waiting for their tables to come from memory, one after another.
// Asking for those of several NPCs together, a level at a time, overlaps the waits.
#include "binding/world/plain.h"

enum { MOST_TABLES = 256, MOST_BYTES = 4096, CACHE_LINE = 64 };

// Lua does not tell where a table's items and fields are, so this looks where 64-bit Luas keep their addresses. What it
// finds is never read, only prefetched, so on a Lua that differs a save is merely slower.
void prowl_prefetch_contents(const void *table) {
    const uint8_t *header = (const uint8_t *)table;
    if (LUA_VERSION_NUM > 504 || (uint64_t)(uintptr_t)header >> 32 == 0)
        return; // the header may be shorter than 56 bytes
    uintptr_t words[7];
    memcpy(words, header, sizeof words);
    bool is_5_1 = LUA_VERSION_NUM == 501 && header[8] == LUA_TTABLE, is_jit = LUA_VERSION_NUM == 501 && !is_5_1;
    uintptr_t items = words[is_5_1 ? 3 : 2], fields = words[is_5_1 ? 4 : is_jit ? 5 : 3];
    uint64_t count = is_jit ? ((uint64_t)words[6] >> 32) + 1 : (uint64_t)1 << (header[11] & 31);
    uint64_t bytes = count * (is_5_1 ? 40 : 24);
    // NOLINTBEGIN(performance-no-int-to-ptr)
    __builtin_prefetch((const void *)items);
    __builtin_prefetch((const void *)(items + CACHE_LINE / 2));
    for (uintptr_t at = 0; at < bytes + CACHE_LINE / 2 && at < MOST_BYTES; at += CACHE_LINE)
        __builtin_prefetch((const void *)(fields + at));
    // NOLINTEND(performance-no-int-to-ptr)
    __asm__ volatile(""); // or GCC may drop the calls, as having no effect
}

typedef struct {
    const void *addresses[MOST_TABLES]; // of the tables on the stack above the arguments
    int count;
} Tables;

// Adds the value on top of the stack if it is a table, and otherwise pops it.
static bool add_table(lua_State *L, Tables *tables) {
    if (tables->count == MOST_TABLES || !lua_istable(L, -1)) {
        lua_pop(L, 1);
        return false;
    }
    const char *header = (const char *)(tables->addresses[tables->count++] = lua_topointer(L, -1));
    __builtin_prefetch(header);
    __builtin_prefetch(header + CACHE_LINE / 2);
    return true;
}

// prefetch(list, first, last, ...) asks for those tables of a list, the tables that they have under some keys, and the
// tables that are items of those, however deep.
int prowl_plain_prefetch(lua_State *L) {
    enum { LIST = 1, FIRST, LAST, KEYS };
    luaL_checktype(L, LIST, LUA_TTABLE);
    int first = (int)luaL_checkinteger(L, FIRST), last = (int)luaL_checkinteger(L, LAST), base = lua_gettop(L);
    luaL_checkstack(L, MOST_TABLES + 2, "tables");
    Tables tables;
    tables.count = 0;
    for (int i = first; i <= last && i < INT32_MAX && (lua_rawgeti(L, LIST, i), add_table(L, &tables));) i++;
    for (int from = 0, to = tables.count; from < to; from = to, to = tables.count) {
        for (int i = from; i < to; i++) prowl_prefetch_contents(tables.addresses[i]);
        for (int table = base + 1 + from; table <= base + to; table++) {
            for (int key = KEYS; from == 0 && key <= base; key++) {
                lua_pushvalue(L, key);
                lua_rawget(L, table);
                add_table(L, &tables);
            }
            for (int item = 1; from > 0 && (lua_rawgeti(L, table, item), add_table(L, &tables));) item++;
        }
    }
    return 0;
}
