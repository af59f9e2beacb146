// Ground that was shrunk stops short of its own open edge, so two parts that abut leave a gap. Where the true outlines
// are not known, a wall is bridged to each wall of a lower part that faces it across no more than their two margins,
// wherever the levels' triangles leave the way clear. The ends of bridges are bridged in turn, which fills the square
// where four pieces meet.
#include "nav/mesh/ground.h"

// Walls face each other within about 45 degrees, and one of a level is taken along an axis within about 15.
static const double LEAST_FACING = 0.7, LEAST_ALONG_AXIS = 0.965;

typedef struct {
    ProwlGroundUpdate *change;
    ProwlEdit *edit;
    double weld;
    ProwlPoint from, to; // the wall being bridged
    ProwlVector along;   // the direction in which places on both walls are measured
    double grade;        // how steeply its ground rises or falls toward the gap
    ProwlKind area;      // of its ground, which the bridge takes
    const ProwlPart *target;
    ProwlPoint facing[2]; // the target's wall, from where it is least along
    ProwlPoint tried[3];
    bool overlaps;
    PROWL_ARRAY(ProwlPoint) ends; // pairs: the side edges of the bridges so far
} Bridging;

static double margin_of(const ProwlZone *zone, const ProwlEdit *edit) {
    return edit->level ? edit->level->margin : edit->type == PROWL_EDIT_SHAPE ? zone->inset : zone->margin;
}

double prowl_bridge_reach(const ProwlZone *zone, const ProwlEdit *edit) {
    return edit->gap >= 0 ? edit->gap : 2 * prowl_max(margin_of(zone, edit), zone->margin);
}

// A point as its distances along the wall and out from it, with its height.
static ProwlPoint measured(const Bridging *bridging, ProwlPoint point) {
    ProwlVector offset = prowl_subtract(prowl_ground(point), prowl_ground(bridging->from));
    return (ProwlPoint){prowl_dot(offset, bridging->along), prowl_cross(offset, bridging->along), point.height};
}

static ProwlPoint point_at(const Bridging *bridging, ProwlPoint a, ProwlPoint b, double distance) {
    double start = measured(bridging, a).x, end = measured(bridging, b).x;
    return distance >= end ? b : prowl_point_between(a, b, prowl_max((distance - start) / (end - start), 0));
}

static ProwlPoint near_point(const Bridging *bridging, double distance) {
    return point_at(bridging, bridging->from, bridging->to, distance);
}
static ProwlPoint far_point(const Bridging *bridging, double distance) {
    return point_at(bridging, bridging->facing[0], bridging->facing[1], distance);
}

static double gap_at(const Bridging *bridging, double distance) {
    return measured(bridging, far_point(bridging, distance)).y - measured(bridging, near_point(bridging, distance)).y;
}

typedef struct {
    Bridging *bridging;
    const ProwlPart *part;
} BridgeOverlap;

static bool overlaps_triangle(Bridging *bridging, const ProwlPoint corners[3]) {
    return bridging->overlaps |=
           prowl_triangles_overlap(bridging->tried, corners, 2 * bridging->weld, bridging->edit->step);
}

static bool is_dropped(const Bridging *bridging, const ProwlPart *part, const ProwlPoint corners[3]) {
    const ProwlIndices *found = &bridging->change->ground->found;
    for (int32_t i = 0; i < found->count; i++) {
        const ProwlPart *cover = &bridging->change->layer->parts.items[found->items[i]];
        if (cover->edit->type == PROWL_EDIT_REPLACEMENT && prowl_part_is_below(part, cover) &&
            prowl_is_replaced(cover, corners))
            return true;
    }
    return false;
}

static bool try_overlap(void *context, int32_t triangle) {
    const BridgeOverlap *search = (const BridgeOverlap *)context;
    ProwlPoint corners[3];
    prowl_moved_corners(search->part->mesh, triangle, search->part->offset, corners);
    return is_dropped(search->bridging, search->part, corners) || !overlaps_triangle(search->bridging, corners);
}

// Adds a triangle, unless it is thinner than the weld or there is ground in its place.
static bool add_triangle(Bridging *bridging, ProwlPoint a, ProwlPoint b, ProwlPoint c) {
    const ProwlIndices *found = &bridging->change->ground->found;
    ProwlSoup *soup = &bridging->change->ground->soup;
    ProwlBounds bounds = prowl_empty_bounds();
    const ProwlPoint corners[] = {a, b, c};
    for (int i = 0; i < 3; i++) prowl_bounds_include(&bounds, prowl_ground(bridging->tried[i] = corners[i]));
    if (prowl_orient(prowl_ground(a), prowl_ground(b), prowl_ground(c)) <=
        bridging->weld * prowl_distance(bounds.min, bounds.max))
        return true;
    bridging->overlaps = false;
    for (int32_t i = 0; i < found->count && !bridging->overlaps; i++) {
        BridgeOverlap search = {bridging, &bridging->change->layer->parts.items[found->items[i]]};
        prowl_visit_moved(search.part->mesh, search.part->offset, bounds, try_overlap, &search);
    }
    for (int32_t i = 0; i < soup->points.count && !bridging->overlaps; i += 3)
        overlaps_triangle(bridging, soup->points.items + i);
    for (int i = 0; i < 3 && !bridging->overlaps; i++) {
        if (!prowl_array_push(&soup->corners, soup->points.count) || !prowl_array_push(&soup->points, corners[i]))
            return false;
    }
    return bridging->overlaps || prowl_array_push(&soup->faces, (ProwlFace){soup->corners.count, bridging->area});
}

static bool add_strip(Bridging *bridging, double low, double high) {
    if (high - low <= bridging->weld) return true;
    const ProwlPoint ring[] = {near_point(bridging, low), far_point(bridging, low), far_point(bridging, high),
                               near_point(bridging, high)};
    for (int end = 0; end < 2; end++) {
        double rise = fabs(ring[end * 2].height - ring[end * 2 + 1].height);
        if (rise > bridging->edit->step + bridging->grade * gap_at(bridging, end == 0 ? low : high) + bridging->weld)
            return true;
    }
    for (int i = 0; i < 4; i++) {
        if (!prowl_array_push(&bridging->ends, ring[i])) return false;
    }
    return add_triangle(bridging, ring[0], ring[1], ring[2]) && add_triangle(bridging, ring[0], ring[2], ring[3]);
}

// Lists the stretches that a level's triangles block, as their starts with their ends in `places`.
static bool list_blocked(const Bridging *bridging, const ProwlEdit *edit, ProwlBounds strip, double low, double high) {
    ProwlVectors *ends = &bridging->change->ground->places;
    ProwlRecords *starts = &bridging->change->update.scratch->uses;
    double inset = bridging->change->update.zone->inset;
    for (int32_t i = 0; edit->level && i < edit->level->occluders.placements.count; i++) {
        const ProwlOccluderPlacement *placement = &edit->level->occluders.placements.items[i];
        ProwlPoint offset = prowl_point_add(placement->offset, edit->offset);
        for (int32_t k = 0; k < placement->set->triangles.count; k++) {
            ProwlConvex blocker;
            ProwlBounds bounds = prowl_empty_bounds();
            for (blocker.count = 0; blocker.count < 3; blocker.count++) {
                ProwlPoint point =
                    placement->set->points.items[placement->set->triangles.items[k].corners[blocker.count]];
                blocker.corners[blocker.count] = measured(bridging, prowl_point_add(point, offset));
                prowl_bounds_include(&bounds, prowl_ground(blocker.corners[blocker.count]));
            }
            if (!prowl_bounds_overlap(bounds, strip)) continue;
            prowl_clip_to_bounds(&blocker, strip);
            prowl_clip_to_heights(&blocker, low, high);
            bounds = prowl_empty_bounds();
            for (int corner = 0; corner < blocker.count; corner++)
                prowl_bounds_include(&bounds, prowl_ground(blocker.corners[corner]));
            if (blocker.count > 0 &&
                (!prowl_array_push(starts, (ProwlRecord){0, 0, bounds.min.x - inset, ends->count}) ||
                 !prowl_array_push(ends, (ProwlVector){bounds.max.x + inset, 0})))
                return false;
        }
    }
    return true;
}

// Bridges the stretches between two distances that are clear from a step above the ground to three steps.
static bool add_clear_strips(Bridging *bridging, double low, double high) {
    ProwlVectors *ends = &bridging->change->ground->places;
    ProwlRecords *starts = &bridging->change->update.scratch->uses;
    const ProwlPoint ring[] = {near_point(bridging, low), near_point(bridging, high), far_point(bridging, low),
                               far_point(bridging, high)};
    ProwlBounds strip = prowl_empty_bounds();
    double top = -INFINITY, step = bridging->edit->step;
    for (int i = 0; i < 4; i++) {
        prowl_bounds_include(&strip, prowl_ground(measured(bridging, ring[i])));
        top = prowl_max(top, ring[i].height);
    }
    // An added shape clears the walls as far as its own outline, and one on that.
    if (bridging->edit->type == PROWL_EDIT_SHAPE)
        strip.min.y += bridging->change->update.zone->inset + 4 * bridging->weld;
    starts->count = ends->count = 0;
    if (!list_blocked(bridging, bridging->edit, strip, top + step, top + 3 * step) ||
        !list_blocked(bridging, bridging->target->edit, strip, top + step, top + 3 * step) ||
        !prowl_sort_records(starts, 1)) {
        return false;
    }
    for (int32_t i = 0; i < starts->count; i++) {
        if (!add_strip(bridging, low, prowl_min(high, starts->items[i].value))) return false;
        low = prowl_max(low, ends->items[starts->items[i].item].x);
    }
    return add_strip(bridging, low, high);
}

static bool bridge_to(Bridging *bridging, ProwlPoint from, ProwlPoint to) {
    const ProwlZone *zone = bridging->change->update.zone;
    bridging->facing[0] = to;
    bridging->facing[1] = from;
    double low = measured(bridging, to).x, high = measured(bridging, from).x;
    if (high - low < LEAST_FACING * prowl_distance(prowl_ground(from), prowl_ground(to))) return true;
    low = prowl_max(low, 0);
    high = prowl_min(high, measured(bridging, bridging->to).x);
    if (high - low <= bridging->weld) return true;
    double widest = prowl_bridge_reach(zone, bridging->edit), first = gap_at(bridging, low),
           last = gap_at(bridging, high);
    if (bridging->edit->gap < 0)
        widest = prowl_min(widest, margin_of(zone, bridging->edit) + margin_of(zone, bridging->target->edit));
    widest += bridging->weld;
    if (prowl_max(first, last) <= bridging->weld || prowl_min(first, last) > widest) return true;
    double start = low, rate = (high - low) / (last - first);
    if (first < 0 || first > widest) low = start + (prowl_clamp(first, 0, widest) - first) * rate;
    if (last < 0 || last > widest) high = start + (prowl_clamp(last, 0, widest) - first) * rate;
    return add_clear_strips(bridging, low, high);
}

static bool try_walls(void *context, int32_t triangle) {
    Bridging *bridging = (Bridging *)context;
    const ProwlPart *target = bridging->target;
    ProwlPoint corners[3];
    prowl_moved_corners(target->mesh, triangle, target->offset, corners);
    for (int side = 0; side < 3; side++) {
        if (prowl_twin(target->mesh, prowl_edge(triangle, side)) != PROWL_NONE || is_dropped(bridging, target, corners))
            continue;
        if (!bridge_to(bridging, corners[side], corners[(side + 1) % 3])) bridging->change->update.failed = true;
    }
    return !bridging->change->update.failed;
}

// `ground` is the triangle at the wall, or NULL at the end of a bridge.
static void bridge_wall(Bridging *bridging, ProwlPoint from, ProwlPoint to, const ProwlPoint *ground) {
    const ProwlIndices *found = &bridging->change->ground->found;
    ProwlVector along = prowl_normalize(prowl_subtract(prowl_ground(to), prowl_ground(from)));
    if (bridging->edit->level && fabs(along.x) >= LEAST_ALONG_AXIS) along = (ProwlVector){copysign(1, along.x), 0};
    if (bridging->edit->level && fabs(along.y) >= LEAST_ALONG_AXIS) along = (ProwlVector){0, copysign(1, along.y)};
    bridging->from = from;
    bridging->to = to;
    bridging->along = along;
    bridging->grade =
        ground ? prowl_min(fabs(prowl_plane_height(ground, prowl_add(prowl_ground(from), prowl_left_of(along))) -
                                from.height),
                           2)
               : 1;
    ProwlBounds bounds = prowl_segment_bounds(prowl_ground(from), prowl_ground(to));
    bounds =
        prowl_bounds_grown(bounds, prowl_bridge_reach(bridging->change->update.zone, bridging->edit) + bridging->weld);
    for (int32_t i = 0; i < found->count; i++) {
        const ProwlPart *target = bridging->target = &bridging->change->layer->parts.items[found->items[i]];
        if (target->edit == bridging->edit || (target->role == PROWL_PART_BRIDGE) != !ground) continue;
        if (ground && prowl_shapes_merge(target->edit, bridging->edit)) continue;
        if (prowl_bounds_overlap(bounds, target->bounds))
            prowl_visit_moved(target->mesh, target->offset, bounds, try_walls, bridging);
    }
}

static void bridge_part(Bridging *bridging, const ProwlPart *part) {
    for (int32_t triangle = 0; triangle < part->mesh->triangles.count; triangle++) {
        ProwlPoint corners[3];
        prowl_moved_corners(part->mesh, triangle, part->offset, corners);
        bridging->area = part->mesh->triangles.items[triangle].area;
        if (part->role == PROWL_PART_LEVEL) bridging->area = part->edit->kinds[bridging->area];
        for (int side = 0; side < 3; side++) {
            if (prowl_twin(part->mesh, prowl_edge(triangle, side)) == PROWL_NONE)
                bridge_wall(bridging, corners[side], corners[(side + 1) % 3], corners);
        }
    }
    bridging->area = 0;
    for (int32_t i = 0, count = bridging->ends.count; i + 1 < count; i += 2) {
        bridge_wall(bridging, bridging->ends.items[i], bridging->ends.items[i + 1], NULL);
    }
}

bool prowl_add_bridges(ProwlGroundUpdate *change, ProwlEdit *edit) {
    const ProwlZone *zone = change->update.zone;
    const ProwlPart *parts = change->layer->parts.items;
    ProwlIndices *found = &change->ground->found;
    ProwlSoup *soup = &change->ground->soup;
    if (!prowl_find_parts(change->layer, prowl_bounds_grown(edit->bounds, 2 * prowl_bridge_reach(zone, edit)), found))
        return false;
    prowl_sort_parts(change->layer, found);
    while (found->count > 0 && parts[prowl_array_last(found)].edit != edit) found->count--;
    if (found->count == 0) return true;
    Bridging bridging = {change, edit, prowl_level_weld(zone, edit->level)};
    soup->points.count = soup->corners.count = soup->faces.count = soup->walls.count = 0;
    bridge_part(&bridging, &parts[prowl_array_last(found)]);
    prowl_array_free(&bridging.ends);
    return !change->update.failed && prowl_add_soup_part(change, PROWL_PART_BRIDGE, edit, edit->bounds);
}
