#include "fog/fog.h"
#include "grid/zone.h"
#include "nav/mesh/zone.h"

#include <string.h>

#define HEADROOM 0.9 // the share of the height to a ceiling at which a cell under it is looked at

static const ProwlMesh *sight_mesh(const ProwlZone *zone) { return zone->sight ? zone->sight : &zone->base; }

ProwlBounds prowl_zone_sight_bounds(const ProwlZone *zone) {
    ProwlBounds bounds = prowl_bounds_grown(sight_mesh(zone)->bounds, zone->sight ? 0 : zone->inset);
    const ProwlGrid *grid = prowl_followed_grid(zone);
    if (!grid) return bounds;
    ProwlBounds cells = prowl_grid_layout_bounds(&grid->layout);
    prowl_bounds_include(&bounds, cells.min);
    prowl_bounds_include(&bounds, cells.max);
    return bounds;
}

bool prowl_zone_is_uneven(const ProwlZone *zone) {
    return sight_mesh(zone)->heights.count > 0 || zone->occluders.placements.count > 0;
}

// How far a floor goes on into its walls, so that they are lit on that floor.
static int32_t wall_reach(const ProwlFog *fog) { return fog->wall_cells + 1; }

int32_t prowl_floors_reach(const ProwlFog *fog) {
    double inset = fog->definition.zone->inset / fog->definition.cell_size;
    return (int32_t)prowl_min(2 * inset, PROWL_MAX_FOG_SIDE) + 1 + (fog->floors.cells ? wall_reach(fog) : 0);
}

typedef struct {
    ProwlFog *fog;
    const ProwlMesh *mesh;
    ProwlCellBox patch;
    int32_t rows;       // of a floor
    ProwlIndices queue; // cells, numbered row by row through the floors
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
    float height = (float)prowl_mesh_height(reading->mesh, triangle, prowl_fog_sample(fog, x, y));
    y += prowl_floor_of(&floors->bands, height) * reading->rows;
    ProwlFloorCell *cell = prowl_floor_cell(floors, x, y);
    if (fabsf(cell->ground - height) > fog->definition.cell_size / 16) {
        note_gap(floors, &fog->terrain.extent,
                 (ProwlFloorGap){fminf(cell->ground, height), fmaxf(cell->ground, height)});
    }
    cell->ground = fminf(cell->ground, height);
    prowl_put_bit(&floors->stack, floors->walled, x, y, false);
}

static void put_bits(const ProwlFogExtent *stack, uint64_t *plane, int32_t y, ProwlColumns span, bool on) {
    for (int32_t x = span.first & ~63; x < span.last; x += 64) {
        uint64_t *word = &plane[prowl_word_at(stack, x, y)];
        uint64_t bits = prowl_bits_between(span.first - x, span.last - x);
        *word = on ? *word | bits : *word & ~bits;
    }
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
        ProwlColumns span = {prowl_most(patch.left, prowl_cell_above(prowl_min(a, b))),
                             prowl_least(patch.right, prowl_cell_above(prowl_max(a, b)))};
        if (!floors->cells) put_bits(&floors->stack, floors->walled, y, span, false);
        for (int32_t x = span.first; floors->cells && x < span.last; x++) put_ground(reading, triangle, x, y);
    }
    return true;
}

static bool is_obstacle(const void *context, const ProwlRayHit *hit) {
    (void)context;
    return hit->obstacle.generation != 0;
}

static bool hits_level(const ProwlFog *fog, ProwlPoint from, ProwlPoint to, ProwlRayHit *hit) {
    return prowl_cast_past(fog->scene, from, to, is_obstacle, NULL, hit);
}

static void find_target(const ProwlFog *fog, ProwlFloorCell *cell, ProwlVector place) {
    double lift = fog->eye_height;
    ProwlRayHit hit;
    // Baked ground may lie a little under the level's own, so the search starts above it.
    if (hits_level(fog, prowl_lift(place, cell->ground + lift / 2), prowl_lift(place, cell->ground + lift / HEADROOM),
                   &hit)) {
        lift = HEADROOM * (hit.point.height - cell->ground);
    }
    cell->target = (float)(cell->ground + lift);
}

static bool is_unread(const Reading *reading, int32_t x, int32_t y, int32_t first_row) {
    const ProwlFloors *floors = &reading->fog->floors;
    return prowl_patch_holds(reading->patch, x, y) && prowl_bit_at(&floors->stack, floors->walled, x, first_row + y) &&
           (!floors->cells || isnan(prowl_floor_cell(floors, x, first_row + y)->ground));
}

// Carries a floor from an open cell to its neighbour, unless a wall is between them. Gives whether to go on from there.
static bool open_neighbour(const Reading *reading, ProwlFogCell from, ProwlFogCell to) {
    ProwlFog *fog = reading->fog;
    ProwlFloors *floors = &fog->floors;
    ProwlPoint start = prowl_fog_target(fog, from);
    ProwlPoint end = prowl_lift(prowl_fog_sample(fog, to.column, to.row), start.height);
    ProwlRayHit hit;
    if (hits_level(fog, start, end, &hit)) return false;
    int32_t y = to.floor * reading->rows + to.row;
    prowl_put_bit(&floors->stack, floors->walled, to.column, y, false);
    if (!floors->cells) return true;
    ProwlFloorCell *cell = prowl_floor_cell(floors, to.column, y);
    *cell = *prowl_floor_cell(floors, from.column, from.floor * reading->rows + from.row);
    double depth = fog->eye_height + fog->definition.cell_size * (fog->definition.width + fog->definition.height);
    if (!hits_level(fog, end, prowl_lift(prowl_ground(end), end.height - depth), &hit)) return true;
    cell->ground = (float)hit.point.height;
    find_target(fog, cell, prowl_ground(end));
    return prowl_floor_of(&floors->bands, cell->ground) >= to.floor;
}

static const int STEP_X[] = {1, 0, -1, 0}, STEP_Y[] = {0, 1, 0, -1};

static void enqueue(Reading *reading, int32_t x, int32_t y) {
    reading->failed |= !prowl_array_push(&reading->queue, y * reading->fog->floors.stack.width + x);
}

// Queues the open cells that have an unread neighbour.
static void find_borders(Reading *reading, int floor) {
    const ProwlFloors *floors = &reading->fog->floors;
    ProwlCellBox ring = prowl_patch_within(&reading->fog->terrain.extent, prowl_patch_grown(reading->patch, 1));
    int32_t first_row = floor * reading->rows;
    reading->queue.count = 0;
    for (int32_t y = ring.top; y < ring.bottom; y++) {
        for (int32_t x = ring.left; x < ring.right; x++) {
            if (prowl_bit_at(&floors->stack, floors->walled, x, first_row + y)) continue;
            if (floors->cells &&
                prowl_floor_of(&floors->bands, prowl_floor_cell(floors, x, first_row + y)->ground) < floor) {
                continue;
            }
            int side = 0;
            while (side < 4 && !is_unread(reading, x + STEP_X[side], y + STEP_Y[side], first_row)) side++;
            if (side < 4) enqueue(reading, x, y);
        }
    }
}

// Spreads a floor from the ground over what cannot be walked: the inset, furniture, water and steep slopes.
// Then it goes on a few cells into the walls that stopped it.
static void spread_floor(Reading *reading, int floor) {
    ProwlFloors *floors = &reading->fog->floors;
    int32_t width = floors->stack.width;
    int32_t first_row = floor * reading->rows;
    find_borders(reading, floor);
    for (int32_t i = 0; i < reading->queue.count; i++) {
        ProwlFogCell from = {reading->queue.items[i] % width, reading->queue.items[i] / width, floor};
        for (int side = 0; side < 4; side++) {
            ProwlFogCell to = {from.column + STEP_X[side], from.row + STEP_Y[side], floor};
            if (is_unread(reading, to.column, to.row, first_row) && open_neighbour(reading, from, to)) {
                enqueue(reading, to.column, to.row);
            }
        }
    }
    for (int32_t step = 0, i = 0; floors->cells && step < wall_reach(reading->fog); step++) {
        for (int32_t end = reading->queue.count; i < end; i++) {
            int32_t x = reading->queue.items[i] % width, y = reading->queue.items[i] / width;
            for (int near = 0; near < 9; near++) {
                int32_t next_x = x + near % 3 - 1, next_y = y + near / 3 - 1;
                if (!is_unread(reading, next_x, next_y, first_row)) continue;
                *prowl_floor_cell(floors, next_x, first_row + next_y) = *prowl_floor_cell(floors, x, first_row + y);
                enqueue(reading, next_x, next_y);
            }
        }
    }
}

// Gives the cells of one floor that have nothing those of the next, up or down.
static void borrow_cells(const Reading *reading, int floor, int lender) {
    ProwlFloors *floors = &reading->fog->floors;
    for (int32_t y = reading->patch.top; y < reading->patch.bottom; y++) {
        int32_t to = floor * reading->rows + y, from = lender * reading->rows + y;
        for (int32_t x = reading->patch.left; x < reading->patch.right; x++) {
            if (!isnan(prowl_floor_cell(floors, x, to)->ground)) continue;
            *prowl_floor_cell(floors, x, to) = *prowl_floor_cell(floors, x, from);
            prowl_put_bit(&floors->stack, floors->walled, x, to, prowl_bit_at(&floors->stack, floors->walled, x, from));
        }
    }
}

static void read_ground(Reading *reading) {
    ProwlFloors *floors = &reading->fog->floors;
    ProwlCellBox patch = reading->patch;
    for (int32_t first_row = 0; first_row < floors->stack.height; first_row += reading->rows) {
        for (int32_t y = first_row + patch.top; y < first_row + patch.bottom; y++) {
            put_bits(&floors->stack, floors->walled, y, (ProwlColumns){patch.left, patch.right}, true);
            for (int32_t x = patch.left; floors->cells && x < patch.right; x++) {
                *prowl_floor_cell(floors, x, y) = (ProwlFloorCell){NAN, NAN};
            }
        }
    }
    prowl_mesh_visit(reading->mesh, prowl_fog_patch_bounds(reading->fog, patch), read_triangle, reading);
}

static void find_targets(const Reading *reading, int floor) {
    const ProwlFog *fog = reading->fog;
    for (int32_t y = reading->patch.top; y < reading->patch.bottom; y++) {
        for (int32_t x = reading->patch.left; x < reading->patch.right; x++) {
            ProwlFloorCell *cell = prowl_floor_cell(&fog->floors, x, floor * reading->rows + y);
            if (!isnan(cell->ground)) find_target(fog, cell, prowl_fog_sample(fog, x, y));
        }
    }
}

static void note_repeats(ProwlFog *fog, ProwlCellBox patch) {
    ProwlFloors *floors = &fog->floors;
    int32_t rows = prowl_floor_rows(&fog->terrain.extent);
    for (int32_t first_row = rows; floors->cells && first_row < floors->stack.height; first_row += rows) {
        for (int32_t y = first_row + patch.top; y < first_row + patch.bottom; y++) {
            for (int32_t x = patch.left; x < patch.right; x++) {
                float target = prowl_floor_cell(floors, x, y)->target;
                prowl_put_bit(&floors->stack, floors->repeated, x, y,
                              isnan(target) || target == prowl_floor_cell(floors, x, y - rows)->target);
            }
        }
    }
}

bool prowl_floors_read_level(ProwlFog *fog, ProwlCellBox patch) {
    ProwlFloors *floors = &fog->floors;
    const ProwlZone *zone = fog->definition.zone;
    Reading reading = {fog, sight_mesh(zone), patch, prowl_floor_rows(&fog->terrain.extent)};
    if (!fog->is_from_zone || patch.right == 0) return true;
    read_ground(&reading);
    // A fog that needs another floor is read again whole. And level ground that was never shrunk ends at its walls.
    if (floors->gap_count > 0 || (!floors->cells && (zone->sight || zone->inset == 0))) return true;
    for (int floor = 0; floor < floors->bands.count; floor++) {
        if (floors->cells) find_targets(&reading, floor);
        spread_floor(&reading, floor);
    }
    for (int floor = 1; floor < floors->bands.count; floor++) borrow_cells(&reading, floor, floor - 1);
    for (int floor = floors->bands.count - 2; floor >= 0; floor--) borrow_cells(&reading, floor, floor + 1);
    note_repeats(fog, patch);
    prowl_array_free(&reading.queue);
    return !reading.failed;
}

static void cover(ProwlFog *fog, const ProwlShape *shape, ProwlCellBox patch) {
    ProwlFloors *floors = &fog->floors;
    int32_t rows = prowl_floor_rows(&fog->terrain.extent);
    bool is_flat = prowl_frame_dimensions(fog->definition.frame) == 2;
    for (int32_t y = patch.top; y < patch.bottom; y++) {
        for (int32_t x = patch.left; x < patch.right; x++) {
            if (!prowl_shape_contains(shape, prowl_fog_sample(fog, x, y))) continue;
            for (int floor = 0; floor < floors->bands.count; floor++) {
                double height = prowl_fog_target(fog, (ProwlFogCell){x, y, floor}).height;
                if (!is_flat && !(height >= shape->bottom && height <= shape->top)) continue;
                prowl_put_bit(&floors->stack, floors->covered, x, floor * rows + y, true);
            }
        }
    }
}

void prowl_floors_read_obstacles(ProwlFog *fog, ProwlCellBox patch) {
    ProwlFloors *floors = &fog->floors;
    const ProwlZone *zone = fog->definition.zone;
    int32_t rows = prowl_floor_rows(&fog->terrain.extent);
    for (int32_t first_row = 0; first_row < floors->stack.height; first_row += rows) {
        for (int32_t y = first_row + patch.top; y < first_row + patch.bottom; y++) {
            put_bits(&floors->stack, floors->covered, y, (ProwlColumns){patch.left, patch.right}, false);
        }
    }
    ProwlBounds bounds = prowl_fog_patch_bounds(fog, patch);
    for (int32_t i = 0; i < zone->obstacles.count; i++) {
        const ProwlObstacle *obstacle = &zone->obstacles.items[i];
        if (!obstacle->enabled || obstacle->shape.see_through) continue;
        if (!prowl_bounds_overlap(obstacle->bounds, bounds)) continue;
        cover(fog, &obstacle->shape, prowl_patches_shared(prowl_fog_patch(fog, obstacle->bounds), patch));
    }
    for (int32_t first_row = 0; first_row < floors->stack.height; first_row += rows) {
        for (int32_t x = patch.left & ~63; x < patch.right; x += 64) {
            for (int32_t y = patch.top; y < patch.bottom; y++) {
                ptrdiff_t word = prowl_word_at(&floors->stack, x, first_row + y);
                uint64_t changed = (floors->solid[word] ^ (floors->walled[word] | floors->covered[word])) &
                                   prowl_bits_between(patch.left - x, patch.right - x);
                floors->solid[word] ^= changed;
                if (fog->is_from_zone && fog->is_edited) prowl_fog_drop_edits(fog, x, y, changed);
            }
        }
    }
}

void prowl_floors_free(ProwlFloors *floors) {
    prowl_free(floors->walled);
    prowl_free(floors->cells);
    floors->walled = floors->covered = floors->solid = floors->repeated = NULL;
    floors->cells = NULL;
}

static size_t cell_count(const ProwlFloors *floors) {
    return (size_t)floors->stack.width * (size_t)floors->stack.height;
}

size_t prowl_floors_bytes(const ProwlFloors *floors) {
    return (floors->walled ? 4 * prowl_plane_words(&floors->stack) * sizeof(uint64_t) : 0) +
           (floors->cells ? cell_count(floors) * sizeof *floors->cells : 0);
}

// Each new floor starts a little under its ground, so that the foot of a stair is still downstairs.
void prowl_add_floors(ProwlFloorBands *bands, const ProwlFloors *finder, double eye_height) {
    for (int i = 0; i < finder->gap_count && bands->count < PROWL_MAX_FLOORS; i++) {
        ProwlFloorGap gap = finder->gaps[i];
        float top = (float)(gap.high - prowl_min((gap.high - gap.low) / 2, eye_height));
        if (top <= gap.low) top = gap.high;
        int at = bands->count++ - 1;
        for (; at > 0 && bands->tops[at - 1] > top; at--) bands->tops[at] = bands->tops[at - 1];
        bands->tops[at] = top;
    }
}

static bool allocate(ProwlFog *fog) {
    ProwlFloors *floors = &fog->floors;
    floors->stack = prowl_stack_of(&fog->terrain.extent, floors->bands.count);
    size_t words = prowl_plane_words(&floors->stack);
    floors->walled = (uint64_t *)prowl_allocate_zeroed(4 * words, sizeof(uint64_t));
    if (!floors->walled) return false;
    floors->covered = floors->walled + words;
    floors->solid = floors->covered + words;
    floors->repeated = floors->solid + words;
    floors->level = sight_mesh(fog->definition.zone)->level;
    if (!fog->is_from_zone || !prowl_zone_is_uneven(fog->definition.zone)) return true;
    floors->cells = (ProwlFloorCell *)prowl_allocate(cell_count(floors), sizeof *floors->cells);
    return floors->cells != NULL;
}

// Copies what two fogs share, and reads the four strips round it.
static bool read_beside(ProwlFog *fog, const ProwlFog *source) {
    ProwlFloors *floors = &fog->floors;
    ProwlFogCell shift = prowl_fog_shift(source, fog);
    ProwlCellBox kept = prowl_fog_shared_cells(source, fog);
    int32_t rows = prowl_floor_rows(&fog->terrain.extent), old_rows = prowl_floor_rows(&source->terrain.extent);
    memset(floors->walled, 0xff, prowl_plane_words(&floors->stack) * sizeof(uint64_t));
    for (size_t i = 0; floors->cells && i < cell_count(floors); i++) floors->cells[i] = (ProwlFloorCell){NAN, NAN};
    for (int floor = 0; floor < floors->bands.count; floor++) {
        prowl_copy_bits((ProwlPlaneRows){&source->floors.stack, source->floors.walled, floor * old_rows},
                        (ProwlPlaneRows){&floors->stack, floors->walled, floor * rows}, kept, shift);
        for (int32_t y = kept.top; floors->cells && y < kept.bottom; y++) {
            memcpy(prowl_floor_cell(floors, kept.left, floor * rows + y),
                   prowl_floor_cell(&source->floors, kept.left - shift.column, floor * old_rows + y - shift.row),
                   (size_t)(kept.right - kept.left) * sizeof *floors->cells);
        }
    }
    int32_t width = fog->definition.width, height = fog->definition.height;
    ProwlCellBox strips[] = {{0, 0, width, kept.top},
                             {0, kept.bottom, width, height},
                             {0, kept.top, kept.left, kept.bottom},
                             {kept.right, kept.top, width, kept.bottom}};
    for (int i = 0; i < PROWL_COUNT(strips); i++) {
        if (prowl_patch_within(&fog->terrain.extent, strips[i]).right == 0) continue;
        ProwlCellBox patch = prowl_patch_grown(strips[i], prowl_floors_reach(fog));
        if (!prowl_floors_read_level(fog, prowl_patch_within(&fog->terrain.extent, patch))) return false;
    }
    return true;
}

static bool can_copy(const ProwlFog *fog, const ProwlFog *source) {
    const ProwlFloors *a = &fog->floors, *b = &source->floors;
    return fog->is_from_zone && source->is_from_zone && source->definition.zone == fog->definition.zone &&
           source->zone_revision == fog->definition.zone->revision && b->gap_count == 0 &&
           source->definition.cell_size == fog->definition.cell_size && source->eye_height == fog->eye_height &&
           source->wall_cells == fog->wall_cells && prowl_same_place(source->lattice.anchor, fog->lattice.anchor) &&
           !a->cells == !b->cells && a->bands.count == b->bands.count &&
           memcmp(a->bands.tops, b->bands.tops, (size_t)(a->bands.count - 1) * sizeof(float)) == 0;
}

bool prowl_floors_start(ProwlFog *fog, const ProwlFog *source) {
    ProwlFloors *floors = &fog->floors;
    ProwlCellBox whole = {0, 0, fog->definition.width, fog->definition.height};
    do {
        prowl_add_floors(&floors->bands, floors, fog->eye_height);
        floors->gap_count = 0;
        prowl_floors_free(floors);
        if (!allocate(fog)) return false;
        if (!(source && can_copy(fog, source) ? read_beside(fog, source) : prowl_floors_read_level(fog, whole))) {
            return false;
        }
    } while (floors->gap_count > 0);
    note_repeats(fog, whole);
    prowl_floors_read_obstacles(fog, whole);
    return true;
}
