// Staging an update: which cells to cut again, and how their triangles join each other and those that stay.
// Where the two sides of a border disagree, the side that was to stay is cut again too, until all agree.
#include "nav/mesh/view.h"

// An edge on the border of a cell. `line` names the source's edge, or for a seam its triangle.
typedef struct {
    ProwlVector from, to;
    ProwlEdge line;
} Border;

// PROWL_NONE inside a cell, and along a wall of the source.
static ProwlEdge line_of(const ProwlLedger *ledger, const ProwlOrigin *origin, int side) {
    if (origin->side[side] == PROWL_INSIDE) return PROWL_NONE;
    ProwlEdge edge = prowl_edge(origin->source, origin->side[side]);
    if (origin->side[side] == PROWL_SEAM) return edge;
    ProwlEdge twin = prowl_twin(ledger->source, edge);
    return twin < edge ? twin : edge;
}

static Border staged_border(const ProwlUpdate *update, ProwlEdge edge) {
    const ProwlStaged *staged = &update->shop->staged.items[prowl_edge_triangle(edge)];
    int side = prowl_edge_side(edge);
    return (Border){staged->corner[side], staged->corner[(side + 1) % 3],
                    line_of(update->ledger, &staged->origin, side)};
}

static ProwlEdge *staged_twin(const ProwlUpdate *update, ProwlEdge edge) {
    return &update->shop->staged.items[prowl_edge_triangle(edge)].twin[prowl_edge_side(edge)];
}

// The place in the table of the staged edge with that border, or of the gap where it would go.
static int32_t *look_up(const ProwlUpdate *update, Border border) {
    const ProwlIndices *table = &update->shop->table;
    uint64_t hash = prowl_hash_place(prowl_hash_place((uint64_t)border.line, border.from), border.to);
    for (;; hash++) {
        int32_t *entry = &table->items[hash & (uint64_t)(table->count - 1)];
        if (*entry == PROWL_NONE) return entry;
        Border other = staged_border(update, *entry);
        if (other.line == border.line && prowl_same_place(other.from, border.from) &&
            prowl_same_place(other.to, border.to)) {
            return entry;
        }
    }
}

// The staged edge that runs back along a border and is still free, or PROWL_NONE.
static ProwlEdge partner_of(const ProwlUpdate *update, Border border) {
    ProwlEdge partner = *look_up(update, (Border){border.to, border.from, border.line});
    return partner != PROWL_NONE && *staged_twin(update, partner) == PROWL_NONE ? partner : PROWL_NONE;
}

static bool join_staged(const ProwlUpdate *update) {
    ProwlWorkshop *shop = update->shop;
    int64_t size = 16;
    while (size < (int64_t)4 * shop->staged.count) size *= 2;
    if (!prowl_array_resize(&shop->table, size)) return false;
    memset(shop->table.items, 0xff, (size_t)size * sizeof *shop->table.items);
    for (int32_t triangle = 0; triangle < shop->staged.count; triangle++) {
        for (ProwlEdge edge = prowl_edge(triangle, 0); edge < prowl_edge(triangle, 3); edge++) {
            Border border = staged_border(update, edge);
            if (border.line == PROWL_NONE) continue;
            ProwlEdge partner = *staged_twin(update, edge) = partner_of(update, border);
            *(partner == PROWL_NONE ? look_up(update, border) : staged_twin(update, partner)) = edge;
        }
    }
    return true;
}

static bool join_frontier(ProwlUpdate *update) {
    ProwlWorkshop *shop = update->shop;
    const ProwlMesh *mesh = &update->view->mesh;
    const ProwlFlood *flood = &update->zone->flood;
    shop->frontier.count = 0;
    for (int32_t i = 0, count = shop->removed.count; i < count; i++) {
        for (int side = 0; side < 3; side++) {
            ProwlEdge edge = mesh->triangles.items[shop->removed.items[i]].twin[side];
            if (edge == PROWL_NONE || flood->marks.items[prowl_edge_triangle(edge)] == flood->stamp) continue;
            const ProwlOrigin *origin = &update->ledger->origins.items[prowl_edge_triangle(edge)];
            Border border = {prowl_edge_start(mesh, edge), prowl_edge_end(mesh, edge),
                             line_of(update->ledger, origin, prowl_edge_side(edge))};
            ProwlEdge partner = partner_of(update, border);
            if (partner == PROWL_NONE) {
                prowl_dirty_cell(update, origin->cell);
                continue;
            }
            *staged_twin(update, partner) = -2 - shop->frontier.count;
            if (!prowl_array_push(&shop->frontier, (ProwlFrontier){edge, 0})) return false;
        }
    }
    return true;
}

// What lies beyond a staged edge without a twin may have been a wall only while this side was cut out.
static void dirty_beyond_open_edges(ProwlUpdate *update) {
    for (int32_t triangle = 0; triangle < update->shop->staged.count; triangle++) {
        const ProwlStaged *staged = &update->shop->staged.items[triangle];
        for (int side = 0; side < 3; side++) {
            Border border = staged_border(update, prowl_edge(triangle, side));
            if (border.line == PROWL_NONE || staged->twin[side] != PROWL_NONE) continue;
            int32_t source = staged->origin.source;
            if (staged->origin.side[side] != PROWL_SEAM) {
                source = prowl_edge_triangle(
                    update->ledger->source->triangles.items[source].twin[staged->origin.side[side]]);
            }
            ProwlVector middle = prowl_middle(border.from, border.to);
            prowl_dirty_within(update, source,
                               prowl_bounds_grown((ProwlBounds){middle, middle}, update->shop->tolerance));
        }
    }
}

static bool cut_dirty_cells(ProwlUpdate *update, int32_t first) {
    if (update->ledger->parent) return prowl_cut_bands(update, first);
    for (int32_t i = first; i < update->shop->dirty.count; i++) {
        int32_t cell = update->shop->dirty.items[i];
        ProwlShard shard = prowl_cell_shard(update->ledger, cell);
        if (!prowl_gather_footprints(update, &shard) || !prowl_cut_cell(update, cell, &shard)) return false;
    }
    return true;
}

static bool dirty_source(void *context, int32_t triangle) {
    ProwlUpdate *update = context;
    prowl_dirty_within(update, triangle, update->cause.bounds);
    return !update->failed;
}

static bool doubt_source(void *context, int32_t triangle) {
    ProwlUpdate *update = context;
    prowl_doubt_cell(update, triangle);
    return !update->failed;
}

// A source that changes gives its triangles' numbers to others, or to none.
static bool doubt_origin(void *context, int32_t triangle) {
    ProwlUpdate *update = context;
    prowl_doubt_cell(update, update->ledger->origins.items[triangle].cell);
    return !update->failed;
}

static void dirty_pending(ProwlUpdate *update) {
    const ProwlLedger *ledger = update->ledger;
    for (int i = 0; i < ledger->pending_count; i++) {
        update->cause = ledger->pending[i];
        if (ledger->parent) {
            prowl_mesh_visit(&update->view->mesh, update->cause.bounds, doubt_origin, update);
            update->cause.bounds = prowl_bounds_grown(update->cause.bounds, prowl_band_reach(update));
        }
        prowl_mesh_visit(ledger->source, update->cause.bounds, ledger->parent ? doubt_source : dirty_source, update);
    }
    update->cause.opened = false;
    for (int i = 0; i < ledger->pending_count; i++) update->cause.opened |= ledger->pending[i].opened;
}

static void dirty_everything(ProwlUpdate *update) {
    const ProwlMesh *mesh = &update->view->mesh, *source = update->ledger->source;
    for (int32_t triangle = 0; triangle < mesh->triangles.count; triangle++) {
        if (!prowl_triangle_is_live(mesh, triangle)) continue;
        update->zone->flood.marks.items[triangle] = update->zone->flood.stamp;
        if (!prowl_array_push(&update->shop->removed, triangle)) update->failed = true;
    }
    update->cause = (ProwlChange){prowl_bounds_grown(source->bounds, source->tolerance), true};
    update->log[update->log_count++] = update->cause;
    for (int32_t triangle = 0; triangle < source->triangles.count; triangle++) {
        if (prowl_triangle_is_live(source, triangle)) dirty_source(update, triangle);
    }
}

static bool begin(ProwlUpdate *update) {
    ProwlLedger *ledger = update->ledger;
    update->shop->dirty.count = update->shop->removed.count = update->shop->staged.count = 0;
    update->shop->frontier.count = 0;
    if (ledger->stamp >= UINT32_MAX - 2) ledger->is_lost = true;
    if (ledger->is_lost) {
        ledger->cells.count = ledger->shards.count = ledger->free_halves.count = 0;
        ledger->stamp = 0;
    }
    ledger->stamp += 2;
    while (ledger->cells.count < ledger->source->triangles.count) {
        if (!prowl_array_push(&ledger->cells, (ProwlCell){PROWL_NONE, PROWL_NONE, 0})) return false;
    }
    return prowl_flood_begin(&update->zone->flood, update->view->mesh.triangles.count);
}

static bool stage(ProwlUpdate *update) {
    if (update->ledger->is_lost) {
        dirty_everything(update);
    } else {
        dirty_pending(update);
    }
    int32_t first = 0;
    do {
        int32_t end = update->shop->dirty.count;
        if (update->failed || !cut_dirty_cells(update, first) || !join_staged(update) || !join_frontier(update)) {
            return false;
        }
        dirty_beyond_open_edges(update);
        first = end;
    } while (first < update->shop->dirty.count);
    return !update->failed;
}

static void publish(ProwlUpdate *update) {
    ProwlMesh *mesh = &update->view->mesh;
    for (int i = 0; i < update->log_count; i++) {
        // A cell that two changes touch was logged for the first, but the second may have opened it.
        for (int cause = 0; cause < update->ledger->pending_count; cause++) {
            ProwlChange pending = update->ledger->pending[cause];
            ProwlBounds reach = prowl_bounds_grown(pending.bounds, prowl_band_reach(update));
            update->log[i].opened |= pending.opened && prowl_bounds_overlap(reach, update->log[i].bounds);
        }
        mesh->changes[mesh->revision++ % PROWL_REMEMBERED_CHANGES] = update->log[i];
        for (int32_t other = 0; other < update->zone->views.count; other++) {
            ProwlLedger *ledger = update->zone->views.items[other]->ledger;
            if (ledger->parent != update->view) continue;
            prowl_note_change(ledger->pending, &ledger->pending_count, PROWL_MAX_PENDING, update->log[i]);
        }
    }
}

bool prowl_update_view(ProwlZone *zone, ProwlView *view) {
    ProwlLedger *ledger = view->ledger;
    if (!ledger->is_lost && ledger->pending_count == 0) return true;
    ProwlUpdate update = {.zone = zone, .view = view, .ledger = ledger, .shop = zone->workshop};
    bool updated = begin(&update) && stage(&update) && prowl_patch_mesh(&update);
    if (updated) publish(&update);
    ledger->is_lost = !updated;
    ledger->pending_count = 0;
    prowl_workshop_tidy(zone->workshop);
    return updated;
}
