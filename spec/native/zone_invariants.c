// Every view keeps a mesh's invariants through random repairs and changes, and has the very triangles of a view that
// was made in one go. An argument gives the number of rounds, and a second runs only the last.
#include "base/angle.h"
#include "zone_checks.h"

static double between(ProwlRandom *random, double low, double high) {
    return low + (high - low) * prowl_random_share(random);
}

// Whether a mesh has a wall that leaves the same vertex as another's, between the same places.
static bool has_wall(const ProwlMesh *mesh, const ProwlMesh *other, ProwlEdge wall) {
    int32_t vertex = prowl_edge_vertex(other, wall);
    if (vertex >= mesh->vertices.count || mesh->vertex_edges.items[vertex] == PROWL_NONE) return false;
    ProwlEdge own = prowl_wall_from(mesh, vertex);
    return own != PROWL_NONE && prowl_same_place(prowl_edge_start(mesh, own), prowl_edge_start(other, wall)) &&
           prowl_same_place(prowl_edge_end(mesh, own), prowl_edge_end(other, wall));
}

// Each wall of `mesh` that `other` lacks starts within the logged bounds of the walls that changed.
static void check_logged_walls(const ProwlMesh *mesh, const ProwlMesh *other, const ProwlMesh *after, uint64_t since) {
    for (int32_t vertex = 0; vertex < mesh->vertices.count; vertex++) {
        ProwlEdge wall = mesh->vertex_edges.items[vertex] == PROWL_NONE ? PROWL_NONE : prowl_wall_from(mesh, vertex);
        bool is_logged = wall == PROWL_NONE || has_wall(other, mesh, wall);
        ProwlBounds start = {mesh->vertices.items[vertex], mesh->vertices.items[vertex]};
        for (uint64_t revision = since; revision < after->revision; revision++)
            is_logged |= prowl_bounds_overlap(after->changes[revision % PROWL_REMEMBERED_CHANGES].walls, start);
        CHECK(is_logged);
    }
}

// Whatever differs from an earlier copy lies within a logged change.
static void check_log(const ProwlMesh *before, const ProwlMesh *after) {
    if (after->revision - before->revision > PROWL_REMEMBERED_CHANGES) return;
    check_logged_walls(before, after, after, before->revision);
    check_logged_walls(after, before, after, before->revision);
    for (int32_t triangle = 0; triangle < after->triangles.count; triangle++) {
        const ProwlMesh *both[] = {before, after};
        bool is_live[] = {prowl_triangle_is_live(before, triangle), prowl_triangle_is_live(after, triangle)};
        if (is_live[0] && is_live[1] && triangle_print(before, triangle) == triangle_print(after, triangle)) continue;
        for (int which = 0; which < 2; which++) {
            bool is_logged = !is_live[which];
            for (uint64_t revision = before->revision; revision < after->revision && !is_logged; revision++) {
                ProwlBounds log = after->changes[revision % PROWL_REMEMBERED_CHANGES].bounds;
                ProwlBounds own = prowl_triangle_bounds(both[which], triangle);
                is_logged = log.min.x <= own.min.x && log.min.y <= own.min.y && log.max.x >= own.max.x &&
                            log.max.y >= own.max.y;
            }
            CHECK(is_logged);
        }
    }
}

typedef struct {
    ProwlRandom random;
    bool on_lattice; // so that outlines touch and overlap exactly
    double origin;
    int floors;
} Scene;

enum { SIZE = 24 };

static ProwlZone *zone_of(ProwlSoup *soup, double step) {
    ProwlZoneDefinition definition = prowl_zone_defaults();
    definition.step = step;
    ProwlZone *zone = NULL;
    CHECK(prowl_zone_create(soup, &definition, &zone, NULL) == PROWL_OK);
    prowl_soup_free(soup);
    return zone;
}

static ProwlZone *make_level(Scene scene) {
    static const int CELLS[] = {1, 4, 8};
    int cells = CELLS[prowl_random_index(&scene.random, PROWL_COUNT(CELLS))];
    double size = (double)SIZE / cells, shear = scene.on_lattice ? 0 : 0.1371;
    ProwlSoup soup = {0};
    for (int cell = 0; cell < cells * cells * scene.floors; cell++) {
        if (cell > 0 && prowl_random_share(&scene.random) < 0.2) continue;
        ProwlPoint corners[4];
        int row = cell / cells % cells, floor = cell / cells / cells;
        for (int i = 0; i < 4; i++) {
            double x = size * (cell % cells + (i == 1 || i == 2)), y = size * (row + (i >= 2));
            corners[i] =
                (ProwlPoint){scene.origin + x + shear * y, scene.origin + y - shear * x, 3 * floor + shear * x};
        }
        add_face(&soup, corners, 4);
    }
    return zone_of(&soup, 0);
}

static ProwlPose random_pose(Scene *scene) {
    ProwlRandom *random = &scene->random;
    ProwlPose pose = {{between(random, 0, SIZE), between(random, 0, SIZE), between(random, 0, 6)},
                      between(random, 0, 7),
                      prowl_random_share(random) < 0.9};
    if (scene->on_lattice) {
        pose.position = (ProwlPoint){floor(pose.position.x), floor(pose.position.y), pose.position.height};
        pose.angle = floor(pose.angle) * PROWL_PI / 4;
    }
    pose.position.x += scene->origin;
    pose.position.y += scene->origin;
    return pose;
}

static void add_member(Scene *scene, ProwlZone *zone) {
    ProwlRandom *random = &scene->random;
    ProwlShape shape = {.bottom = -INFINITY, .top = INFINITY};
    ProwlPose pose = random_pose(scene);
    if (scene->floors > 1 && prowl_random_share(random) < 0.7) shape = (ProwlShape){.bottom = 0, .top = 2};
    ProwlVector corner = prowl_ground(pose.position);
    ProwlVector size = {1 + prowl_random_index(random, 2), 1 + prowl_random_index(random, 4)};
    CHECK(prowl_random_share(random) < 0.2
              ? prowl_shape_add_circle(&shape, corner, size.x / 2)
              : prowl_shape_add_rectangle(&shape, (ProwlBounds){corner, prowl_add(corner, size)}));
    ProwlHandle handle;
    int choice = prowl_random_index(random, 8);
    CHECK((choice < 2 ? prowl_zone_add_area(zone, choice ? "road" : "water", &shape, (ProwlId){0}, &handle, NULL)
                      : prowl_zone_add_obstacle(zone, &shape, &pose, (ProwlId){0}, &handle, NULL)) == PROWL_OK);
    prowl_shape_free(&shape);
}

static void change(Scene *scene, ProwlZone *zone) {
    double choice = prowl_random_share(&scene->random);
    ProwlHandle member = prowl_roster_from(&zone->members, prowl_random_index(&scene->random, zone->members.count + 1));
    if (choice < 0.5 || member.generation == 0) {
        add_member(scene, zone);
    } else if (choice < 0.85 && prowl_zone_member(zone, member, PROWL_ROLE_OBSTACLE)) {
        CHECK(prowl_zone_pose_obstacle(zone, member, random_pose(scene), NULL) == PROWL_OK);
    } else {
        CHECK(prowl_zone_remove(zone, member, NULL) == PROWL_OK);
    }
}

static ProwlZone *make_level_with_kinds(Scene scene) {
    ProwlZone *zone = make_level(scene);
    ProwlKind kind = 0;
    CHECK(prowl_kinds_add(&zone->kinds, "water", &kind, NULL) == PROWL_OK);
    CHECK(prowl_kinds_add(&zone->kinds, "road", &kind, NULL) == PROWL_OK);
    return zone;
}

static ProwlZone *remake(Scene scene, const ProwlZone *zone) {
    ProwlZone *fresh = make_level_with_kinds(scene);
    ProwlHandle handle;
    for (int32_t i = zone->obstacles.count - 1; i >= 0; i--) {
        const ProwlObstacle *obstacle = &zone->obstacles.items[i];
        ProwlPose pose = {obstacle->position, obstacle->angle, obstacle->enabled};
        CHECK(prowl_zone_add_obstacle(fresh, &obstacle->original, &pose, (ProwlId){0}, &handle, NULL) == PROWL_OK);
    }
    for (int32_t i = 0; i < zone->areas.count; i++) {
        const ProwlArea *area = &zone->areas.items[i];
        CHECK(prowl_zone_add_area(fresh, zone->kinds.names[area->kind], &area->shape, (ProwlId){0}, &handle, NULL) ==
              PROWL_OK);
    }
    return fresh;
}

static const ProwlMesh *mesh_for(ProwlZone *zone, int number) {
    static const ProwlBody BODIES[] = {{0}, {0.5}, {0, {2}}, {0.3, {2}}, {0, {0}, true}};
    const ProwlView *view = prowl_zone_view(zone, &BODIES[number]);
    CHECK(view != NULL);
    return &view->mesh;
}

// A small move, which usually keeps the topology.
static void nudge(Scene *scene, ProwlZone *zone) {
    const ProwlObstacle *obstacle = &zone->obstacles.items[prowl_random_index(&scene->random, zone->obstacles.count)];
    ProwlPose pose = {obstacle->position, obstacle->angle, obstacle->enabled};
    pose.position.x += scene->on_lattice ? 0.125 : between(&scene->random, -0.05, 0.05);
    pose.position.height += between(&scene->random, -0.05, 0.05);
    pose.angle += scene->on_lattice ? 0 : 0.01;
    CHECK(prowl_zone_pose_obstacle(zone, obstacle->handle, pose, NULL) == PROWL_OK);
}

static void check_changes(uint64_t seed) {
    enum { BODY_COUNT = 5, CHANGES = 120, NUDGES = 40 };
    Scene start = {{seed}, seed % 2, seed % 5 == 0 ? 500000 : 0, seed % 3 == 0 ? 2 : 1}, scene = start;
    ProwlZone *zone = make_level_with_kinds(start);
    for (int i = 0; i < CHANGES + NUDGES; i++) {
        int body = prowl_random_index(&scene.random, BODY_COUNT);
        const ProwlMesh *mesh = mesh_for(zone, body);
        ProwlMesh before;
        CHECK(prowl_mesh_copy(&before, mesh, 0));
        (i < CHANGES || zone->obstacles.count == 0 ? change : nudge)(&scene, zone);
        if (mesh_for(zone, body) == mesh) check_log(&before, mesh);
        check_mesh(mesh);
        prowl_mesh_free(&before);
    }
    check_clearance(zone, 0.5);
    ProwlZone *fresh = remake(start, zone);
    for (int body = 0; body < BODY_COUNT; body++)
        CHECK(fingerprint(mesh_for(zone, body)) == fingerprint(mesh_for(fresh, body)));
    while (zone->members.count > 0)
        CHECK(prowl_zone_remove(zone, prowl_roster_from(&zone->members, 0), NULL) == PROWL_OK);
    CHECK(fingerprint(&zone->plain.mesh) == fingerprint(&zone->base));
    prowl_zone_release(fresh);
    prowl_zone_release(zone);
}

// Faces thrown at a small lattice fold, branch, repeat and cross in every way.
static void check_jumble(uint64_t seed) {
    ProwlRandom random = {seed};
    ProwlSoup soup = {0};
    add_face(&soup, (const ProwlPoint[]){{0, 0, 0}, {4, 0, 0}, {0, 4, 0}}, 3);
    for (int face = 0; face < 40; face++) {
        ProwlPoint corners[5];
        for (int i = 0; i < PROWL_COUNT(corners); i++) {
            double noise = seed % 2 ? between(&random, 0, 2e-5) : 0;
            corners[i] = (ProwlPoint){prowl_random_index(&random, 5) + noise, prowl_random_index(&random, 5),
                                      prowl_random_index(&random, 2) * 0.2};
        }
        add_face(&soup, corners, 3 + prowl_random_index(&random, 3));
    }
    ProwlZone *zone = zone_of(&soup, seed % 3 ? 0 : 0.3);
    check_mesh(&zone->base);
    Scene scene = {random, true, 0, 1};
    for (int i = 0; i < 20; i++) change(&scene, zone);
    check_mesh(&zone->plain.mesh);
    check_mesh(mesh_for(zone, 1));
    prowl_zone_release(zone);
}

int main(int count, char **arguments) {
    long rounds = count > 1 ? strtol(arguments[1], NULL, 10) : 6;
    for (long round = count > 2 ? rounds : 1; round <= rounds; round++) {
        check_changes((uint64_t)round);
        for (int i = 0; i < 5; i++) check_jumble((uint64_t)(5 * round + i));
    }
    return 0;
}
