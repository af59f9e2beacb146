#include "nav/path/node_pool.h"

bool prowl_node_pool_provide(ProwlNodePool *pool, int64_t nodes) {
    if (!prowl_array_reserve(&pool->nodes, nodes)) return false;
    while (pool->nodes.count < nodes) pool->nodes.items[pool->nodes.count++].round = 0;
    return true;
}

// Fresh zeroed memory costs nothing until a search reaches it.
bool prowl_node_pool_reset(ProwlNodePool *pool, int64_t nodes) {
    pool->open.count = 0;
    pool->failed = false;
    if (++pool->round != 0 && nodes <= pool->nodes.count) return true;
    prowl_array_free(&pool->nodes);
    pool->round = 1;
    nodes += nodes / 16 + 64;
    if (nodes <= INT32_MAX)
        pool->nodes.items = (ProwlSearchNode *)prowl_allocate_zeroed((size_t)nodes, sizeof(ProwlSearchNode));
    if (pool->nodes.items) pool->nodes.count = pool->nodes.capacity = (int32_t)nodes;
    return pool->nodes.items != NULL;
}

size_t prowl_node_pool_bytes(const ProwlNodePool *pool) {
    return prowl_array_bytes(&pool->nodes) + prowl_array_bytes(&pool->open);
}

void prowl_node_pool_free(ProwlNodePool *pool) {
    prowl_array_free(&pool->nodes);
    prowl_array_free(&pool->open);
}
