// Attaching a piece with the members that it brings, and taking ground away again.
#include "nav/mesh/ground.h"

#include <stdio.h>

ProwlAttachOptions prowl_attach_defaults(void) { return (ProwlAttachOptions){.step = -1, .gap = -1}; }

typedef struct {
    const ProwlEdit *edit, *other;
    double weld;
    ProwlPoint corners[3];
    bool overlaps;
} PieceOverlap;

static bool try_other(void *context, int32_t triangle) {
    PieceOverlap *search = (PieceOverlap *)context;
    ProwlPoint corners[3];
    prowl_moved_corners(prowl_level_floor(search->other->level), triangle, search->other->offset, corners);
    search->overlaps = prowl_triangles_overlap(search->corners, corners, search->weld, search->edit->step);
    return !search->overlaps;
}

static bool try_own(void *context, int32_t triangle) {
    PieceOverlap *search = (PieceOverlap *)context;
    const ProwlMesh *mesh = prowl_level_floor(search->edit->level);
    prowl_moved_corners(mesh, triangle, search->edit->offset, search->corners);
    ProwlBounds bounds = prowl_bounds_moved(prowl_triangle_bounds(mesh, triangle), prowl_ground(search->edit->offset));
    prowl_visit_moved(prowl_level_floor(search->other->level), search->other->offset, bounds, try_other, search);
    return !search->overlaps;
}

// Added shapes do not count, so that a piece can come back to where a tunnel was dug across its border.
static ProwlStatus check_overlap(const ProwlZone *zone, const ProwlEdit *edit, ProwlError *error) {
    ProwlEdits *nearby = &zone->ground->nearby;
    PieceOverlap search = {.edit = edit, .weld = 2 * prowl_level_weld(zone, edit->level)};
    if (!prowl_find_edits(zone->ground, prowl_bounds_grown(edit->bounds, -search.weld), nearby))
        return prowl_out_of_memory(error);
    for (int32_t i = 0; i < nearby->count && !search.overlaps; i++) {
        search.other = nearby->items[i].edit;
        if (search.other->type != PROWL_EDIT_LEVEL && search.other->type != PROWL_EDIT_PIECE) continue;
        prowl_visit_moved(prowl_level_floor(edit->level), edit->offset, search.other->bounds, try_own, &search);
    }
    if (!search.overlaps) return PROWL_OK;
    ProwlVector near = prowl_middle(prowl_ground(search.corners[0]),
                                    prowl_middle(prowl_ground(search.corners[1]), prowl_ground(search.corners[2])));
    return prowl_fail(error, PROWL_BAD_DATA,
                      edit->type == PROWL_EDIT_LEVEL
                          ? "the level overlaps a piece near (%g, %g), seen from above; remove that first"
                          : "the piece overlaps the zone's ground near (%g, %g), seen from above; is its offset right?",
                      near.x, near.y);
}

// The members of a piece, as they are copied into a zone.
typedef struct {
    ProwlZone *zone;
    const ProwlZone *piece;
    ProwlHandle handle;
    ProwlPoint offset;
    ProwlError *error;
    char *name; // the id of the member being copied
} Copying;

static ProwlStatus identify(Copying *copying, ProwlHandle member, ProwlIdentity *identity) {
    ProwlId own = prowl_roster_member(&copying->piece->members, member)->id;
    ProwlId owner = prowl_roster_member(&copying->zone->members, copying->handle)->id;
    *identity = (ProwlIdentity){{PROWL_ID_NONE}, PROWL_NONE, copying->handle};
    if (own.kind != PROWL_ID_TEXT) return PROWL_OK;
    char number[24];
    (void)snprintf(number, sizeof number, "%lld", (long long)owner.number);
    const char *prefix = owner.kind == PROWL_ID_TEXT ? owner.text : number;
    size_t size = strlen(prefix) + strlen(own.text) + 2;
    prowl_free(copying->name);
    copying->name = (char *)prowl_allocate(size, 1);
    if (!copying->name) return prowl_out_of_memory(copying->error);
    (void)snprintf(copying->name, size, "%s/%s", prefix, own.text);
    identity->id = (ProwlId){PROWL_ID_TEXT, 0, copying->name};
    return PROWL_OK;
}

static ProwlStatus move_shape(const Copying *copying, const ProwlShape *shape, ProwlShape *moved) {
    if (!prowl_shape_copy(moved, shape)) return prowl_out_of_memory(copying->error);
    for (int32_t i = 0; i < moved->points.count; i++)
        moved->points.items[i] = prowl_add(moved->points.items[i], prowl_ground(copying->offset));
    moved->centre = prowl_add(moved->centre, prowl_ground(copying->offset));
    moved->bottom += copying->offset.height;
    moved->top += copying->offset.height;
    return PROWL_OK;
}

static ProwlStatus copy_obstacle(Copying *copying, ProwlObstacle obstacle) {
    ProwlIdentity identity;
    ProwlShape shape = {0};
    ProwlDoor door = obstacle.door;
    door.keys = (ProwlKeys){{0}};
    ProwlStatus status = identify(copying, obstacle.handle, &identity);
    for (int key = 1; status == PROWL_OK && key <= copying->piece->keys.count; key++) {
        if (prowl_has_key(&obstacle.door.keys, key))
            status = prowl_zone_add_key(copying->zone, copying->piece->keys.names[key], &door.keys, copying->error);
    }
    if (status == PROWL_OK) status = move_shape(copying, &obstacle.original, &shape);
    ProwlPose pose = {prowl_point_add(obstacle.position, copying->offset), obstacle.angle, obstacle.enabled};
    if (status == PROWL_OK) {
        status = prowl_insert_obstacle(copying->zone, identity, &shape, &pose, obstacle.is_door ? &door : NULL,
                                       &obstacle.handle, copying->error);
    }
    prowl_shape_free(&shape);
    return status;
}

static ProwlStatus copy_area(Copying *copying, ProwlArea area) {
    ProwlIdentity identity;
    ProwlShape shape = {0};
    ProwlStatus status = identify(copying, area.handle, &identity);
    if (status == PROWL_OK) status = move_shape(copying, &area.shape, &shape);
    if (status == PROWL_OK) {
        status = prowl_insert_area(copying->zone, identity, copying->piece->kinds.names[area.kind], &shape,
                                   &area.handle, copying->error);
    }
    prowl_shape_free(&shape);
    return status;
}

static ProwlStatus copy_link(Copying *copying, ProwlLink link) {
    ProwlIdentity identity;
    ProwlLinkDefinition definition = {prowl_point_add(link.from, copying->offset),
                                      prowl_point_add(link.to, copying->offset),
                                      link.cost,
                                      copying->piece->kinds.names[link.kind],
                                      link.both_ways,
                                      link.enabled,
                                      {PROWL_ID_NONE},
                                      link.crossing};
    ProwlStatus status = identify(copying, link.handle, &identity);
    return status == PROWL_OK ? prowl_insert_link(copying->zone, identity, &definition, &link.handle, copying->error)
                              : status;
}

// The piece may be the zone itself, whose lists then grow.
static ProwlStatus copy_members(Copying *copying) {
    const ProwlZone *piece = copying->piece;
    int32_t obstacles = piece->obstacles.count, areas = piece->areas.count, links = piece->links.count;
    ProwlStatus status = PROWL_OK;
    for (int32_t i = 0; i < obstacles && status == PROWL_OK; i++)
        status = copy_obstacle(copying, piece->obstacles.items[i]);
    for (int32_t i = 0; i < areas && status == PROWL_OK; i++) status = copy_area(copying, piece->areas.items[i]);
    for (int32_t i = 0; i < links && status == PROWL_OK; i++) status = copy_link(copying, piece->links.items[i]);
    prowl_free(copying->name);
    return status;
}

// The member before `*cursor`, among the obstacles, areas and links in a row, that a piece brought; or a zeroed handle.
static ProwlHandle previous_brought(const ProwlZone *zone, ProwlHandle piece, int32_t *cursor) {
    while (--*cursor >= 0) {
        int32_t area = *cursor - zone->obstacles.count, link = area - zone->areas.count;
        if (link >= 0 && prowl_same_handle(zone->links.items[link].piece, piece)) return zone->links.items[link].handle;
        if (link < 0 && area >= 0 && prowl_same_handle(zone->areas.items[area].piece, piece))
            return zone->areas.items[area].handle;
        if (area < 0 && prowl_same_handle(zone->obstacles.items[*cursor].piece, piece))
            return zone->obstacles.items[*cursor].handle;
    }
    return (ProwlHandle){0, 0};
}

static int32_t member_count(const ProwlZone *zone) {
    return zone->obstacles.count + zone->areas.count + zone->links.count;
}

// Needs no memory, and leaves the caller to commit.
static void drop_brought(ProwlZone *zone, ProwlHandle piece) {
    int32_t cursor = member_count(zone);
    for (ProwlHandle member; (member = previous_brought(zone, piece, &cursor)).generation != 0;) {
        ProwlFootprint footprint = {0};
        if (member.slot < zone->footprints->slots.count) prowl_swap_footprint(zone, member.slot, &footprint);
        prowl_outlines_free(&footprint.outlines);
        prowl_drop_member(zone, member);
    }
}

static ProwlStatus enter_piece(ProwlZone *zone, const ProwlZone *piece, ProwlEdit *edit, ProwlHandle handle,
                               ProwlError *error) {
    ProwlEditEntry entry = {edit};
    ProwlEdits none = {0}, entering = {&entry, 1, 1};
    Copying copying = {zone, piece, handle, edit->offset, error, NULL};
    zone->scratch->is_batching = true;
    ProwlStatus status = copy_members(&copying);
    zone->scratch->is_batching = false;
    if (status == PROWL_OK && !prowl_exchange_edits(zone, &none, &entering)) status = prowl_out_of_memory(error);
    if (status == PROWL_OK) return status;
    drop_brought(zone, handle);
    zone->ground->is_behind |= !prowl_zone_commit(zone);
    return status;
}

ProwlStatus prowl_zone_attach(ProwlZone *zone, ProwlZone *piece, const ProwlAttachOptions *options, ProwlId id,
                              ProwlHandle *handle, ProwlError *error) {
    if (!prowl_zone_catch_up(piece)) return prowl_out_of_memory(error);
    if (prowl_has_edits(piece)) {
        return prowl_fail(
            error, PROWL_BAD_DATA,
            "the piece's own ground has been changed; attach it as it was made, and make those changes in this zone");
    }
    ProwlEdit draft = {.type = PROWL_EDIT_PIECE, .offset = options->offset, .step = options->step, .gap = options->gap},
              *edit = NULL;
    draft.level = prowl_zone_freeze(piece);
    ProwlStatus status = draft.level ? prowl_make_edit(zone, &draft, NULL, &edit, error) : prowl_out_of_memory(error);
    if (status != PROWL_OK) return status;
    int64_t last_number = zone->members.last_number;
    *handle = (ProwlHandle){0, 0};
    status = check_overlap(zone, edit, error);
    if (status == PROWL_OK)
        status = prowl_enrol_member(zone, prowl_new_identity(id), PROWL_ROLE_PIECE, 0, handle, error);
    edit->slot = handle->slot;
    edit->serial = zone->ground->last_serial + 1;
    if (status == PROWL_OK) status = enter_piece(zone, piece, edit, *handle, error);
    if (status == PROWL_OK) zone->ground->last_serial++;
    if (status != PROWL_OK) prowl_withdraw_member(zone, *handle, last_number);
    prowl_edit_release(edit);
    return status;
}

static bool has_replacements(const ProwlZone *zone) {
    for (int32_t i = 0; zone->ground && i < zone->ground->edits.count; i++) {
        const ProwlEdit *edit = zone->ground->edits.items[i].edit;
        if (edit && edit->type == PROWL_EDIT_REPLACEMENT) return true;
    }
    return false;
}

ProwlStatus prowl_zone_enable_level(ProwlZone *zone, bool enabled, ProwlError *error) {
    if (enabled == prowl_has_level(zone)) return PROWL_OK;
    if (zone->catch_up || has_replacements(zone)) {
        return prowl_fail(
            error, PROWL_BAD_DATA,
            "a level that follows a grid or has been baked again cannot be disabled; stream pieces beside it, "
            "and leave it enabled");
    }
    ProwlEdits leaving = {0}, entering = {0};
    ProwlStatus status = enabled ? check_overlap(zone, zone->ground->level, error) : PROWL_OK;
    if (status == PROWL_OK && !(prowl_list_level_change(zone, enabled, &leaving, &entering) &&
                                prowl_exchange_edits(zone, &leaving, &entering))) {
        status = prowl_out_of_memory(error);
    }
    if (zone->ground && !prowl_has_edits(zone)) zone->ground->last_serial = 0;
    prowl_edits_free(&leaving);
    prowl_edits_free(&entering);
    return status;
}

bool prowl_zone_piece(const ProwlZone *zone, ProwlHandle handle, ProwlPoint *offset, ProwlBounds *bounds) {
    const ProwlEdit *edit = prowl_member_edit(zone, handle, PROWL_ROLE_PIECE);
    if (edit) *offset = edit->offset;
    if (edit) *bounds = edit->bounds;
    return edit != NULL;
}

// The ground goes first. Footprints that then lie on no ground cut nothing, and if any reaches beyond the piece and
// memory runs out there, the zone catches up later.
ProwlStatus prowl_zone_remove_edit(ProwlZone *zone, ProwlHandle member, ProwlError *error) {
    ProwlEditEntry entry = zone->ground->members.items[member.slot];
    ProwlEdits none = {0}, leaving = {&entry, 1, 1};
    entry.edit->references++;
    bool removed = prowl_exchange_edits(zone, &leaving, &none);
    if (removed && entry.edit->type == PROWL_EDIT_PIECE) {
        drop_brought(zone, member);
        zone->ground->is_behind |= !prowl_zone_commit(zone);
    }
    if (removed) prowl_roster_remove(&zone->members, member);
    if (!prowl_has_edits(zone)) zone->ground->last_serial = 0;
    prowl_edit_release(entry.edit);
    return removed ? PROWL_OK : prowl_out_of_memory(error);
}
