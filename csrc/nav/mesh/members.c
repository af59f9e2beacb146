// A zone's obstacles, areas and links. A change is tried on the plain view first, and undone if that fails.
#include "base/angle.h"
#include "nav/mesh/view.h"

static ProwlStatus refuse_handle(ProwlError *error, const char *wanted) {
    return prowl_fail(error, PROWL_BAD_ARGUMENT, "the handle is not %s of this zone", wanted);
}

static ProwlStatus enrol(ProwlZone *zone, int32_t slot, ProwlId id, int role, int32_t index, ProwlHandle *handle,
                         ProwlError *error) {
    ProwlStatus status = slot == PROWL_NONE ? prowl_roster_add(&zone->members, id, handle, error)
                                            : prowl_roster_restore(&zone->members, slot, id, handle, error);
    if (status != PROWL_OK) return status;
    ProwlMember *member = prowl_roster_member(&zone->members, *handle);
    member->role = role;
    member->index = index;
    return PROWL_OK;
}

static ProwlStatus check_shape(const ProwlShape *shape, ProwlError *error) {
    if (shape->ring_ends.count == 0) return prowl_fail(error, PROWL_BAD_ARGUMENT, "the shape has no outline");
    for (int32_t i = 0; i < shape->points.count; i++) {
        if (prowl_is_in_range(prowl_lift(shape->points.items[i], 0))) continue;
        return prowl_fail(error, PROWL_BAD_ARGUMENT, "the shape must stay finite (within 1e15)");
    }
    return PROWL_OK;
}

// `area` is 0 for an obstacle.
static ProwlStatus make_footprint(ProwlZone *zone, const ProwlShape *shape, ProwlKind area, ProwlFootprint *footprint,
                                  ProwlError *error) {
    ProwlWorkshop *shop = zone->workshop;
    *footprint =
        (ProwlFootprint){.bounds = prowl_empty_bounds(), .bottom = shape->bottom, .top = shape->top, .area = area};
    if (prowl_frame_dimensions(zone->frame) == 2) {
        footprint->bottom = -INFINITY;
        footprint->top = INFINITY;
    }
    ProwlOutlines *outlines = &footprint->outlines;
    ProwlStatus status = prowl_grow_shape(shop->overlay, shape, area ? 0 : zone->inset, outlines, error);
    if (status != PROWL_OK) return status;
    for (int32_t i = 0; i < outlines->points.count; i++)
        prowl_bounds_include(&footprint->bounds, outlines->points.items[i]);
    footprint->bounds = prowl_bounds_grown(footprint->bounds, 8 * shop->tolerance);
    footprint->rank = area ? ++shop->last_rank : prowl_outlines_rank(outlines);
    footprint->is_active = outlines->points.count > 0;
    return PROWL_OK;
}

static void swap_footprint(ProwlWorkshop *shop, int32_t slot, ProwlFootprint *other) {
    ProwlFootprint held = shop->footprints.items[slot];
    if (held.is_active) prowl_locator_remove(&shop->footprint_index, slot);
    if (other->is_active) {
        prowl_locator_insert(&shop->footprint_index,
                             prowl_locator_entry(&shop->footprint_index, slot, other->bounds, 0, 0));
    }
    // The two shapes of an obstacle are no larger than its outline.
    shop->shape_bytes += 3 * prowl_array_bytes(&other->outlines.points);
    shop->shape_bytes -= 3 * prowl_array_bytes(&held.outlines.points);
    shop->footprints.items[slot] = *other;
    *other = held;
}

// Gives a member the footprint of a shape, or none for NULL.
static ProwlStatus set_footprint(ProwlZone *zone, int32_t slot, const ProwlShape *shape, ProwlKind area,
                                 ProwlError *error) {
    if (!prowl_zone_open_workshop(zone)) return prowl_out_of_memory(error);
    ProwlWorkshop *shop = zone->workshop;
    while (shop->footprints.count <= slot) {
        if (!prowl_array_push(&shop->footprints, (ProwlFootprint){0})) return prowl_out_of_memory(error);
    }
    if (!prowl_locator_reserve(&shop->footprint_index, 2, shop->footprints.count)) return prowl_out_of_memory(error);
    ProwlFootprint other = {0};
    ProwlStatus status = shape ? make_footprint(zone, shape, area, &other, error) : PROWL_OK;
    if (status == PROWL_OK) {
        ProwlChange changes[2];
        int count = 0;
        const ProwlFootprint *old = &shop->footprints.items[slot];
        if (old->is_active) changes[count++] = (ProwlChange){old->bounds, true};
        if (other.is_active) prowl_note_change(changes, &count, 2, (ProwlChange){other.bounds, area != 0});
        swap_footprint(shop, slot, &other);
        if (!prowl_zone_apply(zone, changes, count, area == 0)) {
            swap_footprint(shop, slot, &other);
            status = prowl_out_of_memory(error);
        }
    }
    prowl_outlines_free(&other.outlines);
    return status;
}

ProwlPose prowl_shape_pose(const ProwlShape *shape) {
    ProwlBounds bounds = prowl_shape_bounds(shape);
    double height = isfinite(shape->bottom) && isfinite(shape->top) ? (shape->bottom + shape->top) / 2 : 0;
    ProwlVector centre = shape->radius > 0 ? shape->centre : prowl_middle(bounds.min, bounds.max);
    return (ProwlPose){prowl_lift(centre, height), 0, true};
}

// Always from the shape as it was given, so that rounding does not gather.
static void place_shape(ProwlShape *shape, ProwlPose pose) {
    ProwlPoint home = prowl_shape_pose(shape).position;
    ProwlVector turn = prowl_direction(pose.angle), position = prowl_ground(pose.position);
    bool stays = pose.angle == 0 && prowl_same_place(position, prowl_ground(home));
    for (int32_t i = 0; i < shape->points.count && !stays; i++) {
        ProwlVector offset = prowl_subtract(shape->points.items[i], prowl_ground(home));
        offset = prowl_add(prowl_scale(offset, turn.x), prowl_scale(prowl_left_of(offset), turn.y));
        shape->points.items[i] = prowl_add(position, offset);
    }
    if (shape->radius > 0) shape->centre = position;
    if (isfinite(shape->bottom) && isfinite(shape->top)) {
        shape->bottom += pose.position.height - home.height;
        shape->top += pose.position.height - home.height;
    }
}

static ProwlStatus set_pose(ProwlZone *zone, ProwlObstacle *obstacle, ProwlPose pose, ProwlError *error) {
    if (!prowl_is_in_range(pose.position) || !isfinite(pose.angle)) {
        return prowl_fail(error, PROWL_BAD_ARGUMENT, "an obstacle's position and angle must be finite");
    }
    ProwlShape shape;
    if (!prowl_shape_copy(&shape, &obstacle->original)) return prowl_out_of_memory(error);
    place_shape(&shape, pose);
    ProwlStatus status = check_shape(&shape, error);
    if (status == PROWL_OK) status = set_footprint(zone, obstacle->handle.slot, pose.enabled ? &shape : NULL, 0, error);
    prowl_shape_free(status == PROWL_OK ? &obstacle->shape : &shape);
    if (status != PROWL_OK) return status;
    *obstacle =
        (ProwlObstacle){obstacle->handle, shape,     prowl_shape_bounds(&shape), pose.enabled, obstacle->original,
                        pose.position,    pose.angle};
    return PROWL_OK;
}

// Takes back a member that could not be added, and the number that was chosen for it.
static void withdraw(ProwlZone *zone, ProwlHandle handle, int64_t last_number) {
    prowl_roster_remove(&zone->members, handle);
    zone->members.last_number = last_number;
}

// Takes back the name that such a member brought.
static void forget_kinds(ProwlKinds *kinds, int kept) {
    for (; kinds->count > kept; kinds->count--) {
        prowl_free(kinds->names[kinds->count]);
        kinds->names[kinds->count] = NULL;
    }
}

ProwlStatus prowl_zone_restore_obstacle(ProwlZone *zone, int32_t slot, const ProwlShape *shape, const ProwlPose *pose,
                                        ProwlId id, ProwlHandle *handle, ProwlError *error) {
    ProwlObstacle obstacle = {0};
    int64_t last_number = zone->members.last_number;
    ProwlStatus status = check_shape(shape, error);
    if (status != PROWL_OK) return status;
    if (!prowl_array_reserve(&zone->obstacles, zone->obstacles.count + 1) ||
        !prowl_shape_copy(&obstacle.original, shape)) {
        return prowl_out_of_memory(error);
    }
    status = enrol(zone, slot, id, PROWL_ROLE_OBSTACLE, zone->obstacles.count, &obstacle.handle, error);
    if (status == PROWL_OK) status = set_pose(zone, &obstacle, pose ? *pose : prowl_shape_pose(shape), error);
    if (status != PROWL_OK) {
        withdraw(zone, obstacle.handle, last_number);
        prowl_shape_free(&obstacle.original);
        return status;
    }
    zone->obstacles.items[zone->obstacles.count++] = obstacle;
    *handle = obstacle.handle;
    return PROWL_OK;
}

ProwlStatus prowl_zone_pose_obstacle(ProwlZone *zone, ProwlHandle obstacle, ProwlPose pose, ProwlError *error) {
    const ProwlMember *member = prowl_zone_member(zone, obstacle, PROWL_ROLE_OBSTACLE);
    if (!member) return refuse_handle(error, "an obstacle");
    ProwlObstacle *own = &zone->obstacles.items[member->index];
    bool stays = own->enabled == pose.enabled && own->angle == pose.angle &&
                 own->position.height == pose.position.height &&
                 prowl_same_place(prowl_ground(own->position), prowl_ground(pose.position));
    return stays ? PROWL_OK : set_pose(zone, own, pose, error);
}

ProwlStatus prowl_zone_restore_area(ProwlZone *zone, int32_t slot, const char *name, const ProwlShape *shape,
                                    ProwlId id, ProwlHandle *handle, ProwlError *error) {
    ProwlArea area = {0};
    int64_t last_number = zone->members.last_number;
    int kind_count = zone->kinds.count;
    ProwlStatus status = check_shape(shape, error);
    if (status != PROWL_OK) return status;
    if (!prowl_array_reserve(&zone->areas, zone->areas.count + 1) || !prowl_shape_copy(&area.shape, shape)) {
        return prowl_out_of_memory(error);
    }
    status = prowl_kinds_add(&zone->kinds, name, &area.kind, error);
    if (status == PROWL_OK) status = enrol(zone, slot, id, PROWL_ROLE_AREA, zone->areas.count, &area.handle, error);
    if (status == PROWL_OK) status = set_footprint(zone, area.handle.slot, shape, area.kind, error);
    if (status != PROWL_OK) {
        withdraw(zone, area.handle, last_number);
        forget_kinds(&zone->kinds, kind_count);
        prowl_shape_free(&area.shape);
        return status;
    }
    zone->ground_kinds[area.kind] = true;
    zone->areas.items[zone->areas.count++] = area;
    *handle = area.handle;
    return PROWL_OK;
}

ProwlStatus prowl_zone_restore_link(ProwlZone *zone, int32_t slot, const ProwlLinkDefinition *definition,
                                    ProwlHandle *handle, ProwlError *error) {
    ProwlLink link = {{0}, definition->from,      definition->to,     definition->cost,
                      0,   definition->both_ways, definition->enabled};
    if (!prowl_is_in_range(link.from) || !prowl_is_in_range(link.to) || !(link.cost <= 4 * PROWL_MAX_COORDINATE)) {
        return prowl_fail(error, PROWL_BAD_ARGUMENT, "a link's ends and cost must be finite (within 1e15)");
    }
    if (link.cost < 0) link.cost = prowl_distance(prowl_ground(link.from), prowl_ground(link.to));
    if (!prowl_array_reserve(&zone->links, zone->links.count + 1)) return prowl_out_of_memory(error);
    int kind_count = zone->kinds.count;
    ProwlStatus status =
        definition->kind ? prowl_kinds_add(&zone->kinds, definition->kind, &link.kind, error) : PROWL_OK;
    if (status == PROWL_OK)
        status = enrol(zone, slot, definition->id, PROWL_ROLE_LINK, zone->links.count, &link.handle, error);
    if (status != PROWL_OK) {
        forget_kinds(&zone->kinds, kind_count);
        return status;
    }
    zone->links.items[zone->links.count++] = link;
    zone->link_revision++;
    *handle = link.handle;
    return PROWL_OK;
}

ProwlStatus prowl_zone_enable_link(ProwlZone *zone, ProwlHandle link, bool enabled, ProwlError *error) {
    const ProwlMember *member = prowl_zone_member(zone, link, PROWL_ROLE_LINK);
    if (!member) return refuse_handle(error, "a link");
    zone->link_revision += zone->links.items[member->index].enabled != enabled;
    zone->links.items[member->index].enabled = enabled;
    return PROWL_OK;
}

ProwlStatus prowl_zone_add_obstacle(ProwlZone *zone, const ProwlShape *shape, const ProwlPose *pose, ProwlId id,
                                    ProwlHandle *handle, ProwlError *error) {
    return prowl_zone_restore_obstacle(zone, PROWL_NONE, shape, pose, id, handle, error);
}

ProwlStatus prowl_zone_add_area(ProwlZone *zone, const char *name, const ProwlShape *shape, ProwlId id,
                                ProwlHandle *handle, ProwlError *error) {
    return prowl_zone_restore_area(zone, PROWL_NONE, name, shape, id, handle, error);
}

ProwlStatus prowl_zone_add_link(ProwlZone *zone, const ProwlLinkDefinition *definition, ProwlHandle *handle,
                                ProwlError *error) {
    return prowl_zone_restore_link(zone, PROWL_NONE, definition, handle, error);
}

static void reindex(const ProwlZone *zone, ProwlHandle handle, int32_t index) {
    prowl_roster_member(&zone->members, handle)->index = index;
}

ProwlStatus prowl_zone_remove(ProwlZone *zone, ProwlHandle member, ProwlError *error) {
    const ProwlMember *entry = prowl_roster_member(&zone->members, member);
    if (!entry) return refuse_handle(error, "a member");
    int32_t index = entry->index;
    if (entry->role != PROWL_ROLE_LINK) {
        ProwlKind area = entry->role == PROWL_ROLE_AREA ? zone->areas.items[index].kind : 0;
        ProwlStatus status = set_footprint(zone, member.slot, NULL, area, error);
        if (status != PROWL_OK) return status;
    }
    if (entry->role == PROWL_ROLE_OBSTACLE) {
        prowl_shape_free(&zone->obstacles.items[index].shape);
        prowl_shape_free(&zone->obstacles.items[index].original);
        zone->obstacles.items[index] = zone->obstacles.items[--zone->obstacles.count];
        reindex(zone, zone->obstacles.items[index].handle, index);
    } else if (entry->role == PROWL_ROLE_AREA) {
        prowl_shape_free(&zone->areas.items[index].shape);
        for (zone->areas.count--; index < zone->areas.count; index++) {
            zone->areas.items[index] = zone->areas.items[index + 1];
            reindex(zone, zone->areas.items[index].handle, index);
        }
    } else {
        zone->link_revision++;
        for (zone->links.count--; index < zone->links.count; index++) {
            zone->links.items[index] = zone->links.items[index + 1];
            reindex(zone, zone->links.items[index].handle, index);
        }
    }
    prowl_roster_remove(&zone->members, member);
    return PROWL_OK;
}

void prowl_zone_free_members(ProwlZone *zone) {
    for (int32_t i = 0; i < zone->obstacles.count; i++) {
        prowl_shape_free(&zone->obstacles.items[i].shape);
        prowl_shape_free(&zone->obstacles.items[i].original);
    }
    for (int32_t i = 0; i < zone->areas.count; i++) prowl_shape_free(&zone->areas.items[i].shape);
    prowl_array_free(&zone->obstacles);
    prowl_array_free(&zone->areas);
    prowl_array_free(&zone->links);
    prowl_roster_free(&zone->members);
}

size_t prowl_zone_member_bytes(const ProwlZone *zone) {
    return prowl_roster_bytes(&zone->members) + prowl_array_bytes(&zone->obstacles) + prowl_array_bytes(&zone->areas) +
           prowl_array_bytes(&zone->links);
}
