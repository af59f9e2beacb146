// The edits that a zone has, and carrying a change of them through its layers to its views.
#include "nav/mesh/ground.h"

#include "base/clock.h"

#include <stdlib.h>

static bool clone_mesh(ProwlMesh **copy, const ProwlMesh *mesh) {
    if (mesh) *copy = (ProwlMesh *)prowl_allocate(1, sizeof **copy);
    return !mesh || (*copy && prowl_mesh_copy(*copy, mesh, prowl_room_to_change(mesh)));
}

static bool fill_frozen(ProwlZone *frozen, const ProwlZone *zone) {
    frozen->references = 1;
    frozen->frame = zone->frame;
    frozen->inset = zone->inset;
    frozen->inset_is_known = zone->inset_is_known;
    frozen->climb = zone->climb;
    frozen->margin = zone->margin;
    frozen->loaded_bounds = zone->loaded_bounds;
    frozen->loaded_kinds = zone->loaded_kinds;
    bool filled = prowl_mesh_copy(&frozen->base, &zone->base, prowl_room_to_change(&zone->base)) &&
                  clone_mesh(&frozen->sight, zone->sight);
    if (zone->floor == zone->sight) {
        frozen->floor = frozen->sight;
    } else {
        filled = filled && clone_mesh(&frozen->floor, zone->floor);
    }
    for (int number = 1; filled && number <= zone->loaded_kinds; number++) {
        ProwlKind kind = 0;
        filled = prowl_kinds_add(&frozen->kinds, zone->kinds.names[number], &kind, NULL) == PROWL_OK;
    }
    for (int32_t i = 0; filled && i < zone->occluders.placements.count; i++) {
        const ProwlOccluderPlacement *placement = &zone->occluders.placements.items[i];
        filled = prowl_zone_place_occluders(frozen, placement->set, placement->offset, NULL);
    }
    frozen->occluders.revision = zone->occluders.revision;
    return filled;
}

static void swap_meshes(ProwlMesh *a, ProwlMesh *b) {
    ProwlMesh held = *a;
    *a = *b;
    *b = held;
}

ProwlZone *prowl_zone_freeze(ProwlZone *zone) {
    if (zone->frozen && (zone->ground || zone->frozen->occluders.revision == zone->occluders.revision))
        return zone->frozen;
    ProwlZone *frozen = (ProwlZone *)prowl_allocate_zeroed(1, sizeof *frozen);
    if (!frozen || !fill_frozen(frozen, zone)) {
        prowl_zone_release(frozen);
        return NULL;
    }
    // The zone takes the copies, which have room to change.
    swap_meshes(&zone->base, &frozen->base);
    if (zone->sight) swap_meshes(zone->sight, frozen->sight);
    if (!zone->plain.map) zone->plain.mesh = zone->base;
    prowl_zone_release(zone->frozen);
    return zone->frozen = frozen;
}

static size_t edit_bytes(const ProwlEdit *edit) {
    return sizeof *edit + prowl_array_bytes(&edit->shape.points) + prowl_array_bytes(&edit->shape.ring_ends) +
           (edit->level && edit->type != PROWL_EDIT_LEVEL ? prowl_mesh_bytes(&edit->level->base) : 0);
}

static int32_t placement_count(const ProwlEdit *edit) {
    return edit->type == PROWL_EDIT_PIECE ? edit->level->occluders.placements.count : 0;
}

// Makes room for these edits to enter, and for those that leave to come back.
static bool make_room(ProwlZone *zone, const ProwlEdits *leaving, const ProwlEdits *entering) {
    ProwlGroundState *ground = zone->ground;
    int32_t limit = ground->edits.count + entering->count,
            placements = zone->occluders.placements.count + zone->occluders.disabled.count;
    for (int32_t i = 0; i < leaving->count; i++) placements += placement_count(leaving->items[i].edit);
    for (int32_t i = 0; i < entering->count; i++) {
        placements += placement_count(entering->items[i].edit);
        while (ground->members.count <= entering->items[i].edit->slot) {
            if (!prowl_array_push(&ground->members, (ProwlEditEntry){NULL})) return false;
        }
    }
    return prowl_array_reserve(&ground->edits, limit) && prowl_array_reserve(&ground->free_edits, limit) &&
           prowl_array_reserve(&zone->occluders.placements, placements) &&
           prowl_array_reserve(&zone->occluders.disabled, placements) &&
           prowl_locator_reserve(&ground->index, entering->count + leaving->count, limit);
}

static bool is_uneven(const ProwlZone *zone, const ProwlEdit *edit) {
    const ProwlMesh *mesh = edit->level ? &edit->level->base : NULL;
    double height = edit->offset.height + (mesh ? mesh->level : 0);
    return height != zone->base.level || prowl_length(edit->slope) > 0 || (mesh && mesh->heights.count > 0);
}

static void enter(ProwlZone *zone, ProwlEdit *edit) {
    ProwlGroundState *ground = zone->ground;
    PROWL_ASSERT(edit->number == PROWL_NONE);
    edit->references++;
    edit->identity = ++ground->last_identity;
    edit->number =
        ground->free_edits.count > 0 ? ground->free_edits.items[--ground->free_edits.count] : ground->edits.count++;
    ground->edits.items[edit->number].edit = edit;
    if (edit->slot != PROWL_NONE) ground->members.items[edit->slot].edit = edit;
    prowl_locator_insert(&ground->index, prowl_locator_entry(&ground->index, edit->number, edit->bounds, 0, 0));
    ground->edit_bytes += edit_bytes(edit);
    ground->uneven_count += is_uneven(zone, edit);
    for (int32_t i = 0; i < placement_count(edit); i++) {
        const ProwlOccluderPlacement *placement = &edit->level->occluders.placements.items[i];
        prowl_zone_place_occluders(zone, placement->set, prowl_point_add(placement->offset, edit->offset),
                                   i == 0 ? &edit->first_key : NULL);
        prowl_array_last(&zone->occluders.placements).is_of_piece = true;
    }
    if (edit == ground->level) prowl_enable_own_occluders(&zone->occluders, true);
}

// The caller holds a reference.
static void leave(ProwlZone *zone, ProwlEdit *edit) {
    ProwlGroundState *ground = zone->ground;
    PROWL_ASSERT(edit->number != PROWL_NONE && edit->references > 1);
    for (int32_t i = 0; i < placement_count(edit); i++) prowl_zone_remove_occluders(zone, edit->first_key + i);
    if (edit == ground->level) prowl_enable_own_occluders(&zone->occluders, false);
    ground->edit_bytes -= edit_bytes(edit);
    ground->uneven_count -= is_uneven(zone, edit);
    prowl_locator_remove(&ground->index, edit->number);
    if (edit->slot != PROWL_NONE) ground->members.items[edit->slot].edit = NULL;
    ground->edits.items[edit->number].edit = NULL;
    ground->free_edits.items[ground->free_edits.count++] = edit->number;
    edit->number = PROWL_NONE;
    edit->references--;
}

static bool begin_ground(ProwlZone *zone, ProwlEdit *level) {
    ProwlGroundState *ground = zone->ground;
    ProwlEditEntry entry = {level};
    ProwlEdits none = {0}, first = {&entry, 1, 1};
    bool is_shrunk = zone->inset > 4 * zone->scratch->tolerance;
    ground->index.origin = ground->base.index.origin = ground->sight.index.origin = ground->edge_index.origin =
        zone->footprints->index.origin;
    ground->level = level;
    level->references++;
    ground->base.mesh = &zone->base;
    ground->base.radius = is_shrunk ? zone->inset : 0;
    ground->base.is_tiled = prowl_frame_dimensions(zone->frame) == 2 && (!is_shrunk || zone->floor);
    ground->sight.mesh = zone->sight;
    ground->sight.is_sight = ground->sight.is_tiled = true;
    if (!make_room(zone, &none, &first)) return false;
    enter(zone, level);
    return prowl_layer_begin(&ground->base, level) && (!zone->sight || prowl_layer_begin(&ground->sight, level));
}

bool prowl_zone_make_ground(ProwlZone *zone) {
    if (zone->ground) return true;
    ProwlEdit draft = {.type = PROWL_EDIT_LEVEL, .slot = PROWL_NONE, .step = -1, .gap = -1}, *level = NULL;
    draft.level = prowl_zone_make_scratch(zone) ? prowl_zone_freeze(zone) : NULL;
    if (!draft.level || prowl_make_edit(zone, &draft, NULL, &level, NULL) != PROWL_OK) return false;
    zone->ground = (ProwlGroundState *)prowl_allocate_zeroed(1, sizeof *zone->ground);
    if (zone->ground && !begin_ground(zone, level)) {
        prowl_ground_free(zone->ground);
        zone->ground = NULL;
    }
    prowl_edit_release(level);
    return zone->ground != NULL;
}

// A zone whose sight has crossed just its base needs a layer for it once an edit parts the two.
static bool make_sight(ProwlZone *zone, const ProwlEdits *changed) {
    ProwlLayer *layer = &zone->ground->sight;
    bool is_needed = false;
    for (int32_t i = 0; i < changed->count && !layer->mesh && zone->ground->base.is_tiled; i++) {
        const ProwlEdit *edit = changed->items[i].edit;
        is_needed |= edit->state == PROWL_CELL_SEE_THROUGH || (edit->level && edit->level->sight);
    }
    if (!is_needed) return true;
    ProwlMesh *mesh = NULL;
    if (!clone_mesh(&mesh, &zone->base) || !prowl_count_components(&layer->map, mesh)) {
        prowl_mesh_destroy(mesh);
        layer->map.free_components.count = 0;
        return false;
    }
    layer->map.is_invalid = true;
    layer->mesh = zone->sight = mesh;
    return true;
}

static void tell_views(const ProwlUpdate *update, ProwlBounds before) {
    ProwlZone *zone = update->zone;
    for (int32_t i = 0; i < zone->views.count; i++) {
        const ProwlView *view = zone->views.items[i];
        view->map->is_invalid |= view->map->parent && prowl_is_too_narrow(before, view->body.clearance);
    }
    prowl_tell_views(update);
}

// Whether a change can only have taken ground away.
static bool only_removes(const ProwlLayer *layer, const ProwlEdits *changed) {
    bool removes = !layer->map.is_invalid;
    for (int32_t i = 0; i < changed->count && removes; i++) {
        const ProwlEdit *edit = changed->items[i].edit;
        removes = edit->number != PROWL_NONE ? edit->state == PROWL_CELL_BLOCKED
                                             : edit->type == PROWL_EDIT_PIECE || edit->type == PROWL_EDIT_LEVEL;
    }
    return removes;
}

static bool update_layer(ProwlZone *zone, ProwlLayer *layer, const ProwlEdits *changed) {
    if (!layer->mesh) return true;
    double started = prowl_clock();
    ProwlMesh *mesh = layer->mesh;
    ProwlCutScratch *scratch = zone->scratch;
    ProwlGroundUpdate change = {
        {.zone = zone, .mesh = mesh, .map = &layer->map, .scratch = scratch}, zone->ground, layer};
    ProwlUpdate *update = &change.update;
    update->cause = (ProwlChange){
        .opened = !only_removes(layer, changed), .sight_only = layer->is_sight, .ground = true, .reconnects = true};
    ProwlBounds before = mesh->bounds;
    bool updated = prowl_update_layer(&change, changed);
    // The bounds depend only on the ground that there is now.
    if (updated) mesh->bounds = (layer->is_sight ? prowl_level_sight(zone->frozen) : &zone->frozen->base)->bounds;
    if (updated && prowl_has_edits(zone) && mesh->locator->item_count > 0)
        mesh->bounds = prowl_mesh_indexed_bounds(mesh);
    for (int i = 0; updated && i < update->log_count; i++) {
        mesh->changes[mesh->revision++ % PROWL_REMEMBERED_CHANGES] = update->log[i];
        prowl_note_change(scratch->unlogged, &scratch->unlogged_count, PROWL_MAX_LOGGED, update->log[i]);
    }
    if (!zone->plain.map) zone->plain.mesh = zone->base;
    if (updated && !layer->is_sight) tell_views(update, before);
    prowl_end_phase(&zone->phases[PROWL_ZONE_GROUND_PHASE], started, scratch->staged.count);
    prowl_cut_scratch_trim(scratch);
    return updated;
}

static bool carry_out(ProwlZone *zone, const ProwlEdits *changed) {
    return make_sight(zone, changed) && update_layer(zone, &zone->ground->sight, changed) &&
           update_layer(zone, &zone->ground->base, changed) && prowl_zone_commit(zone);
}

static bool exchange(ProwlZone *zone, const ProwlEdits *leaving, const ProwlEdits *entering) {
    ProwlEdits changed = {0};
    bool listed = prowl_array_reserve(&changed, leaving->count + entering->count);
    for (int32_t i = 0; i < leaving->count + entering->count; i++) {
        ProwlEditEntry entry = i < leaving->count ? leaving->items[i] : entering->items[i - leaving->count];
        (i < leaving->count ? leave : enter)(zone, entry.edit);
        if (listed) changed.items[changed.count++] = entry;
    }
    prowl_sort_edits(&changed);
    bool done = listed && carry_out(zone, &changed);
    prowl_array_free(&changed);
    return done;
}

void prowl_undo_exchange(ProwlZone *zone, const ProwlEdits *left, const ProwlEdits *entered) {
    PROWL_ASSERT(zone->ground != NULL);
    ProwlGroundState *ground = zone->ground;
    ground->is_behind = !exchange(zone, entered, left);
    if (ground->is_behind) ground->base.map.is_invalid = ground->sight.map.is_invalid = true;
}

bool prowl_exchange_edits(ProwlZone *zone, const ProwlEdits *leaving, const ProwlEdits *entering) {
    if (leaving->count + entering->count == 0) return true;
    if (!prowl_zone_make_ground(zone) || !make_room(zone, leaving, entering)) return false;
    if (exchange(zone, leaving, entering)) return true;
    prowl_undo_exchange(zone, leaving, entering);
    return false;
}

bool prowl_list_level_change(ProwlZone *zone, bool enabled, ProwlEdits *leaving, ProwlEdits *entering) {
    return enabled == prowl_has_level(zone) ||
           (prowl_zone_make_ground(zone) && prowl_edits_hold(enabled ? entering : leaving, zone->ground->level));
}

bool prowl_ground_catch_up(ProwlZone *zone) {
    ProwlEdits none = {0};
    if (zone->ground->is_behind) zone->ground->is_behind = !carry_out(zone, &none);
    return !zone->ground->is_behind;
}

static int lowest_first(const void *first, const void *second) {
    const ProwlEdit *a = ((const ProwlEditEntry *)first)->edit, *b = ((const ProwlEditEntry *)second)->edit;
    return prowl_edit_precedes(b, a) - prowl_edit_precedes(a, b);
}

void prowl_sort_edits(ProwlEdits *edits) {
    if (edits->count > 1) qsort(edits->items, (size_t)edits->count, sizeof *edits->items, lowest_first);
}

typedef struct {
    const ProwlGroundState *ground;
    ProwlBounds bounds;
    ProwlEdits *edits;
    bool failed;
} EditSearch;

static bool list_edit(void *context, int32_t number) {
    EditSearch *search = (EditSearch *)context;
    ProwlEditEntry entry = search->ground->edits.items[number];
    search->failed =
        prowl_bounds_overlap(entry.edit->bounds, search->bounds) && !prowl_array_push(search->edits, entry);
    return !search->failed;
}

bool prowl_find_edits(const ProwlGroundState *ground, ProwlBounds bounds, ProwlEdits *edits) {
    EditSearch search = {ground, bounds, edits, false};
    edits->count = 0;
    if (ground) prowl_locator_overlap(&ground->index, bounds, list_edit, &search);
    prowl_sort_edits(edits);
    return !search.failed;
}

#define EACH_LIST(visit)                                                                                               \
    visit(free_edits), visit(members), visit(disturbances), visit(nearby), visit(found), visit(open_edges),            \
        visit(contacts), visit(classes), visit(places), visit(base.parts), visit(sight.parts)
#define FREE(name) prowl_array_free(&ground->name)
#define ADD_BYTES(name) total += prowl_array_bytes(&ground->name)

void prowl_ground_free(ProwlGroundState *ground) {
    if (!ground) return;
    prowl_layer_free(&ground->base);
    prowl_layer_free(&ground->sight);
    prowl_edits_free(&ground->edits);
    prowl_edit_release(ground->level);
    EACH_LIST(FREE);
    prowl_locator_free(&ground->index);
    prowl_locator_free(&ground->edge_index);
    prowl_soup_free(&ground->soup);
    prowl_free(ground);
}

static size_t layer_bytes(const ProwlLayer *layer) {
    return layer->part_bytes + prowl_cell_map_bytes(&layer->map) + prowl_locator_bytes(&layer->index);
}

size_t prowl_ground_bytes(const ProwlGroundState *ground) {
    if (!ground) return 0;
    size_t total = sizeof *ground + ground->edit_bytes + layer_bytes(&ground->base) + layer_bytes(&ground->sight);
    EACH_LIST(ADD_BYTES), ADD_BYTES(edits);
    return total + prowl_locator_bytes(&ground->index) + prowl_locator_bytes(&ground->edge_index);
}
