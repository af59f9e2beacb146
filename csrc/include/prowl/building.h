// Making a 2D zone from shapes or from a grid.
#ifndef PROWL_BUILDING_H
#define PROWL_BUILDING_H

#include "prowl/grid.h"
#include "prowl/zone.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef enum {
    PROWL_PLAN_WALKABLE,
    PROWL_PLAN_OBSTACLE, // blocks sight too, unless it is see_through
    PROWL_PLAN_WALL,     // each ring is an open line without thickness; it may be see_through
    PROWL_PLAN_AREA,     // where areas overlap, the later one counts
    PROWL_PLAN_VIEW,     // sight crosses it, walkable or not
} ProwlPlanRole;

typedef struct {
    ProwlShape shape;
    ProwlPlanRole role;
    ProwlKind area; // an area's name in the plan's `kinds`
} ProwlPlanItem;

// The union of the walkable shapes, less the obstacles. A zeroed plan is empty; it owns its items.
typedef struct {
    struct {
        ProwlPlanItem *items;
        int32_t count, capacity;
    } items;
    ProwlKinds kinds;
    ProwlFrame frame; // PROWL_FRAME_XY or PROWL_FRAME_XZ
    double radius;    // by which the ground is shrunk
    double weld;      // corners this near a corner or an edge are drawn to it; never under about 1e-9 of the extent
    double tile_size; // of the map that the shapes come from, or 0. A fog lights walls this deep
} ProwlPlan;

// Appends an item with an empty shape, to be filled before the next is added. NULL when memory runs out.
PROWL_API ProwlPlanItem *prowl_plan_add(ProwlPlan *plan, ProwlPlanRole role);
PROWL_API void prowl_plan_free(ProwlPlan *plan);

// Where no ground is left, both give PROWL_BAD_DATA and say why.
PROWL_API ProwlStatus prowl_zone_from_shapes(const ProwlPlan *plan, ProwlZone **zone, ProwlError *error);
// The open cells. Two that touch only at a corner are not joined there.
PROWL_API ProwlStatus prowl_zone_from_grid(const ProwlGrid *grid, double radius, ProwlZone **zone, ProwlError *error);
// The same, but it keeps the grid and takes in its edits and costs whenever it catches up. Restoring the zone's changes
// puts the grid's cells back too.
PROWL_API ProwlStatus prowl_zone_follow_grid(ProwlGrid *grid, double radius, ProwlZone **zone, ProwlError *error);

#ifdef __cplusplus
}
#endif
#endif
