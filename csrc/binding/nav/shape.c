// Reads shapes. A shape may carry keys of the game's or an editor's own, so only a near miss of one of ours is refused.
#include "binding/nav/shape.h"

#include "base/array.h"
#include "base/vector.h"
#include "binding/arguments.h"
#include "binding/results.h"

#include <stdio.h>

enum { NAME_SIZE = 120, STACK_ROOM = 24, MAX_POINTS = 1 << 22 };

static const char FORMS[] = "a shape: { x1, y1, x2, y2, ... }, a list of points, "
                            "{ x =, y =, width =, height = } or { x =, y =, radius = }";

typedef struct {
    lua_State *L;
    ProwlFrame frame;
    ProwlShape *shape;
} Reader;

// Pushes the field, and gives its index or 0.
static int field(lua_State *L, int index, const char *key) {
    lua_getfield(L, index, key);
    return lua_isnil(L, -1) ? 0 : lua_gettop(L);
}

static double number_field(lua_State *L, int index, const char *name, const char *key, ProwlRange range) {
    int value = field(L, index, key);
    double number = lua_type(L, -1) == LUA_TNUMBER ? lua_tonumber(L, -1) : NAN;
    if (!(number <= PROWL_MAX_COORDINATE && number >= (range == PROWL_FINITE ? -PROWL_MAX_COORDINATE : 1))) {
        char full_name[NAME_SIZE];
        (void)snprintf(full_name, sizeof full_name, "%.90s.%s", name, key);
        number = prowl_read_number(L, value, full_name, range);
    }
    lua_pop(L, 1);
    return number;
}

static void need(const Reader *reader, bool allocated) {
    if (!allocated) prowl_push_failure(reader->L, PROWL_OUT_OF_MEMORY, NULL);
}

static double read_coordinate(lua_State *L, int index, const char *name, int position) {
    lua_rawgeti(L, index, position);
    double value = lua_type(L, -1) == LUA_TNUMBER ? lua_tonumber(L, -1) : NAN;
    if (!(fabs(value) <= PROWL_MAX_COORDINATE)) {
        char full_name[NAME_SIZE];
        (void)snprintf(full_name, sizeof full_name, "%.90s[%d]", name, position);
        prowl_read_number(L, lua_gettop(L), full_name, PROWL_FINITE);
    }
    lua_pop(L, 1);
    return value;
}

static ProwlVector read_corner(const Reader *reader, int index, const char *name, int position) {
    lua_State *L = reader->L;
    lua_rawgeti(L, index, position);
    ProwlPoint point = prowl_read_point(L, lua_gettop(L), name, reader->frame);
    lua_pop(L, 1);
    return prowl_ground(point);
}

static void read_points(const Reader *reader, int index, const char *name, int32_t least) {
    lua_State *L = reader->L;
    ProwlShape *shape = reader->shape;
    int32_t count = prowl_read_list(L, index, name);
    lua_rawgeti(L, index, 1);
    bool flat = lua_type(L, -1) == LUA_TNUMBER;
    lua_pop(L, 1);
    if (flat && count % 2 != 0) {
        prowl_raise(L, "'%s' must hold two ground coordinates for each point, got %d numbers", name, (int)count);
    }
    if (flat) count /= 2;
    if (count < least) prowl_raise(L, "'%s' must have at least %d points, got %d", name, (int)least, (int)count);
    if (count > MAX_POINTS - shape->points.count) prowl_raise(L, "'%s' has over %d points", name, MAX_POINTS);
    for (int i = 1; i <= count; i++) {
        ProwlVector point;
        if (flat) {
            point.x = read_coordinate(L, index, name, 2 * i - 1);
            point.y = read_coordinate(L, index, name, 2 * i);
        } else {
            point = read_corner(reader, index, name, i);
        }
        need(reader, prowl_array_push(&shape->points, point));
    }
    need(reader, prowl_array_push(&shape->ring_ends, shape->points.count));
}

// Where the ground's second axis is z, `z` is preferred and `y` serves without it.
static ProwlVector read_place(const Reader *reader, int index, const char *name) {
    lua_State *L = reader->L;
    bool from_z = (reader->frame == PROWL_FRAME_XZ || reader->frame == PROWL_FRAME_Y_UP) && field(L, index, "z");
    double x = number_field(L, index, name, "x", PROWL_FINITE);
    return (ProwlVector){x, number_field(L, index, name, from_z ? "z" : "y", PROWL_FINITE)};
}

static void read_ring(const Reader *reader, int index, const char *name) {
    lua_State *L = reader->L;
    if (!index || !lua_istable(L, index)) prowl_raise_wrong(L, index, name, FORMS);
    if (reader->shape->points.count > MAX_POINTS) prowl_raise(L, "'%s' has over %d points", name, MAX_POINTS);
    int top = lua_gettop(L);
    if (prowl_raw_length(L, index) > 0) {
        read_points(reader, index, name, 3);
    } else if (field(L, index, "width") || field(L, index, "height")) {
        if (field(L, index, "radius")) prowl_raise(L, "'%s' must have a radius or a width and height, not both", name);
        ProwlVector corner = read_place(reader, index, name), size;
        size.x = number_field(L, index, name, "width", PROWL_POSITIVE);
        size.y = number_field(L, index, name, "height", PROWL_POSITIVE);
        need(reader, prowl_shape_add_rectangle(reader->shape, (ProwlBounds){corner, prowl_add(corner, size)}));
    } else if (field(L, index, "radius")) {
        ProwlVector centre = read_place(reader, index, name);
        double radius = number_field(L, index, name, "radius", PROWL_POSITIVE);
        need(reader, prowl_shape_add_circle(reader->shape, centre, radius));
    } else {
        prowl_raise_wrong(L, index, name, FORMS);
    }
    lua_settop(L, top);
}

static void refuse_near_misses(lua_State *L, int index, const char *name) {
    static const char *const MISSES[][2] = {{"hole", "holes"},
                                            {"seethrough", "see_through"},
                                            {"seeThrough", "see_through"},
                                            {"see_trough", "see_through"},
                                            {"see_thru", "see_through"}};
    for (int i = 0; i < PROWL_COUNT(MISSES); i++) {
        lua_pushstring(L, MISSES[i][0]);
        lua_rawget(L, index);
        if (!lua_isnil(L, -1)) prowl_raise(L, "unknown key '%s' in '%s'; use '%s'", MISSES[i][0], name, MISSES[i][1]);
        lua_pop(L, 1);
    }
}

static void note_depth(const Reader *reader, int depth) {
    ProwlShape *shape = reader->shape;
    if (depth < 2 && shape->ring_depths.count == 0) return;
    while (shape->ring_depths.count < shape->ring_ends.count) {
        need(reader, prowl_array_push(&shape->ring_depths, (uint8_t)(shape->ring_depths.count > 0)));
    }
    prowl_array_last(&shape->ring_depths) = (uint8_t)depth;
}

static void read_holes(const Reader *reader, int index, const char *name, int depth) {
    lua_State *L = reader->L;
    int holes = field(L, index, "holes");
    if (!holes) return;
    if (depth == PROWL_MAX_RING_DEPTH) prowl_raise(L, "'%s' has holes nested over %d deep", name, depth - 1);
    luaL_checkstack(L, STACK_ROOM, "shape");
    char hole_name[NAME_SIZE];
    (void)snprintf(hole_name, sizeof hole_name, "%.90s.holes", name);
    int32_t count = prowl_read_list(L, holes, hole_name);
    if (count == 0 && field(L, holes, "x")) prowl_raise(L, "'%s' must be a list of shapes: wrap it in { }", hole_name);
    for (int i = 1; i <= count; i++) {
        (void)snprintf(hole_name, sizeof hole_name, "%.90s.holes[%d]", name, i);
        lua_rawgeti(L, holes, i);
        int hole = lua_gettop(L);
        read_ring(reader, hole, hole_name);
        note_depth(reader, depth);
        read_holes(reader, hole, hole_name, depth + 1);
        lua_settop(L, hole - 1);
    }
}

static double read_level(lua_State *L, int index, const char *key, double all) {
    int value = field(L, index, key);
    if (!value || (lua_type(L, value) == LUA_TNUMBER && lua_tonumber(L, value) == all)) return all;
    return prowl_read_number(L, value, key, PROWL_FINITE);
}

void prowl_read_muffling(lua_State *L, int index, ProwlShape *shape) {
    shape->has_muffling = true;
    shape->muffling = prowl_read_number(L, index, "muffling", PROWL_NOT_NEGATIVE);
    if (shape->muffling > 1) prowl_raise_wrong(L, index, "muffling", "a share from 0 to 1");
}

static void read_marks(const Reader *reader, int index, const char *name) {
    lua_State *L = reader->L;
    ProwlShape *shape = reader->shape;
    refuse_near_misses(L, index, name);
    shape->see_through = prowl_boolean_or(L, field(L, index, "see_through"), "see_through", false);
    if (field(L, index, "muffling")) prowl_read_muffling(L, lua_gettop(L), shape);
    shape->sight_depth = prowl_number_or(L, field(L, index, "sight_depth"), "sight_depth", PROWL_POSITIVE, 0);
    shape->bottom = -INFINITY;
    shape->top = INFINITY;
    if (prowl_frame_dimensions(reader->frame) == 2) return;
    shape->bottom = read_level(L, index, "bottom", -INFINITY);
    shape->top = read_level(L, index, "top", INFINITY);
    if (shape->bottom > shape->top) prowl_raise(L, "'%s' must not have its bottom above its top", name);
}

void prowl_fill_shape(lua_State *L, int index, const char *name, ProwlFrame frame, ProwlShape *shape) {
    luaL_checkstack(L, STACK_ROOM, "shape");
    Reader reader = {L, frame, shape};
    int top = lua_gettop(L);
    prowl_guard_recursion(L);
    read_ring(&reader, index, name);
    read_holes(&reader, index, name, 1);
    read_marks(&reader, index, name);
    lua_settop(L, top);
}

void prowl_fill_line(lua_State *L, int index, const char *name, ProwlFrame frame, ProwlShape *shape) {
    luaL_checkstack(L, STACK_ROOM, "shape");
    Reader reader = {L, frame, shape};
    int top = lua_gettop(L);
    prowl_guard_recursion(L);
    read_points(&reader, index, name, 2);
    read_marks(&reader, index, name);
    lua_settop(L, top);
}

static void release_shape(void *shape) { prowl_shape_free((ProwlShape *)shape); }

ProwlShape *prowl_read_shape(lua_State *L, int index, const char *name, ProwlFrame frame) {
    ProwlShape *shape = (ProwlShape *)prowl_push_scratch(L, sizeof *shape, release_shape);
    prowl_fill_shape(L, index, name, frame, shape);
    return shape;
}
