// A bake under way. prowl.zone.bake steps it from Lua, so that its progress callback may raise or yield.
#include "prowl/bake.h"
#include "base/threads.h"
#include "binding/import/import.h"

enum { RADIUS, HEIGHT, STEP, SLOPE, CELL_SIZE, CELL_HEIGHT, TILE_SIZE, THREADS, PROGRESS, WINDING, SOURCE };

// Those from SOURCE on are read as prowl.zone.decode reads them.
static const char *const KEYS[] = {"radius",    "height",  "step",     "slope",   "cell_size", "cell_height",
                                   "tile_size", "threads", "progress", "winding", "up",        "scale",
                                   "node",      "except",  "files",    NULL};

static const ProwlType *bake_type(void);

static const ProwlBaker *read_baker(lua_State *L, int index) {
    if (!index || lua_type(L, index) != LUA_TUSERDATA || !lua_getmetatable(L, index)) lua_pushboolean(L, false);
    luaL_getmetatable(L, PROWL_BAKER_METATABLE);
    if (!lua_rawequal(L, -1, -2)) prowl_raise(L, "the module called prowl_bake is not Prowl's");
    lua_pop(L, 2);
    return *(const ProwlBaker **)lua_touserdata(L, index);
}

static ProwlBakeOptions read_bake_options(lua_State *L, const int *found) {
    static const char *const WINDINGS[] = {"counterclockwise", "clockwise", "either", NULL};
    ProwlBakeOptions options = prowl_bake_defaults();
    options.radius = prowl_number_or(L, found[RADIUS], "radius", PROWL_NOT_NEGATIVE, options.radius);
    options.height = prowl_number_or(L, found[HEIGHT], "height", PROWL_POSITIVE, options.height);
    options.step = prowl_number_or(L, found[STEP], "step", PROWL_NOT_NEGATIVE, options.step);
    options.slope = prowl_number_or(L, found[SLOPE], "slope", PROWL_NOT_NEGATIVE, options.slope);
    options.cell_size = prowl_number_or(L, found[CELL_SIZE], "cell_size", PROWL_POSITIVE, options.cell_size);
    options.cell_height = prowl_number_or(L, found[CELL_HEIGHT], "cell_height", PROWL_POSITIVE, options.cell_height);
    if (found[TILE_SIZE]) {
        options.tile_size =
            (int)prowl_read_integer(L, found[TILE_SIZE], "tile_size", PROWL_LEAST_TILE_SIZE, PROWL_MOST_TILE_SIZE);
    }
    if (found[THREADS]) options.threads = (int)prowl_read_integer(L, found[THREADS], "threads", 1, PROWL_MAX_THREADS);
    if (found[WINDING]) options.winding = (ProwlWinding)prowl_read_choice(L, found[WINDING], "winding", WINDINGS);
    if (found[PROGRESS] && !lua_isfunction(L, found[PROGRESS]))
        prowl_raise_wrong(L, found[PROGRESS], "progress", "a function");
    return options;
}

// Takes the baker, a file's content or a table of geometry, and the options.
static int start_bake(lua_State *L) {
    ProwlArguments arguments = prowl_arguments(L, 1);
    const ProwlBaker *baker = read_baker(L, prowl_next(&arguments));
    int level = prowl_next(&arguments), found[PROWL_COUNT(KEYS)];
    prowl_read_options(L, prowl_next(&arguments), "options", KEYS, found);
    prowl_end_arguments(&arguments);
    ProwlBakeOptions options = read_bake_options(L, found);
    luaL_checkstack(L, LUA_MINSTACK, NULL);
    lua_newtable(L);
    for (int key = SOURCE; KEYS[key]; key++) {
        if (!found[key]) continue;
        lua_pushvalue(L, found[key]);
        lua_setfield(L, -2, KEYS[key]);
    }
    ProwlMeshSource *source = prowl_push_mesh_source(L, lua_gettop(L));
    ProwlError error;
    ProwlStatus status = prowl_read_source(source, level, &error);
    ProwlBox *box = prowl_push_box(L, bake_type(), source->frame);
    ProwlBake *bake = NULL;
    if (status == PROWL_OK) status = prowl_bake_start(baker, &source->soup, source->frame, &options, &bake, &error);
    box->object = bake;
    prowl_soup_free(&source->soup);
    return status == PROWL_OK ? 1 : prowl_push_unread(source, status, &error);
}

// Gives the number of tiles that are done, and of all.
static int bake_step(lua_State *L) {
    ProwlBake *bake = (ProwlBake *)prowl_self(L, bake_type())->object;
    ProwlError error;
    ProwlStatus status = prowl_bake_step(bake, (int32_t)prowl_read_integer(L, 2, "rounds", 1, INT32_MAX), &error);
    if (status != PROWL_OK) return prowl_push_failure(L, status, &error);
    int32_t done = 0, total = 0;
    prowl_bake_progress(bake, &done, &total);
    prowl_push_integer(L, done);
    prowl_push_integer(L, total);
    return 2;
}

static int bake_finish(lua_State *L) {
    const ProwlZoneServices *core = prowl_zone_services(L);
    ProwlBox *self = prowl_self(L, bake_type());
    ProwlBox *box = core->push_box(L, core->zone_type, self->frame);
    ProwlZone *zone = NULL;
    ProwlError error;
    ProwlStatus status = prowl_bake_finish_with((ProwlBake *)prowl_object(L, self), &core->zones, &zone, &error);
    if (status != PROWL_OK) return prowl_push_failure(L, status, &error);
    box->object = zone;
    core->report_memory(L, box);
    prowl_report_memory(L, self);
    return 1;
}

// Takes the zone, a file's content or a table of geometry, an offset and the options. Gives a key.
static int bake_add(lua_State *L) {
    const ProwlZoneServices *core = prowl_zone_services(L);
    const ProwlBox *self = prowl_self(L, bake_type()), *zone = core->read_box(L, 2, "zone", core->zone_type);
    ProwlArguments arguments = prowl_arguments(L, 3);
    int level = prowl_next(&arguments), offset_at = prowl_next(&arguments), options = prowl_next(&arguments);
    ProwlPoint offset = {0, 0, 0};
    if (offset_at) offset = core->read_point(L, offset_at, "offset", zone->frame);
    ProwlMeshSource *source = prowl_push_level_source(L, options, zone->frame);
    ProwlError error;
    ProwlStatus status = prowl_read_source(source, level, &error);
    if (status == PROWL_OK && source->frame != zone->frame) prowl_raise(L, "'up' must be the zone's own; leave it out");
    for (int32_t i = 0; i < source->soup.points.count; i++) {
        ProwlPoint *point = &source->soup.points.items[i];
        *point = (ProwlPoint){point->x + offset.x, point->y + offset.y, point->height + offset.height};
    }
    int64_t key = 0;
    if (status == PROWL_OK) {
        status = prowl_bake_add((ProwlBake *)prowl_object(L, self), (ProwlZone *)prowl_object(L, zone), &source->soup,
                                &key, &error);
    }
    prowl_soup_free(&source->soup);
    if (status != PROWL_OK) return prowl_push_unread(source, status, &error);
    prowl_push_integer(L, key);
    return 1;
}

static ProwlZone *read_zone(lua_State *L, int index) {
    const ProwlZoneServices *core = prowl_zone_services(L);
    return (ProwlZone *)core->read_box(L, index, "zone", core->zone_type)->object;
}

static int bake_remove(lua_State *L) {
    ProwlBake *bake = (ProwlBake *)prowl_self(L, bake_type())->object;
    ProwlError error;
    ProwlStatus status =
        prowl_bake_remove(bake, read_zone(L, 2), prowl_read_integer(L, 3, "key", 0, INT32_MAX), &error);
    return status == PROWL_OK ? 0 : prowl_push_failure(L, status, &error);
}

// Takes the zone or nil, and whether to wait. Gives whether the zone is up to date.
static int bake_update(lua_State *L) {
    ProwlBake *bake = (ProwlBake *)prowl_self(L, bake_type())->object;
    ProwlError error;
    ProwlStatus status = prowl_bake_update(bake, lua_isnil(L, 2) ? NULL : read_zone(L, 2), lua_toboolean(L, 3), &error);
    if (status != PROWL_OK) return prowl_push_failure(L, status, &error);
    lua_pushboolean(L, prowl_bake_is_current(bake));
    return 1;
}

// Making a table may run a finalizer, so the faces are fetched afresh each time.
static const ProwlSoup *added_faces(lua_State *L) {
    const ProwlBake *bake = (const ProwlBake *)prowl_self(L, bake_type())->object;
    const ProwlSoup *soup = prowl_bake_geometry(bake, prowl_read_integer(L, 2, "key", 0, INT32_MAX));
    if (!soup) prowl_raise(L, "no geometry has that key");
    return soup;
}

// Gives { vertices =, faces = } for a key.
static int bake_geometry(lua_State *L) {
    ProwlFrame frame = prowl_self(L, bake_type())->frame;
    lua_newtable(L);
    ProwlList vertices = prowl_begin_list(L, 0);
    while (vertices.count < added_faces(L)->points.count) {
        ProwlList point = prowl_begin_list(L, 0);
        prowl_append_point(&point, frame, added_faces(L)->points.items[vertices.count]);
        prowl_append(&vertices);
    }
    lua_setfield(L, -2, "vertices");
    ProwlList faces = prowl_begin_list(L, 0);
    for (int32_t corner = 0; faces.count < added_faces(L)->faces.count; prowl_append(&faces)) {
        for (ProwlList face = prowl_begin_list(L, 0); corner < added_faces(L)->faces.items[faces.count].end; corner++) {
            prowl_push_integer(L, added_faces(L)->corners.items[corner] + 1);
            prowl_append(&face);
        }
    }
    lua_setfield(L, -2, "faces");
    return 1;
}

// Ends its threads and frees its memory without waiting for the collector.
static int bake_close(lua_State *L) {
    ProwlBox *box = prowl_self(L, bake_type());
    prowl_bake_free((ProwlBake *)box->object);
    box->object = NULL;
    return 0;
}

static void release(void *object) { prowl_bake_free((ProwlBake *)object); }

static size_t count_bytes(const void *object) { return prowl_bake_bytes((const ProwlBake *)object); }

static const luaL_Reg METHODS[] = {
    {"step", bake_step},     {"finish", bake_finish}, {"close", bake_close},       {"add", bake_add},
    {"remove", bake_remove}, {"update", bake_update}, {"geometry", bake_geometry}, {NULL, NULL}};

static const ProwlType *bake_type(void) {
    static const ProwlType TYPE = {
        .name = "Bake", .prefix = "bake:", .methods = METHODS, .release = release, .bytes = count_bytes};
    return &TYPE;
}

void prowl_open_baking(lua_State *L) {
    static const luaL_Reg FUNCTIONS[] = {{"start_bake", start_bake}, {NULL, NULL}};
    prowl_register_type(L, bake_type());
    prowl_add_functions(L, "zone", FUNCTIONS);
}
