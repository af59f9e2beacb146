// The three best-first searches. Each can stop after any node and go on later, and all work in one state.
#ifndef PROWL_PATH_ENGINE_H
#define PROWL_PATH_ENGINE_H

#include "nav/path/funnel.h"
#include "nav/path/landmarks.h"
#include "nav/path/node_pool.h"

// Where a route passes from ground of one cost to another.
typedef struct {
    int32_t entry; // its edge, as a position in the corridor
    int32_t stop;  // its position in the route
    ProwlStop at;
} ProwlJoint;

// A zeroed state is ready. When memory runs out, `pool.failed` is set and the search ends.
typedef struct {
    ProwlCostModel model;
    ProwlLandmarkBound bound;
    ProwlPlace start, goal;
    double best;       // the cost to beat
    int32_t best_node; // the last on the way that set it, or PROWL_NONE
    ProwlNodePool pool;
    ProwlGraphReader reader;
    PROWL_ARRAY(ProwlVector) sources; // where the corner engine was seeded; parent p is source -1 - p
    ProwlFunnel funnel;
    ProwlIndices chain;
    ProwlIndices corridor;
    PROWL_ARRAY(ProwlJoint) joints;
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
// A* over points spaced along edges, then refraction: approximate, and aware of everything.
extern const ProwlEngine PROWL_SAMPLE_ENGINE;

// Empties the pool for an engine. False when memory runs out.
bool prowl_state_reset(ProwlSearchState *state, const ProwlEngine *engine, double ceiling);
// Fills `chain` with the nodes from the start to `best_node`. False when memory runs out.
bool prowl_state_chain(ProwlSearchState *state);
size_t prowl_state_bytes(const ProwlSearchState *state);
void prowl_state_free(ProwlSearchState *state);

static inline void prowl_state_offer(ProwlSearchState *state, int32_t node, double cost) {
    if (cost >= state->best) return;
    state->best = cost;
    state->best_node = node;
}

// A node's `detail` in the engines that know links, when it is a site that was reached across its link.
enum { PROWL_BY_LINK = -2 };

// The sample engine's nodes, for fields: sites first, as in the graph.
enum { PROWL_SAMPLES_AN_EDGE = 5 };
// The first of the nodes along an edge that is no wall.
int32_t prowl_first_sample(const ProwlGraph *graph, ProwlEdge edge);
ProwlVector prowl_sample_place(const ProwlSearchState *state, int32_t node);

#endif
