// The inside of a scene: trees of fixed occluders and the zone's obstacles, all under one index.
#ifndef PROWL_SENSE_SCENE_H
#define PROWL_SENSE_SCENE_H

#include "nav/mesh/locator.h"
#include "nav/mesh/zone.h"
#include "prowl/sense.h"
#include "sense/tree.h"

// A tree in its place: either one of the zone's placements, or what stands in for them in one region of the ground.
// The regions cover the plane without overlapping, and each holds its lower borders.
typedef struct {
    ProwlTree *tree; // NULL in a region with nothing in it, and in a free part
    ProwlPoint offset;
    int64_t key; // the placement's; else PROWL_REGION_PART or PROWL_FREE_PART
    ProwlBounds region;
    bool is_stale; // the region's ground has changed since its tree was built
} ProwlScenePart;

enum { PROWL_FREE_PART = 0, PROWL_REGION_PART = -1 };

// What the index holds for one slot of the zone's roster.
typedef struct {
    bool is_indexed;
    ProwlEntry entry;
    uint32_t stamp;
} ProwlSceneSlot;

struct ProwlScene {
    const ProwlZone *zone;
    bool is_flat;
    double tolerance;   // a point this near a surface is on it
    double body_radius; // the zone's inset, or a guess at it: the scale of gaps and heights that matter
    ProwlLocator index; // a part is the item twice its number, and a slot is one more than twice its number
    PROWL_ARRAY(ProwlScenePart) parts;
    PROWL_ARRAY(ProwlSceneSlot) slots;
    uint32_t stamp;
    bool is_current; // with the zone at these revisions:
    const ProwlMesh *ground;
    uint64_t obstacle_revision, ground_revision;
    int64_t placement_revision;
    uint64_t revision;       // rises with every update
    uint64_t level_revision; // rises with every update that changes the fixed occluders or the ground
    ProwlAttachment sound;   // the last noise, and the ways that it has taken
};

// The ground whose borders are the walls, where the zone has no occluders.
static inline const ProwlMesh *prowl_open_ground(const ProwlZone *zone) {
    return zone->sight ? zone->sight : &zone->base;
}

// The same as prowl_zone_scene, for the queries that keep working memory in the scene.
ProwlScene *prowl_update_scene(ProwlZone *zone);

static inline const ProwlObstacle *prowl_scene_obstacle(const ProwlScene *scene, int32_t item) {
    return &scene->zone->obstacles.items[scene->zone->members.slots.items[item / 2].index];
}

static inline ProwlPoint prowl_scene_point(const ProwlScene *scene, ProwlPoint point) {
    return (ProwlPoint){point.x, point.y, scene->is_flat ? 0 : point.height};
}

// Offers the fixed occluders and the obstacles that may overlap a box, until either visitor gives false. Gives false if
// one did. `visit_occluder` may be NULL.
typedef bool ProwlObstacleVisitor(void *context, const ProwlObstacle *obstacle);
bool prowl_scene_overlap(const ProwlScene *scene, ProwlPoint min, ProwlPoint max, ProwlOccluderVisitor *visit_occluder,
                         ProwlObstacleVisitor *visit_obstacle, void *context);

// borders.c: the occluders that stand in for a level, in a region of a zone's ground.
// Counts them roughly, and gives the bounds of the places by which they belong to regions.
int32_t prowl_count_borders(const ProwlScene *scene, ProwlBounds region, ProwlBounds *places);
// Adds them to a set. False when memory runs out.
bool prowl_add_borders(const ProwlScene *scene, ProwlBounds region, ProwlOccluderSet *set);
// How far from a change to the ground they may differ.
static inline double prowl_border_reach(const ProwlScene *scene) {
    return scene->is_flat ? 2 * scene->zone->inset : 8 * scene->body_radius;
}
// Narrows the shares of a segment to those that are over or under a triangle. False if that leaves none.
bool prowl_clip_to_triangle(const ProwlMesh *mesh, int32_t triangle, ProwlVector from, ProwlVector to, double *enters,
                            double *leaves);

// sight.c: as prowl_scene_settle, for any point whose height is within `margin` of the zone's ground.
ProwlPoint prowl_settle_within(const ProwlScene *scene, ProwlPoint point, double margin);

#endif
