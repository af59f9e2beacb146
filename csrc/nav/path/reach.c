// Which pieces of a mesh an end can reach, by walking and by links.
#include "nav/path/search.h"

#include "nav/mesh/view.h"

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

static bool is_inside(ProwlBounds inner, ProwlBounds outer) {
    return inner.min.x > outer.min.x && inner.min.y > outer.min.y && inner.max.x < outer.max.x &&
           inner.max.y < outer.max.y;
}

// Whether a triangle's piece lies wholly inside what has been cut, and no link ends in it. The flood runs outward, so
// that it soon leaves a large piece.
static bool is_enclosed(ProwlFlood *flood, const ProwlGraph *graph, ProwlBounds cut, int32_t first) {
    const ProwlMesh *mesh = graph->mesh;
    ProwlVector origin = prowl_triangle_centre(mesh, first);
    if (!prowl_flood_begin(flood, mesh->triangles.count) || !prowl_heap_push(&flood->heap, 0, first)) return false;
    while (flood->heap.count > 0) {
        int32_t triangle = prowl_heap_pop(&flood->heap).item;
        if (!is_inside(prowl_triangle_bounds(mesh, triangle), cut) ||
            prowl_first_site(&graph->sites, triangle) != PROWL_NONE)
            return false;
        for (int side = 0; side < 3; side++) {
            ProwlEdge twin = mesh->triangles.items[triangle].twin[side];
            if (twin == PROWL_NONE || flood->marks.items[prowl_edge_triangle(twin)] == flood->stamp) continue;
            flood->marks.items[prowl_edge_triangle(twin)] = flood->stamp;
            double distance = prowl_distance_squared(origin, prowl_edge_start(mesh, twin));
            if (!prowl_heap_push(&flood->heap, -distance, prowl_edge_triangle(twin))) return false;
        }
    }
    return true;
}

enum { MOST_POCKETS = 32 };

typedef struct {
    const ProwlReach *reach;
    int32_t pockets[MOST_POCKETS]; // pieces that are known to be out of reach
    int count;
} Doubt;

static bool is_in_doubt(const void *context, const ProwlTriangle *triangle) {
    const Doubt *doubt = (const Doubt *)context;
    for (int i = 0; i < doubt->count; i++) {
        if (doubt->pockets[i] == triangle->piece) return false;
    }
    return !prowl_reach_holds(doubt->reach, triangle);
}

// The piece of the view without clearance that a triangle was cut from.
static int32_t source_piece(const ProwlView *view, int32_t triangle) {
    return view->map->source->triangles.items[view->map->origins.items[triangle].source].piece;
}

bool prowl_is_cut_off(ProwlZone *zone, const ProwlSearch *search, ProwlBounds cut, ProwlPoint goal, double distance) {
    const ProwlGraph *graph = &search->planner->graph;
    const ProwlView *view = search->planner->view;
    int32_t start = search->starts.places[0].triangle;
    if (search->starts.count > 1) return false;
    if (is_enclosed(&zone->flood, graph, cut, start)) return true;
    if (!is_inside(prowl_bounds_grown((ProwlBounds){prowl_ground(goal), prowl_ground(goal)}, distance), cut))
        return false;
    Doubt doubt = {&search->reach};
    ProwlPlace place;
    while (prowl_mesh_nearest(graph->mesh, goal, distance, is_in_doubt, &doubt, &place)) {
        bool is_island = zone->links.count == 0 && source_piece(view, place.triangle) != source_piece(view, start);
        if (doubt.count == MOST_POCKETS || !(is_island || is_enclosed(&zone->flood, graph, cut, place.triangle)))
            return false;
        doubt.pockets[doubt.count++] = graph->mesh->triangles.items[place.triangle].piece;
    }
    return true;
}
