#include "grid/view.h"

#include "base/vector.h"

// One word of the view, from the grid as it is now.
static uint64_t blocked_word(const ProwlGridView *view, int32_t row, int32_t word) {
    if (row + view->size > view->rows.lines) return UINT64_MAX;
    uint64_t low = 0;
    uint64_t high = 0;
    for (int32_t covered = row; covered < row + view->size; covered++) {
        low |= prowl_grid_blocked_row(view->grid, covered)[word];
        high |= prowl_grid_blocked_row(view->grid, covered)[word + 1];
    }
    uint64_t blocked = low;
    for (int32_t shift = 1; shift < view->size; shift++) blocked |= low >> shift | high << (64 - shift);
    return blocked;
}

static void forget_regions(ProwlGridView *view, int which) {
    prowl_regions_destroy(view->regions[which]);
    view->regions[which] = NULL;
}

static void read_all(ProwlGridView *view) {
    for (int32_t row = 0; row < view->rows.lines; row++) {
        uint64_t *words = prowl_plane_line(&view->rows, row);
        for (int32_t word = 0; word * 64 < view->rows.length; word++) words[word] = blocked_word(view, row, word);
    }
    prowl_plane_transpose(&view->columns, &view->rows);
    forget_regions(view, 0);
    forget_regions(view, 1);
    view->revision = view->grid->revision;
}

bool prowl_view_create(ProwlGridView *view, const ProwlGrid *grid, int32_t size) {
    *view = (ProwlGridView){.grid = grid, .size = size};
    if (!prowl_plane_create(&view->rows, grid->lattice.width, grid->lattice.height) ||
        !prowl_plane_create(&view->columns, grid->lattice.height, grid->lattice.width)) {
        prowl_view_free(view);
        return false;
    }
    read_all(view);
    return true;
}

void prowl_view_free(ProwlGridView *view) {
    prowl_plane_free(&view->rows);
    prowl_plane_free(&view->columns);
    forget_regions(view, 0);
    forget_regions(view, 1);
    *view = (ProwlGridView){0};
}

size_t prowl_view_bytes(const ProwlGridView *view) {
    return prowl_plane_bytes(&view->rows) + prowl_plane_bytes(&view->columns) + prowl_regions_bytes(view->regions[0]) +
           prowl_regions_bytes(view->regions[1]);
}

static void read_word(ProwlGridView *view, int32_t row, int32_t word) {
    uint64_t *stored = &prowl_plane_line(&view->rows, row)[word];
    uint64_t blocked = blocked_word(view, row, word);
    for (uint64_t changed = *stored ^ blocked; changed; changed &= changed - 1) {
        ProwlGridCell cell = {word * 64 + __builtin_ctzll(changed), row};
        prowl_plane_put(&view->columns, row, cell.column, blocked >> cell.column % 64 & 1);
        for (int which = 0; which < 2; which++) {
            if (view->regions[which] && !prowl_regions_flip(view->regions[which], cell)) forget_regions(view, which);
        }
    }
    *stored = blocked;
}

void prowl_view_catch_up(ProwlGridView *view) {
    if (!prowl_grid_logs_since(view->grid, view->revision)) read_all(view);
    for (; view->revision < view->grid->revision; view->revision++) {
        ProwlGridCell cell = prowl_grid_edit(view->grid, view->revision);
        int32_t first_word = cell.column < view->size ? 0 : (cell.column - view->size + 1) / 64;
        for (int32_t row = cell.row; row >= 0 && row > cell.row - view->size; row--) {
            for (int32_t word = first_word; word <= cell.column / 64; word++) read_word(view, row, word);
        }
    }
}

// A diagonal step that needs one open corner connects nothing that two straight steps do not.
ProwlRegions *prowl_view_regions(ProwlGridView *view, ProwlDiagonal rule) {
    bool has_diagonals = rule >= PROWL_DIAGONAL_ALWAYS;
    unsigned moves = has_diagonals ? prowl_legal_moves(PROWL_ALL_MOVES, rule) : (unsigned)PROWL_STRAIGHT_MOVES;
    if (!view->regions[has_diagonals]) view->regions[has_diagonals] = prowl_regions_create(&view->rows, moves);
    return view->regions[has_diagonals];
}

ProwlGridCell prowl_unit_cell(const ProwlGridLattice *lattice, int32_t size, ProwlVector world, ProwlVector *place) {
    *place = prowl_subtract(prowl_place_on_lattice(lattice, world), (ProwlVector){(size - 1) / 2.0, (size - 1) / 2.0});
    return prowl_cell_holding(lattice, place);
}

ProwlVector prowl_unit_centre(const ProwlGridLattice *lattice, int32_t size, ProwlGridCell cell) {
    return prowl_place_in_world(lattice, (ProwlVector){cell.column + size / 2.0, cell.row + size / 2.0});
}

typedef struct {
    const ProwlGridView *view;
    double ceiling;
} WalkedLine;

static bool is_barred(const void *context, ProwlGridCell cell) {
    const WalkedLine *line = (const WalkedLine *)context;
    return !prowl_view_is_open(line->view, cell) || prowl_view_cost(line->view, cell) > line->ceiling;
}

// Rounds down a coordinate that is above -1.
static int32_t index_at(double coordinate) { return (int32_t)(coordinate + 1) - 1; }

bool prowl_view_line_is_clear(const ProwlGridView *view, ProwlVector from, ProwlVector to, double ceiling) {
    if (prowl_is_hexagonal(&view->grid->lattice)) {
        WalkedLine line = {view, ceiling};
        return prowl_segment_passes(&view->grid->lattice, from, to, is_barred, NULL, &line);
    }
    double reach = view->size == 1 ? PROWL_HAIR : 0.5 - PROWL_HAIR;
    ProwlVector low = from.y <= to.y ? from : to;
    ProwlVector high = from.y <= to.y ? to : from;
    bool is_level = high.y - low.y < PROWL_HAIR;
    double slope = is_level ? 0 : (high.x - low.x) / (high.y - low.y);
    for (int32_t row = index_at(low.y - reach); row <= index_at(high.y + reach); row++) {
        double enters = low.x + slope * (prowl_clamp(row - reach, low.y, high.y) - low.y);
        double leaves = is_level ? high.x : low.x + slope * (prowl_clamp(row + 1 + reach, low.y, high.y) - low.y);
        int32_t first = index_at(prowl_min(enters, leaves) - reach);
        int32_t last = index_at(prowl_max(enters, leaves) + reach);
        if (prowl_plane_any(&view->rows, row, first, last)) return false;
        for (int32_t column = first; ceiling < INFINITY && column <= last; column++) {
            if (prowl_view_cost(view, (ProwlGridCell){column, row}) > ceiling) return false;
        }
    }
    return true;
}
