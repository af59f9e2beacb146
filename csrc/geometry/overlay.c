// An overlay's input, which is kept as given so that it can be laid more than once.
#include "base/error.h"
#include "geometry/overlay_parts.h"

enum { ATTEMPTS = 6 };

ProwlOverlay *prowl_overlay_create(void) { return (ProwlOverlay *)prowl_allocate_zeroed(1, sizeof(ProwlOverlay)); }

#define EACH_ARRAY(visit)                                                                                              \
    visit(points), visit(point_sources), visit(strokes), visit(rings), visit(point_vertices), visit(order.keys),       \
        visit(marks), visit(subsegments), visit(crossed), visit(layer_counts), visit(entrances), visit(flood),         \
        visit(numbers), visit(cut.vertices), visit(cut.sources), visit(cut.triangles)

void prowl_overlay_destroy(ProwlOverlay *overlay) {
    if (!overlay) return;
#define FREE(name) prowl_array_free(&overlay->name)
    EACH_ARRAY(FREE);
    prowl_triangulation_free(&overlay->net);
    prowl_free(overlay);
}

size_t prowl_overlay_bytes(const ProwlOverlay *overlay) {
    if (!overlay) return 0;
#define BYTES(name) prowl_array_bytes(&overlay->name)
    const size_t sizes[] = {EACH_ARRAY(BYTES)};
    size_t total = sizeof *overlay + prowl_triangulation_bytes(&overlay->net);
    for (int i = 0; i < PROWL_COUNT(sizes); i++) total += sizes[i];
    return total;
}

double prowl_overlay_tolerance(ProwlBounds bounds) {
    if (bounds.min.x > bounds.max.x) return 0;
    double extent = prowl_bounds_extent(bounds);
    double magnitude = prowl_max(prowl_max(-bounds.min.x, bounds.max.x), prowl_max(-bounds.min.y, bounds.max.y));
    return prowl_max(extent * 0x1p-30, magnitude * 0x1p-46);
}

void prowl_overlay_begin(ProwlOverlay *overlay, double tolerance) {
    PROWL_ASSERT(tolerance >= 0);
    overlay->asked_tolerance = tolerance;
    overlay->keep_all = overlay->input_failed = false;
    overlay->border_count = overlay->layer_count = overlay->added_count = 0;
    overlay->points.count = overlay->point_sources.count = overlay->strokes.count = overlay->rings.count = 0;
}

void prowl_overlay_keep_all(ProwlOverlay *overlay) { overlay->keep_all = true; }

static int32_t new_ring(ProwlOverlay *overlay, ProwlRingRole role, int32_t parent, int32_t layer) {
    if (!prowl_array_push(&overlay->rings, (ProwlRing){.role = role, .parent = parent, .layer = layer})) {
        overlay->input_failed = true;
    }
    if (layer >= overlay->layer_count) overlay->layer_count = layer + 1;
    return overlay->rings.count - 1;
}

// A bit for each of the border's half planes that a place is outside.
static unsigned planes_left(const ProwlOverlay *overlay, ProwlVector place) {
    unsigned planes = 0;
    ProwlVector offset = prowl_subtract(place, overlay->points.items[0]);
    for (int i = 0; i < PROWL_BORDER_PLANES; i++) {
        planes |= (unsigned)(prowl_dot(overlay->planes[i].normal, offset) > overlay->planes[i].limit) << i;
    }
    return planes;
}

// Leaves out each corner that, with both its neighbours, lies beyond one side of the border: that changes nothing
// inside.
static void copy_points(ProwlOverlay *overlay, const ProwlVector *points, int32_t count, bool trim) {
    int32_t first = overlay->points.count, end = first;
    unsigned all = trim ? planes_left(overlay, points[0]) : 0, kept = 0, here = all;
    for (int32_t i = 0; i < count; i++) {
        unsigned next = trim ? planes_left(overlay, points[i + 1 < count ? i + 1 : 0]) : 0;
        if (!(kept & here & next)) {
            overlay->point_sources.items[end] = overlay->added_count + i;
            overlay->points.items[end++] = prowl_flush(points[i]);
            kept = here;
        }
        all &= here;
        here = next;
    }
    overlay->points.count = overlay->point_sources.count = all ? first : end;
}

static void add_stroke(ProwlOverlay *overlay, const ProwlVector *points, int32_t count, int32_t ring) {
    if (count == 0 || overlay->input_failed || overlay->points.count > PROWL_OVERLAY_MAX_VERTICES) return;
    int64_t total = (int64_t)overlay->points.count + count;
    if (!prowl_array_reserve(&overlay->points, total) || !prowl_array_reserve(&overlay->point_sources, total)) {
        overlay->input_failed = true;
        return;
    }
    copy_points(overlay, points, count,
                overlay->border_count > 0 && overlay->rings.items[ring].role != PROWL_RING_WALL);
    overlay->added_count += count < INT32_MAX - overlay->added_count ? count : 0;
    if (!prowl_array_push(&overlay->strokes, (ProwlStroke){overlay->points.count, ring})) overlay->input_failed = true;
}

static ProwlVector farthest(const ProwlVector *points, int32_t count, ProwlVector from) {
    ProwlVector best = from;
    for (int32_t i = 0; i < count; i++) {
        if (prowl_distance_squared(from, points[i]) > prowl_distance_squared(from, best)) best = points[i];
    }
    return best;
}

// The sides of the bounds, and those of the triangle that a border usually is.
static void fit_planes(ProwlOverlay *overlay, const ProwlVector *points, int32_t count) {
    ProwlVector a = farthest(points, count, points[0]), b = farthest(points, count, a), c = a;
    ProwlVector base = prowl_subtract(b, a);
    double area = 0;
    for (int32_t i = 0; i < count; i++) {
        double other = prowl_cross(base, prowl_subtract(points[i], a));
        if (fabs(other) <= fabs(area)) continue;
        area = other;
        c = points[i];
    }
    const ProwlVector sides[PROWL_BORDER_PLANES] = {
        base, prowl_subtract(c, b), prowl_subtract(a, c), {1, 0}, {0, 1}, {-1, 0}, {0, -1}};
    double margin = 4 * overlay->asked_tolerance + prowl_length(base) * 0x1p-20;
    for (int side = 0; side < PROWL_BORDER_PLANES; side++) {
        ProwlVector normal = prowl_scale(prowl_left_of(sides[side]), area > 0 ? -1 : 1);
        double limit = 0;
        for (int32_t i = 1; i < count; i++) {
            limit = prowl_max(limit, prowl_dot(normal, prowl_subtract(points[i], points[0])));
        }
        overlay->planes[side] = (ProwlHalfPlane){normal, limit + margin * (fabs(normal.x) + fabs(normal.y))};
    }
}

void prowl_overlay_set_border(ProwlOverlay *overlay, const ProwlVector *points, int32_t count) {
    PROWL_ASSERT(overlay->strokes.count == 0);
    add_stroke(overlay, points, count, new_ring(overlay, PROWL_RING_BORDER, -1, -1));
    if (overlay->input_failed || count == 0) return;
    overlay->border_count = count;
    fit_planes(overlay, points, count);
}

void prowl_overlay_add_ring(ProwlOverlay *overlay, const ProwlVector *points, int32_t count, int32_t layer) {
    PROWL_ASSERT(layer >= 0);
    add_stroke(overlay, points, count, new_ring(overlay, PROWL_RING_NONZERO, -1, layer));
}

void prowl_overlay_add_wall(ProwlOverlay *overlay, const ProwlVector *points, int32_t count) {
    add_stroke(overlay, points, count, new_ring(overlay, PROWL_RING_WALL, -1, -1));
}

void prowl_overlay_add_shape(ProwlOverlay *overlay, const ProwlShape *shape, int32_t layer) {
    PROWL_ASSERT(layer >= 0);
    int32_t parents[PROWL_MAX_RING_DEPTH + 1] = {-1};
    for (int32_t i = 0, start = 0; i < shape->ring_ends.count; start = shape->ring_ends.items[i++]) {
        int depth = prowl_ring_depth(shape, i);
        parents[depth + 1] = new_ring(overlay, PROWL_RING_NONZERO, parents[depth], layer);
        add_stroke(overlay, shape->points.items + start, shape->ring_ends.items[i] - start, parents[depth + 1]);
    }
}

void prowl_overlay_add_outlines(ProwlOverlay *overlay, const ProwlOutlines *outlines, int32_t layer) {
    PROWL_ASSERT(layer >= 0);
    int32_t ring = new_ring(overlay, PROWL_RING_POSITIVE, -1, layer);
    for (int32_t i = 0, start = 0; i < outlines->ring_ends.count; start = outlines->ring_ends.items[i++]) {
        add_stroke(overlay, outlines->points.items + start, outlines->ring_ends.items[i] - start, ring);
    }
}

int32_t prowl_rule_union(ProwlCover cover, const void *context) {
    (void)context;
    return cover.top >= 0 ? 0 : PROWL_DROPPED;
}

static ProwlLaying lay_until_at_rest(ProwlOverlay *overlay) {
    if (overlay->input_failed) return PROWL_LAYING_OUT_OF_MEMORY;
    if (overlay->points.count > PROWL_OVERLAY_MAX_VERTICES) return PROWL_LAYING_TOO_LARGE;
    overlay->tolerance = overlay->asked_tolerance;
    ProwlLaying laying = prowl_overlay_lay(overlay);
    for (int attempt = 1; attempt < ATTEMPTS && laying == PROWL_LAYING_TANGLED; attempt++) {
        ProwlBounds box = {overlay->net.places.items[0], overlay->net.places.items[2]};
        overlay->tolerance = prowl_max(overlay->tolerance * 8, prowl_overlay_tolerance(box));
        laying = prowl_overlay_lay(overlay);
    }
    return laying;
}

ProwlStatus prowl_overlay_cut(ProwlOverlay *overlay, ProwlRule rule, const void *context, const ProwlCut **cut,
                              ProwlError *error) {
    *cut = &overlay->cut;
    overlay->cut.vertices.count = overlay->cut.sources.count = overlay->cut.triangles.count = 0;
    switch (lay_until_at_rest(overlay)) {
    case PROWL_LAID: return prowl_overlay_collect(overlay, rule, context) ? PROWL_OK : prowl_out_of_memory(error);
    case PROWL_LAYING_TOO_LARGE:
        return prowl_fail(error, PROWL_BAD_DATA, "the shapes have over %d corners and crossings; simplify them",
                          PROWL_OVERLAY_MAX_VERTICES);
    case PROWL_LAYING_BAD_BORDER: return prowl_fail(error, PROWL_BAD_DATA, "a polygon is too thin to cut");
    case PROWL_LAYING_TANGLED: return prowl_fail(error, PROWL_BAD_DATA, "outlines cross too closely to be told apart");
    default: return prowl_out_of_memory(error);
    }
}
