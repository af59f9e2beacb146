// Making edits and checking them, and the public changes that need no more than that.
#include "nav/mesh/ground.h"

// Beyond these, in extents of the zone as it was loaded, its tolerances would drown in rounding.
static const double FARTHEST = 0x1p19, WIDEST = 0x1p11;

bool prowl_zone_is_flat(const ProwlZone *zone, double *height) {
    *height = zone->base.level;
    return zone->ground ? zone->ground->uneven_count == 0 : zone->base.heights.count == 0;
}

ProwlGroundOptions prowl_ground_defaults(void) { return (ProwlGroundOptions){.step = -1, .headroom = -1}; }

static ProwlStatus check_bounds(const ProwlZone *zone, ProwlBounds bounds, ProwlError *error) {
    ProwlVector size = prowl_subtract(zone->loaded_bounds.max, zone->loaded_bounds.min);
    double extent = prowl_max(size.x, size.y);
    if (!prowl_bounds_hold(prowl_bounds_grown(zone->loaded_bounds, FARTHEST * extent), bounds) ||
        !prowl_is_in_range(prowl_lift(bounds.min, 0)) || !prowl_is_in_range(prowl_lift(bounds.max, 0))) {
        return prowl_fail(error, PROWL_BAD_DATA,
                          "new ground must lie within %g of this zone as it was made; start from a larger one",
                          FARTHEST * extent);
    }
    if (prowl_bounds_extent(bounds) <= WIDEST * extent) return PROWL_OK;
    return prowl_fail(error, PROWL_BAD_DATA,
                      "new ground may be at most %g across in this zone; start from a larger one", WIDEST * extent);
}

static ProwlStatus check_level(const ProwlZone *zone, const ProwlEdit *edit, ProwlError *error) {
    static const char *const AXES[] = {"2D in x and y", "2D in x and z", "3D with y up", "3D with z up"};
    const ProwlZone *level = edit->level;
    if (level->frame != zone->frame) {
        return prowl_fail(error, PROWL_BAD_DATA, "the piece has other axes: it is %s, and the zone is %s",
                          AXES[level->frame], AXES[zone->frame]);
    }
    if (fabs(level->inset - zone->inset) > 1e-6 * zone->inset) {
        return prowl_fail(error, PROWL_BAD_DATA, "the piece was made for a radius of %g, and the zone for %g",
                          level->inset, zone->inset);
    }
    const ProwlZone *own = zone->frozen;
    if (zone->inset > 0 && ((own->floor && !level->floor) || (own->sight && !level->sight))) {
        return prowl_fail(error, PROWL_BAD_DATA,
                          "the piece lacks its outlines from before it was shrunk; build it from shapes or a grid with "
                          "this version, as the zone was");
    }
    return PROWL_OK;
}

static ProwlStatus check_edit(const ProwlZone *zone, const ProwlEdit *edit, ProwlError *error) {
    bool is_2d = prowl_frame_dimensions(zone->frame) == 2;
    if (!prowl_is_in_range(edit->offset) || !prowl_is_in_range((ProwlPoint){edit->step, edit->gap, edit->headroom}) ||
        !(prowl_length(edit->slope) <= 1e3)) {
        return prowl_fail(error, PROWL_BAD_ARGUMENT,
                          "the offset, height, slope, step, gap and headroom of new ground must be finite, and its "
                          "slope short of upright");
    }
    if (edit->type == PROWL_EDIT_CELL && (!is_2d || (zone->inset > 0 && !zone->frozen->floor))) {
        return prowl_fail(error, PROWL_BAD_ARGUMENT, "only a zone that was built from a grid or from shapes has cells");
    }
    if (edit->type == PROWL_EDIT_REPLACEMENT && is_2d)
        return prowl_fail(error, PROWL_BAD_ARGUMENT, "only a 3D zone can have ground replaced");
    ProwlStatus status = edit->type >= PROWL_EDIT_CELL ? prowl_check_shape(&edit->shape, error) : PROWL_OK;
    if (status == PROWL_OK && edit->level) status = check_level(zone, edit, error);
    return status == PROWL_OK ? check_bounds(zone, edit->bounds, error) : status;
}

// Sets what follows from the rest, and what was left to the zone.
static void complete(const ProwlZone *zone, ProwlEdit *edit) {
    if (edit->type >= PROWL_EDIT_CELL) {
        edit->bounds = prowl_shape_bounds(&edit->shape);
    } else if (edit->type != PROWL_EDIT_REPLACEMENT) {
        edit->bounds = prowl_level_floor(edit->level)->bounds;
        prowl_bounds_join(&edit->bounds, prowl_level_sight(edit->level)->bounds);
        edit->bounds = prowl_bounds_moved(edit->bounds, prowl_ground(edit->offset));
    }
    // A ramp that is shrunk starts above its own foot.
    if (edit->step < 0)
        edit->step = edit->type == PROWL_EDIT_LEVEL ? 0 : zone->climb + prowl_length(edit->slope) * zone->inset;
    if (edit->headroom < 0) {
        double height = zone->occluders.body_height > 0 ? zone->occluders.body_height * (1 - 0x1p-10) : 4 * zone->climb;
        edit->headroom = prowl_max(height, edit->step);
    }
    if (prowl_frame_dimensions(zone->frame) == 2) {
        edit->step = edit->headroom = 0;
        edit->offset.height = edit->level ? zone->base.level - edit->level->base.level : zone->base.level;
        edit->slope = (ProwlVector){0, 0};
    }
}

static ProwlStatus take_kind(ProwlZone *zone, const char *name, ProwlKind *kind, ProwlError *error) {
    ProwlStatus status = prowl_zone_add_kind(zone, name, false, kind, error);
    if (status != PROWL_OK) return status;
    zone->ground_kinds[*kind] = true;
    zone->edit_kinds[*kind]++;
    return PROWL_OK;
}

ProwlStatus prowl_make_edit(ProwlZone *zone, const ProwlEdit *draft, const char *area, ProwlEdit **edit,
                            ProwlError *error) {
    ProwlEdit checked = *draft;
    complete(zone, &checked);
    if (checked.type != PROWL_EDIT_LEVEL && !prowl_zone_make_ground(zone)) return prowl_out_of_memory(error);
    ProwlStatus status = check_edit(zone, &checked, error);
    if (status != PROWL_OK) return status;
    checked.shape = (ProwlShape){0};
    ProwlEdit *made = (ProwlEdit *)prowl_duplicate(&checked, 1, sizeof checked);
    if (!made) return prowl_out_of_memory(error);
    made->references = 1;
    made->number = PROWL_NONE;
    made->kind_uses = zone->edit_kinds;
    if (made->level) {
        prowl_zone_retain(made->level);
        made->kinds = (ProwlKind *)prowl_allocate_zeroed((size_t)made->level->kinds.count + 1, sizeof *made->kinds);
    }
    if ((made->level && !made->kinds) || !prowl_shape_copy(&made->shape, &draft->shape))
        status = prowl_out_of_memory(error);
    if (status == PROWL_OK && area) status = take_kind(zone, area, &made->area, error);
    for (int kind = 1; made->level && status == PROWL_OK && kind <= made->level->kinds.count; kind++) {
        status = take_kind(zone, made->level->kinds.names[kind], &made->kinds[kind], error);
    }
    if (status != PROWL_OK) {
        prowl_edit_release(made);
        return status;
    }
    if (zone->ground && !zone->ground->base.is_tiled) {
        zone->ground->widest_bridge = prowl_max(zone->ground->widest_bridge, prowl_bridge_reach(zone, made));
    }
    if (zone->ground)
        zone->ground->widest_weld = prowl_max(zone->ground->widest_weld, prowl_level_weld(zone, made->level));
    *edit = made;
    return PROWL_OK;
}

void prowl_edit_release(ProwlEdit *edit) {
    if (!edit || --edit->references > 0) return;
    PROWL_ASSERT(edit->area == 0 || edit->kind_uses[edit->area] > 0);
    edit->kind_uses[edit->area] -= edit->area != 0;
    for (int kind = 1; edit->kinds && kind <= edit->level->kinds.count; kind++) {
        edit->kind_uses[edit->kinds[kind]] -= edit->kinds[kind] != 0;
    }
    prowl_shape_free(&edit->shape);
    prowl_zone_release(edit->level);
    prowl_free(edit->kinds);
    prowl_free(edit);
}

void prowl_edits_free(ProwlEdits *edits) {
    for (int32_t i = 0; i < edits->count; i++) prowl_edit_release(edits->items[i].edit);
    prowl_array_free(edits);
}

bool prowl_edits_hold(ProwlEdits *edits, ProwlEdit *edit) {
    PROWL_ASSERT(edit->references > 0);
    if (!prowl_array_push(edits, (ProwlEditEntry){edit})) return false;
    edit->references++;
    return true;
}

bool prowl_edits_equal(const ProwlEdit *a, const ProwlEdit *b) {
    return a->type == b->type && a->serial == b->serial && a->slot == b->slot && a->level == b->level &&
           prowl_bounds_hold(a->bounds, b->bounds) && prowl_bounds_hold(b->bounds, a->bounds) &&
           prowl_same_place(prowl_ground(a->offset), prowl_ground(b->offset)) && a->offset.height == b->offset.height &&
           prowl_same_place(a->slope, b->slope) && a->step == b->step && a->gap == b->gap &&
           a->headroom == b->headroom && a->area == b->area && a->state == b->state &&
           prowl_shapes_equal(&a->shape, &b->shape);
}

ProwlEdit *prowl_member_edit(const ProwlZone *zone, ProwlHandle handle, int role) {
    return prowl_zone_member(zone, handle, role) ? zone->ground->members.items[handle.slot].edit : NULL;
}

ProwlStatus prowl_zone_add_ground(ProwlZone *zone, const ProwlShape *shape, const ProwlGroundOptions *options,
                                  ProwlId id, ProwlHandle *handle, ProwlError *error) {
    ProwlEdit draft = {.type = PROWL_EDIT_SHAPE,
                       .offset = options->anchor,
                       .slope = options->slope,
                       .step = options->step,
                       .gap = -1,
                       .headroom = options->headroom,
                       .shape = *shape};
    ProwlEditEntry entry = {NULL};
    ProwlEdits none = {0}, entering = {&entry, 1, 1};
    int64_t last_number = zone->members.last_number;
    ProwlStatus status = prowl_make_edit(zone, &draft, options->area, &entry.edit, error);
    if (status != PROWL_OK) return status;
    *handle = (ProwlHandle){0, 0};
    status = prowl_enrol_member(zone, prowl_new_identity(id), PROWL_ROLE_GROUND, 0, handle, error);
    entry.edit->slot = handle->slot;
    entry.edit->serial = zone->ground->last_serial + 1;
    if (status == PROWL_OK && !prowl_exchange_edits(zone, &none, &entering)) status = prowl_out_of_memory(error);
    if (status == PROWL_OK) zone->ground->last_serial++;
    if (status != PROWL_OK) prowl_withdraw_member(zone, *handle, last_number);
    prowl_edit_release(entry.edit);
    return status;
}

const ProwlShape *prowl_zone_ground(const ProwlZone *zone, ProwlHandle handle, ProwlGroundOptions *options) {
    const ProwlEdit *edit = prowl_member_edit(zone, handle, PROWL_ROLE_GROUND);
    if (edit && options)
        *options =
            (ProwlGroundOptions){edit->offset, edit->slope, edit->step, edit->headroom, zone->kinds.names[edit->area]};
    return edit ? &edit->shape : NULL;
}

// A batch of edits, each of which takes the place of an earlier one.
typedef struct {
    ProwlZone *zone;
    ProwlEdits leaving, entering;
    ProwlError *error;
} EditBatch;

// `draft` says which edit leaves. Unless `enters` is false, it is also the new one.
static ProwlStatus add_to_batch(EditBatch *batch, const ProwlEdit *draft, const char *area, bool enters) {
    ProwlEdit *edit = NULL, *old = NULL;
    ProwlStatus status = prowl_make_edit(batch->zone, draft, area, &edit, batch->error);
    if (status != PROWL_OK) return status;
    ProwlEdits *nearby = &batch->zone->ground->nearby;
    ProwlVector centre = prowl_middle(edit->bounds.min, edit->bounds.max);
    bool listed = prowl_find_edits(batch->zone->ground, (ProwlBounds){centre, centre}, nearby);
    for (int32_t i = 0; listed && i < nearby->count; i++) {
        ProwlEdit *other = nearby->items[i].edit;
        bool is_same_place =
            prowl_bounds_hold(other->bounds, edit->bounds) && prowl_bounds_hold(edit->bounds, other->bounds);
        if (other->type == edit->type &&
            (edit->type == PROWL_EDIT_CELL ? other->serial == edit->serial : is_same_place))
            old = other;
    }
    if (listed && !(old && enters && prowl_edits_equal(old, edit))) {
        listed =
            (!old || prowl_edits_hold(&batch->leaving, old)) && (!enters || prowl_edits_hold(&batch->entering, edit));
    }
    prowl_edit_release(edit);
    return listed ? PROWL_OK : prowl_out_of_memory(batch->error);
}

static bool has_repeats(ProwlEdits *edits) {
    prowl_sort_edits(edits);
    for (int32_t i = 1; i < edits->count; i++) {
        if (!prowl_edit_precedes(edits->items[i - 1].edit, edits->items[i].edit)) return true;
    }
    return false;
}

static ProwlStatus end_batch(EditBatch *batch, ProwlStatus status) {
    if (status == PROWL_OK && (has_repeats(&batch->leaving) || has_repeats(&batch->entering))) {
        status = prowl_fail(batch->error, PROWL_BAD_ARGUMENT, "a batch of edits names the same place twice");
    }
    if (status == PROWL_OK && !prowl_exchange_edits(batch->zone, &batch->leaving, &batch->entering))
        status = prowl_out_of_memory(batch->error);
    if (batch->zone->ground && !prowl_has_edits(batch->zone)) batch->zone->ground->last_serial = 0;
    prowl_edits_free(&batch->leaving);
    prowl_edits_free(&batch->entering);
    return status;
}

ProwlStatus prowl_zone_edit_cells(ProwlZone *zone, const ProwlCellEdit *edits, int32_t count, ProwlError *error) {
    EditBatch batch = {.zone = zone, .error = error};
    ProwlStatus status = PROWL_OK;
    for (int32_t i = 0; i < count && status == PROWL_OK; i++) {
        ProwlCellEdit cell = edits[i];
        if (cell.corner_count < 3 || cell.corner_count > PROWL_MAX_CELL_CORNERS ||
            cell.state > PROWL_CELL_SEE_THROUGH) {
            return end_batch(&batch, prowl_fail(error, PROWL_BAD_ARGUMENT, "a cell needs a state, and 3 to %d corners",
                                                PROWL_MAX_CELL_CORNERS));
        }
        int32_t end = cell.corner_count;
        ProwlEdit draft = {.type = PROWL_EDIT_CELL,
                           .serial = cell.key,
                           .slot = PROWL_NONE,
                           .gap = -1,
                           .shape = {.points = {cell.corners, end, end},
                                     .ring_ends = {&end, 1, 1},
                                     .bottom = -INFINITY,
                                     .top = INFINITY},
                           .state = cell.state};
        status = add_to_batch(&batch, &draft, cell.state == PROWL_CELL_OPEN ? cell.area : NULL,
                              cell.state != PROWL_CELL_AS_BUILT);
    }
    return end_batch(&batch, status);
}

ProwlStatus prowl_zone_replace_ground(ProwlZone *zone, const ProwlReplacement *replacements, int32_t count, double step,
                                      ProwlError *error) {
    if (!prowl_has_level(zone)) return prowl_fail(error, PROWL_BAD_DATA, "the level is disabled; enable it first");
    if (!prowl_zone_make_ground(zone)) return prowl_out_of_memory(error);
    EditBatch batch = {.zone = zone, .error = error};
    ProwlStatus status = PROWL_OK;
    for (int32_t i = 0; i < count && status == PROWL_OK; i++) {
        ProwlEdit draft = {.type = PROWL_EDIT_REPLACEMENT,
                           .serial = zone->ground->last_serial + 1 + i,
                           .slot = PROWL_NONE,
                           .bounds = replacements[i].rectangle,
                           .step = step,
                           .gap = -1};
        if (replacements[i].ground) draft.level = prowl_zone_freeze(replacements[i].ground);
        status = replacements[i].ground && !draft.level ? prowl_out_of_memory(error)
                                                        : add_to_batch(&batch, &draft, NULL, true);
    }
    status = end_batch(&batch, status);
    if (status == PROWL_OK) zone->ground->last_serial += count;
    return status;
}
