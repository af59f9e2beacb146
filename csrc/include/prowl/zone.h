// A zone: a navigation mesh, with the obstacles, doors, areas and links that are added to it.
// Any number of threads may call the functions that take a const zone or a query of their own, as long as none is
// calling a function that takes the zone without const.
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
    double weld;   // vertices this near become one; negative for 1e-5 of the extent
    double inset;  // how far the ground was shrunk; negative where that is unknown
    double step;   // open edges that coincide from above are joined where their heights differ by no more than this
    double climb;  // the highest step that a walker takes; 0 for a guess from `step` or the inset
    double margin; // how far short of the level's open edge the ground may stop; 0 for a guess from the inset
    // The faces are proper triangles that share their vertices, as a builder or a save gives them: nothing is welded or
    // repaired, and triangles keep their order. They are still checked.
    bool exact;
    // With `exact`: one height for each of the soup's corners, to use instead of its point's, or NULL. Triangles that
    // share their points can then meet at a step.
    const double *corner_heights;
    // The ground that sight crosses, where it is not the mesh grown by the inset: proper triangles, or NULL.
    const ProwlSoup *sight;
    // In 2D, the ground before it was shrunk, with its areas, where `sight` is not that: proper triangles, or NULL.
    const ProwlSoup *floor;
    bool sight_is_floor;
} ProwlZoneDefinition;

PROWL_API ProwlZoneDefinition prowl_zone_defaults(void);
PROWL_API ProwlStatus prowl_zone_create(const ProwlSoup *soup, const ProwlZoneDefinition *definition, ProwlZone **zone,
                                        ProwlError *error);
// A zone starts with one reference, and is freed with its last.
PROWL_API ProwlZone *prowl_zone_retain(ProwlZone *zone);
PROWL_API void prowl_zone_release(ProwlZone *zone);
PROWL_API size_t prowl_zone_bytes(const ProwlZone *zone);

// One thread's memory for asking about one zone, which it only reads. It must not be used once that zone is freed.
typedef struct ProwlQuery ProwlQuery;

// NULL when memory runs out.
PROWL_API ProwlQuery *prowl_query_create(const ProwlZone *zone);
// Takes NULL.
PROWL_API void prowl_query_destroy(ProwlQuery *query);
// The query that a zone owns, for a host with one thread.
PROWL_API ProwlQuery *prowl_zone_query(ProwlZone *zone);

// Brings a zone that follows a grid up to date, which the functions that take a const zone cannot do themselves.
// False when memory runs out, and then the zone is as it was.
PROWL_API bool prowl_zone_catch_up(ProwlZone *zone);
// It rises whenever ground is added or removed.
PROWL_API uint64_t prowl_zone_ground_revision(const ProwlZone *zone);

// What was repaired while a zone was made.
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

// The zone as it stands, with its obstacles cut out. `min` and `max` bound it without them.
typedef struct {
    ProwlFrame frame;
    int32_t vertices, polygons, groups;
    double area, inset;
    bool inset_is_known;
    ProwlPoint min, max;
    ProwlRepairs repairs;
} ProwlZoneInfo;

PROWL_API ProwlZoneInfo prowl_zone_info(const ProwlZone *zone);

// The work of keeping the zone's meshes up to date, counted in triangles made.
enum { PROWL_ZONE_OBSTACLE_PHASE, PROWL_ZONE_CLEARANCE_PHASE, PROWL_ZONE_GROUND_PHASE, PROWL_ZONE_PHASES };
PROWL_API const ProwlPhase *prowl_zone_phases(const ProwlZone *zone);
// A running count of the work of searches for cover and places, and of those for paths that have `most_work`, in the
// units of a search's budget. What a call adds depends on no cache, so a budget may rest on it.
PROWL_API int64_t prowl_zone_work(const ProwlZone *zone);

// How far off the mesh the end of a path may lie, unless the user says otherwise.
PROWL_API double prowl_zone_default_snap(const ProwlZone *zone);
// Whether there is ground within `reach` of a point, under an obstacle or not.
PROWL_API bool prowl_zone_has_ground(const ProwlZone *zone, ProwlPoint point, double reach);

typedef struct {
    ProwlPoint corners[3];
    bool is_wall[3]; // the edge that leaves each corner
} ProwlPolygon;

// The first polygon with this number or a higher one; -1 if there is none.
PROWL_API int32_t prowl_zone_next_polygon(const ProwlZone *zone, int32_t number, ProwlPolygon *polygon);

// Polygons and groups count from 0 here. A status is PROWL_OK, one that is named, or PROWL_OUT_OF_MEMORY.

// PROWL_OFF_MESH if nothing lies within `reach`, seen from above, which may be infinite.
PROWL_API ProwlStatus prowl_zone_nearest(const ProwlZone *zone, ProwlPoint point, double reach, ProwlPoint *nearest);
// -1 off the mesh. A polygon's number lasts until an obstacle or an area changes near it.
PROWL_API int32_t prowl_zone_polygon(const ProwlZone *zone, ProwlPoint point);
// PROWL_OFF_MESH.
PROWL_API ProwlStatus prowl_query_group(ProwlQuery *query, ProwlPoint point, int32_t *group);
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
PROWL_API ProwlStatus prowl_query_nearest_wall(ProwlQuery *query, ProwlPoint point, ProwlWallHit *hit);

typedef struct {
    const ProwlPoint *around; // NULL for anywhere
    double radius;            // about that point, seen from above; it may be infinite
    int32_t group;            // -1 for any
    uint64_t *state;          // of the random numbers, where any value is a good seed; NULL for the query's own
} ProwlRandomOptions;

// Uniform by area, among the points that can be reached from `near`. PROWL_OFF_MESH if there is none.
PROWL_API ProwlStatus prowl_query_random_point(ProwlQuery *query, const ProwlRandomOptions *options, ProwlPoint *point);

typedef struct {
    ProwlPoint point;
    int32_t polygon;
    bool hit; // a wall was in the way
} ProwlStep;

// Steps each body toward its target, sliding along walls and shut doors. `steps[i]` holds the start and the last
// polygon or -1, and gets the end. A body that starts off the mesh stays where it is, with the polygon -1.
// When memory runs out no body has moved.
PROWL_API ProwlStatus prowl_zone_clamp_steps(ProwlZone *zone, ProwlStep *steps, const ProwlVector *targets,
                                             int32_t count, double clearance);
// The same; or PROWL_BAD_ARGUMENT unless prowl_zone_ready has been given this clearance since the zone last changed.
PROWL_API ProwlStatus prowl_query_clamp_steps(const ProwlQuery *query, ProwlStep *steps, const ProwlVector *targets,
                                              int32_t count, double clearance);

// A zone's members share one set of ids; a zeroed id asks for a number. A change that fails changes nothing.
// A handle that was removed, or that names another kind of member, gives PROWL_BAD_ARGUMENT.
enum { PROWL_ROLE_OBSTACLE, PROWL_ROLE_LINK, PROWL_ROLE_AREA, PROWL_ROLE_DOOR, PROWL_ROLE_GROUND, PROWL_ROLE_PIECE };

PROWL_API const struct ProwlRoster *prowl_zone_roster(const ProwlZone *zone);
PROWL_API ProwlStatus prowl_zone_remove(ProwlZone *zone, ProwlHandle member, ProwlError *error);

// The number of a name for areas and links. A number goes to another name once no member has it, unless it is `kept`.
PROWL_API ProwlStatus prowl_zone_add_kind(ProwlZone *zone, const char *name, bool kept, ProwlKind *kind,
                                          ProwlError *error);
// 0 if the zone has no such name.
PROWL_API ProwlKind prowl_zone_find_kind(const ProwlZone *zone, const char *name);
// NULL for 0.
PROWL_API const char *prowl_zone_kind_name(const ProwlZone *zone, ProwlKind kind);

// A set of keys, with a bit for the number of each. A body whose set has PROWL_OPENS_NO_DOORS is stopped by every door.
typedef struct {
    uint64_t bits[PROWL_MAX_KINDS / 64];
} ProwlKeys;

enum { PROWL_OPENS_NO_DOORS = 0 };

static inline bool prowl_has_key(const ProwlKeys *keys, int key) { return keys->bits[key / 64] >> key % 64 & 1; }
static inline void prowl_give_key(ProwlKeys *keys, int key) { keys->bits[key / 64] |= (uint64_t)1 << key % 64; }
// Adds a key to a set by its name. A zone knows up to 255, and keeps their numbers.
PROWL_API ProwlStatus prowl_zone_add_key(ProwlZone *zone, const char *name, ProwlKeys *keys, ProwlError *error);
// NULL for a number that no key has.
PROWL_API const char *prowl_zone_key_name(const ProwlZone *zone, int key);

typedef struct {
    ProwlPoint position; // of the centre of the shape's bounds, and halfway from its bottom to its top
    double angle;        // about that centre
    bool enabled;
} ProwlPose;

typedef enum { PROWL_DOOR_OPEN, PROWL_DOOR_SHUT, PROWL_DOOR_LOCKED } ProwlDoorState;

static inline const char *prowl_door_state_name(ProwlDoorState state) {
    return state == PROWL_DOOR_OPEN ? "open" : state == PROWL_DOOR_SHUT ? "shut" : "locked";
}

// A door with keys is opened only by a body that holds one of them. One without is opened by anyone, unless locked.
typedef struct {
    ProwlDoorState state;
    double open_time; // in seconds
    bool shut_behind; // whoever opens it shuts it again
    ProwlKeys keys;
} ProwlDoor;

// An obstacle, a door, or a volume that conceals.
typedef struct {
    ProwlHandle handle;
    ProwlShape shape; // where it stands now, before it is grown by the inset
    ProwlBounds bounds;
    bool enabled;        // for a door: it is not open
    ProwlShape original; // as it was given
    ProwlPoint position;
    double angle;
    bool is_door;
    ProwlDoor door;
    ProwlHandle piece; // the attached piece that brought it, and with which it goes
} ProwlObstacle;

// Where a shape stands as it is given, enabled.
PROWL_API ProwlPose prowl_shape_pose(const ProwlShape *shape);
// The zone keeps a copy of the shape, and cuts it out grown by the inset. `pose` may be NULL.
PROWL_API ProwlStatus prowl_zone_add_obstacle(ProwlZone *zone, const ProwlShape *shape, const ProwlPose *pose,
                                              ProwlId id, ProwlHandle *handle, ProwlError *error);
PROWL_API ProwlStatus prowl_zone_pose_obstacle(ProwlZone *zone, ProwlHandle obstacle, ProwlPose pose,
                                               ProwlError *error);
// An obstacle or a door; NULL for any other handle. As for every member, the pointer lasts until the zone changes.
PROWL_API const ProwlObstacle *prowl_zone_obstacle(const ProwlZone *zone, ProwlHandle handle);

// A door is a wall only to the bodies that it does not admit.
PROWL_API ProwlStatus prowl_zone_add_door(ProwlZone *zone, const ProwlShape *shape, const ProwlDoor *door, ProwlId id,
                                          ProwlHandle *handle, ProwlError *error);
// Opening or shutting a door without keys cannot run out of memory.
PROWL_API ProwlStatus prowl_zone_set_door(ProwlZone *zone, ProwlHandle handle, const ProwlDoor *door,
                                          ProwlError *error);
// Whether the door is open, or a body with these keys may open it.
PROWL_API bool prowl_door_admits(const ProwlDoor *door, const ProwlKeys *keys);

typedef struct {
    ProwlHandle handle;
    ProwlShape shape;
    ProwlKind kind;
    ProwlHandle piece;
} ProwlArea;

// Names the ground under a shape. Where areas overlap, the later one holds.
PROWL_API ProwlStatus prowl_zone_add_area(ProwlZone *zone, const char *name, const ProwlShape *shape, ProwlId id,
                                          ProwlHandle *handle, ProwlError *error);
PROWL_API const ProwlArea *prowl_zone_area(const ProwlZone *zone, ProwlHandle handle);

// How agents cross a link. Zeroed, any number cross at once, each at its own speed.
typedef struct {
    int32_t capacity; // how many may be on it; 0 for no limit
    bool has_duration;
    double duration; // in seconds
    double speed;    // along its length in 3D, where it has no duration; 0 for the agent's own
} ProwlLinkCrossing;

typedef struct {
    ProwlPoint from, to;
    double cost;      // negative for its length in 3D
    const char *kind; // may be NULL
    bool both_ways, enabled;
    ProwlId id;
    ProwlLinkCrossing crossing;
} ProwlLinkDefinition;

typedef struct {
    ProwlHandle handle;
    ProwlPoint from, to;
    double cost;
    ProwlKind kind;
    bool both_ways, enabled;
    ProwlLinkCrossing crossing;
    ProwlHandle piece;
} ProwlLink;

// A link with an end off the mesh is kept, but no path takes it.
PROWL_API ProwlStatus prowl_zone_add_link(ProwlZone *zone, const ProwlLinkDefinition *definition, ProwlHandle *handle,
                                          ProwlError *error);
PROWL_API ProwlStatus prowl_zone_enable_link(ProwlZone *zone, ProwlHandle link, bool enabled, ProwlError *error);
PROWL_API const ProwlLink *prowl_zone_link(const ProwlZone *zone, ProwlHandle handle);

enum { PROWL_MAX_COSTS = 32 };

// What areas and kinds of link cost, as multiples of their length, and which doors can be opened.
// A zeroed table makes everything cost 1, and holds no key.
typedef struct {
    int count;
    ProwlKind kinds[PROWL_MAX_COSTS];    // in rising order
    double multipliers[PROWL_MAX_COSTS]; // positive; INFINITY forbids
    ProwlKeys keys;
} ProwlCosts;

#ifdef __cplusplus
}
#endif
#endif
