// Cutting shapes out of one cell. Its border gets a point wherever a shape crosses it or a neighbour has a corner.
#include "geometry/convex_cut.h"
#include "nav/mesh/view.h"

// Halving a double's range more often than this cannot give a new corner.
enum { MOST_BISECTIONS = 64 };

typedef struct {
    ProwlUpdate *update;
    const ProwlCellOutline *outline;
    int32_t cell;
    int32_t first_area; // among the cutters; those from here on are layers 1 and up
} CellCut;

static bool trace_edge(const CellCut *job, int edge, ProwlVector a, ProwlVector b, int depth) {
    ProwlCutScratch *scratch = job->update->scratch;
    ProwlVector middle = prowl_middle(a, b);
    if (depth < MOST_BISECTIONS && prowl_is_cell_corner(job->update->map, job->outline, edge, middle)) {
        return trace_edge(job, edge, a, middle, depth + 1) && trace_edge(job, edge, middle, b, depth + 1);
    }
    if (!prowl_array_push(&scratch->border, a)) return false;
    int32_t first = scratch->border.count;
    uint8_t side = job->outline->side[edge];
    for (int32_t i = 0; i < scratch->cutters.count; i++) {
        const ProwlOutlines *outlines = &scratch->cutters.items[i].outlines;
        if ((scratch->cutters.items[i].sides >> side & 1) &&
            !prowl_add_splits(&scratch->border, a, b, outlines->points.items, outlines->ring_ends.items,
                              outlines->ring_ends.count, scratch->tolerance)) {
            return false;
        }
    }
    prowl_order_splits(&scratch->border, first, a, b, scratch->tolerance);
    while (scratch->border_sides.count < scratch->border.count) {
        if (!prowl_array_push(&scratch->border_sides, side)) return false;
    }
    return true;
}

static int32_t value_of(const CellCut *job, ProwlKind area) {
    return job->update->view->body.forbidden[area / 64] >> area % 64 & 1 ? PROWL_DROPPED : area;
}

static int32_t rule(ProwlCover cover, const void *context) {
    const CellCut *job = (const CellCut *)context;
    if (cover.layers & 1) return PROWL_DROPPED;
    return value_of(job, cover.top > 0 ? job->update->scratch->cutters.items[job->first_area + cover.top - 1].area
                                       : job->update->map->source->triangles.items[job->outline->source].area);
}

// `vertex` and `twin` are as in a cut whose first triangle is staged at `first`.
static bool stage(const CellCut *job, const ProwlVector *places, const ProwlCutTriangle *triangle, int32_t first) {
    PROWL_ASSERT(prowl_orient(places[triangle->vertex[0]], places[triangle->vertex[1]], places[triangle->vertex[2]]) >
                 0);
    ProwlCutScratch *scratch = job->update->scratch;
    ProwlStaged staged = {.origin = {job->cell, job->outline->source}, .area = (ProwlKind)triangle->value};
    for (int side = 0; side < 3; side++) {
        int32_t from = triangle->vertex[side], to = triangle->vertex[(side + 1) % 3];
        bool on_border = from < scratch->border.count && to == (from + 1) % scratch->border.count;
        staged.corner[side] = places[from];
        staged.heights.at[side] = prowl_mesh_height(job->update->map->source, job->outline->source, places[from]);
        staged.twin[side] = triangle->twin[side] < 0 ? PROWL_NONE : triangle->twin[side] + prowl_edge(first, 0);
        staged.origin.side[side] = on_border ? scratch->border_sides.items[from] : PROWL_INSIDE;
    }
    return scratch->staged.count < 4 * PROWL_MAX_TRIANGLES && prowl_array_push(&scratch->staged, staged);
}

static int32_t value_at(const CellCut *job, ProwlVector place) {
    const ProwlCutScratch *scratch = job->update->scratch;
    ProwlCover cover = {0, -1};
    for (int32_t i = 0; i < scratch->cutters.count; i++) {
        if (scratch->cutters.items[i].sides != PROWL_CUTS ||
            !prowl_outlines_hold(&scratch->cutters.items[i].outlines, place))
            continue;
        cover.layers |= i < job->first_area;
        cover.top = i - job->first_area + 1;
    }
    return rule(cover, job);
}

// Near the tip of a very thin cell, rounding may make the border cross itself. Such a cell is cut like a ladder between
// its two long sides, whose rungs then follow whatever crosses it.
static bool cut_roughly(const CellCut *job) {
    ProwlCutScratch *scratch = job->update->scratch;
    const ProwlVector *points = scratch->border.items, *corner = job->outline->corner;
    int longest = prowl_longest_side(corner);
    ProwlVector along = prowl_subtract(corner[(longest + 1) % 3], corner[longest]);
    int32_t count = scratch->border.count, right = 0;
    while (!prowl_same_place(points[right], corner[longest])) right++;
    for (int32_t left = right, step = 1; step < count; step++) {
        int32_t next_right = (right + 1) % count, next_left = (left + count - 1) % count;
        bool is_right = prowl_dot(prowl_subtract(points[next_right], points[next_left]), along) <= 0;
        ProwlCutTriangle triangle = {{right, is_right ? next_right : next_left, left}, {-1, -1, -1}};
        *(is_right ? &right : &left) = triangle.vertex[1];
        ProwlVector a = points[triangle.vertex[0]], b = points[triangle.vertex[1]], c = points[triangle.vertex[2]];
        triangle.value = value_at(job, prowl_middle(b, prowl_middle(a, c)));
        if (triangle.value == PROWL_DROPPED || prowl_orient(a, b, c) <= 0) continue;
        if (!stage(job, points, &triangle, 0)) return false;
        uint8_t *sides = prowl_array_last(&scratch->staged).origin.side;
        for (int side = 0; side < 3; side++) sides[side] = sides[side] == PROWL_INSIDE ? PROWL_SEAM : sides[side];
    }
    return true;
}

static bool cut_finely(const CellCut *job) {
    ProwlCutScratch *scratch = job->update->scratch;
    prowl_overlay_begin(scratch->overlay, scratch->tolerance);
    prowl_overlay_set_border(scratch->overlay, scratch->border.items, scratch->border.count);
    for (int32_t i = 0; i < scratch->cutters.count; i++) {
        if (scratch->cutters.items[i].sides != PROWL_CUTS) continue;
        int32_t layer = i < job->first_area ? 0 : i - job->first_area + 1;
        prowl_overlay_add_outlines(scratch->overlay, &scratch->cutters.items[i].outlines, layer);
    }
    const ProwlCut *cut = NULL;
    ProwlStatus status = prowl_overlay_cut(scratch->overlay, rule, job, &cut, NULL);
    if (status != PROWL_OK) return status == PROWL_BAD_DATA && cut_roughly(job);
    int32_t first = scratch->staged.count;
    for (int32_t i = 0; i < cut->triangles.count; i++) {
        if (!stage(job, cut->vertices.items, &cut->triangles.items[i], first)) return false;
    }
    return true;
}

// False unless every cutter is a convex ring that removes ground.
static bool list_convex_rings(const CellCut *job, ProwlConvexCut *cut) {
    const ProwlCutScratch *scratch = job->update->scratch;
    cut->border = scratch->border.items;
    cut->tolerance = scratch->tolerance;
    cut->ring_count = 0;
    for (int32_t i = 0; i < scratch->cutters.count; i++) {
        const ProwlCutter *cutter = &scratch->cutters.items[i];
        if (cutter->sides != PROWL_CUTS) continue;
        if (!cutter->is_convex || cutter->area != 0 || cut->ring_count == PROWL_MOST_CONVEX_RINGS) return false;
        cut->rings[cut->ring_count++] = (ProwlConvexRing){cutter->outlines.points.items, cutter->outlines.points.count};
    }
    return true;
}

bool prowl_cut_cell(ProwlUpdate *update, int32_t cell, const ProwlCellOutline *outline) {
    ProwlCutScratch *scratch = update->scratch;
    CellCut job = {update, outline, cell, 0};
    for (int32_t i = 1; i < scratch->cutters.count; i++)
        PROWL_ASSERT(scratch->cutters.items[i - 1].rank <= scratch->cutters.items[i].rank);
    while (job.first_area < scratch->cutters.count && scratch->cutters.items[job.first_area].area == 0)
        job.first_area++;
    scratch->border.count = scratch->border_sides.count = 0;
    ProwlConvexCut cut;
    for (int edge = 0; edge < 3; edge++) {
        if (!trace_edge(&job, edge, outline->corner[edge], outline->corner[(edge + 1) % 3], 0)) return false;
        cut.side_ends[edge] = scratch->border.count;
    }
    ProwlCutTriangle whole = {{0, 1, 2}, {-1, -1, -1}, rule((ProwlCover){0, -1}, &job)};
    bool is_convex = list_convex_rings(&job, &cut);
    if (is_convex && cut.ring_count == 0 && scratch->border.count == 3)
        return whole.value == PROWL_DROPPED || stage(&job, outline->corner, &whole, 0);
    if (!is_convex || !prowl_cut_convex(&cut)) return cut_finely(&job);
    for (int32_t i = 0, first = scratch->staged.count; i < cut.triangle_count && whole.value != PROWL_DROPPED; i++) {
        cut.triangles[i].value = whole.value;
        if (!stage(&job, cut.vertices, &cut.triangles[i], first)) return false;
    }
    return true;
}
