// A* over points spaced along the inner edges, joined across each triangle at that triangle's cost. It picks a
// corridor, which refraction then straightens. A node's `detail` is the triangle that was crossed to reach it.
#include "nav/path/engine.h"
#include "nav/path/refraction.h"

// Besides the evenly spaced ones, an edge has samples where it comes nearest to the start and to the goal. Without
// them a short trip beside a long road would find no place to join it.
enum { LAST_SAMPLE = PROWL_SAMPLES_AN_EDGE - 1, NEAR_START, NEAR_GOAL, NODES_AN_EDGE };

static int64_t count_nodes(const ProwlGraph *graph) {
    return graph->posts.places.count + (int64_t)graph->mesh->triangles.count * 3 * NODES_AN_EDGE;
}

// Twins share their samples, which belong to the one that leaves the lower vertex.
static inline ProwlEdge sampled_edge(const ProwlMesh *mesh, ProwlEdge edge) {
    bool owns = prowl_edge_vertex(mesh, edge) < prowl_edge_vertex(mesh, prowl_next_edge(edge));
    return owns ? edge : prowl_twin(mesh, edge);
}

int32_t prowl_first_sample(const ProwlGraph *graph, ProwlEdge edge) {
    edge = sampled_edge(graph->mesh, edge);
    return graph->posts.places.count + (3 * prowl_edge_triangle(edge) + prowl_edge_side(edge)) * NODES_AN_EDGE;
}

static ProwlEdge edge_of(const ProwlGraph *graph, int32_t node) {
    int32_t number = (node - graph->posts.places.count) / NODES_AN_EDGE;
    return prowl_edge(number / 3, number % 3);
}

static inline double share_of(const ProwlScratch *scratch, ProwlVector start, ProwlVector end, int sample) {
    if (sample <= LAST_SAMPLE) return (double)sample / LAST_SAMPLE;
    return prowl_nearest_share(start, end,
                               prowl_ground(sample == NEAR_START ? scratch->start.point : scratch->goal.point));
}

static inline ProwlVector along(ProwlVector start, ProwlVector end, double share) {
    return share == 1 ? end : prowl_between(start, end, share);
}

ProwlVector prowl_sample_place(const ProwlScratch *scratch, int32_t node) {
    const ProwlGraph *graph = &scratch->terms.planner->graph;
    if (node < graph->posts.places.count) return prowl_node_place(graph, node);
    ProwlVector start = prowl_edge_start(graph->mesh, edge_of(graph, node));
    ProwlVector end = prowl_edge_end(graph->mesh, edge_of(graph, node));
    return along(start, end, share_of(scratch, start, end, (node - graph->posts.places.count) % NODES_AN_EDGE));
}

// A move across one triangle.
typedef struct {
    int32_t parent, triangle;
    ProwlVector from;
    double cost, rate;
} Move;

static inline void reach(ProwlScratch *scratch, const Move *move, int32_t node, ProwlVector place) {
    double cost = move->cost + move->rate * prowl_distance(move->from, place);
    ProwlNode *reached = prowl_frontier_improve(&scratch->frontier, node, cost, move->parent);
    if (!reached) return;
    reached->detail = move->triangle;
    double estimate = cost + prowl_cost_left(&scratch->terms, place);
    if (estimate < scratch->best) prowl_frontier_open(&scratch->frontier, node, estimate);
}

// `skipped` is an edge of the triangle, or PROWL_NONE.
static void cross_triangle(ProwlScratch *scratch, Move move, ProwlEdge skipped) {
    const ProwlGraph *graph = &scratch->terms.planner->graph;
    const ProwlMesh *mesh = graph->mesh;
    move.rate = prowl_ground_rate(&scratch->terms, move.triangle);
    for (int side = 0; side < 3; side++) {
        ProwlEdge edge = prowl_edge(move.triangle, side);
        if (edge == skipped || prowl_twin(mesh, edge) == PROWL_NONE) continue;
        int32_t first = prowl_first_sample(graph, edge);
        ProwlVector start = prowl_edge_start(mesh, sampled_edge(mesh, edge));
        ProwlVector end = prowl_edge_end(mesh, sampled_edge(mesh, edge));
        for (int sample = 0; sample < (scratch->terms.backward ? PROWL_SAMPLES_AN_EDGE : NODES_AN_EDGE); sample++) {
            double share = share_of(scratch, start, end, sample);
            if (sample > LAST_SAMPLE && (share == 0 || share == 1)) continue;
            reach(scratch, &move, first + sample, along(start, end, share));
        }
    }
    const ProwlPosts *posts = &graph->posts;
    for (int32_t i = prowl_first_post(posts, move.triangle); i != PROWL_NONE; i = posts->filed.items[i].next) {
        int32_t post = posts->filed.items[i].post;
        if (posts->places.items[post].triangle == move.triangle) {
            reach(scratch, &move, post, prowl_node_place(graph, post));
        }
    }
    if (move.triangle == scratch->goal.triangle && move.parent >= 0) {
        prowl_scratch_offer(scratch, move.parent,
                            move.cost + move.rate * prowl_distance(move.from, scratch->terms.goal));
    }
}

// The goal is known by its triangle.
static void mark_goal(ProwlScratch *scratch) { (void)scratch; }

static void seed(ProwlScratch *scratch, ProwlPlace source, int32_t parent) {
    cross_triangle(scratch, (Move){parent, source.triangle, prowl_ground(source.point)}, PROWL_NONE);
}

// The edge of a sample, as the triangle beyond it has it.
static ProwlEdge entry_at(const ProwlScratch *scratch, int32_t node) {
    const ProwlGraph *graph = &scratch->terms.planner->graph;
    ProwlEdge edge = edge_of(graph, node);
    return prowl_edge_triangle(edge) == scratch->frontier.nodes.items[node].detail ? prowl_twin(graph->mesh, edge)
                                                                                   : edge;
}

static void expand(ProwlScratch *scratch, int32_t node) {
    const ProwlGraph *graph = &scratch->terms.planner->graph;
    ProwlNode state = scratch->frontier.nodes.items[node];
    Move move = {.parent = node, .from = prowl_sample_place(scratch, node), .cost = state.cost};
    if (node >= graph->posts.places.count) {
        ProwlEdge entry = entry_at(scratch, node);
        move.triangle = prowl_edge_triangle(entry);
        // Going along the edge just crossed pays only where the far side is cheaper.
        bool is_cheaper =
            prowl_ground_rate(&scratch->terms, move.triangle) < prowl_ground_rate(&scratch->terms, state.detail);
        cross_triangle(scratch, move, is_cheaper ? PROWL_NONE : entry);
    } else if (state.detail == PROWL_BY_LINK) {
        move.triangle = graph->posts.places.items[node].triangle;
        cross_triangle(scratch, move, PROWL_NONE);
    } else {
        prowl_scratch_cross(scratch, node);
    }
}

static bool advance(ProwlScratch *scratch, int64_t *budget) {
    for (; *budget > 0; --*budget) {
        int32_t node = prowl_frontier_take(&scratch->frontier, scratch->best);
        if (node < 0) return true;
        expand(scratch, node);
    }
    return false;
}

static bool add_to_corridor(ProwlScratch *scratch, int32_t node) {
    ProwlEdge entry = entry_at(scratch, node);
    int32_t before = scratch->frontier.nodes.items[node].detail;
    if (prowl_ground_rate(&scratch->terms, before) != prowl_ground_rate(&scratch->terms, prowl_edge_triangle(entry))) {
        ProwlJoint joint = {.entry = scratch->corridor.count, .at = {prowl_sample_place(scratch, node), before}};
        if (!prowl_array_push(&scratch->joints, joint)) return false;
    }
    return prowl_array_push(&scratch->corridor, entry);
}

static bool trace(ProwlScratch *scratch, ProwlRoute *route) {
    const ProwlPosts *posts = &scratch->terms.planner->graph.posts;
    route->stops.count = scratch->corridor.count = scratch->joints.count = 0;
    bool ok = prowl_scratch_chain(scratch) && prowl_array_push(&route->stops, prowl_stop_at(scratch->start));
    for (int32_t i = 0; ok && i < scratch->chain.count; i++) {
        int32_t node = scratch->chain.items[i];
        if (node >= posts->places.count) {
            ok = add_to_corridor(scratch, node);
        } else if (scratch->frontier.nodes.items[node].detail == PROWL_BY_LINK) {
            prowl_array_last(&route->stops).link = scratch->terms.zone->links.items[node / 2].handle;
            ok = prowl_array_push(&route->stops, prowl_stop_at(posts->places.items[node]));
        } else {
            ok = prowl_refract(scratch, prowl_stop_at(posts->places.items[node]), route);
            scratch->corridor.count = scratch->joints.count = 0;
        }
    }
    if (!ok || !prowl_refract(scratch, prowl_stop_at(scratch->goal), route)) return false;
    prowl_route_cut_corners(&scratch->terms, route);
    prowl_route_price(&scratch->terms, route);
    return true;
}

const ProwlEngine PROWL_SAMPLE_ENGINE = {count_nodes, mark_goal, seed, advance, trace};
