// A* over triangles, each standing at the middle of the edge by which it was entered, which is its `detail`.
#include "nav/path/engine.h"

static int64_t count_nodes(const ProwlGraph *graph) { return graph->mesh->triangles.count; }

static void mark_goal(ProwlScratch *scratch) {
    prowl_frontier_node(&scratch->frontier, scratch->goal.triangle)->sees_goal = true;
}

static inline ProwlVector middle_of(const ProwlMesh *mesh, ProwlEdge edge) {
    return prowl_scale(prowl_add(prowl_edge_start(mesh, edge), prowl_edge_end(mesh, edge)), 0.5);
}

// Goes in through `entry`, and on for as long as there is only one way on: a triangle without a choice is never queued.
static inline void enter(ProwlScratch *scratch, const ProwlMesh *mesh, ProwlEdge entry, int32_t parent,
                         ProwlVector from, double cost) {
    while (entry != PROWL_NONE) {
        int32_t triangle = prowl_edge_triangle(entry);
        ProwlVector middle = middle_of(mesh, entry);
        cost += prowl_distance(from, middle);
        ProwlNode *node = prowl_frontier_improve(&scratch->frontier, triangle, cost, parent);
        if (!node) return;
        node->detail = entry;
        if (node->sees_goal) {
            prowl_scratch_offer(scratch, triangle, cost + prowl_distance(middle, scratch->terms.goal));
            return;
        }
        ProwlEdge right = prowl_twin(mesh, prowl_next_edge(entry));
        ProwlEdge left = prowl_twin(mesh, prowl_previous_edge(entry));
        if (right != PROWL_NONE && left != PROWL_NONE) {
            prowl_frontier_open(&scratch->frontier, triangle, cost + prowl_distance(middle, scratch->terms.goal));
            return;
        }
        entry = right == PROWL_NONE ? left : right;
        parent = triangle;
        from = middle;
    }
}

static void seed(ProwlScratch *scratch, ProwlPlace source, int32_t parent) {
    const ProwlMesh *mesh = scratch->terms.planner->graph.mesh;
    prowl_frontier_improve(&scratch->frontier, source.triangle, 0, parent);
    for (int side = 0; side < 3; side++) {
        enter(scratch, mesh, mesh->triangles.items[source.triangle].twin[side], source.triangle,
              prowl_ground(source.point), 0);
    }
}

static bool advance(ProwlScratch *scratch, int64_t *budget) {
    const ProwlMesh *mesh = scratch->terms.planner->graph.mesh;
    for (; *budget > 0; --*budget) {
        int32_t triangle = prowl_frontier_take(&scratch->frontier, scratch->best);
        if (triangle < 0) return true;
        ProwlNode node = scratch->frontier.nodes.items[triangle];
        ProwlVector from = middle_of(mesh, node.detail);
        enter(scratch, mesh, prowl_twin(mesh, prowl_next_edge(node.detail)), triangle, from, node.cost);
        enter(scratch, mesh, prowl_twin(mesh, prowl_previous_edge(node.detail)), triangle, from, node.cost);
    }
    return false;
}

static bool trace(ProwlScratch *scratch, ProwlRoute *route) {
    route->stops.count = 0;
    if (!prowl_scratch_chain(scratch) || !prowl_array_push(&route->stops, prowl_stop_at(scratch->start))) return false;
    int32_t *entries = scratch->chain.items + 1;
    int32_t count = scratch->chain.count - 1;
    for (int32_t i = 0; i < count; i++) entries[i] = scratch->frontier.nodes.items[entries[i]].detail;
    const ProwlMesh *mesh = scratch->terms.planner->graph.mesh;
    if (!prowl_funnel_pull(&scratch->funnel, mesh, entries, count, prowl_stop_at(scratch->goal), route)) return false;
    prowl_route_measure(route);
    return true;
}

const ProwlEngine PROWL_TRIANGLE_ENGINE = {count_nodes, mark_goal, seed, advance, trace};
