// Cutting one face of a mesh into triangles, with no new corners.
#ifndef PROWL_GEOMETRY_FACE_H
#define PROWL_GEOMETRY_FACE_H

#include "base/array.h"
#include "prowl/types.h"

// A zeroed cutter is ready, and serves any number of faces.
typedef struct {
    ProwlIndices triangles; // the result: three positions in `corners` for each triangle
    ProwlIndices links;
    PROWL_ARRAY(ProwlVector) outline;
    struct ProwlOverlay *overlay;
} ProwlFaceCutter;

// The face may be concave, wind either way, or reach a hole along a doubled edge. Every triangle turns left, exactly,
// and corners on a straight edge stay corners. A convex face of few corners becomes a fan from the first.
// A face without area gives no triangles, and one that crosses itself loses the parts that would need a new corner.
// False when memory runs out.
bool prowl_cut_face(ProwlFaceCutter *cutter, const ProwlVector *corners, int32_t count);
// The same for a face in space, as seen along the axis that it faces most. The triangles keep its winding, and the
// result holds their `corners` rather than positions in that list.
bool prowl_cut_face_in_space(ProwlFaceCutter *cutter, const ProwlPoint *points, const int32_t *corners, int32_t count);
void prowl_face_cutter_free(ProwlFaceCutter *cutter);

// Its length is twice the face's area.
ProwlPoint prowl_face_normal(const ProwlPoint *points, const int32_t *corners, int32_t count);

#endif
