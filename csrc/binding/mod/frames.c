// Reads and writes the frames of a script's coroutine: its line, and its local variables.
#include "binding/mod/sandbox.h"

#include "base/roster.h"

#include <math.h>
#include <string.h>

enum { MOST_FRAMES = 1000, MOST_SAVED_FRAMES = 200, MOST_UNNAMED = 128 };
enum { MOST_LEVELS = 20000 }; // Lua 5.1 has one for each tail call that it has made

int prowl_innermost_line(lua_State *thread, const char *source) {
    lua_Debug frame;
    for (int level = 0; level < MOST_FRAMES && lua_getstack(thread, level, &frame); level++) {
        lua_getinfo(thread, "Sl", &frame);
        if (frame.currentline > 0 && strcmp(frame.source, source) == 0) return frame.currentline;
    }
    return 0;
}

// line(source, thread) gives that line, or nothing.
int prowl_sandbox_line(lua_State *L) {
    const char *source = luaL_checkstring(L, 1);
    luaL_checktype(L, 2, LUA_TTHREAD);
    int line = prowl_innermost_line(lua_tothread(L, 2), source);
    lua_pushinteger(L, line);
    return line > 0;
}

// Hashes that tell one place where a script waits from another.
typedef struct {
    uint32_t names;       // of the locals in scope, which an edit seldom changes
    uint32_t lines;       // within their functions
    uint32_t spans;       // the lengths of those functions
    uint32_t place;       // lines within their files, and which functions the locals hold
    bool is_opaque;       // the locals do not tell all
    bool shows_arguments; // any value of `...`
    int hidden, unseen;   // frames whose `...` Lua 5.1 does not show
} Site;

static uint32_t mix(uint32_t hash, int number) { return (hash ^ (uint32_t)number) * 16777619U + 1; }

static uint32_t mix_text(uint32_t hash, const char *text) {
    for (int i = 0; text[i] && i < 64; i++) hash = mix(hash, (unsigned char)text[i]);
    return mix(hash, 0);
}

static bool is_loop_state(const char *name) { return strncmp(name, "(for", 4) == 0; }

// Walks a frame's locals. A loop's three hidden ones are saved as Lua 5.1 has them, so that any Lua can read them.
typedef struct {
    lua_State *thread;
    lua_Debug *frame;
    int number;
    int hidden; // which of a loop's three this is, from 1; 0 for a named local
    const char *name;
    int arg; // the number of Lua 5.1's local of that name, or 0
} Local;

#if LUA_VERSION_NUM == 501
// Lua 5.1 writes a function's counts of upvalues and parameters, and whether it has `...`, as its first single bytes.
static int read_counts(lua_State *L, const void *bytes, size_t size, void *context) {
    (void)L;
    uint32_t *counts = (uint32_t *)context;
    if (size == 1) *counts = *counts << 8 | *(const uint8_t *)bytes;
    return *counts >> 24 != 0;
}

// Lua 5.1 alone gives a function with `...` one more local, after its parameters.
static bool is_arg_of_lua(Local *local) {
    if (strcmp(local->name, "arg") != 0) return false;
    uint32_t counts = 1;
    lua_getinfo(local->thread, "f", local->frame);
    lua_dump(local->thread, read_counts, &counts);
    lua_pop(local->thread, 1);
    bool is_luas = counts >> 24 != 0 && (counts & 1) != 0 && (int)(counts >> 8 & 255) + 1 == local->number;
    if (is_luas) local->arg = local->number;
    return is_luas;
}
#else
static bool is_arg_of_lua(const Local *local) { return !local; }
#endif

// Pushes the next local on the thread, if there is one. Temporaries do not count, nor the fourth of a loop in Lua 5.4.
static bool push_local(Local *local) {
    lua_State *thread = local->thread;
    while (lua_checkstack(thread, 4) && (local->name = lua_getlocal(thread, local->frame, ++local->number)) != NULL) {
        local->hidden = is_loop_state(local->name) ? local->hidden + 1 : 0;
        bool is_named = local->name[0] != '(';
        if (local->hidden > 0 ? local->hidden <= 3 : is_named && !is_arg_of_lua(local)) return true;
        lua_pop(thread, 1);
        if (local->hidden == 0 && !is_named) break;
    }
    return false;
}

#if LUA_VERSION_NUM >= 504
// A loop over integers keeps the number of turns that are left where others keep their limit.
static bool counts_turns(const Local *local) {
    if (local->hidden != 2) return false;
    lua_getlocal(local->thread, local->frame, local->number - 1);
    bool is_over_integers = lua_isinteger(local->thread, -1);
    lua_pop(local->thread, 1);
    return is_over_integers;
}

static lua_Number neighbour(const Local *local, int offset) {
    lua_getlocal(local->thread, local->frame, local->number + offset);
    lua_Number number = lua_tonumber(local->thread, -1);
    lua_pop(local->thread, 1);
    return number;
}

static void count_to_limit(const Local *local) {
    if (!counts_turns(local)) return;
    lua_Number count = (lua_Number)(lua_Unsigned)lua_tointeger(local->thread, -1);
    lua_pop(local->thread, 1);
    lua_pushnumber(local->thread, count > PROWL_MAX_INTEGER ? neighbour(local, 1) * HUGE_VAL
                                                            : neighbour(local, -1) + count * neighbour(local, 1));
}
#else
static void count_to_limit(const Local *local) { (void)local; }
#endif

enum { THREAD = 1, LOOPS, LEFT_ALONE, SKIPPED, VALUES, FUNCTIONS };

// Pushes a frame's function, unless that is not in Lua or is a key of SKIPPED. Only some Luas keep the frames of
// Prowl's blocking calls.
static bool push_function(lua_State *L, lua_State *thread, lua_Debug *frame) {
    if (!lua_checkstack(thread, 3)) luaL_error(L, "not enough memory");
    lua_getinfo(thread, "Slf", frame);
    lua_xmove(thread, L, 1);
    lua_pushvalue(L, -1);
    lua_rawget(L, SKIPPED);
    bool is_wanted = lua_isnil(L, -1) && lua_isfunction(L, -2) && !lua_iscfunction(L, -2);
    lua_pop(L, is_wanted ? 1 : 2);
    return is_wanted;
}

// The values that have no name: those of `...`, and those of an expression that the wait is part of.
typedef struct {
    int level, number;
    bool is_scalar;
} Unnamed;

typedef struct {
    Unnamed items[MOST_UNNAMED];
    int count;
} UnnamedList;

// Pops the thread's value.
static void add_unnamed(lua_State *thread, UnnamedList *list, int level, int number) {
    if (list->count < MOST_UNNAMED && (number < 0 || !lua_isfunction(thread, -1)))
        list->items[list->count++] = (Unnamed){level, number, lua_type(thread, -1) <= LUA_TSTRING};
    lua_pop(thread, 1);
}

// How many of a frame's last slots are only the call that it is making. Lua 5.4 leaves them there if that has `...`.
static int slots_of_call(lua_State *thread, int level) {
    int slots = 0;
#if LUA_VERSION_NUM >= 504
    lua_Debug callee;
    if (level == 0 || !lua_getstack(thread, level - 1, &callee)) return 0;
    lua_getinfo(thread, "Su", &callee);
    if (!callee.isvararg || callee.what[0] == 'C') return 0;
    for (; lua_getlocal(thread, &callee, -1 - slots); slots++) lua_pop(thread, 1);
    slots += 1 + callee.nparams;
#else
    (void)thread, (void)level;
#endif
    return slots;
}

// `local` has passed the last named one. Where SKIPPED has an item, Lua keeps a slot of its own after each function.
static void list_unnamed(lua_State *L, const Local *local, int level, UnnamedList *list) {
    lua_State *thread = local->thread;
    int last = local->number - 1;
    for (; local->name && lua_getlocal(thread, local->frame, last + 1); last++) lua_pop(thread, 1);
    if (last >= local->number) last -= slots_of_call(thread, level);
    for (int number = local->number; number <= last; number++) {
        lua_getlocal(thread, local->frame, number);
        bool is_followed = lua_isfunction(thread, -1) && prowl_raw_length(L, SKIPPED) > 0;
        add_unnamed(thread, list, level, number);
        number += is_followed;
    }
    for (int number = -1; lua_getlocal(thread, local->frame, number); number--)
        add_unnamed(thread, list, level, number);
}

// Whether the function on top of the stack is a key of LOOPS.
static bool is_next(lua_State *L) {
    lua_pushvalue(L, -1);
    lua_rawget(L, LOOPS);
    bool is_key = !lua_isnil(L, -1);
    lua_pop(L, 1);
    return is_key;
}

// The last four values are those of a loop over `next`: its function, its table, its control and its variable. Puts
// what LOOPS makes of the table and the key in place of the first three. LuaJIT's control may be no key.
static void read_loop(lua_State *L, int count) {
    lua_rawgeti(L, VALUES, count - 3);
    lua_rawget(L, LOOPS);
    lua_rawgeti(L, VALUES, count - 2);
    lua_rawgeti(L, VALUES, count - 1);
    if (lua_islightuserdata(L, -1)) lua_pop(L, 1), lua_rawgeti(L, VALUES, count);
    lua_call(L, 2, 1);
    lua_rawseti(L, VALUES, count - 2);
    for (int at = count - 3; at < count; at += 2) lua_pushvalue(L, LEFT_ALONE), lua_rawseti(L, VALUES, at);
}

// A loop over a closure in C keeps its state out of sight.
static int read_frame(lua_State *L, Local *local, Site *site, int count) {
    lua_State *thread = local->thread;
    bool is_in_next = false, is_after_iterator = false;
    while (push_local(local)) {
        count_to_limit(local);
        lua_xmove(thread, L, 1);
        bool is_state = local->hidden > 0, is_function = lua_isfunction(L, -1);
        site->names = mix_text(site->names, is_state ? "" : local->name);
        if (is_after_iterator && lua_isnil(L, -1)) site->is_opaque = true;
        is_after_iterator = is_state && lua_iscfunction(L, -1);
        is_in_next |= local->hidden == 1 && is_function && is_next(L);
        if (is_function && !is_next(L)) {
            lua_Debug about;
            lua_pushvalue(L, -1);
            lua_getinfo(L, ">S", &about);
            site->place = mix(site->place, about.linedefined);
        }
        lua_rawseti(L, VALUES, ++count);
        if (is_in_next && !is_state) read_loop(L, count);
        is_in_next &= is_state;
    }
    return count;
}

static lua_State *read_thread(lua_State *L) {
    luaL_checktype(L, THREAD, LUA_TTHREAD);
    luaL_checktype(L, LOOPS, LUA_TTABLE);
    luaL_checktype(L, SKIPPED, LUA_TTABLE);
    return lua_tothread(L, THREAD);
}

// Pushes the function of the next frame that is to be saved, if the thread is waiting and has one.
static bool push_next_frame(lua_State *L, lua_State *thread, int *level, lua_Debug *frame) {
    while (lua_status(thread) == LUA_YIELD && ++*level < MOST_LEVELS && lua_getstack(thread, *level, frame)) {
        if (push_function(L, thread, frame)) return true;
    }
    return false;
}

// Lua 5.1's `arg` has the values of `...`, unless the function uses that. Then it is nil and they are hidden, and with
// `marks` it is left false, which tells this call from the next.
static void note_arguments(const Local *local, int level, Site *site, UnnamedList *list, bool marks) {
    lua_getlocal(local->thread, local->frame, local->arg);
    if (lua_istable(local->thread, -1)) {
        add_unnamed(local->thread, list, level, local->arg);
        return;
    }
    site->hidden++;
    if (lua_isnil(local->thread, -1)) site->unseen = site->hidden;
    lua_pop(local->thread, 1);
    if (!marks) return;
    lua_pushboolean(local->thread, false);
    lua_setlocal(local->thread, local->frame, local->arg);
}

// locals(thread, loops, left_alone, skipped, values, functions) fills a list with the values of all its locals,
// followed by the number of any unnamed values and those; and optionally adds its functions to another. It gives:
// - how many values that is, and three hashes of its site
// - the fourth hash, or nil where equal sites may yet differ in more than their locals
// - whether it shows any value of `...`, and how many frames hide theirs
// - how many of those frames, from the innermost, may be new since it was last asked for its functions
// A thread that has not started has only its function, and one that has ended has nothing.
int prowl_sandbox_locals(lua_State *L) {
    lua_State *thread = read_thread(L);
    luaL_checktype(L, VALUES, LUA_TTABLE);
    lua_settop(L, FUNCTIONS);
    Site site = {0};
    UnnamedList unnamed;
    unnamed.count = 0;
    lua_Debug frame;
    int count = 0;
    bool lists_functions = lua_istable(L, FUNCTIONS);
    if (lists_functions && lua_status(thread) == 0 && thread != L && lua_gettop(thread) == 1 &&
        lua_checkstack(thread, 1)) {
        lua_pushvalue(thread, 1);
        lua_xmove(thread, L, 1);
        lua_rawseti(L, FUNCTIONS, (int)prowl_raw_length(L, FUNCTIONS) + 1);
        site.place = 1;
    }
    for (int level = -1, frames = 0; frames++ < MOST_SAVED_FRAMES && push_next_frame(L, thread, &level, &frame);) {
        if (lists_functions) lua_rawseti(L, FUNCTIONS, (int)prowl_raw_length(L, FUNCTIONS) + 1);
        lua_settop(L, FUNCTIONS);
        site.lines = mix(site.lines, frame.currentline - frame.linedefined);
        site.spans = mix(site.spans, frame.lastlinedefined - frame.linedefined);
        site.place = mix(site.place, frame.currentline);
        site.is_opaque |= frame.currentline <= 0 || frames == MOST_SAVED_FRAMES;
        Local local = {thread, &frame};
        count = read_frame(L, &local, &site, count);
        list_unnamed(L, &local, level, &unnamed);
        if (local.arg > 0) note_arguments(&local, level, &site, &unnamed, lists_functions);
    }
    for (int i = 0; i < unnamed.count; i++) {
        if (i == 0) lua_pushinteger(L, unnamed.count), lua_rawseti(L, VALUES, ++count);
        lua_getstack(thread, unnamed.items[i].level, &frame);
        lua_getlocal(thread, &frame, unnamed.items[i].number);
        lua_xmove(thread, L, 1);
        lua_rawseti(L, VALUES, ++count);
        site.place = mix(site.place, 0);
        site.shows_arguments |= unnamed.items[i].number < 0;
    }
    lua_pushinteger(L, count);
    prowl_push_integer(L, site.names);
    prowl_push_integer(L, site.lines);
    prowl_push_integer(L, site.spans);
    if (site.is_opaque) {
        lua_pushnil(L);
    } else {
        prowl_push_integer(L, mix(site.place, (int)site.names));
    }
    lua_pushboolean(L, site.shows_arguments);
    lua_pushinteger(L, site.hidden);
    lua_pushinteger(L, site.unseen);
    return 8;
}

// Lua trusts the numbers of a loop, and LuaJIT that a function of its own stays. The present value is on the thread,
// under the new one, which this converts.
static bool fit_to_loop(const Local *local) {
    lua_State *thread = local->thread;
    if (lua_type(thread, -2) != LUA_TNUMBER) return !lua_iscfunction(thread, -2);
    if (lua_type(thread, -1) != LUA_TNUMBER) return false;
    lua_Number number = lua_tonumber(thread, -1); // LuaJIT on ARM has integers, and a loop's three must be alike
#if LUA_VERSION_NUM >= 504
    if (counts_turns(local)) {
        lua_pop(thread, 1);
        lua_Number count = floor((number - neighbour(local, -1)) / neighbour(local, 1));
        lua_pushinteger(thread, count > PROWL_MAX_INTEGER ? LUA_MAXINTEGER : count > 0 ? (lua_Integer)count : 0);
        return true;
    }
#else
    (void)local;
#endif
#if LUA_VERSION_NUM >= 503
    if (lua_isinteger(thread, -2)) return lua_isinteger(thread, -1);
#endif
    lua_pop(thread, 1);
    lua_pushnumber(thread, number);
    return true;
}

// Luas differ in which tables they keep for an expression. So if the counts differ, only the scalars are matched.
// Lua trusts a table that it is filling, so in an expression only a table replaces one.
static void set_unnamed(lua_State *L, lua_State *thread, const UnnamedList *list, int first) {
    lua_rawgeti(L, VALUES, first - 1);
    lua_Integer saved = lua_tointeger(L, -1);
    int surplus = 0;
    for (int i = 0; i < list->count; i++) surplus += list->items[i].is_scalar;
    for (int i = 0; i < saved && i < MOST_UNNAMED; i++, lua_pop(L, 1)) {
        lua_rawgeti(L, VALUES, first + i);
        surplus -= lua_type(L, -1) <= LUA_TSTRING;
    }
    bool is_all = saved == list->count;
    for (int i = 0, at = 0; (is_all || surplus == 0) && i < list->count && at < saved && at < MOST_UNNAMED; i++) {
        const Unnamed *item = &list->items[i];
        if (!is_all && !item->is_scalar) continue;
        do {
            lua_settop(L, VALUES);
            lua_rawgeti(L, VALUES, first + at++);
        } while (!is_all && lua_type(L, -1) > LUA_TSTRING);
        lua_Debug frame;
        lua_getstack(thread, item->level, &frame);
        lua_getlocal(thread, &frame, item->number);
        bool fits = item->number < 0 || !lua_istable(thread, -1) || lua_istable(L, -1);
        lua_pop(thread, 1);
        if (!fits || lua_rawequal(L, -1, LEFT_ALONE)) continue;
        lua_xmove(L, thread, 1);
        lua_setlocal(thread, &frame, item->number);
    }
}

// set_locals(thread, loops, left_alone, skipped, values) undoes `locals`.
int prowl_sandbox_set_locals(lua_State *L) {
    lua_State *thread = read_thread(L);
    luaL_checktype(L, VALUES, LUA_TTABLE);
    lua_settop(L, VALUES);
    lua_Debug frame;
    UnnamedList unnamed;
    int count = unnamed.count = 0;
    Site site = {0};
    for (int level = -1, frames = 0; frames++ < MOST_SAVED_FRAMES && push_next_frame(L, thread, &level, &frame);) {
        lua_pop(L, 1);
        bool is_in_next = false;
        Local local = {thread, &frame};
        while (push_local(&local)) {
            if (local.hidden <= 1) { // LuaJIT does not call Lua's own `next`, and trusts the table to stay
                lua_pushvalue(thread, -1);
                lua_xmove(thread, L, 1);
                is_in_next = local.hidden == 1 && lua_iscfunction(L, -1) && is_next(L);
                lua_pop(L, 1);
            }
            lua_rawgeti(L, VALUES, ++count);
            bool is_wanted = !is_in_next && !lua_rawequal(L, -1, LEFT_ALONE);
            lua_xmove(L, thread, 1);
            if (is_wanted && (local.hidden == 0 || fit_to_loop(&local))) {
                lua_setlocal(thread, &frame, local.number);
            } else {
                lua_pop(thread, 1);
            }
            lua_pop(thread, 1);
        }
        list_unnamed(L, &local, level, &unnamed);
        if (local.arg > 0) note_arguments(&local, level, &site, &unnamed, false);
    }
    set_unnamed(L, thread, &unnamed, count + 2);
    return 0;
}
