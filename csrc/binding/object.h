// Prowl's userdata. Each is a box that either owns a core object or is the handle of one of an owner's members.
// A finalizer may bring a collected box back to life, so a box can be empty, and core objects that
// need each other count references in C rather than trust the order of collection.
#ifndef PROWL_BINDING_OBJECT_H
#define PROWL_BINDING_OBJECT_H

#include "base/roster.h"
#include "binding/compat.h"

typedef struct ProwlType ProwlType;
typedef struct ProwlBox ProwlBox;

struct ProwlBox {
    uintptr_t seal; // tells a box from another library's userdata
    const ProwlType *type;
    void *object;       // NULL in a handle, and before construction or after collection
    ProwlBox *owner;    // NULL but in a handle
    ProwlHandle handle; // which member a handle stands for
    ProwlFrame frame;   // the axes of its points
    int32_t next_event; // the cursor of owner:events()
    size_t reported;    // the C memory that Lua's collector has heard of
    bool has_user_table;
};

// Fields that do not apply are left NULL.
struct ProwlType {
    const char *name;   // "Zone"
    const char *prefix; // "zone:", which starts its methods' names in messages
    const luaL_Reg *methods;
    void (*release)(void *object);
    size_t (*bytes)(const void *object);
    void (*describe)(const ProwlBox *box, char *text, size_t size); // what tostring shows in brackets
    lua_CFunction length;
    ProwlPoint (*position)(const ProwlBox *box); // lets the box stand for a point

    // An owner has a roster, and gains get(id) and each(). `member_types` is indexed by a member's role.
    const ProwlRoster *(*roster)(const void *object);
    const ProwlType *const *member_types;
    // With this an owner gains events(). It is at stack index 1. Pushes event number `event`, counted from 0, and gives
    // the number of values; or 0 to skip an event whose subject was removed, or -1 past the last.
    int (*push_event)(lua_State *L, const ProwlBox *owner, int32_t event);

    bool is_handle; // gains id() and a free `data` field
    // Brings an object up to date with whatever it follows, before each use. False when memory runs out.
    bool (*catch_up)(void *object);
};

void prowl_register_type(lua_State *L, const ProwlType *type);
// Adds methods to a registered type, from another file.
void prowl_add_methods(lua_State *L, const ProwlType *type, const luaL_Reg *methods);
// Adds functions to the table `section` of the module, which is on top of the stack: "zone" for prowl.zone.*.
void prowl_add_functions(lua_State *L, const char *section, const luaL_Reg *functions);

// Pushes an empty box. Push it before making the object, so that a raise cannot strand that.
ProwlBox *prowl_push_box(lua_State *L, const ProwlType *type, ProwlFrame frame);
// Tells Lua's collector what the box's object has grown by. It may run finalizers.
void prowl_report_memory(lua_State *L, ProwlBox *box);

// NULL if the value is not Prowl's.
ProwlBox *prowl_to_box(lua_State *L, int index);
// Raises unless the value has that type and is neither removed nor collected.
ProwlBox *prowl_read_box(lua_State *L, int index, const char *name, const ProwlType *type);
// The same for a method's first argument.
static inline ProwlBox *prowl_self(lua_State *L, const ProwlType *type) { return prowl_read_box(L, 1, NULL, type); }
// Raises unless `box`, which was read earlier, is still usable, and gives its object; for a handle, its owner's.
// Call it again after anything that can run Lua code.
void *prowl_object(lua_State *L, const ProwlBox *box);

// Pops a value, which the box at `index` then keeps alive under `key`.
void prowl_keep(lua_State *L, int index, const char *key);
// Pushes what is kept under `key`, or nil. A handle keeps its "owner".
void prowl_push_kept(lua_State *L, int index, const char *key);

// Pushes the one handle of a member of the owner at `owner`; or pushes nil and gives false if it was removed.
bool prowl_push_member(lua_State *L, int owner, ProwlHandle member);
// Pushes text that lasts only while `box` is usable, or nil for NULL.
void prowl_push_owned_text(lua_State *L, const ProwlBox *box, const char *text);
// A new member's handle is made first, so that Lua's running out of memory cannot leave the member added. The first
// pushes the handle, and may run finalizers. The second names it, on top of the stack, and allocates nothing.
void prowl_begin_member(lua_State *L, int owner, int role);
void prowl_end_member(lua_State *L, int owner, ProwlHandle member);
// Lets the owner drop the handle at `index`, once the core has removed its member.
void prowl_forget_member(lua_State *L, int index);

// Between object.c and members.c.
void prowl_add_member_methods(lua_State *L, const ProwlType *type);
void prowl_push_type_metatable(lua_State *L, const ProwlType *type);
void prowl_push_user_table(lua_State *L, int index);

#endif
