// Wherever the quick cut of convex rings gives an answer, that is the overlay's: the same ground, walls and corners.
// An argument gives the thousands of rounds.
#include "geometry/convex_cut.h"

#include "base/angle.h"
#include "zone_checks.h"

enum { MOST_RINGS = 8, MOST_CORNERS = 12 };

typedef struct {
    ProwlRandom random;
    int lattice; // steps to a unit, so that outlines touch and coincide; 0 for none
    double origin, shear, jitter;
} Scene;

static ProwlVector to_world(Scene *scene, ProwlVector place) {
    double nudge = scene->jitter * (prowl_random_share(&scene->random) - 0.5);
    return (ProwlVector){scene->origin + place.x + scene->shear * place.y + nudge, scene->origin + place.y};
}

static double length(Scene *scene, double most) {
    double value = most * prowl_random_share(&scene->random);
    return scene->lattice ? ceil(value * scene->lattice) / scene->lattice : value + 0.01;
}

static ProwlVector anywhere(Scene *scene) {
    double x = length(scene, 10);
    return (ProwlVector){x, length(scene, 10)};
}

static int32_t make_ring(Scene *scene, ProwlVector *points) {
    ProwlVector at = anywhere(scene);
    double width = length(scene, 3), depth = length(scene, 3);
    int32_t count =
        prowl_random_index(&scene->random, 3) ? 4 : 3 + prowl_random_index(&scene->random, MOST_CORNERS - 2);
    for (int32_t i = 0; i < count; i++) {
        ProwlVector offset = count == 4 ? (ProwlVector){i == 1 || i == 2 ? width : 0, i >= 2 ? depth : 0}
                                        : prowl_scale(prowl_direction(2 * PROWL_PI * i / count), width);
        points[i] = to_world(scene, prowl_add(at, offset));
    }
    return count;
}

typedef struct {
    double area, walls;
    int32_t corners; // one for each edge without a twin
} Measures;

static Measures measure(const ProwlVector *vertices, const ProwlCutTriangle *triangles, int32_t count) {
    Measures sum = {0};
    for (int32_t i = 0; i < count; i++) {
        const int32_t *vertex = triangles[i].vertex;
        double area = prowl_orient(vertices[vertex[0]], vertices[vertex[1]], vertices[vertex[2]]);
        CHECK(area > 0);
        sum.area += area;
        for (int side = 0; side < 3; side++) {
            int32_t twin = triangles[i].twin[side], end = vertex[(side + 1) % 3];
            CHECK(twin < 0 ||
                  (triangles[twin / 4].twin[twin & 3] == 4 * i + side && triangles[twin / 4].vertex[twin & 3] == end));
            sum.walls += twin < 0 ? prowl_distance(vertices[vertex[side]], vertices[end]) : 0;
            sum.corners += twin < 0;
        }
    }
    return sum;
}

static int32_t uncovered(ProwlCover cover, const void *context) {
    (void)context;
    return cover.top < 0 ? 0 : PROWL_DROPPED;
}

// Gives whether the quick cut answered.
static bool compare(Scene *scene, ProwlOverlay *overlay, ProwlVectors *border) {
    static ProwlConvexCut quick;
    ProwlVector corners[3], points[MOST_RINGS][MOST_CORNERS];
    do {
        for (int i = 0; i < 3; i++) corners[i] = to_world(scene, anywhere(scene));
    } while (prowl_orient(corners[0], corners[1], corners[2]) < 4);
    quick.tolerance = prowl_overlay_tolerance(
        (ProwlBounds){{scene->origin, scene->origin}, {scene->origin + 100, scene->origin + 100}});
    quick.ring_count = 1 + prowl_random_index(&scene->random, MOST_RINGS);
    for (int32_t i = 0; i < quick.ring_count; i++)
        quick.rings[i] = (ProwlConvexRing){points[i], make_ring(scene, points[i])};
    border->count = 0;
    for (int side = 0; side < 3; side++) {
        ProwlVector a = corners[side], b = corners[(side + 1) % 3];
        CHECK(prowl_array_push(border, a));
        int32_t first = border->count;
        for (int32_t i = 0; i < quick.ring_count; i++)
            CHECK(prowl_add_splits(border, a, b, points[i], &quick.rings[i].count, 1, quick.tolerance));
        prowl_order_splits(border, first, a, b, quick.tolerance);
        quick.side_ends[side] = border->count;
    }
    quick.border = border->items;
    if (!prowl_cut_convex(&quick)) return false;
    prowl_overlay_begin(overlay, quick.tolerance);
    prowl_overlay_set_border(overlay, border->items, border->count);
    for (int32_t i = 0; i < quick.ring_count; i++) prowl_overlay_add_ring(overlay, points[i], quick.rings[i].count, 0);
    const ProwlCut *slow = NULL;
    CHECK(prowl_overlay_cut(overlay, uncovered, NULL, &slow, NULL) == PROWL_OK);
    Measures got = measure(quick.vertices, quick.triangles, quick.triangle_count);
    Measures right = measure(slow->vertices.items, slow->triangles.items, slow->triangles.count);
    CHECK(fabs(got.area - right.area) < 1e-4);
    // Outlines that are about a tolerance apart may be drawn together or not, and either is right.
    CHECK(scene->jitter > 0 || (fabs(got.walls - right.walls) < 1e-4 && got.corners == right.corners));
    return true;
}

int main(int count, char **arguments) {
    long rounds = 1000 * (count > 1 ? strtol(arguments[1], NULL, 10) : 6), answered[2] = {0, 0};
    ProwlOverlay *overlay = prowl_overlay_create();
    ProwlVectors border = {0};
    CHECK(overlay != NULL);
    for (long seed = 0; seed < rounds; seed++) {
        Scene scene = {{(uint64_t)seed},
                       (int)(seed % 3),
                       seed % 5 == 0 ? 1e5 : 0,
                       seed % 2 ? 0.1371 : 0,
                       seed % 7 == 0 ? 3e-7 : 0};
        answered[scene.lattice > 0] += compare(&scene, overlay, &border);
    }
    CHECK(answered[0] > 0.99 * (double)rounds / 3 && answered[1] > rounds / 3);
    prowl_array_free(&border);
    prowl_overlay_destroy(overlay);
    return 0;
}
