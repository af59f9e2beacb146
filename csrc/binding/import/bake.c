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
    ProwlStatus status = prowl_read_level(source, level, &error);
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
    const ProwlBox *self = prowl_self(L, bake_type());
    ProwlBox *box = core->push_box(L, core->zone_type, self->frame);
    ProwlBake *bake = (ProwlBake *)prowl_object(L, self);
    ProwlZoneDefinition definition = core->zone_defaults();
    const ProwlSoup *ground = NULL;
    ProwlZone *zone = NULL;
    ProwlError error;
    ProwlStatus status = prowl_bake_ground(bake, &ground, &definition, &error);
    if (status == PROWL_OK) status = core->zone_create(ground, &definition, &zone, &error);
    box->object = zone;
    if (status == PROWL_OK) status = core->zone_set_occluders(zone, prowl_bake_level(bake), NULL, &error);
    if (status != PROWL_OK) return prowl_push_failure(L, status, &error);
    core->zone_set_body_height(zone, prowl_bake_options(bake)->height);
    core->report_memory(L, box);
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

static const luaL_Reg METHODS[] = {{"step", bake_step}, {"finish", bake_finish}, {"close", bake_close}, {NULL, NULL}};

static const ProwlType *bake_type(void) {
    static const ProwlType TYPE = {.name = "Bake", .prefix = "bake:", .methods = METHODS, .release = release};
    return &TYPE;
}

void prowl_open_baking(lua_State *L) {
    static const luaL_Reg FUNCTIONS[] = {{"start_bake", start_bake}, {NULL, NULL}};
    prowl_register_type(L, bake_type());
    prowl_add_functions(L, "zone", FUNCTIONS);
}
