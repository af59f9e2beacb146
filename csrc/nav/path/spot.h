// The triangles that hold a place: one, the two beside an edge, or the fan round a vertex.
#ifndef PROWL_PATH_SPOT_H
#define PROWL_PATH_SPOT_H

#include "geometry/predicates.h"
#include "nav/mesh/mesh.h"

typedef struct {
    ProwlEdge edge; // of the present triangle; it leaves the vertex if there is one. PROWL_NONE past the last
    ProwlEdge first;
    int32_t vertex; // the vertex that the place is on, or PROWL_NONE
    bool on_edge;   // the place is on `edge`, between its ends
} ProwlSpot;

static inline ProwlSpot prowl_spot_at_vertex(const ProwlMesh *mesh, int32_t vertex) {
    ProwlEdge edge = mesh->vertex_edges.items[vertex];
    return (ProwlSpot){edge, edge, vertex, false};
}

static inline ProwlSpot prowl_spot(const ProwlMesh *mesh, ProwlPlace place) {
    ProwlVector at = prowl_ground(place.point);
    for (int side = 0; side < 3; side++) {
        ProwlEdge edge = prowl_edge(place.triangle, side);
        ProwlVector start = prowl_edge_start(mesh, edge);
        ProwlVector end = prowl_edge_end(mesh, edge);
        if (prowl_orient(start, end, at) > 0) continue;
        if (prowl_same_place(start, at)) return prowl_spot_at_vertex(mesh, prowl_edge_vertex(mesh, edge));
        if (!prowl_same_place(end, at)) return (ProwlSpot){edge, edge, PROWL_NONE, true};
        return prowl_spot_at_vertex(mesh, prowl_edge_vertex(mesh, prowl_next_edge(edge)));
    }
    return (ProwlSpot){prowl_edge(place.triangle, 0), PROWL_NONE, PROWL_NONE, false};
}

static inline void prowl_spot_advance(ProwlSpot *spot, const ProwlMesh *mesh) {
    if (spot->vertex != PROWL_NONE) {
        spot->edge = prowl_edge_around(mesh, spot->edge);
    } else {
        spot->edge = spot->on_edge ? prowl_twin(mesh, spot->edge) : PROWL_NONE;
    }
    if (spot->edge == spot->first) spot->edge = PROWL_NONE;
}

#endif
