// A map from addresses to positive numbers. A zeroed one is empty. It never touches Lua, so an allocator may use it.
#ifndef PROWL_BINDING_ADDRESSES_H
#define PROWL_BINDING_ADDRESSES_H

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

// 0 for an address that has no value.
size_t prowl_addresses_get(const ProwlAddresses *map, uintptr_t address);
// False when memory runs out, which it never does for a value of 0.
bool prowl_addresses_set(ProwlAddresses *map, uintptr_t address, size_t value);
// Makes room for that many in all.
bool prowl_addresses_reserve(ProwlAddresses *map, size_t count);
void prowl_addresses_free(ProwlAddresses *map);

#endif
