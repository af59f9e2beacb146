#include "crowd/outlines.h"

ProwlVector prowl_outline_nearest(const ProwlShape *shape, ProwlVector position) {
    ProwlVector nearest = position;
    double least = INFINITY;
    for (int32_t ring = 0, first = 0; ring < shape->ring_ends.count; first = shape->ring_ends.items[ring++]) {
        for (int32_t i = first, before = shape->ring_ends.items[ring] - 1; i < shape->ring_ends.items[ring];
             before = i++) {
            ProwlVector a = shape->points.items[before], b = shape->points.items[i];
            ProwlVector point = prowl_nearest_on(a, b, position);
            if (prowl_distance_squared(point, position) >= least) continue;
            least = prowl_distance_squared(point, position);
            nearest = point;
        }
    }
    return nearest;
}

bool prowl_outline_crosses(const ProwlShape *shape, ProwlVector from, ProwlVector to) {
    for (int32_t ring = 0, first = 0; ring < shape->ring_ends.count; first = shape->ring_ends.items[ring++]) {
        for (int32_t i = first, before = shape->ring_ends.items[ring] - 1; i < shape->ring_ends.items[ring];
             before = i++) {
            ProwlVector a = shape->points.items[before], b = shape->points.items[i];
            if (prowl_orient(a, b, from) * prowl_orient(a, b, to) < 0 &&
                prowl_orient(from, to, a) * prowl_orient(from, to, b) <= 0)
                return true;
        }
    }
    return false;
}
