// Questions to a mesh. None allocates or writes to the mesh, so any number of threads may ask at once.
#ifndef PROWL_NAV_MESH_QUERY_H
#define PROWL_NAV_MESH_QUERY_H

#include "nav/mesh/mesh.h"

enum { PROWL_MAX_PLACES = 8 };

// Where a point stands: on the vertically nearest floor under it, or else at the nearest point of the mesh within
// `reach`, seen from above. Gives how many places that is: 0 off the mesh, and more than 1 only where the point is
// on a wall without thickness or a position where ground touches, with one place for each side.
int prowl_mesh_locate(const ProwlMesh *mesh, ProwlPoint point, double reach, ProwlPlace places[PROWL_MAX_PLACES]);

// Says which triangles a search may use.
typedef bool ProwlTriangleFilter(const void *context, const ProwlTriangle *triangle);

// The nearest place within `reach`, which may be infinite. `filter` may be NULL.
bool prowl_mesh_nearest(const ProwlMesh *mesh, ProwlPoint point, double reach, ProwlTriangleFilter *filter,
                        const void *context, ProwlPlace *place);

// The same for a test of the place itself, which is asked only of places that would be the nearest so far.
typedef bool ProwlPlaceFilter(const void *context, ProwlPlace place);
bool prowl_mesh_nearest_place(const ProwlMesh *mesh, ProwlPoint point, double reach, ProwlPlaceFilter *filter,
                              const void *context, ProwlPlace *place);

// The place in a triangle that is nearest to a position.
ProwlPlace prowl_mesh_place_in(const ProwlMesh *mesh, int32_t triangle, ProwlVector position);

// Whether two places are one: the same position, floor and side of a wall, though perhaps in different triangles.
bool prowl_mesh_same_place(const ProwlMesh *mesh, ProwlPlace a, ProwlPlace b);

// The place of a point in a triangle that the caller remembers. False if that is not where the point stands.
bool prowl_mesh_recall(const ProwlMesh *mesh, ProwlPoint point, int32_t triangle, ProwlPlace *place);

// Calls `visit` for every live triangle whose bounds may overlap `bounds`, once each, until it gives false.
typedef bool ProwlTriangleVisitor(void *context, int32_t triangle);
void prowl_mesh_visit(const ProwlMesh *mesh, ProwlBounds bounds, ProwlTriangleVisitor *visit, void *context);

typedef struct {
    ProwlPlace end;
    ProwlEdge wall; // what stopped the walk; PROWL_NONE if it reached its end
} ProwlWalk;

// Told of each triangle on the way, in order, with the share of the walk (0 to 1) at which it is left.
typedef void ProwlWalkVisitor(void *context, int32_t triangle, double share);

// Follows a straight line over the surface. It is exact: it may graze corners and run along walls. `visit` may be NULL.
ProwlWalk prowl_mesh_walk(const ProwlMesh *mesh, ProwlPlace from, ProwlVector to, ProwlWalkVisitor *visit,
                          void *context);

// Whether a straight walk ends at that very place, on its floor and its side of a wall. If so, `visit` has been told
// of the way that does, and of no other.
bool prowl_mesh_reaches(const ProwlMesh *mesh, ProwlPlace from, ProwlPlace to, ProwlWalkVisitor *visit, void *context);

// Whether a straight walk gets to a point whose triangle is not known: to within rounding from above, and twice `slack`
// in height. `end` may be NULL.
bool prowl_mesh_walks_to(const ProwlMesh *mesh, ProwlPlace from, ProwlPoint to, double slack, ProwlPlace *end);

// A place that lies on a wall, or within rounding of `wall`, moved one tolerance inside, so that its coordinates alone
// tell which side it is on. `wall` may be PROWL_NONE. Any other place stays.
ProwlPlace prowl_mesh_settle(const ProwlMesh *mesh, ProwlPlace place, ProwlEdge wall);

// Steps toward `to`, sliding along walls. `hit` is set to whether there was one.
ProwlPlace prowl_mesh_clamp_step(const ProwlMesh *mesh, ProwlPlace from, ProwlVector to, bool *hit);

#endif
