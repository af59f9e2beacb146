// The inside of a zone, for the parts of Prowl that build on it.
#ifndef PROWL_ZONE_ZONE_H
#define PROWL_ZONE_ZONE_H

#include "base/heap.h"
#include "base/random.h"
#include "base/roster.h"
#include "nav/mesh/query.h"

// Something that a higher layer keeps with a zone or a view, and that is released with it.
typedef struct {
    void *data;
    void (*release)(void *data);
    size_t (*bytes)(const void *data);
} ProwlAttachment;

// What decides which ground is walkable. A zeroed body is a point that may go anywhere.
typedef struct {
    double clearance;
    uint64_t forbidden[PROWL_MAX_KINDS / 64]; // a bit for each kind of area
    bool ignores_obstacles;
} ProwlBody;

// The zone as one kind of body finds it: obstacles and forbidden areas cut out, and walls thickened.
typedef struct {
    ProwlMesh mesh;
    ProwlBody body; // with its clearance rounded up to a class, and only the forbidden kinds that some ground has
    int pins;       // a view with no pins may be dropped when another is asked for
    ProwlAttachment planner;
    struct ProwlLedger *ledger; // how the mesh was cut, so that a change can cut just a part of it again
} ProwlView;

enum { PROWL_ROLE_OBSTACLE, PROWL_ROLE_LINK, PROWL_ROLE_AREA };

typedef struct {
    ProwlHandle handle;
    ProwlPoint from, to;
    double cost;
    ProwlKind kind;
    bool both_ways, enabled;
} ProwlLink;

typedef struct {
    ProwlHandle handle;
    ProwlShape shape; // where it stands now, before it is grown by the inset
    ProwlBounds bounds;
    bool enabled;
    ProwlShape original; // as it was given
    ProwlPoint position;
    double angle;
} ProwlObstacle;

typedef struct {
    ProwlHandle handle;
    ProwlShape shape;
    ProwlKind kind;
} ProwlArea;

// Working memory for floods over a mesh's triangles. A triangle is marked while its mark equals `stamp`.
typedef struct {
    PROWL_ARRAY(uint32_t) marks;
    uint32_t stamp;
    ProwlHeap heap;
} ProwlFlood;

struct ProwlZone {
    int references;
    ProwlFrame frame;
    double inset; // 0 where it is unknown
    bool inset_is_known;
    ProwlMesh base;   // as it was loaded; it never changes
    ProwlMesh *sight; // the ground that sight crosses; NULL where that is `base` grown by the inset
    ProwlKinds kinds;
    ProwlRoster members;
    PROWL_ARRAY(ProwlLink) links;
    uint64_t link_revision; // rises whenever a link is added, switched or removed
    PROWL_ARRAY(ProwlObstacle) obstacles;
    // Where obstacles and areas have changed, kept as a mesh keeps its changes.
    uint64_t revision;
    ProwlChange changes[PROWL_REMEMBERED_CHANGES];
    ProwlAttachment searcher;

    ProwlRepairs repairs;
    ProwlView plain;                    // the view for a zeroed body
    PROWL_ARRAY(ProwlView *) views;     // the others, the most recently used last
    PROWL_ARRAY(ProwlArea) areas;       // in the order they were added, as links are
    bool ground_kinds[PROWL_MAX_KINDS]; // the kinds that `base` or any area has ever had
    struct ProwlWorkshop *workshop;     // NULL until the first obstacle, area or view
    ProwlIndices groups;                // the user's number for each piece of the plain view
    uint64_t groups_revision;
    ProwlFlood flood;
    ProwlRandom random;
    ProwlHeap base_areas; // the running total of the areas of `base`, made when first needed
};

// `costs` may be NULL.
ProwlBody prowl_body(double clearance, const ProwlCosts *costs);
// The view for a body, made or brought up to date as needed; NULL when memory runs out.
// The view for a zeroed body is always up to date, and asking for it never fails.
ProwlView *prowl_zone_view(ProwlZone *zone, const ProwlBody *body);
// Where a point stands in a view, as prowl_mesh_locate says it, with `snap` for its reach. The floor is picked before
// anything is cut out, and a point too near a wall is moved clear on its own side. Any thread may ask.
int prowl_zone_locate(const ProwlZone *zone, const ProwlView *view, ProwlPoint point, double snap,
                      ProwlPlace places[PROWL_MAX_PLACES]);
// The member that a handle names, if it has that role; else NULL.
static inline const ProwlMember *prowl_zone_member(const ProwlZone *zone, ProwlHandle handle, int role) {
    const ProwlMember *member = prowl_roster_member(&zone->members, handle);
    return member && member->role == role ? member : NULL;
}
// As the functions that add, but into a given slot of the roster, or the lowest free one for PROWL_NONE.
ProwlStatus prowl_zone_restore_obstacle(ProwlZone *zone, int32_t slot, const ProwlShape *shape, const ProwlPose *pose,
                                        ProwlId id, ProwlHandle *handle, ProwlError *error);
ProwlStatus prowl_zone_restore_area(ProwlZone *zone, int32_t slot, const char *name, const ProwlShape *shape,
                                    ProwlId id, ProwlHandle *handle, ProwlError *error);
ProwlStatus prowl_zone_restore_link(ProwlZone *zone, int32_t slot, const ProwlLinkDefinition *definition,
                                    ProwlHandle *handle, ProwlError *error);
// Brings `zone->groups` up to date. False when memory runs out.
bool prowl_zone_number_groups(ProwlZone *zone);
// Unmarks `count` triangles and empties the heap. False when memory runs out.
bool prowl_flood_begin(ProwlFlood *flood, int32_t count);
// How far off the mesh the end of a path may lie, unless the user says otherwise.
double prowl_zone_default_snap(const ProwlZone *zone);

#endif
