// Equal data gives equal bytes, whatever order Lua keeps its keys in.
#include "binding/arguments.h"
#include "binding/object.h"
#include "binding/results.h"
#include "binding/world/plain.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

typedef ProwlPlainValue Value;
typedef ProwlPlainEntry Entry;

// A pack keeps a longer string in its list, so that many packs share it.
enum { LONGEST_PACKED = 40 };

void prowl_encoder_free(void *block) {
    ProwlEncoder *encoder = (ProwlEncoder *)block;
    prowl_free(encoder->writer.data);
    encoder->writer = (ProwlWriter){0};
    prowl_addresses_free(&encoder->anchors);
    prowl_array_free(&encoder->numbers);
    prowl_array_free(&encoder->later);
    prowl_array_free(&encoder->entries);
}

static void need_memory(const ProwlEncoder *encoder, bool was_found) {
    if (!was_found) prowl_raise(encoder->L, "not enough memory");
}

// Keeps the value at `index` alive, under a new anchor.
static int32_t keep(ProwlEncoder *encoder, int index) {
    need_memory(encoder, prowl_array_push(&encoder->numbers, 0));
    lua_pushvalue(encoder->L, index);
    lua_rawseti(encoder->L, encoder->anchored, encoder->numbers.count);
    return encoder->numbers.count;
}

// Anchors the value at `index`, if nothing at that address has been.
static int32_t anchor(ProwlEncoder *encoder, int index, const void *address) {
    ProwlAddresses *anchors = &encoder->anchors;
    need_memory(encoder,
                2 * anchors->count < anchors->capacity || prowl_addresses_reserve(anchors, anchors->count + 1));
    ProwlAddressSlot *slot = prowl_addresses_slot(anchors, (uintptr_t)address);
    if (slot->address == 0) {
        *slot = (ProwlAddressSlot){(uintptr_t)address, (size_t)keep(encoder, index)};
        anchors->count++;
    }
    return (int32_t)slot->value;
}

static Value read_text(ProwlEncoder *encoder, int index, ProwlPlainTag tag, const void *address) {
    Value value = {tag};
    size_t size = 0;
    value.text = lua_tolstring(encoder->L, index, &size);
    value.integer = (int64_t)size;
    value.anchor = anchor(encoder, index, address ? address : value.text);
    return value;
}

static Value read_engine_value(ProwlEncoder *encoder, int index) {
    lua_State *L = encoder->L;
    const char *address = (const char *)lua_topointer(L, index);
    Value value = {PROWL_PLAIN_NIL};
    int32_t known = (int32_t)prowl_addresses_get(&encoder->anchors, (uintptr_t)address);
    if (known > 0) {
        lua_rawgeti(L, encoder->anchored, known);
    } else {
        anchor(encoder, index, address + 1); // the userdata's own address is for its description
        lua_pushvalue(L, index);
        lua_rawgeti(L, encoder->anchored, 0);
        lua_insert(L, -2);
        lua_call(L, 1, 1);
        encoder->L = L;
    }
    if (lua_type(L, -1) == LUA_TSTRING) value = read_text(encoder, -1, PROWL_PLAIN_ENGINE, address);
    lua_pop(L, 1);
    return value;
}

static bool has_metatable(lua_State *L, int index) {
    if (!lua_getmetatable(L, index)) return false;
    lua_pop(L, 1);
    return true;
}

// What is not plain data reads as nil, or in a pack as held. A held string still sorts by its text.
static Value read_other(ProwlEncoder *encoder, int index, int type) {
    lua_State *L = encoder->L;
    Value value = {PROWL_PLAIN_NIL};
    if (type == LUA_TSTRING) {
        value = read_text(encoder, index, PROWL_PLAIN_STRING, NULL);
        if (encoder->held && value.integer > LONGEST_PACKED) value.tag = PROWL_PACK_HELD;
    } else if (type == LUA_TBOOLEAN) {
        value.tag = lua_toboolean(L, index) ? PROWL_PLAIN_TRUE : PROWL_PLAIN_FALSE;
    } else if (type == LUA_TTABLE && !encoder->is_shallow && !has_metatable(L, index)) {
        value.tag = PROWL_PLAIN_TABLE;
        value.anchor = anchor(encoder, index, lua_topointer(L, index));
    } else if (encoder->held) {
        value.tag = PROWL_PACK_HELD;
        value.anchor = keep(encoder, index);
    } else if (type == LUA_TUSERDATA && encoder->takes_parts && prowl_to_scratch_bytes(L, index)) {
        value.tag = PROWL_PLAIN_STRING; // with no text, until it is written
        value.anchor = keep(encoder, index);
    } else if (type == LUA_TUSERDATA) {
        value = read_engine_value(encoder, index);
    }
    if (value.tag == PROWL_PLAIN_NIL) encoder->has_left_out = true;
    return value;
}

static inline Value read_value(ProwlEncoder *encoder, int index) {
    int type = lua_type(encoder->L, index);
    return type == LUA_TNUMBER ? prowl_plain_number(encoder->L, index, encoder->keeps_floats)
                               : read_other(encoder, index, type);
}

static int compare_keys(const void *first, const void *second) {
    const Value *a = &((const Entry *)first)->key, *b = &((const Entry *)second)->key;
    if (a->tag != b->tag) return a->tag < b->tag ? -1 : 1;
    size_t shorter = (size_t)(a->integer < b->integer ? a->integer : b->integer);
    int order = a->text && b->text ? memcmp(a->text, b->text, shorter) : !b->text - !a->text;
    if (order != 0) return order;
    if (a->integer == b->integer) return a->anchor - b->anchor;
    if (a->tag != PROWL_PLAIN_FLOAT) return a->integer < b->integer ? -1 : 1;
    return prowl_plain_double(*a) < prowl_plain_double(*b) ? -1 : 1;
}

static bool is_at(const Entry *entry, int32_t position) {
    return entry->key.tag == PROWL_PLAIN_INTEGER && entry->key.integer == position;
}

// Adds the entries of the table on top of the stack to the encoder's, in order, and pops it.
static void collect_entries(ProwlEncoder *encoder) {
    lua_State *L = encoder->L;
    int32_t first = encoder->entries.count;
    bool is_list = true;
    int32_t count = 0;
    for (lua_pushnil(L); lua_next(L, -2); lua_pop(L, 1)) {
        Value key = {PROWL_PLAIN_INTEGER, 0, ++count, NULL};
        if (!is_list || !prowl_is_position(L, -2, count)) {
            is_list = false;
            key = read_value(encoder, -2);
        }
        Value value = read_value(encoder, -1);
        need_memory(encoder, prowl_array_push(&encoder->entries, (Entry){key, value}));
    }
    lua_pop(L, 1);
    if (!is_list && count > 1) qsort(encoder->entries.items + first, (size_t)count, sizeof(Entry), compare_keys);
}

static void write_other(ProwlEncoder *encoder, Value value, int depth);

static inline void write_value(ProwlEncoder *encoder, Value value, int depth) {
    if (value.tag == PROWL_PLAIN_INTEGER || value.tag == PROWL_PLAIN_FLOAT) {
        prowl_write_plain_number(&encoder->writer, value);
    } else {
        write_other(encoder, value, depth);
    }
}

// Writes the entries from `first` on, and leaves them where they are.
static void write_entries(ProwlEncoder *encoder, int32_t first, int depth) {
    int32_t end = encoder->entries.count, list = first, items = 0, others = 0;
    for (int32_t i = first; i < end; i++) {
        Entry *entry = &encoder->entries.items[i];
        if (is_at(entry, items + 1)) {
            if (items++ == 0) list = i;
            entry->key.tag = PROWL_PLAIN_NIL;
        }
        if (entry->value.tag == PROWL_PLAIN_NIL) entry->key.tag = PROWL_PLAIN_NIL;
        others += entry->key.tag != PROWL_PLAIN_NIL;
    }
    prowl_write_varint(&encoder->writer, (uint64_t)items);
    prowl_write_varint(&encoder->writer, (uint64_t)others);
    for (int32_t i = list; i < list + items; i++) write_value(encoder, encoder->entries.items[i].value, depth + 1);
    for (int32_t i = first; others > 0 && i < end; i++) {
        if (encoder->entries.items[i].key.tag == PROWL_PLAIN_NIL) continue;
        write_value(encoder, encoder->entries.items[i].key, depth + 1);
        write_value(encoder, encoder->entries.items[i].value, depth + 1);
    }
}

static void write_contents(ProwlEncoder *encoder, int32_t table, int depth) {
    int32_t first = encoder->entries.count;
    lua_rawgeti(encoder->L, encoder->anchored, table);
    collect_entries(encoder);
    write_entries(encoder, first, depth);
    encoder->entries.count = first;
}

// The list also has each value's position, under that value.
// A function is added only if it is named, and nothing is whose name is false.
static int hold(ProwlEncoder *encoder, int32_t anchor) {
    lua_State *L = encoder->L;
    lua_rawgeti(L, encoder->anchored, anchor);
    int value = lua_gettop(L);
    lua_pushvalue(L, value);
    lua_rawget(L, encoder->held);
    int position = (int)lua_tointeger(L, -1);
    lua_pushvalue(L, value);
    if (position == 0) lua_rawget(L, encoder->named);
    if (position == 0 && (lua_isnil(L, -1) ? !lua_isfunction(L, value) : lua_toboolean(L, -1))) {
        lua_pushvalue(L, value);
        lua_rawseti(L, encoder->held, position = (int)prowl_raw_length(L, encoder->held) + 1);
        lua_pushvalue(L, value);
        lua_pushinteger(L, position);
        lua_rawset(L, encoder->held);
    }
    lua_settop(L, value - 1);
    return position;
}

// Writes a part of a world's save as a string's length and bytes, and frees it.
static void write_part(ProwlEncoder *encoder, int32_t anchor) {
    lua_rawgeti(encoder->L, encoder->anchored, anchor);
    ProwlBytes *part = (ProwlBytes *)lua_touserdata(encoder->L, -1);
    lua_pop(encoder->L, 1);
    prowl_write_varint(&encoder->writer, part->size);
    prowl_write_bytes(&encoder->writer, part->data, part->size);
    prowl_bytes_free(part);
}

static void write_other(ProwlEncoder *encoder, Value value, int depth) {
    ProwlWriter *writer = &encoder->writer;
    bool is_held = encoder->held && value.tag == PROWL_PACK_HELD;
    int32_t *number = value.anchor > 0 && !is_held ? &encoder->numbers.items[value.anchor - 1] : NULL;
    int tag = number && *number > 0 ? PROWL_PLAIN_AGAIN : (int)value.tag;
    if (number && *number == 0) *number = ++encoder->written;
    if (tag == PROWL_PLAIN_TABLE && depth >= PROWL_PLAIN_MOST_DEPTH) tag = PROWL_PLAIN_LATER;
    prowl_write_byte(writer, (uint8_t)tag);
    if (tag == PROWL_PLAIN_STRING && !value.text) {
        write_part(encoder, value.anchor);
        return;
    }
    switch (tag) {
    case PROWL_PLAIN_STRING:
    case PROWL_PLAIN_ENGINE:
        prowl_write_varint(writer, (uint64_t)(is_held ? hold(encoder, value.anchor) : value.integer));
        if (!is_held) prowl_write_bytes(writer, value.text, (size_t)value.integer);
        break;
    case PROWL_PLAIN_TABLE: write_contents(encoder, value.anchor, depth); break;
    case PROWL_PLAIN_LATER: need_memory(encoder, prowl_array_push(&encoder->later, value.anchor)); break;
    case PROWL_PLAIN_AGAIN: prowl_write_varint(writer, (uint64_t)*number); break; // NOLINT: it has an anchor
    default: break;
    }
}

static void write_root(ProwlEncoder *encoder, Value value) {
    write_value(encoder, value, 0);
    for (int32_t i = 0; i < encoder->later.count; i++) write_contents(encoder, encoder->later.items[i], 0);
    encoder->later.count = 0;
}

int32_t prowl_encode_root(ProwlEncoder *encoder, int index) {
    Value value = read_value(encoder, index);
    if (value.anchor == 0) return 0;
    if (encoder->numbers.items[value.anchor - 1] == 0) write_root(encoder, value);
    return encoder->numbers.items[value.anchor - 1];
}

// Each turn of a script makes several small packs, so an encoder is kept from one use to the next. Its table of anchors
// holds it, and waits in a weak table.
#define IDLE_ENCODERS lua_upvalueindex(2)
enum { OWN_ENCODER = -1, MOST_KEPT = 64 };

static ProwlEncoder *push_encoder(lua_State *L) {
    lua_rawgeti(L, IDLE_ENCODERS, 1);
    lua_pushnil(L);
    lua_rawseti(L, IDLE_ENCODERS, 1);
    if (lua_isnil(L, -1)) {
        lua_createtable(L, MOST_KEPT, 2);
        lua_pushlightuserdata(L, prowl_push_scratch(L, sizeof(ProwlEncoder), prowl_encoder_free));
        lua_rawseti(L, -3, OWN_ENCODER);
        lua_rawseti(L, -2, OWN_ENCODER - 1);
    }
    lua_rawgeti(L, -1, OWN_ENCODER);
    ProwlEncoder *encoder = (ProwlEncoder *)lua_touserdata(L, -1);
    encoder->L = L;
    encoder->anchored = lua_gettop(L) - 1;
    encoder->held = encoder->written = encoder->entries.count = 0;
    encoder->writer.size = 0;
    encoder->keeps_floats = true;
    encoder->is_shallow = encoder->has_left_out = encoder->takes_parts = false;
    return encoder;
}

static void put_away(ProwlEncoder *encoder) {
    lua_State *L = encoder->L;
    if (encoder->numbers.count > MOST_KEPT || encoder->writer.size > 64 * MOST_KEPT) {
        prowl_encoder_free(encoder);
        return;
    }
    for (; encoder->numbers.count > 0; encoder->numbers.count--) {
        lua_pushnil(L);
        lua_rawseti(L, encoder->anchored, encoder->numbers.count);
    }
    ProwlAddresses *anchors = &encoder->anchors;
    if (anchors->count > 0) memset(anchors->slots, 0, anchors->capacity * sizeof *anchors->slots);
    anchors->count = 0;
    lua_pushvalue(L, encoder->anchored);
    lua_rawseti(L, IDLE_ENCODERS, 1);
}

static void push_bytes(ProwlEncoder *encoder) {
    need_memory(encoder, !encoder->writer.failed);
    lua_pushlstring(encoder->L, (const char *)encoder->writer.data, encoder->writer.size);
}

// encode(root, form, describe, size) gives the bytes, and whether anything was left out. The form "world" is a sealed
// save, and "digest" a checksum of one; both write whole floats as integers, as "exact" does not. `describe` gives a
// string for a userdata, or nil. `size` is about how many bytes to expect, or nil.
static int plain_encode(lua_State *L) {
    enum { ROOT = 1, FORM, DESCRIBE, SIZE };
    enum { WORLD, EXACT, DIGEST };
    static const char *const FORMS[] = {"world", "exact", "digest", NULL};
    int form = luaL_checkoption(L, FORM, NULL, FORMS);
    luaL_checktype(L, DESCRIBE, LUA_TFUNCTION);
    double size = lua_tonumber(L, SIZE);
    ProwlEncoder *encoder = push_encoder(L);
    if (size > 0 && size < INT32_MAX) prowl_writer_reserve(&encoder->writer, (size_t)size / 2);
    lua_pushvalue(L, DESCRIBE);
    lua_rawseti(L, encoder->anchored, 0);
    encoder->keeps_floats = form == EXACT;
    encoder->takes_parts = form == WORLD;
    ProwlWriter *writer = &encoder->writer;
    if (form == WORLD) prowl_begin_save(writer, PROWL_WORLD_LETTERS, PROWL_WORLD_VERSION);
    write_root(encoder, read_value(encoder, ROOT));
    if (form == WORLD) prowl_write_seal(writer);
    if (form == DIGEST && !writer->failed) {
        prowl_push_integer(L, (int64_t)(prowl_checksum(writer->data, writer->size) >> 11));
    } else {
        push_bytes(encoder);
    }
    lua_pushboolean(L, encoder->has_left_out);
    put_away(encoder);
    return 2;
}

// pack(root, held, named, most, keys) gives the bytes and the number of its entries. With `most` it is shallow: every
// table in it is held, and it gives nothing if it has more entries than that. `keys` is then given those of its keys,
// in order, whose values are not plain scalars.
static int plain_pack(lua_State *L) {
    enum { ROOT = 1, HELD, NAMED, MOST, KEYS };
    for (int i = ROOT; i <= NAMED; i++) luaL_checktype(L, i, LUA_TTABLE);
    lua_settop(L, KEYS);
    double most = luaL_optnumber(L, MOST, HUGE_VAL), count = 0;
    for (lua_pushnil(L); count <= most && most < HUGE_VAL && lua_next(L, ROOT); lua_pop(L, 1)) count++;
    if (count > most) return 0;
    lua_settop(L, KEYS);
    ProwlEncoder *encoder = push_encoder(L);
    encoder->held = HELD;
    encoder->named = NAMED;
    encoder->is_shallow = !lua_isnil(L, MOST);
    if (encoder->is_shallow) {
        lua_pushvalue(L, ROOT);
        collect_entries(encoder);
        for (int32_t i = 0, listed = 0; lua_istable(L, KEYS) && i < encoder->entries.count; i++) {
            Entry entry = encoder->entries.items[i];
            if (entry.value.tag != PROWL_PACK_HELD || entry.value.text) continue;
            if (entry.key.anchor == 0 && entry.key.tag != PROWL_PLAIN_INTEGER) continue;
            lua_rawgeti(L, encoder->anchored, entry.key.anchor);
            if (entry.key.anchor == 0) lua_pop(L, 1), prowl_push_integer(L, entry.key.integer);
            lua_rawseti(L, KEYS, ++listed);
        }
        prowl_write_byte(&encoder->writer, PROWL_PLAIN_TABLE);
        encoder->written = 1;
        write_entries(encoder, 0, 0);
    } else {
        write_root(encoder, read_value(encoder, ROOT));
    }
    push_bytes(encoder);
    lua_pushinteger(L, encoder->entries.count);
    put_away(encoder);
    return 2;
}

void prowl_open_plain(lua_State *L) {
    static const luaL_Reg FUNCTIONS[] = {
        {"decode", prowl_plain_decode},
        {"unpack", prowl_plain_unpack},
        {"recorder", prowl_plain_recorder},
        {"read_record", prowl_plain_read_record},
        {"check_records", prowl_plain_check_records},
        {NULL, NULL},
    };
    static const luaL_Reg ENCODERS[] = {{"encode", plain_encode}, {"pack", plain_pack}};
    prowl_add_functions(L, "sandbox", FUNCTIONS);
    lua_getfield(L, -1, "sandbox");
    for (int i = 0; i < PROWL_COUNT(ENCODERS); i++) {
        lua_pushstring(L, ENCODERS[i].name);
        lua_createtable(L, 1, 1);
        lua_pushliteral(L, "v");
        lua_setfield(L, -2, "__mode");
        lua_pushvalue(L, -1);
        lua_setmetatable(L, -2);
        lua_pushcclosure(L, ENCODERS[i].func, 2);
        lua_setfield(L, -2, ENCODERS[i].name);
    }
    lua_pop(L, 1);
}
