// An eye's mask: the cells that the zone lets it see, on each floor, and the walls that face those.
// On level ground the zone's outline of the view is filled. Uneven ground, concealment and obstacles of limited
// height take a line to each cell.
#include "base/angle.h"
#include "fog/mask.h"
#include "sense/scene.h"

#include <string.h>

enum { MASKS_IN_A_BATCH = 4 };

static bool has_cleared_cells(const ProwlFog *fog, ProwlCellBox area) {
    for (int32_t x = area.left; fog->has_cleared && x < area.right; x += 64) {
        for (int32_t y = area.top; y < area.bottom; y++) {
            uint64_t bits = prowl_bits_from(&fog->terrain.extent, fog->planes[PROWL_CLEARED], x, y);
            if (bits & prowl_bits_below(area.right - x)) return true;
        }
    }
    return false;
}

static bool may_meet_obstacle(const ProwlFog *fog, ProwlCellBox area, ProwlPoint eye) {
    if (!fog->scene || fog->definition.zone->obstacles.count == 0) return false;
    ProwlBounds bounds = prowl_fog_patch_bounds(fog, area);
    prowl_bounds_include(&bounds, prowl_ground(eye));
    return prowl_may_hold_obstacle(fog->scene, bounds);
}

// In basic mode an eye looks from the middle of its cell, unless a wall or a drop is between them.
static ProwlPoint snapped(const ProwlFog *fog, ProwlPoint feet, ProwlFogMember *member) {
    const ProwlEye *eye = &member->eye;
    ProwlPoint middle = prowl_lift(prowl_fog_sample(fog, eye->x, eye->y), feet.height);
    if (!fog->scene) return middle;
    if (!prowl_extent_holds(&fog->terrain.extent, eye->x, eye->y)) return feet;
    if (member->has_clear_cell && !member->mask_changed && eye->x == member->mask.x && eye->y == member->mask.y &&
        feet.height == member->mask.feet.height) {
        return middle;
    }
    int32_t y = prowl_floor_of(&fog->floors.bands, feet.height) * prowl_floor_rows(&fog->terrain.extent) + eye->y;
    if (prowl_bit_at(&fog->floors.stack, fog->floors.solid, eye->x, y)) return feet;
    if (fog->floors.grounds) {
        middle.height = fog->floors.grounds[prowl_floor_cell(&fog->floors, eye->x, y)];
        if (!(fabs(middle.height - feet.height) <= fog->eye_height / 2)) return feet;
    }
    ProwlPoint from = prowl_lift(prowl_ground(feet), feet.height + fog->eye_height / 2);
    ProwlPoint to = prowl_lift(prowl_ground(middle), middle.height + fog->eye_height / 2);
    ProwlRayHit hit;
    member->located = prowl_scene_locate_eye(fog->scene, from, member->located);
    ProwlSightWalkResult verdict = prowl_walk_sight(fog->scene, member->located, from, to);
    if (verdict == PROWL_WALK_UNSURE) return prowl_scene_cast(fog->scene, from, to, &hit) ? feet : middle;
    PROWL_ASSERT(prowl_scene_cast(fog->scene, from, to, &hit) == (verdict == PROWL_WALK_BLOCKED));
    return verdict == PROWL_WALK_BLOCKED ? feet : middle;
}

ProwlMaskKey prowl_mask_key(const ProwlFog *fog, ProwlFogMember *member) {
    const ProwlEye *eye = &member->eye;
    const ProwlSight *sight = &member->settings.sight;
    ProwlMaskKey key = {{0}};
    if (!prowl_fog_is_exact(fog) || eye->ignores_walls || eye->area.right == 0) return key;
    ProwlPoint feet = member->settings.position;
    if (prowl_frame_dimensions(fog->definition.frame) == 2) feet.height = 0;
    if (fog->scene && !fog->is_from_zone && !may_meet_obstacle(fog, eye->area, feet)) return key;
    if (eye->is_centred) feet = snapped(fog, feet, member);
    return (ProwlMaskKey){feet, sight->height, sight->radius, eye->x, eye->y, (int32_t)sight->mode, true};
}

// Flips, in each row that an edge crosses, the cells on its right within one word. Places are from the view's corner.
static inline void flip_right_of(const ProwlEyeView *view, int32_t width, ProwlVector a, ProwlVector b, int32_t top,
                                 int32_t bottom) {
    double slope = (b.x - a.x) / (b.y - a.y), start = width - a.x;
    for (int32_t y = top; y < bottom; y++) {
        int32_t flipped = (int32_t)prowl_clamp(start - (y - a.y) * slope, 0, width), x = width - flipped - !flipped;
        view->words[(ptrdiff_t)(x >> 6) * view->rows + y] ^= (0 - (uint64_t)(flipped != 0)) << (x & 63);
    }
}

// Whether an edge may touch the cell round a place.
static inline bool may_touch_cell(ProwlVector a, ProwlVector b, ProwlVector middle) {
    ProwlVector half = prowl_scale(prowl_subtract(b, a), 0.5), offset = prowl_subtract(prowl_add(a, half), middle);
    return (fabs(offset.x) < fabs(half.x) + 0.51) & (fabs(offset.y) < fabs(half.y) + 0.51) &
           (fabs(prowl_cross(half, offset)) < 0.51 * (fabs(half.x) + fabs(half.y)));
}

static bool fill_outline(const ProwlMaskMaker *mask, ProwlFogMember *member, ProwlViewOutline *outline) {
    const ProwlFog *fog = mask->fog;
    const ProwlEyeView view = mask->view;
    ProwlCellBox area = mask->eye->area;
    ProwlBounds bounds = prowl_fog_patch_bounds(fog, area);
    ProwlViewCone cone = {mask->from, 0, 0, 2 * PROWL_PI, true, !fog->is_from_zone, member->located, mask->window};
    cone.radius = prowl_max(prowl_max(mask->from.x - bounds.min.x, bounds.max.x - mask->from.x),
                            prowl_max(mask->from.y - bounds.min.y, bounds.max.y - mask->from.y));
    if (!prowl_scene_outline(fog->scene, &cone, outline)) return false;
    if (outline->points.count == 0) return true;
    ProwlVector corner = prowl_fog_sample(fog, area.left, area.top), last = {0, 0};
    ProwlVector own = {(double)(mask->eye->x - area.left), (double)(mask->eye->y - area.top)};
    double scale = fog->cells_per_unit;
    bool is_touched =
        !mask->eye->is_centred || !member->located ||
        may_meet_obstacle(fog, (ProwlCellBox){mask->eye->x, mask->eye->y, mask->eye->x + 1, mask->eye->y + 1},
                          mask->from);
    for (int32_t i = -1, last_row = 0; i < outline->points.count; i++) {
        ProwlVector next =
            prowl_scale(prowl_subtract(outline->points.items[i < 0 ? outline->points.count - 1 : i], corner), scale);
        int32_t row = view.rows - (int32_t)prowl_clamp(view.rows - next.y, 0, view.rows);
        if (i >= 0) {
            if (row != last_row)
                flip_right_of(&view, area.right - area.left, last, next, prowl_least(row, last_row),
                              prowl_most(row, last_row));
            is_touched = is_touched || may_touch_cell(last, next, own);
        }
        last = next;
        last_row = row;
    }
    for (int32_t i = view.rows; i < prowl_eye_view_size(&view); i++)
        view.words[i] ^= 0 - (view.words[i - view.rows] >> 63);
    member->has_clear_cell =
        !is_touched && fog->is_from_zone &&
        prowl_same_place(prowl_ground(mask->from), prowl_fog_sample(fog, mask->eye->x, mask->eye->y));
    return true;
}

// Gives the cells of the eye's area that are walls. False if there are none.
static bool read_walls(const ProwlMaskMaker *mask, uint64_t *walls) {
    const ProwlFog *fog = mask->fog;
    const ProwlEyeView *view = &mask->view;
    ProwlCellBox area = mask->eye->area;
    int32_t first_row = mask->floor * prowl_floor_rows(&fog->terrain.extent);
    uint64_t any = 0;
    for (int32_t strip = 0, x = view->left; strip < view->strips; strip++, x += 64) {
        uint64_t inside = prowl_bits_between(area.left - x, area.right - x);
        for (int32_t y = area.top; y < area.bottom; y++) {
            uint64_t bits =
                fog->floors.solid ? prowl_bits_from(&fog->floors.stack, fog->floors.solid, x, first_row + y) : 0;
            if (!fog->is_from_zone) bits |= prowl_bits_from(&fog->terrain.extent, fog->terrain.opaque, x, y);
            any |= *walls++ = bits & inside;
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

// A narrow cone needs only part of a mask: itself, with room to turn, and the cells that light its walls.
static ProwlViewWindow window_for(const ProwlFog *fog, const ProwlEye *eye) {
    const ProwlVector turn = {0.96, 0.28}; // about 16 degrees
    ProwlVector right = prowl_turned(eye->right_edge, (ProwlVector){turn.x, -turn.y});
    ProwlVector left = prowl_turned(eye->left_edge, turn);
    double sine = prowl_cross(right, left), size = fog->definition.cell_size;
    if (eye->cone != PROWL_CONE_NARROW || sine < 0.1) return (ProwlViewWindow){{0, 0}};
    // Both sides move out by this many cells.
    double margin = 1.5 * fog->wall_cells + 0.1;
    ProwlVector apex = prowl_subtract(eye->place, prowl_scale(prowl_add(right, left), margin / sine));
    return (ProwlViewWindow){prowl_add(fog->definition.origin, prowl_scale(apex, size)), right, left};
}

static bool is_narrowed(const ProwlViewWindow *window) { return window->right.x != 0 || window->right.y != 0; }

bool prowl_mask_covers_cone(const ProwlFogMember *member) {
    const ProwlViewWindow *window = &member->window;
    ProwlVector right = member->eye.right_edge, left = member->eye.left_edge;
    if (!is_narrowed(window) || !member->mask.is_needed) return true;
    return member->eye.cone == PROWL_CONE_NARROW &&
           prowl_min(prowl_min(prowl_cross(window->right, right), prowl_cross(right, window->left)),
                     prowl_min(prowl_cross(window->right, left), prowl_cross(left, window->left))) >= 0;
}

static inline bool overlaps(ProwlCellBox a, ProwlCellBox b) {
    return ((a.left - b.right) & (b.left - a.right) & (a.top - b.bottom) & (b.top - a.bottom)) < 0;
}

// A wall may also have come between an eye and the middle of its cell.
static inline ProwlCellBox cells_in_reach(const ProwlEye *eye) {
    return prowl_patches_joined(eye->area, (ProwlCellBox){eye->x, eye->y, eye->x + 1, eye->y + 1});
}

void prowl_review_mask(ProwlFog *fog, int32_t slot) {
    ProwlFogTrack *track = &fog->tracks.items[slot];
    ProwlFogMember *member = &fog->members.items[slot];
    const ProwlEye *eye = &member->eye;
    ProwlVector place = prowl_fog_among_samples(fog, prowl_ground(track->position));
    int32_t x = prowl_cell_below(place.x), y = prowl_cell_below(place.y);
    // Most are far from every change, and their tracks are enough to tell.
    ProwlCellBox near = {x - track->reach, y - track->reach, x + track->reach, y + track->reach};
    if (!track->is_placed) near = cells_in_reach(eye);
    for (int i = 0; i < fog->changed_count; i++) {
        ProwlCellBox cells = fog->changed[i];
        if (!overlaps(near, cells) || eye->area.right == 0 || !overlaps(cells_in_reach(eye), cells)) continue;
        // Cleared cells change how all of a mask is made.
        if (member->mask.is_needed && !fog->has_cleared &&
            prowl_window_misses_bounds(&member->window, prowl_fog_patch_bounds(fog, cells))) {
            continue;
        }
        member->mask_changed = member->eye_changed = true;
        track->is_placed = fog->is_quiet.items[slot] = false;
    }
}

// Keeps the cells that are in the eye's area, and not in `plane` unless that is NULL.
static void trim(const ProwlMaskMaker *mask, const uint64_t *plane) {
    uint64_t *words = mask->view.words;
    ProwlCellBox area = mask->eye->area;
    int32_t first_row = mask->floor * prowl_floor_rows(&mask->fog->terrain.extent);
    for (int32_t x = area.left; x < area.right; x += 64) {
        uint64_t inside = prowl_bits_below(area.right - x);
        for (int32_t y = area.top; y < area.bottom; y++) {
            *words++ &= plane ? inside & ~prowl_bits_from(&mask->fog->floors.stack, plane, x, first_row + y) : inside;
        }
    }
}

// Cells that show the same ground as on the floor below take after that one.
static void copy_repeats(const ProwlMaskMaker *mask) {
    const ProwlFloors *floors = &mask->fog->floors;
    const ProwlEyeView *view = &mask->view;
    int32_t first_row = mask->floor * prowl_floor_rows(&mask->fog->terrain.extent) + view->top;
    const uint64_t *below = view->words - prowl_eye_view_size(view);
    for (int32_t strip = 0, i = 0; strip < view->strips; strip++) {
        for (int32_t row = 0; row < view->rows; row++, i++) {
            view->words[i] |=
                below[i] & prowl_bits_from(&floors->stack, floors->repeated, view->left + 64 * strip, first_row + row);
        }
    }
}

static bool fill_floor(const ProwlMaskMaker *mask, ProwlFogMember *member, ProwlViewOutline *outline,
                       ProwlBundle *bundle) {
    const ProwlFog *fog = mask->fog;
    bool is_outlined = fog->scene && !fog->floors.grounds && !mask->has_cleared;
    bool has_repeats = fog->floors.grounds && mask->floor > 0;
    memset(mask->view.words, is_outlined ? 0 : 0xff, (size_t)prowl_eye_view_size(&mask->view) * sizeof(uint64_t));
    if (is_outlined && !fill_outline(mask, member, outline)) return false;
    trim(mask, has_repeats ? fog->floors.repeated : NULL);
    if (!is_outlined || (fog->scene->has_partial_obstacles && may_meet_obstacle(fog, mask->eye->area, mask->from)))
        prowl_trace_mask(mask, bundle);
    if (has_repeats) copy_repeats(mask);
    return true;
}

static bool make_mask(const ProwlFog *fog, ProwlFogMember *member, uint64_t *words, ProwlMaskScratch *scratch) {
    const ProwlMaskKey *key = &member->mask;
    const ProwlEye *eye = &member->eye;
    ProwlMaskMaker mask = {fog, eye, prowl_fog_eye_above(fog, key->feet, key->height), prowl_eye_view_frame(eye, 0)};
    ptrdiff_t size = prowl_eye_view_size(&mask.view);
    if (!prowl_array_reserve(&scratch->words, 2 * size)) return false;
    if (fog->scene) member->located = prowl_scene_locate_eye(fog->scene, mask.from, member->located);
    member->has_clear_cell = false;
    mask.window = member->window = window_for(fog, eye);
    mask.has_cleared = fog->is_from_zone && has_cleared_cells(fog, eye->area);
    ProwlBundle bundle;
    if (fog->scene) prowl_start_bundle(&bundle, fog->scene, mask.from, !fog->floors.grounds);
    // Without its zone, a fog can tell nothing about other floors than the eye's.
    int own_floor = prowl_floor_of(&fog->floors.bands, key->feet.height);
    for (mask.floor = 0; mask.floor < fog->floors.bands.count; mask.floor++) {
        mask.view.words = words + mask.floor * size;
        if (!fog->floors.grounds && mask.floor != own_floor) {
            memset(mask.view.words, 0, (size_t)size * sizeof *words);
        } else if (!fill_floor(&mask, member, &scratch->outline, &bundle)) {
            return false;
        }
    }
    for (mask.floor = 0; mask.floor < fog->floors.bands.count; mask.floor++) {
        mask.view.words = words + mask.floor * size;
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
