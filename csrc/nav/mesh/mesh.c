// A mesh's memory, index and heights.
#include "nav/mesh/build.h"

bool prowl_mesh_copy(ProwlMesh *copy, const ProwlMesh *mesh, int32_t spare) {
    *copy = (ProwlMesh){.level = mesh->level,
                        .component_count = mesh->component_count,
                        .bounds = mesh->bounds,
                        .tolerance = mesh->tolerance,
                        .revision = mesh->revision};
    if (mesh->changes)
        copy->changes = (ProwlChange *)prowl_duplicate(mesh->changes, PROWL_REMEMBERED_CHANGES, sizeof *mesh->changes);
    copy->locator = (ProwlLocator *)prowl_allocate(1, sizeof *copy->locator);
    bool copied = copy->locator && prowl_locator_copy(copy->locator, mesh->locator, spare) &&
                  PROWL_COPY_WITH_ROOM(&copy->vertices, &mesh->vertices, spare) &&
                  PROWL_COPY_WITH_ROOM(&copy->vertex_edges, &mesh->vertex_edges, spare) &&
                  PROWL_COPY_WITH_ROOM(&copy->triangles, &mesh->triangles, spare) &&
                  (mesh->heights.count == 0 || PROWL_COPY_WITH_ROOM(&copy->heights, &mesh->heights, spare)) &&
                  (copy->changes || !mesh->changes);
    if (!copied) prowl_mesh_free(copy);
    return copied;
}

bool prowl_mesh_make_log(ProwlMesh *mesh) {
    if (!mesh->changes)
        mesh->changes = (ProwlChange *)prowl_allocate_zeroed(PROWL_REMEMBERED_CHANGES, sizeof *mesh->changes);
    return mesh->changes != NULL;
}

void prowl_mesh_free(ProwlMesh *mesh) {
    prowl_free(mesh->changes);
    mesh->changes = NULL;
    prowl_array_free(&mesh->vertices);
    prowl_array_free(&mesh->vertex_edges);
    prowl_array_free(&mesh->triangles);
    prowl_array_free(&mesh->heights);
    if (mesh->locator) prowl_locator_free(mesh->locator);
    prowl_free(mesh->locator);
    mesh->locator = NULL;
}

void prowl_mesh_destroy(ProwlMesh *mesh) {
    if (mesh) prowl_mesh_free(mesh);
    prowl_free(mesh);
}

size_t prowl_mesh_bytes(const ProwlMesh *mesh) {
    return prowl_array_bytes(&mesh->vertices) + prowl_array_bytes(&mesh->vertex_edges) +
           prowl_array_bytes(&mesh->triangles) + prowl_array_bytes(&mesh->heights) +
           (mesh->changes ? PROWL_REMEMBERED_CHANGES * sizeof *mesh->changes : 0) +
           (mesh->locator ? sizeof *mesh->locator + prowl_locator_bytes(mesh->locator) : 0);
}

void prowl_mesh_number_fan(ProwlMesh *mesh, ProwlEdge corner, int32_t vertex, ProwlVector place) {
    PROWL_ASSERT(vertex >= 0 && vertex < mesh->vertices.count);
    ProwlEdge first = corner;
    while (prowl_twin(mesh, first) != PROWL_NONE) {
        first = prowl_next_edge(prowl_twin(mesh, first));
        if (first == corner) break;
    }
    ProwlEdge edge = first;
    do {
        mesh->triangles.items[prowl_edge_triangle(edge)].vertex[prowl_edge_side(edge)] = vertex;
        edge = prowl_edge_around(mesh, edge);
    } while (edge != PROWL_NONE && edge != first);
    mesh->vertices.items[vertex] = place;
    mesh->vertex_edges.items[vertex] = first;
}

static double lowest(const double *at) { return prowl_min(at[0], prowl_min(at[1], at[2])); }
static double highest(const double *at) { return prowl_max(at[0], prowl_max(at[1], at[2])); }

double prowl_mesh_height(const ProwlMesh *mesh, int32_t triangle, ProwlVector place) {
    if (mesh->heights.count == 0) return mesh->level;
    const double *at = mesh->heights.items[triangle].at;
    if (at[0] == at[1] && at[0] == at[2]) return at[0];
    ProwlVector a = prowl_corner(mesh, triangle, 0), b = prowl_corner(mesh, triangle, 1);
    ProwlVector c = prowl_corner(mesh, triangle, 2);
    if (prowl_same_place(place, b)) return at[1];
    if (prowl_same_place(place, c)) return at[2];
    double rise = (at[1] - at[0]) * prowl_orient(a, place, c) + (at[2] - at[0]) * prowl_orient(a, b, place);
    // A sliver's plane is ill defined, and must not throw a point off its floor.
    return prowl_clamp(at[0] + rise / prowl_orient(a, b, c), lowest(at), highest(at));
}

ProwlEntry prowl_mesh_entry(const ProwlMesh *mesh, int32_t triangle) {
    const double *at = mesh->heights.count > 0 ? mesh->heights.items[triangle].at : NULL;
    return prowl_locator_entry(mesh->locator, triangle, prowl_triangle_bounds(mesh, triangle),
                               at ? lowest(at) : mesh->level, at ? highest(at) : mesh->level);
}

bool prowl_mesh_index(ProwlMesh *mesh, ProwlEntries *entries) {
    entries->count = 0;
    for (int32_t triangle = 0; triangle < mesh->triangles.count; triangle++) {
        if (prowl_triangle_is_live(mesh, triangle)) entries->items[entries->count++] = prowl_mesh_entry(mesh, triangle);
    }
    PROWL_ASSERT(entries->count <= entries->capacity);
    return prowl_locator_build(mesh->locator, entries, mesh->triangles.count);
}

static bool is_valid_edge(const ProwlMesh *mesh, ProwlEdge edge) {
    ProwlEdge twin = prowl_twin(mesh, edge), own = mesh->vertex_edges.items[prowl_edge_vertex(mesh, edge)];
    if (own == PROWL_NONE || prowl_edge_vertex(mesh, own) != prowl_edge_vertex(mesh, edge)) return false;
    if (twin == PROWL_NONE) return own == edge;
    const ProwlTriangle *triangles = mesh->triangles.items;
    return prowl_twin(mesh, twin) == edge &&
           prowl_edge_vertex(mesh, edge) == prowl_edge_vertex(mesh, prowl_next_edge(twin)) &&
           triangles[prowl_edge_triangle(twin)].component == triangles[prowl_edge_triangle(edge)].component;
}

bool prowl_triangle_is_valid(const ProwlMesh *mesh, int32_t triangle) {
    for (ProwlEdge edge = prowl_edge(triangle, 0); edge < prowl_edge(triangle, 3); edge++) {
        if (!is_valid_edge(mesh, edge)) return false;
    }
    int32_t component = mesh->triangles.items[triangle].component;
    return prowl_triangle_area(mesh, triangle) > 0 && component >= 0 && component < mesh->component_count;
}

bool prowl_mesh_is_valid(const ProwlMesh *mesh) {
    int32_t live = 0;
    for (int32_t triangle = 0; triangle < mesh->triangles.count; triangle++) {
        if (!prowl_triangle_is_live(mesh, triangle)) continue;
        if (!prowl_triangle_is_valid(mesh, triangle)) return false;
        live++;
    }
    return live == mesh->locator->item_count && prowl_locator_is_valid(mesh->locator) &&
           mesh->vertex_edges.count == mesh->vertices.count &&
           (mesh->heights.count == 0 || mesh->heights.count == mesh->triangles.count);
}

ProwlBounds prowl_mesh_indexed_bounds(const ProwlMesh *mesh) {
    PROWL_ASSERT(mesh->locator->item_count > 0);
    const ProwlLocatorNode *root = &mesh->locator->nodes.items[mesh->locator->root];
    ProwlVector origin = prowl_ground(mesh->locator->origin);
    ProwlBounds bounds = prowl_empty_bounds();
    for (int slot = 0; slot < root->count; slot++) {
        prowl_bounds_include(&bounds, prowl_add(origin, (ProwlVector){root->min[0][slot], root->min[1][slot]}));
        prowl_bounds_include(&bounds, prowl_add(origin, (ProwlVector){root->max[0][slot], root->max[1][slot]}));
    }
    return bounds;
}
