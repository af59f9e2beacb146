// A Lua interpreter with Prowl linked in, whose allocations fail on demand. The linker sends Prowl's calls of malloc
// here, and cJSON and Lua are given allocators. The script gets the table of functions below, and its one argument.
#include "prowl/lua.h"

#include <cjson/cJSON.h>
#include <errno.h>
#include <lauxlib.h>
#include <lualib.h>
#include <malloc.h>
#include <stdatomic.h>
#include <stdbool.h>

// NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp): the linker chooses these names
void *__real_malloc(size_t size), *__wrap_malloc(size_t size);
void *__real_calloc(size_t count, size_t size), *__wrap_calloc(size_t count, size_t size);
void *__real_realloc(void *memory, size_t size), *__wrap_realloc(void *memory, size_t size);
void __real_free(void *memory), __wrap_free(void *memory);

typedef enum { C_ONCE, C_FOR_GOOD, LUA_FOR_GOOD, NEVER } Failure;

static _Atomic Failure failure = NEVER;
static atomic_long granted_before_failing, refusals, blocks, bytes;

static bool is_refused(bool for_lua) {
    Failure now = failure;
    if (now == NEVER || for_lua != (now == LUA_FOR_GOOD)) return false;
    long left = granted_before_failing--;
    bool refused = now == C_ONCE ? left == 0 : left <= 0;
    refusals += refused;
    if (refused) errno = ENOMEM; // as malloc does
    return refused;
}

static void *counted(void *memory) {
    blocks += memory != NULL;
    bytes += (long)malloc_usable_size(memory);
    return memory;
}

void *__wrap_malloc(size_t size) { return is_refused(false) ? NULL : counted(__real_malloc(size)); }

void *__wrap_calloc(size_t count, size_t size) {
    return is_refused(false) ? NULL : counted(__real_calloc(count, size));
}

void *__wrap_realloc(void *memory, size_t size) {
    if (!memory) return __wrap_malloc(size);
    long old_size = (long)malloc_usable_size(memory);
    void *moved = is_refused(false) ? NULL : __real_realloc(memory, size);
    if (moved) bytes += (long)malloc_usable_size(moved) - old_size;
    return moved;
}

void __wrap_free(void *memory) {
    blocks -= memory != NULL;
    bytes -= (long)malloc_usable_size(memory);
    __real_free(memory);
}
// NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp)

typedef struct {
    lua_Alloc allocate;
    void *context;
} Allocator;

// Lua counts on shrinking never to fail.
static void *allocate_for_lua(void *context, void *memory, size_t old_size, size_t size) {
    const Allocator *own = context;
    if (size > (memory ? old_size : 0) && is_refused(true)) return NULL;
    return own->allocate(own->context, memory, old_size, size);
}

// attempt(failure, granted, work, subject) gives whether anything was refused, and then what pcall would.
static int attempt(lua_State *L) {
    static const char *const FAILURES[] = {"once", "for good", "lua", NULL};
    Failure chosen = (Failure)luaL_checkoption(L, 1, NULL, FAILURES);
    granted_before_failing = (long)luaL_checkinteger(L, 2);
    lua_settop(L, 4);
    refusals = 0;
    failure = chosen;
    int status = lua_pcall(L, 1, 2, 0);
    failure = NEVER;
    lua_pushboolean(L, refusals > 0);
    lua_replace(L, 1);
    lua_pushboolean(L, status == 0);
    lua_replace(L, 2);
    return lua_gettop(L);
}

// The blocks that Prowl and cJSON hold, and their bytes.
static int held(lua_State *L) {
    lua_pushinteger(L, blocks);
    lua_pushinteger(L, bytes);
    return 2;
}

static void set_function(lua_State *L, const char *name, lua_CFunction function) {
    lua_pushcfunction(L, function);
    lua_setfield(L, -2, name);
}

int main(int count, char **arguments) {
    if (count != 3) return 2;
    cJSON_InitHooks(&(cJSON_Hooks){__wrap_malloc, __wrap_free});
    lua_State *L = luaL_newstate();
    Allocator own = {0};
    own.allocate = lua_getallocf(L, &own.context);
    lua_setallocf(L, allocate_for_lua, &own);
    luaL_openlibs(L);
    lua_getglobal(L, "package");
    lua_getfield(L, -1, "preload");
    set_function(L, "prowl_core", luaopen_prowl_core);
    set_function(L, "prowl_import", luaopen_prowl_import);
    int status = luaL_loadfile(L, arguments[1]);
    if (status == 0) {
        lua_newtable(L);
        set_function(L, "attempt", attempt);
        set_function(L, "held", held);
        lua_pushstring(L, arguments[2]);
        status = lua_pcall(L, 2, 0, 0);
    }
    if (status != 0) (void)fprintf(stderr, "%s\n", lua_tostring(L, -1));
    lua_setallocf(L, own.allocate, own.context);
    lua_close(L);
    if (blocks != 0) (void)fprintf(stderr, "%ld blocks outlive the Lua state\n", (long)blocks);
    return status != 0 || blocks != 0;
}
