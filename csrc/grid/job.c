// A search in steps, on a grid that may be edited between them.
// An edit that bears on what the search has seen starts it over, which keeps the result shortest. So that a busy grid
// cannot starve it, after a few such starts it presses on instead, and starts over only if its path proves blocked.
#include "base/clock.h"
#include "base/vector.h"
#include "grid/query.h"

enum { MOST_RESTARTS = 3 };

typedef enum { WAITING, RUNNING, FINISHED } Stage;

struct ProwlGridSearch {
    ProwlGrid *grid;
    ProwlGridQuery query;
    Stage stage;
    ProwlStatus answer; // once finished
    uint64_t revision, cost_revision;
    int restarts;
    bool jumps;
    double step_cost; // what jump point search's lengths are multiplied by
    double first_h, progress;
    ProwlAstar astar;
    ProwlJump jump;
    ProwlGridCells route;
};

void prowl_grid_search_destroy(ProwlGridSearch *search) {
    if (!search) return;
    prowl_astar_free(&search->astar);
    prowl_jump_free(&search->jump);
    prowl_array_free(&search->route);
    prowl_grid_release(search->grid);
    prowl_free(search);
}

size_t prowl_grid_search_bytes(const ProwlGridSearch *search) {
    return sizeof *search + prowl_astar_bytes(&search->astar) + prowl_jump_bytes(&search->jump) +
           prowl_array_bytes(&search->route);
}

static bool is_behind(const ProwlGridSearch *search) {
    return search->revision != search->grid->revision || search->cost_revision != search->grid->costs.revision;
}

static void note_revisions(ProwlGridSearch *search) {
    search->revision = search->grid->revision;
    search->cost_revision = search->grid->costs.revision;
}

static void finish(ProwlGridSearch *search, ProwlStatus answer) {
    search->stage = FINISHED;
    search->answer = answer;
    search->progress = 1;
}

// False when memory runs out, here and below.
static bool start(ProwlGridSearch *search, ProwlGridView *view) {
    ProwlGridQuery *query = &search->query;
    note_revisions(search);
    ProwlStatus status = prowl_grid_query_plan(query, view);
    if (status == PROWL_OUT_OF_MEMORY) return false;
    if (status != PROWL_OK) {
        finish(search, status);
        return true;
    }
    search->jumps = query->options.method == PROWL_GRID_JUMP && !prowl_grid_costs_vary(search->grid);
    search->step_cost = prowl_costs_lowest(&search->grid->costs);
    search->first_h = search->step_cost * prowl_open_distance(query->from.cell, query->target, query->options.diagonal);
    search->stage = RUNNING;
    return search->jumps ? prowl_jump_begin(&search->jump, query->from.cell, query->target, query->options.diagonal)
                         : prowl_grid_query_begin_astar(query, search->grid, &search->astar);
}

static bool take_in_edits(ProwlGridSearch *search, ProwlGridView *view) {
    ProwlGridQuery now = search->query;
    ProwlStatus status = prowl_grid_query_plan(&now, view);
    if (status == PROWL_OUT_OF_MEMORY) return false;
    if (status != PROWL_OK) {
        finish(search, status);
    } else if (search->restarts < MOST_RESTARTS &&
               (search->jumps || search->cost_revision != search->grid->costs.revision ||
                !prowl_same_cell(now.target, search->query.target) ||
                prowl_astar_is_disturbed(&search->astar, search->grid, view->size, search->revision))) {
        search->restarts++;
        search->stage = WAITING;
    }
    note_revisions(search);
    return true;
}

static bool run(ProwlGridSearch *search, const ProwlGridView *view, int64_t *budget) {
    ProwlRunOutcome outcome = search->jumps ? prowl_jump_run(&search->jump, view, budget)
                                            : prowl_astar_run(&search->astar, view, search->query.target, budget);
    if (outcome == PROWL_RUN_NO_MEMORY) return false;
    if (outcome == PROWL_RUN_PAUSED) {
        double left = search->jumps ? search->step_cost * search->jump.least_h : search->astar.least_h;
        if (left < search->first_h) search->progress = prowl_max(search->progress, 1 - left / search->first_h);
        return true;
    }
    search->stage = WAITING; // only edits can leave it with no route, or a blocked one
    if (outcome == PROWL_RUN_EXHAUSTED) return true;
    bool listed = search->jumps ? prowl_jump_route(&search->jump, view, &search->route)
                                : prowl_astar_route(&search->astar, &search->route);
    if (listed && prowl_view_route_is_open(view, &search->route, search->query.options.diagonal))
        finish(search, PROWL_OK);
    return listed;
}

ProwlStatus prowl_grid_search_step(ProwlGridSearch *search, int64_t budget) {
    if (search->stage == FINISHED) return PROWL_OK;
    ProwlGridView *view = prowl_grid_view(search->grid, search->query.options.size);
    bool fits = view && (search->stage != RUNNING || !is_behind(search) || take_in_edits(search, view));
    double started = prowl_clock();
    int64_t allowed = budget;
    while (fits && (search->stage == WAITING || (search->stage == RUNNING && budget > 0))) {
        fits = search->stage == WAITING ? start(search, view) : run(search, view, &budget);
    }
    prowl_end_phase(&search->grid->phases[PROWL_GRID_SEARCH_PHASE], started, allowed - budget);
    if (fits) return PROWL_OK;
    search->stage = WAITING;
    return PROWL_OUT_OF_MEMORY;
}

ProwlStatus prowl_grid_search_create(ProwlGrid *grid, ProwlGridCell from, ProwlGridCell to,
                                     const ProwlGridOptions *options, ProwlGridSearch **search) {
    ProwlGridQuery query = {prowl_endpoint_at_cell(grid, from), prowl_endpoint_at_cell(grid, to), *options};
    if (!prowl_grid_fit_options(grid, &query.options)) return PROWL_BAD_ARGUMENT;
    ProwlGridSearch *made = (ProwlGridSearch *)prowl_allocate_zeroed(1, sizeof *made);
    if (!made) return PROWL_OUT_OF_MEMORY;
    made->grid = prowl_grid_retain(grid);
    made->query = query;
    made->astar.keeps_order = true;
    if (prowl_grid_search_step(made, 0) != PROWL_OK) {
        prowl_grid_search_destroy(made);
        return PROWL_OUT_OF_MEMORY;
    }
    *search = made;
    return PROWL_OK;
}

bool prowl_grid_search_is_finished(const ProwlGridSearch *search) { return search->stage == FINISHED; }

double prowl_grid_search_progress(const ProwlGridSearch *search) { return search->progress; }

ProwlNodeReport prowl_grid_search_cell(const ProwlGridSearch *search, ProwlGridCell cell) {
    cell = prowl_to_lattice(&search->grid->lattice, cell);
    if (!search->jumps) return prowl_astar_cell(&search->astar, cell);
    ProwlNodeReport report = prowl_jump_cell(&search->jump, cell);
    report.g *= search->step_cost;
    report.h *= search->step_cost;
    return report;
}

ProwlStatus prowl_grid_search_result(ProwlGridSearch *search, int first_index, ProwlPath *path) {
    const ProwlGridView *view = prowl_grid_view(search->grid, search->query.options.size);
    if (!view) return PROWL_OUT_OF_MEMORY;
    if (search->stage == FINISHED && is_behind(search) &&
        (search->answer != PROWL_OK ||
         !prowl_view_route_is_open(view, &search->route, search->query.options.diagonal))) {
        search->stage = WAITING;
    }
    ProwlStatus status = prowl_grid_search_step(search, INT64_MAX);
    if (status != PROWL_OK || search->answer != PROWL_OK) return status != PROWL_OK ? status : search->answer;
    search->query.is_partial = !prowl_same_cell(search->query.target, search->query.to.cell);
    return prowl_grid_query_write_cells(&search->query, view, &search->route, &search->grid->cache->turns, first_index,
                                        path);
}
