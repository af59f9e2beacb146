// A zone that follows a grid. Whenever the zone is used it takes in the cells that have changed, in one repair.
// A cost becomes an area with a name such as "cost 4", which the zone prices by that name.
#include "base/error.h"
#include "base/number.h"
#include "grid/zone.h"
#include "nav/mesh/ground.h"

#include <stdlib.h>
#include <string.h>

// A zone has room for few names. Past this many, costs are rounded to the nearest of about 120.
enum { EXACT_COSTS = 96 };

#define COST_PREFIX "cost "

typedef struct {
    ProwlGrid *grid;
    uint64_t revision, cost_revision, restores; // that the zone has taken in
    uint8_t *built, *applied;                   // each cell's code as the zone was built, and as it is now
    double costs[PROWL_CODE_SEE_THROUGH];       // by code
    ProwlKinds names;                           // likewise
    PROWL_ARRAY(ProwlCellEdit) edits;
    bool is_busy;
} GridFollower;

static size_t cell_count(const ProwlGrid *grid) { return (size_t)grid->lattice.width * (size_t)grid->lattice.height; }

static ProwlGridCell cell_of(const ProwlGrid *grid, int64_t key) {
    return (ProwlGridCell){(int32_t)(key % grid->lattice.width), (int32_t)(key / grid->lattice.width)};
}

// To a quarter of a doubling, which is within 9%.
static double rounded(double cost) {
    static const double STEPS[] = {0.5, 0.6, 0.71, 0.84, 1};
    int exponent = 0, step = 0;
    double fraction = frexp(cost, &exponent);
    while (step < 4 && fraction * fraction > STEPS[step] * STEPS[step + 1]) step++;
    return prowl_clamp(ldexp(STEPS[step], exponent), PROWL_GRID_MIN_COST, PROWL_GRID_MAX_COST);
}

// -1 when memory runs out, here and below.
static int code_of_cost(GridFollower *follower, double cost, bool may_round) {
    for (int code = 0; code <= follower->names.count; code++) {
        if (follower->costs[code] == cost) return code;
    }
    if (may_round && follower->names.count >= EXACT_COSTS) return code_of_cost(follower, rounded(cost), false);
    if (follower->names.count + 1 == PROWL_CODE_SEE_THROUGH) return 0;
    char name[sizeof COST_PREFIX + PROWL_NUMBER_SIZE] = COST_PREFIX;
    prowl_print_number(cost, name + strlen(COST_PREFIX));
    ProwlKind code = 0;
    if (prowl_kinds_add(&follower->names, name, &code, NULL) != PROWL_OK) return -1;
    follower->costs[code] = cost;
    return code;
}

static int code_of_cell(GridFollower *follower, ProwlGridCell cell) {
    const ProwlGrid *grid = follower->grid;
    if (!prowl_plane_get(&grid->blocked, cell.column, cell.row)) {
        return code_of_cost(follower, prowl_costs_get(&grid->costs, cell.column, cell.row), true);
    }
    return prowl_plane_get(&grid->see_through, cell.column, cell.row) ? PROWL_CODE_SEE_THROUGH : PROWL_CODE_BLOCKED;
}

// Lists a cell that differs from what the zone has. False when memory runs out, here and below.
static bool note_cell(GridFollower *follower, ProwlGridCell cell) {
    const ProwlGrid *grid = follower->grid;
    int64_t key = (int64_t)cell.row * grid->lattice.width + cell.column;
    int code = code_of_cell(follower, cell);
    if (code < 0 || code == follower->applied[key]) return code >= 0;
    ProwlCellEdit edit = {.key = key,
                          .state = code == PROWL_CODE_BLOCKED ? PROWL_CELL_BLOCKED : PROWL_CELL_SEE_THROUGH};
    if (code < PROWL_CODE_SEE_THROUGH) {
        edit.state = PROWL_CELL_OPEN;
        edit.area = follower->names.names[code];
    }
    if (code == follower->built[key]) edit.state = PROWL_CELL_AS_BUILT;
    edit.corner_count = prowl_grid_corners(grid, prowl_from_lattice(&grid->lattice, cell), edit.corners);
    return prowl_array_push(&follower->edits, edit);
}

static int compare_keys(const void *a, const void *b) {
    int64_t first = ((const ProwlCellEdit *)a)->key, second = ((const ProwlCellEdit *)b)->key;
    return (first > second) - (first < second);
}

static bool list_edits(GridFollower *follower) {
    const ProwlGrid *grid = follower->grid;
    bool listed = true;
    follower->edits.count = 0;
    if (!prowl_grid_logs_since(grid, follower->revision) ||
        grid->costs.revision - follower->cost_revision > grid->edit_capacity) {
        for (ProwlGridCell cell = {0, 0}; cell.row < grid->lattice.height; cell.row++) {
            for (cell.column = 0; listed && cell.column < grid->lattice.width; cell.column++)
                listed = note_cell(follower, cell);
        }
        return listed;
    }
    for (uint64_t seen = follower->revision; listed && seen < grid->revision; seen++) {
        listed = note_cell(follower, prowl_grid_edit(grid, seen));
    }
    for (uint64_t seen = follower->cost_revision; listed && seen < grid->costs.revision; seen++) {
        listed = note_cell(follower, *prowl_grid_cost_edit(grid, seen));
    }
    ProwlCellEdit *edits = follower->edits.items;
    int32_t count = follower->edits.count, kept = 0;
    if (count > 1) qsort(edits, (size_t)count, sizeof *edits, compare_keys);
    for (int32_t i = 0; i < count; i++) {
        if (kept == 0 || edits[i].key != edits[kept - 1].key) edits[kept++] = edits[i];
    }
    follower->edits.count = kept;
    return listed;
}

static bool take_edits(GridFollower *follower, ProwlZone *zone) {
    const ProwlGrid *grid = follower->grid;
    if (!list_edits(follower)) return false;
    int32_t count = follower->edits.count;
    if (count > 0 && prowl_zone_edit_cells(zone, follower->edits.items, count, NULL) != PROWL_OK) return false;
    for (int32_t i = 0; i < count; i++) {
        int64_t key = follower->edits.items[i].key;
        follower->applied[key] = (uint8_t)code_of_cell(follower, cell_of(grid, key));
    }
    if (count > (int32_t)grid->edit_capacity) prowl_array_free(&follower->edits);
    follower->revision = grid->revision;
    follower->cost_revision = grid->costs.revision;
    return true;
}

static int code_of_edit(GridFollower *follower, const ProwlZone *zone, const ProwlEdit *edit) {
    if (edit->state != PROWL_CELL_OPEN)
        return edit->state == PROWL_CELL_BLOCKED ? PROWL_CODE_BLOCKED : PROWL_CODE_SEE_THROUGH;
    const char *name = prowl_zone_kind_name(zone, edit->area);
    double cost = 1;
    if (name && strncmp(name, COST_PREFIX, strlen(COST_PREFIX)) == 0)
        prowl_parse_number(name + strlen(COST_PREFIX), '.', &cost);
    return code_of_cost(follower, prowl_clamp(cost, PROWL_GRID_MIN_COST, PROWL_GRID_MAX_COST), false);
}

// The zone has gone back to a save, so the grid must too. A blocked cell keeps its cost, and an open one its mark.
static bool restore_grid(GridFollower *follower, const ProwlZone *zone) {
    ProwlGrid *grid = follower->grid;
    memcpy(follower->applied, follower->built, cell_count(grid));
    for (int32_t i = 0; zone->ground && i < zone->ground->edits.count; i++) {
        const ProwlEdit *edit = zone->ground->edits.items[i].edit;
        if (!edit || edit->type != PROWL_EDIT_CELL || (uint64_t)edit->serial >= cell_count(grid)) continue;
        int code = code_of_edit(follower, zone, edit);
        if (code < 0) return false;
        follower->applied[edit->serial] = (uint8_t)code;
    }
    const uint8_t *code = follower->applied;
    for (ProwlGridCell stored = {0, 0}; stored.row < grid->lattice.height; stored.row++) {
        for (stored.column = 0; stored.column < grid->lattice.width; stored.column++, code++) {
            if (code_of_cell(follower, stored) == *code) continue;
            ProwlGridCell cell = prowl_from_lattice(&grid->lattice, stored);
            prowl_grid_set_blocked(grid, cell.column, cell.row, *code >= PROWL_CODE_SEE_THROUGH);
            if (*code >= PROWL_CODE_SEE_THROUGH) {
                prowl_grid_set_see_through(grid, cell.column, cell.row, *code == PROWL_CODE_SEE_THROUGH);
            } else if (prowl_grid_set_cost(grid, cell.column, cell.row, follower->costs[*code]) ==
                       PROWL_OUT_OF_MEMORY) {
                return false;
            }
        }
    }
    follower->restores = zone->restores;
    follower->revision = grid->revision;
    follower->cost_revision = grid->costs.revision;
    return true;
}

static bool catch_up(ProwlZone *zone) {
    GridFollower *follower = (GridFollower *)zone->source.data;
    const ProwlGrid *grid = follower->grid;
    if (follower->restores != zone->restores) return restore_grid(follower, zone);
    if (follower->is_busy ||
        (follower->revision == grid->revision && follower->cost_revision == grid->costs.revision)) {
        return true;
    }
    follower->is_busy = true; // a repair uses the zone too
    bool is_whole = take_edits(follower, zone);
    follower->is_busy = false;
    return is_whole;
}

static void release(void *data) {
    GridFollower *follower = (GridFollower *)data;
    prowl_grid_release(follower->grid);
    prowl_kinds_free(&follower->names);
    prowl_array_free(&follower->edits);
    prowl_free(follower->built);
    prowl_free(follower);
}

static size_t bytes(const void *data) {
    const GridFollower *follower = (const GridFollower *)data;
    return sizeof *follower + 2 * cell_count(follower->grid) + prowl_array_bytes(&follower->edits);
}

static bool read_grid(GridFollower *follower) {
    const ProwlGrid *grid = follower->grid;
    uint8_t *built = follower->built = (uint8_t *)prowl_allocate(2, cell_count(grid));
    if (!built) return false;
    follower->costs[0] = 1;
    for (ProwlGridCell cell = {0, 0}; cell.row < grid->lattice.height; cell.row++) {
        for (cell.column = 0; cell.column < grid->lattice.width; cell.column++) {
            int code = code_of_cell(follower, cell);
            if (code < 0) return false;
            *built++ = (uint8_t)code;
        }
    }
    follower->applied = (uint8_t *)memcpy(built, follower->built, cell_count(grid));
    follower->revision = grid->revision;
    follower->cost_revision = grid->costs.revision;
    return true;
}

ProwlStatus prowl_zone_follow_grid(ProwlGrid *grid, double radius, ProwlZone **zone, ProwlError *error) {
    *zone = NULL;
    GridFollower *follower = (GridFollower *)prowl_allocate_zeroed(1, sizeof *follower);
    if (!follower) return prowl_out_of_memory(error);
    follower->grid = prowl_grid_retain(grid);
    ProwlStatus status = read_grid(follower) ? PROWL_OK : prowl_out_of_memory(error);
    ProwlPlan plan = {.kinds = follower->names, .radius = radius};
    if (status == PROWL_OK)
        status = prowl_build_grid_zone(grid, plan.kinds.count > 0 ? follower->built : NULL, &plan, zone, error);
    plan.kinds.count = 0; // the names are the follower's
    prowl_plan_free(&plan);
    // It is sure to change, so it pays for that while the game is loading.
    if (status == PROWL_OK && !prowl_zone_make_ground(*zone)) status = prowl_out_of_memory(error);
    if (status != PROWL_OK) {
        prowl_zone_release(*zone);
        *zone = NULL;
        release(follower);
        return status;
    }
    (*zone)->source = (ProwlAttachment){follower, release, bytes};
    (*zone)->catch_up = catch_up;
    return PROWL_OK;
}

const ProwlGrid *prowl_followed_grid(const ProwlZone *zone) {
    return zone->catch_up == catch_up ? ((const GridFollower *)zone->source.data)->grid : NULL;
}
