// The cells of a view, and the footprints that touch them. A crowded cell is halved across its longest edge, which
// keeps a change local on an open field of two triangles. Recursion here is no deeper than MOST_HALVINGS.
#include "nav/mesh/view.h"

enum { CROWD = 10, MOST_HALVINGS = 40 };

ProwlShard prowl_cell_shard(const ProwlLedger *ledger, int32_t cell) {
    const ProwlMesh *source = ledger->source;
    if (!ledger->parent && cell >= ledger->kept_triangles) return ledger->shards.items[cell - ledger->kept_triangles];
    return (ProwlShard){
        {prowl_corner(source, cell, 0), prowl_corner(source, cell, 1), prowl_corner(source, cell, 2)}, cell, {0, 1, 2}};
}

static ProwlBounds bounds_of(const ProwlShard *shard) {
    ProwlBounds bounds = prowl_empty_bounds();
    for (int i = 0; i < 3; i++) prowl_bounds_include(&bounds, shard->corner[i]);
    return bounds;
}

static bool touches(const ProwlShard *shard, ProwlBounds bounds) {
    for (int i = 0; i < 3; i++) {
        ProwlVector a = shard->corner[i], b = shard->corner[(i + 1) % 3];
        ProwlVector leftmost = {b.y > a.y ? bounds.min.x : bounds.max.x, b.x > a.x ? bounds.max.y : bounds.min.y};
        if (prowl_orient(a, b, leftmost) < 0) return false;
    }
    return prowl_bounds_overlap(bounds_of(shard), bounds);
}

static int longest_edge(const ProwlShard *shard, double *length) {
    int longest = 0;
    *length = 0;
    for (int i = 0; i < 3; i++) {
        double own = prowl_distance(shard->corner[i], shard->corner[(i + 1) % 3]);
        if (own <= *length) continue;
        *length = own;
        longest = i;
    }
    return longest;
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
    const ProwlShard *shard;
    double small; // a footprint no wider than this counts toward a crowd
    int count;
} Census;

// NULL unless the view heeds the footprint and it touches the cell.
static const ProwlFootprint *footprint_at(const Census *census, int32_t slot) {
    const ProwlFootprint *footprint = &census->update->shop->footprints.items[slot];
    if (footprint->area == 0 && census->update->view->body.ignores_obstacles) return NULL;
    return touches(census->shard, footprint->bounds) ? footprint : NULL;
}

static bool count_footprint(void *context, int32_t slot) {
    Census *census = context;
    const ProwlFootprint *footprint = footprint_at(census, slot);
    if (!footprint || !is_on_floor(census->update->ledger->source, census->shard->source, footprint)) return true;
    census->count += prowl_distance(footprint->bounds.min, footprint->bounds.max) <= census->small;
    return census->count <= CROWD;
}

static bool is_crowded(ProwlUpdate *update, const ProwlShard *shard) {
    if (update->shop->footprint_index.item_count <= CROWD) return false;
    double length = 0;
    longest_edge(shard, &length);
    double thickness = prowl_orient(shard->corner[0], shard->corner[1], shard->corner[2]) / length;
    if (thickness < 4096 * update->shop->tolerance) return false;
    Census census = {update, shard, length / 4, 0};
    prowl_locator_overlap(&update->shop->footprint_index, bounds_of(shard), count_footprint, &census);
    return census.count > CROWD;
}

static bool add_cutter(void *context, int32_t slot) {
    const Census *census = context;
    const ProwlFootprint *footprint = footprint_at(census, slot);
    if (!footprint) return true;
    const ProwlMesh *source = census->update->ledger->source;
    ProwlCutter cutter = {footprint->outlines, footprint->rank, slot, footprint->area, PROWL_CUTS};
    if (!is_on_floor(source, census->shard->source, footprint)) {
        cutter.sides = 0;
        for (int side = 0; side < 3; side++) {
            ProwlEdge twin = source->triangles.items[census->shard->source].twin[side];
            if (twin == PROWL_NONE || !is_on_floor(source, prowl_edge_triangle(twin), footprint)) continue;
            cutter.sides |= (uint8_t)(1 << side);
        }
        if (cutter.sides == 0) return true;
    }
    if (!prowl_array_push(&census->update->shop->cutters, cutter)) census->update->failed = true;
    return !census->update->failed;
}

bool prowl_gather_footprints(ProwlUpdate *update, const ProwlShard *shard) {
    update->shop->cutters.count = 0;
    prowl_locator_overlap(&update->shop->footprint_index, bounds_of(shard), add_cutter, &(Census){update, shard});
    return !update->failed;
}

static void log_bounds(ProwlUpdate *update, ProwlBounds bounds) {
    ProwlChange change = {prowl_bounds_grown(bounds, update->shop->tolerance), update->cause.opened};
    prowl_note_change(update->log, &update->log_count, PROWL_MAX_LOGGED, change);
}

static void remove_triangles(ProwlUpdate *update, int32_t cell) {
    ProwlLedger *ledger = update->ledger;
    ProwlBounds bounds = prowl_empty_bounds();
    int32_t first = ledger->cells.items[cell].first;
    for (int32_t triangle = first; triangle != PROWL_NONE; triangle = ledger->origins.items[triangle].next) {
        if (!prowl_array_push(&update->shop->removed, triangle)) update->failed = true;
        update->zone->flood.marks.items[triangle] = update->zone->flood.stamp;
        for (int side = 0; side < 3; side++) {
            prowl_bounds_include(&bounds, prowl_corner(&update->view->mesh, triangle, side));
        }
    }
    if (first != PROWL_NONE) log_bounds(update, bounds);
    ledger->cells.items[cell].first = PROWL_NONE;
}

void prowl_clear_cell(ProwlUpdate *update, int32_t cell) {
    ProwlLedger *ledger = update->ledger;
    ledger->cells.items[cell].stamp = ledger->stamp;
    ledger->cells.items[cell].signature = 0;
    remove_triangles(update, cell);
    if (ledger->parent && !prowl_triangle_is_live(ledger->source, cell)) return;
    ProwlShard shard = prowl_cell_shard(ledger, cell);
    log_bounds(update, bounds_of(&shard));
}

void prowl_dirty_cell(ProwlUpdate *update, int32_t cell) {
    if (update->ledger->cells.items[cell].stamp == update->ledger->stamp) return;
    prowl_clear_cell(update, cell);
    if (!prowl_array_push(&update->shop->dirty, cell)) update->failed = true;
}

void prowl_doubt_cell(ProwlUpdate *update, int32_t cell) {
    ProwlLedger *ledger = update->ledger;
    if (ledger->cells.items[cell].stamp >= ledger->stamp - 1) return;
    ledger->cells.items[cell].stamp = ledger->stamp - 1;
    if (!prowl_triangle_is_live(ledger->source, cell)) {
        prowl_clear_cell(update, cell);
    } else if (!prowl_array_push(&update->shop->dirty, cell)) {
        update->failed = true;
    }
}

static bool halve(ProwlUpdate *update, int32_t cell, const ProwlShard *shard) {
    ProwlLedger *ledger = update->ledger;
    int32_t first = ledger->cells.count;
    if (ledger->free_halves.count > 0) {
        first = ledger->free_halves.items[--ledger->free_halves.count];
    } else if (!prowl_array_resize(&ledger->shards, first + 2 - ledger->kept_triangles) ||
               !prowl_array_resize(&ledger->cells, first + 2)) {
        return false;
    }
    double length = 0;
    int edge = longest_edge(shard, &length), next = (edge + 1) % 3, apex = (edge + 2) % 3;
    ProwlShard *halves = &ledger->shards.items[first - ledger->kept_triangles];
    halves[0] = halves[1] = *shard;
    halves[0].corner[next] = halves[1].corner[edge] = prowl_middle(shard->corner[edge], shard->corner[next]);
    halves[0].side[next] = halves[1].side[apex] = PROWL_SEAM;
    ledger->cells.items[first] = ledger->cells.items[first + 1] = (ProwlCell){PROWL_NONE, PROWL_NONE, 0};
    remove_triangles(update, cell);
    ledger->cells.items[cell].halves = first;
    return true;
}

static void merge(ProwlUpdate *update, int32_t cell) {
    int32_t halves = update->ledger->cells.items[cell].halves;
    if (halves == PROWL_NONE) return;
    for (int32_t half = halves; half < halves + 2; half++) {
        merge(update, half);
        remove_triangles(update, half);
    }
    update->ledger->cells.items[cell].halves = PROWL_NONE;
    if (!prowl_array_push(&update->ledger->free_halves, halves)) update->failed = true;
}

static void refresh(ProwlUpdate *update, int32_t cell, ProwlBounds bounds, int depth) {
    ProwlLedger *ledger = update->ledger;
    ProwlShard shard = prowl_cell_shard(ledger, cell);
    if (update->failed || ledger->cells.items[cell].stamp == ledger->stamp || !touches(&shard, bounds)) return;
    if (ledger->parent || depth == MOST_HALVINGS || !is_crowded(update, &shard)) {
        merge(update, cell);
        prowl_dirty_cell(update, cell);
        return;
    }
    if (ledger->cells.items[cell].halves == PROWL_NONE) {
        if (!halve(update, cell, &shard)) update->failed = true;
        bounds = bounds_of(&shard);
    }
    for (int half = 0; half < 2 && !update->failed; half++) {
        refresh(update, ledger->cells.items[cell].halves + half, bounds, depth + 1);
    }
}

void prowl_dirty_within(ProwlUpdate *update, int32_t source, ProwlBounds bounds) { refresh(update, source, bounds, 0); }

static bool has_corner(const ProwlLedger *ledger, int32_t cell, ProwlVector place) {
    int32_t halves = ledger->cells.items[cell].halves;
    if (halves == PROWL_NONE) return false;
    for (int32_t half = halves; half < halves + 2; half++) {
        const ProwlShard *shard = &ledger->shards.items[half - ledger->kept_triangles];
        for (int i = 0; i < 3; i++) {
            if (prowl_same_place(shard->corner[i], place)) return true;
        }
        if (prowl_bounds_overlap(bounds_of(shard), (ProwlBounds){place, place}) && has_corner(ledger, half, place)) {
            return true;
        }
    }
    return false;
}

bool prowl_is_cell_corner(const ProwlLedger *ledger, const ProwlShard *shard, int edge, ProwlVector place) {
    if (shard->side[edge] == PROWL_SEAM) return has_corner(ledger, shard->source, place);
    ProwlEdge twin = ledger->source->triangles.items[shard->source].twin[shard->side[edge]];
    return twin != PROWL_NONE && has_corner(ledger, prowl_edge_triangle(twin), place);
}
