// Zones from and to strings. lua/prowl/zone.lua reads and writes the files.
#include "binding/nav/zone_files.h"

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

// A number of decimals, or the step that they make: 2 or 0.01.
static int read_precision(lua_State *L, int index) {
    double precision = prowl_read_number(L, index, "precision", PROWL_NOT_NEGATIVE), parts = 1;
    for (int decimals = 0; decimals <= PROWL_MAX_DECIMALS; decimals++) {
        if (precision == decimals || (precision < 1 && precision * parts >= 0.999)) return decimals;
        parts *= 10;
    }
    prowl_raise_wrong(L, index, "precision", "a number of decimals from 0 to 15, or a step such as 0.01");
}

static int zone_encode(lua_State *L) {
    enum { INDEX, PRECISION, FORMAT, OPTIONS };
    static const char *const KEYS[] = {"index", "precision", "format", NULL};
    static const char *const FORMATS[] = {"json", "obj", NULL};
    const ProwlBox *box = prowl_self(L, &PROWL_ZONE_TYPE);
    ProwlArguments arguments = prowl_arguments(L, 2);
    int found[OPTIONS];
    prowl_read_options(L, prowl_next(&arguments), "options", KEYS, found);
    prowl_end_arguments(&arguments);
    ProwlEncodeOptions options = prowl_encode_defaults();
    options.index = prowl_boolean_or(L, found[INDEX], "index", options.index);
    if (found[PRECISION]) options.decimals = read_precision(L, found[PRECISION]);
    if (found[FORMAT]) options.format = (ProwlFormat)prowl_read_choice(L, found[FORMAT], "format", FORMATS);

    ProwlBytes *bytes = prowl_push_scratch_bytes(L);
    ProwlError error;
    ProwlStatus status = prowl_zone_encode(prowl_object(L, box), &options, bytes, &error);
    return status == PROWL_OK ? prowl_push_encoded(L, bytes) : prowl_push_failure(L, status, &error);
}

void prowl_open_zone_files(lua_State *L) {
    static const luaL_Reg METHODS[] = {{"encode", zone_encode}, {NULL, NULL}};
    static const luaL_Reg FUNCTIONS[] = {{"decode", zone_decode}, {NULL, NULL}};
    prowl_add_functions(L, "zone", FUNCTIONS);
    prowl_add_methods(L, &PROWL_ZONE_TYPE, METHODS);
    prowl_open_zone_bake(L);
}
