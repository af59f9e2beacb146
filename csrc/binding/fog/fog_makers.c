// Making, saving and restoring fogs.
#include "base/threads.h"
#include "binding/fog/fog.h"
#include "binding/grid/grid.h"
#include "binding/nav/zone.h"
#include "binding/results.h"

enum { ZONE, GRID, ASYNC, THREADS, SHARED_COUNT };
#define SHARED_KEYS "zone", "grid", "async", "threads"

// None of these can run Lua code, so the objects stay as they are until the next allocation.
static ProwlFogTies read_ties(lua_State *L, const int *found) {
    ProwlFogTies ties = {.async = prowl_boolean_or(L, found[ASYNC], "async", false), .threads = 1};
    if (found[THREADS]) ties.threads = (int)prowl_read_integer(L, found[THREADS], "threads", 1, PROWL_MAX_THREADS);
    if (found[ZONE]) ties.zone = (struct ProwlZone *)prowl_read_box(L, found[ZONE], "zone", &PROWL_ZONE_TYPE)->object;
    if (found[GRID]) ties.grid = (struct ProwlGrid *)prowl_read_box(L, found[GRID], "grid", &PROWL_GRID_TYPE)->object;
    return ties;
}

static void read_color(lua_State *L, int index, uint8_t *color) {
    static const char WANTED[] = "{ red, green, blue [, alpha] }, each from 0 to 1";
    int32_t count = lua_istable(L, index) ? prowl_read_list(L, index, "color") : 0;
    if (count != 3 && count != 4) prowl_raise_wrong(L, index, "color", WANTED);
    for (int i = 0; i < count; i++) {
        lua_rawgeti(L, index, i + 1);
        double part = lua_type(L, -1) == LUA_TNUMBER ? lua_tonumber(L, -1) : -1;
        if (!(part >= 0 && part <= 1)) prowl_raise_wrong(L, lua_gettop(L), "color", WANTED);
        color[i] = (uint8_t)(255 * part + 0.5);
        lua_pop(L, 1);
    }
}

enum { WIDTH = SHARED_COUNT, HEIGHT, ORIGIN, PLANE, CELL_SIZE, MODE, FADE, COLOR, MARGIN, WALL_DEPTH, NEW_COUNT };
static const char *const NEW_KEYS[] = {SHARED_KEYS, "width", "height", "origin", "plane",      "cell_size",
                                       "mode",      "fade",  "color",  "margin", "wall_depth", NULL};

static void read_layout(lua_State *L, const int *found, ProwlFogDefinition *definition) {
    static const char *const PLANES[] = {"xy", "xz", NULL};
    definition->cell_size = prowl_number_or(L, found[CELL_SIZE], "cell_size", PROWL_POSITIVE, 0);
    const ProwlGrid *grid =
        found[GRID] ? (const ProwlGrid *)prowl_read_box(L, found[GRID], "grid", &PROWL_GRID_TYPE)->object : NULL;
    bool is_from_zone = grid ? !prowl_grid_layout_is_square(prowl_grid_layout(grid)) : found[ZONE] != 0;
    for (int key = MARGIN; key <= WALL_DEPTH && !is_from_zone; key++) {
        if (found[key]) prowl_raise(L, "'%s' is for a fog made from a zone; leave it out", NEW_KEYS[key]);
    }
    definition->wall_depth = prowl_number_or(L, found[WALL_DEPTH], "wall_depth", PROWL_POSITIVE, 0);
    definition->margin = prowl_number_or(L, found[MARGIN], "margin", PROWL_NOT_NEGATIVE, 0);
    if (found[ZONE] || found[GRID]) {
        for (int key = WIDTH; key <= (is_from_zone ? PLANE : CELL_SIZE); key++) {
            if (!found[key]) continue;
            prowl_raise(L, "'%s' comes from the %s; leave it out", NEW_KEYS[key], grid ? "grid" : "zone");
        }
        return;
    }
    if (!found[WIDTH] && !found[HEIGHT]) prowl_raise(L, "give a 'zone', a 'grid', or a 'width' and a 'height'");
    definition->width = (int32_t)prowl_read_integer(L, found[WIDTH], "width", 1, PROWL_MAX_FOG_SIDE);
    definition->height = (int32_t)prowl_read_integer(L, found[HEIGHT], "height", 1, PROWL_MAX_FOG_SIDE);
    if (found[PLANE] && prowl_read_choice(L, found[PLANE], "plane", PLANES) == 1) definition->frame = PROWL_FRAME_XZ;
    if (!found[ORIGIN]) return;
    ProwlPoint origin = prowl_read_point(L, found[ORIGIN], "origin", definition->frame);
    definition->origin = (ProwlVector){origin.x, origin.y};
}

static int hand_over(lua_State *L, ProwlBox *box, ProwlFog *fog) {
    box->object = fog;
    box->frame = prowl_fog_definition(fog)->frame;
    prowl_report_memory(L, box);
    return 1;
}

static int fog_new(lua_State *L) {
    ProwlArguments arguments = prowl_arguments(L, 1);
    int options = prowl_next(&arguments);
    prowl_end_arguments(&arguments);
    int found[NEW_COUNT];
    prowl_read_options(L, options, "options", NEW_KEYS, found);
    ProwlFogDefinition definition = prowl_fog_defaults();
    read_layout(L, found, &definition);
    if (found[MODE]) definition.mode = (ProwlSightMode)prowl_read_choice(L, found[MODE], "mode", PROWL_SIGHT_MODES);
    if (found[COLOR]) read_color(L, found[COLOR], definition.color);
    definition.fade = prowl_number_or(L, found[FADE], "fade", PROWL_NOT_NEGATIVE, 0);
    ProwlBox *box = prowl_push_box(L, &PROWL_FOG_TYPE, definition.frame);
    ProwlFogTies ties = read_ties(L, found);
    definition.zone = ties.zone;
    definition.grid = ties.grid;
    definition.async = ties.async;
    definition.threads = ties.threads;
    ProwlFog *fog = NULL;
    ProwlError error;
    ProwlStatus status = prowl_fog_create(&definition, &fog, &error);
    return status == PROWL_OK ? hand_over(L, box, fog) : prowl_push_failure(L, status, &error);
}

static ProwlCarrier read_crowd(lua_State *L, int index) {
    return index ? prowl_read_crowd_carrier(L, index) : (ProwlCarrier){0};
}

// Reads (bytes [, options]).
static const char *read_save(lua_State *L, int first, size_t *size, const char *const *keys, int *found) {
    ProwlArguments arguments = prowl_arguments(L, first);
    const char *bytes = prowl_read_string(L, prowl_next(&arguments), "bytes", size);
    int options = prowl_next(&arguments);
    prowl_end_arguments(&arguments);
    prowl_read_options(L, options, "options", keys, found);
    return bytes;
}

static int fog_decode(lua_State *L) {
    enum { CROWD = SHARED_COUNT, COUNT };
    static const char *const KEYS[] = {SHARED_KEYS, "crowd", NULL};
    int found[COUNT];
    size_t size = 0;
    const char *bytes = read_save(L, 1, &size, KEYS, found);
    ProwlBox *box = prowl_push_box(L, &PROWL_FOG_TYPE, PROWL_FRAME_XY);
    if (found[CROWD]) {
        lua_pushvalue(L, found[CROWD]);
        prowl_keep(L, -2, "crowd");
    }
    ProwlFogTies ties = read_ties(L, found);
    ties.carriers = read_crowd(L, found[CROWD]);
    ProwlFog *fog = NULL;
    ProwlError error;
    ProwlStatus status = prowl_fog_decode(bytes, size, &ties, &fog, &error);
    if (status != PROWL_OK) return prowl_push_failure(L, status, &error);
    prowl_fog_find_carriers(fog, &ties);
    return hand_over(L, box, fog);
}

// The member of `fog` that has the id and the role of an old one; a zeroed handle if there is none.
static ProwlHandle successor_of(const ProwlRoster *old, const ProwlRoster *roster, const ProwlBox *handle) {
    const ProwlMember *member = handle ? prowl_roster_member(old, handle->handle) : NULL;
    ProwlHandle found = member ? prowl_roster_find(roster, member->id) : (ProwlHandle){0};
    const ProwlMember *successor = prowl_roster_member(roster, found);
    return member && successor && successor->role == member->role ? found : (ProwlHandle){0};
}

// Files the surviving handles under their new slots, which may raise, and only then points them there.
static void move_handles(lua_State *L, int old_table, int table, const ProwlRoster *old, const ProwlRoster *roster) {
    for (int32_t slot = 0; slot < old->slots.count; slot++) {
        lua_rawgeti(L, old_table, slot + 1);
        ProwlHandle successor = successor_of(old, roster, (const ProwlBox *)lua_touserdata(L, -1));
        if (successor.generation != 0) {
            lua_rawseti(L, table, successor.slot + 1);
        } else {
            lua_pop(L, 1);
        }
    }
    for (int32_t slot = 0; slot < roster->slots.count; slot++) {
        lua_rawgeti(L, table, slot + 1);
        ProwlBox *handle = (ProwlBox *)lua_touserdata(L, -1);
        if (handle) handle->handle = (ProwlHandle){slot, roster->slots.items[slot].generation};
        lua_pop(L, 1);
    }
}

// Empties `spare`, and decodes into it a fog to replace that of `box`, unless `bytes` is NULL.
static ProwlStatus decode_spare(lua_State *L, const ProwlBox *box, ProwlBox *spare, const char *bytes, size_t size,
                                ProwlError *error) {
    const ProwlFog *old = (const ProwlFog *)prowl_object(L, box);
    const ProwlFogDefinition *was = prowl_fog_definition(old);
    ProwlFogTies ties = {was->zone, was->grid, old, .async = was->async, .threads = was->threads};
    ProwlFog *fog = NULL;
    prowl_fog_destroy((ProwlFog *)spare->object);
    ProwlStatus status = bytes ? prowl_fog_decode(bytes, size, &ties, &fog, error) : PROWL_OK;
    spare->object = fog;
    return status;
}

// The Fog is at index 1. `crowd` and `first` are indices or 0. `first` is called once the bytes are known to be sound,
// and may change the zone and the crowd; if it gives nil and a message, so does this, and the fog stays as it was.
static int restore(lua_State *L, const char *bytes, size_t size, int crowd, bool only_checks, int first) {
    ProwlBox *box = prowl_self(L, &PROWL_FOG_TYPE), *spare = prowl_push_box(L, &PROWL_FOG_TYPE, box->frame);
    ProwlError error;
    ProwlStatus status = decode_spare(L, box, spare, bytes, size, &error);
    if (status != PROWL_OK) return prowl_push_failure(L, status, &error);
    uint64_t revision = prowl_fog_settings_revision((const ProwlFog *)box->object);
    lua_pushboolean(L, true);
    if (first) lua_pushvalue(L, first), lua_call(L, 0, 2);
    if (only_checks || (first && lua_isnil(L, -2))) {
        decode_spare(L, box, spare, NULL, 0, &error);
        return only_checks ? 1 : 2;
    }
    prowl_push_kept(L, 1, "crowd");
    int last_crowd = lua_isnil(L, -1) ? 0 : lua_gettop(L);
    lua_createtable(L, prowl_fog_roster((const ProwlFog *)spare->object)->slots.count, 2);
    int table = lua_gettop(L);
    lua_pushvalue(L, crowd ? crowd : table - 1);
    lua_setfield(L, table, "crowd");
    prowl_push_user_table(L, 1);

    // No Lua code runs from here until the exchange.
    ProwlFog *old = (ProwlFog *)prowl_object(L, box);
    ProwlFogTies ties = {NULL, NULL, old, read_crowd(L, crowd), read_crowd(L, last_crowd)};
    if (prowl_fog_is_outdated((const ProwlFog *)spare->object) || prowl_fog_settings_revision(old) != revision)
        status = decode_spare(L, box, spare, bytes, size, &error);
    if (status != PROWL_OK) return prowl_push_failure(L, status, &error);
    ProwlFog *fog = (ProwlFog *)spare->object;
    prowl_fog_find_carriers(fog, &ties);
    move_handles(L, table + 1, table, prowl_fog_roster(old), prowl_fog_roster(fog));
    lua_pushvalue(L, table);
    prowl_set_user_value(L, 1);
    box->object = fog;
    spare->object = NULL;
    prowl_fog_destroy(old);
    lua_pushboolean(L, true);
    return 1;
}

static int fog_restore(lua_State *L) {
    enum { CROWD, CHECK, COUNT };
    static const char *const KEYS[] = {"crowd", "check", NULL};
    prowl_self(L, &PROWL_FOG_TYPE);
    int found[COUNT];
    size_t size = 0;
    const char *bytes = read_save(L, 2, &size, KEYS, found);
    read_crowd(L, found[CROWD]);
    return restore(L, bytes, size, found[CROWD], prowl_boolean_or(L, found[CHECK], "check", false), 0);
}

// restore_after(fog, bytes, crowd, first) is for a world.
static int fog_restore_after(lua_State *L) {
    size_t size = 0;
    lua_settop(L, 4);
    const char *bytes = prowl_read_string(L, 2, "bytes", &size);
    return restore(L, bytes, size, 3, false, 4);
}

static int fog_encode(lua_State *L) {
    const ProwlBox *box = prowl_self(L, &PROWL_FOG_TYPE);
    static const char *const KEYS[] = {"walls", NULL};
    ProwlArguments arguments = prowl_arguments(L, 2);
    int walls = 0;
    prowl_read_options(L, prowl_next(&arguments), "options", KEYS, &walls);
    prowl_end_arguments(&arguments);
    bool with_walls = prowl_boolean_or(L, walls, "walls", true);
    ProwlBytes *bytes = prowl_push_scratch_bytes(L);
    prowl_raise_unless_ok(L, prowl_fog_encode((ProwlFog *)prowl_object(L, box), with_walls, bytes));
    return prowl_push_encoded(L, bytes);
}

static int fog_settings(lua_State *L) {
    ProwlFogDefinition definition = *prowl_fog_definition((ProwlFog *)prowl_self(L, &PROWL_FOG_TYPE)->object);
    prowl_no_arguments(L);
    lua_newtable(L);
    lua_pushstring(L, PROWL_SIGHT_MODES[definition.mode]);
    lua_setfield(L, -2, "mode");
    lua_pushnumber(L, definition.fade);
    lua_setfield(L, -2, "fade");
    lua_pushboolean(L, definition.async);
    lua_setfield(L, -2, "async");
    prowl_push_integer(L, definition.threads);
    lua_setfield(L, -2, "threads");
    prowl_push_integer(L, prowl_frame_dimensions(definition.frame));
    lua_setfield(L, -2, "dimensions");
    lua_pushstring(L, definition.frame == PROWL_FRAME_XZ || definition.frame == PROWL_FRAME_Y_UP ? "xz" : "xy");
    lua_setfield(L, -2, "plane");
    lua_createtable(L, 4, 0);
    for (int i = 0; i < 4; i++) {
        lua_pushnumber(L, definition.color[i] / 255.0);
        lua_rawseti(L, -2, i + 1);
    }
    lua_setfield(L, -2, "color");
    return 1;
}

void prowl_open_fog_makers(lua_State *L) {
    static const luaL_Reg FUNCTIONS[] = {
        {"new", fog_new}, {"decode", fog_decode}, {"restore_after", fog_restore_after}, {NULL, NULL}};
    static const luaL_Reg METHODS[] = {
        {"encode", fog_encode}, {"restore", fog_restore}, {"settings", fog_settings}, {NULL, NULL}};
    prowl_add_functions(L, "fog", FUNCTIONS);
    prowl_add_methods(L, &PROWL_FOG_TYPE, METHODS);
}
