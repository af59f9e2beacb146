// What writes the records of NPCs, and the row of plain values beside them. Lua holds it as a table of closures.
#ifndef PROWL_BINDING_PLAIN_RECORDER_H
#define PROWL_BINDING_PLAIN_RECORDER_H

#include "binding/arguments.h"
#include "binding/world/plain.h"

// The upvalues that a recorder's functions share. FORMS has each form's `save` by its number, and its fields' names by
// the negative of that. The keys are the names of the fields that every task has.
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
enum { MOST_FIELDS = 64, MOST_DEPTH = 2000, USUAL_RECORD = 400 };

// A field that has its first value is left out. A first value that is a table is empty.
typedef struct {
    int type;
    double number;
    const char *text;
} ProwlFirstValue;

// What NPCs, or the tasks of one kind with so many children, have in common.
typedef struct {
    int32_t firsts, fields, children;
    bool has_more, has_more_when_idle, writes_more;
} ProwlRecordForm;

typedef struct {
    int32_t form;
    int64_t options; // -1 for none
} ProwlRecordNode;

typedef struct {
    ProwlEncoder encoder;
    ProwlWriter records;
    ProwlAddresses node_numbers;
    PROWL_ARRAY(ProwlRecordNode) nodes;
    PROWL_ARRAY(ProwlRecordForm) forms;
    PROWL_ARRAY(ProwlFirstValue) firsts;
    int32_t memories; // the last number of what is in a memory
    const void *driver;
    double stirs;
    int calls; // under way
} ProwlRecorder;

static inline ProwlRecorder *enter(lua_State *L) {
    ProwlRecorder *recorder = (ProwlRecorder *)lua_touserdata(L, UPVALUE(RECORDER));
    recorder->encoder.L = L;
    recorder->calls++;
    return recorder;
}

static inline void need_memory(lua_State *L, bool was_found) {
    if (!was_found) prowl_raise(L, "not enough memory");
}

static inline int32_t number_at(const ProwlRecorder *recorder, const void *address) {
    size_t anchor = prowl_addresses_get(&recorder->encoder.anchors, (uintptr_t)address);
    return anchor > 0 ? recorder->encoder.numbers.items[anchor - 1] : 0;
}

// The number of a table in a memory, or else 0.
static inline int32_t number_in_memory(lua_State *L, const ProwlRecorder *recorder, int index) {
    int32_t number = number_at(recorder, lua_topointer(L, index));
    return number <= recorder->memories ? number : 0;
}

int prowl_record_npcs(lua_State *L);
int prowl_record_script(lua_State *L);

#endif
