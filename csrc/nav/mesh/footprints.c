// What obstacles, doors and areas do to the ground, and telling the views when that changes.
#include "nav/mesh/view.h"

// A negative number that orders outlines by their points alone.
static double rank_of(const ProwlOutlines *outlines) {
    uint64_t hash = 0;
    for (int32_t i = 0; i < outlines->points.count; i++) hash = prowl_hash_place(hash, outlines->points.items[i]);
    return -1 - (double)(hash >> 12);
}

ProwlStatus prowl_make_footprint(ProwlZone *zone, const ProwlShape *shape, ProwlKind area, const ProwlDoor *door,
                                 ProwlFootprint *footprint, ProwlError *error) {
    PROWL_ASSERT(area == 0 || !door);
    *footprint = (ProwlFootprint){.bounds = prowl_empty_bounds(), .bottom = -INFINITY, .top = INFINITY, .area = area};
    if (!prowl_zone_make_scratch(zone)) return prowl_out_of_memory(error);
    footprint->conceals = area == 0 && shape->sight_depth > 0;
    if (footprint->conceals) {
        footprint->bounds = prowl_shape_bounds(shape);
        return PROWL_OK;
    }
    if (prowl_frame_dimensions(zone->frame) == 3) {
        // A navmesh only approximates its floor, so a shape that stands on the floor may start a little above the mesh.
        footprint->bottom =
            shape->bottom - prowl_min(zone->climb, prowl_max(shape->top - shape->bottom, zone->climb / 4));
        footprint->top = shape->top;
    }
    footprint->is_door = door != NULL;
    if (door) footprint->door = *door;
    ProwlOutlines *outlines = &footprint->outlines;
    ProwlStatus status = prowl_grow_shape(zone->scratch->overlay, shape, area ? 0 : zone->inset, outlines, error);
    if (status != PROWL_OK) {
        prowl_outlines_free(outlines);
        return status;
    }
    footprint->bounds = prowl_bounds_grown(prowl_outlines_bounds(outlines), 8 * zone->scratch->tolerance);
    footprint->rank = area ? ++zone->footprints->last_rank : rank_of(outlines);
    footprint->is_convex = prowl_outlines_are_convex(outlines);
    footprint->is_active = outlines->points.count > 0;
    return PROWL_OK;
}

bool prowl_reserve_footprints(ProwlZone *zone, int32_t count, int32_t limit) {
    if (!prowl_zone_make_scratch(zone)) return false;
    ProwlFootprints *footprints = zone->footprints;
    while (footprints->slots.count < limit) {
        if (!prowl_array_push(&footprints->slots, (ProwlFootprint){0})) return false;
    }
    return prowl_locator_reserve(&footprints->index, 2 * count, footprints->slots.count);
}

// Whether two footprints cover the same ground in the same way, for a body that both affect.
static bool is_same_cut(const ProwlFootprint *a, const ProwlFootprint *b) {
    return a->is_active && b->is_active && a->rank == b->rank && a->area == b->area && a->bottom == b->bottom &&
           a->top == b->top && prowl_outlines_equal(&a->outlines, &b->outlines);
}

// Lists where the ground differs for a body, and gives how many places that is.
static int list_changes(const ProwlFootprint *before, const ProwlFootprint *after, const ProwlBody *body,
                        ProwlChange changes[2]) {
    bool was = prowl_footprint_affects(before, body), is = prowl_footprint_affects(after, body);
    if (was && is && is_same_cut(before, after)) return 0;
    int count = 0;
    bool is_nudged = was && is && after->area == 0 && prowl_bounds_overlap(before->bounds, after->bounds);
    if (was) changes[count++] = (ProwlChange){before->bounds, .opened = true, .reconnects = !is_nudged};
    if (is)
        prowl_note_change(changes, &count, 2,
                          (ProwlChange){after->bounds, .opened = after->area != 0, .reconnects = !is_nudged});
    return count;
}

void prowl_announce_footprints(ProwlZone *zone, const ProwlFootprint *before, const ProwlFootprint *after) {
    if (zone->scratch->is_silent) return;
    ProwlChange changes[2];
    for (int32_t i = -1; i < zone->views.count; i++) {
        const ProwlView *view = i < 0 ? &zone->plain : zone->views.items[i];
        if (!view->map || view->map->parent) continue;
        for (int k = 0, count = list_changes(before, after, &view->body, changes); k < count; k++) {
            prowl_note_change(view->map->pending, &view->map->pending_count, PROWL_MAX_PENDING, changes[k]);
        }
    }
    for (int which = 0; which < 2; which++) {
        const ProwlFootprint *footprint = which == 0 ? before : after;
        if (!footprint->is_active && !footprint->conceals) continue;
        bool blocks = prowl_footprint_affects(footprint, &zone->plain.body);
        ProwlChange change = {footprint->bounds, blocks && (which == 0 || footprint->area != 0), !blocks};
        prowl_note_change(zone->scratch->unlogged, &zone->scratch->unlogged_count, PROWL_MAX_LOGGED, change);
    }
}

void prowl_swap_footprint(ProwlZone *zone, int32_t slot, ProwlFootprint *other) {
    ProwlFootprints *footprints = zone->footprints;
    PROWL_ASSERT(slot >= 0 && slot < footprints->slots.count);
    ProwlFootprint held = footprints->slots.items[slot];
    prowl_announce_footprints(zone, &held, other);
    if (held.is_active) prowl_locator_remove(&footprints->index, slot);
    if (other->is_active) {
        prowl_locator_insert(&footprints->index, prowl_locator_entry(&footprints->index, slot, other->bounds, 0, 0));
    }
    // The two shapes of an obstacle are no larger than its outline.
    footprints->shape_bytes += 3 * prowl_array_bytes(&other->outlines.points);
    footprints->shape_bytes -= 3 * prowl_array_bytes(&held.outlines.points);
    footprints->slots.items[slot] = *other;
    *other = held;
}

bool prowl_set_footprint(ProwlZone *zone, int32_t slot, ProwlFootprint footprint) {
    bool done = prowl_reserve_footprints(zone, 1, slot + 1) &&
                (zone->scratch->is_silent || !prowl_footprint_affects(&footprint, &zone->plain.body) ||
                 prowl_zone_separate_plain(zone));
    if (done) {
        prowl_swap_footprint(zone, slot, &footprint);
        done = prowl_zone_commit(zone);
        if (!done) prowl_swap_footprint(zone, slot, &footprint);
    }
    prowl_outlines_free(&footprint.outlines);
    return done;
}

void prowl_footprints_free(ProwlFootprints *footprints) {
    if (!footprints) return;
    for (int32_t slot = 0; slot < footprints->slots.count; slot++) {
        prowl_outlines_free(&footprints->slots.items[slot].outlines);
    }
    prowl_array_free(&footprints->slots);
    prowl_locator_free(&footprints->index);
    prowl_free(footprints);
}
