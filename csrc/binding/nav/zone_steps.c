// zone:clamp_step, and the Stepper userdata, which steps many bodies in one call.
#include "binding/arguments.h"
#include "binding/nav/zone.h"
#include "binding/results.h"

#include <math.h>

static int zone_clamp_step(lua_State *L) {
    ProwlBox *box = prowl_self(L, &PROWL_ZONE_TYPE);
    ProwlArguments arguments = prowl_arguments(L, 2);
    ProwlPoint from = prowl_next_point(&arguments, "from", box->frame);
    ProwlPoint to = prowl_next_point(&arguments, "to", box->frame);
    int last = prowl_next(&arguments);
    int32_t polygon = last ? (int32_t)prowl_read_integer(L, last, "polygon", 0, INT32_MAX) - 1 : -1;
    double clearance = prowl_read_clearance(L, prowl_next(&arguments));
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

// Calls into Lua cost more than the steps do. So a stepper remembers where each body stood, and needs to read only
// where it is now, and to write only what that got wrong.
typedef struct {
    ProwlZone *zone;
    PROWL_ARRAY(ProwlStep) steps;
    PROWL_ARRAY(ProwlVector) targets;
} Stepper;

// The polygon of a body that is to start where the list has it.
enum { UNPLACED = -2 };
// How many bodies' numbers gather on Lua's stack before it is cleared.
enum { BODIES_A_POP = 32 };

extern const ProwlType PROWL_STEPPER_TYPE;

static int zone_stepper(lua_State *L) {
    const ProwlBox *zone = prowl_self(L, &PROWL_ZONE_TYPE);
    prowl_no_arguments(L);
    ProwlBox *box = prowl_push_box(L, &PROWL_STEPPER_TYPE, zone->frame);
    ProwlZone *object = (ProwlZone *)prowl_object(L, zone);
    box->object = prowl_allocate_zeroed(1, sizeof(Stepper));
    if (!box->object) return prowl_push_failure(L, PROWL_OUT_OF_MEMORY, NULL);
    ((Stepper *)box->object)->zone = prowl_zone_retain(object);
    return 1;
}

// Leaves the item on the stack.
static inline double read_coordinate(lua_State *L, int list, int position) {
#if LUA_VERSION_NUM >= 503
    int type = lua_rawgeti(L, list, position);
#else
    lua_rawgeti(L, list, position);
    int type = lua_type(L, -1);
#endif
    double value = type == LUA_TNUMBER ? lua_tonumber(L, -1) : NAN;
    if (!(fabs(value) <= PROWL_MAX_COORDINATE)) prowl_raise(L, "'positions[%d]' must be a finite number", position);
    return value;
}

static inline void write_coordinate(lua_State *L, int list, int position, double value) {
    lua_pushnumber(L, value);
    lua_rawseti(L, list, position);
}

static int stepper_clamp(lua_State *L) {
    ProwlBox *box = prowl_self(L, &PROWL_STEPPER_TYPE);
    ProwlArguments arguments = prowl_arguments(L, 2);
    int list = prowl_next(&arguments), dimensions = prowl_frame_dimensions(box->frame);
    double clearance = prowl_read_clearance(L, prowl_next(&arguments));
    prowl_end_arguments(&arguments);
    luaL_checkstack(L, 3 * BODIES_A_POP + LUA_MINSTACK, NULL);
    int32_t numbers = prowl_read_list(L, list, "positions"), count = numbers / dimensions;
    if (numbers % dimensions != 0) prowl_raise(L, "'positions' must hold %d numbers for each body", dimensions);
    Stepper *stepper = (Stepper *)prowl_object(L, box);
    if (!prowl_array_reserve(&stepper->steps, count) || !prowl_array_reserve(&stepper->targets, count))
        return prowl_push_failure(L, PROWL_OUT_OF_MEMORY, NULL);
    ProwlStep *steps = stepper->steps.items;
    ProwlVector *targets = stepper->targets.items;
    int y = box->frame == PROWL_FRAME_Y_UP ? 2 : 1, height = 3 - y;
    for (int32_t i = 0, first = 1; i < count; i++, first += dimensions) {
        if (i % BODIES_A_POP == 0) lua_settop(L, list);
        targets[i].x = read_coordinate(L, list, first);
        targets[i].y = read_coordinate(L, list, first + y);
        if (i < stepper->steps.count && steps[i].polygon != UNPLACED) continue;
        ProwlPoint start = {targets[i].x, targets[i].y, dimensions == 3 ? read_coordinate(L, list, first + height) : 0};
        steps[i] = (ProwlStep){start, UNPLACED, false};
    }
    ProwlStatus status = prowl_zone_clamp_steps(stepper->zone, steps, targets, count, clearance);
    if (status != PROWL_OK) return prowl_push_failure(L, status, NULL);
    bool has_grown = count > stepper->steps.count;
    stepper->steps.count = count;
    for (int32_t i = 0, first = 1; i < count; i++, first += dimensions) {
        if (steps[i].point.x != targets[i].x) write_coordinate(L, list, first, steps[i].point.x);
        if (steps[i].point.y != targets[i].y) write_coordinate(L, list, first + y, steps[i].point.y);
        if (dimensions == 3) write_coordinate(L, list, first + height, steps[i].point.height);
    }
    if (has_grown) prowl_report_memory(L, box);
    lua_settop(L, 1);
    return 1;
}

// NULL for a body that the last list did not have.
static ProwlStep *read_body(lua_State *L) {
    const ProwlBox *box = prowl_self(L, &PROWL_STEPPER_TYPE);
    ProwlArguments arguments = prowl_arguments(L, 2);
    int64_t body = prowl_read_integer(L, prowl_next(&arguments), "body", 1, INT32_MAX);
    prowl_end_arguments(&arguments);
    const Stepper *stepper = (const Stepper *)box->object;
    return body <= stepper->steps.count ? &stepper->steps.items[body - 1] : NULL;
}

static int stepper_forget(lua_State *L) {
    ProwlStep *step = read_body(L);
    if (step) step->polygon = UNPLACED;
    lua_settop(L, 1);
    return 1;
}

static int stepper_polygon(lua_State *L) {
    const ProwlStep *step = read_body(L);
    if (!step || step->polygon < 0) return prowl_push_failure(L, PROWL_OFF_MESH, NULL);
    prowl_push_integer(L, step->polygon + 1);
    lua_pushboolean(L, step->hit);
    return 2;
}

static void release(void *object) {
    Stepper *stepper = (Stepper *)object;
    prowl_zone_release(stepper->zone);
    prowl_array_free(&stepper->steps);
    prowl_array_free(&stepper->targets);
    prowl_free(stepper);
}

static size_t bytes(const void *object) {
    const Stepper *stepper = (const Stepper *)object;
    return prowl_array_bytes(&stepper->steps) + prowl_array_bytes(&stepper->targets);
}

static bool catch_up(void *object) { return prowl_zone_catch_up(((Stepper *)object)->zone); }

static const luaL_Reg METHODS[] = {
    {"clamp", stepper_clamp},
    {"forget", stepper_forget},
    {"polygon", stepper_polygon},
    {NULL, NULL},
};

const ProwlType PROWL_STEPPER_TYPE = {
    .name = "Stepper",
    .prefix = "stepper:",
    .methods = METHODS,
    .release = release,
    .bytes = bytes,
    .catch_up = catch_up,
};

void prowl_open_steps(lua_State *L) {
    static const luaL_Reg ZONE_METHODS[] = {{"clamp_step", zone_clamp_step}, {"stepper", zone_stepper}, {NULL, NULL}};
    prowl_register_type(L, &PROWL_STEPPER_TYPE);
    prowl_add_methods(L, &PROWL_ZONE_TYPE, ZONE_METHODS);
}
