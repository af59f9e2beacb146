// On ground that has been dug and pieced together far from the origin, where outlines that are meant to coincide differ
// by rounding, a view with clearance has a wall only where a real one is that near. An argument gives the number of
// rounds, and a second runs only the last.
#include "prowl/building.h"
#include "prowl/ground.h"
#include "zone_checks.h"

static const double TILE = 0.1;

static void add_tiles(ProwlRandom *random, double origin, int columns, ProwlShape *shape) {
    ProwlVector min, size;
    min.x = origin + TILE * prowl_random_index(random, columns);
    min.y = origin + TILE * prowl_random_index(random, 21);
    size.x = TILE * (1 + prowl_random_index(random, 5));
    size.y = TILE * (1 + prowl_random_index(random, 5));
    CHECK(prowl_shape_add_rectangle(shape, (ProwlBounds){min, prowl_add(min, size)}));
}

static ProwlZone *make_rooms(ProwlRandom *random, double origin, double radius) {
    ProwlPlan plan = {.frame = PROWL_FRAME_XY, .radius = radius};
    for (int i = 0; i < 40; i++) add_tiles(random, origin, 21, &prowl_plan_add(&plan, PROWL_PLAN_WALKABLE)->shape);
    ProwlZone *zone = NULL;
    CHECK(prowl_zone_from_shapes(&plan, &zone, NULL) == PROWL_OK);
    prowl_plan_free(&plan);
    return zone;
}

static void check_scene(uint64_t seed) {
    static const double CLEARANCES[] = {0.011, 0.02, 0.025, 0.05, 0.07};
    ProwlRandom random = {seed};
    double origin = seed % 3 == 0 ? 0 : 1e5, radius = seed % 2 ? 0.03 : 0;
    ProwlZone *zone = make_rooms(&random, seed % 4 < 2 ? origin : 0, radius);
    ProwlHandle handle;
    for (int i = 1; i <= 2; i++) {
        ProwlZone *piece = make_rooms(&random, 0, radius);
        ProwlAttachOptions options = prowl_attach_defaults();
        options.offset = (ProwlPoint){origin + 25 * i * TILE, origin + i * TILE, 0};
        CHECK(prowl_zone_attach(zone, piece, &options, (ProwlId){0}, &handle, NULL) == PROWL_OK);
        prowl_zone_release(piece);
    }
    for (int i = 0; i < 44; i++) {
        ProwlShape shape = {.bottom = -INFINITY, .top = INFINITY};
        ProwlGroundOptions options = prowl_ground_defaults();
        add_tiles(&random, origin, 70, &shape);
        CHECK((i % 11 ? prowl_zone_add_ground(zone, &shape, &options, (ProwlId){0}, &handle, NULL)
                      : prowl_zone_add_obstacle(zone, &shape, NULL, (ProwlId){0}, &handle, NULL)) == PROWL_OK);
        prowl_shape_free(&shape);
    }
    check_clearance(zone, CLEARANCES[seed % 5]);
    prowl_zone_release(zone);
}

// A slanted field of two halves. One side of the line between them has extra vertices, and triangles as thin as
// rounding, or a little thicker, fill in between, several deep.
static void check_slivers(uint64_t seed) {
    enum { MOST = 6 };
    ProwlRandom random = {seed};
    double origin = seed % 2 ? 1e5 : 3, slant = seed % 3 ? prowl_random_share(&random) : 0;
    ProwlVector line[MOST + 2] = {{origin, origin}};
    int count = 1 + prowl_random_index(&random, MOST);
    ProwlVector top = line[count + 1] = (ProwlVector){origin + slant, origin + 2};
    for (int i = count; i > 0; i--) {
        line[i] = prowl_between(line[0], line[i + 1], (i + 0.8 * prowl_random_share(&random) - 0.4) / (i + 1));
        while (prowl_orient(line[0], line[i], line[i + 1]) <= 0) line[i].x = nextafter(line[i].x, INFINITY);
        line[i].x += seed % 5 < 2 ? 0 : ldexp(origin, prowl_random_index(&random, 26) - 53);
    }
    ProwlSoup soup = {0};
    for (int i = 0; i < count + 2; i++) CHECK(prowl_array_push(&soup.points, prowl_lift(line[i], 0)));
    CHECK(prowl_array_push(&soup.points, (ProwlPoint){origin - 2, origin + 1, 0}));
    CHECK(prowl_array_push(&soup.points, (ProwlPoint){origin + 3, origin + 1, 0}));
    for (int i = 0; i <= 2 * count + 1; i++) {
        const int32_t left[] = {0, count + 1, count + 2}, sliver[] = {0, i, i + 1};
        const int32_t right[] = {i - count, i - count - 1, count + 3};
        for (int k = 0; k < 3; k++)
            CHECK(prowl_array_push(&soup.corners, (i == 0 ? left : i <= count ? sliver : right)[k]));
        CHECK(prowl_array_push(&soup.faces, (ProwlFace){soup.corners.count, 0}));
    }
    ProwlZoneDefinition definition = prowl_zone_defaults();
    definition.exact = true;
    ProwlZone *zone = NULL;
    CHECK(prowl_zone_create(&soup, &definition, &zone, NULL) == PROWL_OK);
    prowl_soup_free(&soup);
    ProwlShape crate = {.bottom = -INFINITY, .top = INFINITY};
    ProwlPose pose = {prowl_lift(prowl_between(line[0], top, 0.7), 0), (double)seed, seed % 4 < 2};
    ProwlHandle handle;
    CHECK(prowl_shape_add_rectangle(&crate, (ProwlBounds){{0, 0}, {0.2, 0.1}}));
    CHECK(prowl_zone_add_obstacle(zone, &crate, &pose, (ProwlId){0}, &handle, NULL) == PROWL_OK);
    prowl_shape_free(&crate);
    ProwlWallHit hit;
    CHECK(prowl_zone_raycast(zone, (ProwlPoint){origin - 0.2, origin + 0.5, 0},
                             (ProwlPoint){origin + 1, origin + 0.5, 0}, &hit) == PROWL_CLEAR);
    check_clearance(zone, 0.01 * (1 + prowl_random_index(&random, 30)));
    prowl_zone_release(zone);
}

int main(int count, char **arguments) {
    long rounds = count > 1 ? strtol(arguments[1], NULL, 10) : 10;
    for (long round = count > 2 ? rounds : 1; round <= rounds; round++) {
        check_scene((uint64_t)round);
        for (int i = 0; i < 30; i++) check_slivers((uint64_t)(30 * round + i));
    }
    return 0;
}
