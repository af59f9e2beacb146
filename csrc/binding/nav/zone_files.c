// Zones to strings. lua/prowl/zone.lua writes the files.
#include "binding/arguments.h"
#include "binding/module.h"
#include "binding/nav/zone_decode.h"
#include "binding/results.h"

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
    prowl_add_methods(L, &PROWL_ZONE_TYPE, METHODS);
    prowl_open_zone_decode(L);
}
