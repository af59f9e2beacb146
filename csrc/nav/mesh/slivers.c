// Flipping away the triangles that are nearly as thin as an overlay's tolerance, as three corners in a line give when
// they were written in decimals. Whatever cut across one would meet both its sides at the same point, and leave a
// crack.
#include "nav/mesh/build.h"

// A round takes a layer off each stack of slivers.
enum { MOST_ROUNDS = 64 };

// The longest edge of a sliver; PROWL_NONE for any other triangle.
static ProwlEdge sliver_base(const ProwlDraft *draft, int32_t triangle, double tolerance) {
    ProwlVector corners[3];
    for (int side = 0; side < 3; side++) corners[side] = prowl_draft_place(draft, prowl_edge(triangle, side));
    bool is_sliver = prowl_is_sliver(corners[0], corners[1], corners[2], tolerance);
    return is_sliver ? prowl_edge(triangle, prowl_longest_side(corners)) : PROWL_NONE;
}

static int32_t *node_at(const ProwlDraft *draft, ProwlEdge edge) {
    return &draft->triangles.items[prowl_edge_triangle(edge)].node[prowl_edge_side(edge)];
}

static void join(const ProwlDraft *draft, ProwlEdge edge, ProwlEdge twin) {
    *prowl_draft_twin(draft, edge) = twin;
    if (twin != PROWL_NONE) *prowl_draft_twin(draft, twin) = edge;
}

// The triangle beyond a sliver's base is split at the sliver's apex, and keeps its plane. Only a flip toward the
// Delaunay triangulation is made, so none is ever undone. There is room for a node.
static bool flip(ProwlDraft *draft, ProwlEdge base, ProwlEdge twin) {
    ProwlEdge after = prowl_next_edge(base), before = prowl_previous_edge(base);
    ProwlEdge twin_after = prowl_next_edge(twin), twin_before = prowl_previous_edge(twin);
    ProwlVector a = prowl_draft_place(draft, base), b = prowl_draft_place(draft, after);
    ProwlVector apex = prowl_draft_place(draft, before), far = prowl_draft_place(draft, twin_before);
    if (prowl_in_circle(a, b, apex, far) <= 0) return false;
    ProwlDraftNode node = *prowl_draft_node(draft, before);
    double from = prowl_draft_node(draft, twin_after)->height, to = prowl_draft_node(draft, twin)->height;
    node.height = from + (to - from) * prowl_nearest_share(a, b, apex);
    draft->nodes.items[draft->nodes.count] = node;
    draft->triangles.items[prowl_edge_triangle(base)].face = draft->triangles.items[prowl_edge_triangle(twin)].face;
    *node_at(draft, base) = *node_at(draft, twin_after);
    *node_at(draft, after) = *node_at(draft, twin_before);
    *node_at(draft, before) = *node_at(draft, twin_after) = draft->nodes.count++;
    ProwlEdge beyond_after = *prowl_draft_twin(draft, after);
    join(draft, base, *prowl_draft_twin(draft, twin_after));
    join(draft, twin, beyond_after);
    join(draft, after, twin_after);
    return true;
}

bool prowl_draft_flip_slivers(ProwlDraft *draft) {
    ProwlBounds bounds = prowl_empty_bounds();
    for (int32_t site = 0; site < draft->sites.count; site++)
        prowl_bounds_include(&bounds, draft->sites.items[site].place);
    double tolerance = prowl_sliver_tolerance(bounds);
    bool has_flipped = true;
    for (int round = 0; has_flipped && round < MOST_ROUNDS; round++) {
        has_flipped = false;
        for (int32_t triangle = 0; triangle < draft->triangles.count; triangle++) {
            ProwlEdge base = sliver_base(draft, triangle, tolerance),
                      twin = base < 0 ? base : *prowl_draft_twin(draft, base);
            if (twin == PROWL_NONE) continue;
            if (!prowl_array_reserve(&draft->nodes, draft->nodes.count + 1)) return false;
            if (!flip(draft, base, twin)) continue;
            has_flipped = true;
            draft->repairs.empty += sliver_base(draft, triangle, tolerance) == PROWL_NONE;
        }
    }
    return true;
}
