// From a laid overlay to its cut. Windings are counted while stepping from region to region over labelled edges, so
// they agree with the triangulation however its vertices were rounded.
#include "base/invariant.h"
#include "geometry/overlay_parts.h"

#include <string.h>

enum { UNVISITED = -2 };
// The labels that are left once triangles have their values.
enum { BOUNDARY = 1, WALL = 2 };

static void count_layer(ProwlOverlay *overlay, ProwlCover *cover, int32_t layer, int32_t change) {
    int32_t *counts = overlay->layer_counts.items;
    counts[layer] += change;
    if (layer < 32) cover->layers = (cover->layers & ~(1U << layer)) | (uint32_t)(counts[layer] > 0) << layer;
    if (layer > cover->top) cover->top = layer;
    while (cover->top >= 0 && counts[cover->top] == 0) cover->top--;
}

static void wind(ProwlOverlay *overlay, ProwlCover *cover, ProwlRing *ring, int32_t turns) {
    ring->winding += turns;
    for (;;) {
        bool holds = ring->holes == 0 && (ring->role == PROWL_RING_POSITIVE ? ring->winding > 0 : ring->winding != 0);
        if (holds == ring->holds || ring->layer < 0) return;
        ring->holds = holds;
        if (ring->parent < 0) break;
        ring = &overlay->rings.items[ring->parent];
        ring->holes += holds ? 1 : -1;
    }
    count_layer(overlay, cover, ring->layer, ring->holds ? 1 : -1);
}

// Steps to the left side of an edge with this label.
static void step_over(ProwlOverlay *overlay, ProwlCover *cover, int32_t label) {
    while (label != 0) {
        int32_t sign = label < 0 ? -1 : 1;
        ProwlMark mark = overlay->marks.items[sign * label];
        wind(overlay, cover, &overlay->rings.items[mark.ring], sign);
        label = sign * mark.rest;
    }
}

// Values the region of `entry`, and lists the edges by which others are entered from it.
static void flood_region(ProwlOverlay *overlay, int32_t entry, int32_t value) {
    ProwlHalfEdge *edges = overlay->net.edges.items;
    int32_t *waiting = overlay->flood.items, count = 0;
    edges[entry | 3].label = value;
    waiting[count++] = entry & ~3;
    while (count > 0) {
        int32_t first = waiting[--count];
        for (int32_t edge = first; edge < first + 3; edge++) {
            int32_t twin = edges[edge].twin;
            if (twin < 0 || edges[twin | 3].label != UNVISITED) continue;
            if (edges[edge].label != 0) {
                overlay->entrances.items[overlay->entrances.count++] = twin;
            } else {
                edges[twin | 3].label = value;
                waiting[count++] = twin & ~3;
            }
        }
    }
}

// Depth first. An entrance that was entered stays on the stack as its complement, to be stepped back over.
static bool value_regions(ProwlOverlay *overlay, ProwlRule rule, const void *context) {
    ProwlTriangulation *net = &overlay->net;
    if (!prowl_array_resize(&overlay->layer_counts, overlay->layer_count + 1) ||
        !prowl_array_reserve(&overlay->flood, net->edges.count / 4) ||
        !prowl_array_reserve(&overlay->entrances, net->edges.count / 2)) {
        return false;
    }
    memset(overlay->layer_counts.items, 0, (size_t)overlay->layer_counts.count * sizeof(int32_t));
    for (int32_t edge = 3; edge < net->edges.count; edge += 4) {
        net->edges.items[edge].label = prowl_tail(net, edge) < 0 ? PROWL_DROPPED : UNVISITED;
    }
    ProwlCover cover = {0, -1};
    ProwlIndices *entrances = &overlay->entrances;
    entrances->count = 0;
    flood_region(overlay, net->spokes.items[0], PROWL_DROPPED);
    while (entrances->count > 0) {
        int32_t entrance = entrances->items[--entrances->count];
        if (entrance < 0) {
            step_over(overlay, &cover, -prowl_label(net, ~entrance));
        } else if (prowl_value(net, entrance) == UNVISITED) {
            step_over(overlay, &cover, prowl_label(net, entrance));
            entrances->items[entrances->count++] = ~entrance;
            bool outside = overlay->border_count > 0 && overlay->rings.items[0].winding == 0;
            int32_t value = outside ? PROWL_DROPPED : rule(cover, context);
            flood_region(overlay, entrance, value < 0 ? PROWL_DROPPED : value);
        }
    }
    return true;
}

// What `numbers` holds for a vertex while edges are relabelled, before its second constraint settles the matter.
// Otherwise it holds the other end of the first.
enum { IN_THE_OPEN = -1, ON_A_STRAIGHT = -2, NEEDED = -3 };

static void note_constraint(ProwlOverlay *overlay, int32_t vertex, int32_t end) {
    const ProwlVector *places = overlay->net.places.items;
    int32_t *note = &overlay->numbers.items[vertex];
    if (*note == IN_THE_OPEN) {
        *note = end;
    } else {
        bool straight = *note >= 0 && prowl_is_beside(places[*note], places[end], places[vertex], overlay->tolerance);
        *note = straight ? ON_A_STRAIGHT : NEEDED;
    }
}

static bool clear_numbers(ProwlOverlay *overlay) {
    if (!prowl_array_resize(&overlay->numbers, overlay->net.places.count)) return false;
    memset(overlay->numbers.items, 0xff, (size_t)overlay->numbers.count * sizeof(int32_t));
    return true;
}

static void relabel(ProwlOverlay *overlay) {
    ProwlTriangulation *net = &overlay->net;
    for (int32_t edge = 0; edge < net->edges.count; edge = (edge & 2) ? edge + 2 : edge + 1) {
        int32_t label = prowl_label(net, edge), twin = prowl_across(net, edge);
        if (label == 0 || twin < edge) continue;
        int32_t here = prowl_value(net, edge), there = prowl_value(net, twin);
        if (here >= 0 && there >= 0 && prowl_label_has(overlay, label, PROWL_RING_WALL)) {
            prowl_set_label(net, edge, WALL);
        } else if (here != there || overlay->keep_all) {
            prowl_set_label(net, edge, BOUNDARY);
        } else {
            prowl_set_label(net, edge, 0);
            if (here >= 0) prowl_suspect(net, edge);
            continue;
        }
        note_constraint(overlay, prowl_tail(net, edge), prowl_head(net, edge));
        note_constraint(overlay, prowl_head(net, edge), prowl_tail(net, edge));
    }
    prowl_settle(net);
}

// In the open, or on a straight stretch of one boundary or wall.
static bool is_needless(const ProwlOverlay *overlay, int32_t vertex) {
    const ProwlTriangulation *net = &overlay->net;
    int32_t note = overlay->numbers.items[vertex];
    if (note == IN_THE_OPEN) return prowl_value(net, net->spokes.items[vertex]) >= 0;
    if (note != ON_A_STRAIGHT) return false;
    int32_t first = net->spokes.items[vertex], spoke = first, constraints[2], count = 0;
    do {
        if (prowl_label(net, spoke) != 0) {
            if (count == 2) return false;
            constraints[count++] = spoke;
        }
        spoke = prowl_next_spoke(net, spoke);
    } while (spoke != first);
    if (count < 2) return false;
    int32_t one = prowl_label(net, constraints[0]), other = prowl_label(net, constraints[1]);
    if (one != other && one != -other) return false;
    const ProwlVector *places = net->places.items;
    ProwlVector a = places[prowl_head(net, constraints[0])], b = places[prowl_head(net, constraints[1])];
    return prowl_is_beside(a, b, places[vertex], overlay->tolerance);
}

// Every other vertex, then every other of the rest: taking a row in order would drag a growing fan along it.
static void remove_needless(ProwlOverlay *overlay) {
    int32_t first = PROWL_BOX_CORNERS + overlay->border_count, end = overlay->net.places.count;
    for (int32_t stride = 1; first + stride <= end; stride *= 2) {
        for (int32_t vertex = first + stride - 1; vertex < end; vertex += 2 * stride) {
            if (is_needless(overlay, vertex)) prowl_remove_vertex(&overlay->net, vertex);
        }
    }
}

static int32_t number_vertex(ProwlOverlay *overlay, int32_t vertex) {
    int32_t *number = &overlay->numbers.items[vertex];
    if (*number < 0) {
        ProwlCut *cut = &overlay->cut;
        *number = cut->vertices.count++;
        cut->vertices.items[*number] = overlay->net.places.items[vertex];
        cut->sources.items[cut->sources.count++] = -1;
    }
    return *number;
}

// Neighbours get near numbers, which every later search of the mesh gains by.
static bool number_triangles(ProwlOverlay *overlay) {
    const ProwlTriangulation *net = &overlay->net;
    ProwlZOrder *order = &overlay->order;
    if (!prowl_z_order_begin(order, overlay->bounds, net->edges.count / 4)) return false;
    for (int32_t first = 0; first < net->edges.count; first += 4) {
        overlay->flood.items[first / 4] = -1;
        if (prowl_tail(net, first) < 0 || prowl_value(net, first) < 0) continue;
        prowl_z_order_add(order, first, net->places.items[prowl_tail(net, first)], 0);
    }
    prowl_z_order_sort(order);
    for (int32_t i = 0; i < order->keys.count; i++) overlay->flood.items[prowl_z_order_item(order, i) / 4] = i;
    return true;
}

static bool fill_cut(ProwlOverlay *overlay) {
    ProwlTriangulation *net = &overlay->net;
    ProwlCut *cut = &overlay->cut;
    const int32_t *triangle_numbers = overlay->flood.items, count = overlay->order.keys.count;
    if (!clear_numbers(overlay) || !prowl_array_reserve(&cut->triangles, count) ||
        !prowl_array_reserve(&cut->vertices, net->places.count) ||
        !prowl_array_reserve(&cut->sources, net->places.count)) {
        return false;
    }
    for (int32_t i = 0; i < overlay->border_count; i++) number_vertex(overlay, overlay->point_vertices.items[i]);
    for (int32_t i = 0; i < count; i++) {
        int32_t first = prowl_z_order_item(&overlay->order, i);
        ProwlCutTriangle *triangle = &cut->triangles.items[cut->triangles.count++];
        *triangle = (ProwlCutTriangle){.value = prowl_value(net, first)};
        for (int side = 0; side < 3; side++) {
            ProwlHalfEdge edge = net->edges.items[first + side];
            bool is_wall = edge.label == WALL || edge.label == -WALL;
            int32_t neighbour = is_wall ? -1 : triangle_numbers[edge.twin / 4];
            triangle->vertex[side] = number_vertex(overlay, edge.vertex);
            triangle->twin[side] = neighbour < 0 ? -1 : 4 * neighbour + (edge.twin & 3);
            triangle->walls |= (uint8_t)(is_wall << side);
            PROWL_ASSERT(prowl_across(net, edge.twin) == first + side && prowl_head(net, edge.twin) == edge.vertex);
        }
        PROWL_ASSERT(prowl_turn(net, prowl_tail(net, first), prowl_head(net, first), prowl_apex(net, first)) > 0);
    }
    for (int32_t point = overlay->points.count - 1; point >= 0; point--) {
        int32_t number = overlay->numbers.items[overlay->point_vertices.items[point]];
        if (number >= 0) cut->sources.items[number] = overlay->point_sources.items[point];
    }
    return true;
}

bool prowl_overlay_collect(ProwlOverlay *overlay, ProwlRule rule, const void *context) {
    if (!value_regions(overlay, rule, context) || !clear_numbers(overlay)) return false;
    relabel(overlay);
    if (!overlay->keep_all) remove_needless(overlay);
    return !overlay->net.out_of_memory && number_triangles(overlay) && fill_cut(overlay);
}
