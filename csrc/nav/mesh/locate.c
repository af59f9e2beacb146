// Finding where a point stands. Ties go by geometry, so an answer never depends on how triangles are numbered.
#include "nav/mesh/locator.h"
#include "nav/mesh/query.h"

static ProwlPlace place_at(const ProwlMesh *mesh, int32_t triangle, ProwlVector position) {
    PROWL_ASSERT(prowl_triangle_holds(mesh, triangle, position));
    return (ProwlPlace){prowl_lift(position, prowl_mesh_height(mesh, triangle, position)), triangle};
}

// The nearest point of a triangle's border, up to rounding, and the edge that it lies on.
static ProwlVector nearest_on_border(const ProwlMesh *mesh, int32_t triangle, ProwlVector position, ProwlEdge *edge) {
    ProwlVector nearest = position;
    double least = INFINITY;
    for (int side = 0; side < 3; side++) {
        ProwlVector a = prowl_corner(mesh, triangle, side), b = prowl_corner(mesh, triangle, (side + 1) % 3);
        double share = prowl_nearest_share(a, b, position);
        ProwlVector candidate = share < 1 ? prowl_between(a, b, share) : b;
        double squared = prowl_distance_squared(candidate, position);
        if (squared >= least) continue;
        least = squared;
        nearest = candidate;
        *edge = prowl_edge(triangle, side);
    }
    return nearest;
}

ProwlPlace prowl_mesh_place_in(const ProwlMesh *mesh, int32_t triangle, ProwlVector position) {
    PROWL_ASSERT(prowl_triangle_is_live(mesh, triangle));
    if (prowl_triangle_holds(mesh, triangle, position)) return place_at(mesh, triangle, position);
    ProwlEdge edge = prowl_edge(triangle, 0);
    position = nearest_on_border(mesh, triangle, position, &edge);
    if (prowl_triangle_holds(mesh, triangle, position)) return place_at(mesh, triangle, position);

    // Rounding left it outside. Nudge it in across the edge; in a sharp corner, toward the centre.
    ProwlVector a = prowl_edge_start(mesh, edge), b = prowl_edge_end(mesh, edge);
    ProwlVector inward = prowl_left_of(prowl_normalize(prowl_subtract(b, a)));
    double grain = (fabs(a.x) + fabs(a.y) + fabs(b.x) + fabs(b.y)) * 0x1p-54;
    for (int doubling = 0; doubling < 4; doubling++) {
        ProwlVector nudged = prowl_add(position, prowl_scale(inward, grain * (1 << doubling)));
        if (prowl_triangle_holds(mesh, triangle, nudged)) return place_at(mesh, triangle, nudged);
    }
    ProwlVector centre = prowl_triangle_centre(mesh, triangle);
    ProwlVector corner = prowl_distance_squared(a, position) < prowl_distance_squared(b, position) ? a : b;
    double share = 0x1p-52;
    for (int doubling = 0; doubling <= 52; doubling++) {
        ProwlVector nudged = prowl_between(position, centre, share);
        if (prowl_distance_squared(nudged, position) > prowl_distance_squared(corner, position)) break;
        if (prowl_triangle_holds(mesh, triangle, nudged)) return place_at(mesh, triangle, nudged);
        share *= 2;
    }
    return place_at(mesh, triangle, corner);
}

// Names the inside of a triangle, a seam, a wall or a vertex: whichever a position lies in. -1 outside the triangle.
static inline int64_t feature_at(const ProwlMesh *mesh, int32_t number, ProwlVector position) {
    const ProwlTriangle *triangle = &mesh->triangles.items[number];
    ProwlVector a = prowl_subtract(prowl_corner(mesh, number, 0), position),
                b = prowl_subtract(prowl_corner(mesh, number, 1), position);
    ProwlVector c = prowl_subtract(prowl_corner(mesh, number, 2), position);
    // Nearly every position is clearly inside or outside, which one branch then decides.
    double least = prowl_min(prowl_min(prowl_cross(a, b), prowl_cross(b, c)), prowl_cross(c, a));
    if (fabs(least) > 0x1p-49 * (prowl_dot(a, a) + prowl_dot(b, b) + prowl_dot(c, c)))
        return least > 0 ? prowl_edge(number, 3) : -1;
    int on = 0;
    for (int side = 0; side < 3; side++) {
        double turn =
            prowl_orient(prowl_corner(mesh, number, side), prowl_corner(mesh, number, (side + 1) % 3), position);
        if (turn < 0) return -1;
        on |= (turn == 0) << side;
    }
    if (on == 0) return prowl_edge(number, 3);
    if (on & (on - 1)) return ((int64_t)1 << 32) + (int64_t)4 * triangle->vertex[on == 3 ? 1 : on == 6 ? 2 : 0];
    ProwlEdge edge = prowl_edge(number, on >> 1), twin = triangle->twin[on >> 1];
    return twin > edge ? twin : edge;
}

bool prowl_mesh_same_place(const ProwlMesh *mesh, ProwlPlace a, ProwlPlace b) {
    ProwlVector position = prowl_ground(a.point);
    return prowl_same_place(position, prowl_ground(b.point)) &&
           (a.triangle == b.triangle ||
            feature_at(mesh, a.triangle, position) == feature_at(mesh, b.triangle, position));
}

bool prowl_mesh_recall(const ProwlMesh *mesh, ProwlPoint point, int32_t triangle, ProwlPlace *place) {
    if (!prowl_triangle_is_live(mesh, triangle)) return false;
    *place = prowl_mesh_place_in(mesh, triangle, prowl_ground(point));
    double tolerance = mesh->tolerance;
    return prowl_distance_squared(prowl_ground(place->point), prowl_ground(point)) <= tolerance * tolerance &&
           (mesh->heights.count == 0 || fabs(place->point.height - point.height) <= 2 * tolerance);
}

static bool comes_first(const ProwlMesh *mesh, ProwlPlace a, ProwlPlace b) {
    if (a.point.height != b.point.height) return a.point.height < b.point.height;
    if (a.point.x != b.point.x) return a.point.x < b.point.x;
    if (a.point.y != b.point.y) return a.point.y < b.point.y;
    ProwlVector first = prowl_triangle_centre(mesh, a.triangle), second = prowl_triangle_centre(mesh, b.triangle);
    return first.x != second.x ? first.x < second.x : first.y < second.y;
}

typedef struct {
    const ProwlMesh *mesh;
    ProwlPoint point;
    ProwlPlace *places; // nearest in height first
    int64_t features[PROWL_MAX_PLACES];
    int count;
    double limit;
} FloorSearch;

static double gap_to(const FloorSearch *search, ProwlPlace place) {
    return fabs(place.point.height - search->point.height);
}

static bool is_better(const FloorSearch *search, ProwlPlace a, ProwlPlace b) {
    double gap = gap_to(search, a), other = gap_to(search, b);
    return gap != other ? gap < other : comes_first(search->mesh, a, b);
}

static bool try_standing(void *context, int32_t triangle) {
    FloorSearch *search = (FloorSearch *)context;
    const ProwlMesh *mesh = search->mesh;
    int64_t feature = feature_at(mesh, triangle, prowl_ground(search->point));
    if (feature < 0) return true;
    ProwlPlace place = place_at(mesh, triangle, prowl_ground(search->point)), *places = search->places;
    int hole = 0;
    while (hole < search->count && search->features[hole] != feature) hole++;
    if (hole == PROWL_MAX_PLACES) hole--;
    if (hole < search->count && !is_better(search, place, places[hole])) return true;
    if (hole == search->count) search->count++;
    for (; hole > 0 && is_better(search, place, places[hole - 1]); hole--) {
        places[hole] = places[hole - 1];
        search->features[hole] = search->features[hole - 1];
    }
    places[hole] = place;
    search->features[hole] = feature;
    double gap = gap_to(search, places[0]) + mesh->tolerance;
    search->limit = gap * gap;
    return !((feature & 3) == 3 && (mesh->heights.count == 0 || gap_to(search, place) == 0));
}

// The places exactly under or over a point, on the floor that is nearest in height.
static int stand(const ProwlMesh *mesh, ProwlPoint point, ProwlPlace *places) {
    FloorSearch search;
    search.mesh = mesh;
    search.point = point;
    search.places = places;
    search.count = 0;
    search.limit = INFINITY;
    ProwlBounds bounds = {prowl_ground(point), prowl_ground(point)};
    if (mesh->heights.count == 0) {
        prowl_locator_overlap(mesh->locator, bounds, try_standing, &search);
    } else {
        prowl_locator_near(mesh->locator, bounds, point, &search.limit, try_standing, &search);
    }
    int count = search.count > 0;
    for (int i = 1; i < search.count; i++) {
        if (fabs(places[i].point.height - places[0].point.height) <= mesh->tolerance) places[count++] = places[i];
    }
    return count;
}

typedef struct {
    const ProwlMesh *mesh;
    ProwlPoint point;
    double reach, limit;
    ProwlTriangleFilter *filter;
    ProwlPlaceFilter *place_filter;
    const void *context;
    ProwlPlace best;
} NearestSearch;

static bool try_nearer(void *context, int32_t triangle) {
    NearestSearch *search = (NearestSearch *)context;
    const ProwlMesh *mesh = search->mesh;
    if (search->filter && !search->filter(search->context, &mesh->triangles.items[triangle])) return true;
    ProwlPlace place = prowl_mesh_place_in(mesh, triangle, prowl_ground(search->point));
    double squared = prowl_distance_squared(prowl_ground(place.point), prowl_ground(search->point));
    if (squared > search->reach * search->reach) return true;
    double rise = place.point.height - search->point.height;
    squared += rise * rise;
    bool is_nearer = search->best.triangle == PROWL_NONE || squared < search->limit ||
                     (squared == search->limit && comes_first(mesh, place, search->best));
    if (is_nearer && (!search->place_filter || search->place_filter(search->context, place))) {
        search->best = place;
        search->limit = squared;
    }
    return true;
}

static bool find_nearest(NearestSearch search, ProwlPlace *place) {
    const ProwlMesh *mesh = search.mesh;
    if (mesh->heights.count == 0) search.point.height = mesh->level;
    search.reach = prowl_max(search.reach, mesh->tolerance);
    search.limit = INFINITY;
    search.best.triangle = PROWL_NONE;
    ProwlVector position = prowl_ground(search.point);
    prowl_locator_near(mesh->locator, prowl_bounds_around(position, search.reach), search.point, &search.limit,
                       try_nearer, &search);
    if (search.best.triangle != PROWL_NONE) *place = search.best;
    return search.best.triangle != PROWL_NONE;
}

bool prowl_mesh_nearest(const ProwlMesh *mesh, ProwlPoint point, double reach, ProwlTriangleFilter *filter,
                        const void *context, ProwlPlace *place) {
    return find_nearest((NearestSearch){mesh, point, reach, .filter = filter, .context = context}, place);
}

bool prowl_mesh_nearest_place(const ProwlMesh *mesh, ProwlPoint point, double reach, ProwlPlaceFilter *filter,
                              const void *context, ProwlPlace *place) {
    return find_nearest((NearestSearch){mesh, point, reach, .place_filter = filter, .context = context}, place);
}

// A point just off the edge of its own floor must not drop to one far below.
static bool finds_own_floor(const ProwlMesh *mesh, ProwlPoint point, double gap, double reach, ProwlPlace *place) {
    return gap > 2 * reach && prowl_mesh_nearest(mesh, point, reach, NULL, NULL, place) &&
           gap > 2 * (fabs(place->point.height - point.height) + reach);
}

int prowl_mesh_locate(const ProwlMesh *mesh, ProwlPoint point, double reach, ProwlPlace places[PROWL_MAX_PLACES]) {
    int count = stand(mesh, point, places);
    ProwlPlace beside;
    if (count > 0) {
        double gap = mesh->heights.count > 0 ? fabs(places[0].point.height - point.height) : 0;
        if (!finds_own_floor(mesh, point, gap, mesh->tolerance, &beside) &&
            !(reach > mesh->tolerance && finds_own_floor(mesh, point, gap, reach, &beside))) {
            return count;
        }
    } else if (!prowl_mesh_nearest(mesh, point, reach, NULL, NULL, &beside)) {
        return 0;
    }
    return stand(mesh, beside.point, places);
}

void prowl_mesh_visit(const ProwlMesh *mesh, ProwlBounds bounds, ProwlTriangleVisitor *visit, void *context) {
    prowl_locator_overlap(mesh->locator, bounds, visit, context);
}
