#include "nav/path/route.h"

#include "geometry/predicates.h"
#include "nav/mesh/query.h"

void prowl_route_straighten(ProwlRoute *route) {
    ProwlStop *stops = route->stops.items;
    int32_t kept = 1;
    for (int32_t i = 1; i + 1 < route->stops.count; i++) {
        ProwlVector from = stops[kept - 1].at, at = stops[i].at, to = stops[i + 1].at;
        bool stays = stops[kept - 1].link.generation != 0 || stops[i].link.generation != 0 ||
                     prowl_orient(from, at, to) != 0 || prowl_dot(prowl_subtract(at, from), prowl_subtract(to, at)) < 0;
        if (stays) stops[kept++] = stops[i];
    }
    stops[kept] = prowl_array_last(&route->stops);
    route->stops.count = kept + 1;
}

void prowl_route_measure(ProwlRoute *route) {
    route->cost = 0;
    for (int32_t i = 1; i < route->stops.count; i++) {
        route->cost += prowl_distance(route->stops.items[i - 1].at, route->stops.items[i].at);
    }
}

// The ground along a straight stretch, kept as few points as follow it within the mesh's tolerance.
typedef struct {
    const ProwlMesh *mesh;
    ProwlPath *path;
    ProwlVector from, to; // the leg being walked
    double share;         // how much of it is done
    ProwlPoint newest;    // not yet in the path
    bool has_newest;
    double least_slope, most_slope; // from the path's last point, the slopes that pass every point skipped since
    bool failed;
} Profile;

static void keep_newest(Profile *profile) {
    if (profile->has_newest && !prowl_path_append(profile->path, profile->newest)) profile->failed = true;
    profile->has_newest = false;
    profile->least_slope = -INFINITY;
    profile->most_slope = INFINITY;
}

static void follow_ground(Profile *profile, ProwlPoint point) {
    double tolerance = profile->mesh->tolerance;
    ProwlPoint anchor = prowl_array_last(&profile->path->waypoints).point;
    double run = prowl_distance(prowl_ground(anchor), prowl_ground(point));
    double rise = point.height - anchor.height;
    if (run > 0 && (rise < profile->least_slope * run || rise > profile->most_slope * run)) {
        anchor = profile->newest;
        keep_newest(profile);
        run = prowl_distance(prowl_ground(anchor), prowl_ground(point));
        rise = point.height - anchor.height;
    }
    if (run == 0 && fabs(rise) <= tolerance) return;
    profile->newest = point;
    profile->has_newest = true;
    if (run == 0) { // a step
        keep_newest(profile);
        return;
    }
    profile->least_slope = prowl_max(profile->least_slope, (rise - tolerance) / run);
    profile->most_slope = prowl_min(profile->most_slope, (rise + tolerance) / run);
}

static void follow_triangle(void *context, int32_t triangle, double share) {
    Profile *profile = (Profile *)context;
    if (share <= profile->share) return;
    ProwlVector entry = prowl_between(profile->from, profile->to, profile->share);
    ProwlVector exit = share < 1 ? prowl_between(profile->from, profile->to, share) : profile->to;
    double entry_height = prowl_mesh_height(profile->mesh, triangle, entry);
    ProwlPoint last = profile->has_newest ? profile->newest : prowl_array_last(&profile->path->waypoints).point;
    if (fabs(entry_height - last.height) > profile->mesh->tolerance) {
        follow_ground(profile, prowl_lift(entry, entry_height));
    }
    follow_ground(profile, prowl_lift(exit, prowl_mesh_height(profile->mesh, triangle, exit)));
    profile->share = share;
}

static void walk_leg(Profile *profile, ProwlStop from, ProwlStop to) {
    const ProwlMesh *mesh = profile->mesh;
    profile->from = from.at;
    profile->to = to.at;
    profile->share = 0;
    ProwlPlace end = prowl_stop_place(mesh, to);
    // A leg fails only where it grazes a wall by less than rounding.
    if (!prowl_mesh_reaches(mesh, prowl_stop_place(mesh, from), end, follow_triangle, profile))
        follow_ground(profile, end.point);
}

bool prowl_route_lay(const ProwlRoute *route, const ProwlMesh *mesh, bool turns_only, ProwlPath *path) {
    PROWL_ASSERT(route->stops.count > 0);
    const ProwlStop *stops = route->stops.items;
    Profile profile = {.mesh = mesh, .path = path, .least_slope = -INFINITY, .most_slope = INFINITY};
    prowl_path_clear(path);
    if (!prowl_path_append(path, prowl_stop_place(mesh, stops[0]).point)) return false;
    for (int32_t i = 1; i < route->stops.count && !profile.failed; i++) {
        bool by_link = stops[i - 1].link.generation != 0;
        if (by_link) prowl_array_last(&path->waypoints).link = stops[i - 1].link;
        if (!by_link && mesh->heights.count > 0 && !turns_only) {
            walk_leg(&profile, stops[i - 1], stops[i]);
            keep_newest(&profile);
        } else if (by_link || !prowl_same_place(stops[i].at, stops[i - 1].at)) {
            profile.failed = !prowl_path_append(path, prowl_stop_place(mesh, stops[i]).point);
        }
    }
    if (path->waypoints.count == 1 && !prowl_path_append(path, path->waypoints.items[0].point)) return false;
    return !profile.failed;
}
