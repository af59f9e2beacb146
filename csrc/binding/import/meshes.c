// Zones, levels and scenes from the content of mesh files.
#include "base/json.h"
#include "binding/import/import.h"

#include <stdio.h>
#include <string.h>

// This runs inside a reader, so it neither allocates nor raises: it walks the table where a look-up would make a key.
static bool lend_file(void *context, const char *name, const void **bytes, size_t *size) {
    ProwlMeshSource *source = (ProwlMeshSource *)context;
    lua_State *L = source->L;
    int top = lua_gettop(L);
    *bytes = NULL;
    for (lua_pushnil(L); !*bytes && source->files && lua_next(L, source->files); lua_pop(L, 1)) {
        bool are_strings = lua_type(L, -2) == LUA_TSTRING && lua_type(L, -1) == LUA_TSTRING;
        if (are_strings && strcmp(lua_tostring(L, -2), name) == 0) *bytes = lua_tolstring(L, -1, size);
    }
    lua_settop(L, top);
    if (!*bytes) (void)snprintf(source->missing, sizeof source->missing, "%s", name);
    return *bytes != NULL;
}

static void release_source(void *block) {
    ProwlMeshSource *source = (ProwlMeshSource *)block;
    prowl_free(source->except.data);
    source->except = (ProwlWriter){NULL};
    prowl_soup_free(&source->soup);
    cJSON_Delete(source->nodes);
    source->nodes = NULL;
}

// A name or a list of them.
static const char *read_names(lua_State *L, int index, ProwlWriter *names) {
    bool is_list = lua_istable(L, index);
    for (int32_t i = 1; i <= (is_list ? (int32_t)prowl_raw_length(L, index) : 1); i++, lua_pop(L, 1)) {
        is_list ? (void)lua_rawgeti(L, index, i) : lua_pushvalue(L, index);
        const char *name = prowl_read_string(L, lua_gettop(L), "except", NULL);
        if (*name) prowl_write_bytes(names, name, strlen(name) + 1);
    }
    prowl_write_bytes(names, "", 1);
    if (names->failed) prowl_push_failure(L, PROWL_OUT_OF_MEMORY, NULL);
    return (const char *)names->data;
}

ProwlMeshSource *prowl_push_mesh_source(lua_State *L, int options) {
    ProwlSourceOptions found;
    ProwlDecodeOptions given = prowl_zone_services(L)->read_decode_options(L, options, &found);
    luaL_checkstack(L, LUA_MINSTACK, NULL);
    ProwlMeshSource *source = (ProwlMeshSource *)prowl_push_scratch(L, sizeof *source, release_source);
    if (found.except) given.except = read_names(L, found.except, &source->except);
    given.lend_file = lend_file;
    given.context = source;
    source->L = L;
    source->options = given;
    source->files = found.files;
    return source;
}

int prowl_push_unread(const ProwlMeshSource *source, ProwlStatus status, const ProwlError *error) {
    int results = prowl_push_failure(source->L, status, error);
    if (!*source->missing) return results;
    lua_pushstring(source->L, source->missing);
    return results + 1;
}

ProwlStatus prowl_read_source(ProwlMeshSource *source, int level, ProwlError *error) {
    static const char *const KEYS[] = {"vertices", "faces", NULL};
    lua_State *L = source->L;
    if (!level || !lua_istable(L, level)) {
        size_t size = 0;
        const char *bytes = prowl_read_string(L, level, "level", &size);
        return prowl_level_decode(bytes, size, &source->options, &source->soup, &source->frame, error);
    }
    if (source->options.node || source->options.except)
        prowl_raise(L, "'node' picks an object from a file, as does 'except'; leave it out");
    const ProwlZoneServices *core = prowl_zone_services(L);
    int found[2];
    prowl_read_options(L, level, "level", KEYS, found);
    ProwlLoaderOptions given = {.dimensions = 3, .z_is_up = source->options.up == PROWL_UP_Z};
    given.has_up = source->options.up != PROWL_UP_UNSTATED;
    given.scale = source->options.scale;
    ProwlZoneDefinition definition = core->zones.defaults();
    source->frame = definition.frame = core->read_soup(L, found[0], found[1], &given, &source->soup);
    core->apply_loader_options(&given, &source->soup, &definition);
    return PROWL_OK;
}

// The arguments are a file's content and the options.
static ProwlMeshSource *read_arguments(lua_State *L, const char **bytes, size_t *size) {
    ProwlArguments arguments = prowl_arguments(L, 1);
    *bytes = prowl_read_string(L, prowl_next(&arguments), "bytes", size);
    int options = prowl_next(&arguments);
    prowl_end_arguments(&arguments);
    return prowl_push_mesh_source(L, options);
}

static int zone_decode(lua_State *L) {
    const char *bytes = NULL;
    size_t size = 0;
    ProwlMeshSource *source = read_arguments(L, &bytes, &size);
    const ProwlZoneServices *core = prowl_zone_services(L);
    ProwlBox *box = core->push_box(L, core->zone_type, PROWL_FRAME_Y_UP);
    ProwlZoneDefinition definition = core->zones.defaults();
    ProwlZone *zone = NULL;
    ProwlError error;
    ProwlStatus status = prowl_navmesh_decode(bytes, size, &source->options, &source->soup, &definition, &error);
    if (status == PROWL_OK) status = core->zones.create(&source->soup, &definition, &zone, &error);
    if (status == PROWL_BAD_ARGUMENT) status = PROWL_BAD_DATA;
    box->object = zone;
    box->frame = definition.frame;
    core->report_memory(L, box);
    release_source(source);
    return status == PROWL_OK ? 1 : prowl_push_unread(source, status, &error);
}

// The list that prowl_scene_decode gives.
static int zone_nodes(lua_State *L) {
    const char *bytes = NULL;
    size_t size = 0;
    ProwlMeshSource *source = read_arguments(L, &bytes, &size);
    ProwlError error;
    ProwlStatus status = prowl_scene_decode(bytes, size, &source->options, &source->nodes, &error);
    if (status == PROWL_OK) prowl_push_json(L, source->nodes);
    release_source(source);
    return status == PROWL_OK ? 1 : prowl_push_unread(source, status, &error);
}

ProwlMeshSource *prowl_push_level_source(lua_State *L, int options, ProwlFrame frame) {
    static const char *const KEYS[] = {"up", "scale", "node", "except", "files", NULL};
    int found[PROWL_COUNT(KEYS)];
    prowl_read_options(L, options, "options", KEYS, found);
    ProwlMeshSource *source = prowl_push_mesh_source(L, options);
    if (!found[0]) source->options.up = prowl_has_y_up(frame) ? PROWL_UP_Y : PROWL_UP_Z;
    return source;
}

// Takes the zone, a file's content and the options.
static int zone_set_occluders(lua_State *L) {
    const ProwlZoneServices *core = prowl_zone_services(L);
    ProwlBox *box = core->read_box(L, 1, NULL, core->zone_type);
    ProwlArguments arguments = prowl_arguments(L, 2);
    int level = prowl_next(&arguments), options = prowl_next(&arguments);
    prowl_end_arguments(&arguments);
    ProwlMeshSource *source = prowl_push_level_source(L, options, box->frame);
    ProwlError error;
    int32_t skipped = 0;
    ProwlStatus status = prowl_read_source(source, level, &error);
    if (status == PROWL_OK) {
        status = core->zones.set_occluders((ProwlZone *)prowl_object(L, box), &source->soup, &skipped, &error);
    }
    release_source(source);
    if (status != PROWL_OK) return prowl_push_unread(source, status, &error);
    core->report_memory(L, box);
    prowl_push_integer(L, skipped);
    return 1;
}

void prowl_open_mesh_files(lua_State *L) {
    static const luaL_Reg FUNCTIONS[] = {
        {"decode", zone_decode}, {"nodes", zone_nodes}, {"set_occluders", zone_set_occluders}, {NULL, NULL}};
    prowl_add_functions(L, "zone", FUNCTIONS);
}
