#include "binding/results.h"

#include "binding/arguments.h"

#include <string.h>

int prowl_push_failure(lua_State *L, ProwlStatus status, const ProwlError *error) {
    PROWL_ASSERT(status != PROWL_OK);
    if (status == PROWL_OUT_OF_MEMORY) prowl_raise(L, "not enough memory");
    bool described = error && (status == PROWL_BAD_ARGUMENT || status == PROWL_BAD_DATA);
    const char *text = described ? error->message : prowl_status_name(status);
    if (status == PROWL_BAD_ARGUMENT) prowl_raise(L, "%s", text);
    lua_pushnil(L);
    lua_pushstring(L, text);
    return 2;
}

void prowl_text_to_id(lua_State *L) {
    const char *text = lua_tostring(L, -1);
    if (!text || strncmp(text, PROWL_HASH_PREFIX, sizeof PROWL_HASH_PREFIX - 1) != 0) return;
    lua_pushvalue(L, -1);
    lua_rawget(L, LUA_REGISTRYINDEX);
    lua_remove(L, lua_isnil(L, -1) ? -1 : -2);
}

void prowl_push_id(lua_State *L, ProwlId id) {
    if (id.kind == PROWL_ID_TEXT) {
        lua_pushstring(L, id.text);
        prowl_text_to_id(L);
    } else {
        prowl_push_integer(L, id.number);
    }
}

ProwlList prowl_begin_list(lua_State *L, int index) {
    if (!index) {
        lua_newtable(L);
    } else if (lua_istable(L, index)) {
        lua_pushvalue(L, index);
    } else {
        prowl_raise_wrong(L, index, "list", "a table to fill");
    }
    return (ProwlList){L, lua_gettop(L), 0};
}

void prowl_append_point(ProwlList *list, ProwlFrame frame, ProwlPoint point) {
    double coordinates[3];
    prowl_point_to_coordinates(frame, point, coordinates);
    for (int axis = 0; axis < prowl_frame_dimensions(frame); axis++) {
        lua_pushnumber(list->L, coordinates[axis]);
        prowl_append(list);
    }
}

int prowl_end_list(ProwlList *list) {
    lua_State *L = list->L;
    PROWL_ASSERT(lua_istable(L, list->index));
    for (int position = list->count + 1;; position++) {
        lua_rawgeti(L, list->index, position);
        bool ended = lua_isnil(L, -1);
        lua_pop(L, 1);
        if (ended) break;
        lua_pushnil(L);
        lua_rawseti(L, list->index, position);
    }
    lua_settop(L, list->index);
    return 1;
}

typedef struct {
    void (*release)(void *block);
    double block[]; // as aligned as Lua's userdata is
} Scratch;

static int collect_scratch(lua_State *L) {
    Scratch *scratch = (Scratch *)lua_touserdata(L, 1);
    if (scratch->release) scratch->release(scratch->block);
    return 0;
}

void *prowl_push_scratch(lua_State *L, size_t size, void (*release)(void *block)) {
    lua_getfield(L, LUA_REGISTRYINDEX, "prowl.scratch");
    if (lua_isnil(L, -1)) {
        lua_pop(L, 1);
        lua_newtable(L);
        lua_pushcfunction(L, collect_scratch);
        lua_setfield(L, -2, "__gc");
        lua_pushvalue(L, -1);
        lua_setfield(L, LUA_REGISTRYINDEX, "prowl.scratch");
    }
    Scratch *scratch = (Scratch *)lua_newuserdata(L, sizeof *scratch + size);
    memset(scratch->block, 0, size);
    scratch->release = release;
    lua_insert(L, -2);
    lua_setmetatable(L, -2);
    return scratch->block;
}

#define BYTES_TYPE "prowl.bytes"

static int collect_bytes(lua_State *L) {
    prowl_bytes_free((ProwlBytes *)luaL_checkudata(L, 1, BYTES_TYPE));
    return 0;
}

static int count_bytes(lua_State *L) {
    prowl_push_integer(L, (int64_t)((const ProwlBytes *)luaL_checkudata(L, 1, BYTES_TYPE))->size);
    return 1;
}

ProwlBytes *prowl_push_scratch_bytes(lua_State *L) {
    lua_getfield(L, LUA_REGISTRYINDEX, BYTES_TYPE);
    if (lua_isnil(L, -1)) {
        lua_pop(L, 1);
        lua_newtable(L);
        lua_pushcfunction(L, collect_bytes);
        lua_setfield(L, -2, "__gc");
        lua_pushcfunction(L, count_bytes);
        lua_setfield(L, -2, "__len");
        lua_pushvalue(L, -1);
        lua_setfield(L, LUA_REGISTRYINDEX, BYTES_TYPE);
    }
    ProwlBytes *bytes = (ProwlBytes *)lua_newuserdata(L, sizeof *bytes);
    *bytes = (ProwlBytes){NULL, 0};
    lua_insert(L, -2);
    lua_setmetatable(L, -2);
    return bytes;
}

ProwlBytes *prowl_to_scratch_bytes(lua_State *L, int index) {
    ProwlBytes *bytes = (ProwlBytes *)lua_touserdata(L, index);
    if (!bytes || !lua_getmetatable(L, index)) return NULL;
    lua_getfield(L, LUA_REGISTRYINDEX, BYTES_TYPE);
    bool is_bytes = lua_rawequal(L, -1, -2);
    lua_pop(L, 2);
    return is_bytes ? bytes : NULL;
}

int prowl_push_encoded(lua_State *L, ProwlBytes *bytes) {
    lua_pushlstring(L, bytes->size > 0 ? (const char *)bytes->data : "", bytes->size);
    prowl_bytes_free(bytes);
    return 1;
}

int prowl_push_stats(lua_State *L, const char *const *names, const ProwlPhase *phases) {
    lua_newtable(L);
    for (int i = 0; names[i]; i++) {
        lua_createtable(L, 0, 2);
        prowl_push_integer(L, phases[i].count);
        lua_setfield(L, -2, "count");
        lua_pushnumber(L, phases[i].seconds);
        lua_setfield(L, -2, "seconds");
        lua_setfield(L, -2, names[i]);
    }
    return 1;
}
