// Joining triangles along the edges that they share. Only edges that run opposite ways are joined, one to one, so a
// fold or a third face leaves a wall and never a broken mesh.
#include "nav/mesh/build.h"

// Edges are sorted by height, so a partner is among the next few.
enum { WINDOW = 8 };

// Each edge that may be joined, keyed by its two sites and its height.
static bool list_seams(const ProwlDraft *draft, ProwlRecords *records) {
    if (!prowl_array_reserve(records, (int64_t)draft->triangles.count * 3)) return false;
    for (int32_t triangle = 0; triangle < draft->triangles.count; triangle++) {
        for (int side = 0; side < 3; side++) {
            ProwlEdge edge = prowl_edge(triangle, side);
            *prowl_draft_twin(draft, edge) = PROWL_NONE;
            if (!prowl_draft_is_open(draft, edge)) continue;
            const ProwlDraftNode *a = prowl_draft_node(draft, edge),
                                 *b = prowl_draft_node(draft, prowl_next_edge(edge));
            ProwlRecord record = {a->site < b->site ? a->site : b->site, a->site < b->site ? b->site : a->site,
                                  a->height + b->height, edge};
            if (!prowl_array_push(records, record)) return false;
        }
    }
    return prowl_sort_records(records, draft->sites.count);
}

static int32_t run_length(const ProwlRecords *records, int32_t start) {
    const ProwlRecord *run = &records->items[start];
    int32_t count = 1;
    while (start + count < records->count && run[count].major == run->major && run[count].minor == run->minor) count++;
    return count;
}

static double gap_between(const ProwlDraftNode *a, const ProwlDraftNode *b, bool by_steps) {
    return by_steps ? prowl_max(a->low - b->high, b->low - a->high) : fabs(a->height - b->height);
}

// How far apart in height the ends of two edges on the same sites are; infinite unless they run opposite ways.
static double mismatch(const ProwlDraft *draft, ProwlEdge edge, ProwlEdge other, bool by_steps) {
    const ProwlDraftNode *start = prowl_draft_node(draft, edge),
                         *other_end = prowl_draft_node(draft, prowl_next_edge(other));
    if (start->site != other_end->site) return INFINITY;
    return prowl_max(
        gap_between(start, other_end, by_steps),
        gap_between(prowl_draft_node(draft, prowl_next_edge(edge)), prowl_draft_node(draft, other), by_steps));
}

// How steeply a triangle climbs away from its edge.
static double climb(const ProwlDraft *draft, ProwlEdge edge) {
    ProwlEdge next = prowl_next_edge(edge), apex = prowl_previous_edge(edge);
    ProwlVector a = prowl_draft_place(draft, edge), b = prowl_draft_place(draft, next);
    ProwlVector c = prowl_draft_place(draft, apex), along = prowl_subtract(b, a);
    double start = prowl_draft_node(draft, edge)->height, rise = prowl_draft_node(draft, next)->height - start;
    double foot = start + rise * prowl_dot(prowl_subtract(c, a), along) / prowl_dot(along, along);
    return (prowl_draft_node(draft, apex)->height - foot) / prowl_orient(a, b, c);
}

// The nearest in height. Where a ramp leaves a floor that goes on under it, the ramp is what can be walked.
static int32_t best_partner(const ProwlDraft *draft, const ProwlRecord *run, int32_t count, int32_t position,
                            bool by_steps) {
    ProwlEdge edge = run[position].item;
    int32_t best = PROWL_NONE;
    double least = INFINITY;
    for (int32_t i = position > WINDOW ? position - WINDOW : 0; i < count && i <= position + WINDOW; i++) {
        ProwlEdge other = run[i].item;
        if (*prowl_draft_twin(draft, other) != PROWL_NONE) continue;
        if (mismatch(draft, edge, other, by_steps) > (by_steps ? draft->step : draft->rise)) continue;
        double gap = mismatch(draft, edge, other, false);
        if (best == PROWL_NONE || gap < least || (gap == least && climb(draft, other) > climb(draft, run[best].item))) {
            best = i;
            least = gap;
        }
    }
    return best;
}

static bool same_nodes(const ProwlDraft *draft, ProwlEdge a, ProwlEdge b) {
    return prowl_draft_node(draft, a) == prowl_draft_node(draft, b) &&
           prowl_draft_node(draft, prowl_next_edge(a)) == prowl_draft_node(draft, prowl_next_edge(b));
}

static void join_run(ProwlDraft *draft, const ProwlRecord *run, int32_t count) {
    for (int by_steps = 0; by_steps < 2; by_steps++) {
        for (int32_t i = 0; i < count; i++) {
            if (*prowl_draft_twin(draft, run[i].item) != PROWL_NONE) continue;
            int32_t partner = best_partner(draft, run, count, i, by_steps);
            if (partner == PROWL_NONE) continue;
            int32_t own = count == 2 ? i : best_partner(draft, run, count, partner, by_steps);
            *prowl_draft_twin(draft, run[own].item) = run[partner].item;
            *prowl_draft_twin(draft, run[partner].item) = run[own].item;
        }
    }
    for (int32_t i = 2; i < count; i++) {
        bool third = run[i].value == run[i - 2].value && (i == 2 || run[i].value != run[i - 3].value);
        draft->repairs.branching += third;
    }
}

bool prowl_draft_join(ProwlDraft *draft) {
    ProwlRecords records = {0};
    bool listed = list_seams(draft, &records);
    draft->repairs.branching = 0;
    for (int32_t start = 0, count = 0; listed && start < records.count; start += count) {
        count = run_length(&records, start);
        if (count > 1) join_run(draft, &records.items[start], count);
    }
    prowl_array_free(&records);
    return listed;
}

static bool drop_duplicates(ProwlDraft *draft) {
    ProwlRecords records = {0};
    bool ready = prowl_array_resize(&records, draft->triangles.count);
    for (int32_t triangle = 0; ready && triangle < records.count; triangle++) {
        const int32_t *node = draft->triangles.items[triangle].node;
        int first = node[1] < node[0] ? 1 : 0;
        if (node[2] < node[first]) first = 2;
        records.items[triangle] =
            (ProwlRecord){node[first], node[(first + 1) % 3], (double)node[(first + 2) % 3], triangle};
    }
    ready = ready && prowl_sort_records(&records, draft->nodes.count);
    for (int32_t start = 0, count = 0; ready && start < records.count; start += count) {
        count = run_length(&records, start);
        for (int32_t i = start + 1; i < start + count; i++) {
            if (records.items[i].value != records.items[i - 1].value) continue;
            draft->triangles.items[records.items[i].item].dropped = true;
            draft->repairs.duplicate++;
        }
    }
    prowl_array_free(&records);
    return ready;
}

static double thickness(const ProwlDraft *draft, ProwlEdge edge) {
    ProwlVector a = prowl_draft_place(draft, edge), b = prowl_draft_place(draft, prowl_next_edge(edge));
    ProwlVector c = prowl_draft_place(draft, prowl_previous_edge(edge));
    return prowl_orient(a, b, c) /
           prowl_max(prowl_distance(a, b), prowl_max(prowl_distance(b, c), prowl_distance(c, a)));
}

// Two triangles on the same side of one edge lie over each other. One thinner than the weld was turned over by
// rounding, and the T-junction that it leaves is repaired later.
static void drop_fold(ProwlDraft *draft, ProwlEdge a, ProwlEdge b) {
    ProwlDraftTriangle *triangles = draft->triangles.items;
    if (!same_nodes(draft, a, b) || triangles[prowl_edge_triangle(a)].face == triangles[prowl_edge_triangle(b)].face)
        return;
    ProwlEdge thinner = thickness(draft, a) < thickness(draft, b) ? a : b;
    ProwlDraftTriangle *triangle = &triangles[prowl_edge_triangle(thinner)];
    if (triangle->dropped || thickness(draft, thinner) > draft->weld) return;
    triangle->dropped = true;
    draft->repairs.empty++;
}

bool prowl_draft_prune(ProwlDraft *draft) {
    ProwlRecords records = {0};
    bool listed = drop_duplicates(draft) && list_seams(draft, &records);
    for (int32_t start = 0, count = 0; listed && start < records.count; start += count) {
        count = run_length(&records, start);
        const ProwlRecord *run = &records.items[start];
        for (int32_t i = 1; i < count; i++) {
            drop_fold(draft, run[i - 1].item, run[i].item);
            if (i > 1) drop_fold(draft, run[i - 2].item, run[i].item);
        }
    }
    prowl_array_free(&records);
    int32_t kept = 0;
    for (int32_t i = 0; i < draft->triangles.count; i++) {
        if (!draft->triangles.items[i].dropped) draft->triangles.items[kept++] = draft->triangles.items[i];
    }
    draft->triangles.count = kept;
    return listed;
}
