// An eye's mask: the cells that the zone lets it see, on each floor, and the walls that face those.
// Where every wall is upright and without a top, that is the zone's outline of the view, filled. Elsewhere it is rays.
#include "base/angle.h"
#include "fog/fog.h"
#include "sense/scene.h"

#include <string.h>

enum { WIDEST_BLOCK = 8, MASKS_IN_A_BATCH = 4 };

#define SECTOR (PROWL_PI / 4)

static bool has_cleared_cells(const ProwlFog *fog, ProwlCellBox area) {
    for (int32_t x = area.left; fog->has_cleared && x < area.right; x += 64) {
        for (int32_t y = area.top; y < area.bottom; y++) {
            uint64_t bits = prowl_bits_from(&fog->terrain.extent, fog->planes[PROWL_CLEARED], x, y);
            if (bits & prowl_bits_below(area.right - x)) return true;
        }
    }
    return false;
}

// What an outline cannot show.
typedef struct {
    bool has_low_obstacle, has_concealment;
} NearbyObstacles;

static bool note_obstacle(void *context, const ProwlObstacle *obstacle) {
    NearbyObstacles *found = (NearbyObstacles *)context;
    const ProwlShape *shape = &obstacle->shape;
    found->has_concealment |= shape->sight_depth > 0;
    found->has_low_obstacle |= !shape->see_through && (isfinite(shape->bottom) || isfinite(shape->top));
    return true;
}

static NearbyObstacles look_around(const ProwlFog *fog, ProwlCellBox area) {
    NearbyObstacles found = {false, false};
    ProwlBounds bounds = prowl_fog_patch_bounds(fog, area);
    if (!fog->scene || fog->floors.cells) return found;
    double reach = fog->scene->is_flat ? 0 : PROWL_MAX_COORDINATE;
    prowl_scene_overlap(fog->scene, prowl_lift(bounds.min, -reach), prowl_lift(bounds.max, reach), NULL, note_obstacle,
                        &found);
    found.has_low_obstacle &= !fog->scene->is_flat;
    return found;
}

// In basic mode an eye looks from the middle of its cell, unless a wall or a drop is between them.
static ProwlPoint snapped(const ProwlFog *fog, ProwlPoint feet, const ProwlEye *eye) {
    ProwlPoint middle = prowl_lift(prowl_fog_sample(fog, eye->x, eye->y), feet.height);
    if (!fog->scene) return middle;
    if (!prowl_extent_holds(&fog->terrain.extent, eye->x, eye->y)) return feet;
    int32_t y = prowl_floor_of(&fog->floors.bands, feet.height) * prowl_floor_rows(&fog->terrain.extent) + eye->y;
    if (prowl_bit_at(&fog->floors.stack, fog->floors.solid, eye->x, y)) return feet;
    if (fog->floors.cells) {
        middle.height = prowl_floor_cell(&fog->floors, eye->x, y)->ground;
        if (!(fabs(middle.height - feet.height) <= fog->eye_height / 2)) return feet;
    }
    ProwlPoint from = prowl_lift(prowl_ground(feet), feet.height + fog->eye_height / 2);
    ProwlPoint to = prowl_lift(prowl_ground(middle), middle.height + fog->eye_height / 2);
    ProwlRayHit hit;
    return prowl_scene_cast(fog->scene, from, to, &hit) ? feet : middle;
}

ProwlMaskKey prowl_mask_key(const ProwlFog *fog, const ProwlFogMember *member) {
    const ProwlEye *eye = &member->eye;
    const ProwlSight *sight = &member->settings.sight;
    ProwlMaskKey key = {{0}};
    if (!prowl_fog_is_exact(fog) || eye->ignores_walls || eye->area.right == 0) return key;
    ProwlPoint feet = member->settings.position;
    if (prowl_frame_dimensions(fog->definition.frame) == 2) feet.height = 0;
    key = (ProwlMaskKey){eye->is_centred ? snapped(fog, feet, eye) : feet,
                         sight->height,
                         sight->radius,
                         0,
                         2 * PROWL_PI,
                         eye->x,
                         eye->y,
                         (int32_t)sight->mode,
                         true};
    if (fog->floors.cells && sight->angle + SECTOR < 2 * PROWL_PI) {
        key.heading = floor(prowl_wrap_angle(sight->heading) / SECTOR + 0.5) * SECTOR;
        key.angle = sight->angle + SECTOR;
    }
    return key;
}

typedef struct {
    const ProwlFog *fog;
    const ProwlEye *eye;
    ProwlPoint from;
    ProwlEyeView view; // of the floor in hand
    int floor;
    int own_floor; // the only one that a fog without its zone can tell anything about

    // For rays.
    uint64_t *tested;        // laid out as the view
    const uint64_t *outline; // likewise; NULL unless rays have only to find what is concealed within it
    ProwlVector ahead, edge; // the middle of the cone, and the cosine and sine of half its angle
    bool has_cone;
} Mask;

// Marks, in each row that an edge crosses, the first cell on its right. A row's marks are its spans' ends.
static void mark_edge(const Mask *mask, ProwlVector a, ProwlVector b) {
    ProwlCellBox area = mask->eye->area;
    int32_t top = prowl_most(area.top, prowl_cell_above(prowl_min(a.y, b.y)));
    int32_t bottom = prowl_least(area.bottom, prowl_cell_above(prowl_max(a.y, b.y)));
    if (top >= bottom) return;
    double slope = (b.x - a.x) / (b.y - a.y);
    for (int32_t y = top; y < bottom; y++) {
        double crossing = prowl_clamp(a.x + (y - a.y) * slope, area.left - 1, area.right);
        int32_t x = prowl_most(area.right - (int32_t)(area.right - crossing), area.left) - mask->view.left;
        if (x < 64 * mask->view.strips) *prowl_eye_view_word(&mask->view, x >> 6, y) ^= (uint64_t)1 << (x & 63);
    }
}

static bool fill_outline(const Mask *mask, ProwlViewOutline *outline) {
    const ProwlFog *fog = mask->fog;
    ProwlBounds bounds = prowl_fog_patch_bounds(fog, mask->eye->area);
    ProwlViewCone cone = {mask->from, 0, 0, 2 * PROWL_PI, true, !fog->is_from_zone};
    cone.radius = prowl_max(prowl_max(mask->from.x - bounds.min.x, bounds.max.x - mask->from.x),
                            prowl_max(mask->from.y - bounds.min.y, bounds.max.y - mask->from.y));
    if (!prowl_scene_outline(fog->scene, &cone, outline)) return false;
    if (outline->points.count == 0) return true;
    ProwlVector last = prowl_fog_among_samples(fog, prowl_array_last(&outline->points));
    for (int32_t i = 0; i < outline->points.count; i++) {
        ProwlVector next = prowl_fog_among_samples(fog, outline->points.items[i]);
        mark_edge(mask, last, next);
        last = next;
    }
    for (int32_t y = mask->eye->area.top; y < mask->eye->area.bottom; y++) {
        uint64_t inside = 0;
        for (int32_t strip = 0; strip < mask->view.strips; strip++) {
            uint64_t *word = prowl_eye_view_word(&mask->view, strip, y);
            uint64_t bits = *word;
            for (int shift = 1; shift < 64; shift *= 2) bits ^= bits << shift;
            *word = bits ^ inside;
            inside = 0 - (*word >> 63);
        }
    }
    return true;
}

static bool cast_ray(const Mask *mask, ProwlFogCell cell) {
    const ProwlFog *fog = mask->fog;
    ProwlPoint target = prowl_fog_target(fog, cell);
    if (mask->outline) {
        int32_t x = cell.column - mask->view.left;
        ptrdiff_t word = prowl_eye_view_word(&mask->view, x >> 6, cell.row) - mask->view.words;
        // A line that is wholly blocked is the outline's business: a grid's fog leaves the zone's walls out of that.
        ProwlRayHit hit;
        return !(mask->outline[word] >> (x & 63) & 1) || prowl_scene_sees(fog->scene, mask->from, target) ||
               (!fog->is_from_zone && prowl_scene_cast(fog->scene, mask->from, target, &hit));
    }
    if (!fog->is_from_zone && cell.floor != mask->own_floor) return false;
    if (isnan(target.height)) return false;
    if (!fog->is_from_zone || fog->has_cleared) return prowl_fog_line_is_clear(fog, mask->from, target);
    return prowl_scene_sees(fog->scene, mask->from, target);
}

// No cell is tested twice, nor on two floors that share it.
static bool sees_cell(const Mask *mask, int floor, int32_t x, int32_t y) {
    const ProwlFog *fog = mask->fog;
    ptrdiff_t word = prowl_eye_view_word(&mask->view, (x - mask->view.left) >> 6, y) - mask->view.words +
                     (ptrdiff_t)(floor - mask->floor) * prowl_eye_view_size(&mask->view);
    uint64_t bit = (uint64_t)1 << ((x - mask->view.left) & 63);
    if (mask->tested[word] & bit) return (mask->view.words[word] & bit) != 0;
    ProwlFogCell cell = {x, y, floor}, below = {x, y, floor - 1};
    bool is_shared =
        floor > 0 && fog->floors.cells && prowl_fog_target(fog, cell).height == prowl_fog_target(fog, below).height;
    bool is_seen = is_shared ? sees_cell(mask, floor - 1, x, y) : cast_ray(mask, cell);
    mask->tested[word] |= bit;
    mask->view.words[word] = (mask->view.words[word] & ~bit) | (is_seen ? bit : 0);
    return is_seen;
}

static bool is_out_of_view(const Mask *mask, ProwlCellBox block) {
    ProwlVector middle = {(block.left + block.right) / 2.0, (block.top + block.bottom) / 2.0};
    ProwlVector offset = prowl_subtract(middle, (ProwlVector){mask->eye->x + 0.5, mask->eye->y + 0.5});
    double slack = 0.5 * (block.right - block.left + block.bottom - block.top) + 1;
    if (prowl_length(offset) > sqrt(mask->eye->radius_squared) + slack) return true;
    ProwlVector turned = {prowl_dot(offset, mask->ahead), fabs(prowl_cross(offset, mask->ahead))};
    return mask->has_cone && prowl_cross(mask->edge, turned) > slack;
}

// A block whose four corners agree is taken to be all alike, so a shadow narrower than a body may be missed.
static void fill_block(const Mask *mask, ProwlCellBox block) {
    int32_t right = block.right - 1, bottom = block.bottom - 1;
    int seen = sees_cell(mask, mask->floor, block.left, block.top) + sees_cell(mask, mask->floor, right, block.top) +
               sees_cell(mask, mask->floor, block.left, bottom) + sees_cell(mask, mask->floor, right, bottom);
    if (seen == 0 || (right - block.left <= 1 && bottom - block.top <= 1)) return;
    if (seen == 4) {
        for (int32_t y = block.top; y <= bottom; y++) prowl_eye_view_mark(&mask->view, y, block.left, block.right);
        return;
    }
    ProwlCellBox first = block, second = block;
    if (right - block.left > bottom - block.top) {
        second.left = (block.left + right) / 2;
        first.right = second.left + 1;
    } else {
        second.top = (block.top + bottom) / 2;
        first.bottom = second.top + 1;
    }
    fill_block(mask, first);
    fill_block(mask, second);
}

static void fill_by_rays(const Mask *mask) {
    const ProwlFog *fog = mask->fog;
    ProwlCellBox area = mask->eye->area;
    int32_t side = (int32_t)prowl_clamp(fog->eye_height / 2 * fog->cells_per_unit, 1, WIDEST_BLOCK);
    if (mask->outline) side = prowl_most(side, WIDEST_BLOCK / 2);
    // Blocks share their borders, and stay where they are as the eye moves.
    for (int32_t y = area.top - area.top % side; y < area.bottom; y += side) {
        for (int32_t x = area.left - area.left % side; x < area.right; x += side) {
            ProwlCellBox block = prowl_patches_shared((ProwlCellBox){x, y, x + side + 1, y + side + 1}, area);
            if (!is_out_of_view(mask, block)) fill_block(mask, block);
        }
    }
}

// Trims the mask to the eye's area, and gives the cells of that which are walls. False if there are none.
static bool read_walls(const Mask *mask, uint64_t *walls) {
    const ProwlFog *fog = mask->fog;
    const ProwlEyeView *view = &mask->view;
    ProwlCellBox area = mask->eye->area;
    int32_t first_row = mask->floor * prowl_floor_rows(&fog->terrain.extent);
    uint64_t any = 0;
    memset(walls, 0, (size_t)prowl_eye_view_size(view) * sizeof *walls);
    for (int32_t strip = 0, x = view->left; strip < view->strips; strip++, x += 64) {
        uint64_t inside = prowl_bits_between(area.left - x, area.right - x);
        for (int32_t y = area.top; y < area.bottom; y++) {
            uint64_t *word = prowl_eye_view_word(view, strip, y);
            uint64_t bits =
                fog->floors.solid ? prowl_bits_from(&fog->floors.stack, fog->floors.solid, x, first_row + y) : 0;
            if (!fog->is_from_zone) bits |= prowl_bits_from(&fog->terrain.extent, fog->terrain.opaque, x, y);
            *word &= inside;
            any |= walls[word - view->words] = bits & inside;
        }
    }
    return any != 0;
}

// Spreads the light one cell deeper into the walls. Gives whether it lit any.
static bool light_walls(const ProwlEyeView *view, const uint64_t *walls, uint64_t *widened) {
    uint64_t *words = view->words;
    int32_t rows = view->rows, size = prowl_eye_view_size(view);
    for (int32_t i = 0; i < size; i++) widened[i] = words[i] | words[i] << 1 | words[i] >> 1;
    for (int32_t i = rows; i < size; i++) {
        widened[i] |= words[i - rows] >> 63;
        widened[i - rows] |= words[i] << 63;
    }
    uint64_t any = 0;
    for (int32_t first = 0; first < size; first += rows) {
        for (int32_t i = first, last = first + rows - 1; i <= last; i++) {
            uint64_t lit = (widened[i - (i > first)] | widened[i] | widened[i + (i < last)]) & walls[i] & ~words[i];
            words[i] |= lit;
            any |= lit;
        }
    }
    return any != 0;
}

// `room` has as many words as the mask, and at least two floors'.
static bool fill_open_cells(Mask *mask, const ProwlMaskKey *key, uint64_t *room, ProwlViewOutline *outline) {
    const ProwlFog *fog = mask->fog;
    uint64_t *words = mask->view.words;
    size_t size = (size_t)prowl_eye_view_size(&mask->view), floors = (size_t)fog->floors.bands.count;
    NearbyObstacles near = look_around(fog, mask->eye->area);
    memset(words, 0, size * floors * sizeof *words);
    if (fog->scene && !fog->floors.cells && !near.has_low_obstacle &&
        !(fog->is_from_zone && has_cleared_cells(fog, mask->eye->area))) {
        if (!fill_outline(mask, outline)) return false;
        if (!near.has_concealment) return true;
        mask->outline = (const uint64_t *)memcpy(room + size, words, size * sizeof *words);
        memset(words, 0, size * sizeof *words);
        floors = 1;
    }
    memset(room, 0, size * floors * sizeof *words);
    mask->has_cone = key->angle < 2 * PROWL_PI;
    mask->ahead = prowl_direction(key->heading);
    mask->edge = prowl_direction(key->angle / 2);
    for (mask->floor = 0; (size_t)mask->floor < floors; mask->floor++) {
        mask->view.words = words + (size_t)mask->floor * size;
        mask->tested = room + (size_t)mask->floor * size;
        fill_by_rays(mask);
    }
    for (size_t i = 0; mask->outline && i < size; i++) words[i] &= mask->outline[i];
    return true;
}

static bool make_mask(const ProwlFog *fog, const ProwlFogMember *member, uint64_t *words, ProwlMaskScratch *scratch) {
    const ProwlMaskKey *key = &member->mask;
    const ProwlEye *eye = &member->eye;
    Mask mask = {fog, eye, prowl_fog_eye_above(fog, key->feet, key->height),
                 prowl_eye_view_frame(eye, prowl_shadow_depth(&fog->terrain.extent, eye))};
    int32_t size = prowl_eye_view_size(&mask.view);
    int floors = fog->floors.bands.count;
    mask.view.words = words;
    mask.own_floor = prowl_floor_of(&fog->floors.bands, key->feet.height);
    if (!prowl_array_reserve(&scratch->words, (int64_t)size * prowl_most(floors, 2)) ||
        !fill_open_cells(&mask, key, scratch->words.items, &scratch->outline)) {
        return false;
    }
    for (mask.floor = 0; mask.floor < floors; mask.floor++) {
        mask.view.words = words + (ptrdiff_t)mask.floor * size;
        bool goes_on = read_walls(&mask, scratch->words.items);
        for (int32_t depth = 0; goes_on && depth < fog->wall_cells; depth++) {
            goes_on = light_walls(&mask.view, scratch->words.items, scratch->words.items + size);
        }
    }
    return true;
}

static void make_some(void *context, int32_t first, int32_t last, int thread) {
    const ProwlFog *fog = (const ProwlFog *)context;
    ProwlMaskScratch *scratch = &fog->mask_scratch[thread];
    for (int32_t i = first; i < last; i++) {
        ProwlMaskJob job = fog->mask_jobs.items[i];
        scratch->failed |= !make_mask(fog, &fog->members.items[job.slot], fog->log.masks.items + job.start, scratch);
    }
}

// The zone may change once an update has returned, so this is never left to the worker, whose pool it cannot share.
bool prowl_fog_make_masks(ProwlFog *fog) {
    prowl_pool_run(fog->worker ? NULL : fog->raster.pool, fog->mask_jobs.count, MASKS_IN_A_BATCH, make_some, fog);
    bool failed = false;
    for (int thread = 0; thread < fog->definition.threads; thread++) {
        failed |= fog->mask_scratch[thread].failed;
        fog->mask_scratch[thread].failed = false;
    }
    return !failed;
}
