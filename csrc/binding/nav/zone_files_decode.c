// Zones from strings. lua/prowl/zone.lua reads the files.
#include "binding/nav/zone_files_decode.h"

#include "binding/arguments.h"
#include "binding/module.h"
#include "binding/nav/zone.h"
#include "binding/results.h"
#include "nav/mesh/zone.h"

#include <stdio.h>
#include <string.h>

// This runs inside the core, so it neither allocates nor raises: it walks the table where a look-up would make a key.
static bool lend_file(void *context, const char *name, const void **bytes, size_t *size) {
    ProwlShelf *shelf = context;
    lua_State *L = shelf->L;
    int top = lua_gettop(L);
    *bytes = NULL;
    for (lua_pushnil(L); !*bytes && shelf->table && lua_next(L, shelf->table); lua_pop(L, 1)) {
        bool are_strings = lua_type(L, -2) == LUA_TSTRING && lua_type(L, -1) == LUA_TSTRING;
        if (are_strings && strcmp(lua_tostring(L, -2), name) == 0) *bytes = lua_tolstring(L, -1, size);
    }
    lua_settop(L, top);
    if (!*bytes) (void)snprintf(shelf->missing, sizeof shelf->missing, "%s", name);
    return *bytes != NULL;
}

ProwlDecodeOptions prowl_decode_options(const ProwlLoaderOptions *given) {
    ProwlDecodeOptions options = prowl_decode_defaults();
    if (given->has_up) options.up = given->z_is_up ? PROWL_UP_Z : PROWL_UP_Y;
    options.dimensions = given->dimensions;
    options.scale = given->scale;
    options.weld = given->weld;
    options.inset = given->inset;
    options.step = given->step;
    return options;
}

void prowl_read_source(lua_State *L, int node, int files, ProwlShelf *shelf, ProwlDecodeOptions *options) {
    if (node) options->node = prowl_read_string(L, node, "node", NULL);
    if (files && !lua_istable(L, files)) prowl_raise_wrong(L, files, "files", "a table from file names to contents");
    *shelf = (ProwlShelf){L, files};
    options->lend_file = lend_file;
    options->context = shelf;
    luaL_checkstack(L, 8, NULL);
}

int prowl_push_unread(lua_State *L, ProwlStatus status, const ProwlError *error, const ProwlShelf *shelf) {
    int results = prowl_push_failure(L, status, error);
    if (!*shelf->missing) return results;
    lua_pushstring(L, shelf->missing);
    return results + 1;
}

int prowl_fill_zone_box(lua_State *L, ProwlBox *box, ProwlZone *zone) {
    box->object = zone;
    box->frame = zone->frame;
    prowl_report_memory(L, box);
    return 1;
}

static int zone_decode(lua_State *L) {
    enum { NODE = PROWL_LOADER_KEY_COUNT, FORCE, INDEX, FILES, OPTIONS };
    static const char *const KEYS[] = {PROWL_LOADER_KEYS, "node", "force", "index", "files", NULL};
    ProwlArguments arguments = prowl_arguments(L, 1);
    size_t size = 0;
    const char *bytes = prowl_read_string(L, prowl_next(&arguments), "bytes", &size);
    int found[OPTIONS];
    prowl_read_options(L, prowl_next(&arguments), "options", KEYS, found);
    prowl_end_arguments(&arguments);

    ProwlLoaderOptions given = prowl_read_loader_options(L, found);
    ProwlDecodeOptions options = prowl_decode_options(&given);
    options.force = prowl_boolean_or(L, found[FORCE], "force", false);
    options.skip_index = !prowl_boolean_or(L, found[INDEX], "index", true);
    ProwlShelf shelf;
    prowl_read_source(L, found[NODE], found[FILES], &shelf, &options);

    ProwlBox *box = prowl_push_box(L, &PROWL_ZONE_TYPE, PROWL_FRAME_Y_UP);
    ProwlZone *zone = NULL;
    ProwlError error;
    ProwlStatus status = prowl_zone_decode(bytes, size, &options, &zone, &error);
    return status == PROWL_OK ? prowl_fill_zone_box(L, box, zone) : prowl_push_unread(L, status, &error, &shelf);
}

void prowl_open_zone_decode(lua_State *L) {
    static const luaL_Reg FUNCTIONS[] = {{"decode", zone_decode}, {NULL, NULL}};
    prowl_add_functions(L, "zone", FUNCTIONS);
    prowl_open_zone_bake(L);
}
