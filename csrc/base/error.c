#include "base/error.h"

#include <stdarg.h>
#include <stdio.h>

void prowl_describe(ProwlError *error, const char *format, ...) {
    if (!error) return;
    ProwlError written; // apart from `error`, so that an argument may be its earlier message
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(written.message, sizeof written.message, format, arguments);
    va_end(arguments);
    *error = written;
}

const char *prowl_status_name(ProwlStatus status) {
    static const char *const NAMES[] = {
        [PROWL_OK] = "ok",
        [PROWL_OUT_OF_MEMORY] = "out_of_memory",
        [PROWL_BAD_ARGUMENT] = "bad_argument",
        [PROWL_BAD_DATA] = "bad_data",
        [PROWL_OFF_MESH] = "off_mesh",
        [PROWL_START_OFF_MESH] = "start_off_mesh",
        [PROWL_GOAL_OFF_MESH] = "goal_off_mesh",
        [PROWL_UNREACHABLE] = "unreachable",
        [PROWL_CLEAR] = "clear",
        [PROWL_START_BLOCKED] = "start_blocked",
        [PROWL_GOAL_BLOCKED] = "goal_blocked",
        [PROWL_OUTSIDE] = "outside",
    };
    return NAMES[status];
}

void prowl_describe_no_memory(ProwlError *error) { prowl_describe(error, "not enough memory"); }
