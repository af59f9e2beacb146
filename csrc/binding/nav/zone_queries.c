// A zone's questions about points and straight lines, and clamp-step.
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
    return prowl_object(L, box);
}

static int zone_nearest(lua_State *L) {
    const ProwlBox *box = prowl_self(L, &PROWL_ZONE_TYPE);
    ProwlArguments arguments = prowl_arguments(L, 2);
    ProwlPoint point = prowl_next_point(&arguments, "point", box->frame);
    double reach = prowl_number_or(L, prowl_next(&arguments), "max_distance", PROWL_NOT_NEGATIVE_OR_HUGE, INFINITY);
    prowl_end_arguments(&arguments);
    ProwlStatus status = prowl_zone_nearest(prowl_object(L, box), point, reach, &point);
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
    ProwlStatus status = prowl_zone_group(zone, point, &group);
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
    ProwlStatus status = prowl_zone_nearest_wall(zone, point, &hit);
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
        options.near = &near;
    }
    ProwlStatus status = prowl_zone_random_point(prowl_object(L, box), &options, &point);
    return status == PROWL_OK ? prowl_push_point(L, box->frame, point) : prowl_push_failure(L, status, NULL);
}

static int zone_clamp_step(lua_State *L) {
    ProwlBox *box = prowl_self(L, &PROWL_ZONE_TYPE);
    ProwlArguments arguments = prowl_arguments(L, 2);
    ProwlPoint from = prowl_next_point(&arguments, "from", box->frame);
    ProwlPoint to = prowl_next_point(&arguments, "to", box->frame);
    int last = prowl_next(&arguments);
    int32_t polygon = last ? (int32_t)prowl_read_integer(L, last, "polygon", 0, INT32_MAX) - 1 : -1;
    double clearance = prowl_number_or(L, prowl_next(&arguments), "clearance", PROWL_NOT_NEGATIVE, 0);
    prowl_end_arguments(&arguments);
    ProwlStep step;
    ProwlStatus status = prowl_zone_clamp_step(prowl_object(L, box), from, to, polygon, clearance, &step);
    if (status != PROWL_OK) return prowl_push_failure(L, status, NULL);
    if (clearance > 0 && polygon < 0) prowl_report_memory(L, box); // it may have made a view
    int pushed = prowl_push_point(L, box->frame, step.point);
    prowl_push_integer(L, step.polygon + 1);
    lua_pushboolean(L, step.hit);
    return pushed + 2;
}

static inline double top_coordinate(lua_State *L, const char *name, int position) {
    double value = lua_type(L, -1) == LUA_TNUMBER ? lua_tonumber(L, -1) : NAN;
    if (!(fabs(value) <= PROWL_MAX_COORDINATE)) prowl_raise(L, "'%s[%d]' must be a finite number", name, position);
    return value;
}

enum { STEP_BATCH = 32 };

// Stack indices of the lists that clamp_steps takes.
typedef struct {
    int positions, moves, polygons;
    ProwlFrame frame;
} StepLists;

static void read_step(lua_State *L, const StepLists *lists, int body, ProwlStep *step, ProwlVector *target) {
    int dimensions = prowl_frame_dimensions(lists->frame), top = lua_gettop(L);
    double coordinates[3] = {0};
    for (int axis = 0; axis < dimensions; axis++) {
        lua_rawgeti(L, lists->positions, body * dimensions + axis + 1);
        coordinates[axis] = top_coordinate(L, "positions", body * dimensions + axis + 1);
    }
    step->point = prowl_point_from_coordinates(lists->frame, coordinates);
    lua_rawgeti(L, lists->moves, 2 * body + 1);
    target->x = step->point.x + top_coordinate(L, "moves", 2 * body + 1);
    lua_rawgeti(L, lists->moves, 2 * body + 2);
    target->y = step->point.y + top_coordinate(L, "moves", 2 * body + 2);
    lua_rawgeti(L, lists->polygons, body + 1);
    step->polygon = (int32_t)prowl_clamp(lua_tonumber(L, -1), 0, INT32_MAX) - 1;
    lua_settop(L, top);
}

static void write_step(lua_State *L, const StepLists *lists, int body, const ProwlStep *before, const ProwlStep *step) {
    int dimensions = prowl_frame_dimensions(lists->frame);
    double old[3], coordinates[3];
    prowl_point_to_coordinates(lists->frame, before->point, old);
    prowl_point_to_coordinates(lists->frame, step->point, coordinates);
    for (int axis = 0; axis < dimensions; axis++) {
        if (coordinates[axis] == old[axis]) continue;
        lua_pushnumber(L, coordinates[axis]);
        lua_rawseti(L, lists->positions, body * dimensions + axis + 1);
    }
    if (step->polygon == before->polygon && step->polygon >= 0) return;
    prowl_push_integer(L, step->polygon + 1);
    lua_rawseti(L, lists->polygons, body + 1);
}

static int zone_clamp_steps(lua_State *L) {
    ProwlBox *box = prowl_self(L, &PROWL_ZONE_TYPE);
    ProwlArguments arguments = prowl_arguments(L, 2);
    StepLists lists = {.frame = box->frame};
    lists.positions = prowl_next(&arguments);
    lists.moves = prowl_next(&arguments);
    lists.polygons = prowl_next(&arguments);
    double clearance = prowl_number_or(L, prowl_next(&arguments), "clearance", PROWL_NOT_NEGATIVE, 0);
    prowl_end_arguments(&arguments);
    int dimensions = prowl_frame_dimensions(box->frame);
    int32_t numbers = prowl_read_list(L, lists.positions, "positions"), count = numbers / dimensions;
    if (numbers % dimensions != 0 || prowl_read_list(L, lists.moves, "moves") != 2 * count) {
        prowl_raise(L, "'positions' must hold %d numbers for each body, and 'moves' 2", dimensions);
    }
    if (lists.polygons) {
        prowl_read_list(L, lists.polygons, "polygons");
    } else {
        lua_createtable(L, count, 0);
        lists.polygons = lua_gettop(L);
    }
    for (int32_t first = 0; first < count; first += STEP_BATCH) {
        ProwlStep before[STEP_BATCH], steps[STEP_BATCH];
        ProwlVector targets[STEP_BATCH];
        int32_t size = count - first < STEP_BATCH ? count - first : STEP_BATCH;
        for (int32_t i = 0; i < size; i++) {
            read_step(L, &lists, first + i, &before[i], &targets[i]);
            steps[i] = before[i];
        }
        ProwlStatus status = prowl_zone_clamp_steps((ProwlZone *)prowl_object(L, box), steps, targets, size, clearance);
        if (status != PROWL_OK) return prowl_push_failure(L, status, NULL);
        for (int32_t i = 0; i < size; i++) write_step(L, &lists, first + i, &before[i], &steps[i]);
    }
    if (clearance > 0) prowl_report_memory(L, box); // it may have made a view
    lua_pushvalue(L, lists.polygons);
    return 1;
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
    {"clamp_step", zone_clamp_step},
    {"clamp_steps", zone_clamp_steps},
    {NULL, NULL},
};
