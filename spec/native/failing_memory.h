// Replaces base/memory.c with an allocator that counts its blocks and refuses one allocation. Include it once.
#ifndef PROWL_SPEC_FAILING_MEMORY_H
#define PROWL_SPEC_FAILING_MEMORY_H

#include "base/memory.h"
#include "prowl/types.h"

#include <stdlib.h>
#include <string.h>

static long allocations_left = -1, blocks;

static bool is_refused(void) { return allocations_left >= 0 && allocations_left-- == 0; }

void *prowl_reallocate(void *memory, size_t count, size_t size) {
    if (is_refused()) return NULL;
    blocks += memory == NULL;
    return realloc(memory, count * size + 1);
}

void *prowl_allocate(size_t count, size_t size) { return prowl_reallocate(NULL, count, size); }

void *prowl_allocate_zeroed(size_t count, size_t size) {
    void *memory = prowl_allocate(count, size);
    return memory ? memset(memory, 0, count * size) : NULL;
}

void *prowl_duplicate(const void *memory, size_t count, size_t size) {
    void *copy = prowl_allocate(count, size);
    return copy && count > 0 ? memcpy(copy, memory, count * size) : copy;
}

void prowl_free(void *memory) {
    blocks -= memory != NULL;
    free(memory);
}

void prowl_bytes_free(ProwlBytes *bytes) { prowl_free(bytes->data); }

#endif
