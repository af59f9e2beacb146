// grid:field, and the GridField that it gives.
#include "base/array.h"
#include "base/vector.h"
#include "binding/grid.h"
#include "binding/results.h"

// So many goals need no allocation, and a field that follows a few moving ones makes no garbage.
enum { FEW_GOALS = 256, MAX_GOALS = 1 << 26 };

static const ProwlVector *read_goals(lua_State *L, int index, ProwlFrame frame, ProwlVector *few, int32_t *count) {
    *count = prowl_read_list(L, index, "goals");
    if (*count > MAX_GOALS) prowl_raise(L, "'goals' may hold at most %d points", MAX_GOALS);
    bool is_keyed = false;
    if (*count == 0) {
        lua_pushnil(L);
        is_keyed = lua_next(L, index);
    }
    lua_rawgeti(L, index, 1);
    if (is_keyed || lua_type(L, -1) == LUA_TNUMBER)
        prowl_raise(L, "'goals' must be a list of points, as in { { x, y } }");
    ProwlVector *goals = *count <= FEW_GOALS ? few : lua_newuserdata(L, (size_t)*count * sizeof *goals);
    for (int32_t i = 0; i < *count; i++) {
        lua_rawgeti(L, index, i + 1);
        goals[i] = prowl_ground(prowl_read_point(L, lua_gettop(L), "goals", frame));
        lua_pop(L, 1);
    }
    return goals;
}

static int grid_field(lua_State *L) {
    const ProwlBox *grid = prowl_self(L, &PROWL_GRID_TYPE);
    ProwlArguments arguments = prowl_arguments(L, 2);
    int list = prowl_next(&arguments);
    int into = 0;
    ProwlGridOptions options = prowl_last_grid_options(&arguments, true, &into);
    ProwlVector few[FEW_GOALS];
    int32_t count = 0;
    const ProwlVector *goals = read_goals(L, list, grid->frame, few, &count);

    ProwlBox *box = NULL;
    if (into) {
        box = prowl_read_box(L, into, "into", &PROWL_GRID_FIELD_TYPE);
        if (prowl_grid_field_grid(box->object) != prowl_object(L, grid)) {
            prowl_raise(L, "'into' must be a field of this grid");
        }
        lua_pushvalue(L, into);
    } else {
        box = prowl_push_box(L, &PROWL_GRID_FIELD_TYPE, grid->frame);
        box->object = prowl_grid_field_create(prowl_object(L, grid));
    }
    ProwlStatus status = box->object ? prowl_grid_field_aim(box->object, goals, count, &options) : PROWL_OUT_OF_MEMORY;
    if (status != PROWL_OK) return prowl_push_failure(L, status, NULL);
    prowl_report_memory(L, box);
    return 1;
}

static ProwlGridField *read_place(lua_State *L, ProwlVector *place) {
    const ProwlBox *box = prowl_self(L, &PROWL_GRID_FIELD_TYPE);
    ProwlArguments arguments = prowl_arguments(L, 2);
    *place = prowl_ground(prowl_next_point(&arguments, "point", box->frame));
    prowl_end_arguments(&arguments);
    return prowl_object(L, box);
}

// Any question may have made the field grow. Pushes nil and the reason unless there is an answer.
static bool is_answered(lua_State *L, ProwlStatus status, bool way_ends) {
    prowl_report_memory(L, lua_touserdata(L, 1));
    if (status != PROWL_OK) {
        prowl_push_failure(L, status, NULL);
    } else if (way_ends) {
        lua_pushnil(L);
        lua_pushliteral(L, "arrived");
    }
    return status == PROWL_OK && !way_ends;
}

static int field_distance(lua_State *L) {
    ProwlVector place;
    ProwlGridField *field = read_place(L, &place);
    double distance = 0;
    if (!is_answered(L, prowl_grid_field_distance(field, place, &distance), false)) return 2;
    lua_pushnumber(L, distance);
    return 1;
}

static int push_direction(lua_State *L, bool away) {
    ProwlVector place;
    ProwlGridField *field = read_place(L, &place);
    ProwlVector direction = {0};
    ProwlStatus status = prowl_grid_field_direction(field, place, away, &direction);
    if (!is_answered(L, status, direction.x == 0 && direction.y == 0)) return 2;
    return prowl_push_point(L, PROWL_FRAME_XY, prowl_lift(direction, 0));
}

static int field_direction(lua_State *L) { return push_direction(L, false); }
static int field_direction_away(lua_State *L) { return push_direction(L, true); }

static int push_next_cell(lua_State *L, bool away) {
    ProwlGridField *field = prowl_self(L, &PROWL_GRID_FIELD_TYPE)->object;
    ProwlArguments arguments = prowl_arguments(L, 2);
    ProwlGridCell cell = prowl_next_grid_cell(&arguments);
    prowl_end_arguments(&arguments);
    ProwlGridCell next = cell;
    ProwlStatus status = prowl_grid_field_next(field, cell, away, &next);
    if (!is_answered(L, status, next.column == cell.column && next.row == cell.row)) return 2;
    return prowl_push_grid_cell(L, next);
}

static int field_next_cell(lua_State *L) { return push_next_cell(L, false); }
static int field_next_cell_away(lua_State *L) { return push_next_cell(L, true); }

static int field_step(lua_State *L) {
    ProwlGridField *field = prowl_self(L, &PROWL_GRID_FIELD_TYPE)->object;
    bool is_finished = false;
    if (!is_answered(L, prowl_grid_field_step(field, prowl_read_grid_budget(L), &is_finished), false)) return 2;
    lua_pushboolean(L, is_finished);
    return 1;
}

static void release(void *object) { prowl_grid_field_destroy(object); }

static size_t bytes(const void *object) { return prowl_grid_field_bytes(object); }

static const luaL_Reg FIELD_METHODS[] = {
    {"distance", field_distance},
    {"direction", field_direction},
    {"direction_away", field_direction_away},
    {"next_cell", field_next_cell},
    {"next_cell_away", field_next_cell_away},
    {"step", field_step},
    {NULL, NULL},
};

const ProwlType PROWL_GRID_FIELD_TYPE = {
    .name = "GridField",
    .prefix = "field:",
    .methods = FIELD_METHODS,
    .release = release,
    .bytes = bytes,
};

void prowl_open_grid_field(lua_State *L) {
    static const luaL_Reg GRID_METHODS[] = {{"field", grid_field}, {NULL, NULL}};
    prowl_add_methods(L, &PROWL_GRID_TYPE, GRID_METHODS);
    prowl_register_type(L, &PROWL_GRID_FIELD_TYPE);
}
