// An index's labels while they grow, one hub's tree of shortest paths at a time.
#ifndef PROWL_PATH_LABELLING_H
#define PROWL_PATH_LABELLING_H

#include "nav/path/index.h"

typedef struct {
    int32_t vertex;
    int32_t parent; // an earlier branch; PROWL_NONE at the root, which is first
} ProwlBranch;

typedef PROWL_ARRAY(ProwlBranch) ProwlTree;

// Where a label lies.
typedef struct {
    int32_t port, position;
} ProwlLabelPlace;

typedef struct {
    PROWL_ARRAY(ProwlLabel) labels;      // in order of rank
    PROWL_ARRAY(ProwlLabelPlace) onward; // the next label on the way to the hub; no port at the hub itself
} ProwlGrowingPort;

typedef struct {
    double length;
    ProwlLabelPlace place;
} ProwlLabelledBranch;

typedef struct {
    ProwlIndex *index;
    ProwlGrowingPort *ports;
    int32_t port_count;
    int64_t label_count;
    PROWL_ARRAY(ProwlLabelledBranch) labelled;
} ProwlLabelling;

// False when memory runs out.
bool prowl_labelling_begin(ProwlLabelling *labelling, ProwlIndex *index);
// Makes the tree's root the next hub. PROWL_BAD_DATA if a branch is no corner, is repeated, or is not reached by a
// tangent.
ProwlStatus prowl_labelling_add(ProwlLabelling *labelling, const ProwlTree *tree);
// Leaves the index alone.
void prowl_labelling_free(ProwlLabelling *labelling);

#endif
