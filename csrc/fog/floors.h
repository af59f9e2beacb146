// A zone's ground, cell by cell and floor by floor: how high it is, and which cells lie in a wall or an obstacle.
// It never decides what is seen. It gives the points that lines of sight are drawn to, and the cells to light as walls.
//
// A floor is a band of heights, and the bands are cut so that no two pieces of ground in one lie above each other.
// Where a floor has no ground of its own it shows another's, as a cutaway drawing does.
#ifndef PROWL_FOG_FLOORS_H
#define PROWL_FOG_FLOORS_H

#include "fog/plane.h"
#include "prowl/sense.h"

#include <math.h>

// Floor f holds the heights from the top of the one below up to but not including its own. The last is without limit.
typedef struct {
    int count;
    float tops[PROWL_MAX_FLOORS];
} ProwlFloorBands;

// Heights between which ground was found above other ground of the same floor.
typedef struct {
    float low, high;
} ProwlFloorGap;

// Both are NaN where no ground is near.
typedef struct {
    float ground;
    float target; // of the point that must be seen for the cell to show: at eye height, or under a low ceiling
} ProwlFloorCell;

typedef struct {
    ProwlFloorBands bands;
    ProwlFogExtent stack; // of all that follows
    // Cells whose centres are in the level's walls, in an obstacle, and in either. NULL in a fog without a zone.
    uint64_t *walled, *covered, *solid;
    uint64_t *repeated;    // cells that show the same ground as on the floor below
    ProwlFloorCell *cells; // row by row; NULL where all the ground lies at `level`
    double level;
    ProwlFloorGap gaps[PROWL_MAX_FLOORS];
    int gap_count; // of floors that are still to be added
} ProwlFloors;

static inline int prowl_floor_of(const ProwlFloorBands *bands, double height) {
    int floor = 0;
    while (floor + 1 < bands->count && height >= bands->tops[floor]) floor++;
    return floor;
}

static inline float prowl_band_bottom(const ProwlFloorBands *bands, int floor) {
    return floor > 0 ? bands->tops[floor - 1] : -INFINITY;
}

// The fog must have `cells`. `y` counts through the floors.
static inline ProwlFloorCell *prowl_floor_cell(const ProwlFloors *floors, int32_t x, int32_t y) {
    PROWL_ASSERT(prowl_extent_holds(&floors->stack, x, y));
    return &floors->cells[(size_t)y * (size_t)floors->stack.width + (size_t)x];
}

// The ground that sight crosses, seen from above, and all of any grid that the zone follows.
ProwlBounds prowl_zone_sight_bounds(const ProwlZone *zone);
// Whether a fog made from the zone needs `cells`.
bool prowl_zone_is_uneven(const ProwlZone *zone);

// Adds to some bands the floors that another fog has found a need for.
void prowl_add_floors(ProwlFloorBands *bands, const ProwlFloors *finder, double eye_height);
// Reads the fog's zone, in the bands that the fog has and any more that it needs. What `source` has read of the same
// zone, on the same lattice of cells, is copied; it may be NULL. False when memory runs out, here and below.
bool prowl_floors_start(ProwlFog *fog, const ProwlFog *source);
void prowl_floors_free(ProwlFloors *floors);
size_t prowl_floors_bytes(const ProwlFloors *floors);
// Reads the level's ground and walls again, in and round a patch.
bool prowl_floors_read_level(ProwlFog *fog, ProwlCellBox patch);
// The same for obstacles. It must follow any reading of the level, and drops the game's edits in cells that change.
void prowl_floors_read_obstacles(ProwlFog *fog, ProwlCellBox patch);
// How many cells away a change to the level may show.
int32_t prowl_floors_reach(const ProwlFog *fog);

#endif
