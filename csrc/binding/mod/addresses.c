#include "binding/mod/addresses.h"

#include "base/invariant.h"
#include "base/memory.h"

bool prowl_addresses_reserve(ProwlAddresses *map, size_t count) {
    if (2 * count <= map->capacity) return true;
    ProwlAddresses larger = {NULL, map->count, 32};
    while (larger.capacity < 2 * count) larger.capacity *= 2;
    larger.slots = (ProwlAddressSlot *)prowl_allocate_zeroed(larger.capacity, sizeof *larger.slots);
    if (!larger.slots) return false;
    for (size_t i = 0; i < map->capacity; i++) {
        if (map->slots[i].address != 0) *prowl_addresses_slot(&larger, map->slots[i].address) = map->slots[i];
    }
    prowl_free(map->slots);
    *map = larger;
    return true;
}

bool prowl_addresses_set(ProwlAddresses *map, uintptr_t address, size_t value) {
    if (address == 0 || (value == 0 && map->count == 0)) return true;
    if (value > 0 && !prowl_addresses_reserve(map, map->count + 1)) return false;
    ProwlAddressSlot *slot = prowl_addresses_slot(map, address);
    if (slot->address == 0 && value == 0) return true;
    map->count += slot->address == 0;
    PROWL_ASSERT(map->count < map->capacity);
    slot->address = address;
    slot->value = value;
    return true;
}

void prowl_addresses_free(ProwlAddresses *map) {
    prowl_free(map->slots);
    *map = (ProwlAddresses){NULL, 0, 0};
}

enum { GRAIN = 8, BITS = 8 * sizeof(size_t) };

bool prowl_addresses_mark(ProwlAddresses *set, uintptr_t object) {
    uintptr_t word = object / GRAIN / BITS + 1;
    return prowl_addresses_set(set, word, prowl_addresses_get(set, word) | (size_t)1 << object / GRAIN % BITS);
}

bool prowl_addresses_has_mark(const ProwlAddresses *set, uintptr_t object) {
    return prowl_addresses_get(set, object / GRAIN / BITS + 1) >> object / GRAIN % BITS & 1;
}
