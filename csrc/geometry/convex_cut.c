// The outline is made of the stretches of the border and of the rings' edges that no ring covers. They must join end to
// start in just one way, and triangles that all turn left must use up every one, which proves the triangulation right.
#include "geometry/convex_cut.h"

#include "geometry/overlay_parts.h"

enum { MOST_PLANES = 384, NONE = -1 };

// An edge, with the inside on its left. All places here are offsets from the first point of the border.
typedef struct {
    ProwlVector from, along;
    double margin; // a depth within this is 0
} Plane;

typedef struct {
    ProwlBounds bounds;
    const ProwlVector *points;
    const Plane *planes;
    int32_t count;
} Ring;

typedef struct {
    double low, high; // shares of an edge
} CoveredSpan;

// What is left lies on its left, so it runs against a ring.
typedef struct {
    ProwlVector start, end;
    const ProwlVector *from, *to; // of the whole edge
    CoveredSpan span;
    int32_t border; // the point at which it starts, if it is of the border
    int32_t next, vertex;
} Stretch;

typedef struct {
    ProwlConvexCut *cut;
    ProwlVector origin;
    Plane sides[3], planes[MOST_PLANES];
    Ring rings[PROWL_MOST_CONVEX_RINGS];
    Stretch stretches[PROWL_MOST_CUT_EDGES];
    int32_t ring_count, count;
} RingCutting;

static inline double depth_in(const Plane *plane, ProwlVector place) {
    return prowl_cross(plane->along, prowl_subtract(place, plane->from));
}

static inline Plane plane_of(const RingCutting *cutting, ProwlVector from, ProwlVector to) {
    ProwlVector along = prowl_subtract(to, from);
    return (Plane){prowl_subtract(from, cutting->origin), along,
                   cutting->cut->tolerance / 8 * (fabs(along.x) + fabs(along.y))};
}

// Narrows a span of an edge to what lies inside some planes; false if nothing does. An edge that runs along a plane is
// inside if `holds_same` or `holds_opposite` says so for its direction.
static inline bool narrow(const Plane *edge, const Plane *planes, int32_t count, bool holds_same, bool holds_opposite,
                          CoveredSpan *span) {
    for (const Plane *plane = planes; plane < planes + count; plane++) {
        double first = depth_in(plane, edge->from), last = first + prowl_cross(plane->along, edge->along);
        if (prowl_max(first, last) <= plane->margin) {
            if (prowl_min(first, last) < -plane->margin) return false;
            if (!(prowl_dot(plane->along, edge->along) > 0 ? holds_same : holds_opposite)) return false;
        } else if (first < -plane->margin) {
            span->low = prowl_max(span->low, first / (first - last));
        } else if (last < -plane->margin) {
            span->high = prowl_min(span->high, first / (first - last));
        }
    }
    return span->low < span->high;
}

static bool list_rings(RingCutting *cutting) {
    Plane *planes = cutting->planes;
    cutting->ring_count = 0;
    for (const ProwlConvexRing *given = cutting->cut->rings; given < cutting->cut->rings + cutting->cut->ring_count;
         given++) {
        if (planes + given->count > cutting->planes + MOST_PLANES) return false;
        ProwlBounds bounds = prowl_empty_bounds();
        double deepest[3] = {-INFINITY, -INFINITY, -INFINITY};
        for (int32_t i = 0; i < given->count; i++) {
            planes[i] = plane_of(cutting, given->points[i], given->points[i + 1 < given->count ? i + 1 : 0]);
            prowl_bounds_include(&bounds, planes[i].from);
            for (int side = 0; side < 3; side++)
                deepest[side] = prowl_max(deepest[side], depth_in(&cutting->sides[side], planes[i].from));
        }
        if (prowl_min(prowl_min(deepest[0], deepest[1]), deepest[2]) <= 0) continue;
        cutting->rings[cutting->ring_count++] =
            (Ring){prowl_bounds_grown(bounds, cutting->cut->tolerance), given->points, planes, given->count};
        planes += given->count;
    }
    return true;
}

static inline bool overlaps(ProwlBounds a, ProwlBounds b) {
    return prowl_max(prowl_max(a.min.x - b.max.x, b.min.x - a.max.x),
                     prowl_max(a.min.y - b.max.y, b.min.y - a.max.y)) <= 0;
}

static inline ProwlVector point_of(const Plane *edge, double share) {
    return prowl_add(edge->from, prowl_scale(edge->along, share));
}

// Lists what is left of one edge of a ring. Of two that coincide, the earlier ring's is left.
static bool expose_edge(RingCutting *cutting, const Ring *ring, int32_t number) {
    const Plane *edge = &ring->planes[number];
    CoveredSpan whole = {0, 1};
    if (!narrow(edge, cutting->sides, 3, false, false, &whole)) return true;
    ProwlBounds bounds = {point_of(edge, whole.low), point_of(edge, whole.low)};
    prowl_bounds_include(&bounds, point_of(edge, whole.high));
    double least = cutting->cut->tolerance / (fabs(edge->along.x) + fabs(edge->along.y));
    CoveredSpan spans[PROWL_MOST_CONVEX_RINGS + 1];
    int32_t count = whole.high - whole.low > least;
    spans[0] = whole;
    for (const Ring *other = cutting->rings; other < cutting->rings + cutting->ring_count && count > 0; other++) {
        CoveredSpan hidden = whole;
        if (other == ring || !overlaps(bounds, other->bounds) ||
            !narrow(edge, other->planes, other->count, other < ring, true, &hidden)) {
            continue;
        }
        for (int32_t i = count - 1; i >= 0; i--) {
            CoveredSpan before = {spans[i].low, prowl_min(spans[i].high, hidden.low)};
            CoveredSpan after = {prowl_max(spans[i].low, hidden.high), spans[i].high};
            spans[i] = spans[--count];
            if (before.high - before.low > least) spans[count++] = before;
            if (after.high - after.low > least) spans[count++] = after;
        }
    }
    if (cutting->count + count > PROWL_MOST_CUT_EDGES) return false;
    const ProwlVector *to = &ring->points[number], *from = number + 1 < ring->count ? to + 1 : ring->points;
    for (int32_t i = 0; i < count; i++) {
        // NOLINTNEXTLINE(clang-analyzer-core.CallAndMessage): the first `count` spans are set
        cutting->stretches[cutting->count++] = (Stretch){point_of(edge, spans[i].high),
                                                         point_of(edge, spans[i].low),
                                                         from,
                                                         to,
                                                         {1 - spans[i].high, 1 - spans[i].low},
                                                         NONE,
                                                         NONE,
                                                         NONE};
    }
    return true;
}

static bool is_covered(const RingCutting *cutting, ProwlVector place) {
    for (const Ring *ring = cutting->rings; ring < cutting->rings + cutting->ring_count; ring++) {
        if (!overlaps(ring->bounds, (ProwlBounds){place, place})) continue;
        double least = INFINITY;
        for (int32_t i = 0; i < ring->count; i++) least = prowl_min(least, depth_in(&ring->planes[i], place));
        if (least >= 0) return true;
    }
    return false;
}

// No ring crosses the border between two of its points, so one place just inside decides for each stretch.
static bool expose_border(RingCutting *cutting) {
    const ProwlConvexCut *cut = cutting->cut;
    for (int32_t side = 0, point = 0; side < 3; side++) {
        ProwlVector along = cutting->sides[side].along;
        ProwlVector inward = prowl_scale(prowl_left_of(along), cut->tolerance / 4 / (fabs(along.x) + fabs(along.y)));
        for (; point < cut->side_ends[side]; point++) {
            const ProwlVector *from = &cut->border[point], *to = point + 1 < cut->side_ends[2] ? from + 1 : cut->border;
            ProwlVector start = prowl_subtract(*from, cutting->origin), end = prowl_subtract(*to, cutting->origin);
            if (is_covered(cutting, prowl_add(prowl_between(start, end, 0.5), inward))) continue;
            if (cutting->count == PROWL_MOST_CUT_EDGES) return false;
            cutting->stretches[cutting->count++] = (Stretch){start, end, from, to, {0, 1}, point, NONE, NONE};
        }
    }
    return true;
}

static bool is_on_line(const Stretch *stretch, ProwlVector place, double tolerance) {
    ProwlVector along = prowl_subtract(*stretch->to, *stretch->from);
    double area = prowl_cross(along, prowl_subtract(place, stretch->start));
    return area * area <= tolerance * tolerance * prowl_dot(along, along);
}

// Finds the stretch that follows one, and gives that its first vertex. Where the two nearly run on, their ends may be
// some way apart along both.
static bool link_stretch(RingCutting *cutting, int32_t number) {
    ProwlConvexCut *cut = cutting->cut;
    Stretch *stretch = &cutting->stretches[number];
    double least = INFINITY, second = INFINITY, near = 4 * cut->tolerance * cut->tolerance;
    int32_t nearest = number;
    for (int32_t i = 0; i < cutting->count; i++) {
        double squared = prowl_distance_squared(stretch->end, cutting->stretches[i].start);
        second = prowl_min(second, prowl_max(least, squared));
        nearest = squared < least ? i : nearest;
        least = prowl_min(least, squared);
    }
    Stretch *next = &cutting->stretches[stretch->next = nearest];
    if (nearest == number || second <= near || next->vertex != NONE) return false;
    if (least > near &&
        ((stretch->border != NONE && next->border != NONE) || !is_on_line(stretch, next->start, cut->tolerance) ||
         !is_on_line(next, stretch->end, cut->tolerance))) {
        return false;
    }
    if (stretch->border != NONE || next->border != NONE) {
        next->vertex = (int32_t)((stretch->border != NONE ? stretch->to : next->from) - cut->border);
        return next->border == NONE || next->border == next->vertex;
    }
    next->vertex = cut->side_ends[2] + nearest;
    cut->vertices[next->vertex] = stretch->span.high == 1 ? *stretch->to
                                  : next->span.low == 0
                                      ? *next->from
                                      : prowl_crossing(*next->from, *next->to, *stretch->from, *stretch->to);
    ProwlVector place = prowl_subtract(cut->vertices[next->vertex], cutting->origin);
    return prowl_distance_squared(place, stretch->end) <= 4 * prowl_max(least, near);
}

// An edge that still needs a triangle on its left.
typedef struct {
    ProwlVector start, end;
    int32_t from, to;
    int32_t twin; // the edge of the triangle on its right, or NONE
} Front;

// Lists the outline's edges, less the vertices that lie on a straight stretch inside the triangle.
static int32_t list_outline(RingCutting *cutting, Front *front) {
    const ProwlConvexCut *cut = cutting->cut;
    const ProwlVector *vertices = cut->vertices;
    Stretch *stretches = cutting->stretches;
    for (Stretch *stretch = stretches; stretch < stretches + cutting->count; stretch++) {
        for (Stretch *next = &stretches[stretch->next];
             stretch->vertex != NONE && next != stretch && next->vertex >= cut->side_ends[2] &&
             prowl_is_beside(vertices[stretch->vertex], vertices[stretches[next->next].vertex], vertices[next->vertex],
                             cut->tolerance);
             next = &stretches[stretch->next]) {
            next->vertex = NONE;
            stretch->next = next->next;
        }
    }
    int32_t count = 0;
    for (int32_t i = cutting->count - 1; i >= 0; i--) {
        const Stretch *stretch = &stretches[i];
        if (stretch->vertex == NONE) continue;
        int32_t from = stretch->vertex, to = stretches[stretch->next].vertex;
        front[count++] = (Front){prowl_subtract(vertices[from], cutting->origin),
                                 prowl_subtract(vertices[to], cutting->origin), from, to, NONE};
    }
    return count;
}

static inline double turn(ProwlVector a, ProwlVector b, ProwlVector c) {
    return prowl_cross(prowl_subtract(b, a), prowl_subtract(c, a));
}

static inline int crosses(ProwlVector a, ProwlVector b, const Front *edge) {
    return prowl_max(turn(a, b, edge->start) * turn(a, b, edge->end),
                     turn(edge->start, edge->end, a) * turn(edge->start, edge->end, b)) < 0;
}

// The edge of the front whose start is in plain view of `base` and sees it at the widest angle; or NONE.
static int32_t find_apex(const Front *front, int32_t count, const Front *base) {
    double cotangents[2 * PROWL_MOST_CUT_EDGES + 2];
    for (int32_t i = 0; i < count; i++) {
        ProwlVector a = prowl_subtract(base->start, front[i].start), b = prowl_subtract(base->end, front[i].start);
        double area = prowl_cross(a, b), cotangent = prowl_dot(a, b) / prowl_max(area, 0x1p-500);
        cotangents[i] = area > 0 ? cotangent : INFINITY;
    }
    for (;;) {
        int32_t best = NONE;
        double least = INFINITY;
        for (int32_t i = 0; i < count; i++) {
            best = cotangents[i] < least ? i : best;
            least = prowl_min(least, cotangents[i]);
        }
        if (best == NONE) return NONE;
        int is_hidden = 0;
        for (int32_t i = 0; i < count; i++)
            is_hidden |=
                crosses(base->start, front[best].start, &front[i]) | crosses(base->end, front[best].start, &front[i]);
        if (!is_hidden) return best;
        cotangents[best] = INFINITY;
    }
}

// Gives a side of the newest triangle to the front: it closes the edge that is there, or else opens the one opposite.
static int32_t advance(ProwlConvexCut *cut, Front *front, int32_t count, int side, Front edge) {
    int32_t own = 4 * (cut->triangle_count - 1) + side, at = side == 0 ? count - 1 : 0;
    while (at < count && (front[at].from != edge.from || front[at].to != edge.to)) at++;
    if (at == count) {
        front[count] = (Front){edge.end, edge.start, edge.to, edge.from, own};
        return count + 1;
    }
    int32_t twin = cut->triangles[own / 4].twin[side] = front[at].twin;
    if (twin != NONE) cut->triangles[twin / 4].twin[twin & 3] = own;
    for (count--; at < count; at++) front[at] = front[at + 1];
    return count;
}

// Gift wrapping, from the border on, so that the same shape of outline gives its triangles in the same order.
// A triangle as thin as the tolerance shows that two outlines touch.
static bool triangulate(RingCutting *cutting) {
    ProwlConvexCut *cut = cutting->cut;
    Front front[2 * PROWL_MOST_CUT_EDGES + 2];
    for (int32_t count = list_outline(cutting, front); count > 0;) {
        Front base = front[count - 1];
        int32_t found = count <= 2 * PROWL_MOST_CUT_EDGES ? find_apex(front, count - 1, &base) : NONE;
        if (found == NONE || cut->triangle_count == PROWL_COUNT(cut->triangles)) return false;
        Front apex = front[found];
        double area = turn(base.start, base.end, apex.start);
        double longest = prowl_max(
            prowl_max(prowl_distance_squared(base.start, base.end), prowl_distance_squared(base.end, apex.start)),
            prowl_distance_squared(apex.start, base.start));
        if (area * area <= cut->tolerance * cut->tolerance * longest) return false;
        cut->triangles[cut->triangle_count++] = (ProwlCutTriangle){{base.from, base.to, apex.from}};
        count = advance(cut, front, count, 0, base);
        count = advance(cut, front, count, 1, (Front){base.end, apex.start, base.to, apex.from});
        count = advance(cut, front, count, 2, (Front){apex.start, base.start, apex.from, base.from});
    }
    return true;
}

bool prowl_cut_convex(ProwlConvexCut *cut) {
    PROWL_ASSERT(cut->ring_count <= PROWL_MOST_CONVEX_RINGS);
    PROWL_ASSERT(cut->side_ends[0] > 0 && cut->side_ends[0] < cut->side_ends[1] &&
                 cut->side_ends[1] < cut->side_ends[2]);
    if (cut->side_ends[2] > PROWL_MOST_CUT_BORDER) return false;
    RingCutting cutting;
    cutting.cut = cut;
    cutting.origin = cut->border[0];
    cutting.count = cut->triangle_count = 0;
    const ProwlVector corners[] = {cut->border[0], cut->border[cut->side_ends[0]], cut->border[cut->side_ends[1]]};
    for (int side = 0; side < 3; side++) {
        cutting.sides[side] = plane_of(&cutting, corners[side], corners[(side + 1) % 3]);
        if (turn(corners[0], corners[1], corners[2]) <= 256 * cutting.sides[side].margin) return false;
    }
    if (!list_rings(&cutting) || !expose_border(&cutting)) return false;
    for (const Ring *ring = cutting.rings; ring < cutting.rings + cutting.ring_count; ring++) {
        for (int32_t i = 0; i < ring->count; i++) {
            if (!expose_edge(&cutting, ring, i)) return false;
        }
    }
    for (int32_t i = 0; i < cut->side_ends[2]; i++) cut->vertices[i] = cut->border[i];
    for (int32_t i = 0; i < cutting.count; i++) {
        if (!link_stretch(&cutting, i)) return false;
    }
    return triangulate(&cutting);
}
