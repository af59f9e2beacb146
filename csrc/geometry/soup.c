#include "base/array.h"
#include "base/error.h"
#include "prowl/geometry.h"

#include <string.h>

ProwlStatus prowl_kinds_add(ProwlKinds *kinds, const char *name, ProwlKind *kind, ProwlError *error) {
    int number = 1;
    while (number <= kinds->count && strcmp(kinds->names[number], name) != 0) number++;
    if (number == PROWL_MAX_KINDS) {
        return prowl_fail(error, PROWL_BAD_ARGUMENT, "no room for '%.60s': areas and link kinds may have %d names",
                          name, PROWL_MAX_KINDS - 1);
    }
    if (number > kinds->count) {
        kinds->names[number] = (char *)prowl_duplicate(name, strlen(name) + 1, 1);
        if (!kinds->names[number]) return prowl_out_of_memory(error);
        kinds->count = number;
    }
    *kind = (ProwlKind)number;
    return PROWL_OK;
}

void prowl_kinds_free(ProwlKinds *kinds) {
    for (int number = 1; number <= kinds->count; number++) prowl_free(kinds->names[number]);
    *kinds = (ProwlKinds){0};
}

void prowl_soup_free(ProwlSoup *soup) {
    prowl_array_free(&soup->points);
    prowl_array_free(&soup->corners);
    prowl_array_free(&soup->faces);
    prowl_array_free(&soup->walls);
    prowl_array_free(&soup->links);
    prowl_kinds_free(&soup->kinds);
}
