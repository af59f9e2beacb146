// A bounding volume tree over a set of occluders, with eight branches to a node and four triangles to a leaf.
// It holds floats about an origin of its own, which decide only the plain cases. The rest is decided in doubles.
#ifndef PROWL_SENSE_TREE_H
#define PROWL_SENSE_TREE_H

#include "base/lanes.h"
#include "base/point.h"
#include "nav/mesh/occluders.h"

enum { PROWL_TREE_DEPTH = 32, PROWL_TREE_WIDTH = 8 };

typedef struct {
    float min[3][PROWL_TREE_WIDTH], max[3][PROWL_TREE_WIDTH]; // x, y and height; empty where there is no child
    int32_t child[PROWL_TREE_WIDTH];                          // a node, or the complement of a leaf
} ProwlTreeNode;

typedef struct {
    float corners[3][3][PROWL_LANES]; // by axis, then corner; NaN where there is no triangle
    int32_t triangle[PROWL_LANES];    // in the set; negative where there is none
    float rounding;                   // more than the error of any corner
} ProwlTreeLeaf;

// In a tree of walls, which is for 2D zones, an occluder is the wall from its first corner to its second, with the
// ground on its left. Its third corner is where the next wall ends.
typedef struct {
    int references;
    ProwlOccluderSet *set;
    bool has_walls;
    ProwlPoint origin;
    ProwlPoint min, max;              // of the set's points
    PROWL_ARRAY(ProwlTreeNode) nodes; // the root is the first
    PROWL_ARRAY(ProwlTreeLeaf) leaves;
} ProwlTree;

// The set must have a triangle. The tree holds a reference to it, and starts with one itself. NULL when memory runs
// out.
ProwlTree *prowl_tree_create(ProwlOccluderSet *set, bool has_walls);
// Takes NULL.
void prowl_tree_release(ProwlTree *tree);
size_t prowl_tree_bytes(const ProwlTree *tree);

// Calls `visit` with the corners of each occluder in a leaf that overlaps a box, until it gives false. Gives false if
// it did.
typedef bool ProwlOccluderVisitor(void *context, const ProwlPoint corners[3]);
bool prowl_tree_overlap(const ProwlTree *tree, ProwlPoint offset, ProwlPoint min, ProwlPoint max,
                        ProwlOccluderVisitor *visit, void *context);

#endif
