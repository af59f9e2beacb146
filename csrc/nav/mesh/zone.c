// Making and freeing a zone.
#include "nav/mesh/zone.h"

#include "nav/mesh/ground.h"

// In metres, which most 3D levels use.
static const double USUAL_CLIMB = 0.4;

ProwlZoneDefinition prowl_zone_defaults(void) {
    return (ProwlZoneDefinition){.frame = PROWL_FRAME_Y_UP, .weld = -1, .inset = -1};
}

static ProwlStatus take_links(ProwlZone *zone, const ProwlSoup *soup, ProwlError *error) {
    for (int32_t i = 0; i < soup->links.count; i++) {
        ProwlSoupLink source = soup->links.items[i];
        if (source.kind > soup->kinds.count) {
            return prowl_fail(error, PROWL_BAD_DATA, "link %d has a kind that is not listed", (int)i + 1);
        }
        ProwlLinkDefinition link = {source.from,      source.to, source.cost, soup->kinds.names[source.kind],
                                    source.both_ways, true};
        ProwlHandle handle;
        ProwlStatus status = prowl_zone_add_link(zone, &link, &handle, error);
        if (status != PROWL_OK) return status == PROWL_BAD_ARGUMENT ? PROWL_BAD_DATA : status;
    }
    return PROWL_OK;
}

static ProwlStatus fill(ProwlZone *zone, const ProwlSoup *soup, const ProwlZoneDefinition *definition,
                        ProwlError *error) {
    ProwlStatus status = prowl_mesh_build(&zone->base, soup, definition, &zone->repairs, error);
    if (status == PROWL_OK && definition->sight) status = prowl_mesh_create(definition->sight, &zone->sight, error);
    if (definition->sight_is_floor) zone->floor = zone->sight;
    if (status == PROWL_OK && definition->floor) status = prowl_mesh_create(definition->floor, &zone->floor, error);
    zone->loaded_bounds = zone->base.bounds;
    for (int32_t i = 0; i < zone->base.triangles.count; i++)
        zone->ground_kinds[zone->base.triangles.items[i].area] = true;
    for (int32_t i = 0; zone->floor && i < zone->floor->triangles.count; i++)
        zone->ground_kinds[zone->floor->triangles.items[i].area] = true;
    for (int number = 1; status == PROWL_OK && number <= soup->kinds.count; number++) {
        ProwlKind kind = 0;
        if (zone->ground_kinds[number]) zone->loaded_kinds = number;
        status = prowl_zone_add_kind(zone, soup->kinds.names[number], zone->ground_kinds[number], &kind, error);
    }
    zone->plain.mesh = zone->base; // shared until the first change
    if (status == PROWL_OK) status = take_links(zone, soup, error);
    return status == PROWL_OK ? prowl_note_loaded_members(zone, error) : status;
}

ProwlStatus prowl_zone_create(const ProwlSoup *soup, const ProwlZoneDefinition *definition, ProwlZone **zone,
                              ProwlError *error) {
    if (!(definition->inset <= PROWL_MAX_COORDINATE && definition->weld <= PROWL_MAX_COORDINATE)) {
        return prowl_fail(error, PROWL_BAD_DATA, "the inset and the weld must be finite (within 1e15)");
    }
    ProwlZone *made = (ProwlZone *)prowl_allocate_zeroed(1, sizeof *made);
    if (!made) return prowl_out_of_memory(error);
    made->references = 1;
    made->query.zone = made;
    made->frame = definition->frame;
    made->inset_is_known = definition->inset >= 0;
    made->inset = prowl_max(definition->inset, 0);
    made->climb = definition->climb > 0 ? definition->climb : prowl_max(definition->step, made->inset);
    if (!(made->climb > 0)) made->climb = USUAL_CLIMB;
    // Other tools bake on a grid of cells, and stop up to one short.
    made->margin = definition->margin > 0 ? definition->margin
                                          : made->inset * (prowl_frame_dimensions(made->frame) == 3 ? 1.5 : 1);
    ProwlStatus status = fill(made, soup, definition, error);
    if (status == PROWL_OK) {
        *zone = made;
    } else {
        prowl_zone_release(made);
    }
    return status;
}

ProwlQuery *prowl_query_create(const ProwlZone *zone) {
    ProwlQuery *query = (ProwlQuery *)prowl_allocate_zeroed(1, sizeof *query);
    if (query) query->zone = zone;
    return query;
}

static void empty_query(ProwlQuery *query) {
    prowl_detach(&query->paths);
    prowl_detach(&query->sound);
    prowl_array_free(&query->flood.marks);
    prowl_array_free(&query->flood.heap);
    prowl_array_free(&query->groups);
    prowl_array_free(&query->base_areas);
}

static size_t query_bytes(const ProwlQuery *query) {
    return prowl_array_bytes(&query->flood.marks) + prowl_array_bytes(&query->flood.heap) +
           prowl_array_bytes(&query->groups) + prowl_array_bytes(&query->base_areas) +
           prowl_attached_bytes(&query->sound);
}

void prowl_query_destroy(ProwlQuery *query) {
    if (query) empty_query(query);
    prowl_free(query);
}

ProwlQuery *prowl_zone_query(ProwlZone *zone) { return &zone->query; }

ProwlZone *prowl_zone_retain(ProwlZone *zone) {
    PROWL_ASSERT(zone->references > 0);
    zone->references++;
    return zone;
}

void prowl_zone_release(ProwlZone *zone) {
    PROWL_ASSERT(!zone || zone->references > 0);
    if (!zone || --zone->references > 0) return;
    prowl_detach(&zone->searcher);
    prowl_detach(&zone->senses);
    prowl_detach(&zone->source);
    prowl_occluders_free(&zone->occluders);
    prowl_zone_free_views(zone);
    prowl_zone_free_members(zone);
    if (PROWL_WITH_NAV) prowl_ground_free(zone->ground);
    prowl_zone_release(zone->frozen);
    prowl_detach(&zone->encoded);
    if (PROWL_WITH_NAV) prowl_cut_scratch_free(zone->scratch);
    prowl_mesh_free(&zone->base);
    if (zone->floor != zone->sight) prowl_mesh_destroy(zone->floor);
    prowl_mesh_destroy(zone->sight);
    prowl_kinds_free(&zone->keys);
    prowl_roster_free(&zone->loaded_members);
    prowl_kinds_free(&zone->kinds);
    prowl_array_free(&zone->gaps);
    prowl_array_free(&zone->flood.marks);
    prowl_array_free(&zone->flood.heap);
    empty_query(&zone->query);
    prowl_free(zone);
}

// What a zone has only with the part `nav`.
static size_t change_bytes(const ProwlZone *zone) {
    return prowl_ground_bytes(zone->ground) + (zone->frozen ? prowl_zone_bytes(zone->frozen) : 0) +
           prowl_attached_bytes(&zone->senses) + prowl_attached_bytes(&zone->source) +
           prowl_occluders_bytes(&zone->occluders) + prowl_cut_scratch_bytes(zone->scratch) +
           prowl_array_bytes(&zone->flood.marks) + prowl_array_bytes(&zone->flood.heap);
}

size_t prowl_zone_bytes(const ProwlZone *zone) {
    return sizeof *zone + prowl_mesh_bytes(&zone->base) + (zone->sight ? prowl_mesh_bytes(zone->sight) : 0) +
           (zone->floor && zone->floor != zone->sight ? prowl_mesh_bytes(zone->floor) : 0) +
           prowl_attached_bytes(&zone->searcher) + prowl_zone_view_bytes(zone) + prowl_zone_member_bytes(zone) +
           query_bytes(&zone->query) + (PROWL_WITH_NAV ? change_bytes(zone) : 0);
}

double prowl_zone_default_snap(const ProwlZone *zone) {
    // A point in the corner of a room is further from the shrunken ground than the inset, by the root of two.
    return prowl_max(1.5 * zone->inset, 1e-3 * prowl_bounds_extent(zone->loaded_bounds));
}

bool prowl_zone_catch_up(ProwlZone *zone) {
    if (!PROWL_WITH_NAV) return true;
    return (!zone->ground || prowl_ground_catch_up(zone)) && (!zone->catch_up || zone->catch_up(zone));
}
uint64_t prowl_zone_ground_revision(const ProwlZone *zone) { return zone->base.revision; }
int64_t prowl_zone_work(const ProwlZone *zone) { return zone->work; }
const ProwlPhase *prowl_zone_phases(const ProwlZone *zone) { return zone->phases; }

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
