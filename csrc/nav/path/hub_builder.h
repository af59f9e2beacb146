// Building hub labels in slices. A builder touches nothing but its labels, so it may run on another
// thread.
#ifndef PROWL_NAV_PATH_HUB_BUILDER_H
#define PROWL_NAV_PATH_HUB_BUILDER_H

#include "nav/path/hub_order.h"
#include "nav/path/node_pool.h"
#include "nav/path/tangents.h"

typedef enum { PROWL_BUILD_GOES_ON, PROWL_BUILD_DONE, PROWL_BUILD_TOO_LARGE, PROWL_BUILD_FAILED } ProwlBuildOutcome;

// A zeroed builder starts once it is given empty labels, and its tangents their graph.
typedef struct {
    ProwlHubLabels *index;
    int phase;
    ProwlTangents tangents;
    ProwlTangentReader reader;
    ProwlNodePool pool;
    ProwlLabelling labelling;
    ProwlHubOrder order;
    ProwlHubTree tree;
    PROWL_ARRAY(double) from_root; // by rank; INFINITY but for the root's hubs
    size_t ports;                  // whose tangents have been found
    bool is_too_open;              // one of them saw too much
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

#endif
