// What a place sees, found by triangular expansion: cones spread from triangle to triangle. Sight follows the surface,
// so stacked floors need nothing extra. A ray ends at the first corner that it touches, so a path that grazes a corner
// has a turn of no angle there.
#ifndef PROWL_PATH_VISIBILITY_H
#define PROWL_PATH_VISIBILITY_H

#include "nav/path/corners.h"
#include "nav/path/sites.h"

// A side of a cone is a ray: four times the vertex that it passes through, plus these flags.
enum {
    PROWL_RAY_REVERSED = 1, // it points away from that vertex instead
    PROWL_RAY_BLIND = 2,    // what lies on it farther on is hidden by a corner, or is another cone's to report
    PROWL_AIMED_RAY =
        -8, // in place of a vertex: it passes through the first of the expansion's `aims`; 4 more, the second
    PROWL_WHOLE_EDGE = -12, // in place of a cone's right ray: it holds all of its edge
};

typedef struct {
    ProwlEdge entry; // the edge through which it enters a triangle, as that triangle has it
    int32_t right, left;
} ProwlCone;

// A zeroed expansion is ready once it is given a mesh and its corners.
typedef struct {
    const ProwlMesh *mesh;
    const ProwlCorners *corners;
    const ProwlSites *sites; // may be NULL
    // What is farther than `range` may be left out; with `has_focus`, what is farther by way of it to the focus.
    double range;
    bool has_focus;
    ProwlVector focus;
    bool keeps_cones;    // whether `cones` is wanted
    const double *rates; // by kind; unless this is NULL, only ground that costs `rate` is entered
    double rate;
    bool (*is_useful)(void *context,
                      ProwlCone cone); // with `rates`, and unless this is NULL: a cone goes on only if so
    void *context;

    ProwlIndices seen_corners;    // vertices, perhaps repeated
    ProwlIndices seen_sites;      // perhaps repeated
    ProwlBounds bounds;           // of the edges at which cones ended, and so of all that was seen
    PROWL_ARRAY(ProwlCone) cones; // with `rates`, those that stopped at other ground; else each cone in each triangle
    PROWL_ARRAY(ProwlCone) pending;
    ProwlVector eye;
    ProwlVector aims[2];
    bool is_cut_short; // by `range`
    int64_t triangles; // entered so far, by all expansions
    bool failed;
} ProwlExpansion;

// Entering this many triangles takes about as long as a search takes over one node, which is the unit of work.
enum { PROWL_TRIANGLES_A_UNIT = 8 };

// `sites` may be NULL.
static inline void prowl_expansion_use(ProwlExpansion *expansion, const ProwlMesh *mesh, const ProwlCorners *corners,
                                       const ProwlSites *sites) {
    expansion->mesh = mesh;
    expansion->corners = corners;
    expansion->sites = sites && sites->filed.count > 0 ? sites : NULL;
    expansion->range = INFINITY;
    expansion->has_focus = expansion->keeps_cones = false;
    expansion->rates = NULL;
    expansion->is_useful = NULL;
}

static inline ProwlVector prowl_ray_point(const ProwlExpansion *expansion, int32_t ray) {
    return ray < 0 ? expansion->aims[(ray >> 2) + 2] : expansion->mesh->vertices.items[ray >> 2];
}

static inline ProwlVector prowl_ray_direction(const ProwlExpansion *expansion, int32_t ray) {
    ProwlVector through = prowl_ray_point(expansion, ray);
    return (ray & PROWL_RAY_REVERSED) ? prowl_subtract(expansion->eye, through)
                                      : prowl_subtract(through, expansion->eye);
}

// How far along a segment it is touched by the shortest way from one place to another that touches it.
static inline double prowl_touching_share(ProwlVector start, ProwlVector end, ProwlVector from, ProwlVector to) {
    ProwlVector along = prowl_subtract(end, start), a = prowl_subtract(from, start), b = prowl_subtract(to, start);
    double near = fabs(prowl_cross(along, a)) + 0x1p-200, far = fabs(prowl_cross(along, b)) + 0x1p-200;
    return prowl_clamp(
        (prowl_dot(along, a) * far + prowl_dot(along, b) * near) / ((near + far) * prowl_dot(along, along)), 0, 1);
}

// Each is false when memory runs out. A place on a corner sees that corner too.
bool prowl_expand_from_place(ProwlExpansion *expansion, ProwlPlace eye);
// Through one wedge of a corner, at least between two bends.
bool prowl_expand_from_corner(ProwlExpansion *expansion, int32_t vertex, int wedge, int least_bend, int most_bend);
// Through one edge of a triangle, from a place strictly on that triangle's side of it.
bool prowl_expand_through(ProwlExpansion *expansion, ProwlVector eye, ProwlEdge edge);
// Whether a cone of the last expansion holds a place.
bool prowl_cone_holds(const ProwlExpansion *expansion, ProwlCone cone, ProwlVector place);
size_t prowl_expansion_bytes(const ProwlExpansion *expansion);
void prowl_expansion_free(ProwlExpansion *expansion);

#endif
