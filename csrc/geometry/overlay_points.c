// Laying an overlay's input into the triangulation: the border, then every point, then every segment.
#include "geometry/overlay_parts.h"

#include <string.h>

enum { FEW_POINTS = 96, CELL_BITS = 14 };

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

// Puts a zero before each bit.
static uint32_t spread(uint32_t bits) {
    bits = (bits | bits << 8) & 0x00ff00ffU;
    bits = (bits | bits << 4) & 0x0f0f0f0fU;
    bits = (bits | bits << 2) & 0x33333333U;
    return (bits | bits << 1) & 0x55555555U;
}

// Random rounds, each four times the one before, keep the flips few whatever the input. Z order within a round keeps
// the walks short.
static uint32_t order_key(int32_t point, ProwlVector cell) {
    uint32_t round = 15;
    for (uint64_t coins = prowl_mix((uint64_t)point + 1); round > 0 && (coins & 3) == 0; coins >>= 2) round--;
    const double last = (1 << CELL_BITS) - 1;
    uint32_t x = (uint32_t)prowl_clamp(cell.x, 0, last), y = (uint32_t)prowl_clamp(cell.y, 0, last);
    return round << 2 * CELL_BITS | spread(x) << 1 | spread(y);
}

// By the upper 32 bits. `spare` is as long as `keys`.
static void sort_keys(uint64_t *keys, uint64_t *spare, int32_t count) {
    for (int shift = 32; shift < 64; shift += 8) {
        int32_t starts[257] = {0};
        for (int32_t i = 0; i < count; i++) starts[(keys[i] >> shift & 255) + 1]++;
        for (int digit = 1; digit < 256; digit++) starts[digit] += starts[digit - 1];
        for (int32_t i = 0; i < count; i++) spare[starts[keys[i] >> shift & 255]++] = keys[i];
        memcpy(keys, spare, (size_t)count * sizeof *keys);
    }
}

static bool place_points(ProwlOverlay *overlay, int32_t first, int32_t end, ProwlBounds bounds, double tolerance) {
    int32_t count = end - first;
    bool sorted = count > FEW_POINTS;
    if (sorted) {
        if (!prowl_array_resize(&overlay->order, 2 * count)) return false;
        double scale = (1 << CELL_BITS) / prowl_max(bounds.max.x - bounds.min.x, bounds.max.y - bounds.min.y);
        for (int32_t point = first; point < end; point++) {
            ProwlVector cell = prowl_scale(prowl_subtract(overlay->points.items[point], bounds.min), scale);
            overlay->order.items[point - first] = (uint64_t)order_key(point, cell) << 32 | (uint32_t)point;
        }
        sort_keys(overlay->order.items, overlay->order.items + count, count);
    }
    int32_t vertex = overlay->net.places.count - 1;
    for (int32_t i = 0; i < count; i++) {
        int32_t point = sorted ? (int32_t)(overlay->order.items[i] & INT32_MAX) : first + i;
        vertex =
            prowl_overlay_place(overlay, overlay->net.spokes.items[vertex], overlay->points.items[point], tolerance);
        if (vertex < 0) return false;
        overlay->point_vertices.items[point] = vertex;
    }
    return true;
}

static ProwlLaying lay_strokes(ProwlOverlay *overlay, int32_t first, int32_t end) {
    const int32_t *vertices = overlay->point_vertices.items;
    for (int32_t i = first; i < end; i++) {
        ProwlStroke stroke = overlay->strokes.items[i];
        int32_t start = i > 0 ? overlay->strokes.items[i - 1].end : 0;
        bool open = overlay->rings.items[stroke.ring].role == PROWL_RING_WALL;
        for (int32_t point = start; point < stroke.end - open; point++) {
            int32_t next = point + 1 < stroke.end ? point + 1 : start;
            ProwlPiece segment = {vertices[point], vertices[next], stroke.ring + 1};
            ProwlLaying laying = prowl_overlay_lay_segment(overlay, segment);
            if (laying != PROWL_LAID) return laying;
        }
    }
    return PROWL_LAID;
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
    double margin = prowl_overlay_tolerance(bounds) * 0x1p30 + overlay->tolerance * 16 + 0x1p-100;
    if (!prowl_triangulation_reset(&overlay->net, prowl_bounds_grown(bounds, margin), count) || !mark_rings(overlay) ||
        !prowl_array_resize(&overlay->point_vertices, count) || !place_points(overlay, 0, border, bounds, 0)) {
        return PROWL_LAYING_OUT_OF_MEMORY;
    }
    if (border > 0 && (border < 3 || overlay->net.places.count != PROWL_BOX_CORNERS + border)) {
        return PROWL_LAYING_BAD_BORDER;
    }
    ProwlLaying laying = lay_strokes(overlay, 0, border > 0);
    if (laying != PROWL_LAID) return laying;
    if (!place_points(overlay, border, count, bounds, overlay->tolerance)) return PROWL_LAYING_OUT_OF_MEMORY;
    return lay_strokes(overlay, border > 0, overlay->strokes.count);
}
