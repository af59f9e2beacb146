// A* over the graph of corners and link ends. A node keeps only its cheapest arrival, and goes on only where that is
// taut: if a way on were the shortest after another arrival of the same cost, it would be taut after this one too.
// A node's `detail` is the port by which it goes on, and it is marked if it sees the goal.
#include "nav/path/engine.h"

static int64_t count_nodes(const ProwlGraph *graph) { return prowl_graph_nodes(graph); }

// Looks from a place, or else through a port, for routes that go on to `focus` and have cost `spent` so far.
static bool look(ProwlSearchState *state, const ProwlPlace *eye, const ProwlSearchNode *spent, ProwlVector focus) {
    const ProwlGraph *graph = state->model.graph;
    ProwlExpansion *expansion = &state->reader.expansion;
    prowl_expansion_use(expansion, graph->mesh, &graph->corners, &graph->sites);
    expansion->range = state->horizon - (spent ? spent->cost : 0);
    expansion->has_focus = state->is_narrow;
    expansion->focus = focus;
    state->pool.failed |= eye ? !prowl_expand_from_place(expansion, *eye)
                              : !prowl_expand_from_corner(expansion, prowl_node_vertex(graph, spent->detail >> 1),
                                                          spent->detail & 1, 0, spent->limit);
    state->is_cut_short |= expansion->is_cut_short;
    return !state->pool.failed;
}

static void mark_goal(ProwlSearchState *state) {
    const ProwlGraph *graph = state->model.graph;
    const ProwlExpansion *expansion = &state->reader.expansion;
    if (!look(state, &state->goal, NULL, prowl_ground(state->start.point))) return;
    for (int32_t i = 0; i < prowl_seen_count(expansion); i++) {
        int32_t node = prowl_seen_node(&graph->sites, expansion, i), vertex = prowl_node_vertex(graph, node);
        if (vertex >= 0 && prowl_wedge_toward(&graph->corners, graph->mesh, vertex, expansion->eye) == PROWL_NONE)
            continue;
        prowl_node_pool_node(&state->pool, node)->is_marked = true;
        double leg = prowl_distance(prowl_node_place(graph, node), expansion->eye);
        if (state->bound.landmarks) prowl_landmark_bound_add_last_turn(&state->bound, graph, node, leg);
    }
}

static inline void open_node(ProwlSearchState *state, int32_t node, ProwlVector place, double cost) {
    double left = prowl_cost_left(&state->model, place), ceiling = prowl_state_ceiling(state);
    if (state->bound.landmarks && cost + left <= ceiling) {
        left = prowl_max(left, prowl_landmark_cost_left(&state->bound, state->model.graph, node));
    }
    if (cost + left <= ceiling) prowl_node_pool_open(&state->pool, node, cost + left);
}

// Most arrivals have no taut way on, and are not worth queueing. Landmarks keep most of those from being looked at
// anyway.
static inline bool is_dead_end(const ProwlGraph *graph, const ProwlSearchNode *reached) {
    if (reached->is_marked || reached->limit == PROWL_ANY_BEND) return false;
    ProwlPortHeader *header = __atomic_load_n(&graph->ports.items[reached->detail], __ATOMIC_ACQUIRE);
    if (!header || header->least_bend <= reached->limit) return false;
    if (__atomic_load_n(&header->revision, __ATOMIC_RELAXED) == graph->revision) return true;
    // Where something moves at every frame, most ports are out of date and few have changed.
    ProwlBends stale = prowl_graph_stale_bends(graph, reached->detail, header);
    if (stale.least > stale.most) __atomic_store_n(&header->revision, graph->revision, __ATOMIC_RELAXED);
    return stale.least > reached->limit;
}

static inline void follow(ProwlSearchState *state, ProwlSegment segment, ProwlVector to, int32_t parent, double cost) {
    const ProwlSearchNode *reached = prowl_state_improve(
        state, segment.onward >> 1,
        (ProwlSearchNode){.cost = cost, .parent = parent, .detail = segment.onward, .limit = segment.limit});
    if (reached && (state->bound.landmarks || !is_dead_end(state->model.graph, reached)))
        open_node(state, segment.onward >> 1, to, cost);
}

// Goes on to all that the last look saw, tautly if `closed` has a limit.
static void follow_seen(ProwlSearchState *state, int32_t parent, ProwlSearchNode closed) {
    const ProwlGraph *graph = state->model.graph;
    const ProwlExpansion *expansion = &state->reader.expansion;
    for (int32_t i = 0; i < prowl_seen_count(expansion); i++) {
        ProwlSegment segment;
        int32_t node = prowl_seen_node(&graph->sites, expansion, i);
        if (!prowl_graph_segment(graph, expansion->eye, node, &segment) || node == parent) continue;
        ProwlVector to = prowl_node_place(graph, node);
        if (closed.limit == PROWL_ANY_BEND ||
            prowl_is_taut(prowl_state_place(state, closed.parent), expansion->eye, closed.detail & 1, to)) {
            follow(state, segment, to, parent, closed.cost + prowl_distance(expansion->eye, to));
        }
    }
}

static void seed(ProwlSearchState *state, ProwlPlace source, int32_t parent) {
    if (prowl_state_add_source(state, source, parent) && look(state, &source, NULL, state->model.goal)) {
        follow_seen(state, parent, (ProwlSearchNode){.limit = PROWL_ANY_BEND});
    }
}

static void try_goal(ProwlSearchState *state, int32_t node, ProwlSearchNode closed, ProwlVector from, ProwlVector at) {
    const ProwlGraph *graph = state->model.graph;
    ProwlVector goal = state->model.goal;
    if (closed.limit != PROWL_ANY_BEND && !prowl_same_place(at, goal)) {
        int wedge = prowl_wedge_toward(&graph->corners, graph->mesh, prowl_node_vertex(graph, node), goal);
        if (wedge != (closed.detail & 1) || !prowl_is_taut(from, at, wedge, goal)) return;
    }
    prowl_state_finish_at(state, node, closed.cost + prowl_distance(at, goal));
}

// Gives the work that it took.
static int64_t expand(ProwlSearchState *state, ProwlGraph *graph, int32_t node) {
    const ProwlSearchNode *taken = &state->pool.nodes.items[node];
    ProwlSearchNode closed = {taken->cost, taken->parent, 0, taken->detail, taken->limit, true, taken->is_marked};
    if (prowl_node_vertex(graph, node) < 0) {
        if (closed.detail != PROWL_BY_LINK) { // there is no other reason to walk to a site
            double cost = closed.cost + prowl_crossing_cost(&state->model, node);
            ProwlSearchNode beyond = {.cost = cost, .parent = node, .detail = PROWL_BY_LINK, .limit = PROWL_ANY_BEND};
            if (!isinf(cost) && prowl_state_improve(state, node ^ 1, beyond))
                open_node(state, node ^ 1, prowl_node_place(graph, node ^ 1), cost);
            return 1;
        }
        closed.detail = 2 * node;
    }
    ProwlVector from = prowl_state_place(state, closed.parent), at = prowl_node_place(graph, node);
    if (closed.is_marked) try_goal(state, node, closed, from, at);
    if (state->is_narrow) {
        const ProwlPlace *site = prowl_node_vertex(graph, node) < 0 ? &graph->sites.places.items[node] : NULL;
        if (look(state, site, &closed, state->model.goal)) follow_seen(state, node, closed);
        return 2;
    }
    ProwlSegments onward =
        prowl_graph_segments(graph, closed.detail, closed.limit,
                             prowl_max(state->horizon - closed.cost, state->horizon / 2), &state->reader);
    state->is_cut_short |= onward.is_cut_short;
    if (onward.count < 0) state->pool.failed = true;
    int32_t i = 0;
    for (; !state->bound.landmarks && i < onward.count && onward.items[i].bend <= closed.limit; i++) {
        int32_t port = onward.items[i].onward, vertex = prowl_node_vertex(graph, port >> 1);
        __builtin_prefetch(&graph->mesh->vertices.items[vertex < 0 ? 0 : vertex]);
        __builtin_prefetch(&state->pool.nodes.items[port >> 1]);
        __builtin_prefetch(__atomic_load_n(&graph->ports.items[port], __ATOMIC_RELAXED));
    }
    for (i = 0; i < onward.count && onward.items[i].bend <= closed.limit; i++) {
        ProwlSegment segment = onward.items[i];
        ProwlVector to = prowl_node_place(graph, segment.onward >> 1);
        // Most arrivals lose, which the squares tell sooner than a root would. The margin covers their rounding.
        double squared = prowl_distance_squared(at, to);
        double slack = prowl_node_pool_cost(&state->pool, segment.onward >> 1) * (1 + 0x1p-46) - closed.cost;
        if (slack * fabs(slack) < squared) continue;
        if (prowl_goes_on_tautly(segment, closed.detail, closed.limit, from, at, to))
            follow(state, segment, to, node, closed.cost + sqrt(squared));
    }
    return 1 + i / 8;
}

static bool advance(ProwlSearchState *state, int64_t *budget) {
    while (*budget > 0) {
        int32_t node = prowl_node_pool_take(&state->pool, prowl_min(prowl_state_ceiling(state), state->horizon));
        if (node < 0 && (state->is_cut_short || isinf(state->horizon))) return true;
        if (node < 0) {
            state->horizon = INFINITY;
            state->is_narrow = false;
            continue;
        }
        int64_t triangles = state->reader.expansion.triangles;
        *budget -= expand(state, state->model.graph, node);
        *budget -= (state->reader.expansion.triangles - triangles) / PROWL_TRIANGLES_A_UNIT;
    }
    return false;
}

static ProwlStop stop_at_node(const ProwlSearchState *state, int32_t node) {
    return prowl_stop_at_node(state->model.graph, node);
}

static bool trace(ProwlSearchState *state, ProwlRoute *route) {
    if (!prowl_state_trace(state, stop_at_node, route)) return false;
    prowl_route_straighten(route);
    prowl_route_measure(route); // to the same bits as a route from the hub labels
    for (int32_t i = 0; i < route->stops.count; i++) {
        if (route->stops.items[i].link.generation != 0) route->cost = state->best;
    }
    return true;
}

const ProwlEngine PROWL_CORNER_ENGINE = {count_nodes, mark_goal, seed, advance, trace};
