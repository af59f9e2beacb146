#include "nav/path/engine.h"

bool prowl_scratch_reset(ProwlScratch *scratch, const ProwlEngine *engine, double ceiling) {
    scratch->best = ceiling;
    scratch->best_node = PROWL_NONE;
    return prowl_frontier_reset(&scratch->frontier, engine->count_nodes(&scratch->terms.planner->graph));
}

bool prowl_scratch_chain(ProwlScratch *scratch) {
    const ProwlNode *nodes = scratch->frontier.nodes.items;
    int32_t count = 0;
    for (int32_t node = scratch->best_node; node >= 0; node = nodes[node].parent) count++;
    if (!prowl_array_resize(&scratch->chain, count)) return false;
    for (int32_t node = scratch->best_node; node >= 0; node = nodes[node].parent) scratch->chain.items[--count] = node;
    return true;
}

void prowl_scratch_cross(ProwlScratch *scratch, int32_t post) {
    double cost = scratch->frontier.nodes.items[post].cost + prowl_crossing_cost(&scratch->terms, post);
    ProwlNode *beyond = prowl_frontier_improve(&scratch->frontier, post ^ 1, cost, post);
    if (!beyond) return;
    beyond->detail = PROWL_BY_LINK;
    ProwlVector place = prowl_node_place(&scratch->terms.planner->graph, post ^ 1);
    prowl_frontier_open(&scratch->frontier, post ^ 1, cost + prowl_cost_left(&scratch->terms, place));
}

size_t prowl_scratch_bytes(const ProwlScratch *scratch) {
    return prowl_frontier_bytes(&scratch->frontier) + prowl_look_bytes(&scratch->look) +
           prowl_array_bytes(&scratch->funnel) + prowl_array_bytes(&scratch->chain) +
           prowl_array_bytes(&scratch->corridor) + prowl_array_bytes(&scratch->joints);
}

void prowl_scratch_free(ProwlScratch *scratch) {
    prowl_frontier_free(&scratch->frontier);
    prowl_look_free(&scratch->look);
    prowl_array_free(&scratch->funnel);
    prowl_array_free(&scratch->chain);
    prowl_array_free(&scratch->corridor);
    prowl_array_free(&scratch->joints);
}
