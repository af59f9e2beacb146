// A Grid's searches: the one-call forms, and the GridSearch job.
#include "base/vector.h"
#include "binding/grid/grid.h"
#include "binding/path.h"
#include "binding/results.h"

#include <stdio.h>

enum { METHOD, DIAGONAL, SIZE, SMOOTH, INTO, PARTIAL, OPTION_COUNT, MAX_DISTANCE = PARTIAL };
static const char *const PATH_OPTIONS[] = {"method", "diagonal", "size", "smooth", "into", "partial", NULL};
static const char *const FIELD_OPTIONS[] = {"method", "diagonal", "size", "smooth", "into", "max_distance", NULL};

ProwlGridOptions prowl_last_grid_options(ProwlArguments *arguments, bool for_field, int *into) {
    static const char *const METHODS[] = {"auto", "astar", "jump", NULL};
    static const char *const RULES[] = {"no_corners", "never", "one_corner", "always", NULL};
    lua_State *L = arguments->L;
    int found[OPTION_COUNT];
    prowl_read_options(L, prowl_next(arguments), "options", for_field ? FIELD_OPTIONS : PATH_OPTIONS, found);
    prowl_end_arguments(arguments);
    ProwlGridOptions options = prowl_grid_defaults();
    if (found[METHOD]) options.method = (ProwlGridMethod)prowl_read_choice(L, found[METHOD], "method", METHODS);
    if (found[DIAGONAL]) options.diagonal = (ProwlDiagonal)prowl_read_choice(L, found[DIAGONAL], "diagonal", RULES);
    if (found[SIZE]) options.size = (int32_t)prowl_read_integer(L, found[SIZE], "size", 1, PROWL_GRID_MAX_UNIT);
    if (prowl_grid_layout((const ProwlGrid *)prowl_self(L, &PROWL_GRID_TYPE)->object)->orientation == PROWL_HEXAGONAL) {
        if (options.size > 1)
            prowl_raise(L, "'size' must be 1 among hexagons; for wider units use prowl.zone.from_grid");
        if (options.method == PROWL_GRID_JUMP && !for_field)
            prowl_raise(L, "the method \"jump\" is not for hexagons; use \"auto\"");
    }
    options.smooth = prowl_boolean_or(L, found[SMOOTH], "smooth", false);
    if (for_field) {
        options.method = PROWL_GRID_AUTO; // a field has one method, and every one gives the same distances
        options.max_distance =
            prowl_number_or(L, found[MAX_DISTANCE], "max_distance", PROWL_NOT_NEGATIVE_OR_HUGE, INFINITY);
    } else {
        options.partial = prowl_boolean_or(L, found[PARTIAL], "partial", false);
    }
    *into = found[INTO];
    if (*into && !for_field) prowl_read_box(L, *into, "into", &PROWL_PATH_TYPE);
    return options;
}

// The readers have checked every other argument.
static int push_refusal(lua_State *L, ProwlStatus status) {
    if (status != PROWL_BAD_ARGUMENT) return prowl_push_failure(L, status, NULL);
    prowl_raise(L, "the method \"jump\" needs every cell to cost the same; use \"auto\" or \"astar\"");
}

// The Path is on top of the stack, and the object that searched is first.
static int finish_path(lua_State *L, ProwlStatus status) {
    ProwlBox *searcher = (ProwlBox *)lua_touserdata(L, 1);
    if (status == PROWL_OK) prowl_finish_path(L, searcher->frame, 0);
    prowl_report_memory(L, searcher);
    return status == PROWL_OK ? 1 : push_refusal(L, status);
}

typedef struct {
    const ProwlBox *box;
    ProwlGridCell cells[2]; // the start and the goal, in a method that takes cells
    ProwlVector points[2];  // or else these
    int into;
    ProwlGridOptions options;
} GridRequest;

static GridRequest read_request(lua_State *L, bool by_cells) {
    GridRequest query = {.box = prowl_self(L, &PROWL_GRID_TYPE)};
    ProwlArguments arguments = prowl_arguments(L, 2);
    for (int end = 0; end < 2; end++) {
        if (by_cells) query.cells[end] = prowl_next_grid_cell(&arguments);
        if (!by_cells)
            query.points[end] = prowl_ground(prowl_next_point(&arguments, end == 0 ? "from" : "to", query.box->frame));
    }
    query.options = prowl_last_grid_options(&arguments, false, &query.into);
    return query;
}

static int grid_find_cells(lua_State *L) {
    GridRequest query = read_request(L, true);
    ProwlPath *path = prowl_begin_path(L, query.into);
    ProwlGrid *grid = (ProwlGrid *)prowl_object(L, query.box);
    return finish_path(L, prowl_grid_find_cells(grid, query.cells[0], query.cells[1], &query.options, 1, path));
}

static int grid_find_path(lua_State *L) {
    GridRequest query = read_request(L, false);
    ProwlPath *path = prowl_begin_path(L, query.into);
    ProwlGrid *grid = (ProwlGrid *)prowl_object(L, query.box);
    return finish_path(L, prowl_grid_find_path(grid, query.points[0], query.points[1], &query.options, path));
}

static int grid_reachable(lua_State *L) {
    GridRequest query = read_request(L, false);
    query.options.partial = false;
    ProwlStatus status =
        prowl_grid_reach((ProwlGrid *)prowl_object(L, query.box), query.points[0], query.points[1], &query.options);
    if (status == PROWL_OUT_OF_MEMORY || status == PROWL_BAD_ARGUMENT) return push_refusal(L, status);
    prowl_report_memory(L, (ProwlBox *)lua_touserdata(L, 1));
    lua_pushboolean(L, status == PROWL_OK);
    return 1;
}

static int grid_start_search(lua_State *L) {
    GridRequest query = read_request(L, true);
    ProwlBox *job = prowl_push_box(L, &PROWL_GRID_SEARCH_TYPE, query.box->frame);
    if (query.into) {
        lua_pushvalue(L, query.into);
        prowl_keep(L, -2, "into");
    }
    ProwlGridSearch *search = NULL;
    ProwlStatus status = prowl_grid_search_create((ProwlGrid *)prowl_object(L, query.box), query.cells[0],
                                                  query.cells[1], &query.options, &search);
    if (status != PROWL_OK) return push_refusal(L, status);
    job->object = search;
    prowl_report_memory(L, job);
    return 1;
}

static int job_step(lua_State *L) {
    ProwlBox *box = prowl_self(L, &PROWL_GRID_SEARCH_TYPE);
    ProwlStatus status = prowl_grid_search_step((ProwlGridSearch *)box->object, prowl_read_budget(L));
    if (status != PROWL_OK) return push_refusal(L, status);
    lua_pushboolean(L, prowl_grid_search_is_finished((const ProwlGridSearch *)box->object));
    prowl_report_memory(L, box);
    return 1;
}

static int job_progress(lua_State *L) {
    const ProwlBox *box = prowl_self(L, &PROWL_GRID_SEARCH_TYPE);
    prowl_no_arguments(L);
    lua_pushnumber(L, prowl_grid_search_progress((const ProwlGridSearch *)box->object));
    return 1;
}

static int job_result(lua_State *L) {
    const ProwlBox *box = prowl_self(L, &PROWL_GRID_SEARCH_TYPE);
    prowl_no_arguments(L);
    prowl_push_kept(L, 1, "into");
    ProwlPath *path = prowl_begin_path(L, lua_isnil(L, -1) ? 0 : lua_gettop(L));
    return finish_path(L, prowl_grid_search_result((ProwlGridSearch *)prowl_object(L, box), 1, path));
}

static int job_cell(lua_State *L) {
    const ProwlBox *box = prowl_self(L, &PROWL_GRID_SEARCH_TYPE);
    ProwlArguments arguments = prowl_arguments(L, 2);
    ProwlGridCell cell = prowl_next_grid_cell(&arguments);
    prowl_end_arguments(&arguments);
    ProwlNodeReport report = prowl_grid_search_cell((const ProwlGridSearch *)box->object, cell);
    if (report.state == PROWL_NODE_UNSEEN) {
        lua_pushnil(L);
        return 1;
    }
    lua_pushstring(L, report.state == PROWL_NODE_OPEN ? "open" : "closed");
    lua_pushnumber(L, report.g);
    lua_pushnumber(L, report.h);
    if (report.state == PROWL_NODE_OPEN) return 3;
    prowl_push_integer(L, report.order);
    return 4;
}

static void release(void *object) { prowl_grid_search_destroy((ProwlGridSearch *)object); }

static size_t bytes(const void *object) { return prowl_grid_search_bytes((const ProwlGridSearch *)object); }

static void describe(const ProwlBox *box, char *text, size_t size) {
    (void)snprintf(text, size, "%d%% done",
                   (int)(100 * prowl_grid_search_progress((const ProwlGridSearch *)box->object)));
}

static const luaL_Reg JOB_METHODS[] = {
    {"step", job_step}, {"progress", job_progress}, {"result", job_result}, {"cell", job_cell}, {NULL, NULL},
};

const ProwlType PROWL_GRID_SEARCH_TYPE = {
    .name = "GridSearch",
    .prefix = "job:",
    .methods = JOB_METHODS,
    .release = release,
    .bytes = bytes,
    .describe = describe,
};

void prowl_open_grid_search(lua_State *L) {
    static const luaL_Reg GRID_METHODS[] = {
        {"find_cells", grid_find_cells},
        {"find_path", grid_find_path},
        {"reachable", grid_reachable},
        {"start_search", grid_start_search},
        {NULL, NULL},
    };
    prowl_add_methods(L, &PROWL_GRID_TYPE, GRID_METHODS);
    prowl_register_type(L, &PROWL_GRID_SEARCH_TYPE);
}
