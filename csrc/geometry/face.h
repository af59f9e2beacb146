// Cutting one face of a mesh into triangles, with no new corners.
#ifndef PROWL_GEOMETRY_FACE_H
#define PROWL_GEOMETRY_FACE_H

#include "base/array.h"
#include "prowl/types.h"

// A zeroed cutter is ready, and serves any number of faces.
typedef struct {
    ProwlIndices triangles; // the result: three positions in `corners` for each triangle
    ProwlIndices links;
    struct ProwlOverlay *overlay;
} ProwlFaceCutter;

// The face may be concave, wind either way, or reach a hole along a doubled edge. Every triangle turns left, exactly,
// and corners on a straight edge stay corners. A convex face of few corners becomes a fan from the first.
// A face without area gives no triangles, and one that crosses itself loses the parts that would need a new corner.
// False when memory runs out.
bool prowl_cut_face(ProwlFaceCutter *cutter, const ProwlVector *corners, int32_t count);
void prowl_face_cutter_free(ProwlFaceCutter *cutter);

#endif
