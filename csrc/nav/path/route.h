// A route is what a search finds: its turns, seen from above. Laying it on the ground makes a path.
#ifndef PROWL_NAV_PATH_ROUTE_H
#define PROWL_NAV_PATH_ROUTE_H

#include "nav/mesh/mesh.h"
#include "prowl/path.h"

typedef struct {
    ProwlVector at;
    int32_t triangle; // one that holds it
    ProwlHandle link; // leads to the next stop; zeroed where that is walked to
} ProwlStop;

typedef struct {
    PROWL_ARRAY(ProwlStop) stops;
    double cost;
} ProwlRoute;

static inline ProwlStop prowl_stop_at(ProwlPlace place) {
    return (ProwlStop){.at = prowl_ground(place.point), .triangle = place.triangle};
}

static inline ProwlStop prowl_stop_at_vertex(const ProwlMesh *mesh, int32_t vertex) {
    return (ProwlStop){.at = mesh->vertices.items[vertex],
                       .triangle = prowl_edge_triangle(mesh->vertex_edges.items[vertex])};
}

static inline ProwlPlace prowl_stop_place(const ProwlMesh *mesh, ProwlStop stop) {
    double height = mesh->heights.count > 0 ? prowl_mesh_height(mesh, stop.triangle, stop.at) : mesh->level;
    return (ProwlPlace){prowl_lift(stop.at, height), stop.triangle};
}

static inline void prowl_route_swap(ProwlRoute *a, ProwlRoute *b) {
    ProwlRoute held = *a;
    *a = *b;
    *b = held;
}

// Drops the stops at which a walk goes straight on, or does not move on at all.
void prowl_route_straighten(ProwlRoute *route);
// Sets the cost to the route's length.
void prowl_route_measure(ProwlRoute *route);
// Adds heights and the points where the slope changes. False when memory runs out.
bool prowl_route_lay(const ProwlRoute *route, const ProwlMesh *mesh, bool turns_only, ProwlPath *path);

#endif
