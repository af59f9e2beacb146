#include "nav/path/engine.h"

bool prowl_state_reset(ProwlSearchState *state, const ProwlEngine *engine, double ceiling) {
    state->best = ceiling;
    state->best_node = PROWL_NONE;
    return prowl_node_pool_reset(&state->pool, engine->count_nodes(state->model.graph));
}

bool prowl_state_chain(ProwlSearchState *state) {
    const ProwlSearchNode *nodes = state->pool.nodes.items;
    int32_t count = 0;
    for (int32_t node = state->best_node; node >= 0; node = nodes[node].parent) count++;
    if (!prowl_array_resize(&state->chain, count)) return false;
    for (int32_t node = state->best_node; node >= 0; node = nodes[node].parent) state->chain.items[--count] = node;
    return true;
}

size_t prowl_state_bytes(const ProwlSearchState *state) {
    return prowl_node_pool_bytes(&state->pool) + prowl_graph_reader_bytes(&state->reader) +
           prowl_expansion_bytes(&state->bound.expansion) + prowl_array_bytes(&state->sources) +
           prowl_array_bytes(&state->funnel) + prowl_array_bytes(&state->chain) + prowl_array_bytes(&state->corridor) +
           prowl_array_bytes(&state->joints);
}

void prowl_state_free(ProwlSearchState *state) {
    prowl_node_pool_free(&state->pool);
    prowl_graph_reader_free(&state->reader);
    prowl_expansion_free(&state->bound.expansion);
    prowl_array_free(&state->sources);
    prowl_array_free(&state->funnel);
    prowl_array_free(&state->chain);
    prowl_array_free(&state->corridor);
    prowl_array_free(&state->joints);
}
