#include "grid/lattice.h"

#include "base/error.h"
#include "base/invariant.h"
#include "base/vector.h"

enum { FAR_CELL = 1 << 28 };

static ProwlVector swap_if(bool swaps, ProwlVector vector) {
    return swaps ? (ProwlVector){vector.y, vector.x} : vector;
}

static void fill_in_sizes(ProwlGridLayout *layout) {
    bool is_hexagonal = layout->orientation == PROWL_HEXAGONAL, is_x = is_hexagonal && layout->staggers_x;
    double regular = is_x ? 0.8660254037844386 : 1.1547005383792515;
    double shape = is_hexagonal ? regular : layout->orientation == PROWL_ORTHOGONAL ? 1 : 0.5;
    if (layout->cell_width == 0 && layout->cell_height == 0) {
        *(is_x ? &layout->cell_height : &layout->cell_width) = layout->cell_size;
    }
    if (layout->cell_width == 0) layout->cell_width = layout->cell_height / shape;
    if (layout->cell_height == 0) layout->cell_height = layout->cell_width * shape;
    layout->cell_size = is_x ? layout->cell_height : layout->cell_width;
    if (!is_hexagonal) layout->side_length = 0;
    if (layout->side_length < 0) layout->side_length = (is_x ? layout->cell_width : layout->cell_height) / 2;
    if (layout->orientation < PROWL_STAGGERED) layout->staggers_x = layout->staggers_even = false;
}

static void lay_out(ProwlGridLattice *lattice, const ProwlGridLayout *layout) {
    bool swaps = layout->staggers_x;
    int32_t columns = swaps ? layout->height : layout->width, rows = swaps ? layout->width : layout->height;
    ProwlVector box = {layout->cell_width, layout->flips_y ? -layout->cell_height : layout->cell_height};
    *lattice = (ProwlGridLattice){columns, rows,           layout->orientation, swaps,          layout->staggers_even,
                                  0,       layout->origin, swap_if(swaps, box), {rows / 2.0, 0}};
    if (!prowl_is_staggered(lattice)) return;
    lattice->width = columns + rows / 2;
    if (prowl_is_hexagonal(lattice)) {
        lattice->tip = (lattice->scale.y - copysign(layout->side_length, lattice->scale.y)) / 2;
        lattice->scale.y -= lattice->tip;
        lattice->skew = 0.5;
        lattice->taper = lattice->tip / lattice->scale.y;
        return;
    }
    lattice->height = lattice->width;
    lattice->lift = columns - 1;
    lattice->offset = (ProwlVector){(1 + lattice->parity + lattice->lift) / 2.0, -lattice->lift / 2.0};
}

ProwlBounds prowl_grid_layout_bounds(const ProwlGridLayout *layout) {
    ProwlGridLattice lattice;
    lay_out(&lattice, layout);
    ProwlVector cells = swap_if(lattice.is_swapped, (ProwlVector){(double)layout->width, (double)layout->height});
    if (lattice.orientation == PROWL_ISOMETRIC) cells.x = cells.y = (cells.x + cells.y) / 2;
    if (prowl_is_staggered(&lattice) && (cells.y > 1 || lattice.parity)) cells.x += 0.5;
    if (lattice.orientation == PROWL_STAGGERED) cells.y = (cells.y + 1) / 2;
    ProwlVector size = {cells.x * lattice.scale.x, cells.y * lattice.scale.y + lattice.tip};
    ProwlBounds bounds = {layout->origin, layout->origin};
    prowl_bounds_include(&bounds, prowl_add(layout->origin, swap_if(lattice.is_swapped, size)));
    return bounds;
}

ProwlStatus prowl_grid_lattice_start(ProwlGridLattice *lattice, ProwlGridLayout *layout, ProwlError *error) {
    if (layout->width < 1 || layout->height < 1 || layout->width > PROWL_GRID_MAX_SIDE ||
        layout->height > PROWL_GRID_MAX_SIDE) {
        return prowl_fail(error, PROWL_BAD_DATA, "a grid has 1 to %d cells a side, and this one has %d by %d",
                          PROWL_GRID_MAX_SIDE, (int)layout->width, (int)layout->height);
    }
    if (prowl_frame_dimensions(layout->frame) != 2) return prowl_fail(error, PROWL_BAD_ARGUMENT, "a grid is 2D");
    fill_in_sizes(layout);
    lay_out(lattice, layout);
    if (lattice->width > PROWL_GRID_MAX_SIDE) {
        return prowl_fail(error, PROWL_BAD_DATA,
                          "a staggered grid of %d by %d is too large: one side and half of the staggered one may add "
                          "up to %d",
                          (int)layout->width, (int)layout->height, PROWL_GRID_MAX_SIDE);
    }
    if (!(layout->side_length <= (layout->staggers_x ? layout->cell_width : layout->cell_height))) {
        return prowl_fail(error, PROWL_BAD_ARGUMENT, "'side_length' must be no more than '%s'",
                          layout->staggers_x ? "cell_width" : "cell_height");
    }
    ProwlBounds bounds = prowl_grid_layout_bounds(layout);
    double farthest = fmax(fmax(-bounds.min.x, -bounds.min.y), fmax(bounds.max.x, bounds.max.y));
    if (!(layout->cell_width > 0 && layout->cell_height > 0 && farthest <= PROWL_MAX_COORDINATE) ||
        isnan(layout->origin.x + layout->origin.y)) {
        return prowl_fail(error, PROWL_BAD_ARGUMENT, "'cell_size' must be positive, and keep the grid within 1e15");
    }
    if (fabs(layout->origin.x) > 1e12 * layout->cell_width || fabs(layout->origin.y) > 1e12 * layout->cell_height) {
        return prowl_fail(error, PROWL_BAD_ARGUMENT,
                          "'origin' must lie within 1e12 cells of zero, to tell cells apart");
    }
    return PROWL_OK;
}

static int32_t kept_near(int32_t index) { return (int32_t)prowl_clamp(index, -FAR_CELL, FAR_CELL); }

// Both go by way of `halves`, a cell's column counted in half cells.
ProwlGridCell prowl_unstagger(const ProwlGridLattice *lattice, ProwlGridCell cell) {
    int32_t row = kept_near(lattice->is_swapped ? cell.column : cell.row);
    int32_t halves = 2 * kept_near(lattice->is_swapped ? cell.row : cell.column) + ((row + lattice->parity) & 1);
    int32_t column = (halves + row - lattice->parity) / 2;
    return (ProwlGridCell){column, prowl_is_hexagonal(lattice) ? row : row - column + lattice->lift};
}

ProwlGridCell prowl_stagger(const ProwlGridLattice *lattice, ProwlGridCell cell) {
    int64_t row = prowl_is_hexagonal(lattice) ? cell.row : (int64_t)cell.row + cell.column - lattice->lift;
    int64_t halves = 2 * (int64_t)cell.column - row + lattice->parity;
    int32_t column = (int32_t)((halves - (halves & 1)) / 2);
    return lattice->is_swapped ? (ProwlGridCell){(int32_t)row, column} : (ProwlGridCell){column, (int32_t)row};
}

static ProwlVector from_boxes(const ProwlGridLattice *lattice, ProwlVector boxes, double tips) {
    ProwlVector offset = {boxes.x * lattice->scale.x, boxes.y * lattice->scale.y + tips * lattice->tip};
    return prowl_add(lattice->origin, swap_if(lattice->is_swapped, offset));
}

ProwlVector prowl_place_in_world(const ProwlGridLattice *lattice, ProwlVector place) {
    if (prowl_is_hexagonal(lattice)) {
        place.x += (lattice->parity + 0.5 - place.y) / 2;
    } else if (lattice->orientation != PROWL_ORTHOGONAL) {
        place = prowl_add(lattice->offset, (ProwlVector){(place.x - place.y) / 2, (place.x + place.y) / 2});
    }
    return from_boxes(lattice, place, 0.5);
}

ProwlVector prowl_place_on_lattice(const ProwlGridLattice *lattice, ProwlVector world) {
    ProwlVector offset = swap_if(lattice->is_swapped, prowl_subtract(world, lattice->origin));
    ProwlVector boxes = {offset.x / lattice->scale.x, (offset.y - lattice->tip / 2) / lattice->scale.y};
    if (lattice->orientation == PROWL_ORTHOGONAL) return boxes;
    if (prowl_is_hexagonal(lattice)) return (ProwlVector){boxes.x - (lattice->parity + 0.5 - boxes.y) / 2, boxes.y};
    boxes = prowl_subtract(boxes, lattice->offset);
    return (ProwlVector){boxes.y + boxes.x, boxes.y - boxes.x};
}

double prowl_depth_in_cell(const ProwlGridLattice *lattice, ProwlGridCell cell, ProwlVector place) {
    ProwlVector offset = prowl_subtract(place, prowl_cell_centre(cell));
    double across = fabs(offset.x - lattice->skew * offset.y);
    return prowl_min(0.5 - across, (1 + lattice->taper) / 2 - fabs(offset.y) - 2 * lattice->taper * across);
}

static ProwlGridCell cell_in_row(const ProwlGridLattice *lattice, ProwlVector place, double row) {
    return (ProwlGridCell){(int32_t)floor(place.x - lattice->skew * (place.y - row - 0.5)), (int32_t)row};
}

ProwlGridCell prowl_cell_holding(const ProwlGridLattice *lattice, ProwlVector *place) {
    *place = (ProwlVector){prowl_clamp(place->x, -FAR_CELL, FAR_CELL), prowl_clamp(place->y, -FAR_CELL, FAR_CELL)};
    ProwlGridCell cell = cell_in_row(lattice, *place, floor(place->y));
    if (prowl_is_hexagonal(lattice) && prowl_depth_in_cell(lattice, cell, *place) < 0) {
        ProwlGridCell other = cell_in_row(lattice, *place, cell.row + (place->y > cell.row + 0.5 ? 1 : -1));
        if (prowl_depth_in_cell(lattice, other, *place) >= prowl_depth_in_cell(lattice, cell, *place)) cell = other;
    }
    if (prowl_depth_in_cell(lattice, cell, *place) < 2 * PROWL_HAIR) {
        *place = prowl_between(*place, prowl_cell_centre(cell), 5 * PROWL_HAIR);
    }
    return cell;
}

ProwlGridCell prowl_across_side(const ProwlGridLattice *lattice, ProwlGridCell cell, int side) {
    static const ProwlGridCell SQUARE[] = {{1, 0}, {0, 1}, {-1, 0}, {0, -1}};
    static const ProwlGridCell HEXAGON[] = {{1, 0}, {1, 1}, {0, 1}, {-1, 0}, {-1, -1}, {0, -1}};
    PROWL_ASSERT(side >= 0 && side < prowl_side_count(lattice));
    ProwlGridCell step = prowl_is_hexagonal(lattice) ? HEXAGON[side] : SQUARE[side];
    return (ProwlGridCell){cell.column + step.column, cell.row + step.row};
}

ProwlVector prowl_side_start(const ProwlGridLattice *lattice, ProwlGridCell cell, int side) {
    if (!prowl_is_hexagonal(lattice)) {
        return prowl_place_in_world(lattice,
                                    (ProwlVector){(double)cell.column + (side < 2), (double)cell.row + (side % 3 > 0)});
    }
    static const int HALVES[] = {2, 2, 1, 0, 0, 1}, ROWS[] = {0, 1, 1, 1, 0, 0};
    double halves = 2.0 * cell.column - cell.row + lattice->parity + HALVES[side];
    return from_boxes(lattice, (ProwlVector){halves / 2, (double)cell.row + ROWS[side]}, side % 2 == 0);
}

bool prowl_is_mirrored(const ProwlGridLattice *lattice) {
    return lattice->is_swapped != (lattice->scale.x * lattice->scale.y < 0);
}

// Narrows a part of a segment to where `start + share * change` is within `half` of zero, and a hair more.
static void clip(double start, double change, double half, double *enters, double *leaves) {
    half += PROWL_HAIR;
    if (fabs(change) < PROWL_HAIR / 16) {
        if (fabs(start) > half) *leaves = -1;
        return;
    }
    *enters = prowl_max(*enters, (-copysign(half, change) - start) / change);
    *leaves = prowl_min(*leaves, (copysign(half, change) - start) / change);
}

static bool touches(const ProwlGridLattice *lattice, ProwlVector start, ProwlVector change, double *enters,
                    double *leaves) {
    double across = start.x - lattice->skew * start.y, drift = change.x - lattice->skew * change.y;
    clip(across, drift, 0.5, enters, leaves);
    for (int side = -2; side <= 2; side += 4) {
        clip(start.y + side * lattice->taper * across, change.y + side * lattice->taper * drift,
             (1 + lattice->taper) / 2, enters, leaves);
    }
    return *enters <= *leaves;
}

bool prowl_segment_passes(const ProwlGridLattice *lattice, ProwlVector from, ProwlVector to,
                          bool (*may_stop)(const void *context, ProwlGridCell cell), ProwlCellStop *stops,
                          const void *context) {
    ProwlVector change = prowl_subtract(to, from);
    int down = change.y < 0 ? -1 : 1;
    double reach = lattice->taper / 2 + PROWL_HAIR, wide = lattice->skew + PROWL_HAIR;
    int32_t end = (int32_t)floor(to.y + down * reach) + down;
    for (ProwlGridCell cell = {0, (int32_t)floor(from.y - down * reach)}; cell.row != end; cell.row += down) {
        double first = 0, last = 1;
        clip(from.y - cell.row - 0.5, change.y, (1 + lattice->taper) / 2, &first, &last);
        double a = from.x + prowl_min(first, 1) * change.x, b = from.x + prowl_max(last, 0) * change.x;
        int32_t last_column = (int32_t)floor(prowl_max(a, b) + wide);
        for (cell.column = (int32_t)floor(prowl_min(a, b) - wide); cell.column <= last_column; cell.column++) {
            if (!may_stop(context, cell)) continue;
            double enters = 0, leaves = 1;
            if (touches(lattice, prowl_subtract(from, prowl_cell_centre(cell)), change, &enters, &leaves) &&
                (!stops || stops(context, cell, enters, leaves))) {
                return false;
            }
        }
    }
    return true;
}
