#include "nav/path/graph.h"

#include <stdlib.h>

static size_t size_for(int32_t count) { return sizeof(ProwlSegments) + (size_t)count * sizeof(ProwlSegment); }

void prowl_graph_forget(ProwlGraph *graph, const ProwlBounds *bounds) {
    if (graph->segment_bytes == 0) return;
    for (int32_t port = 0; port < graph->ports.count; port++) {
        ProwlSegments *known = atomic_load_explicit(&graph->ports.items[port].known, memory_order_relaxed);
        if (!known || (bounds && !prowl_bounds_overlap(known->bounds, *bounds))) continue;
        graph->segment_bytes -= size_for(known->count);
        prowl_free(known);
        atomic_store_explicit(&graph->ports.items[port].known, NULL, memory_order_relaxed);
    }
}

bool prowl_graph_update(ProwlGraph *graph, const ProwlBounds *bounds) {
    prowl_graph_forget(graph, bounds);
    int32_t known = graph->ports.count;
    int64_t ports = 2 * ((int64_t)graph->posts.places.count + graph->mesh->vertices.count);
    if (!prowl_array_resize(&graph->ports, ports)) return false;
    for (int32_t port = known; port < graph->ports.count; port++) atomic_init(&graph->ports.items[port].known, NULL);
    return prowl_corners_update(&graph->corners, graph->mesh, bounds);
}

size_t prowl_graph_bytes(const ProwlGraph *graph) {
    return prowl_corners_bytes(&graph->corners) + prowl_posts_bytes(&graph->posts) + prowl_array_bytes(&graph->ports) +
           graph->segment_bytes;
}

void prowl_graph_free(ProwlGraph *graph) {
    prowl_graph_forget(graph, NULL);
    prowl_array_free(&graph->ports);
    prowl_corners_free(&graph->corners);
    prowl_posts_free(&graph->posts);
}

void prowl_graph_aim(const ProwlGraph *graph, ProwlLook *look) {
    look->mesh = graph->mesh;
    look->corners = &graph->corners;
    look->posts = &graph->posts;
    look->measures = false;
}

bool prowl_graph_segment(const ProwlGraph *graph, ProwlVector from, int32_t node, ProwlSegment *segment) {
    ProwlVector offset = prowl_subtract(prowl_node_place(graph, node), from);
    int32_t vertex = prowl_node_vertex(graph, node);
    *segment = (ProwlSegment){.onward = 2 * node, .limit = PROWL_ANY_BEND};
    if (vertex >= 0 && graph->corners.kinds.items[vertex] == PROWL_SHARP_CORNER) {
        int wedge = prowl_wedge_toward(&graph->corners, graph->mesh, vertex, from);
        if (wedge == PROWL_NONE || (offset.x == 0 && offset.y == 0)) return false;
        segment->onward += 1 - wedge;
        segment->limit = prowl_bend(&graph->corners, graph->mesh, vertex, 1 - wedge, offset) + 1; // for rounding
    }
    segment->length = prowl_length(offset);
    return true;
}

static int by_bend(const void *first, const void *second) {
    const ProwlSegment *a = first;
    const ProwlSegment *b = second;
    return a->bend != b->bend ? a->bend - b->bend : a->onward - b->onward;
}

// Fills in the segments to what the look saw from a port, each once, and gives their number.
static int32_t collect(const ProwlGraph *graph, int32_t port, const ProwlLook *look, ProwlSegment *segments) {
    int32_t vertex = prowl_node_vertex(graph, port / 2);
    int32_t count = 0;
    for (int32_t i = 0; i < prowl_seen_count(look); i++) {
        int32_t node = prowl_seen_node(graph, look, i);
        if (node == port / 2 || !prowl_graph_segment(graph, look->eye, node, &segments[count])) continue;
        ProwlVector direction = prowl_subtract(prowl_node_place(graph, node), look->eye);
        if (vertex >= 0) segments[count].bend = prowl_bend(&graph->corners, graph->mesh, vertex, port % 2, direction);
        count++;
    }
    qsort(segments, (size_t)count, sizeof *segments, by_bend);
    int32_t kept = 0;
    for (int32_t i = 0; i < count; i++) {
        if (kept == 0 || segments[i].onward != segments[kept - 1].onward) segments[kept++] = segments[i];
    }
    return kept;
}

const ProwlSegments *prowl_graph_fill(ProwlGraph *graph, int32_t port, ProwlLook *look) {
    int32_t vertex = prowl_node_vertex(graph, port / 2);
    prowl_graph_aim(graph, look);
    look->measures = true;
    bool looked = vertex >= 0 ? prowl_look_from_corner(look, vertex, port % 2)
                              : prowl_look_round(look, graph->posts.places.items[port / 2]);
    ProwlSegments *roomy = looked ? prowl_allocate(1, size_for(prowl_seen_count(look))) : NULL;
    if (!roomy) return NULL;
    roomy->bounds = look->bounds;
    roomy->count = collect(graph, port, look, roomy->segments);
    ProwlSegments *found = prowl_duplicate(roomy, 1, size_for(roomy->count));
    prowl_free(roomy);
    if (!found) return NULL;

    ProwlSegments *earlier = NULL;
    if (!atomic_compare_exchange_strong(&graph->ports.items[port].known, &earlier, found)) {
        prowl_free(found);
        return earlier;
    }
    graph->segment_bytes += size_for(found->count);
    return found;
}
