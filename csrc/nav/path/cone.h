// What a place sees, found by spreading cones from triangle to triangle. Sight follows the surface, so stacked floors
// need nothing extra. A ray ends at the first corner that it touches: a path that grazes one makes a turn of no angle.
#ifndef PROWL_PATH_CONE_H
#define PROWL_PATH_CONE_H

#include "nav/path/corners.h"
#include "nav/path/posts.h"

// A side of a cone is a ray: four times the vertex that it passes through, plus these flags.
enum {
    PROWL_RAY_REVERSED = 1, // it points away from that vertex instead
    PROWL_RAY_BLIND = 2,    // what lies on it farther on is hidden by a corner, or is another cone's to report
};

typedef struct {
    ProwlEdge entry; // the edge through which it enters a triangle, as that triangle has it
    int32_t right, left;
} ProwlCone;

typedef struct {
    // Set by the caller.
    const ProwlMesh *mesh;
    const ProwlCorners *corners;
    const ProwlPosts *posts; // may be NULL
    bool measures;           // whether `bounds` and `swept` are wanted

    ProwlIndices seen_corners;    // vertices, perhaps repeated
    ProwlIndices seen_posts;      // perhaps repeated
    ProwlBounds bounds;           // of the triangles that were looked into
    PROWL_ARRAY(ProwlCone) swept; // from a corner: each cone in each triangle, to which its `entry` belongs
    PROWL_ARRAY(ProwlCone) pending;
    ProwlVector eye;
    bool failed;
} ProwlLook;

// Each is false when memory runs out. A place on a corner sees that corner too.
bool prowl_look_round(ProwlLook *look, ProwlPlace eye);
// Looks out through one wedge of a corner.
bool prowl_look_from_corner(ProwlLook *look, int32_t vertex, int wedge);
size_t prowl_look_bytes(const ProwlLook *look);
void prowl_look_free(ProwlLook *look);

// Positive when `place` is left of a ray from `eye`.
static inline double prowl_side_of_ray(const ProwlMesh *mesh, ProwlVector eye, int32_t ray, ProwlVector place) {
    double side = prowl_orient(eye, mesh->vertices.items[ray >> 2], place);
    return (ray & PROWL_RAY_REVERSED) ? -side : side;
}

#endif
