// Asking for memory before it is needed. In a large world, a read whose address comes from the last one waits a hundred
// times as long as each of many that are asked for together.
#ifndef PROWL_BASE_FETCH_H
#define PROWL_BASE_FETCH_H

#include <stddef.h>

enum { PROWL_CACHE_LINE = 64 };

// Without the empty statement, GCC takes a function that only fetches for one without effect, and drops its calls.
static inline void prowl_fetch_bytes(const void *first, size_t count) {
    for (size_t at = 0; at < count; at += PROWL_CACHE_LINE) __builtin_prefetch((const char *)first + at);
    if (count > 1) __builtin_prefetch((const char *)first + count - 1);
    __asm__ volatile("");
}

#define prowl_fetch_array(array) prowl_fetch_bytes((array)->items, (size_t)(array)->count * sizeof *(array)->items)

#endif
