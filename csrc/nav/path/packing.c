// Turning grown labels into ones that are quick to query: side by side in order of bend, with sectors for triangles.
#include "nav/path/labelling.h"

#include <stdlib.h>

enum { SORTING, LINKING, COUNTING_SECTORS, CUTTING_SECTORS, PACKED };

static int by_key(const void *first, const void *second) {
    uint64_t a = *(const uint64_t *)first, b = *(const uint64_t *)second;
    return (a > b) - (a < b);
}

static uint16_t bend_toward(const ProwlHubLabels *index, int32_t port, uint32_t onward) {
    const ProwlVector *vertices = index->mesh->vertices.items;
    ProwlVector direction = prowl_subtract(vertices[(onward & prowl_tag_mask(index)) / 2], vertices[port / 2]);
    return prowl_bend(index->corners, index->mesh, port / 2, port % 2, direction);
}

static bool sort_port(ProwlLabelling *labelling, int32_t port) {
    ProwlHubLabels *index = labelling->index;
    ProwlGrowingPort *growing = &labelling->ports[port];
    int32_t start = index->starts.items[port], count = growing->count;
    index->starts.items[port + 1] = start + count;
    if (count == 0) return true;
    if (!prowl_array_resize(&labelling->keys, count)) return false;
    uint64_t *keys = labelling->keys.items;
    const uint32_t *onward = prowl_growing_onward(growing);
    for (int32_t i = 0; i < count; i++) keys[i] = (uint64_t)bend_toward(index, port, onward[i]) << 32 | (uint32_t)i;
    qsort(keys, (size_t)count, sizeof *keys, by_key);
    for (int32_t i = 0; i < count; i++) {
        index->labels.items[start + i] = growing->labels[(uint32_t)keys[i]];
        index->onward.items[start + i] = onward[(uint32_t)keys[i]];
    }
    labelling->label_bytes -= (size_t)growing->capacity * (sizeof *growing->labels + sizeof *onward);
    prowl_free(growing->labels);
    *growing = (ProwlGrowingPort){0};
    return true;
}

// Notes where each label's successor lies among its port's. Gives how many labels that read.
static int64_t link_port(ProwlHubLabels *index, int32_t port) {
    int64_t read = 0;
    for (int32_t label = index->starts.items[port]; label < index->starts.items[port + 1]; label++) {
        int32_t next_port = 0, position = prowl_next_label(index, label, &next_port);
        position -= index->starts.items[next_port];
        index->onward.items[label] |= prowl_counted_port(index, next_port, position);
        read += position;
    }
    return read;
}

// The bend with which a path leaves `port` if it comes in along a ray and goes straight on.
static uint16_t straight_bend(const ProwlHubLabels *index, int32_t port, int32_t ray) {
    const ProwlVector *vertices = index->mesh->vertices.items;
    ProwlVector direction = prowl_subtract(vertices[port / 2], vertices[ray >> 2]);
    if (ray & PROWL_RAY_REVERSED) direction = prowl_scale(direction, -1);
    return prowl_bend(index->corners, index->mesh, port / 2, port % 2, direction);
}

// `keys` holds the bends of the port's labels.
static ProwlSector cut_sector(const ProwlLabelling *labelling, int32_t port, ProwlCone cone) {
    int right = straight_bend(labelling->index, port, cone.right),
        left = straight_bend(labelling->index, port, cone.left);
    uint64_t limit = (uint64_t)(right > left ? right : left) + 1; // for rounding
    int32_t taut = 0;
    for (int32_t slack = labelling->keys.count; taut < slack;) {
        int32_t middle = taut + (slack - taut) / 2;
        if (labelling->keys.items[middle] <= limit) {
            taut = middle + 1;
        } else {
            slack = middle;
        }
    }
    int32_t largest = prowl_largest_sector_count(labelling->index), rays[2] = {cone.left, cone.right};
    ProwlSector sector = (ProwlSector)(taut < largest ? taut : largest);
    for (int i = 0; i < 2; i++)
        sector =
            sector << labelling->index->tag_bits | (ProwlSector)((rays[i] >> 2) * 2 + (rays[i] & PROWL_RAY_REVERSED));
    return sector << labelling->index->tag_bits | (ProwlSector)port;
}

// While sectors are counted and cut, triangle t's count and then its cursor are in `sector_starts` at t + 1.
static bool spread_sectors(ProwlLabelling *labelling, int32_t port) {
    ProwlHubLabels *index = labelling->index;
    ProwlExpansion *expansion = &labelling->expansion;
    bool cuts = labelling->pass == CUTTING_SECTORS;
    int32_t first = index->starts.items[port], count = index->starts.items[port + 1] - first;
    if (count == 0 || index->tag_bits > PROWL_MOST_SECTOR_TAG_BITS) return true;
    prowl_expansion_use(expansion, index->mesh, index->corners, NULL);
    if (!prowl_expand_from_corner(expansion, port / 2, prowl_other_wedge(index->corners, port / 2, port % 2),
                                  (ProwlBends){0, PROWL_ANY_BEND}) ||
        !prowl_array_resize(&labelling->keys, count)) {
        return false;
    }
    for (int32_t i = 0; cuts && i < count; i++) {
        labelling->keys.items[i] = bend_toward(index, port, index->onward.items[first + i]);
    }
    for (int32_t i = 0; i < expansion->cones.count; i++) {
        int32_t triangle = prowl_edge_triangle(expansion->cones.items[i].edge);
        if (cuts && !labelling->has_sectors.items[triangle]) continue;
        int32_t position = index->sector_starts.items[triangle + 1]++;
        if (cuts) index->sectors.items[position] = cut_sector(labelling, port, expansion->cones.items[i]);
    }
    return true;
}

// Rises by two as a triangle's area halves. Each sector saves about as much as any other whenever a query ends in its
// triangle, and that is likelier in a larger one.
static int sector_class(const ProwlHubLabels *index, int32_t triangle) {
    if (index->sector_starts.items[triangle + 1] == 0) return 0;
    double share = prowl_triangle_area(index->mesh, triangle) / index->grain / index->grain * 0x1p-80;
    int exponent = 0;
    (void)frexp(share * share, &exponent);
    return share * share > 0 ? (int)prowl_clamp(-exponent, 0, PROWL_SECTOR_CLASSES - 1) : PROWL_SECTOR_CLASSES - 1;
}

static bool place_sectors(ProwlLabelling *labelling, size_t bytes) {
    ProwlHubLabels *index = labelling->index;
    int32_t *starts = index->sector_starts.items, triangles = index->mesh->triangles.count, total = 0;
    int64_t counts[PROWL_SECTOR_CLASSES] = {0}, room = (int64_t)(bytes / sizeof(ProwlSector));
    if (!prowl_array_resize(&labelling->has_sectors, triangles)) return false;
    for (int32_t triangle = 0; triangle < triangles; triangle++)
        counts[sector_class(index, triangle)] += starts[triangle + 1];
    int whole = 0;
    while (whole < PROWL_SECTOR_CLASSES && counts[whole] <= room) room -= counts[whole++];
    for (int32_t triangle = 0; triangle < triangles; triangle++) {
        int32_t count = starts[triangle + 1], rank = sector_class(index, triangle);
        bool fits = rank < whole || (rank == whole && count <= room);
        if (fits && rank == whole) room -= count;
        labelling->has_sectors.items[triangle] = fits;
        starts[triangle + 1] = total;
        total += fits ? count : 0;
    }
    return prowl_array_resize(&index->sectors, total);
}

static bool begin_pass(ProwlLabelling *labelling, size_t sector_bytes) {
    ProwlHubLabels *index = labelling->index;
    if (labelling->pass == CUTTING_SECTORS) return place_sectors(labelling, sector_bytes);
    if (labelling->pass != SORTING) return true;
    if (!prowl_array_resize(&index->starts, labelling->port_count + 1) ||
        !prowl_array_resize(&index->sector_starts, index->mesh->triangles.count + 1)) {
        return false;
    }
    index->starts.items[0] = 0;
    memset(index->sector_starts.items, 0, (size_t)index->sector_starts.count * sizeof(int32_t));
    return prowl_array_resize(&index->labels, labelling->label_count) &&
           prowl_array_resize(&index->onward, labelling->label_count);
}

bool prowl_labelling_pack(ProwlLabelling *labelling, size_t sector_bytes, int64_t *budget, bool *done) {
    while (*budget > 0 && labelling->pass < PACKED) {
        int32_t port = labelling->port;
        int64_t triangles = labelling->expansion.triangles;
        if (port == 0 && !begin_pass(labelling, sector_bytes)) return false;
        if (port < labelling->port_count) {
            if (labelling->pass == SORTING && !sort_port(labelling, port)) return false;
            if (labelling->pass == LINKING) *budget -= link_port(labelling->index, port) / 128;
            if (labelling->pass >= COUNTING_SECTORS && !spread_sectors(labelling, port)) return false;
            const int32_t *starts = &labelling->index->starts.items[port];
            *budget -= 1 + (starts[1] - starts[0]) / 3 + (labelling->expansion.triangles - triangles) / 4;
        }
        if (++labelling->port >= labelling->port_count) {
            labelling->port = 0;
            labelling->pass++;
        }
    }
    *done = labelling->pass == PACKED;
    return true;
}
