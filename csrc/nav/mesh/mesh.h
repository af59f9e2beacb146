// A walkable surface as triangles. Every part of Prowl relies on these invariants:
// - A live triangle turns left (prowl_orient > 0, exactly). Edge e runs from its vertex e to its vertex (e + 1) % 3.
// - Twin edges join the same two vertices in opposite directions. An edge without a twin is a wall.
// - The triangles at a vertex form one fan. Where two stretches of ground only touch, each has a vertex of its own,
//   so a vertex has either no wall, or one arriving and one leaving.
// - Heights belong to triangles, not vertices, so neighbours may meet at a step.
// - A change leaves the numbers of the triangles and vertices outside its bounds as they were.
#ifndef PROWL_NAV_MESH_MESH_H
#define PROWL_NAV_MESH_MESH_H

#include "base/array.h"
#include "base/invariant.h"
#include "base/vector.h"
#include "geometry/convex.h"
#include "prowl/zone.h"

enum { PROWL_NONE = -1, PROWL_REMEMBERED_CHANGES = 256 };

// An edge of a triangle: four times the triangle's number, plus 0, 1 or 2.
typedef int32_t ProwlEdge;

typedef struct {
    int32_t vertex[3];
    ProwlEdge twin[3]; // PROWL_NONE at a wall
    int32_t component; // equal for triangles that are connected; PROWL_NONE in a free slot
    ProwlKind area;
} ProwlTriangle;

typedef struct {
    double at[3]; // at each of the triangle's vertices
} ProwlHeights;

typedef struct {
    ProwlBounds bounds; // covers every triangle that was removed or added
    bool opened;        // some ground may have become walkable, or changed its area
    bool sight_only;    // in a zone's log: a concealing volume changed, or a door that anyone may open
    bool ground;        // in a zone's log: the base itself changed
    bool
        reconnects; // in a mesh's log: ways may have opened or closed, and not merely bent round an obstacle that moved
    // In a view's log: the part of `bounds` that holds every wall that came, went, or starts at a renumbered vertex.
    // It may be empty.
    ProwlBounds walls;
} ProwlChange;

typedef struct ProwlLocator ProwlLocator;

typedef struct {
    PROWL_ARRAY(ProwlVector) vertices;
    // One for each vertex: an edge that leaves it, which is its wall if it has one. PROWL_NONE in a free slot.
    PROWL_ARRAY(ProwlEdge) vertex_edges;
    PROWL_ARRAY(ProwlTriangle) triangles;
    PROWL_ARRAY(ProwlHeights) heights; // one for each triangle, or none where the whole mesh lies at `level`
    double level;
    int32_t component_count; // every component is numbered below this; after changes, some numbers may be unused
    ProwlBounds bounds;
    double tolerance; // a point this near the mesh is on it
    ProwlLocator *locator;
    uint64_t revision; // the number of changes so far
    // The change from revision r to r + 1 is at r % PROWL_REMEMBERED_CHANGES. NULL in a mesh that cannot change.
    ProwlChange *changes;
} ProwlMesh;

// A point on a mesh. It lies in its triangle or on its border, by the exact predicate.
typedef struct {
    ProwlPoint point;
    int32_t triangle;
} ProwlPlace;

static inline ProwlEdge prowl_edge(int32_t triangle, int side) { return triangle * 4 + side; }
static inline int32_t prowl_edge_triangle(ProwlEdge edge) { return edge >> 2; }
static inline int prowl_edge_side(ProwlEdge edge) { return edge & 3; }
static inline ProwlEdge prowl_next_edge(ProwlEdge edge) { return (edge & 2) ? edge - 2 : edge + 1; }
static inline ProwlEdge prowl_previous_edge(ProwlEdge edge) { return (edge & 3) ? edge - 1 : edge + 2; }
// For loops over all edges: after a triangle's last comes the next triangle's first.
static inline ProwlEdge prowl_following_edge(ProwlEdge edge) { return edge + ((edge & 2) ? 2 : 1); }

static inline ProwlEdge prowl_twin(const ProwlMesh *mesh, ProwlEdge edge) {
    return mesh->triangles.items[prowl_edge_triangle(edge)].twin[prowl_edge_side(edge)];
}

// The vertex that an edge leaves.
static inline int32_t prowl_edge_vertex(const ProwlMesh *mesh, ProwlEdge edge) {
    return mesh->triangles.items[prowl_edge_triangle(edge)].vertex[prowl_edge_side(edge)];
}

static inline ProwlVector prowl_edge_start(const ProwlMesh *mesh, ProwlEdge edge) {
    return mesh->vertices.items[prowl_edge_vertex(mesh, edge)];
}

static inline ProwlVector prowl_edge_end(const ProwlMesh *mesh, ProwlEdge edge) {
    return prowl_edge_start(mesh, prowl_next_edge(edge));
}

// The next edge that leaves the same vertex, turning left; PROWL_NONE at the wall that ends the fan.
static inline ProwlEdge prowl_edge_around(const ProwlMesh *mesh, ProwlEdge edge) {
    return prowl_twin(mesh, prowl_previous_edge(edge));
}

static inline bool prowl_triangle_is_live(const ProwlMesh *mesh, int32_t triangle) {
    return triangle >= 0 && triangle < mesh->triangles.count && mesh->triangles.items[triangle].component != PROWL_NONE;
}

static inline ProwlVector prowl_corner(const ProwlMesh *mesh, int32_t triangle, int side) {
    return mesh->vertices.items[mesh->triangles.items[triangle].vertex[side]];
}

// Where an edge starts, with its triangle's height there.
static inline ProwlPoint prowl_edge_point(const ProwlMesh *mesh, ProwlEdge edge) {
    return prowl_lift(prowl_edge_start(mesh, edge),
                      mesh->heights.count > 0 ? mesh->heights.items[prowl_edge_triangle(edge)].at[prowl_edge_side(edge)]
                                              : mesh->level);
}

// The wall that leaves a vertex, or PROWL_NONE.
static inline ProwlEdge prowl_wall_from(const ProwlMesh *mesh, int32_t vertex) {
    ProwlEdge edge = mesh->vertex_edges.items[vertex];
    return prowl_twin(mesh, edge) == PROWL_NONE ? edge : PROWL_NONE;
}

// The wall that arrives where a wall starts.
static inline ProwlEdge prowl_wall_before(const ProwlMesh *mesh, ProwlEdge wall) {
    PROWL_ASSERT(prowl_twin(mesh, wall) == PROWL_NONE);
    while (prowl_edge_around(mesh, wall) != PROWL_NONE) wall = prowl_edge_around(mesh, wall);
    return prowl_previous_edge(wall);
}

// The border counts.
static inline bool prowl_triangle_holds(const ProwlMesh *mesh, int32_t triangle, ProwlVector position) {
    ProwlVector a = prowl_corner(mesh, triangle, 0), b = prowl_corner(mesh, triangle, 1);
    ProwlVector c = prowl_corner(mesh, triangle, 2);
    return prowl_orient(a, b, position) >= 0 && prowl_orient(b, c, position) >= 0 && prowl_orient(c, a, position) >= 0;
}

static inline double prowl_triangle_area(const ProwlMesh *mesh, int32_t triangle) {
    return prowl_orient(prowl_corner(mesh, triangle, 0), prowl_corner(mesh, triangle, 1),
                        prowl_corner(mesh, triangle, 2)) /
           2;
}

static inline ProwlVector prowl_triangle_centre(const ProwlMesh *mesh, int32_t triangle) {
    ProwlVector sum = prowl_add(prowl_corner(mesh, triangle, 0), prowl_corner(mesh, triangle, 1));
    return prowl_scale(prowl_add(sum, prowl_corner(mesh, triangle, 2)), 1.0 / 3);
}

static inline ProwlBounds prowl_triangle_bounds(const ProwlMesh *mesh, int32_t triangle) {
    ProwlBounds bounds = prowl_empty_bounds();
    for (int side = 0; side < 3; side++) prowl_bounds_include(&bounds, prowl_corner(mesh, triangle, side));
    return bounds;
}

// Whether a place is as its type says, for assertions.
static inline bool prowl_place_is_valid(const ProwlMesh *mesh, ProwlPlace place) {
    return prowl_triangle_is_live(mesh, place.triangle) &&
           prowl_triangle_holds(mesh, place.triangle, prowl_ground(place.point));
}

#define PROWL_COPY_WITH_ROOM(array, source, spare)                                                                     \
    (prowl_array_reserve(array, (int64_t)(source)->count + (spare)) && prowl_array_copy(array, source))

// A copy that answers every query, with the same numbering, and room for `spare` more triangles. False when memory runs
// out.
bool prowl_mesh_copy(ProwlMesh *copy, const ProwlMesh *mesh, int32_t spare);
// The room for a mesh that is to change, so that its first changes need not move it.
static inline int32_t prowl_room_to_change(const ProwlMesh *mesh) { return mesh->triangles.count / 8; }
// Gives a mesh a log, unless it has one. False when memory runs out.
bool prowl_mesh_make_log(ProwlMesh *mesh);
void prowl_mesh_free(ProwlMesh *mesh);
// Frees a mesh that was itself allocated. It may be NULL.
void prowl_mesh_destroy(ProwlMesh *mesh);
size_t prowl_mesh_bytes(const ProwlMesh *mesh);

// Whether the invariants above hold, for assertions.
bool prowl_triangle_is_valid(const ProwlMesh *mesh, int32_t triangle);
bool prowl_mesh_is_valid(const ProwlMesh *mesh);

// The height of a triangle's plane at a place.
double prowl_mesh_height(const ProwlMesh *mesh, int32_t triangle, ProwlVector place);

#endif
