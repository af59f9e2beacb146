// A* over the graph of corners and link ends. A node keeps only its cheapest arrival, and goes on only where that is
// taut: if a way on were the shortest after another arrival of the same cost, it would be taut after this one too.
// A node's `detail` is the port by which it goes on, and it is marked if it sees the goal.
//
// The route must not depend on the order in which nodes are closed, since landmarks change that. So every node that
// could tie with the best route is closed, a node that improves is opened again, and a tie goes to the parent with the
// lower coordinates.
#include "nav/path/engine.h"

// Estimates may be too high by this factor, through rounding.
static const double ROUNDING = 1 + 0x1p-40;

static int64_t count_nodes(const ProwlGraph *graph) { return prowl_graph_nodes(graph); }

static bool expand_from(ProwlSearchState *state, ProwlPlace eye) {
    const ProwlGraph *graph = state->model.graph;
    prowl_expansion_use(&state->reader.expansion, graph->mesh, &graph->corners, &graph->sites);
    if (!prowl_expand_from_place(&state->reader.expansion, eye)) state->pool.failed = true;
    return !state->pool.failed;
}

static void mark_goal(ProwlSearchState *state) {
    const ProwlExpansion *expansion = &state->reader.expansion;
    if (!expand_from(state, state->goal)) return;
    for (int32_t i = 0; i < prowl_seen_count(expansion); i++) {
        prowl_node_pool_node(&state->pool, prowl_seen_node(&state->model.graph->sites, expansion, i))->is_marked = true;
    }
}

static ProwlVector parent_place(const ProwlSearchState *state, int32_t parent) {
    return parent < 0 ? state->sources.items[-1 - parent] : prowl_node_place(state->model.graph, parent);
}

// A parent that is no cheaper than the node itself never wins, so that parents cannot form a loop.
static bool wins_tie(const ProwlSearchState *state, int32_t parent, int32_t rival, double cost) {
    if (parent < 0 || rival < 0) return rival >= 0;
    if (state->pool.nodes.items[parent].cost >= cost) return false;
    ProwlVector a = parent_place(state, parent), b = parent_place(state, rival);
    return a.x != b.x ? a.x < b.x : a.y != b.y ? a.y < b.y : parent < rival;
}

// Most arrivals have no taut way on, and are not worth queueing.
static inline bool is_dead_end(const ProwlGraph *graph, const ProwlSearchNode *reached) {
    if (reached->is_marked || reached->limit == PROWL_ANY_BEND) return false;
    ProwlSegments onward = prowl_graph_cached(graph, reached->detail, reached->limit);
    return onward.items && (onward.count == 0 || onward.items[0].bend > reached->limit);
}

static inline void arrive(ProwlSearchState *state, int32_t node, ProwlVector place, ProwlSearchNode arrival) {
    const ProwlGraph *graph = state->model.graph;
    ProwlSearchNode *reached = prowl_node_pool_node(&state->pool, node);
    if (arrival.cost > reached->cost) return;
    if (arrival.cost == reached->cost && !wins_tie(state, arrival.parent, reached->parent, arrival.cost)) return;
    reached->cost = arrival.cost;
    reached->parent = arrival.parent;
    reached->detail = arrival.detail;
    reached->limit = arrival.limit;
    reached->closed = false;
    if (is_dead_end(graph, reached)) return;
    double left = prowl_cost_left(&state->model, place), ceiling = state->best * ROUNDING;
    if (state->bound.landmarks && arrival.cost + left <= ceiling) {
        left = prowl_max(left, prowl_landmark_cost_left(&state->bound, graph, node));
    }
    if (arrival.cost + left <= ceiling) prowl_node_pool_open(&state->pool, node, arrival.cost + left);
}

static inline void follow(ProwlSearchState *state, ProwlSegment segment, ProwlVector to, int32_t parent, double cost) {
    arrive(state, segment.onward >> 1, to,
           (ProwlSearchNode){.cost = cost, .parent = parent, .detail = segment.onward, .limit = segment.limit});
}

static void seed(ProwlSearchState *state, ProwlPlace source, int32_t parent) {
    const ProwlGraph *graph = state->model.graph;
    const ProwlExpansion *expansion = &state->reader.expansion;
    if (!prowl_array_resize(&state->sources, -parent)) state->pool.failed = true;
    if (!expand_from(state, source)) return;
    prowl_array_last(&state->sources) = expansion->eye;
    for (int32_t i = 0; i < prowl_seen_count(expansion); i++) {
        ProwlSegment segment;
        int32_t node = prowl_seen_node(&graph->sites, expansion, i);
        if (!prowl_graph_segment(graph, expansion->eye, node, &segment)) continue;
        ProwlVector to = prowl_node_place(graph, node);
        follow(state, segment, to, parent, prowl_distance(expansion->eye, to));
    }
}

static void try_goal(ProwlSearchState *state, int32_t node, ProwlSearchNode closed, ProwlVector from, ProwlVector at) {
    const ProwlGraph *graph = state->model.graph;
    ProwlVector goal = state->model.goal;
    if (closed.limit != PROWL_ANY_BEND && !prowl_same_place(at, goal)) {
        int wedge = prowl_wedge_toward(&graph->corners, graph->mesh, prowl_node_vertex(graph, node), goal);
        if (wedge != (closed.detail & 1) || !prowl_is_taut(from, at, wedge, goal)) return;
    }
    double cost = closed.cost + prowl_distance(at, goal);
    if (cost == state->best && wins_tie(state, node, state->best_node, INFINITY)) state->best_node = node;
    prowl_state_offer(state, node, cost);
}

// Gives the work that it took.
static int64_t expand(ProwlSearchState *state, ProwlGraph *graph, int32_t node) {
    ProwlSearchNode closed = state->pool.nodes.items[node];
    if (prowl_node_vertex(graph, node) < 0) {
        if (closed.detail != PROWL_BY_LINK) { // there is no other reason to walk to a site
            double cost = closed.cost + prowl_crossing_cost(&state->model, node);
            ProwlSearchNode beyond = {.cost = cost, .parent = node, .detail = PROWL_BY_LINK, .limit = PROWL_ANY_BEND};
            if (!isinf(cost)) arrive(state, node ^ 1, prowl_node_place(graph, node ^ 1), beyond);
            return 1;
        }
        closed.detail = 2 * node;
    }
    ProwlVector from = parent_place(state, closed.parent), at = prowl_node_place(graph, node);
    if (closed.is_marked) try_goal(state, node, closed, from, at);
    ProwlSegments onward = prowl_graph_segments(graph, closed.detail, closed.limit, &state->reader);
    if (onward.count < 0) state->pool.failed = true;
    int32_t i = 0;
    for (; i < onward.count && onward.items[i].bend <= closed.limit; i++) {
        ProwlSegment segment = onward.items[i];
        ProwlVector to = prowl_node_place(graph, segment.onward >> 1);
        if (!prowl_goes_on_tautly(segment, closed.detail, closed.limit, from, at, to)) continue;
        follow(state, segment, to, node, closed.cost + prowl_distance(at, to));
    }
    return 1 + i / 8;
}

static bool advance(ProwlSearchState *state, int64_t *budget) {
    while (*budget > 0) {
        int32_t node = prowl_node_pool_take(&state->pool, state->best * ROUNDING);
        if (node < 0) return true;
        int64_t triangles = state->reader.expansion.triangles;
        *budget -= expand(state, state->model.graph, node);
        *budget -= (state->reader.expansion.triangles - triangles) / PROWL_TRIANGLES_A_UNIT;
    }
    return false;
}

static bool trace(ProwlSearchState *state, ProwlRoute *route) {
    const ProwlGraph *graph = state->model.graph;
    if (!prowl_state_chain(state) || !prowl_array_resize(&route->stops, state->chain.count + 2)) return false;
    ProwlStop *stop = route->stops.items;
    bool has_link = false;
    *stop++ = prowl_stop_at(state->start);
    for (int32_t i = 0; i < state->chain.count; i++) {
        int32_t node = state->chain.items[i], vertex = prowl_node_vertex(graph, node);
        if (state->pool.nodes.items[node].detail == PROWL_BY_LINK) stop[-1].link = graph->link_ends.items[node].link;
        has_link |= vertex < 0;
        *stop++ =
            vertex < 0 ? prowl_stop_at(graph->sites.places.items[node]) : prowl_stop_at_vertex(graph->mesh, vertex);
    }
    *stop = prowl_stop_at(state->goal);
    prowl_route_straighten(route);
    route->cost = state->best;
    if (!has_link) prowl_route_measure(route); // to the same bits as a route from the hub labels
    return true;
}

const ProwlEngine PROWL_CORNER_ENGINE = {count_nodes, mark_goal, seed, advance, trace};
