// Sight from triangle to triangle, where a level's walls are just the borders of its ground. It is several times
// quicker than a ray, and agrees with one: whatever comes within twice the tolerance of an edge is left to the ray.
#include "nav/mesh/query.h"
#include "sense/scene.h"

enum { MOST_STEPS_FROM_HINT = 6, MOST_STEPS = 48 };

// 1 or -1 for a place that is well to the left or the right of the line from `a` to `b`; else 0.
static inline int clear_side(const ProwlScene *scene, ProwlVector a, ProwlVector b, ProwlVector place) {
    ProwlVector along = prowl_subtract(b, a);
    double left = prowl_cross(along, prowl_subtract(place, a));
    double margin = 2 * scene->tolerance * (fabs(along.x) + fabs(along.y));
    return (left > margin) - (left < -margin);
}

// A bit for each side of a triangle that a place is not well within.
static inline unsigned sides_passed(const ProwlScene *scene, int32_t triangle, ProwlVector place) {
    const ProwlMesh *mesh = scene->ground;
    ProwlVector a = prowl_corner(mesh, triangle, 0), b = prowl_corner(mesh, triangle, 1);
    ProwlVector c = prowl_corner(mesh, triangle, 2);
    return (unsigned)((clear_side(scene, a, b, place) < 1) | (clear_side(scene, b, c, place) < 1) << 1 |
                      (clear_side(scene, c, a, place) < 1) << 2);
}

static inline bool is_level_with_walls(const ProwlScene *scene, double height) {
    double above = height - scene->ground->level;
    return scene->is_flat || (above > 2 * scene->tolerance && above < 64 * prowl_border_reach(scene));
}

int32_t prowl_scene_locate_eye(const ProwlScene *scene, ProwlPoint eye, int32_t hint) {
    if (!prowl_can_walk_sight(scene) || !is_level_with_walls(scene, eye.height)) return 0;
    const ProwlMesh *mesh = scene->ground;
    int32_t triangle = hint - 1;
    for (int step = 0; step < MOST_STEPS_FROM_HINT && prowl_triangle_is_live(mesh, triangle); step++) {
        unsigned passed = sides_passed(scene, triangle, prowl_ground(eye));
        if (passed == 0) return triangle + 1;
        const ProwlEdge *twins = mesh->triangles.items[triangle].twin;
        while (passed && twins[__builtin_ctz(passed)] == PROWL_NONE) passed &= passed - 1;
        triangle = passed ? prowl_edge_triangle(twins[__builtin_ctz(passed)]) : (int32_t)PROWL_NONE;
    }
    ProwlPlace places[PROWL_MAX_PLACES];
    if (prowl_mesh_locate(mesh, eye, 0, places) != 1) return 0;
    return sides_passed(scene, places[0].triangle, prowl_ground(eye)) == 0 ? places[0].triangle + 1 : 0;
}

static ProwlWalkVerdict walk_ground(const ProwlScene *scene, int32_t triangle, ProwlVector from, ProwlVector to) {
    const ProwlMesh *mesh = scene->ground;
    int sides[3];
#pragma GCC unroll 3
    for (int i = 0; i < 3; i++) sides[i] = clear_side(scene, from, to, prowl_corner(mesh, triangle, i));
    if (sides[0] * sides[1] * sides[2] == 0 || (sides[0] == sides[1] && sides[1] == sides[2])) return PROWL_WALK_UNSURE;
    // The line leaves by the edge that runs from its right to its left.
    ProwlEdge edge = prowl_edge(triangle, (sides[1] < sides[2]) + 2 * (sides[2] < sides[0]));
    ProwlVector right = prowl_edge_start(mesh, edge), left = prowl_edge_end(mesh, edge);
    for (int step = 0; step < MOST_STEPS; step++) {
        int end = clear_side(scene, right, left, to);
        if (end >= 0)
            return end > 0 && sides_passed(scene, prowl_edge_triangle(edge), to) == 0 ? PROWL_WALK_CLEAR
                                                                                      : PROWL_WALK_UNSURE;
        ProwlEdge twin = prowl_twin(mesh, edge);
        if (twin == PROWL_NONE)
            return clear_side(scene, right, left, from) > 0 ? PROWL_WALK_BLOCKED : PROWL_WALK_UNSURE;
        ProwlVector apex = prowl_edge_start(mesh, prowl_previous_edge(twin));
        int side = clear_side(scene, from, to, apex);
        if (side == 0) break;
        edge = side > 0 ? prowl_next_edge(twin) : prowl_previous_edge(twin);
        if (side > 0) {
            left = apex;
        } else {
            right = apex;
        }
    }
    return PROWL_WALK_UNSURE;
}

ProwlWalkVerdict prowl_walk_sight(const ProwlScene *scene, int32_t located, ProwlPoint eye, ProwlPoint point) {
    if (located == 0 || !is_level_with_walls(scene, point.height)) return PROWL_WALK_UNSURE;
    PROWL_ASSERT(prowl_can_walk_sight(scene) && sides_passed(scene, located - 1, prowl_ground(eye)) == 0);
    ProwlWalkVerdict verdict = walk_ground(scene, located - 1, prowl_ground(eye), prowl_ground(point));
    if (verdict != PROWL_WALK_CLEAR || scene->zone->obstacles.count == 0) return verdict;
    ProwlBounds bounds = {prowl_ground(eye), prowl_ground(eye)};
    prowl_bounds_include(&bounds, prowl_ground(point));
    bounds = prowl_bounds_grown(bounds, 2 * scene->tolerance);
    bool is_bare =
        !prowl_may_hold_obstacle(scene, bounds) ||
        prowl_scene_overlap(scene, prowl_lift(bounds.min, -PROWL_MAX_COORDINATE),
                            prowl_lift(bounds.max, PROWL_MAX_COORDINATE), NULL, prowl_is_clear_obstacle, NULL);
    return is_bare ? PROWL_WALK_CLEAR : PROWL_WALK_UNSURE;
}
