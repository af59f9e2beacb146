// How a view is made from its source and kept up to date.
//
// A view without clearance cuts obstacles and areas out of the zone's base. A view with clearance cuts a band along
// every wall out of the matching view without. Either way the source is divided into cells: each of its triangles is
// one, halved again and again where many small shapes crowd it. What a cell becomes depends only on the shapes that
// touch it now, and both sides of a border find the same points on it, so a change cuts only the cells that it touches
// and the result never depends on what came before.
//
// An update first stages the new triangles, which may fail, and then puts them in the mesh, which cannot.
#ifndef PROWL_ZONE_VIEW_H
#define PROWL_ZONE_VIEW_H

#include "geometry/face.h"
#include "geometry/outlines.h"
#include "nav/mesh/build.h"
#include "nav/mesh/zone.h"

// Where an edge lies: along side 0, 1 or 2 of its source triangle, between two cells of it, or inside a cell.
enum { PROWL_SEAM = 3, PROWL_INSIDE = 4 };
// The piece of a triangle that has only just been put in.
enum { PROWL_UNSORTED = -2 };
enum { PROWL_MAX_PENDING = 256, PROWL_MAX_LOGGED = 8 };

typedef struct {
    int32_t first;      // of the view's triangles in it, or PROWL_NONE
    int32_t halves;     // the first of its two, or PROWL_NONE
    uint32_t stamp;     // equals the ledger's while it is being cut again, and is one less while it is only in doubt
    uint64_t signature; // with clearance: a hash of its source triangle and of the bands that were cut out of it
} ProwlCell;

// The triangle that a cell covers.
typedef struct {
    ProwlVector corner[3];
    int32_t source;
    uint8_t side[3];
} ProwlShard;

// Where a triangle of the view came from.
typedef struct {
    int32_t cell, source;
    int32_t next; // in its cell
    uint8_t side[3];
} ProwlOrigin;

typedef struct ProwlLedger {
    ProwlView *parent; // the source of a view with clearance, which it pins; else NULL
    const ProwlMesh *source;
    PROWL_ARRAY(ProwlCell) cells;   // one for each of the source's triangles, and then the halves
    PROWL_ARRAY(ProwlShard) shards; // of the halves
    PROWL_ARRAY(ProwlOrigin) origins;
    ProwlIndices free_halves, free_triangles, free_vertices, free_pieces;
    ProwlIndices piece_sizes;
    // The first slots are kept for the base's own triangles and vertices, which so come back under their old numbers.
    int32_t kept_triangles, kept_vertices;
    uint32_t stamp;
    bool is_lost; // the cells do not match the mesh, so the next update starts from nothing
    int pending_count;
    ProwlChange pending[PROWL_MAX_PENDING]; // where the source or the shapes have changed since the last update
} ProwlLedger;

// What an obstacle or an area does to the ground.
typedef struct {
    ProwlOutlines outlines;
    ProwlBounds bounds;
    double bottom, top;
    double rank;    // orders areas by age, after obstacles, which are ordered by their outlines
    ProwlKind area; // 0 in an obstacle
    bool is_active;
} ProwlFootprint;

// Every side, and the seams too.
enum { PROWL_CUTS = 15 };

// A shape at a cell. One that cuts only a neighbour still splits the edge between them.
typedef struct {
    ProwlOutlines outlines; // borrowed
    double rank;
    int32_t tie;
    ProwlKind area; // 0 to remove the ground
    uint8_t sides;  // a bit for each side of the source triangle that it splits; PROWL_CUTS if it cuts the cell
} ProwlCutter;

typedef struct {
    ProwlVector corner[3];
    ProwlEdge twin[3]; // a staged edge; for an edge of the mesh, -2 less its place in the frontier; or PROWL_NONE
    ProwlOrigin origin;
    int32_t slot;
    ProwlKind area;
} ProwlStaged;

// An edge that stays, and whose twin is removed.
typedef struct {
    ProwlEdge edge;
    int32_t cavity; // equal for edges that the removed triangles connected
} ProwlFrontier;

typedef struct ProwlWorkshop {
    PROWL_ARRAY(ProwlFootprint) footprints; // by slot in the zone's roster
    ProwlLocator footprint_index;           // of the active ones
    double last_rank;
    size_t shape_bytes; // about what the members' shapes and outlines take
    double tolerance;   // of the overlay
    ProwlOverlay *overlay;
    ProwlFaceCutter face_cutter;

    // The rest lasts for one update.
    ProwlIndices dirty, removed, table, nearby, queue, labels, ring_ends;
    PROWL_ARRAY(ProwlCutter) cutters;
    PROWL_ARRAY(ProwlStaged) staged;
    PROWL_ARRAY(ProwlFrontier) frontier;
    PROWL_ARRAY(uint8_t) border_sides, covered;
    ProwlVectors border;
    ProwlOutlines bands, arc;
    ProwlRecords uses;
    ProwlFlood flood; // over the source
    ProwlEntries entries;
    PROWL_ARRAY(struct ProwlTeam) teams;
} ProwlWorkshop;

// Triangles that are known to be connected, while pieces are being told apart.
typedef struct ProwlTeam {
    int32_t leader, waiting;
    int32_t cavity_leader, rival; // these two are of the cavity with the same number
    int32_t shore;                // a cavity that it touches
    int32_t host;                 // a triangle of the largest old piece that it touches
} ProwlTeam;

// One update of one view. The zone's flood marks the triangles in `shop->removed`.
typedef struct {
    ProwlZone *zone;
    ProwlView *view;
    ProwlLedger *ledger;
    ProwlWorkshop *shop;
    ProwlChange cause; // the pending change that is being looked at
    ProwlChange log[PROWL_MAX_LOGGED];
    int log_count;
    bool failed; // memory ran out
} ProwlUpdate;

// Every function here that gives a bool gives false when memory runs out.

// views.c
static inline void prowl_detach(ProwlAttachment *attachment) {
    if (attachment->data) attachment->release(attachment->data);
}

static inline size_t prowl_attached_bytes(const ProwlAttachment *attachment) {
    return attachment->data && attachment->bytes ? attachment->bytes(attachment->data) : 0;
}

// Adds a change to a list of at most `limit`, merging it with another where it must or where that costs nothing.
void prowl_note_change(ProwlChange *list, int *count, int limit, ProwlChange change);
// Cuts the plain view again where footprints have changed, tells the others, and logs the changes in the zone.
bool prowl_zone_apply(ProwlZone *zone, const ProwlChange *changes, int count, bool are_obstacles);
void prowl_zone_free_views(ProwlZone *zone);
size_t prowl_zone_view_bytes(const ProwlZone *zone);

// members.c
void prowl_zone_free_members(ProwlZone *zone);
size_t prowl_zone_member_bytes(const ProwlZone *zone);

// workshop.c
bool prowl_zone_open_workshop(ProwlZone *zone);
// Gives back the memory that a large update needed.
void prowl_workshop_tidy(ProwlWorkshop *shop);
void prowl_workshop_free(ProwlWorkshop *shop);
size_t prowl_workshop_bytes(const ProwlWorkshop *shop);

// cells.c
ProwlShard prowl_cell_shard(const ProwlLedger *ledger, int32_t cell);
// Removes a cell's triangles and lists it to be cut again, unless it is listed already.
void prowl_dirty_cell(ProwlUpdate *update, int32_t cell);
// Lists a cell of a view with clearance, to be cut again only if its signature has changed.
void prowl_doubt_cell(ProwlUpdate *update, int32_t cell);
// Removes the triangles of a cell that is listed.
void prowl_clear_cell(ProwlUpdate *update, int32_t cell);
// Dirties the cells of a source triangle that touch the bounds, once they are halved or merged as need be.
void prowl_dirty_within(ProwlUpdate *update, int32_t source, ProwlBounds bounds);
// Whether a cell on either side of a shard's edge has a corner at that place.
bool prowl_is_cell_corner(const ProwlLedger *ledger, const ProwlShard *shard, int edge, ProwlVector place);
// Sets `shop->cutters` to the footprints at a cell.
bool prowl_gather_footprints(ProwlUpdate *update, const ProwlShard *shard);

static inline ProwlVector prowl_middle(ProwlVector a, ProwlVector b) { return prowl_scale(prowl_add(a, b), 0.5); }

// cut_cell.c
// A negative number that orders outlines by their points alone.
double prowl_outlines_rank(const ProwlOutlines *outlines);
// Stages what `shop->cutters` leave of a cell.
bool prowl_cut_cell(ProwlUpdate *update, int32_t cell, const ProwlShard *shard);
// bands.c: stages the dirty cells from `first` on, in a view with clearance.
bool prowl_cut_bands(ProwlUpdate *update, int32_t first);
// How far from a wall its band may reach.
static inline double prowl_band_reach(const ProwlUpdate *update) {
    return update->view->body.clearance * 1.021 + 32 * update->shop->tolerance;
}

// update.c: brings a view up to date with its source. On failure its mesh is as it was.
bool prowl_update_view(ProwlZone *zone, ProwlView *view);
// patch.c: replaces the removed triangles with the staged ones, or else changes nothing.
bool prowl_patch_mesh(ProwlUpdate *update);

// pieces.c. The first is called before the mesh is patched, and makes room for the second, which is called after.
bool prowl_survey_cavities(ProwlUpdate *update, int32_t slots);
void prowl_mend_pieces(ProwlUpdate *update);

#endif
