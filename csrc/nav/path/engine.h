// The two best-first searches. Each can stop and go on later, and both work in one state.
#ifndef PROWL_NAV_PATH_ENGINE_H
#define PROWL_NAV_PATH_ENGINE_H

#include "nav/path/borders.h"
#include "nav/path/funnel.h"
#include "nav/path/landmarks.h"
#include "nav/path/node_pool.h"
#include "nav/path/refraction.h"
#include "nav/path/tangents.h"

// A cone takes a step for each triangle that it enters, and a unit of work is this many.
enum { PROWL_STEPS_A_UNIT = 4 };

// A node as it was when cones left it, or a source.
typedef struct {
    ProwlViewpoint eye; // the first of its aims is where its parent lies
    double cost, rate;  // of the way to it, and of the ground that its cones cross
    int32_t node;
    int slack_wedge;  // PROWL_NONE, unless its cones are wider than the ways that leave tautly through this wedge
    bool needs_cheap; // no way on from it wins, unless by cheap ground that is still to come
} ProwlRoot;

typedef struct {
    ProwlCone cone;
    int32_t root;
} ProwlRootedCone;

// A zeroed state is ready. When memory runs out, `pool.failed` is set and the search ends.
typedef struct {
    ProwlCostModel model;
    double rates[PROWL_MAX_KINDS]; // the model's
    ProwlCheapPatches patches;     // likewise
    ProwlShortcuts shortcuts;      // likewise
    ProwlLandmarkBound bound;
    ProwlPlace start, goal;
    double best;       // the cost to beat
    int32_t best_node; // the last on the way that set it, or PROWL_NONE
    bool is_tied;      // another way costs as much, to within rounding; a node's flag says the same of it
    ProwlNodePool pool;
    PROWL_ARRAY(ProwlVector) sources; // where it was seeded; parent p is source -1 - p

    // In the corner engine's queues an item is a node, or the complement of a cone's number.
    PROWL_ARRAY(ProwlRoot) roots;
    PROWL_ARRAY(ProwlRootedCone) cones;
    ProwlCones first_cones;
    ProwlHeap due;              // in no order: what is estimated at no more than `level`
    double least, level, floor; // that band runs from the first to the second; `floor` is the least estimate of all
    int32_t goal_triangles[2], goal_vertex; // that hold the goal; PROWL_NONE for each that is lacking
    int64_t steps;                          // of all its searches, with its other work counted likewise

    // So much of any way, before a goal in dear ground, costs at least that ground's rate, which is this much over 1.
    double approach, goal_rate, surcharge;
    bool needs_cheap; // no way that keeps off cheap ground beats `best`
    // Unless this is empty, the shortest way to the goal from each of its stops, of which the goal is the first.
    ProwlRoute tail;
    PROWL_ARRAY(ProwlHeapEntry) tail_nodes; // the others, each with that cost
    ProwlTangents *tangents;                // NULL while all goes by cones; else the nodes that see the goal are marked
    ProwlTangentReader reader;

    ProwlFunnel funnel;
    ProwlIndices chain;
    ProwlBorders borders;
    ProwlRefraction bent;
} ProwlSearchState;

typedef struct {
    int64_t (*count_nodes)(const ProwlSearchState *state);
    void (*mark_goal)(ProwlSearchState *state);
    // Opens what a source reaches directly. Those nodes get `parent`, which is negative.
    void (*seed)(ProwlSearchState *state, ProwlPlace source, int32_t parent);
    // Closes nodes, and takes the work from `budget`. True once nothing open can beat `best`.
    bool (*advance)(ProwlSearchState *state, int64_t *budget);
    // Makes the route through `best_node`. False when memory runs out.
    bool (*trace)(ProwlSearchState *state, ProwlRoute *route);
} ProwlEngine;

// A* over corners. It is exact, unless its model is weighted; then its caller must lay out the lattice in
// `borders`, and bend its route. It leaves the straight way to its caller. Its route does not depend on landmarks or on
// what is cached, but its work does.
extern const ProwlEngine PROWL_CORNER_ENGINE;
// A* over triangles, then the funnel: blind to costs and links.
extern const ProwlEngine PROWL_TRIANGLE_ENGINE;

// Empties the pool for an engine. False when memory runs out.
bool prowl_state_reset(ProwlSearchState *state, const ProwlEngine *engine, double ceiling);
// Moves a search that is under way to a copy of its graph.
void prowl_state_move(ProwlSearchState *state, const ProwlGraph *graph);
// Fills `chain` with the nodes from the start to `best_node`. False when memory runs out.
bool prowl_state_chain(ProwlSearchState *state);
size_t prowl_state_bytes(const ProwlSearchState *state);
void prowl_state_free(ProwlSearchState *state);

// A node's `detail` when it is a site that was reached across its link, and a vertex that may be left in any direction.
enum { PROWL_BY_LINK = -2, PROWL_ANY_WEDGE = -1 };

// The corner engine's routes must not depend on the order in which nodes are closed, which follows from landmarks and
// from how the mesh is numbered. So every node that could tie with the best route is closed, a node that improves is
// opened again, and a tie goes to the parent with the lower coordinates.
static inline double prowl_state_ceiling(const ProwlSearchState *state) { return state->best * (1 + 0x1p-40); }

// Two costs may differ by rounding alone if the greater times this is no greater than the other.
#define PROWL_TIE_SHARE (1 - 0x1p-42)

// Of a node, or of a source.
static inline ProwlVector prowl_state_place(const ProwlSearchState *state, int32_t node) {
    const ProwlGraph *graph = state->model.graph;
    if (node < 0) return state->sources.items[-1 - node];
    if (node < prowl_graph_nodes(graph)) return prowl_node_place(graph, node);
    return state->borders.points.items[node - prowl_first_border_point(graph)].at;
}

ProwlStop prowl_state_stop(const ProwlSearchState *state, int32_t node);
// Whether `parent` wins over `rival` as the way to something that either reaches at `cost`.
bool prowl_wins_tie(const ProwlSearchState *state, int32_t parent, int32_t rival, double cost);
// Offers a way to the goal whose last node is `node`.
void prowl_state_finish_at(ProwlSearchState *state, int32_t node, double cost);

// Lets the corner engine use cached tangents from now on, and leaves what the goal sees in the reader's expansion.
// False when memory runs out.
bool prowl_use_tangents(ProwlSearchState *state, ProwlTangents *tangents);
// Looks round the goal of a weighted search, before it is seeded. `areas` holds the bounds of each kind of ground.
void prowl_tighten_estimates(ProwlSearchState *state, const ProwlKindPatches *patches, const ProwlBounds *areas);

#endif
