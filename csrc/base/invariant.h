// Assertions of Prowl's own invariants. Bad input is never asserted: it gets an error.
// -DPROWL_ASSERTS turns them on, as the specs, the sanitizers and the fuzzers do.
#ifndef PROWL_BASE_INVARIANT_H
#define PROWL_BASE_INVARIANT_H

#include "base/error.h"

PROWL_NORETURN void prowl_assertion_failed(const char *condition, const char *file, int line);

// When they are off the condition is compiled but never run, so it may call a slow validator.
#ifdef PROWL_ASSERTS
#define PROWL_ASSERT(...) ((__VA_ARGS__) ? (void)0 : prowl_assertion_failed(#__VA_ARGS__, __FILE__, __LINE__))
#else
#define PROWL_ASSERT(...) ((void)(false && (__VA_ARGS__)))
#endif

#endif
