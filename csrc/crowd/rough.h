// The memory of rough searches.
#ifndef PROWL_CROWD_ROUGH_H
#define PROWL_CROWD_ROUGH_H

#include "crowd/clusters.h"
#include "nav/path/funnel.h"

// A way into a triangle: across an edge, by a link, or by starting there.
typedef struct {
    ProwlVector at;
    double cost;
    int32_t triangle, parent;
    ProwlEdge entry;
    int32_t hop;
} ProwlRoughNode;

// One direction of a link.
typedef struct {
    ProwlPlace from, to;
    double cost;
    ProwlHandle link;
    int32_t next; // from the same triangle
} ProwlRoughHop;

typedef struct {
    uint32_t search; // the latest that came to the triangle, for which the rest holds
    int32_t node;    // that closed it, or PROWL_NONE
    int32_t first_hop;
} ProwlRoughMark;

// A zeroed one is ready.
typedef struct {
    ProwlClusters clusters;
    PROWL_ARRAY(ProwlRoughNode) nodes;
    PROWL_ARRAY(ProwlRoughHop) hops;
    PROWL_ARRAY(ProwlRoughMark) marks;
    ProwlIndices chain;
    ProwlFunnel funnel;
    ProwlRoute route;
    uint32_t searches;
} ProwlRoughSearcher;

size_t prowl_rough_bytes(const ProwlRoughSearcher *searcher);
void prowl_rough_free(ProwlRoughSearcher *searcher);

#endif
