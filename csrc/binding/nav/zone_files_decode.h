// What decoding and baking share.
#ifndef PROWL_BINDING_ZONE_DECODE_H
#define PROWL_BINDING_ZONE_DECODE_H

#include "binding/nav/zone.h"
#include "prowl/formats.h"

// The `files` option, and the name that was last sought there in vain.
typedef struct {
    lua_State *L;
    int table;
    char missing[1024];
} ProwlShelf;

ProwlDecodeOptions prowl_decode_options(const ProwlLoaderOptions *given);
// Reads the options `node` and `files`, by stack index.
void prowl_read_source(lua_State *L, int node, int files, ProwlShelf *shelf, ProwlDecodeOptions *options);
// As prowl_push_failure. A failure for want of a file also gives that file's name.
int prowl_push_unread(lua_State *L, ProwlStatus status, const ProwlError *error, const ProwlShelf *shelf);
// Hands a zone to the empty box on top of the stack. Gives 1.
int prowl_fill_zone_box(lua_State *L, ProwlBox *box, ProwlZone *zone);

void prowl_open_zone_decode(lua_State *L);
void prowl_open_zone_bake(lua_State *L);

#endif
