// What searches keep with a view of a zone. It is brought up to date on the zone's thread, and only read after that.
#ifndef PROWL_PATH_PLANNER_H
#define PROWL_PATH_PLANNER_H

#include "nav/mesh/zone.h"
#include "nav/path/graph.h"
#include "nav/path/index.h"

// An enabled link in one direction, between two pieces of the mesh.
typedef struct {
    int32_t from_piece, to_piece;
    int32_t post;
} ProwlHop;

typedef struct {
    ProwlIndex *index; // NULL where the mesh proved too open to index
    bool is_built;
    bool fits_a_revision; // it is numbered as the view's mesh was at `revision`
    uint64_t revision;
} ProwlHeldIndex;

typedef struct {
    ProwlView *view;
    // Link i of the zone has post 2i at its start and 2i + 1 at its end.
    ProwlGraph graph;
    PROWL_ARRAY(ProwlHop) hops; // by `from_piece`
    bool is_valid;
    uint64_t revision, link_revision;

    // Obstacles only lengthen paths, so a path from the index of the bare ground that touches none is the shortest.
    ProwlHeldIndex bare, latest;
    bool is_prepared;   // and so holds a pin on its view
    bool is_kept_fresh; // by the background
} ProwlPlanner;

// The planner for a body, up to date; NULL when memory runs out.
ProwlPlanner *prowl_zone_planner(ProwlZone *zone, const ProwlBody *body);

// The one that was built for the mesh as it stands, or NULL.
static inline const ProwlHeldIndex *prowl_planner_fitting_index(const ProwlPlanner *planner) {
    uint64_t revision = planner->view->mesh.revision;
    if (planner->bare.fits_a_revision && planner->bare.revision == revision) return &planner->bare;
    return planner->latest.fits_a_revision && planner->latest.revision == revision ? &planner->latest : NULL;
}

#endif
