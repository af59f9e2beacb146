// Stepping bodies over a zone, with a short way for the steps that are nowhere near a vertex.
#include "nav/mesh/view.h"

enum { MOST_QUICK_HOPS = 8 };

// Where a step starts, for a body whose last polygon is no help. One that an obstacle has landed on is moved out.
static int find_starts(const ProwlZone *zone, const ProwlView *view, ProwlPoint from, ProwlPlace *places) {
    int count = prowl_zone_locate(zone, view, from, prowl_zone_default_snap(zone), places);
    if (count > 0 || prowl_mesh_locate(&zone->base, from, 0, places) == 0) return count;
    const ProwlView *point_view = view->map && view->map->parent ? view->map->parent : view;
    if (prowl_zone_locate(zone, point_view, from, INFINITY, places) == 0) return 0;
    return prowl_zone_locate(zone, view, places[0].point, 0, places);
}

// Positive if a place is left of the line from `a` to `b` by more than about `margin`, which is far above rounding.
static inline double excess(ProwlVector a, ProwlVector b, ProwlVector place, double margin) {
    ProwlVector along = prowl_subtract(b, a);
    return prowl_cross(along, prowl_subtract(place, a)) - margin * (fabs(along.x) + fabs(along.y));
}

// 1 on the left, -1 on the right, and 0 too near to tell.
static inline int side_of(ProwlVector a, ProwlVector b, ProwlVector place, double margin) {
    return (excess(a, b, place, margin) > 0) - (excess(a, b, place, -margin) < 0);
}

static inline bool is_well_inside(ProwlVector a, ProwlVector b, ProwlVector c, ProwlVector place, double margin) {
    return prowl_min(prowl_min(excess(a, b, place, margin), excess(b, c, place, margin)), excess(c, a, place, margin)) >
           0;
}

// Follows a step from inside its last polygon over a few edges, and along one wall if `may_slide`. Gives false, and
// changes nothing, wherever exact tests or more walls are needed.
static bool step_quickly(const ProwlMesh *mesh, ProwlStep *step, ProwlVector to, bool may_slide) {
    int32_t triangle = step->polygon;
    if (!prowl_triangle_is_live(mesh, triangle)) return false;
    double margin = mesh->tolerance / 4;
    ProwlVector from = prowl_ground(step->point), a = prowl_corner(mesh, triangle, 0);
    ProwlVector b = prowl_corner(mesh, triangle, 1), c = prowl_corner(mesh, triangle, 2);
    bool has_heights = mesh->heights.count > 0, hit = false;
    if (!is_well_inside(a, b, c, from, margin) ||
        (has_heights && fabs(prowl_mesh_height(mesh, triangle, from) - step->point.height) > 2 * mesh->tolerance)) {
        return false;
    }
    for (int hops = 0; !is_well_inside(a, b, c, to, margin); hops++) {
        // The line leaves by the edge that runs from its right to its left.
        int sides[] = {side_of(from, to, a, margin), side_of(from, to, b, margin), side_of(from, to, c, margin)};
        int side = sides[0] < sides[1] ? 0 : sides[1] < sides[2] ? 1 : 2;
        ProwlEdge exit = prowl_edge(triangle, side), twin = prowl_twin(mesh, exit);
        ProwlVector start = prowl_edge_start(mesh, exit), end = prowl_edge_end(mesh, exit);
        if (hit || hops == MOST_QUICK_HOPS || sides[0] * sides[1] * sides[2] == 0 ||
            side_of(start, end, to, margin) >= 0)
            return false;
        if (twin != PROWL_NONE) {
            triangle = prowl_edge_triangle(twin);
            a = prowl_corner(mesh, triangle, 0);
            b = prowl_corner(mesh, triangle, 1);
            c = prowl_corner(mesh, triangle, 2);
            continue;
        }
        ProwlVector along = prowl_subtract(end, start);
        double length = prowl_length(along), run = prowl_dot(prowl_subtract(to, start), along) / length;
        if (!may_slide || !(run > 2 * mesh->tolerance && run < length - 2 * mesh->tolerance)) return false;
        to = prowl_add(prowl_between(start, end, run / length),
                       prowl_scale(prowl_left_of(along), mesh->tolerance / length));
        hit = true;
    }
    *step =
        (ProwlStep){prowl_lift(to, has_heights ? prowl_mesh_height(mesh, triangle, to) : mesh->level), triangle, hit};
    return true;
}

static void take_step(const ProwlZone *zone, const ProwlView *view, ProwlStep *step, ProwlVector to) {
    ProwlPlace places[PROWL_MAX_PLACES];
    int count = prowl_mesh_recall(&view->mesh, step->point, step->polygon, places)
                    ? 1
                    : find_starts(zone, view, step->point, places);
    step->polygon = PROWL_NONE;
    step->hit = false;
    for (int i = 0; i < count; i++) {
        bool hit = false;
        ProwlPlace end = prowl_mesh_clamp_step(&view->mesh, places[i], to, &hit);
        bool is_best = i == 0 || prowl_distance_squared(prowl_ground(end.point), to) <
                                     prowl_distance_squared(prowl_ground(step->point), to);
        if (is_best) *step = (ProwlStep){end.point, end.triangle, hit};
    }
}

// Cuts as much of a partial view as a step can reach, whatever it slides along or is moved clear of.
static bool cut_around(ProwlZone *zone, ProwlView *view, ProwlPoint from, ProwlVector to) {
    ProwlVector start = prowl_ground(from);
    double reach = 2 * prowl_distance(start, to) + 5 * view->body.clearance + prowl_zone_default_snap(zone);
    ProwlPlace places[PROWL_MAX_PLACES];
    if (prowl_zone_locate(zone, view->map->parent, from, 0, places) == 0) {
        if (prowl_zone_locate(zone, view->map->parent, from, INFINITY, places) == 0) return true;
        reach += 3 * prowl_distance(start, prowl_ground(places[0].point));
    }
    int64_t budget = INT64_MAX;
    return prowl_view_extend(zone, view, prowl_bounds_around(start, reach), &budget);
}

static void take_steps(const ProwlZone *zone, const ProwlView *view, ProwlStep *steps, const ProwlVector *targets,
                       int32_t count) {
    for (int32_t i = 0; i < count; i++) {
        if (!step_quickly(&view->mesh, &steps[i], targets[i], true)) take_step(zone, view, &steps[i], targets[i]);
        PROWL_ASSERT(steps[i].polygon == PROWL_NONE ||
                     prowl_place_is_valid(&view->mesh, (ProwlPlace){steps[i].point, steps[i].polygon}));
    }
}

static bool is_plain(const ProwlZone *zone, double clearance) { return !(clearance > 0) && zone->door_count == 0; }

ProwlStatus prowl_zone_clamp_steps(ProwlZone *zone, ProwlStep *steps, const ProwlVector *targets, int32_t count,
                                   double clearance) {
    ProwlView *view = &zone->plain;
    if (!is_plain(zone, clearance)) {
        ProwlBody body = prowl_stepping_body(clearance);
        view = prowl_zone_partial_view(zone, &body);
        if (!view) return PROWL_OUT_OF_MEMORY;
    }
    // A partial view has false walls, so it is cut round every step that meets one, before any body moves.
    for (int32_t i = 0; i < count && view->is_partial; i++) {
        ProwlStep trial = steps[i];
        if (!step_quickly(&view->mesh, &trial, targets[i], false) && !cut_around(zone, view, trial.point, targets[i]))
            return PROWL_OUT_OF_MEMORY;
    }
    take_steps(zone, view, steps, targets, count);
    return PROWL_OK;
}

ProwlStatus prowl_query_clamp_steps(const ProwlQuery *query, ProwlStep *steps, const ProwlVector *targets,
                                    int32_t count, double clearance) {
    ProwlBody body = prowl_stepping_body(clearance);
    const ProwlView *view = prowl_zone_find_view(query->zone, &body);
    if (view) take_steps(query->zone, view, steps, targets, count);
    return view ? PROWL_OK : PROWL_BAD_ARGUMENT;
}
