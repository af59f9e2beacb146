// Zones to strings. lua/prowl/zone.lua writes the files.
#include "binding/arguments.h"
#include "binding/module.h"
#include "binding/nav/zone.h"
#include "binding/results.h"
#include "prowl/formats.h"

#include <math.h>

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
    ProwlStatus status = prowl_zone_encode((ProwlZone *)prowl_object(L, box), &options, bytes, &error);
    return status == PROWL_OK ? prowl_push_encoded(L, bytes) : prowl_push_failure(L, status, &error);
}

static int zone_encode_changes(lua_State *L) {
    const ProwlBox *box = prowl_self(L, &PROWL_ZONE_TYPE);
    prowl_no_arguments(L);
    ProwlBytes *bytes = prowl_push_scratch_bytes(L);
    ProwlError error;
    ProwlStatus status = prowl_zone_encode_changes((ProwlZone *)prowl_object(L, box), bytes, &error);
    return status == PROWL_OK ? prowl_push_encoded(L, bytes) : prowl_push_failure(L, status, &error);
}

// Pushes memory for the points of a flat list and for their distances.
static void read_points(lua_State *L, int index, ProwlFrame frame, ProwlRestoreOptions *options) {
    int dimensions = prowl_frame_dimensions(frame);
    int32_t numbers = prowl_read_list(L, index, "points");
    if (numbers % dimensions != 0) prowl_raise(L, "'points' must hold %d numbers for each point", dimensions);
    options->count = numbers / dimensions;
    ProwlPoint *points = (ProwlPoint *)lua_newuserdata(L, (size_t)options->count * sizeof *points);
    options->distances = (double *)lua_newuserdata(L, (size_t)options->count * sizeof *options->distances);
    options->points = points;
    for (int32_t i = 0; i < options->count; i++) {
        double coordinates[3] = {0};
        for (int axis = 0; axis < dimensions; axis++) {
            lua_rawgeti(L, index, i * dimensions + axis + 1);
            coordinates[axis] = prowl_read_number(L, lua_gettop(L), "points", PROWL_FINITE);
            lua_pop(L, 1);
        }
        points[i] = prowl_point_from_coordinates(frame, coordinates);
    }
}

static int zone_restore_changes(lua_State *L) {
    enum { CHECK, POINTS, WITHIN, OPTIONS };
    static const char *const KEYS[] = {"check", "points", "within", NULL};
    ProwlBox *box = prowl_self(L, &PROWL_ZONE_TYPE);
    ProwlArguments arguments = prowl_arguments(L, 2);
    int text = prowl_next(&arguments), found[OPTIONS];
    prowl_read_options(L, prowl_next(&arguments), "options", KEYS, found);
    prowl_end_arguments(&arguments);
    ProwlRestoreOptions options = {.only_checks = prowl_boolean_or(L, found[CHECK], "check", false)};
    size_t size = 0;
    const char *bytes = text || !options.only_checks ? prowl_read_string(L, text, "bytes", &size) : NULL;
    options.within = prowl_number_or(L, found[WITHIN], "within", PROWL_NOT_NEGATIVE_OR_HUGE, INFINITY);
    if (found[POINTS]) read_points(L, found[POINTS], box->frame, &options);
    lua_pushvalue(L, 1);
    if (found[POINTS]) lua_createtable(L, options.count, 0);
    ProwlError error;
    ProwlStatus status = prowl_zone_restore_changes((ProwlZone *)prowl_object(L, box), bytes, size, &options, &error);
    if (status != PROWL_OK) return prowl_push_failure(L, status, &error);
    for (int32_t i = 0; i < options.count; i++) {
        lua_pushnumber(L, options.distances[i]);
        lua_rawseti(L, -2, i + 1);
    }
    prowl_report_memory(L, box);
    return found[POINTS] ? 2 : 1;
}

void prowl_open_zone_files(lua_State *L) {
    static const luaL_Reg METHODS[] = {{"encode", zone_encode},
                                       {"encode_changes", zone_encode_changes},
                                       {"restore_changes", zone_restore_changes},
                                       {NULL, NULL}};
    prowl_add_methods(L, &PROWL_ZONE_TYPE, METHODS);
}
