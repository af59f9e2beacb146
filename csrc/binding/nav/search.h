// What the files that bind searches of a zone share.
#ifndef PROWL_BINDING_NAV_SEARCH_H
#define PROWL_BINDING_NAV_SEARCH_H

#include "binding/arguments.h"
#include "binding/object.h"
#include "prowl/search.h"

// Which option table a call takes.
typedef enum {
    PROWL_FOR_PATH, // and for `reachable`, so that one table serves both
    PROWL_FOR_JOB,
    PROWL_FOR_BATCH,

    PROWL_FOR_FIELD,
    PROWL_FOR_INDEX,
    PROWL_FOR_PREPARE,
} ProwlPurpose;

// It must not be moved, since `options` points to `costs`.
typedef struct {
    ProwlPathOptions options;
    ProwlCosts costs;
    int into; // a stack index, or 0
    int threads;
    bool background;
} ProwlSearchArguments;

// Reads the optional option table, which is the call's last argument.
void prowl_read_search_options(ProwlArguments *arguments, const ProwlBox *zone, ProwlPurpose purpose,
                               ProwlSearchArguments *given);
// Reads all of `zone:method(from, to [, options])`, and gives the zone.
const ProwlBox *prowl_read_search(lua_State *L, ProwlPurpose purpose, ProwlPoint *from, ProwlPoint *to,
                                  ProwlSearchArguments *given);

void prowl_open_search_jobs(lua_State *L);
void prowl_open_field(lua_State *L);

#endif
