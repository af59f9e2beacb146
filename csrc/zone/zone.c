// Making and freeing a zone.
#include "zone/zone.h"

#include "zone/build.h"

ProwlZoneDefinition prowl_zone_defaults(void) {
    return (ProwlZoneDefinition){.frame = PROWL_FRAME_Y_UP, .weld = -1, .inset = -1};
}

static ProwlStatus take_links(ProwlZone *zone, const ProwlSoup *soup, ProwlError *error) {
    for (int32_t i = 0; i < soup->links.count; i++) {
        ProwlSoupLink source = soup->links.items[i];
        ProwlLink link = {{0}, source.from, source.to, source.cost, source.kind, source.both_ways, true};
        if (link.cost < 0) link.cost = prowl_distance(prowl_ground(link.from), prowl_ground(link.to));
        ProwlStatus status = prowl_roster_add(&zone->members, (ProwlId){0}, &link.handle, error);
        if (status != PROWL_OK) return status;
        ProwlMember *member = prowl_roster_member(&zone->members, link.handle);
        member->role = PROWL_ROLE_LINK;
        member->index = zone->links.count;
        if (!prowl_array_push(&zone->links, link)) return prowl_out_of_memory(error);
    }
    return PROWL_OK;
}

static ProwlStatus take_sight(ProwlZone *zone, const ProwlSoup *sight, ProwlError *error) {
    zone->sight = prowl_allocate(1, sizeof *zone->sight);
    if (!zone->sight) return prowl_out_of_memory(error);
    ProwlRepairs repairs;
    return prowl_mesh_build(zone->sight, sight, &(ProwlZoneDefinition){.exact = true}, &repairs, error);
}

static ProwlStatus fill(ProwlZone *zone, const ProwlSoup *soup, const ProwlZoneDefinition *definition,
                        ProwlError *error) {
    ProwlStatus status = prowl_mesh_build(&zone->base, soup, definition, &zone->repairs, error);
    if (status == PROWL_OK && definition->sight) status = take_sight(zone, definition->sight, error);
    for (int number = 1; status == PROWL_OK && number <= soup->kinds.count; number++) {
        ProwlKind kind = 0;
        status = prowl_kinds_add(&zone->kinds, soup->kinds.names[number], &kind, error);
    }
    if (status == PROWL_OK && !prowl_mesh_copy(&zone->plain.mesh, &zone->base)) status = prowl_out_of_memory(error);
    return status == PROWL_OK ? take_links(zone, soup, error) : status;
}

ProwlStatus prowl_zone_create(const ProwlSoup *soup, const ProwlZoneDefinition *definition, ProwlZone **zone,
                              ProwlError *error) {
    if (!(definition->inset <= PROWL_MAX_COORDINATE && definition->weld <= PROWL_MAX_COORDINATE)) {
        return prowl_fail(error, PROWL_BAD_DATA, "the inset and the weld must be finite (within 1e15)");
    }
    ProwlZone *made = prowl_allocate_zeroed(1, sizeof *made);
    if (!made) return prowl_out_of_memory(error);
    made->references = 1;
    made->frame = definition->frame;
    made->inset_is_known = definition->inset >= 0;
    made->inset = prowl_max(definition->inset, 0);
    ProwlStatus status = fill(made, soup, definition, error);
    if (status == PROWL_OK) {
        *zone = made;
    } else {
        prowl_zone_release(made);
    }
    return status;
}

ProwlZone *prowl_zone_retain(ProwlZone *zone) {
    zone->references++;
    return zone;
}

static void detach(ProwlAttachment *attachment) {
    if (attachment->data) attachment->release(attachment->data);
}

static size_t attached_bytes(const ProwlAttachment *attachment) {
    return attachment->data && attachment->bytes ? attachment->bytes(attachment->data) : 0;
}

void prowl_zone_release(ProwlZone *zone) {
    if (!zone || --zone->references > 0) return;
    detach(&zone->searcher);
    detach(&zone->plain.planner);
    prowl_mesh_free(&zone->plain.mesh);
    prowl_mesh_free(&zone->base);
    if (zone->sight) prowl_mesh_free(zone->sight);
    prowl_free(zone->sight);
    prowl_kinds_free(&zone->kinds);
    prowl_roster_free(&zone->members);
    prowl_array_free(&zone->links);
    prowl_array_free(&zone->flood.marks);
    prowl_array_free(&zone->flood.heap);
    prowl_array_free(&zone->base_areas);
    prowl_free(zone);
}

size_t prowl_zone_bytes(const ProwlZone *zone) {
    return sizeof *zone + prowl_mesh_bytes(&zone->base) + (zone->sight ? prowl_mesh_bytes(zone->sight) : 0) +
           prowl_mesh_bytes(&zone->plain.mesh) + attached_bytes(&zone->plain.planner) +
           attached_bytes(&zone->searcher) + prowl_roster_bytes(&zone->members) + prowl_array_bytes(&zone->links) +
           prowl_array_bytes(&zone->flood.marks) + prowl_array_bytes(&zone->flood.heap) +
           prowl_array_bytes(&zone->base_areas);
}

double prowl_zone_default_snap(const ProwlZone *zone) {
    ProwlVector size = prowl_subtract(zone->base.bounds.max, zone->base.bounds.min);
    // A point in the corner of a room is further from the shrunken ground than the inset, by the root of two.
    return prowl_max(1.5 * zone->inset, 1e-3 * prowl_max(size.x, size.y));
}

ProwlBody prowl_body(double clearance, const ProwlCosts *costs) {
    ProwlBody body = {.clearance = clearance};
    for (int i = 0; costs && i < costs->count; i++) {
        if (isinf(costs->multipliers[i])) body.forbidden[costs->kinds[i] / 64] |= (uint64_t)1 << costs->kinds[i] % 64;
    }
    return body;
}

ProwlView *prowl_zone_view(ProwlZone *zone, const ProwlBody *body) {
    (void)body;
    return &zone->plain;
}

int prowl_zone_locate(const ProwlZone *zone, const ProwlView *view, ProwlPoint point, double snap,
                      ProwlPlace places[PROWL_MAX_PLACES]) {
    (void)zone;
    return prowl_mesh_locate(&view->mesh, point, snap, places);
}

bool prowl_flood_begin(ProwlFlood *flood, int32_t count) {
    if (!prowl_array_reserve(&flood->marks, count)) return false;
    if (++flood->stamp == 0) {
        flood->stamp = 1;
        flood->marks.count = 0;
    }
    while (flood->marks.count < count) flood->marks.items[flood->marks.count++] = 0;
    flood->heap.count = 0;
    return true;
}
