// Keeping a layer's parts in step with the zone's edits.
#include "nav/mesh/ground.h"

enum { MOST_VALIDATED = 1024 };

static int32_t triangle_count(const ProwlPart *part) { return part->mesh ? part->mesh->triangles.count : 0; }

static size_t part_bytes(const ProwlPart *part) {
    bool is_own = part->mesh && part->role != PROWL_PART_LEVEL;
    return (size_t)triangle_count(part) * sizeof *part->triangles +
           (is_own ? sizeof *part->mesh + prowl_mesh_bytes(part->mesh) : 0);
}

static void free_part(ProwlPart *part) {
    if (part->role != PROWL_PART_LEVEL) prowl_mesh_destroy((ProwlMesh *)part->mesh);
    prowl_edit_release(part->edit);
    prowl_free(part->triangles);
    *part = (ProwlPart){PROWL_PART_FREE};
}

// The part is the layer's even if this fails.
static bool insert_part(ProwlLayer *layer, ProwlPart part) {
    PROWL_ASSERT((part.edit == NULL) == (part.role == PROWL_PART_TILE));
    PROWL_ASSERT(!prowl_part_is_rectangle(&part) || layer->is_tiled);
    if (part.edit) part.edit->references++;
    part.stamp = layer->map.stamp;
    part.triangles = (ProwlPartTriangle *)prowl_allocate((size_t)triangle_count(&part), sizeof *part.triangles);
    int32_t limit = layer->parts.count + 1;
    if (!part.triangles || !prowl_array_reserve(&layer->parts, limit) ||
        !prowl_array_reserve(&layer->free_parts, limit) || !prowl_locator_reserve(&layer->index, 1, limit)) {
        free_part(&part);
        return false;
    }
    for (int32_t i = 0; i < triangle_count(&part); i++) part.triangles[i] = (ProwlPartTriangle){PROWL_NONE, 0};
    int32_t number =
        layer->free_parts.count > 0 ? layer->free_parts.items[--layer->free_parts.count] : layer->parts.count++;
    layer->parts.items[number] = part;
    layer->part_bytes += part_bytes(&part);
    prowl_locator_insert(&layer->index, prowl_locator_entry(&layer->index, number, part.bounds, 0, 0));
    return true;
}

// Bridges run round a whole piece, but disturb only what is beside them.
static bool disturb(ProwlGroundUpdate *change, const ProwlPart *part, bool reveals) {
    bool is_bridge = part->role == PROWL_PART_BRIDGE;
    double weld =
        part->edit ? prowl_level_weld(change->update.zone, part->edit->level) : 64 * change->update.scratch->tolerance;
    for (int32_t i = 0; i < (is_bridge ? triangle_count(part) : 1); i++) {
        ProwlBounds bounds =
            prowl_bounds_grown(is_bridge ? prowl_triangle_bounds(part->mesh, i) : part->bounds, 2 * weld);
        if (!prowl_array_push(&change->ground->disturbances, (ProwlDisturbance){bounds, reveals})) return false;
    }
    return true;
}

static bool add_part(ProwlGroundUpdate *change, ProwlPart part) {
    return insert_part(change->layer, part) && disturb(change, &part, false);
}

bool prowl_add_soup_part(ProwlGroundUpdate *change, ProwlPartRole role, ProwlEdit *edit, ProwlBounds bounds) {
    ProwlSoup soup = change->ground->soup;
    soup.kinds.count = PROWL_MAX_KINDS - 1; // its areas have the zone's numbers
    ProwlMesh *mesh = NULL;
    if (soup.faces.count > 0 && prowl_mesh_create(&soup, &mesh, NULL) != PROWL_OK) return false;
    ProwlPart part = {role, 0, edit, mesh, {0, 0, 0}, bounds};
    if (prowl_part_is_rectangle(&part)) return add_part(change, part);
    if (mesh) part.bounds = mesh->bounds;
    return !mesh || add_part(change, part);
}

bool prowl_remove_part(ProwlGroundUpdate *change, int32_t number, bool is_replaced) {
    PROWL_ASSERT(change->layer->parts.items[number].role != PROWL_PART_FREE);
    ProwlLayer *layer = change->layer;
    ProwlPart *part = &layer->parts.items[number];
    for (int32_t i = 0; i < triangle_count(part); i++) {
        for (int32_t own = part->triangles[i].first; own != PROWL_NONE; own = layer->map.origins.items[own].next) {
            if (!prowl_remove_triangle(&change->update, own)) return false;
        }
    }
    if (!is_replaced && !disturb(change, part, true)) return false;
    layer->part_bytes -= part_bytes(part);
    prowl_locator_remove(&layer->index, number);
    layer->free_parts.items[layer->free_parts.count++] = number;
    free_part(part);
    return true;
}

typedef struct {
    const ProwlLayer *layer;
    ProwlBounds bounds;
    ProwlIndices *found;
    bool failed;
} PartSearch;

static bool list_part(void *context, int32_t number) {
    PartSearch *search = (PartSearch *)context;
    search->failed = prowl_bounds_overlap(search->layer->parts.items[number].bounds, search->bounds) &&
                     !prowl_array_push(search->found, number);
    return !search->failed;
}

bool prowl_find_parts(const ProwlLayer *layer, ProwlBounds bounds, ProwlIndices *found) {
    PartSearch search = {layer, bounds, found, false};
    found->count = 0;
    prowl_locator_overlap(&layer->index, bounds, list_part, &search);
    return !search.failed;
}

static ProwlPart level_part(const ProwlLayer *layer, ProwlEdit *edit) {
    const ProwlMesh *mesh = !edit->level ? NULL : layer->is_sight ? prowl_level_sight(edit->level) : &edit->level->base;
    return (ProwlPart){PROWL_PART_LEVEL, 0, edit, mesh, edit->offset, edit->bounds};
}

bool prowl_layer_begin(ProwlLayer *layer, ProwlEdit *level) {
    int32_t count = layer->mesh->triangles.count;
    if (!insert_part(layer, level_part(layer, level)) ||
        !prowl_array_reserve(&layer->map.origins, layer->mesh->triangles.capacity) ||
        !prowl_array_resize(&layer->map.origins, count) || !prowl_count_components(&layer->map, layer->mesh)) {
        return false;
    }
    for (int32_t triangle = 0; triangle < count; triangle++) {
        layer->parts.items[0].triangles[triangle].first = triangle;
        layer->map.origins.items[triangle] = (ProwlOrigin){triangle, 0, PROWL_NONE, {0, 1, 2}};
    }
    return true;
}

static bool remove_parts_of(ProwlGroundUpdate *change, const ProwlEdit *edit, bool only_joints) {
    ProwlIndices *found = &change->ground->found;
    ProwlBounds reach = prowl_bounds_grown(edit->bounds, prowl_bridge_reach(change->update.zone, edit));
    if (!prowl_find_parts(change->layer, reach, found)) return false;
    for (int32_t i = 0; i < found->count; i++) {
        const ProwlPart *part = &change->layer->parts.items[found->items[i]];
        if (part->edit != edit || (only_joints && part->role < PROWL_PART_BRIDGE)) continue;
        if (!prowl_remove_part(change, found->items[i], false)) return false;
    }
    return true;
}

static bool renew_own_part(ProwlGroundUpdate *change, ProwlEdit *edit) {
    bool is_level = edit->type <= PROWL_EDIT_PIECE;
    if (!is_level && change->layer->is_tiled) return true;
    uint64_t signature = 0;
    bool is_present = edit->number != PROWL_NONE;
    if (is_present && !is_level && !prowl_find_shrinking(change, edit, &signature)) return false;
    if (signature != 0 && signature == edit->signature && !change->layer->map.is_invalid) return true;
    edit->signature = signature;
    if (!remove_parts_of(change, edit, false)) return false;
    if (!is_present) return true;
    return is_level ? add_part(change, level_part(change->layer, edit)) : prowl_add_shape_part(change, edit);
}

// A change alters the bridges or seams of the edits near it that lie above it.
static bool renew_joints(ProwlGroundUpdate *change, const ProwlEdits *changed) {
    ProwlGroundState *ground = change->ground;
    ProwlEdits owners = {0};
    bool done = true, is_tiled = change->layer->is_tiled;
    double reach = is_tiled ? 4 * change->layer->radius : 2 * ground->widest_bridge;
    if (reach == 0) return true;
    for (int32_t i = 0; done && i < changed->count; i++) {
        const ProwlEdit *edit = changed->items[i].edit;
        if (is_tiled && edit->type > PROWL_EDIT_PIECE) break;
        done = prowl_find_edits(ground, prowl_bounds_grown(edit->bounds, reach), &ground->nearby);
        for (int32_t k = 0; done && k < ground->nearby.count; k++) {
            const ProwlEdit *other = ground->nearby.items[k].edit;
            bool has_joints = is_tiled ? other->type == PROWL_EDIT_PIECE : other->type >= PROWL_EDIT_PIECE;
            if (has_joints && !prowl_edit_precedes(other, edit))
                done = prowl_array_push(&owners, ground->nearby.items[k]);
        }
    }
    prowl_sort_edits(&owners);
    for (int32_t i = 0; done && i < owners.count; i++) {
        ProwlEdit *edit = owners.items[i].edit;
        if (i > 0 && edit == owners.items[i - 1].edit) continue;
        done = remove_parts_of(change, edit, true) && (is_tiled ? prowl_add_seams : prowl_add_bridges)(change, edit);
    }
    prowl_array_free(&owners);
    return done;
}

static bool renew_parts(ProwlGroundUpdate *change, const ProwlEdits *changed) {
    const ProwlLayer *layer = change->layer;
    for (int32_t i = 0; i < changed->count; i++) {
        if (i > 0 && changed->items[i].edit == changed->items[i - 1].edit) continue;
        if (!renew_own_part(change, changed->items[i].edit)) return false;
    }
    if (!renew_joints(change, changed)) return false;
    for (int32_t i = 0; i < changed->count && layer->is_tiled; i++) {
        if (!prowl_renew_tiles(change, changed->items[i].edit->bounds)) return false;
    }
    return true;
}

// A shape that comes or goes changes how those beside it are shrunk.
static bool renew_with_neighbours(ProwlGroundUpdate *change, const ProwlEdits *changed) {
    if (change->layer->is_tiled || change->layer->radius == 0) return renew_parts(change, changed);
    const ProwlEdits *nearby = &change->ground->nearby;
    ProwlEdits all = {0};
    bool done = prowl_array_copy(&all, changed);
    for (int32_t i = 0; done && i < changed->count; i++) {
        done = prowl_find_merging(change, changed->items[i].edit);
        for (int32_t k = 0; done && k < nearby->count; k++) done = prowl_array_push(&all, nearby->items[k]);
    }
    prowl_sort_edits(&all);
    done = done && renew_parts(change, &all);
    prowl_array_free(&all);
    return done;
}

static void drop_parts(ProwlLayer *layer) {
    ProwlPoint origin = layer->index.origin;
    for (int32_t i = 0; i < layer->parts.count; i++) free_part(&layer->parts.items[i]);
    layer->parts.count = layer->free_parts.count = 0;
    layer->part_bytes = 0;
    prowl_locator_free(&layer->index);
    layer->index.origin = origin;
}

static bool start_from_nothing(ProwlGroundUpdate *change) {
    const ProwlMesh *mesh = change->layer->mesh;
    drop_parts(change->layer);
    for (int32_t triangle = 0; triangle < mesh->triangles.count; triangle++) {
        if (prowl_triangle_is_live(mesh, triangle) && !prowl_remove_triangle(&change->update, triangle)) return false;
    }
    ProwlEdits all = {0};
    bool done = prowl_find_edits(change->ground, prowl_everywhere(), &all) && renew_parts(change, &all);
    prowl_array_free(&all);
    return done;
}

// Whether the parts' lists hold each of the layer's triangles once. It is slow, so only small layers are looked at.
static inline bool is_valid(const ProwlLayer *layer) {
    if (layer->mesh->triangles.count > MOST_VALIDATED) return true;
    int32_t listed = 0;
    for (int32_t number = 0; number < layer->parts.count; number++) {
        const ProwlPart *part = &layer->parts.items[number];
        for (int32_t i = 0; i < triangle_count(part); i++) {
            for (int32_t own = part->triangles[i].first; own != PROWL_NONE;
                 own = layer->map.origins.items[own].next, listed++) {
                const ProwlOrigin *origin = &layer->map.origins.items[own];
                if (!prowl_triangle_is_live(layer->mesh, own) || origin->source != number || origin->cell != i)
                    return false;
            }
        }
    }
    return listed == layer->mesh->locator->item_count && prowl_mesh_is_valid(layer->mesh);
}

bool prowl_update_layer(ProwlGroundUpdate *change, const ProwlEdits *changed) {
    ProwlUpdate *update = &change->update;
    ProwlCutScratch *scratch = update->scratch;
    ProwlLayer *layer = change->layer;
    ProwlCellMap *map = &layer->map;
    for (int32_t i = 1; i < changed->count; i++)
        PROWL_ASSERT(!prowl_edit_precedes(changed->items[i].edit, changed->items[i - 1].edit));
    scratch->dirty.count = scratch->removed.count = scratch->staged.count = change->ground->disturbances.count = 0;
    if (map->stamp == UINT32_MAX) map->is_invalid = true;
    map->stamp = map->is_invalid ? 1 : map->stamp + 1;
    bool updated = prowl_flood_begin(&update->zone->flood, layer->mesh->triangles.count) &&
                   (map->is_invalid ? start_from_nothing(change) : renew_with_neighbours(change, changed)) &&
                   prowl_stage_ground(change) && prowl_patch_mesh(update);
    for (int32_t i = 0; updated && i < scratch->staged.count; i++) {
        const ProwlStaged *staged = &scratch->staged.items[i];
        ProwlPartTriangle *source = &layer->parts.items[staged->origin.source].triangles[staged->origin.cell];
        map->origins.items[staged->slot].next = source->first;
        source->first = staged->slot;
    }
    PROWL_ASSERT(!updated || is_valid(layer));
    map->is_invalid = !updated;
    return updated;
}

void prowl_layer_free(ProwlLayer *layer) {
    drop_parts(layer);
    prowl_array_free(&layer->free_parts);
    prowl_cell_map_free(&layer->map);
}
