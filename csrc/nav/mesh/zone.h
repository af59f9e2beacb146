// The inside of a zone, for the parts of Prowl that build on it.
#ifndef PROWL_NAV_MESH_ZONE_H
#define PROWL_NAV_MESH_ZONE_H

#include "base/heap.h"
#include "base/random.h"
#include "base/roster.h"
#include "nav/mesh/occluders.h"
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
    bool ignores_obstacles;                   // and doors
    ProwlKeys keys;
} ProwlBody;

// The zone as one kind of body finds it: obstacles and forbidden areas cut out, and walls thickened.
typedef struct {
    ProwlMesh mesh;
    ProwlBody body;  // with its clearance perhaps rounded up, and only the kinds and keys that make a difference
    int pins;        // a view with no pins may be dropped when another is asked for
    bool is_partial; // only some of the ground has been cut so far, and the rest is missing
    bool is_private; // it is only the source of one view with keys
    ProwlAttachment planner;
    struct ProwlCellMap *map; // how the mesh was cut, so that a change can cut just a part of it again
} ProwlView;

// Working memory for floods over a mesh's triangles. A triangle is marked while its mark equals `stamp`.
typedef struct {
    PROWL_ARRAY(uint32_t) marks;
    uint32_t stamp;
    ProwlHeap heap;
} ProwlFlood;

struct ProwlQuery {
    const ProwlZone *zone;
    ProwlFlood flood;
    ProwlRandom random;
    // Each list is made when it is first needed, and is kept with its mesh's revision plus one.
    ProwlIndices groups;  // the user's number for each component of the plain view
    ProwlHeap base_areas; // the running total of the areas of the base's triangles
    uint64_t groups_revision, areas_revision;
    ProwlAttachment paths, sound;
};

struct ProwlZone {
    int references;
    ProwlFrame frame;
    double inset; // 0 where it is unknown
    bool inset_is_known;
    double climb, margin; // as in its definition, but never left 0 for a default
    ProwlBounds loaded_bounds;
    // The bare ground. It is as it was loaded while its revision is 0, and afterwards changes in place as a view does.
    ProwlMesh base;
    ProwlMesh *sight; // the ground that sight crosses, which changes likewise; NULL where that is `base`
    ProwlMesh
        *floor; // before it was shrunk, or NULL. It may be `sight` itself, so after a change use the frozen copy's
    ProwlOccluders occluders;
    double tile_size; // of the grid that it was made from, or 0
    ProwlKinds kinds, keys;
    double rates[PROWL_MAX_KINDS]; // what a kind named "cost <number>" costs by default; 0 for any other
    bool has_rates;
    ProwlRoster members;
    PROWL_ARRAY(ProwlLink) links;
    uint64_t link_revision;               // rises whenever a link is added, switched or removed
    PROWL_ARRAY(ProwlObstacle) obstacles; // doors and concealing volumes too
    int32_t door_count;
    uint64_t door_revision; // rises whenever a door is added, set or removed
    // Where the ground or anything on it has changed, kept as a mesh keeps its changes.
    uint64_t revision;
    ProwlChange changes[PROWL_REMEMBERED_CHANGES];
    ProwlAttachment searcher, senses;
    // What the ground follows, such as a grid. `catch_up` applies what has changed there, and is quick if nothing has.
    ProwlAttachment source;
    bool (*catch_up)(ProwlZone *zone);

    ProwlRepairs repairs;
    ProwlView plain;                    // the view for a zeroed body
    PROWL_ARRAY(ProwlView *) views;     // the others, the most recently used last
    PROWL_ARRAY(ProwlArea) areas;       // in the order they were added, as links are
    bool ground_kinds[PROWL_MAX_KINDS]; // the kinds that `base` or any area has ever had
    bool kept_kinds[PROWL_MAX_KINDS];   // those whose numbers never go to other names
    ProwlKeys door_keys;                // those that any door has ever had, and PROWL_OPENS_NO_DOORS once there is one
    struct ProwlFootprints *footprints; // NULL until the first obstacle, area or view, as the scratch is
    struct ProwlCutScratch *scratch;
    ProwlRoster loaded_members;          // the ids of the members that it came with
    uint64_t restores;                   // how often saved changes have been restored
    int loaded_kinds;                    // how many names the ground came with
    ProwlZone *frozen;                   // a copy as it was loaded, once it has been attached or its ground has changed
    ProwlAttachment encoded;             // in such a copy: its saved form
    struct ProwlGroundState *ground;     // NULL until the ground first changes
    PROWL_ARRAY(double) gaps;            // the clearances that just pass its usual gaps, rising; made when first needed
    int32_t edit_kinds[PROWL_MAX_KINDS]; // how many edits of the ground have each kind
    ProwlFlood flood;                    // for changes
    ProwlQuery query;
    ProwlPhase phases[PROWL_ZONE_PHASES];
    int64_t work;
};

// What a kind costs, as a multiple of its length. `costs` may be NULL.
static inline double prowl_zone_rate(const ProwlZone *zone, const ProwlCosts *costs, ProwlKind kind) {
    for (int i = 0; costs && i < costs->count; i++) {
        if (costs->kinds[i] == kind) return costs->multipliers[i];
    }
    return zone->rates[kind] > 0 ? zone->rates[kind] : 1;
}

// `costs` may be NULL.
ProwlBody prowl_body(double clearance, const ProwlCosts *costs);
// A body that is stepped by hand opens no doors.
static inline ProwlBody prowl_stepping_body(double clearance) {
    ProwlBody body = {.clearance = clearance};
    prowl_give_key(&body.keys, PROWL_OPENS_NO_DOORS);
    return body;
}
// Bodies with keys, and otherwise alike, have at most so many views, unless all are pinned: four on a large zone, and
// more on a small one. For one more set of keys, one of those views is cut again at the doors where they differ.
int32_t prowl_zone_views_with_keys(const ProwlZone *zone, double clearance);
static inline bool prowl_holds_keys(const ProwlKeys *keys) {
    uint64_t any = 0;
    for (int word = 0; word < PROWL_COUNT(keys->bits); word++) any |= keys->bits[word];
    return any != 0 && !prowl_has_key(keys, PROWL_OPENS_NO_DOORS);
}
// Whether a way of at most `length`, which may be infinite, could touch a door that only these keys open. Where none
// could, the view without keys serves as well, and no other has to be brought up to date.
bool prowl_keys_matter(const ProwlZone *zone, const ProwlKeys *keys, ProwlVector from, ProwlVector to, double length);
// How many doors admit one of two sets of keys and not the other.
int32_t prowl_zone_doors_between(const ProwlZone *zone, const ProwlKeys *a, const ProwlKeys *b);
// The view for a body, whole and up to date; NULL when memory runs out, which for a zeroed body it never does.
ProwlView *prowl_zone_view(ProwlZone *zone, const ProwlBody *body);
// That view if it is whole and up to date already; else NULL. Any thread may ask.
const ProwlView *prowl_zone_find_view(const ProwlZone *zone, const ProwlBody *body);
// The same view, but if it has a clearance it holds only what has been cut so far: nothing, when it is new.
// It is a valid mesh, with false walls where the rest is missing. What is cut stays cut.
ProwlView *prowl_zone_partial_view(ProwlZone *zone, const ProwlBody *body);
// Cuts what a view lacks within some bounds, while `*budget` lasts, and takes 1 from that for each triangle of the
// source. Gives whether nothing is lacking there now; after a lack of memory the budget is negative.
bool prowl_view_extend(ProwlZone *zone, ProwlView *view, ProwlBounds bounds, int64_t *budget);
// Where a point stands in a view, as prowl_mesh_locate says it, with `snap` for its reach. The floor is picked before
// anything is cut out, and a point too near a wall is moved clear on its own side. Any thread may ask.
int prowl_zone_locate(const ProwlZone *zone, const ProwlView *view, ProwlPoint point, double snap,
                      ProwlPlace places[PROWL_MAX_PLACES]);
// The member that a handle names, if it has that role; else NULL.
static inline const ProwlMember *prowl_zone_member(const ProwlZone *zone, ProwlHandle handle, int role) {
    const ProwlMember *member = prowl_roster_member(&zone->members, handle);
    return member && member->role == role ? member : NULL;
}
// The first door that is not open on a straight way, grown by the inset and `margin`; NULL if there is none. `share` is
// set to how far along the way it is met, from 0 to 1. Any thread may ask.
const ProwlObstacle *prowl_zone_door_ahead(const ProwlZone *zone, ProwlPoint from, ProwlPoint to, double margin,
                                           double *share);
// Brings `query->groups` up to date. False when memory runs out.
bool prowl_query_number_groups(ProwlQuery *query);
// Unmarks `count` triangles and empties the heap. False when memory runs out.
bool prowl_flood_begin(ProwlFlood *flood, int32_t count);

#endif
