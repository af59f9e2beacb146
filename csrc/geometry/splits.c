// Where outlines meet an edge that two polygons share. Each polygon must get the very same points, so the edge is
// always taken from its lesser end.
#include "geometry/overlay_parts.h"

static bool put_in_order(ProwlVector *a, ProwlVector *b) {
    if (!prowl_precedes(*b, *a)) return false;
    ProwlVector lesser = *b;
    *b = *a;
    *a = lesser;
    return true;
}

static bool opposite(double a, double b) { return (a < 0 && b > 0) || (a > 0 && b < 0); }

// Rings often have the edge's own ends for points, which would cost the exact predicate.
static inline double side_of(ProwlVector a, ProwlVector b, ProwlVector place) {
    return prowl_same_place(place, a) || prowl_same_place(place, b) ? 0 : prowl_orient(a, b, place);
}

bool prowl_ring_misses_line(ProwlVector a, ProwlVector b, const ProwlVector *points, int32_t count, double tolerance) {
    ProwlVector along = prowl_subtract(b, a);
    double least = INFINITY, most = -INFINITY;
    for (int32_t i = 0; i < count; i++) {
        double side = prowl_cross(along, prowl_subtract(points[i], a));
        least = prowl_min(least, side);
        most = prowl_max(most, side);
    }
    return prowl_max(least, -most) > tolerance * (fabs(along.x) + fabs(along.y));
}

static bool add_ring_splits(ProwlVectors *splits, ProwlVector a, ProwlVector b, const ProwlVector *points,
                            int32_t count, double tolerance) {
    if (prowl_ring_misses_line(a, b, points, count, tolerance)) return true;
    ProwlVector previous = points[count - 1];
    double previous_side = side_of(a, b, previous), reach = tolerance / 2 * prowl_distance(a, b);
    for (int32_t i = 0; i < count; i++) {
        ProwlVector point = points[i];
        double side = side_of(a, b, point);
        if (fabs(side) <= reach && prowl_dot(prowl_subtract(a, point), prowl_subtract(b, point)) < 0) {
            ProwlVector foot = side == 0 ? point : prowl_nearest_on(a, b, point);
            if (!prowl_array_push(splits, foot)) return false;
        }
        if (opposite(side, previous_side) && prowl_max(fabs(side), fabs(previous_side)) > reach) {
            ProwlVector c = previous, d = point;
            put_in_order(&c, &d);
            bool crosses = opposite(prowl_orient(c, d, a), prowl_orient(c, d, b));
            if (crosses && !prowl_array_push(splits, prowl_crossing(c, d, a, b))) return false;
        }
        previous = point;
        previous_side = side;
    }
    return true;
}

bool prowl_add_splits(ProwlVectors *splits, ProwlVector a, ProwlVector b, const ProwlVector *points,
                      const int32_t *ring_ends, int32_t ring_count, double tolerance) {
    put_in_order(&a, &b);
    for (int32_t ring = 0, start = 0; ring < ring_count; start = ring_ends[ring++]) {
        int32_t count = ring_ends[ring] - start;
        if (count > 0 && !add_ring_splits(splits, a, b, points + start, count, tolerance)) return false;
    }
    return true;
}

static bool comes_first(ProwlVector a, ProwlVector along, ProwlVector p, ProwlVector q) {
    double p_along = prowl_dot(prowl_subtract(p, a), along), q_along = prowl_dot(prowl_subtract(q, a), along);
    return p_along < q_along || (p_along == q_along && prowl_precedes(p, q));
}

// Shell's sort: the lists are nearly always short, and it needs no memory.
static void sort_along(ProwlVector *points, int32_t count, ProwlVector a, ProwlVector along) {
    int32_t gap = 1;
    while (gap < count / 3) gap = 3 * gap + 1;
    for (; gap > 0; gap /= 3) {
        for (int32_t i = gap; i < count; i++) {
            ProwlVector point = points[i];
            int32_t at = i;
            for (; at >= gap && comes_first(a, along, point, points[at - gap]); at -= gap)
                points[at] = points[at - gap];
            points[at] = point;
        }
    }
}

void prowl_order_splits(ProwlVectors *splits, int32_t first, ProwlVector a, ProwlVector b, double tolerance) {
    PROWL_ASSERT(first >= 0 && first <= splits->count);
    int32_t count = splits->count - first, kept = 0;
    if (count == 0) return;
    bool reversed = put_in_order(&a, &b);
    ProwlVector *points = splits->items + first;
    sort_along(points, count, a, prowl_subtract(b, a));
    double least = tolerance * tolerance / 4;
    for (int32_t i = 0; i < count; i++) {
        if (prowl_distance_squared(kept > 0 ? points[kept - 1] : a, points[i]) <= least) continue;
        if (prowl_distance_squared(points[i], b) > least) points[kept++] = points[i];
    }
    splits->count = first + kept;
    for (int32_t i = 0; reversed && i < kept / 2; i++) {
        ProwlVector point = points[i];
        points[i] = points[kept - 1 - i];
        points[kept - 1 - i] = point;
    }
}
