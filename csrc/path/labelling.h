// An index's labels while they grow, one hub's tree of shortest paths at a time.
#ifndef PROWL_PATH_LABELLING_H
#define PROWL_PATH_LABELLING_H

#include "path/index.h"

typedef struct {
    int32_t vertex;
    int32_t parent; // an earlier branch; PROWL_NONE at the root, which is first
} ProwlBranch;

typedef PROWL_ARRAY(ProwlBranch) ProwlTree;

typedef struct {
    PROWL_ARRAY(ProwlLabel) labels;
    PROWL_ARRAY(uint32_t) onward;
} ProwlGrowingPort;

typedef struct {
    double length;
    uint32_t onward; // what its children store
} ProwlLabelledBranch;

typedef struct {
    ProwlIndex *index;
    ProwlGrowingPort *ports;
    int32_t port_count;
    int64_t label_count;
    PROWL_ARRAY(ProwlLabelledBranch) labelled;
} ProwlLabelling;

// False when memory runs out, here and below.
bool prowl_labelling_begin(ProwlLabelling *labelling, ProwlIndex *index);
// Makes the tree's root the next hub. PROWL_BAD_DATA if a branch is no corner, is repeated, or is not reached by a
// tangent.
ProwlStatus prowl_labelling_add(ProwlLabelling *labelling, const ProwlTree *tree);
// Moves labels into the index, for about one of `budget` a port. `done` is set after the last.
bool prowl_labelling_pack(ProwlLabelling *labelling, int64_t *budget, bool *done);
// Leaves the index alone.
void prowl_labelling_free(ProwlLabelling *labelling);

#endif
