// How a view is made from its source and kept up to date.
//
// A view without clearance cuts obstacles and areas out of the zone's base. A view with clearance cuts a band along
// every wall out of the matching view without. Either way the source is divided into cells: each of its triangles is
// one, halved again and again where many small shapes crowd it. What a cell becomes depends only on the shapes that
// touch it now, and both sides of a border find the same points on it, so a change cuts only the cells that it touches
// and the result never depends on what came before.
//
// An update first stages the new triangles, which may fail, and then puts them in the mesh, which cannot.
#ifndef PROWL_NAV_MESH_VIEW_H
#define PROWL_NAV_MESH_VIEW_H

#include "geometry/outlines.h"
#include "nav/mesh/build.h"
#include "nav/mesh/zone.h"

// Where an edge lies: along side 0, 1 or 2 of its source triangle, between two cells of it, or inside a cell.
enum { PROWL_SEAM = 3, PROWL_INSIDE = 4 };
// The component of a triangle that has only just been put in.
enum { PROWL_NO_COMPONENT_YET = -2 };
// Past these, changes are merged however far apart they are, and all the ground between them counts as changed.
enum { PROWL_MAX_PENDING = 256, PROWL_MAX_LOGGED = 32 };
// A cell has the number of its source triangle, or this plus its place among the halves.
enum { PROWL_FIRST_HALF = 1 << 29 };

typedef struct {
    int32_t first;      // of the view's triangles in it, or PROWL_NONE
    int32_t halves;     // the first of its two, or PROWL_NONE
    uint32_t stamp;     // equals the map's while it is being cut again, and is one less while it is only being checked
    bool is_cut;        // false for a cell that a partial view still lacks
    bool is_stale;      // it is in the map's list of those
    uint64_t signature; // with clearance: a hash of its source triangle and of the bands that were cut out of it
} ProwlCell;

// The triangle that a cell covers.
typedef struct {
    ProwlVector corner[3];
    int32_t source;
    uint8_t side[3];
} ProwlCellOutline;

typedef struct {
    ProwlCell cell;
    ProwlCellOutline outline;
} ProwlHalf;

// Where a triangle of the view came from.
typedef struct {
    int32_t cell, source;
    int32_t next; // in its cell
    uint8_t side[3];
} ProwlOrigin;

typedef struct ProwlCellMap {
    ProwlView *parent; // the source of a view with clearance, which it pins; else NULL
    const ProwlMesh *source;
    PROWL_ARRAY(ProwlCell) cells; // one for each of the source's triangles
    PROWL_ARRAY(ProwlHalf) halves;
    PROWL_ARRAY(ProwlOrigin) origins;
    ProwlIndices free_halves, free_triangles, free_vertices, free_components;
    ProwlIndices component_sizes;
    ProwlIndices stale; // source triangles that have been replaced since the last update
    // The first slots are kept for the base's own triangles and vertices, which so come back under their old numbers.
    int32_t kept_triangles, kept_vertices;
    int32_t lacking_cut; // how many cells a partial view has been extended by
    uint32_t stamp;
    bool is_invalid; // the cells do not match the mesh, so the next update starts from nothing
    int pending_count;
    ProwlChange pending[PROWL_MAX_PENDING]; // where the shapes or the walls have changed since the last update
} ProwlCellMap;

// What an obstacle or an area does to the ground.
typedef struct {
    ProwlOutlines outlines;
    ProwlBounds bounds;
    double bottom, top;
    double rank;    // orders areas by age, after obstacles, which are ordered by their outlines
    ProwlKind area; // 0 in an obstacle
    bool is_active; // it has an outline, and is in the index
    bool is_convex;
    bool is_door;
    ProwlDoor door;
    bool conceals; // then it has bounds, for the log, but is never active
} ProwlFootprint;

typedef struct ProwlFootprints {
    PROWL_ARRAY(ProwlFootprint) slots; // as in the zone's roster
    ProwlLocator index;
    double last_rank;
    size_t shape_bytes; // about what the members' shapes and outlines take
} ProwlFootprints;

static inline bool prowl_footprint_affects(const ProwlFootprint *footprint, const ProwlBody *body) {
    if (!footprint->is_active || footprint->area != 0) return footprint->is_active;
    return !body->ignores_obstacles && !(footprint->is_door && prowl_door_admits(&footprint->door, &body->keys));
}

// Every side, and the seams too.
enum { PROWL_CUTS = 15 };

// A shape at a cell. One that cuts only a neighbour still splits the edge between them.
typedef struct {
    ProwlOutlines outlines; // borrowed
    double rank;
    ProwlKind area; // 0 to remove the ground
    uint8_t sides;  // a bit for each side of the source triangle that it splits; PROWL_CUTS if it cuts the cell
    bool is_convex;
} ProwlCutter;

typedef struct {
    ProwlVector corner[3];
    ProwlHeights heights;
    ProwlEdge twin[3]; // a staged edge; for an edge of the mesh, -2 less its place in the rim; or PROWL_NONE
    ProwlOrigin origin;
    int32_t slot;
    ProwlKind area;
    uint8_t walls; // a bit for each edge that stitching need not try to join
} ProwlStaged;

// An edge that stays, and whose twin is removed.
typedef struct {
    ProwlEdge edge;
    int32_t cavity; // equal for edges that the removed triangles connected
} ProwlRimEdge;

typedef struct ProwlCutScratch {
    // The zone's log gets these when the change is complete.
    ProwlChange unlogged[PROWL_MAX_LOGGED];
    int unlogged_count;
    bool is_batching; // several changes are being made, and whoever makes them commits them
    bool is_silent;   // and announces them too
    double tolerance; // of the overlay
    ProwlOverlay *overlay;

    // The rest lasts for one update.
    ProwlIndices dirty, removed, table, nearby, queue, labels, ring_ends;
    PROWL_ARRAY(ProwlCutter) cutters;
    PROWL_ARRAY(ProwlStaged) staged;
    PROWL_ARRAY(ProwlRimEdge) rim;
    PROWL_ARRAY(uint8_t) border_sides, covered;
    ProwlVectors border;
    ProwlOutlines bands, arc;
    ProwlRecords uses;
    ProwlFlood flood; // over the source
    ProwlEntries entries;
    PROWL_ARRAY(struct ProwlFloodSet) sets;
} ProwlCutScratch;

// Triangles that are known to be connected, while components are being told apart.
typedef struct ProwlFloodSet {
    int32_t root, waiting;
    int32_t cavity_root, searching; // these two are of the cavity with the same number
    int32_t beside;                 // a cavity that it touches
    int32_t anchor;                 // a triangle of the largest old component that it touches
} ProwlFloodSet;

// One update of one view. The zone's flood marks the triangles in `scratch->removed`.
typedef struct {
    ProwlZone *zone;
    ProwlView *view; // NULL while the ground itself is changed
    ProwlMesh *mesh;
    ProwlCellMap *map;
    ProwlCutScratch *scratch;
    ProwlChange cause; // the pending change that is being looked at
    ProwlChange log[PROWL_MAX_LOGGED];
    int log_count;
    int64_t euler_change; // twice the change in the number of components less the number of holes
    bool has_heights;     // some staged triangle is off the mesh's level
    ProwlBounds wanted;   // what to add to a partial view, while `*budget` lasts
    int64_t *budget;
    bool is_lacking; // the budget ran out first
    bool failed;     // memory ran out
} ProwlUpdate;

// Every function here that gives a bool gives false when memory runs out.

static inline void prowl_detach(ProwlAttachment *attachment) {
    if (attachment->data) attachment->release(attachment->data);
}

static inline size_t prowl_attached_bytes(const ProwlAttachment *attachment) {
    return attachment->data && attachment->bytes ? attachment->bytes(attachment->data) : 0;
}

// cell_map.c
// Adds a change to a list of at most `limit`, merging it with another where it must or where that costs nothing.
void prowl_note_change(ProwlChange *list, int *count, int limit, ProwlChange change);
// Tells a view that a triangle of its source has been replaced.
void prowl_note_stale(ProwlCellMap *map, int32_t triangle);
// Gives a map the components of a mesh that it is to change from now on.
bool prowl_count_components(ProwlCellMap *map, const ProwlMesh *mesh);
// The copy must be freed even after a failure.
bool prowl_cell_map_copy(ProwlCellMap *map, const ProwlCellMap *model);
void prowl_cell_map_free(ProwlCellMap *map);
size_t prowl_cell_map_bytes(const ProwlCellMap *map);

// views.c
// The plain view shares the base's mesh until a footprint affects it.
bool prowl_zone_separate_plain(ProwlZone *zone);
// Completes a change, unless it is part of a batch: brings the plain view up to date, and writes the zone's log.
// On failure the plain view is as it was, and the caller takes the change back.
bool prowl_zone_commit(ProwlZone *zone);
void prowl_zone_free_views(ProwlZone *zone);
size_t prowl_zone_view_bytes(const ProwlZone *zone);

// clearance.c
// Lists the zone's gaps, if this clearance is the first to need them.
bool prowl_zone_find_gaps(ProwlZone *zone, double clearance);
// The clearance of the view that serves this one. It is no smaller, unless either leaves no ground at all.
double prowl_clearance_class(const ProwlZone *zone, double clearance);

// footprints.c
// `area` is 0 for an obstacle or a door, and `door` is NULL but for a door.
ProwlStatus prowl_make_footprint(ProwlZone *zone, const ProwlShape *shape, ProwlKind area, const ProwlDoor *door,
                                 ProwlFootprint *footprint, ProwlError *error);
// Makes room to exchange `count` footprints in slots below `limit`, and to exchange them back.
bool prowl_reserve_footprints(ProwlZone *zone, int32_t count, int32_t limit);
// Exchanges a slot's footprint for another, and tells the views. Commit afterwards.
void prowl_swap_footprint(ProwlZone *zone, int32_t slot, ProwlFootprint *other);
// Tells the views and the log that one footprint has taken the place of another.
void prowl_announce_footprints(ProwlZone *zone, const ProwlFootprint *before, const ProwlFootprint *after);
// Exchanges and commits, or changes nothing. Frees whichever footprint is left over.
bool prowl_set_footprint(ProwlZone *zone, int32_t slot, ProwlFootprint footprint);
void prowl_footprints_free(ProwlFootprints *footprints);

// scratch.c
// Makes the scratch and the empty footprints, unless they are there.
bool prowl_zone_make_scratch(ProwlZone *zone);
// Gives back the memory that a large update needed.
void prowl_cut_scratch_trim(ProwlCutScratch *scratch);
void prowl_cut_scratch_free(ProwlCutScratch *scratch);
size_t prowl_cut_scratch_bytes(const ProwlCutScratch *scratch);

// cells.c
static inline ProwlCell *prowl_cell(const ProwlCellMap *map, int32_t cell) {
    return cell < PROWL_FIRST_HALF ? &map->cells.items[cell] : &map->halves.items[cell - PROWL_FIRST_HALF].cell;
}

// Lists a triangle of the mesh to be removed. False when memory runs out, which also fails the update.
bool prowl_remove_triangle(ProwlUpdate *update, int32_t triangle);
// Adds some bounds to the update's log, with the flags of its cause.
void prowl_log_bounds(ProwlUpdate *update, ProwlBounds bounds);
// Removes the triangles of a source triangle that has been replaced, and forgets how it was halved.
void prowl_reset_cell(ProwlUpdate *update, int32_t cell);
ProwlCellOutline prowl_cell_outline(const ProwlCellMap *map, int32_t cell);
// Removes a cell's triangles and lists it to be cut again, unless it is listed already.
void prowl_dirty_cell(ProwlUpdate *update, int32_t cell);
// Lists a cell of a view with clearance, to be cut again only if its signature has changed.
void prowl_recheck_cell(ProwlUpdate *update, int32_t cell);
// Removes the triangles of a cell that is listed.
void prowl_clear_cell(ProwlUpdate *update, int32_t cell);
// Dirties the cells of a source triangle that touch the bounds, once they are halved or merged as need be.
void prowl_dirty_within(ProwlUpdate *update, int32_t source, ProwlBounds bounds);
// Whether a cell on either side of an outline's edge has a corner at that place.
bool prowl_is_cell_corner(const ProwlCellMap *map, const ProwlCellOutline *outline, int edge, ProwlVector place);
// Sets `scratch->cutters` to the footprints at a cell.
bool prowl_gather_footprints(ProwlUpdate *update, const ProwlCellOutline *outline);

// cut_cell.c
// Stages what `scratch->cutters`, which are in order of rank, leave of a cell.
bool prowl_cut_cell(ProwlUpdate *update, int32_t cell, const ProwlCellOutline *outline);
// bands.c: stages the dirty cells from `first` on, in a view with clearance.
bool prowl_cut_bands(ProwlUpdate *update, int32_t first);
// Whether a clearance leaves nothing of any ground within some bounds.
static inline bool prowl_is_too_narrow(ProwlBounds bounds, double clearance) {
    return 2 * clearance >= prowl_min(bounds.max.x - bounds.min.x, bounds.max.y - bounds.min.y);
}

// The most by which the corners of an arc stand outside its circle.
#define PROWL_ARC_EXCESS 1.021

// How far from a wall its band may reach.
static inline double prowl_band_reach(const ProwlUpdate *update) {
    return update->view->body.clearance * PROWL_ARC_EXCESS + 32 * update->scratch->tolerance;
}

// update.c: brings a view up to date with its source. On failure its mesh is as it was.
bool prowl_update_view(ProwlZone *zone, ProwlView *view);
// Tells the views that are cut from a mesh what an update has done to it.
void prowl_tell_views(const ProwlUpdate *update);
// patch.c: replaces the removed triangles with the staged ones, or else changes nothing.
bool prowl_patch_mesh(ProwlUpdate *update);

// components.c. The first is called before the mesh is patched, and makes room for the second, which is called after.
bool prowl_label_cavities(ProwlUpdate *update, int32_t slots);
void prowl_renumber_components(ProwlUpdate *update);
int32_t prowl_zone_count_groups(const ProwlZone *zone);

#endif
