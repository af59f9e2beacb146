#include "base/array.h"

#include <string.h>

enum { SMALLEST_CAPACITY = 8 };

// Every array is read and written as a copy of this type, which aliasing allows.
typedef PROWL_ARRAY(void) AnyArray;

static AnyArray any_array(const void *array) {
    AnyArray any;
    memcpy(&any, array, sizeof any);
    PROWL_ASSERT(any.count >= 0 && any.count <= any.capacity);
    return any;
}

bool prowl_array_grow(void *array, int64_t wanted, size_t item_size) {
    AnyArray any = any_array(array);
    PROWL_ASSERT(wanted > any.capacity);
    if (wanted > INT32_MAX) return false;
    int64_t grown = (int64_t)any.capacity + any.capacity / 2;
    if (grown < SMALLEST_CAPACITY) grown = SMALLEST_CAPACITY;
    if (grown < wanted || grown > INT32_MAX) grown = wanted;
    any.items = prowl_reallocate(any.items, (size_t)grown, item_size);
    any.capacity = (int32_t)grown;
    if (any.items) memcpy(array, &any, sizeof any);
    return any.items != NULL;
}

bool prowl_array_grow_by_one(void *array, size_t item_size) {
    return prowl_array_grow(array, (int64_t)any_array(array).count + 1, item_size);
}

void prowl_array_release(void *array) {
    prowl_free(any_array(array).items);
    memset(array, 0, sizeof(AnyArray));
}

bool prowl_array_copy_items(void *to, const void *from, size_t bytes) {
    if (bytes > 0) memcpy(to, from, bytes);
    return true;
}
