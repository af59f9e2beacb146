// What all owners and handles share: identity, the `data` field, get, each and events.
// An owner's user table holds the handle of slot s at s + 1. Handles are made when first asked for.
#include "binding/arguments.h"
#include "binding/object.h"
#include "binding/results.h"

#include <string.h>

// These functions serve many types, so the type is their second upvalue.
static ProwlBox *shared_self(lua_State *L) {
    return prowl_self(L, (const ProwlType *)lua_touserdata(L, lua_upvalueindex(2)));
}

static const ProwlRoster *roster_of(lua_State *L, const ProwlBox *owner) {
    return owner->type->roster(prowl_object(L, owner));
}

// A handle that is given `data` gets a metatable of its own, whose __index is a table that holds it and falls back on
// the methods. Finding a method then never calls C, and LuaJIT can compile it.
static void give_own_metatable(lua_State *L, int shared) {
    static const char *const SHARED[] = {"__tostring", "__newindex", "__metatable", "__name"};
    lua_createtable(L, 0, PROWL_COUNT(SHARED) + 1);
    for (int i = 0; i < PROWL_COUNT(SHARED); i++) {
        lua_getfield(L, shared, SHARED[i]);
        lua_setfield(L, -2, SHARED[i]);
    }
    lua_newtable(L);
    lua_pushvalue(L, shared);
    lua_setmetatable(L, -2);
    lua_setfield(L, -2, "__index");
    lua_setmetatable(L, 1);
}

static int set_field(lua_State *L) {
    const ProwlBox *box = prowl_to_box(L, 1);
    if (!box || !box->owner) return 0;
    if (lua_type(L, 2) != LUA_TSTRING || strcmp(lua_tostring(L, 2), "data") != 0) {
        prowl_raise(L, "only the 'data' field can be set; keep your own values in it");
    }
    lua_settop(L, 3);
    prowl_push_type_metatable(L, box->type);
    if (lua_getmetatable(L, 1) && lua_rawequal(L, 4, 5)) give_own_metatable(L, 4);
    lua_settop(L, 3);
    luaL_getmetafield(L, 1, "__index");
    lua_insert(L, 2);
    lua_rawset(L, 2);
    return 0;
}

static bool push_known_handle(lua_State *L, int owner, ProwlHandle member) {
    prowl_push_user_table(L, owner);
    lua_rawgeti(L, -1, member.slot + 1);
    lua_remove(L, -2);
    const ProwlBox *known = (const ProwlBox *)lua_touserdata(L, -1);
    if (known && prowl_same_handle(known->handle, member)) return true;
    lua_pop(L, 1);
    return false;
}

// Pushes a handle that names nothing yet. An owner's handles share one user table, which keeps the owner.
static ProwlBox *push_blank_handle(lua_State *L, int owner, const ProwlType *type) {
    PROWL_ASSERT(owner > 0 && type->is_handle);
    ProwlBox *owner_box = (ProwlBox *)lua_touserdata(L, owner);
    luaL_checkstack(L, 8, "handle");
    ProwlBox *box = prowl_push_box(L, type, owner_box->frame);
    prowl_push_kept(L, owner, "handles");
    if (lua_isnil(L, -1)) {
        lua_pushvalue(L, owner);
        prowl_keep(L, -3, "owner");
        prowl_push_user_table(L, -2);
        prowl_keep(L, owner, "handles");
        lua_pop(L, 1);
    } else {
        prowl_set_user_value(L, -2);
    }
    box->owner = owner_box;
    box->has_user_table = true;
    return box;
}

// The handle is on top of the stack.
static void remember_handle(lua_State *L, int owner, ProwlHandle member) {
    prowl_push_user_table(L, owner);
    lua_pushvalue(L, -2);
    lua_rawseti(L, -2, member.slot + 1);
    lua_pop(L, 1);
}

static int32_t next_slot(const ProwlRoster *roster) {
    int32_t slot = roster->lowest_free;
    while (slot < roster->slots.count && roster->slots.items[slot].id.kind != PROWL_ID_NONE) slot++;
    return slot;
}

void prowl_begin_member(lua_State *L, int owner, int role) {
    const ProwlBox *owner_box = (const ProwlBox *)lua_touserdata(L, owner);
    push_blank_handle(L, owner, owner_box->type->member_types[role]);
    prowl_push_user_table(L, owner);
    lua_pushboolean(L, false); // holds the handle's place in the table
    lua_rawseti(L, -2, next_slot(roster_of(L, owner_box)) + 1);
    lua_pop(L, 1);
}

void prowl_end_member(lua_State *L, int owner, ProwlHandle member) {
    ProwlBox *box = (ProwlBox *)lua_touserdata(L, -1);
    PROWL_ASSERT(box->owner == lua_touserdata(L, owner) && box->handle.generation == 0);
    box->handle = member;
    remember_handle(L, owner, member);
}

bool prowl_push_member(lua_State *L, int owner, ProwlHandle member) {
    owner = prowl_absolute_index(L, owner);
    ProwlBox *owner_box = (ProwlBox *)lua_touserdata(L, owner);
    const ProwlMember *entry = prowl_roster_member(roster_of(L, owner_box), member);
    if (!entry) {
        lua_pushnil(L);
        return false;
    }
    const ProwlType *type = owner_box->type->member_types[entry->role];
    if (push_known_handle(L, owner, member)) return true;

    push_blank_handle(L, owner, type)->handle = member;
    if (push_known_handle(L, owner, member)) { // a finalizer asked for it meanwhile
        lua_remove(L, -2);
    } else if (prowl_roster_member(roster_of(L, owner_box), member)) {
        remember_handle(L, owner, member);
    }
    return true;
}

void prowl_forget_member(lua_State *L, int index) {
    const ProwlBox *box = (const ProwlBox *)lua_touserdata(L, index);
    int top = lua_gettop(L);
    prowl_push_kept(L, index, "owner");
    if (push_known_handle(L, top + 1, box->handle)) {
        prowl_push_user_table(L, top + 1);
        lua_pushnil(L);
        lua_rawseti(L, -2, box->handle.slot + 1);
    }
    lua_settop(L, top);
}

// Lua 5.1 may run a finalizer, which may free the text, before it copies a string.
void prowl_push_owned_text(lua_State *L, const ProwlBox *box, const char *text) {
    char nearby[256];
    size_t size = text ? strlen(text) + 1 : 0;
    char *copy = (char *)(size <= sizeof nearby ? nearby : lua_newuserdata(L, size));
    prowl_object(L, box);
    lua_pushstring(L, text ? (const char *)memcpy(copy, text, size) : NULL);
    if (copy != nearby) lua_remove(L, -2);
}

static int handle_id(lua_State *L) {
    const ProwlBox *box = shared_self(L);
    prowl_no_arguments(L);
    ProwlId id = prowl_roster_member(roster_of(L, box->owner), box->handle)->id;
    if (id.kind == PROWL_ID_TEXT) {
        prowl_push_owned_text(L, box, id.text);
        prowl_text_to_id(L);
    } else {
        prowl_push_id(L, id);
    }
    return 1;
}

static int owner_get(lua_State *L) {
    const ProwlBox *box = shared_self(L);
    ProwlArguments arguments = prowl_arguments(L, 2);
    ProwlId id = prowl_read_id(L, prowl_next(&arguments), "id");
    if (id.kind == PROWL_ID_NONE) prowl_raise_wrong(L, 0, "id", "a string or a whole number");
    prowl_end_arguments(&arguments);
    prowl_push_member(L, 1, prowl_roster_find(roster_of(L, box), id));
    return 1;
}

static int next_member(lua_State *L) {
    const ProwlBox *box = shared_self(L);
    const ProwlBox *previous = prowl_to_box(L, 2);
    prowl_push_member(L, 1, prowl_roster_from(roster_of(L, box), previous ? previous->handle.slot + 1 : 0));
    return 1;
}

static int next_event(lua_State *L) {
    ProwlBox *box = shared_self(L);
    for (;;) {
        lua_settop(L, 1);
        int pushed = box->type->push_event(L, box, box->next_event);
        if (pushed < 0) return 0;
        box->next_event++;
        if (pushed > 0) return pushed;
    }
}

// The iterator is the third upvalue, so that a loop makes no garbage.
static int start_loop(lua_State *L) {
    shared_self(L);
    prowl_no_arguments(L);
    lua_pushvalue(L, lua_upvalueindex(3));
    lua_pushvalue(L, 1);
    return 2;
}

static int start_events(lua_State *L) {
    shared_self(L)->next_event = 0;
    return start_loop(L);
}

static void push_shared(lua_State *L, const ProwlType *type, const char *name, lua_CFunction function,
                        lua_CFunction iterator) {
    lua_pushfstring(L, "%s%s", type->prefix, name);
    lua_pushlightuserdata(L, (void *)type);
    if (iterator) {
        lua_pushvalue(L, -2);
        lua_pushvalue(L, -2);
        lua_pushcclosure(L, iterator, 2);
    }
    lua_pushcclosure(L, function, iterator ? 3 : 2);
}

void prowl_add_member_methods(lua_State *L, const ProwlType *type) {
    const struct {
        bool applies;
        const char *name;
        lua_CFunction function, iterator;
    } methods[] = {
        {type->is_handle, "id", handle_id, NULL},
        {type->roster != NULL, "get", owner_get, NULL},
        {type->roster != NULL, "each", start_loop, next_member},
        {type->push_event != NULL, "events", start_events, next_event},
    };
    prowl_push_type_metatable(L, type);
    if (type->is_handle) {
        lua_pushstring(L, type->name);
        lua_pushcclosure(L, set_field, 1);
        lua_setfield(L, -2, "__newindex");
    }
    lua_getfield(L, -1, "__index");
    for (int i = 0; i < PROWL_COUNT(methods); i++) {
        if (!methods[i].applies) continue;
        push_shared(L, type, methods[i].name, methods[i].function, methods[i].iterator);
        lua_setfield(L, -2, methods[i].name);
    }
    lua_pop(L, 2);
}
