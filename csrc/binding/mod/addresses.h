// A map from addresses to positive numbers. A zeroed one is empty. It never touches Lua, so an allocator may use it.
#ifndef PROWL_BINDING_MOD_ADDRESSES_H
#define PROWL_BINDING_MOD_ADDRESSES_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef struct {
    uintptr_t address; // 0 in a free slot
    size_t value;
} ProwlAddressSlot;

typedef struct {
    ProwlAddressSlot *slots;
    size_t count, capacity; // the capacity is a power of two, and at least twice the count
} ProwlAddresses;

// False when memory runs out, which it never does for a value of 0.
bool prowl_addresses_set(ProwlAddresses *map, uintptr_t address, size_t value);
// The slot that has the address, or else the free one where it belongs. The map must have room.
static inline ProwlAddressSlot *prowl_addresses_slot(const ProwlAddresses *map, uintptr_t address) {
    for (size_t at = (size_t)((uint64_t)address * 0x9e3779b97f4a7c15U >> 32);; at++) {
        ProwlAddressSlot *slot = &map->slots[at & (map->capacity - 1)];
        if (slot->address == address || slot->address == 0) return slot;
    }
}

// 0 for an address that has no value.
static inline size_t prowl_addresses_get(const ProwlAddresses *map, uintptr_t address) {
    return map->count > 0 ? prowl_addresses_slot(map, address)->value : 0;
}

// Makes room for that many in all.
bool prowl_addresses_reserve(ProwlAddresses *map, size_t count);
void prowl_addresses_free(ProwlAddresses *map);

// A map may instead be a set of objects. Those that are near each other share a word of bits, which spares cache
// misses.
bool prowl_addresses_mark(ProwlAddresses *set, uintptr_t object);
bool prowl_addresses_has_mark(const ProwlAddresses *set, uintptr_t object);

#endif
