#include "nav/path/graph.h"

#include "base/invariant.h"
#include "nav/mesh/query.h"

#include <string.h>

static size_t size_for(int32_t count) { return sizeof(ProwlPortHeader) + (size_t)count * sizeof(ProwlSegment); }

static void drop_port(ProwlGraph *graph, int32_t port) {
    graph->bytes -= size_for(graph->ports.items[port]->count);
    graph->cached_ports--;
    prowl_free(graph->ports.items[port]);
    graph->ports.items[port] = NULL;
}

void prowl_graph_forget(ProwlGraph *graph) {
    for (int32_t port = 0; port < graph->ports.count && graph->cached_ports > 0; port++) {
        if (graph->ports.items[port]) drop_port(graph, port);
    }
    PROWL_ASSERT(graph->bytes == 0);
    graph->misses = 0;
}

// A mesh that shrinks keeps its ports, which are stale if ever used again.
static bool provide_ports(ProwlGraph *graph) {
    int64_t ports = 2 * ((int64_t)graph->sites.places.count + graph->mesh->vertices.count);
    // NOLINTNEXTLINE(bugprone-sizeof-expression): the items are pointers
    if (!prowl_array_reserve(&graph->ports, ports)) return false;
    while (graph->ports.count < ports) graph->ports.items[graph->ports.count++] = NULL;
    return true;
}

bool prowl_graph_reset(ProwlGraph *graph) {
    prowl_graph_forget(graph);
    graph->ports.count = 0;
    prowl_change_grid_fit(graph);
    return provide_ports(graph) && prowl_corners_update(&graph->corners, graph->mesh, NULL);
}

bool prowl_graph_update(ProwlGraph *graph, const ProwlChange *change) {
    return prowl_graph_touch(graph, change->walls) && provide_ports(graph) &&
           prowl_corners_update(&graph->corners, graph->mesh, &change->walls);
}

size_t prowl_graph_bytes(const ProwlGraph *graph) {
    return prowl_corners_bytes(&graph->corners) + prowl_sites_bytes(&graph->sites) +
           prowl_array_bytes(&graph->link_ends) + (size_t)graph->ports.capacity * sizeof(void *) + graph->bytes +
           prowl_change_grid_bytes(graph);
}

void prowl_graph_free(ProwlGraph *graph) {
    prowl_graph_forget(graph);
    prowl_array_free(&graph->ports);
    prowl_array_free(&graph->link_ends);
    prowl_corners_free(&graph->corners);
    prowl_sites_free(&graph->sites);
    prowl_free(graph->changes);
}

bool prowl_graph_segment(const ProwlGraph *graph, ProwlVector from, int32_t node, ProwlSegment *segment) {
    int32_t vertex = prowl_node_vertex(graph, node);
    *segment = (ProwlSegment){2 * node, 0, PROWL_ANY_BEND};
    if (vertex < 0 || graph->corners.kinds.items[vertex] != PROWL_SHARP_CORNER) return true;
    const ProwlVector *vertices = graph->mesh->vertices.items;
    ProwlVector offset = prowl_subtract(vertices[vertex], from);
    int wedge = prowl_wedge_toward(&graph->corners, graph->mesh, vertex, from), onward = ~wedge & 1;
    ProwlVector wall = prowl_subtract(graph->corners.walls.items[vertex].ends[onward], vertices[vertex]);
    segment->onward += onward;
    segment->limit =
        (uint16_t)(prowl_bend_of(prowl_dot(wall, offset), fabs(prowl_cross(wall, offset))) + 1); // for rounding
    return (wedge != PROWL_NONE) & ((offset.x != 0) | (offset.y != 0));
}

static inline int64_t order_of(ProwlSegment segment) { return (int64_t)segment.bend << 32 | segment.onward; }

// Shell's sort, since most ports have so few segments that qsort's calls would take longer than finding them did.
static void sort_segments(ProwlSegment *segments, int32_t count) {
    for (int32_t gap = count / 5 + 1; gap > 0; gap = (gap + 1) / 3) {
        for (int32_t i = gap; i < count; i++) {
            ProwlSegment held = segments[i];
            int32_t hole = i;
            for (; hole >= gap && order_of(segments[hole - gap]) > order_of(held); hole -= gap) {
                segments[hole] = segments[hole - gap];
            }
            segments[hole] = held;
        }
    }
}

// Adds the segments to what the reader's expansion saw from a port between two bends, each once. There is room.
static void collect(const ProwlGraph *graph, int32_t port, ProwlBends bends, ProwlGraphReader *reader) {
    const ProwlExpansion *expansion = &reader->expansion;
    ProwlSegment *segments = reader->found.items + reader->found.count;
    int32_t vertex = prowl_node_vertex(graph, port / 2), count = 0, kept = 0;
    for (int32_t i = 0; i < prowl_seen_count(expansion); i++) {
        int32_t node = prowl_seen_node(&graph->sites, expansion, i);
        count += prowl_graph_segment(graph, expansion->eye, node, &segments[count]) & (node != port / 2);
    }
    for (int32_t i = 0; i < count && vertex >= 0; i++) {
        ProwlVector direction = prowl_subtract(prowl_node_place(graph, segments[i].onward >> 1), expansion->eye);
        segments[i].bend = prowl_bend(&graph->corners, graph->mesh, vertex, port % 2, direction);
    }
    sort_segments(segments, count);
    for (int32_t i = 0; i < count && segments[i].bend <= bends.most; i++) {
        bool is_new = segments[i].bend >= bends.least && (kept == 0 || segments[i].onward != segments[kept - 1].onward);
        if (is_new) segments[kept++] = segments[i];
    }
    reader->found.count += kept;
}

static bool cache_port(ProwlGraph *graph, int32_t port, const ProwlPortHeader *made, const ProwlGraphReader *reader) {
    size_t size = size_for(made->count);
    ProwlPortHeader *header = __atomic_load_n(&graph->ports.items[port], __ATOMIC_ACQUIRE), *none = NULL;
    if (header && reader->is_shared) return false;
    bool fits = header && header->count == made->count;
    if (header && !fits) drop_port(graph, port);
    if (!fits && __atomic_load_n(&graph->bytes, __ATOMIC_RELAXED) >= graph->most_bytes) return false;
    if (!fits) header = (ProwlPortHeader *)prowl_allocate(1, size);
    if (!header) return false;
    *header = *made;
    prowl_graph_file_port(graph, header);
    memcpy(header + 1, reader->found.items, size - sizeof *header);
    if (fits) return true;
    if (!__atomic_compare_exchange_n(&graph->ports.items[port], &none, header, false, __ATOMIC_RELEASE,
                                     __ATOMIC_RELAXED)) {
        prowl_free(header);
        return false;
    }
    __atomic_fetch_add(&graph->bytes, size, __ATOMIC_RELAXED);
    __atomic_fetch_add(&graph->cached_ports, 1, __ATOMIC_RELAXED);
    return true;
}

// Finds a port's segments between two bends, and takes the others from `old`, which may be NULL. `made` says how far.
static ProwlSegments find(ProwlGraph *graph, int32_t port, ProwlBends bends, const ProwlPortHeader *old,
                          ProwlPortHeader made, ProwlGraphReader *reader) {
    int32_t vertex = prowl_node_vertex(graph, port / 2), count = old ? old->count : 0, i = 0;
    const ProwlSegment *kept = old ? (const ProwlSegment *)(old + 1) : NULL;
    ProwlExpansion *expansion = &reader->expansion;
    PROWL_ASSERT(vertex < 0 || graph->corners.kinds.items[vertex] != PROWL_NO_CORNER);
    prowl_expansion_use(expansion, graph->mesh, &graph->corners, &graph->sites);
    expansion->range = made.range;
    if (bends.most > made.bend) bends.most = made.bend;
    bool expanded = vertex >= 0 ? prowl_expand_from_corner(expansion, vertex, port % 2, bends.least, bends.most)
                                : prowl_expand_from_place(expansion, graph->sites.places.items[port / 2]);
    if (!expanded || !prowl_array_reserve(&reader->found, prowl_seen_count(expansion) + count + 1))
        return (ProwlSegments){NULL, -1};
    for (reader->found.count = 0; i < count && kept[i].bend < bends.least; i++)
        reader->found.items[reader->found.count++] = kept[i];
    collect(graph, port, bends, reader);
    for (; i < count; i++) {
        if (kept[i].bend > bends.most && kept[i].bend <= made.bend)
            reader->found.items[reader->found.count++] = kept[i];
    }
    made.count = reader->found.count;
    made.eye = expansion->eye;
    made.seen = expansion->bounds;
    if (old) prowl_bounds_include(&made.seen, old->seen.min);
    if (old) prowl_bounds_include(&made.seen, old->seen.max);
    if (!expansion->is_cut_short && (!old || isinf(old->range))) made.range = INFINITY;
    if (vertex < 0 || graph->corners.kinds.items[vertex] != PROWL_SHARP_CORNER) made.bend = PROWL_ANY_BEND;
    if (isinf(made.range))
        made.least_bend =
            made.count > 0 ? reader->found.items[0].bend : (uint16_t)prowl_min(made.bend + 1, PROWL_ANY_BEND);
    if (!cache_port(graph, port, &made, reader)) __atomic_fetch_add(&graph->misses, 1, __ATOMIC_RELAXED);
    return (ProwlSegments){reader->found.items, reader->found.count, made.range < INFINITY};
}

ProwlSegments prowl_graph_find_segments(ProwlGraph *graph, int32_t port, int limit, double range,
                                        ProwlGraphReader *reader) {
    ProwlPortHeader *old = __atomic_load_n(&graph->ports.items[port], __ATOMIC_ACQUIRE);
    ProwlBends all = {0, PROWL_ANY_BEND}, stale = old ? prowl_graph_stale_bends(graph, port, old) : all;
    ProwlPortHeader made = {graph->revision, 0, (uint16_t)prowl_min(1.125 * limit + 64, PROWL_ANY_BEND)};
    made.range = range < 0x1p100 ? (float)(1.001 * range + 0x1p-100) : INFINITY;
    if (!old && reader->is_shared && __atomic_load_n(&graph->bytes, __ATOMIC_RELAXED) < graph->most_bytes) {
        made.bend = PROWL_ANY_BEND; // threads cannot widen it later
        made.range = INFINITY;
    }
    if (!old || (stale.least <= 0 && stale.most >= limit)) return find(graph, port, all, NULL, made, reader);
    if (old->range < range) { // what is asked for more once is likely to be asked again
        made.range *= 2;
        return find(graph, port, all, NULL, made, reader);
    }
    if (stale.least > stale.most) __atomic_store_n(&old->revision, graph->revision, __ATOMIC_RELAXED);
    if (old->bend >= limit && (stale.least > limit || stale.least > stale.most)) {
        return (ProwlSegments){(const ProwlSegment *)(old + 1), old->count, old->range < INFINITY};
    }
    made.range = old->range;
    if (old->bend < limit) {
        if (stale.least > stale.most) made.bend = (uint16_t)prowl_min(1.5 * limit + 1024, PROWL_ANY_BEND);
        stale = (ProwlBends){stale.least <= old->bend ? stale.least : old->bend + 1, made.bend};
    } else {
        made.bend =
            stale.most <= limit ? old->bend : (uint16_t)limit; // a change that is not asked about is left for later
    }
    return find(graph, port, stale, old, made, reader);
}

size_t prowl_graph_reader_bytes(const ProwlGraphReader *reader) {
    return prowl_expansion_bytes(&reader->expansion) + prowl_array_bytes(&reader->found);
}

void prowl_graph_reader_free(ProwlGraphReader *reader) {
    prowl_expansion_free(&reader->expansion);
    prowl_array_free(&reader->found);
}

bool prowl_snapshot_take(ProwlSnapshot *snapshot, const ProwlMesh *mesh, const ProwlGraph *links) {
    ProwlGraph *graph = &snapshot->graph;
    graph->mesh = &snapshot->mesh;
    if (!prowl_mesh_copy(&snapshot->mesh, mesh)) return false;
    if (links && (!prowl_array_copy(&graph->sites.places, &links->sites.places) ||
                  !prowl_array_copy(&graph->link_ends, &links->link_ends))) {
        return false;
    }
    for (int32_t site = 0; links && site < graph->link_ends.count && mesh != links->mesh; site++) {
        ProwlPlace *place = &graph->sites.places.items[site], found[PROWL_MAX_PLACES];
        if (place->triangle == PROWL_NONE) continue;
        *place = prowl_mesh_locate(mesh, place->point, 0, found) > 0 ? found[0] : prowl_no_site();
    }
    return true;
}

size_t prowl_snapshot_bytes(const ProwlSnapshot *snapshot) {
    return prowl_mesh_bytes(&snapshot->mesh) + prowl_graph_bytes(&snapshot->graph);
}

void prowl_snapshot_free(ProwlSnapshot *snapshot) {
    prowl_graph_free(&snapshot->graph);
    prowl_mesh_free(&snapshot->mesh);
}
