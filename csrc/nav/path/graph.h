// The visibility graph: the tangent segments between corners, and between them and the ends of links. The ends of
// links are the first nodes, and vertices follow. A port's segments are found when first asked for, by any thread, and
// only a little past the bend and the range that are asked for, since most paths barely turn and many are short. They
// are cached up to a limit. A change to the mesh costs nothing here until a port near it is next used, and then only
// the bends that face the change are looked at again.
#ifndef PROWL_PATH_GRAPH_H
#define PROWL_PATH_GRAPH_H

#include "nav/path/visibility.h"

typedef struct {
    int32_t onward; // the port through which a path goes on from the far end
    uint16_t bend;  // at this end
    uint16_t limit; // no greater bend is taut when going on
} ProwlSegment;

// Empty where the least is greater than the most.
typedef struct {
    int least, most;
} ProwlBends;

// A port's cached segments follow this header in memory, by rising bend.
typedef struct {
    uint32_t revision; // of the graph, when they were last known to be true
    int32_t count;
    uint16_t bend;                        // they are all there up to this one
    uint16_t least_bend;                  // none has less, however long; 0 unless `range` is INFINITY
    uint8_t first_cell[2], more_cells[2]; // the part of the change grid that `seen` covers
    float range;                          // and this far; INFINITY if nothing farther was left out
    ProwlVector eye;
    ProwlBounds seen; // holds all that it sees
} ProwlPortHeader;

typedef struct {
    const ProwlSegment *items;
    int32_t count;     // negative when memory ran out
    bool is_cut_short; // those that are longer than was asked for may be missing
} ProwlSegments;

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
    ProwlSites sites;                     // the ends of links, and then spare ones that are off the mesh
    PROWL_ARRAY(ProwlLinkEnd) link_ends;  // by site, without the spare ones
    PROWL_ARRAY(ProwlPortHeader *) ports; // NULL until asked for
    size_t most_bytes;                    // segments past this are not cached
    size_t bytes, cached_ports, misses;   // atomic; a miss is a port that could not be cached
    struct ProwlChangeGrid *changes;      // where and when walls last changed; NULL before the first time
    double cells_a_length;
    uint32_t revision;
} ProwlGraph;

// One thread's memory for reading a graph. A zeroed one is ready.
typedef struct {
    ProwlExpansion expansion;
    PROWL_ARRAY(ProwlSegment) found;
    bool is_shared; // other threads are reading the graph too, so nothing in it may be freed
} ProwlGraphReader;

// Each is false when memory runs out, after which the graph must be reset.
// Starts afresh, as it must when the number of sites changes.
bool prowl_graph_reset(ProwlGraph *graph);
// Follows a change to the mesh.
bool prowl_graph_update(ProwlGraph *graph, const ProwlChange *change);
// Makes stale the ports that may see into some bounds.
bool prowl_graph_touch(ProwlGraph *graph, ProwlBounds bounds);
// Empties the cache.
void prowl_graph_forget(ProwlGraph *graph);
size_t prowl_graph_bytes(const ProwlGraph *graph);
void prowl_graph_free(ProwlGraph *graph);

// change_grid.c
void prowl_change_grid_fit(ProwlGraph *graph);
size_t prowl_change_grid_bytes(const ProwlGraph *graph);
// The bends of a cached port at which something may have changed since its segments were found.
ProwlBends prowl_graph_stale_bends(const ProwlGraph *graph, int32_t port, const ProwlPortHeader *header);
// Sets the cells of the change grid that a header's `seen` covers.
void prowl_graph_file_port(const ProwlGraph *graph, ProwlPortHeader *header);

// The segment from `from` to a node that it sees; false if that is no tangent there. Its `bend` is left 0.
bool prowl_graph_segment(const ProwlGraph *graph, ProwlVector from, int32_t node, ProwlSegment *segment);
ProwlSegments prowl_graph_find_segments(ProwlGraph *graph, int32_t port, int limit, double range,
                                        ProwlGraphReader *reader);
size_t prowl_graph_reader_bytes(const ProwlGraphReader *reader);
void prowl_graph_reader_free(ProwlGraphReader *reader);

// A port's segments, at least those with bends up to `limit` and lengths up to `range`, if they are cached and known
// to be true; else their items are NULL.
static inline ProwlSegments prowl_graph_cached(const ProwlGraph *graph, int32_t port, int limit, double range) {
    const ProwlPortHeader *header = __atomic_load_n(&graph->ports.items[port], __ATOMIC_ACQUIRE);
    bool is_true = header && header->bend >= limit && header->range >= range &&
                   __atomic_load_n(&header->revision, __ATOMIC_RELAXED) == graph->revision;
    if (!is_true) return (ProwlSegments){NULL, 0, false};
    return (ProwlSegments){(const ProwlSegment *)(header + 1), header->count, header->range < INFINITY};
}

// They last until the reader's next use.
static inline ProwlSegments prowl_graph_segments(ProwlGraph *graph, int32_t port, int limit, double range,
                                                 ProwlGraphReader *reader) {
    ProwlSegments cached = prowl_graph_cached(graph, port, limit, range);
    return cached.items ? cached : prowl_graph_find_segments(graph, port, limit, range, reader);
}

// Whether a path goes on tautly along a segment of `port`, having come from `from` along a segment with that limit.
// Bends are rounded, so near the limit the exact predicate decides.
static inline bool prowl_goes_on_tautly(ProwlSegment segment, int32_t port, int limit, ProwlVector from,
                                        ProwlVector corner, ProwlVector to) {
    return segment.bend + 2 < limit || limit == PROWL_ANY_BEND || prowl_is_taut(from, corner, port & 1, to);
}

static inline int32_t prowl_graph_nodes(const ProwlGraph *graph) { return graph->ports.count / 2; }

// Negative for a site.
static inline int32_t prowl_node_vertex(const ProwlGraph *graph, int32_t node) {
    return node - graph->sites.places.count;
}

static inline ProwlVector prowl_node_place(const ProwlGraph *graph, int32_t node) {
    int32_t vertex = prowl_node_vertex(graph, node);
    return vertex >= 0 ? graph->mesh->vertices.items[vertex] : prowl_ground(graph->sites.places.items[node].point);
}

// The sites that an expansion saw, then the corners, as nodes.
static inline int32_t prowl_seen_count(const ProwlExpansion *expansion) {
    return expansion->seen_sites.count + expansion->seen_corners.count;
}

static inline int32_t prowl_seen_node(const ProwlSites *sites, const ProwlExpansion *expansion, int32_t i) {
    int32_t corner = i - expansion->seen_sites.count;
    return corner < 0 ? expansion->seen_sites.items[i] : sites->places.count + expansion->seen_corners.items[corner];
}

// A private copy of a mesh, with a graph over it, which later changes leave alone. It must not be moved.
typedef struct {
    ProwlMesh mesh;
    ProwlGraph graph;
} ProwlSnapshot;

// Fills a zeroed snapshot. It takes its links from `links`, which may be NULL. Its sites must then be filed,
// and its graph reset. False when memory runs out.
bool prowl_snapshot_take(ProwlSnapshot *snapshot, const ProwlMesh *mesh, const ProwlGraph *links);
size_t prowl_snapshot_bytes(const ProwlSnapshot *snapshot);
void prowl_snapshot_free(ProwlSnapshot *snapshot);

#endif
