// Which pieces of a mesh an end can reach, by walking and by links.
#include "nav/path/search.h"

#include <stdlib.h>

static int32_t first_link_from(const ProwlPlanner *planner, int32_t piece) {
    int32_t low = 0;
    for (int32_t high = planner->piece_links.count; low < high;) {
        int32_t middle = low + (high - low) / 2;
        if (planner->piece_links.items[middle].from_piece < piece) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return low;
}

static int by_number(const void *first, const void *second) {
    return *(const int32_t *)first - *(const int32_t *)second;
}

bool prowl_reach_from(ProwlReach *reach, const ProwlPlanner *planner, const ProwlCostModel *model,
                      const ProwlEnd *start) {
    ProwlIndices *pieces = &reach->pieces;
    if (!prowl_array_reserve(pieces, start->count + planner->piece_links.count)) return false;
    if (!prowl_array_resize(&reach->taken, planner->piece_links.count)) return false;
    for (int32_t link = 0; link < planner->piece_links.count; link++) reach->taken.items[link] = false;
    for (pieces->count = 0; pieces->count < start->count; pieces->count++) {
        pieces->items[pieces->count] =
            planner->graph.mesh->triangles.items[start->places[pieces->count].triangle].piece;
    }
    for (int32_t i = 0; i < pieces->count; i++) {
        for (int32_t link = first_link_from(planner, pieces->items[i]); link < planner->piece_links.count; link++) {
            ProwlPieceLink found = planner->piece_links.items[link];
            if (found.from_piece != pieces->items[i] || reach->taken.items[link]) break;
            reach->taken.items[link] = true;
            if (!isinf(prowl_crossing_cost(model, found.site))) {
                pieces->items[pieces->count++] = found.to_piece;
            }
        }
    }
    if (pieces->count > 1) qsort(pieces->items, (size_t)pieces->count, sizeof(int32_t), by_number);
    return true;
}

bool prowl_reach_holds(const void *reach, const ProwlTriangle *triangle) {
    const ProwlIndices *pieces = &((const ProwlReach *)reach)->pieces;
    if (pieces->count == 1) return pieces->items[0] == triangle->piece;
    return bsearch(&triangle->piece, pieces->items, (size_t)pieces->count, sizeof(int32_t), by_number) != NULL;
}
