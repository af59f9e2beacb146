// The nodes that searches run over. The ends of links come first, and the vertices follow.
#ifndef PROWL_NAV_PATH_GRAPH_H
#define PROWL_NAV_PATH_GRAPH_H

#include "nav/path/corners.h"
#include "nav/path/sites.h"

// Link i has site 2i at its start and 2i + 1 at its end.
typedef struct {
    double cost;
    ProwlHandle link;
    ProwlKind kind;
    bool is_open; // the link may be entered here
} ProwlLinkEnd;

typedef struct {
    const ProwlMesh *mesh;
    ProwlCorners corners;
    ProwlSites sites;
    PROWL_ARRAY(ProwlLinkEnd) link_ends; // by site
} ProwlGraph;

size_t prowl_graph_bytes(const ProwlGraph *graph);
void prowl_graph_free(ProwlGraph *graph);

// Stands for a kind of ground, and a few others, in a set. Plain ground has none.
static inline uint32_t prowl_kind_bit(ProwlKind kind) { return (uint32_t)(kind != 0) << kind % 32; }

static inline int32_t prowl_graph_nodes(const ProwlGraph *graph) {
    return graph->sites.places.count + graph->mesh->vertices.count;
}

// Negative for a site.
static inline int32_t prowl_node_vertex(const ProwlGraph *graph, int32_t node) {
    return node - graph->sites.places.count;
}

// Of a port, or of the complement of a site.
static inline int32_t prowl_port_node(const ProwlGraph *graph, int32_t port) {
    return port < 0 ? ~port : graph->sites.places.count + port / 2;
}

static inline ProwlVector prowl_node_place(const ProwlGraph *graph, int32_t node) {
    int32_t vertex = prowl_node_vertex(graph, node);
    return vertex >= 0 ? graph->mesh->vertices.items[vertex] : prowl_ground(graph->sites.places.items[node].point);
}

// A private copy of a mesh, with a graph over it, which later changes leave alone. It has no locator, and must not be
// moved.
typedef struct {
    ProwlMesh mesh;
    ProwlGraph graph;
} ProwlSnapshot;

// Fills a zeroed snapshot, but for its corners. It takes its links from `links`, which may be NULL. False when memory
// runs out.
bool prowl_snapshot_take(ProwlSnapshot *snapshot, const ProwlMesh *mesh, const ProwlGraph *links);
size_t prowl_snapshot_bytes(const ProwlSnapshot *snapshot);
void prowl_snapshot_free(ProwlSnapshot *snapshot);

#endif
