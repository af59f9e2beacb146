// Small faces lose one ear at a time. Large ones, and those that run out of ears, go through an overlay.
#include "geometry/face.h"

#include "base/point.h"
#include "geometry/overlay.h"
#include "geometry/predicates.h"

enum { SMALL_FACE = 24 };

static double doubled_area(const ProwlVector *corners, int32_t count) {
    double sum = 0;
    for (int32_t i = 2; i < count; i++) sum += prowl_orient(corners[0], corners[i - 1], corners[i]);
    return sum;
}

// A corner on the ear's border spoils it too, or that corner would be left on an edge that does not end there.
static bool is_ear(const ProwlVector *corners, const int32_t *next, int32_t first) {
    int32_t tip = next[first], last = next[tip];
    ProwlVector a = corners[first], b = corners[tip], c = corners[last];
    if (prowl_orient(a, b, c) <= 0) return false;
    for (int32_t other = next[last]; other != first; other = next[other]) {
        ProwlVector p = corners[other];
        if (prowl_same_place(p, a) || prowl_same_place(p, b) || prowl_same_place(p, c)) continue;
        if (prowl_orient(c, a, p) >= 0 && prowl_orient(a, b, p) >= 0 && prowl_orient(b, c, p) >= 0) return false;
    }
    return true;
}

// Gives the number of corners that are left.
static int32_t clip_ears(ProwlFaceCutter *cutter, const ProwlVector *corners, int32_t count) {
    int32_t *next = cutter->links.items;
    int32_t step = doubled_area(corners, count) < 0 ? count - 1 : 1;
    for (int32_t i = 0; i < count; i++) next[i] = (i + step) % count;
    int32_t first = 0, left = count;
    for (int32_t tried = 0; left > 2 && tried < left;) {
        if (!is_ear(corners, next, first)) {
            first = next[first];
            tried++;
            continue;
        }
        int32_t *triangle = cutter->triangles.items + cutter->triangles.count;
        cutter->triangles.count += 3;
        triangle[0] = first;
        triangle[1] = next[first];
        triangle[2] = next[first] = next[triangle[1]];
        left--;
        tried = 0;
    }
    return left;
}

static bool cut_by_overlay(ProwlFaceCutter *cutter, const ProwlVector *corners, int32_t count) {
    if (!cutter->overlay) cutter->overlay = prowl_overlay_create();
    if (!cutter->overlay) return false;
    prowl_overlay_begin(cutter->overlay, 0);
    prowl_overlay_keep_all(cutter->overlay);
    prowl_overlay_add_ring(cutter->overlay, corners, count, 0);
    const ProwlCut *cut = NULL;
    ProwlStatus status = prowl_overlay_cut(cutter->overlay, prowl_rule_union, NULL, &cut, NULL);
    cutter->triangles.count = 0;
    if (status != PROWL_OK) return status != PROWL_OUT_OF_MEMORY;
    if (!prowl_array_reserve(&cutter->triangles, 3 * (int64_t)cut->triangles.count)) return false;
    for (int32_t i = 0; i < cut->triangles.count; i++) {
        int32_t *triangle = cutter->triangles.items + cutter->triangles.count;
        for (int side = 0; side < 3; side++) triangle[side] = cut->sources.items[cut->triangles.items[i].vertex[side]];
        if (triangle[0] >= 0 && triangle[1] >= 0 && triangle[2] >= 0) cutter->triangles.count += 3;
    }
    return true;
}

bool prowl_cut_face(ProwlFaceCutter *cutter, const ProwlVector *corners, int32_t count) {
    cutter->triangles.count = 0;
    if (count < 3) return true;
    if (count <= SMALL_FACE) {
        if (!prowl_array_reserve(&cutter->triangles, 3 * count)) return false;
        if (!prowl_array_resize(&cutter->links, count)) return false;
        if (clip_ears(cutter, corners, count) == 2 || count == 3) return true;
    }
    return cut_by_overlay(cutter, corners, count);
}

ProwlPoint prowl_face_normal(const ProwlPoint *points, const int32_t *corners, int32_t count) {
    ProwlPoint sum = {0, 0, 0}, first = points[corners[0]];
    for (int32_t i = 2; i < count; i++) {
        ProwlPoint a = prowl_point_subtract(points[corners[i - 1]], first);
        sum = prowl_point_add(sum, prowl_point_cross(a, prowl_point_subtract(points[corners[i]], first)));
    }
    return sum;
}

bool prowl_cut_face_in_space(ProwlFaceCutter *cutter, const ProwlPoint *points, const int32_t *corners, int32_t count) {
    ProwlIndices *triangles = &cutter->triangles;
    if (count <= 3) {
        return prowl_array_resize(triangles, count < 3 ? 0 : 3) &&
               prowl_array_copy_items(triangles->items, corners, (size_t)triangles->count * sizeof *corners);
    }
    ProwlPoint normal = prowl_face_normal(points, corners, count);
    double facing[3] = {normal.x, normal.y, normal.height};
    int axis = fabs(facing[0]) > fabs(facing[1]) ? 0 : 1;
    if (fabs(facing[2]) >= fabs(facing[axis])) axis = 2;
    if (!prowl_array_resize(&cutter->outline, count)) return false;
    for (int32_t i = 0; i < count; i++) {
        double at[3] = {points[corners[i]].x, points[corners[i]].y, points[corners[i]].height};
        cutter->outline.items[i] = (ProwlVector){at[(axis + 1) % 3], at[(axis + 2) % 3]};
    }
    if (!prowl_cut_face(cutter, cutter->outline.items, count)) return false;
    int swapped = facing[axis] < 0;
    for (int32_t i = 0; i < triangles->count; i += 3) {
        int32_t *cut = triangles->items + i;
        const int32_t wound[] = {cut[0], cut[1 + swapped], cut[2 - swapped]};
        for (int side = 0; side < 3; side++) cut[side] = corners[wound[side]];
    }
    return true;
}

void prowl_face_cutter_free(ProwlFaceCutter *cutter) {
    prowl_array_free(&cutter->triangles);
    prowl_array_free(&cutter->links);
    prowl_array_free(&cutter->outline);
    prowl_overlay_destroy(cutter->overlay);
    cutter->overlay = NULL;
}
