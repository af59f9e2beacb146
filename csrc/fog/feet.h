// The feet of a fog's cells on a zone's ground, and whether two places on it are in sight of each other. See ground.h.
#ifndef PROWL_FOG_FEET_H
#define PROWL_FOG_FEET_H

#include "fog/ground.h"
#include "nav/mesh/query.h"
#include "nav/mesh/zone.h"

struct ProwlGround {
    ProwlZone *zone;
    const ProwlMesh *mesh;
    double margin; // how far the ground reaches past the mesh
    double cell_size;
    float lowest;
    double *piece_areas;  // NULL where the mesh is level
    uint64_t *near_walls; // the cells in which a point may need another cell to stand for it
    uint64_t *slanted;    // those of them where the wall follows neither axis
    uint64_t *cliffs;     // cells without a foot that are only steep
};

typedef struct {
    ProwlPlace place;
    bool exists;
    bool is_firm; // the ground lies under the cell's centre
} ProwlFoot;

// How far from a cell its foot, and those of its neighbours, may lie.
static inline double prowl_foot_range(const ProwlGround *ground) { return ground->margin + 2 * ground->cell_size; }

// `hint` is a triangle to try first, or PROWL_NONE.
ProwlFoot prowl_foot_of(const ProwlFog *fog, int32_t x, int32_t y, int32_t hint);
// Whether no wall of the mesh parts two feet.
bool prowl_feet_are_joined(const ProwlGround *ground, const ProwlFoot *from, const ProwlFoot *to);
// Whether they differ so much in height that what parts them is a cliff, which the heights deal with.
bool prowl_is_cliff(const ProwlGround *ground, ProwlPoint a, ProwlPoint b);

enum { PROWL_MOST_SCREENS = 64 };

// The obstacles near some bounds that block sight. Where there are too many to list, all are tried.
typedef struct {
    const ProwlZone *zone;
    int32_t count;
    bool is_all;
    int32_t listed[PROWL_MOST_SCREENS];
} ProwlScreens;

void prowl_find_screens(const ProwlZone *zone, ProwlBounds bounds, ProwlScreens *screens);
// NULL for one that does not block sight.
const ProwlObstacle *prowl_screen(const ProwlScreens *screens, int32_t number);
bool prowl_screens_cover(const ProwlScreens *screens, ProwlPoint point);
// Whether the way from one point to another touches an outline.
bool prowl_screens_part(const ProwlScreens *screens, ProwlPoint from, ProwlPoint to);

// Like prowl_foot_of, but a cell outside the fog, or whose foot is under an obstacle, has none.
ProwlFoot prowl_free_foot(const ProwlFog *fog, const ProwlScreens *screens, int32_t x, int32_t y, int32_t hint);

// Where the edge that leaves a shape's point ends. `ring` follows along as the points are taken in order.
static inline ProwlVector prowl_next_corner(const ProwlShape *shape, int32_t point, int32_t *ring) {
    if (point + 1 < shape->ring_ends.items[*ring]) return shape->points.items[point + 1];
    ++*ring;
    return shape->points.items[*ring > 1 ? shape->ring_ends.items[*ring - 2] : 0];
}

#endif
