// Laying an overlay's input into the triangulation: the border, then every point, then every segment.
#include "geometry/overlay_parts.h"

int32_t prowl_overlay_place(ProwlOverlay *overlay, int32_t start, ProwlVector place, double tolerance) {
    ProwlTriangulation *net = &overlay->net;
    bool on_edge = false;
    int32_t edge = prowl_locate(net, start, place, &on_edge);
    int32_t near = prowl_vertex_near(net, edge, place, tolerance);
    if (near >= 0) return near;
    if (!on_edge) return prowl_split_triangle(net, edge, place);
    if (!prowl_label_has(overlay, prowl_label(net, edge), PROWL_RING_BORDER)) return prowl_split_edge(net, edge, place);
    int32_t tail = prowl_tail(net, edge), head = prowl_head(net, edge);
    const ProwlVector *places = net->places.items;
    return prowl_distance_squared(place, places[tail]) < prowl_distance_squared(place, places[head]) ? tail : head;
}

// Random rounds, each four times as large as the one before, keep the flips few whatever the input.
static uint32_t round_of(int32_t point) {
    uint32_t round = PROWL_Z_ORDER_ROUNDS - 1;
    for (uint64_t coins = prowl_mix((uint64_t)point + 1); round > 0 && (coins & 3) == 0; coins >>= 2) round--;
    return round;
}

static bool place_points(ProwlOverlay *overlay, int32_t first, int32_t end, double tolerance) {
    ProwlZOrder *order = &overlay->order;
    const ProwlVector *points = overlay->points.items;
    if (!prowl_z_order_begin(order, overlay->bounds, end - first)) return false;
    for (int32_t point = first; point < end; point++) prowl_z_order_add(order, point, points[point], round_of(point));
    prowl_z_order_sort(order);
    int32_t vertex = overlay->net.places.count - 1;
    for (int32_t i = 0; i < order->keys.count; i++) {
        int32_t point = prowl_z_order_item(order, i);
        vertex = prowl_overlay_place(overlay, overlay->net.spokes.items[vertex], points[point], tolerance);
        if (vertex < 0) return false;
        overlay->point_vertices.items[point] = vertex;
    }
    return true;
}

static int32_t stroke_start(const ProwlOverlay *overlay, int32_t stroke) {
    return stroke > 0 ? overlay->strokes.items[stroke - 1].end : 0;
}

static ProwlLaying lay_stroke(ProwlOverlay *overlay, int32_t number) {
    const int32_t *vertices = overlay->point_vertices.items;
    ProwlStroke stroke = overlay->strokes.items[number];
    int32_t start = stroke_start(overlay, number);
    bool open = overlay->rings.items[stroke.ring].role == PROWL_RING_WALL;
    ProwlLaying laying = PROWL_LAID;
    for (int32_t point = start; point < stroke.end - open && laying == PROWL_LAID; point++) {
        int32_t next = point + 1 < stroke.end ? point + 1 : start;
        laying =
            prowl_overlay_lay_segment(overlay, (ProwlSubsegment){vertices[point], vertices[next], stroke.ring + 1});
    }
    return laying;
}

static ProwlLaying lay_strokes(ProwlOverlay *overlay, int32_t first) {
    ProwlZOrder *order = &overlay->order;
    if (!prowl_z_order_begin(order, overlay->bounds, overlay->strokes.count - first)) return PROWL_LAYING_OUT_OF_MEMORY;
    for (int32_t stroke = first; stroke < overlay->strokes.count; stroke++) {
        int32_t start = stroke_start(overlay, stroke);
        if (start < overlay->strokes.items[stroke].end)
            prowl_z_order_add(order, stroke, overlay->points.items[start], 0);
    }
    prowl_z_order_sort(order);
    ProwlLaying laying = PROWL_LAID;
    for (int32_t i = 0; i < order->keys.count && laying == PROWL_LAID; i++) {
        laying = lay_stroke(overlay, prowl_z_order_item(order, i));
    }
    return laying;
}

// Mark r + 1 stands for ring r alone.
static bool mark_rings(ProwlOverlay *overlay) {
    if (!prowl_array_resize(&overlay->marks, (int64_t)overlay->rings.count + 1)) return false;
    for (int32_t ring = 0; ring < overlay->rings.count; ring++) {
        overlay->marks.items[ring + 1] = (ProwlMark){ring, 0, (uint8_t)(1U << overlay->rings.items[ring].role)};
    }
    return true;
}

ProwlLaying prowl_overlay_lay(ProwlOverlay *overlay) {
    int32_t count = overlay->points.count, border = overlay->border_count;
    ProwlBounds bounds = prowl_empty_bounds();
    for (int32_t i = 0; i < count; i++) prowl_bounds_include(&bounds, overlay->points.items[i]);
    if (count == 0) bounds = (ProwlBounds){{0, 0}, {0, 0}};
    overlay->bounds = bounds;
    double margin = prowl_overlay_tolerance(bounds) * 0x1p30 + overlay->tolerance * 16 + 0x1p-100;
    if (!prowl_triangulation_reset(&overlay->net, prowl_bounds_grown(bounds, margin), count) || !mark_rings(overlay) ||
        !prowl_array_resize(&overlay->point_vertices, count) || !place_points(overlay, 0, border, 0)) {
        return PROWL_LAYING_OUT_OF_MEMORY;
    }
    if (border > 0 && (border < 3 || overlay->net.places.count != PROWL_BOX_CORNERS + border)) {
        return PROWL_LAYING_BAD_BORDER;
    }
    ProwlLaying laying = border > 0 ? lay_stroke(overlay, 0) : PROWL_LAID;
    if (laying != PROWL_LAID) return laying;
    if (!place_points(overlay, border, count, overlay->tolerance)) return PROWL_LAYING_OUT_OF_MEMORY;
    return lay_strokes(overlay, border > 0);
}
