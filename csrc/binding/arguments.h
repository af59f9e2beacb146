// Reading arguments and options. Misuse raises at the caller's line, naming the function, the argument and the remedy.
// Readers take an absolute stack index, where 0 stands for a value that was left out or nil.
// Reading a point can run Lua code, so a function reads all its arguments before it looks at the object it acts on.
#ifndef PROWL_BINDING_ARGUMENTS_H
#define PROWL_BINDING_ARGUMENTS_H

#include "base/array.h"
#include "base/error.h"
#include "binding/compat.h"

// Raises "file:line: zone:find_path: message". The name is the running function's first upvalue.
PROWL_NORETURN void prowl_raise(lua_State *L, const char *format, ...) PROWL_PRINTF(2);
// Raises "'name' must be <wanted>, got <what is at index>".
PROWL_NORETURN void prowl_raise_wrong(lua_State *L, int index, const char *name, const char *wanted);

// A cursor over a call's arguments, needed because a point takes one place or several.
typedef struct {
    lua_State *L;
    int next, last;
} ProwlArguments;

// `first` is 2 in a method and 1 in a function.
static inline ProwlArguments prowl_arguments(lua_State *L, int first) {
    return (ProwlArguments){L, first, lua_gettop(L)};
}

// Consumes one argument and gives its index, or 0.
static inline int prowl_next(ProwlArguments *arguments) {
    int index = arguments->next++;
    return index <= arguments->last && !lua_isnil(arguments->L, index) ? index : 0;
}

void prowl_refuse_surplus(const ProwlArguments *arguments);

// Raises if anything but nil is left.
static inline void prowl_end_arguments(const ProwlArguments *arguments) {
    if (arguments->next <= arguments->last) prowl_refuse_surplus(arguments);
}

// For a method that takes nothing.
static inline void prowl_no_arguments(lua_State *L) {
    ProwlArguments arguments = prowl_arguments(L, 2);
    prowl_end_arguments(&arguments);
}

// Finite means within PROWL_MAX_COORDINATE.
typedef enum { PROWL_FINITE, PROWL_NOT_NEGATIVE, PROWL_POSITIVE, PROWL_NOT_NEGATIVE_OR_HUGE } ProwlRange;

double prowl_read_number(lua_State *L, int index, const char *name, ProwlRange range);
int64_t prowl_read_integer(lua_State *L, int index, const char *name, int64_t least, int64_t most);
bool prowl_read_boolean(lua_State *L, int index, const char *name);
// `size` may be NULL, and then a string that holds a zero byte is refused.
const char *prowl_read_string(lua_State *L, int index, const char *name, size_t *size);
// The position of the string in `choices`, which ends in NULL.
int prowl_read_choice(lua_State *L, int index, const char *name, const char *const *choices);
// Checks for a table, and gives its length.
int32_t prowl_read_list(lua_State *L, int index, const char *name);
// A Defold hash is a text id: this, then its digits. The registry has the hash itself under that text.
#define PROWL_HASH_PREFIX "prowl.hash:"
// A zeroed id where it is left out. Its text lasts while the value stays on the stack.
ProwlId prowl_read_id(lua_State *L, int index, const char *name);

static inline double prowl_number_or(lua_State *L, int index, const char *name, ProwlRange range, double fallback) {
    return index ? prowl_read_number(L, index, name, range) : fallback;
}

static inline bool prowl_boolean_or(lua_State *L, int index, const char *name, bool fallback) {
    return index ? prowl_read_boolean(L, index, name) : fallback;
}

// Pushes the values of an option table, which may be left out, and sets `found[i]` to the index of `keys[i]`, or 0.
// `keys` ends in NULL. Any other key raises.
void prowl_read_options(lua_State *L, int index, const char *name, const char *const *keys, int *found);

// Call this before anything that can call a metamethod or a method. It may push any number of nils.
// LuaJIT limits only its own stack, so a callback that calls Prowl without end would overflow the C stack first.
static inline void prowl_guard_recursion(lua_State *L) {
#if LUA_VERSION_NUM == 501
    enum { USUAL_DEPTH = 64, BALLAST = 1024, ROOM = 64 };
    lua_Debug frame;
    if (!lua_getstack(L, USUAL_DEPTH, &frame)) return;
    luaL_checkstack(L, BALLAST + ROOM, "callbacks are nested too deeply");
    lua_settop(L, lua_gettop(L) + BALLAST);
#else
    (void)L;
#endif
}

// A point as one value: an array, anything with x, y and z fields, or anything that has a position.
ProwlPoint prowl_read_point(lua_State *L, int index, const char *name, ProwlFrame frame);
// A point as loose numbers or as one value.
ProwlPoint prowl_next_point(ProwlArguments *arguments, const char *name, ProwlFrame frame);

typedef PROWL_ARRAY(ProwlPoint) ProwlPoints;

// A list of points, or one point. Pushes scratch that owns them; prowl_array_free releases them early.
ProwlPoints *prowl_read_goals(lua_State *L, int index, ProwlFrame frame);
// The one argument of a job's `step`: a count of at least 1, or math.huge.
int64_t prowl_read_budget(lua_State *L);

#endif
