// Fails allocations of making and changing a zone in turn. The zone must stay as it was, then work, and leak
// nothing.
#include "failing_memory.h"
#include "zone_checks.h"

enum { CRATES = 14, STEPS = CRATES + 8 };

static ProwlStatus take_step(ProwlZone *zone, int step, const ProwlShape *shape) {
    ProwlHandle handle, first = prowl_roster_from(&zone->members, 0);
    ProwlPose pose = {{1 + step * 1.3, 1 + step * 0.1, 0}, step, true};
    ProwlPoint point = {30, 20, 0};
    ProwlWallHit hit;
    switch (step - CRATES) {
    case 0: return prowl_zone_add_area(zone, "water", shape, (ProwlId){PROWL_ID_TEXT, 0, "pond"}, &handle, NULL);
    case 1:
    case 4: return prowl_zone_view(zone, &(ProwlBody){0.3, {2}}) ? PROWL_OK : PROWL_OUT_OF_MEMORY;
    case 2: return prowl_zone_pose_obstacle(zone, first, pose, NULL);
    case 3: return prowl_zone_remove(zone, first, NULL);
    case 5: return prowl_zone_add_link(zone, &(ProwlLinkDefinition){.kind = "jump"}, &handle, NULL);
    case 6: return prowl_query_random_point(&zone->query, &(ProwlRandomOptions){.group = 0}, &point);
    case 7: return prowl_query_nearest_wall(&zone->query, point, &hit);
    default: return prowl_zone_add_obstacle(zone, shape, &pose, (ProwlId){0}, &handle, NULL);
    }
}

// Gives a fingerprint of the end.
static uint64_t play(const ProwlSoup *soup, const ProwlShape *shape) {
    ProwlZoneDefinition definition = prowl_zone_defaults();
    definition.inset = 0.1;
    ProwlZone *zone = NULL;
    ProwlStatus status = prowl_zone_create(soup, &definition, &zone, NULL);
    CHECK(status == PROWL_OK ||
          (status == PROWL_OUT_OF_MEMORY && prowl_zone_create(soup, &definition, &zone, NULL) == PROWL_OK));
    for (int step = 0; step < STEPS; step++) {
        uint64_t before = fingerprint(&zone->plain.mesh);
        int32_t members = zone->members.count;
        status = take_step(zone, step, shape);
        if (status == PROWL_OK) continue;
        CHECK(status == PROWL_OUT_OF_MEMORY && fingerprint(&zone->plain.mesh) == before &&
              zone->members.count == members);
        check_mesh(&zone->plain.mesh);
        CHECK(take_step(zone, step, shape) == PROWL_OK);
    }
    const ProwlView *view = prowl_zone_view(zone, &(ProwlBody){0.3, {2}});
    CHECK(view != NULL);
    check_mesh(&view->mesh);
    uint64_t end = fingerprint(&view->mesh) + fingerprint(&zone->plain.mesh) + (uint64_t)zone->members.last_number;
    prowl_zone_release(zone);
    return end;
}

// Every seventeenth allocation is tried, or with any argument all of them.
int main(int count, char **arguments) {
    use_failing_memory();
    (void)arguments;
    ProwlSoup soup = {0};
    add_face(&soup, (const ProwlPoint[]){{0, 0, 0}, {40, 0, 0}, {40, 30, 0}, {0, 30, 0}}, 4);
    add_face(&soup, (const ProwlPoint[]){{40, 1, 0}, {44, 1, 1}, {42, 2, 0.5}, {44, 3, 1}, {40, 3, 0}}, 5);
    ProwlShape shape = {.bottom = -INFINITY, .top = INFINITY};
    CHECK(prowl_shape_add_ring(&shape, (const ProwlVector[]){{0, 0}, {2, 0}, {1, 0.5}, {0, 2}}, 4));
    uint64_t expected = play(&soup, &shape);
    long held = blocks, failing = 0;
    do {
        allocations_left = failing;
        failing += count > 1 ? 1 : 17;
        CHECK(play(&soup, &shape) == expected && blocks == held);
    } while (allocations_left < 0);
    CHECK(failing > 100);
    prowl_soup_free(&soup);
    prowl_shape_free(&shape);
    CHECK(blocks == 0);
    return 0;
}
