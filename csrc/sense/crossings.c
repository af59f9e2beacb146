// Whether a segment crosses one triangle, wall or obstacle, in doubles.
#include "sense/ray.h"

// Edges count, with enough to spare that no ray slips through a seam between triangles.
bool prowl_crosses_triangle(ProwlPoint from, ProwlPoint to, const ProwlPoint corners[3], double tolerance,
                            ProwlCrossing *crossing) {
    ProwlPoint first = prowl_point_subtract(corners[1], corners[0]);
    ProwlPoint second = prowl_point_subtract(corners[2], corners[0]);
    ProwlPoint normal = prowl_point_cross(first, second);
    ProwlPoint start = prowl_point_subtract(from, corners[0]), along = prowl_point_subtract(to, from);
    double above = prowl_point_dot(normal, start), fall = -prowl_point_dot(normal, along);
    double nearer = prowl_min(fabs(above), fabs(above - fall));
    if (above * (above - fall) >= 0 || nearer * nearer <= tolerance * tolerance * prowl_point_dot(normal, normal)) {
        return false;
    }
    ProwlPoint turn = prowl_point_cross(start, along);
    double inverse = 1 / fall, u = prowl_point_dot(second, turn) * inverse, v = -prowl_point_dot(first, turn) * inverse;
    crossing->share = above * inverse;
    crossing->normal = normal;
    return prowl_min(prowl_min(u, v), 1 - u - v) >= -1e-9;
}

// -1, 0 or 1: which side of the line through the origin a place is on, where it is further than the tolerance from it.
static int side_of(ProwlVector line, ProwlVector place, double tolerance) {
    double left = prowl_cross(line, place);
    return left * left <= tolerance * tolerance * prowl_dot(line, line) ? 0 : left > 0 ? 1 : -1;
}

// Whether a place lies behind the corner between two walls, as seen from that corner.
static bool is_behind_corner(ProwlVector arriving, ProwlVector leaving, ProwlVector place, double tolerance) {
    bool is_behind_first = side_of(arriving, place, tolerance) < 0;
    bool is_behind_second = side_of(leaving, place, tolerance) < 0;
    return prowl_cross(arriving, leaving) > 0 ? is_behind_first || is_behind_second
                                              : is_behind_first && is_behind_second;
}

// As with a walk, a ray may graze a corner or run along a wall, but not pass between two corners that touch.
// A ray that meets a corner is decided by the wall that ends there.
bool prowl_crosses_wall(ProwlPoint from, ProwlPoint to, const ProwlPoint corners[3], double tolerance,
                        ProwlCrossing *crossing) {
    ProwlVector start = prowl_ground(from), end = prowl_ground(to), along = prowl_subtract(end, start);
    ProwlVector a = prowl_ground(corners[0]), b = prowl_ground(corners[1]), wall = prowl_subtract(b, a);
    ProwlVector to_start = prowl_subtract(start, b), to_end = prowl_subtract(end, b);
    int side_of_b = side_of(along, prowl_subtract(b, start), tolerance);
    crossing->normal = prowl_lift(prowl_left_of(wall), 0);
    if (side_of_b == 0) {
        ProwlVector leaving = prowl_subtract(prowl_ground(corners[2]), b);
        crossing->share = prowl_nearest_share(start, end, b);
        if (prowl_distance(prowl_between(start, end, crossing->share), b) > 2 * tolerance) return false;
        bool enters = is_behind_corner(wall, leaving, to_end, tolerance);
        crossing->normal = prowl_lift(prowl_scale(along, enters ? -1 : 1), 0);
        return enters || is_behind_corner(wall, leaving, to_start, tolerance);
    }
    if (side_of(along, prowl_subtract(a, start), tolerance) != -side_of_b) return false;
    if ((side_of(wall, to_start, tolerance) < 0) == (side_of(wall, to_end, tolerance) < 0)) return false;
    crossing->share = prowl_clamp(prowl_cross(wall, to_start) / prowl_cross(along, wall), 0, 1);
    return true;
}

// A ray's line against an obstacle's outline, seen from above. Shares are of the ray.
typedef struct {
    ProwlVector start, along;
    double slack;       // the tolerance, as a share
    double first, last; // between which the ray is level with the obstacle
    int depth_at[4];    // inside how many rings it is, just before and after `first`, and likewise `last`
    ProwlCrossing *found;
} OutlinePassage;

// `turn` is 1 where the line enters, -1 where it leaves, and 0 where it only touches.
static void pass_outline(OutlinePassage *passage, double share, int turn, ProwlVector normal) {
    double first = passage->first, last = passage->last, slack = passage->slack;
    double marks[] = {first - slack, first + slack, last - slack, last + slack};
    for (int i = 0; i < 4; i++) passage->depth_at[i] += share <= marks[i] ? turn : 0;
    passage->found->inside += turn * (last - prowl_clamp(share, first, last));
    if (share <= marks[1] || share >= marks[2] || share >= passage->found->share) return;
    passage->found->share = share;
    passage->found->normal = prowl_lift(normal, 0);
}

static void pass_circle(OutlinePassage *passage, const ProwlShape *shape) {
    ProwlVector offset = prowl_subtract(shape->centre, passage->start);
    double squared = prowl_dot(passage->along, passage->along), aside = prowl_cross(passage->along, offset);
    double room = shape->radius * shape->radius * squared - aside * aside;
    for (int turn = 1; room >= 0 && turn >= -1; turn -= 2) {
        double share = (prowl_dot(passage->along, offset) - turn * sqrt(room)) / squared;
        pass_outline(passage, share, turn, prowl_subtract(prowl_scale(passage->along, share), offset));
    }
}

int prowl_ring_winding(const ProwlShape *shape, int32_t ring) {
    int32_t start = ring > 0 ? shape->ring_ends.items[ring - 1] : 0;
    const ProwlVector *points = shape->points.items;
    double area = 0;
    for (int32_t i = start + 2; i < shape->ring_ends.items[ring]; i++) {
        area += prowl_cross(prowl_subtract(points[i - 1], points[start]), prowl_subtract(points[i], points[start]));
    }
    return (area > 0) == (prowl_ring_depth(shape, ring) % 2 == 0) ? 1 : -1;
}

static void pass_ring(OutlinePassage *passage, const ProwlShape *shape, int32_t ring) {
    int32_t start = ring > 0 ? shape->ring_ends.items[ring - 1] : 0, count = shape->ring_ends.items[ring] - start;
    if (count == 0) return;
    const ProwlVector *points = shape->points.items + start;
    int winding = 0; // found when first needed
    ProwlVector a = prowl_subtract(points[count - 1], passage->start);
    double left_a = prowl_cross(passage->along, a);
    for (int32_t i = 0; i < count; i++) {
        ProwlVector b = prowl_subtract(points[i], passage->start), edge = prowl_subtract(b, a);
        double left_b = prowl_cross(passage->along, b);
        if (left_a * left_b <= 0 && left_a != left_b) {
            if (winding == 0) winding = prowl_ring_winding(shape, ring);
            pass_outline(passage, prowl_cross(a, edge) / (left_b - left_a), winding * ((left_a > 0) - (left_b > 0)),
                         prowl_scale(prowl_left_of(edge), -winding));
        }
        a = b;
        left_a = left_b;
    }
}

// Touching counts, except at the ray's ends, so that no ray passes between two obstacles that touch.
bool prowl_crosses_obstacle(const ProwlRay *ray, const ProwlObstacle *obstacle, ProwlCrossing *crossing) {
    const ProwlShape *shape = &obstacle->shape;
    ProwlPoint along = prowl_point_subtract(ray->to, ray->from);
    double tolerance = ray->scene->tolerance;
    double bottom = ray->scene->is_flat ? -INFINITY : shape->bottom - ray->from.height;
    double top = ray->scene->is_flat ? INFINITY : shape->top - ray->from.height;
    OutlinePassage passage = {prowl_ground(ray->from), prowl_ground(along), tolerance / prowl_point_length(along), 0,
                              1};
    if (fabs(along.height) > tolerance) {
        passage.first = prowl_max(prowl_min(bottom / along.height, top / along.height), 0);
        passage.last = prowl_min(prowl_max(bottom / along.height, top / along.height), 1);
    } else if (bottom > tolerance || top < tolerance) {
        return false;
    }
    if (passage.first > passage.last || passage.first >= 1 - passage.slack || passage.last <= passage.slack)
        return false;
    if (prowl_length(passage.along) < tolerance / 64) passage.along = (ProwlVector){tolerance / 64, 0};
    *crossing = (ProwlCrossing){INFINITY, {0, 0, 0}, obstacle};
    passage.found = crossing;
    if (shape->radius > 0) pass_circle(&passage, shape);
    for (int32_t ring = 0; shape->radius == 0 && ring < shape->ring_ends.count; ring++)
        pass_ring(&passage, shape, ring);
    const int *depth = passage.depth_at;
    crossing->holds_start = depth[0] && depth[1] && bottom < tolerance && top > tolerance;
    crossing->holds_end = depth[2] && depth[3] && bottom < along.height + tolerance && top > along.height + tolerance;
    crossing->inside = fabs(crossing->inside);
    if (depth[1] != 0) {
        crossing->share = passage.first;
        crossing->normal = depth[0] ? (ProwlPoint){0, 0, -along.height} : prowl_point_scale(along, -1);
    }
    return crossing->share < INFINITY;
}
