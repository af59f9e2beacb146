// What agents know of each other, sorted by place. During a step they read only this snapshot and write only
// themselves, which is why the order of the work, and so the number of threads, cannot change the result.
#ifndef PROWL_CROWD_NEIGHBOURS_H
#define PROWL_CROWD_NEIGHBOURS_H

#include "base/array.h"
#include "base/threads.h"
#include "crowd/lanes.h"
#include "crowd/offset.h"

enum {
    PROWL_PRESENCE_FIXED = 1 << 0,      // it never gives way
    PROWL_PRESENCE_GHOST = 1 << 1,      // it is on a link, and in nobody's way
    PROWL_PRESENCE_TRAVELLING = 1 << 2, // it means to move on
    PROWL_PRESENCE_STALLED = 1 << 3,    // but has made no progress just now
    PROWL_PRESENCE_STUCK = 1 << 4,      // or for long
    PROWL_PRESENCE_HELD_UP = 1 << 5,    // it is in a jam
    PROWL_PRESENCE_SQUEEZING = 1 << 6,  // it is not solid to those of its own priority
    PROWL_PRESENCE_SETTLED = 1 << 7,    // it has come as near to `goal` as it will
    PROWL_PRESENCE_SHUFFLING = 1 << 8,  // it is making room for one who shares that goal
};

typedef struct {
    ProwlVector position;
    vec2s velocity;
    vec2s intent;  // the velocity that it asks those of lower rank to make room for
    vec2s course;  // the direction that its route asks for now
    vec2s flow;    // the direction of its route over a longer stretch
    vec2s goal;    // from its position
    uint64_t rank; // the higher has the right of way
    float height, radius;
    int32_t agent;
    uint32_t flags;
} ProwlPresence;

// Each size class holds radii up to twice the last's, so that one giant does not widen everybody's search.
enum { PROWL_SIZE_CLASSES = 8 };

// A hashed grid. Cells that are neighbours in a row have neighbouring buckets, so a row is one run of presences.
typedef struct {
    int32_t count;
    int32_t first_bucket;
    uint32_t mask, stride;
    float largest_radius;
    double cells_per_unit;
} ProwlSizeClass;

typedef struct {
    PROWL_ARRAY(ProwlPresence) sorted;
    PROWL_ARRAY(float) xs, ys, radii; // of `sorted`, from the origin, with padding for a last full set of lanes
    ProwlIndices starts;              // where each bucket begins in `sorted`
    ProwlIndices order;               // the agents of `sorted`
    ProwlIndices buckets;             // of each agent
    ProwlSizeClass classes[PROWL_SIZE_CLASSES];
    int class_count;
    ProwlVector origin;
    bool sizes_are_current, is_current;
} ProwlNeighbours;

// False when memory runs out.
bool prowl_neighbours_sort(ProwlNeighbours *neighbours, const ProwlPresence *presences, int32_t count, ProwlPool *pool);
size_t prowl_neighbours_bytes(const ProwlNeighbours *neighbours);
void prowl_neighbours_free(ProwlNeighbours *neighbours);

// It finds those whose centres are within `reach` plus `per_radius` times their radius, and perhaps some a
// rounding error further.
typedef struct {
    ProwlVector centre;
    double reach, per_radius;
    // Where agents are heaped on each other, only a sample is looked at, which this number picks; 0 looks at all.
    uint32_t sample;
} ProwlVicinity;

// Writes positions in `sorted`, and gives how many. It stops once there is no room for PROWL_LANES more.
int32_t prowl_neighbours_find(const ProwlNeighbours *neighbours, const ProwlVicinity *vicinity, int32_t *found,
                              int32_t room);

#endif
