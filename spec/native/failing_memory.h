// An allocator that counts its blocks and refuses one allocation. It holds Prowl to what the hook promises a host.
#ifndef PROWL_SPEC_FAILING_MEMORY_H
#define PROWL_SPEC_FAILING_MEMORY_H

#include "prowl/types.h"

#include <stdlib.h>

// Blocks start this far into the C library's, so that one which bypasses the hook on its way back is noticed.
enum { BLOCK_OFFSET = 16 };

static long allocations_left = -1, blocks;

static void *reallocate_or_refuse(void *context, void *memory, size_t size) {
    if (context != &blocks || size == 0) abort();
    if (allocations_left >= 0 && allocations_left-- == 0) return NULL;
    blocks += memory == NULL;
    char *moved = realloc(memory ? (char *)memory - BLOCK_OFFSET : NULL, size + BLOCK_OFFSET);
    return moved ? moved + BLOCK_OFFSET : NULL;
}

static void free_and_count(void *context, void *memory) {
    if (context != &blocks || !memory) abort();
    blocks--;
    free((char *)memory - BLOCK_OFFSET);
}

static void use_failing_memory(void) {
    prowl_set_allocator(&(ProwlAllocator){reallocate_or_refuse, free_and_count, &blocks});
}

#endif
