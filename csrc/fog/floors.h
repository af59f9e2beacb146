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

typedef struct {
    ProwlFloorBands bands;
    ProwlFogExtent stack; // of all that follows
    // Cells whose centres are in the level's walls, in an obstacle, and in either. NULL in a fog without a zone.
    uint64_t *walled, *covered, *solid;
    uint64_t *repeated; // cells that show the same ground as on the floor below
    // Row by row, and NULL where all the ground lies at `level`: the height of each cell's ground, and that of the
    // point that must be seen for it to show, at eye height or under a low ceiling. Both are NaN where no ground is
    // near.
    float *grounds, *targets;
    uint16_t *steps; // how each cell was reached from the ground; see floors_read.c. NULL where none need be
    double level;
    ProwlFloorGap gaps[PROWL_MAX_FLOORS];
    ProwlCellBox known; // the cells that have been read; all of them, except while the fog is made
    bool is_torn;       // memory ran out in a reading, so the next must take in everything
    int gap_count;      // of floors that are still to be added
} ProwlFloors;

static inline int prowl_floor_of(const ProwlFloorBands *bands, double height) {
    int floor = 0;
    while (floor + 1 < bands->count && height >= bands->tops[floor]) floor++;
    return floor;
}

static inline float prowl_band_bottom(const ProwlFloorBands *bands, int floor) {
    return floor > 0 ? bands->tops[floor - 1] : -INFINITY;
}

// Where a cell lies in `grounds`, `targets` and `steps`. `y` counts through the floors.
static inline size_t prowl_floor_cell(const ProwlFloors *floors, int32_t x, int32_t y) {
    PROWL_ASSERT(prowl_extent_holds(&floors->stack, x, y));
    return (size_t)y * (size_t)floors->stack.width + (size_t)x;
}

static inline void prowl_put_bits(const ProwlFogExtent *stack, uint64_t *plane, int32_t y, ProwlCellBox patch,
                                  bool on) {
    for (int32_t x = patch.left & ~63; x < patch.right; x += 64) {
        uint64_t *word = &plane[prowl_word_at(stack, x, y)];
        uint64_t bits = prowl_bits_between(patch.left - x, patch.right - x);
        *word = on ? *word | bits : *word & ~bits;
    }
}

// The ground that sight crosses, seen from above, and all of any grid that the zone follows.
ProwlBounds prowl_zone_sight_bounds(const ProwlZone *zone);
// Whether a fog made from the zone needs `grounds`.
bool prowl_zone_is_uneven(const ProwlZone *zone);

// Adds to some bands the floors that another fog has found a need for.
void prowl_add_floors(ProwlFloorBands *bands, const ProwlFloors *finder, double eye_height);
// Reads the fog's zone, in the bands that the fog has and any more that it needs. What `source` has read of the same
// zone, on the same lattice of cells, is copied; it may be NULL. False when memory runs out, here and below.
bool prowl_floors_start(ProwlFog *fog, const ProwlFog *source);
void prowl_floors_free(ProwlFloors *floors);
size_t prowl_floors_bytes(const ProwlFloors *floors);
// Reads the level's ground and walls again in a patch, and grows that until it holds every cell that has changed.
bool prowl_floors_read_level(ProwlFog *fog, ProwlCellBox *patch);
// Works out `repeated` in a patch.
void prowl_floors_note_repeats(ProwlFog *fog, ProwlCellBox patch);
// The same for obstacles. It must follow any reading of the level, and drops the game's edits in cells that change.
void prowl_floors_read_obstacles(ProwlFog *fog, ProwlCellBox patch);
// How many cells away a change to the level may move a wall.
int32_t prowl_floors_reach(const ProwlFog *fog);

#endif
