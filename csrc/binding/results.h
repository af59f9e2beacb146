// Handing results to Lua. Each function that pushes gives the number of values pushed.
#ifndef PROWL_BINDING_RESULTS_H
#define PROWL_BINDING_RESULTS_H

#include "binding/compat.h"
#include "prowl/types.h"

static inline int prowl_push_point(lua_State *L, ProwlFrame frame, ProwlPoint point) {
    double coordinates[3];
    prowl_point_to_coordinates(frame, point, coordinates);
    int dimensions = prowl_frame_dimensions(frame);
    for (int axis = 0; axis < dimensions; axis++) lua_pushnumber(L, coordinates[axis]);
    return dimensions;
}

// Any status but PROWL_OK, by the rule for errors: misuse and lack of memory raise, bad data gives nil and the
// message, and a question with no answer gives nil and the reason. `error` may be NULL where there is no message.
int prowl_push_failure(lua_State *L, ProwlStatus status, const ProwlError *error);

void prowl_push_id(lua_State *L, ProwlId id);
// Replaces the text on top of the stack by the Defold hash that it stands for, if it does.
void prowl_text_to_id(lua_State *L);

// A list being filled: the table that the caller passed, or a new one.
// Storing can run a finalizer, and so any Lua code: look at the source afresh for each item.
typedef struct {
    lua_State *L;
    int index;
    int count;
} ProwlList;

// Pushes the table. `index` is the optional argument, or 0.
ProwlList prowl_begin_list(lua_State *L, int index);
// Pops a value into the list.
static inline void prowl_append(ProwlList *list) { lua_rawseti(list->L, list->index, ++list->count); }
// Appends the coordinates, one number each.
void prowl_append_point(ProwlList *list, ProwlFrame frame, ProwlPoint point);
// Clears the table past the end, and leaves it on top of the stack.
int prowl_end_list(ProwlList *list);

// Pushes a zeroed block that is handed to `release` when it is collected, so that a raise leaks nothing.
// Call `release` yourself once done, to free the memory early; it must leave the block safe to release again.
void *prowl_push_scratch(lua_State *L, size_t size, void (*release)(void *block));

// Scratch for an encoder to fill. prowl_push_encoded then pushes the string and frees the bytes.
// A part of a world's save goes to Lua as the scratch itself, which has a length: as strings, the parts would double
// what the collector has to work off.
ProwlBytes *prowl_push_scratch_bytes(lua_State *L);
ProwlBytes *prowl_to_scratch_bytes(lua_State *L, int index); // NULL if it is anything else
int prowl_push_encoded(lua_State *L, ProwlBytes *bytes);

// What a `stats` method gives: a table from each of `names`, which ends in NULL, to { count =, seconds = }.
// Pass a copy of the phases, since making the table may run a finalizer.
int prowl_push_stats(lua_State *L, const char *const *names, const ProwlPhase *phases);

#endif
