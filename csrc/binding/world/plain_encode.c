// Equal data gives equal bytes, whatever order Lua keeps its keys in.
#include "base/stream.h"
#include "binding/arguments.h"
#include "binding/mod/addresses.h"
#include "binding/object.h"
#include "binding/results.h"
#include "binding/world/plain.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

// The stack. ANCHORS keeps each string and table alive under its number, since a finalizer may change the data.
enum { ROOT = 1, FORM, DESCRIBE, SCRATCH, ANCHORS };
enum { WORLD, EXACT, DIGEST };

typedef struct {
    ProwlPlainTag tag;
    int32_t anchor;
    int64_t integer; // or the length of the text
    double number;
    const char *text;
} Value;

typedef struct {
    Value key, value;
} Entry;

typedef struct {
    lua_State *L;
    ProwlWriter writer;
    ProwlBytes bytes;
    ProwlAddresses anchors;
    ProwlIndices numbers; // for each anchor, its number in the bytes, or 0 until it is written
    ProwlIndices later;   // anchors
    PROWL_ARRAY(Entry) entries;
    int32_t written;
    bool keeps_floats, has_left_out;
} Encoder;

static void release(void *block) {
    Encoder *encoder = (Encoder *)block;
    prowl_free(encoder->writer.data);
    encoder->writer.data = NULL;
    prowl_bytes_free(&encoder->bytes);
    prowl_addresses_free(&encoder->anchors);
    prowl_array_free(&encoder->numbers);
    prowl_array_free(&encoder->later);
    prowl_array_free(&encoder->entries);
}

static void need_memory(const Encoder *encoder, bool was_found) {
    if (!was_found) prowl_raise(encoder->L, "not enough memory");
}

static Value read_number(const Encoder *encoder, int index) {
    Value value = {PROWL_PLAIN_INTEGER};
#if LUA_VERSION_NUM >= 503
    if (lua_isinteger(encoder->L, index)) {
        value.integer = lua_tointeger(encoder->L, index);
        return value;
    }
    double largest = encoder->keeps_floats ? -1 : PROWL_MAX_INTEGER;
#else
    double largest = encoder->keeps_floats ? INT32_MAX : PROWL_MAX_INTEGER; // past it, Lua 5.4's products could wrap
#endif
    double number = lua_tonumber(encoder->L, index);
    if (fabs(number) <= largest && number == (double)(int64_t)number && (number != 0 || !signbit(number))) {
        value.integer = (int64_t)number;
    } else {
        value.tag = PROWL_PLAIN_FLOAT;
        value.number = isnan(number) ? (double)NAN : number;
    }
    return value;
}

// Anchors the value at `index`, if nothing at that address has been.
static int32_t anchor(Encoder *encoder, int index, const void *address) {
    size_t known = prowl_addresses_get(&encoder->anchors, (uintptr_t)address);
    if (known > 0) return (int32_t)known;
    need_memory(encoder, prowl_array_push(&encoder->numbers, 0));
    lua_pushvalue(encoder->L, index);
    lua_rawseti(encoder->L, ANCHORS, encoder->numbers.count);
    need_memory(encoder, prowl_addresses_set(&encoder->anchors, (uintptr_t)address, (size_t)encoder->numbers.count));
    return encoder->numbers.count;
}

static Value read_text(Encoder *encoder, int index, ProwlPlainTag tag, const void *address) {
    Value value = {tag};
    size_t size = 0;
    value.text = lua_tolstring(encoder->L, index, &size);
    value.integer = (int64_t)size;
    value.anchor = anchor(encoder, index, address ? address : value.text);
    return value;
}

static Value read_engine_value(Encoder *encoder, int index) {
    lua_State *L = encoder->L;
    const char *address = (const char *)lua_topointer(L, index);
    Value value = {PROWL_PLAIN_NIL};
    int32_t known = (int32_t)prowl_addresses_get(&encoder->anchors, (uintptr_t)address);
    if (known > 0) {
        lua_rawgeti(L, ANCHORS, known);
    } else {
        anchor(encoder, index, address + 1); // the userdata's own address is for its description
        lua_pushvalue(L, index);
        lua_pushvalue(L, DESCRIBE);
        lua_insert(L, -2);
        lua_call(L, 1, 1);
    }
    if (lua_type(L, -1) == LUA_TSTRING) value = read_text(encoder, -1, PROWL_PLAIN_ENGINE, address);
    lua_pop(L, 1);
    return value;
}

// What is not plain data reads as nil.
static Value read_value(Encoder *encoder, int index) {
    lua_State *L = encoder->L;
    Value value = {PROWL_PLAIN_NIL};
    switch (lua_type(L, index)) {
    case LUA_TNUMBER: return read_number(encoder, index);
    case LUA_TSTRING: return read_text(encoder, index, PROWL_PLAIN_STRING, NULL);
    case LUA_TBOOLEAN: value.tag = lua_toboolean(L, index) ? PROWL_PLAIN_TRUE : PROWL_PLAIN_FALSE; break;
    case LUA_TUSERDATA: value = read_engine_value(encoder, index); break;
    case LUA_TTABLE:
        if (lua_getmetatable(L, index)) {
            lua_pop(L, 1);
            break;
        }
        value.tag = PROWL_PLAIN_TABLE;
        value.anchor = anchor(encoder, index, lua_topointer(L, index));
        break;
    default: break;
    }
    if (value.tag == PROWL_PLAIN_NIL) encoder->has_left_out = true;
    return value;
}

static int compare_keys(const void *first, const void *second) {
    const Value *a = &((const Entry *)first)->key, *b = &((const Entry *)second)->key;
    if (a->tag != b->tag) return a->tag < b->tag ? -1 : 1;
    int order = a->text ? memcmp(a->text, b->text, (size_t)(a->integer < b->integer ? a->integer : b->integer)) : 0;
    if (order != 0) return order;
    if (a->integer != b->integer) return a->integer < b->integer ? -1 : 1;
    if (a->number != b->number) return a->number < b->number ? -1 : 1;
    return a->anchor - b->anchor;
}

// Adds the entries of the table on top of the stack, but for its first `items`, to the encoder's, in order.
static void collect_entries(Encoder *encoder, int items) {
    lua_State *L = encoder->L;
    int32_t first = encoder->entries.count;
    for (lua_pushnil(L); lua_next(L, -2); lua_pop(L, 1)) {
        double position = lua_type(L, -2) == LUA_TNUMBER ? lua_tonumber(L, -2) : 0;
        if (position >= 1 && position <= items && position == (int)position) continue;
        Entry entry;
        entry.key = read_value(encoder, -2);
        entry.value = read_value(encoder, -1);
        if (entry.key.tag == PROWL_PLAIN_NIL || entry.value.tag == PROWL_PLAIN_NIL) continue;
        need_memory(encoder, prowl_array_push(&encoder->entries, entry));
    }
    size_t count = (size_t)(encoder->entries.count - first);
    if (count > 1) qsort(encoder->entries.items + first, count, sizeof(Entry), compare_keys);
}

// Counts the items of the table on top of the stack, from 1 to the first gap. True if it has nothing else.
static bool count_items(lua_State *L, int *items) {
    bool is_list = true;
    for (lua_pushnil(L); is_list && lua_next(L, -2); lua_pop(L, 1)) {
        is_list = lua_type(L, -2) == LUA_TNUMBER && lua_tonumber(L, -2) == *items + 1;
        *items += is_list;
    }
    if (is_list) return true;
    for (lua_pop(L, 1); lua_rawgeti(L, -1, *items + 1), !lua_isnil(L, -1); lua_pop(L, 1)) ++*items;
    lua_pop(L, 1);
    return false;
}

static void write_value(Encoder *encoder, Value value, int depth);

static void write_contents(Encoder *encoder, int32_t table, int depth) {
    lua_State *L = encoder->L;
    luaL_checkstack(L, 8, "data");
    lua_rawgeti(L, ANCHORS, table);
    int items = 0;
    bool is_list = count_items(L, &items);
    int32_t first = encoder->entries.count;
    if (!is_list) collect_entries(encoder, items);
    int32_t end = encoder->entries.count;
    prowl_write_varint(&encoder->writer, (uint64_t)items);
    prowl_write_varint(&encoder->writer, (uint64_t)(end - first));
    for (int i = 1; i <= items; i++) {
        lua_rawgeti(L, -1, i);
        Value item = read_value(encoder, -1);
        lua_pop(L, 1);
        write_value(encoder, item, depth + 1);
    }
    for (int32_t i = first; i < end; i++) {
        write_value(encoder, encoder->entries.items[i].key, depth + 1);
        write_value(encoder, encoder->entries.items[i].value, depth + 1);
    }
    encoder->entries.count = first;
    lua_pop(L, 1);
}

static void write_value(Encoder *encoder, Value value, int depth) {
    ProwlWriter *writer = &encoder->writer;
    int32_t *number = value.anchor > 0 ? &encoder->numbers.items[value.anchor - 1] : NULL;
    int tag = number && *number > 0 ? PROWL_PLAIN_AGAIN : (int)value.tag;
    if (number && *number == 0) *number = ++encoder->written;
    if (tag == PROWL_PLAIN_TABLE && depth >= PROWL_PLAIN_MOST_DEPTH) tag = PROWL_PLAIN_LATER;
    if (tag == PROWL_PLAIN_INTEGER && value.integer >= 0 && value.integer <= UINT8_MAX - PROWL_PLAIN_SMALL) {
        tag = PROWL_PLAIN_SMALL + (int)value.integer;
    }
    prowl_write_byte(writer, (uint8_t)tag);
    uint64_t twice = (uint64_t)value.integer << 1;
    switch (tag) {
    case PROWL_PLAIN_INTEGER: prowl_write_varint(writer, value.integer < 0 ? ~twice : twice); break;
    case PROWL_PLAIN_FLOAT: prowl_write_double(writer, value.number); break;
    case PROWL_PLAIN_STRING:
    case PROWL_PLAIN_ENGINE:
        prowl_write_varint(writer, (uint64_t)value.integer);
        prowl_write_bytes(writer, value.text, (size_t)value.integer);
        break;
    case PROWL_PLAIN_TABLE: write_contents(encoder, value.anchor, depth); break;
    case PROWL_PLAIN_LATER: need_memory(encoder, prowl_array_push(&encoder->later, value.anchor)); break;
    case PROWL_PLAIN_AGAIN: prowl_write_varint(writer, (uint64_t)*number); break; // NOLINT: it has an anchor
    default: break;
    }
}

// encode(root, form, describe) gives the bytes, and whether anything was left out. The form "world" is a sealed save,
// and "digest" a checksum of one; both write whole floats as integers, as "exact" does not.
// `describe` gives a string for a userdata, or nil.
static int plain_encode(lua_State *L) {
    static const char *const FORMS[] = {"world", "exact", "digest", NULL};
    int form = luaL_checkoption(L, FORM, NULL, FORMS);
    luaL_checktype(L, DESCRIBE, LUA_TFUNCTION);
    lua_settop(L, DESCRIBE);
    Encoder *encoder = (Encoder *)prowl_push_scratch(L, sizeof(Encoder), release);
    lua_newtable(L);
    encoder->L = L;
    encoder->keeps_floats = form == EXACT;
    ProwlWriter *writer = &encoder->writer;
    if (form == WORLD) prowl_begin_save(writer, PROWL_WORLD_LETTERS, PROWL_WORLD_VERSION);
    write_value(encoder, read_value(encoder, ROOT), 0);
    for (int32_t i = 0; i < encoder->later.count; i++) write_contents(encoder, encoder->later.items[i], 0);
    ProwlBytes *bytes = &encoder->bytes;
    ProwlStatus status = form == WORLD ? prowl_seal_save(writer, bytes) : prowl_writer_finish(writer, bytes);
    need_memory(encoder, status == PROWL_OK);
    if (form == DIGEST) {
        prowl_push_integer(L, (int64_t)(prowl_checksum(bytes->data, bytes->size) >> 11));
    } else {
        prowl_push_encoded(L, bytes);
    }
    lua_pushboolean(L, encoder->has_left_out);
    release(encoder);
    return 2;
}

void prowl_open_plain(lua_State *L) {
    static const luaL_Reg FUNCTIONS[] = {{"encode", plain_encode}, {"decode", prowl_plain_decode}, {NULL, NULL}};
    prowl_add_functions(L, "sandbox", FUNCTIONS);
}
