// A counting sort into hashed grids, and the search of them.
#include "crowd/neighbours.h"

#include <string.h>

enum { BUCKETS_PER_AGENT = 3, FEWEST_BUCKETS = 256 };
// More than fit in a cell side by side, even of a class's smallest.
enum { MOST_IN_A_CELL = 48 };
static const double RADII_PER_CELL = 6;

static inline int class_of(float radius, float smallest) {
    int size = 0;
    for (float limit = 2 * smallest; radius > limit && size < PROWL_SIZE_CLASSES - 1; size++) limit *= 2;
    return size;
}

static inline int64_t cell_of(const ProwlSizeClass *size, double coordinate) {
    return (int64_t)prowl_clamp(coordinate * size->cells_per_unit, 0, 1e18);
}

static inline uint32_t bucket_of(const ProwlSizeClass *size, int64_t column, int64_t row) {
    return ((uint32_t)row * size->stride + (uint32_t)column) & size->mask;
}

static bool lay_out_classes(ProwlNeighbours *neighbours, const ProwlPresence *presences, int32_t count) {
    float smallest = INFINITY;
    for (int32_t i = 0; i < count; i++) smallest = float_min(smallest, presences[i].radius);
    ProwlSizeClass sizes[PROWL_SIZE_CLASSES] = {{0}};
    for (int32_t i = 0; i < count; i++) {
        ProwlSizeClass *size = &sizes[class_of(presences[i].radius, smallest)];
        size->count++;
        size->largest_radius = float_max(size->largest_radius, presences[i].radius);
    }
    int32_t buckets = 0;
    neighbours->class_count = 0;
    for (ProwlSizeClass *size = sizes; size < sizes + PROWL_SIZE_CLASSES; size++) {
        if (size->count == 0) continue;
        int32_t length = FEWEST_BUCKETS;
        while (length < size->count * BUCKETS_PER_AGENT) length *= 2;
        size->mask = (uint32_t)length - 1;
        size->stride = (uint32_t)sqrt(length) | 1;
        size->first_bucket = buckets;
        size->cells_per_unit = 1 / (RADII_PER_CELL * size->largest_radius);
        buckets += length;
        neighbours->classes[neighbours->class_count++] = *size;
    }
    neighbours->sizes_are_current = prowl_array_resize(&neighbours->starts, buckets + 2) &&
                                    prowl_array_resize(&neighbours->buckets, count) &&
                                    prowl_array_resize(&neighbours->sorted, count);
    return neighbours->sizes_are_current;
}

bool prowl_neighbours_sort(ProwlNeighbours *neighbours, const ProwlPresence *presences, int32_t count) {
    if (!neighbours->sizes_are_current && !lay_out_classes(neighbours, presences, count)) return false;
    int32_t *starts = neighbours->starts.items, *buckets = neighbours->buckets.items;
    int32_t start_count = neighbours->starts.count;
    memset(starts, 0, (size_t)start_count * sizeof *starts);
    for (int32_t i = 0; i < count; i++) {
        const ProwlSizeClass *size = neighbours->classes;
        while (presences[i].radius > size->largest_radius) size++;
        ProwlVector place = prowl_subtract(presences[i].position, neighbours->origin);
        buckets[i] = size->first_bucket + (int32_t)bucket_of(size, cell_of(size, place.x), cell_of(size, place.y));
        starts[buckets[i] + 2]++;
    }
    for (int32_t bucket = 0, total = 0; bucket < start_count; bucket++) starts[bucket] = total += starts[bucket];
    for (int32_t i = 0; i < count; i++) neighbours->sorted.items[starts[buckets[i] + 1]++] = presences[i];
    neighbours->is_current = true;
    return true;
}

typedef struct {
    const ProwlPresence *sorted;
    ProwlVicinity vicinity;
    int32_t *found;
    int32_t count, room;
} Search;

static inline void scan(Search *search, int32_t first, int32_t end, int64_t cells) {
    const ProwlVicinity *vicinity = &search->vicinity;
    if (end - first > cells * MOST_IN_A_CELL && vicinity->sample) {
        int32_t most = (int32_t)cells * MOST_IN_A_CELL;
        first += (int32_t)(vicinity->sample % (uint32_t)(end - first - most + 1));
        end = first + most;
    }
    int32_t count = search->count;
    for (int32_t i = first; i < end && count < search->room; i++) {
        const ProwlPresence *other = &search->sorted[i];
        double reach = vicinity->reach + vicinity->per_radius * other->radius;
        search->found[count] = i;
        count += prowl_distance_squared(vicinity->centre, other->position) <= reach * reach;
    }
    search->count = count;
}

int32_t prowl_neighbours_find(const ProwlNeighbours *neighbours, const ProwlVicinity *vicinity, int32_t *found,
                              int32_t room) {
    Search search = {neighbours->sorted.items, *vicinity, found, 0, room};
    ProwlVector place = prowl_subtract(vicinity->centre, neighbours->origin);
    for (int i = 0; i < neighbours->class_count; i++) {
        const ProwlSizeClass *size = &neighbours->classes[i];
        const int32_t *starts = neighbours->starts.items + size->first_bucket;
        double reach = vicinity->reach + vicinity->per_radius * size->largest_radius;
        int64_t column = cell_of(size, place.x - reach), columns = cell_of(size, place.x + reach) - column + 1;
        int64_t row = cell_of(size, place.y - reach), rows = cell_of(size, place.y + reach) - row + 1;
        uint32_t length = size->mask + 1;
        if (columns > size->stride || rows > length || rows * size->stride > length) { // its rows would overlap
            scan(&search, starts[0], starts[length], length);
            continue;
        }
        for (int64_t last = row + rows; row < last; row++) {
            uint32_t first = bucket_of(size, column, row), end = first + (uint32_t)columns;
            if (end > length) {
                scan(&search, starts[0], starts[end - length], columns);
                end = length;
            }
            scan(&search, starts[first], starts[end], columns);
        }
    }
    return search.count;
}

size_t prowl_neighbours_bytes(const ProwlNeighbours *neighbours) {
    return prowl_array_bytes(&neighbours->sorted) + prowl_array_bytes(&neighbours->starts) +
           prowl_array_bytes(&neighbours->buckets);
}

void prowl_neighbours_free(ProwlNeighbours *neighbours) {
    prowl_array_free(&neighbours->sorted);
    prowl_array_free(&neighbours->starts);
    prowl_array_free(&neighbours->buckets);
}
