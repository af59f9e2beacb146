#include "binding/object.h"

#include "binding/arguments.h"

#include <stdio.h>
#include <string.h>

enum { SMALLEST_REPORT = 16 * 1024, LEAST_MAJOR_KILOBYTES = 4 * 1024 };

// In the registry: the kilobytes reported since the last major collection that Prowl asked for.
static const char GROWTH_KEY[] = "prowl.growth";

// Depends on the box's own address and on this copy of the library, so no other userdata holds it by chance.
static uintptr_t seal_for(const ProwlBox *box) {
    static const char ANCHOR = 0;
    return (uintptr_t)box * 31 ^ (uintptr_t)&ANCHOR;
}

ProwlBox *prowl_to_box(lua_State *L, int index) {
    ProwlBox *box = (ProwlBox *)lua_touserdata(L, index);
    return box && prowl_raw_length(L, index) == sizeof *box && box->seal == seal_for(box) ? box : NULL;
}

// The object that a box acts on, or NULL.
static inline void *live_object(const ProwlBox *box) {
    const ProwlBox *owner = box->owner;
    if (!owner) return box->object;
    return owner->object && prowl_roster_member(owner->type->roster(owner->object), box->handle) ? owner->object : NULL;
}

void *prowl_object(lua_State *L, const ProwlBox *box) {
    void *object = live_object(box);
    if (object && box->type->catch_up && !box->type->catch_up(object)) prowl_raise(L, "not enough memory");
    if (object) return object;
    if (box->owner && box->owner->object) prowl_raise(L, "this %s was removed; add a new one", box->type->name);
    prowl_raise(L, "this %s was collected; a finalizer must not keep it", box->type->name);
}

static PROWL_NORETURN void refuse_box(lua_State *L, int index, const char *name, const ProwlType *type) {
    char wanted[96];
    (void)snprintf(wanted, sizeof wanted, "%s %s%s", strchr("AEIOU", type->name[0]) ? "an" : "a", type->name,
                   name ? "" : " (call methods with ':', not '.')");
    prowl_raise_wrong(L, index, name ? name : "self", wanted);
}

ProwlBox *prowl_read_box(lua_State *L, int index, const char *name, const ProwlType *type) {
    ProwlBox *box = index ? prowl_to_box(L, index) : NULL;
    if (!box || box->type != type) refuse_box(L, index, name, type);
    prowl_object(L, box);
    return box;
}

static int collect(lua_State *L) {
    ProwlBox *box = prowl_to_box(L, 1);
    if (box && box->object) {
        void *object = box->object;
        box->object = NULL;
        box->type->release(object);
    }
    return 0;
}

static int to_string(lua_State *L) {
    const ProwlBox *box = prowl_to_box(L, 1);
    if (!box) return 0;
    char details[160] = "removed";
    if (live_object(box) && box->type->describe) {
        box->type->describe(box, details, sizeof details);
    } else if (live_object(box) && box->owner) {
        ProwlId id = prowl_roster_member(box->owner->type->roster(box->owner->object), box->handle)->id;
        if (id.kind == PROWL_ID_TEXT) (void)snprintf(details, sizeof details, "%s", id.text);
        if (id.kind == PROWL_ID_NUMBER) (void)snprintf(details, sizeof details, "%lld", (long long)id.number);
    } else if (box->object) {
        (void)snprintf(details, sizeof details, "%p", (const void *)box);
    }
    lua_pushfstring(L, "%s(%s)", box->type->name, details);
    return 1;
}

// Sets functions in the table on top of the stack, each with its full name as its upvalue.
static void set_functions(lua_State *L, const char *prefix, const luaL_Reg *functions) {
    for (; functions && functions->name; functions++) {
        lua_pushfstring(L, "%s%s", prefix, functions->name);
        lua_pushcclosure(L, functions->func, 1);
        lua_setfield(L, -2, functions->name);
    }
}

static void push_subtable(lua_State *L, int index, const char *key) {
    index = prowl_absolute_index(L, index);
    lua_getfield(L, index, key);
    if (!lua_isnil(L, -1)) return;
    lua_pop(L, 1);
    lua_newtable(L);
    lua_pushvalue(L, -1);
    lua_setfield(L, index, key);
}

void prowl_push_type_metatable(lua_State *L, const ProwlType *type) {
    push_subtable(L, LUA_REGISTRYINDEX, "prowl.types");
    push_subtable(L, -1, type->name);
    lua_remove(L, -2);
}

void prowl_add_methods(lua_State *L, const ProwlType *type, const luaL_Reg *methods) {
    prowl_push_type_metatable(L, type);
    push_subtable(L, -1, "__index");
    set_functions(L, type->prefix, methods);
    lua_pop(L, 2);
}

void prowl_register_type(lua_State *L, const ProwlType *type) {
    PROWL_ASSERT(!type->roster == !type->member_types);
    const luaL_Reg metamethods[] = {{"__tostring", to_string}, {type->length ? "__len" : NULL, type->length}, {0}};
    prowl_push_type_metatable(L, type);
    set_functions(L, type->prefix, metamethods);
    if (type->release) {
        lua_pushcfunction(L, collect);
        lua_setfield(L, -2, "__gc");
    }
    lua_pushfstring(L, "prowl.%s", type->name);
    lua_pushvalue(L, -1);
    lua_setfield(L, -3, "__name");
    lua_setfield(L, -2, "__metatable");
    lua_pop(L, 1);
    prowl_add_methods(L, type, type->methods);
    prowl_add_member_methods(L, type);
    lua_pushnumber(L, 0); // now, so that reporting memory never allocates
    lua_setfield(L, LUA_REGISTRYINDEX, GROWTH_KEY);

    // The module's `methods` lists every type's methods, so that Lua can add to them and checks can walk them.
    push_subtable(L, -1, "methods");
    prowl_push_type_metatable(L, type);
    lua_getfield(L, -1, "__index");
    lua_setfield(L, -3, type->name);
    lua_pop(L, 2);
}

void prowl_add_functions(lua_State *L, const char *section, const luaL_Reg *functions) {
    char prefix[48];
    (void)snprintf(prefix, sizeof prefix, "prowl.%s.", section);
    push_subtable(L, -1, section);
    set_functions(L, prefix, functions);
    lua_pop(L, 1);
}

ProwlBox *prowl_push_box(lua_State *L, const ProwlType *type, ProwlFrame frame) {
    ProwlBox *box = (ProwlBox *)lua_newuserdata(L, sizeof *box);
    *box = (ProwlBox){.seal = seal_for(box), .type = type, .frame = frame};
    prowl_push_type_metatable(L, type);
    lua_setmetatable(L, -2);
    return box;
}

// A step would restart a collector that the game has stopped, as LuaJIT also does within a finalizer.
// Lua 5.1 does not know the question and gives -1, but a module built with its headers may be running on LuaJIT.
static bool collector_is_running(lua_State *L) {
#if LUA_VERSION_NUM == 501
    enum { IS_RUNNING = 9 };
    return lua_gc(L, IS_RUNNING, 0) != 0;
#else
    return lua_gc(L, LUA_GCISRUNNING, 0) == 1;
#endif
}

// A step of a generational collector frees only the young, and it visits the old only once Lua's own heap has doubled.
// So each time that C has grown by as much as that heap, a major collection is asked for.
static void count_toward_major_collection(lua_State *L, size_t kilobytes) {
#if LUA_VERSION_NUM >= 504
    lua_getfield(L, LUA_REGISTRYINDEX, GROWTH_KEY);
    lua_Number growth = lua_tonumber(L, -1) + (lua_Number)kilobytes;
    lua_pop(L, 1);
    bool is_due = growth > lua_gc(L, LUA_GCCOUNT, 0) + LEAST_MAJOR_KILOBYTES;
    lua_pushnumber(L, is_due ? 0 : growth);
    lua_setfield(L, LUA_REGISTRYINDEX, GROWTH_KEY);
    // Only changing the mode tells what it was, and going back to generations is a major collection.
    if (is_due && lua_gc(L, LUA_GCINC, 0, 0, 0) == LUA_GCGEN) lua_gc(L, LUA_GCGEN, 0, 0);
#else
    (void)L;
    (void)kilobytes;
#endif
}

void prowl_report_memory(lua_State *L, ProwlBox *box) {
    PROWL_ASSERT(!box->object || box->type->bytes);
    size_t bytes = box->object ? box->type->bytes(box->object) : 0;
    if (bytes < box->reported + box->reported / 4 + SMALLEST_REPORT) return; // a report may set off a collection
    size_t kilobytes = (bytes - box->reported) / 1024;
    box->reported = bytes;
    if (!collector_is_running(L)) return;
    lua_gc(L, LUA_GCSTEP, kilobytes < 1 << 20 ? (int)kilobytes : 1 << 20);
    count_toward_major_collection(L, kilobytes);
}

void prowl_push_user_table(lua_State *L, int index) {
    index = prowl_absolute_index(L, index);
    ProwlBox *box = (ProwlBox *)lua_touserdata(L, index);
    if (!box->has_user_table) {
        lua_newtable(L);
        if (!box->has_user_table) { // a finalizer may have made one meanwhile
            prowl_set_user_value(L, index);
        } else {
            lua_pop(L, 1);
        }
        box->has_user_table = true;
    }
    prowl_get_user_value(L, index);
}

void prowl_keep(lua_State *L, int index, const char *key) {
    prowl_push_user_table(L, index);
    lua_insert(L, -2);
    lua_setfield(L, -2, key);
    lua_pop(L, 1);
}

void prowl_push_kept(lua_State *L, int index, const char *key) {
    prowl_push_user_table(L, index);
    lua_getfield(L, -1, key);
    lua_remove(L, -2);
}
