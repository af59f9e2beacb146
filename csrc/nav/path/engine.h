// The three best-first searches. Each can stop after any node and go on later, and all work in one state.
#ifndef PROWL_PATH_ENGINE_H
#define PROWL_PATH_ENGINE_H

#include "nav/path/borders.h"
#include "nav/path/funnel.h"
#include "nav/path/landmarks.h"
#include "nav/path/node_pool.h"

// A zeroed state is ready. When memory runs out, `pool.failed` is set and the search ends.
typedef struct {
    ProwlCostModel model;
    double rates[PROWL_MAX_KINDS]; // the model's
    ProwlLandmarkBound bound;
    ProwlPlace start, goal;
    double best;       // the cost to beat
    int32_t best_node; // the last on the way that set it, or PROWL_NONE
    // The corner engine looks only as far as routes need that cost up to `horizon`. If that has cut anything short and
    // it finds none, it begins again with more.
    double horizon;
    bool is_cut_short;
    bool
        is_narrow; // the horizon is hardly more than the straight way, so it looks along that alone, and caches nothing
    ProwlNodePool pool;
    ProwlGraphReader reader;
    PROWL_ARRAY(ProwlVector) sources; // where it was seeded; parent p is source -1 - p
    ProwlFunnel funnel;
    ProwlIndices chain;
    ProwlBorders borders;
    ProwlRoute spare;
} ProwlSearchState;

typedef struct {
    int64_t (*count_nodes)(const ProwlGraph *graph);
    void (*mark_goal)(ProwlSearchState *state);
    // Opens what a source reaches directly. Those nodes get `parent`, which is negative.
    void (*seed)(ProwlSearchState *state, ProwlPlace source, int32_t parent);
    // Closes nodes, and takes the work from `budget`. True once nothing open can beat `best`.
    bool (*advance)(ProwlSearchState *state, int64_t *budget);
    // Makes the route through `best_node`. False when memory runs out.
    bool (*trace)(ProwlSearchState *state, ProwlRoute *route);
} ProwlEngine;

// A* over corners: exact, and blind to the cost of ground. It leaves the straight way to its caller. Its route does not
// depend on landmarks or on what is cached, but its work does.
extern const ProwlEngine PROWL_CORNER_ENGINE;
// A* over triangles, then the funnel: blind to costs and links.
extern const ProwlEngine PROWL_TRIANGLE_ENGINE;
// A* over corners and points on borders, then refraction: approximate, and aware of everything. It too leaves the
// straight way to its caller, who must also lay out the lattice in `borders`.
extern const ProwlEngine PROWL_WEIGHTED_ENGINE;

// Empties the pool for an engine. False when memory runs out.
bool prowl_state_reset(ProwlSearchState *state, const ProwlEngine *engine, double ceiling);
// Fills `chain` with the nodes from the start to `best_node`. False when memory runs out.
bool prowl_state_chain(ProwlSearchState *state);
size_t prowl_state_bytes(const ProwlSearchState *state);
void prowl_state_free(ProwlSearchState *state);

// A node's `detail` when it is a site that was reached across its link.
enum { PROWL_BY_LINK = -2 };

// The corner engines' routes must not depend on the order in which nodes are closed, which follows from landmarks and
// from how the mesh is numbered. So every node that could tie with the best route is closed, a node that improves is
// opened again, and a tie goes to the parent with the lower coordinates.
static inline double prowl_state_ceiling(const ProwlSearchState *state) { return state->best * (1 + 0x1p-40); }

// Of a node, or of a source.
static inline ProwlVector prowl_state_place(const ProwlSearchState *state, int32_t node) {
    const ProwlGraph *graph = state->model.graph;
    if (node < 0) return state->sources.items[-1 - node];
    if (node < prowl_graph_nodes(graph)) return prowl_node_place(graph, node);
    return state->borders.points.items[node - prowl_first_border_point(graph)].at;
}

static inline ProwlStop prowl_stop_at_node(const ProwlGraph *graph, int32_t node) {
    int32_t vertex = prowl_node_vertex(graph, node);
    return vertex < 0 ? prowl_stop_at(graph->sites.places.items[node]) : prowl_stop_at_vertex(graph->mesh, vertex);
}

// Whether `parent` wins over `rival` as the way to something that either reaches at `cost`.
bool prowl_wins_tie(const ProwlSearchState *state, int32_t parent, int32_t rival, double cost);

// Gives the node if this arrival is now its best; else NULL.
static inline ProwlSearchNode *prowl_state_improve(ProwlSearchState *state, int32_t node, ProwlSearchNode arrival) {
    ProwlSearchNode *reached = prowl_node_pool_node(&state->pool, node);
    if (arrival.cost > reached->cost) return NULL;
    if (arrival.cost == reached->cost && !prowl_wins_tie(state, arrival.parent, reached->parent, arrival.cost))
        return NULL;
    reached->cost = arrival.cost;
    reached->parent = arrival.parent;
    reached->detail = arrival.detail;
    reached->limit = arrival.limit;
    reached->closed = false;
    return reached;
}

// Offers a way to the goal whose last node is `node`.
void prowl_state_finish_at(ProwlSearchState *state, int32_t node, double cost);
// Each is false when memory runs out.
bool prowl_state_add_source(ProwlSearchState *state, ProwlPlace source, int32_t parent);
bool prowl_state_trace(ProwlSearchState *state, ProwlStop (*stop_at)(const ProwlSearchState *state, int32_t node),
                       ProwlRoute *route);

// For fields: expands from a place over the ground that costs `rate`, and lists the borders that it sees.
void prowl_look_at_cost(ProwlSearchState *state, const ProwlSites *sites, ProwlPlace eye, double rate);

#endif
