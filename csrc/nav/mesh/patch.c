// Putting staged triangles into a view's mesh. All the memory is found first, so the mesh is never left half changed.
#include "nav/mesh/view.h"

static bool has_heights(const ProwlUpdate *update) { return update->has_heights || update->mesh->heights.count > 0; }

static int32_t live_after(const ProwlUpdate *update) {
    return update->mesh->locator->item_count - update->scratch->removed.count + update->scratch->staged.count;
}

static bool is_sweeping(const ProwlUpdate *update) { return update->scratch->staged.count > live_after(update) / 2; }

// A fan among the staged triangles either starts at an edge with no staged twin, or has three corners or more.
static int64_t most_new_vertices(const ProwlCutScratch *scratch) {
    int64_t open_edges = 0;
    for (int32_t i = 0; i < scratch->staged.count; i++) {
        for (int side = 0; side < 3; side++) open_edges += scratch->staged.items[i].twin[side] < 0;
    }
    return open_edges + scratch->staged.count;
}

// A view that is being cut whole, in slices, gets the room that it will need while it is still quick to move.
static int64_t likely_size(const ProwlUpdate *update, int64_t needed, int32_t capacity) {
    if (needed <= capacity || !update->budget) return needed;
    int64_t done = update->map->lacking_cut, all = update->map->source->locator->item_count;
    return done < all && 8 * done > all ? needed * all / done * 9 / 8 : needed;
}

static bool make_room(ProwlUpdate *update) {
    ProwlMesh *mesh = update->mesh;
    ProwlCellMap *map = update->map;
    ProwlCutScratch *scratch = update->scratch;
    int32_t slots = mesh->triangles.count + scratch->staged.count;
    int64_t vertices = mesh->vertices.count + most_new_vertices(scratch);
    int64_t freed = (int64_t)3 * scratch->removed.count;
    if (slots > 8 * PROWL_MAX_TRIANGLES) return false;
    int64_t room = likely_size(update, slots, mesh->triangles.capacity);
    vertices = likely_size(update, vertices, mesh->vertices.capacity);
    return prowl_mesh_make_log(mesh) && prowl_array_reserve(&mesh->triangles, room) &&
           prowl_array_reserve(&map->origins, room) &&
           (!has_heights(update) || prowl_array_reserve(&mesh->heights, room)) &&
           (room == slots || prowl_array_reserve(&mesh->locator->nodes, room / 3)) &&
           prowl_array_reserve(&mesh->vertices, vertices) && prowl_array_reserve(&mesh->vertex_edges, vertices) &&
           prowl_array_reserve(&map->free_triangles, map->free_triangles.count + scratch->removed.count) &&
           prowl_array_reserve(&map->free_vertices, map->free_vertices.count + freed) &&
           (is_sweeping(update) ? prowl_array_reserve(&scratch->entries, live_after(update)) &&
                                      prowl_locator_reserve_build(mesh->locator, live_after(update), slots)
                                : prowl_locator_reserve(mesh->locator, scratch->staged.count, slots)) &&
           prowl_label_cavities(update, slots);
}

static void clear_out(ProwlUpdate *update, bool sweeping) {
    ProwlMesh *mesh = update->mesh;
    ProwlCellMap *map = update->map;
    for (int32_t i = 0; i < update->scratch->removed.count; i++) {
        int32_t slot = update->scratch->removed.items[i];
        ProwlTriangle *triangle = &mesh->triangles.items[slot];
        if (--map->component_sizes.items[triangle->component] == 0) {
            map->free_components.items[map->free_components.count++] = triangle->component;
        }
        triangle->component = PROWL_NONE;
        update->euler_change++;
        if (slot >= map->kept_triangles) map->free_triangles.items[map->free_triangles.count++] = slot;
        if (!sweeping) prowl_locator_remove(mesh->locator, slot);
        for (int side = 0; side < 3; side++) {
            int32_t vertex = triangle->vertex[side];
            update->euler_change += triangle->twin[side] == PROWL_NONE;
            triangle->twin[side] = PROWL_NONE;
            if (mesh->vertex_edges.items[vertex] == PROWL_NONE) continue;
            mesh->vertex_edges.items[vertex] = PROWL_NONE;
            update->euler_change -= 2;
            if (vertex >= map->kept_vertices) map->free_vertices.items[map->free_vertices.count++] = vertex;
        }
    }
}

static void take_slot(const ProwlUpdate *update, ProwlStaged *staged) {
    ProwlMesh *mesh = update->mesh;
    ProwlCellMap *map = update->map;
    int32_t slot = staged->origin.source;
    if (slot >= map->kept_triangles || prowl_triangle_is_live(mesh, slot)) {
        ProwlIndices *spare = &map->free_triangles;
        slot = spare->count > 0 ? spare->items[--spare->count] : mesh->triangles.count++;
    }
    PROWL_ASSERT(slot < mesh->triangles.capacity && slot < map->origins.capacity);
    staged->slot = slot;
    mesh->triangles.items[slot] = (ProwlTriangle){
        .vertex = {PROWL_NONE, PROWL_NONE, PROWL_NONE}, .component = PROWL_NO_COMPONENT_YET, .area = staged->area};
    if (has_heights(update)) mesh->heights.items[slot] = staged->heights;
    map->origins.items[slot] = staged->origin;
}

// Each cell lists its triangles in the order that they were staged.
static void list_in_cells(const ProwlUpdate *update) {
    for (int32_t i = update->scratch->staged.count - 1; i >= 0 && update->view; i--) {
        const ProwlStaged *staged = &update->scratch->staged.items[i];
        ProwlCell *cell = prowl_cell(update->map, staged->origin.cell);
        update->map->origins.items[staged->slot] = staged->origin;
        update->map->origins.items[staged->slot].next = cell->first;
        cell->first = staged->slot;
    }
}

// The twin that a staged edge has in the mesh, once the staged triangles have their slots.
static ProwlEdge twin_in_mesh(const ProwlCutScratch *scratch, ProwlEdge twin) {
    if (twin < 0) return twin == PROWL_NONE ? twin : scratch->rim.items[-2 - twin].edge;
    return prowl_edge(scratch->staged.items[prowl_edge_triangle(twin)].slot, prowl_edge_side(twin));
}

static void link_twins(const ProwlUpdate *update, const ProwlStaged *staged) {
    ProwlTriangle *triangles = update->mesh->triangles.items;
    for (int side = 0; side < 3; side++) {
        ProwlEdge twin = triangles[staged->slot].twin[side] = twin_in_mesh(update->scratch, staged->twin[side]);
        if (staged->twin[side] < PROWL_NONE)
            triangles[prowl_edge_triangle(twin)].twin[prowl_edge_side(twin)] = prowl_edge(staged->slot, side);
    }
}

static int32_t take_vertex(const ProwlUpdate *update, int32_t source, ProwlVector place) {
    ProwlMesh *mesh = update->mesh;
    ProwlCellMap *map = update->map;
    for (int side = 0; side < 3 && map->kept_vertices > 0; side++) {
        int32_t vertex = map->source->triangles.items[source].vertex[side];
        bool is_free = vertex < map->kept_vertices && mesh->vertex_edges.items[vertex] == PROWL_NONE;
        if (is_free && prowl_same_place(map->source->vertices.items[vertex], place)) return vertex;
    }
    if (map->free_vertices.count > 0) return map->free_vertices.items[--map->free_vertices.count];
    PROWL_ASSERT(mesh->vertices.count < mesh->vertices.capacity && mesh->vertices.count < mesh->vertex_edges.capacity);
    mesh->vertex_edges.count++;
    return mesh->vertices.count++;
}

// Every edge of the rim has a staged twin, so each fan that lost its vertex holds a staged corner.
static void number_vertices(ProwlUpdate *update, const ProwlStaged *staged) {
    ProwlMesh *mesh = update->mesh;
    update->euler_change--;
    for (int side = 0; side < 3; side++) {
        update->euler_change -= staged->twin[side] == PROWL_NONE;
        if (mesh->triangles.items[staged->slot].vertex[side] != PROWL_NONE) continue;
        update->euler_change += 2;
        int32_t vertex = take_vertex(update, staged->origin.source, staged->corner[side]);
        prowl_mesh_number_fan(mesh, prowl_edge(staged->slot, side), vertex, staged->corner[side]);
    }
}

// The walls that start at the corners of some triangles; a vertex without one has a wall of no length. With more than
// fit, all count as changed.
enum { MOST_COMPARED_WALLS = 48 };

typedef struct {
    int count;
    uint64_t filter; // has a bit set for each of the vertices
    int32_t vertices[MOST_COMPARED_WALLS];
    ProwlPoint starts[MOST_COMPARED_WALLS];
    ProwlVector ends[MOST_COMPARED_WALLS];
} Walls;

static int find_wall(const Walls *walls, int32_t vertex) {
    int i = 0;
    while (i < walls->count && walls->vertices[i] != vertex) i++;
    return i;
}

static void list_walls(const ProwlMesh *mesh, int32_t triangle, Walls *walls) {
    for (int side = 0; side < 3 && walls->count < MOST_COMPARED_WALLS; side++) {
        int32_t vertex = mesh->triangles.items[triangle].vertex[side];
        uint64_t bit = (uint64_t)1 << vertex % 64;
        if ((walls->filter & bit) && find_wall(walls, vertex) < walls->count) continue;
        walls->filter |= bit;
        ProwlEdge wall = mesh->vertex_edges.items[vertex];
        bool is_wall = prowl_twin(mesh, wall) == PROWL_NONE;
        walls->vertices[walls->count] = vertex;
        walls->starts[walls->count] =
            is_wall ? prowl_edge_point(mesh, wall) : prowl_lift(mesh->vertices.items[vertex], 0);
        walls->ends[walls->count++] = is_wall ? prowl_edge_end(mesh, wall) : mesh->vertices.items[vertex];
    }
}

static void log_wall(ProwlUpdate *update, ProwlVector start, ProwlVector end) {
    for (ProwlChange *change = update->log; change < update->log + update->log_count; change++) {
        ProwlBounds at = {start, start}, bounds = change->bounds;
        if (!prowl_bounds_overlap(bounds, at)) continue;
        prowl_bounds_include(&change->walls, start);
        prowl_bounds_include(&change->walls, (ProwlVector){prowl_clamp(end.x, bounds.min.x, bounds.max.x),
                                                           prowl_clamp(end.y, bounds.min.y, bounds.max.y)});
    }
}

static void log_walls(ProwlUpdate *update, const Walls *walls, const Walls *others) {
    for (int i = 0; i < walls->count; i++) {
        int other = find_wall(others, walls->vertices[i]);
        ProwlVector start = prowl_ground(walls->starts[i]);
        if (other < others->count && prowl_same_place(start, prowl_ground(others->starts[other])) &&
            fabs(walls->starts[i].height - others->starts[other].height) <= update->mesh->tolerance &&
            prowl_same_place(walls->ends[i], others->ends[other])) {
            continue;
        }
        log_wall(update, start, walls->ends[i]);
    }
}

static void log_changed_walls(ProwlUpdate *update, const Walls *before) {
    Walls after;
    after.count = 0;
    after.filter = 0;
    for (int32_t i = 0; i < update->scratch->staged.count; i++) {
        list_walls(update->mesh, update->scratch->staged.items[i].slot, &after);
    }
    bool fits = before->count < MOST_COMPARED_WALLS && after.count < MOST_COMPARED_WALLS;
    for (int i = 0; i < update->log_count; i++)
        update->log[i].walls = fits ? prowl_empty_bounds() : update->log[i].bounds;
    if (!fits) return;
    log_walls(update, before, &after);
    log_walls(update, &after, before);
}

// Whether the staged triangles are the removed ones, in order, with some of their own vertices moved. A small move of
// an obstacle usually gives that.
static bool has_same_topology(const ProwlUpdate *update) {
    const ProwlMesh *mesh = update->mesh;
    const ProwlCutScratch *scratch = update->scratch;
    int32_t count = scratch->staged.count;
    if (!update->view || update->map->is_invalid || count == 0 || count != scratch->removed.count ||
        has_heights(update) != (mesh->heights.count > 0)) {
        return false;
    }
    for (int32_t i = 0; i < count; i++) scratch->staged.items[i].slot = scratch->removed.items[i];
    for (const ProwlStaged *staged = scratch->staged.items; staged < scratch->staged.items + count; staged++) {
        const ProwlTriangle *triangle = &mesh->triangles.items[staged->slot];
        if (update->map->origins.items[staged->slot].source != staged->origin.source) return false;
        for (int side = 0; side < 3; side++) {
            int32_t vertex = triangle->vertex[side];
            if (triangle->twin[side] != twin_in_mesh(scratch, staged->twin[side]) ||
                (vertex < update->map->kept_vertices &&
                 !prowl_same_place(mesh->vertices.items[vertex], staged->corner[side])))
                return false;
        }
    }
    return true;
}

static void move_vertices(ProwlUpdate *update) {
    ProwlMesh *mesh = update->mesh;
    const ProwlStaged *first = update->scratch->staged.items, *end = first + update->scratch->staged.count;
    for (int i = 0; i < update->log_count; i++) update->log[i].walls = prowl_empty_bounds();
    for (const ProwlStaged *staged = first; staged < end; staged++) {
        for (int side = 0; side < 3; side++) {
            if (staged->twin[side] != PROWL_NONE) continue;
            ProwlPoint start = prowl_edge_point(mesh, prowl_edge(staged->slot, side));
            ProwlVector old_end = prowl_edge_end(mesh, prowl_edge(staged->slot, side));
            ProwlVector from = staged->corner[side], to = staged->corner[(side + 1) % 3];
            if (prowl_same_place(prowl_ground(start), from) && prowl_same_place(old_end, to) &&
                fabs(start.height - staged->heights.at[side]) <= mesh->tolerance) {
                continue;
            }
            log_wall(update, prowl_ground(start), old_end);
            log_wall(update, from, to);
        }
    }
    for (const ProwlStaged *staged = first; staged < end; staged++) {
        ProwlTriangle *triangle = &mesh->triangles.items[staged->slot];
        for (int side = 0; side < 3; side++) mesh->vertices.items[triangle->vertex[side]] = staged->corner[side];
        if (mesh->heights.count > 0) mesh->heights.items[staged->slot] = staged->heights;
        triangle->area = staged->area;
        prowl_locator_move(mesh->locator, prowl_mesh_entry(mesh, staged->slot));
    }
    list_in_cells(update);
    for (const ProwlStaged *staged = first; staged < end; staged++)
        PROWL_ASSERT(prowl_triangle_is_valid(mesh, staged->slot));
}

bool prowl_patch_mesh(ProwlUpdate *update) {
    ProwlMesh *mesh = update->mesh;
    ProwlCutScratch *scratch = update->scratch;
    for (int32_t i = 0; i < scratch->rim.count; i++) {
        PROWL_ASSERT(update->zone->flood.marks.items[prowl_edge_triangle(scratch->rim.items[i].edge)] !=
                     update->zone->flood.stamp);
    }
    if (mesh->changes && has_same_topology(update)) {
        move_vertices(update);
        return true;
    }
    if (!make_room(update)) return false;
    bool sweeping = is_sweeping(update);
    while (has_heights(update) && mesh->heights.count < mesh->triangles.count) {
        mesh->heights.items[mesh->heights.count++] = (ProwlHeights){{mesh->level, mesh->level, mesh->level}};
    }
    Walls before;
    before.count = 0;
    before.filter = 0;
    for (int32_t i = 0; i < scratch->removed.count; i++) list_walls(mesh, scratch->removed.items[i], &before);
    clear_out(update, sweeping);
    for (int32_t i = 0; i < scratch->staged.count; i++) take_slot(update, &scratch->staged.items[i]);
    list_in_cells(update);
    update->map->origins.count = mesh->triangles.count;
    if (has_heights(update)) mesh->heights.count = mesh->triangles.count;
    for (int32_t i = 0; i < scratch->staged.count; i++) link_twins(update, &scratch->staged.items[i]);
    for (int32_t i = 0; i < scratch->staged.count; i++) number_vertices(update, &scratch->staged.items[i]);
    for (int32_t i = 0; i < scratch->staged.count && !sweeping; i++) {
        prowl_locator_insert(mesh->locator, prowl_mesh_entry(mesh, scratch->staged.items[i].slot));
    }
    if (sweeping) prowl_mesh_index(mesh, &scratch->entries);
    prowl_renumber_components(update);
    log_changed_walls(update, &before);
    for (int32_t i = 0; i < scratch->staged.count; i++)
        PROWL_ASSERT(prowl_triangle_is_valid(mesh, scratch->staged.items[i].slot));
    PROWL_ASSERT(!sweeping || prowl_mesh_is_valid(mesh));
    return true;
}
