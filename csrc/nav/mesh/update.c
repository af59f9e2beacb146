// Staging an update: which cells to cut again, and how their triangles join each other and those that stay.
// Where the two sides of a border disagree, the side that was to stay is cut again too, until all agree.
#include "base/clock.h"
#include "nav/mesh/view.h"

// An edge on the border of a cell. `line` names the source's edge, or for a seam its triangle.
typedef struct {
    ProwlVector from, to;
    ProwlEdge line;
} CellEdge;

// PROWL_NONE inside a cell, and along a wall of the source.
static ProwlEdge line_of(const ProwlCellMap *map, const ProwlOrigin *origin, int side) {
    if (origin->side[side] == PROWL_INSIDE) return PROWL_NONE;
    ProwlEdge edge = prowl_edge(origin->source, origin->side[side]);
    if (origin->side[side] == PROWL_SEAM) return edge;
    ProwlEdge twin = prowl_twin(map->source, edge);
    return twin < edge ? twin : edge;
}

static CellEdge staged_border(const ProwlUpdate *update, ProwlEdge edge) {
    const ProwlStaged *staged = &update->scratch->staged.items[prowl_edge_triangle(edge)];
    int side = prowl_edge_side(edge);
    return (CellEdge){staged->corner[side], staged->corner[(side + 1) % 3],
                      line_of(update->map, &staged->origin, side)};
}

static ProwlEdge *staged_twin(const ProwlUpdate *update, ProwlEdge edge) {
    return &update->scratch->staged.items[prowl_edge_triangle(edge)].twin[prowl_edge_side(edge)];
}

// The place in the table of the staged edge with that border, or of the gap where it would go.
static int32_t *look_up(const ProwlUpdate *update, CellEdge border) {
    const ProwlIndices *table = &update->scratch->table;
    uint64_t hash = prowl_hash_place(prowl_hash_place((uint64_t)border.line, border.from), border.to);
    for (;; hash++) {
        int32_t *entry = &table->items[hash & (uint64_t)(table->count - 1)];
        if (*entry == PROWL_NONE) return entry;
        CellEdge other = staged_border(update, *entry);
        if (other.line == border.line && prowl_same_place(other.from, border.from) &&
            prowl_same_place(other.to, border.to)) {
            return entry;
        }
    }
}

// The staged edge that runs back along a border and is still free, or PROWL_NONE.
static ProwlEdge partner_of(const ProwlUpdate *update, CellEdge border) {
    ProwlEdge partner = *look_up(update, (CellEdge){border.to, border.from, border.line});
    return partner != PROWL_NONE && *staged_twin(update, partner) == PROWL_NONE ? partner : PROWL_NONE;
}

static bool join_staged(const ProwlUpdate *update) {
    ProwlCutScratch *scratch = update->scratch;
    int64_t size = 16;
    while (size < (int64_t)4 * scratch->staged.count) size *= 2;
    if (!prowl_array_resize(&scratch->table, size)) return false;
    memset(scratch->table.items, 0xff, (size_t)size * sizeof *scratch->table.items);
    for (int32_t triangle = 0; triangle < scratch->staged.count; triangle++) {
        for (ProwlEdge edge = prowl_edge(triangle, 0); edge < prowl_edge(triangle, 3); edge++) {
            CellEdge border = staged_border(update, edge);
            if (border.line == PROWL_NONE) continue;
            ProwlEdge partner = *staged_twin(update, edge) = partner_of(update, border);
            *(partner == PROWL_NONE ? look_up(update, border) : staged_twin(update, partner)) = edge;
        }
    }
    return true;
}

static bool join_rim(ProwlUpdate *update) {
    ProwlCutScratch *scratch = update->scratch;
    const ProwlMesh *mesh = update->mesh;
    const ProwlFlood *flood = &update->zone->flood;
    scratch->rim.count = 0;
    for (int32_t i = 0, count = scratch->removed.count; i < count; i++) {
        for (int side = 0; side < 3; side++) {
            ProwlEdge edge = mesh->triangles.items[scratch->removed.items[i]].twin[side];
            if (edge == PROWL_NONE || flood->marks.items[prowl_edge_triangle(edge)] == flood->stamp) continue;
            const ProwlOrigin *origin = &update->map->origins.items[prowl_edge_triangle(edge)];
            CellEdge border = {prowl_edge_start(mesh, edge), prowl_edge_end(mesh, edge),
                               line_of(update->map, origin, prowl_edge_side(edge))};
            ProwlEdge partner = partner_of(update, border);
            if (partner == PROWL_NONE) {
                prowl_dirty_cell(update, origin->cell);
                continue;
            }
            *staged_twin(update, partner) = -2 - scratch->rim.count;
            if (!prowl_array_push(&scratch->rim, (ProwlRimEdge){edge, 0})) return false;
        }
    }
    return true;
}

// What lies beyond a staged edge without a twin may have been a wall only while this side was cut out.
static void dirty_beyond_open_edges(ProwlUpdate *update) {
    for (int32_t triangle = 0; triangle < update->scratch->staged.count; triangle++) {
        const ProwlStaged *staged = &update->scratch->staged.items[triangle];
        for (int side = 0; side < 3; side++) {
            CellEdge border = staged_border(update, prowl_edge(triangle, side));
            if (border.line == PROWL_NONE || staged->twin[side] != PROWL_NONE) continue;
            int32_t source = staged->origin.source;
            if (staged->origin.side[side] != PROWL_SEAM) {
                source =
                    prowl_edge_triangle(update->map->source->triangles.items[source].twin[staged->origin.side[side]]);
            }
            if (update->view->is_partial && !update->map->cells.items[source].is_cut) continue;
            ProwlVector middle = prowl_middle(border.from, border.to);
            prowl_dirty_within(update, source, prowl_bounds_around(middle, update->scratch->tolerance));
        }
    }
}

static bool cut_dirty_cells(ProwlUpdate *update, int32_t first) {
    if (update->map->parent) return prowl_cut_bands(update, first);
    for (int32_t i = first; i < update->scratch->dirty.count; i++) {
        int32_t cell = update->scratch->dirty.items[i];
        ProwlCellOutline outline = prowl_cell_outline(update->map, cell);
        if (!prowl_gather_footprints(update, &outline) || !prowl_cut_cell(update, cell, &outline)) return false;
    }
    return true;
}

static bool dirty_source(void *context, int32_t triangle) {
    ProwlUpdate *update = (ProwlUpdate *)context;
    prowl_dirty_within(update, triangle, update->cause.bounds);
    return !update->failed;
}

static bool recheck_source(void *context, int32_t triangle) {
    ProwlUpdate *update = (ProwlUpdate *)context;
    const ProwlMesh *source = update->map->source;
    if (prowl_triangle_touches(prowl_corner(source, triangle, 0), prowl_corner(source, triangle, 1),
                               prowl_corner(source, triangle, 2), update->cause.bounds)) {
        prowl_recheck_cell(update, triangle);
    }
    return !update->failed;
}

static void dirty_stale(ProwlUpdate *update) {
    const ProwlCellMap *map = update->map;
    for (int32_t i = 0; i < map->stale.count; i++) {
        map->cells.items[map->stale.items[i]].is_stale = false;
        (map->parent ? prowl_recheck_cell : prowl_reset_cell)(update, map->stale.items[i]);
    }
    for (int32_t i = 0; i < map->stale.count && !map->parent; i++) {
        int32_t triangle = map->stale.items[i];
        if (!prowl_triangle_is_live(map->source, triangle)) continue;
        prowl_dirty_within(update, triangle, prowl_triangle_bounds(map->source, triangle));
    }
}

static bool dirty_if_lacking(void *context, int32_t triangle) {
    ProwlUpdate *update = (ProwlUpdate *)context;
    if (update->map->cells.items[triangle].is_cut) return true;
    update->is_lacking = *update->budget <= 0;
    if (update->is_lacking) return false;
    --*update->budget;
    update->map->lacking_cut++;
    prowl_dirty_cell(update, triangle);
    return !update->failed;
}

static void dirty_pending(ProwlUpdate *update) {
    const ProwlCellMap *map = update->map;
    bool opened = !map->parent && map->stale.count > 0;
    for (int i = 0; i < map->pending_count; i++) opened |= map->pending[i].opened;
    update->cause.opened = opened;
    dirty_stale(update);
    for (int i = 0; i < map->pending_count; i++) {
        update->cause = map->pending[i];
        if (map->parent) update->cause.bounds = prowl_bounds_grown(update->cause.bounds, prowl_band_reach(update));
        prowl_mesh_visit(map->source, update->cause.bounds, map->parent ? recheck_source : dirty_source, update);
    }
    update->cause.opened = true;
    if (update->budget) prowl_mesh_visit(map->source, update->wanted, dirty_if_lacking, update);
    update->cause.opened = update->budget || opened;
}

static void dirty_everything(ProwlUpdate *update) {
    const ProwlMesh *mesh = update->mesh, *source = update->map->source;
    update->cause = (ProwlChange){prowl_bounds_grown(source->bounds, source->tolerance), true};
    prowl_bounds_join(&update->cause.bounds, mesh->bounds);
    update->log[update->log_count++] = update->cause;
    update->view->is_partial = false;
    for (int32_t triangle = 0; triangle < mesh->triangles.count; triangle++) {
        if (prowl_triangle_is_live(mesh, triangle)) prowl_remove_triangle(update, triangle);
    }
    for (int32_t triangle = 0; triangle < source->triangles.count; triangle++) {
        if (prowl_triangle_is_live(source, triangle)) dirty_source(update, triangle);
    }
}

static bool begin(ProwlUpdate *update) {
    ProwlCellMap *map = update->map;
    update->scratch->dirty.count = update->scratch->removed.count = update->scratch->staged.count = 0;
    update->scratch->rim.count = 0;
    if (map->stamp >= UINT32_MAX - 2) map->is_invalid = true;
    if (map->is_invalid) {
        map->cells.count = map->halves.count = map->free_halves.count = 0;
        map->stamp = 0;
    }
    map->stamp += 2;
    while (map->cells.count < map->source->triangles.count) {
        if (!prowl_array_push(&map->cells, (ProwlCell){PROWL_NONE, PROWL_NONE, 0})) return false;
    }
    return prowl_flood_begin(&update->zone->flood, update->mesh->triangles.count);
}

static bool stage(ProwlUpdate *update) {
    if (update->map->is_invalid) {
        dirty_everything(update);
    } else {
        dirty_pending(update);
    }
    int32_t first = 0;
    do {
        int32_t end = update->scratch->dirty.count;
        if (update->failed || !cut_dirty_cells(update, first) || !join_staged(update) || !join_rim(update)) {
            return false;
        }
        dirty_beyond_open_edges(update);
        first = end;
    } while (first < update->scratch->dirty.count);
    return !update->failed;
}

void prowl_tell_views(const ProwlUpdate *update) {
    const ProwlZone *zone = update->zone;
    const ProwlCutScratch *scratch = update->scratch;
    for (int32_t i = -1; i < zone->views.count; i++) {
        ProwlCellMap *map = i < 0 ? zone->plain.map : zone->views.items[i]->map;
        if (!map || (map->parent && !map->parent->map ? &zone->base : map->source) != update->mesh) continue;
        for (int32_t k = 0; k < scratch->removed.count; k++) prowl_note_stale(map, scratch->removed.items[k]);
        for (int32_t k = 0; k < scratch->staged.count; k++) prowl_note_stale(map, scratch->staged.items[k].slot);
        for (int k = 0; k < update->log_count && map->parent; k++) {
            ProwlChange change = update->log[k];
            if (change.walls.min.x <= change.walls.max.x) change.bounds = change.walls;
            prowl_note_change(map->pending, &map->pending_count, PROWL_MAX_PENDING, change);
        }
    }
}

static void publish(ProwlUpdate *update) {
    ProwlMesh *mesh = update->mesh;
    const ProwlCellMap *map = update->map;
    mesh->bounds = map->source->bounds;
    bool reconnects =
        update->euler_change != 0 || (!map->parent && map->stale.count > 0) || map->is_invalid || update->budget;
    for (int cause = 0; cause < map->pending_count; cause++) reconnects |= map->pending[cause].reconnects;
    for (int i = 0; i < update->log_count; i++) {
        // A cell that two changes touch was logged for the first, but the second may have opened it.
        for (int cause = 0; cause < update->map->pending_count; cause++) {
            ProwlChange pending = update->map->pending[cause];
            ProwlBounds reach = prowl_bounds_grown(pending.bounds, prowl_band_reach(update));
            update->log[i].opened |= pending.opened && prowl_bounds_overlap(reach, update->log[i].bounds);
        }
        update->log[i].reconnects = reconnects;
        mesh->changes[mesh->revision++ % PROWL_REMEMBERED_CHANGES] = update->log[i];
    }
    prowl_tell_views(update);
}

static bool run(ProwlZone *zone, ProwlView *view, ProwlUpdate *update) {
    PROWL_ASSERT(!view->map->parent || view->map->parent->pins > 0);
    PROWL_ASSERT(view->map->parent || !view->is_partial);
    ProwlCellMap *map = view->map;
    double started = prowl_clock();
    update->zone = zone;
    update->view = view;
    update->mesh = &view->mesh;
    update->map = map;
    update->scratch = zone->scratch;
    update->has_heights = map->source->heights.count > 0;
    bool updated = begin(update) && stage(update) && prowl_patch_mesh(update);
    if (updated) publish(update);
    map->is_invalid = !updated;
    map->pending_count = map->stale.count = 0;
    prowl_end_phase(&zone->phases[map->parent ? PROWL_ZONE_CLEARANCE_PHASE : PROWL_ZONE_OBSTACLE_PHASE], started,
                    zone->scratch->staged.count);
    prowl_cut_scratch_trim(zone->scratch);
    return updated;
}

bool prowl_update_view(ProwlZone *zone, ProwlView *view) {
    if (!view->map->is_invalid && view->map->pending_count == 0 && view->map->stale.count == 0) return true;
    ProwlUpdate update = {0};
    return run(zone, view, &update);
}

static bool find_lacking(void *context, int32_t triangle) {
    ProwlUpdate *update = (ProwlUpdate *)context;
    update->is_lacking = triangle >= update->map->cells.count || !update->map->cells.items[triangle].is_cut;
    return !update->is_lacking;
}

bool prowl_view_extend(ProwlZone *zone, ProwlView *view, ProwlBounds bounds, int64_t *budget) {
    if (!PROWL_WITH_NAV) return true;
    if (!view->is_partial) return true;
    ProwlUpdate update = {.map = view->map, .wanted = bounds, .budget = budget};
    prowl_mesh_visit(view->map->source, bounds, find_lacking, &update);
    if (update.is_lacking && *budget > 0) {
        update.is_lacking = false;
        if (!run(zone, view, &update)) *budget = -1;
        if (*budget < 0) return false;
    }
    if (prowl_bounds_hold(bounds, view->map->source->bounds) && !update.is_lacking) {
        view->is_partial = false;
        prowl_locator_trim(view->mesh.locator);
    }
    return !update.is_lacking;
}
