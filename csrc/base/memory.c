#include "base/memory.h"

#include "prowl/types.h"

#include <stdlib.h>
#include <string.h>

// Zeroed for the C library's.
static ProwlAllocator hook;

void prowl_set_allocator(const ProwlAllocator *allocator) { hook = allocator ? *allocator : (ProwlAllocator){0}; }

static bool total_size(size_t count, size_t size, size_t *total) {
    if (size != 0 && count > (size_t)PTRDIFF_MAX / size) return false;
    *total = count * size;
    if (*total == 0) *total = 1;
    return true;
}

void *prowl_allocate(size_t count, size_t size) { return prowl_reallocate(NULL, count, size); }

void *prowl_allocate_zeroed(size_t count, size_t size) {
    size_t total = 0;
    if (!total_size(count, size, &total)) return NULL;
    if (!hook.reallocate) return calloc(total, 1); // whose fresh pages cost nothing until they are touched
    void *memory = hook.reallocate(hook.context, NULL, total);
    return memory ? memset(memory, 0, total) : NULL;
}

void *prowl_reallocate(void *memory, size_t count, size_t size) {
    size_t total = 0;
    if (!total_size(count, size, &total)) return NULL;
    return hook.reallocate ? hook.reallocate(hook.context, memory, total) : realloc(memory, total);
}

void *prowl_duplicate(const void *memory, size_t count, size_t size) {
    void *copy = prowl_allocate(count, size);
    if (copy && count > 0) memcpy(copy, memory, count * size);
    return copy;
}

void prowl_free(void *memory) {
    if (!hook.free) {
        free(memory);
    } else if (memory) {
        hook.free(hook.context, memory);
    }
}

void prowl_bytes_free(ProwlBytes *bytes) {
    prowl_free(bytes->data);
    *bytes = (ProwlBytes){0};
}
