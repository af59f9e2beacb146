// Clearance: a strip along each wall and a wedge round each jutting corner are cut out of the source.
// Each spreads from its wall over the surface, so it never reaches a floor above or below.
#include "nav/mesh/view.h"

// A use of a ring is its number times this, plus the sides that it splits.
enum { USES = PROWL_CUTS + 1 };

// Holds the places whose offset from `origin` has a product of 0 or more with `normal`.
typedef struct {
    ProwlVector origin, normal;
} HalfPlane;

typedef struct {
    ProwlUpdate *update;
    ProwlVector a, b; // the wall, or for a wedge its corner twice
    HalfPlane planes[3];
    double rank;   // orders the bands by their places alone
    int32_t first; // the first of the dirty cells that are being cut
} Band;

// The place of a source triangle among the cells that are being cut, or PROWL_NONE.
static int32_t turn_of(const Band *band, int32_t triangle) {
    const ProwlCutScratch *scratch = band->update->scratch;
    int32_t position = scratch->labels.items[triangle];
    bool is_listed =
        position >= band->first && position < scratch->dirty.count && scratch->dirty.items[position] == triangle;
    return is_listed ? position - band->first : PROWL_NONE;
}

static bool has_wall(const ProwlMesh *mesh, ProwlEdge edge) {
    return prowl_wall_from(mesh, prowl_edge_vertex(mesh, edge)) != PROWL_NONE;
}

// The planes leave only what lies square to a strip's wall, whose inward normal is that of the last.
static bool spreads_over(const Band *band, ProwlEdge edge) {
    const ProwlMesh *mesh = band->update->map->source;
    ProwlVector start = prowl_edge_start(mesh, edge), end = prowl_edge_end(mesh, edge), p = start, q = end;
    bool is_wedge = prowl_same_place(band->a, band->b);
    double at_p = 0, at_q = 0;
    for (int i = 0; i < PROWL_COUNT(band->planes) - is_wedge; i++) {
        at_p = prowl_dot(prowl_subtract(p, band->planes[i].origin), band->planes[i].normal);
        at_q = prowl_dot(prowl_subtract(q, band->planes[i].origin), band->planes[i].normal);
        if (at_p < 0 && at_q < 0) return false;
        if (at_p < 0 || at_q < 0) *(at_p < 0 ? &p : &q) = prowl_between(p, q, at_p / (at_p - at_q));
    }
    double depth = prowl_max(prowl_min(at_p, at_q), 0), reach = prowl_band_reach(band->update);
    double squared = is_wedge ? prowl_segment_gap_squared(p, q, band->a) : depth * depth;
    if (squared > reach * reach) return false;
    // Past an edge whose every point is nearer to the walls at its ends, this wall is never the nearest.
    return squared <= 0.281 * prowl_distance_squared(start, end) || !has_wall(mesh, edge) ||
           !has_wall(mesh, prowl_next_edge(edge));
}

static bool reach_triangle(ProwlCutScratch *scratch, int32_t triangle) {
    if (scratch->flood.marks.items[triangle] == scratch->flood.stamp) return true;
    scratch->flood.marks.items[triangle] = scratch->flood.stamp;
    return prowl_array_push(&scratch->queue, triangle);
}

static bool note_use(const Band *band, int32_t triangle, int sides) {
    ProwlCutScratch *scratch = band->update->scratch;
    int32_t turn = turn_of(band, triangle);
    if (turn == PROWL_NONE || scratch->covered.items[turn]) return true;
    bool is_covered = sides == PROWL_CUTS;
    double clearance = band->update->view->body.clearance;
    for (int side = 0; side < 3 && is_covered; side++) {
        ProwlVector corner = prowl_corner(band->update->map->source, triangle, side);
        is_covered = prowl_segment_gap_squared(band->a, band->b, corner) < clearance * clearance;
    }
    scratch->covered.items[turn] = is_covered;
    return is_covered ||
           prowl_array_push(&scratch->uses,
                            (ProwlRecord){turn, 0, band->rank, (scratch->bands.ring_ends.count - 1) * USES + sides});
}

// Whether the newest ring may touch an edge that it does not spread over, by its flare or by rounding.
static bool grazes(const Band *band, ProwlEdge edge) {
    const ProwlCutScratch *scratch = band->update->scratch;
    const ProwlMesh *mesh = band->update->map->source;
    const ProwlIndices *ends = &scratch->bands.ring_ends;
    int32_t start = ends->count > 1 ? ends->items[ends->count - 2] : 0;
    return turn_of(band, prowl_edge_triangle(edge)) != PROWL_NONE &&
           !prowl_ring_misses_line(prowl_edge_start(mesh, edge), prowl_edge_end(mesh, edge),
                                   scratch->bands.points.items + start, scratch->bands.points.count - start,
                                   scratch->tolerance);
}

// Spreads the newest ring from the triangles in the queue.
static bool spread(const Band *band) {
    ProwlCutScratch *scratch = band->update->scratch;
    const ProwlMesh *mesh = band->update->map->source;
    for (int pass = 0; pass < 2; pass++) {
        for (int32_t i = 0; i < scratch->queue.count; i++) {
            int32_t triangle = scratch->queue.items[i];
            if (pass == 1 && !note_use(band, triangle, PROWL_CUTS)) return false;
            for (ProwlEdge edge = prowl_edge(triangle, 0); edge < prowl_edge(triangle, 3); edge++) {
                ProwlEdge twin = prowl_twin(mesh, edge);
                int32_t beyond = prowl_edge_triangle(twin);
                if (twin == PROWL_NONE || scratch->flood.marks.items[beyond] == scratch->flood.stamp) continue;
                bool noted = pass == 0 ? !spreads_over(band, edge) || reach_triangle(scratch, beyond)
                                       : !grazes(band, twin) || note_use(band, beyond, 1 << prowl_edge_side(twin));
                if (!noted) return false;
            }
        }
    }
    return true;
}

static bool begin_ring(const Band *band, const ProwlVector *points, int32_t count) {
    ProwlCutScratch *scratch = band->update->scratch;
    for (int32_t i = 0; i < count; i++) {
        if (!prowl_array_push(&scratch->bands.points, points[i])) return false;
    }
    scratch->queue.count = 0;
    return prowl_array_push(&scratch->bands.ring_ends, scratch->bands.points.count) &&
           prowl_flood_begin(&scratch->flood, band->update->map->source->triangles.count);
}

static double radius_of(const ProwlUpdate *update) {
    return update->view->body.clearance + 4 * update->scratch->tolerance;
}

// Strips flare by this much at each end, so that rounding leaves no crack between one and the next.
static double flare_of(const ProwlUpdate *update) {
    return prowl_max(radius_of(update) * 0x1p-16, 8 * update->scratch->tolerance);
}

static bool lay_strip(ProwlUpdate *update, ProwlEdge wall, int32_t first) {
    const ProwlMesh *mesh = update->map->source;
    ProwlVector a = prowl_edge_start(mesh, wall), b = prowl_edge_end(mesh, wall);
    ProwlVector along = prowl_normalize(prowl_subtract(b, a)), inward = prowl_left_of(along);
    ProwlVector out = prowl_scale(inward, radius_of(update)), flare = prowl_scale(along, flare_of(update));
    ProwlVector hair = prowl_scale(along, update->scratch->tolerance / 8);
    Band band = {update,
                 a,
                 b,
                 {{prowl_add(a, hair), along},
                  {prowl_subtract(b, hair), prowl_scale(along, -1)},
                  {prowl_subtract(a, prowl_left_of(hair)), inward}},
                 (double)prowl_hash_place(prowl_hash_place(0, a), b),
                 first};
    const ProwlVector ring[] = {a, b, prowl_add(prowl_add(b, out), flare), prowl_subtract(prowl_add(a, out), flare)};
    return begin_ring(&band, ring, PROWL_COUNT(ring)) && reach_triangle(update->scratch, prowl_edge_triangle(wall)) &&
           spread(&band);
}

static bool lay_wedge(ProwlUpdate *update, ProwlEdge wall, int32_t first) {
    const ProwlMesh *mesh = update->map->source;
    ProwlEdge next = prowl_wall_from(mesh, prowl_edge_vertex(mesh, prowl_next_edge(wall)));
    ProwlVector a = prowl_edge_start(mesh, wall), b = prowl_edge_end(mesh, wall), c = prowl_edge_end(mesh, next);
    if (prowl_orient(a, b, c) > 0) return true; // the corner is a nook
    ProwlVector before = prowl_normalize(prowl_subtract(b, a)), after = prowl_normalize(prowl_subtract(c, b));
    double radius = radius_of(update);
    if (prowl_distance(before, after) * radius < flare_of(update)) return true;
    ProwlVector hair = prowl_scale(prowl_subtract(after, before), update->scratch->tolerance);
    Band band = {update,
                 b,
                 b,
                 {{prowl_add(b, hair), before}, {prowl_add(b, hair), prowl_scale(after, -1)}},
                 (double)prowl_hash_place(prowl_hash_place(prowl_hash_place(0, a), b), c),
                 first};
    ProwlOutlines *arc = &update->scratch->arc;
    prowl_outlines_clear(arc);
    if (!prowl_outlines_add_band(arc, a, b, c, radius)) return false;
    PROWL_ASSERT(arc->points.count > 4);
    prowl_array_last(&arc->points) = prowl_add(b, prowl_scale(prowl_left_of(before), radius));
    if (!begin_ring(&band, arc->points.items + 1, arc->points.count - 1)) return false;
    for (ProwlEdge edge = next; edge != PROWL_NONE; edge = prowl_edge_around(mesh, edge)) {
        if (!reach_triangle(update->scratch, prowl_edge_triangle(edge))) return false;
    }
    return spread(&band);
}

typedef struct {
    ProwlUpdate *update;
    ProwlBounds bounds;
    HalfPlane sides[3]; // of a cell, moved out by the bands' reach
} WallSearch;

static bool is_beyond(const WallSearch *search, ProwlVector a, ProwlVector b) {
    ProwlBounds bounds = prowl_segment_bounds(a, b);
    double least = INFINITY;
    for (const HalfPlane *side = search->sides; side < search->sides + 3; side++) {
        least = prowl_min(least, prowl_max(prowl_dot(prowl_subtract(a, side->origin), side->normal),
                                           prowl_dot(prowl_subtract(b, side->origin), side->normal)));
    }
    return least < 0 || !prowl_bounds_overlap(bounds, search->bounds);
}

static bool note_nearby(void *context, int32_t triangle) {
    const WallSearch *search = (const WallSearch *)context;
    ProwlUpdate *update = search->update;
    const ProwlMesh *mesh = update->map->source;
    if (update->scratch->flood.marks.items[triangle] == update->scratch->flood.stamp) return true;
    for (ProwlEdge edge = prowl_edge(triangle, 0); edge < prowl_edge(triangle, 3); edge++) {
        if (prowl_twin(mesh, edge) == PROWL_NONE &&
            !is_beyond(search, prowl_edge_start(mesh, edge), prowl_edge_end(mesh, edge))) {
            update->failed |= !reach_triangle(update->scratch, triangle);
        }
    }
    return !update->failed;
}

static void find_walls_near(ProwlUpdate *update, int32_t triangle) {
    const ProwlMesh *mesh = update->map->source;
    double reach = prowl_band_reach(update);
    WallSearch search = {update, prowl_bounds_grown(prowl_triangle_bounds(mesh, triangle), reach)};
    for (int side = 0; side < 3; side++) {
        ProwlVector a = prowl_corner(mesh, triangle, side), b = prowl_edge_end(mesh, prowl_edge(triangle, side));
        ProwlVector inward = prowl_left_of(prowl_normalize(prowl_subtract(b, a)));
        search.sides[side] = (HalfPlane){prowl_subtract(a, prowl_scale(inward, reach)), inward};
    }
    prowl_mesh_visit(mesh, search.bounds, note_nearby, &search);
}

// Every point of a triangle lies within its longest edge, over the root of three, of a corner.
static bool is_within_bands(const ProwlUpdate *update, int32_t triangle) {
    const ProwlMesh *mesh = update->map->source;
    double limit = 3 * update->view->body.clearance * update->view->body.clearance;
    for (ProwlEdge edge = prowl_edge(triangle, 0); edge < prowl_edge(triangle, 3); edge++) {
        double squared = prowl_distance_squared(prowl_edge_start(mesh, edge), prowl_edge_end(mesh, edge));
        if (!has_wall(mesh, edge) || squared >= limit) return false;
    }
    return true;
}

// Lists the triangles whose walls may reach the cells that are being cut.
static bool list_nearby(ProwlUpdate *update, int32_t first) {
    ProwlCutScratch *scratch = update->scratch;
    const ProwlMesh *mesh = update->map->source;
    if (!prowl_flood_begin(&scratch->flood, mesh->triangles.count) ||
        !prowl_array_reserve(&scratch->covered, scratch->dirty.count - first) ||
        !prowl_array_reserve(&scratch->labels, mesh->triangles.count)) {
        return false;
    }
    while (scratch->labels.count < mesh->triangles.count) scratch->labels.items[scratch->labels.count++] = PROWL_NONE;
    scratch->queue.count = 0;
    for (int32_t i = first; i < scratch->dirty.count; i++) {
        int32_t triangle = scratch->dirty.items[i];
        scratch->labels.items[triangle] = i;
        scratch->covered.items[i - first] = is_within_bands(update, triangle);
        if (update->map->is_invalid) {
            update->failed |= !reach_triangle(scratch, triangle);
        } else if (!scratch->covered.items[i - first]) {
            find_walls_near(update, triangle);
        }
    }
    return !update->failed && prowl_array_copy(&scratch->nearby, &scratch->queue);
}

// `ring_ends` gets each ring's own length, since a cutter's outlines start at its first point.
static ProwlCutter cutter_of(ProwlCutScratch *scratch, ProwlRecord use) {
    int32_t ring = use.item / USES, start = ring > 0 ? scratch->bands.ring_ends.items[ring - 1] : 0;
    int32_t *length = &scratch->ring_ends.items[ring];
    *length = scratch->bands.ring_ends.items[ring] - start;
    ProwlOutlines outlines = {{scratch->bands.points.items + start, *length, 0}, {length, 1, 0}};
    return (ProwlCutter){outlines, use.value, 0, (uint8_t)(use.item % USES), true};
}

static uint64_t signature_of(const ProwlUpdate *update, int32_t cell) {
    const ProwlMesh *mesh = update->map->source;
    uint64_t signature = mesh->triangles.items[cell].area;
    for (ProwlEdge edge = prowl_edge(cell, 0); edge < prowl_edge(cell, 3); edge++) {
        ProwlPoint corner = prowl_edge_point(mesh, edge);
        signature =
            prowl_hash_place(prowl_hash_place(signature, prowl_ground(corner)), (ProwlVector){corner.height, 0});
    }
    for (int32_t i = 0; i < update->scratch->cutters.count; i++) {
        const ProwlCutter *cutter = &update->scratch->cutters.items[i];
        signature += prowl_hash_place(0, (ProwlVector){cutter->rank, (double)cutter->sides});
    }
    return signature;
}

static bool renew(ProwlUpdate *update, int32_t number, bool is_covered) {
    ProwlCell *cell = &update->map->cells.items[number];
    uint64_t signature = is_covered ? 0 : signature_of(update, number);
    if (cell->stamp != update->map->stamp) {
        if (cell->signature == signature) return true;
        prowl_clear_cell(update, number);
    }
    cell->signature = signature;
    ProwlCellOutline outline = prowl_cell_outline(update->map, number);
    return !update->failed && (is_covered || prowl_cut_cell(update, number, &outline));
}

bool prowl_cut_bands(ProwlUpdate *update, int32_t first) {
    ProwlCutScratch *scratch = update->scratch;
    const ProwlMesh *mesh = update->map->source;
    if (prowl_is_too_narrow(mesh->bounds, update->view->body.clearance)) return true;
    prowl_outlines_clear(&scratch->bands);
    scratch->uses.count = 0;
    if (!list_nearby(update, first)) return false;
    for (int32_t i = 0; i < scratch->nearby.count; i++) {
        for (int side = 0; side < 3; side++) {
            ProwlEdge wall = prowl_edge(scratch->nearby.items[i], side);
            if (prowl_twin(mesh, wall) != PROWL_NONE) continue;
            if (!lay_strip(update, wall, first) || !lay_wedge(update, wall, first)) return false;
        }
    }
    if (!prowl_sort_records(&scratch->uses, scratch->dirty.count - first) ||
        !prowl_array_reserve(&scratch->ring_ends, scratch->bands.ring_ends.count)) {
        return false;
    }
    for (int32_t turn = 0, use = 0; first + turn < scratch->dirty.count; turn++) {
        scratch->cutters.count = 0;
        for (; use < scratch->uses.count && scratch->uses.items[use].major == turn; use++) {
            if (!prowl_array_push(&scratch->cutters, cutter_of(scratch, scratch->uses.items[use]))) return false;
        }
        if (!renew(update, scratch->dirty.items[first + turn], scratch->covered.items[turn])) return false;
    }
    return true;
}
