// The one reader for every form that a point may take.
#include "binding/arguments.h"
#include "binding/object.h"
#include "binding/results.h"

#include <math.h>
#include <stdio.h>

static PROWL_NORETURN void refuse_point(lua_State *L, int index, const char *name, int dimensions) {
    prowl_raise_wrong(L, index, name,
                      dimensions == 3
                          ? "a 3D point (x, y, z, an array of three, a vector, or something with a position)"
                          : "a 2D point (x, y, an array of two, a vector, or something with a position)");
}

static PROWL_NORETURN void refuse_coordinate(lua_State *L, int index, const char *name, int axis, int dimensions) {
    char wanted[120];
    (void)snprintf(wanted, sizeof wanted, "a point of %d finite numbers (within 1e15), and coordinate %d is not one",
                   dimensions, axis + 1);
    prowl_raise_wrong(L, index, name, wanted);
}

static inline double read_coordinate(lua_State *L, int index, const char *name, int axis, int dimensions) {
    double value = index && lua_type(L, index) == LUA_TNUMBER ? lua_tonumber(L, index) : NAN;
    if (!(fabs(value) <= PROWL_MAX_COORDINATE)) refuse_coordinate(L, index, name, axis, dimensions);
    return value;
}

// Pops one value for each dimension.
static ProwlPoint pop_point(lua_State *L, const char *name, ProwlFrame frame) {
    int dimensions = prowl_frame_dimensions(frame);
    int first = lua_gettop(L) - dimensions + 1;
    double coordinates[3] = {0};
    for (int axis = 0; axis < dimensions; axis++) {
        coordinates[axis] = read_coordinate(L, first + axis, name, axis, dimensions);
    }
    lua_pop(L, dimensions);
    return prowl_point_from_coordinates(frame, coordinates);
}

static ProwlPoint read_array(lua_State *L, int index, const char *name, ProwlFrame frame, size_t length) {
    int dimensions = prowl_frame_dimensions(frame);
    if (length != (size_t)dimensions) {
        prowl_raise(L, "'%s' must be a point of %d coordinates, got an array of %lu", name, dimensions,
                    (unsigned long)length);
    }
    for (int axis = 1; axis <= dimensions; axis++) lua_rawgeti(L, index, axis);
    return pop_point(L, name, frame);
}

static ProwlPoint read_handle(lua_State *L, int index, const char *name, ProwlFrame frame) {
    const ProwlBox *box = prowl_to_box(L, index);
    int dimensions = prowl_frame_dimensions(frame);
    if (!box->type->position) refuse_point(L, index, name, dimensions);
    if (prowl_frame_dimensions(box->frame) < dimensions) {
        prowl_raise(L, "'%s' must be a 3D point, got a 2D %s", name, box->type->name);
    }
    ProwlPoint point = box->type->position(prowl_read_box(L, index, name, box->type));
    return dimensions == 3 ? point : (ProwlPoint){point.x, point.y, 0};
}

// An NPC, or a game's own object: a table with a `position` method.
static ProwlPoint read_by_method(lua_State *L, int index, const char *name, ProwlFrame frame) {
    int dimensions = prowl_frame_dimensions(frame);
    if (lua_istable(L, index)) lua_getfield(L, index, "position");
    if (!lua_istable(L, index) || !lua_isfunction(L, -1)) refuse_point(L, index, name, dimensions);
    lua_pushvalue(L, index);
    lua_call(L, 1, dimensions + 1);
    if (!lua_isnil(L, -1)) prowl_raise(L, "'%s' must have a position of %d coordinates, got more", name, dimensions);
    lua_pop(L, 1);
    return pop_point(L, name, frame);
}

static bool has_fields(lua_State *L, int index) {
    int type = lua_type(L, index);
    if (type == LUA_TTABLE) return true;
    if (type > LUA_TTHREAD) return true; // LuaJIT's cdata
    if (type != LUA_TUSERDATA || !luaL_getmetafield(L, index, "__index")) return false;
    lua_pop(L, 1);
    return true;
}

static ProwlPoint read_fields(lua_State *L, int index, const char *name, ProwlFrame frame) {
    // Defold's vectors raise on any other key, so nothing else is probed.
    lua_getfield(L, index, "x");
    if (lua_isnil(L, -1)) {
        lua_pop(L, 1);
        return read_by_method(L, index, name, frame);
    }
    if (frame != PROWL_FRAME_XZ) lua_getfield(L, index, "y");
    if (frame != PROWL_FRAME_XY) lua_getfield(L, index, "z");
    return pop_point(L, name, frame);
}

ProwlPoint prowl_read_point(lua_State *L, int index, const char *name, ProwlFrame frame) {
    int dimensions = prowl_frame_dimensions(frame);
    if (!index) refuse_point(L, index, name, dimensions);
    size_t length = lua_istable(L, index) ? prowl_raw_length(L, index) : 0;
    if (length > 0) return read_array(L, index, name, frame, length);
    if (prowl_to_box(L, index)) return read_handle(L, index, name, frame);
    if (!has_fields(L, index)) refuse_point(L, index, name, dimensions);
    int top = lua_gettop(L);
    prowl_guard_recursion(L);
    ProwlPoint point = read_fields(L, index, name, frame);
    lua_settop(L, top);
    return point;
}

ProwlPoint prowl_next_point(ProwlArguments *arguments, const char *name, ProwlFrame frame) {
    lua_State *L = arguments->L;
    int first = arguments->next;
    if (first > arguments->last || lua_type(L, first) != LUA_TNUMBER) {
        return prowl_read_point(L, prowl_next(arguments), name, frame);
    }
    int dimensions = prowl_frame_dimensions(frame);
    double coordinates[3] = {lua_tonumber(L, first), 0, 0};
    if (!(fabs(coordinates[0]) <= PROWL_MAX_COORDINATE)) refuse_coordinate(L, first, name, 0, dimensions);
    for (int axis = 1; axis < dimensions; axis++) {
        int index = first + axis <= arguments->last ? first + axis : 0;
        coordinates[axis] = read_coordinate(L, index, name, axis, dimensions);
    }
    arguments->next += dimensions;
    return prowl_point_from_coordinates(frame, coordinates);
}

static void release_points(void *block) { prowl_array_free((ProwlPoints *)block); }

static bool is_list_of_points(lua_State *L, int index) {
    if (!index || !lua_istable(L, index)) return false;
    lua_rawgeti(L, index, 1);
    int first = lua_type(L, -1);
    lua_pop(L, 1);
    if (first != LUA_TNIL) return first != LUA_TNUMBER;
    lua_pushnil(L);
    if (!lua_next(L, index) && !lua_getmetatable(L, index)) prowl_raise(L, "'goals' must hold at least one point");
    return false;
}

ProwlPoints *prowl_read_goals(lua_State *L, int index, ProwlFrame frame) {
    ProwlPoints *goals = (ProwlPoints *)prowl_push_scratch(L, sizeof *goals, release_points);
    int top = lua_gettop(L);
    bool is_list = is_list_of_points(L, index);
    for (int32_t i = 1, count = is_list ? prowl_read_list(L, index, "goals") : 1; i <= count; i++) {
        char name[32] = "goals";
        if (is_list) {
            (void)snprintf(name, sizeof name, "goals[%d]", (int)i);
            lua_rawgeti(L, index, i);
        }
        ProwlPoint goal = prowl_read_point(L, is_list ? top + 1 : index, name, frame);
        if (!prowl_array_push(goals, goal)) prowl_push_failure(L, PROWL_OUT_OF_MEMORY, NULL);
        lua_settop(L, top);
    }
    return goals;
}
