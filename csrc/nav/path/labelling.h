// Hub labels while they grow, one hub's tree of shortest paths at a time, and their packing once all are grown.
#ifndef PROWL_NAV_PATH_LABELLING_H
#define PROWL_NAV_PATH_LABELLING_H

#include "nav/path/hub_labels.h"

typedef struct {
    int32_t vertex;
    int32_t parent; // an earlier node; PROWL_NONE at the root, which is first
    bool is_tied;   // another way from the root is as short
    int32_t port;   // this and the length are set when the tree is added
    double length;
} ProwlLabelNode;

typedef PROWL_ARRAY(ProwlLabelNode) ProwlHubTree;

// A port's labels in order of rank. The way on of each, as a port and PROWL_TIED, follows them in the same block.
typedef struct {
    ProwlLabel *labels;
    int32_t count, capacity;
} ProwlGrowingPort;

enum { PROWL_SECTOR_CLASSES = 256 };

typedef struct {
    ProwlHubLabels *index;
    ProwlGrowingPort *ports;
    int32_t port_count;
    int64_t label_count;
    size_t label_bytes;

    // Packing makes several passes over the ports.
    int pass;
    int32_t port;
    PROWL_ARRAY(uint64_t) keys;
    ProwlExpansion expansion;
    PROWL_ARRAY(bool) has_sectors; // by triangle
} ProwlLabelling;

static inline uint32_t *prowl_growing_onward(const ProwlGrowingPort *port) {
    return (uint32_t *)(port->labels + port->capacity);
}

// False when memory runs out.
bool prowl_labelling_begin(ProwlLabelling *labelling, ProwlHubLabels *index);
// Makes the tree's root the next hub. PROWL_BAD_DATA if a node is no corner, is repeated, or is not reached by a
// tangent.
ProwlStatus prowl_labelling_add(ProwlLabelling *labelling, ProwlHubTree *tree);
// Puts the labels side by side in the index, and gives triangles their sectors, in at most `sector_bytes`. It takes its
// work from `budget`, and sets `done` at the end. False when memory runs out.
bool prowl_labelling_pack(ProwlLabelling *labelling, size_t sector_bytes, int64_t *budget, bool *done);
// Leaves the index alone.
void prowl_labelling_free(ProwlLabelling *labelling);

#endif
