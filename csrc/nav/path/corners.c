#include "nav/path/corners.h"

#include "nav/mesh/query.h"

// Rounding cannot tell the ways through two corners apart when they are nearer than this share of the mesh's extent.
// Such corners count as round, so that a path may arrive at them and leave in any direction.
static const double CROWDED = 2e-8;

// Counts the half turns that the fan passes, going left from its first wall.
static void classify(ProwlCorners *corners, const ProwlMesh *mesh, int32_t vertex) {
    ProwlEdge edge = mesh->vertex_edges.items[vertex];
    corners->kinds.items[vertex] = PROWL_NO_CORNER;
    if (edge == PROWL_NONE || prowl_twin(mesh, edge) != PROWL_NONE) return;

    ProwlVector centre = mesh->vertices.items[vertex];
    ProwlVector first = prowl_edge_end(mesh, edge);
    ProwlVector *ends = corners->walls.items[vertex].ends;
    ends[0] = first;
    ProwlCornerKind kind = PROWL_NO_CORNER;
    double nearest = prowl_distance_squared(centre, first);
    for (; edge != PROWL_NONE; edge = prowl_edge_around(mesh, edge)) {
        ends[1] = prowl_edge_start(mesh, prowl_previous_edge(edge));
        double side = prowl_orient(centre, first, ends[1]);
        if (kind == PROWL_NO_CORNER && side < 0) kind = PROWL_SHARP_CORNER;
        if (kind == PROWL_SHARP_CORNER && side >= 0) kind = PROWL_ROUND_CORNER;
        nearest = prowl_min(nearest, prowl_distance_squared(centre, ends[1]));
    }
    bool is_crowded = nearest < CROWDED * CROWDED * prowl_distance_squared(mesh->bounds.min, mesh->bounds.max);
    if (kind == PROWL_SHARP_CORNER && is_crowded) kind = PROWL_ROUND_CORNER;
    corners->kinds.items[vertex] = (uint8_t)kind;
}

typedef struct {
    ProwlCorners *corners;
    const ProwlMesh *mesh;
    ProwlBounds bounds; // of the vertices that may have changed
} CornerSearch;

static bool survey_triangle(void *context, int32_t triangle) {
    const CornerSearch *survey = (const CornerSearch *)context;
    const ProwlTriangle *found = &survey->mesh->triangles.items[triangle];
    for (int side = 0; side < 3; side++) {
        // Only from the ends of its fan, so that a large one is not walked over and over. Either end may be all that
        // a change touches.
        int32_t vertex = found->vertex[side];
        ProwlVector place = survey->mesh->vertices.items[vertex];
        if (!prowl_bounds_overlap(survey->bounds, (ProwlBounds){place, place})) continue;
        if (survey->mesh->vertex_edges.items[vertex] == prowl_edge(triangle, side) ||
            found->twin[(side + 2) % 3] == PROWL_NONE) {
            classify(survey->corners, survey->mesh, vertex);
        }
    }
    return true;
}

static bool provide(ProwlCorners *corners, const ProwlMesh *mesh) {
    return prowl_array_resize(&corners->walls, mesh->vertices.count) &&
           prowl_array_resize(&corners->kinds, mesh->vertices.count);
}

bool prowl_corners_survey(ProwlCorners *corners, const ProwlMesh *mesh, int32_t first, int32_t count) {
    if (!provide(corners, mesh)) return false;
    for (int32_t vertex = first; vertex < mesh->vertices.count && vertex - first < count; vertex++)
        classify(corners, mesh, vertex);
    return true;
}

bool prowl_corners_update(ProwlCorners *corners, const ProwlMesh *mesh, ProwlBounds bounds) {
    int32_t known = corners->kinds.count;
    if (!provide(corners, mesh)) return false;
    while (known < corners->kinds.count) corners->kinds.items[known++] = PROWL_NO_CORNER;
    CornerSearch survey = {corners, mesh,
                           prowl_bounds_grown(bounds, CROWDED * prowl_distance(mesh->bounds.min, mesh->bounds.max))};
    if (bounds.min.x <= bounds.max.x) prowl_mesh_visit(mesh, bounds, survey_triangle, &survey);
    return true;
}

size_t prowl_corners_bytes(const ProwlCorners *corners) {
    return prowl_array_bytes(&corners->kinds) + prowl_array_bytes(&corners->walls);
}

void prowl_corners_free(ProwlCorners *corners) {
    prowl_array_free(&corners->kinds);
    prowl_array_free(&corners->walls);
}
