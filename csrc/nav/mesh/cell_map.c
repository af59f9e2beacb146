// A cell map's memory, and its lists of what has changed since its last update.
#include "nav/mesh/view.h"

#define EACH_LIST(visit)                                                                                               \
    visit(cells), visit(halves), visit(stale), visit(origins), visit(free_halves), visit(free_triangles),              \
        visit(free_vertices), visit(free_components), visit(component_sizes)
#define FREE(name) prowl_array_free(&map->name)
#define ADD_BYTES(name) total += prowl_array_bytes(&map->name)
#define FORGET(name) memset(&map->name, 0, sizeof map->name)
#define COPY(name) copied = copied && prowl_array_copy(&map->name, &model->name)

bool prowl_cell_map_copy(ProwlCellMap *map, const ProwlCellMap *model) {
    bool copied = true;
    *map = *model;
    EACH_LIST(FORGET), EACH_LIST(COPY);
    return copied;
}

void prowl_cell_map_free(ProwlCellMap *map) { EACH_LIST(FREE); }

size_t prowl_cell_map_bytes(const ProwlCellMap *map) {
    size_t total = sizeof *map;
    EACH_LIST(ADD_BYTES);
    return total;
}

bool prowl_count_components(ProwlCellMap *map, const ProwlMesh *mesh) {
    if (!prowl_array_resize(&map->component_sizes, mesh->component_count)) return false;
    int32_t *sizes = map->component_sizes.items;
    for (int32_t component = 0; component < mesh->component_count; component++) sizes[component] = 0;
    for (int32_t triangle = 0; triangle < mesh->triangles.count; triangle++) {
        if (prowl_triangle_is_live(mesh, triangle)) sizes[mesh->triangles.items[triangle].component]++;
    }
    for (int32_t component = 0; component < mesh->component_count; component++) {
        if (sizes[component] == 0 && !prowl_array_push(&map->free_components, component)) return false;
    }
    return true;
}

void prowl_note_change(ProwlChange *list, int *count, int limit, ProwlChange change) {
    PROWL_ASSERT(*count >= 0 && *count <= limit);
    int best = PROWL_NONE;
    double least = INFINITY;
    for (int i = 0; i < *count; i++) {
        ProwlBounds both = list[i].bounds;
        prowl_bounds_join(&both, change.bounds);
        double waste = prowl_bounds_area(both) - prowl_bounds_area(list[i].bounds) - prowl_bounds_area(change.bounds);
        if (waste >= least) continue;
        least = waste;
        best = i;
    }
    // A log is short and read by many, so there whatever touches is merged.
    bool merges =
        best != PROWL_NONE && (least <= 0 || *count == limit ||
                               (limit == PROWL_MAX_LOGGED && prowl_bounds_overlap(list[best].bounds, change.bounds)));
    if (merges) {
        ProwlChange old = list[best];
        prowl_bounds_join(&old.bounds, change.bounds);
        list[best] = (ProwlChange){old.bounds, old.opened || change.opened, old.sight_only && change.sight_only,
                                   old.ground || change.ground, old.reconnects || change.reconnects};
    } else {
        list[(*count)++] = change;
    }
}

void prowl_note_stale(ProwlCellMap *map, int32_t triangle) {
    while (!map->is_invalid && map->cells.count <= triangle)
        map->is_invalid = !prowl_array_push(&map->cells, (ProwlCell){PROWL_NONE, PROWL_NONE});
    if (map->is_invalid || map->cells.items[triangle].is_stale) return;
    map->cells.items[triangle].is_stale = true;
    map->is_invalid = !prowl_array_push(&map->stale, triangle);
}
