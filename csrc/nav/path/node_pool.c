#include "nav/path/node_pool.h"

bool prowl_node_pool_provide(ProwlNodePool *pool, int64_t nodes) {
    if (!prowl_array_reserve(&pool->nodes, nodes)) return false;
    while (pool->nodes.count < nodes) pool->nodes.items[pool->nodes.count++].round = 0;
    return true;
}

bool prowl_node_pool_reset(ProwlNodePool *pool, int64_t nodes) {
    if (++pool->round == 0) {
        pool->nodes.count = 0;
        pool->round = 1;
    }
    pool->open.count = 0;
    pool->failed = false;
    return prowl_node_pool_provide(pool, nodes);
}

size_t prowl_node_pool_bytes(const ProwlNodePool *pool) {
    return prowl_array_bytes(&pool->nodes) + prowl_array_bytes(&pool->open);
}

void prowl_node_pool_free(ProwlNodePool *pool) {
    prowl_array_free(&pool->nodes);
    prowl_array_free(&pool->open);
}
