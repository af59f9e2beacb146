#include "base/invariant.h"

#include <stdio.h>
#include <stdlib.h>

void prowl_assertion_failed(const char *condition, const char *file, int line) {
    (void)fprintf(stderr, "%s:%d: Prowl's assertion failed: %s\n", file, line, condition);
    abort();
}
