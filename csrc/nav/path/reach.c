// Which components of a mesh an end can reach, by walking and by links.
#include "nav/path/search.h"

#include "nav/mesh/view.h"

#include <stdlib.h>

static int32_t first_link_from(const ProwlPlanner *planner, int32_t component) {
    int32_t low = 0;
    for (int32_t high = planner->component_links.count; low < high;) {
        int32_t middle = low + (high - low) / 2;
        if (planner->component_links.items[middle].from_component < component) {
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
    ProwlIndices *components = &reach->components;
    if (!prowl_array_reserve(components, start->count + planner->component_links.count)) return false;
    if (!prowl_array_resize(&reach->taken, planner->component_links.count)) return false;
    for (int32_t link = 0; link < planner->component_links.count; link++) reach->taken.items[link] = false;
    for (components->count = 0; components->count < start->count; components->count++) {
        components->items[components->count] =
            planner->graph.mesh->triangles.items[start->places[components->count].triangle].component;
    }
    for (int32_t i = 0; i < components->count; i++) {
        for (int32_t link = first_link_from(planner, components->items[i]); link < planner->component_links.count;
             link++) {
            ProwlComponentLink found = planner->component_links.items[link];
            if (found.from_component != components->items[i] || reach->taken.items[link]) break;
            reach->taken.items[link] = true;
            if (!isinf(prowl_crossing_cost(model, found.site))) {
                components->items[components->count++] = found.to_component;
            }
        }
    }
    if (components->count > 1) qsort(components->items, (size_t)components->count, sizeof(int32_t), by_number);
    return true;
}

bool prowl_reach_holds(const void *reach, const ProwlTriangle *triangle) {
    const ProwlIndices *components = &((const ProwlReach *)reach)->components;
    if (components->count == 1) return components->items[0] == triangle->component;
    return bsearch(&triangle->component, components->items, (size_t)components->count, sizeof(int32_t), by_number) !=
           NULL;
}

static bool is_inside(ProwlBounds inner, ProwlBounds outer) {
    return inner.min.x > outer.min.x && inner.min.y > outer.min.y && inner.max.x < outer.max.x &&
           inner.max.y < outer.max.y;
}

// Whether a triangle's component lies wholly inside what has been cut, and no link ends in it. The flood runs outward,
// so that it soon leaves a large component.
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
    int32_t pockets[MOST_POCKETS]; // components that are known to be out of reach
    int count;
} PocketTest;

static bool is_in_doubt(const void *context, const ProwlTriangle *triangle) {
    const PocketTest *test = (const PocketTest *)context;
    for (int i = 0; i < test->count; i++) {
        if (test->pockets[i] == triangle->component) return false;
    }
    return !prowl_reach_holds(test->reach, triangle);
}

// The component of the view without clearance that a triangle was cut from.
static int32_t source_component(const ProwlView *view, int32_t triangle) {
    return view->map->source->triangles.items[view->map->origins.items[triangle].source].component;
}

bool prowl_is_cut_off(ProwlZone *zone, const ProwlSearch *search, ProwlBounds cut, ProwlPoint goal, double distance) {
    const ProwlGraph *graph = &search->planner->graph;
    const ProwlView *view = search->planner->view;
    int32_t start = search->starts.places[0].triangle;
    if (search->starts.count > 1) return false;
    if (is_enclosed(&zone->flood, graph, cut, start)) return true;
    if (!is_inside(prowl_bounds_grown((ProwlBounds){prowl_ground(goal), prowl_ground(goal)}, distance), cut))
        return false;
    PocketTest test = {&search->reach};
    ProwlPlace place;
    while (prowl_mesh_nearest(graph->mesh, goal, distance, is_in_doubt, &test, &place)) {
        bool is_island =
            zone->links.count == 0 && source_component(view, place.triangle) != source_component(view, start);
        if (test.count == MOST_POCKETS || !(is_island || is_enclosed(&zone->flood, graph, cut, place.triangle)))
            return false;
        test.pockets[test.count++] = graph->mesh->triangles.items[place.triangle].component;
    }
    return true;
}
