// The triangles that hold a place: one, the two beside an edge, or the fan round a vertex.
#ifndef PROWL_NAV_PATH_INCIDENCE_H
#define PROWL_NAV_PATH_INCIDENCE_H

#include "geometry/predicates.h"
#include "nav/mesh/mesh.h"

typedef struct {
    ProwlEdge edge; // of the present triangle; it leaves the vertex if there is one. PROWL_NONE past the last
    ProwlEdge first;
    int32_t vertex; // the vertex that the place is on, or PROWL_NONE
    bool on_edge;   // the place is on `edge`, between its ends
} ProwlIncidence;

// A fan without walls starts toward its lowest neighbour, so that its order does not follow the mesh's history.
static inline ProwlIncidence prowl_incidence_at_vertex(const ProwlMesh *mesh, int32_t vertex) {
    ProwlEdge first = mesh->vertex_edges.items[vertex], edge = first;
    if (prowl_twin(mesh, first) == PROWL_NONE) return (ProwlIncidence){edge, edge, vertex, false};
    for (ProwlEdge other = prowl_edge_around(mesh, first); other != first; other = prowl_edge_around(mesh, other)) {
        if (prowl_precedes(prowl_edge_end(mesh, other), prowl_edge_end(mesh, edge))) edge = other;
    }
    return (ProwlIncidence){edge, edge, vertex, false};
}

static inline ProwlIncidence prowl_incidence(const ProwlMesh *mesh, ProwlPlace place) {
    ProwlVector at = prowl_ground(place.point);
    for (int side = 0; side < 3; side++) {
        ProwlEdge edge = prowl_edge(place.triangle, side);
        ProwlVector start = prowl_edge_start(mesh, edge);
        ProwlVector end = prowl_edge_end(mesh, edge);
        if (prowl_orient(start, end, at) > 0) continue;
        if (prowl_same_place(start, at)) return prowl_incidence_at_vertex(mesh, prowl_edge_vertex(mesh, edge));
        if (!prowl_same_place(end, at)) return (ProwlIncidence){edge, edge, PROWL_NONE, true};
        return prowl_incidence_at_vertex(mesh, prowl_edge_vertex(mesh, prowl_next_edge(edge)));
    }
    return (ProwlIncidence){prowl_edge(place.triangle, 0), PROWL_NONE, PROWL_NONE, false};
}

static inline void prowl_incidence_advance(ProwlIncidence *around, const ProwlMesh *mesh) {
    if (around->vertex != PROWL_NONE) {
        around->edge = prowl_edge_around(mesh, around->edge);
    } else {
        around->edge = around->on_edge ? prowl_twin(mesh, around->edge) : PROWL_NONE;
    }
    if (around->edge == around->first) around->edge = PROWL_NONE;
}

#endif
