// The spatial index: a tree of boxes with eight branches to a node, and every item at the same depth.
// Boxes are floats about an origin, rounded outward, so a search may offer too much but never misses.
// The order of a search depends on the tree's history, so callers settle ties by geometry.
#ifndef PROWL_NAV_MESH_LOCATOR_H
#define PROWL_NAV_MESH_LOCATOR_H

#include "nav/mesh/mesh.h"

enum { PROWL_BRANCHES = 8, PROWL_LOCATOR_DEPTH = 14 };

typedef struct {
    float min[3], max[3]; // x, y and height
    int32_t item;
} ProwlEntry;

typedef PROWL_ARRAY(ProwlEntry) ProwlEntries;

typedef struct {
    float min[3][PROWL_BRANCHES], max[3][PROWL_BRANCHES]; // empty past `count`
    int32_t child[PROWL_BRANCHES];                        // items at level 0, and nodes above
    int32_t parent;                                       // in a free node, the next free one
    int16_t count, level;
} ProwlLocatorNode;

// A zeroed locator is empty. Set its origin before making entries.
struct ProwlLocator {
    ProwlPoint origin;
    PROWL_ARRAY(ProwlLocatorNode) nodes;
    ProwlIndices homes; // the node that holds each item
    int32_t root, first_free, free_count, item_count;
    int32_t recent; // the node that last changed, near which the next insertion probably belongs
};

ProwlEntry prowl_locator_entry(const ProwlLocator *locator, int32_t item, ProwlBounds bounds, double low, double high);
// Replaces the contents, and shuffles `entries`. Items are numbered below `limit`.
// False when memory runs out, and then nothing has changed.
bool prowl_locator_build(ProwlLocator *locator, ProwlEntries *entries, int32_t limit);
// Makes room for a build, which then cannot fail.
bool prowl_locator_reserve_build(ProwlLocator *locator, int32_t count, int32_t limit);
// Makes room for `count` insertions of items numbered below `limit`, which then cannot fail.
bool prowl_locator_reserve(ProwlLocator *locator, int32_t count, int32_t limit);
// Gives back what was reserved for large insertions, which is several times what they usually take.
void prowl_locator_trim(ProwlLocator *locator);
void prowl_locator_insert(ProwlLocator *locator, ProwlEntry entry);
void prowl_locator_remove(ProwlLocator *locator, int32_t item);
// Gives an item a box near its old one, and leaves it in its place in the tree.
void prowl_locator_move(ProwlLocator *locator, ProwlEntry entry);
// Whether every link runs both ways, and every box is the least that holds its node. For assertions.
bool prowl_locator_is_valid(const ProwlLocator *locator);
bool prowl_locator_copy(ProwlLocator *copy, const ProwlLocator *locator, int32_t spare);
size_t prowl_locator_bytes(const ProwlLocator *locator);
void prowl_locator_free(ProwlLocator *locator);

// Gives false to end the search.
typedef bool ProwlItemVisitor(void *context, int32_t item);

void prowl_locator_overlap(const ProwlLocator *locator, ProwlBounds bounds, ProwlItemVisitor *visit, void *context);

// Offers the items that overlap `bounds`, nearer ones first, but none whose squared distance from `point` exceeds
// `*limit`, which `visit` may lower.
void prowl_locator_near(const ProwlLocator *locator, ProwlBounds bounds, ProwlPoint point, const double *limit,
                        ProwlItemVisitor *visit, void *context);

// Offers the items within `margin` of a segment, seen from above, that reach between the two heights.
void prowl_locator_along(const ProwlLocator *locator, ProwlVector from, ProwlVector to, double margin, double low,
                         double high, ProwlItemVisitor *visit, void *context);

#endif
