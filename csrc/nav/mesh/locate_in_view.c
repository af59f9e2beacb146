// Where a point stands in a view, though the ground under it may have been cut out.
#include "nav/mesh/view.h"

// How far a point is moved to get it clear, in clearances: enough for a corner of 30 degrees.
static const double CLEARING_REACH = 4;

typedef struct {
    const ProwlMesh *mesh;
    const ProwlPlace *starts;
    int count;
} Approach;

static bool is_straight_ahead(const void *context, ProwlPlace place) {
    const Approach *approach = (const Approach *)context;
    double tolerance = approach->mesh->tolerance;
    for (int i = 0; i < approach->count; i++) {
        ProwlPoint end =
            prowl_mesh_walk(approach->mesh, approach->starts[i], prowl_ground(place.point), NULL, NULL).end.point;
        if (prowl_distance(prowl_ground(end), prowl_ground(place.point)) <= tolerance / 16 &&
            fabs(end.height - place.point.height) <= 4 * tolerance) {
            return true;
        }
    }
    return false;
}

int prowl_zone_locate(const ProwlZone *zone, const ProwlView *view, ProwlPoint point, double snap,
                      ProwlPlace places[PROWL_MAX_PLACES]) {
    const ProwlMesh *mesh = &view->mesh;
    if (!PROWL_WITH_NAV || !view->map) return prowl_mesh_locate(mesh, point, snap, places);
    int count = prowl_mesh_locate(mesh, point, 0, places);
    if (count > 0 && (mesh->heights.count == 0 || fabs(places[0].point.height - point.height) <= mesh->tolerance)) {
        return count;
    }
    ProwlPlace starts[PROWL_MAX_PLACES];
    const ProwlView *parent = view->map->parent;
    Approach approach = {view->map->source, starts,
                         parent ? prowl_zone_locate(zone, parent, point, snap, starts)
                                : prowl_mesh_locate(&zone->base, point, snap, starts)};
    if (approach.count == 0) return 0;
    double left = snap - prowl_distance(prowl_ground(point), prowl_ground(starts[0].point));
    double reach = parent ? CLEARING_REACH * view->body.clearance + prowl_max(left, 0) : left;
    ProwlPlace clear;
    if (!prowl_mesh_nearest_place(mesh, starts[0].point, reach, is_straight_ahead, &approach, &clear)) return 0;
    return prowl_mesh_locate(mesh, clear.point, 0, places);
}
