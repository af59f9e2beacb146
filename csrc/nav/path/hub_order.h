// Choosing hubs greedily: next comes the corner that lies on most of the sampled paths that no hub covers yet.
// The samples are trees of shortest paths, drawn afresh whenever most of them are covered.
#ifndef PROWL_NAV_PATH_HUB_ORDER_H
#define PROWL_NAV_PATH_HUB_ORDER_H

#include "base/heap.h"
#include "nav/path/labelling.h"

enum { PROWL_TALLIES = 8 };

typedef struct {
    int32_t vertex;
    int32_t parent, first_child, sibling;
    int32_t next_of_vertex; // the same corner in an earlier tree
    unsigned paths : 29;    // uncovered ones that pass here; 0 once it is covered
    unsigned tally : 3;
} ProwlSample;

typedef struct {
    int32_t paths[PROWL_TALLIES]; // the trees are dealt out among these
    int32_t last_sample;
    bool is_hub;
} ProwlCandidate;

typedef struct {
    ProwlIndices corners;       // shuffled
    ProwlCandidate *candidates; // by vertex
    PROWL_ARRAY(ProwlSample) samples;
    ProwlHeap queue;
    ProwlIndices stack;
    int32_t next_root, trees, hubs;
    int32_t next_to_cover; // a sample of the last hub, or PROWL_NONE
    int64_t uncovered;
    bool is_sampling;
} ProwlHubOrder;

// False when memory runs out, here and below.
bool prowl_hub_order_begin(ProwlHubOrder *order, const ProwlCorners *corners);
// The corner whose tree is wanted next, as a sample if `is_sampling` is then set and else as a hub. It is PROWL_NONE
// at the end, and when the call was spent on the last hub's samples. It adds its work to `work`.
bool prowl_hub_order_next(ProwlHubOrder *order, int32_t *vertex, int64_t *work);
bool prowl_hub_order_add_sample(ProwlHubOrder *order, const ProwlHubTree *tree);
size_t prowl_hub_order_bytes(const ProwlHubOrder *order);
void prowl_hub_order_free(ProwlHubOrder *order);

#endif
