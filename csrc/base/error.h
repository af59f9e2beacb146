// Describing a fault to the caller.
#ifndef PROWL_BASE_ERROR_H
#define PROWL_BASE_ERROR_H

#include "prowl/types.h"

#if defined(__MINGW32__) && !defined(__clang__)
#define PROWL_PRINTF(format_at) __attribute__((format(gnu_printf, format_at, (format_at) + 1)))
#else
#define PROWL_PRINTF(format_at) __attribute__((format(printf, format_at, (format_at) + 1)))
#endif

#define PROWL_NORETURN __attribute__((noreturn))

// Writes the message, unless `error` is NULL.
void prowl_describe(ProwlError *error, const char *format, ...) PROWL_PRINTF(2);

// Describes a fault and gives its status: `return prowl_fail(error, PROWL_BAD_DATA, "line %d: ...", line);`
#define prowl_fail(error, status, ...) (prowl_describe(error, __VA_ARGS__), (status))
#define PROWL_NEEDS_NAV(what) what " needs the part 'nav'; build Prowl again with that in PARTS"
void prowl_describe_no_memory(ProwlError *error);
#define prowl_out_of_memory(error) (prowl_describe_no_memory(error), PROWL_OUT_OF_MEMORY)

#endif
