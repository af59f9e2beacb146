#include "prowl/path.h"

#include "base/array.h"
#include "base/vector.h"

void prowl_path_free(ProwlPath *path) { prowl_array_free(&path->waypoints); }

void prowl_path_clear(ProwlPath *path) {
    path->waypoints.count = 0;
    path->is_partial = false;
}

bool prowl_path_append(ProwlPath *path, ProwlPoint point) {
    double distance = 0;
    if (path->waypoints.count > 0) {
        const ProwlWaypoint *last = &prowl_array_last(&path->waypoints);
        distance = last->distance + prowl_distance(prowl_ground(last->point), prowl_ground(point));
    }
    return prowl_array_push(&path->waypoints, (ProwlWaypoint){.point = point, .distance = distance});
}

bool prowl_path_copy(ProwlPath *path, const ProwlPath *source) {
    if (!prowl_array_copy(&path->waypoints, &source->waypoints)) return false;
    path->is_partial = source->is_partial;
    return true;
}

double prowl_path_length(const ProwlPath *path) {
    return path->waypoints.count > 0 ? prowl_array_last(&path->waypoints).distance : 0;
}

double prowl_path_surface_length(const ProwlPath *path) {
    double length = 0;
    for (int32_t i = 1; i < path->waypoints.count; i++) {
        ProwlPoint from = path->waypoints.items[i - 1].point;
        ProwlPoint to = path->waypoints.items[i].point;
        double climb = to.height - from.height;
        length += sqrt(prowl_distance_squared(prowl_ground(from), prowl_ground(to)) + climb * climb);
    }
    return length;
}

ProwlPoint prowl_path_at(const ProwlPath *path, double distance) {
    const ProwlWaypoint *waypoints = path->waypoints.items;
    int32_t before = 0;
    int32_t after = path->waypoints.count - 1;
    if (distance <= 0) return waypoints[0].point;
    if (distance >= waypoints[after].distance) return waypoints[after].point;
    while (after - before > 1) {
        int32_t middle = before + (after - before) / 2;
        *(waypoints[middle].distance <= distance ? &before : &after) = middle;
    }
    ProwlPoint from = waypoints[before].point;
    ProwlPoint to = waypoints[after].point;
    double share = (distance - waypoints[before].distance) / (waypoints[after].distance - waypoints[before].distance);
    return prowl_lift(prowl_between(prowl_ground(from), prowl_ground(to), share),
                      from.height + (to.height - from.height) * share);
}
