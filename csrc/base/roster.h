// The members of an owner: their handles and their ids. A zeroed roster is empty.
// A newcomer takes the lowest free slot, so a roster that is saved and restored goes on as the original would.
#ifndef PROWL_BASE_ROSTER_H
#define PROWL_BASE_ROSTER_H

#include "base/array.h"
#include "prowl/types.h"

enum { PROWL_MAX_MEMBERS = 1 << 20 };

// Whole numbers up to this size are exact in every Lua.
#define PROWL_MAX_INTEGER 9007199254740991.0

typedef struct {
    ProwlId id; // its kind is PROWL_ID_NONE in a free slot
    uint32_t generation;
    int32_t role;  // the owner's own: which kind of member this is
    int32_t index; // the owner's own: where the member's data lies
    int32_t next_in_bucket;
} ProwlMember;

typedef struct ProwlRoster {
    PROWL_ARRAY(ProwlMember) slots;
    ProwlIndices buckets;
    int32_t count;
    int32_t lowest_free; // no slot below it is free
    int64_t last_number; // the last id that the roster chose; save it with the members
} ProwlRoster;

// PROWL_BAD_ARGUMENT if the id is taken or the roster is full. A failure changes nothing.
ProwlStatus prowl_roster_add(ProwlRoster *roster, ProwlId id, ProwlHandle *handle, ProwlError *error);
// Puts a saved member back in its slot. PROWL_BAD_DATA if the slot or the id is taken or out of range.
ProwlStatus prowl_roster_restore(ProwlRoster *roster, int32_t slot, ProwlId id, ProwlHandle *handle, ProwlError *error);
void prowl_roster_remove(ProwlRoster *roster, ProwlHandle handle);
// A zeroed handle if no member has that id.
ProwlHandle prowl_roster_find(const ProwlRoster *roster, ProwlId id);
// The first member in `slot` or after it; a zeroed handle if there is none.
ProwlHandle prowl_roster_from(const ProwlRoster *roster, int32_t slot);
size_t prowl_roster_bytes(const ProwlRoster *roster);
void prowl_roster_free(ProwlRoster *roster);

// NULL once the member is removed. The pointer lasts until the next addition.
static inline ProwlMember *prowl_roster_member(const ProwlRoster *roster, ProwlHandle handle) {
    if (handle.slot < 0 || handle.slot >= roster->slots.count) return NULL;
    ProwlMember *member = &roster->slots.items[handle.slot];
    return member->generation == handle.generation && member->id.kind != PROWL_ID_NONE ? member : NULL;
}

static inline bool prowl_same_handle(ProwlHandle a, ProwlHandle b) {
    return a.slot == b.slot && a.generation == b.generation;
}

#endif
