// A moved ring is the sum of the ring, a strip along each edge and a wedge at each open corner. Where those overlap,
// it winds more often, so an overlay gives the true outline.
#include "geometry/outlines.h"

#include "base/angle.h"
#include "base/error.h"
#include "base/point.h"
#include "geometry/predicates.h"

// Corners that are this far apart lie 1 / cos(pi / 16) radii out. The excess keeps a right angle to four steps.
#define ARC_STEP (PROWL_PI / 8 + 1e-9)

enum { MOST_ARC_CORNERS = 8, STAGE_GROWTH = 4, MOST_STAGES = 12 };

void prowl_outlines_free(ProwlOutlines *outlines) {
    prowl_array_free(&outlines->points);
    prowl_array_free(&outlines->ring_ends);
}

bool prowl_outlines_hold(const ProwlOutlines *outlines, ProwlVector place) {
    int32_t winding = 0;
    for (int32_t ring = 0, start = 0; ring < outlines->ring_ends.count; start = outlines->ring_ends.items[ring++]) {
        for (int32_t end = outlines->ring_ends.items[ring], i = start; i < end; i++) {
            ProwlVector a = outlines->points.items[i], b = outlines->points.items[i + 1 < end ? i + 1 : start];
            if (a.y <= place.y && place.y < b.y) winding += prowl_orient(a, b, place) > 0;
            if (b.y <= place.y && place.y < a.y) winding -= prowl_orient(a, b, place) < 0;
        }
    }
    return winding > 0;
}

ProwlBounds prowl_outlines_bounds(const ProwlOutlines *outlines) {
    ProwlBounds bounds = prowl_empty_bounds();
    for (int32_t i = 0; i < outlines->points.count; i++) prowl_bounds_include(&bounds, outlines->points.items[i]);
    return bounds;
}

static unsigned sides_beyond(ProwlBounds bounds, ProwlVector place) {
    return (unsigned)(place.x < bounds.min.x) | (unsigned)(place.y < bounds.min.y) << 1 |
           (unsigned)(place.x > bounds.max.x) << 2 | (unsigned)(place.y > bounds.max.y) << 3;
}

// A corner goes if it lies beyond the same side as both its neighbours.
void prowl_outlines_trim(ProwlOutlines *outlines, ProwlBounds bounds) {
    ProwlVector *points = outlines->points.items;
    int32_t kept = 0, rings = 0;
    for (int32_t ring = 0, start = 0; ring < outlines->ring_ends.count; ring++) {
        int32_t end = outlines->ring_ends.items[ring], first = kept;
        unsigned all = sides_beyond(bounds, points[start]);
        points[kept++] = points[start];
        for (int32_t i = start + 1; i < end; i++) {
            unsigned own = sides_beyond(bounds, points[i]);
            ProwlVector next = points[i + 1 < end ? i + 1 : first];
            all &= own;
            if (!(own & sides_beyond(bounds, points[kept - 1]) & sides_beyond(bounds, next)) ||
                prowl_same_place(points[kept - 1], next))
                points[kept++] = points[i];
        }
        start = end;
        if (all) kept = first;
        if (!all) outlines->ring_ends.items[rings++] = kept;
    }
    outlines->points.count = kept;
    outlines->ring_ends.count = rings;
}

bool prowl_outlines_equal(const ProwlOutlines *a, const ProwlOutlines *b) {
    bool equal = a->points.count == b->points.count && a->ring_ends.count == b->ring_ends.count;
    for (int32_t i = 0; equal && i < a->points.count; i++)
        equal = prowl_same_place(a->points.items[i], b->points.items[i]);
    for (int32_t i = 0; equal && i < a->ring_ends.count; i++) equal = a->ring_ends.items[i] == b->ring_ends.items[i];
    return equal;
}

static ProwlOutlines rings_of(const ProwlShape *shape) {
    return (ProwlOutlines){{shape->points.items, shape->points.count, 0},
                           {shape->ring_ends.items, shape->ring_ends.count, 0}};
}

bool prowl_shapes_equal(const ProwlShape *a, const ProwlShape *b) {
    ProwlOutlines first = rings_of(a), second = rings_of(b);
    bool equal = prowl_outlines_equal(&first, &second);
    for (int32_t ring = 0; equal && ring < a->ring_ends.count; ring++)
        equal = prowl_ring_depth(a, ring) == prowl_ring_depth(b, ring);
    return equal;
}

static bool make_room(ProwlOutlines *outlines, int64_t points) {
    return prowl_array_reserve(&outlines->points, outlines->points.count + points);
}

static void put(ProwlOutlines *outlines, ProwlVector point) {
    PROWL_ASSERT(outlines->points.count < outlines->points.capacity);
    outlines->points.items[outlines->points.count++] = point;
}

static bool end_ring(ProwlOutlines *outlines) { return prowl_array_push(&outlines->ring_ends, outlines->points.count); }

static ProwlVector offset_of(ProwlVector a, ProwlVector b, double distance) {
    return prowl_scale(prowl_left_of(prowl_normalize(prowl_subtract(b, a))), distance);
}

// Goes round `centre` from one offset to the other, at most half a turn: to the left if `sense` is 1, else -1.
static void put_arc(ProwlOutlines *outlines, ProwlVector centre, ProwlVector from, ProwlVector to, double sense) {
    double angle = prowl_heading((ProwlVector){prowl_dot(from, to), fabs(prowl_cross(from, to))});
    int steps = (int)prowl_clamp(ceil(angle / ARC_STEP), 1, MOST_ARC_CORNERS);
    ProwlVector half = prowl_direction(sense * angle / (2 * steps)), whole = prowl_turned(half, half);
    double slope = half.y / half.x;
    // The first and last corners are each found from their own edge, which keeps that straight.
    for (int step = 0; step < steps - 1; step++, from = prowl_turned(from, whole)) {
        put(outlines, prowl_add(centre, prowl_add(from, prowl_scale(prowl_left_of(from), slope))));
    }
    put(outlines, prowl_add(centre, prowl_subtract(to, prowl_scale(prowl_left_of(to), slope))));
}

static bool doubles_back(ProwlVector a, ProwlVector b, ProwlVector c) {
    return prowl_dot(prowl_subtract(b, a), prowl_subtract(c, b)) < 0;
}

static void put_corner(ProwlOutlines *outlines, ProwlVector a, ProwlVector b, ProwlVector c, double distance) {
    ProwlVector from = offset_of(a, b, distance), to = offset_of(b, c, distance);
    double turn = distance > 0 ? prowl_orient(a, b, c) : -prowl_orient(a, b, c);
    if (turn < 0 || (turn == 0 && doubles_back(a, b, c))) {
        put_arc(outlines, b, from, to, distance > 0 ? -1 : 1);
        return;
    }
    // The two strips overlap. Their corner can be cut short while that takes no more than half of either.
    double squared = distance * distance, cosine = prowl_dot(from, to) / squared;
    double sine = fabs(prowl_cross(from, to)) / squared;
    double room = sqrt(prowl_min(prowl_distance_squared(a, b), prowl_distance_squared(b, c))) / 2;
    if (cosine > -0.99 && fabs(distance) * sine <= room * prowl_min(1, 1 + cosine)) {
        put(outlines, prowl_add(b, prowl_scale(prowl_add(from, to), 1 / (1 + cosine))));
        return;
    }
    put(outlines, prowl_add(b, from));
    put(outlines, b);
    put(outlines, prowl_add(b, to));
}

static bool add_moved_ring(ProwlOutlines *moved, const ProwlVector *points, int32_t count, double distance) {
    for (int32_t i = 0; i < count; i++) {
        if (!make_room(moved, MOST_ARC_CORNERS)) return false;
        put_corner(moved, points[i > 0 ? i - 1 : count - 1], points[i], points[i + 1 < count ? i + 1 : 0], distance);
    }
    return end_ring(moved);
}

static bool offset_outlines(const ProwlOutlines *outlines, double distance, ProwlOutlines *moved) {
    prowl_outlines_clear(moved);
    for (int32_t ring = 0, start = 0; ring < outlines->ring_ends.count; start = outlines->ring_ends.items[ring++]) {
        int32_t count = outlines->ring_ends.items[ring] - start;
        if (!add_moved_ring(moved, outlines->points.items + start, count, distance)) return false;
    }
    return true;
}

bool prowl_outlines_add_band(ProwlOutlines *outlines, ProwlVector a, ProwlVector b, ProwlVector next, double radius) {
    if (!make_room(outlines, MOST_ARC_CORNERS + 4)) return false;
    ProwlVector left = offset_of(a, b, radius);
    double turn = prowl_orient(a, b, next);
    put(outlines, a);
    put(outlines, b);
    if (turn < 0 || (turn == 0 && doubles_back(a, b, next))) {
        ProwlVector next_left = offset_of(b, next, radius);
        put(outlines, prowl_add(b, next_left));
        put_arc(outlines, b, next_left, left, 1);
    } else {
        put(outlines, prowl_add(b, left));
    }
    put(outlines, prowl_add(a, left));
    return end_ring(outlines);
}

// The edge without a twin that follows this one, in the same fan of triangles.
static int32_t next_open_edge(const ProwlCut *cut, int32_t edge) {
    for (;;) {
        edge = (edge & 2) ? edge - 2 : edge + 1;
        int32_t twin = cut->triangles.items[edge / 4].twin[edge & 3];
        if (twin < 0) return edge;
        edge = twin;
    }
}

bool prowl_trace_cut(const ProwlCut *cut, ProwlOutlines *outlines) {
    prowl_outlines_clear(outlines);
    uint8_t *traced = (uint8_t *)prowl_allocate_zeroed((size_t)cut->triangles.count, 1); // a bit for each side
    bool allocated = traced != NULL;
    for (int32_t first = 0; allocated && first < 4 * cut->triangles.count; first += (first & 2) ? 2 : 1) {
        if (cut->triangles.items[first / 4].twin[first & 3] >= 0 || traced[first / 4] >> (first & 3) & 1) continue;
        int32_t edge = first;
        do {
            traced[edge / 4] |= (uint8_t)(1 << (edge & 3));
            ProwlVector corner = cut->vertices.items[cut->triangles.items[edge / 4].vertex[edge & 3]];
            allocated = prowl_array_push(&outlines->points, corner);
            edge = next_open_edge(cut, edge);
        } while (allocated && edge != first);
        allocated = allocated && end_ring(outlines);
    }
    prowl_free(traced);
    return allocated;
}

// 1 or -1 for one ring that turns left or right at every corner, and goes round once; else 0.
static int convex_sense(ProwlOutlines outlines) {
    const ProwlVector *points = outlines.points.items;
    int32_t count = outlines.points.count, lowest = 0;
    if (outlines.ring_ends.count != 1 || count < 3) return 0;
    int sense = prowl_orient(points[0], points[1], points[2]) > 0 ? 1 : -1;
    ProwlVector a = points[count - 2], b = points[count - 1];
    for (int32_t i = 0; i < count; a = b, b = points[i++]) {
        ProwlVector c = points[i];
        if (prowl_orient(a, b, c) * sense <= 0) return 0;
        lowest += a.y > b.y && c.y >= b.y;
    }
    return lowest == 1 ? sense : 0;
}

bool prowl_outlines_are_convex(const ProwlOutlines *outlines) { return convex_sense(*outlines) > 0; }

static bool grow_convex(const ProwlShape *shape, int sense, double radius, ProwlOutlines *grown) {
    const ProwlVector *points = shape->points.items;
    int32_t count = shape->points.count;
    for (int32_t step = 0; step < count; step++) {
        if (!make_room(grown, MOST_ARC_CORNERS)) return false;
        int32_t i = sense > 0 ? step : count - 1 - step;
        if (radius == 0) {
            put(grown, points[i]);
        } else {
            put_corner(grown, points[(i + count - sense) % count], points[i], points[(i + count + sense) % count],
                       -radius);
        }
    }
    return end_ring(grown);
}

static ProwlStatus trace_union(ProwlOverlay *overlay, ProwlOutlines *outlines, ProwlError *error) {
    const ProwlCut *cut = NULL;
    ProwlStatus status = prowl_overlay_cut(overlay, prowl_rule_union, NULL, &cut, error);
    if (status != PROWL_OK) return status;
    return prowl_trace_cut(cut, outlines) ? PROWL_OK : prowl_out_of_memory(error);
}

// No more than the average edge, nor than the room that each corner has.
static double detail_of(const ProwlOutlines *outlines) {
    const ProwlVector *points = outlines->points.items;
    ProwlBounds bounds = prowl_outlines_bounds(outlines);
    double length = 0, count = outlines->points.count;
    for (int32_t ring = 0, start = 0; ring < outlines->ring_ends.count; start = outlines->ring_ends.items[ring++]) {
        for (int32_t end = outlines->ring_ends.items[ring], i = start; i < end; i++)
            length += prowl_distance(points[i], points[i + 1 < end ? i + 1 : start]);
    }
    ProwlVector size = prowl_subtract(bounds.max, bounds.min);
    return count > 0 ? prowl_min(length / count, sqrt(size.x * size.y / count)) : INFINITY;
}

// Rings that are moved far past their own detail cross each other a quadratic number of times. So they go in stages,
// each of which swallows the detail that the next would trip over. Arcs keep their corners, and so their 2%.
ProwlStatus prowl_overlay_begin_moved(ProwlOverlay *overlay, double tolerance, ProwlOutlines *outlines, double distance,
                                      ProwlError *error) {
    PROWL_ASSERT(distance != 0);
    double first = STAGE_GROWTH * prowl_max(detail_of(outlines), 1024 * tolerance), reached = 0, target = distance;
    for (int stage = 1; stage < MOST_STAGES && fabs(target) > first; stage++) target /= STAGE_GROWTH;
    ProwlOutlines moved = {0};
    ProwlStatus status = PROWL_OK;
    while (status == PROWL_OK && reached != distance) {
        prowl_overlay_begin(overlay, tolerance);
        if (!offset_outlines(outlines, target - reached, &moved)) {
            status = prowl_out_of_memory(error);
            break;
        }
        prowl_overlay_add_outlines(overlay, &moved, 0);
        if (target != distance) status = trace_union(overlay, outlines, error);
        reached = target;
        target *= STAGE_GROWTH;
    }
    prowl_outlines_free(&moved);
    return status;
}

ProwlStatus prowl_grow_shape(ProwlOverlay *overlay, const ProwlShape *shape, double radius, ProwlOutlines *grown,
                             ProwlError *error) {
    PROWL_ASSERT(radius >= 0);
    prowl_outlines_clear(grown);
    int sense = convex_sense(rings_of(shape));
    if (sense != 0) return grow_convex(shape, sense, radius, grown) ? PROWL_OK : prowl_out_of_memory(error);
    ProwlBounds bounds = prowl_shape_bounds(shape);
    prowl_overlay_begin(overlay, prowl_overlay_tolerance(bounds));
    prowl_overlay_add_shape(overlay, shape, 0);
    ProwlStatus status = trace_union(overlay, grown, error);
    if (status != PROWL_OK || radius == 0) return status;
    double tolerance = prowl_overlay_tolerance(prowl_bounds_grown(bounds, radius));
    status = prowl_overlay_begin_moved(overlay, tolerance, grown, -radius, error);
    return status == PROWL_OK ? trace_union(overlay, grown, error) : status;
}
