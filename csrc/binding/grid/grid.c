// The Grid type, and the methods that read and edit its cells.
#include "binding/grid/grid.h"

#include "base/vector.h"
#include "binding/module.h"
#include "binding/results.h"

#include <stdio.h>
#include <string.h>

static int32_t next_index(ProwlArguments *arguments, const char *name) {
    int64_t index = prowl_read_integer(arguments->L, prowl_next(arguments), name, INT32_MIN, INT32_MAX);
    return (int32_t)(index > INT32_MIN ? index - 1 : index);
}

ProwlGridCell prowl_next_grid_cell(ProwlArguments *arguments) {
    int32_t column = next_index(arguments, "column");
    return (ProwlGridCell){column, next_index(arguments, "row")};
}

int prowl_push_grid_cell(lua_State *L, ProwlGridCell cell) {
    prowl_push_integer(L, (int64_t)cell.column + 1);
    prowl_push_integer(L, (int64_t)cell.row + 1);
    return 2;
}

double prowl_read_grid_cost(lua_State *L, int index, const char *name) {
    double cost = index && lua_type(L, index) == LUA_TNUMBER ? lua_tonumber(L, index) : 0;
    if (cost >= PROWL_GRID_MIN_COST && cost <= PROWL_GRID_MAX_COST) return cost;
    prowl_raise_wrong(L, index, name, "a number from 0.001 to 1e6 (block a cell to forbid it)");
}

// The arguments of a method that asks about one cell.
static const ProwlGrid *read_question(lua_State *L, ProwlGridCell *cell) {
    const ProwlGrid *grid = (const ProwlGrid *)prowl_self(L, &PROWL_GRID_TYPE)->object;
    ProwlArguments arguments = prowl_arguments(L, 2);
    *cell = prowl_next_grid_cell(&arguments);
    prowl_end_arguments(&arguments);
    return grid;
}

typedef struct {
    ProwlGrid *grid;
    int32_t column, row;
    int value; // its index
} Edit;

static Edit read_edit(lua_State *L) {
    Edit edit = {.grid = (ProwlGrid *)prowl_self(L, &PROWL_GRID_TYPE)->object};
    const ProwlGridLayout *layout = prowl_grid_layout(edit.grid);
    ProwlArguments arguments = prowl_arguments(L, 2);
    edit.column = (int32_t)prowl_read_integer(L, prowl_next(&arguments), "column", 1, layout->width) - 1;
    edit.row = (int32_t)prowl_read_integer(L, prowl_next(&arguments), "row", 1, layout->height) - 1;
    edit.value = prowl_next(&arguments);
    prowl_end_arguments(&arguments);
    return edit;
}

static const ProwlGridLayout *lone_layout(lua_State *L) {
    const ProwlGrid *grid = (const ProwlGrid *)prowl_self(L, &PROWL_GRID_TYPE)->object;
    prowl_no_arguments(L);
    return prowl_grid_layout(grid);
}

static int grid_size(lua_State *L) {
    const ProwlGridLayout *layout = lone_layout(L);
    prowl_push_integer(L, layout->width);
    prowl_push_integer(L, layout->height);
    return 2;
}

static int grid_cell_size(lua_State *L) {
    lua_pushnumber(L, lone_layout(L)->cell_size);
    return 1;
}

static int grid_bounds(lua_State *L) {
    ProwlBounds bounds = prowl_grid_layout_bounds(lone_layout(L));
    prowl_push_point(L, PROWL_FRAME_XY, prowl_lift(bounds.min, 0));
    return 2 + prowl_push_point(L, PROWL_FRAME_XY, prowl_lift(bounds.max, 0));
}

static int grid_stats(lua_State *L) {
    static const char *const NAMES[] = {"edits", "search", NULL};
    ProwlPhase phases[PROWL_GRID_PHASES];
    memcpy(phases, prowl_grid_phases((const ProwlGrid *)prowl_self(L, &PROWL_GRID_TYPE)->object), sizeof phases);
    prowl_no_arguments(L);
    return prowl_push_stats(L, NAMES, phases);
}

static int grid_bytes(lua_State *L) {
    const ProwlGrid *grid = (const ProwlGrid *)prowl_self(L, &PROWL_GRID_TYPE)->object;
    prowl_no_arguments(L);
    prowl_push_integer(L, (int64_t)prowl_grid_bytes(grid));
    return 1;
}

static int push_mark(lua_State *L, bool (*get)(const ProwlGrid *grid, int32_t column, int32_t row)) {
    ProwlGridCell cell;
    const ProwlGrid *grid = read_question(L, &cell);
    lua_pushboolean(L, get(grid, cell.column, cell.row));
    return 1;
}

static int set_mark(lua_State *L, void (*set)(ProwlGrid *grid, int32_t column, int32_t row, bool on)) {
    Edit edit = read_edit(L);
    set(edit.grid, edit.column, edit.row, prowl_read_boolean(L, edit.value, "on"));
    return 0;
}

static int grid_is_blocked(lua_State *L) { return push_mark(L, prowl_grid_is_blocked); }
static int grid_set_blocked(lua_State *L) { return set_mark(L, prowl_grid_set_blocked); }
static int grid_is_see_through(lua_State *L) { return push_mark(L, prowl_grid_is_see_through); }
static int grid_set_see_through(lua_State *L) { return set_mark(L, prowl_grid_set_see_through); }

static int grid_cost(lua_State *L) {
    ProwlGridCell cell;
    const ProwlGrid *grid = read_question(L, &cell);
    if (!prowl_grid_layout_holds(prowl_grid_layout(grid), cell.column, cell.row)) {
        return prowl_push_failure(L, PROWL_OUTSIDE, NULL);
    }
    lua_pushnumber(L, prowl_grid_cost(grid, cell.column, cell.row));
    return 1;
}

static int grid_set_cost(lua_State *L) {
    Edit edit = read_edit(L);
    double cost = prowl_read_grid_cost(L, edit.value, "cost");
    ProwlStatus status = prowl_grid_set_cost(edit.grid, edit.column, edit.row, cost);
    if (status != PROWL_OK) return prowl_push_failure(L, status, NULL);
    prowl_report_memory(L, prowl_to_box(L, 1));
    return 0;
}

static int grid_to_cell(lua_State *L) {
    const ProwlBox *box = prowl_self(L, &PROWL_GRID_TYPE);
    ProwlArguments arguments = prowl_arguments(L, 2);
    ProwlVector place = prowl_ground(prowl_next_point(&arguments, "point", box->frame));
    prowl_end_arguments(&arguments);
    ProwlGridCell cell;
    if (!prowl_grid_to_cell((const ProwlGrid *)prowl_object(L, box), place, &cell))
        return prowl_push_failure(L, PROWL_OUTSIDE, NULL);
    return prowl_push_grid_cell(L, cell);
}

static int grid_to_world(lua_State *L) {
    ProwlGridCell cell;
    const ProwlGrid *grid = read_question(L, &cell);
    return prowl_push_point(L, PROWL_FRAME_XY, prowl_lift(prowl_grid_to_world(grid, cell), 0));
}

static void release(void *object) { prowl_grid_release((ProwlGrid *)object); }

static size_t bytes(const void *object) { return prowl_grid_bytes((const ProwlGrid *)object); }

static void describe(const ProwlBox *box, char *text, size_t size) {
    const ProwlGridLayout *layout = prowl_grid_layout((const ProwlGrid *)box->object);
    (void)snprintf(text, size, "%d by %d", (int)layout->width, (int)layout->height);
}

static const luaL_Reg METHODS[] = {
    {"size", grid_size},
    {"cell_size", grid_cell_size},
    {"bounds", grid_bounds},
    {"bytes", grid_bytes},
    {"stats", grid_stats},
    {"is_blocked", grid_is_blocked},
    {"set_blocked", grid_set_blocked},
    {"is_see_through", grid_is_see_through},
    {"set_see_through", grid_set_see_through},
    {"cost", grid_cost},
    {"set_cost", grid_set_cost},
    {"to_cell", grid_to_cell},
    {"to_world", grid_to_world},
    {NULL, NULL},
};

const ProwlType PROWL_GRID_TYPE = {
    .name = "Grid",
    .prefix = "grid:",
    .methods = METHODS,
    .release = release,
    .bytes = bytes,
    .describe = describe,
};

void prowl_open_grid(lua_State *L) {
    prowl_register_type(L, &PROWL_GRID_TYPE);
    prowl_open_grid_makers(L);
    prowl_open_grid_geometry(L);
    prowl_open_grid_search(L);
    prowl_open_grid_field(L);
}
