// A Detour file being read, shared by detour.c (tiles) and detour_links.c (off-mesh connections).
#ifndef PROWL_IMPORT_MESH_DETOUR_H
#define PROWL_IMPORT_MESH_DETOUR_H

#include "import/mesh/reader.h"

// A run of faces or of polygons, and its bounds.
typedef struct {
    int32_t first, end;
    ProwlBounds bounds;
    double low, high;
} ProwlDetourSpan;

typedef struct {
    ProwlDetourSpan polygons;
    int64_t column, row;
    double climb;
} ProwlDetourTile;

typedef struct {
    ProwlSoupLink link;
    double radius;
    int32_t tile;
} ProwlDetourConnection;

typedef struct {
    ProwlMeshFile *file;
    bool ignores_flags;
    PROWL_ARRAY(ProwlDetourSpan) polygons; // each with its triangles
    PROWL_ARRAY(ProwlDetourTile) tiles;
    PROWL_ARRAY(ProwlDetourConnection) connections;
} ProwlDetour;

// Its bounds are those of the soup's points from `first_point` on.
ProwlDetourSpan prowl_detour_span(const ProwlSoup *soup, int32_t first_point, int32_t first, int32_t end);
// Adds a link for each connection that Detour would join at both ends.
ProwlStatus prowl_detour_join_links(const ProwlDetour *detour);

#endif
