#include "base/roster.h"

#include "base/error.h"
#include "base/random.h"
#include "base/stream.h"

#include <math.h>
#include <string.h>

static bool is_free(const ProwlRoster *roster, int32_t slot) {
    return slot >= roster->slots.count || roster->slots.items[slot].id.kind == PROWL_ID_NONE;
}

static bool same_id(ProwlId a, ProwlId b) {
    if (a.kind != b.kind) return false;
    return a.kind == PROWL_ID_TEXT ? strcmp(a.text, b.text) == 0 : a.number == b.number;
}

static int32_t *bucket_of(const ProwlRoster *roster, ProwlId id) {
    uint64_t key = id.kind == PROWL_ID_TEXT ? prowl_checksum(id.text, strlen(id.text)) : (uint64_t)id.number;
    return &roster->buckets.items[prowl_mix(key) % (uint64_t)roster->buckets.count];
}

static void file_in_bucket(ProwlRoster *roster, int32_t slot) {
    int32_t *bucket = bucket_of(roster, roster->slots.items[slot].id);
    roster->slots.items[slot].next_in_bucket = *bucket;
    *bucket = slot;
}

static bool make_room(ProwlRoster *roster, int32_t slot) {
    if (!prowl_array_reserve(&roster->slots, slot + 1)) return false;
    while (roster->slots.count <= slot) roster->slots.items[roster->slots.count++] = (ProwlMember){{PROWL_ID_NONE}};
    if (roster->count < roster->buckets.count) return true;
    if (!prowl_array_resize(&roster->buckets, 2 * roster->count + 8)) return false;
    for (int32_t bucket = 0; bucket < roster->buckets.count; bucket++) roster->buckets.items[bucket] = -1;
    for (int32_t other = 0; other < roster->slots.count; other++) {
        if (!is_free(roster, other)) file_in_bucket(roster, other);
    }
    return true;
}

static ProwlStatus occupy(ProwlRoster *roster, int32_t slot, ProwlId id, ProwlHandle *handle, ProwlError *error) {
    PROWL_ASSERT(is_free(roster, slot) && id.kind != PROWL_ID_NONE);
    if (!make_room(roster, slot)) return prowl_out_of_memory(error);
    if (id.kind == PROWL_ID_TEXT) {
        id.text = (const char *)prowl_duplicate(id.text, strlen(id.text) + 1, 1);
        if (!id.text) return prowl_out_of_memory(error);
    }
    ProwlMember *member = &roster->slots.items[slot];
    *member = (ProwlMember){.id = id, .generation = member->generation % UINT32_MAX + 1};
    file_in_bucket(roster, slot);
    roster->count++;
    *handle = (ProwlHandle){slot, member->generation};
    PROWL_ASSERT(prowl_same_handle(prowl_roster_find(roster, id), *handle));
    return PROWL_OK;
}

static bool is_taken(const ProwlRoster *roster, ProwlId id) { return prowl_roster_find(roster, id).generation != 0; }

static ProwlStatus refuse_taken_id(ProwlId id, ProwlStatus status, ProwlError *error) {
    if (id.kind == PROWL_ID_TEXT) return prowl_fail(error, status, "the id '%.200s' is already in use", id.text);
    return prowl_fail(error, status, "the id %lld is already in use", (long long)id.number);
}

ProwlStatus prowl_roster_add(ProwlRoster *roster, ProwlId id, ProwlHandle *handle, ProwlError *error) {
    if (roster->count >= PROWL_MAX_MEMBERS) {
        return prowl_fail(error, PROWL_BAD_ARGUMENT, "the limit of %d members is reached", PROWL_MAX_MEMBERS);
    }
    bool choose = id.kind == PROWL_ID_NONE;
    if (choose) {
        id = (ProwlId){.kind = PROWL_ID_NUMBER, .number = roster->last_number + 1};
        while (is_taken(roster, id)) id.number++;
    } else if (is_taken(roster, id)) {
        return refuse_taken_id(id, PROWL_BAD_ARGUMENT, error);
    }
    PROWL_ASSERT(roster->lowest_free <= roster->count);
    while (!is_free(roster, roster->lowest_free)) roster->lowest_free++;
    ProwlStatus status = occupy(roster, roster->lowest_free, id, handle, error);
    if (status == PROWL_OK && choose) roster->last_number = id.number;
    return status;
}

ProwlStatus prowl_roster_restore(ProwlRoster *roster, int32_t slot, ProwlId id, ProwlHandle *handle,
                                 ProwlError *error) {
    bool bad_id = id.kind == PROWL_ID_NONE || fabs((double)id.number) > PROWL_MAX_INTEGER;
    if (slot < 0 || slot >= PROWL_MAX_MEMBERS || !is_free(roster, slot) || bad_id) {
        return prowl_fail(error, PROWL_BAD_DATA, "a saved member has a bad slot or id");
    }
    if (is_taken(roster, id)) return refuse_taken_id(id, PROWL_BAD_DATA, error);
    return occupy(roster, slot, id, handle, error);
}

void prowl_roster_remove(ProwlRoster *roster, ProwlHandle handle) {
    ProwlMember *member = prowl_roster_member(roster, handle);
    if (!member) return;
    int32_t *link = bucket_of(roster, member->id);
    PROWL_ASSERT(*link >= 0 && roster->count > 0);
    while (*link != handle.slot) link = &roster->slots.items[*link].next_in_bucket;
    *link = member->next_in_bucket;
    if (member->id.kind == PROWL_ID_TEXT) prowl_free((void *)member->id.text);
    member->id = (ProwlId){PROWL_ID_NONE};
    roster->count--;
    if (handle.slot < roster->lowest_free) roster->lowest_free = handle.slot;
}

ProwlHandle prowl_roster_find(const ProwlRoster *roster, ProwlId id) {
    int32_t slot = roster->count > 0 ? *bucket_of(roster, id) : -1;
    for (; slot >= 0; slot = roster->slots.items[slot].next_in_bucket) {
        const ProwlMember *member = &roster->slots.items[slot];
        if (same_id(member->id, id)) return (ProwlHandle){slot, member->generation};
    }
    return (ProwlHandle){0};
}

ProwlHandle prowl_roster_from(const ProwlRoster *roster, int32_t slot) {
    for (; slot < roster->slots.count; slot++) {
        if (!is_free(roster, slot)) return (ProwlHandle){slot, roster->slots.items[slot].generation};
    }
    return (ProwlHandle){0};
}

size_t prowl_roster_bytes(const ProwlRoster *roster) {
    return prowl_array_bytes(&roster->slots) + prowl_array_bytes(&roster->buckets);
}

void prowl_roster_free(ProwlRoster *roster) {
    for (int32_t slot = 0; slot < roster->slots.count; slot++) {
        ProwlId id = roster->slots.items[slot].id;
        if (id.kind == PROWL_ID_TEXT) prowl_free((void *)id.text);
    }
    prowl_array_free(&roster->slots);
    prowl_array_free(&roster->buckets);
    *roster = (ProwlRoster){0};
}
