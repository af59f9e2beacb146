#include "geometry/convex.h"

void prowl_convex_from_triangle(ProwlConvex *polygon, const ProwlPoint corners[3]) {
    for (polygon->count = 0; polygon->count < 3; polygon->count++)
        polygon->corners[polygon->count] = corners[polygon->count];
}

// Keeps the places whose offset from `origin` has a product of `least` or more with `normal`. A corner within
// `tolerance` of that counts as on the line.
static void clip(ProwlConvex *polygon, ProwlPoint origin, ProwlPoint normal, double least, double tolerance) {
    PROWL_ASSERT(polygon->count <= PROWL_CONVEX_CORNERS);
    double depths[PROWL_CONVEX_CORNERS];
    bool is_whole = true;
    for (int i = 0; i < polygon->count; i++) {
        ProwlPoint p = polygon->corners[i];
        depths[i] = (p.x - origin.x) * normal.x + (p.y - origin.y) * normal.y +
                    (p.height - origin.height) * normal.height - least;
        if (fabs(depths[i]) <= tolerance) depths[i] = 0;
        is_whole = is_whole && depths[i] >= 0;
    }
    if (is_whole) return;
    ProwlConvex whole = *polygon;
    polygon->count = 0;
    for (int i = 0; i < whole.count && polygon->count + 2 <= PROWL_CONVEX_CORNERS; i++) {
        int next = i + 1 < whole.count ? i + 1 : 0;
        ProwlPoint a = whole.corners[i], b = whole.corners[next];
        if (depths[i] >= 0) polygon->corners[polygon->count++] = a;
        if (depths[i] * depths[next] < 0) {
            polygon->corners[polygon->count++] = prowl_point_between(a, b, depths[i] / (depths[i] - depths[next]));
        }
    }
}

void prowl_clip_left(ProwlConvex *polygon, ProwlVector a, ProwlVector b, double margin) {
    clip(polygon, prowl_lift(a, 0), prowl_lift(prowl_left_of(prowl_normalize(prowl_subtract(b, a))), 0), margin, 0);
}

void prowl_clip_to_bounds(ProwlConvex *polygon, ProwlBounds bounds) {
    ProwlVector inward = {1, 0};
    for (int side = 0; side < 4; side++, inward = prowl_left_of(inward)) {
        clip(polygon, prowl_lift(side < 2 ? bounds.min : bounds.max, 0), prowl_lift(inward, 0), 0, 0);
    }
}

bool prowl_subtract_bounds(ProwlConvex *polygon, ProwlBounds bounds, double tolerance) {
    ProwlConvex inside = *polygon;
    prowl_clip_to_bounds(&inside, prowl_bounds_grown(bounds, 2 * tolerance));
    if (inside.count == 0) return true;
    ProwlVector outward = {-1, 0}, origin = {0, 0}, normal = {0, 0};
    int crossed = 0;
    for (int side = 0; side < 4; side++, outward = prowl_left_of(outward)) {
        ProwlVector corner = side < 2 ? bounds.min : bounds.max;
        int i = 0;
        while (i < inside.count &&
               prowl_dot(prowl_subtract(prowl_ground(inside.corners[i]), corner), outward) <= tolerance)
            i++;
        if (i == inside.count) continue;
        crossed++;
        origin = corner;
        normal = outward;
    }
    if (crossed == 0) polygon->count = 0;
    if (crossed == 1) clip(polygon, prowl_lift(origin, 0), prowl_lift(normal, 0), 0, tolerance);
    return crossed <= 1;
}

void prowl_clip_to_heights(ProwlConvex *polygon, double low, double high) {
    clip(polygon, (ProwlPoint){0, 0, low}, (ProwlPoint){0, 0, 1}, 0, 0);
    clip(polygon, (ProwlPoint){0, 0, high}, (ProwlPoint){0, 0, -1}, 0, 0);
}

int prowl_longest_side(const ProwlVector corners[3]) {
    int longest = prowl_distance_squared(corners[1], corners[2]) > prowl_distance_squared(corners[0], corners[1]);
    double squared = prowl_distance_squared(corners[longest], corners[longest + 1]);
    return prowl_distance_squared(corners[2], corners[0]) > squared ? 2 : longest;
}

double prowl_plane_height(const ProwlPoint corners[3], ProwlVector place) {
    ProwlVector a = prowl_ground(corners[0]), b = prowl_ground(corners[1]), c = prowl_ground(corners[2]);
    double rise = (corners[1].height - corners[0].height) * prowl_orient(a, place, c) +
                  (corners[2].height - corners[0].height) * prowl_orient(a, b, place);
    return rise == 0 ? corners[0].height : corners[0].height + rise / prowl_orient(a, b, c);
}

static bool reaches_left(ProwlVector a, ProwlVector b, ProwlBounds bounds) {
    ProwlVector leftmost = {b.y > a.y ? bounds.min.x : bounds.max.x, b.x > a.x ? bounds.max.y : bounds.min.y};
    return prowl_orient(a, b, leftmost) >= 0;
}

bool prowl_triangle_touches(ProwlVector a, ProwlVector b, ProwlVector c, ProwlBounds bounds) {
    const ProwlVector corners[] = {a, b, c};
    return prowl_bounds_overlap(prowl_corner_bounds(corners), bounds) && reaches_left(a, b, bounds) &&
           reaches_left(b, c, bounds) && reaches_left(c, a, bounds);
}

bool prowl_triangles_overlap(const ProwlPoint a[3], const ProwlPoint b[3], double margin, double rise) {
    ProwlConvex shared;
    prowl_convex_from_triangle(&shared, a);
    for (int side = 0; side < 3; side++)
        prowl_clip_left(&shared, prowl_ground(b[side]), prowl_ground(b[(side + 1) % 3]), margin);
    for (int i = 0; i < shared.count; i++)
        shared.corners[i].height -= prowl_plane_height(b, prowl_ground(shared.corners[i]));
    prowl_clip_to_heights(&shared, -rise, rise);
    return shared.count > 0;
}
