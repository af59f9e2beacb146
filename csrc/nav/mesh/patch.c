// Putting staged triangles into a view's mesh. All the memory is found first, so the mesh is never left half changed.
#include "nav/mesh/view.h"

static bool has_heights(const ProwlUpdate *update) { return update->zone->base.heights.count > 0; }

static int32_t live_after(const ProwlUpdate *update) {
    return update->view->mesh.locator->item_count - update->shop->removed.count + update->shop->staged.count;
}

static bool is_sweeping(const ProwlUpdate *update) { return update->shop->staged.count > live_after(update) / 2; }

// A fan among the staged triangles either starts at an edge with no staged twin, or has three corners or more.
static int64_t most_new_vertices(const ProwlWorkshop *shop) {
    int64_t open_edges = 0;
    for (int32_t i = 0; i < shop->staged.count; i++) {
        for (int side = 0; side < 3; side++) open_edges += shop->staged.items[i].twin[side] < 0;
    }
    return open_edges + shop->staged.count;
}

static bool make_room(ProwlUpdate *update) {
    ProwlMesh *mesh = &update->view->mesh;
    ProwlLedger *ledger = update->ledger;
    ProwlWorkshop *shop = update->shop;
    int32_t slots = mesh->triangles.count + shop->staged.count;
    int64_t vertices = mesh->vertices.count + most_new_vertices(shop);
    int64_t freed = (int64_t)3 * shop->removed.count;
    if (slots > 8 * PROWL_MAX_TRIANGLES) return false;
    return prowl_array_reserve(&mesh->triangles, slots) && prowl_array_reserve(&ledger->origins, slots) &&
           (!has_heights(update) || prowl_array_reserve(&mesh->heights, slots)) &&
           prowl_array_reserve(&mesh->vertices, vertices) && prowl_array_reserve(&mesh->vertex_edges, vertices) &&
           prowl_array_reserve(&ledger->free_triangles, ledger->free_triangles.count + shop->removed.count) &&
           prowl_array_reserve(&ledger->free_vertices, ledger->free_vertices.count + freed) &&
           (is_sweeping(update) ? prowl_array_reserve(&shop->entries, live_after(update)) &&
                                      prowl_locator_reserve_build(mesh->locator, live_after(update), slots)
                                : prowl_locator_reserve(mesh->locator, shop->staged.count, slots)) &&
           prowl_survey_cavities(update, slots);
}

static void clear_out(const ProwlUpdate *update, bool sweeping) {
    ProwlMesh *mesh = &update->view->mesh;
    ProwlLedger *ledger = update->ledger;
    for (int32_t i = 0; i < update->shop->removed.count; i++) {
        int32_t slot = update->shop->removed.items[i];
        ProwlTriangle *triangle = &mesh->triangles.items[slot];
        if (--ledger->piece_sizes.items[triangle->piece] == 0) {
            ledger->free_pieces.items[ledger->free_pieces.count++] = triangle->piece;
        }
        triangle->piece = PROWL_NONE;
        if (slot >= ledger->kept_triangles) ledger->free_triangles.items[ledger->free_triangles.count++] = slot;
        if (!sweeping) prowl_locator_remove(mesh->locator, slot);
        for (int side = 0; side < 3; side++) {
            int32_t vertex = triangle->vertex[side];
            triangle->twin[side] = PROWL_NONE;
            if (mesh->vertex_edges.items[vertex] == PROWL_NONE) continue;
            mesh->vertex_edges.items[vertex] = PROWL_NONE;
            if (vertex >= ledger->kept_vertices) ledger->free_vertices.items[ledger->free_vertices.count++] = vertex;
        }
    }
}

static void take_slot(const ProwlUpdate *update, ProwlStaged *staged) {
    ProwlMesh *mesh = &update->view->mesh;
    ProwlLedger *ledger = update->ledger;
    int32_t slot = staged->origin.source;
    if (slot >= ledger->kept_triangles || prowl_triangle_is_live(mesh, slot)) {
        ProwlIndices *spare = &ledger->free_triangles;
        slot = spare->count > 0 ? spare->items[--spare->count] : mesh->triangles.count++;
    }
    staged->slot = slot;
    mesh->triangles.items[slot] =
        (ProwlTriangle){.vertex = {PROWL_NONE, PROWL_NONE, PROWL_NONE}, .piece = PROWL_UNSORTED, .area = staged->area};
    for (int side = 0; side < 3 && has_heights(update); side++) {
        mesh->heights.items[slot].at[side] =
            prowl_mesh_height(ledger->source, staged->origin.source, staged->corner[side]);
    }
    ProwlCell *cell = &ledger->cells.items[staged->origin.cell];
    ledger->origins.items[slot] = staged->origin;
    ledger->origins.items[slot].next = cell->first;
    cell->first = slot;
}

static void link_twins(const ProwlUpdate *update, const ProwlStaged *staged) {
    ProwlTriangle *triangles = update->view->mesh.triangles.items;
    for (int side = 0; side < 3; side++) {
        ProwlEdge twin = staged->twin[side];
        if (twin >= 0) {
            twin = prowl_edge(update->shop->staged.items[prowl_edge_triangle(twin)].slot, prowl_edge_side(twin));
        } else if (twin != PROWL_NONE) {
            twin = update->shop->frontier.items[-2 - twin].edge;
            triangles[prowl_edge_triangle(twin)].twin[prowl_edge_side(twin)] = prowl_edge(staged->slot, side);
        }
        triangles[staged->slot].twin[side] = twin;
    }
}

static int32_t take_vertex(const ProwlUpdate *update, int32_t source, ProwlVector place) {
    ProwlMesh *mesh = &update->view->mesh;
    ProwlLedger *ledger = update->ledger;
    for (int side = 0; side < 3 && !ledger->parent; side++) {
        int32_t vertex = ledger->source->triangles.items[source].vertex[side];
        bool is_free = mesh->vertex_edges.items[vertex] == PROWL_NONE;
        if (is_free && prowl_same_place(ledger->source->vertices.items[vertex], place)) return vertex;
    }
    if (ledger->free_vertices.count > 0) return ledger->free_vertices.items[--ledger->free_vertices.count];
    mesh->vertex_edges.count++;
    return mesh->vertices.count++;
}

// Every edge of the frontier has a staged twin, so each fan that lost its vertex holds a staged corner.
static void number_vertices(const ProwlUpdate *update, const ProwlStaged *staged) {
    ProwlMesh *mesh = &update->view->mesh;
    for (int side = 0; side < 3; side++) {
        if (mesh->triangles.items[staged->slot].vertex[side] != PROWL_NONE) continue;
        int32_t vertex = take_vertex(update, staged->origin.source, staged->corner[side]);
        prowl_mesh_number_fan(mesh, prowl_edge(staged->slot, side), vertex, staged->corner[side]);
    }
}

bool prowl_patch_mesh(ProwlUpdate *update) {
    ProwlMesh *mesh = &update->view->mesh;
    ProwlWorkshop *shop = update->shop;
    if (!make_room(update)) return false;
    bool sweeping = is_sweeping(update);
    clear_out(update, sweeping);
    for (int32_t i = 0; i < shop->staged.count; i++) take_slot(update, &shop->staged.items[i]);
    update->ledger->origins.count = mesh->triangles.count;
    if (has_heights(update)) mesh->heights.count = mesh->triangles.count;
    for (int32_t i = 0; i < shop->staged.count; i++) link_twins(update, &shop->staged.items[i]);
    for (int32_t i = 0; i < shop->staged.count; i++) number_vertices(update, &shop->staged.items[i]);
    for (int32_t i = 0; i < shop->staged.count && !sweeping; i++) {
        prowl_locator_insert(mesh->locator, prowl_mesh_entry(mesh, shop->staged.items[i].slot));
    }
    if (sweeping) prowl_mesh_index(mesh, &shop->entries);
    prowl_mend_pieces(update);
    return true;
}
