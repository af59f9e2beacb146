// Rounding a mesh for a smaller file, without changing which triangles it has or how they are joined.
#include "nav/save/saved.h"

enum { EXACT = PROWL_MAX_DECIMALS + 1 };

static ProwlVector round_place(ProwlVector place, int decimals) {
    if (decimals == EXACT) return place;
    return (ProwlVector){prowl_round_decimals(place.x, decimals), prowl_round_decimals(place.y, decimals)};
}

// Gives one more decimal to those of a spoilt triangle's vertices that have fewest, and has their fans looked at again.
// It ends once they are exact.
static bool refine(ProwlRounding *rounding, uint8_t *decimals, int32_t triangle, ProwlIndices *doubtful) {
    const ProwlMesh *mesh = rounding->mesh;
    const int32_t *vertices = mesh->triangles.items[triangle].vertex;
    ProwlVector *places = rounding->places;
    double tolerance = prowl_sliver_tolerance(prowl_bounds_grown(mesh->bounds, 1));
    if (!prowl_is_sliver(places[vertices[0]], places[vertices[1]], places[vertices[2]], tolerance)) return true;
    int fewest = EXACT;
    for (int i = 0; i < 3; i++) fewest = decimals[vertices[i]] < fewest ? decimals[vertices[i]] : fewest;
    for (int i = 0; i < 3 && fewest < EXACT; i++) {
        int32_t vertex = vertices[i];
        if (decimals[vertex] > fewest) continue;
        places[vertex] = round_place(mesh->vertices.items[vertex], ++decimals[vertex]);
        ProwlEdge first = mesh->vertex_edges.items[vertex], edge = first;
        do {
            if (!prowl_array_push(doubtful, prowl_edge_triangle(edge))) return false;
            edge = prowl_edge_around(mesh, edge);
        } while (edge != PROWL_NONE && edge != first);
    }
    return true;
}

bool prowl_round_mesh(ProwlRounding *rounding, const ProwlMesh *mesh, int decimals) {
    size_t count = (size_t)mesh->vertices.count;
    *rounding = (ProwlRounding){mesh, decimals,
                                (ProwlVector *)prowl_duplicate(mesh->vertices.items, count, sizeof(ProwlVector))};
    if (!rounding->places || decimals < 0) return rounding->places != NULL;
    uint8_t *kept = (uint8_t *)prowl_allocate_zeroed(count, 1);
    ProwlIndices doubtful = {0};
    bool enough = kept != NULL;
    for (size_t vertex = 0; enough && vertex < count; vertex++) {
        kept[vertex] = (uint8_t)decimals;
        rounding->places[vertex] = round_place(rounding->places[vertex], decimals);
    }
    for (int32_t triangle = 0; enough && triangle < mesh->triangles.count; triangle++) {
        if (prowl_triangle_is_live(mesh, triangle)) enough = refine(rounding, kept, triangle, &doubtful);
        while (enough && doubtful.count > 0)
            enough = refine(rounding, kept, doubtful.items[--doubtful.count], &doubtful);
    }
    prowl_free(kept);
    prowl_array_free(&doubtful);
    return enough;
}

ProwlPoint prowl_rounded_corner(const ProwlRounding *rounding, ProwlEdge edge) {
    double height = prowl_edge_point(rounding->mesh, edge).height;
    if (rounding->decimals >= 0) height = prowl_round_decimals(height, rounding->decimals);
    return prowl_lift(rounding->places[prowl_edge_vertex(rounding->mesh, edge)], height);
}
