// Recast's detail triangles only serve it as heights, and at times overlap, flip or stand on edge. Prowl walks on them,
// so those that do not tile their polygon are replaced by triangles that do, through the same points.
#include "import/mesh/reader.h"

#include "geometry/predicates.h"

enum { HUB = PROWL_DETAIL_POINTS, MOST_TRIANGLES = 2 * PROWL_DETAIL_POINTS };

typedef struct {
    const ProwlDetailedPolygon *polygon;
    double winding;                              // 1 where the corners turn left, and otherwise -1
    double area;                                 // doubled
    ProwlVector places[PROWL_DETAIL_POINTS + 1]; // with room for the hub
    uint8_t edges[PROWL_DETAIL_POINTS + 1];      // a bit for each of the polygon's edges that a point lies on
    double along[PROWL_DETAIL_POINTS];           // the edge's number plus the share of it; negative for an inner point
    int ring[PROWL_DETAIL_POINTS], ring_count;   // the points on the border, in order
    int triangles[MOST_TRIANGLES][3], triangle_count;
} Tiling;

static double turn(const Tiling *tiling, int a, int b, int c) {
    return tiling->winding * prowl_orient(tiling->places[a], tiling->places[b], tiling->places[c]);
}

static void measure(Tiling *tiling) {
    const ProwlDetailedPolygon *polygon = tiling->polygon;
    for (int i = 0; i < polygon->point_count; i++) {
        tiling->places[i] = (ProwlVector){polygon->points[i][0], polygon->points[i][2]};
    }
    tiling->winding = 1;
    double area = 0;
    for (int i = 2; i < polygon->corner_count; i++) area += turn(tiling, 0, i - 1, i);
    tiling->winding = area < 0 ? -1 : 1;
    tiling->area = fabs(area);
}

static void classify(Tiling *tiling, int point) {
    int corners = tiling->polygon->corner_count;
    tiling->along[point] = point < corners ? point : -1;
    tiling->edges[point] = (uint8_t)(point < corners ? 1 << point | 1 << (point + corners - 1) % corners : 0);
    ProwlVector place = tiling->places[point];
    double least = INFINITY;
    for (int edge = 0; point >= corners && edge < corners; edge++) {
        ProwlVector a = tiling->places[edge], b = tiling->places[(edge + 1) % corners];
        double share = prowl_nearest_share(a, b, place), distance = prowl_distance(place, prowl_between(a, b, share));
        double rounding = 1e-4 * prowl_distance(a, b) + 0x1p-22 * (fabs(place.x) + fabs(place.y));
        if (distance > rounding || distance >= least) continue;
        least = distance;
        tiling->along[point] = edge + share;
        tiling->edges[point] = (uint8_t)(1 << edge);
    }
}

static void find_ring(Tiling *tiling) {
    tiling->ring_count = 0;
    for (int point = 0; point < tiling->polygon->point_count; point++) {
        classify(tiling, point);
        if (tiling->along[point] < 0) continue;
        int at = tiling->ring_count++;
        for (; at > 0 && tiling->along[tiling->ring[at - 1]] > tiling->along[point]; at--) {
            tiling->ring[at] = tiling->ring[at - 1];
        }
        tiling->ring[at] = point;
    }
}

static void put_triangle(Tiling *tiling, int at, int a, int b, int c) {
    int *triangle = tiling->triangles[at];
    triangle[0] = a, triangle[1] = b, triangle[2] = c;
}

// They tile the polygon if all wind its way, their areas add up to its own, and there are as many as Euler requires.
static bool take_given_triangles(Tiling *tiling) {
    const ProwlDetailedPolygon *polygon = tiling->polygon;
    if (polygon->triangle_count != 2 * polygon->point_count - tiling->ring_count - 2) return false;
    double area = 0;
    for (int i = 0; i < polygon->triangle_count; i++) {
        int a = polygon->triangles[i][0], b = polygon->triangles[i][1], c = polygon->triangles[i][2];
        double own = turn(tiling, a, b, c);
        if (own <= 0 || (tiling->edges[a] & tiling->edges[b] & tiling->edges[c])) return false;
        area += own;
        put_triangle(tiling, i, a, b, c);
    }
    tiling->triangle_count = polygon->triangle_count;
    return fabs(area - tiling->area) <= 1e-4 * tiling->area;
}

static void insert_point(Tiling *tiling, int point) {
    for (int i = 0; i < tiling->triangle_count; i++) {
        int a = tiling->triangles[i][0], b = tiling->triangles[i][1], c = tiling->triangles[i][2];
        double least = 0.01 * turn(tiling, a, b, c); // a point by an edge would make a sliver
        if (turn(tiling, a, b, point) <= least || turn(tiling, b, c, point) <= least ||
            turn(tiling, c, a, point) <= least) {
            continue;
        }
        put_triangle(tiling, i, a, b, point);
        put_triangle(tiling, tiling->triangle_count++, b, c, point);
        put_triangle(tiling, tiling->triangle_count++, c, a, point);
        return;
    }
}

// The hub lies amid the corners, as high as the points around it suggest.
static ProwlStatus add_hub(ProwlMeshFile *file, Tiling *tiling) {
    const ProwlDetailedPolygon *polygon = tiling->polygon;
    ProwlVector sum = {0, 0};
    for (int i = 0; i < polygon->corner_count; i++) sum = prowl_add(sum, tiling->places[i]);
    ProwlVector place = tiling->places[HUB] = prowl_scale(sum, 1.0 / polygon->corner_count);
    tiling->edges[HUB] = 0;
    double rise = 0, weights = 0;
    for (int i = 0; i < polygon->point_count; i++) {
        double weight = 1 / (prowl_distance_squared(place, tiling->places[i]) + 1e-9 * tiling->area);
        rise += weight * (polygon->points[i][1] - polygon->points[0][1]);
        weights += weight;
    }
    double hub[3] = {place.x, polygon->points[0][1] + rise / weights, place.y};
    return prowl_file_add_point(file, hub);
}

static void make_triangles(Tiling *tiling) {
    tiling->triangle_count = 0;
    for (int i = 0; i < tiling->ring_count; i++) {
        int a = tiling->ring[i], b = tiling->ring[(i + 1) % tiling->ring_count];
        if (turn(tiling, a, b, HUB) > 0) put_triangle(tiling, tiling->triangle_count++, a, b, HUB);
    }
    for (int point = 0; point < tiling->polygon->point_count; point++) {
        if (tiling->along[point] < 0) insert_point(tiling, point);
    }
}

static ProwlStatus add_triangle(ProwlMeshFile *file, const Tiling *tiling, const int triangle[3], int32_t first) {
    const ProwlDetailedPolygon *polygon = tiling->polygon;
    for (int side = 0; side < 3; side++) {
        int point = triangle[side], shared = tiling->edges[point] & tiling->edges[triangle[(side + 1) % 3]];
        ProwlStatus status = prowl_file_add_corner(file, first + (point == HUB ? polygon->point_count : point));
        if (status != PROWL_OK) return status;
        if ((shared & polygon->walls) && !prowl_array_push(&file->soup.walls, file->soup.corners.count - 1)) {
            return prowl_out_of_memory(file->error);
        }
    }
    return prowl_file_end_face(file, polygon->area);
}

ProwlStatus prowl_file_add_detailed(ProwlMeshFile *file, const ProwlDetailedPolygon *polygon) {
    PROWL_ASSERT(polygon->corner_count <= PROWL_POLYGON_CORNERS && polygon->point_count <= PROWL_DETAIL_POINTS &&
                 polygon->triangle_count <= PROWL_DETAIL_TRIANGLES);
    Tiling tiling = {.polygon = polygon};
    measure(&tiling);
    if (tiling.area == 0) return PROWL_OK;
    find_ring(&tiling);
    int32_t first = file->soup.points.count;
    ProwlStatus status = PROWL_OK;
    for (int i = 0; i < polygon->point_count && status == PROWL_OK; i++)
        status = prowl_file_add_point(file, polygon->points[i]);
    if (status == PROWL_OK && !take_given_triangles(&tiling)) {
        status = add_hub(file, &tiling);
        make_triangles(&tiling);
    }
    for (int i = 0; i < tiling.triangle_count && status == PROWL_OK; i++) {
        status = add_triangle(file, &tiling, tiling.triangles[i], first);
    }
    return status;
}
