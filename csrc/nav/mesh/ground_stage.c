// Staging a change of ground: finding which of the parts' triangles it touches.
// Where the result does not meet a triangle that was to stay, that one is staged too, until all agree.
#include "nav/mesh/ground.h"

typedef struct {
    ProwlGroundUpdate *change;
    int32_t part;
    ProwlDisturbance disturbance;
} DirtySearch;

// The dirty list holds pairs of a part and a triangle.
static bool make_dirty(ProwlGroundUpdate *change, int32_t part, int32_t number) {
    ProwlLayer *layer = change->layer;
    ProwlPartTriangle *triangle = &layer->parts.items[part].triangles[number];
    if (triangle->stamp == layer->map.stamp) return true;
    for (int32_t own = triangle->first; own != PROWL_NONE; own = layer->map.origins.items[own].next) {
        if (!prowl_remove_triangle(&change->update, own)) return false;
    }
    *triangle = (ProwlPartTriangle){PROWL_NONE, layer->map.stamp};
    return prowl_array_push(&change->update.scratch->dirty, part) &&
           prowl_array_push(&change->update.scratch->dirty, number);
}

static bool dirty_if_touched(void *context, int32_t number) {
    const DirtySearch *search = (const DirtySearch *)context;
    const ProwlPart *part = &search->change->layer->parts.items[search->part];
    if (part->triangles[number].first == PROWL_NONE && !search->disturbance.reveals) return true;
    ProwlPoint corners[3];
    prowl_moved_corners(part->mesh, number, part->offset, corners);
    if (prowl_corners_touch(corners, search->disturbance.bounds) && !make_dirty(search->change, search->part, number))
        search->change->update.failed = true;
    return !search->change->update.failed;
}

static bool dirty_disturbed(ProwlGroundUpdate *change, ProwlDisturbance disturbance) {
    ProwlIndices *found = &change->ground->found;
    if (!prowl_find_parts(change->layer, disturbance.bounds, found)) return false;
    for (int32_t i = 0; i < found->count; i++) {
        ProwlPart *part = &change->layer->parts.items[found->items[i]];
        if (part->stamp != change->layer->map.stamp) {
            DirtySearch search = {change, found->items[i], disturbance};
            prowl_visit_moved(part->mesh, part->offset, disturbance.bounds, dirty_if_touched, &search);
        } else if (part->mesh && part->triangles[0].stamp != part->stamp) {
            for (int32_t number = 0; number < part->mesh->triangles.count; number++) {
                if (!make_dirty(change, found->items[i], number)) return false;
            }
        }
    }
    return !change->update.failed;
}

static bool list_rim(const ProwlUpdate *update) {
    ProwlCutScratch *scratch = update->scratch;
    const ProwlFlood *flood = &update->zone->flood;
    scratch->rim.count = 0;
    for (int32_t i = 0; i < scratch->removed.count; i++) {
        for (int side = 0; side < 3; side++) {
            ProwlEdge edge = update->mesh->triangles.items[scratch->removed.items[i]].twin[side];
            if (edge == PROWL_NONE || flood->marks.items[prowl_edge_triangle(edge)] == flood->stamp) continue;
            if (!prowl_array_push(&scratch->rim, (ProwlRimEdge){edge, 0})) return false;
        }
    }
    return true;
}

bool prowl_stage_ground(ProwlGroundUpdate *change) {
    ProwlCutScratch *scratch = change->update.scratch;
    for (int32_t i = 0; i < change->ground->disturbances.count; i++) {
        if (!dirty_disturbed(change, change->ground->disturbances.items[i])) return false;
    }
    for (int32_t listed = -1; listed < scratch->dirty.count;) {
        listed = scratch->dirty.count;
        scratch->staged.count = 0;
        for (int32_t i = 0; i < listed; i += 2) {
            if (!prowl_stage_part_triangle(change, scratch->dirty.items[i], scratch->dirty.items[i + 1])) return false;
        }
        if (!list_rim(&change->update) || !prowl_stitch(change)) return false;
        for (int32_t i = 0; i < scratch->rim.count; i++) {
            const ProwlOrigin *origin =
                &change->layer->map.origins.items[prowl_edge_triangle(scratch->rim.items[i].edge)];
            if (!scratch->rim.items[i].cavity && !make_dirty(change, origin->source, origin->cell)) return false;
        }
    }
    for (int32_t i = 0; i < scratch->staged.count; i++) {
        prowl_log_bounds(&change->update, prowl_corner_bounds(scratch->staged.items[i].corner));
    }
    return true;
}
