// A polygon as Recast makes it, for the Detour reader and for baking: convex from above, with triangles that give it
// height detail. Its points have y up.
#ifndef PROWL_IMPORT_MESH_POLYGON_H
#define PROWL_IMPORT_MESH_POLYGON_H

#include "prowl/geometry.h"

enum { PROWL_POLYGON_CORNERS = 6, PROWL_DETAIL_POINTS = 255 + PROWL_POLYGON_CORNERS, PROWL_DETAIL_TRIANGLES = 255 };

typedef struct {
    int corner_count, point_count, triangle_count;
    double points[PROWL_DETAIL_POINTS][3];        // the corners, and then the detail
    uint8_t triangles[PROWL_DETAIL_TRIANGLES][3]; // each below `point_count`
    unsigned walls;                               // a bit for each corner whose outgoing edge has no neighbour
    ProwlKind area;
} ProwlDetailedPolygon;

#endif
