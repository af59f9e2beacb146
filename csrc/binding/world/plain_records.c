// Writes the record of each NPC: its declared fields, and its tasks as lua/prowl/world/progress.lua reads them.
#include "binding/arguments.h"
#include "binding/world/plain.h"

#include <string.h>

// The upvalues that a recorder's functions share. FORMS has each form by its number, NUMBERS those numbers by node,
// and KEYS the names of the fields that every task has.
#define UPVALUE(number) lua_upvalueindex(number)
enum {
    RECORDER = 1,
    ANCHORED,
    SAVING,
    FORMS,
    KEY_NODE,
    KEY_STATUS,
    KEY_ACTIVE,
    KEY_DETAIL,
    KEY_STIRS,
    KEY_DUE,
    KEY_OWED
};
enum { UPVALUES = KEY_OWED };
enum { IDLE, ACTIVE, DRIVING };
enum { MOST_FIELDS = 64, MOST_DEPTH = 2000, USUAL_RECORD = 400 };
enum { OPTIONS = -2, OWED, DUE }; // the numbers of the fields that are not a kind's

// A field that has its first value is left out. A first value that is a table is empty.
typedef struct {
    int type;
    double number;
    const char *text;
} First;

// What NPCs, or the tasks of one kind with so many children, have in common.
typedef struct {
    int32_t firsts, fields, children;
    bool has_more, has_more_when_idle, writes_more;
} Form;

typedef struct {
    int32_t form;
    int64_t options; // -1 for none
} Node;

typedef struct {
    ProwlEncoder encoder;
    ProwlWriter records;
    ProwlAddresses node_numbers;
    PROWL_ARRAY(Node) nodes;
    PROWL_ARRAY(Form) forms;
    PROWL_ARRAY(First) firsts;
    int32_t memories; // the last number of what is in a memory
    const void *driver;
    double stirs;
    int calls; // under way
} Recorder;

static void release(Recorder *recorder) {
    prowl_encoder_free(&recorder->encoder);
    prowl_free(recorder->records.data);
    recorder->records = (ProwlWriter){0};
    prowl_addresses_free(&recorder->node_numbers);
    prowl_array_free(&recorder->nodes);
    prowl_array_free(&recorder->forms);
    prowl_array_free(&recorder->firsts);
}

static int collect(lua_State *L) {
    release((Recorder *)lua_touserdata(L, 1));
    return 0;
}

static Recorder *enter(lua_State *L) {
    Recorder *recorder = (Recorder *)lua_touserdata(L, UPVALUE(RECORDER));
    recorder->encoder.L = L;
    recorder->calls++;
    return recorder;
}

static void call(lua_State *L, Recorder *recorder, int arguments, int results) {
    lua_call(L, arguments, results);
    recorder->encoder.L = L;
}

static void need_memory(lua_State *L, bool was_found) {
    if (!was_found) prowl_raise(L, "not enough memory");
}

// Pushes what a table has under the key on top of the stack, and gives its type.
static inline int fetch(lua_State *L, int table) {
#if LUA_VERSION_NUM >= 503
    return lua_rawget(L, table);
#else
    lua_rawget(L, table);
    return lua_type(L, -1);
#endif
}

static inline int push_field(lua_State *L, int table, int key) {
    lua_pushvalue(L, UPVALUE(key));
    return fetch(L, table);
}

static inline void put_integer(Recorder *recorder, int64_t integer) {
    prowl_write_plain_number(&recorder->records, (ProwlPlainValue){PROWL_PLAIN_INTEGER, 0, integer, NULL});
}

// A field that is a whole float is an integer, as its first value is.
static void put_number(Recorder *recorder, double number) {
    prowl_write_plain_number(&recorder->records, prowl_plain_float(number, PROWL_MAX_INTEGER));
}

static inline void put_tag(Recorder *recorder, ProwlPlainTag tag, int32_t number) {
    prowl_write_byte(&recorder->records, (uint8_t)tag);
    if (tag == PROWL_PLAIN_AGAIN || tag == PROWL_RECORD_OTHER) prowl_write_varint(&recorder->records, (uint64_t)number);
}

static int32_t number_at(const Recorder *recorder, const void *address) {
    size_t anchor = prowl_addresses_get(&recorder->encoder.anchors, (uintptr_t)address);
    return anchor > 0 ? recorder->encoder.numbers.items[anchor - 1] : 0;
}

// Writes the value at an index, with any string or table by its number.
static void put(lua_State *L, Recorder *recorder, int index, int type) {
    if (type == LUA_TNUMBER) {
        put_number(recorder, lua_tonumber(L, index));
    } else if (type == LUA_TBOOLEAN) {
        put_tag(recorder, lua_toboolean(L, index) ? PROWL_PLAIN_TRUE : PROWL_PLAIN_FALSE, 0);
    } else {
        int32_t number = type == LUA_TSTRING ? number_at(recorder, lua_tostring(L, index)) : 0;
        if (number == 0 && type != LUA_TNIL) number = prowl_encode_root(&recorder->encoder, index);
        put_tag(recorder, number > 0 ? PROWL_PLAIN_AGAIN : PROWL_PLAIN_NIL, number);
    }
}

// The same, but a float stays a float.
static void put_exactly(lua_State *L, Recorder *recorder, int index, int type) {
    if (type == LUA_TNUMBER) {
        prowl_write_plain_number(&recorder->records, prowl_plain_number(L, index, true));
    } else {
        put(L, recorder, index, type);
    }
}

// The same, but a string is written in place.
static void put_in_place(lua_State *L, Recorder *recorder, int index, int type) {
    if (type != LUA_TSTRING) {
        put_exactly(L, recorder, index, type);
        return;
    }
    size_t size = 0;
    const char *text = lua_tolstring(L, index, &size);
    put_tag(recorder, PROWL_PLAIN_STRING, 0);
    prowl_write_varint(&recorder->records, size);
    prowl_write_bytes(&recorder->records, text, size);
}

// Writes the table on top of the stack, in place if it is a list of scalars. False if it is empty.
static bool put_table(lua_State *L, Recorder *recorder) {
    size_t start = recorder->records.size;
    int table = lua_gettop(L), count = 0;
    put_tag(recorder, PROWL_RECORD_LIST, 0);
    for (lua_pushnil(L); lua_next(L, table); lua_pop(L, 1)) {
        int type = lua_type(L, -1);
        if (type <= LUA_TSTRING && lua_type(L, -2) == LUA_TNUMBER && lua_tonumber(L, -2) == ++count) {
            put_in_place(L, recorder, -1, type);
            continue;
        }
        lua_settop(L, table);
        recorder->records.size = start;
        put(L, recorder, table, LUA_TTABLE);
        return true;
    }
    put_tag(recorder, PROWL_RECORD_END, 0);
    return count > 0;
}

// Writes the number and value of each field that differs from its first value. Gives how many values that is, and
// leaves the fields on the stack.
static int put_fields(lua_State *L, Recorder *recorder, int table, int32_t number) {
    Form form = recorder->forms.items[number - 1];
    int count = 0;
    lua_rawgeti(L, UPVALUE(FORMS), -number);
    int names = lua_gettop(L);
    for (int32_t i = 0; i < form.fields; i++) {
        lua_rawgeti(L, names, i + 1);
        int type = fetch(L, table);
        const First *first = &recorder->firsts.items[form.firsts + i];
        size_t start = recorder->records.size;
        if (type == LUA_TNUMBER) {
            double value = lua_tonumber(L, -1);
            if (first->type == type && value == first->number) continue;
            put_integer(recorder, i + 1);
            put_number(recorder, value);
        } else if (type == LUA_TTABLE) {
            bool may_be_empty = first->type == type;
            put_integer(recorder, i + 1);
            if (!put_table(L, recorder) && may_be_empty) {
                recorder->records.size = start;
                continue;
            }
        } else {
            type = type == LUA_TNIL ? LUA_TBOOLEAN : type;
            if (type == first->type &&
                (type == LUA_TBOOLEAN ? lua_toboolean(L, -1) == first->number : lua_tostring(L, -1) == first->text))
                continue;
            put_integer(recorder, i + 1);
            put(L, recorder, -1, type);
        }
        count += 2;
    }
    return count;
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
    Form form = {0, (int32_t)prowl_raw_length(L, NAMES), (int32_t)luaL_checkinteger(L, CHILDREN)};
    luaL_argcheck(L, form.fields >= 0 && form.fields <= MOST_FIELDS, NAMES, "too many fields");
    form.has_more = lua_isfunction(L, SAVE);
    form.writes_more = flag_of(L, KIND, "has_own_children");
    form.has_more_when_idle = form.writes_more || flag_of(L, KIND, "prepare");
    Recorder *recorder = (Recorder *)lua_touserdata(L, UPVALUE(RECORDER));
    form.firsts = recorder->firsts.count;
    for (int32_t i = 1; i <= form.fields; i++) {
        lua_rawgeti(L, NAMES, i);
        lua_rawget(L, FIRSTS);
        First first = {lua_type(L, -1), lua_isboolean(L, -1) ? lua_toboolean(L, -1) : lua_tonumber(L, -1)};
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

static int32_t check_form(lua_State *L, const Recorder *recorder, int index) {
    lua_Integer form = lua_tointeger(L, index);
    if (form < 1 || form > recorder->forms.count) prowl_raise(L, "that is no form of this recorder's");
    return (int32_t)form;
}

// `saving.form_of(node)` gives a node's form, and the digest of its options or nil.
static Node find_node(lua_State *L, Recorder *recorder, int index) {
    uintptr_t address = (uintptr_t)lua_topointer(L, index);
    size_t known = prowl_addresses_get(&recorder->node_numbers, address);
    if (known > 0) return recorder->nodes.items[known - 1];
    lua_getfield(L, UPVALUE(SAVING), "form_of");
    lua_pushvalue(L, index);
    call(L, recorder, 1, 2);
    Node node = {check_form(L, recorder, -2), lua_isnil(L, -1) ? -1 : prowl_plain_number(L, -1, false).integer};
    lua_pop(L, 2);
    need_memory(L, prowl_array_push(&recorder->nodes, node) &&
                       prowl_addresses_set(&recorder->node_numbers, address, (size_t)recorder->nodes.count));
    return node;
}

// The count is patched in, so it must fit in a tag.
static void put_count(Recorder *recorder, size_t at, int count) {
    if (at < recorder->records.size) recorder->records.data[at] = (uint8_t)(PROWL_PLAIN_SMALL + count);
}

static int put_extra(Recorder *recorder, int field, double value) {
    put_integer(recorder, field);
    put_number(recorder, value);
    return 2;
}

// Writes the task on top of the stack, and pops it. `form` is its form, or 0 if its node must be asked.
static void put_task(lua_State *L, Recorder *recorder, int npc, int32_t form) {
    enum { STATUS = 1, IS_ACTIVE, NODE, DETAIL };
    int task = lua_gettop(L);
    if (task > MOST_DEPTH || !lua_checkstack(L, MOST_FIELDS + LUA_MINSTACK) || !lua_istable(L, task))
        prowl_raise(L, "a task is damaged");
    int status_type = push_field(L, task, KEY_STATUS);
    push_field(L, task, KEY_ACTIVE);
    bool is_active = lua_toboolean(L, -1);
    if (!is_active && status_type != LUA_TSTRING) {
        put_integer(recorder, 0);
        lua_settop(L, task - 1);
        return;
    }
    push_field(L, task, KEY_NODE);
    Node node = form > 0 ? (Node){form, -1} : find_node(L, recorder, task + NODE);
    Form own = recorder->forms.items[node.form - 1];
    put_integer(recorder, node.form);
    put_integer(recorder, !is_active ? IDLE : lua_topointer(L, task) == recorder->driver ? DRIVING : ACTIVE);
    put(L, recorder, task + STATUS, status_type);
    put(L, recorder, task + DETAIL, push_field(L, task, KEY_DETAIL));
    size_t count_at = recorder->records.size;
    put_integer(recorder, 0);
    int count = node.options >= 0 ? put_extra(recorder, OPTIONS, (double)node.options) : 0;
    if (own.fields > 0) count += put_fields(L, recorder, task, node.form);
    push_field(L, task, KEY_STIRS);
    if (lua_tonumber(L, -1) == recorder->stirs) {
        push_field(L, task, KEY_DUE);
        count += put_extra(recorder, DUE, lua_tonumber(L, -1));
    }
    push_field(L, task, KEY_OWED);
    double owed = lua_tonumber(L, -1);
    if (owed > 0) count += put_extra(recorder, OWED, owed);
    put_count(recorder, count_at, count);
    if (own.has_more && (is_active || own.has_more_when_idle)) {
        lua_rawgeti(L, UPVALUE(FORMS), node.form);
        lua_pushvalue(L, task);
        lua_pushvalue(L, npc);
        lua_pushvalue(L, UPVALUE(SAVING));
        call(L, recorder, 3, 1);
        if (!own.writes_more) put(L, recorder, -1, lua_isnil(L, -1) ? LUA_TBOOLEAN : lua_type(L, -1));
    } else if (own.has_more) {
        put_tag(recorder, PROWL_PLAIN_FALSE, 0);
    }
    for (int32_t i = 1; i <= own.children; i++) {
        if (i == 1) lua_settop(L, task);
        lua_rawgeti(L, task, i);
        put_task(L, recorder, npc, 0);
    }
    lua_settop(L, task - 1);
}

// npcs(list, form) writes a record for each.
static int put_npcs(lua_State *L) {
    enum { LIST = 1, FORM, KEY_TASK, KEY_DRIVER, NPC };
    luaL_checktype(L, LIST, LUA_TTABLE);
    lua_settop(L, FORM);
    lua_pushliteral(L, "task");
    lua_pushliteral(L, "driver");
    Recorder *recorder = enter(L);
    int32_t form = check_form(L, recorder, FORM);
    luaL_checkstack(L, MOST_FIELDS + LUA_MINSTACK, "fields");
    prowl_writer_reserve(&recorder->records, USUAL_RECORD * prowl_raw_length(L, LIST));
    for (int slot = 1; lua_rawgeti(L, LIST, slot), lua_istable(L, NPC); slot++) {
        put_tag(recorder, PROWL_RECORD_LIST, 0);
        size_t count_at = recorder->records.size;
        put_integer(recorder, 0);
        put_count(recorder, count_at, put_fields(L, recorder, NPC, form));
        push_field(L, NPC, KEY_STIRS);
        recorder->stirs = lua_tonumber(L, -1);
        lua_pushvalue(L, KEY_DRIVER);
        lua_rawget(L, NPC);
        recorder->driver = lua_topointer(L, -1);
        lua_pushvalue(L, KEY_TASK);
        lua_rawget(L, NPC);
        if (lua_toboolean(L, -1)) put_task(L, recorder, NPC, 0);
        put_tag(recorder, PROWL_RECORD_END, 0);
        lua_settop(L, NPC - 1);
    }
    recorder->calls--;
    return 0;
}

// The number of a table in a memory, or else 0.
static int32_t number_in_memory(lua_State *L, const Recorder *recorder, int index) {
    int32_t number = number_at(recorder, lua_topointer(L, index));
    return number <= recorder->memories ? number : 0;
}

// The arguments of `script`.
enum { NPC = 1, SELF, EXPORTS, CHILD, CHILD_FORM, LOCALS, COUNT, HELD, TURNS, REST };

// Writes a list of what a script holds. EXPORTS has plain data for each value that is not plain, or false for a hole.
static void put_values(lua_State *L, Recorder *recorder, int list, int count) {
    put_tag(recorder, PROWL_RECORD_LIST, 0);
    int value = lua_gettop(L) + 1;
    for (int i = 1; i <= count; i++, lua_settop(L, value - 1)) {
        lua_rawgeti(L, list, i);
        int type = lua_type(L, value);
        int32_t number = type == LUA_TTABLE ? number_in_memory(L, recorder, value) : 0;
        if (number > 0) {
            put_tag(recorder, PROWL_PLAIN_AGAIN, number);
        } else if (type <= LUA_TSTRING && type != LUA_TLIGHTUSERDATA) {
            put_exactly(L, recorder, value, type);
        } else if (lua_rawequal(L, value, SELF)) {
            put_tag(recorder, PROWL_RECORD_OTHER, 1);
        } else {
            lua_gettable(L, EXPORTS);
            recorder->encoder.L = L;
            if (lua_toboolean(L, value)) {
                put(L, recorder, value, lua_type(L, value));
            } else {
                put_tag(recorder, PROWL_RECORD_OTHER, 0);
            }
        }
    }
    put_tag(recorder, PROWL_RECORD_END, 0);
}

// script(npc, self, exports, child, child_form, locals, count, held, turns, ...) writes a list: the locals, what the
// journal holds, its turns, the rest of the arguments, and the child's task.
static int put_script(lua_State *L) {
    luaL_checktype(L, LOCALS, LUA_TTABLE);
    luaL_checktype(L, HELD, LUA_TTABLE);
    luaL_checktype(L, TURNS, LUA_TTABLE);
    Recorder *recorder = enter(L);
    int last = lua_gettop(L);
    put_tag(recorder, PROWL_RECORD_LIST, 0);
    put_values(L, recorder, LOCALS, (int)luaL_checkinteger(L, COUNT));
    put_values(L, recorder, HELD, (int)prowl_raw_length(L, HELD));
    lua_pushvalue(L, TURNS);
    put_table(L, recorder);
    for (int i = REST; i <= last; i++) put_in_place(L, recorder, i, lua_type(L, i));
    lua_pushvalue(L, CHILD);
    if (lua_toboolean(L, CHILD))
        put_task(L, recorder, NPC, lua_toboolean(L, CHILD_FORM) ? check_form(L, recorder, CHILD_FORM) : 0);
    put_tag(recorder, PROWL_RECORD_END, 0);
    recorder->calls--;
    return 0;
}

// write(root) adds a table to the row of plain values. It gives its number, the last number so far, and whether
// anything has been left out. The first root is the memories.
static int put_root(lua_State *L) {
    luaL_checktype(L, 1, LUA_TTABLE);
    Recorder *recorder = enter(L);
    lua_pushinteger(L, prowl_encode_root(&recorder->encoder, 1));
    lua_pushinteger(L, recorder->encoder.written);
    lua_pushboolean(L, recorder->encoder.has_left_out);
    if (recorder->memories == 0) recorder->memories = recorder->encoder.written;
    recorder->calls--;
    return 3;
}

static int in_memory(lua_State *L) {
    lua_pushboolean(L, lua_istable(L, 1) && number_in_memory(L, (Recorder *)lua_touserdata(L, UPVALUE(RECORDER)), 1));
    return 1;
}

// finish() gives the row of plain values, and the records.
static int finish(lua_State *L) {
    Recorder *recorder = enter(L);
    const ProwlWriter *writers[] = {&recorder->encoder.writer, &recorder->records};
    luaL_argcheck(L, recorder->calls == 1, 1, "the recorder is in use");
    for (int i = 0; i < PROWL_COUNT(writers); i++) {
        need_memory(L, !writers[i]->failed);
        lua_pushlstring(L, writers[i]->size > 0 ? (const char *)writers[i]->data : "", writers[i]->size);
    }
    release(recorder);
    return 2;
}

// recorder(describe, saving, tables) gives a table of the functions above. `tables` is about how many it will meet.
int prowl_plain_recorder(lua_State *L) {
    static const char *const KEYS[] = {"node", "status", "active", "detail", "stirs", "due", "owed"};
    static const luaL_Reg FUNCTIONS[] = {{"form", add_form},  {"npcs", put_npcs},       {"script", put_script},
                                         {"write", put_root}, {"in_memory", in_memory}, {"finish", finish}};
    luaL_checktype(L, 2, LUA_TTABLE);
    int tables = (int)prowl_read_integer(L, 3, "tables", 0, 1 << 24);
    lua_settop(L, 2);
    luaL_checkstack(L, 2 * UPVALUES + 4, "upvalues");
    Recorder *recorder = (Recorder *)lua_newuserdata(L, sizeof *recorder);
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
