// Short trips on a view that is still being cut. The ground round one is cut for it, and charged in full even if some
// of it has been cut before, so that what the crowd does never depends on that.
#include "crowd/plan.h"

#include "nav/path/searcher.h"

// The most triangles that are cut for one trip.
enum { LARGEST_CUT = 192 };

typedef struct {
    const ProwlMesh *mesh;
    ProwlBounds bounds;
    int32_t count;
} TriangleCount;

static bool count_triangle(void *context, int32_t triangle) {
    TriangleCount *within = (TriangleCount *)context;
    ProwlVector first = prowl_edge_start(within->mesh, prowl_edge(triangle, 0));
    ProwlBounds bounds = {first, first};
    for (int side = 1; side < 3; side++)
        prowl_bounds_include(&bounds, prowl_edge_start(within->mesh, prowl_edge(triangle, side)));
    within->count += prowl_bounds_overlap(bounds, within->bounds);
    return within->count <= LARGEST_CUT;
}

ProwlStatus prowl_plan_cut(ProwlPlanning *planning, const ProwlAgent *agent, ProwlVector middle, double length) {
    ProwlCrowd *crowd = planning->crowd;
    planning->reach = 1.6 * length + 12 * agent->radius;
    double half = 0.5 * planning->reach + 10 * crowd->profiles.items[agent->profile].body.clearance +
                  2 * prowl_plan_snap(crowd, agent);
    TriangleCount within = {&crowd->zone->base, prowl_bounds_grown((ProwlBounds){middle, middle}, half), 0};
    prowl_mesh_visit(within.mesh, within.bounds, count_triangle, &within);
    planning->budget -= within.count > LARGEST_CUT ? 4 * PROWL_WALK_COST : within.count * PROWL_WORK_A_CUT_TRIANGLE;
    planning->put_off += within.count > LARGEST_CUT;
    if (within.count > LARGEST_CUT) return PROWL_UNREACHABLE;
    if (!prowl_profile_cut(crowd, agent->profile, middle, half) || !prowl_crowd_follow_zone(crowd))
        return PROWL_OUT_OF_MEMORY;
    return agent->place.triangle == PROWL_NONE ? PROWL_UNREACHABLE : PROWL_OK;
}
