// Reading a zone's level into floors. A floor spreads from its ground over what cannot be walked: the inset, furniture,
// water and steep slopes. Then it goes on a few cells into the walls that stopped it, so that they are lit on that
// floor.
//
// A cell takes after the first of its neighbours that is fewest steps from the ground. That rule has one solution, so a
// patch whose border comes out as it was has left the whole fog as a fresh one would be.
#include "base/heap.h"
#include "fog/fog.h"
#include "sense/scene.h"

#include <string.h>

#define HEADROOM 0.9 // the share of the height to a ceiling at which a cell under it is looked at

// A cell's `steps` count from 0 on the ground, and from IN_WALL in a wall. No floor goes on from the last two kinds.
enum { IN_WALL = 0xff00, FLOOR_END = 0xfffe, UNREACHED = 0xffff };

enum { MOST_STEPS_OVER_VOID = 24 }; // so that a change at the edge of a world is not felt all across it

typedef struct {
    ProwlFog *fog;
    const ProwlMesh *mesh;
    ProwlCellBox patch;
    int32_t rows;    // of a floor
    ProwlHeap queue; // of cells to go on from, by their steps
    bool failed;
} Reading;

// Narrows a gap that overlaps this one, so that one new floor serves both.
static void note_gap(ProwlFloors *floors, const ProwlFogExtent *extent, ProwlFloorGap gap) {
    for (int i = 0; i < floors->gap_count; i++) {
        ProwlFloorGap both = {fmaxf(gap.low, floors->gaps[i].low), fminf(gap.high, floors->gaps[i].high)};
        if (both.low >= both.high) continue;
        floors->gaps[i] = both;
        return;
    }
    int count = floors->bands.count + floors->gap_count + 1;
    if (count <= PROWL_MAX_FLOORS && count * prowl_tile_count(extent) <= PROWL_MAX_FOG_TILES) {
        floors->gaps[floors->gap_count++] = gap;
    }
}

static void put_ground(const Reading *reading, int32_t triangle, int32_t x, int32_t y) {
    ProwlFog *fog = reading->fog;
    ProwlFloors *floors = &fog->floors;
    if (floors->grounds) {
        float height = (float)prowl_mesh_height(reading->mesh, triangle, prowl_fog_sample(fog, x, y));
        y += prowl_floor_of(&floors->bands, height) * reading->rows;
        float *ground = &floors->grounds[prowl_floor_cell(floors, x, y)];
        if (fabsf(*ground - height) > fog->definition.cell_size / 16)
            note_gap(floors, &fog->terrain.extent, (ProwlFloorGap){fminf(*ground, height), fmaxf(*ground, height)});
        *ground = fminf(*ground, height);
    }
    floors->steps[prowl_floor_cell(floors, x, y)] = 0;
    prowl_put_bit(&floors->stack, floors->walled, x, y, false);
}

// Two triangles that share an edge work out the same crossings, so no cell falls between them.
static bool read_triangle(void *context, int32_t triangle) {
    const Reading *reading = (const Reading *)context;
    ProwlFloors *floors = &reading->fog->floors;
    ProwlVector corners[3];
    for (int i = 0; i < 3; i++) {
        corners[i] = prowl_fog_among_samples(reading->fog, prowl_corner(reading->mesh, triangle, i));
        for (int j = i; j > 0 && corners[j].y < corners[j - 1].y; j--) {
            ProwlVector lower = corners[j];
            corners[j] = corners[j - 1];
            corners[j - 1] = lower;
        }
    }
    ProwlCellBox patch = reading->patch;
    int32_t bottom = prowl_least(patch.bottom, prowl_cell_above(corners[2].y));
    for (int32_t y = prowl_most(patch.top, prowl_cell_above(corners[0].y)); y < bottom; y++) {
        int side = y >= corners[1].y;
        double a = prowl_crossing(corners[0], corners[2], y);
        double b = prowl_crossing(corners[side], corners[side + 1], y);
        ProwlCellBox span = {prowl_most(patch.left, prowl_cell_above(prowl_min(a, b))), y,
                             prowl_least(patch.right, prowl_cell_above(prowl_max(a, b))), y + 1};
        if (!floors->steps) prowl_put_bits(&floors->stack, floors->walled, y, span, false);
        for (int32_t x = span.left; floors->steps && x < span.right; x++) put_ground(reading, triangle, x, y);
    }
    return true;
}

static void find_target(const ProwlFog *fog, size_t cell, ProwlVector place) {
    double lift = fog->eye_height, ground = fog->floors.grounds[cell];
    ProwlRayHit hit;
    // Baked ground may lie a little under the level's own, so the search starts above it.
    if (prowl_scene_cast_level(fog->scene, prowl_lift(place, ground + lift / 2),
                               prowl_lift(place, ground + lift / HEADROOM), &hit))
        lift = HEADROOM * (hit.point.height - ground);
    fog->floors.targets[cell] = (float)(ground + lift);
}

static size_t number_of(const Reading *reading, ProwlFogCell cell) {
    return prowl_floor_cell(&reading->fog->floors, cell.column, cell.floor * reading->rows + cell.row);
}

// The four sides come first.
static ProwlFogCell neighbour(ProwlFogCell cell, int number) {
    static const int8_t ACROSS[] = {1, 0, -1, 0, 1, -1, -1, 1}, DOWN[] = {0, 1, 0, -1, 1, 1, -1, -1};
    return (ProwlFogCell){cell.column + ACROSS[number], cell.row + DOWN[number], cell.floor};
}

static int steps_to(const Reading *reading, ProwlFogCell cell) {
    bool is_inside = prowl_extent_holds(&reading->fog->terrain.extent, cell.column, cell.row);
    return is_inside ? reading->fog->floors.steps[number_of(reading, cell)] : (int)UNREACHED;
}

static bool is_unread(const Reading *reading, ProwlFogCell cell) {
    return prowl_patch_holds(reading->patch, cell.column, cell.row) && steps_to(reading, cell) == UNREACHED;
}

static void enqueue(Reading *reading, ProwlFogCell cell, int steps) {
    int side = 0;
    while (side < 8 && !is_unread(reading, neighbour(cell, side))) side++;
    if (side == 8 || steps >= IN_WALL + (reading->fog->floors.grounds ? reading->fog->wall_cells + 1 : -1)) return;
    reading->failed |= !prowl_heap_push(&reading->queue, steps, cell.row * PROWL_MAX_FOG_SIDE + cell.column);
}

static void copy_cell(const ProwlFloors *floors, size_t from, size_t to) {
    if (!floors->grounds) return;
    floors->grounds[to] = floors->grounds[from];
    floors->targets[to] = floors->targets[from];
}

// Puts a cell on what lies under a point, if anything does. Gives whether its floor goes on from there: not over a
// lower floor, nor onto the ground of a higher one, which it then borrows.
static bool settle_cell(const Reading *reading, ProwlFogCell cell, ProwlPoint point, int steps) {
    const ProwlFog *fog = reading->fog;
    const ProwlFloors *floors = &fog->floors;
    ProwlRayHit hit;
    // Any depth would do, but it must not depend on the fog's size, which changes.
    double depth = fog->eye_height + PROWL_MAX_FOG_SIDE * fog->definition.cell_size;
    if (!prowl_scene_cast_level(fog->scene, point, prowl_point_raised(point, -depth), &hit))
        return steps < MOST_STEPS_OVER_VOID;
    size_t number = number_of(reading, cell);
    floors->grounds[number] = (float)hit.point.height;
    find_target(fog, number, prowl_ground(point));
    ProwlFogCell owner = {cell.column, cell.row, prowl_floor_of(&floors->bands, floors->grounds[number])};
    if (owner.floor <= cell.floor) return owner.floor == cell.floor;
    return steps_to(reading, owner) != 0 ||
           fabs(floors->grounds[number_of(reading, owner)] - hit.point.height) > fog->eye_height / 2;
}

// Carries a floor to a cell from a neighbour that is so many steps from the ground, unless walls are between them.
static void reach_cell(Reading *reading, ProwlFogCell cell, int steps) {
    ProwlFog *fog = reading->fog;
    ProwlFloors *floors = &fog->floors;
    size_t number = number_of(reading, cell);
    for (int side = 0; side < (steps < IN_WALL ? 4 : 8); side++) {
        ProwlFogCell from = neighbour(cell, side);
        if (steps == IN_WALL ? steps_to(reading, from) >= IN_WALL : steps_to(reading, from) != steps) continue;
        // Across a corner there is no wall where the floor merely ends.
        if (side >= 4 && (steps_to(reading, (ProwlFogCell){cell.column, from.row, cell.floor}) == FLOOR_END ||
                          steps_to(reading, (ProwlFogCell){from.column, cell.row, cell.floor}) == FLOOR_END))
            continue;
        ProwlPoint start = prowl_fog_target(fog, from);
        ProwlPoint end = prowl_lift(prowl_fog_sample(fog, cell.column, cell.row), start.height);
        ProwlRayHit hit;
        if (steps < IN_WALL && prowl_scene_cast_level(fog->scene, start, end, &hit)) continue;
        copy_cell(floors, number_of(reading, from), number);
        floors->steps[number] = (uint16_t)(steps + 1);
        prowl_put_bit(&floors->stack, floors->walled, cell.column, cell.floor * reading->rows + cell.row,
                      steps >= IN_WALL);
        if (steps < IN_WALL && floors->grounds && !settle_cell(reading, cell, end, steps))
            floors->steps[number] = FLOOR_END;
        enqueue(reading, cell, floors->steps[number]);
        return;
    }
}

static void spread_floor(Reading *reading, int floor) {
    const ProwlFog *fog = reading->fog;
    ProwlCellBox ring = prowl_patch_within(&fog->terrain.extent, prowl_patch_grown(reading->patch, 1));
    for (ProwlFogCell cell = {0, ring.top, floor}; cell.row < ring.bottom; cell.row++) {
        for (cell.column = ring.left; cell.column < ring.right; cell.column++) {
            int steps = steps_to(reading, cell);
            if (steps == 0 && fog->floors.grounds && prowl_patch_holds(reading->patch, cell.column, cell.row))
                find_target(fog, number_of(reading, cell), prowl_fog_sample(fog, cell.column, cell.row));
            if (steps != UNREACHED) enqueue(reading, cell, steps);
        }
    }
    while (reading->queue.count > 0) {
        ProwlHeapEntry next = prowl_heap_pop(&reading->queue);
        ProwlFogCell from = {next.item % PROWL_MAX_FOG_SIDE, next.item / PROWL_MAX_FOG_SIDE, floor};
        int steps = (int)next.key;
        for (int side = 0; side < (steps < IN_WALL ? 4 : 8); side++) {
            if (steps != IN_WALL - 1 && is_unread(reading, neighbour(from, side)))
                reach_cell(reading, neighbour(from, side), steps);
        }
        if (steps < IN_WALL) enqueue(reading, from, IN_WALL);
    }
}

// Gives the cells of one floor that have nothing those of the next, up or down.
static void borrow_cells(const Reading *reading, int floor, int lender) {
    ProwlFloors *floors = &reading->fog->floors;
    for (int32_t y = reading->patch.top; y < reading->patch.bottom; y++) {
        int32_t to = floor * reading->rows + y, from = lender * reading->rows + y;
        for (int32_t x = reading->patch.left; x < reading->patch.right; x++) {
            if (!isnan(floors->grounds[prowl_floor_cell(floors, x, to)])) continue;
            copy_cell(floors, prowl_floor_cell(floors, x, from), prowl_floor_cell(floors, x, to));
            prowl_put_bit(&floors->stack, floors->walled, x, to, prowl_bit_at(&floors->stack, floors->walled, x, from));
        }
    }
}

void prowl_floors_note_repeats(ProwlFog *fog, ProwlCellBox patch) {
    ProwlFloors *floors = &fog->floors;
    int32_t rows = prowl_floor_rows(&fog->terrain.extent);
    for (int32_t first_row = rows; floors->targets && first_row < floors->stack.height; first_row += rows) {
        for (int32_t y = first_row + patch.top; y < first_row + patch.bottom; y++) {
            for (int32_t x = patch.left; x < patch.right; x++) {
                float target = floors->targets[prowl_floor_cell(floors, x, y)];
                prowl_put_bit(&floors->stack, floors->repeated, x, y,
                              isnan(target) || target == floors->targets[prowl_floor_cell(floors, x, y - rows)]);
            }
        }
    }
}

static void read_patch(Reading *reading) {
    ProwlFloors *floors = &reading->fog->floors;
    ProwlCellBox patch = reading->patch;
    for (int32_t first_row = 0; first_row < floors->stack.height; first_row += reading->rows) {
        for (int32_t y = first_row + patch.top; y < first_row + patch.bottom; y++) {
            prowl_put_bits(&floors->stack, floors->walled, y, patch, true);
            for (int32_t x = patch.left; floors->steps && x < patch.right; x++) {
                size_t cell = prowl_floor_cell(floors, x, y);
                floors->steps[cell] = UNREACHED;
                if (floors->grounds) floors->grounds[cell] = floors->targets[cell] = NAN;
            }
        }
    }
    prowl_mesh_visit(reading->mesh, prowl_fog_patch_bounds(reading->fog, patch), read_triangle, reading);
    // A fog that needs another floor is read again whole.
    if (floors->gap_count > 0 || !floors->steps) return;
    for (int floor = 0; floor < floors->bands.count; floor++) spread_floor(reading, floor);
    if (!floors->grounds) return;
    for (int floor = 1; floor < floors->bands.count; floor++) borrow_cells(reading, floor, floor - 1);
    for (int floor = floors->bands.count - 2; floor >= 0; floor--) borrow_cells(reading, floor, floor + 1);
    prowl_floors_note_repeats(reading->fog, patch);
}

// A hash of all that the cells outside the patch may take from one of its sides.
static uint64_t hash_side(const Reading *reading, int side) {
    const ProwlFloors *floors = &reading->fog->floors;
    ProwlCellBox patch = reading->patch;
    ProwlCellBox line = {side == 0 ? patch.right - 1 : patch.left, side == 1 ? patch.bottom - 1 : patch.top,
                         side == 2 ? patch.left + 1 : patch.right, side == 3 ? patch.top + 1 : patch.bottom};
    line = prowl_patches_shared(line, floors->known);
    uint64_t hash = 0;
    for (ProwlFogCell cell = {0, 0, 0}; floors->steps && cell.floor < floors->bands.count; cell.floor++) {
        for (cell.row = line.top; cell.row < line.bottom; cell.row++) {
            for (cell.column = line.left; cell.column < line.right; cell.column++) {
                size_t number = number_of(reading, cell);
                uint32_t values[3] = {floors->steps[number]};
                if (floors->grounds && values[0] < FLOOR_END) {
                    memcpy(&values[1], &floors->grounds[number], sizeof(float));
                    memcpy(&values[2], &floors->targets[number], sizeof(float));
                }
                for (int i = 0; i < 3; i++) hash = (hash ^ hash >> 29 ^ values[i]) * 0x9e3779b97f4a7c15U + 1;
            }
        }
    }
    return hash;
}

bool prowl_floors_read_level(ProwlFog *fog, ProwlCellBox *patch) {
    Reading reading = {fog, prowl_open_ground(fog->definition.zone), *patch, prowl_floor_rows(&fog->terrain.extent)};
    if (!fog->is_from_zone || patch->right == 0) return true;
    if (fog->floors.is_torn) reading.patch = (ProwlCellBox){0, 0, fog->definition.width, fog->definition.height};
    int32_t margin = 8;
    do {
        *patch = reading.patch;
        uint64_t before[4];
        int32_t growth[4];
        for (int side = 0; side < 4; side++) before[side] = hash_side(&reading, side);
        read_patch(&reading);
        for (int side = 0; side < 4; side++) growth[side] = before[side] == hash_side(&reading, side) ? 0 : margin;
        reading.patch = prowl_patch_within(&fog->terrain.extent,
                                           (ProwlCellBox){patch->left - growth[2], patch->top - growth[3],
                                                          patch->right + growth[0], patch->bottom + growth[1]});
        margin = prowl_least(3 * margin, PROWL_MAX_FOG_SIDE);
    } while (!reading.failed && fog->floors.gap_count == 0 && memcmp(patch, &reading.patch, sizeof *patch) != 0);
    prowl_array_free(&reading.queue);
    fog->floors.is_torn = reading.failed;
    return !reading.failed;
}
