// A counting sort into hashed grids, and the search of them.
#include "base/neighbours.h"

#include "base/invariant.h"

#include <string.h>

enum { BUCKETS_PER_DISC = 3, FEWEST_BUCKETS = 256 };
// More than fit in a cell side by side, even of a class's smallest.
enum { MOST_IN_A_CELL = 48 };

static inline int class_of(float radius, float smallest) {
    int size = 0;
    for (float limit = 2 * smallest; radius > limit && size < PROWL_SIZE_CLASSES - 1; size++) limit *= 2;
    return size;
}

static inline int64_t cell_of(const ProwlSizeClass *size, double coordinate) {
    // The bias makes truncation round down on both sides of the origin.
    return (int64_t)prowl_clamp(coordinate * size->cells_per_unit + 0x1p40, 0, 1e18);
}

static inline uint32_t bucket_of(const ProwlSizeClass *size, int64_t column, int64_t row) {
    return ((uint32_t)row * size->stride + (uint32_t)column) & size->mask;
}

static inline ProwlVector centre_of(const ProwlDiscs *discs, int32_t i) {
    return *(const ProwlVector *)((const char *)discs->centres + (size_t)i * discs->stride);
}

static inline float radius_of(const ProwlDiscs *discs, int32_t i) {
    return discs->radii ? *(const float *)((const char *)discs->radii + (size_t)i * discs->stride) : 0;
}

static bool make_room(ProwlNeighbours *neighbours, int32_t count, int32_t buckets) {
    if (!prowl_array_resize(&neighbours->starts, buckets + 2) || !prowl_array_resize(&neighbours->buckets, count) ||
        !prowl_array_resize(&neighbours->order, count) || !prowl_array_resize(&neighbours->xs, count + PROWL_LANES) ||
        !prowl_array_resize(&neighbours->ys, count + PROWL_LANES) ||
        !prowl_array_resize(&neighbours->radii, count + PROWL_LANES)) {
        neighbours->class_count = neighbours->order.count = 0;
        return false;
    }
    for (int32_t i = count; i < count + PROWL_LANES; i++) {
        neighbours->xs.items[i] = neighbours->ys.items[i] = neighbours->radii.items[i] = 0;
    }
    return true;
}

static bool lay_out_classes(ProwlNeighbours *neighbours, const ProwlDiscs *discs) {
    float smallest = INFINITY;
    for (int32_t i = 0; i < discs->count; i++) smallest = (float)prowl_min(smallest, radius_of(discs, i));
    // Discs that are small beside the least cell share one class.
    smallest = (float)prowl_max(smallest, neighbours->least_cell / (2 * PROWL_RADII_PER_CELL));
    ProwlSizeClass sizes[PROWL_SIZE_CLASSES] = {{0}};
    for (int32_t i = 0; i < discs->count; i++) {
        ProwlSizeClass *size = &sizes[class_of(radius_of(discs, i), smallest)];
        size->count++;
        size->largest_radius = (float)prowl_max(size->largest_radius, radius_of(discs, i));
    }
    int32_t buckets = 0;
    neighbours->class_count = 0;
    for (ProwlSizeClass *size = sizes; size < sizes + PROWL_SIZE_CLASSES; size++) {
        if (size->count == 0) continue;
        int32_t length = FEWEST_BUCKETS;
        while (length < size->count * BUCKETS_PER_DISC) length *= 2;
        size->mask = (uint32_t)length - 1;
        size->stride = (uint32_t)sqrt(length) | 1;
        size->first_bucket = buckets;
        double cell = prowl_max(PROWL_RADII_PER_CELL * size->largest_radius, neighbours->least_cell);
        size->cells_per_unit = cell > 0 ? 1 / cell : 1;
        buckets += length;
        neighbours->classes[neighbours->class_count++] = *size;
    }
    return make_room(neighbours, discs->count, buckets);
}

static double median(double a, double b, double c) { return prowl_clamp(c, prowl_min(a, b), prowl_max(a, b)); }

// Somewhere among the discs, so that single precision serves, however far off one of them has strayed.
static ProwlVector choose_origin(const ProwlDiscs *discs) {
    ProwlVector a = centre_of(discs, 0), b = centre_of(discs, discs->count / 2), c = centre_of(discs, discs->count - 1);
    return (ProwlVector){median(a.x, b.x, c.x), median(a.y, b.y, c.y)};
}

typedef struct {
    ProwlNeighbours *neighbours;
    ProwlDiscs discs;
} Sorting;

static void find_buckets(void *context, int32_t first, int32_t last, int thread) {
    const Sorting *sorting = (const Sorting *)context;
    const ProwlNeighbours *neighbours = sorting->neighbours;
    (void)thread;
    for (int32_t i = first; i < last; i++) {
        const ProwlSizeClass *size = neighbours->classes;
        while (radius_of(&sorting->discs, i) > size->largest_radius) size++;
        PROWL_ASSERT(size < neighbours->classes + neighbours->class_count);
        ProwlVector place = prowl_subtract(centre_of(&sorting->discs, i), neighbours->origin);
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
    const Sorting *sorting = (const Sorting *)context;
    const ProwlNeighbours *neighbours = sorting->neighbours;
    (void)thread;
    for (int32_t i = first; i < last; i++) {
        int32_t disc = neighbours->order.items[i];
        ProwlVector place = prowl_subtract(centre_of(&sorting->discs, disc), neighbours->origin);
        neighbours->xs.items[i] = (float)place.x;
        neighbours->ys.items[i] = (float)place.y;
        neighbours->radii.items[i] = radius_of(&sorting->discs, disc);
    }
}

bool prowl_neighbours_sort(ProwlNeighbours *neighbours, ProwlDiscs discs, ProwlPool *pool) {
    enum { BATCH = 1024 };
    bool is_laid_out = neighbours->has_same_radii && discs.count == neighbours->order.count;
    if (!is_laid_out && !lay_out_classes(neighbours, &discs)) return false;
    if (discs.count == 0) return true;
    neighbours->origin = choose_origin(&discs);
    Sorting sorting = {neighbours, discs};
    prowl_pool_run(pool, discs.count, BATCH, find_buckets, &sorting);
    order_by_bucket(neighbours);
    prowl_pool_run(pool, discs.count, BATCH, copy_in_order, &sorting);
    return true;
}

typedef struct {
    ProwlLanes x, y, reach, per_radius;
    const float *xs, *ys, *radii;
    int32_t *found;
    int32_t count, most;
    uint32_t sample;
} DiscSearch;

// For each set of four bits: which are set, and how many.
static const int32_t SET_BITS[16][PROWL_LANES] = {{0},    {0},       {1},       {0, 1},      {2},    {0, 2},
                                                  {1, 2}, {0, 1, 2}, {3},       {0, 3},      {1, 3}, {0, 1, 3},
                                                  {2, 3}, {0, 2, 3}, {1, 2, 3}, {0, 1, 2, 3}};
static const uint8_t BIT_COUNTS[16] = {0, 1, 1, 2, 1, 2, 2, 3, 1, 2, 2, 3, 2, 3, 3, 4};

// Most runs fit one set of lanes, so even an empty one is tested: that costs less than a mispredicted branch.
static inline void scan(DiscSearch *search, int32_t first, int32_t end, int64_t cells) {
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
    PROWL_ASSERT(room >= PROWL_LANES);
    ProwlVector place = prowl_subtract(vicinity->centre, neighbours->origin);
    double rounding = 4 * FLT_EPSILON * (fabs(place.x) + fabs(place.y) + vicinity->reach);
    DiscSearch search = {lanes_of((float)place.x),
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
    return 3 * prowl_array_bytes(&neighbours->xs) + prowl_array_bytes(&neighbours->starts) +
           2 * prowl_array_bytes(&neighbours->buckets);
}

void prowl_neighbours_free(ProwlNeighbours *neighbours) {
    prowl_array_free(&neighbours->xs);
    prowl_array_free(&neighbours->ys);
    prowl_array_free(&neighbours->radii);
    prowl_array_free(&neighbours->order);
    prowl_array_free(&neighbours->starts);
    prowl_array_free(&neighbours->buckets);
    neighbours->class_count = 0;
    neighbours->has_same_radii = false;
}
