// All that a place sees, found by triangular expansion.
#ifndef PROWL_NAV_PATH_VISIBILITY_H
#define PROWL_NAV_PATH_VISIBILITY_H

#include "nav/path/cone.h"
#include "nav/path/sites.h"

// A zeroed expansion is ready once it is given a mesh and its corners.
typedef struct {
    ProwlViewpoint eye;
    const ProwlSites *sites; // may be NULL
    const double *rates;     // by kind; unless this is NULL, cones stop on entering ground that does not cost `rate`
    double rate;
    int32_t most_cones; // it gives up once it has more

    ProwlIndices seen_corners; // vertices, perhaps repeated
    ProwlIndices seen_sites;   // perhaps repeated
    ProwlCones cones;          // each in each triangle
    int32_t first_cones;       // how many of those are in the eye's own triangles, where their edges are exits
    int64_t triangles;         // entered so far, by all expansions
} ProwlExpansion;

// `sites` may be NULL.
static inline void prowl_expansion_use(ProwlExpansion *expansion, const ProwlMesh *mesh, const ProwlCorners *corners,
                                       const ProwlSites *sites) {
    expansion->eye.mesh = mesh;
    expansion->eye.corners = corners;
    expansion->sites = sites && sites->filed.count > 0 ? sites : NULL;
    expansion->rates = NULL;
    expansion->most_cones = INT32_MAX;
}

static inline bool prowl_has_given_up(const ProwlExpansion *expansion) {
    return expansion->cones.count > expansion->most_cones;
}

// Each is false when memory runs out. A place on a corner sees that corner too.
bool prowl_expand_from_place(ProwlExpansion *expansion, ProwlPlace eye);
// Through one wedge of a corner, at least between two bends.
bool prowl_expand_from_corner(ProwlExpansion *expansion, int32_t vertex, int wedge, ProwlBends bends);
// Keeps only the corners that were seen along a tangent, each as the port through which a path goes on.
void prowl_keep_tangents(ProwlExpansion *expansion);
size_t prowl_expansion_bytes(const ProwlExpansion *expansion);
void prowl_expansion_free(ProwlExpansion *expansion);

#endif
