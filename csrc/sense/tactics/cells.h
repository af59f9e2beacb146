// A graph of points on the ground, flooded from a start. It holds nothing of the mesh, so it outlasts any change.
#ifndef PROWL_SENSE_TACTICS_CELLS_H
#define PROWL_SENSE_TACTICS_CELLS_H

#include "base/array.h"
#include "prowl/tactics.h"

typedef struct {
    ProwlPoint point;
    int32_t parent;                // on the cheapest way from the start, or -1; it is not saved
    int32_t first_edge, last_edge; // the last is one past the end
    bool is_narrow;                // in a doorway, or at the end of a link
} ProwlFloodCell;

typedef struct {
    int32_t to;
    float length; // in spacings
} ProwlFloodEdge;

// A zeroed graph is empty. The cells are in order of cost.
typedef struct {
    PROWL_ARRAY(ProwlFloodCell) cells;
    PROWL_ARRAY(ProwlFloodEdge) edges;
    bool is_whole; // no limit stopped the flood
} ProwlCellGraph;

typedef struct {
    ProwlPoint start;
    double spacing, most_cost;
    int32_t most_cells;
    bool finds_doorways;
    const ProwlPoint *goal;                          // the flood heads for it and ends there; may be NULL
    double (*rate)(void *context, ProwlPoint point); // at least 1; may be NULL
    void *context;
} ProwlCellFlood;

// Replaces the graph, which is empty after a failure. PROWL_UNREACHABLE if there is no ground near the start, or the
// goal was not reached.
ProwlStatus prowl_cell_graph_flood(ProwlCellGraph *graph, ProwlZone *zone, const ProwlWalker *walker,
                                   const ProwlCellFlood *flood);
void prowl_cell_graph_free(ProwlCellGraph *graph);

#endif
