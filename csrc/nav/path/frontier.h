// The state of one best-first search over numbered nodes. Starting another costs nothing that grows with the mesh.
#ifndef PROWL_PATH_FRONTIER_H
#define PROWL_PATH_FRONTIER_H

#include "base/heap.h"

#include <math.h>

typedef struct {
    double cost;
    int32_t parent; // negative where the search began
    uint32_t round; // the rest is stale unless this is the frontier's
    int32_t detail; // the search's own
    uint16_t limit; // the search's own
    bool closed, sees_goal;
} ProwlNode;

typedef struct {
    PROWL_ARRAY(ProwlNode) nodes;
    ProwlHeap open;
    uint32_t round;
    bool failed; // memory ran out
} ProwlFrontier;

// False when memory runs out.
bool prowl_frontier_reset(ProwlFrontier *frontier, int64_t nodes);
size_t prowl_frontier_bytes(const ProwlFrontier *frontier);
void prowl_frontier_free(ProwlFrontier *frontier);

static inline ProwlNode *prowl_frontier_node(ProwlFrontier *frontier, int32_t node) {
    ProwlNode *found = &frontier->nodes.items[node];
    if (found->round != frontier->round) *found = (ProwlNode){.cost = INFINITY, .parent = -1, .round = frontier->round};
    return found;
}

static inline double prowl_frontier_cost(const ProwlFrontier *frontier, int32_t node) {
    const ProwlNode *found = &frontier->nodes.items[node];
    return found->round == frontier->round ? found->cost : INFINITY;
}

// Gives the node if this is the cheapest way to it so far and it is not closed; else NULL.
static inline ProwlNode *prowl_frontier_improve(ProwlFrontier *frontier, int32_t node, double cost, int32_t parent) {
    if (cost >= prowl_frontier_cost(frontier, node)) return NULL;
    ProwlNode *found = prowl_frontier_node(frontier, node);
    if (found->closed) return NULL;
    found->cost = cost;
    found->parent = parent;
    return found;
}

static inline void prowl_frontier_open(ProwlFrontier *frontier, int32_t node, double estimate) {
    if (!prowl_heap_push(&frontier->open, estimate, node)) frontier->failed = true;
}

// Closes and gives the most promising node whose estimate is under `ceiling`, or -1.
static inline int32_t prowl_frontier_take(ProwlFrontier *frontier, double ceiling) {
    while (frontier->open.count > 0 && frontier->open.items[0].key < ceiling && !frontier->failed) {
        int32_t node = prowl_heap_pop(&frontier->open).item;
        if (frontier->nodes.items[node].closed) continue;
        frontier->nodes.items[node].closed = true;
        return node;
    }
    return -1;
}

#endif
