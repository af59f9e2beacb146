// Borders are the edges where ground of one cost meets ground of another. A cheapest path is straight but for its turns
// at corners and on borders, so a weighted search has nodes at the ends of each border and at points along it.
#ifndef PROWL_NAV_PATH_BORDERS_H
#define PROWL_NAV_PATH_BORDERS_H

#include "nav/path/cone.h"
#include "nav/path/cost_model.h"
#include "nav/path/node_pool.h"

typedef struct {
    ProwlVector at; // in the triangle of `edge`
    ProwlEdge edge; // of the two twins, the one that starts at the lower coordinates
} ProwlBorderPoint;

// A border that a cone met.
typedef struct {
    ProwlEdge edge;       // as its points have it
    int32_t first, count; // of its points' nodes, in order along it
    ProwlCone cone;       // the part that is seen
} ProwlSeenBorder;

// Points are made when a search first meets their border. In its pool the graph's nodes come first, then a record of
// each triangle's points, and then the points.
typedef struct {
    // Points lie on the lines of a square lattice, so that those on the two sides of a strip face each other.
    ProwlVector origin;
    double spacing;
    double reach; // from the origin, beyond which none are needed
    int fewest;   // on a border, which gets a finer lattice if need be
    // The lattice is finer near a goal in dear ground, where a crossing in the wrong place costs most.
    bool has_dear_goal;
    PROWL_ARRAY(ProwlBorderPoint) points;
    PROWL_ARRAY(ProwlSeenBorder) seen;
} ProwlBorders;

static inline int32_t prowl_first_border_point(const ProwlGraph *graph) {
    return prowl_graph_nodes(graph) + graph->mesh->triangles.count;
}

static inline bool prowl_is_border(const ProwlCostModel *model, ProwlEdge edge) {
    ProwlEdge twin = prowl_twin(model->graph->mesh, edge);
    return twin != PROWL_NONE &&
           prowl_ground_rate(model, prowl_edge_triangle(edge)) != prowl_ground_rate(model, prowl_edge_triangle(twin));
}

static inline double prowl_gap_to_edge(const ProwlMesh *mesh, ProwlEdge edge, ProwlVector place) {
    return prowl_distance(prowl_nearest_on(prowl_edge_start(mesh, edge), prowl_edge_end(mesh, edge), place), place);
}

// A border's nodes in order, from its start at 0 to its end at `count` + 1.
static inline int32_t prowl_border_node(const ProwlGraph *graph, const ProwlSeenBorder *border, int32_t i) {
    if (i > 0 && i <= border->count) return border->first + i - 1;
    ProwlEdge leaving = i == 0 ? border->edge : prowl_next_edge(border->edge);
    return graph->sites.places.count + prowl_edge_vertex(graph->mesh, leaving);
}

// These add to `seen`. When memory runs out the pool has failed. The first adds the border at which a cone stopped.
void prowl_see_border(ProwlBorders *borders, const ProwlCostModel *model, ProwlNodePool *pool, ProwlCone cone);
// Adds those that a place lies on, and so has no cone through, beside ground that costs `rate`.
void prowl_see_borders_underfoot(ProwlBorders *borders, const ProwlCostModel *model, ProwlNodePool *pool,
                                 ProwlIncidence around, double rate);

#endif
