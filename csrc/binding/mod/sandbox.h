// What the sandbox's files share. These functions serve lua/prowl/ and are no part of the public interface.
#ifndef PROWL_BINDING_MOD_SANDBOX_H
#define PROWL_BINDING_MOD_SANDBOX_H

#include "binding/compat.h"
#include "binding/mod/addresses.h"

#include <time.h>

typedef struct {
    double instructions, bytes, seconds;
} ProwlModBudget;

// What a mod may spend, and has. One serves all the NPCs that run the mod, and is refilled for each one's turn.
typedef struct {
    ProwlModBudget full, left;
    double allocated, seconds; // since it was refilled
    const char *exceeded;      // the name of the budget that ran out
    double lap_at;
    clock_t processor_at;
    bool is_timing;        // the turn has gone on long enough to be worth the processor's clock, which is slow to read
    ProwlAddresses blocks; // the size of each large block that the mod has allocated; some have since been freed
} ProwlMeter;

ProwlMeter *prowl_read_meter(lua_State *L, int index);

// Counts native work as instructions of the mod that is running, if any. `in_all` is what the present call has done so
// far. Once the mod has none left, this raises if that is long.
void prowl_sandbox_charge(lua_State *L, double instructions, double in_all);

// The innermost line of that source on a thread's stack, or 0.
int prowl_innermost_line(lua_State *thread, const char *source);

// Shows the replay of a script each value that it comes to hold, before it can act on it.
typedef struct {
    int meet;              // a reference in the registry
    int pauses;            // calls under way that are not watched
    ProwlAddresses states; // of each table, function and userdata
} ProwlReplayWatch;

// Call this for each block allocated, and before each instruction. The first is false when memory runs out.
bool prowl_watch_allocation(ProwlReplayWatch *watch, const void *block);
void prowl_watch_instruction(lua_State *L, ProwlReplayWatch *watch, lua_Debug *frame);

// Clears what a call has left above the top of the stack, which a later frame would seem to hold.
static inline void prowl_clear_above(lua_State *L) {
    enum { SLOTS = 96 };
    int top = lua_gettop(L);
    if (lua_checkstack(L, SLOTS)) lua_settop(L, top + SLOTS);
    lua_settop(L, top);
}

int prowl_sandbox_find(lua_State *L);
int prowl_sandbox_measure(lua_State *L);
int prowl_sandbox_finder(lua_State *L);
int prowl_sandbox_reach(lua_State *L);
int prowl_sandbox_table(lua_State *L);
int prowl_sandbox_copy(lua_State *L);
int prowl_sandbox_same(lua_State *L);
int prowl_sandbox_inner_keys(lua_State *L);
int prowl_sandbox_path_to_list(lua_State *L);
int prowl_sandbox_path_from_list(lua_State *L);
int prowl_sandbox_line(lua_State *L);
int prowl_sandbox_locals(lua_State *L);
int prowl_sandbox_set_locals(lua_State *L);

#endif
