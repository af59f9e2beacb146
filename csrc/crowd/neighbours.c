// A counting sort into hashed grids, and the search of them.
#include "crowd/neighbours.h"

#include <float.h>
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
    neighbours->sizes_are_current =
        prowl_array_resize(&neighbours->starts, buckets + 2) && prowl_array_resize(&neighbours->buckets, count) &&
        prowl_array_resize(&neighbours->order, count) && prowl_array_resize(&neighbours->sorted, count) &&
        prowl_array_resize(&neighbours->xs, count + PROWL_LANES) &&
        prowl_array_resize(&neighbours->ys, count + PROWL_LANES) &&
        prowl_array_resize(&neighbours->radii, count + PROWL_LANES);
    for (int32_t i = count; neighbours->sizes_are_current && i < count + PROWL_LANES; i++) {
        neighbours->xs.items[i] = neighbours->ys.items[i] = neighbours->radii.items[i] = 0;
    }
    return neighbours->sizes_are_current;
}

typedef struct {
    ProwlNeighbours *neighbours;
    const ProwlPresence *presences;
} Sorting;

static void find_buckets(void *context, int32_t first, int32_t last, int thread) {
    const Sorting *sorting = context;
    const ProwlNeighbours *neighbours = sorting->neighbours;
    (void)thread;
    for (int32_t i = first; i < last; i++) {
        const ProwlSizeClass *size = neighbours->classes;
        while (sorting->presences[i].radius > size->largest_radius) size++;
        ProwlVector place = prowl_subtract(sorting->presences[i].position, neighbours->origin);
        uint32_t bucket = bucket_of(size, cell_of(size, place.x), cell_of(size, place.y));
        neighbours->buckets.items[i] = size->first_bucket + (int32_t)bucket;
    }
}

static void order_by_bucket(const ProwlNeighbours *neighbours) {
    int32_t *starts = neighbours->starts.items, *order = neighbours->order.items;
    const int32_t *buckets = neighbours->buckets.items;
    int32_t start_count = neighbours->starts.count, count = neighbours->order.count;
    memset(starts, 0, (size_t)start_count * sizeof *starts);
    for (int32_t i = 0; i < count; i++) starts[buckets[i] + 2]++;
    for (int32_t bucket = 0, total = 0; bucket < start_count; bucket++) starts[bucket] = total += starts[bucket];
    for (int32_t i = 0; i < count; i++) order[starts[buckets[i] + 1]++] = i;
}

static void copy_in_order(void *context, int32_t first, int32_t last, int thread) {
    const Sorting *sorting = context;
    const ProwlNeighbours *neighbours = sorting->neighbours;
    (void)thread;
    for (int32_t i = first; i < last; i++) {
        const ProwlPresence *presence = &sorting->presences[neighbours->order.items[i]];
        vec2s place = offset_between(neighbours->origin, presence->position);
        neighbours->sorted.items[i] = *presence;
        neighbours->xs.items[i] = place.x;
        neighbours->ys.items[i] = place.y;
        neighbours->radii.items[i] = presence->radius;
    }
}

bool prowl_neighbours_sort(ProwlNeighbours *neighbours, const ProwlPresence *presences, int32_t count,
                           ProwlPool *pool) {
    enum { BATCH = 1024 };
    if (!neighbours->sizes_are_current && !lay_out_classes(neighbours, presences, count)) return false;
    Sorting sorting = {neighbours, presences};
    prowl_pool_run(pool, count, BATCH, find_buckets, &sorting);
    order_by_bucket(neighbours);
    prowl_pool_run(pool, count, BATCH, copy_in_order, &sorting);
    neighbours->is_current = true;
    return true;
}

typedef struct {
    ProwlLanes x, y, reach, per_radius;
    const float *xs, *ys, *radii;
    int32_t *found;
    int32_t count, most;
    uint32_t sample;
} Search;

// For each set of four bits: which are set, and how many.
static const int32_t SET_BITS[16][PROWL_LANES] = {{0},    {0},       {1},       {0, 1},      {2},    {0, 2},
                                                  {1, 2}, {0, 1, 2}, {3},       {0, 3},      {1, 3}, {0, 1, 3},
                                                  {2, 3}, {0, 2, 3}, {1, 2, 3}, {0, 1, 2, 3}};
static const uint8_t BIT_COUNTS[16] = {0, 1, 1, 2, 1, 2, 2, 3, 1, 2, 2, 3, 2, 3, 3, 4};

// Most runs fit one set of lanes, so even an empty one is tested: that costs less than a mispredicted branch.
static inline void scan(Search *search, int32_t first, int32_t end, int64_t cells) {
    if (end - first > cells * MOST_IN_A_CELL && search->sample) {
        int32_t most = (int32_t)cells * MOST_IN_A_CELL;
        first += (int32_t)(search->sample % (uint32_t)(end - first - most + 1));
        end = first + most;
    }
    while (search->count <= search->most) {
        ProwlLanes x = lanes_subtract(lanes_load(search->xs + first), search->x);
        ProwlLanes y = lanes_subtract(lanes_load(search->ys + first), search->y);
        ProwlLanes reach =
            lanes_add(lanes_multiply(lanes_load(search->radii + first), search->per_radius), search->reach);
        unsigned near =
            lanes_at_most(lanes_add(lanes_multiply(x, x), lanes_multiply(y, y)), lanes_multiply(reach, reach));
        near &= (1U << (end - first < PROWL_LANES ? end - first : PROWL_LANES)) - 1;
        int32_t hits[PROWL_LANES];
        for (int lane = 0; lane < PROWL_LANES; lane++) hits[lane] = first + SET_BITS[near][lane];
        memcpy(search->found + search->count, hits, sizeof hits);
        search->count += BIT_COUNTS[near];
        first += PROWL_LANES;
        if (first >= end) return;
    }
}

int32_t prowl_neighbours_find(const ProwlNeighbours *neighbours, const ProwlVicinity *vicinity, int32_t *found,
                              int32_t room) {
    ProwlVector place = prowl_subtract(vicinity->centre, neighbours->origin);
    double rounding = 4 * FLT_EPSILON * (fabs(place.x) + fabs(place.y) + vicinity->reach);
    Search search = {lanes_of((float)place.x),
                     lanes_of((float)place.y),
                     lanes_of((float)prowl_min(vicinity->reach + rounding, 1e18)),
                     lanes_of((float)vicinity->per_radius),
                     neighbours->xs.items,
                     neighbours->ys.items,
                     neighbours->radii.items,
                     found,
                     0,
                     room - PROWL_LANES,
                     vicinity->sample};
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
    return prowl_array_bytes(&neighbours->sorted) + 3 * prowl_array_bytes(&neighbours->xs) +
           prowl_array_bytes(&neighbours->starts) + 2 * prowl_array_bytes(&neighbours->buckets);
}

void prowl_neighbours_free(ProwlNeighbours *neighbours) {
    prowl_array_free(&neighbours->sorted);
    prowl_array_free(&neighbours->xs);
    prowl_array_free(&neighbours->ys);
    prowl_array_free(&neighbours->radii);
    prowl_array_free(&neighbours->order);
    prowl_array_free(&neighbours->starts);
    prowl_array_free(&neighbours->buckets);
}
