#include "grid/regions.h"

#include "base/vector.h"
#include "grid/lattice.h"
#include "grid/moves.h"
#include "grid/tile.h"

// Each side has at most SIDE / 2 runs of crossings straight over, and as many slanting either way.
enum { SIDE = PROWL_TILE_SIDE, LAST = SIDE - 1, MOST_CROSSINGS = 4 * 3 * SIDE / 2 + 4, SPARE_NUMBERS = 4096 };

typedef struct {
    int32_t tile, piece;
} Place;

// A step from a piece of one tile into a neighbouring tile.
typedef struct {
    int32_t piece;
    Place to;
} Crossing;

typedef struct {
    PROWL_ARRAY(Place) places;
    int32_t next;
    uint32_t mark;
} RegionWalk;

struct ProwlRegions {
    ProwlTile *tiles;
    int32_t across, down;
    unsigned moves;
    ProwlIndices parents; // a union-find over region numbers
    int32_t most_numbers;
    size_t tile_bytes;
    RegionWalk walks[2];
    uint32_t last_mark;
};

static int32_t merge(ProwlRegions *regions, int32_t a, int32_t b) {
    a = prowl_find_root(regions->parents.items, a);
    b = prowl_find_root(regions->parents.items, b);
    return regions->parents.items[a > b ? a : b] = a > b ? b : a;
}

// -1 when memory runs out.
static int32_t new_region(ProwlRegions *regions) {
    int32_t region = regions->parents.count;
    return prowl_array_push(&regions->parents, region) ? region : -1;
}

static ProwlTilePiece *piece_of(ProwlRegions *regions, Place place) {
    return prowl_tile_piece(&regions->tiles[place.tile], place.piece);
}

static int32_t region_of(ProwlRegions *regions, Place place) {
    return prowl_find_root(regions->parents.items, piece_of(regions, place)->region);
}

// False for a cell that is blocked or outside.
static bool find_place(const ProwlRegions *regions, ProwlGridCell cell, Place *place) {
    if (cell.column < 0 || cell.row < 0 || cell.column >= regions->across * SIDE || cell.row >= regions->down * SIDE) {
        return false;
    }
    place->tile = cell.row / SIDE * regions->across + cell.column / SIDE;
    const ProwlTile *tile = &regions->tiles[place->tile];
    if (!(tile->open[cell.row % SIDE] >> cell.column % SIDE & 1)) return false;
    place->piece = prowl_tile_piece_at(tile, cell.column % SIDE, cell.row % SIDE);
    return true;
}

int32_t prowl_region_at(ProwlRegions *regions, ProwlGridCell cell) {
    Place place;
    return find_place(regions, cell, &place) ? region_of(regions, place) : -1;
}

static uint32_t edge_cells(const ProwlTile *tile, int side) {
    if (side == PROWL_EAST || side == PROWL_WEST) return side == PROWL_EAST ? tile->east_edge : tile->west_edge;
    return tile->open[side == PROWL_SOUTH ? LAST : 0];
}

static int32_t edge_piece(const ProwlTile *tile, int side, int along) {
    int across = side == PROWL_EAST || side == PROWL_SOUTH ? LAST : 0;
    return side % 2 == 0 ? prowl_tile_piece_at(tile, across, along) : prowl_tile_piece_at(tile, along, across);
}

// Lists the ways out of a tile by the given moves, and gives their number.
static int list_crossings(const ProwlRegions *regions, int32_t index, unsigned moves, Crossing *crossings) {
    const ProwlTile *tile = &regions->tiles[index];
    ProwlGridCell position = {index % regions->across, index / regions->across};
    int count = 0;
    for (int move = 0; move < PROWL_NO_MOVE; move++) {
        ProwlGridCell beside = prowl_moved(position, move, 1);
        if (!((moves & regions->moves) >> move & 1) || beside.column < 0 || beside.row < 0) continue;
        if (beside.column >= regions->across || beside.row >= regions->down) continue;
        int32_t other_index = beside.row * regions->across + beside.column;
        const ProwlTile *other = &regions->tiles[other_index];
        if (move >= PROWL_FIRST_DIAGONAL) {
            int column = PROWL_MOVE_COLUMNS[move] > 0 ? LAST : 0;
            int row = PROWL_MOVE_ROWS[move] > 0 ? LAST : 0;
            if (!(tile->open[row] >> column & other->open[LAST - row] >> (LAST - column) & 1)) continue;
            Place to = {other_index, prowl_tile_piece_at(other, LAST - column, LAST - row)};
            crossings[count++] = (Crossing){prowl_tile_piece_at(tile, column, row), to};
            continue;
        }
        uint32_t facing = edge_cells(other, move ^ 2);
        // The diagonals that slant back along the edge, and forward along it.
        static const int BACK[] = {7, 5, 6, 6}, FORWARD[] = {4, 4, 5, 7};
        for (int shift = -(int)(regions->moves >> BACK[move] & 1); shift <= (int)(regions->moves >> FORWARD[move] & 1);
             shift++) {
            uint32_t both = edge_cells(tile, move) & (shift < 0 ? facing << 1 : facing >> shift);
            for (uint32_t starts = prowl_run_starts(both); starts; starts &= starts - 1) {
                int along = __builtin_ctz(starts);
                Place to = {other_index, edge_piece(other, move ^ 2, along + shift)};
                crossings[count++] = (Crossing){edge_piece(tile, move, along), to};
            }
        }
    }
    return count;
}

// Adds the next tile in reading order, and joins it to those before.
static bool add_tile(ProwlRegions *regions, const ProwlBitPlane *blocked, int32_t index) {
    enum { BACKWARD = 1 << PROWL_WEST | 1 << PROWL_NORTH | 3 << (PROWL_FIRST_DIAGONAL + PROWL_WEST) };
    ProwlTile *tile = &regions->tiles[index];
    int32_t top = index / regions->across * SIDE;
    for (int row = 0; row < SIDE && top + row < blocked->lines; row++) {
        const uint64_t *line = prowl_plane_line(blocked, top + row);
        tile->open[row] = ~(uint32_t)prowl_line_load(line, index % regions->across * (SIDE / 8));
    }
    if (!prowl_tile_label(tile, regions->moves)) return false;
    regions->tile_bytes += prowl_tile_bytes(tile);
    for (int32_t piece = 0; piece < tile->component_count; piece++) {
        prowl_tile_piece(tile, piece)->region = new_region(regions);
        if (prowl_tile_piece(tile, piece)->region < 0) return false;
    }
    Crossing crossings[MOST_CROSSINGS];
    int count = list_crossings(regions, index, BACKWARD, crossings);
    for (int i = 0; i < count; i++) {
        merge(regions, prowl_tile_piece(tile, crossings[i].piece)->region, piece_of(regions, crossings[i].to)->region);
    }
    return true;
}

ProwlRegions *prowl_regions_create(const ProwlBitPlane *blocked, unsigned moves) {
    ProwlRegions *regions = (ProwlRegions *)prowl_allocate_zeroed(1, sizeof *regions);
    if (!regions) return NULL;
    regions->moves = moves;
    regions->across = (blocked->length + LAST) / SIDE;
    regions->down = (blocked->lines + LAST) / SIDE;
    int32_t count = regions->across * regions->down;
    regions->tiles = (ProwlTile *)prowl_allocate_zeroed((size_t)count, sizeof *regions->tiles);
    bool built = regions->tiles != NULL;
    for (int32_t index = 0; built && index < count; index++) built = add_tile(regions, blocked, index);
    regions->most_numbers = regions->parents.count + 16 * count + SPARE_NUMBERS;
    if (built) return regions;
    prowl_regions_destroy(regions);
    return NULL;
}

void prowl_regions_destroy(ProwlRegions *regions) {
    if (!regions) return;
    for (int32_t i = 0; regions->tiles && i < regions->across * regions->down; i++) prowl_tile_free(&regions->tiles[i]);
    prowl_free(regions->tiles);
    prowl_array_free(&regions->parents);
    prowl_array_free(&regions->walks[0].places);
    prowl_array_free(&regions->walks[1].places);
    prowl_free(regions);
}

size_t prowl_regions_bytes(const ProwlRegions *regions) {
    if (!regions) return 0;
    return sizeof *regions + (size_t)regions->across * (size_t)regions->down * sizeof(ProwlTile) + regions->tile_bytes +
           prowl_array_bytes(&regions->parents) + prowl_array_bytes(&regions->walks[0].places) +
           prowl_array_bytes(&regions->walks[1].places);
}

// Flips the cell in its tile. Each new piece keeps the region that its cells had; the cell itself has `region`.
static bool relabel(ProwlRegions *regions, ProwlGridCell cell, int32_t region) {
    ProwlTile *old = &regions->tiles[cell.row / SIDE * regions->across + cell.column / SIDE];
    ProwlTile tile = {0};
    memcpy(tile.open, old->open, sizeof tile.open);
    tile.open[cell.row % SIDE] ^= 1U << cell.column % SIDE;
    if (!prowl_tile_label(&tile, regions->moves)) return false;
    int32_t found = 0; // pieces are numbered in reading order
    for (int row = 0; row < SIDE && found < tile.component_count; row++) {
        int run = tile.first_run[row];
        for (uint32_t starts = prowl_run_starts(tile.open[row]); starts; starts &= starts - 1, run++) {
            if ((tile.pieces ? tile.run_pieces[run] : 0) != found) continue;
            int column = __builtin_ctz(starts);
            bool was_open = old->open[row] >> column & 1;
            prowl_tile_piece(&tile, found++)->region =
                was_open ? prowl_tile_piece(old, prowl_tile_piece_at(old, column, row))->region : region;
        }
    }
    regions->tile_bytes += prowl_tile_bytes(&tile) - prowl_tile_bytes(old);
    prowl_tile_free(old);
    *old = tile;
    return true;
}

typedef enum { WALKING, MET, SHUT_IN, NO_MEMORY } Outcome;

static Outcome visit(ProwlRegions *regions, RegionWalk *walk, Place place) {
    ProwlTilePiece *piece = piece_of(regions, place);
    if (piece->mark == walk->mark) return WALKING;
    if (piece->mark == (walk->mark ^ 1)) return MET;
    piece->mark = walk->mark;
    return prowl_array_push(&walk->places, place) ? WALKING : NO_MEMORY;
}

static Outcome advance(ProwlRegions *regions, RegionWalk *walk) {
    if (walk->next == walk->places.count) return SHUT_IN;
    Place place = walk->places.items[walk->next++];
    Crossing crossings[MOST_CROSSINGS];
    int count = list_crossings(regions, place.tile, PROWL_ALL_MOVES, crossings);
    Outcome outcome = WALKING;
    for (int i = 0; i < count && outcome == WALKING; i++) {
        if (crossings[i].piece == place.piece) outcome = visit(regions, walk, crossings[i].to);
    }
    return outcome;
}

// If two places of one region are no longer connected, gives the smaller part a new region.
static bool part_if_apart(ProwlRegions *regions, Place a, Place b) {
    regions->last_mark += 2;
    Outcome outcome = WALKING;
    for (int side = 0; side < 2 && outcome == WALKING; side++) {
        RegionWalk *walk = &regions->walks[side];
        walk->places.count = walk->next = 0;
        walk->mark = regions->last_mark + (uint32_t)side;
        outcome = visit(regions, walk, side == 0 ? a : b);
    }
    int side = 1;
    while (outcome == WALKING) {
        side ^= 1;
        outcome = advance(regions, &regions->walks[side]);
    }
    if (outcome != SHUT_IN) return outcome == MET;
    const RegionWalk *walk = &regions->walks[side];
    int32_t region = new_region(regions);
    for (int32_t i = 0; i < walk->places.count; i++) piece_of(regions, walk->places.items[i])->region = region;
    return region >= 0;
}

static bool block(ProwlRegions *regions, ProwlGridCell cell) {
    int32_t region = prowl_region_at(regions, cell);
    if (!relabel(regions, cell, region)) return false;
    Place kept = {-1, 0}; // a neighbour that still has the old region
    for (unsigned moves = regions->moves; moves; moves &= moves - 1) {
        int move = __builtin_ctz(moves);
        Place place;
        if (!find_place(regions, prowl_moved(cell, move, 1), &place) || region_of(regions, place) != region) continue;
        if (kept.tile >= 0 && !part_if_apart(regions, kept, place)) return false;
        if (region_of(regions, place) == region) kept = place;
    }
    return true;
}

static bool clear(ProwlRegions *regions, ProwlGridCell cell) {
    int32_t region = -1;
    for (unsigned moves = regions->moves; moves; moves &= moves - 1) {
        int move = __builtin_ctz(moves);
        int32_t beside = prowl_region_at(regions, prowl_moved(cell, move, 1));
        if (beside >= 0) region = region < 0 ? beside : merge(regions, region, beside);
    }
    if (region < 0) region = new_region(regions);
    return region >= 0 && relabel(regions, cell, region);
}

bool prowl_regions_flip(ProwlRegions *regions, ProwlGridCell cell) {
    if (regions->parents.count > regions->most_numbers || regions->last_mark > INT32_MAX) return false;
    return prowl_region_at(regions, cell) >= 0 ? block(regions, cell) : clear(regions, cell);
}

typedef struct {
    ProwlGridCell start, goal, best;
    int32_t region;
    double skew; // of the lattice
    double best_squared;
} Nearest;

static double squared_apart(const Nearest *nearest, ProwlGridCell a, ProwlGridCell b) {
    return prowl_cells_squared_apart(nearest->skew, a, b);
}

// Whether a cell is farther from the goal than the best so far, whichever way the lattice is skewed.
static bool is_too_far(const Nearest *nearest, ProwlGridCell cell, double more) {
    return (1 - nearest->skew) * (prowl_cells_squared_apart(0, cell, nearest->goal) + more * more) >
           nearest->best_squared;
}

static int32_t clamp_index(int32_t index, int32_t low, int32_t high) {
    if (index < low) return low;
    return index > high ? high : index;
}

static ProwlGridCell nearest_in_box(ProwlGridCell cell, ProwlGridCell corner, int32_t width, int32_t height) {
    return (ProwlGridCell){clamp_index(cell.column, corner.column, corner.column + width - 1),
                           clamp_index(cell.row, corner.row, corner.row + height - 1)};
}

static void search_tile(ProwlRegions *regions, ProwlGridCell position, Nearest *nearest) {
    if (position.column < 0 || position.column >= regions->across) return;
    ProwlGridCell corner = {position.column * SIDE, position.row * SIDE};
    if (is_too_far(nearest, nearest_in_box(nearest->goal, corner, SIDE, SIDE), 0)) return;
    const ProwlTile *tile = &regions->tiles[position.row * regions->across + position.column];
    if (tile->component_count == 1 && prowl_find_root(regions->parents.items, tile->lone.region) != nearest->region)
        return;
    for (int row = 0; row < SIDE; row++) {
        ProwlGridCell level = nearest->goal; // nearest the goal in this row
        level.column = (int32_t)prowl_clamp(level.column + nearest->skew * (corner.row + row - (double)level.row), -1,
                                            2 * PROWL_GRID_MAX_SIDE);
        uint32_t ends = prowl_run_ends(tile->open[row]);
        for (uint32_t starts = prowl_run_starts(tile->open[row]); starts; starts &= starts - 1, ends &= ends - 1) {
            ProwlGridCell first = {corner.column + __builtin_ctz(starts), corner.row + row};
            ProwlGridCell cell = nearest_in_box(level, first, __builtin_ctz(ends) - __builtin_ctz(starts) + 1, 1);
            double squared = squared_apart(nearest, cell, nearest->goal);
            if (squared > nearest->best_squared || prowl_region_at(regions, cell) != nearest->region) continue;
            bool is_handier =
                squared_apart(nearest, cell, nearest->start) < squared_apart(nearest, nearest->best, nearest->start);
            if (squared < nearest->best_squared || is_handier) nearest->best = cell;
            nearest->best_squared = squared;
        }
    }
}

// Looks through rings of tiles round the goal, until a ring lies farther off than the best so far.
ProwlGridCell prowl_regions_nearest(ProwlRegions *regions, ProwlGridCell start, ProwlGridCell goal) {
    double skew = regions->moves == PROWL_HEXAGON_MOVES ? 0.5 : 0;
    Nearest nearest = {
        start, goal, start, prowl_region_at(regions, start), skew, prowl_cells_squared_apart(skew, start, goal)};
    ProwlGridCell inside = nearest_in_box(goal, (ProwlGridCell){0, 0}, regions->across * SIDE, regions->down * SIDE);
    ProwlGridCell centre = {inside.column / SIDE, inside.row / SIDE};
    for (int32_t ring = 0; ring < regions->across || ring < regions->down; ring++) {
        double gap = ring > 0 ? (ring - 1) * SIDE : 0;
        if (is_too_far(&nearest, inside, gap)) break;
        int32_t last_row = clamp_index(centre.row + ring, 0, regions->down - 1);
        for (int32_t row = clamp_index(centre.row - ring, 0, last_row); row <= last_row; row++) {
            int32_t step = row == centre.row - ring || row == centre.row + ring ? 1 : 2 * ring;
            for (int32_t column = centre.column - ring; column <= centre.column + ring; column += step) {
                search_tile(regions, (ProwlGridCell){column, row}, &nearest);
            }
        }
    }
    return nearest.best;
}
