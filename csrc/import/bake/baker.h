// What passes between the core and the library that bakes one tile. They are built apart, so it carries a version.
// Lengths are in cells, from the tile's corner, with y up. That keeps floats exact wherever the level lies, so that
// neighbouring tiles agree, and makes a bake the same in any unit.
#ifndef PROWL_IMPORT_BAKE_BAKER_H
#define PROWL_IMPORT_BAKE_BAKER_H

#include "import/mesh/polygon.h"
#include "prowl/bake.h"

enum { PROWL_BAKER_VERSION = 2 };

// Ground of fewer cells that is joined to no other is left out: table tops and the like.
enum { PROWL_SMALLEST_ISLAND = 64 };

// Recast's bit fields hold no more.
enum { PROWL_MOST_LAYERS = 8000, PROWL_MOST_HEIGHT = 250, PROWL_MOST_RADIUS = 100, PROWL_MOST_FLOORS = 62 };

typedef struct {
    int width, depth;  // without the border
    int border;        // cells of the neighbours on each side
    int layers;        // how many cell heights the level spans
    float cell_height; // as a share of a cell's size
    int radius;        // in cells
    int height, step;  // in cell heights
    int32_t triangle_count;
    const float *corners;    // nine numbers a triangle
    const uint8_t *is_floor; // for each triangle, 1 or 0

    // Is given each polygon, with heights at the tops of its cells. False when memory runs out.
    bool (*take)(void *context, const ProwlDetailedPolygon *polygon);
    void *context;
    // As prowl_allocate and prowl_free, for Recast's own memory.
    void *(*allocate)(size_t count, size_t size);
    void (*release)(void *memory);
} ProwlTileSettings;

// What became of a tile's floors, in cells.
typedef struct {
    int64_t with_headroom, after_shrinking;
} ProwlTileCounts;

struct ProwlBaker {
    int version;
    // Any number of threads may call it at once.
    ProwlStatus (*bake_tile)(const ProwlTileSettings *tile, ProwlTileCounts *counts, ProwlError *error);
};

#endif
