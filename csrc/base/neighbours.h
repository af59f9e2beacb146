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

// A quick search round the centre of the caller's own disc number `disc`, which is at `position` in `order`. It finds
// what prowl_neighbours_find would, but for that disc itself, and gives how many; or -1 where it cannot tell quickly.
enum { PROWL_MOST_BESIDE = 3 * PROWL_LANES };
static inline int prowl_neighbours_beside(const ProwlNeighbours *neighbours, int32_t position, int32_t disc,
                                          float reach, float per_radius, int32_t found[PROWL_MOST_BESIDE]) {
    const ProwlSizeClass *size = neighbours->classes;
    const float *xs = neighbours->xs.items, *ys = neighbours->ys.items;
    reach += per_radius * size->largest_radius;
    reach += 16 * FLT_EPSILON * (fabsf(xs[position]) + fabsf(ys[position]) + reach);
    uint32_t bucket = (uint32_t)neighbours->buckets.items[disc] - size->stride - 1, near = 0;
    if (neighbours->class_count != 1 || reach > PROWL_RADII_PER_CELL * size->largest_radius ||
        bucket >= size->mask - 2 * size->stride - 1) // the rows would wrap
        return -1;
    ProwlLanes own_x = lanes_of(xs[position]), own_y = lanes_of(ys[position]), squared = lanes_of(reach * reach);
    const int32_t *starts = neighbours->starts.items + bucket;
    int32_t longest = 0;
#pragma GCC unroll 3
    for (uint32_t row = 0; row < 3; row++) {
        int32_t first = starts[row * size->stride], count = starts[row * size->stride + 3] - first;
        ProwlLanes x = lanes_subtract(lanes_load(xs + first), own_x), y = lanes_subtract(lanes_load(ys + first), own_y);
        unsigned hits = lanes_at_most(lanes_add(lanes_multiply(x, x), lanes_multiply(y, y)), squared);
        near |= (hits & ((1U << (count & 7)) - 1)) << PROWL_LANES * row;
        longest = count > longest ? count : longest;
    }
    if (longest > PROWL_LANES) return -1;
    near &= ~(1U << (PROWL_LANES + position - starts[size->stride]));
    int count = 0;
    for (; near != 0; near &= near - 1) {
        uint32_t lane = (uint32_t)__builtin_ctz(near);
        found[count++] = starts[lane / PROWL_LANES * size->stride] + (int32_t)(lane % PROWL_LANES);
    }
    return count;
}

#endif
