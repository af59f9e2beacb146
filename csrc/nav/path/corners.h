// The places where a shortest path can turn: vertices at which the ground spans more than half a turn.
// A path touches a corner along tangents, which lie in two wedges, one beside each wall. It arrives through one
// wedge and leaves through the other. A port names a wedge: twice the vertex, plus 0 or 1.
#ifndef PROWL_NAV_PATH_CORNERS_H
#define PROWL_NAV_PATH_CORNERS_H

#include "geometry/predicates.h"
#include "nav/mesh/mesh.h"

typedef enum {
    PROWL_NO_CORNER,
    PROWL_SHARP_CORNER,
    PROWL_ROUND_CORNER, // open all round, as the tip of a wall without thickness is; it has only port 0
} ProwlCornerKind;

typedef struct {
    ProwlVector ends[2]; // the far end of the wall that leaves, beside wedge 0, and of the one that arrives
} ProwlCornerWalls;

// One entry for each vertex of a mesh.
typedef struct {
    PROWL_ARRAY(uint8_t) kinds;
    PROWL_ARRAY(ProwlCornerWalls) walls;
} ProwlCorners;

// Each is false when memory runs out. The first looks at up to `count` vertices, and the second again within some
// bounds.
bool prowl_corners_survey(ProwlCorners *corners, const ProwlMesh *mesh, int32_t first, int32_t count);
bool prowl_corners_update(ProwlCorners *corners, const ProwlMesh *mesh, ProwlBounds bounds);
size_t prowl_corners_bytes(const ProwlCorners *corners);
void prowl_corners_free(ProwlCorners *corners);

// The wedge of a corner in which `other` lies, or PROWL_NONE if the line to it is no tangent.
static inline int prowl_wedge_toward(const ProwlCorners *corners, const ProwlMesh *mesh, int32_t vertex,
                                     ProwlVector other) {
    if (corners->kinds.items[vertex] == PROWL_ROUND_CORNER) return 0;
    const ProwlVector *vertices = mesh->vertices.items;
    const ProwlVector *ends = corners->walls.items[vertex].ends;
    double first = prowl_orient(vertices[vertex], ends[0], other);
    double second = prowl_orient(vertices[vertex], ends[1], other);
    int left = (first > 0) | (second > 0);
    int right = (first < 0) | (second < 0);
    return right - 2 * (left & right);
}

// The wedge through which a path leaves when it came through `wedge`, and the other way round.
static inline int prowl_other_wedge(const ProwlCorners *corners, int32_t vertex, int wedge) {
    return wedge ^ (corners->kinds.items[vertex] == PROWL_SHARP_CORNER);
}

// Whether a path that leaves a sharp corner through `wedge` turns toward the corner's walls, or goes straight on.
static inline bool prowl_is_taut(ProwlVector from, ProwlVector corner, int wedge, ProwlVector to) {
    double turn = prowl_orient(from, corner, to);
    return wedge == 0 ? turn <= 0 : turn >= 0;
}

enum { PROWL_ANY_BEND = UINT16_MAX };

// Empty where the least is greater than the most.
typedef struct {
    int least, most;
} ProwlBends;

// The bend of a direction that goes so far along the wall, and so far away from it. It is less than PROWL_ANY_BEND - 1.
static inline uint16_t prowl_bend_of(double along, double across) {
    return (uint16_t)((0.5 - 0.5 * (along + 0x1p-900) / (fabs(along) + across + 0x1p-900)) * (PROWL_ANY_BEND - 2));
}

// How far a direction lies from the wall beside a wedge, on a scale that grows with the angle.
static inline uint16_t prowl_bend(const ProwlCorners *corners, const ProwlMesh *mesh, int32_t vertex, int wedge,
                                  ProwlVector direction) {
    if (corners->kinds.items[vertex] != PROWL_SHARP_CORNER) return 0;
    ProwlVector wall = prowl_subtract(corners->walls.items[vertex].ends[wedge], mesh->vertices.items[vertex]);
    return prowl_bend_of(prowl_dot(wall, direction), fabs(prowl_cross(wall, direction)));
}

// A path is taut only if it leaves no farther from the wall than straight on. This allows for rounding.
static inline uint16_t prowl_bend_limit(const ProwlCorners *corners, const ProwlMesh *mesh, int32_t port,
                                        ProwlVector ahead) {
    return port < 0 ? 0 : (uint16_t)(prowl_bend(corners, mesh, port / 2, port % 2, ahead) + 1);
}

#endif
