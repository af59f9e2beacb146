#include "nav/path/frontier.h"

bool prowl_frontier_reset(ProwlFrontier *frontier, int64_t nodes) {
    if (!prowl_array_reserve(&frontier->nodes, nodes)) return false;
    if (++frontier->round == 0) {
        frontier->nodes.count = 0;
        frontier->round = 1;
    }
    while (frontier->nodes.count < nodes) frontier->nodes.items[frontier->nodes.count++].round = 0;
    frontier->open.count = 0;
    frontier->failed = false;
    return true;
}

size_t prowl_frontier_bytes(const ProwlFrontier *frontier) {
    return prowl_array_bytes(&frontier->nodes) + prowl_array_bytes(&frontier->open);
}

void prowl_frontier_free(ProwlFrontier *frontier) {
    prowl_array_free(&frontier->nodes);
    prowl_array_free(&frontier->open);
}
