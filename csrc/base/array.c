#include "base/array.h"

#include <string.h>

enum { SMALLEST_CAPACITY = 8 };

bool prowl_array_grow(void *items_address, int32_t *capacity, int64_t wanted, size_t item_size) {
    PROWL_ASSERT(*capacity >= 0 && wanted > *capacity);
    if (wanted > INT32_MAX) return false;
    int64_t grown = (int64_t)*capacity + *capacity / 2;
    if (grown < SMALLEST_CAPACITY) grown = SMALLEST_CAPACITY;
    if (grown < wanted || grown > INT32_MAX) grown = wanted;

    void *items = NULL;
    memcpy((void *)&items, items_address, sizeof items);
    items = prowl_reallocate(items, (size_t)grown, item_size);
    if (!items) return false;
    memcpy(items_address, (void *)&items, sizeof items);
    *capacity = (int32_t)grown;
    return true;
}

bool prowl_array_copy_items(void *to, const void *from, size_t bytes) {
    if (bytes > 0) memcpy(to, from, bytes);
    return true;
}
