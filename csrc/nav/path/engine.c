#include "nav/path/engine.h"

bool prowl_state_reset(ProwlSearchState *state, const ProwlEngine *engine, double ceiling) {
    state->best = ceiling;
    state->approach = state->surcharge = 0;
    state->needs_cheap = state->is_tied = false;
    state->tangents = NULL;
    state->bound.landmarks = NULL;
    state->reader.failed = false;
    state->borders.points.count = 0;
    state->roots.count = state->cones.count = state->due.count = state->tail_nodes.count = 0;
    state->best_node = state->goal_vertex = state->goal_triangles[0] = state->goal_triangles[1] = PROWL_NONE;
    return prowl_node_pool_reset(&state->pool, engine->count_nodes(state));
}

void prowl_state_move(ProwlSearchState *state, const ProwlGraph *graph) {
    state->model.graph = graph;
    state->tangents = NULL;
    state->bound.landmarks = NULL;
    for (int32_t i = 0; i < state->roots.count; i++) {
        state->roots.items[i].eye.mesh = graph->mesh;
        state->roots.items[i].eye.corners = &graph->corners;
    }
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
    if (cost * PROWL_TIE_SHARE > state->best) return;
    if (cost < state->best * PROWL_TIE_SHARE || node != state->best_node)
        state->is_tied = cost >= state->best * PROWL_TIE_SHARE;
    bool is_tie = cost == state->best && node != state->best_node;
    if (is_tie ? !prowl_wins_tie(state, node, state->best_node, INFINITY) : cost >= state->best) return;
    state->best = cost;
    state->best_node = node;
}

ProwlStop prowl_state_stop(const ProwlSearchState *state, int32_t node) {
    const ProwlGraph *graph = state->model.graph;
    int32_t vertex = prowl_node_vertex(graph, node);
    if (vertex < 0) return prowl_stop_at(graph->sites.places.items[node]);
    if (node < prowl_graph_nodes(graph)) return prowl_stop_at_vertex(graph->mesh, vertex);
    ProwlBorderPoint point = state->borders.points.items[node - prowl_first_border_point(graph)];
    return (ProwlStop){point.at, prowl_edge_triangle(point.edge)};
}

#define EACH_LIST(visit)                                                                                               \
    visit(sources), visit(roots), visit(cones), visit(first_cones), visit(due), visit(tail.stops), visit(tail_nodes),  \
        visit(funnel), visit(chain), visit(borders.points), visit(borders.seen), visit(bent.stops), visit(shortcuts)
#define ADD_BYTES(name) bytes += prowl_array_bytes(&state->name)
#define FREE(name) prowl_array_free(&state->name)

size_t prowl_state_bytes(const ProwlSearchState *state) {
    size_t bytes = prowl_node_pool_bytes(&state->pool) + prowl_expansion_bytes(&state->reader.expansion);
    EACH_LIST(ADD_BYTES);
    return bytes;
}

void prowl_state_free(ProwlSearchState *state) {
    prowl_node_pool_free(&state->pool);
    prowl_tangent_reader_free(&state->reader);
    EACH_LIST(FREE);
}
