// What the files that bind searches of a zone share.
#ifndef PROWL_BINDING_SEARCH_H
#define PROWL_BINDING_SEARCH_H

#include "binding/arguments.h"
#include "binding/object.h"
#include "prowl/search.h"

// Which option table a call takes.
typedef enum {
    PROWL_FOR_PATH,
    PROWL_FOR_BATCH,
    PROWL_FOR_REACH,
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
} ProwlRequest;

// Reads the optional option table, which is the call's last argument.
void prowl_read_request(ProwlArguments *arguments, const ProwlBox *zone, ProwlPurpose purpose, ProwlRequest *request);
// Reads all of `zone:method(from, to [, options])`, and gives the zone.
const ProwlBox *prowl_read_journey(lua_State *L, ProwlPurpose purpose, ProwlPoint *from, ProwlPoint *to,
                                   ProwlRequest *request);

void prowl_open_search_jobs(lua_State *L);
void prowl_open_field(lua_State *L);

#endif
