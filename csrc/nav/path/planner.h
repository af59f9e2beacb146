// What searches keep with a view of a zone. It is brought up to date on the zone's thread, and after that any thread
// may search with it.
#ifndef PROWL_NAV_PATH_PLANNER_H
#define PROWL_NAV_PATH_PLANNER_H

#include "nav/mesh/zone.h"
#include "nav/path/index.h"
#include "nav/path/patches.h"

// An index that is built once searches have done enough work without it.
typedef struct {
    ProwlIndex *index; // may be NULL
    int64_t work;      // done by searches that it would have spared, since the mesh last made it untrue
    int64_t excess;    // the same for its landmarks alone
    int setbacks;      // how often in a row it was dropped before it had paid for itself
} ProwlIndexSlot;

// What the planners of one zone share.
typedef struct {
    ProwlIndexSlot bare;      // of the ground without obstacles; it stays true until ground is added
    uint64_t base_revision;   // when that was last checked
    ProwlBounds *areas;       // of each kind of ground; NULL until a search has weighed one
    ProwlKindPatches patches; // the same ground more closely
    uint64_t areas_revision;
} ProwlSharedPlanning;

// A link that may be entered, from one component of the mesh to another.
typedef struct {
    int32_t from_component, to_component;
    int32_t site;
} ProwlComponentLink;

typedef struct {
    ProwlView *view;
    ProwlSharedPlanning *shared;
    ProwlGraph graph;
    ProwlTangents tangents;
    PROWL_ARRAY(ProwlComponentLink) component_links; // by `from_component`
    bool is_valid;
    uint64_t revision, link_revision;

    // The work of searches since the zone last sped itself up that labels would have spared, and that landmarks would.
    // Both are atomic.
    int64_t unspared_work, excess_work;
    ProwlIndexSlot own; // of the view as it stood at the index's revision
    bool is_prepared;   // and so holds a pin on its view
    bool is_kept_fresh; // by the background
} ProwlPlanner;

// The planner for a view that is up to date, brought up to date too; NULL when memory runs out.
ProwlPlanner *prowl_view_planner(ProwlZone *zone, ProwlView *view, ProwlSharedPlanning *shared,
                                 const ProwlCosts *costs);
// The same if nothing needs to be done to it; else NULL. Any thread may ask.
ProwlPlanner *prowl_ready_planner(const ProwlZone *zone, const ProwlView *view, const ProwlCosts *costs);
// Sets how much its cache of tangents may take beside the indexes, and empties it if it takes much more.
void prowl_planner_limit_cache(ProwlPlanner *planner);
// Drops a slot's index, and waits longer for the next if this one was wasted.
void prowl_index_slot_clear(ProwlIndexSlot *slot);

// Whether the view is the ground that the bare index has, or would get, with the same numbering.
static inline bool prowl_planner_is_bare(const ProwlPlanner *planner) {
    const ProwlIndex *bare = planner->shared->bare.index;
    return !planner->view->map && (!bare || bare->revision == planner->view->mesh.revision);
}

// The index of the view as it stands, which may be unfinished; or NULL.
static inline const ProwlIndex *prowl_planner_fitting_index(const ProwlPlanner *planner) {
    if (prowl_planner_is_bare(planner)) return planner->shared->bare.index;
    const ProwlIndex *own = planner->own.index;
    return own && own->revision == planner->view->mesh.revision ? own : NULL;
}

#endif
