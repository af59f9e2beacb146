// A level made ready to bake: triangles in cells, sorted into tiles.
#ifndef PROWL_IMPORT_BAKE_LEVEL_H
#define PROWL_IMPORT_BAKE_LEVEL_H

#include "base/array.h"
#include "base/error.h"
#include "import/bake/baker.h"

typedef struct {
    int32_t corners[3];
    bool is_floor;
} ProwlLevelTriangle;

typedef struct {
    ProwlBakeOptions options; // with every default filled in
    ProwlFrame frame;
    ProwlPoint origin, size;         // of the faces' bounds; for a part, the origin is its level's
    ProwlTileSettings tile;          // what all tiles have in common
    int32_t first_column, first_row; // 0, but for a part
    int32_t columns, rows;           // of tiles

    PROWL_ARRAY(float) points; // x, height and y of each, in cells from the origin
    PROWL_ARRAY(ProwlLevelTriangle) triangles;
    ProwlIndices tile_ends; // where each tile's triangles end in `members`
    ProwlIndices members;
    ProwlIndices work; // the tiles that have a floor

    // The area that is flat enough: facing up, facing down, and facing along the other axis that might be up.
    double floor_area, ceiling_area, turned_area;
} ProwlLevel;

// Free it, whatever this gives.
ProwlStatus prowl_level_plan(ProwlLevel *level, const ProwlSoup *soup, ProwlFrame frame,
                             const ProwlBakeOptions *options, ProwlError *error);
// The same for geometry that is added to a level, on that level's tiles. It may lie beyond them.
ProwlStatus prowl_level_plan_part(ProwlLevel *part, const ProwlLevel *level, const ProwlSoup *soup, ProwlError *error);
void prowl_level_free(ProwlLevel *level);

#endif
