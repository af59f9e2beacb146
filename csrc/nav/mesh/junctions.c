// Repairing T-junctions: an open edge is split where another, which runs back along it, ends.
// Ground that only touches an edge with a corner is left alone.
#include "nav/mesh/build.h"

// A node with more open edges than this is the hub of a loose fan, and only these are tried.
enum { MOST_TRIED = 64 };

typedef struct {
    ProwlDraft *draft;
    ProwlRecords ends;    // by node: the open edges that start (minor 0) or end (minor 1) there
    ProwlLocator locator; // of the first record of each node
    ProwlRecords splits;  // by triangle and side: the share along the edge, and the node
    ProwlEdge edge;       // the one being looked at
    bool out_of_memory;
} Junctions;

static double offset_from(ProwlVector a, ProwlVector b, ProwlVector place) {
    return fabs(prowl_orient(a, b, place)) / prowl_distance(a, b);
}

static double share_along(ProwlVector a, ProwlVector b, ProwlVector place) {
    return prowl_dot(prowl_subtract(place, a), prowl_subtract(b, a)) / prowl_distance_squared(a, b);
}

// Rounding may put a point off an edge by this much, even where nothing is welded.
static double leeway(double weld, ProwlVector place) { return weld + (fabs(place.x) + fabs(place.y)) * 0x1p-50; }

// Whether `other` runs against the edge from `a` to `b`, and stays by it for as long as both last.
static bool runs_back(const ProwlDraft *draft, ProwlVector a, ProwlVector b, ProwlEdge other) {
    ProwlVector c = prowl_draft_place(draft, other), d = prowl_draft_place(draft, prowl_next_edge(other));
    double start = share_along(a, b, c), end = share_along(a, b, d), weld = leeway(draft->weld, a);
    return end < start && (start > 1 ? offset_from(c, d, b) : offset_from(a, b, c)) <= weld &&
           (end < 0 ? offset_from(c, d, a) : offset_from(a, b, d)) <= weld;
}

// The two long sides of a sliver of ground also run against each other, but its triangles end between them.
static bool bounds_sliver(const ProwlDraft *draft, ProwlVector a, ProwlVector b, ProwlEdge other) {
    return prowl_orient(a, b, prowl_draft_place(draft, prowl_previous_edge(other))) >= 0;
}

static ProwlDraftNode node_along(const ProwlDraft *draft, ProwlEdge edge, double share, int32_t site) {
    const ProwlDraftNode *a = prowl_draft_node(draft, edge), *b = prowl_draft_node(draft, prowl_next_edge(edge));
    return (ProwlDraftNode){site, a->height + (b->height - a->height) * share, a->low + (b->low - a->low) * share,
                            a->high + (b->high - a->high) * share};
}

static bool try_node(void *context, int32_t first) {
    Junctions *junctions = (Junctions *)context;
    const ProwlDraft *draft = junctions->draft;
    const ProwlRecord *ends = junctions->ends.items;
    ProwlEdge edge = junctions->edge;
    const ProwlDraftNode *node = &draft->nodes.items[ends[first].major];
    ProwlDraftSite site = draft->sites.items[node->site];
    ProwlVector a = prowl_draft_place(draft, edge), b = prowl_draft_place(draft, prowl_next_edge(edge));
    double share = share_along(a, b, site.place);
    if (!(share > 0 && share < 1) || offset_from(a, b, site.place) > leeway(site.weld, a)) return true;
    ProwlDraftNode own = node_along(draft, edge, share, node->site);
    if (prowl_max(own.low - node->high, node->low - own.high) > draft->step) return true;
    for (int32_t i = first; i < junctions->ends.count && i < first + MOST_TRIED; i++) {
        if (ends[i].major != ends[first].major) break;
        ProwlEdge other = ends[i].item;
        if (prowl_edge_triangle(other) == prowl_edge_triangle(edge) || !runs_back(draft, a, b, other)) continue;
        if (bounds_sliver(draft, a, b, other)) continue;
        ProwlRecord split = {prowl_edge_triangle(edge), prowl_edge_side(edge), share, ends[first].major};
        junctions->out_of_memory = !prowl_array_push(&junctions->splits, split);
        break;
    }
    return !junctions->out_of_memory;
}

static bool list_ends(Junctions *junctions) {
    const ProwlDraft *draft = junctions->draft;
    for (int32_t triangle = 0; triangle < draft->triangles.count; triangle++) {
        const int32_t *node = draft->triangles.items[triangle].node;
        for (int side = 0; side < 3; side++) {
            ProwlEdge edge = prowl_edge(triangle, side);
            if (!prowl_draft_is_open(draft, edge)) continue;
            if (!prowl_array_push(&junctions->ends, (ProwlRecord){node[side], 0, 0, edge}) ||
                !prowl_array_push(&junctions->ends, (ProwlRecord){node[(side + 1) % 3], 1, 0, edge})) {
                return false;
            }
        }
    }
    return prowl_sort_records(&junctions->ends, draft->nodes.count);
}

static bool index_ends(Junctions *junctions) {
    const ProwlDraft *draft = junctions->draft;
    const ProwlRecord *ends = junctions->ends.items;
    ProwlEntries entries = {0};
    bool ready = true;
    for (int32_t i = 0; ready && i < junctions->ends.count; i++) {
        if (i > 0 && ends[i].major == ends[i - 1].major) continue;
        const ProwlDraftNode *node = &draft->nodes.items[ends[i].major];
        ProwlVector place = draft->sites.items[node->site].place;
        if (i == 0) junctions->locator.origin = prowl_lift(place, node->height);
        ProwlBounds bounds = {place, place};
        ready = prowl_array_push(&entries, prowl_locator_entry(&junctions->locator, i, bounds, node->low, node->high));
    }
    ready = ready && prowl_locator_build(&junctions->locator, &entries, junctions->ends.count);
    prowl_array_free(&entries);
    return ready;
}

static bool find_splits(Junctions *junctions) {
    const ProwlDraft *draft = junctions->draft;
    for (int32_t i = 0; i < junctions->ends.count && !junctions->out_of_memory; i++) {
        if (junctions->ends.items[i].minor != 0) continue;
        ProwlEdge edge = junctions->edge = junctions->ends.items[i].item, next = prowl_next_edge(edge);
        const ProwlDraftNode *a = prowl_draft_node(draft, edge), *b = prowl_draft_node(draft, next);
        ProwlVector start = prowl_draft_place(draft, edge);
        prowl_locator_along(&junctions->locator, start, prowl_draft_place(draft, next), leeway(draft->weld, start),
                            prowl_min(a->low, b->low) - draft->step, prowl_max(a->high, b->high) + draft->step,
                            try_node, junctions);
    }
    return !junctions->out_of_memory && prowl_sort_records(&junctions->splits, draft->triangles.count);
}

// `sides` says where what is left of each of the face's first three edges lies now. A split that would turn a sliver
// over is not made.
static bool split_side(ProwlDraft *draft, ProwlEdge sides[3], int which, int32_t node) {
    ProwlEdge edge = sides[which], next = prowl_next_edge(edge), apex = prowl_previous_edge(edge);
    ProwlDraftNode visitor = draft->nodes.items[node];
    ProwlVector a = prowl_draft_place(draft, edge), b = prowl_draft_place(draft, next);
    ProwlVector c = prowl_draft_place(draft, apex), place = draft->sites.items[visitor.site].place;
    if (prowl_orient(a, place, c) <= 0 || prowl_orient(place, b, c) <= 0) return true;
    ProwlDraftNode own = node_along(draft, edge, share_along(a, b, place), visitor.site);
    if (fabs(own.height - visitor.height) > draft->rise) {
        node = draft->nodes.count;
        if (!prowl_array_push(&draft->nodes, own)) return false;
    }
    int32_t first = prowl_edge_triangle(edge), second = draft->triangles.count;
    if (!prowl_array_push(&draft->triangles, draft->triangles.items[first])) return false;
    ProwlDraftTriangle *triangles = draft->triangles.items;
    triangles[first].node[prowl_edge_side(next)] = triangles[second].node[prowl_edge_side(edge)] = node;
    triangles[first].walls &= (uint8_t) ~(1 << prowl_edge_side(next));
    triangles[second].walls &= (uint8_t) ~(1 << prowl_edge_side(apex));
    for (int side = 0; side < 3; side++) {
        if (sides[side] == edge || sides[side] == next) sides[side] = prowl_edge(second, side);
    }
    draft->repairs.t_junctions++;
    return true;
}

bool prowl_draft_split_junctions(ProwlDraft *draft) {
    Junctions junctions = {.draft = draft};
    bool ready = list_ends(&junctions) && index_ends(&junctions) && find_splits(&junctions);
    ProwlEdge sides[3] = {0};
    for (int32_t i = 0; ready && i < junctions.splits.count; i++) {
        const ProwlRecord *split = &junctions.splits.items[i];
        for (int side = 0; side < 3 && (i == 0 || split[-1].major != split->major); side++) {
            sides[side] = prowl_edge(split->major, side);
        }
        ready = split_side(draft, sides, split->minor, split->item);
    }
    prowl_array_free(&junctions.ends);
    prowl_array_free(&junctions.splits);
    prowl_locator_free(&junctions.locator);
    return ready;
}
