// zone:find_cover.
#include "prowl/cover.h"

#include "binding/arguments.h"
#include "binding/module.h"
#include "binding/nav/zone.h"
#include "binding/path.h"
#include "binding/results.h"
#include "binding/sense/sense.h"
#include "prowl/fog.h"

enum { NEARBY_TAKEN = 128, MOST_TAKEN = 1 << 16 };
enum {
    RANGE,
    SPACING,
    DISTANCE,
    TAKEN,
    APART,
    CLEARANCE,
    COSTS,
    FOG,
    INTO,
    HEIGHT,
    RADIUS,
    EYE_HEIGHT,
    DOOR_KEYS,
    DOORS,
    AVOID,
    BERTH,
    KEY_COUNT
};

#if PROWL_WITH_FOG
extern const ProwlType PROWL_FOG_TYPE;

static ProwlViewer read_viewer(lua_State *L, int index) {
    ProwlFog *fog = (ProwlFog *)prowl_object(L, prowl_read_box(L, index, "fog", &PROWL_FOG_TYPE));
    return prowl_fog_has_edits(fog) ? (ProwlViewer){{0, 0, 0}, prowl_fog_lets_through, fog, prowl_fog_opens}
                                    : (ProwlViewer){{0, 0, 0}};
}
#else
static ProwlViewer read_viewer(lua_State *L, int index) { prowl_raise_wrong(L, index, "fog", "a Fog"); }
#endif

static int32_t count_points(lua_State *L, int list, const char *name, int32_t most) {
    int32_t count = prowl_read_list(L, list, name);
    if (count > most) prowl_raise(L, "'%s' may hold at most %d points, got %d", name, (int)most, (int)count);
    return count;
}

static void read_points(lua_State *L, int list, const char *name, ProwlFrame frame, ProwlPoint *points, int32_t count) {
    for (int32_t i = 0; i < count; i++) {
        lua_rawgeti(L, list, i + 1);
        points[i] = prowl_read_point(L, lua_gettop(L), name, frame);
        lua_pop(L, 1);
    }
}

static int zone_find_cover(lua_State *L) {
    static const char *const KEYS[] = {"range", "spacing", "distance", "taken",  "apart",  "clearance",
                                       "costs", "fog",     "into",     "height", "radius", "eye_height",
                                       "keys",  "doors",   "avoid",    "berth",  NULL};
    const ProwlBox *zone = prowl_self(L, &PROWL_ZONE_TYPE);
    ProwlArguments arguments = prowl_arguments(L, 2);
    ProwlPoint from = prowl_next_point(&arguments, "from", zone->frame);
    int list = prowl_next(&arguments);
    ProwlPoint threats[PROWL_MAX_THREATS];
    ProwlCoverQuery query = prowl_cover_defaults();
    query.threats = threats;
    query.threat_count = count_points(L, list, "threats", PROWL_MAX_THREATS);
    read_points(L, list, "threats", zone->frame, threats, query.threat_count);
    int found[KEY_COUNT];
    prowl_read_options(L, prowl_next(&arguments), "options", KEYS, found);
    prowl_end_arguments(&arguments);

    query.range = prowl_number_or(L, found[RANGE], "range", PROWL_POSITIVE, query.range);
    query.spacing = prowl_number_or(L, found[SPACING], "spacing", PROWL_POSITIVE, 0);
    query.distance = prowl_number_or(L, found[DISTANCE], "distance", PROWL_NOT_NEGATIVE, 0);
    query.clearance = prowl_number_or(L, found[CLEARANCE], "clearance", PROWL_NOT_NEGATIVE, 0);
    query.height = prowl_number_or(L, found[HEIGHT], "height", PROWL_NOT_NEGATIVE, query.height);
    query.radius = prowl_number_or(L, found[RADIUS], "radius", PROWL_NOT_NEGATIVE, query.radius);
    query.eye_height = prowl_number_or(L, found[EYE_HEIGHT], "eye_height", PROWL_NOT_NEGATIVE, query.eye_height);
    ProwlPoint nearby[NEARBY_TAKEN];
    if (found[TAKEN]) {
        query.apart = prowl_read_number(L, found[APART], "apart", PROWL_NOT_NEGATIVE);
        int32_t count = count_points(L, found[TAKEN], "taken", MOST_TAKEN);
        ProwlPoint *taken =
            count <= NEARBY_TAKEN ? nearby : (ProwlPoint *)lua_newuserdata(L, (size_t)count * sizeof *taken);
        read_points(L, found[TAKEN], "taken", zone->frame, taken, count);
        query.taken = taken;
        query.taken_count = count;
    }
    ProwlPoint avoided[PROWL_MAX_THREATS];
    if (found[AVOID]) {
        query.berth = prowl_read_number(L, found[BERTH], "berth", PROWL_NOT_NEGATIVE);
        query.avoided_count = count_points(L, found[AVOID], "avoid", PROWL_MAX_THREATS);
        read_points(L, found[AVOID], "avoid", zone->frame, avoided, query.avoided_count);
        query.avoided = avoided;
    }
    ProwlCosts costs;
    prowl_read_passing_costs(L, found[COSTS], zone, &costs);
    prowl_read_keys(L, found[DOOR_KEYS], found[DOORS], zone, &costs);
    query.costs = &costs;

    ProwlPath *path = prowl_begin_path(L, found[INTO]);
    if (found[FOG]) query.viewer = read_viewer(L, found[FOG]);
    ProwlStatus status = prowl_zone_find_cover((ProwlZone *)prowl_object(L, zone), from, &query, path);
    if (status == PROWL_OK) return prowl_finish_path(L, zone->frame, 1);
    if (status != PROWL_UNREACHABLE) return prowl_push_failure(L, status, NULL);
    lua_pushnil(L);
    lua_pushliteral(L, "no_cover");
    return 2;
}

void prowl_open_cover(lua_State *L) {
    static const luaL_Reg METHODS[] = {{"find_cover", zone_find_cover}, {NULL, NULL}};
    prowl_add_methods(L, &PROWL_ZONE_TYPE, METHODS);
    prowl_open_sight(L);
    prowl_open_hearing(L);
}
