#include "grid/tile.h"

#include "base/memory.h"
#include "grid/moves.h"

enum { SIDE = PROWL_TILE_SIDE, MOST_RUNS = SIDE * SIDE / 2 };

// A union-find over the runs, in which a run's parent never comes after it.
typedef struct {
    uint32_t cells[MOST_RUNS];
    uint16_t parents[MOST_RUNS];
    int count;
} Runs;

static int root_of(Runs *runs, int run) {
    while (runs->parents[run] != run) run = runs->parents[run] = runs->parents[runs->parents[run]];
    return run;
}

static void join(Runs *runs, int a, int b) {
    a = root_of(runs, a);
    b = root_of(runs, b);
    runs->parents[a > b ? a : b] = (uint16_t)(a > b ? b : a);
}

// `above` is the first run of the row before.
static void add_row(Runs *runs, uint32_t open, int above, unsigned moves) {
    int first = runs->count;
    while (open) {
        uint32_t rest = open & (open + (open & (0U - open)));
        uint32_t cells = open ^ rest;
        uint32_t touched =
            cells | (moves == PROWL_ALL_MOVES ? cells << 1 : 0) | (moves != PROWL_STRAIGHT_MOVES ? cells >> 1 : 0);
        int run = runs->count++;
        runs->cells[run] = cells;
        runs->parents[run] = (uint16_t)run;
        while (above < first && !(runs->cells[above] & touched) && runs->cells[above] < touched) above++;
        for (int other = above; other < first && runs->cells[other] & touched; other++) join(runs, run, other);
        open = rest;
    }
}

bool prowl_tile_label(ProwlTile *tile, unsigned moves) {
    Runs runs;
    runs.count = 0;
    for (int row = 0; row < SIDE; row++) {
        tile->west_edge |= (tile->open[row] & 1) << row;
        tile->east_edge |= tile->open[row] >> (SIDE - 1) << row;
        // A row like the one before has the same pieces, and shares its runs.
        bool repeats = row > 0 && tile->open[row] == tile->open[row - 1];
        int above = row > 0 ? tile->first_run[row - 1] : 0;
        tile->first_run[row] = (uint16_t)(repeats ? above : runs.count);
        if (!repeats) add_row(&runs, tile->open[row], above, moves);
    }
    uint16_t *labels = runs.parents;
    for (int run = 0; run < runs.count; run++) {
        labels[run] = labels[run] == run ? (uint16_t)tile->component_count++ : labels[labels[run]];
    }
    if (tile->component_count <= 1) return true;
    size_t label_bytes = (size_t)runs.count * sizeof *labels;
    tile->pieces =
        (ProwlTilePiece *)prowl_allocate_zeroed(1, (size_t)tile->component_count * sizeof *tile->pieces + label_bytes);
    if (!tile->pieces) return false;
    tile->run_pieces = (uint16_t *)memcpy(tile->pieces + tile->component_count, labels, label_bytes);
    return true;
}

void prowl_tile_free(ProwlTile *tile) { prowl_free(tile->pieces); }

size_t prowl_tile_bytes(const ProwlTile *tile) {
    if (!tile->pieces) return 0;
    int runs = tile->first_run[SIDE - 1] + __builtin_popcount(prowl_run_starts(tile->open[SIDE - 1]));
    return (size_t)tile->component_count * sizeof *tile->pieces + (size_t)runs * sizeof *tile->run_pieces;
}
