// Hub labels answer a query without a search. Each port lists some corners, its hubs, with the length of the shortest
// path that leaves through it to each. Any shortest path passes a hub that its first and last corners both list.
// They give a route only where it is the one shortest, so that it is also the route that A* would find.
// Labels never change once built, so any number of threads may query them.
#ifndef PROWL_NAV_PATH_HUB_LABELS_H
#define PROWL_NAV_PATH_HUB_LABELS_H

#include "nav/path/route.h"
#include "nav/path/visibility.h"

#include <string.h>

// A length whose lowest bits are given over to a hub's rank or a port. Read as an integer, it sorts as the length does.
typedef uint64_t ProwlLabel;

// Set in a label's way on where another way to the hub is as short, to within rounding.
#define PROWL_TIED 0x80000000U

// The part of a triangle from which a corner is reached along a tangent: what lies between two rays from the corner.
// From the lowest bits up it holds three tags and a count: the port by which a path goes on; the right ray and the
// left, each as twice a vertex, plus 1 if it is reversed; and how many of the port's labels can be taut from here.
typedef uint64_t ProwlSector;
// A mesh whose tags are longer has no sectors.
enum { PROWL_MOST_SECTOR_TAG_BITS = 20 };

typedef struct {
    const ProwlMesh *mesh;
    const ProwlCorners *corners;
    int tag_bits;                   // enough for any port
    double grain;                   // a length that is lost in rounding, however short the path
    ProwlIndices hubs;              // vertices, by rank
    ProwlIndices starts;            // where each port's labels begin, and then where the last end
    PROWL_ARRAY(ProwlLabel) labels; // a port's are in order of the bend with which their paths leave
    // For each label, the way on: the port at the next corner, and above that where among its labels to start looking.
    // At the hub itself it is the label's own port.
    PROWL_ARRAY(uint32_t) onward;
    // Sectors spare a query the expansion from its ends. Where memory is short, only the larger triangles have them.
    ProwlIndices sector_starts; // for each triangle, and then where the last end
    PROWL_ARRAY(ProwlSector) sectors;
} ProwlHubLabels;

// Empty labels for a mesh that outlives them and never changes.
ProwlHubLabels prowl_hub_labels(const ProwlMesh *mesh, const ProwlCorners *corners);
size_t prowl_hub_labels_bytes(const ProwlHubLabels *index);
void prowl_hub_labels_free(ProwlHubLabels *index);

// A corner at which a path from one end may turn first.
typedef struct {
    int32_t port, labels;
    double leg;   // from its own end of the path
    double least; // no path through it is shorter
} ProwlFirstTurn;

// One thread's memory for queries. A zeroed one is ready.
typedef struct {
    PROWL_ARRAY(ProwlLabel) reached; // by rank; nothing is reached between queries
    PROWL_ARRAY(ProwlFirstTurn) turns;
    ProwlIndices corners;
    ProwlRoute rival;
} ProwlJoin;

// The shortest route that turns at least once. False if there is none, another is as short, or memory runs out.
bool prowl_hub_labels_route(const ProwlHubLabels *index, ProwlPlace start, ProwlPlace goal, ProwlJoin *join,
                            ProwlExpansion *expansion, ProwlRoute *route);
size_t prowl_join_bytes(const ProwlJoin *join);
void prowl_join_free(ProwlJoin *join);

static inline uint64_t prowl_tag_mask(const ProwlHubLabels *index) { return ((uint64_t)1 << index->tag_bits) - 1; }

// A path that is no longer than this may tie with one of that length.
static inline double prowl_tie_limit(const ProwlHubLabels *index, double length) {
    return length + length * 0x1p-48 * (double)(((int64_t)1 << index->tag_bits) + 1024) + index->grain;
}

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

// A sector with this count stands for all of its port's labels.
static inline int32_t prowl_largest_sector_count(const ProwlHubLabels *index) {
    return (int32_t)(UINT64_MAX >> 3 * index->tag_bits & INT32_MAX);
}

static inline int32_t prowl_largest_count(const ProwlHubLabels *index) { return INT32_MAX >> index->tag_bits; }

// A port with a count above it, which stops at the largest that fits.
static inline uint32_t prowl_counted_port(const ProwlHubLabels *index, int32_t port, int32_t count) {
    return (uint32_t)(port | (count < prowl_largest_count(index) ? count : prowl_largest_count(index))
                                 << index->tag_bits);
}

// Where the label lies that follows `label` on the way to its hub, and at which port.
static inline int32_t prowl_next_label(const ProwlHubLabels *index, int32_t label, int32_t *port) {
    uint64_t mask = prowl_tag_mask(index);
    uint32_t onward = index->onward.items[label] & ~PROWL_TIED;
    *port = (int32_t)(onward & mask);
    int32_t next = index->starts.items[*port] + (int32_t)(onward >> index->tag_bits);
    while ((index->labels.items[next] ^ index->labels.items[label]) & mask) next++;
    return next;
}

#endif
