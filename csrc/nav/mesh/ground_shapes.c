// The part of an added shape, in a layer without tiles: its own share of the union of the shapes that it merges with,
// once that is shrunk. Where many are heaped, only a few matter at any place, and the rest are left out.
#include "nav/mesh/ground.h"

bool prowl_outline_touches(const ProwlShape *shape, ProwlBounds bounds) {
    const ProwlVector *points = shape->points.items;
    for (int32_t ring = 0, start = 0; ring < shape->ring_ends.count; start = shape->ring_ends.items[ring++]) {
        for (int32_t i = start, last = shape->ring_ends.items[ring] - 1; i < shape->ring_ends.items[ring]; last = i++) {
            if (prowl_triangle_touches(points[last], points[i], points[last], bounds)) return true;
        }
    }
    return false;
}

bool prowl_edit_covers(const ProwlEdit *edit, ProwlBounds bounds) {
    return edit->type == PROWL_EDIT_SHAPE && prowl_bounds_hold(edit->bounds, bounds) &&
           !prowl_outline_touches(&edit->shape, bounds) && prowl_shape_contains(&edit->shape, bounds.min);
}

bool prowl_mark_cover(const ProwlEdits *shapes, ProwlBounds bounds) {
    for (int is_marked = 1; is_marked >= 0; is_marked--) {
        for (int32_t i = 0; i < shapes->count; i++) {
            ProwlEdit *edit = shapes->items[i].edit;
            if (edit->is_marked == is_marked && prowl_edit_covers(edit, bounds)) return edit->is_marked = true;
        }
    }
    return false;
}

void prowl_mark_touching(const ProwlEdits *shapes, ProwlBounds bounds) {
    for (int32_t i = 0; i < shapes->count; i++) {
        ProwlEdit *edit = shapes->items[i].edit;
        edit->is_marked =
            edit->is_marked ||
            (prowl_bounds_overlap(edit->bounds, bounds) &&
             (prowl_outline_touches(&edit->shape, bounds) || prowl_shape_contains(&edit->shape, bounds.min)));
    }
}

bool prowl_shapes_merge(const ProwlEdit *a, const ProwlEdit *b) {
    if (a->type != PROWL_EDIT_SHAPE || b->type != PROWL_EDIT_SHAPE) return false;
    ProwlBounds both = prowl_bounds_common(a->bounds, b->bounds);
    for (int corner = 0; corner < 4; corner++) {
        ProwlVector place = {corner & 1 ? both.max.x : both.min.x, corner & 2 ? both.max.y : both.min.y};
        if (fabs(prowl_edit_height(a, place) - prowl_edit_height(b, place)) > prowl_max(a->step, b->step)) return false;
    }
    return true;
}

bool prowl_find_merging(const ProwlGroundUpdate *change, const ProwlEdit *edit) {
    ProwlEdits *nearby = &change->ground->nearby;
    if (!prowl_find_edits(change->ground, prowl_bounds_grown(edit->bounds, prowl_wall_reach(change)), nearby))
        return false;
    int32_t count = nearby->count;
    nearby->count = 0;
    for (int32_t i = 0; i < count; i++) {
        if (prowl_shapes_merge(edit, nearby->items[i].edit)) nearby->items[nearby->count++] = nearby->items[i];
    }
    return true;
}

bool prowl_find_shrinking(const ProwlGroundUpdate *change, ProwlEdit *edit, uint64_t *signature) {
    ProwlEdits *nearby = &change->ground->nearby;
    nearby->count = 0;
    *signature = 0;
    if (change->layer->radius == 0) return true;
    if (!prowl_find_merging(change, edit)) return false;
    for (int32_t i = 0; i < nearby->count; i++) nearby->items[i].edit->is_marked = nearby->items[i].edit == edit;
    const ProwlShape *shape = &edit->shape;
    for (int32_t ring = 0, start = 0; ring < shape->ring_ends.count; start = shape->ring_ends.items[ring++]) {
        for (int32_t i = start, last = shape->ring_ends.items[ring] - 1; i < shape->ring_ends.items[ring]; last = i++) {
            ProwlBounds near = prowl_segment_bounds(shape->points.items[i], shape->points.items[last]);
            near = prowl_bounds_grown(near, prowl_wall_reach(change));
            if (!prowl_mark_cover(nearby, near)) prowl_mark_touching(nearby, near);
        }
    }
    int32_t count = nearby->count;
    nearby->count = 0;
    for (int32_t i = 0; i < count; i++) {
        if (!nearby->items[i].edit->is_marked) continue;
        *signature = prowl_mix(*signature + nearby->items[i].edit->identity);
        nearby->items[nearby->count++] = nearby->items[i];
    }
    return true;
}

bool prowl_shrink_overlay(const ProwlGroundUpdate *change, ProwlRule rule, ProwlBounds near) {
    ProwlCutScratch *scratch = change->update.scratch;
    const ProwlCut *cut = NULL;
    if (prowl_overlay_cut(scratch->overlay, rule, NULL, &cut, NULL) != PROWL_OK ||
        !prowl_trace_cut(cut, &scratch->bands))
        return false;
    prowl_outlines_trim(&scratch->bands, near);
    return prowl_overlay_begin_moved(scratch->overlay, scratch->tolerance, &scratch->bands, change->layer->radius,
                                     NULL) == PROWL_OK;
}

static int32_t has_all_layers(ProwlCover cover, const void *layers) {
    return cover.layers == *(const uint32_t *)layers ? 0 : PROWL_DROPPED;
}

bool prowl_add_shape_part(ProwlGroundUpdate *change, ProwlEdit *edit) {
    PROWL_ASSERT(edit->type == PROWL_EDIT_SHAPE && !change->layer->is_tiled);
    ProwlCutScratch *scratch = change->update.scratch;
    ProwlSoup *soup = &change->ground->soup;
    const ProwlCut *cut = NULL;
    uint32_t layers = change->layer->radius > 0 ? 3 : 2;
    prowl_overlay_begin(scratch->overlay, scratch->tolerance);
    const ProwlEdits *nearby = &change->ground->nearby;
    for (int32_t i = 0; i < nearby->count; i++)
        prowl_overlay_add_shape(scratch->overlay, &nearby->items[i].edit->shape, 0);
    if (change->layer->radius > 0 &&
        !prowl_shrink_overlay(change, prowl_rule_union, prowl_bounds_grown(edit->bounds, prowl_wall_reach(change))))
        return false;
    prowl_overlay_add_shape(scratch->overlay, &edit->shape, 1);
    if (prowl_overlay_cut(scratch->overlay, has_all_layers, &layers, &cut, NULL) != PROWL_OK ||
        !prowl_soup_from_cut(soup, cut))
        return false;
    for (int32_t i = 0; i < soup->faces.count; i++) soup->faces.items[i].area = edit->area;
    for (int32_t i = 0; i < soup->points.count; i++) {
        soup->points.items[i].height = prowl_edit_height(edit, prowl_ground(soup->points.items[i]));
    }
    return prowl_add_soup_part(change, PROWL_PART_SHAPE, edit, edit->bounds);
}
