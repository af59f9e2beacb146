// What the parts above leave of one of a part's triangles.
#include "nav/mesh/ground.h"

enum { SOURCE_LAYER, HIDDEN_LAYER };
// So many shapes over a triangle are a heap, and it is then halved so often to see which of them count.
enum { HEAP = 3, HALVINGS = 6 };

// One of a part's triangles.
typedef struct {
    ProwlGroundUpdate *change;
    int32_t part, number;
    ProwlPoint corners[3];
    ProwlBounds bounds;
    bool is_hidden, is_cut;
    const ProwlPart *cover; // the added shape that is being laid over it
    ProwlConvex within;     // the part of it that is near enough to that in height
} Source;

static void hide(Source *source, const ProwlVector *ring, int count) {
    const ProwlCutScratch *scratch = source->change->update.scratch;
    if (!source->is_cut) {
        const ProwlVector own[] = {prowl_ground(source->corners[0]), prowl_ground(source->corners[1]),
                                   prowl_ground(source->corners[2])};
        prowl_overlay_begin(scratch->overlay, scratch->tolerance);
        prowl_overlay_add_ring(scratch->overlay, own, 3, SOURCE_LAYER);
    }
    source->is_cut = true;
    prowl_overlay_add_ring(scratch->overlay, ring, count, HIDDEN_LAYER);
}

static bool hide_under_triangle(void *context, int32_t triangle) {
    Source *source = (Source *)context;
    const ProwlMesh *mesh = source->cover->mesh;
    ProwlConvex hidden = source->within;
    for (int side = 0; side < 3; side++) {
        prowl_clip_left(&hidden, prowl_corner(mesh, triangle, side), prowl_corner(mesh, triangle, (side + 1) % 3), 0);
    }
    ProwlVector ring[PROWL_CONVEX_CORNERS];
    for (int i = 0; i < hidden.count; i++) ring[i] = prowl_ground(hidden.corners[i]);
    if (hidden.count >= 3) hide(source, ring, hidden.count);
    return true;
}

static void hide_under(Source *source, const ProwlPart *cover) {
    ProwlBounds box = cover->bounds;
    if (cover->role == PROWL_PART_SHAPE) {
        source->cover = cover;
        ProwlPoint relative[3] = {source->corners[0], source->corners[1], source->corners[2]};
        for (int i = 0; i < 3; i++) relative[i].height -= prowl_edit_height(cover->edit, prowl_ground(relative[i]));
        prowl_convex_from_triangle(&source->within, relative);
        prowl_clip_to_heights(&source->within, -cover->edit->headroom, cover->edit->headroom);
        if (source->within.count >= 3) prowl_mesh_visit(cover->mesh, source->bounds, hide_under_triangle, source);
    } else if (prowl_part_is_rectangle(cover)) {
        if (!prowl_corners_touch(source->corners, box)) return;
        const ProwlVector ring[] = {box.min, {box.max.x, box.min.y}, box.max, {box.min.x, box.max.y}};
        source->is_hidden = prowl_bounds_hold(box, source->bounds);
        if (!source->is_hidden) hide(source, ring, PROWL_COUNT(ring));
    } else if (cover->edit->type == PROWL_EDIT_REPLACEMENT) {
        source->is_hidden = prowl_is_replaced(cover, source->corners);
    }
}

// Marks the shapes that are needed to hide what they all hide of a triangle, and gives whether that is surely all of
// it.
static bool mark_covers(const Source *source, ProwlVector a, ProwlVector b, ProwlVector c, int halvings) {
    const ProwlEdits *shapes = &source->change->ground->nearby;
    const ProwlVector corners[] = {a, b, c, a, b};
    ProwlBounds bounds = prowl_corner_bounds(corners);
    if (prowl_mark_cover(shapes, prowl_bounds_grown(bounds, prowl_wall_reach(source->change)))) return true;
    if (halvings == 0) {
        prowl_mark_touching(shapes, bounds);
        return false;
    }
    int longest = prowl_longest_side(corners);
    ProwlVector middle = prowl_middle(corners[longest], corners[longest + 1]);
    bool is_first_hidden = mark_covers(source, corners[longest], middle, corners[longest + 2], halvings - 1);
    return mark_covers(source, middle, corners[longest + 1], corners[longest + 2], halvings - 1) && is_first_hidden;
}

// Marks the added shapes above a triangle that are to be laid over it: all of them, unless they are heaped.
static bool choose_covers(Source *source, const ProwlPart *part) {
    ProwlGroundState *ground = source->change->ground;
    ground->nearby.count = 0;
    for (int32_t i = 0; i < ground->found.count; i++) {
        const ProwlPart *cover = &source->change->layer->parts.items[ground->found.items[i]];
        if (cover->role != PROWL_PART_SHAPE || !prowl_part_is_below(part, cover)) continue;
        bool is_near = prowl_corners_touch(source->corners, cover->bounds);
        for (const ProwlPoint *corner = source->corners; corner < source->corners + 3; corner++)
            is_near &=
                fabs(corner->height - prowl_edit_height(cover->edit, prowl_ground(*corner))) <= cover->edit->headroom;
        cover->edit->is_marked = true;
        if (is_near && !prowl_array_push(&ground->nearby, (ProwlEditEntry){cover->edit})) return false;
    }
    if (ground->nearby.count < HEAP) return true;
    for (int32_t i = 0; i < ground->nearby.count; i++) ground->nearby.items[i].edit->is_marked = false;
    source->is_hidden = mark_covers(source, prowl_ground(source->corners[0]), prowl_ground(source->corners[1]),
                                    prowl_ground(source->corners[2]), HALVINGS);
    return true;
}

static int32_t rule(ProwlCover cover, const void *context) {
    (void)context;
    return cover.top == SOURCE_LAYER ? 0 : PROWL_DROPPED;
}

// The side of the source along which an edge without a twin lies, or PROWL_SEAM where it was cut.
static uint8_t side_of(const Source *source, ProwlVector from, ProwlVector to) {
    for (int side = 0; side < 3; side++) {
        ProwlVector a = prowl_ground(source->corners[side]), b = prowl_ground(source->corners[(side + 1) % 3]);
        double reach = 4 * source->change->update.scratch->tolerance * prowl_distance(a, b);
        bool is_along = prowl_dot(prowl_subtract(b, a), prowl_subtract(to, from)) > 0;
        if (is_along && fabs(prowl_orient(a, b, from)) <= reach && fabs(prowl_orient(a, b, to)) <= reach)
            return (uint8_t)side;
    }
    return PROWL_SEAM;
}

static double crossing_at(double a_along, double a_across, double b_along, double b_across, double along) {
    return a_across + (b_across - a_across) * (along - a_along) / (b_along - a_along);
}

// A corner that a rectangle has cut is found again from just the two lines that meet there. Its last bits then do not
// depend on the other cuts of the triangle, which may change while the triangles beside that corner stay.
static ProwlVector canonical(const Source *source, ProwlVector place) {
    const ProwlIndices *found = &source->change->ground->found;
    double reach = 4 * source->change->update.scratch->tolerance;
    ProwlVector line = {NAN, NAN};
    for (int side = 0; side < 3; side++) {
        if (prowl_same_place(place, prowl_ground(source->corners[side]))) return place;
    }
    for (int32_t i = 0; i < 2 * found->count; i++) {
        const ProwlPart *cover = &source->change->layer->parts.items[found->items[i / 2]];
        ProwlVector corner = i % 2 ? cover->bounds.max : cover->bounds.min;
        if (!prowl_part_is_rectangle(cover)) continue;
        if (fabs(corner.x - place.x) <= reach) line.x = corner.x;
        if (fabs(corner.y - place.y) <= reach) line.y = corner.y;
    }
    for (int side = 0; side < 3; side++) {
        ProwlVector a = prowl_ground(source->corners[side]), b = prowl_ground(source->corners[(side + 1) % 3]);
        if (prowl_precedes(b, a)) {
            b = a;
            a = prowl_ground(source->corners[(side + 1) % 3]);
        }
        ProwlVector exact = {isnan(line.x) ? crossing_at(a.y, a.x, b.y, b.x, line.y) : line.x,
                             isnan(line.y) ? crossing_at(a.x, a.y, b.x, b.y, line.x) : line.y};
        if (prowl_distance(exact, place) <= 2 * reach) return exact;
    }
    return place;
}

static bool stage_cut(const Source *source, ProwlStaged staged) {
    ProwlCutScratch *scratch = source->change->update.scratch;
    const ProwlPart *part = &source->change->layer->parts.items[source->part];
    const ProwlCut *cut = NULL;
    if (prowl_overlay_cut(scratch->overlay, rule, NULL, &cut, NULL) != PROWL_OK) return false;
    for (int32_t i = 0; i < cut->triangles.count; i++) {
        const ProwlCutTriangle *triangle = &cut->triangles.items[i];
        for (int side = 0; side < 3; side++) {
            ProwlVector from = cut->vertices.items[triangle->vertex[side]],
                        to = cut->vertices.items[triangle->vertex[(side + 1) % 3]];
            staged.corner[side] = canonical(source, from);
            staged.heights.at[side] =
                part->offset.height +
                prowl_mesh_height(part->mesh, source->number, prowl_subtract(from, prowl_ground(part->offset)));
            staged.origin.side[side] = triangle->twin[side] >= 0 ? (uint8_t)PROWL_INSIDE : side_of(source, from, to);
        }
        if (!prowl_array_push(&scratch->staged, staged)) return false;
    }
    return true;
}

// Most triangles that rectangles cut are left convex, and need no overlay. False for one that does.
static bool trim(const Source *source, const ProwlPart *part, ProwlConvex *rest) {
    const ProwlIndices *found = &source->change->ground->found;
    bool is_trimmed = false;
    prowl_convex_from_triangle(rest, source->corners);
    for (int pass = 0; pass < 2 && !is_trimmed; pass++) {
        is_trimmed = true;
        for (int32_t i = 0; i < found->count; i++) {
            const ProwlPart *cover = &source->change->layer->parts.items[found->items[i]];
            if (!prowl_part_is_below(part, cover) || !prowl_part_is_rectangle(cover)) continue;
            is_trimmed &= prowl_subtract_bounds(rest, cover->bounds, 2 * source->change->update.scratch->tolerance);
        }
    }
    return is_trimmed && rest->count + 2 <= PROWL_CONVEX_CORNERS;
}

// Stages a fan over a part of the source.
static bool stage_convex(const Source *source, ProwlStaged staged, const ProwlConvex *rest) {
    for (int last = 2; last < rest->count; last++) {
        const int corners[] = {0, last - 1, last, 0};
        for (int side = 0; side < 3; side++) {
            ProwlVector from = prowl_ground(rest->corners[corners[side]]),
                        to = prowl_ground(rest->corners[corners[side + 1]]);
            bool is_outer = corners[side + 1] == (corners[side] + 1) % rest->count;
            staged.corner[side] = canonical(source, from);
            staged.origin.side[side] = is_outer ? side_of(source, from, to) : (uint8_t)PROWL_INSIDE;
        }
        if (!prowl_array_push(&source->change->update.scratch->staged, staged)) return false;
    }
    return true;
}

// Rounding in an overlay depends on the order of its input, so that must not depend on the index's history.
void prowl_sort_parts(const ProwlLayer *layer, ProwlIndices *numbers) {
    for (int32_t i = 1; i < numbers->count; i++) {
        int32_t number = numbers->items[i], at = i;
        for (; at > 0 && prowl_part_is_below(&layer->parts.items[number], &layer->parts.items[numbers->items[at - 1]]);
             at--) {
            numbers->items[at] = numbers->items[at - 1];
        }
        numbers->items[at] = number;
    }
}

static bool stage_uncovered(Source *source, ProwlStaged staged) {
    const ProwlLayer *layer = source->change->layer;
    const ProwlPart *part = &layer->parts.items[source->part];
    const ProwlIndices *found = &source->change->ground->found;
    ProwlConvex rest;
    bool is_covered = found->count > 0 && prowl_part_is_below(part, &layer->parts.items[prowl_array_last(found)]);
    if (is_covered && layer->is_tiled && trim(source, part, &rest)) return stage_convex(source, staged, &rest);
    if (is_covered && !choose_covers(source, part)) return false;
    for (int32_t i = 0; i < found->count && !source->is_hidden; i++) {
        const ProwlPart *cover = &layer->parts.items[found->items[i]];
        if (prowl_part_is_below(part, cover) && (cover->role != PROWL_PART_SHAPE || cover->edit->is_marked))
            hide_under(source, cover);
    }
    if (source->is_hidden) return true;
    return source->is_cut ? stage_cut(source, staged)
                          : prowl_array_push(&source->change->update.scratch->staged, staged);
}

// Whether a side is a wall of its part that nothing can join, so that stitching need not look at it. A rectangle is
// joined only along its border, and holds whatever has opened a wall under it.
static bool stays_wall(const Source *source, int side) {
    const ProwlLayer *layer = source->change->layer;
    const ProwlPart *part = &layer->parts.items[source->part];
    const ProwlIndices *found = &source->change->ground->found;
    if (part->role == PROWL_PART_BRIDGE || prowl_twin(part->mesh, prowl_edge(source->number, side)) != PROWL_NONE)
        return false;
    ProwlVector a = prowl_ground(source->corners[side]), b = prowl_ground(source->corners[(side + 1) % 3]);
    ProwlBounds bounds = prowl_segment_bounds(a, b);
    if (prowl_part_is_rectangle(part)) {
        return prowl_bounds_overlap(bounds,
                                    prowl_bounds_grown(part->bounds, -64 * source->change->update.scratch->tolerance));
    }
    bounds = prowl_bounds_grown(bounds, 2 * source->change->ground->widest_weld);
    for (int32_t i = 0; i < found->count; i++) {
        const ProwlPart *other = &layer->parts.items[found->items[i]];
        if (other != part && !prowl_part_is_rectangle(other) && prowl_bounds_overlap(other->bounds, bounds))
            return false;
    }
    return true;
}

bool prowl_stage_part_triangle(ProwlGroundUpdate *change, int32_t part_number, int32_t number) {
    const ProwlLayer *layer = change->layer;
    const ProwlPart *part = &layer->parts.items[part_number];
    ProwlIndices *found = &change->ground->found;
    Source source;
    source.change = change;
    source.part = part_number;
    source.number = number;
    source.is_hidden = source.is_cut = false;
    prowl_moved_corners(part->mesh, number, part->offset, source.corners);
    ProwlStaged staged = {.origin = {number, part_number, PROWL_NONE, {0, 1, 2}},
                          .area = part->mesh->triangles.items[number].area};
    if (part->role == PROWL_PART_LEVEL) staged.area = part->edit->kinds[staged.area];
    if (layer->is_sight) staged.area = 0;
    for (int side = 0; side < 3; side++) {
        staged.corner[side] = prowl_ground(source.corners[side]);
        staged.heights.at[side] = source.corners[side].height;
        change->update.has_heights |= source.corners[side].height != layer->mesh->level;
    }
    source.bounds = prowl_corner_bounds(staged.corner);
    ProwlBounds near = prowl_bounds_grown(source.bounds, 2 * change->ground->widest_weld);
    found->count = 0;
    if (part->role != PROWL_PART_TILE && !prowl_find_parts(layer, near, found)) return false;
    prowl_sort_parts(layer, found);
    ProwlCutScratch *scratch = change->update.scratch;
    int32_t first = scratch->staged.count;
    if (!stage_uncovered(&source, staged)) return false;
    for (int side = 0; side < 3 && first < scratch->staged.count; side++) {
        if (!stays_wall(&source, side)) continue;
        for (ProwlStaged *own = scratch->staged.items + first; own < scratch->staged.items + scratch->staged.count;
             own++) {
            for (int i = 0; i < 3; i++) own->walls |= (uint8_t)((own->origin.side[i] == side) << i);
        }
    }
    return true;
}
