// The inside of a scene: trees of fixed occluders and the zone's obstacles, all under one index.
#ifndef PROWL_SENSE_SCENE_H
#define PROWL_SENSE_SCENE_H

#include "nav/mesh/locator.h"
#include "nav/mesh/zone.h"
#include "prowl/sense.h"
#include "sense/tree.h"

// A tree in its place: either one of the zone's placements, or what stands in for them in one region of the ground.
typedef struct {
    ProwlTree *tree; // NULL in a free part
    ProwlPoint offset;
    int64_t key; // the placement's; 0 for a region
} ProwlScenePart;

typedef struct ProwlBorderRegion ProwlBorderRegion;

// What the index holds for one slot of the zone's roster.
typedef struct {
    bool is_indexed;
    ProwlEntry entry;
    uint32_t stamp;
} ProwlSceneSlot;

// A coarse picture of where obstacles are, laid over the ground's bounds. Its outer cells reach without end.
typedef struct {
    ProwlVector origin;
    double cells_per_unit;
    uint64_t rows[64];
} ProwlObstacleMap;

struct ProwlScene {
    const ProwlZone *zone;
    bool is_flat;
    double tolerance;   // a point this near a surface is on it
    double body_radius; // the zone's inset, or a guess at it: the scale of gaps and heights that matter
    ProwlLocator index; // a part is the item twice its number, and a slot is one more than twice its number
    PROWL_ARRAY(ProwlScenePart) parts;
    size_t tree_bytes;   // of all its parts
    int32_t first_free;  // no part before this one is free
    ProwlIndices placed; // the placements' parts, by rising key
    ProwlBorderRegion *regions;
    int32_t region_count;
    bool has_level;             // the zone has occluders of its own, besides those of its pieces
    bool is_upright;            // in 3D, all that blocks is one level floor and walls without a top that stand on it
    bool has_partial_obstacles; // one conceals, or blocks sight and is not upright
    bool has_stray_walls;       // a wall has been made that was off its border, or that stood on other ground
    bool has_clearings;         // it has both occluders and added ground
    PROWL_ARRAY(ProwlSceneSlot) slots;
    ProwlObstacleMap obstacle_map;
    uint32_t stamp;
    bool is_current; // with the zone at these revisions:
    const ProwlMesh *ground;
    uint64_t obstacle_revision, ground_revision;
    int64_t placement_revision;
    uint64_t revision;       // rises with every update
    uint64_t level_revision; // rises with every update that changes the fixed occluders or the ground
};

// The ground whose borders are the walls, where the zone has no occluders.
static inline const ProwlMesh *prowl_open_ground(const ProwlZone *zone) {
    return zone->sight ? zone->sight : &zone->base;
}

// As prowl_scene_cast, as if there were no obstacles.
bool prowl_scene_cast_level(const ProwlScene *scene, ProwlPoint from, ProwlPoint to, ProwlRayHit *hit);

// Whether the level's walls are just the borders of its ground, which is all at one height.
static inline bool prowl_walls_are_borders(const ProwlZone *zone) {
    return zone->occluders.placements.count == 0 && (zone->sight || zone->inset == 0) &&
           prowl_open_ground(zone)->heights.count == 0;
}

// The zone's scene if it is up to date; else NULL. Any thread may ask.
const ProwlScene *prowl_current_scene(const ProwlZone *zone);

static inline const ProwlObstacle *prowl_scene_obstacle(const ProwlScene *scene, int32_t item) {
    return &scene->zone->obstacles.items[scene->zone->members.slots.items[item / 2].index];
}

static inline ProwlPoint prowl_scene_point(const ProwlScene *scene, ProwlPoint point) {
    return (ProwlPoint){point.x, point.y, scene->is_flat ? 0 : point.height};
}

// Whether an obstacle blocks sight at every height.
static inline bool prowl_is_upright(const ProwlScene *scene, const ProwlShape *shape) {
    return !shape->see_through && shape->sight_depth == 0 &&
           (scene->is_flat || (isinf(shape->bottom) && isinf(shape->top)));
}

static inline int prowl_map_cell(const ProwlObstacleMap *map, double offset) {
    return (int)prowl_clamp(offset * map->cells_per_unit, 0, 63);
}

static inline uint64_t prowl_map_columns(const ProwlObstacleMap *map, ProwlBounds bounds) {
    return ~(uint64_t)0 << prowl_map_cell(map, bounds.min.x - map->origin.x) &
           ~(uint64_t)0 >> (63 - prowl_map_cell(map, bounds.max.x - map->origin.x));
}

// False only if no obstacle's bounds overlap these.
static inline bool prowl_may_hold_obstacle(const ProwlScene *scene, ProwlBounds bounds) {
    const ProwlObstacleMap *map = &scene->obstacle_map;
    int first = prowl_map_cell(map, bounds.min.y - map->origin.y),
        last = prowl_map_cell(map, bounds.max.y - map->origin.y);
    uint64_t bits = map->rows[first] | map->rows[last] | map->rows[(first + last) / 2];
    for (int row = first + 1; last - first > 2 && row < last; row++) bits |= map->rows[row];
    return (bits & prowl_map_columns(map, bounds)) != 0;
}

// Offers the fixed occluders and the obstacles that may overlap a box, until either visitor gives false. Gives false if
// one did. `visit_occluder` may be NULL.
typedef bool ProwlObstacleVisitor(void *context, const ProwlObstacle *obstacle);
bool prowl_scene_overlap(const ProwlScene *scene, ProwlPoint min, ProwlPoint max, ProwlOccluderVisitor *visit_occluder,
                         ProwlObstacleVisitor *visit_obstacle, void *context);

typedef struct {
    const ProwlScene *scene;
    ProwlPoint min, max;
    ProwlOccluderVisitor *visit_occluder;
    ProwlObstacleVisitor *visit_obstacle;
    void *context;
    bool goes_on;
} ProwlOverlapQuery;

// Whether all the corners are beyond one side of a box.
static inline bool prowl_misses_box(const ProwlPoint *corners, int count, ProwlPoint min, ProwlPoint max) {
    unsigned outside = ~0U;
    for (int i = 0; i < count; i++) {
        ProwlPoint low = prowl_point_subtract(corners[i], min), high = prowl_point_subtract(corners[i], max);
        outside &= (unsigned)((low.x < 0) | (low.y < 0) << 1 | (low.height < 0) << 2 | (high.x > 0) << 3 |
                              (high.y > 0) << 4 | (high.height > 0) << 5);
    }
    return outside != 0;
}

// Takes over the reference to the part's tree, and gives its number. PROWL_NONE if it has no tree, or memory runs out.
int32_t prowl_scene_add_part(ProwlScene *scene, ProwlScenePart part);
void prowl_scene_remove_part(ProwlScene *scene, int32_t number);

// border_regions.c: they cover the plane without overlapping, and each holds its lower borders.
// False when memory runs out.
bool prowl_follow_ground(ProwlScene *scene);
void prowl_free_border_regions(ProwlScene *scene);
size_t prowl_border_regions_bytes(const ProwlScene *scene);

// clearings.c: for the placements of a scene that has clearings.
static inline double prowl_cleared_height(const ProwlScene *scene) {
    return scene->zone->occluders.body_height > 0 ? scene->zone->occluders.body_height : 6 * scene->body_radius;
}
// The share of a segment at which it next meets the level as it was built, or 1, and whether it is in a solid until
// then.
double prowl_next_stretch(const ProwlScene *scene, ProwlPoint from, ProwlPoint to, double start, bool *is_solid);
// Whether added ground has cleared away a point of a triangle. Only the triangle's direction matters.
bool prowl_is_cleared(const ProwlScene *scene, const ProwlPoint corners[3], ProwlPoint point);
// False only if it has cleared nothing within some bounds.
bool prowl_may_be_cleared(const ProwlScene *scene, ProwlBounds bounds);
// Passes what is left of a triangle on to a ProwlOverlapQuery.
bool prowl_visit_uncleared(void *context, const ProwlPoint corners[3]);

// borders.c: the occluders that stand in for a level, in a region of a zone's ground.
// Counts the places by which they belong to regions, and stops once it has `enough`.
int32_t prowl_count_borders(const ProwlScene *scene, ProwlBounds region, int32_t enough);
// Adds them to a set, and notes any stray wall. False when memory runs out.
bool prowl_add_borders(ProwlScene *scene, ProwlBounds region, ProwlOccluderSet *set);
// How far from a change to the ground they may differ.
static inline double prowl_border_reach(const ProwlScene *scene) {
    return scene->is_flat ? 2 * scene->zone->inset : 8 * scene->body_radius;
}
// Narrows the shares of a segment to those that are over or under a triangle. False if that leaves none.
bool prowl_clip_to_triangle(const ProwlMesh *mesh, int32_t triangle, ProwlVector from, ProwlVector to, double *enters,
                            double *leaves);

// Whether two places, and so all between them, are beyond one side of a window.
static inline bool prowl_window_misses(const ProwlViewWindow *window, ProwlVector a, ProwlVector b) {
    a = prowl_subtract(a, window->apex);
    b = prowl_subtract(b, window->apex);
    return prowl_min(prowl_max(prowl_cross(window->right, a), prowl_cross(window->right, b)),
                     prowl_max(prowl_cross(a, window->left), prowl_cross(b, window->left))) < 0;
}

static inline bool prowl_window_misses_bounds(const ProwlViewWindow *window, ProwlBounds bounds) {
    ProwlVector right = window->right, left = window->left, min = bounds.min, max = bounds.max;
    // The corners that are farthest inside each side.
    return prowl_window_misses(window, (ProwlVector){right.y < 0 ? max.x : min.x, right.x > 0 ? max.y : min.y},
                               (ProwlVector){left.y > 0 ? max.x : min.x, left.x < 0 ? max.y : min.y});
}

// walk.c
typedef enum { PROWL_WALK_UNSURE, PROWL_WALK_CLEAR, PROWL_WALK_BLOCKED } ProwlSightWalkResult;

static inline bool prowl_can_walk_sight(const ProwlScene *scene) {
    return !scene->has_stray_walls && prowl_walls_are_borders(scene->zone);
}
// `located` is as a viewer's. A line is clear only if nothing blocks or conceals it.
ProwlSightWalkResult prowl_walk_sight(const ProwlScene *scene, int32_t located, ProwlPoint eye, ProwlPoint point);

// sight.c
// Shares of a body's height: that of the point which is looked for first, and one below which none is.
#define PROWL_CORE_SHARE 0.4F
#define PROWL_LOWEST_SHARE 0.16
// A ProwlObstacleVisitor that goes on past those that neither block nor conceal.
bool prowl_is_clear_obstacle(void *context, const ProwlObstacle *obstacle);
// As prowl_scene_settle, for any point whose height is within `margin` of the zone's ground.
ProwlPoint prowl_settle_within(const ProwlScene *scene, ProwlPoint point, double margin);

#endif
