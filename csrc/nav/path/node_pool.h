// The nodes and the open list of one best-first search. Starting another costs nothing that grows with the mesh.
#ifndef PROWL_NAV_PATH_NODE_POOL_H
#define PROWL_NAV_PATH_NODE_POOL_H

#include "base/heap.h"

#include <math.h>

typedef struct {
    double cost;
    double least;   // the corner engine's: the least cost of a vertex, whether or not a path could go on from there
    int32_t parent; // negative where the search began
    uint32_t round; // the rest is stale unless this is the pool's
    int32_t detail; // the search's own
    uint16_t limit; // the search's own
    bool closed;
    bool is_marked : 1, needs_cheap : 1, is_tied : 1, is_on_tail : 1; // the search's own
} ProwlSearchNode;

typedef struct {
    PROWL_ARRAY(ProwlSearchNode) nodes;
    ProwlHeap open;
    uint32_t round;
    bool failed; // memory ran out
} ProwlNodePool;

// False when memory runs out.
bool prowl_node_pool_reset(ProwlNodePool *pool, int64_t nodes);
// Makes room for more nodes in the midst of a search. False when memory runs out.
bool prowl_node_pool_provide(ProwlNodePool *pool, int64_t nodes);
size_t prowl_node_pool_bytes(const ProwlNodePool *pool);
void prowl_node_pool_free(ProwlNodePool *pool);

static inline ProwlSearchNode *prowl_node_pool_node(ProwlNodePool *pool, int32_t node) {
    PROWL_ASSERT(node >= 0 && node < pool->nodes.count);
    ProwlSearchNode *found = &pool->nodes.items[node];
    if (found->round != pool->round)
        *found = (ProwlSearchNode){.cost = INFINITY, .least = INFINITY, .parent = -1, .round = pool->round};
    return found;
}

static inline double prowl_node_pool_cost(const ProwlNodePool *pool, int32_t node) {
    PROWL_ASSERT(node >= 0 && node < pool->nodes.count);
    const ProwlSearchNode *found = &pool->nodes.items[node];
    return found->round == pool->round ? found->cost : INFINITY;
}

// Gives the node if this is the cheapest way to it so far and it is not closed; else NULL.
static inline ProwlSearchNode *prowl_node_pool_improve(ProwlNodePool *pool, int32_t node, double cost, int32_t parent) {
    if (cost >= prowl_node_pool_cost(pool, node)) return NULL;
    ProwlSearchNode *found = prowl_node_pool_node(pool, node);
    if (found->closed) return NULL;
    found->cost = cost;
    found->parent = parent;
    return found;
}

// Whether anything is open whose estimate is at most `ceiling`.
static inline bool prowl_node_pool_has_open(const ProwlNodePool *pool, double ceiling) {
    return pool->open.count > 0 && pool->open.items[0].key <= ceiling && !pool->failed;
}

static inline void prowl_node_pool_open(ProwlNodePool *pool, int32_t node, double estimate) {
    if (!prowl_heap_push(&pool->open, estimate, node)) pool->failed = true;
}

// Closes and gives the most promising node whose estimate is at most `ceiling`, or -1.
static inline int32_t prowl_node_pool_take(ProwlNodePool *pool, double ceiling) {
    while (prowl_node_pool_has_open(pool, ceiling)) {
        int32_t node = prowl_heap_pop(&pool->open).item;
        PROWL_ASSERT(pool->nodes.items[node].round == pool->round);
        if (pool->nodes.items[node].closed) continue;
        pool->nodes.items[node].closed = true;
        return node;
    }
    return -1;
}

#endif
