// Looks into a mod from outside: how much memory it keeps, and where it stopped. Nothing here runs its code.
#include "binding/mod/sandbox.h"

#include <stdbool.h>
#include <string.h>

// Sizes are typical of the three Luas, and the same on all, so that a mod fares alike on each.
enum { OBJECT_BYTES = 48, ENTRY_BYTES = 24, MOST_FRAMES = 1000 };
enum { SOURCE = 1, LIMIT, QUEUE, SEEN };

typedef struct {
    lua_State *L;
    const char *source;
    int queued;
    double bytes;
} Survey;

// Pops a value, and counts it if it is new.
static void meet(Survey *survey) {
    lua_State *L = survey->L;
    int type = lua_type(L, -1);
    size_t length = 0;
    const void *address = NULL;
    if (type == LUA_TSTRING) address = lua_tolstring(L, -1, &length); // equal long strings may be separate copies
    if (type == LUA_TTABLE || type == LUA_TFUNCTION || type == LUA_TTHREAD) address = lua_topointer(L, -1);
    bool is_new = false;
    if (address) {
        lua_pushnumber(L, (lua_Number)(uintptr_t)address);
        lua_rawget(L, SEEN);
        is_new = lua_isnil(L, -1);
        lua_pop(L, 1);
    }
    if (is_new) {
        lua_pushnumber(L, (lua_Number)(uintptr_t)address);
        lua_pushboolean(L, true);
        lua_rawset(L, SEEN);
        survey->bytes += OBJECT_BYTES + (double)length;
    }
    if (is_new && type != LUA_TSTRING) {
        lua_rawseti(L, QUEUE, ++survey->queued);
    } else {
        lua_pop(L, 1);
    }
}

// A mod cannot set a metatable, so a table that has one is the host's. It shows what it holds for the mod as `held`.
static void survey_table(Survey *survey, int table) {
    lua_State *L = survey->L;
    if (lua_getmetatable(L, table)) {
        lua_pushliteral(L, "held");
        lua_rawget(L, -2);
        if (lua_isnil(L, -1)) return;
        meet(survey);
    }
    lua_pushnil(L);
    while (lua_next(L, table)) {
        survey->bytes += ENTRY_BYTES;
        meet(survey);
        lua_pushvalue(L, -1);
        meet(survey);
    }
}

// Of a host's function only the strings count, such as the text that an iterator from gmatch keeps.
static void survey_function(Survey *survey, int function) {
    lua_State *L = survey->L;
    lua_Debug about;
    lua_pushvalue(L, function);
    lua_getinfo(L, ">S", &about);
    bool is_mods = strcmp(about.source, survey->source) == 0;
    for (int upvalue = 1; lua_getupvalue(L, function, upvalue); upvalue++) {
        survey->bytes += ENTRY_BYTES;
        if (is_mods || lua_type(L, -1) == LUA_TSTRING) meet(survey);
        lua_settop(L, function);
    }
}

static void survey_locals(Survey *survey, lua_State *thread, lua_Debug *frame, int step) {
    for (int local = step; lua_checkstack(thread, 2) && lua_getlocal(thread, frame, local); local += step) {
        survey->bytes += ENTRY_BYTES;
        lua_xmove(thread, survey->L, 1);
        meet(survey);
    }
}

static void survey_thread(Survey *survey, lua_State *thread) {
    lua_Debug frame;
    if (lua_status(thread) != LUA_YIELD) return;
    for (int level = 0; level < MOST_FRAMES && lua_getstack(thread, level, &frame); level++) {
        if (!lua_checkstack(thread, 2)) return;
        lua_getinfo(thread, "Sf", &frame);
        lua_xmove(thread, survey->L, 1);
        meet(survey);
        if (strcmp(frame.source, survey->source) != 0) continue;
        survey_locals(survey, thread, &frame, 1);
        survey_locals(survey, thread, &frame, -1); // the values of ..., which Lua 5.1 does not show
    }
}

// measure(source, limit, root) estimates the bytes that a mod can reach from `root`, and gives up past `limit`.
int prowl_sandbox_measure(lua_State *L) {
    Survey survey = {.L = L, .source = luaL_checkstring(L, SOURCE)};
    double limit = luaL_checknumber(L, LIMIT);
    lua_settop(L, 3);
    lua_newtable(L);
    lua_insert(L, QUEUE);
    lua_newtable(L);
    lua_insert(L, SEEN);
    meet(&survey);
    for (int next = 1; next <= survey.queued && survey.bytes <= limit; next++) {
        lua_settop(L, SEEN);
        lua_rawgeti(L, QUEUE, next);
        if (lua_istable(L, SEEN + 1)) survey_table(&survey, SEEN + 1);
        if (lua_isfunction(L, SEEN + 1)) survey_function(&survey, SEEN + 1);
        if (lua_isthread(L, SEEN + 1)) survey_thread(&survey, lua_tothread(L, SEEN + 1));
    }
    lua_pushnumber(L, survey.bytes);
    return 1;
}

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
