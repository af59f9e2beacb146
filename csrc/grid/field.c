// A field is Dijkstra's search outward from its goals, paused wherever the last question left it.
// Fleeing uses a second search, whose sources are the places of safety, each with a head start for its distance from
// the goals. A unit that follows it will slip past a goal to reach far ground, rather than cower in a near corner.
#include "base/clock.h"
#include "base/vector.h"
#include "grid/query.h"

// How many steps of walking one more step of distance from the goals is worth. Above 1, so that running pays.
static const double WORTH_OF_SAFETY = 1.25;
// How many cells along the way a smooth direction may aim.
enum { LOOK_AHEAD = 32 };
static const ProwlGridCell NOWHERE = {-1, -1};

struct ProwlGridField {
    ProwlGrid *grid;
    ProwlGridOptions options;
    ProwlGridCells goals;
    ProwlAstar toward, away;
    bool toward_has_begun, away_has_begun;
    bool has_blocked_goals;
    uint64_t revision, cost_revision;
};

ProwlGridField *prowl_grid_field_create(ProwlGrid *grid) {
    ProwlGridField *field = (ProwlGridField *)prowl_allocate_zeroed(1, sizeof *field);
    if (!field) return NULL;
    field->grid = prowl_grid_retain(grid);
    field->options = prowl_grid_defaults();
    return field;
}

void prowl_grid_field_destroy(ProwlGridField *field) {
    if (!field) return;
    prowl_astar_free(&field->toward);
    prowl_astar_free(&field->away);
    prowl_array_free(&field->goals);
    prowl_grid_release(field->grid);
    prowl_free(field);
}

size_t prowl_grid_field_bytes(const ProwlGridField *field) {
    return sizeof *field + prowl_astar_bytes(&field->toward) + prowl_astar_bytes(&field->away) +
           prowl_array_bytes(&field->goals);
}

ProwlGrid *prowl_grid_field_grid(const ProwlGridField *field) { return field->grid; }

ProwlStatus prowl_grid_field_aim(ProwlGridField *field, const ProwlPoint *goals, int32_t count,
                                 const ProwlGridOptions *options) {
    ProwlGridOptions fitted = *options;
    if (!prowl_grid_fit_options(field->grid, &fitted)) return PROWL_BAD_ARGUMENT;
    const ProwlGridView *view = prowl_grid_view(field->grid, options->size);
    if (!view || !prowl_array_reserve(&field->goals, count)) return PROWL_OUT_OF_MEMORY;
    ProwlStatus status = count > 0 ? PROWL_OUTSIDE : PROWL_OK;
    for (int32_t i = 0; i < count && status != PROWL_OK; i++) {
        ProwlGridEndpoint goal = prowl_endpoint_at_point(field->grid, options->size, prowl_ground(goals[i]));
        if (!goal.is_outside) status = prowl_view_is_open(view, goal.cell) ? PROWL_OK : PROWL_GOAL_BLOCKED;
    }
    if (status != PROWL_OK) return status;
    field->goals.count = 0;
    for (int32_t i = 0; i < count; i++) {
        ProwlGridEndpoint goal = prowl_endpoint_at_point(field->grid, options->size, prowl_ground(goals[i]));
        if (!goal.is_outside) field->goals.items[field->goals.count++] = goal.cell;
    }
    field->options = fitted;
    field->toward_has_begun = false;
    return PROWL_OK;
}

static bool begin(const ProwlGridField *field, ProwlAstar *search, double limit) {
    ProwlAstarPlan plan = {
        .rule = field->options.diagonal, .lowest_cost = prowl_costs_lowest(&field->grid->costs), .limit = limit};
    return prowl_astar_begin(search, &field->grid->lattice, &plan);
}

static bool begin_toward(ProwlGridField *field, const ProwlGridView *view) {
    field->away_has_begun = field->has_blocked_goals = false;
    // The margin keeps a cell that lies at just that distance from being lost to rounding.
    double limit = field->options.max_distance / field->grid->layout.cell_size * (1 + 1e-9);
    if (!begin(field, &field->toward, limit)) return false;
    for (int32_t i = 0; i < field->goals.count; i++) {
        bool is_open = prowl_view_is_open(view, field->goals.items[i]);
        field->has_blocked_goals |= !is_open;
        if (is_open && !prowl_astar_add_source(&field->toward, field->goals.items[i], 0)) return false;
    }
    return true;
}

// Drops whatever edits may have made wrong. NULL when memory runs out.
static ProwlGridView *catch_up(ProwlGridField *field) {
    ProwlGrid *grid = field->grid;
    ProwlGridView *view = prowl_grid_view(grid, field->options.size);
    if (!view) return NULL;
    if (field->cost_revision != grid->costs.revision) field->toward_has_begun = false;
    if (field->toward_has_begun && field->revision != grid->revision) {
        field->toward_has_begun =
            !field->has_blocked_goals && !prowl_astar_is_disturbed(&field->toward, grid, view->size, field->revision);
        field->away_has_begun =
            field->away_has_begun && !prowl_astar_is_disturbed(&field->away, grid, view->size, field->revision);
    }
    field->revision = grid->revision;
    field->cost_revision = grid->costs.revision;
    if (!field->toward_has_begun) field->toward_has_begun = begin_toward(field, view);
    return field->toward_has_begun ? view : NULL;
}

static ProwlStatus run(ProwlGridField *field, ProwlAstar *search, const ProwlGridView *view, ProwlGridCell target,
                       int64_t budget) {
    double started = prowl_clock();
    int64_t allowed = budget;
    ProwlRunOutcome outcome = prowl_astar_run(search, view, target, &budget);
    prowl_end_phase(&field->grid->phases[PROWL_GRID_SEARCH_PHASE], started, allowed - budget);
    if (outcome != PROWL_RUN_NO_MEMORY) return outcome == PROWL_RUN_EXHAUSTED ? PROWL_UNREACHABLE : PROWL_OK;
    field->toward_has_begun = false;
    return PROWL_OUT_OF_MEMORY;
}

ProwlStatus prowl_grid_field_step(ProwlGridField *field, int64_t budget, bool *is_finished) {
    const ProwlGridView *view = catch_up(field);
    if (!view || run(field, &field->toward, view, NOWHERE, budget) == PROWL_OUT_OF_MEMORY) return PROWL_OUT_OF_MEMORY;
    *is_finished = field->toward.open.count == 0;
    return PROWL_OK;
}

static bool is_closed(const ProwlAstar *search, ProwlGridCell cell) {
    return prowl_astar_cell(search, cell).state == PROWL_NODE_CLOSED;
}

// Searches on until the cell's way to a goal is known.
static ProwlStatus settle(ProwlGridField *field, ProwlGridView *view, const ProwlGridEndpoint *end) {
    if (end->is_outside) return PROWL_OUTSIDE;
    if (is_closed(&field->toward, end->cell)) return PROWL_OK;
    if (!prowl_view_is_open(view, end->cell)) return PROWL_START_BLOCKED;
    if (field->toward.open.count == 0) return PROWL_UNREACHABLE;
    ProwlRegions *regions = prowl_view_regions(view, field->options.diagonal);
    if (!regions) return PROWL_OUT_OF_MEMORY;
    int32_t region = prowl_region_at(regions, end->cell);
    for (int32_t i = 0; i < field->goals.count; i++) {
        if (prowl_region_at(regions, field->goals.items[i]) != region) continue;
        return run(field, &field->toward, view, end->cell, INT64_MAX);
    }
    return PROWL_UNREACHABLE;
}

typedef struct {
    ProwlGridField *field;
    const ProwlGridView *view;
    double farthest;
} FleeTargets;

static bool note_farthest(void *context, ProwlGridCell cell, double distance) {
    (void)cell;
    FleeTargets *targets = (FleeTargets *)context;
    targets->farthest = prowl_max(targets->farthest, distance);
    return true;
}

// A cell is worth stopping at only if no step from it gains more safety than it costs.
static bool add_if_flee_target(void *context, ProwlGridCell cell, double distance) {
    const FleeTargets *targets = (const FleeTargets *)context;
    ProwlGridField *field = targets->field;
    unsigned moves = prowl_legal_moves(prowl_open_neighbours(&targets->view->rows, cell), field->options.diagonal);
    for (; moves; moves &= moves - 1) {
        int move = __builtin_ctz(moves);
        ProwlGridCell next = prowl_moved(cell, move, 1);
        double gain = WORTH_OF_SAFETY * (prowl_astar_cell(&field->toward, next).g - distance);
        if (gain > 0 && gain > prowl_move_length(move, field->options.diagonal) * prowl_view_cost(targets->view, next))
            return true;
    }
    return prowl_astar_add_source(&field->away, cell, WORTH_OF_SAFETY * (targets->farthest - distance));
}

static ProwlStatus settle_away(ProwlGridField *field, const ProwlGridView *view, ProwlGridCell cell) {
    if (!field->away_has_begun) {
        if (run(field, &field->toward, view, NOWHERE, INT64_MAX) == PROWL_OUT_OF_MEMORY) return PROWL_OUT_OF_MEMORY;
        FleeTargets targets = {field, view, 0};
        prowl_astar_each_closed(&field->toward, note_farthest, &targets);
        field->away_has_begun = begin(field, &field->away, INFINITY) &&
                                prowl_astar_each_closed(&field->toward, add_if_flee_target, &targets);
        if (!field->away_has_begun) return PROWL_OUT_OF_MEMORY;
    }
    return is_closed(&field->away, cell) ? PROWL_OK : run(field, &field->away, view, cell, INT64_MAX);
}

static ProwlStatus find_way(ProwlGridField *field, const ProwlGridEndpoint *end, bool away, ProwlGridView **view) {
    *view = catch_up(field);
    ProwlStatus status = *view ? settle(field, *view, end) : PROWL_OUT_OF_MEMORY;
    return status == PROWL_OK && away ? settle_away(field, *view, end->cell) : status;
}

ProwlStatus prowl_grid_field_distance(ProwlGridField *field, ProwlVector place, double *distance) {
    ProwlGridEndpoint end = prowl_endpoint_at_point(field->grid, field->options.size, place);
    ProwlGridView *view = NULL;
    ProwlStatus status = find_way(field, &end, false, &view);
    if (status == PROWL_OK) *distance = prowl_astar_cell(&field->toward, end.cell).g * field->grid->layout.cell_size;
    return status;
}

ProwlStatus prowl_grid_field_next(ProwlGridField *field, ProwlGridCell cell, bool away, ProwlGridCell *next) {
    ProwlGridEndpoint end = prowl_endpoint_at_cell(field->grid, cell);
    ProwlGridView *view = NULL;
    ProwlStatus status = find_way(field, &end, away, &view);
    if (status != PROWL_OK) return status;
    *next =
        prowl_from_lattice(&field->grid->lattice, prowl_astar_parent(away ? &field->away : &field->toward, end.cell));
    return PROWL_OK;
}

// The farthest of the cells 2, 4, 8 and so on along the way that can be reached straight, or else `next`.
static ProwlGridCell look_ahead(const ProwlAstar *search, const ProwlGridView *view, ProwlVector from,
                                ProwlGridCell next) {
    bool costs_vary = prowl_grid_costs_vary(view->grid);
    double ceiling = costs_vary ? prowl_view_cost(view, next) : INFINITY;
    ProwlGridCell cell = next;
    for (int steps = 2; steps <= LOOK_AHEAD; steps++) {
        cell = prowl_astar_parent(search, cell);
        if (costs_vary) ceiling = prowl_min(ceiling, prowl_view_cost(view, cell));
        if (steps & (steps - 1)) continue;
        if (!prowl_view_line_is_clear(view, from, prowl_cell_centre(cell), ceiling)) break;
        next = cell;
    }
    return next;
}

// From off its cell's centre, a step that cuts a corner would lead into a blocked cell. So it aims at the corner
// itself, or just to the open side of that.
static ProwlVector past_corner(const ProwlGridView *view, ProwlGridCell cell, ProwlGridCell next) {
    ProwlVector corner = prowl_between(prowl_cell_centre(cell), prowl_cell_centre(next), 0.5);
    ProwlGridCell side = {next.column, cell.row};
    if (!prowl_view_is_open(view, side)) side = (ProwlGridCell){cell.column, next.row};
    return prowl_view_is_open(view, side) ? prowl_between(corner, prowl_cell_centre(side), 0.25) : corner;
}

ProwlStatus prowl_grid_field_direction(ProwlGridField *field, ProwlVector place, bool away, ProwlVector *direction) {
    ProwlGridEndpoint end = prowl_endpoint_at_point(field->grid, field->options.size, place);
    ProwlGridView *view = NULL;
    ProwlStatus status = find_way(field, &end, away, &view);
    if (status != PROWL_OK) return status;
    const ProwlAstar *search = away ? &field->away : &field->toward;
    ProwlGridCell next = prowl_astar_parent(search, end.cell);
    *direction = (ProwlVector){0, 0};
    if (prowl_same_cell(next, end.cell)) return PROWL_OK;
    ProwlVector aim = prowl_cell_centre(field->options.smooth ? look_ahead(search, view, end.place, next) : next);
    ProwlGridLattice lattice = field->grid->lattice;
    if (prowl_is_hexagonal(&lattice)) {
        // Where hexagons are not regular, a third may lie in the way. Just past the shared side, none does.
        if (!prowl_view_line_is_clear(view, end.place, aim, INFINITY)) {
            aim = prowl_between(prowl_cell_centre(end.cell), prowl_cell_centre(next), 0.501);
        }
    } else if (!prowl_may_step(&view->rows, end.cell, next, PROWL_DIAGONAL_NO_CORNERS)) {
        aim = past_corner(view, end.cell, next);
    }
    lattice.origin = (ProwlVector){0, 0}; // a far origin would round the difference
    *direction =
        prowl_normalize(prowl_subtract(prowl_place_in_world(&lattice, aim), prowl_place_in_world(&lattice, end.place)));
    return PROWL_OK;
}
