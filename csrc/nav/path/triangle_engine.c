// A* over triangles. Each stands on the edge by which it was entered, which is its `detail`, where the way from its
// parent to the goal would cross that edge, which its `limit` holds. The middles of long edges would make ways among
// slivers seem far longer than they are. The goal's triangle is marked.
#include "nav/path/engine.h"

static int64_t count_nodes(const ProwlSearchState *state) { return state->model.graph->mesh->triangles.count; }

static void mark_goal(ProwlSearchState *state) {
    prowl_node_pool_node(&state->pool, state->goal.triangle)->is_marked = true;
}

// How far along a segment it is touched by the shortest way from one place to another that touches it.
static inline double touching_share(ProwlVector start, ProwlVector end, ProwlVector from, ProwlVector to) {
    ProwlVector along = prowl_subtract(end, start), a = prowl_subtract(from, start), b = prowl_subtract(to, start);
    double near = fabs(prowl_cross(along, a)) + 0x1p-200, far = fabs(prowl_cross(along, b)) + 0x1p-200;
    return prowl_clamp(
        (prowl_dot(along, a) * far + prowl_dot(along, b) * near) / ((near + far) * prowl_dot(along, along)), 0, 1);
}

static inline ProwlVector point_on(const ProwlMesh *mesh, ProwlEdge edge, uint16_t share) {
    return prowl_between(prowl_edge_start(mesh, edge), prowl_edge_end(mesh, edge), share * (1.0 / UINT16_MAX));
}

// Goes in through `entry`, and on for as long as there is only one way on: a triangle without a choice is never queued.
static inline void enter(ProwlSearchState *state, const ProwlMesh *mesh, ProwlEdge entry, int32_t parent,
                         ProwlVector from, double cost) {
    while (entry != PROWL_NONE) {
        int32_t triangle = prowl_edge_triangle(entry);
        ProwlVector start = prowl_edge_start(mesh, entry), end = prowl_edge_end(mesh, entry);
        uint16_t share = (uint16_t)(touching_share(start, end, from, state->model.goal) * UINT16_MAX);
        ProwlVector at = point_on(mesh, entry, share);
        cost += prowl_distance(from, at);
        ProwlSearchNode *node = prowl_node_pool_improve(&state->pool, triangle, cost, parent);
        if (!node) return;
        node->detail = entry;
        node->limit = share;
        if (node->is_marked) {
            prowl_state_finish_at(state, triangle, cost + prowl_distance(at, state->model.goal));
            return;
        }
        ProwlEdge right = prowl_twin(mesh, prowl_next_edge(entry));
        ProwlEdge left = prowl_twin(mesh, prowl_previous_edge(entry));
        if (right != PROWL_NONE && left != PROWL_NONE) {
            prowl_node_pool_open(&state->pool, triangle, cost + prowl_distance(at, state->model.goal));
            return;
        }
        entry = right == PROWL_NONE ? left : right;
        parent = triangle;
        from = at;
    }
}

static void seed(ProwlSearchState *state, ProwlPlace source, int32_t parent) {
    const ProwlMesh *mesh = state->model.graph->mesh;
    prowl_node_pool_improve(&state->pool, source.triangle, 0, parent);
    for (int side = 0; side < 3; side++) {
        enter(state, mesh, mesh->triangles.items[source.triangle].twin[side], source.triangle,
              prowl_ground(source.point), 0);
    }
}

static bool advance(ProwlSearchState *state, int64_t *budget) {
    const ProwlMesh *mesh = state->model.graph->mesh;
    for (; *budget > 0; --*budget) {
        int32_t triangle = prowl_node_pool_take(&state->pool, state->best);
        if (triangle < 0) return true;
        ProwlSearchNode node = state->pool.nodes.items[triangle];
        ProwlVector from = point_on(mesh, node.detail, node.limit);
        enter(state, mesh, prowl_twin(mesh, prowl_next_edge(node.detail)), triangle, from, node.cost);
        enter(state, mesh, prowl_twin(mesh, prowl_previous_edge(node.detail)), triangle, from, node.cost);
    }
    return false;
}

static bool trace(ProwlSearchState *state, ProwlRoute *route) {
    route->stops.count = 0;
    if (!prowl_state_chain(state) || !prowl_array_push(&route->stops, prowl_stop_at(state->start))) return false;
    int32_t *entries = state->chain.items + 1;
    int32_t count = state->chain.count - 1;
    for (int32_t i = 0; i < count; i++) entries[i] = state->pool.nodes.items[entries[i]].detail;
    const ProwlMesh *mesh = state->model.graph->mesh;
    if (!prowl_funnel_pull(&state->funnel, mesh, entries, count, prowl_stop_at(state->goal), route)) return false;
    prowl_route_measure(route);
    return true;
}

const ProwlEngine PROWL_TRIANGLE_ENGINE = {count_nodes, mark_goal, seed, advance, trace};
