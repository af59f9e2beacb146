// Holds the overlay to its invariants and to point tests, on input chosen to be awkward.
// An argument multiplies the number of rounds.
#include "base/angle.h"
#include "base/random.h"
#include "geometry/face.h"
#include "geometry/outlines.h"
#include "geometry/predicates.h"

#include <stdio.h>
#include <stdlib.h>

enum { MOST_SHAPES = 12, MOST_CORNERS = 9, STYLES = 7, SAMPLES = 40 };

typedef struct {
    ProwlRandom random;
    int seed, style;
    double scale;
    ProwlVector origin, turn;
    ProwlShape shapes[MOST_SHAPES];
    int count;
    ProwlOverlay *overlay;
} Scene;

#define CHECK(scene, condition) check(scene, condition, #condition, __LINE__)

static void check(const Scene *scene, bool holds, const char *condition, int line) {
    if (holds) return;
    (void)fprintf(stderr, "overlay.c:%d: seed %d, style %d: %s\n", line, scene->seed, scene->style, condition);
    abort();
}

static double share(Scene *scene) { return prowl_random_share(&scene->random); }
static int below(Scene *scene, int count) { return prowl_random_index(&scene->random, count); }

static ProwlVector to_world(const Scene *scene, ProwlVector place) {
    ProwlVector turned = prowl_add(prowl_scale(scene->turn, place.x), prowl_scale(prowl_left_of(scene->turn), place.y));
    return prowl_add(scene->origin, prowl_scale(turned, scene->scale));
}

static ProwlVector anywhere(Scene *scene) { return to_world(scene, (ProwlVector){6 * share(scene), 6 * share(scene)}); }

// Anywhere; on a lattice; or off one by about rounding, about the tolerance, or any amount.
static ProwlVector corner(Scene *scene) {
    static const double NOISE[STYLES] = {1, 0, 2e-15, 2e-9, 1e-8, 1e-7};
    double noise = scene->style < STYLES - 1 ? NOISE[scene->style] : ldexp(1, -20 - below(scene, 32));
    ProwlVector place = {below(scene, 6), below(scene, 6)};
    place.x += noise * share(scene);
    place.y += noise * share(scene);
    return to_world(scene, place);
}

static void make_scene(Scene *scene, int seed) {
    static const double SCALES[] = {1, 1, 32, 1e-4, 0.1}, ORIGINS[] = {0, 0, 0, -3, 1e4, 1e7};
    scene->random = (ProwlRandom){(uint64_t)(scene->seed = seed)};
    scene->style = seed % STYLES;
    scene->scale = SCALES[below(scene, PROWL_COUNT(SCALES))];
    scene->origin.x = scene->origin.y = scene->scale * ORIGINS[below(scene, PROWL_COUNT(ORIGINS))];
    scene->turn = prowl_direction(below(scene, 2) ? 0 : share(scene));
    scene->count = 1 + below(scene, MOST_SHAPES);
    for (int i = 0; i < scene->count; i++) {
        prowl_shape_free(&scene->shapes[i]);
        for (int rings = below(scene, 4) ? 1 : 3; rings > 0; rings--) {
            ProwlVector points[MOST_CORNERS];
            int count = 3 + below(scene, below(scene, 2) ? 2 : MOST_CORNERS - 2);
            for (int k = 0; k < count; k++) points[k] = corner(scene);
            CHECK(scene, prowl_shape_add_ring(&scene->shapes[i], points, count));
        }
    }
}

static double tolerance_of(const Scene *scene) {
    return prowl_overlay_tolerance(prowl_bounds_grown((ProwlBounds){scene->origin, scene->origin}, 6 * scene->scale));
}

static double distance_to_rings(const ProwlVector *points, const int32_t *ends, int32_t rings, ProwlVector place) {
    double least = INFINITY;
    for (int32_t ring = 0, start = 0; ring < rings; start = ends[ring++]) {
        for (int32_t i = start; i < ends[ring]; i++) {
            ProwlVector a = points[i], b = points[i + 1 < ends[ring] ? i + 1 : start];
            least = prowl_min(least, prowl_distance(place, prowl_between(a, b, prowl_nearest_share(a, b, place))));
        }
    }
    return least;
}

static int32_t value_at(const ProwlCut *cut, ProwlVector place) {
    for (int32_t i = 0; i < cut->triangles.count; i++) {
        const int32_t *vertex = cut->triangles.items[i].vertex;
        int side = 0;
        const ProwlVector *at = cut->vertices.items;
        while (side < 3 && prowl_orient(at[vertex[side]], at[vertex[(side + 1) % 3]], place) >= 0) side++;
        if (side == 3) return cut->triangles.items[i].value;
    }
    return PROWL_DROPPED;
}

// Layer 1 blocks, and the other layers show their highest.
static int32_t rule(ProwlCover cover, const void *context) {
    (void)context;
    return cover.layers & 2 ? PROWL_DROPPED : cover.top + 1;
}

static int32_t layer_of(int shape) { return shape % 4 == 3 ? 40 + shape : shape % 4; }

static void check_values(Scene *scene, const ProwlCut *cut, ProwlVector place) {
    ProwlCover cover = {0, -1};
    for (int i = 0; i < scene->count; i++) {
        const ProwlShape *shape = &scene->shapes[i];
        double distance = distance_to_rings(shape->points.items, shape->ring_ends.items, shape->ring_ends.count, place);
        if (distance < 1e-4 * scene->scale) return;
        if (!prowl_shape_contains(shape, place)) continue;
        if (layer_of(i) < 32) cover.layers |= 1U << layer_of(i);
        if (layer_of(i) > cover.top) cover.top = layer_of(i);
    }
    CHECK(scene, value_at(cut, place) == rule(cover, NULL));
}

static void check_triangles(const Scene *scene, const ProwlCut *cut) {
    const ProwlVector *at = cut->vertices.items;
    for (int32_t i = 0; i < cut->triangles.count; i++) {
        const ProwlCutTriangle *triangle = &cut->triangles.items[i];
        ProwlVector a = at[triangle->vertex[0]], b = at[triangle->vertex[1]], c = at[triangle->vertex[2]];
        CHECK(scene, prowl_orient(a, b, c) > 0);
        for (int side = 0; side < 3; side++) {
            int32_t twin = triangle->twin[side];
            if (twin < 0) continue;
            const ProwlCutTriangle *other = &cut->triangles.items[twin / 4];
            CHECK(scene, other->twin[twin & 3] == 4 * i + side);
            CHECK(scene, other->vertex[twin & 3] == triangle->vertex[(side + 1) % 3]);
            ProwlVector apex = at[other->vertex[((twin & 3) + 2) % 3]];
            CHECK(scene, other->value != triangle->value || prowl_in_circle(a, b, c, apex) <= 0);
        }
    }
}

static const ProwlCut *cut_scene(Scene *scene) {
    const ProwlCut *cut = NULL;
    for (int i = 0; i < scene->count; i++) prowl_overlay_add_shape(scene->overlay, &scene->shapes[i], layer_of(i));
    CHECK(scene, prowl_overlay_cut(scene->overlay, rule, NULL, &cut, NULL) == PROWL_OK);
    check_triangles(scene, cut);
    return cut;
}

static void check_open_overlay(Scene *scene) {
    prowl_overlay_begin(scene->overlay, below(scene, 8) ? tolerance_of(scene) : 0);
    const ProwlVector ground[] = {to_world(scene, (ProwlVector){-1, -1}), to_world(scene, (ProwlVector){15, -1}),
                                  to_world(scene, (ProwlVector){-1, 15}), to_world(scene, (ProwlVector){-1, -1})};
    prowl_overlay_add_wall(scene->overlay, ground, PROWL_COUNT(ground));
    const ProwlVector wall[] = {corner(scene), corner(scene), corner(scene)};
    prowl_overlay_add_wall(scene->overlay, wall, PROWL_COUNT(wall));
    const ProwlCut *cut = cut_scene(scene);
    for (int i = 0; i < SAMPLES; i++) check_values(scene, cut, anywhere(scene));
}

static void split_side(Scene *scene, ProwlVectors *border, ProwlVector a, ProwlVector b) {
    CHECK(scene, prowl_array_push(border, a));
    int32_t first = border->count;
    for (int i = 0; i < scene->count; i++) {
        const ProwlShape *shape = &scene->shapes[i];
        CHECK(scene, prowl_add_splits(border, a, b, shape->points.items, shape->ring_ends.items, shape->ring_ends.count,
                                      tolerance_of(scene)));
    }
    prowl_order_splits(border, first, a, b, tolerance_of(scene));
}

static void check_bordered_overlay(Scene *scene) {
    ProwlVector a = corner(scene), b = corner(scene), c = corner(scene);
    if (prowl_orient(a, b, c) < 0.5 * scene->scale * scene->scale) return;
    ProwlVectors border = {0}, back = {0};
    split_side(scene, &border, a, b);
    split_side(scene, &back, b, a);
    CHECK(scene, back.count == border.count);
    for (int i = 1; i < back.count; i++) CHECK(scene, prowl_same_place(back.items[i], border.items[back.count - i]));
    split_side(scene, &border, b, c);
    split_side(scene, &border, c, a);
    prowl_overlay_begin(scene->overlay, tolerance_of(scene));
    prowl_overlay_set_border(scene->overlay, border.items, border.count);
    const ProwlCut *cut = cut_scene(scene);
    for (int i = 0; i < border.count; i++) CHECK(scene, prowl_same_place(cut->vertices.items[i], border.items[i]));
    for (int i = 0; i < SAMPLES; i++) {
        ProwlVector base = prowl_between(a, b, 0.01 + 0.98 * share(scene));
        check_values(scene, cut, prowl_between(base, c, 0.01 + 0.98 * share(scene)));
    }
    prowl_array_free(&border);
    prowl_array_free(&back);
}

static void check_growth(Scene *scene) {
    const ProwlShape *shape = &scene->shapes[0];
    double radius = scene->scale * (below(scene, 2) ? 0.5 : 2 * share(scene) + 0.01);
    ProwlOutlines plain = {0}, grown = {0};
    CHECK(scene, prowl_grow_shape(scene->overlay, shape, 0, &plain, NULL) == PROWL_OK);
    CHECK(scene, prowl_grow_shape(scene->overlay, shape, radius, &grown, NULL) == PROWL_OK);
    const ProwlCut *cut = NULL;
    prowl_overlay_begin(scene->overlay, tolerance_of(scene));
    prowl_overlay_add_outlines(scene->overlay, &grown, 0);
    CHECK(scene, prowl_overlay_cut(scene->overlay, prowl_rule_union, NULL, &cut, NULL) == PROWL_OK);
    for (int i = 0; i < SAMPLES; i++) {
        ProwlVector place = anywhere(scene);
        double distance = distance_to_rings(plain.points.items, plain.ring_ends.items, plain.ring_ends.count, place);
        if (prowl_shape_contains(shape, place) || distance < radius * 0.9999) {
            CHECK(scene, value_at(cut, place) == 0);
        } else if (distance > radius * 1.02) {
            CHECK(scene, value_at(cut, place) == PROWL_DROPPED);
        }
    }
    prowl_outlines_free(&plain);
    prowl_outlines_free(&grown);
}

static int32_t uncovered_ground(ProwlCover cover, const void *context) {
    (void)context;
    return cover.layers == 1 ? 0 : PROWL_DROPPED;
}

// A shape less a band along each of its walls is the shape shrunk.
static void check_clearance(Scene *scene) {
    double radius = scene->scale * (0.02 + 0.3 * share(scene));
    ProwlOutlines ground = {0}, margin = {0};
    CHECK(scene, prowl_grow_shape(scene->overlay, &scene->shapes[0], 0, &ground, NULL) == PROWL_OK);
    const ProwlVector *at = ground.points.items;
    for (int32_t ring = 0, start = 0; ring < ground.ring_ends.count; start = ground.ring_ends.items[ring++]) {
        int32_t count = ground.ring_ends.items[ring] - start;
        for (int32_t i = 0; i < count; i++) {
            ProwlVector a = at[start + i], b = at[start + (i + 1) % count], next = at[start + (i + 2) % count];
            CHECK(scene, prowl_outlines_add_band(&margin, a, b, next, radius));
        }
    }
    const ProwlCut *cut = NULL;
    prowl_overlay_begin(scene->overlay, tolerance_of(scene));
    prowl_overlay_add_outlines(scene->overlay, &ground, 0);
    prowl_overlay_add_outlines(scene->overlay, &margin, 1);
    CHECK(scene, prowl_overlay_cut(scene->overlay, uncovered_ground, NULL, &cut, NULL) == PROWL_OK);
    for (int i = 0; i < SAMPLES; i++) {
        ProwlVector place = anywhere(scene);
        double room = distance_to_rings(at, ground.ring_ends.items, ground.ring_ends.count, place) / radius;
        if (!prowl_shape_contains(&scene->shapes[0], place)) room = 0;
        CHECK(scene, value_at(cut, place) == 0 ? room > 0.9999 : room < 1.02);
    }
    prowl_outlines_free(&ground);
    prowl_outlines_free(&margin);
}

// A comb, a strip with one long side, or a star: each has as many triangles as corners, less two.
static void check_face(Scene *scene, int form, int32_t count) {
    ProwlVectors corners = {0};
    CHECK(scene, prowl_array_resize(&corners, count));
    for (int32_t i = 0; i < count; i++) {
        ProwlVector star = prowl_scale(prowl_direction(-2 * PROWL_PI * i / count), 100 + (i % 2) * share(scene));
        corners.items[i] = form == 2 ? star : (ProwlVector){i, form == 0 ? 1 + 5 * (i % 2) : 1};
    }
    if (form < 2) {
        corners.items[count - 2] = (ProwlVector){count - 3, 0};
        corners.items[count - 1] = (ProwlVector){0, 0};
    }
    ProwlFaceCutter cutter = {0};
    CHECK(scene, prowl_cut_face(&cutter, corners.items, count));
    CHECK(scene, cutter.triangles.count == 3 * (count - 2));
    double area = 0;
    for (int32_t i = 2; i < count; i++) area += prowl_orient(corners.items[0], corners.items[i - 1], corners.items[i]);
    for (int32_t i = 0; i < cutter.triangles.count; i += 3) {
        const int32_t *vertex = cutter.triangles.items + i;
        double part = prowl_orient(corners.items[vertex[0]], corners.items[vertex[1]], corners.items[vertex[2]]);
        CHECK(scene, part > 0);
        area += part;
    }
    CHECK(scene, fabs(area) < 1e-5);
    prowl_face_cutter_free(&cutter);
    prowl_array_free(&corners);
}

static int sign_of(double value) { return (value > 0) - (value < 0); }

// Points a few roundings off a line and off a circle, on a side that is known.
static void check_predicates(const Scene *scene) {
    for (int x = -8; x <= 8; x++) {
        for (int y = -8; y <= 8; y++) {
            ProwlVector near = {0.75 + x * 0x1p-53, 0.75 + y * 0x1p-53};
            CHECK(scene, sign_of(prowl_orient(near, (ProwlVector){12, 12}, (ProwlVector){24, 24})) == sign_of(y - x));
            ProwlVector rim = {3 + x * 0x1p-51, 4 + y * 0x1p-50};
            double inside = prowl_in_circle((ProwlVector){-5, 0}, (ProwlVector){0, -5}, (ProwlVector){5, 0}, rim);
            CHECK(scene, sign_of(inside) == (3 * x + 8 * y != 0 ? -sign_of(3 * x + 8 * y) : -(x != 0)));
        }
    }
}

int main(int count, char **arguments) {
    long rounds = 1000 * (count > 1 ? strtol(arguments[1], NULL, 10) : 1);
    Scene scene = {.overlay = prowl_overlay_create()};
    CHECK(&scene, scene.overlay != NULL);
    check_predicates(&scene);
    for (int form = 0; form < 3; form++) {
        for (int32_t corners = 5; corners < 60; corners++) check_face(&scene, form, corners);
        check_face(&scene, form, 100000);
    }
    for (int seed = 0; seed < rounds; seed++) {
        make_scene(&scene, seed);
        check_open_overlay(&scene);
        for (int i = 0; i < 4; i++) check_bordered_overlay(&scene);
        check_growth(&scene);
        check_clearance(&scene);
    }
    for (int i = 0; i < MOST_SHAPES; i++) prowl_shape_free(&scene.shapes[i]);
    prowl_overlay_destroy(scene.overlay);
    return 0;
}
