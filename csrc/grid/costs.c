#include "grid/costs.h"

#include "base/invariant.h"
#include "base/memory.h"

#include <math.h>

enum { SIDE = PROWL_COST_PAGE_SIDE };

void prowl_costs_free(ProwlGridCosts *costs) {
    for (int32_t page = 0; page < costs->page_count; page++) prowl_free(costs->pages[page]);
    prowl_free((void *)costs->pages);
    prowl_free(costs->cheapest);
    *costs = (ProwlGridCosts){0};
}

size_t prowl_costs_bytes(const ProwlGridCosts *costs) {
    return (size_t)costs->page_count * (sizeof(double *) + 2 * sizeof(ProwlCheapest)) +
           (size_t)costs->pages_in_use * PROWL_COST_PAGE_CELLS * sizeof(double);
}

static ProwlCheapest cheaper(ProwlCheapest a, ProwlCheapest b) {
    if (a.cost == b.cost) return (ProwlCheapest){a.cost, a.cells + b.cells};
    return a.cost < b.cost ? a : b;
}

// How many of a page's columns, or rows, lie in the grid.
static int32_t span(int32_t page, int32_t side) { return side - page * SIDE < SIDE ? side - page * SIDE : SIDE; }

static bool create_table(ProwlGridCosts *costs, const ProwlGridLattice *lattice) {
    int32_t across = (lattice->width + SIDE - 1) / SIDE;
    int32_t count = across * ((lattice->height + SIDE - 1) / SIDE);
    double **pages = (double **)prowl_allocate_zeroed((size_t)count, sizeof *pages);
    ProwlCheapest *tree = (ProwlCheapest *)prowl_allocate_zeroed(2 * (size_t)count, sizeof *tree);
    if (!pages || !tree) {
        prowl_free((void *)pages);
        prowl_free(tree);
        return false;
    }
    for (int32_t page = 0; page < count; page++) {
        tree[count + page] =
            (ProwlCheapest){1, span(page % across, lattice->width) * span(page / across, lattice->height)};
    }
    for (int32_t node = count - 1; node > 0; node--) tree[node] = cheaper(tree[2 * node], tree[2 * node + 1]);
    *costs = (ProwlGridCosts){.pages = pages, .pages_across = across, .page_count = count, .cheapest = tree};
    return true;
}

static bool create_page(ProwlGridCosts *costs, const ProwlGridLattice *lattice, int32_t page) {
    double *cells = (double *)prowl_allocate(PROWL_COST_PAGE_CELLS, sizeof *cells);
    if (!cells) return false;
    int32_t columns = span(page % costs->pages_across, lattice->width);
    int32_t rows = span(page / costs->pages_across, lattice->height);
    for (int i = 0; i < PROWL_COST_PAGE_CELLS; i++) cells[i] = i % SIDE < columns && i / SIDE < rows ? 1 : INFINITY;
    costs->pages[page] = cells;
    costs->pages_in_use++;
    return true;
}

static void note_change(ProwlGridCosts *costs, int32_t page, double before, double after) {
    ProwlCheapest *tree = costs->cheapest;
    int32_t node = costs->page_count + page;
    if (before > tree[node].cost && after > tree[node].cost) return;
    tree[node].cells -= before == tree[node].cost;
    tree[node] = cheaper(tree[node], (ProwlCheapest){after, 1});
    if (tree[node].cells == 0) {
        tree[node].cost = INFINITY;
        for (int i = 0; i < PROWL_COST_PAGE_CELLS; i++) {
            tree[node] = cheaper(tree[node], (ProwlCheapest){costs->pages[page][i], 1});
        }
    }
    for (node /= 2; node > 0; node /= 2) tree[node] = cheaper(tree[2 * node], tree[2 * node + 1]);
}

bool prowl_costs_set(ProwlGridCosts *costs, const ProwlGridLattice *lattice, ProwlGridCell cell, double cost) {
    PROWL_ASSERT(prowl_grid_lattice_holds(lattice, cell) && cost > 0);
    double before = prowl_costs_get(costs, cell.column, cell.row);
    if (cost == before) return true;
    if (!costs->pages && !create_table(costs, lattice)) return false;
    int32_t page = cell.row / SIDE * costs->pages_across + cell.column / SIDE;
    if (!costs->pages[page] && !create_page(costs, lattice, page)) return false;
    costs->pages[page][cell.row % SIDE * SIDE + cell.column % SIDE] = cost;
    note_change(costs, page, before, cost);
    PROWL_ASSERT(prowl_costs_lowest(costs) <= cost);
    costs->revision++;
    return true;
}
