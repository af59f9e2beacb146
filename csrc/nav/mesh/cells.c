// The cells of a view, and the footprints that touch them. A crowded cell is halved across its longest edge, which
// keeps a change local on an open field of two triangles. Recursion here is no deeper than MOST_HALVINGS.
#include "nav/mesh/view.h"

#include <stdlib.h>

enum { CROWD = 10, MOST_HALVINGS = 40 };

ProwlCellOutline prowl_cell_outline(const ProwlCellMap *map, int32_t cell) {
    const ProwlMesh *source = map->source;
    if (cell >= PROWL_FIRST_HALF) return map->halves.items[cell - PROWL_FIRST_HALF].outline;
    return (ProwlCellOutline){
        {prowl_corner(source, cell, 0), prowl_corner(source, cell, 1), prowl_corner(source, cell, 2)}, cell, {0, 1, 2}};
}

static bool touches(const ProwlCellOutline *outline, ProwlBounds bounds) {
    return prowl_triangle_touches(outline->corner[0], outline->corner[1], outline->corner[2], bounds);
}

// Whether a source triangle is between a footprint's bottom and top anywhere under it.
static bool is_on_floor(const ProwlMesh *source, int32_t triangle, const ProwlFootprint *footprint) {
    if (isinf(footprint->bottom) && isinf(footprint->top)) return true;
    ProwlBounds bounds = footprint->bounds;
    double low = INFINITY, high = -INFINITY;
    for (int i = 0; i < 4; i++) {
        ProwlVector corner = {i & 1 ? bounds.max.x : bounds.min.x, i & 2 ? bounds.max.y : bounds.min.y};
        double height = prowl_mesh_height(source, triangle, corner);
        low = prowl_min(low, height);
        high = prowl_max(high, height);
    }
    return low <= footprint->top + source->tolerance && high >= footprint->bottom - source->tolerance;
}

typedef struct {
    ProwlUpdate *update;
    const ProwlCellOutline *outline;
    double small; // a footprint no wider than this counts toward a crowd
    int count;
} FootprintSearch;

// NULL unless the view heeds the footprint and it touches the cell.
static const ProwlFootprint *footprint_at(const FootprintSearch *search, int32_t slot) {
    const ProwlFootprint *footprint = &search->update->zone->footprints->slots.items[slot];
    if (!prowl_footprint_affects(footprint, &search->update->view->body)) return NULL;
    return touches(search->outline, footprint->bounds) ? footprint : NULL;
}

static bool count_footprint(void *context, int32_t slot) {
    FootprintSearch *search = (FootprintSearch *)context;
    const ProwlFootprint *footprint = footprint_at(search, slot);
    if (!footprint || !is_on_floor(search->update->map->source, search->outline->source, footprint)) return true;
    search->count += prowl_distance(footprint->bounds.min, footprint->bounds.max) <= search->small;
    return search->count <= CROWD;
}

static bool is_crowded(ProwlUpdate *update, const ProwlCellOutline *outline) {
    if (update->zone->footprints->index.item_count <= CROWD) return false;
    int longest = prowl_longest_side(outline->corner);
    double length = prowl_distance(outline->corner[longest], outline->corner[(longest + 1) % 3]);
    double thickness = prowl_orient(outline->corner[0], outline->corner[1], outline->corner[2]) / length;
    if (thickness < 4096 * update->scratch->tolerance) return false;
    FootprintSearch search = {update, outline, length / 4, 0};
    prowl_locator_overlap(&update->zone->footprints->index, prowl_corner_bounds(outline->corner), count_footprint,
                          &search);
    return search.count > CROWD;
}

static bool add_cutter(void *context, int32_t slot) {
    const FootprintSearch *search = (const FootprintSearch *)context;
    const ProwlFootprint *footprint = footprint_at(search, slot);
    if (!footprint) return true;
    const ProwlMesh *source = search->update->map->source;
    ProwlCutter cutter = {footprint->outlines, footprint->rank, footprint->area, PROWL_CUTS, footprint->is_convex};
    if (!is_on_floor(source, search->outline->source, footprint)) {
        cutter.sides = 0;
        for (int side = 0; side < 3; side++) {
            ProwlEdge twin = source->triangles.items[search->outline->source].twin[side];
            if (twin == PROWL_NONE || !is_on_floor(source, prowl_edge_triangle(twin), footprint)) continue;
            cutter.sides |= (uint8_t)(1 << side);
        }
        if (cutter.sides == 0) return true;
    }
    if (!prowl_array_push(&search->update->scratch->cutters, cutter)) search->update->failed = true;
    return !search->update->failed;
}

static int by_rank(const void *first, const void *second) {
    double a = ((const ProwlCutter *)first)->rank, b = ((const ProwlCutter *)second)->rank;
    return a != b ? (a > b) - (a < b) : ((const ProwlCutter *)first)->sides - ((const ProwlCutter *)second)->sides;
}

bool prowl_gather_footprints(ProwlUpdate *update, const ProwlCellOutline *outline) {
    update->scratch->cutters.count = 0;
    FootprintSearch search = {update, outline, 0, 0};
    prowl_locator_overlap(&update->zone->footprints->index, prowl_corner_bounds(outline->corner), add_cutter, &search);
    if (update->scratch->cutters.count > 1)
        qsort(update->scratch->cutters.items, (size_t)update->scratch->cutters.count, sizeof(ProwlCutter), by_rank);
    return !update->failed;
}

void prowl_log_bounds(ProwlUpdate *update, ProwlBounds bounds) {
    ProwlChange change = update->cause;
    change.ground = !update->view;
    change.bounds = prowl_bounds_grown(bounds, update->scratch->tolerance);
    for (const ProwlChange *logged = update->log; logged < update->log + update->log_count; logged++) {
        if (prowl_bounds_hold(logged->bounds, change.bounds) && logged->opened >= change.opened) return;
    }
    prowl_note_change(update->log, &update->log_count, PROWL_MAX_LOGGED, change);
}

bool prowl_remove_triangle(ProwlUpdate *update, int32_t triangle) {
    ProwlFlood *flood = &update->zone->flood;
    PROWL_ASSERT(prowl_triangle_is_live(update->mesh, triangle) && flood->marks.items[triangle] != flood->stamp);
    flood->marks.items[triangle] = flood->stamp;
    prowl_log_bounds(update, prowl_triangle_bounds(update->mesh, triangle));
    update->failed |= !prowl_array_push(&update->scratch->removed, triangle);
    return !update->failed;
}

static void remove_triangles(ProwlUpdate *update, int32_t cell) {
    ProwlCellMap *map = update->map;
    for (int32_t own = prowl_cell(map, cell)->first; own != PROWL_NONE; own = map->origins.items[own].next)
        prowl_remove_triangle(update, own);
    prowl_cell(map, cell)->first = PROWL_NONE;
}

void prowl_clear_cell(ProwlUpdate *update, int32_t cell) {
    ProwlCellMap *map = update->map;
    prowl_cell(map, cell)->stamp = map->stamp;
    prowl_cell(map, cell)->signature = 0;
    prowl_cell(map, cell)->is_cut = true;
    if (cell >= PROWL_FIRST_HALF || prowl_triangle_is_live(map->source, cell)) {
        ProwlCellOutline outline = prowl_cell_outline(map, cell);
        prowl_log_bounds(update, prowl_corner_bounds(outline.corner));
    }
    remove_triangles(update, cell);
}

void prowl_dirty_cell(ProwlUpdate *update, int32_t cell) {
    if (prowl_cell(update->map, cell)->stamp == update->map->stamp) return;
    prowl_clear_cell(update, cell);
    if (!prowl_array_push(&update->scratch->dirty, cell)) update->failed = true;
}

void prowl_recheck_cell(ProwlUpdate *update, int32_t cell) {
    PROWL_ASSERT(update->map->parent && cell < update->map->cells.count);
    ProwlCellMap *map = update->map;
    if (prowl_cell(map, cell)->stamp >= map->stamp - 1) return;
    prowl_cell(map, cell)->stamp = map->stamp - 1;
    prowl_cell(map, cell)->is_cut = true;
    if (!prowl_triangle_is_live(map->source, cell)) {
        prowl_clear_cell(update, cell);
    } else if (!prowl_array_push(&update->scratch->dirty, cell)) {
        update->failed = true;
    }
}

static bool halve(ProwlUpdate *update, int32_t cell, const ProwlCellOutline *outline) {
    PROWL_ASSERT(!update->map->parent && prowl_cell(update->map, cell)->halves == PROWL_NONE);
    ProwlCellMap *map = update->map;
    int32_t first = PROWL_FIRST_HALF + map->halves.count;
    if (map->free_halves.count > 0) {
        first = map->free_halves.items[--map->free_halves.count];
    } else if (!prowl_array_resize(&map->halves, map->halves.count + 2)) {
        return false;
    }
    int edge = prowl_longest_side(outline->corner), next = (edge + 1) % 3, apex = (edge + 2) % 3;
    ProwlHalf *halves = &map->halves.items[first - PROWL_FIRST_HALF];
    halves[0] = halves[1] = (ProwlHalf){{PROWL_NONE, PROWL_NONE}, *outline};
    halves[0].outline.corner[next] = prowl_middle(outline->corner[edge], outline->corner[next]);
    halves[1].outline.corner[edge] = halves[0].outline.corner[next];
    halves[0].outline.side[next] = halves[1].outline.side[apex] = PROWL_SEAM;
    remove_triangles(update, cell);
    prowl_cell(map, cell)->halves = first;
    return true;
}

static void merge(ProwlUpdate *update, int32_t cell) {
    int32_t halves = prowl_cell(update->map, cell)->halves;
    if (halves == PROWL_NONE) return;
    for (int32_t half = halves; half < halves + 2; half++) {
        merge(update, half);
        remove_triangles(update, half);
    }
    prowl_cell(update->map, cell)->halves = PROWL_NONE;
    if (!prowl_array_push(&update->map->free_halves, halves)) update->failed = true;
}

void prowl_reset_cell(ProwlUpdate *update, int32_t cell) {
    merge(update, cell);
    remove_triangles(update, cell);
}

static void refresh(ProwlUpdate *update, int32_t cell, ProwlBounds bounds, int depth) {
    ProwlCellMap *map = update->map;
    ProwlCellOutline outline = prowl_cell_outline(map, cell);
    if (update->failed || prowl_cell(map, cell)->stamp == map->stamp || !touches(&outline, bounds)) return;
    if (map->parent || depth == MOST_HALVINGS || !is_crowded(update, &outline)) {
        merge(update, cell);
        prowl_dirty_cell(update, cell);
        return;
    }
    if (prowl_cell(map, cell)->halves == PROWL_NONE) {
        if (!halve(update, cell, &outline)) update->failed = true;
        bounds = prowl_corner_bounds(outline.corner);
    }
    for (int half = 0; half < 2 && !update->failed; half++) {
        refresh(update, prowl_cell(map, cell)->halves + half, bounds, depth + 1);
    }
}

void prowl_dirty_within(ProwlUpdate *update, int32_t source, ProwlBounds bounds) { refresh(update, source, bounds, 0); }

static bool has_corner(const ProwlCellMap *map, int32_t cell, ProwlVector place) {
    int32_t halves = prowl_cell(map, cell)->halves;
    if (halves == PROWL_NONE) return false;
    for (int32_t half = halves; half < halves + 2; half++) {
        const ProwlCellOutline *outline = &map->halves.items[half - PROWL_FIRST_HALF].outline;
        for (int i = 0; i < 3; i++) {
            if (prowl_same_place(outline->corner[i], place)) return true;
        }
        if (prowl_bounds_overlap(prowl_corner_bounds(outline->corner), (ProwlBounds){place, place}) &&
            has_corner(map, half, place)) {
            return true;
        }
    }
    return false;
}

bool prowl_is_cell_corner(const ProwlCellMap *map, const ProwlCellOutline *outline, int edge, ProwlVector place) {
    if (outline->side[edge] == PROWL_SEAM) return has_corner(map, outline->source, place);
    ProwlEdge twin = map->source->triangles.items[outline->source].twin[outline->side[edge]];
    return twin != PROWL_NONE && has_corner(map, prowl_edge_triangle(twin), place);
}
