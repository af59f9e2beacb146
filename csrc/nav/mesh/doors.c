// Doors: who may pass, changing their state, and finding the one in a walker's way.
#include "nav/mesh/members.h"

bool prowl_door_admits(const ProwlDoor *door, const ProwlKeys *keys) {
    if (door->state == PROWL_DOOR_OPEN) return true;
    if (prowl_has_key(keys, PROWL_OPENS_NO_DOORS)) return false;
    uint64_t needed = 0, held = 0;
    for (int word = 0; word < PROWL_COUNT(keys->bits); word++) {
        needed |= door->keys.bits[word];
        held |= door->keys.bits[word] & keys->bits[word];
    }
    return needed ? held != 0 : door->state != PROWL_DOOR_LOCKED;
}

ProwlStatus prowl_admit_door(ProwlZone *zone, const ProwlDoor *door, ProwlError *error) {
    if (!(door->open_time >= 0 && door->open_time <= PROWL_MAX_COORDINATE) || door->state > PROWL_DOOR_LOCKED) {
        return prowl_fail(error, PROWL_BAD_ARGUMENT, "a door needs a state, and a finite time to open");
    }
    prowl_give_key(&zone->door_keys, PROWL_OPENS_NO_DOORS);
    for (int word = 0; word < PROWL_COUNT(door->keys.bits); word++) zone->door_keys.bits[word] |= door->keys.bits[word];
    return PROWL_OK;
}

ProwlStatus prowl_zone_add_door(ProwlZone *zone, const ProwlShape *shape, const ProwlDoor *door, ProwlId id,
                                ProwlHandle *handle, ProwlError *error) {
    return prowl_insert_obstacle(zone, prowl_new_identity(id), shape, NULL, door, handle, error);
}

ProwlStatus prowl_zone_set_door(ProwlZone *zone, ProwlHandle handle, const ProwlDoor *door, ProwlError *error) {
    const ProwlMember *member = prowl_zone_member(zone, handle, PROWL_ROLE_DOOR);
    if (!member) return prowl_refuse_handle(error, "a door");
    ProwlStatus status = prowl_admit_door(zone, door, error);
    if (status != PROWL_OK) return status;
    ProwlFootprint *footprint = &zone->footprints->slots.items[handle.slot], before = *footprint;
    if (door->state != before.door.state || memcmp(&door->keys, &before.door.keys, sizeof door->keys) != 0) {
        const ProwlKeys *none = &zone->plain.body.keys;
        bool admits = prowl_door_admits(door, none);
        if (!admits && !prowl_zone_separate_plain(zone)) return prowl_out_of_memory(error);
        footprint->door = *door;
        prowl_announce_footprints(zone, &before, footprint);
        if (!prowl_zone_commit(zone) && admits != prowl_door_admits(&before.door, none)) {
            prowl_announce_footprints(zone, footprint, &before);
            *footprint = before;
            return prowl_out_of_memory(error);
        }
    }
    ProwlObstacle *obstacle = &zone->obstacles.items[member->index];
    obstacle->door = *door;
    obstacle->enabled = door->state != PROWL_DOOR_OPEN;
    zone->door_revision++;
    return PROWL_OK;
}

typedef struct {
    const ProwlZone *zone;
    ProwlPoint from, to;
    double margin;
    const ProwlObstacle *door;
    double share;
} DoorSearch;

// How far along the way it first comes within the margin of a segment; more than 1 if it never does.
static double first_contact(const DoorSearch *search, ProwlVector a, ProwlVector b) {
    ProwlVector from = prowl_ground(search->from), way = prowl_subtract(prowl_ground(search->to), from);
    ProwlVector outward = prowl_left_of(prowl_normalize(prowl_subtract(a, b))), offset = prowl_subtract(from, a);
    double margin = search->margin, first = INFINITY;
    if (prowl_distance(from, prowl_nearest_on(a, b, from)) <= margin) return 0;
    double gap = prowl_dot(offset, outward) - margin, closing = -prowl_dot(way, outward);
    if (gap >= 0 && closing > 0) {
        double along = prowl_dot(prowl_add(offset, prowl_scale(way, gap / closing)), prowl_subtract(b, a));
        if (along >= 0 && along <= prowl_distance_squared(a, b)) first = gap / closing;
    }
    double squared = prowl_dot(way, way), toward = -prowl_dot(offset, way);
    double discriminant = toward * toward - squared * (prowl_dot(offset, offset) - margin * margin);
    return toward > 0 && discriminant > 0 ? prowl_min(first, (toward - sqrt(discriminant)) / squared) : first;
}

static bool try_door(void *context, int32_t slot) {
    DoorSearch *search = (DoorSearch *)context;
    const ProwlZone *zone = search->zone;
    const ProwlFootprint *footprint = &zone->footprints->slots.items[slot];
    if (!footprint->is_door || footprint->door.state == PROWL_DOOR_OPEN) return true;
    const ProwlOutlines *outlines = &footprint->outlines;
    double share = prowl_outlines_hold(outlines, prowl_ground(search->from)) ? 0 : INFINITY;
    for (int32_t ring = 0, start = 0; ring < outlines->ring_ends.count; start = outlines->ring_ends.items[ring++]) {
        for (int32_t end = outlines->ring_ends.items[ring], i = start; i < end; i++) {
            const ProwlVector *points = outlines->points.items;
            share = prowl_min(share, first_contact(search, points[i], points[i + 1 < end ? i + 1 : start]));
        }
    }
    if (share > search->share || (share == search->share && search->door && search->door->handle.slot < slot))
        return true;
    double height = search->from.height + share * (search->to.height - search->from.height);
    if (height < footprint->bottom - zone->climb || height > footprint->top) return true;
    search->share = share;
    search->door = &zone->obstacles.items[zone->members.slots.items[slot].index];
    return true;
}

const ProwlObstacle *prowl_zone_door_ahead(const ProwlZone *zone, ProwlPoint from, ProwlPoint to, double margin,
                                           double *share) {
    if (zone->door_count == 0) return NULL;
    DoorSearch search = {zone, from, to, margin, NULL, 1};
    prowl_locator_along(&zone->footprints->index, prowl_ground(from), prowl_ground(to), margin, -INFINITY, INFINITY,
                        try_door, &search);
    *share = search.share;
    return search.door;
}
