// An eye's mask: the cells that the zone lets it see, on each floor, and the walls that face those.
// Where every wall is upright and without a top, that is the zone's outline of the view, filled. Elsewhere it takes
// rays too.
#include "base/angle.h"
#include "fog/mask.h"
#include "sense/scene.h"

#include <string.h>

enum { MASKS_IN_A_BATCH = 4 };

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
    if (!fog->scene) return found;
    double reach = fog->scene->is_flat ? 0 : PROWL_MAX_COORDINATE;
    prowl_scene_overlap(fog->scene, prowl_lift(bounds.min, -reach), prowl_lift(bounds.max, reach), NULL, note_obstacle,
                        &found);
    found.has_low_obstacle &= !fog->scene->is_flat;
    return found;
}

// In basic mode an eye looks from the middle of its cell, unless a wall or a drop is between them.
static ProwlPoint snapped(const ProwlFog *fog, ProwlPoint feet, ProwlFogMember *member) {
    const ProwlEye *eye = &member->eye;
    ProwlPoint middle = prowl_lift(prowl_fog_sample(fog, eye->x, eye->y), feet.height);
    if (!fog->scene) return middle;
    if (!prowl_extent_holds(&fog->terrain.extent, eye->x, eye->y)) return feet;
    if (!member->mask_changed && fog->changed_count == 0 &&
        prowl_same_place(prowl_ground(middle), prowl_ground(member->mask.feet)) &&
        middle.height == member->mask.feet.height &&
        prowl_distance_squared(prowl_ground(middle), prowl_ground(feet)) < member->clear_squared) {
        return middle;
    }
    int32_t y = prowl_floor_of(&fog->floors.bands, feet.height) * prowl_floor_rows(&fog->terrain.extent) + eye->y;
    if (prowl_bit_at(&fog->floors.stack, fog->floors.solid, eye->x, y)) return feet;
    if (fog->floors.cells) {
        middle.height = prowl_floor_cell(&fog->floors, eye->x, y)->ground;
        if (!(fabs(middle.height - feet.height) <= fog->eye_height / 2)) return feet;
    }
    ProwlPoint from = prowl_lift(prowl_ground(feet), feet.height + fog->eye_height / 2);
    ProwlPoint to = prowl_lift(prowl_ground(middle), middle.height + fog->eye_height / 2);
    ProwlRayHit hit;
    member->located = prowl_scene_locate_eye(fog->scene, from, member->located);
    ProwlWalkVerdict verdict = prowl_walk_sight(fog->scene, member->located, from, to);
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
    key = (ProwlMaskKey){eye->is_centred ? snapped(fog, feet, member) : feet,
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

// Marks, in each row that an edge crosses, the first cell on its right. A row's marks are its spans' ends.
static void mark_edge(const ProwlMaskMaker *mask, ProwlVector a, ProwlVector b) {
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

static bool fill_outline(const ProwlMaskMaker *mask, ProwlViewOutline *outline) {
    const ProwlFog *fog = mask->fog;
    ProwlBounds bounds = prowl_fog_patch_bounds(fog, mask->eye->area);
    ProwlViewCone cone = {mask->from, 0, 0, 2 * PROWL_PI, true, !fog->is_from_zone};
    cone.radius = prowl_max(prowl_max(mask->from.x - bounds.min.x, bounds.max.x - mask->from.x),
                            prowl_max(mask->from.y - bounds.min.y, bounds.max.y - mask->from.y));
    cone.located = mask->located;
    cone.window = mask->window;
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

// Trims the mask to the eye's area, and gives the cells of that which are walls. False if there are none.
static bool read_walls(const ProwlMaskMaker *mask, uint64_t *walls) {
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

// The square of a little less than the distance from a place to an outline round it, or than `most`.
static double clearance_squared(const ProwlViewOutline *outline, ProwlVector place, double most) {
    double least = outline->points.count > 0 && most > 0 ? most * most : 0;
    for (int32_t i = 0, last = outline->points.count - 1; i < outline->points.count; last = i++) {
        ProwlVector a = outline->points.items[last], b = outline->points.items[i];
        least = prowl_min(least, prowl_distance_squared(place, prowl_between(a, b, prowl_nearest_share(a, b, place))));
    }
    return 0.99 * least;
}

// Draws the outlines at the eye's height and at that of its own cell's target, in two floors' worth of `room`.
static bool draw_outlines(ProwlMaskMaker *mask, uint64_t *room, ProwlViewOutline *outline) {
    const ProwlFog *fog = mask->fog;
    const ProwlEye *eye = mask->eye;
    ProwlMaskMaker level = *mask;
    ptrdiff_t size = prowl_eye_view_size(&mask->view);
    double height = mask->from.height, slack = fog->scene->body_radius / 4, target = height;
    if (!fog->scene->is_flat && prowl_extent_holds(&fog->terrain.extent, eye->x, eye->y)) {
        target = prowl_fog_target(fog, (ProwlFogCell){eye->x, eye->y, mask->own_floor}).height;
    }
    // A roof could lie between outlines that are farther apart than a body is high.
    if (!(fabs(target - height) > slack && fabs(target - height) <= prowl_cleared_height(fog->scene))) target = height;
    for (int i = 0; i < (target == height ? 1 : 2); i++) {
        level.view.words = (uint64_t *)memset(room + i * size, 0, (size_t)size * sizeof *room);
        level.from.height = i == 0 ? height : target;
        if (!fill_outline(&level, outline)) return false;
    }
    mask->outlines[0] = room;
    mask->outlines[1] = level.view.words;
    mask->low = (float)(prowl_min(height, target) - slack);
    mask->high = (float)(prowl_max(height, target) + slack);
    double usual = fog->floors.level + fog->eye_height; // every cell's target, on level ground
    mask->may_hide &= fog->floors.cells || fog->scene->is_flat || (usual >= mask->low && usual <= mask->high);
    return true;
}

// A narrow cone needs only part of a mask: itself, with room to turn, and the cells that light its walls.
static ProwlViewWindow window_for(const ProwlFog *fog, const ProwlEye *eye, int32_t located) {
    const ProwlVector turn = {0.96, 0.28}; // about 16 degrees
    ProwlVector right = prowl_turned(eye->right_edge, (ProwlVector){turn.x, -turn.y});
    ProwlVector left = prowl_turned(eye->left_edge, turn);
    double sine = prowl_cross(right, left), size = fog->definition.cell_size;
    if (!located || !fog->is_from_zone || eye->cone != PROWL_CONE_NARROW || sine < 0.1)
        return (ProwlViewWindow){{0, 0}};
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

// A wall may also have come between an eye and the middle of its cell.
void prowl_fog_review_masks(ProwlFog *fog) {
    if (fog->changed_count == 0) return;
    // Whatever calls for rays changes all of a mask, however far from its window it is.
    bool is_plain[PROWL_CHANGED_BOUNDS];
    for (int i = 0; i < fog->changed_count; i++) {
        ProwlBounds bounds = fog->changed[i];
        NearbyObstacles near = look_around(fog, prowl_fog_patch(fog, bounds));
        is_plain[i] = fog->scene && prowl_can_walk_sight(fog->scene) && !fog->has_cleared && !fog->floors.cells &&
                      !near.has_concealment && !near.has_low_obstacle && isfinite(bounds.max.x - bounds.min.x);
    }
    for (int32_t slot = 0; slot < fog->members.count; slot++) {
        ProwlFogMember *member = &fog->members.items[slot];
        if (member->eye.area.right == 0) continue;
        ProwlBounds bounds = prowl_fog_patch_bounds(fog, member->eye.area);
        prowl_bounds_include(&bounds, prowl_ground(member->settings.position));
        for (int i = 0; i < fog->changed_count; i++) {
            if (!prowl_bounds_overlap(bounds, fog->changed[i])) continue;
            ProwlBounds cells = prowl_bounds_grown(fog->changed[i], fog->definition.cell_size);
            if (is_plain[i] && prowl_window_misses_bounds(&member->window, cells)) continue;
            member->mask_changed = member->eye_changed = true;
            member->placed_at = 0;
        }
    }
    fog->has_moved = true;
    fog->changed_count = 0;
}

// `room` has three floors' words.
static bool fill_open_cells(ProwlMaskMaker *mask, const ProwlMaskKey *key, uint64_t *room, ProwlViewOutline *outline) {
    const ProwlFog *fog = mask->fog;
    size_t size = (size_t)prowl_eye_view_size(&mask->view);
    NearbyObstacles near = look_around(fog, mask->eye->area);
    memset(mask->view.words, 0, size * (size_t)fog->floors.bands.count * sizeof *room);
    mask->may_hide = fog->scene && !(fog->is_from_zone && has_cleared_cells(fog, mask->eye->area));
    mask->may_show = !near.has_concealment;
    if (mask->may_hide && mask->may_show && !fog->floors.cells && !near.has_low_obstacle) {
        mask->window = window_for(fog, mask->eye, mask->located);
        return fill_outline(mask, outline);
    }
    if (fog->scene && !draw_outlines(mask, room + size, outline)) return false;
    mask->known = room;
    mask->has_cone = key->angle < 2 * PROWL_PI;
    mask->ahead = prowl_direction(key->heading);
    mask->edge = prowl_direction(key->angle / 2);
    prowl_fill_mask_by_rays(mask);
    return true;
}

static bool make_mask(const ProwlFog *fog, ProwlFogMember *member, uint64_t *words, ProwlMaskScratch *scratch) {
    const ProwlMaskKey *key = &member->mask;
    const ProwlEye *eye = &member->eye;
    ProwlMaskMaker mask = {fog, eye, prowl_fog_eye_above(fog, key->feet, key->height),
                           prowl_eye_view_frame(eye, prowl_shadow_depth(&fog->terrain.extent, eye))};
    int32_t size = prowl_eye_view_size(&mask.view);
    int floors = fog->floors.bands.count;
    mask.view.words = words;
    if (fog->scene) mask.located = member->located = prowl_scene_locate_eye(fog->scene, mask.from, member->located);
    mask.own_floor = prowl_floor_of(&fog->floors.bands, key->feet.height);
    if (!prowl_array_reserve(&scratch->words, 3 * (int64_t)size) ||
        !fill_open_cells(&mask, key, scratch->words.items, &scratch->outline)) {
        return false;
    }
    // Where the outline was all that it took, it tells how far the explorer can move before its eye needs another ray.
    bool is_outlined = fog->is_from_zone && !mask.known && eye->is_centred && !is_narrowed(&mask.window);
    member->window = mask.window;
    member->clear_squared = is_outlined ? clearance_squared(&scratch->outline, prowl_ground(key->feet),
                                                            key->radius - fog->definition.cell_size)
                                        : 0;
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
