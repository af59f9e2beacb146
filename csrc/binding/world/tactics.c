// The methods of a Perception that lua/prowl/squad uses. A point is three values, of which the last is nil in 2D.
#include "prowl/tactics.h"

#include "binding/path.h"
#include "binding/world/perception.h"

enum { MOST_RIVALS = 64 };

static void release(void *object) { prowl_search_map_destroy((ProwlSearchMap *)object); }
static size_t bytes(const void *object) { return prowl_search_map_bytes((const ProwlSearchMap *)object); }

static const luaL_Reg NO_METHODS[] = {{NULL, NULL}};
static const ProwlType SEARCH_MAP_TYPE = {
    .name = "SearchMap", .prefix = "map:", .methods = NO_METHODS, .release = release, .bytes = bytes};

static ProwlSearchMap *read_map(lua_State *L) {
    return (ProwlSearchMap *)prowl_read_box(L, 2, "map", &SEARCH_MAP_TYPE)->object;
}
static ProwlZone *zone_of(lua_State *L) { return prowl_crowd_zone(prowl_self_senses(L)->crowd); }
static ProwlFrame frame_of(lua_State *L) { return prowl_self(L, &PROWL_PERCEPTION_TYPE)->frame; }
static double read_time(lua_State *L, int index) { return prowl_read_number(L, index, "time", PROWL_NOT_NEGATIVE); }

// `settings` must last as long as the walker.
static ProwlWalker read_walker(lua_State *L, int index, ProwlAgentSettings *settings) {
    const ProwlWorldSenses *senses = prowl_self_senses(L);
    ProwlPlacedBody body = prowl_read_placed_body(L, index, senses);
    ProwlHandle agent = senses->agents.items[body.body];
    *settings = prowl_agent_settings(senses->crowd, agent, true);
    double height = prowl_frame_dimensions(frame_of(L)) == 3
                        ? prowl_perception_height(senses->perception, body.body, body.state.radius)
                        : 0;
    return (ProwlWalker){body.state.radius, height, prowl_agent_route_clearance(senses->crowd, agent),
                         &settings->costs};
}

static const ProwlScene *scene_of(lua_State *L) {
    const ProwlScene *scene = prowl_zone_scene(zone_of(L));
    if (!scene) prowl_expect_ok(L, PROWL_OUT_OF_MEMORY);
    return scene;
}

// The height of its eyes, then its feet.
static ProwlViewer read_threat(lua_State *L, int first) {
    ProwlOtherSight other = prowl_senses_fog_edits(prowl_self_senses(L));
    double height = prowl_read_number(L, first, "height", PROWL_NOT_NEGATIVE);
    return (ProwlViewer){prowl_scene_raise(scene_of(L), prowl_read_coordinates(L, first + 1), height), other.passes,
                         other.context, other.opens};
}

// Storing a number runs no finalizer.
static void store(lua_State *L, int list, int *count, double number) {
    lua_pushnumber(L, number);
    lua_rawseti(L, list, ++*count);
}

static void store_point(lua_State *L, int list, int *count, ProwlPoint point, int size) {
    double coordinates[3];
    prowl_point_to_coordinates(frame_of(L), point, coordinates);
    for (int axis = 0; axis < size; axis++) store(L, list, count, coordinates[axis]);
}

static int push_three(lua_State *L, ProwlPoint point) {
    if (prowl_push_point(L, frame_of(L), point) == 2) lua_pushnil(L);
    return 3;
}

// [saved]. Gives nil for a damaged save.
static int new_map(lua_State *L) {
    lua_settop(L, 2);
    ProwlBox *box = prowl_push_box(L, &SEARCH_MAP_TYPE, frame_of(L));
    size_t size = 0;
    const char *saved = lua_isnil(L, 2) ? NULL : prowl_read_string(L, 2, "saved", &size);
    box->object = prowl_search_map_create();
    ProwlStatus status = !box->object ? PROWL_OUT_OF_MEMORY
                         : saved      ? prowl_search_map_decode((ProwlSearchMap *)box->object, saved, size)
                                      : PROWL_OK;
    if (status == PROWL_OK) return 1;
    release(box->object);
    box->object = NULL;
    return status == PROWL_BAD_DATA ? 0 : prowl_expect_ok(L, status);
}

static int encode_map(lua_State *L) {
    ProwlBytes *encoded = prowl_push_scratch_bytes(L);
    prowl_expect_ok(L, prowl_search_map_encode(read_map(L), zone_of(L), encoded));
    return prowl_push_encoded(L, encoded);
}

static int accept_map(lua_State *L) {
    prowl_search_map_accept_zone(read_map(L), zone_of(L));
    return 0;
}

// map, slot, now, then the sighting's time, speed, radius, area and point
static int start_map(lua_State *L) {
    ProwlAgentSettings settings;
    ProwlWalker walker = read_walker(L, 3, &settings);
    ProwlLastSighting sighting = {prowl_read_coordinates(L, 9), prowl_read_number(L, 5, "time", PROWL_FINITE),
                                  prowl_read_number(L, 6, "speed", PROWL_POSITIVE),
                                  prowl_read_number(L, 7, "radius", PROWL_POSITIVE),
                                  prowl_read_number(L, 8, "area", PROWL_POSITIVE)};
    prowl_expect_ok(L, prowl_search_map_start(read_map(L), zone_of(L), &walker, &sighting, read_time(L, 4)));
    prowl_report_memory(L, prowl_to_box(L, 2));
    return 0;
}

// map, slot, now. Gives how many cells have a chance.
static int spread_map(lua_State *L) {
    ProwlAgentSettings settings;
    ProwlWalker walker = read_walker(L, 3, &settings);
    prowl_expect_ok(L, prowl_search_map_spread(read_map(L), zone_of(L), &walker, read_time(L, 4)));
    prowl_push_integer(L, prowl_search_map_left(read_map(L)));
    return 1;
}

// map, slot, now, visibility
static int look_at_map(lua_State *L) {
    ProwlWorldSenses *senses = prowl_self_senses(L);
    ProwlPlacedBody viewer = prowl_read_placed_body(L, 3, senses);
    ProwlOtherSight other = prowl_senses_fog_edits(senses);
    return prowl_expect_ok(L, prowl_search_map_look(read_map(L), senses->perception, &viewer, &other,
                                                    prowl_read_number(L, 5, "visibility", PROWL_POSITIVE),
                                                    read_time(L, 4)));
}

// map, clears, point
static int chance_on_map(lua_State *L) {
    lua_pushnumber(L, prowl_search_map_chance(read_map(L), prowl_read_coordinates(L, 4), lua_toboolean(L, 3)));
    return 1;
}

// map, slot, range, seed, rivals, their count, wants_exit. The rivals are a flat list, of three numbers each.
// Gives the goal, and for an exit the point to face.
static int choose_on_map(lua_State *L) {
    ProwlPoint rivals[MOST_RIVALS], goal, inward;
    ProwlSearchMapQuery query = {prowl_read_placed_body(L, 3, prowl_self_senses(L)).state.position,
                                 prowl_read_number(L, 4, "range", PROWL_POSITIVE), rivals,
                                 (int32_t)prowl_read_integer(L, 7, "count", 0, MOST_RIVALS),
                                 (uint64_t)prowl_read_integer(L, 5, "seed", 0, INT32_MAX) << 32};
    prowl_read_list(L, 6, "rivals");
    bool wants_exit = lua_toboolean(L, 8);
    for (int i = 0; i < query.rival_count; i++) {
        for (int axis = 1; axis <= 3; axis++) lua_rawgeti(L, 6, 3 * i + axis);
        rivals[i] = prowl_read_coordinates(L, lua_gettop(L) - 2);
        lua_pop(L, 3);
    }
    ProwlStatus status = wants_exit ? prowl_search_map_exit(read_map(L), zone_of(L), &query, &goal, &inward)
                                    : prowl_search_map_choose(read_map(L), zone_of(L), &query, &goal);
    if (status != PROWL_OK) return status == PROWL_UNREACHABLE ? 0 : prowl_expect_ok(L, status);
    push_three(L, goal);
    return wants_exit ? 3 + push_three(L, inward) : 3;
}

// map, list. Writes each cell's coordinates and chance. Gives how many numbers, and the spacing.
static int list_map(lua_State *L) {
    const ProwlSearchMap *map = read_map(L);
    prowl_read_list(L, 3, "list");
    int count = 0;
    ProwlPoint point;
    double chance = 0;
    for (int32_t i = 0; prowl_search_map_cell(map, i, &point, &chance); i++) {
        if (chance == 0) continue;
        store_point(L, 3, &count, point, prowl_frame_dimensions(frame_of(L)));
        store(L, 3, &count, chance);
    }
    prowl_push_integer(L, count);
    lua_pushnumber(L, prowl_search_map_spacing(map));
    return 2;
}

// Writes six numbers for each into the list at index 3: its point, and that to peek from. Gives how many there are.
static int push_candidates(lua_State *L, ProwlStatus status, const ProwlStandpoints *found) {
    if (status != PROWL_UNREACHABLE) prowl_expect_ok(L, status);
    prowl_read_list(L, 3, "list");
    for (int i = 0, count = 0; i < found->count; i++) {
        store_point(L, 3, &count, found->items[i].point, 3);
        store_point(L, 3, &count, found->items[i].peek, 3);
    }
    prowl_push_integer(L, found->count);
    return 1;
}

// slot, list, radius, spacing, around [, threat]
static int find_candidates(lua_State *L) {
    ProwlAgentSettings settings;
    ProwlWalker walker = read_walker(L, 2, &settings);
    double radius = prowl_read_number(L, 4, "radius", PROWL_POSITIVE),
           spacing = prowl_read_number(L, 5, "spacing", PROWL_POSITIVE);
    ProwlViewer threat = {{0, 0, 0}};
    if (!lua_isnoneornil(L, 9)) threat = read_threat(L, 9);
    ProwlStandpoints found;
    ProwlStatus status = prowl_zone_find_candidates(zone_of(L), &walker, prowl_read_coordinates(L, 6), radius, spacing,
                                                    lua_isnoneornil(L, 9) ? NULL : &threat, &found);
    return push_candidates(L, status, &found);
}

// slot, list, berth, goal, threat
static int find_detour(lua_State *L) {
    ProwlAgentSettings settings;
    ProwlWalker walker = read_walker(L, 2, &settings);
    ProwlWayRound detour = {prowl_read_placed_body(L, 2, prowl_self_senses(L)).state.position,
                            prowl_read_coordinates(L, 5), prowl_read_coordinates(L, 9), read_threat(L, 8),
                            prowl_read_number(L, 4, "berth", PROWL_POSITIVE)};
    ProwlStandpoints found;
    return push_candidates(L, prowl_zone_find_detour(zone_of(L), &walker, &detour, &found), &found);
}

// slot, point, threat. Gives the share of the body that would show there.
static int exposure_at(lua_State *L) {
    ProwlAgentSettings settings;
    ProwlWalker walker = read_walker(L, 2, &settings);
    ProwlFigure body = {prowl_read_coordinates(L, 3), walker.height, walker.radius};
    ProwlViewer threat = read_threat(L, 6);
    lua_pushnumber(L, prowl_scene_exposure(scene_of(L), &threat, &body));
    return 1;
}

// slot, path, threat
static int exposed_length(lua_State *L) {
    ProwlAgentSettings settings;
    ProwlWalker walker = read_walker(L, 2, &settings);
    ProwlViewer threat = read_threat(L, 4);
    const ProwlPath *path = (const ProwlPath *)prowl_read_box(L, 3, "path", &PROWL_PATH_TYPE)->object;
    lua_pushnumber(L, prowl_scene_exposed_length(scene_of(L), &walker, &threat, path));
    return 1;
}

void prowl_open_tactics(lua_State *L) {
    static const luaL_Reg METHODS[] = {
        {"new_map", new_map},
        {"encode_map", encode_map},
        {"accept_map", accept_map},
        {"start_map", start_map},
        {"spread_map", spread_map},
        {"look_at_map", look_at_map},
        {"chance_on_map", chance_on_map},
        {"choose_on_map", choose_on_map},
        {"list_map", list_map},
        {"find_candidates", find_candidates},
        {"find_detour", find_detour},
        {"exposure_at", exposure_at},
        {"exposed_length", exposed_length},
        {NULL, NULL},
    };
    prowl_register_type(L, &SEARCH_MAP_TYPE);
    prowl_add_methods(L, &PROWL_PERCEPTION_TYPE, METHODS);
}
