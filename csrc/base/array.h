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
    ((int64_t)(wanted) <= (array)->capacity ||                                                                         \
     prowl_array_grow((void *)&(array)->items, &(array)->capacity, (int64_t)(wanted), sizeof *(array)->items))

// Sets the count. New items are not initialised.
#define prowl_array_resize(array, wanted)                                                                              \
    (prowl_array_reserve(array, wanted) && ((array)->count = (int32_t)(wanted), true))

#define prowl_array_push(array, ...)                                                                                   \
    (prowl_array_reserve(array, (int64_t)(array)->count + 1) &&                                                        \
     ((array)->items[(array)->count] = (__VA_ARGS__), (array)->count++, true))

// Makes `array` hold the same items as `source`.
#define prowl_array_copy(array, source)                                                                                \
    (prowl_array_resize(array, (source)->count) &&                                                                     \
     prowl_array_copy_items((array)->items, (source)->items, (size_t)(source)->count * sizeof *(array)->items))

#define prowl_array_last(array) ((array)->items[PROWL_ASSERT((array)->count > 0), (array)->count - 1])
#define prowl_array_bytes(array) ((size_t)(array)->capacity * sizeof *(array)->items)
#define prowl_array_free(array)                                                                                        \
    (prowl_free((void *)(array)->items), (array)->items = NULL, (void)((array)->count = (array)->capacity = 0))

// The number of items in a fixed array.
#define PROWL_COUNT(items) ((int)(sizeof(items) / sizeof *(items)))

bool prowl_array_grow(void *items_address, int32_t *capacity, int64_t wanted, size_t item_size);
bool prowl_array_copy_items(void *to, const void *from, size_t bytes);

#endif
