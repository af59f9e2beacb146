// Hands libFuzzer's inputs to the Lua target that PROWL_FUZZ names. A Lua error is a finding, as a crash is.
// Time is the processor's, so that a busy machine neither shortens a run nor makes an input look slow.
#define _XOPEN_SOURCE 700 // NOLINT(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp)

#include "prowl/lua.h"

#include <lauxlib.h>
#include <lualib.h>
#include <sanitizer/asan_interface.h>
#include <sanitizer/lsan_interface.h>
#include <signal.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/time.h>
#include <time.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

enum { SECONDS_AN_INPUT = 20, LONGEST_SHARED_STRING = 40, LINE_COUNTERS = 1 << 14, TRACEBACK = 1, TARGET = 2 };

// Lines of Lua count as coverage, for the readers that are written in it.
__attribute__((used, section("__libfuzzer_extra_counters"))) static uint8_t line_counters[LINE_COUNTERS];

__attribute__((no_sanitize("coverage", "address", "undefined"))) static void count_line(lua_State *L, lua_Debug *at) {
    lua_getinfo(L, "S", at);
    size_t place = at->srclen * 7919 + (size_t)at->lastlinedefined * 613 + (size_t)at->currentline * 31;
    line_counters[place % LINE_COUNTERS] = 1;
}

static int add_traceback(lua_State *L) {
    luaL_traceback(L, L, luaL_tolstring(L, 1, NULL), 1);
    return 1;
}

static void call(lua_State *L, int arguments, int results) {
    if (lua_pcall(L, arguments, results, TRACEBACK) == LUA_OK) return;
    (void)fprintf(stderr, "Lua error: %s\n", lua_tostring(L, -1));
    abort();
}

static void give_up(int signal_number) {
    (void)signal_number;
    abort();
}

static lua_State *open_target(void) {
    lua_State *L = luaL_newstate();
    luaL_openlibs(L);
    luaL_requiref(L, "prowl_core", luaopen_prowl_core, 0);
    luaL_requiref(L, "prowl_import", luaopen_prowl_import, 0);
    lua_settop(L, 0);
    lua_pushcfunction(L, add_traceback);
    luaL_loadstring(L, "package.path = 'lua/?.lua;./?.lua'\n"
                       "return require('spec.fuzz.targets.' .. assert(os.getenv 'PROWL_FUZZ', 'set PROWL_FUZZ'))");
    call(L, 0, 1);
    lua_getfield(L, TARGET, "reads_in_lua");
    if (lua_toboolean(L, -1)) lua_sethook(L, count_line, LUA_MASKLINE, 0);
    (void)signal(SIGPROF, give_up);
    return L;
}

// Leaks are sought once, since a collector frees long after the input that allocated.
static void stop_when_due(void) {
    const char *seconds = getenv("PROWL_FUZZ_SECONDS");
    if (!seconds || (double)clock() / CLOCKS_PER_SEC < strtod(seconds, NULL)) return;
    if (__lsan_do_recoverable_leak_check()) abort();
    (void)raise(SIGUSR1);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    static lua_State *L;
    if (!L) L = open_target();
    lua_settop(L, TARGET);
    lua_pushlstring(L, (const char *)data, size);
    lua_getfield(L, TARGET, "run");
    lua_pushvalue(L, -2);
    // The NUL that Lua puts after a string would hide a read of one byte too many.
    const char *end = lua_tostring(L, -1) + size;
    if (size > LONGEST_SHARED_STRING) ASAN_POISON_MEMORY_REGION(end, 1);
    setitimer(ITIMER_PROF, &(struct itimerval){.it_value = {SECONDS_AN_INPUT, 0}}, NULL);
    call(L, 1, 0);
    setitimer(ITIMER_PROF, &(struct itimerval){0}, NULL);
    ASAN_UNPOISON_MEMORY_REGION(end, 1);
    stop_when_due();
    return 0;
}
