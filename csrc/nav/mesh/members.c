// A zone's obstacles, doors, areas and links. A change is tried on the plain view first, and undone if that fails.
#include "nav/mesh/members.h"

#include "base/angle.h"
#include "nav/mesh/ground.h"

ProwlStatus prowl_enrol_member(ProwlZone *zone, ProwlIdentity identity, int role, int32_t index, ProwlHandle *handle,
                               ProwlError *error) {
    ProwlStatus status = identity.slot == PROWL_NONE
                             ? prowl_roster_add(&zone->members, identity.id, handle, error)
                             : prowl_roster_restore(&zone->members, identity.slot, identity.id, handle, error);
    if (status != PROWL_OK) return status;
    ProwlMember *member = prowl_roster_member(&zone->members, *handle);
    member->role = role;
    member->index = index;
    return PROWL_OK;
}

ProwlStatus prowl_check_shape(const ProwlShape *shape, ProwlError *error) {
    if (shape->ring_ends.count == 0) return prowl_fail(error, PROWL_BAD_ARGUMENT, "the shape has no outline");
    for (int32_t i = 0; i < shape->points.count; i++) {
        if (prowl_is_in_range(prowl_lift(shape->points.items[i], 0))) continue;
        return prowl_fail(error, PROWL_BAD_ARGUMENT, "the shape must stay finite (within 1e15)");
    }
    return PROWL_OK;
}

// Gives a member the footprint of a shape, or none for NULL.
static ProwlStatus cut_shape(ProwlZone *zone, int32_t slot, const ProwlShape *shape, ProwlKind area,
                             const ProwlDoor *door, ProwlError *error) {
    ProwlFootprint footprint = {0};
    ProwlStatus status = shape ? prowl_make_footprint(zone, shape, area, door, &footprint, error) : PROWL_OK;
    return status != PROWL_OK || prowl_set_footprint(zone, slot, footprint) ? status : prowl_out_of_memory(error);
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
    const ProwlDoor *door = obstacle->is_door ? &obstacle->door : NULL;
    ProwlStatus status = prowl_check_shape(&shape, error);
    if (status == PROWL_OK) {
        status = cut_shape(zone, obstacle->handle.slot, pose.enabled || door ? &shape : NULL, 0, door, error);
    }
    prowl_shape_free(status == PROWL_OK ? &obstacle->shape : &shape);
    if (status != PROWL_OK) return status;
    obstacle->shape = shape;
    obstacle->bounds = prowl_shape_bounds(&shape);
    obstacle->enabled = door ? door->state != PROWL_DOOR_OPEN : pose.enabled;
    obstacle->position = pose.position;
    obstacle->angle = pose.angle;
    return PROWL_OK;
}

void prowl_withdraw_member(ProwlZone *zone, ProwlHandle handle, int64_t last_number) {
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

ProwlStatus prowl_insert_obstacle(ProwlZone *zone, ProwlIdentity identity, const ProwlShape *shape,
                                  const ProwlPose *pose, const ProwlDoor *door, ProwlHandle *handle,
                                  ProwlError *error) {
    ProwlObstacle obstacle = {.is_door = door != NULL, .piece = identity.piece};
    int64_t last_number = zone->members.last_number;
    ProwlStatus status = prowl_check_shape(shape, error);
    if (status == PROWL_OK && door) status = prowl_admit_door(zone, door, error);
    if (status != PROWL_OK) return status;
    if (!prowl_array_reserve(&zone->obstacles, zone->obstacles.count + 1) ||
        !prowl_shape_copy(&obstacle.original, shape)) {
        return prowl_out_of_memory(error);
    }
    if (door) obstacle.door = *door;
    if (door) obstacle.original.sight_depth = 0;
    obstacle.original.see_through |= obstacle.original.sight_depth > 0;
    status = prowl_enrol_member(zone, identity, door ? PROWL_ROLE_DOOR : PROWL_ROLE_OBSTACLE, zone->obstacles.count,
                                &obstacle.handle, error);
    if (status == PROWL_OK) status = set_pose(zone, &obstacle, pose ? *pose : prowl_shape_pose(shape), error);
    if (status != PROWL_OK) {
        prowl_withdraw_member(zone, obstacle.handle, last_number);
        prowl_shape_free(&obstacle.original);
        return status;
    }
    zone->obstacles.items[zone->obstacles.count++] = obstacle;
    zone->door_count += obstacle.is_door;
    zone->door_revision += obstacle.is_door;
    *handle = obstacle.handle;
    return PROWL_OK;
}

ProwlStatus prowl_zone_pose_obstacle(ProwlZone *zone, ProwlHandle obstacle, ProwlPose pose, ProwlError *error) {
    const ProwlMember *member = prowl_zone_member(zone, obstacle, PROWL_ROLE_OBSTACLE);
    if (!member) return prowl_refuse_handle(error, "an obstacle");
    ProwlObstacle *own = &zone->obstacles.items[member->index];
    bool stays = own->enabled == pose.enabled && own->angle == pose.angle &&
                 own->position.height == pose.position.height &&
                 prowl_same_place(prowl_ground(own->position), prowl_ground(pose.position));
    return stays ? PROWL_OK : set_pose(zone, own, pose, error);
}

ProwlStatus prowl_insert_area(ProwlZone *zone, ProwlIdentity identity, const char *name, const ProwlShape *shape,
                              ProwlHandle *handle, ProwlError *error) {
    ProwlArea area = {.piece = identity.piece};
    int64_t last_number = zone->members.last_number;
    int kind_count = zone->kinds.count;
    ProwlStatus status = prowl_check_shape(shape, error);
    if (status != PROWL_OK) return status;
    if (!prowl_array_reserve(&zone->areas, zone->areas.count + 1) || !prowl_shape_copy(&area.shape, shape)) {
        return prowl_out_of_memory(error);
    }
    status = prowl_zone_add_kind(zone, name, false, &area.kind, error);
    if (status == PROWL_OK)
        status = prowl_enrol_member(zone, identity, PROWL_ROLE_AREA, zone->areas.count, &area.handle, error);
    if (status == PROWL_OK) status = cut_shape(zone, area.handle.slot, shape, area.kind, NULL, error);
    if (status != PROWL_OK) {
        prowl_withdraw_member(zone, area.handle, last_number);
        forget_kinds(&zone->kinds, kind_count);
        prowl_shape_free(&area.shape);
        return status;
    }
    zone->ground_kinds[area.kind] = true;
    zone->areas.items[zone->areas.count++] = area;
    *handle = area.handle;
    return PROWL_OK;
}

static bool is_length(double value) { return value >= 0 && value <= PROWL_MAX_COORDINATE; }

ProwlStatus prowl_insert_link(ProwlZone *zone, ProwlIdentity identity, const ProwlLinkDefinition *definition,
                              ProwlHandle *handle, ProwlError *error) {
    ProwlLink link = {{0, 0},
                      definition->from,
                      definition->to,
                      definition->cost,
                      0,
                      definition->both_ways,
                      definition->enabled,
                      definition->crossing,
                      identity.piece};
    if (!prowl_is_in_range(link.from) || !prowl_is_in_range(link.to) || !(link.cost <= 4 * PROWL_MAX_COORDINATE)) {
        return prowl_fail(error, PROWL_BAD_ARGUMENT, "a link's ends and cost must be finite (within 1e15)");
    }
    if (link.crossing.capacity < 0 || !is_length(link.crossing.duration) || !is_length(link.crossing.speed)) {
        return prowl_fail(error, PROWL_BAD_ARGUMENT, "a link's capacity, duration and speed must be 0 or more");
    }
    if (link.cost < 0) link.cost = prowl_point_distance(link.from, link.to);
    if (!prowl_array_reserve(&zone->links, zone->links.count + 1)) return prowl_out_of_memory(error);
    int kind_count = zone->kinds.count;
    ProwlStatus status =
        definition->kind ? prowl_zone_add_kind(zone, definition->kind, false, &link.kind, error) : PROWL_OK;
    if (status == PROWL_OK)
        status = prowl_enrol_member(zone, identity, PROWL_ROLE_LINK, zone->links.count, &link.handle, error);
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
    if (!member) return prowl_refuse_handle(error, "a link");
    zone->link_revision += zone->links.items[member->index].enabled != enabled;
    zone->links.items[member->index].enabled = enabled;
    return PROWL_OK;
}

ProwlStatus prowl_zone_add_obstacle(ProwlZone *zone, const ProwlShape *shape, const ProwlPose *pose, ProwlId id,
                                    ProwlHandle *handle, ProwlError *error) {
    return prowl_insert_obstacle(zone, prowl_new_identity(id), shape, pose, NULL, handle, error);
}

ProwlStatus prowl_zone_add_area(ProwlZone *zone, const char *name, const ProwlShape *shape, ProwlId id,
                                ProwlHandle *handle, ProwlError *error) {
    return prowl_insert_area(zone, prowl_new_identity(id), name, shape, handle, error);
}

ProwlStatus prowl_zone_add_link(ProwlZone *zone, const ProwlLinkDefinition *definition, ProwlHandle *handle,
                                ProwlError *error) {
    return prowl_insert_link(zone, prowl_new_identity(definition->id), definition, handle, error);
}

const ProwlRoster *prowl_zone_roster(const ProwlZone *zone) { return &zone->members; }

const ProwlObstacle *prowl_zone_obstacle(const ProwlZone *zone, ProwlHandle handle) {
    const ProwlMember *member = prowl_zone_member(zone, handle, PROWL_ROLE_OBSTACLE);
    if (!member) member = prowl_zone_member(zone, handle, PROWL_ROLE_DOOR);
    return member ? &zone->obstacles.items[member->index] : NULL;
}

const ProwlArea *prowl_zone_area(const ProwlZone *zone, ProwlHandle handle) {
    const ProwlMember *member = prowl_zone_member(zone, handle, PROWL_ROLE_AREA);
    return member ? &zone->areas.items[member->index] : NULL;
}

const ProwlLink *prowl_zone_link(const ProwlZone *zone, ProwlHandle handle) {
    const ProwlMember *member = prowl_zone_member(zone, handle, PROWL_ROLE_LINK);
    return member ? &zone->links.items[member->index] : NULL;
}

static void reindex(const ProwlZone *zone, ProwlHandle handle, int32_t index) {
    prowl_roster_member(&zone->members, handle)->index = index;
}

void prowl_drop_member(ProwlZone *zone, ProwlHandle handle) {
    PROWL_ASSERT(prowl_roster_member(&zone->members, handle) != NULL);
    PROWL_ASSERT(!zone->footprints || handle.slot >= zone->footprints->slots.count ||
                 !zone->footprints->slots.items[handle.slot].is_active);
    const ProwlMember *member = prowl_roster_member(&zone->members, handle);
    int32_t index = member->index;
    if (member->role == PROWL_ROLE_AREA) {
        prowl_shape_free(&zone->areas.items[index].shape);
        for (zone->areas.count--; index < zone->areas.count; index++) {
            zone->areas.items[index] = zone->areas.items[index + 1];
            reindex(zone, zone->areas.items[index].handle, index);
        }
    } else if (member->role == PROWL_ROLE_LINK) {
        zone->link_revision++;
        for (zone->links.count--; index < zone->links.count; index++) {
            zone->links.items[index] = zone->links.items[index + 1];
            reindex(zone, zone->links.items[index].handle, index);
        }
    } else {
        PROWL_ASSERT(member->role == PROWL_ROLE_OBSTACLE || member->role == PROWL_ROLE_DOOR);
        zone->door_count -= member->role == PROWL_ROLE_DOOR;
        zone->door_revision += member->role == PROWL_ROLE_DOOR;
        prowl_shape_free(&zone->obstacles.items[index].shape);
        prowl_shape_free(&zone->obstacles.items[index].original);
        zone->obstacles.items[index] = zone->obstacles.items[--zone->obstacles.count];
        reindex(zone, zone->obstacles.items[index].handle, index);
    }
    prowl_roster_remove(&zone->members, handle);
}

ProwlStatus prowl_zone_remove(ProwlZone *zone, ProwlHandle member, ProwlError *error) {
    const ProwlMember *entry = prowl_roster_member(&zone->members, member);
    if (!entry) return prowl_refuse_handle(error, "a member");
    if (PROWL_WITH_NAV && entry->role >= PROWL_ROLE_GROUND) return prowl_zone_remove_edit(zone, member, error);
    ProwlStatus status = !PROWL_WITH_NAV || entry->role == PROWL_ROLE_LINK
                             ? PROWL_OK
                             : cut_shape(zone, member.slot, NULL, 0, NULL, error);
    if (status == PROWL_OK) prowl_drop_member(zone, member);
    return status;
}

ProwlStatus prowl_note_loaded_members(ProwlZone *zone, ProwlError *error) {
    ProwlStatus status = PROWL_OK;
    for (int32_t slot = 0; slot < zone->members.slots.count && status == PROWL_OK; slot++) {
        ProwlHandle handle;
        status = prowl_roster_add(&zone->loaded_members, zone->members.slots.items[slot].id, &handle, error);
    }
    return status;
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
    if (PROWL_WITH_NAV) prowl_footprints_free(zone->footprints);
}

size_t prowl_zone_member_bytes(const ProwlZone *zone) {
    const ProwlFootprints *footprints = zone->footprints;
    size_t total = prowl_roster_bytes(&zone->members) + prowl_array_bytes(&zone->obstacles) +
                   prowl_array_bytes(&zone->areas) + prowl_array_bytes(&zone->links);
    if (!footprints) return total;
    return total + prowl_array_bytes(&footprints->slots) + prowl_locator_bytes(&footprints->index) +
           footprints->shape_bytes;
}
