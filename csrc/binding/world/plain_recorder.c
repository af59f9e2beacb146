#include "binding/world/plain_recorder.h"

#include <string.h>

static void release(ProwlRecorder *recorder) {
    prowl_encoder_free(&recorder->encoder);
    prowl_free(recorder->records.data);
    recorder->records = (ProwlWriter){0};
    prowl_addresses_free(&recorder->node_numbers);
    prowl_array_free(&recorder->nodes);
    prowl_array_free(&recorder->forms);
    prowl_array_free(&recorder->firsts);
}

static int collect(lua_State *L) {
    release((ProwlRecorder *)lua_touserdata(L, 1));
    return 0;
}

static bool flag_of(lua_State *L, int table, const char *name) {
    lua_getfield(L, table, name);
    bool is_set = lua_toboolean(L, -1);
    lua_pop(L, 1);
    return is_set;
}

// form(names, firsts, children, save, kind) gives the number of a new form.
static int add_form(lua_State *L) {
    enum { NAMES = 1, FIRSTS, CHILDREN, SAVE, KIND };
    luaL_checktype(L, NAMES, LUA_TTABLE);
    luaL_checktype(L, FIRSTS, LUA_TTABLE);
    luaL_checktype(L, KIND, LUA_TTABLE);
    ProwlRecordForm form = {0, (int32_t)prowl_raw_length(L, NAMES), (int32_t)luaL_checkinteger(L, CHILDREN)};
    luaL_argcheck(L, form.fields >= 0 && form.fields <= MOST_FIELDS, NAMES, "too many fields");
    form.has_more = lua_isfunction(L, SAVE);
    form.writes_more = flag_of(L, KIND, "has_own_children");
    form.has_more_when_idle = form.writes_more || flag_of(L, KIND, "prepare");
    ProwlRecorder *recorder = (ProwlRecorder *)lua_touserdata(L, UPVALUE(RECORDER));
    form.firsts = recorder->firsts.count;
    for (int32_t i = 1; i <= form.fields; i++) {
        lua_rawgeti(L, NAMES, i);
        lua_rawget(L, FIRSTS);
        ProwlFirstValue first = {lua_type(L, -1), lua_isboolean(L, -1) ? lua_toboolean(L, -1) : lua_tonumber(L, -1)};
        if (first.type == LUA_TSTRING) first.text = lua_tostring(L, -1);
        need_memory(L, prowl_array_push(&recorder->firsts, first));
        lua_pop(L, 1);
    }
    lua_pushvalue(L, NAMES);
    lua_rawseti(L, UPVALUE(FORMS), -recorder->forms.count - 1);
    lua_pushvalue(L, SAVE);
    lua_rawseti(L, UPVALUE(FORMS), recorder->forms.count + 1);
    need_memory(L, prowl_array_push(&recorder->forms, form));
    lua_pushinteger(L, recorder->forms.count);
    return 1;
}

// write(root) adds a table to the row of plain values. It gives its number, the last number so far, and whether
// anything has been left out. The first root is the memories.
static int put_root(lua_State *L) {
    luaL_checktype(L, 1, LUA_TTABLE);
    ProwlRecorder *recorder = enter(L);
    lua_pushinteger(L, prowl_encode_root(&recorder->encoder, 1));
    lua_pushinteger(L, recorder->encoder.written);
    lua_pushboolean(L, recorder->encoder.has_left_out);
    if (recorder->memories == 0) recorder->memories = recorder->encoder.written;
    recorder->calls--;
    return 3;
}

static int in_memory(lua_State *L) {
    lua_pushboolean(L,
                    lua_istable(L, 1) && number_in_memory(L, (ProwlRecorder *)lua_touserdata(L, UPVALUE(RECORDER)), 1));
    return 1;
}

// finish() gives the row of plain values, and the records.
static int finish(lua_State *L) {
    ProwlRecorder *recorder = enter(L);
    const ProwlWriter *writers[] = {&recorder->encoder.writer, &recorder->records};
    luaL_argcheck(L, recorder->calls == 1, 1, "the recorder is in use");
    for (int i = 0; i < 2; i++) {
        need_memory(L, !writers[i]->failed);
        lua_pushlstring(L, writers[i]->size > 0 ? (const char *)writers[i]->data : "", writers[i]->size);
    }
    release(recorder);
    return 2;
}

// recorder(describe, saving, tables) gives a table of functions. `tables` is about how many it will meet.
int prowl_plain_recorder(lua_State *L) {
    static const char *const KEYS[] = {"node", "status", "active", "detail", "stirs", "due", "owed"};
    static const luaL_Reg FUNCTIONS[] = {
        {"form", add_form},  {"npcs", prowl_record_npcs}, {"script", prowl_record_script},
        {"write", put_root}, {"in_memory", in_memory},    {"finish", finish}};
    luaL_checktype(L, 2, LUA_TTABLE);
    int tables = (int)prowl_read_integer(L, 3, "tables", 0, 1 << 24);
    lua_settop(L, 2);
    luaL_checkstack(L, 2 * UPVALUES + 4, "upvalues");
    ProwlRecorder *recorder = (ProwlRecorder *)lua_newuserdata(L, sizeof *recorder);
    memset(recorder, 0, sizeof *recorder);
    recorder->encoder.anchored = UPVALUE(ANCHORED);
    recorder->encoder.keeps_floats = true;
    lua_createtable(L, 0, 1);
    lua_pushcfunction(L, collect);
    lua_setfield(L, -2, "__gc");
    lua_setmetatable(L, -2);
    need_memory(L, prowl_addresses_reserve(&recorder->encoder.anchors, (size_t)tables));
    lua_createtable(L, tables, 1);
    lua_pushvalue(L, 1);
    lua_rawseti(L, -2, 0);
    lua_pushvalue(L, 2);
    lua_newtable(L);
    for (int i = 0; i < PROWL_COUNT(KEYS); i++) lua_pushstring(L, KEYS[i]);
    lua_newtable(L);
    for (int i = 0; i < PROWL_COUNT(FUNCTIONS); i++) {
        for (int upvalue = 1; upvalue <= UPVALUES; upvalue++) lua_pushvalue(L, 2 + upvalue);
        lua_pushcclosure(L, FUNCTIONS[i].func, UPVALUES);
        lua_setfield(L, -2, FUNCTIONS[i].name);
    }
    return 1;
}
