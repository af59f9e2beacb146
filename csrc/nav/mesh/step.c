// Clamp-step. Every move is an exact walk or a slide along one wall of the triangle at hand, so no step, however long,
// can cross a wall or change floor.
#include "nav/mesh/query.h"

static ProwlVector wall_direction(const ProwlMesh *mesh, ProwlEdge wall) {
    return prowl_normalize(prowl_subtract(prowl_edge_end(mesh, wall), prowl_edge_start(mesh, wall)));
}

// A wall that a place lies on but for rounding, as after a slide along two walls in a line; or PROWL_NONE.
static inline ProwlEdge wall_under(const ProwlMesh *mesh, ProwlPlace place) {
    const ProwlTriangle *triangle = &mesh->triangles.items[place.triangle];
    ProwlVector position = prowl_ground(place.point);
    for (int side = 0; side < 3; side++) {
        ProwlVector start = prowl_corner(mesh, place.triangle, side);
        if (prowl_same_place(start, position)) return prowl_wall_from(mesh, triangle->vertex[side]);
        if (triangle->twin[side] != PROWL_NONE) continue;
        ProwlVector along = prowl_subtract(prowl_corner(mesh, place.triangle, (side + 1) % 3), start);
        if (prowl_cross(along, prowl_subtract(position, start)) <=
            mesh->tolerance / 64 * (fabs(along.x) + fabs(along.y)))
            return prowl_edge(place.triangle, side);
    }
    return PROWL_NONE;
}

// The position one tolerance from both walls at the vertex where `leaving` starts.
static ProwlVector inside_corner(const ProwlMesh *mesh, ProwlEdge leaving) {
    ProwlVector before = wall_direction(mesh, prowl_wall_before(mesh, leaving)), after = wall_direction(mesh, leaving);
    double cosine = prowl_dot(before, after);
    ProwlVector offset = prowl_scale(prowl_left_of(prowl_add(before, after)), 1 / prowl_max(1 + cosine, 0.5));
    if (cosine < -0.5) {
        bool is_nook = prowl_cross(before, after) > 0;
        offset = prowl_scale(prowl_normalize(prowl_subtract(after, before)), is_nook ? 2 : -1);
    }
    return prowl_add(prowl_edge_start(mesh, leaving), prowl_scale(offset, mesh->tolerance));
}

ProwlPlace prowl_mesh_settle(const ProwlMesh *mesh, ProwlPlace place, ProwlEdge wall) {
    PROWL_ASSERT(prowl_place_is_valid(mesh, place) && (wall == PROWL_NONE || prowl_twin(mesh, wall) == PROWL_NONE));
    if (wall == PROWL_NONE) wall = wall_under(mesh, place);
    if (wall == PROWL_NONE) return place;
    ProwlVector position = prowl_ground(place.point), target;
    double near = mesh->tolerance * mesh->tolerance;
    if (prowl_distance_squared(position, prowl_edge_start(mesh, wall)) <= near) {
        target = inside_corner(mesh, wall);
    } else if (prowl_distance_squared(position, prowl_edge_end(mesh, wall)) <= near) {
        target = inside_corner(mesh, prowl_wall_from(mesh, prowl_edge_vertex(mesh, prowl_next_edge(wall))));
    } else {
        target = prowl_add(position, prowl_scale(prowl_left_of(wall_direction(mesh, wall)), mesh->tolerance));
    }
    ProwlWalk walk = prowl_mesh_walk(mesh, place, target, NULL, NULL);
    if (walk.wall == PROWL_NONE) return walk.end;
    // The ground is narrower than the tolerance here.
    return prowl_mesh_walk(mesh, place, prowl_between(position, prowl_ground(walk.end.point), 0.5), NULL, NULL).end;
}

static ProwlPlace slide(const ProwlMesh *mesh, ProwlWalk walk, ProwlVector heading, ProwlVector to) {
    // Each round passes one wall, and a slide that never turns back meets none twice.
    for (int64_t round = 0; walk.wall != PROWL_NONE && round <= (int64_t)3 * mesh->triangles.count; round++) {
        ProwlVector a = prowl_edge_start(mesh, walk.wall), b = prowl_edge_end(mesh, walk.wall);
        ProwlVector position = prowl_ground(walk.end.point), along = prowl_subtract(b, a);
        double squared = prowl_dot(along, along), onward = prowl_dot(prowl_subtract(to, position), along);
        if (onward * prowl_dot(heading, along) <= 0 || prowl_same_place(position, onward > 0 ? b : a)) break;
        double share = prowl_dot(prowl_subtract(to, a), along) / squared;
        to = prowl_between(a, b, share);
        int32_t triangle = prowl_edge_triangle(walk.wall);
        if (onward > 0 ? share <= 1 : share >= 0) {
            walk.end = prowl_mesh_place_in(mesh, triangle, to);
            break;
        }
        ProwlPlace corner = {prowl_edge_point(mesh, onward > 0 ? prowl_next_edge(walk.wall) : walk.wall), triangle};
        ProwlEdge passed = walk.wall;
        walk = prowl_mesh_walk(mesh, corner, to, NULL, NULL);
        if (walk.wall == passed) break;
    }
    return prowl_mesh_settle(mesh, walk.end, walk.wall);
}

ProwlPlace prowl_mesh_clamp_step(const ProwlMesh *mesh, ProwlPlace from, ProwlVector to, bool *hit) {
    PROWL_ASSERT(prowl_place_is_valid(mesh, from));
    ProwlVector a = prowl_corner(mesh, from.triangle, 0), b = prowl_corner(mesh, from.triangle, 1);
    ProwlVector c = prowl_corner(mesh, from.triangle, 2);
    *hit = false;
    if (prowl_orient(a, b, to) > 0 && prowl_orient(b, c, to) > 0 && prowl_orient(c, a, to) > 0) {
        return (ProwlPlace){prowl_lift(to, prowl_mesh_height(mesh, from.triangle, to)), from.triangle};
    }
    ProwlWalk walk = prowl_mesh_walk(mesh, from, to, NULL, NULL);
    *hit = walk.wall != PROWL_NONE;
    return slide(mesh, walk, prowl_subtract(to, prowl_ground(from.point)), to);
}
