// A priority queue of indices, smallest key first. There is no decrease-key: push again and skip the stale entry.
#ifndef PROWL_BASE_HEAP_H
#define PROWL_BASE_HEAP_H

#include "base/array.h"

typedef struct {
    double key;
    int32_t item;
} ProwlHeapEntry;

typedef PROWL_ARRAY(ProwlHeapEntry) ProwlHeap;

static inline void prowl_heap_sift_up(ProwlHeapEntry *entries, size_t hole, ProwlHeapEntry entry) {
    while (hole > 0 && entry.key < entries[(hole - 1) / 2].key) {
        entries[hole] = entries[(hole - 1) / 2];
        hole = (hole - 1) / 2;
    }
    entries[hole] = entry;
}

// False when memory runs out.
static inline bool prowl_heap_push(ProwlHeap *heap, double key, int32_t item) {
    PROWL_ASSERT(key == key); // NaN would break the order
    if (!prowl_array_reserve(heap, (int64_t)heap->count + 1)) return false;
    prowl_heap_sift_up(heap->items, (size_t)heap->count++, (ProwlHeapEntry){key, item});
    return true;
}

// The heap must not be empty. The hole sinks to a leaf without a branch to mispredict, and the last entry rises from
// there.
static inline ProwlHeapEntry prowl_heap_pop(ProwlHeap *heap) {
    PROWL_ASSERT(heap->count > 0);
    ProwlHeapEntry *entries = heap->items;
    ProwlHeapEntry smallest = entries[0];
    size_t count = (size_t)--heap->count, hole = 0, child = 1;
    for (; child + 1 < count; child = 2 * hole + 1) {
        child += entries[child + 1].key < entries[child].key;
        entries[hole] = entries[child];
        hole = child;
    }
    if (child < count) {
        entries[hole] = entries[child];
        hole = child;
    }
    prowl_heap_sift_up(entries, hole, entries[count]);
    PROWL_ASSERT(count == 0 || entries[0].key >= smallest.key);
    return smallest;
}

#endif
