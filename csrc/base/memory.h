// All of Prowl's memory comes from here, from any thread. Every function but prowl_free may fail, and says so with
// NULL.
#ifndef PROWL_BASE_MEMORY_H
#define PROWL_BASE_MEMORY_H

#include <stddef.h>

// Room for `count` items of `size` bytes. A count of zero still gives a pointer.
void *prowl_allocate(size_t count, size_t size);
void *prowl_allocate_zeroed(size_t count, size_t size);
// On failure `memory` is left as it was.
void *prowl_reallocate(void *memory, size_t count, size_t size);
void *prowl_duplicate(const void *memory, size_t count, size_t size);
void prowl_free(void *memory);

#endif
