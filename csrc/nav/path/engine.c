#include "nav/path/engine.h"

bool prowl_state_reset(ProwlSearchState *state, const ProwlEngine *engine, double ceiling) {
    state->best = ceiling;
    state->borders.points.count = 0;
    state->horizon = INFINITY;
    state->is_cut_short = state->is_narrow = false;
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

// A parent that is no cheaper than the node itself never wins, so that parents cannot form a loop.
bool prowl_wins_tie(const ProwlSearchState *state, int32_t parent, int32_t rival, double cost) {
    if (parent < 0 || rival < 0) return rival >= 0;
    if (state->pool.nodes.items[parent].cost >= cost) return false;
    ProwlVector a = prowl_state_place(state, parent), b = prowl_state_place(state, rival);
    return a.x != b.x ? a.x < b.x : a.y != b.y ? a.y < b.y : parent < rival;
}

void prowl_state_finish_at(ProwlSearchState *state, int32_t node, double cost) {
    bool is_tie = cost == state->best && node != state->best_node;
    if (is_tie ? !prowl_wins_tie(state, node, state->best_node, INFINITY) : cost >= state->best) return;
    state->best = cost;
    state->best_node = node;
}

bool prowl_state_add_source(ProwlSearchState *state, ProwlPlace source, int32_t parent) {
    state->pool.failed |= !prowl_array_resize(&state->sources, -parent);
    if (!state->pool.failed) prowl_array_last(&state->sources) = prowl_ground(source.point);
    return !state->pool.failed;
}

bool prowl_state_trace(ProwlSearchState *state, ProwlStop (*stop_at)(const ProwlSearchState *state, int32_t node),
                       ProwlRoute *route) {
    if (!prowl_state_chain(state) || !prowl_array_resize(&route->stops, state->chain.count + 2)) return false;
    ProwlStop *stop = route->stops.items;
    *stop++ = prowl_stop_at(state->start);
    for (int32_t i = 0; i < state->chain.count; i++) {
        int32_t node = state->chain.items[i];
        if (state->pool.nodes.items[node].detail == PROWL_BY_LINK)
            stop[-1].link = state->model.graph->link_ends.items[node].link;
        *stop++ = stop_at(state, node);
    }
    *stop = prowl_stop_at(state->goal);
    return true;
}

size_t prowl_state_bytes(const ProwlSearchState *state) {
    return prowl_node_pool_bytes(&state->pool) + prowl_graph_reader_bytes(&state->reader) +
           prowl_landmark_bound_bytes(&state->bound) + prowl_array_bytes(&state->sources) +
           prowl_array_bytes(&state->funnel) + prowl_array_bytes(&state->chain) +
           prowl_array_bytes(&state->borders.points) + prowl_array_bytes(&state->borders.seen) +
           prowl_array_bytes(&state->spare.stops);
}

void prowl_state_free(ProwlSearchState *state) {
    prowl_node_pool_free(&state->pool);
    prowl_graph_reader_free(&state->reader);
    prowl_landmark_bound_free(&state->bound);
    prowl_array_free(&state->sources);
    prowl_array_free(&state->funnel);
    prowl_array_free(&state->chain);
    prowl_array_free(&state->borders.points);
    prowl_array_free(&state->borders.seen);
    prowl_array_free(&state->spare.stops);
}
