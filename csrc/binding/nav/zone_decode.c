// Saved zones from strings. lua/prowl/zone.lua reads the files, and hands any other format to prowl_import.
#include "binding/nav/zone_decode.h"

#include "binding/arguments.h"
#include "binding/module.h"
#include "binding/results.h"

ProwlDecodeOptions prowl_read_decode_options(lua_State *L, int index, ProwlSourceOptions *source) {
    enum { NODE = PROWL_LOADER_KEY_COUNT, EXCEPT, FORCE, INDEX, FILES, OPTIONS };
    static const char *const KEYS[] = {PROWL_LOADER_KEYS, "node", "except", "force", "index", "files", NULL};
    int found[OPTIONS];
    prowl_read_options(L, index, "options", KEYS, found);
    ProwlLoaderOptions given = prowl_read_loader_options(L, found);
    ProwlDecodeOptions options = prowl_decode_defaults();
    if (given.has_up) options.up = given.z_is_up ? PROWL_UP_Z : PROWL_UP_Y;
    options.dimensions = given.dimensions;
    options.scale = given.scale;
    options.weld = given.weld;
    options.inset = given.inset;
    options.step = given.step;
    options.force = prowl_boolean_or(L, found[FORCE], "force", false);
    options.skip_index = !prowl_boolean_or(L, found[INDEX], "index", true);
    if (found[NODE]) options.node = prowl_read_string(L, found[NODE], "node", NULL);
    if (found[FILES] && !lua_istable(L, found[FILES])) {
        prowl_raise_wrong(L, found[FILES], "files", "a table from file names to contents");
    }
    *source = (ProwlSourceOptions){found[NODE], found[EXCEPT], found[FILES]};
    return options;
}

// Gives false for content that is not a saved zone.
static int zone_decode(lua_State *L) {
    ProwlArguments arguments = prowl_arguments(L, 1);
    size_t size = 0;
    const char *bytes = prowl_read_string(L, prowl_next(&arguments), "bytes", &size);
    ProwlSourceOptions source;
    ProwlDecodeOptions options = prowl_read_decode_options(L, prowl_next(&arguments), &source);
    prowl_end_arguments(&arguments);

    ProwlBox *box = prowl_push_box(L, &PROWL_ZONE_TYPE, PROWL_FRAME_Y_UP);
    ProwlZone *zone = NULL;
    ProwlError error;
    ProwlStatus status = prowl_zone_decode_saved(bytes, size, &options, &zone, &error);
    if (status != PROWL_OK) return prowl_push_failure(L, status, &error);
    if (zone) {
        box->object = zone;
        box->frame = prowl_zone_info(zone).frame;
        prowl_report_memory(L, box);
    } else {
        lua_pushboolean(L, false);
    }
    return 1;
}

#define SERVICE(name) prowl_##name,

void prowl_open_zone_decode(lua_State *L) {
    static const luaL_Reg FUNCTIONS[] = {{"decode", zone_decode}, {NULL, NULL}};
    static const ProwlZoneServices SERVICES = {PROWL_VERSION, &PROWL_ZONE_TYPE, PROWL_ZONE_FUNCTIONS,
                                               PROWL_ZONE_SERVICE_LIST(SERVICE)};
    prowl_add_functions(L, "zone", FUNCTIONS);
    if (PROWL_WITH_NAV) prowl_lend_services(L, PROWL_ZONE_SERVICES, &SERVICES);
}
