// The three best-first searches. Each can stop after any node and go on later, and all work in one scratch.
#ifndef PROWL_PATH_ENGINE_H
#define PROWL_PATH_ENGINE_H

#include "nav/path/frontier.h"
#include "nav/path/funnel.h"
#include "nav/path/terms.h"

// Where a route passes from ground of one cost to another.
typedef struct {
    int32_t entry; // its edge, as a position in the corridor
    int32_t stop;  // its position in the route
    ProwlStop at;
} ProwlJoint;

// A zeroed scratch is ready. When memory runs out, `frontier.failed` is set and the search ends.
typedef struct {
    ProwlTerms terms;
    ProwlPlace start, goal;
    double best;       // the cost to beat
    int32_t best_node; // the last on the way that set it, or PROWL_NONE
    ProwlFrontier frontier;
    ProwlLook look;
    ProwlFunnel funnel;
    ProwlIndices chain;
    ProwlIndices corridor;
    PROWL_ARRAY(ProwlJoint) joints;
} ProwlScratch;

typedef struct {
    int64_t (*count_nodes)(const ProwlGraph *graph);
    void (*mark_goal)(ProwlScratch *scratch);
    // Opens what a source reaches directly. Those nodes get `parent`, which is negative.
    void (*seed)(ProwlScratch *scratch, ProwlPlace source, int32_t parent);
    // Closes nodes, each for one of `budget`. True once nothing open can beat `best`.
    bool (*advance)(ProwlScratch *scratch, int64_t *budget);
    // Makes the route through `best_node`. False when memory runs out.
    bool (*trace)(ProwlScratch *scratch, ProwlRoute *route);
} ProwlEngine;

// A* over corners: exact, and blind to the cost of ground. It leaves the straight way to its caller.
extern const ProwlEngine PROWL_CORNER_ENGINE;
// A* over triangles, then the funnel: blind to costs and links.
extern const ProwlEngine PROWL_TRIANGLE_ENGINE;
// A* over points spaced along edges, then refraction: approximate, and aware of everything.
extern const ProwlEngine PROWL_SAMPLE_ENGINE;

// Empties the frontier for an engine. False when memory runs out.
bool prowl_scratch_reset(ProwlScratch *scratch, const ProwlEngine *engine, double ceiling);
// Fills `chain` with the nodes from the start to `best_node`. False when memory runs out.
bool prowl_scratch_chain(ProwlScratch *scratch);
size_t prowl_scratch_bytes(const ProwlScratch *scratch);
void prowl_scratch_free(ProwlScratch *scratch);

static inline void prowl_scratch_offer(ProwlScratch *scratch, int32_t node, double cost) {
    if (cost >= scratch->best) return;
    scratch->best = cost;
    scratch->best_node = node;
}

// A node's `detail` in the engines that know links, when it is a post that was reached across its link.
enum { PROWL_BY_LINK = -2 };

// Opens the other end of a post's link, if it may be crossed.
void prowl_scratch_cross(ProwlScratch *scratch, int32_t post);

// The sample engine's nodes, for fields: posts first, as in the graph.
enum { PROWL_SAMPLES_AN_EDGE = 5 };
// The first of the nodes along an edge that is no wall.
int32_t prowl_first_sample(const ProwlGraph *graph, ProwlEdge edge);
ProwlVector prowl_sample_place(const ProwlScratch *scratch, int32_t node);

#endif
