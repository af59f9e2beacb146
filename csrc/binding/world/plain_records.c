// Writes the record of each NPC: its declared fields, and its tasks as lua/prowl/world/progress.lua reads them.
#include "binding/world/plain_recorder.h"

enum { IDLE, ACTIVE, DRIVING };
enum { OPTIONS = -2, OWED, DUE }; // the numbers of the fields that are not a kind's

static void call(lua_State *L, ProwlRecorder *recorder, int arguments, int results) {
    lua_call(L, arguments, results);
    recorder->encoder.L = L;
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

static inline void put_integer(ProwlRecorder *recorder, int64_t integer) {
    prowl_write_plain_number(&recorder->records, (ProwlPlainValue){PROWL_PLAIN_INTEGER, 0, integer, NULL});
}

// A field that is a whole float is an integer, as its first value is.
static void put_number(ProwlRecorder *recorder, double number) {
    prowl_write_plain_number(&recorder->records, prowl_plain_float(number, PROWL_MAX_INTEGER));
}

static inline void put_tag(ProwlRecorder *recorder, ProwlPlainTag tag, int32_t number) {
    prowl_write_byte(&recorder->records, (uint8_t)tag);
    if (tag == PROWL_PLAIN_AGAIN || tag == PROWL_RECORD_OTHER) prowl_write_varint(&recorder->records, (uint64_t)number);
}

// Writes the value at an index, with any string or table by its number.
static void put(lua_State *L, ProwlRecorder *recorder, int index, int type) {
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
static void put_exactly(lua_State *L, ProwlRecorder *recorder, int index, int type) {
    if (type == LUA_TNUMBER) {
        prowl_write_plain_number(&recorder->records, prowl_plain_number(L, index, true));
    } else {
        put(L, recorder, index, type);
    }
}

// The same, but a string is written in place.
static void put_in_place(lua_State *L, ProwlRecorder *recorder, int index, int type) {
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
static bool put_table(lua_State *L, ProwlRecorder *recorder) {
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
static int put_fields(lua_State *L, ProwlRecorder *recorder, int table, int32_t number) {
    ProwlRecordForm form = recorder->forms.items[number - 1];
    int count = 0;
    lua_rawgeti(L, UPVALUE(FORMS), -number);
    int names = lua_gettop(L);
    for (int32_t i = 0; i < form.fields; i++) {
        lua_rawgeti(L, names, i + 1);
        int type = fetch(L, table);
        const ProwlFirstValue *first = &recorder->firsts.items[form.firsts + i];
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

static int32_t check_form(lua_State *L, const ProwlRecorder *recorder, int index) {
    lua_Integer form = lua_tointeger(L, index);
    if (form < 1 || form > recorder->forms.count) prowl_raise(L, "that is no form of this recorder's");
    return (int32_t)form;
}

// `saving.form_of(node)` gives a node's form, and the digest of its options or nil.
static ProwlRecordNode find_node(lua_State *L, ProwlRecorder *recorder, int index) {
    uintptr_t address = (uintptr_t)lua_topointer(L, index);
    size_t known = prowl_addresses_get(&recorder->node_numbers, address);
    if (known > 0) return recorder->nodes.items[known - 1];
    lua_getfield(L, UPVALUE(SAVING), "form_of");
    lua_pushvalue(L, index);
    call(L, recorder, 1, 2);
    ProwlRecordNode node = {check_form(L, recorder, -2),
                            lua_isnil(L, -1) ? -1 : prowl_plain_number(L, -1, false).integer};
    lua_pop(L, 2);
    need_memory(L, prowl_array_push(&recorder->nodes, node) &&
                       prowl_addresses_set(&recorder->node_numbers, address, (size_t)recorder->nodes.count));
    return node;
}

// The count is patched in, so it must fit in a tag.
static void put_count(ProwlRecorder *recorder, size_t at, int count) {
    if (at < recorder->records.size) recorder->records.data[at] = (uint8_t)(PROWL_PLAIN_SMALL + count);
}

static int put_extra(ProwlRecorder *recorder, int field, double value) {
    put_integer(recorder, field);
    put_number(recorder, value);
    return 2;
}

// Writes the task on top of the stack, and pops it. `form` is its form, or 0 if its node must be asked.
static void put_task(lua_State *L, ProwlRecorder *recorder, int npc, int32_t form) {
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
    ProwlRecordNode node = form > 0 ? (ProwlRecordNode){form, -1} : find_node(L, recorder, task + NODE);
    ProwlRecordForm own = recorder->forms.items[node.form - 1];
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
int prowl_record_npcs(lua_State *L) {
    enum { LIST = 1, FORM, KEY_TASK, KEY_DRIVER, NPC };
    luaL_checktype(L, LIST, LUA_TTABLE);
    lua_settop(L, FORM);
    lua_pushliteral(L, "task");
    lua_pushliteral(L, "driver");
    ProwlRecorder *recorder = enter(L);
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

// The arguments of `script`.
enum { NPC = 1, SELF, EXPORTS, CHILD, CHILD_FORM, LOCALS, COUNT, HELD, TURNS, REST };

// Writes a list of what a script holds. EXPORTS has plain data for each value that is not plain, or false for a hole.
static void put_values(lua_State *L, ProwlRecorder *recorder, int list, int count) {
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
int prowl_record_script(lua_State *L) {
    luaL_checktype(L, LOCALS, LUA_TTABLE);
    luaL_checktype(L, HELD, LUA_TTABLE);
    luaL_checktype(L, TURNS, LUA_TTABLE);
    ProwlRecorder *recorder = enter(L);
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
