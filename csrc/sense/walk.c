// Sight from triangle to triangle, where a level's walls are just the borders of its ground. It is several times
// quicker than a ray, and agrees with one: whatever comes within twice the tolerance of an edge is left to the ray.
#include "nav/mesh/query.h"
#include "sense/scene.h"

enum { MOST_STEPS_FROM_HINT = 6, MOST_STEPS = 48 };

// Whether the origin is well to the left of the line from `a` to `b`.
static inline bool is_well_left(ProwlVector a, ProwlVector b, double margin) {
    return prowl_cross(a, b) > margin * (fabs(b.x - a.x) + fabs(b.y - a.y));
}

// A bit for each side of a triangle that a place is not well within.
static inline unsigned sides_passed(const ProwlScene *scene, int32_t triangle, ProwlVector place) {
    ProwlVector a = prowl_subtract(prowl_corner(scene->ground, triangle, 0), place);
    ProwlVector b = prowl_subtract(prowl_corner(scene->ground, triangle, 1), place);
    ProwlVector c = prowl_subtract(prowl_corner(scene->ground, triangle, 2), place);
    double margin = 2 * scene->tolerance;
    return 7U ^
           (unsigned)(is_well_left(a, b, margin) | is_well_left(b, c, margin) << 1 | is_well_left(c, a, margin) << 2);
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

// Places are from the end of the line.
static ProwlSightWalkResult walk_ground(const ProwlScene *scene, int32_t triangle, ProwlVector from, ProwlVector to) {
    const ProwlMesh *mesh = scene->ground;
    ProwlVector along = prowl_subtract(to, from), corners[3];
    double margin = 2 * scene->tolerance, band = margin * (fabs(along.x) + fabs(along.y)), sides[3];
#pragma GCC unroll 3
    for (int i = 0; i < 3; i++) {
        corners[i] = prowl_subtract(prowl_corner(mesh, triangle, i), to);
        sides[i] = prowl_cross(along, corners[i]);
    }
    int lefts = (sides[0] > 0) | (sides[1] > 0) << 1 | (sides[2] > 0) << 2;
    if (!(prowl_min(prowl_min(fabs(sides[0]), fabs(sides[1])), fabs(sides[2])) > band) || lefts % 7 == 0)
        return PROWL_WALK_UNSURE;
    // The line leaves by the edge that runs from its right to its left.
    static const int EXITS[] = {0, 2, 0, 2, 1, 1, 0, 0};
    ProwlEdge edge = prowl_edge(triangle, EXITS[lefts]);
    ProwlVector ends[2] = {corners[EXITS[lefts]], corners[(EXITS[lefts] + 1) % 3]}; // on the right and on the left
    for (int step = 0; step < MOST_STEPS; step++) {
        if (prowl_cross(ends[0], ends[1]) >= 0)
            return sides_passed(scene, prowl_edge_triangle(edge), to) == 0 ? PROWL_WALK_CLEAR : PROWL_WALK_UNSURE;
        ProwlEdge twin = prowl_twin(mesh, edge);
        if (twin == PROWL_NONE) {
            bool is_between = is_well_left(ends[1], ends[0], margin) &&
                              is_well_left(prowl_add(ends[0], along), prowl_add(ends[1], along), margin);
            return is_between ? PROWL_WALK_BLOCKED : PROWL_WALK_UNSURE;
        }
        ProwlEdge onward[2] = {prowl_previous_edge(twin), prowl_next_edge(twin)};
        ProwlVector apex = prowl_subtract(prowl_edge_start(mesh, onward[0]), to);
        double side = prowl_cross(along, apex);
        if (!(fabs(side) > band)) break;
        edge = onward[side > 0];
        ends[side > 0] = apex;
    }
    return PROWL_WALK_UNSURE;
}

ProwlSightWalkResult prowl_walk_sight(const ProwlScene *scene, int32_t located, ProwlPoint eye, ProwlPoint point) {
    if (located == 0 || !is_level_with_walls(scene, point.height)) return PROWL_WALK_UNSURE;
    PROWL_ASSERT(prowl_can_walk_sight(scene) && sides_passed(scene, located - 1, prowl_ground(eye)) == 0);
    ProwlSightWalkResult verdict = walk_ground(scene, located - 1, prowl_ground(eye), prowl_ground(point));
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
