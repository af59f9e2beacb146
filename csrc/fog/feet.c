#include "fog/feet.h"

#include "geometry/predicates.h"

// In cells. Walls often run exactly through cells' centres, so feet are sought a little to one side.
static const ProwlVector NUDGE = {0.7e-5, 1.1e-5};
#define PULL 1e-3
#define BUMP 0.02
#define SLIVER 1e-3 // ground that reaches no farther into a cell does not count
#define HALF_DIAGONAL 0.7072

enum { MOST_SLIDES = 2 };

static ProwlVector corner_of(const ProwlMesh *mesh, int32_t triangle, int side) {
    return prowl_edge_start(mesh, prowl_edge(triangle, side));
}

static bool is_inside(const ProwlMesh *mesh, int32_t triangle, ProwlVector place) {
    ProwlVector a = corner_of(mesh, triangle, 0);
    ProwlVector b = corner_of(mesh, triangle, 1);
    ProwlVector c = corner_of(mesh, triangle, 2);
    return prowl_orient(a, b, place) > 0 && prowl_orient(b, c, place) > 0 && prowl_orient(c, a, place) > 0;
}

// Moves a place a little way into its triangle, so that it lies on one side of any wall.
static ProwlPlace pull_inside(const ProwlGround *ground, ProwlPlace place) {
    const ProwlMesh *mesh = ground->mesh;
    ProwlVector spot = prowl_ground(place.point);
    ProwlVector sum = {0, 0};
    for (int side = 0; side < 3; side++) {
        // Directions of equal length lead inward at a good angle even in a sliver.
        sum = prowl_add(sum, prowl_normalize(prowl_subtract(corner_of(mesh, place.triangle, side), spot)));
    }
    double step = PULL * ground->cell_size;
    for (int attempt = 0; attempt < 4; attempt++) {
        ProwlVector pulled = prowl_add(spot, prowl_scale(prowl_normalize(sum), step));
        if (is_inside(mesh, place.triangle, pulled)) {
            return (ProwlPlace){prowl_lift(pulled, place.point.height), place.triangle};
        }
        step /= 16;
    }
    return place;
}

typedef struct {
    const ProwlGround *ground;
    ProwlVector centre;
    ProwlFoot best;
    double distance;
} FootSearch;

// Of stacked floors the fog takes the largest piece, which passes over roofs and sealed hollows, and its lowest part.
static bool is_better(const FootSearch *search, const ProwlFoot *foot, double distance) {
    const ProwlFoot *best = &search->best;
    if (!best->exists) return true;
    if (foot->is_firm != best->is_firm) return foot->is_firm;
    const ProwlGround *ground = search->ground;
    if (!ground->piece_areas || !foot->is_firm || !prowl_is_cliff(ground, foot->place.point, best->place.point)) {
        return distance < search->distance;
    }
    double area = ground->piece_areas[ground->mesh->triangles.items[foot->place.triangle].piece];
    double best_area = ground->piece_areas[ground->mesh->triangles.items[best->place.triangle].piece];
    return area != best_area ? area > best_area : foot->place.point.height < best->place.point.height;
}

static bool try_triangle(void *context, int32_t triangle) {
    FootSearch *search = context;
    const ProwlGround *ground = search->ground;
    ProwlPlace place = prowl_mesh_place_in(ground->mesh, triangle, search->centre);
    ProwlVector offset = prowl_subtract(prowl_ground(place.point), search->centre);
    double distance = prowl_length(offset);
    ProwlFoot foot = {place, true, distance <= ground->margin};
    // How far the cell reaches toward the ground.
    double reach = foot.is_firm ? 0 : ((fabs(offset.x) + fabs(offset.y)) / (2 * distance) - SLIVER) * ground->cell_size;
    if (distance <= ground->margin + reach && is_better(search, &foot, distance)) {
        search->best = foot;
        search->distance = distance;
    }
    return ground->piece_areas || distance > 0;
}

ProwlFoot prowl_foot_of(const ProwlFog *fog, int32_t x, int32_t y, int32_t hint) {
    const ProwlGround *ground = fog->ground;
    ProwlVector centre =
        prowl_add(prowl_ground(prowl_fog_to_world(fog, (ProwlFogCell){x, y})), prowl_scale(NUDGE, ground->cell_size));
    if (hint != PROWL_NONE && !ground->piece_areas && is_inside(ground->mesh, hint, centre)) {
        return (ProwlFoot){{prowl_lift(centre, ground->mesh->level), hint}, true, true};
    }
    FootSearch search = {ground, centre, {.place.triangle = PROWL_NONE}};
    double reach = ground->margin + HALF_DIAGONAL * ground->cell_size;
    prowl_mesh_visit(ground->mesh, prowl_bounds_grown((ProwlBounds){centre, centre}, reach), try_triangle, &search);
    if (search.distance > 0) search.best.place = pull_inside(ground, search.best.place);
    return search.best;
}

bool prowl_is_cliff(const ProwlGround *ground, ProwlPoint a, ProwlPoint b) {
    double apart = prowl_distance(prowl_ground(a), prowl_ground(b));
    return fabs(a.height - b.height) > prowl_max(apart, ground->cell_size / 2);
}

static bool walks_to(const ProwlMesh *mesh, ProwlPlace from, ProwlPlace to) {
    ProwlWalk walk = prowl_mesh_walk(mesh, from, prowl_ground(to.point), NULL, NULL);
    if (walk.wall != PROWL_NONE) return false;
    if (walk.end.triangle == to.triangle) return true;
    // The place may be on an edge between triangles; but not on a wall, with the walk ending on its other side.
    for (int side = 0; side < 3; side++) {
        ProwlEdge twin = prowl_twin(mesh, prowl_edge(to.triangle, side));
        if (twin != PROWL_NONE && prowl_edge_triangle(twin) == walk.end.triangle) return true;
    }
    return false;
}

// Where the mesh was shrunk, the feet of two cells in the open may lie round one of its corners; there sight may
// slide along the wall. Elsewhere it slides only past bumps too small to be meant.
static bool reaches(const ProwlGround *ground, ProwlPlace from, ProwlPlace to, bool may_slide) {
    ProwlVector start = prowl_ground(from.point);
    ProwlVector goal = prowl_ground(to.point);
    for (int slide = 0; slide < MOST_SLIDES; slide++) {
        bool hit = false;
        from = prowl_mesh_clamp_step(ground->mesh, from, goal, &hit);
        ProwlVector reached = prowl_ground(from.point);
        if (!may_slide && prowl_distance(reached, goal) > BUMP * prowl_distance(start, goal)) return false;
        if (walks_to(ground->mesh, from, to)) return true;
    }
    return false;
}

bool prowl_feet_are_joined(const ProwlGround *ground, const ProwlFoot *from, const ProwlFoot *to) {
    if (from->place.triangle == to->place.triangle || walks_to(ground->mesh, from->place, to->place)) return true;
    bool may_slide = ground->margin > 0 && from->is_firm && to->is_firm;
    return reaches(ground, from->place, to->place, may_slide) || reaches(ground, to->place, from->place, may_slide);
}

static bool blocks_sight(const ProwlObstacle *obstacle) { return obstacle->enabled && !obstacle->shape.see_through; }

void prowl_find_screens(const ProwlZone *zone, ProwlBounds bounds, ProwlScreens *screens) {
    screens->zone = zone;
    screens->count = 0;
    screens->is_all = false;
    for (int32_t i = 0; i < zone->obstacles.count && !screens->is_all; i++) {
        const ProwlObstacle *obstacle = &zone->obstacles.items[i];
        if (!prowl_bounds_overlap(obstacle->bounds, bounds) || !blocks_sight(obstacle)) continue;
        screens->is_all = screens->count == PROWL_MOST_SCREENS;
        if (!screens->is_all) screens->listed[screens->count++] = i;
    }
    if (screens->is_all) screens->count = zone->obstacles.count;
}

const ProwlObstacle *prowl_screen(const ProwlScreens *screens, int32_t number) {
    const ProwlObstacle *obstacle = &screens->zone->obstacles.items[screens->is_all ? number : screens->listed[number]];
    return blocks_sight(obstacle) ? obstacle : NULL;
}

static const ProwlShape *shape_on_way(const ProwlScreens *screens, int32_t number, ProwlPoint from, ProwlPoint to) {
    const ProwlObstacle *obstacle = prowl_screen(screens, number);
    ProwlBounds way = {prowl_ground(from), prowl_ground(from)};
    prowl_bounds_include(&way, prowl_ground(to));
    if (!obstacle || !prowl_bounds_overlap(obstacle->bounds, way)) return NULL;
    const ProwlShape *shape = &obstacle->shape;
    bool level = prowl_max(from.height, to.height) >= shape->bottom && prowl_min(from.height, to.height) <= shape->top;
    return level ? shape : NULL;
}

bool prowl_screens_cover(const ProwlScreens *screens, ProwlPoint point) {
    for (int32_t i = 0; i < screens->count; i++) {
        const ProwlShape *shape = shape_on_way(screens, i, point, point);
        if (shape && prowl_shape_contains(shape, prowl_ground(point))) return true;
    }
    return false;
}

// Segments on one line do not count, and nor does the place where the first one starts.
static bool crosses(ProwlVector from, ProwlVector to, ProwlVector a, ProwlVector b) {
    double start = prowl_orient(a, b, from);
    double end = prowl_orient(a, b, to);
    if (start == 0 || (start > 0 ? end > 0 : end < 0)) return false;
    double first = prowl_orient(from, to, a);
    double second = prowl_orient(from, to, b);
    return !(first > 0 && second > 0) && !(first < 0 && second < 0);
}

bool prowl_screens_part(const ProwlScreens *screens, ProwlPoint from, ProwlPoint to) {
    for (int32_t i = 0; i < screens->count; i++) {
        const ProwlShape *shape = shape_on_way(screens, i, from, to);
        for (int32_t point = 0, ring = 0; shape && point < shape->points.count; point++) {
            ProwlVector next = prowl_next_corner(shape, point, &ring);
            if (crosses(prowl_ground(from), prowl_ground(to), shape->points.items[point], next)) return true;
        }
    }
    return false;
}

ProwlFoot prowl_free_foot(const ProwlFog *fog, const ProwlScreens *screens, int32_t x, int32_t y, int32_t hint) {
    if (!prowl_extent_holds(&fog->terrain.extent, x, y)) return (ProwlFoot){.place.triangle = PROWL_NONE};
    ProwlFoot foot = prowl_foot_of(fog, x, y, hint);
    foot.exists = foot.exists && !prowl_screens_cover(screens, foot.place.point);
    return foot;
}
