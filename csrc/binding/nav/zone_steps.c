// zone:clamp_step and zone:clamp_steps.
#include "binding/arguments.h"
#include "binding/nav/zone.h"
#include "binding/results.h"

#include <math.h>
#include <string.h>

int prowl_zone_bind_step(lua_State *L) {
    ProwlBox *box = prowl_self(L, &PROWL_ZONE_TYPE);
    ProwlArguments arguments = prowl_arguments(L, 2);
    ProwlPoint from = prowl_next_point(&arguments, "from", box->frame);
    ProwlPoint to = prowl_next_point(&arguments, "to", box->frame);
    int last = prowl_next(&arguments);
    int32_t polygon = last ? (int32_t)prowl_read_integer(L, last, "polygon", 0, INT32_MAX) - 1 : -1;
    double clearance = prowl_number_or(L, prowl_next(&arguments), "clearance", PROWL_NOT_NEGATIVE, 0);
    prowl_end_arguments(&arguments);
    ProwlStep step = {from, polygon, false};
    ProwlVector target = {to.x, to.y};
    ProwlStatus status = prowl_zone_clamp_steps((ProwlZone *)prowl_object(L, box), &step, &target, 1, clearance);
    if (status == PROWL_OK && step.polygon < 0) status = PROWL_START_OFF_MESH;
    if (status != PROWL_OK) return prowl_push_failure(L, status, NULL);
    if (clearance > 0 && polygon < 0) prowl_report_memory(L, box); // it may have made a view
    int pushed = prowl_push_point(L, box->frame, step.point);
    prowl_push_integer(L, step.polygon + 1);
    lua_pushboolean(L, step.hit);
    return pushed + 2;
}

// Pushes an item of a list, and gives its type.
static inline int push_item(lua_State *L, int list, int position) {
#if LUA_VERSION_NUM >= 503
    return lua_rawgeti(L, list, position);
#else
    lua_rawgeti(L, list, position);
    return lua_type(L, -1);
#endif
}

// Leaves the item on the stack. Calls into Lua are most of a batch's time, so this makes as few as it can.
static inline double read_coordinate(lua_State *L, int list, const char *name, int position) {
    double value = push_item(L, list, position) == LUA_TNUMBER ? lua_tonumber(L, -1) : NAN;
    if (!(fabs(value) <= PROWL_MAX_COORDINATE)) prowl_raise(L, "'%s[%d]' must be a finite number", name, position);
    return value;
}

enum { STEP_BATCH = 32 };

// Stack indices of the lists that clamp_steps takes, and where a body's coordinates are, from its first.
typedef struct {
    int positions, moves, polygons;
    int dimensions, y, height;
} StepLists;

static inline void read_step(lua_State *L, StepLists lists, int body, ProwlStep *step, ProwlVector *target) {
    int first = body * lists.dimensions + 1;
    step->point.x = read_coordinate(L, lists.positions, "positions", first);
    step->point.y = read_coordinate(L, lists.positions, "positions", first + lists.y);
    step->point.height =
        lists.dimensions == 3 ? read_coordinate(L, lists.positions, "positions", first + lists.height) : 0;
    target->x = step->point.x + read_coordinate(L, lists.moves, "moves", 2 * body + 1);
    target->y = step->point.y + read_coordinate(L, lists.moves, "moves", 2 * body + 2);
    lua_rawgeti(L, lists.polygons, body + 1);
    lua_Integer polygon = lua_tointeger(L, -1);
    step->polygon = polygon > 0 && polygon < INT32_MAX ? (int32_t)polygon - 1 : -1;
}

static inline void write_coordinate(lua_State *L, int list, int position, double old, double value) {
    if (value == old) return;
    lua_pushnumber(L, value);
    lua_rawseti(L, list, position);
}

static inline void write_step(lua_State *L, StepLists lists, int body, const ProwlStep *before, const ProwlStep *step) {
    int first = body * lists.dimensions + 1;
    write_coordinate(L, lists.positions, first, before->point.x, step->point.x);
    write_coordinate(L, lists.positions, first + lists.y, before->point.y, step->point.y);
    if (lists.dimensions == 3)
        write_coordinate(L, lists.positions, first + lists.height, before->point.height, step->point.height);
    if (step->polygon == before->polygon && step->polygon >= 0) return;
    prowl_push_integer(L, step->polygon + 1);
    lua_rawseti(L, lists.polygons, body + 1);
}

int prowl_zone_bind_steps(lua_State *L) {
    ProwlBox *box = prowl_self(L, &PROWL_ZONE_TYPE);
    ProwlArguments arguments = prowl_arguments(L, 2);
    int dimensions = prowl_frame_dimensions(box->frame), y = box->frame == PROWL_FRAME_Y_UP ? 2 : 1;
    StepLists lists = {0, 0, 0, dimensions, y, 3 - y};
    lists.positions = prowl_next(&arguments);
    lists.moves = prowl_next(&arguments);
    lists.polygons = prowl_next(&arguments);
    double clearance = prowl_number_or(L, prowl_next(&arguments), "clearance", PROWL_NOT_NEGATIVE, 0);
    prowl_end_arguments(&arguments);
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
    int top = lua_gettop(L);
    luaL_checkstack(L, 6 * STEP_BATCH + LUA_MINSTACK, NULL);
    for (int32_t first = 0; first < count; first += STEP_BATCH) {
        ProwlStep before[STEP_BATCH], steps[STEP_BATCH];
        ProwlVector targets[STEP_BATCH];
        int32_t size = count - first < STEP_BATCH ? count - first : STEP_BATCH;
        for (int32_t i = 0; i < size; i++) {
            read_step(L, lists, first + i, &before[i], &targets[i]);
        }
        memcpy(steps, before, (size_t)size * sizeof *steps);
        lua_settop(L, top);
        ProwlStatus status = prowl_zone_clamp_steps((ProwlZone *)prowl_object(L, box), steps, targets, size, clearance);
        if (status != PROWL_OK) return prowl_push_failure(L, status, NULL);
        for (int32_t i = 0; i < size; i++) write_step(L, lists, first + i, &before[i], &steps[i]);
    }
    if (clearance > 0) prowl_report_memory(L, box); // it may have made a view
    lua_pushvalue(L, lists.polygons);
    return 1;
}
