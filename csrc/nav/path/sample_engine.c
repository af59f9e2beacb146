// A* over points spaced along the inner edges, joined across each triangle at that triangle's cost. It picks a
// corridor, which refraction then straightens. A node's `detail` is the triangle that was crossed to reach it.
#include "nav/path/engine.h"
#include "nav/path/refraction.h"

// Besides the evenly spaced ones, an edge has samples where it comes nearest to the start and to the goal. Without
// them a short trip beside a long road would find no place to join it.
enum { LAST_SAMPLE = PROWL_SAMPLES_AN_EDGE - 1, NEAR_START, NEAR_GOAL, NODES_AN_EDGE };

enum { WORK_A_NODE = 2 };

static int64_t count_nodes(const ProwlGraph *graph) {
    return graph->sites.places.count + (int64_t)graph->mesh->triangles.count * 3 * NODES_AN_EDGE;
}

// Twins share their samples, which belong to the one that leaves the lower vertex.
static inline ProwlEdge sampled_edge(const ProwlMesh *mesh, ProwlEdge edge) {
    bool owns = prowl_edge_vertex(mesh, edge) < prowl_edge_vertex(mesh, prowl_next_edge(edge));
    return owns ? edge : prowl_twin(mesh, edge);
}

int32_t prowl_first_sample(const ProwlGraph *graph, ProwlEdge edge) {
    edge = sampled_edge(graph->mesh, edge);
    return graph->sites.places.count + (3 * prowl_edge_triangle(edge) + prowl_edge_side(edge)) * NODES_AN_EDGE;
}

static ProwlEdge edge_of(const ProwlGraph *graph, int32_t node) {
    int32_t number = (node - graph->sites.places.count) / NODES_AN_EDGE;
    return prowl_edge(number / 3, number % 3);
}

static inline double share_of(const ProwlSearchState *state, ProwlVector start, ProwlVector end, int sample) {
    if (sample <= LAST_SAMPLE) return (double)sample / LAST_SAMPLE;
    return prowl_nearest_share(start, end, prowl_ground(sample == NEAR_START ? state->start.point : state->goal.point));
}

static inline ProwlVector along(ProwlVector start, ProwlVector end, double share) {
    return share == 1 ? end : prowl_between(start, end, share);
}

ProwlVector prowl_sample_place(const ProwlSearchState *state, int32_t node) {
    const ProwlGraph *graph = state->model.graph;
    if (node < graph->sites.places.count) return prowl_node_place(graph, node);
    ProwlVector start = prowl_edge_start(graph->mesh, edge_of(graph, node));
    ProwlVector end = prowl_edge_end(graph->mesh, edge_of(graph, node));
    return along(start, end, share_of(state, start, end, (node - graph->sites.places.count) % NODES_AN_EDGE));
}

// A move across one triangle.
typedef struct {
    int32_t parent, triangle;
    ProwlVector from;
    double cost, rate;
} Move;

static inline void reach(ProwlSearchState *state, const Move *move, int32_t node, ProwlVector place) {
    double cost = move->cost + move->rate * prowl_distance(move->from, place);
    ProwlSearchNode *reached = prowl_node_pool_improve(&state->pool, node, cost, move->parent);
    if (!reached) return;
    reached->detail = move->triangle;
    double estimate = cost + prowl_least_weighted_cost(&state->model, place, prowl_cost_left(&state->model, place));
    if (estimate < state->best) prowl_node_pool_open(&state->pool, node, estimate);
}

// `skipped` is an edge of the triangle, or PROWL_NONE.
static void cross_triangle(ProwlSearchState *state, Move move, ProwlEdge skipped) {
    const ProwlGraph *graph = state->model.graph;
    const ProwlMesh *mesh = graph->mesh;
    move.rate = prowl_ground_rate(&state->model, move.triangle);
    for (int side = 0; side < 3; side++) {
        ProwlEdge edge = prowl_edge(move.triangle, side);
        if (edge == skipped || prowl_twin(mesh, edge) == PROWL_NONE) continue;
        int32_t first = prowl_first_sample(graph, edge);
        ProwlVector start = prowl_edge_start(mesh, sampled_edge(mesh, edge));
        ProwlVector end = prowl_edge_end(mesh, sampled_edge(mesh, edge));
        for (int sample = 0; sample < (state->model.backward ? PROWL_SAMPLES_AN_EDGE : NODES_AN_EDGE); sample++) {
            double share = share_of(state, start, end, sample);
            if (sample > LAST_SAMPLE && (share == 0 || share == 1)) continue;
            reach(state, &move, first + sample, along(start, end, share));
        }
    }
    const ProwlSites *sites = &graph->sites;
    for (int32_t i = prowl_first_site(sites, move.triangle); i != PROWL_NONE; i = sites->filed.items[i].next) {
        int32_t site = sites->filed.items[i].site;
        if (sites->places.items[site].triangle == move.triangle) {
            reach(state, &move, site, prowl_node_place(graph, site));
        }
    }
    if (move.triangle == state->goal.triangle && move.parent >= 0) {
        prowl_state_offer(state, move.parent, move.cost + move.rate * prowl_distance(move.from, state->model.goal));
    }
}

// The goal is known by its triangle.
static void mark_goal(ProwlSearchState *state) { (void)state; }

static void seed(ProwlSearchState *state, ProwlPlace source, int32_t parent) {
    cross_triangle(state, (Move){parent, source.triangle, prowl_ground(source.point)}, PROWL_NONE);
}

// The edge of a sample, as the triangle beyond it has it.
static ProwlEdge entry_at(const ProwlSearchState *state, int32_t node) {
    const ProwlGraph *graph = state->model.graph;
    ProwlEdge edge = edge_of(graph, node);
    return prowl_edge_triangle(edge) == state->pool.nodes.items[node].detail ? prowl_twin(graph->mesh, edge) : edge;
}

static void expand(ProwlSearchState *state, int32_t node) {
    const ProwlGraph *graph = state->model.graph;
    ProwlSearchNode closed = state->pool.nodes.items[node];
    Move move = {.parent = node, .from = prowl_sample_place(state, node), .cost = closed.cost};
    if (node >= graph->sites.places.count) {
        ProwlEdge entry = entry_at(state, node);
        move.triangle = prowl_edge_triangle(entry);
        // Going along the edge just crossed pays only where the far side is cheaper.
        bool is_cheaper =
            prowl_ground_rate(&state->model, move.triangle) < prowl_ground_rate(&state->model, closed.detail);
        cross_triangle(state, move, is_cheaper ? PROWL_NONE : entry);
    } else if (closed.detail == PROWL_BY_LINK) {
        move.triangle = graph->sites.places.items[node].triangle;
        cross_triangle(state, move, PROWL_NONE);
    } else {
        move.cost += prowl_crossing_cost(&state->model, node);
        move.triangle = PROWL_BY_LINK;
        if (!isinf(move.cost)) reach(state, &move, node ^ 1, prowl_node_place(graph, node ^ 1));
    }
}

static bool advance(ProwlSearchState *state, int64_t *budget) {
    for (; *budget > 0; *budget -= WORK_A_NODE) {
        int32_t node = prowl_node_pool_take(&state->pool, state->best);
        if (node < 0) return true;
        expand(state, node);
    }
    return false;
}

static bool add_to_corridor(ProwlSearchState *state, int32_t node) {
    ProwlEdge entry = entry_at(state, node);
    int32_t before = state->pool.nodes.items[node].detail;
    if (prowl_ground_rate(&state->model, before) != prowl_ground_rate(&state->model, prowl_edge_triangle(entry))) {
        ProwlJoint joint = {.entry = state->corridor.count, .at = {prowl_sample_place(state, node), before}};
        if (!prowl_array_push(&state->joints, joint)) return false;
    }
    return prowl_array_push(&state->corridor, entry);
}

static bool trace(ProwlSearchState *state, ProwlRoute *route) {
    const ProwlSites *sites = &state->model.graph->sites;
    route->stops.count = state->corridor.count = state->joints.count = 0;
    bool ok = prowl_state_chain(state) && prowl_array_push(&route->stops, prowl_stop_at(state->start));
    for (int32_t i = 0; ok && i < state->chain.count; i++) {
        int32_t node = state->chain.items[i];
        if (node >= sites->places.count) {
            ok = add_to_corridor(state, node);
        } else if (state->pool.nodes.items[node].detail == PROWL_BY_LINK) {
            prowl_array_last(&route->stops).link = state->model.graph->link_ends.items[node].link;
            ok = prowl_array_push(&route->stops, prowl_stop_at(sites->places.items[node]));
        } else {
            ok = prowl_refract(state, prowl_stop_at(sites->places.items[node]), route);
            state->corridor.count = state->joints.count = 0;
        }
    }
    if (!ok || !prowl_refract(state, prowl_stop_at(state->goal), route)) return false;
    prowl_route_cut_corners(&state->model, route);
    prowl_route_price(&state->model, route);
    return true;
}

const ProwlEngine PROWL_SAMPLE_ENGINE = {count_nodes, mark_goal, seed, advance, trace};
