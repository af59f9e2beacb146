// Cutting shapes out of one cell. Its border gets a point wherever a shape crosses it or a neighbour has a corner.
#include "nav/mesh/view.h"

#include <stdlib.h>

// Halving a double's range more often than this cannot give a new corner.
enum { MOST_BISECTIONS = 64 };

typedef struct {
    ProwlUpdate *update;
    const ProwlShard *shard;
    int32_t cell;
    int32_t first_area; // among the cutters; those from here on are layers 1 and up
} Job;

double prowl_outlines_rank(const ProwlOutlines *outlines) {
    uint64_t hash = 0;
    for (int32_t i = 0; i < outlines->points.count; i++) hash = prowl_hash_place(hash, outlines->points.items[i]);
    return -1 - (double)(hash >> 12);
}

static int by_rank(const void *first, const void *second) {
    const ProwlCutter *a = first, *b = second;
    if (a->rank != b->rank) return a->rank < b->rank ? -1 : 1;
    return a->tie != b->tie ? (a->tie > b->tie) - (a->tie < b->tie) : a->sides - b->sides;
}

static bool trace_edge(const Job *job, int edge, ProwlVector a, ProwlVector b, int depth) {
    ProwlWorkshop *shop = job->update->shop;
    ProwlVector middle = prowl_middle(a, b);
    if (depth < MOST_BISECTIONS && prowl_is_cell_corner(job->update->ledger, job->shard, edge, middle)) {
        return trace_edge(job, edge, a, middle, depth + 1) && trace_edge(job, edge, middle, b, depth + 1);
    }
    if (!prowl_array_push(&shop->border, a)) return false;
    int32_t first = shop->border.count;
    uint8_t side = job->shard->side[edge];
    for (int32_t i = 0; i < shop->cutters.count; i++) {
        const ProwlOutlines *outlines = &shop->cutters.items[i].outlines;
        if ((shop->cutters.items[i].sides >> side & 1) &&
            !prowl_add_splits(&shop->border, a, b, outlines->points.items, outlines->ring_ends.items,
                              outlines->ring_ends.count, shop->tolerance)) {
            return false;
        }
    }
    prowl_order_splits(&shop->border, first, a, b, shop->tolerance);
    while (shop->border_sides.count < shop->border.count) {
        if (!prowl_array_push(&shop->border_sides, side)) return false;
    }
    return true;
}

static int32_t value_of(const Job *job, ProwlKind area) {
    return job->update->view->body.forbidden[area / 64] >> area % 64 & 1 ? PROWL_DROPPED : area;
}

static int32_t rule(ProwlCover cover, const void *context) {
    const Job *job = context;
    if (cover.layers & 1) return PROWL_DROPPED;
    return value_of(job, cover.top > 0 ? job->update->shop->cutters.items[job->first_area + cover.top - 1].area
                                       : job->update->ledger->source->triangles.items[job->shard->source].area);
}

// `vertex` and `twin` are as in a cut whose first triangle is staged at `first`.
static bool stage(const Job *job, const ProwlVector *places, const ProwlCutTriangle *triangle, int32_t first) {
    ProwlWorkshop *shop = job->update->shop;
    ProwlStaged staged = {.origin = {job->cell, job->shard->source}, .area = (ProwlKind)triangle->value};
    for (int side = 0; side < 3; side++) {
        int32_t from = triangle->vertex[side], to = triangle->vertex[(side + 1) % 3];
        bool on_border = from < shop->border.count && to == (from + 1) % shop->border.count;
        staged.corner[side] = places[from];
        staged.twin[side] = triangle->twin[side] < 0 ? PROWL_NONE : triangle->twin[side] + prowl_edge(first, 0);
        staged.origin.side[side] = on_border ? shop->border_sides.items[from] : PROWL_INSIDE;
    }
    return shop->staged.count < 4 * PROWL_MAX_TRIANGLES && prowl_array_push(&shop->staged, staged);
}

static bool holds(const ProwlOutlines *outlines, ProwlVector place) {
    int32_t winding = 0;
    for (int32_t ring = 0, start = 0; ring < outlines->ring_ends.count; start = outlines->ring_ends.items[ring++]) {
        for (int32_t end = outlines->ring_ends.items[ring], i = start; i < end; i++) {
            ProwlVector a = outlines->points.items[i], b = outlines->points.items[i + 1 < end ? i + 1 : start];
            if (a.y <= place.y && place.y < b.y) winding += prowl_orient(a, b, place) > 0;
            if (b.y <= place.y && place.y < a.y) winding -= prowl_orient(a, b, place) < 0;
        }
    }
    return winding > 0;
}

static int32_t value_at(const Job *job, ProwlVector place) {
    const ProwlWorkshop *shop = job->update->shop;
    ProwlCover cover = {0, -1};
    for (int32_t i = 0; i < shop->cutters.count; i++) {
        if (shop->cutters.items[i].sides != PROWL_CUTS || !holds(&shop->cutters.items[i].outlines, place)) continue;
        cover.layers |= i < job->first_area;
        cover.top = i - job->first_area + 1;
    }
    return rule(cover, job);
}

// A sliver as thin as rounding may have a border that crosses itself. It is cut between the border's points alone.
static bool cut_roughly(const Job *job) {
    ProwlWorkshop *shop = job->update->shop;
    const ProwlVector *points = shop->border.items;
    if (!prowl_cut_face(&shop->face_cutter, points, shop->border.count)) return false;
    for (int32_t i = 0; i < shop->face_cutter.triangles.count; i += 3) {
        const int32_t *corner = &shop->face_cutter.triangles.items[i];
        ProwlVector centre = prowl_middle(points[corner[0]], prowl_middle(points[corner[1]], points[corner[2]]));
        ProwlCutTriangle triangle = {{corner[0], corner[1], corner[2]}, {-1, -1, -1}, value_at(job, centre)};
        if (triangle.value == PROWL_DROPPED) continue;
        if (!stage(job, points, &triangle, 0)) return false;
        uint8_t *sides = prowl_array_last(&shop->staged).origin.side;
        for (int side = 0; side < 3; side++) sides[side] = sides[side] == PROWL_INSIDE ? PROWL_SEAM : sides[side];
    }
    return true;
}

static bool cut_finely(const Job *job) {
    ProwlWorkshop *shop = job->update->shop;
    prowl_overlay_begin(shop->overlay, shop->tolerance);
    prowl_overlay_set_border(shop->overlay, shop->border.items, shop->border.count);
    for (int32_t i = 0; i < shop->cutters.count; i++) {
        if (shop->cutters.items[i].sides != PROWL_CUTS) continue;
        int32_t layer = i < job->first_area ? 0 : i - job->first_area + 1;
        prowl_overlay_add_outlines(shop->overlay, &shop->cutters.items[i].outlines, layer);
    }
    const ProwlCut *cut = NULL;
    ProwlStatus status = prowl_overlay_cut(shop->overlay, rule, job, &cut, NULL);
    if (status != PROWL_OK) return status == PROWL_BAD_DATA && cut_roughly(job);
    int32_t first = shop->staged.count;
    for (int32_t i = 0; i < cut->triangles.count; i++) {
        if (!stage(job, cut->vertices.items, &cut->triangles.items[i], first)) return false;
    }
    return true;
}

bool prowl_cut_cell(ProwlUpdate *update, int32_t cell, const ProwlShard *shard) {
    ProwlWorkshop *shop = update->shop;
    Job job = {update, shard, cell, 0};
    if (shop->cutters.count > 1) qsort(shop->cutters.items, (size_t)shop->cutters.count, sizeof(ProwlCutter), by_rank);
    while (job.first_area < shop->cutters.count && shop->cutters.items[job.first_area].area == 0) job.first_area++;
    shop->border.count = shop->border_sides.count = 0;
    for (int edge = 0; edge < 3; edge++) {
        if (!trace_edge(&job, edge, shard->corner[edge], shard->corner[(edge + 1) % 3], 0)) return false;
    }
    if (shop->cutters.count > 0 || shop->border.count > 3) return cut_finely(&job);
    ProwlCutTriangle whole = {{0, 1, 2}, {-1, -1, -1}, rule((ProwlCover){0, -1}, &job)};
    return whole.value == PROWL_DROPPED || stage(&job, shard->corner, &whole, 0);
}
