// The index that `prepare` builds: hub labels. Each port lists some corners, its hubs, with the length of the shortest
// path that leaves through it to each. Any shortest path passes a hub that its first and last corners both list.
// An index never changes once built, so any number of threads may query it.
#ifndef PROWL_PATH_INDEX_H
#define PROWL_PATH_INDEX_H

#include "nav/path/cone.h"
#include "nav/path/route.h"

#include <string.h>

// A length whose lowest bits are given over to a hub's rank or a port. Read as an integer, it sorts as the length does.
typedef uint64_t ProwlLabel;

// The part of a triangle from which a corner is reached along a tangent: what lies between two rays from the corner.
typedef struct {
    uint32_t opening; // the port by which a path goes on, and above that how many of its labels can be taut from here
    int32_t right, left;
} ProwlWindow;

typedef struct {
    const ProwlMesh *mesh; // `copy`, or a mesh that never changes and outlives the index
    ProwlMesh copy;
    ProwlCorners corners;
    int tag_bits;                   // enough for any port
    ProwlIndices hubs;              // vertices, by rank
    ProwlIndices starts;            // where each port's labels begin, and then where the last end
    PROWL_ARRAY(ProwlLabel) labels; // a port's are in order of the bend with which their paths leave
    // For each label, the way on: the port at the next corner, and above that where among its labels to start looking.
    PROWL_ARRAY(uint32_t) onward;
    // Windows spare a query from looking round. There are none where they would take too much memory.
    ProwlIndices window_starts; // for each triangle, and then where the last end
    PROWL_ARRAY(ProwlWindow) windows;
} ProwlIndex;

// An index without labels. With `copies` it keeps its own copy of the mesh. NULL when memory runs out.
ProwlIndex *prowl_index_create(const ProwlMesh *mesh, bool copies);
// Both take NULL.
void prowl_index_destroy(ProwlIndex *index);
size_t prowl_index_bytes(const ProwlIndex *index);

// A first turn that a path may take.
typedef struct {
    int32_t port, labels;
    double leg;   // from its own end of the path
    double least; // that and the straight way on to the other end
} ProwlOpening;

// One thread's scratch for queries. A zeroed one is ready.
typedef struct {
    PROWL_ARRAY(ProwlLabel) reached; // by rank; nothing is reached between queries
    PROWL_ARRAY(ProwlOpening) openings;
} ProwlJoin;

// The shortest route that turns at least once. PROWL_OK, PROWL_UNREACHABLE or PROWL_OUT_OF_MEMORY.
ProwlStatus prowl_index_route(const ProwlIndex *index, ProwlPlace start, ProwlPlace goal, ProwlJoin *join,
                              ProwlLook *look, ProwlRoute *route);
size_t prowl_join_bytes(const ProwlJoin *join);
void prowl_join_free(ProwlJoin *join);

static inline uint64_t prowl_tag_mask(const ProwlIndex *index) { return ((uint64_t)1 << index->tag_bits) - 1; }

// The tag blurs the length by less than 2^(tag_bits - 52) of itself.
static inline double prowl_label_length(ProwlLabel label) {
    double length = 0;
    memcpy(&length, &label, sizeof length);
    return length;
}

static inline ProwlLabel prowl_label(double length, uint64_t mask, int32_t tag) {
    ProwlLabel label = 0;
    memcpy(&label, &length, sizeof label);
    return (label & ~mask) | (uint64_t)tag;
}

// A port with a count above it, which stops at the largest that fits.
static inline uint32_t prowl_counted_port(const ProwlIndex *index, int32_t port, int32_t count) {
    uint32_t largest = UINT32_MAX >> index->tag_bits;
    return (uint32_t)port | ((uint32_t)count < largest ? (uint32_t)count : largest) << index->tag_bits;
}

// Where the label lies that follows `label` on the way to its hub, and at which port.
static inline int32_t prowl_next_label(const ProwlIndex *index, int32_t label, int32_t *port) {
    uint64_t mask = prowl_tag_mask(index);
    uint32_t onward = index->onward.items[label];
    *port = (int32_t)(onward & mask);
    int32_t next = index->starts.items[*port] + (int32_t)(onward >> index->tag_bits);
    while ((index->labels.items[next] ^ index->labels.items[label]) & mask) next++;
    return next;
}

#endif
