// Making a fog's floors, and covering their cells with obstacles.
#include "fog/fog.h"
#include "grid/zone.h"
#include "sense/scene.h"

#include <string.h>

ProwlBounds prowl_zone_sight_bounds(const ProwlZone *zone) {
    ProwlBounds bounds = prowl_bounds_grown(prowl_open_ground(zone)->bounds, zone->sight ? 0 : zone->inset);
    const ProwlGrid *grid = prowl_followed_grid(zone);
    if (!grid) return bounds;
    ProwlBounds cells = prowl_grid_layout_bounds(&grid->layout);
    prowl_bounds_join(&bounds, cells);
    return bounds;
}

bool prowl_zone_is_uneven(const ProwlZone *zone) {
    return prowl_open_ground(zone)->heights.count > 0 || zone->occluders.placements.count > 0;
}

int32_t prowl_floors_reach(const ProwlFog *fog) {
    double inset = fog->definition.zone->inset / fog->definition.cell_size;
    return (int32_t)prowl_min(2 * inset, PROWL_MAX_FOG_SIDE) + 1 + (fog->floors.grounds ? fog->wall_cells + 1 : 0);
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
            prowl_put_bits(&floors->stack, floors->covered, y, patch, false);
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
    prowl_free(floors->grounds);
    prowl_free(floors->steps);
    floors->walled = floors->covered = floors->solid = floors->repeated = NULL;
    floors->grounds = floors->targets = NULL;
    floors->steps = NULL;
}

static size_t cell_count(const ProwlFloors *floors) {
    return (size_t)floors->stack.width * (size_t)floors->stack.height;
}

size_t prowl_floors_bytes(const ProwlFloors *floors) {
    return (floors->walled ? 4 * prowl_plane_words(&floors->stack) * sizeof(uint64_t) : 0) +
           cell_count(floors) * ((floors->grounds ? 2 * sizeof(float) : 0) + (floors->steps ? sizeof(uint16_t) : 0));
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
    floors->level = prowl_open_ground(fog->definition.zone)->level;
    const ProwlZone *zone = fog->definition.zone;
    bool is_uneven = prowl_zone_is_uneven(zone);
    // Level ground that was never shrunk ends at its walls.
    if (!fog->is_from_zone || (!is_uneven && (zone->sight || zone->inset == 0))) return true;
    size_t count = cell_count(floors) + 2 * (size_t)PROWL_LANES; // vectors may be read from the last cell on
    floors->steps = (uint16_t *)prowl_allocate(count, sizeof *floors->steps);
    if (floors->steps) memset(floors->steps, 0xff, count * sizeof *floors->steps);
    if (is_uneven) floors->grounds = (float *)prowl_allocate(2 * count, sizeof(float));
    if (floors->grounds) floors->targets = floors->grounds + count;
    for (size_t i = 0; floors->grounds && i < 2 * count; i++) floors->grounds[i] = NAN;
    return floors->steps && (floors->grounds || !is_uneven);
}

// Copies what two fogs share, and reads the four strips round it, and their borders even where they are empty.
static bool read_beside(ProwlFog *fog, const ProwlFog *source) {
    ProwlFloors *floors = &fog->floors;
    ProwlFogCell shift = prowl_fog_shift(source, fog);
    ProwlCellBox kept = prowl_fog_shared_cells(source, fog);
    int32_t rows = prowl_floor_rows(&fog->terrain.extent), old_rows = prowl_floor_rows(&source->terrain.extent);
    memset(floors->walled, 0xff, prowl_plane_words(&floors->stack) * sizeof(uint64_t));
    for (int floor = 0; floor < floors->bands.count; floor++) {
        prowl_copy_bits((ProwlPlaneRows){&source->floors.stack, source->floors.walled, floor * old_rows},
                        (ProwlPlaneRows){&floors->stack, floors->walled, floor * rows}, kept, shift);
        for (int32_t y = kept.top; floors->steps && y < kept.bottom; y++) {
            size_t to = prowl_floor_cell(floors, kept.left, floor * rows + y), count = (size_t)(kept.right - kept.left);
            size_t from = prowl_floor_cell(&source->floors, kept.left - shift.column, floor * old_rows + y - shift.row);
            memcpy(floors->steps + to, source->floors.steps + from, count * sizeof *floors->steps);
            if (!floors->grounds) continue;
            memcpy(floors->grounds + to, source->floors.grounds + from, count * sizeof(float));
            memcpy(floors->targets + to, source->floors.targets + from, count * sizeof(float));
        }
    }
    int32_t width = fog->definition.width, height = fog->definition.height;
    ProwlCellBox strips[] = {{0, kept.top, kept.left, kept.bottom},
                             {kept.right, kept.top, width, kept.bottom},
                             {0, 0, width, kept.top},
                             {0, kept.bottom, width, height}};
    bool has_same_cells =
        shift.column == 0 && shift.row == 0 && width == source->definition.width && height == source->definition.height;
    floors->known = kept;
    for (int i = 0; i < PROWL_COUNT(strips) && !has_same_cells; i++) {
        ProwlCellBox patch =
            prowl_patch_within(&fog->terrain.extent, prowl_patch_grown(strips[i], prowl_floors_reach(fog)));
        if (!prowl_floors_read_level(fog, &patch)) return false;
        floors->known = prowl_patches_joined(floors->known, strips[i]);
    }
    return true;
}

static bool can_copy(const ProwlFog *fog, const ProwlFog *source) {
    const ProwlFloors *a = &fog->floors, *b = &source->floors;
    return fog->is_from_zone && source->is_from_zone && source->definition.zone == fog->definition.zone &&
           source->ground_revision == fog->definition.zone->base.revision &&
           source->occluder_revision == fog->definition.zone->occluders.revision && b->gap_count == 0 &&
           source->definition.cell_size == fog->definition.cell_size && source->eye_height == fog->eye_height &&
           source->wall_cells == fog->wall_cells && prowl_same_place(source->lattice.anchor, fog->lattice.anchor) &&
           !a->grounds == !b->grounds && !a->steps == !b->steps && a->bands.count == b->bands.count &&
           memcmp(a->bands.tops, b->bands.tops, (size_t)(a->bands.count - 1) * sizeof(float)) == 0;
}

bool prowl_floors_start(ProwlFog *fog, const ProwlFog *source) {
    ProwlFloors *floors = &fog->floors;
    ProwlCellBox whole = {0, 0, fog->definition.width, fog->definition.height};
    do {
        prowl_add_floors(&floors->bands, floors, fog->eye_height);
        floors->gap_count = 0;
        prowl_floors_free(floors);
        floors->known = whole;
        if (!allocate(fog)) return false;
        if (!(source && can_copy(fog, source) ? read_beside(fog, source) : prowl_floors_read_level(fog, &whole))) {
            return false;
        }
    } while (floors->gap_count > 0);
    prowl_floors_note_repeats(fog, whole);
    prowl_floors_read_obstacles(fog, whole);
    return true;
}
