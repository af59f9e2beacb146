// A zone: a navigation mesh, with the obstacles, areas and links that are added to it.
// One thread at a time may call into a zone.
#ifndef PROWL_ZONE_H
#define PROWL_ZONE_H

#include "prowl/geometry.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct ProwlZone ProwlZone;

// The most points that a soup may have, and the most triangles that its faces may make.
enum { PROWL_MAX_TRIANGLES = 1 << 24 };

typedef struct {
    ProwlFrame frame;
    double weld;  // vertices this near become one; negative for 1e-5 of the extent
    double inset; // how far the ground was shrunk; negative where that is unknown
    double step;  // open edges that coincide from above are joined where their heights differ by no more than this
    // The faces are proper triangles that share their vertices, as a builder or a save gives them: nothing is welded or
    // mended, and triangles keep their order. They are still checked.
    bool exact;
    // With `exact`: one height for each of the soup's corners, to use instead of its point's, or NULL. Triangles that
    // share their points can then meet at a step.
    const double *corner_heights;
    // The ground that sight crosses, where it is not the mesh grown by the inset: proper triangles, or NULL.
    const ProwlSoup *sight;
} ProwlZoneDefinition;

PROWL_API ProwlZoneDefinition prowl_zone_defaults(void);
PROWL_API ProwlStatus prowl_zone_create(const ProwlSoup *soup, const ProwlZoneDefinition *definition, ProwlZone **zone,
                                        ProwlError *error);
// A zone starts with one reference, and is freed with its last.
PROWL_API ProwlZone *prowl_zone_retain(ProwlZone *zone);
PROWL_API void prowl_zone_release(ProwlZone *zone);
PROWL_API size_t prowl_zone_bytes(const ProwlZone *zone);

// What was mended while a zone was made.
typedef struct {
    int32_t welded;      // vertices that were merged with another
    int32_t t_junctions; // edges that were split where a neighbour's vertex lay on them
    int32_t flipped;     // faces wound against the majority
    int32_t concave;     // faces that were not convex
    int32_t duplicate;   // triangles that repeated another
    int32_t empty;       // faces without area, and slivers folded over a neighbour
    int32_t vertical;    // upright faces, such as the risers of stairs, which became steps
    int32_t branching;   // edges with more than two faces, of which two stay joined
} ProwlRepairs;

// The zone as it stands, with its obstacles cut out. `min` and `max` bound it as it was made.
typedef struct {
    ProwlFrame frame;
    int32_t vertices, polygons, groups;
    double area, inset;
    bool inset_is_known;
    ProwlPoint min, max;
    ProwlRepairs repairs;
} ProwlZoneInfo;

PROWL_API ProwlZoneInfo prowl_zone_info(const ProwlZone *zone);

// Polygons and groups count from 0 here. A status is PROWL_OK, one that is named, or PROWL_OUT_OF_MEMORY.

// PROWL_OFF_MESH if nothing lies within `reach`, seen from above, which may be infinite.
PROWL_API ProwlStatus prowl_zone_nearest(const ProwlZone *zone, ProwlPoint point, double reach, ProwlPoint *nearest);
// -1 off the mesh. A polygon's number lasts until an obstacle or an area changes near it.
PROWL_API int32_t prowl_zone_polygon(const ProwlZone *zone, ProwlPoint point);
// PROWL_OFF_MESH.
PROWL_API ProwlStatus prowl_zone_group(ProwlZone *zone, ProwlPoint point, int32_t *group);
// Whether a straight walk leads to that point, on that floor.
PROWL_API bool prowl_zone_can_walk(const ProwlZone *zone, ProwlPoint from, ProwlPoint to);

typedef struct {
    ProwlPoint point;   // one tolerance inside the wall
    ProwlVector normal; // a unit vector toward the ground
    double distance;    // to the wall itself, seen from above
} ProwlWallHit;

// The first wall on a straight walk. PROWL_CLEAR or PROWL_START_OFF_MESH.
PROWL_API ProwlStatus prowl_zone_raycast(const ProwlZone *zone, ProwlPoint from, ProwlPoint to, ProwlWallHit *hit);
// The nearest wall of the floor that a point stands on. PROWL_OFF_MESH.
PROWL_API ProwlStatus prowl_zone_nearest_wall(ProwlZone *zone, ProwlPoint point, ProwlWallHit *hit);

typedef struct {
    const ProwlPoint *near; // NULL for anywhere
    double radius;          // about `near`, seen from above; it may be infinite
    int32_t group;          // -1 for any
    uint64_t *state;        // of the random numbers, where any value is a good seed; NULL for the zone's own
} ProwlRandomOptions;

// Uniform by area, among the points that can be reached from `near`. PROWL_OFF_MESH if there is none.
PROWL_API ProwlStatus prowl_zone_random_point(ProwlZone *zone, const ProwlRandomOptions *options, ProwlPoint *point);

typedef struct {
    ProwlPoint point;
    int32_t polygon;
    bool hit; // a wall was in the way
} ProwlStep;

// Steps toward `to`, sliding along walls. `polygon` is the last step's, or -1. PROWL_START_OFF_MESH.
PROWL_API ProwlStatus prowl_zone_clamp_step(ProwlZone *zone, ProwlPoint from, ProwlPoint to, int32_t polygon,
                                            double clearance, ProwlStep *step);

// Obstacles, areas and links share one set of ids; a zeroed id asks for a number. A change that fails changes nothing.
// A handle that was removed, or that names another kind of member, gives PROWL_BAD_ARGUMENT.

typedef struct {
    ProwlPoint position; // of the centre of the shape's bounds, and halfway from its bottom to its top
    double angle;        // about that centre
    bool enabled;
} ProwlPose;

// Where a shape stands as it is given, enabled.
PROWL_API ProwlPose prowl_shape_pose(const ProwlShape *shape);
// The zone keeps a copy of the shape, and cuts it out grown by the inset. `pose` may be NULL.
PROWL_API ProwlStatus prowl_zone_add_obstacle(ProwlZone *zone, const ProwlShape *shape, const ProwlPose *pose,
                                              ProwlId id, ProwlHandle *handle, ProwlError *error);
PROWL_API ProwlStatus prowl_zone_pose_obstacle(ProwlZone *zone, ProwlHandle obstacle, ProwlPose pose,
                                               ProwlError *error);

// Names the ground under a shape. Where areas overlap, the later one holds.
PROWL_API ProwlStatus prowl_zone_add_area(ProwlZone *zone, const char *name, const ProwlShape *shape, ProwlId id,
                                          ProwlHandle *handle, ProwlError *error);

typedef struct {
    ProwlPoint from, to;
    double cost;      // negative for its length
    const char *kind; // may be NULL
    bool both_ways, enabled;
    ProwlId id;
} ProwlLinkDefinition;

// A link with an end off the mesh is kept, but no path takes it.
PROWL_API ProwlStatus prowl_zone_add_link(ProwlZone *zone, const ProwlLinkDefinition *definition, ProwlHandle *handle,
                                          ProwlError *error);
PROWL_API ProwlStatus prowl_zone_enable_link(ProwlZone *zone, ProwlHandle link, bool enabled, ProwlError *error);

// Removes an obstacle, an area or a link.
PROWL_API ProwlStatus prowl_zone_remove(ProwlZone *zone, ProwlHandle member, ProwlError *error);

enum { PROWL_MAX_COSTS = 32 };

// What areas and kinds of link cost, as multiples of their length. A zeroed table makes everything cost 1.
typedef struct {
    int count;
    ProwlKind kinds[PROWL_MAX_COSTS];    // in rising order
    double multipliers[PROWL_MAX_COSTS]; // positive; INFINITY forbids
} ProwlCosts;

#ifdef __cplusplus
}
#endif
#endif
