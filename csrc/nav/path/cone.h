// Cones of sight. A cone spreads from triangle to triangle, so sight follows the surface, and stacked floors need
// nothing extra. A ray ends at the first corner that it touches, so a path that grazes a corner has a turn of no angle
// there.
#ifndef PROWL_NAV_PATH_CONE_H
#define PROWL_NAV_PATH_CONE_H

#include "nav/path/corners.h"
#include "nav/path/incidence.h"

// A side of a cone is a ray: four times the vertex that it passes through, plus these flags.
enum {
    PROWL_RAY_REVERSED = 1, // it points away from that vertex instead
    PROWL_RAY_BLIND = 2,    // what lies on it farther on is hidden by a corner, or is another cone's to report
    PROWL_AIMED_RAY = -8,   // in place of a vertex: it passes through the first of the eye's `aims`; 4 more, the second
    PROWL_WHOLE_EDGE = -12, // in place of a cone's right ray: it holds all of its edge
};

typedef struct {
    ProwlEdge edge; // through which it enters a triangle, as that triangle has it
    int32_t right, left;
} ProwlCone;

typedef PROWL_ARRAY(ProwlCone) ProwlCones;

typedef struct {
    const ProwlMesh *mesh;
    const ProwlCorners *corners;
    ProwlVector at, aims[2];
} ProwlViewpoint;

// These two list the first cones of an eye. The edge of each is the one by which it leaves a triangle that holds the
// eye. Each is false when memory runs out.
bool prowl_cones_all_round(const ProwlViewpoint *eye, ProwlIncidence around, ProwlCones *cones);
// Through a wedge of a sharp corner, from a ray to a farther one. PROWL_NONE stands for the wedge's wall.
bool prowl_cones_in_wedge(const ProwlViewpoint *eye, int32_t vertex, int wedge, int32_t near_side, int32_t far_side,
                          ProwlCones *cones);
// Positive when `place` is left of a ray.
double prowl_side_of_ray(const ProwlViewpoint *eye, int32_t ray, ProwlVector place);
// Whether a place in a cone's triangle lies in it. Its blind rays count only if `has_rays`, as a first cone's do.
bool prowl_cone_sees(const ProwlViewpoint *eye, ProwlCone cone, ProwlVector place, bool has_rays);

static inline int32_t prowl_ray_through(const ProwlViewpoint *eye, int32_t vertex) {
    return vertex * 4 + (eye->corners->kinds.items[vertex] != PROWL_NO_CORNER) * PROWL_RAY_BLIND;
}

static inline ProwlCone prowl_cone_through(const ProwlViewpoint *eye, ProwlEdge edge) {
    return (ProwlCone){edge, prowl_ray_through(eye, prowl_edge_vertex(eye->mesh, edge)),
                       prowl_ray_through(eye, prowl_edge_vertex(eye->mesh, prowl_next_edge(edge)))};
}

static inline ProwlVector prowl_ray_point(const ProwlViewpoint *eye, int32_t ray) {
    return (ray < 0 ? eye->aims + 2 : eye->mesh->vertices.items)[ray >> 2];
}

static inline ProwlVector prowl_ray_direction(const ProwlViewpoint *eye, int32_t ray) {
    return prowl_scale(prowl_subtract(prowl_ray_point(eye, ray), eye->at), 1 - 2 * (ray & PROWL_RAY_REVERSED));
}

// prowl_side_of_ray, given the ray's direction and the offset of `vertex` from the eye.
static inline double prowl_side_of(const ProwlViewpoint *eye, int32_t ray, ProwlVector direction, ProwlVector offset,
                                   int32_t vertex) {
    double product = direction.x * offset.y, side = product - direction.y * offset.x;
    if (__builtin_expect(fabs(side) > 0x1p-49 * fabs(product), true)) return side;
    return prowl_side_of_ray(eye, ray, eye->mesh->vertices.items[vertex]);
}

static inline void prowl_prefetch_beyond(const ProwlTriangle *triangles, ProwlEdge twin) {
    __builtin_prefetch(&triangles[prowl_edge_triangle(twin < 0 ? 0 : twin)]);
}

static inline int prowl_previous_side(int side) { return 0x12 >> 2 * side & 3; }

#endif
