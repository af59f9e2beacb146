// Growable arrays. A zeroed array is empty, and one that fails to grow is left as it was.
// The macros take the array's address, and evaluate it more than once.
#ifndef PROWL_BASE_ARRAY_H
#define PROWL_BASE_ARRAY_H

#include "base/invariant.h"
#include "base/memory.h"

#include <stdbool.h>
#include <stdint.h>

#define PROWL_ARRAY(Item)                                                                                              \
    struct {                                                                                                           \
        Item *items; /* NOLINT(bugprone-macro-parentheses): a type */                                                  \
        int32_t count, capacity;                                                                                       \
    }

typedef PROWL_ARRAY(int32_t) ProwlIndices;

// Makes room for `wanted` items in all. False when memory runs out, as for every macro here that grows.
#define prowl_array_reserve(array, wanted)                                                                             \
    ((int64_t)(wanted) <= (array)->capacity || prowl_array_grow((array), (int64_t)(wanted), sizeof *(array)->items))

// Sets the count. New items are not initialised.
#define prowl_array_resize(array, wanted)                                                                              \
    (prowl_array_reserve(array, wanted) && ((array)->count = (int32_t)(wanted), true))

#define prowl_array_push(array, ...)                                                                                   \
    (((array)->count < (array)->capacity || prowl_array_grow_by_one((array), sizeof *(array)->items)) &&               \
     ((array)->items[(array)->count] = (__VA_ARGS__), (array)->count++, true))

// Makes `array` hold the same items as `source`.
#define prowl_array_copy(array, source)                                                                                \
    (prowl_array_resize(array, (source)->count) &&                                                                     \
     prowl_array_copy_items((array)->items, (source)->items, (size_t)(source)->count * sizeof *(array)->items))

#define prowl_array_last(array) ((array)->items[PROWL_ASSERT((array)->count > 0), (array)->count - 1])
#define prowl_array_bytes(array) ((size_t)(array)->capacity * sizeof *(array)->items)
#define prowl_array_free(array) ((void)sizeof(array)->capacity, prowl_array_release(array))

// The root of an item's set in a union-find, where a root is its own parent. It halves the path on the way.
static inline int32_t prowl_find_root(int32_t *parents, int32_t item) {
    while (parents[item] != item) item = parents[item] = parents[parents[item]];
    return item;
}

// The number of items in a fixed array.
#define PROWL_COUNT(items) ((int)(sizeof(items) / sizeof *(items)))

// These take any array, as all are laid out alike.
bool prowl_array_grow(void *array, int64_t wanted, size_t item_size);
bool prowl_array_grow_by_one(void *array, size_t item_size);
void prowl_array_release(void *array);
bool prowl_array_copy_items(void *to, const void *from, size_t bytes);

#endif
