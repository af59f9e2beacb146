// grid:field, and the GridField that it gives.
#include "base/vector.h"
#include "binding/grid/grid.h"
#include "binding/results.h"

enum { FEW_GOALS = 256 };

// An empty list counts: exploring ends with no goals left.
static bool is_goal_list(lua_State *L, int index) {
    if (!index || !lua_istable(L, index)) return false;
    int top = lua_gettop(L);
    lua_rawgeti(L, index, 1);
    bool is_list =
        lua_isnil(L, -1) ? !lua_next(L, index) && !lua_getmetatable(L, index) : lua_type(L, -1) != LUA_TNUMBER;
    lua_settop(L, top);
    return is_list;
}

// A short list of goals, or one, goes in `few`: a field that is aimed again at each frame then makes no garbage.
static const ProwlPoint *read_goals(lua_State *L, int index, ProwlFrame frame, ProwlPoint *few, int32_t *count) {
    bool is_list = is_goal_list(L, index);
    *count = is_list ? prowl_read_list(L, index, "goals") : 1;
    if (*count > FEW_GOALS) {
        const ProwlPoints *many = prowl_read_goals(L, index, frame);
        *count = many->count;
        return many->items;
    }
    for (int32_t i = 0; i < *count; i++) {
        if (is_list) lua_rawgeti(L, index, i + 1);
        few[i] = prowl_read_point(L, is_list ? lua_gettop(L) : index, "goals", frame);
        if (is_list) lua_pop(L, 1);
    }
    return few;
}

static int grid_field(lua_State *L) {
    const ProwlBox *grid = prowl_self(L, &PROWL_GRID_TYPE);
    ProwlArguments arguments = prowl_arguments(L, 2);
    int list = prowl_next(&arguments);
    int into = 0;
    ProwlGridOptions options = prowl_last_grid_options(&arguments, true, &into);
    ProwlPoint few[FEW_GOALS];
    int32_t count = 0;
    const ProwlPoint *goals = read_goals(L, list, grid->frame, few, &count);

    ProwlBox *box = NULL;
    if (into) {
        box = prowl_read_box(L, into, "into", &PROWL_GRID_FIELD_TYPE);
        if (prowl_grid_field_grid((const ProwlGridField *)box->object) != prowl_object(L, grid)) {
            prowl_raise(L, "'into' must be a field of this grid");
        }
        lua_pushvalue(L, into);
    } else {
        box = prowl_push_box(L, &PROWL_GRID_FIELD_TYPE, grid->frame);
        box->object = prowl_grid_field_create((ProwlGrid *)prowl_object(L, grid));
    }
    ProwlStatus status =
        box->object ? prowl_grid_field_aim((ProwlGridField *)box->object, goals, count, &options) : PROWL_OUT_OF_MEMORY;
    if (status != PROWL_OK) return prowl_push_failure(L, status, NULL);
    prowl_report_memory(L, box);
    return 1;
}

static ProwlGridField *read_place(lua_State *L, ProwlVector *place) {
    const ProwlBox *box = prowl_self(L, &PROWL_GRID_FIELD_TYPE);
    ProwlArguments arguments = prowl_arguments(L, 2);
    *place = prowl_ground(prowl_next_point(&arguments, "point", box->frame));
    prowl_end_arguments(&arguments);
    return (ProwlGridField *)prowl_object(L, box);
}

// Any question may have made the field grow. Pushes nil and the reason unless there is an answer.
static bool is_answered(lua_State *L, ProwlStatus status) {
    prowl_report_memory(L, (ProwlBox *)lua_touserdata(L, 1));
    if (status != PROWL_OK) prowl_push_failure(L, status, NULL);
    return status == PROWL_OK;
}

static int field_distance(lua_State *L) {
    ProwlVector place;
    ProwlGridField *field = read_place(L, &place);
    double distance = 0;
    if (!is_answered(L, prowl_grid_field_distance(field, place, &distance))) return 2;
    lua_pushnumber(L, distance);
    return 1;
}

static int push_direction(lua_State *L, bool away) {
    ProwlVector place;
    ProwlGridField *field = read_place(L, &place);
    ProwlVector direction = {0};
    ProwlStatus status = prowl_grid_field_direction(field, place, away, &direction);
    if (!is_answered(L, status)) return 2;
    return prowl_push_point(L, PROWL_FRAME_XY, prowl_lift(direction, 0));
}

static int field_direction(lua_State *L) { return push_direction(L, false); }
static int field_direction_away(lua_State *L) { return push_direction(L, true); }

static int push_next_cell(lua_State *L, bool away) {
    ProwlGridField *field = (ProwlGridField *)prowl_self(L, &PROWL_GRID_FIELD_TYPE)->object;
    ProwlArguments arguments = prowl_arguments(L, 2);
    ProwlGridCell cell = prowl_next_grid_cell(&arguments);
    prowl_end_arguments(&arguments);
    ProwlGridCell next = cell;
    ProwlStatus status = prowl_grid_field_next(field, cell, away, &next);
    if (!is_answered(L, status)) return 2;
    return prowl_push_grid_cell(L, next);
}

static int field_next_cell(lua_State *L) { return push_next_cell(L, false); }
static int field_next_cell_away(lua_State *L) { return push_next_cell(L, true); }

static int field_step(lua_State *L) {
    ProwlGridField *field = (ProwlGridField *)prowl_self(L, &PROWL_GRID_FIELD_TYPE)->object;
    bool is_finished = false;
    if (!is_answered(L, prowl_grid_field_step(field, prowl_read_budget(L), &is_finished))) return 2;
    lua_pushboolean(L, is_finished);
    return 1;
}

static void release(void *object) { prowl_grid_field_destroy((ProwlGridField *)object); }

static size_t bytes(const void *object) { return prowl_grid_field_bytes((const ProwlGridField *)object); }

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
