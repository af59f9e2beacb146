// The tiles and seams of a 2D layer. Each is built from the true outlines near it, which are the same for its
// neighbours, so their borders agree. A square of the quadtree is divided while too many small things touch it, so the
// leaves depend only on the edits that there are. A leaf is a tile if a shape or a cell is near it.
// Recursion here is no deeper than MOST_DIVISIONS.
#include "nav/mesh/ground.h"

enum { CROWD = 16, MOST_DIVISIONS = 22, ROOT_EXTENTS = 64 };
enum { FLOOR_LAYER, BLOCKED_LAYER, OPENED_LAYER, TILE_LAYER, FIRST_AREA_LAYER };

typedef struct {
    ProwlGroundUpdate *change;
    ProwlBounds square, near; // the second is grown by as far as a wall's effect reaches
    const ProwlEdit *edit;    // the one being looked at
    int weight;
    bool has_shapes;
    bool is_cleared; // one added shape covers all of `near`, so that no other outline counts
    bool failed;
} Leaf;

static double root_size(const ProwlZone *zone) {
    ProwlVector size = prowl_subtract(zone->loaded_bounds.max, zone->loaded_bounds.min);
    return ROOT_EXTENTS * prowl_max(size.x, size.y);
}

static const ProwlMesh *floor_of(const Leaf *leaf, const ProwlEdit *edit) {
    if (!edit->level) return NULL;
    return leaf->change->layer->is_sight ? prowl_level_sight(edit->level) : prowl_level_floor(edit->level);
}

static bool is_small(const Leaf *leaf, ProwlBounds bounds) {
    return prowl_bounds_extent(bounds) <= 2 * (leaf->square.max.x - leaf->square.min.x);
}

static bool try_clearing(void *context, int32_t number) {
    Leaf *leaf = (Leaf *)context;
    leaf->is_cleared = prowl_edit_covers(leaf->change->ground->edits.items[number].edit, leaf->near);
    return !leaf->is_cleared;
}

static bool note_edit(void *context, int32_t number) {
    Leaf *leaf = (Leaf *)context;
    const ProwlEdit *edit = leaf->change->ground->edits.items[number].edit;
    if (!prowl_bounds_overlap(edit->bounds, leaf->near)) return true;
    leaf->has_shapes |= edit->type >= PROWL_EDIT_CELL;
    return !leaf->has_shapes;
}

static bool weigh_triangle(void *context, int32_t triangle) {
    Leaf *leaf = (Leaf *)context;
    ProwlBounds bounds = prowl_bounds_moved(prowl_triangle_bounds(floor_of(leaf, leaf->edit), triangle),
                                            prowl_ground(leaf->edit->offset));
    if (!prowl_bounds_overlap(bounds, leaf->near)) return true;
    leaf->weight += is_small(leaf, bounds);
    return leaf->weight <= CROWD;
}

static bool weigh_edit(void *context, int32_t number) {
    Leaf *leaf = (Leaf *)context;
    const ProwlEdit *edit = leaf->edit = leaf->change->ground->edits.items[number].edit;
    bool has_areas = edit->area != 0 || (edit->level && edit->level->kinds.count > 0);
    if (!prowl_bounds_overlap(edit->bounds, leaf->near) || (leaf->is_cleared && !has_areas)) return true;
    if (is_small(leaf, edit->bounds))
        leaf->weight += edit->shape.points.count < CROWD / 2 ? edit->shape.points.count / 2 : CROWD / 4;
    prowl_visit_moved(floor_of(leaf, edit), edit->offset, leaf->near, weigh_triangle, leaf);
    return leaf->weight <= CROWD;
}

// Each area has a layer of its own, in the order in which they hold. `classes` lists their kinds.
static int32_t area_layer(Leaf *leaf, ProwlKind area) {
    ProwlIndices *kinds = &leaf->change->ground->classes;
    if (kinds->count == 0 || prowl_array_last(kinds) != area) leaf->failed |= !prowl_array_push(kinds, area);
    return FIRST_AREA_LAYER + kinds->count - !leaf->failed;
}

static bool find_corners(const Leaf *leaf, int32_t triangle, ProwlVector corners[3]) {
    for (int side = 0; side < 3; side++) {
        corners[side] =
            prowl_add(prowl_corner(floor_of(leaf, leaf->edit), triangle, side), prowl_ground(leaf->edit->offset));
    }
    return prowl_triangle_touches(corners[0], corners[1], corners[2], leaf->near);
}

static bool add_floor_triangle(void *context, int32_t triangle) {
    Leaf *leaf = (Leaf *)context;
    ProwlVector corners[3];
    if (!find_corners(leaf, triangle, corners)) return true;
    prowl_overlay_add_ring(leaf->change->update.scratch->overlay, corners, 3, FLOOR_LAYER);
    for (int side = 0; side < 3; side++) {
        if (prowl_twin(floor_of(leaf, leaf->edit), prowl_edge(triangle, side)) != PROWL_NONE) continue;
        ProwlVectors *walls = &leaf->change->ground->places;
        leaf->failed |= !prowl_array_push(walls, corners[side]) || !prowl_array_push(walls, corners[(side + 1) % 3]);
    }
    return !leaf->failed;
}

static bool add_floor_area(void *context, int32_t triangle) {
    Leaf *leaf = (Leaf *)context;
    ProwlKind area = leaf->edit->kinds[floor_of(leaf, leaf->edit)->triangles.items[triangle].area];
    ProwlVector corners[3];
    if (area != 0 && find_corners(leaf, triangle, corners)) {
        prowl_overlay_add_ring(leaf->change->update.scratch->overlay, corners, 3, area_layer(leaf, area));
    }
    return !leaf->failed;
}

// Adds the stretches of a wall without thickness that no added shape clears.
static bool add_thin_wall(const Leaf *leaf, ProwlVector a, ProwlVector b) {
    ProwlCutScratch *scratch = leaf->change->update.scratch;
    const ProwlEdits *edits = &leaf->change->ground->nearby;
    ProwlVectors *points = &scratch->border;
    points->count = 0;
    bool added = prowl_array_push(points, a);
    for (int32_t i = 0; added && i < edits->count; i++) {
        const ProwlShape *shape = &edits->items[i].edit->shape;
        added = prowl_add_splits(points, a, b, shape->points.items, shape->ring_ends.items, shape->ring_ends.count,
                                 scratch->tolerance);
    }
    if (added) prowl_order_splits(points, 1, a, b, scratch->tolerance);
    if (!added || !prowl_array_push(points, b)) return false;
    for (int32_t k = 0; k + 1 < points->count; k++) {
        ProwlVector middle = prowl_middle(points->items[k], points->items[k + 1]);
        bool is_cleared = false;
        for (int32_t i = 0; i < edits->count; i++) {
            is_cleared |= edits->items[i].edit->type == PROWL_EDIT_SHAPE &&
                          prowl_shape_contains(&edits->items[i].edit->shape, middle);
        }
        if (!is_cleared) prowl_overlay_add_wall(scratch->overlay, points->items + k, 2);
    }
    return true;
}

static bool add_floor(Leaf *leaf) {
    ProwlVectors *walls = &leaf->change->ground->places;
    walls->count = 0;
    prowl_visit_moved(floor_of(leaf, leaf->edit), leaf->edit->offset, leaf->near, add_floor_triangle, leaf);
    // A wall without thickness is a wall on both its sides.
    const ProwlVector *ends = walls->items;
    for (int32_t i = 0; i < walls->count && !leaf->failed; i += 2) {
        for (int32_t k = i + 2; k + 1 < walls->count; k += 2) {
            if (!prowl_same_place(ends[i], ends[k + 1]) || !prowl_same_place(ends[i + 1], ends[k])) continue;
            if (!add_thin_wall(leaf, ends[i], ends[i + 1])) return false;
        }
    }
    return !leaf->failed;
}

static void add_bounds(ProwlOverlay *overlay, ProwlBounds box, int32_t layer) {
    const ProwlVector ring[] = {box.min, {box.max.x, box.min.y}, box.max, {box.min.x, box.max.y}};
    prowl_overlay_add_ring(overlay, ring, PROWL_COUNT(ring), layer);
}

static bool add_outlines(Leaf *leaf) {
    const ProwlEdits *edits = &leaf->change->ground->nearby;
    ProwlCutScratch *scratch = leaf->change->update.scratch;
    prowl_overlay_begin(scratch->overlay, scratch->tolerance);
    if (leaf->is_cleared) add_bounds(scratch->overlay, leaf->near, OPENED_LAYER);
    for (int32_t i = 0; i < edits->count && !leaf->is_cleared; i++) {
        const ProwlEdit *edit = leaf->edit = edits->items[i].edit;
        if (edit->type == PROWL_EDIT_SHAPE && !prowl_outline_touches(&edit->shape, leaf->near)) continue;
        bool blocks = edit->state == PROWL_CELL_BLOCKED ||
                      (edit->state == PROWL_CELL_SEE_THROUGH && !leaf->change->layer->is_sight);
        if (edit->level && !add_floor(leaf)) return false;
        if (!edit->level)
            prowl_overlay_add_shape(scratch->overlay, &edit->shape, blocks ? BLOCKED_LAYER : OPENED_LAYER);
    }
    return true;
}

static bool add_areas(Leaf *leaf) {
    const ProwlEdits *edits = &leaf->change->ground->nearby;
    const ProwlIndices *kinds = &leaf->change->ground->classes;
    for (int32_t i = 0; i < edits->count && !leaf->change->layer->is_sight; i++) {
        const ProwlEdit *edit = leaf->edit = edits->items[i].edit;
        if (edit->level && edit->level->kinds.count > 0)
            prowl_visit_moved(floor_of(leaf, edit), edit->offset, leaf->near, add_floor_area, leaf);
        // A shape without an area keeps the one that was there, but a cell takes it away.
        if (edit->area != 0 || (edit->state == PROWL_CELL_OPEN && kinds->count > 0)) {
            prowl_overlay_add_shape(leaf->change->update.scratch->overlay, &edit->shape, area_layer(leaf, edit->area));
        }
    }
    return !leaf->failed;
}

static int32_t ground_rule(ProwlCover cover, const void *context) {
    (void)context;
    bool is_floor = (cover.layers >> FLOOR_LAYER & 1) && !(cover.layers >> BLOCKED_LAYER & 1);
    return is_floor || cover.layers >> OPENED_LAYER & 1 ? 0 : PROWL_DROPPED;
}

static int32_t tile_rule(ProwlCover cover, const void *context) {
    if (!(cover.layers >> TILE_LAYER & 1) || ground_rule(cover, NULL) == PROWL_DROPPED) return PROWL_DROPPED;
    return cover.top < FIRST_AREA_LAYER ? 0 : ((const ProwlIndices *)context)->items[cover.top - FIRST_AREA_LAYER];
}

// `owner` is NULL for a tile. For a seam it is the piece, and the edits above that do not count.
static bool build_rectangle(Leaf *leaf, ProwlEdit *owner) {
    ProwlGroundUpdate *change = leaf->change;
    ProwlCutScratch *scratch = change->update.scratch;
    ProwlGroundState *ground = change->ground;
    const ProwlCut *cut = NULL;
    ground->classes.count = 0;
    if (!prowl_find_edits(ground, leaf->near, &ground->nearby)) return false;
    while (owner && prowl_array_last(&ground->nearby).edit != owner) ground->nearby.count--;
    if (!add_outlines(leaf)) return false;
    if (change->layer->radius > 0 && !prowl_shrink_overlay(change, ground_rule, leaf->near)) return false;
    add_bounds(scratch->overlay, leaf->square, TILE_LAYER);
    return add_areas(leaf) &&
           prowl_overlay_cut(scratch->overlay, tile_rule, &ground->classes, &cut, NULL) == PROWL_OK &&
           prowl_soup_from_cut(&ground->soup, cut) &&
           prowl_add_soup_part(change, owner ? PROWL_PART_SEAM : PROWL_PART_TILE, owner, leaf->square);
}

// Where the ground depends on both of two levels.
static ProwlBounds seam_between(const ProwlGroundUpdate *change, const ProwlEdit *a, const ProwlEdit *b) {
    return prowl_bounds_grown(prowl_bounds_common(a->bounds, b->bounds), prowl_wall_reach(change));
}

bool prowl_add_seams(ProwlGroundUpdate *change, ProwlEdit *piece) {
    ProwlEdits lower = {0};
    bool done = prowl_find_edits(change->ground,
                                 prowl_bounds_grown(piece->bounds, 64 * change->update.scratch->tolerance), &lower);
    while (lower.count > 0 && !prowl_edit_precedes(prowl_array_last(&lower).edit, piece)) lower.count--;
    for (int32_t i = 0; done && i < lower.count; i++) {
        ProwlBounds seam = seam_between(change, piece, lower.items[i].edit);
        // The seam with a level that it meets only at a corner usually lies within another.
        bool is_needed = true;
        for (int32_t k = 0; k < lower.count; k++) {
            ProwlBounds other = seam_between(change, piece, lower.items[k].edit);
            is_needed &= !prowl_bounds_hold(other, seam) || (k >= i && prowl_bounds_hold(seam, other));
        }
        Leaf leaf = {change, seam, prowl_bounds_grown(seam, prowl_wall_reach(change))};
        done = !is_needed || build_rectangle(&leaf, piece);
    }
    prowl_array_free(&lower);
    return done;
}

typedef struct {
    const ProwlLayer *layer;
    ProwlBounds bounds;
    int32_t found;
} TileSearch;

static bool try_tile(void *context, int32_t number) {
    TileSearch *search = (TileSearch *)context;
    const ProwlPart *part = &search->layer->parts.items[number];
    if (part->role == PROWL_PART_TILE && prowl_bounds_hold(part->bounds, search->bounds)) search->found = number;
    return search->found == PROWL_NONE;
}

// The tile that holds the whole of some bounds, or PROWL_NONE.
static int32_t tile_around(const ProwlLayer *layer, ProwlBounds bounds) {
    TileSearch search = {layer, bounds, PROWL_NONE};
    ProwlVector centre = prowl_middle(bounds.min, bounds.max);
    prowl_locator_overlap(&layer->index, (ProwlBounds){centre, centre}, try_tile, &search);
    return search.found;
}

static bool is_new(const ProwlLayer *layer, int32_t tile) {
    return tile != PROWL_NONE && layer->parts.items[tile].stamp == layer->map.stamp;
}

static bool remove_tiles_in(ProwlGroundUpdate *change, ProwlBounds square, bool is_replaced) {
    ProwlIndices *found = &change->ground->found;
    if (!prowl_find_parts(change->layer, square, found)) return false;
    for (int32_t i = 0; i < found->count; i++) {
        const ProwlPart *part = &change->layer->parts.items[found->items[i]];
        if (part->role != PROWL_PART_TILE || !prowl_bounds_hold(square, part->bounds)) continue;
        if (!prowl_remove_part(change, found->items[i], is_replaced)) return false;
    }
    return true;
}

static bool renew(ProwlGroundUpdate *change, ProwlBounds square, ProwlBounds changed, int depth) {
    if (!prowl_bounds_overlap(square, changed)) return true;
    const ProwlLayer *layer = change->layer;
    int32_t old = tile_around(layer, square);
    if (is_new(layer, old)) return true;
    Leaf leaf = {change, square, prowl_bounds_grown(square, prowl_wall_reach(change))};
    prowl_locator_overlap(&change->ground->index, leaf.near, note_edit, &leaf);
    if (!leaf.has_shapes) return remove_tiles_in(change, square, false);
    prowl_locator_overlap(&change->ground->index, leaf.near, try_clearing, &leaf);
    bool is_least = depth == MOST_DIVISIONS || square.max.x - square.min.x < 8 * layer->radius;
    prowl_locator_overlap(&change->ground->index, leaf.near, weigh_edit, &leaf);
    if (leaf.weight <= CROWD || is_least) return remove_tiles_in(change, square, true) && build_rectangle(&leaf, NULL);
    if (old != PROWL_NONE && !prowl_remove_part(change, old, false)) return false;
    ProwlVector centre = prowl_middle(square.min, square.max);
    for (int quarter = 0; quarter < 4; quarter++) {
        ProwlBounds child = square;
        (quarter & 1 ? &child.min : &child.max)->x = centre.x;
        (quarter & 2 ? &child.min : &child.max)->y = centre.y;
        if (!renew(change, child, old != PROWL_NONE ? square : changed, depth + 1)) return false;
    }
    return true;
}

bool prowl_renew_tiles(ProwlGroundUpdate *change, ProwlBounds bounds) {
    const ProwlZone *zone = change->update.zone;
    bounds = prowl_bounds_grown(bounds, 2 * prowl_wall_reach(change));
    if (is_new(change->layer, tile_around(change->layer, bounds))) return true;
    // The lattice starts at no round number, so that no wall is likely to run along the border of a tile.
    double size = root_size(zone);
    ProwlVector origin =
        prowl_subtract(zone->loaded_bounds.min, (ProwlVector){0.3819660112501051 * size, 0.4142135623730951 * size});
    int64_t first_x = (int64_t)floor((bounds.min.x - origin.x) / size),
            last_x = (int64_t)floor((bounds.max.x - origin.x) / size);
    int64_t first_y = (int64_t)floor((bounds.min.y - origin.y) / size),
            last_y = (int64_t)floor((bounds.max.y - origin.y) / size);
    for (int64_t y = first_y; y <= last_y; y++) {
        for (int64_t x = first_x; x <= last_x; x++) {
            ProwlBounds root = {{origin.x + (double)x * size, origin.y + (double)y * size},
                                {origin.x + (double)(x + 1) * size, origin.y + (double)(y + 1) * size}};
            if (!renew(change, root, bounds, 0)) return false;
        }
    }
    return true;
}
