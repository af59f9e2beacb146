// Making a Grid from a size, from rows or from a file's text.
#include "base/vector.h"
#include "binding/grid/grid.h"
#include "binding/results.h"
#include "binding/services.h"
#include "prowl/grid_legend.h"

#include <math.h>

enum {
    CELL_SIZE,
    ORIGIN,
    PLANE,
    ORIENTATION,
    CELL_WIDTH,
    CELL_HEIGHT,
    SIDE_LENGTH,
    STAGGER_AXIS,
    STAGGER_INDEX,
    FLIP_Y,
    BLOCKED,
    SEE_THROUGH,
    COSTS,
    OPTION_COUNT
};
#define LAYOUT_OPTIONS                                                                                                 \
    "cell_size", "origin", "plane", "orientation", "cell_width", "cell_height", "side_length", "stagger_axis",         \
        "stagger_index", "flip_y"
static const char *const SIZE_OPTIONS[] = {LAYOUT_OPTIONS, "blocked", NULL};
static const char *const MAP_OPTIONS[] = {LAYOUT_OPTIONS, "blocked", "see_through", "costs", NULL};
static const char *const PLANES[] = {"xy", "xz", NULL}, *const AXES[] = {"y", "x", NULL},
                         *const INDICES[] = {"odd", "even", NULL};
static const char *const ORIENTATIONS[] = {"orthogonal", "isometric", "staggered", "hexagonal", NULL};

static int read_choice(lua_State *L, const int *found, int key, const char *const *choices) {
    return found[key] ? prowl_read_choice(L, found[key], SIZE_OPTIONS[key], choices) : 0;
}

static ProwlGridLayout read_layout(lua_State *L, const int *found) {
    ProwlGridLayout layout = {.cell_size = prowl_number_or(L, found[CELL_SIZE], "cell_size", PROWL_POSITIVE, 1)};
    if (read_choice(L, found, PLANE, PLANES) == 1) layout.frame = PROWL_FRAME_XZ;
    if (found[ORIGIN]) layout.origin = prowl_ground(prowl_read_point(L, found[ORIGIN], "origin", layout.frame));
    layout.orientation = (ProwlOrientation)read_choice(L, found, ORIENTATION, ORIENTATIONS);
    layout.cell_width = prowl_number_or(L, found[CELL_WIDTH], "cell_width", PROWL_POSITIVE, 0);
    layout.cell_height = prowl_number_or(L, found[CELL_HEIGHT], "cell_height", PROWL_POSITIVE, 0);
    layout.side_length = prowl_number_or(L, found[SIDE_LENGTH], "side_length", PROWL_NOT_NEGATIVE, -1);
    layout.staggers_x = read_choice(L, found, STAGGER_AXIS, AXES) == 1;
    layout.staggers_even = read_choice(L, found, STAGGER_INDEX, INDICES) == 1;
    layout.flips_y = prowl_boolean_or(L, found[FLIP_Y], "flip_y", false);
    if (found[CELL_SIZE] && (found[CELL_WIDTH] || found[CELL_HEIGHT])) {
        prowl_raise(L, "give 'cell_size', or 'cell_width' and 'cell_height', not both");
    }
    for (int key = SIDE_LENGTH; key <= STAGGER_INDEX; key++) {
        if (!found[key] || layout.orientation >= (key == SIDE_LENGTH ? PROWL_HEXAGONAL : PROWL_STAGGERED)) continue;
        prowl_raise(L, "'%s' needs orientation = %s\"hexagonal\"", SIZE_OPTIONS[key],
                    key == SIDE_LENGTH ? "" : "\"staggered\" or ");
    }
    return layout;
}

static void put_text(lua_State *L, int key, const char *text) {
    lua_pushstring(L, text);
    lua_setfield(L, -2, SIZE_OPTIONS[key]);
}

static void put_number(lua_State *L, int key, double number) {
    lua_pushnumber(L, number);
    lua_setfield(L, -2, SIZE_OPTIONS[key]);
}

static int grid_settings(lua_State *L) {
    ProwlGridLayout layout = *prowl_grid_layout((const ProwlGrid *)prowl_self(L, &PROWL_GRID_TYPE)->object);
    prowl_no_arguments(L);
    lua_newtable(L);
    put_text(L, PLANE, PLANES[layout.frame == PROWL_FRAME_XZ]);
    put_text(L, ORIENTATION, ORIENTATIONS[layout.orientation]);
    put_number(L, CELL_WIDTH, layout.cell_width);
    put_number(L, CELL_HEIGHT, layout.cell_height);
    if (layout.orientation == PROWL_HEXAGONAL) put_number(L, SIDE_LENGTH, layout.side_length);
    if (layout.orientation >= PROWL_STAGGERED) {
        put_text(L, STAGGER_AXIS, AXES[layout.staggers_x]);
        put_text(L, STAGGER_INDEX, INDICES[layout.staggers_even]);
    }
    lua_pushboolean(L, layout.flips_y);
    lua_setfield(L, -2, "flip_y");
    ProwlList origin = prowl_begin_list(L, 0);
    prowl_append_point(&origin, PROWL_FRAME_XY, prowl_lift(layout.origin, 0));
    lua_setfield(L, -2, "origin");
    return 1;
}

static ProwlLegendEntry *entry_for(lua_State *L, ProwlLegend *legend, ProwlSymbol symbol) {
    ProwlLegendEntry *entry = prowl_legend_entry(legend, symbol);
    if (!entry) prowl_raise(L, "not enough memory");
    if (legend->entries.count > PROWL_MAX_LEGEND_ENTRIES) {
        prowl_raise(L, "the options may name at most %d characters and numbers", PROWL_MAX_LEGEND_ENTRIES);
    }
    return entry;
}

static void add_meaning(ProwlLegendEntry *entry, ProwlLegendEntry meaning) {
    entry->blocked |= meaning.blocked;
    entry->see_through |= meaning.see_through;
    entry->cost = prowl_max(entry->cost, meaning.cost); // the order of a table's keys must not matter
}

// Gives the meaning to the number at `index`, or to each character of the string there.
static void define(lua_State *L, int index, const char *name, ProwlLegend *legend, ProwlLegendEntry meaning) {
    if (lua_type(L, index) == LUA_TNUMBER && !isnan(lua_tonumber(L, index))) {
        add_meaning(entry_for(L, legend, (ProwlSymbol){false, lua_tonumber(L, index)}), meaning);
        return;
    }
    if (lua_type(L, index) != LUA_TSTRING) prowl_raise_wrong(L, index, name, "made of characters or numbers");
    size_t size = 0;
    const char *text = lua_tolstring(L, index, &size);
    for (const char *end = text + size; text < end;) {
        add_meaning(entry_for(L, legend, prowl_take_character(&text, end)), meaning);
    }
}

static void define_all(lua_State *L, int index, const char *name, ProwlLegend *legend, ProwlLegendEntry meaning) {
    if (!lua_istable(L, index)) {
        define(L, index, name, legend, meaning);
        return;
    }
    for (lua_pushnil(L); lua_next(L, index); lua_pop(L, 1)) {
        bool is_set = lua_isboolean(L, -1); // as in { [3] = true }
        if (!is_set || lua_toboolean(L, -1)) define(L, lua_gettop(L) - is_set, name, legend, meaning);
    }
}

static void release_legend(void *block) { prowl_legend_free((ProwlLegend *)block); }

static ProwlLegend *push_legend(lua_State *L, const int *found) {
    ProwlLegend *legend = (ProwlLegend *)prowl_push_scratch(L, sizeof *legend, release_legend);
    legend->lists_blocked = found[BLOCKED] != 0;
    if (found[BLOCKED]) define_all(L, found[BLOCKED], "blocked", legend, (ProwlLegendEntry){.blocked = true});
    if (found[SEE_THROUGH]) {
        define_all(L, found[SEE_THROUGH], "see_through", legend, (ProwlLegendEntry){.see_through = true});
    }
    if (!found[COSTS]) return legend;
    if (!lua_istable(L, found[COSTS])) {
        prowl_raise_wrong(L, found[COSTS], "costs", "a table from characters or numbers to costs");
    }
    for (lua_pushnil(L); lua_next(L, found[COSTS]); lua_pop(L, 1)) {
        ProwlLegendEntry meaning = {.cost = prowl_read_grid_cost(L, lua_gettop(L), "costs")};
        define(L, lua_gettop(L) - 1, "costs", legend, meaning);
    }
    return legend;
}

static ProwlLegend *last_map_options(ProwlArguments *arguments, ProwlGridLayout *layout) {
    int found[OPTION_COUNT];
    prowl_read_options(arguments->L, prowl_next(arguments), "options", MAP_OPTIONS, found);
    prowl_end_arguments(arguments);
    *layout = read_layout(arguments->L, found);
    return push_legend(arguments->L, found);
}

// The box is on top of the stack.
static int finish_grid(lua_State *L, ProwlBox *box, ProwlStatus status, const ProwlError *error) {
    if (status != PROWL_OK) return prowl_push_failure(L, status, error);
    prowl_report_memory(L, box);
    return 1;
}

static int grid_new(lua_State *L) {
    ProwlArguments arguments = prowl_arguments(L, 1);
    int64_t width = prowl_read_integer(L, prowl_next(&arguments), "width", 1, PROWL_GRID_MAX_SIDE);
    int64_t height = prowl_read_integer(L, prowl_next(&arguments), "height", 1, PROWL_GRID_MAX_SIDE);
    int found[OPTION_COUNT];
    prowl_read_options(L, prowl_next(&arguments), "options", SIZE_OPTIONS, found);
    prowl_end_arguments(&arguments);
    bool blocked = prowl_boolean_or(L, found[BLOCKED], "blocked", false);
    ProwlGridLayout layout = read_layout(L, found);
    layout.width = (int32_t)width;
    layout.height = (int32_t)height;

    ProwlBox *box = prowl_push_box(L, &PROWL_GRID_TYPE, layout.frame);
    ProwlGrid *grid = NULL;
    ProwlError error;
    ProwlStatus status = prowl_grid_create(&layout, &grid, &error);
    box->object = grid;
    if (grid && blocked) prowl_grid_block_all(grid);
    return finish_grid(L, box, status, &error);
}

// Pushes the row, and gives its number of cells.
static int32_t push_row(lua_State *L, int rows, int32_t row) {
    lua_rawgeti(L, rows, row + 1);
    int type = lua_type(L, -1);
    if (type != LUA_TSTRING && type != LUA_TTABLE) {
        prowl_raise(L, "row %d of 'rows' must be a string or a list of numbers, got %s", (int)row + 1,
                    lua_typename(L, type));
    }
    size_t size = prowl_raw_length(L, -1);
    if (type == LUA_TSTRING) size = prowl_count_characters(lua_tostring(L, -1), size);
    return size < INT32_MAX ? (int32_t)size : INT32_MAX;
}

// The row is on top of the stack. False when memory runs out.
static bool paint_row(lua_State *L, ProwlGrid *grid, const ProwlLegend *legend, int32_t row) {
    if (!lua_istable(L, -1)) return prowl_paint_text(grid, legend, row, lua_tostring(L, -1), prowl_raw_length(L, -1));
    int32_t width = prowl_grid_layout(grid)->width;
    for (int32_t column = 0; column < width; column++) {
        lua_rawgeti(L, -1, column + 1);
        double number = lua_type(L, -1) == LUA_TNUMBER ? lua_tonumber(L, -1) : NAN;
        if (isnan(number)) {
            prowl_raise(L, "row %d, column %d of 'rows' must be a number, got %s", (int)row + 1, (int)column + 1,
                        lua_type(L, -1) == LUA_TNUMBER ? "NaN" : luaL_typename(L, -1));
        }
        lua_pop(L, 1);
        if (!prowl_paint_number(grid, legend, (ProwlGridCell){column, row}, number)) return false;
    }
    return true;
}

// Nothing here runs Lua code, so the rows stay as they were measured.
static ProwlStatus build_from_rows(lua_State *L, int rows, ProwlGridLayout layout, ProwlLegend *legend, ProwlBox *box,
                                   ProwlError *error) {
    layout.height = prowl_read_list(L, rows, "rows");
    legend->is_binary = true;
    for (int32_t row = 0; row < layout.height; row++) {
        int32_t width = push_row(L, rows, row);
        if (legend->is_binary && !lua_istable(L, -1))
            legend->is_binary = prowl_is_binary_text(lua_tostring(L, -1), prowl_raw_length(L, -1));
        lua_pop(L, 1);
        if (row == 0) layout.width = width;
        if (width != layout.width) {
            return prowl_fail(error, PROWL_BAD_DATA, "row %d has %d cells, but row 1 has %d", (int)row + 1, (int)width,
                              (int)layout.width);
        }
    }
    prowl_legend_finish(legend);
    ProwlGrid *grid = NULL;
    ProwlStatus status = prowl_grid_create(&layout, &grid, error);
    box->object = grid;
    for (int32_t row = 0; row < layout.height && status == PROWL_OK; row++) {
        lua_rawgeti(L, rows, row + 1);
        if (!paint_row(L, grid, legend, row)) status = PROWL_OUT_OF_MEMORY;
        lua_pop(L, 1);
    }
    return status;
}

static int grid_from_rows(lua_State *L) {
    ProwlArguments arguments = prowl_arguments(L, 1);
    int rows = prowl_next(&arguments);
    prowl_read_list(L, rows, "rows");
    ProwlGridLayout layout;
    ProwlLegend *legend = last_map_options(&arguments, &layout);

    ProwlBox *box = prowl_push_box(L, &PROWL_GRID_TYPE, layout.frame);
    ProwlError error;
    return finish_grid(L, box, build_from_rows(L, rows, layout, legend, box, &error), &error);
}

// A grid being filled from a text map.
typedef struct {
    ProwlGridLayout layout;
    ProwlLegend *legend;
    ProwlGrid *grid;
} MapPainter;

static ProwlStatus begin_map(void *context, int32_t columns, int32_t rows, bool is_movingai, ProwlError *error) {
    MapPainter *painter = (MapPainter *)context;
    painter->layout.width = columns;
    painter->layout.height = rows;
    painter->legend->has_water = is_movingai;
    prowl_legend_finish(painter->legend);
    return prowl_grid_create(&painter->layout, &painter->grid, error);
}

static bool take_text(void *context, int32_t row, const char *text, size_t size) {
    const MapPainter *painter = (const MapPainter *)context;
    return prowl_paint_text(painter->grid, painter->legend, row, text, size);
}

static bool take_number(void *context, int32_t column, int32_t row, double number) {
    const MapPainter *painter = (const MapPainter *)context;
    return prowl_paint_number(painter->grid, painter->legend, (ProwlGridCell){column, row}, number);
}

static int grid_decode(lua_State *L, ProwlMapReader *read) {
    ProwlArguments arguments = prowl_arguments(L, 1);
    size_t size = 0;
    const char *bytes = prowl_read_string(L, prowl_next(&arguments), "bytes", &size);
    MapPainter painter = {.grid = NULL};
    painter.legend = last_map_options(&arguments, &painter.layout);
    painter.legend->is_binary = prowl_is_binary_text(bytes, size);

    ProwlBox *box = prowl_push_box(L, &PROWL_GRID_TYPE, painter.layout.frame);
    ProwlMapSink sink = {&painter, begin_map, take_text, take_number};
    ProwlError error;
    ProwlStatus status = read(bytes, size, &sink, &error);
    box->object = painter.grid;
    return finish_grid(L, box, status, &error);
}

void prowl_open_grid_makers(lua_State *L) {
    static const luaL_Reg FUNCTIONS[] = {{"new", grid_new}, {"from_rows", grid_from_rows}, {NULL, NULL}};
    static const ProwlGridServices SERVICES = {PROWL_VERSION, grid_decode};
    static const luaL_Reg METHODS[] = {{"settings", grid_settings}, {NULL, NULL}};
    prowl_add_methods(L, &PROWL_GRID_TYPE, METHODS);
    prowl_add_functions(L, "grid", FUNCTIONS);
    prowl_lend_services(L, PROWL_GRID_SERVICES, &SERVICES);
}
