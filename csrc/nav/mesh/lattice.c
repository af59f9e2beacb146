#include "nav/mesh/lattice.h"

#include "base/invariant.h"
#include "base/random.h"

enum { MOST_POINTS_A_CELL = 6, MOST_NEARBY_TRIANGLES = 48, FEWEST_BUCKETS = 256 };
enum { WORK_AN_EXPANSION = 3, TRIANGLES_A_UNIT = 3 };

// In spacings: far enough to take in the cells round a point.
#define NEARBY 2.0

static const int OFFSETS[PROWL_LATTICE_NEIGHBOURS][2] = {{1, 0}, {0, 1},  {-1, 0},  {0, -1},
                                                         {1, 1}, {-1, 1}, {-1, -1}, {1, -1}};

// The triangles that are joined to a point's own without going far from it.
typedef struct {
    int32_t triangles[MOST_NEARBY_TRIANGLES];
    ProwlVector corners[MOST_NEARBY_TRIANGLES][3];
    ProwlBounds bounds[MOST_NEARBY_TRIANGLES];
    int count;
} NearbyTriangles;

static int32_t *bucket_of(const ProwlLattice *lattice, int32_t column, int32_t row) {
    uint64_t hash = prowl_mix((uint64_t)(uint32_t)column << 32 | (uint32_t)row);
    return &lattice->buckets.items[hash & (uint64_t)(lattice->buckets.count - 1)];
}

// The first point of a cell in a bucket's chain, from `point` on.
static int32_t in_cell(const ProwlLattice *lattice, int32_t point, int32_t column, int32_t row) {
    const ProwlLatticePoint *points = lattice->points.items;
    while (point != PROWL_NONE && (points[point].column != column || points[point].row != row)) {
        point = points[point].next_in_bucket;
    }
    return point;
}

static void chain(const ProwlLattice *lattice, int32_t number) {
    ProwlLatticePoint *point = &lattice->points.items[number];
    int32_t *bucket = bucket_of(lattice, point->column, point->row);
    point->next_in_bucket = *bucket;
    *bucket = number;
}

static bool add_point(ProwlLattice *lattice, ProwlPlace place, int32_t column, int32_t row, bool is_centred) {
    int32_t count = lattice->points.count;
    if (2 * (int64_t)count >= lattice->buckets.count) {
        if (!prowl_array_resize(&lattice->buckets, count > 0 ? 4 * (int64_t)count : (int64_t)FEWEST_BUCKETS))
            return false;
        for (int32_t i = 0; i < lattice->buckets.count; i++) lattice->buckets.items[i] = PROWL_NONE;
        for (int32_t i = 0; i < count; i++) chain(lattice, i);
    }
    ProwlLatticePoint point = {place, column, row, INFINITY, PROWL_NONE, PROWL_NONE, is_centred, false};
    if (!prowl_array_push(&lattice->points, point)) return false;
    chain(lattice, count);
    return true;
}

bool prowl_lattice_start(ProwlLattice *lattice, const ProwlMesh *mesh, ProwlPlace start, double spacing,
                         ProwlVector axis, int32_t radius) {
    PROWL_ASSERT(spacing > 0 && prowl_place_is_valid(mesh, start));
    PROWL_ASSERT(prowl_triangle_is_live(mesh, start.triangle) && radius >= 0);
    *lattice = (ProwlLattice){mesh, prowl_ground(start.point), axis, spacing, radius};
    return add_point(lattice, start, 0, 0, true) && prowl_lattice_offer(lattice, 0, PROWL_NONE, 0);
}

void prowl_lattice_end(ProwlLattice *lattice) {
    prowl_array_free(&lattice->points);
    prowl_array_free(&lattice->buckets);
    prowl_array_free(&lattice->open);
}

int32_t prowl_lattice_settle(ProwlLattice *lattice) {
    while (lattice->open.count > 0) {
        int32_t point = prowl_heap_pop(&lattice->open).item;
        if (lattice->points.items[point].is_settled) continue;
        lattice->points.items[point].is_settled = true;
        return point;
    }
    return PROWL_NONE;
}

bool prowl_lattice_offer(ProwlLattice *lattice, int32_t number, int32_t parent, double cost) {
    PROWL_ASSERT(number >= 0 && number < lattice->points.count && parent < lattice->points.count);
    PROWL_ASSERT(number >= 0 && number < lattice->points.count);
    ProwlLatticePoint *point = &lattice->points.items[number];
    if (point->is_settled || cost >= point->cost) return true;
    point->cost = cost;
    point->parent = parent;
    return prowl_heap_push(&lattice->open, cost, number);
}

static void gather_nearby(const ProwlLattice *lattice, ProwlPlace from, NearbyTriangles *nearby) {
    enum { BUCKETS = 256 };
    const ProwlMesh *mesh = lattice->mesh;
    double reach = NEARBY * lattice->spacing;
    uint8_t latest[BUCKETS] = {0}; // one more than the last position of a triangle, by the low bits of its number
    nearby->triangles[nearby->count++] = from.triangle;
    latest[from.triangle % BUCKETS] = 1;
    for (int next = 0; next < nearby->count; next++) {
        for (int side = 0; side < 3; side++) {
            ProwlEdge edge = prowl_edge(nearby->triangles[next], side);
            ProwlVector corner = prowl_edge_start(mesh, edge);
            nearby->corners[next][side] = corner;
            ProwlEdge twin = prowl_twin(mesh, edge);
            if (twin == PROWL_NONE || nearby->count == MOST_NEARBY_TRIANGLES) continue;
            int known = latest[prowl_edge_triangle(twin) % BUCKETS] - 1;
            while (known >= 0 && nearby->triangles[known] != prowl_edge_triangle(twin)) known--;
            if (known < 0 && prowl_segment_gap_squared(corner, prowl_edge_end(mesh, edge), prowl_ground(from.point)) <=
                                 reach * reach) {
                nearby->triangles[nearby->count++] = prowl_edge_triangle(twin);
                latest[prowl_edge_triangle(twin) % BUCKETS] = (uint8_t)nearby->count;
            }
        }
        nearby->bounds[next] = prowl_corner_bounds(nearby->corners[next]);
    }
}

// The squared distance from a position to a triangle; or `least`, as soon as it is plainly no less than that.
static double squared_gap_to(const ProwlVector corners[3], ProwlVector position, double least) {
    double nearest = INFINITY;
    for (int side = 0; side < 3; side++) {
        ProwlVector a = corners[side];
        ProwlVector b = corners[side == 2 ? 0 : side + 1];
        double left = prowl_cross(prowl_subtract(b, a), prowl_subtract(position, a));
        if (left >= 0) continue;
        if (left * left >= least * prowl_distance_squared(a, b)) return least;
        nearest = prowl_min(nearest, prowl_segment_gap_squared(a, b, position));
    }
    return nearest < INFINITY ? nearest : 0;
}

// Where a wall is in the way, the nearby ground that is nearest to the centre will do, if it is in the cell. That is
// how the lattice gets round corners, and through doors that are narrower than its spacing.
static bool reach_cell(const ProwlLattice *lattice, ProwlPlace from, ProwlVector centre, NearbyTriangles *nearby,
                       ProwlPlace *place) {
    ProwlWalk walk = prowl_mesh_walk(lattice->mesh, from, centre, NULL, NULL);
    *place = walk.end;
    if (walk.wall == PROWL_NONE) return true;
    if (nearby->count == 0) gather_nearby(lattice, from, nearby);
    double least = 0.5 * lattice->spacing * lattice->spacing;
    int32_t nearest = PROWL_NONE;
    for (int i = 0; i < nearby->count; i++) {
        ProwlBounds box = nearby->bounds[i];
        double across = prowl_max(box.min.x - centre.x, centre.x - box.max.x);
        double gap = prowl_max(prowl_max(prowl_max(box.min.y - centre.y, centre.y - box.max.y), across), 0);
        if (gap * gap > 1.001 * least) continue;
        double squared = squared_gap_to(nearby->corners[i], centre, least);
        if (squared < least) nearest = nearby->triangles[i];
        least = prowl_min(least, squared);
    }
    if (nearest == PROWL_NONE) return false;
    *place = prowl_mesh_settle(lattice->mesh, prowl_mesh_place_in(lattice->mesh, nearest, centre), PROWL_NONE);
    return true;
}

// Sets `found` to the cell's point for that piece of ground, or to PROWL_NONE if the cell is full.
static bool find_point(ProwlLattice *lattice, ProwlPlace place, int32_t column, int32_t row, bool is_centred,
                       int32_t *found) {
    int held = 0;
    for (*found = in_cell(lattice, *bucket_of(lattice, column, row), column, row); *found != PROWL_NONE; held++) {
        const ProwlLatticePoint *point = &lattice->points.items[*found];
        if (point->place.triangle == place.triangle ||
            prowl_mesh_reaches(lattice->mesh, place, point->place, NULL, NULL)) {
            return true;
        }
        *found = in_cell(lattice, point->next_in_bucket, column, row);
    }
    if (held == MOST_POINTS_A_CELL) return true;
    *found = lattice->points.count;
    return add_point(lattice, place, column, row, is_centred);
}

bool prowl_lattice_enter(ProwlLattice *lattice, ProwlPlace place, int32_t *point) {
    ProwlVector offset = prowl_scale(prowl_subtract(prowl_ground(place.point), lattice->centre), 1 / lattice->spacing);
    *point = PROWL_NONE;
    return !(prowl_length(offset) < lattice->radius) ||
           find_point(lattice, place, (int32_t)floor(prowl_dot(lattice->axis, offset) + 0.5),
                      (int32_t)floor(prowl_cross(lattice->axis, offset) + 0.5), false, point);
}

int prowl_lattice_expand(ProwlLattice *lattice, int32_t point, int32_t neighbours[PROWL_LATTICE_NEIGHBOURS]) {
    ProwlLatticePoint from = lattice->points.items[point];
    NearbyTriangles nearby;
    nearby.count = 0;
    int count = 0;
    for (int i = 0; i < PROWL_LATTICE_NEIGHBOURS; i++) {
        int32_t column = from.column + OFFSETS[i][0], row = from.row + OFFSETS[i][1];
        if ((int64_t)column * column + (int64_t)row * row > (int64_t)lattice->radius * lattice->radius) continue;
        int32_t first = in_cell(lattice, *bucket_of(lattice, column, row), column, row);
        if (first != PROWL_NONE &&
            prowl_mesh_reaches(lattice->mesh, from.place, lattice->points.items[first].place, NULL, NULL)) {
            neighbours[count++] = first;
            continue;
        }
        ProwlVector offset =
            prowl_add(prowl_scale(lattice->axis, column), prowl_scale(prowl_left_of(lattice->axis), row));
        ProwlVector centre = prowl_add(lattice->centre, prowl_scale(offset, lattice->spacing));
        ProwlPlace place;
        if (!reach_cell(lattice, from.place, centre, &nearby, &place)) continue;
        bool is_centred = prowl_same_place(prowl_ground(place.point), centre);
        if (!find_point(lattice, place, column, row, is_centred, &neighbours[count])) return -1;
        count += neighbours[count] != PROWL_NONE;
    }
    lattice->work += WORK_AN_EXPANSION + nearby.count / TRIANGLES_A_UNIT;
    return count;
}
