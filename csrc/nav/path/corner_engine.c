// A* over the graph of corners and link ends. A node keeps only its cheapest arrival, and goes on only where that is
// taut: if a way on were the shortest after another arrival of the same cost, it would be taut after this one too.
// A node's `detail` is the port by which it goes on.
#include "nav/path/engine.h"

static int64_t count_nodes(const ProwlGraph *graph) { return prowl_graph_nodes(graph); }

static bool look_round(ProwlScratch *scratch, ProwlPlace eye) {
    prowl_graph_aim(&scratch->terms.planner->graph, &scratch->look);
    if (!prowl_look_round(&scratch->look, eye)) scratch->frontier.failed = true;
    return !scratch->frontier.failed;
}

static void mark_goal(ProwlScratch *scratch) {
    if (!look_round(scratch, scratch->goal)) return;
    for (int32_t i = 0; i < prowl_seen_count(&scratch->look); i++) {
        int32_t node = prowl_seen_node(&scratch->terms.planner->graph, &scratch->look, i);
        prowl_frontier_node(&scratch->frontier, node)->sees_goal = true;
    }
}

// Gives the node at the far end if this is the cheapest way to it so far.
static inline ProwlNode *follow(ProwlScratch *scratch, const ProwlSegment *segment, int32_t parent, double cost) {
    ProwlNode *reached =
        prowl_frontier_improve(&scratch->frontier, segment->onward / 2, cost + segment->length, parent);
    if (!reached) return NULL;
    reached->detail = segment->onward;
    reached->limit = segment->limit;
    return reached;
}

static inline void open_node(ProwlScratch *scratch, const ProwlGraph *graph, const ProwlNode *reached) {
    int32_t node = reached->detail / 2;
    double estimate = reached->cost + prowl_cost_left(&scratch->terms, prowl_node_place(graph, node));
    if (estimate < scratch->best) prowl_frontier_open(&scratch->frontier, node, estimate);
}

// Most arrivals have no taut way on, and are not worth queueing.
static inline bool is_dead_end(ProwlScratch *scratch, ProwlGraph *graph, const ProwlNode *reached) {
    if (reached->sees_goal || reached->limit == PROWL_ANY_BEND) return false;
    const ProwlSegments *onward = prowl_graph_segments(graph, reached->detail, &scratch->look);
    if (!onward) scratch->frontier.failed = true;
    return !onward || onward->count == 0 || onward->segments[0].bend > reached->limit;
}

static void seed(ProwlScratch *scratch, ProwlPlace source, int32_t parent) {
    const ProwlGraph *graph = &scratch->terms.planner->graph;
    if (!look_round(scratch, source)) return;
    for (int32_t i = 0; i < prowl_seen_count(&scratch->look); i++) {
        ProwlSegment segment;
        int32_t node = prowl_seen_node(graph, &scratch->look, i);
        if (!prowl_graph_segment(graph, scratch->look.eye, node, &segment)) continue;
        const ProwlNode *reached = follow(scratch, &segment, parent, 0);
        if (reached) open_node(scratch, graph, reached);
    }
}

static void expand(ProwlScratch *scratch, ProwlGraph *graph, int32_t node) {
    ProwlNode state = scratch->frontier.nodes.items[node];
    if (prowl_node_vertex(graph, node) < 0) {
        if (state.detail != PROWL_BY_LINK) { // there is no other reason to walk to a post
            prowl_scratch_cross(scratch, node);
            return;
        }
        state.detail = 2 * node;
        state.limit = PROWL_ANY_BEND;
    }
    if (state.sees_goal) {
        double last_leg = prowl_distance(prowl_node_place(graph, node), scratch->terms.goal);
        prowl_scratch_offer(scratch, node, state.cost + last_leg);
    }
    const ProwlSegments *onward = prowl_graph_segments(graph, state.detail, &scratch->look);
    if (!onward) scratch->frontier.failed = true;
    for (int32_t i = 0; onward && i < onward->count && onward->segments[i].bend <= state.limit; i++) {
        const ProwlNode *reached = follow(scratch, &onward->segments[i], node, state.cost);
        if (reached && !is_dead_end(scratch, graph, reached)) open_node(scratch, graph, reached);
    }
}

static bool advance(ProwlScratch *scratch, int64_t *budget) {
    for (; *budget > 0; --*budget) {
        int32_t node = prowl_frontier_take(&scratch->frontier, scratch->best);
        if (node < 0) return true;
        expand(scratch, &scratch->terms.planner->graph, node);
    }
    return false;
}

static bool trace(ProwlScratch *scratch, ProwlRoute *route) {
    const ProwlGraph *graph = &scratch->terms.planner->graph;
    if (!prowl_scratch_chain(scratch) || !prowl_array_resize(&route->stops, scratch->chain.count + 2)) return false;
    ProwlStop *stop = route->stops.items;
    *stop++ = prowl_stop_at(scratch->start);
    for (int32_t i = 0; i < scratch->chain.count; i++) {
        int32_t node = scratch->chain.items[i];
        int32_t vertex = prowl_node_vertex(graph, node);
        if (scratch->frontier.nodes.items[node].detail == PROWL_BY_LINK) {
            stop[-1].link = scratch->terms.zone->links.items[node / 2].handle;
        }
        *stop++ =
            vertex < 0 ? prowl_stop_at(graph->posts.places.items[node]) : prowl_stop_at_vertex(graph->mesh, vertex);
    }
    *stop = prowl_stop_at(scratch->goal);
    route->cost = scratch->best;
    return true;
}

const ProwlEngine PROWL_CORNER_ENGINE = {count_nodes, mark_goal, seed, advance, trace};
