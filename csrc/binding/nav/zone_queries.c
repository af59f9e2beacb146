// A zone's questions about points and straight lines.
#include "base/random.h"
#include "base/vector.h"
#include "binding/arguments.h"
#include "binding/nav/zone.h"
#include "binding/results.h"

// Reads the only arguments, one point or two, and gives the zone.
static ProwlZone *read_points(lua_State *L, ProwlFrame *frame, ProwlPoint *first, ProwlPoint *second) {
    const ProwlBox *box = prowl_self(L, &PROWL_ZONE_TYPE);
    ProwlArguments arguments = prowl_arguments(L, 2);
    *frame = box->frame;
    *first = prowl_next_point(&arguments, second ? "from" : "point", box->frame);
    if (second) *second = prowl_next_point(&arguments, "to", box->frame);
    prowl_end_arguments(&arguments);
    return (ProwlZone *)prowl_object(L, box);
}

static int zone_nearest(lua_State *L) {
    const ProwlBox *box = prowl_self(L, &PROWL_ZONE_TYPE);
    ProwlArguments arguments = prowl_arguments(L, 2);
    ProwlPoint point = prowl_next_point(&arguments, "point", box->frame);
    double reach = prowl_number_or(L, prowl_next(&arguments), "max_distance", PROWL_NOT_NEGATIVE_OR_HUGE, INFINITY);
    prowl_end_arguments(&arguments);
    ProwlStatus status = prowl_zone_nearest((const ProwlZone *)prowl_object(L, box), point, reach, &point);
    return status == PROWL_OK ? prowl_push_point(L, box->frame, point) : prowl_push_failure(L, status, NULL);
}

static int32_t read_polygon(lua_State *L) {
    ProwlFrame frame;
    ProwlPoint point;
    const ProwlZone *zone = read_points(L, &frame, &point, NULL);
    return prowl_zone_polygon(zone, point);
}

static int zone_contains(lua_State *L) {
    lua_pushboolean(L, read_polygon(L) >= 0);
    return 1;
}

static int zone_polygon(lua_State *L) {
    int32_t polygon = read_polygon(L);
    if (polygon < 0) return prowl_push_failure(L, PROWL_OFF_MESH, NULL);
    prowl_push_integer(L, polygon + 1);
    return 1;
}

static int zone_group(lua_State *L) {
    ProwlFrame frame;
    ProwlPoint point;
    ProwlZone *zone = read_points(L, &frame, &point, NULL);
    int32_t group = 0;
    ProwlStatus status = prowl_query_group(prowl_zone_query(zone), point, &group);
    if (status != PROWL_OK) return prowl_push_failure(L, status, NULL);
    prowl_push_integer(L, group + 1);
    return 1;
}

static int zone_can_walk(lua_State *L) {
    ProwlFrame frame;
    ProwlPoint from, to;
    const ProwlZone *zone = read_points(L, &frame, &from, &to);
    lua_pushboolean(L, prowl_zone_can_walk(zone, from, to));
    return 1;
}

static int zone_raycast(lua_State *L) {
    ProwlFrame frame;
    ProwlPoint from, to;
    const ProwlZone *zone = read_points(L, &frame, &from, &to);
    ProwlWallHit hit;
    ProwlStatus status = prowl_zone_raycast(zone, from, to, &hit);
    if (status != PROWL_OK) return prowl_push_failure(L, status, NULL);
    int pushed = prowl_push_point(L, frame, hit.point);
    return pushed + prowl_push_point(L, frame, prowl_lift(hit.normal, 0));
}

static int zone_wall_distance(lua_State *L) {
    ProwlFrame frame;
    ProwlPoint point;
    ProwlZone *zone = read_points(L, &frame, &point, NULL);
    ProwlWallHit hit;
    ProwlStatus status = prowl_query_nearest_wall(prowl_zone_query(zone), point, &hit);
    if (status != PROWL_OK) return prowl_push_failure(L, status, NULL);
    lua_pushnumber(L, hit.distance);
    return 1 + prowl_push_point(L, frame, hit.point);
}

static int zone_random_point(lua_State *L) {
    enum { NEAR, RADIUS, GROUP, SEED, KEY_COUNT };
    static const char *const KEYS[] = {"near", "radius", "group", "seed", NULL};
    const ProwlBox *box = prowl_self(L, &PROWL_ZONE_TYPE);
    ProwlArguments arguments = prowl_arguments(L, 2);
    int table = prowl_next(&arguments), found[KEY_COUNT];
    prowl_end_arguments(&arguments);
    prowl_read_options(L, table, "options", KEYS, found);
    if (found[RADIUS] && !found[NEAR]) prowl_raise(L, "'radius' needs 'near', the point that it is measured from");
    ProwlRandomOptions options = {.group = -1};
    options.radius = prowl_number_or(L, found[RADIUS], "radius", PROWL_NOT_NEGATIVE_OR_HUGE, INFINITY);
    if (found[GROUP]) options.group = (int32_t)prowl_read_integer(L, found[GROUP], "group", 1, INT32_MAX) - 1;
    uint64_t state = 0;
    if (found[SEED]) {
        state = prowl_mix((uint64_t)prowl_read_integer(L, found[SEED], "seed", INT64_MIN, INT64_MAX));
        options.state = &state;
    }
    ProwlPoint near, point;
    if (found[NEAR]) {
        near = prowl_read_point(L, found[NEAR], "near", box->frame);
        options.around = &near;
    }
    ProwlStatus status =
        prowl_query_random_point(prowl_zone_query((ProwlZone *)prowl_object(L, box)), &options, &point);
    return status == PROWL_OK ? prowl_push_point(L, box->frame, point) : prowl_push_failure(L, status, NULL);
}

const luaL_Reg PROWL_ZONE_QUERIES[] = {
    {"nearest", zone_nearest},
    {"contains", zone_contains},
    {"polygon", zone_polygon},
    {"group", zone_group},
    {"can_walk", zone_can_walk},
    {"raycast", zone_raycast},
    {"wall_distance", zone_wall_distance},
    {"random_point", zone_random_point},
    {NULL, NULL},
};
