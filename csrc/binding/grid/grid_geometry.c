// A Grid's cells in relation to each other: corners, neighbours, distances and sight.
#include "base/vector.h"
#include "binding/grid/grid.h"
#include "binding/results.h"

enum { LONGEST_SIGHT = 128 };

static const ProwlGrid *read_two_cells(lua_State *L, ProwlGridCell cells[2]) {
    const ProwlGrid *grid = (const ProwlGrid *)prowl_self(L, &PROWL_GRID_TYPE)->object;
    ProwlArguments arguments = prowl_arguments(L, 2);
    for (int i = 0; i < 2; i++) cells[i] = prowl_next_grid_cell(&arguments);
    prowl_end_arguments(&arguments);
    return grid;
}

static int grid_distance(lua_State *L) {
    ProwlGridCell cells[2];
    const ProwlGrid *grid = read_two_cells(L, cells);
    prowl_push_integer(L, prowl_grid_distance(grid, cells[0], cells[1]));
    return 1;
}

static int grid_can_see(lua_State *L) {
    ProwlGridCell cells[2];
    const ProwlGrid *grid = read_two_cells(L, cells);
    lua_pushboolean(L, prowl_grid_can_see(grid, cells[0], cells[1]));
    return 1;
}

static ProwlList last_list(ProwlArguments *arguments) {
    int into = prowl_next(arguments);
    prowl_end_arguments(arguments);
    return prowl_begin_list(arguments->L, into);
}

static void append_cell(ProwlList *list, ProwlGridCell cell) {
    prowl_push_integer(list->L, cell.column + 1);
    prowl_append(list);
    prowl_push_integer(list->L, cell.row + 1);
    prowl_append(list);
}

static int grid_corners(lua_State *L) {
    const ProwlGrid *grid = (const ProwlGrid *)prowl_self(L, &PROWL_GRID_TYPE)->object;
    ProwlArguments arguments = prowl_arguments(L, 2);
    ProwlVector corners[PROWL_GRID_MAX_SIDES];
    int count = prowl_grid_corners(grid, prowl_next_grid_cell(&arguments), corners);
    ProwlList list = last_list(&arguments);
    for (int i = 0; i < count; i++) prowl_append_point(&list, PROWL_FRAME_XY, prowl_lift(corners[i], 0));
    return prowl_end_list(&list);
}

static int grid_neighbours(lua_State *L) {
    const ProwlGrid *grid = (const ProwlGrid *)prowl_self(L, &PROWL_GRID_TYPE)->object;
    ProwlArguments arguments = prowl_arguments(L, 2);
    ProwlGridCell neighbours[PROWL_GRID_MAX_SIDES];
    int count = prowl_grid_neighbours(grid, prowl_next_grid_cell(&arguments), neighbours);
    ProwlList list = last_list(&arguments);
    for (int i = 0; i < count; i++) append_cell(&list, neighbours[i]);
    return prowl_end_list(&list);
}

static int grid_visible_cells(lua_State *L) {
    const ProwlBox *box = prowl_self(L, &PROWL_GRID_TYPE);
    ProwlGridLayout layout = *prowl_grid_layout((const ProwlGrid *)box->object);
    ProwlArguments arguments = prowl_arguments(L, 2);
    ProwlGridCell eye = prowl_next_grid_cell(&arguments);
    double radius = prowl_read_number(L, prowl_next(&arguments), "radius", PROWL_NOT_NEGATIVE_OR_HUGE);
    if (radius > LONGEST_SIGHT && (layout.width > 2 * LONGEST_SIGHT || layout.height > 2 * LONGEST_SIGHT)) {
        prowl_raise(L, "'radius' is in cells, and may be %d at most on a grid this large; a fog sees farther",
                    LONGEST_SIGHT);
    }
    ProwlList list = last_list(&arguments);
    if (!prowl_grid_layout_holds(&layout, eye.column, eye.row)) return prowl_end_list(&list);
    // Staggered diamonds' rows are closer together than their sides are long.
    double reach = layout.orientation == PROWL_STAGGERED ? 1.5 * radius : radius;
    int32_t right = (int32_t)prowl_min(eye.column + reach, layout.width - 1),
            bottom = (int32_t)prowl_min(eye.row + reach, layout.height - 1);
    for (ProwlGridCell cell = {0, (int32_t)prowl_max(eye.row - reach, 0)}; cell.row <= bottom; cell.row++) {
        for (cell.column = (int32_t)prowl_max(eye.column - reach, 0); cell.column <= right; cell.column++) {
            const ProwlGrid *grid = (const ProwlGrid *)prowl_object(L, box);
            if (prowl_grid_is_within(grid, eye, cell, radius) && prowl_grid_can_see(grid, eye, cell))
                append_cell(&list, cell);
        }
    }
    return prowl_end_list(&list);
}

void prowl_open_grid_geometry(lua_State *L) {
    static const luaL_Reg METHODS[] = {
        {"corners", grid_corners}, {"neighbours", grid_neighbours},       {"distance", grid_distance},
        {"can_see", grid_can_see}, {"visible_cells", grid_visible_cells}, {NULL, NULL},
    };
    prowl_add_methods(L, &PROWL_GRID_TYPE, METHODS);
}
