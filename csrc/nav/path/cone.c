#include "nav/path/cone.h"

double prowl_side_of_ray(const ProwlViewpoint *eye, int32_t ray, ProwlVector place) {
    double side = prowl_orient(eye->at, prowl_ray_point(eye, ray), place);
    return (ray & PROWL_RAY_REVERSED) ? -side : side;
}

bool prowl_cone_sees(const ProwlViewpoint *eye, ProwlCone cone, ProwlVector place, bool has_rays) {
    if (cone.right == PROWL_WHOLE_EDGE) return true;
    double right = prowl_side_of_ray(eye, cone.right, place), left = prowl_side_of_ray(eye, cone.left, place);
    return (right > 0 || (right == 0 && (has_rays || !(cone.right & PROWL_RAY_BLIND)))) &&
           (left < 0 || (left == 0 && (has_rays || !(cone.left & PROWL_RAY_BLIND))));
}

bool prowl_cones_all_round(const ProwlViewpoint *eye, ProwlIncidence around, ProwlCones *cones) {
    int count = around.vertex != PROWL_NONE ? 1 : around.on_edge ? 2 : 3;
    for (cones->count = 0; around.edge != PROWL_NONE; prowl_incidence_advance(&around, eye->mesh)) {
        ProwlEdge edge = around.edge;
        for (int i = 0; i < count; i++) {
            edge = prowl_next_edge(edge);
            if (!prowl_array_push(cones, prowl_cone_through(eye, edge))) return false;
        }
    }
    return true;
}

// The fan is walked from the wedge's own wall, until a triangle holds the far side. If that side lies along the wall,
// the cone would have no width, so it is the whole of the first triangle.
bool prowl_cones_in_wedge(const ProwlViewpoint *eye, int32_t vertex, int wedge, int32_t near_side, int32_t far_side,
                          ProwlCones *cones) {
    const ProwlMesh *mesh = eye->mesh;
    ProwlEdge edge = mesh->vertex_edges.items[vertex];
    if (wedge == 1) edge = prowl_next_edge(prowl_wall_before(mesh, edge));
    bool is_shut = prowl_side_of_ray(eye, far_side, eye->corners->walls.items[vertex].ends[wedge]) == 0;
    double sign = 1 - 2 * wedge;
    for (cones->count = 0; edge != PROWL_NONE;) {
        ProwlCone cone = prowl_cone_through(eye, prowl_next_edge(edge));
        int32_t *near_ray = wedge == 0 ? &cone.right : &cone.left, *far_ray = wedge == 0 ? &cone.left : &cone.right;
        ProwlVector far_end = mesh->vertices.items[*far_ray >> 2];
        edge = wedge == 0 ? prowl_edge_around(mesh, edge) : prowl_twin(mesh, edge);
        if (wedge == 1 && edge != PROWL_NONE) edge = prowl_next_edge(edge);
        if (cones->count == 0 && near_side != PROWL_NONE) {
            if (sign * prowl_side_of_ray(eye, near_side, far_end) <= 0) continue;
            *near_ray = near_side;
        }
        double beyond = is_shut ? 0 : sign * prowl_side_of_ray(eye, far_side, far_end);
        if (beyond > 0) *far_ray = far_side;
        if (!prowl_array_push(cones, cone)) return false;
        if (beyond >= 0) break;
    }
    return true;
}
