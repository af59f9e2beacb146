// The occluders that stand in for a level: a 2D zone's walls, or a bare navmesh's ground and borders.
// A wall belongs to the region that holds its middle, and a triangle of ground to the one that holds its centre.
#include "nav/mesh/ground.h"
#include "sense/ray.h"

// The share of the inset by which a border is moved out. The rest keeps a wall without thickness from turning inside
// out.
#define OUTSET 0.9
// Ground beyond a border that lies more steeply above or below it than this makes it a cliff.
#define CLIFF_SLOPE 0.7

typedef struct {
    const ProwlScene *scene;
    const ProwlMesh *mesh;
    ProwlBounds region;
    ProwlOccluderSet *set; // NULL while counting
    int32_t count, enough;
    bool failed; // memory ran out
    bool has_stray_walls;
} BorderMaker;

// Counts a place that is in the region, and says whether to make its occluders.
static bool takes(BorderMaker *maker, ProwlVector place) {
    ProwlBounds region = maker->region;
    if (place.x < region.min.x || place.y < region.min.y || place.x >= region.max.x || place.y >= region.max.y) {
        return false;
    }
    maker->count++;
    return maker->set != NULL;
}

// Three corners, or four for a fan of two triangles.
static void add_polygon(BorderMaker *maker, const ProwlPoint *corners, int count) {
    ProwlOccluderSet *set = maker->set;
    int32_t first = set->points.count;
    for (int i = 0; i < count && !maker->failed; i++) {
        maker->failed =
            !prowl_array_push(&set->points, corners[i]) ||
            (i >= 2 && !prowl_array_push(&set->triangles, (ProwlOccluder){{first, first + i - 1, first + i}}));
    }
}

static ProwlVector outward(const ProwlMesh *mesh, ProwlEdge wall) {
    return prowl_left_of(prowl_normalize(prowl_subtract(prowl_edge_start(mesh, wall), prowl_edge_end(mesh, wall))));
}

static ProwlEdge wall_after(const ProwlMesh *mesh, ProwlEdge wall) {
    return prowl_wall_from(mesh, prowl_edge_vertex(mesh, prowl_next_edge(wall)));
}

// Where the real wall behind a border starts.
static ProwlVector real_start(const BorderMaker *maker, ProwlEdge wall) {
    ProwlVector start = prowl_edge_start(maker->mesh, wall);
    if (maker->scene->zone->sight || maker->scene->zone->inset == 0) return start;
    ProwlVector before = outward(maker->mesh, prowl_wall_before(maker->mesh, wall)), after = outward(maker->mesh, wall);
    double mitre = OUTSET * maker->scene->zone->inset / prowl_max(1 + prowl_dot(before, after), 0.75);
    return prowl_add(start, prowl_scale(prowl_add(before, after), mitre));
}

bool prowl_clip_to_triangle(const ProwlMesh *mesh, int32_t triangle, ProwlVector from, ProwlVector to, double *enters,
                            double *leaves) {
    for (int side = 0; side < 3; side++) {
        ProwlVector a = prowl_corner(mesh, triangle, side), b = prowl_corner(mesh, triangle, (side + 1) % 3);
        double at_from = prowl_orient(a, b, from), at_to = prowl_orient(a, b, to);
        if (at_from < 0 && at_to < 0) return false;
        if (at_from < 0) *enters = prowl_max(*enters, at_from / (at_from - at_to));
        if (at_to < 0) *leaves = prowl_min(*leaves, at_from / (at_from - at_to));
    }
    return *enters < *leaves;
}

typedef struct {
    const ProwlMesh *mesh;
    ProwlVector from, to;
    double shares; // of the segment, summed over the triangles under it
} Coverage;

static bool add_coverage(void *context, int32_t triangle) {
    Coverage *coverage = (Coverage *)context;
    double enters = 0, leaves = 1;
    if (prowl_clip_to_triangle(coverage->mesh, triangle, coverage->from, coverage->to, &enters, &leaves))
        coverage->shares += leaves - enters;
    return true;
}

// Where faces overlap, there is ground twice over just inside a wall.
static bool stands_on_other_ground(const BorderMaker *maker, ProwlEdge wall) {
    const ProwlMesh *mesh = maker->mesh;
    ProwlVector inward = prowl_scale(outward(mesh, wall), -maker->scene->tolerance);
    Coverage coverage = {mesh, prowl_add(prowl_edge_start(mesh, wall), inward),
                         prowl_add(prowl_edge_end(mesh, wall), inward), 0};
    prowl_locator_along(mesh->locator, coverage.from, coverage.to, mesh->tolerance, -INFINITY, INFINITY, add_coverage,
                        &coverage);
    return coverage.shares > 1 + 1e-6;
}

// What lies over a border of a 3D mesh, and beyond it.
typedef struct {
    const ProwlMesh *mesh;
    ProwlEdge wall;
    ProwlPoint start, end, middle;
    ProwlVector outward;
    double reach;
    double ceiling;           // the lowest ground overhead
    double gap, rise, across; // to the nearest border that faces it: in space, upward, and seen from above
} Surroundings;

static bool find_ceiling(void *context, int32_t triangle) {
    Surroundings *around = (Surroundings *)context;
    const ProwlMesh *mesh = around->mesh;
    ProwlVector inward = prowl_scale(around->outward, -4 * mesh->tolerance);
    ProwlVector from = prowl_add(prowl_ground(around->start), inward),
                to = prowl_add(prowl_ground(around->end), inward);
    double enters = 0.01, leaves = 0.99;
    if (triangle == prowl_edge_triangle(around->wall) ||
        !prowl_clip_to_triangle(mesh, triangle, from, to, &enters, &leaves))
        return true;
    ProwlPoint below = prowl_point_between(around->start, around->end, (enters + leaves) / 2);
    double height = prowl_mesh_height(mesh, triangle, prowl_between(from, to, (enters + leaves) / 2));
    if (height > below.height + around->reach / 8) around->ceiling = prowl_min(around->ceiling, height);
    return true;
}

static bool find_facing_border(void *context, int32_t triangle) {
    Surroundings *around = (Surroundings *)context;
    for (ProwlEdge edge = prowl_edge(triangle, 0); edge < prowl_edge(triangle, 3); edge++) {
        if (prowl_twin(around->mesh, edge) != PROWL_NONE) continue;
        ProwlPoint a = prowl_point_subtract(prowl_edge_point(around->mesh, edge), around->middle);
        ProwlPoint b = prowl_point_subtract(prowl_edge_point(around->mesh, prowl_next_edge(edge)), around->middle);
        double left_a = prowl_cross(around->outward, prowl_ground(a)),
               left_b = prowl_cross(around->outward, prowl_ground(b));
        if (left_a < 0 || left_b >= 0) continue;
        ProwlPoint met = prowl_point_between(a, b, left_a / (left_a - left_b));
        double across = prowl_dot(around->outward, prowl_ground(met)), gap = prowl_point_length(met);
        if (across < -around->mesh->tolerance || across > around->reach) continue;
        if (gap > around->gap || (gap == around->gap && met.height < around->rise)) continue;
        around->gap = gap;
        around->rise = met.height;
        around->across = across;
    }
    return true;
}

// A wall rises to the ground overhead, or without end where there is none. At the foot of a cliff it rises only as far
// as the cliff does, and at the top there is none.
static void add_upright_wall(BorderMaker *maker, ProwlEdge wall, ProwlVector start, ProwlVector end) {
    const ProwlMesh *mesh = maker->mesh;
    Surroundings around = {mesh, wall, prowl_edge_point(mesh, wall), prowl_edge_point(mesh, prowl_next_edge(wall))};
    around.middle = prowl_point_between(around.start, around.end, 0.5);
    around.outward = outward(mesh, wall);
    around.reach = prowl_border_reach(maker->scene);
    around.ceiling = around.gap = INFINITY;
    ProwlVector middle = prowl_ground(around.middle);
    double margin = 8 * mesh->tolerance, highest = prowl_max(around.start.height, around.end.height);
    prowl_locator_along(mesh->locator, prowl_ground(around.start), prowl_ground(around.end), margin,
                        prowl_min(around.start.height, around.end.height), INFINITY, find_ceiling, &around);
    prowl_locator_along(mesh->locator, middle, prowl_add(middle, prowl_scale(around.outward, around.reach)), margin,
                        -INFINITY, INFINITY, find_facing_border, &around);
    ProwlPoint left = prowl_lift(start, around.start.height), right = prowl_lift(end, around.end.height);
    ProwlPoint skirt[] = {around.end, around.start, left, right};
    if (maker->scene->zone->inset > 0) add_polygon(maker, skirt, 4);
    double top = around.ceiling < INFINITY ? around.ceiling : highest + 1024 * around.reach;
    if (around.ceiling == INFINITY && around.gap < INFINITY &&
        fabs(around.rise) > CLIFF_SLOPE * prowl_max(around.across, 0)) {
        if (around.rise < 0) return;
        top = around.middle.height + around.rise;
    }
    ProwlPoint face[] = {right, left, prowl_lift(start, prowl_max(top, left.height)),
                         prowl_lift(end, prowl_max(top, right.height))};
    add_polygon(maker, face, 4);
}

static bool add_triangle(void *context, const ProwlPoint corners[3]) {
    add_polygon((BorderMaker *)context, corners, 3);
    return true;
}

// Added ground has walls where its outline runs through a solid of the level, less what other added ground clears.
// The order of the ends must wind the wall so that its solid lies outward.
static void add_tunnel_wall(BorderMaker *maker, ProwlPoint a, ProwlPoint b, ProwlVector outward) {
    const ProwlScene *scene = maker->scene;
    ProwlOverlapQuery query = {
        scene, {-INFINITY, -INFINITY, -INFINITY}, {INFINITY, INFINITY, INFINITY}, add_triangle, NULL, maker};
    double height = prowl_cleared_height(scene);
    ProwlPoint beyond = prowl_lift(prowl_scale(outward, scene->body_radius / 64), height / 2);
    for (double share = 0; share < 1;) {
        bool is_solid;
        ProwlPoint first = prowl_point_between(a, b, share);
        share = prowl_next_stretch(scene, prowl_point_add(a, beyond), prowl_point_add(b, beyond), share, &is_solid);
        ProwlPoint last = prowl_point_between(a, b, share), top = prowl_point_raised(last, height);
        ProwlPoint faces[2][3] = {{first, last, top}, {first, top, prowl_point_raised(first, height)}};
        for (int i = 0; i < 2 && is_solid; i++) prowl_visit_uncleared(&query, faces[i]);
    }
}

static bool take_tunnel(void *context, int32_t number) {
    BorderMaker *maker = (BorderMaker *)context;
    const ProwlEdit *edit = maker->scene->zone->ground->edits.items[number].edit;
    const ProwlShape *shape = &edit->shape;
    if (edit->type != PROWL_EDIT_SHAPE) return true;
    for (int32_t ring = 0, start = 0; ring < shape->ring_ends.count; start = shape->ring_ends.items[ring++]) {
        int winding = prowl_ring_winding(shape, ring);
        bool turns = (winding > 0) == (maker->scene->zone->frame == PROWL_FRAME_Z_UP);
        for (int32_t i = start, last = shape->ring_ends.items[ring] - 1; i < shape->ring_ends.items[ring]; last = i++) {
            ProwlVector a = shape->points.items[last], b = shape->points.items[i];
            if (!takes(maker, prowl_between(a, b, 0.5))) continue;
            ProwlPoint ends[] = {prowl_lift(a, prowl_edit_height(edit, a)), prowl_lift(b, prowl_edit_height(edit, b))};
            ProwlVector left = prowl_left_of(prowl_normalize(prowl_subtract(b, a)));
            add_tunnel_wall(maker, ends[turns], ends[!turns], prowl_scale(left, -winding));
        }
    }
    return !maker->failed && (maker->set || maker->count < maker->enough);
}

// What has become ground in the triangle's place; NULL in a zone whose ground has never changed.
static const ProwlEdit *edit_of(const ProwlZone *zone, int32_t triangle) {
    if (!zone->ground) return NULL;
    const ProwlLayer *layer = zone->sight ? &zone->ground->sight : &zone->ground->base;
    return layer->parts.items[layer->map.origins.items[triangle].source].edit;
}

static bool take_triangle(void *context, int32_t triangle) {
    BorderMaker *maker = (BorderMaker *)context;
    const ProwlMesh *mesh = maker->mesh;
    bool is_flat = maker->scene->is_flat;
    // Ground that came with a level needs nothing to stand in, and what was added to a level needs only its floor.
    const ProwlEdit *edit = maker->set && !is_flat ? edit_of(maker->scene->zone, triangle) : NULL;
    bool has_level =
        edit && edit->type == PROWL_EDIT_PIECE ? edit->level->occluders.placements.count > 0 : maker->scene->has_level;
    bool has_floor = has_level && !(edit && edit->type == PROWL_EDIT_SHAPE);
    ProwlPoint corners[3];
    for (int side = 0; side < 3; side++) {
        ProwlEdge edge = prowl_edge(triangle, side);
        corners[side] = prowl_edge_point(mesh, edge);
        if (prowl_twin(mesh, edge) != PROWL_NONE) continue;
        if (!takes(maker, prowl_between(prowl_ground(corners[side]), prowl_edge_end(mesh, edge), 0.5)) || has_floor)
            continue;
        maker->has_stray_walls = maker->has_stray_walls || stands_on_other_ground(maker, edge);
        ProwlEdge next = wall_after(mesh, edge);
        ProwlVector start = real_start(maker, edge), end = real_start(maker, next);
        if (is_flat) {
            ProwlVector onward = real_start(maker, wall_after(mesh, next));
            ProwlPoint wall[] = {prowl_lift(start, 0), prowl_lift(end, 0), prowl_lift(onward, 0)};
            add_polygon(maker, wall, 3);
        } else if (has_level) {
            ProwlPoint far = prowl_edge_point(mesh, prowl_next_edge(edge));
            ProwlPoint skirt[] = {far, corners[side], prowl_lift(start, corners[side].height),
                                  prowl_lift(end, far.height)};
            add_polygon(maker, skirt, maker->scene->zone->inset > 0 ? 4 : 0);
        } else {
            add_upright_wall(maker, edge, start, end);
        }
    }
    if (!is_flat && takes(maker, prowl_triangle_centre(mesh, triangle)) && !has_floor) add_polygon(maker, corners, 3);
    return !maker->failed && (maker->set || maker->count < maker->enough);
}

static void take_region(BorderMaker *maker) {
    prowl_mesh_visit(maker->mesh, maker->region, take_triangle, maker);
    if (!maker->scene->has_clearings) return;
    prowl_locator_overlap(&maker->scene->zone->ground->index, maker->region, take_tunnel, maker);
}

int32_t prowl_count_borders(const ProwlScene *scene, ProwlBounds region, int32_t enough) {
    BorderMaker maker = {scene, prowl_open_ground(scene->zone), region, NULL, 0, enough};
    take_region(&maker);
    return maker.count;
}

bool prowl_add_borders(ProwlScene *scene, ProwlBounds region, ProwlOccluderSet *set) {
    BorderMaker maker = {scene, prowl_open_ground(scene->zone), region, set};
    maker.has_stray_walls = !prowl_can_walk_sight(scene);
    take_region(&maker);
    scene->has_stray_walls = maker.has_stray_walls;
    return !maker.failed;
}
