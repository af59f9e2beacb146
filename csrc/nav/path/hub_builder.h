// Building hub labels in slices. A builder touches nothing but its labels and its graph, so it may run on another
// thread.
#ifndef PROWL_PATH_HUB_BUILDER_H
#define PROWL_PATH_HUB_BUILDER_H

#include "nav/path/graph.h"
#include "nav/path/hub_order.h"
#include "nav/path/node_pool.h"

typedef enum { PROWL_BUILD_GOES_ON, PROWL_BUILD_DONE, PROWL_BUILD_TOO_LARGE, PROWL_BUILD_FAILED } ProwlBuildOutcome;

// A zeroed builder starts once it is given a graph without sites, and empty labels for the graph's mesh.
typedef struct {
    ProwlGraph *graph;
    ProwlHubLabels *index;
    int phase;
    ProwlGraphReader reader;
    ProwlNodePool pool;
    ProwlLabelling labelling;
    ProwlHubOrder order;
    ProwlTree tree;
    PROWL_ARRAY(double) from_root; // by rank; INFINITY but for the root's hubs
    int64_t work;
} ProwlHubBuilder;

// Takes its work from `budget`. It gives up where the labels would take more than `allowance` bytes.
ProwlBuildOutcome prowl_hub_builder_step(ProwlHubBuilder *builder, size_t allowance, int64_t *budget);
// From 0 to 1.
double prowl_hub_builder_progress(const ProwlHubBuilder *builder);
size_t prowl_hub_builder_bytes(const ProwlHubBuilder *builder);
void prowl_hub_builder_free(ProwlHubBuilder *builder);
// How much of an allowance is left for sectors once there are so many labels.
size_t prowl_sector_allowance(const ProwlLabelling *labelling, size_t allowance);

// Where nearly every corner sees every other, as in a wide field of pillars, an index would grow with the square of the
// corners, and its time with the cube. Builders give up there, and searches go on without it.
static inline bool prowl_graph_is_too_open(const ProwlGraph *graph) {
    return graph->bytes > (1 << 20) + 640 * graph->cached_ports;
}

#endif
