#include "base/memory.h"

#include "prowl/types.h"

#include <stdlib.h>
#include <string.h>

static bool total_size(size_t count, size_t size, size_t *total) {
    if (size != 0 && count > (size_t)PTRDIFF_MAX / size) return false;
    *total = count * size;
    if (*total == 0) *total = 1;
    return true;
}

void *prowl_allocate(size_t count, size_t size) {
    size_t total = 0;
    return total_size(count, size, &total) ? malloc(total) : NULL;
}

void *prowl_allocate_zeroed(size_t count, size_t size) {
    size_t total = 0;
    return total_size(count, size, &total) ? calloc(total, 1) : NULL;
}

void *prowl_reallocate(void *memory, size_t count, size_t size) {
    size_t total = 0;
    return total_size(count, size, &total) ? realloc(memory, total) : NULL;
}

void *prowl_duplicate(const void *memory, size_t count, size_t size) {
    void *copy = prowl_allocate(count, size);
    if (copy && count > 0) memcpy(copy, memory, count * size);
    return copy;
}

void prowl_free(void *memory) { free(memory); }

void prowl_bytes_free(ProwlBytes *bytes) {
    prowl_free(bytes->data);
    *bytes = (ProwlBytes){0};
}
