// prowl.zone.new, and the parts of it that every loader shares.
#include "base/vector.h"
#include "binding/arguments.h"
#include "binding/nav/zone.h"
#include "binding/results.h"

#include <stdio.h>

enum { UP, DIMENSIONS, PLANE, SCALE, WELD, INSET, STEP, VERTICES, FACES, KEY_COUNT };

ProwlLoaderOptions prowl_read_loader_options(lua_State *L, const int *found) {
    static const char *const UPS[] = {"y", "z", NULL}, *const PLANES[] = {"xz", "xy", NULL};
    ProwlLoaderOptions options = {
        .has_up = found[UP] || found[PLANE],
        .scale = prowl_number_or(L, found[SCALE], "scale", PROWL_POSITIVE, 1),
        .weld = prowl_number_or(L, found[WELD], "weld", PROWL_NOT_NEGATIVE, -1),
        .inset = prowl_number_or(L, found[INSET], "inset", PROWL_NOT_NEGATIVE, -1),
        .step = prowl_number_or(L, found[STEP], "step", PROWL_NOT_NEGATIVE, -1),
    };
    if (found[DIMENSIONS]) options.dimensions = (int)prowl_read_integer(L, found[DIMENSIONS], "dimensions", 2, 3);
    if (found[UP]) options.z_is_up = prowl_read_choice(L, found[UP], "up", UPS) == 1;
    if (found[PLANE]) {
        bool z_is_up = prowl_read_choice(L, found[PLANE], "plane", PLANES) == 1;
        if (options.dimensions == 3) prowl_raise(L, "'plane' is for 2D zones; in 3D, give 'up'");
        if (found[UP] && z_is_up != options.z_is_up)
            prowl_raise(L, "'plane' holds the 'up' axis; give only one of them");
        options.z_is_up = z_is_up;
        options.dimensions = 2;
    }
    return options;
}

static void release_soup(void *block) { prowl_soup_free((ProwlSoup *)block); }

ProwlSoup *prowl_push_soup(lua_State *L) { return (ProwlSoup *)prowl_push_scratch(L, sizeof(ProwlSoup), release_soup); }

static ProwlFrame frame_of_vertices(lua_State *L, int vertices, const ProwlLoaderOptions *options) {
    lua_rawgeti(L, vertices, 1);
    int type = lua_type(L, -1);
    size_t length = type == LUA_TTABLE ? prowl_raw_length(L, -1) : 0;
    lua_pop(L, 1);
    if (type == LUA_TNUMBER) prowl_raise(L, "'vertices' must be a list of points, such as { { 0, 0 }, { 1, 0 }, ... }");
    if (length == 0 && options->dimensions == 0 && type != LUA_TNIL) {
        prowl_raise(L, "vectors do not show their dimensions; give 'dimensions = 2' or 'dimensions = 3'");
    }
    if (length >= 3 || options->dimensions == 3) return prowl_loader_source_frame(options);
    return options->has_up && !options->z_is_up ? PROWL_FRAME_XZ : PROWL_FRAME_XY;
}

static void check_growth(lua_State *L, bool grew) {
    if (!grew) prowl_push_failure(L, PROWL_OUT_OF_MEMORY, NULL);
}

// Names are made only for a message, since that costs more than the reading.
static bool read_plain_point(lua_State *L, int index, ProwlFrame frame, ProwlPoint *point) {
    int dimensions = prowl_frame_dimensions(frame);
    if (!lua_istable(L, index) || prowl_raw_length(L, index) != (size_t)dimensions) return false;
    double coordinates[3] = {0};
    for (int axis = 0; axis < dimensions; axis++) {
        lua_rawgeti(L, index, axis + 1);
        coordinates[axis] = lua_type(L, -1) == LUA_TNUMBER ? lua_tonumber(L, -1) : NAN;
        lua_pop(L, 1);
        if (!(fabs(coordinates[axis]) <= PROWL_MAX_COORDINATE)) return false;
    }
    *point = prowl_point_from_coordinates(frame, coordinates);
    return true;
}

static void read_vertex(lua_State *L, int vertices, int32_t number, ProwlFrame frame, ProwlSoup *soup) {
    lua_rawgeti(L, vertices, number);
    ProwlPoint point;
    if (!read_plain_point(L, lua_gettop(L), frame, &point)) {
        char name[32];
        (void)snprintf(name, sizeof name, "vertices[%d]", (int)number);
        point = prowl_read_point(L, lua_gettop(L), name, frame);
    }
    check_growth(L, prowl_array_push(&soup->points, point));
    lua_pop(L, 1);
}

static PROWL_NORETURN void refuse_face(lua_State *L, int32_t number) {
    char name[32];
    (void)snprintf(name, sizeof name, "faces[%d]", (int)number);
    prowl_raise_wrong(L, lua_gettop(L), name, "a list of vertex numbers, counted from 1");
}

static void read_face(lua_State *L, int faces, int32_t number, ProwlSoup *soup) {
    lua_rawgeti(L, faces, number);
    if (!lua_istable(L, -1)) refuse_face(L, number);
    int32_t count = prowl_read_list(L, lua_gettop(L), "faces");
    for (int32_t corner = 1; corner <= count; corner++) {
        lua_rawgeti(L, -1, corner);
        double vertex = lua_type(L, -1) == LUA_TNUMBER ? lua_tonumber(L, -1) : NAN;
        if (!(fabs(vertex) < INT32_MAX) || vertex != (int32_t)vertex) refuse_face(L, number);
        check_growth(L, prowl_array_push(&soup->corners, (int32_t)vertex - 1));
        lua_pop(L, 1);
    }
    check_growth(L, prowl_array_push(&soup->faces, (ProwlFace){soup->corners.count, 0}));
    lua_pop(L, 1);
}

ProwlFrame prowl_read_soup(lua_State *L, int vertices, int faces, const ProwlLoaderOptions *options, ProwlSoup *soup) {
    int32_t vertex_count = prowl_read_list(L, vertices, "vertices"), face_count = prowl_read_list(L, faces, "faces");
    ProwlFrame frame = frame_of_vertices(L, vertices, options);
    for (int32_t number = 1; number <= vertex_count; number++) read_vertex(L, vertices, number, frame, soup);
    for (int32_t number = 1; number <= face_count; number++) read_face(L, faces, number, soup);
    return frame;
}

static void transform(ProwlPoint *point, double scale, bool flatten) {
    *point = (ProwlPoint){point->x * scale, point->y * scale, flatten ? 0 : point->height * scale};
}

void prowl_apply_loader_options(const ProwlLoaderOptions *options, ProwlSoup *soup, ProwlZoneDefinition *definition) {
    bool flatten = options->dimensions == 2;
    for (int32_t i = 0; i < soup->points.count; i++) transform(&soup->points.items[i], options->scale, flatten);
    for (int32_t i = 0; i < soup->links.count; i++) {
        ProwlSoupLink *link = &soup->links.items[i];
        transform(&link->from, options->scale, flatten);
        transform(&link->to, options->scale, flatten);
        link->cost *= options->scale;
    }
    if (flatten && definition->frame == PROWL_FRAME_Y_UP) definition->frame = PROWL_FRAME_XZ;
    if (flatten && definition->frame == PROWL_FRAME_Z_UP) definition->frame = PROWL_FRAME_XY;
    definition->weld = options->weld >= 0 ? options->weld : definition->weld * options->scale;
    definition->inset = options->inset >= 0 ? options->inset : definition->inset * options->scale;
    definition->step = options->step >= 0 ? options->step : definition->step * options->scale;
}

int prowl_push_new_zone(lua_State *L, ProwlSoup *soup, const ProwlZoneDefinition *definition, const char *source) {
    ProwlBox *box = prowl_push_box(L, &PROWL_ZONE_TYPE, definition->frame);
    ProwlZone *zone = NULL;
    ProwlError error;
    ProwlStatus status = prowl_zone_create(soup, definition, &zone, &error);
    prowl_soup_free(soup);
    if (status == PROWL_BAD_DATA && source) {
        lua_pushnil(L);
        lua_pushfstring(L, "%s: %s", source, error.message);
        return 2;
    }
    if (status != PROWL_OK) return prowl_push_failure(L, status, &error);
    box->object = zone;
    prowl_report_memory(L, box);
    return 1;
}

int prowl_zone_new(lua_State *L) {
    static const char *const KEYS[] = {PROWL_LOADER_KEYS, "vertices", "faces", NULL};
    ProwlArguments arguments = prowl_arguments(L, 1);
    int table = prowl_next(&arguments), found[KEY_COUNT];
    prowl_end_arguments(&arguments);
    if (!table) prowl_raise_wrong(L, 0, "mesh", "a table with 'vertices' and 'faces'");
    prowl_read_options(L, table, "mesh", KEYS, found);
    ProwlLoaderOptions options = prowl_read_loader_options(L, found);
    ProwlSoup *soup = prowl_push_soup(L);
    ProwlZoneDefinition definition = prowl_zone_defaults();
    definition.frame = prowl_read_soup(L, found[VERTICES], found[FACES], &options, soup);
    prowl_apply_loader_options(&options, soup, &definition);
    return prowl_push_new_zone(L, soup, &definition, NULL);
}
