// An index of discs on the ground that finds those near a point. It is built afresh by a counting sort, which is cheap
// enough to do at every step. A zeroed index is empty, and any number of threads may search one at once.
#ifndef PROWL_BASE_NEIGHBOURS_H
#define PROWL_BASE_NEIGHBOURS_H

#include "base/array.h"
#include "base/lanes.h"
#include "base/threads.h"
#include "base/vector.h"

#include <float.h>

// Discs as they lie in the caller's own array of structures.
typedef struct {
    const ProwlVector *centres; // that of the first
    const float *radii;         // that of the first, and positive; NULL for points
    size_t stride;              // the bytes from one to the next
    int32_t count;
} ProwlDiscs;

// Each size class holds radii up to twice the last's, so that one giant does not widen everybody's search.
enum { PROWL_SIZE_CLASSES = 8, PROWL_RADII_PER_CELL = 6 };

// A hashed grid. Cells that are neighbours in a row have neighbouring buckets, so a row is one run of discs.
typedef struct {
    int32_t count;
    int32_t first_bucket;
    uint32_t mask, stride;
    float largest_radius;
    double cells_per_unit;
} ProwlSizeClass;

typedef struct {
    // The caller sets these two.
    double least_cell;   // about the reach of a typical search; discs with radii may leave it 0
    bool has_same_radii; // as at the last sort, which spares the next one a pass

    ProwlIndices order;               // the caller's number for each disc, sorted by place
    PROWL_ARRAY(float) xs, ys, radii; // in that order, from the origin, with padding for a last full set of lanes
    ProwlIndices starts;              // where each bucket begins in `order`
    ProwlIndices buckets;             // of each of the caller's discs
    ProwlSizeClass classes[PROWL_SIZE_CLASSES];
    int class_count;
    ProwlVector origin;
} ProwlNeighbours;

// `pool` may be NULL. False when memory runs out, which leaves the index empty.
bool prowl_neighbours_sort(ProwlNeighbours *neighbours, ProwlDiscs discs, ProwlPool *pool);
size_t prowl_neighbours_bytes(const ProwlNeighbours *neighbours);
void prowl_neighbours_free(ProwlNeighbours *neighbours);

// It finds those whose centres are within `reach` plus `per_radius` times their radius, and perhaps some a
// rounding error further.
typedef struct {
    ProwlVector centre;
    double reach, per_radius;
    // Where discs are heaped on each other, only a sample is looked at, which this number picks; 0 looks at all.
    uint32_t sample;
} ProwlVicinity;

// Writes positions in `order`, and gives how many. It stops once there is no room for PROWL_LANES more.
int32_t prowl_neighbours_find(const ProwlNeighbours *neighbours, const ProwlVicinity *vicinity, int32_t *found,
                              int32_t room);

// A quick test, for the caller's disc number `disc`, at `position` in `order`: true only if a search round its centre
// would find no other. It gives false wherever it cannot tell quickly.
static inline bool prowl_neighbours_is_alone(const ProwlNeighbours *neighbours, int32_t position, int32_t disc,
                                             float reach, float per_radius) {
    static const uint8_t COUNTED[] = {0, 1, 3, 7, 15};
    const ProwlSizeClass *size = neighbours->classes;
    const float *xs = neighbours->xs.items, *ys = neighbours->ys.items;
    reach += per_radius * size->largest_radius;
    reach += 16 * FLT_EPSILON * (fabsf(xs[position]) + fabsf(ys[position]) + reach);
    bool is_unsure = neighbours->class_count != 1 || reach > PROWL_RADII_PER_CELL * size->largest_radius;
    ProwlLanes own_x = lanes_of(xs[position]), own_y = lanes_of(ys[position]), squared = lanes_of(reach * reach);
    uint32_t bucket = (uint32_t)neighbours->buckets.items[disc] - size->stride - 1, near = 0;
    for (int row = 0; row < 3; row++, bucket += size->stride) {
        uint32_t from = bucket & size->mask;
        if (from + 2 > size->mask) return false;
        int32_t first = neighbours->starts.items[from], count = neighbours->starts.items[from + 3] - first;
        ProwlLanes x = lanes_subtract(lanes_load(xs + first), own_x), y = lanes_subtract(lanes_load(ys + first), own_y);
        unsigned hits = lanes_at_most(lanes_add(lanes_multiply(x, x), lanes_multiply(y, y)), squared);
        near = near << PROWL_LANES | (hits & COUNTED[count < PROWL_LANES ? count : PROWL_LANES]);
        is_unsure |= count > PROWL_LANES;
    }
    return !is_unsure & !(near & (near - 1));
}

#endif
