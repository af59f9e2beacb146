#include "nav/path/packing.h"

#include <stdlib.h>

enum { SORTING, MOVING, COUNTING_WINDOWS, CUTTING_WINDOWS, PACKED };
enum { FREE_WINDOWS = 1 << 20, WINDOWS_A_TRIANGLE = 128, MOST_WINDOWS = 1 << 24 };
// A port takes about as long here as this many corners do while trees grow.
enum { PORT_WORK = 16 };

static int by_key(const void *first, const void *second) {
    uint64_t a = *(const uint64_t *)first;
    uint64_t b = *(const uint64_t *)second;
    return (a > b) - (a < b);
}

static bool sort_port(ProwlPacking *packing, const ProwlLabelling *labelling, int32_t port) {
    ProwlIndex *index = labelling->index;
    const ProwlGrowingPort *growing = &labelling->ports[port];
    const ProwlVector *vertices = index->mesh->vertices.items;
    int32_t start = index->starts.items[port];
    if (!prowl_array_resize(&packing->keys, growing->labels.count)) return false;
    for (int32_t i = 0; i < growing->labels.count; i++) {
        int32_t next = growing->onward.items[i].port;
        ProwlVector direction = prowl_subtract(vertices[(next == PROWL_NONE ? port : next) / 2], vertices[port / 2]);
        uint64_t bend = prowl_bend(&index->corners, index->mesh, port / 2, port % 2, direction);
        packing->keys.items[i] = bend << 32 | (uint32_t)i;
    }
    if (packing->keys.count > 1) qsort(packing->keys.items, (size_t)packing->keys.count, sizeof(uint64_t), by_key);
    for (int32_t i = 0; i < packing->keys.count; i++) {
        packing->positions.items[start + (int32_t)(packing->keys.items[i] & UINT32_MAX)] = i;
        packing->bends.items[start + i] = (uint16_t)(packing->keys.items[i] >> 32);
    }
    index->starts.items[port + 1] = start + growing->labels.count;
    return true;
}

static void move_port(const ProwlPacking *packing, ProwlLabelling *labelling, int32_t port) {
    ProwlIndex *index = labelling->index;
    ProwlGrowingPort *growing = &labelling->ports[port];
    const int32_t *starts = index->starts.items;
    for (int32_t i = 0; i < growing->labels.count; i++) {
        int32_t label = starts[port] + packing->positions.items[starts[port] + i];
        ProwlLabelPlace next = growing->onward.items[i];
        index->labels.items[label] = growing->labels.items[i];
        index->onward.items[label] = 0;
        if (next.port == PROWL_NONE) continue;
        int32_t position = packing->positions.items[starts[next.port] + next.position];
        index->onward.items[label] = prowl_counted_port(index, next.port, position);
    }
    prowl_array_free(&growing->labels);
    prowl_array_free(&growing->onward);
}

// The bend with which a path leaves `port` if it comes in along a ray and goes straight on.
static uint16_t straight_bend(const ProwlIndex *index, int32_t port, int32_t ray) {
    const ProwlVector *vertices = index->mesh->vertices.items;
    ProwlVector direction = prowl_subtract(vertices[port / 2], vertices[ray >> 2]);
    if (ray & PROWL_RAY_REVERSED) direction = prowl_scale(direction, -1);
    return prowl_bend(&index->corners, index->mesh, port / 2, port % 2, direction);
}

static ProwlWindow cut_window(const ProwlPacking *packing, const ProwlIndex *index, int32_t port, ProwlCone cone) {
    int right = straight_bend(index, port, cone.right);
    int left = straight_bend(index, port, cone.left);
    int limit = (right > left ? right : left) + 1; // for rounding
    const uint16_t *bends = packing->bends.items + index->starts.items[port];
    int32_t taut = 0;
    for (int32_t slack = index->starts.items[port + 1] - index->starts.items[port]; taut < slack;) {
        int32_t middle = taut + (slack - taut) / 2;
        if (bends[middle] <= limit) {
            taut = middle + 1;
        } else {
            slack = middle;
        }
    }
    return (ProwlWindow){prowl_counted_port(index, port, taut), cone.right, cone.left};
}

// While windows are counted and cut, triangle t's count and then its cursor are in `window_starts` at t + 1.
static bool look_from_port(ProwlPacking *packing, ProwlIndex *index, int32_t port) {
    int32_t vertex = port / 2;
    uint8_t kind = index->corners.kinds.items[vertex];
    if (kind == PROWL_NO_CORNER || (kind == PROWL_ROUND_CORNER && port % 2 == 1)) return true;
    ProwlLook *look = &packing->look;
    look->mesh = index->mesh;
    look->corners = &index->corners;
    look->measures = true;
    if (!prowl_look_from_corner(look, vertex, prowl_other_wedge(&index->corners, vertex, port % 2))) return false;
    for (int32_t i = 0; i < look->swept.count; i++) {
        int32_t position = index->window_starts.items[prowl_edge_triangle(look->swept.items[i].entry) + 1]++;
        if (packing->pass == CUTTING_WINDOWS)
            index->windows.items[position] = cut_window(packing, index, port, look->swept.items[i]);
    }
    if (packing->pass == COUNTING_WINDOWS) packing->window_count += look->swept.count;
    return true;
}

static bool begin_pass(ProwlPacking *packing, const ProwlLabelling *labelling) {
    ProwlIndex *index = labelling->index;
    if (packing->pass == SORTING) {
        int64_t labels = labelling->label_count;
        if (!prowl_array_resize(&index->starts, labelling->port_count + 1)) return false;
        index->starts.items[0] = 0;
        return prowl_array_resize(&index->labels, labels) && prowl_array_resize(&index->onward, labels) &&
               prowl_array_resize(&packing->positions, labels) && prowl_array_resize(&packing->bends, labels);
    }
    if (packing->pass == COUNTING_WINDOWS) {
        prowl_array_free(&packing->positions);
        if (!prowl_array_resize(&index->window_starts, index->mesh->triangles.count + 1)) return false;
        memset(index->window_starts.items, 0, (size_t)index->window_starts.count * sizeof(int32_t));
    }
    if (packing->pass != CUTTING_WINDOWS) return true;
    for (int32_t i = 1, start = 0; i < index->window_starts.count; i++) {
        int32_t count = index->window_starts.items[i];
        index->window_starts.items[i] = start;
        start += count;
    }
    return prowl_array_resize(&index->windows, packing->window_count);
}

static bool has_too_many_windows(const ProwlPacking *packing, const ProwlIndex *index) {
    return packing->window_count > FREE_WINDOWS + (int64_t)WINDOWS_A_TRIANGLE * index->mesh->triangles.count ||
           packing->window_count > MOST_WINDOWS;
}

bool prowl_packing_step(ProwlPacking *packing, ProwlLabelling *labelling, int64_t *budget, bool *done) {
    for (; *budget > 0 && packing->pass < PACKED; *budget -= PORT_WORK) {
        if (packing->port == 0 && !begin_pass(packing, labelling)) return false;
        if (packing->port < labelling->port_count) {
            if (packing->pass == SORTING && !sort_port(packing, labelling, packing->port)) return false;
            if (packing->pass == MOVING) move_port(packing, labelling, packing->port);
            if (packing->pass >= COUNTING_WINDOWS && !look_from_port(packing, labelling->index, packing->port))
                return false;
        }
        if (++packing->port >= labelling->port_count) {
            packing->port = 0;
            packing->pass++;
        }
        if (has_too_many_windows(packing, labelling->index)) packing->pass = PACKED;
    }
    *done = packing->pass == PACKED;
    return true;
}

void prowl_packing_free(ProwlPacking *packing) {
    prowl_array_free(&packing->positions);
    prowl_array_free(&packing->bends);
    prowl_array_free(&packing->keys);
    prowl_look_free(&packing->look);
}
