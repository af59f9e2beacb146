#include "grid/astar.h"

#include "base/vector.h"

#include <stdlib.h>

enum { SIDE = 32, PAGE_CELLS = SIDE * SIDE };
// One step raises F by less than this, where costs are even.
enum { SPREAD = 3 };
// A cell's state is one of these, with the move that reached it.
enum { MOVE_BITS = 15, OPEN = 16, CLOSED = 32 };
// A rank holds, from the top: how far the cell strays from the straight line, how far it is from the goal, the cell.
enum {
    INDEX_BITS = 14,
    INDEX_MASK = (1 << INDEX_BITS) - 1,
    REMAINING_AT = 2 * INDEX_BITS,
    STRAY_AT = REMAINING_AT + 15
};
_Static_assert(PROWL_GRID_MAX_SIDE <= 1 << INDEX_BITS, "a rank must hold any cell");

struct ProwlAstarPage {
    int32_t slot; // in the table
    uint8_t states[PAGE_CELLS];
    double g[PAGE_CELLS];
    int32_t orders[]; // only where the search keeps them
};

static size_t page_bytes(const ProwlAstar *search) {
    return sizeof(ProwlAstarPage) + (search->keeps_order ? PAGE_CELLS * sizeof(int32_t) : 0);
}

void prowl_astar_free(ProwlAstar *search) {
    for (int32_t i = 0; i < search->pages.count; i++) prowl_free(search->pages.items[i]);
    prowl_array_free(&search->pages);
    prowl_queue_free(&search->open);
    prowl_free((void *)search->table);
    *search = (ProwlAstar){0};
}

size_t prowl_astar_bytes(const ProwlAstar *search) {
    size_t pointers = (size_t)search->pages_across * (size_t)search->pages_down + (size_t)search->pages.capacity;
    return pointers * sizeof(void *) + (size_t)search->pages.count * page_bytes(search) +
           prowl_queue_bytes(&search->open);
}

bool prowl_astar_begin(ProwlAstar *search, const ProwlGridLattice *lattice, const ProwlAstarPlan *plan) {
    if (!search->table) {
        int32_t across = (lattice->width + SIDE - 1) / SIDE;
        int32_t down = (lattice->height + SIDE - 1) / SIDE;
        search->table = (ProwlAstarPage **)prowl_allocate_zeroed((size_t)across * (size_t)down, sizeof(void *));
        if (!search->table) return false;
        search->pages_across = across;
        search->pages_down = down;
    }
    for (int32_t i = 0; i < search->pages_in_use; i++) search->table[search->pages.items[i]->slot] = NULL;
    search->pages_in_use = search->expanded = 0;
    prowl_queue_reset(&search->open, SPREAD * plan->lowest_cost);
    search->least_h = INFINITY;
    search->plan = *plan;
    // Straying is counted in sixteenths of a cell.
    search->stray_scale = 16 / prowl_max(1, prowl_open_distance(plan->start, plan->goal, PROWL_DIAGONAL_ALWAYS));
    return true;
}

static inline int32_t slot_of(const ProwlAstar *search, ProwlGridCell cell) {
    return (int32_t)((uint32_t)cell.row / SIDE) * search->pages_across + (int32_t)((uint32_t)cell.column / SIDE);
}

static inline uint32_t place_in_page(ProwlGridCell cell) {
    return (uint32_t)cell.row % SIDE * SIDE + (uint32_t)cell.column % SIDE;
}

static ProwlAstarPage *add_page(ProwlAstar *search, int32_t slot) {
    if (search->pages_in_use == search->pages.count) {
        ProwlAstarPage *made = (ProwlAstarPage *)prowl_allocate(1, page_bytes(search));
        // NOLINTNEXTLINE(bugprone-sizeof-expression): an array of pointers
        if (!made || !prowl_array_push(&search->pages, made)) {
            prowl_free(made);
            return NULL;
        }
    }
    ProwlAstarPage *page = search->pages.items[search->pages_in_use++];
    page->slot = slot;
    memset(page->states, 0, sizeof page->states);
    memset(page->g, 0x7f, sizeof page->g); // about 1e306, above any cost
    return search->table[slot] = page;
}

static inline double estimate(const ProwlAstarPlan *plan, ProwlGridCell cell) {
    return plan->has_goal ? plan->lowest_cost * prowl_open_distance(cell, plan->goal, plan->rule) : 0;
}

// Among cells of equal F, those nearest the line from start to goal come first, which makes paths look straight.
static inline uint64_t rank_of(const ProwlAstar *search, ProwlGridCell cell) {
    const ProwlAstarPlan *plan = &search->plan;
    uint64_t rank = (uint64_t)cell.row << INDEX_BITS | (uint64_t)cell.column;
    if (!plan->has_goal) return rank;
    int32_t columns = cell.column - plan->goal.column;
    int32_t rows = cell.row - plan->goal.row;
    int32_t cross = columns * (plan->start.row - plan->goal.row) - rows * (plan->start.column - plan->goal.column);
    uint64_t stray = (uint64_t)(int32_t)(abs(cross) * search->stray_scale);
    return stray << STRAY_AT | (uint64_t)(abs(columns) + abs(rows)) << REMAINING_AT | rank;
}

static inline bool offer(ProwlAstar *search, ProwlGridCell cell, double g, int move) {
    int32_t slot = slot_of(search, cell);
    ProwlAstarPage *page = search->table[slot] ? search->table[slot] : add_page(search, slot);
    if (!page) return false;
    uint32_t place = place_in_page(cell);
    if (page->g[place] <= g || page->states[place] & CLOSED) return true;
    page->states[place] = (uint8_t)(OPEN | move);
    page->g[place] = g;
    return prowl_queue_push(&search->open, g + estimate(&search->plan, cell), rank_of(search, cell));
}

bool prowl_astar_add_source(ProwlAstar *search, ProwlGridCell cell, double g) {
    PROWL_ASSERT(g >= 0);
    return offer(search, cell, g, PROWL_NO_MOVE);
}

// The moves that cannot better a neighbour's G if they cost at least `cost`, found without a branch to mispredict.
// On a page's rim it gives none.
static inline unsigned settled_neighbours(const ProwlAstarPage *page, ProwlGridCell cell, double g, double cost,
                                          double diagonal_length) {
    if ((uint32_t)(cell.column - 1) % SIDE >= SIDE - 2 || (uint32_t)(cell.row - 1) % SIDE >= SIDE - 2) return 0;
    const double *known = &page->g[place_in_page(cell)];
    double straight = g + cost;
    double diagonal = g + cost * diagonal_length;
    return (unsigned)((known[1] <= straight) | (known[SIDE] <= straight) << 1 | (known[-1] <= straight) << 2 |
                      (known[-SIDE] <= straight) << 3 | (known[SIDE + 1] <= diagonal) << 4 |
                      (known[SIDE - 1] <= diagonal) << 5 | (known[-SIDE - 1] <= diagonal) << 6 |
                      (known[-SIDE + 1] <= diagonal) << 7);
}

static inline bool expand(ProwlAstar *search, const ProwlGridView *view, const ProwlAstarPage *page, ProwlGridCell cell,
                          bool costs_vary) {
    const ProwlAstarPlan *plan = &search->plan;
    double g = page->g[place_in_page(cell)];
    double cost = costs_vary && !plan->has_goal ? prowl_view_cost(view, cell) : plan->lowest_cost;
    unsigned moves = prowl_legal_moves(prowl_open_neighbours(&view->rows, cell), plan->rule);
    moves &= ~settled_neighbours(page, cell, g, costs_vary && plan->has_goal ? plan->lowest_cost : cost,
                                 prowl_diagonal_length(plan->rule));
    for (; moves; moves &= moves - 1) {
        int move = __builtin_ctz(moves);
        ProwlGridCell next = prowl_moved(cell, move, 1);
        if (costs_vary && plan->has_goal) cost = prowl_view_cost(view, next);
        double next_g = g + cost * prowl_move_length(move, plan->rule);
        if (next_g <= plan->limit && !offer(search, next, next_g, move)) return false;
    }
    return true;
}

ProwlRunOutcome prowl_astar_run(ProwlAstar *search, const ProwlGridView *view, ProwlGridCell target, int64_t *budget) {
    PROWL_ASSERT(view->revision == view->grid->revision);
    bool costs_vary = prowl_grid_costs_vary(view->grid);
    while (search->open.count > 0) {
        uint64_t rank = 0;
        if (!prowl_queue_peek(&search->open, &rank)) return PROWL_RUN_NO_MEMORY;
        ProwlGridCell cell = {(int32_t)(rank & INDEX_MASK), (int32_t)(rank >> INDEX_BITS & INDEX_MASK)};
        ProwlAstarPage *page = search->table[slot_of(search, cell)];
        uint32_t place = place_in_page(cell);
        bool is_stale = page->states[place] & CLOSED;
        if (!is_stale && *budget <= 0) return PROWL_RUN_PAUSED;
        prowl_queue_drop(&search->open);
        if (is_stale) continue;
        page->states[place] ^= OPEN | CLOSED;
        search->expanded++;
        --*budget;
        if (search->keeps_order) {
            page->orders[place] = search->expanded;
            search->least_h = prowl_min(search->least_h, estimate(&search->plan, cell));
        }
        bool is_target = prowl_same_cell(cell, target);
        if (is_target && search->plan.has_goal) return PROWL_RUN_REACHED;
        if (!expand(search, view, page, cell, costs_vary)) return PROWL_RUN_NO_MEMORY;
        if (is_target) return PROWL_RUN_REACHED;
    }
    return PROWL_RUN_EXHAUSTED;
}

// NULL where the search has not been.
static const ProwlAstarPage *find_page(const ProwlAstar *search, ProwlGridCell cell) {
    if (cell.column < 0 || cell.row < 0) return NULL;
    if (cell.column >= search->pages_across * SIDE || cell.row >= search->pages_down * SIDE) return NULL;
    return search->table[slot_of(search, cell)];
}

ProwlNodeReport prowl_astar_cell(const ProwlAstar *search, ProwlGridCell cell) {
    const ProwlAstarPage *page = find_page(search, cell);
    uint32_t place = place_in_page(cell);
    if (!page || !page->states[place]) return (ProwlNodeReport){PROWL_NODE_UNSEEN};
    bool is_closed = page->states[place] & CLOSED;
    return (ProwlNodeReport){is_closed ? PROWL_NODE_CLOSED : PROWL_NODE_OPEN, page->g[place],
                             estimate(&search->plan, cell), is_closed && search->keeps_order ? page->orders[place] : 0};
}

ProwlGridCell prowl_astar_parent(const ProwlAstar *search, ProwlGridCell cell) {
    PROWL_ASSERT(prowl_astar_cell(search, cell).state != PROWL_NODE_UNSEEN);
    return prowl_moved(cell, search->table[slot_of(search, cell)]->states[place_in_page(cell)] & MOVE_BITS, -1);
}

bool prowl_astar_route(const ProwlAstar *search, ProwlGridCells *route) {
    PROWL_ASSERT(prowl_astar_cell(search, search->plan.goal).state == PROWL_NODE_CLOSED);
    int32_t count = 1;
    ProwlGridCell cell = search->plan.goal;
    for (; !prowl_same_cell(cell, search->plan.start); count++) cell = prowl_astar_parent(search, cell);
    if (!prowl_array_resize(route, count)) return false;
    for (cell = search->plan.goal; count > 0; cell = prowl_astar_parent(search, cell)) route->items[--count] = cell;
    return true;
}

bool prowl_astar_is_disturbed(const ProwlAstar *search, const ProwlGrid *grid, int32_t size, uint64_t revision) {
    if (!prowl_grid_logs_since(grid, revision)) return true;
    for (; revision < grid->revision; revision++) {
        ProwlGridCell edited = prowl_grid_edit(grid, revision);
        for (ProwlGridCell cell = {0, edited.row - size}; cell.row <= edited.row + 1; cell.row++) {
            for (cell.column = edited.column - size; cell.column <= edited.column + 1; cell.column++) {
                const ProwlAstarPage *page = find_page(search, cell);
                if (page && page->states[place_in_page(cell)]) return true;
            }
        }
    }
    return false;
}

bool prowl_astar_each_closed(const ProwlAstar *search, bool (*visit)(void *context, ProwlGridCell cell, double g),
                             void *context) {
    for (int32_t i = 0; i < search->pages_in_use; i++) {
        const ProwlAstarPage *page = search->pages.items[i];
        ProwlGridCell corner = {page->slot % search->pages_across * SIDE, page->slot / search->pages_across * SIDE};
        for (int place = 0; place < PAGE_CELLS; place++) {
            ProwlGridCell cell = {corner.column + place % SIDE, corner.row + place / SIDE};
            if (page->states[place] & CLOSED && !visit(context, cell, page->g[place])) return false;
        }
    }
    return true;
}
