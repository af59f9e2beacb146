#include "nav/path/landmark_builder.h"

#include <string.h>

// Distances up to this many times the first landmark's longest are told apart.
static const double HEADROOM = 1.125;
// Ground on which a search of it all takes more steps than these is so open that straight lines guide as well.
enum { FREE_STEPS = 1 << 14, STEPS_A_TRIANGLE = 32, SLICE = 4096 };

// A corner of the component that has most; PROWL_NONE if there is no corner, or no memory to tell.
static int32_t first_source(const ProwlGraph *graph) {
    const ProwlMesh *mesh = graph->mesh;
    int32_t *counts = (int32_t *)prowl_allocate_zeroed((size_t)mesh->component_count, sizeof *counts);
    int32_t best = PROWL_NONE, most = 0;
    for (int32_t vertex = 0; counts && vertex < mesh->vertices.count; vertex++) {
        if (graph->corners.kinds.items[vertex] == PROWL_NO_CORNER) continue;
        int32_t count =
            ++counts[mesh->triangles.items[prowl_edge_triangle(mesh->vertex_edges.items[vertex])].component];
        if (count <= most) continue;
        most = count;
        best = vertex;
    }
    prowl_free(counts);
    return best;
}

static bool begin_search(ProwlLandmarkBuilder *builder, const ProwlGraph *graph) {
    ProwlSearchState *state = &builder->state;
    state->model = prowl_cost_model(graph);
    if (!prowl_state_reset(state, &PROWL_CORNER_ENGINE, INFINITY)) return false;
    PROWL_CORNER_ENGINE.seed(state, prowl_stop_place(graph->mesh, prowl_stop_at_vertex(graph->mesh, builder->source)),
                             -1);
    builder->searches++;
    return true;
}

// Keeps what a search found, and picks the next source. Until the last is kept, the last distance is the least so far.
static void end_search(ProwlLandmarkBuilder *builder, const ProwlGraph *graph, ProwlLandmarks *landmarks) {
    ProwlNodePool *pool = &builder->state.pool;
    int landmark = builder->searches < 2 ? 0 : builder->searches - 2, farthest = -1;
    double longest = 0;
    for (int32_t node = 0; landmark == 0 && node < landmarks->distances.count; node++) {
        if (!isinf(prowl_node_pool_cost(pool, node))) longest = prowl_max(longest, prowl_node_pool_cost(pool, node));
    }
    if (landmark == 0) landmarks->grain = prowl_max(HEADROOM * longest / PROWL_FAR, 8 * graph->mesh->tolerance);
    for (int32_t node = 0; node < landmarks->distances.count; node++) {
        const ProwlSearchNode *reached = prowl_node_pool_node(pool, node);
        int32_t vertex = prowl_node_vertex(graph, node);
        double cost = vertex < 0 ? reached->cost : reached->least;
        int16_t *from = landmarks->distances.items[node].from, *least = &from[PROWL_LANDMARKS - 1];
        int16_t grains = prowl_in_grains(landmarks, cost);
        if (landmark == 0) memset(from, 0, sizeof(ProwlDistances));
        if (landmark == 0 || grains < *least) *least = grains;
        from[landmark] = grains;
        if (isinf(cost) || *least <= farthest || vertex < 0 || graph->corners.kinds.items[vertex] == PROWL_NO_CORNER)
            continue;
        farthest = *least;
        builder->source = vertex;
    }
}

// A bound holds in both directions, and must outlast the switching of links.
static void open_links(ProwlGraph *graph) {
    const ProwlPlace *places = graph->sites.places.items;
    for (int32_t site = 0; site < graph->link_ends.count; site++)
        graph->link_ends.items[site].is_open =
            places[site].triangle != PROWL_NONE && places[site ^ 1].triangle != PROWL_NONE;
}

ProwlBuildOutcome prowl_landmark_builder_step(ProwlLandmarkBuilder *builder, ProwlGraph *graph,
                                              ProwlLandmarks *landmarks, int64_t *budget) {
    if (builder->searches == 0) {
        builder->source = first_source(graph);
        if (builder->source == PROWL_NONE) return PROWL_BUILD_TOO_LARGE;
        open_links(graph);
        landmarks->graph = graph;
        if (!prowl_array_resize(&landmarks->distances, prowl_graph_nodes(graph)) || !begin_search(builder, graph))
            return PROWL_BUILD_FAILED;
    }
    while (*budget > 0) {
        int64_t slice = *budget < SLICE ? *budget : (int64_t)SLICE;
        *budget -= slice;
        bool has_ended = PROWL_CORNER_ENGINE.advance(&builder->state, &slice);
        *budget += slice;
        if (builder->searches == 1 &&
            builder->state.steps > FREE_STEPS + STEPS_A_TRIANGLE * (int64_t)graph->mesh->triangles.count) {
            prowl_array_free(&landmarks->distances);
            return PROWL_BUILD_TOO_LARGE;
        }
        if (!has_ended) continue;
        if (builder->state.pool.failed) return PROWL_BUILD_FAILED;
        end_search(builder, graph, landmarks);
        *budget -= landmarks->distances.count / 16;
        builder->measured = builder->searches - 1;
        if (builder->measured == PROWL_LANDMARKS) return PROWL_BUILD_DONE;
        if (!begin_search(builder, graph)) return PROWL_BUILD_FAILED;
    }
    return PROWL_BUILD_GOES_ON;
}
