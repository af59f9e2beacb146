// How a zone's ground changes.
//
// The zone lists its edits: the level that it was loaded with, attached pieces, added shapes, cells of a grid and
// replaced rectangles. From them each of two layers, the base and the ground that sight crosses, derives its parts:
// meshes that never change, each at an offset. A part may hide some of those below it. The layer's own mesh is what is
// left of all the parts' triangles, stitched where their borders coincide, and a change stages only the triangles
// that it touches.
//
// Where the ground before the inset is known, which is in 2D, rectangles are built from the true outlines as a fresh
// zone would be, and hide what is under them: a seam where two shrunken levels meet, and a tile for each leaf of a
// quadtree that a shape or a cell disturbs. Elsewhere an added shape is a part of its own, and strips bridge the gaps
// that insets have left between parts.
#ifndef PROWL_NAV_MESH_GROUND_H
#define PROWL_NAV_MESH_GROUND_H

#include "nav/mesh/members.h"
#include "prowl/ground.h"

// In the order in which they lie on each other.
typedef enum {
    PROWL_EDIT_LEVEL,
    PROWL_EDIT_REPLACEMENT,
    PROWL_EDIT_PIECE,
    PROWL_EDIT_CELL,
    PROWL_EDIT_SHAPE
} ProwlEditType;

// Once it is made, what it says of the ground never changes.
typedef struct {
    int references;
    ProwlEditType type;
    int64_t serial; // orders the edits of a type: their age, or a cell's key
    int32_t slot;   // in the zone's roster, or PROWL_NONE
    int32_t number; // among the zone's edits; PROWL_NONE while it is not one of them
    ProwlBounds bounds;
    ProwlPoint offset; // of a level; for a shape, a point of its plane
    ProwlVector slope;
    double step, gap, headroom;
    ProwlShape shape; // of a shape or a cell
    ProwlKind area;
    ProwlCellState state;
    ProwlZone *level;   // a frozen zone, or NULL
    ProwlKind *kinds;   // the zone's number for each of the level's kinds
    int32_t *kind_uses; // the zone's `edit_kinds`, in which it counts
    uint64_t identity;  // no other edit of the zone has had it
    uint64_t signature; // of the shapes that its part was shrunk with, or 0
    bool is_marked;     // within one function
    int64_t first_key;  // of the level's occluders, which are placed in a row
} ProwlEdit;

typedef struct {
    ProwlEdit *edit;
} ProwlEditEntry;

typedef PROWL_ARRAY(ProwlEditEntry) ProwlEdits;

typedef enum {
    PROWL_PART_FREE,
    PROWL_PART_LEVEL,
    PROWL_PART_SHAPE,
    PROWL_PART_BRIDGE,
    PROWL_PART_SEAM,
    PROWL_PART_TILE
} ProwlPartRole;

// What has become of one of a part's triangles.
typedef struct {
    int32_t first;  // of the layer's triangles, or PROWL_NONE
    uint32_t stamp; // equals the layer's while it is being staged
} ProwlPartTriangle;

typedef struct {
    ProwlPartRole role;
    uint32_t stamp;        // equals the layer's while it is new
    ProwlEdit *edit;       // which it holds a reference to; NULL for a tile
    const ProwlMesh *mesh; // its own, unless it is a level; NULL where it only hides
    ProwlPoint offset;
    ProwlBounds bounds;
    ProwlPartTriangle *triangles;
} ProwlPart;

// Bounds whose triangles are to be staged again.
typedef struct {
    ProwlBounds bounds;
    bool reveals; // including those that are wholly hidden
} ProwlDisturbance;

// In its map's origins, `source` is a part and `cell` is a triangle of that part.
typedef struct {
    ProwlMesh *mesh; // NULL in a layer that the zone does not need
    bool is_sight, is_tiled;
    double radius; // by which added ground is shrunk
    ProwlCellMap map;
    PROWL_ARRAY(ProwlPart) parts;
    ProwlIndices free_parts;
    ProwlLocator index; // of the parts
    size_t part_bytes;
} ProwlLayer;

typedef struct ProwlGroundState {
    ProwlEdit *level; // that the zone was loaded with. It is among the edits unless it is disabled
    ProwlEdits edits; // by number, with gaps
    ProwlIndices free_edits;
    ProwlEdits members; // by slot, with gaps
    ProwlLocator index; // of the edits
    int64_t last_serial;
    uint64_t last_identity;
    size_t edit_bytes;
    int32_t uneven_count;              // of the edits that are not flat at the height of the base
    double widest_bridge, widest_weld; // that any edit has ever had
    ProwlLayer base, sight;
    bool is_behind; // memory ran out while a change was being taken back

    // The rest lasts for one change.
    PROWL_ARRAY(ProwlDisturbance) disturbances;
    ProwlEdits nearby;
    ProwlIndices found, open_edges, contacts, classes;
    ProwlVectors places;
    ProwlLocator edge_index;
    ProwlSoup soup;
} ProwlGroundState;

// One change to one layer.
typedef struct {
    ProwlUpdate update;
    ProwlGroundState *ground;
    ProwlLayer *layer;
} ProwlGroundUpdate;

// How far from a wall the inset may take ground away.
static inline double prowl_wall_reach(const ProwlGroundUpdate *change) {
    return 1.03 * change->layer->radius + 256 * change->update.scratch->tolerance;
}

static inline bool prowl_edit_precedes(const ProwlEdit *a, const ProwlEdit *b) {
    return a->type != b->type ? a->type < b->type : a->serial < b->serial;
}

// Whether a part hides all that lies below it within its bounds.
static inline bool prowl_part_is_rectangle(const ProwlPart *part) { return part->role >= PROWL_PART_SEAM; }

// Tiles lie over everything else. The order is total, and does not depend on the layer's history.
static inline bool prowl_part_is_below(const ProwlPart *a, const ProwlPart *b) {
    if (a->edit != b->edit) return a->edit && (!b->edit || prowl_edit_precedes(a->edit, b->edit));
    if (a->role != b->role) return a->role < b->role;
    ProwlBounds p = a->bounds, q = b->bounds;
    return p.min.x != q.min.x ? p.min.x < q.min.x : p.min.y != q.min.y ? p.min.y < q.min.y : p.max.x < q.max.x;
}

static inline ProwlBounds prowl_bounds_moved(ProwlBounds bounds, ProwlVector offset) {
    return (ProwlBounds){prowl_add(bounds.min, offset), prowl_add(bounds.max, offset)};
}

static inline void prowl_moved_corners(const ProwlMesh *mesh, int32_t triangle, ProwlPoint offset,
                                       ProwlPoint corners[3]) {
    for (int side = 0; side < 3; side++) {
        corners[side] = prowl_point_add(prowl_edge_point(mesh, prowl_edge(triangle, side)), offset);
    }
}

static inline bool prowl_corners_touch(const ProwlPoint corners[3], ProwlBounds bounds) {
    return prowl_triangle_touches(prowl_ground(corners[0]), prowl_ground(corners[1]), prowl_ground(corners[2]), bounds);
}

// Visits a mesh that stands at an offset. `mesh` may be NULL.
static inline void prowl_visit_moved(const ProwlMesh *mesh, ProwlPoint offset, ProwlBounds bounds,
                                     ProwlTriangleVisitor *visit, void *context) {
    if (!mesh) return;
    bounds = prowl_bounds_moved(bounds, prowl_scale(prowl_ground(offset), -1));
    prowl_mesh_visit(mesh, prowl_bounds_grown(bounds, mesh->tolerance), visit, context);
}

// Whether a replacement drops a triangle that lies below it.
static inline bool prowl_is_replaced(const ProwlPart *replacement, const ProwlPoint corners[3]) {
    ProwlVector centre = {(corners[0].x + corners[1].x + corners[2].x) / 3,
                          (corners[0].y + corners[1].y + corners[2].y) / 3};
    return prowl_bounds_hold(replacement->bounds, (ProwlBounds){centre, centre});
}

// The height of an added shape's plane.
static inline double prowl_edit_height(const ProwlEdit *edit, ProwlVector place) {
    return edit->offset.height + prowl_dot(edit->slope, prowl_subtract(place, prowl_ground(edit->offset)));
}

static inline bool prowl_has_level(const ProwlZone *zone) {
    return !zone->ground || zone->ground->level->number != PROWL_NONE;
}

// Whether the ground now differs from the level that was loaded.
static inline bool prowl_has_edits(const ProwlZone *zone) {
    return !prowl_has_level(zone) || (zone->ground && zone->ground->index.item_count > 1);
}

static inline const ProwlMesh *prowl_loaded_base(const ProwlZone *zone) {
    return zone->ground ? &zone->frozen->base : &zone->base;
}

// A level's ground before it was shrunk, or the nearest thing to that.
static inline const ProwlMesh *prowl_level_floor(const ProwlZone *level) {
    return level->floor ? level->floor : &level->base;
}

static inline const ProwlMesh *prowl_level_sight(const ProwlZone *level) {
    return level->sight ? level->sight : &level->base;
}

// How far apart the borders of two levels may be and still coincide. It covers the rounding of floats.
static inline double prowl_level_weld(const ProwlZone *zone, const ProwlZone *level) {
    return 4 * prowl_max(zone->base.tolerance, level ? level->base.tolerance : 0);
}

// Every function here that gives a bool gives false when memory runs out.

// ground.c
// A copy of a zone's meshes as they were loaded, with its occluders and names. It never changes, and belongs to the
// zone. NULL when memory runs out.
ProwlZone *prowl_zone_freeze(ProwlZone *zone);
// Readies a zone for changes to its ground, unless it is ready.
bool prowl_zone_make_ground(ProwlZone *zone);
// Takes some edits out of the zone, puts others in, and commits. On failure the zone is as it was.
bool prowl_exchange_edits(ProwlZone *zone, const ProwlEdits *leaving, const ProwlEdits *entering);
// Lists the zone's level to leave or to enter, unless it is as wanted already.
bool prowl_list_level_change(ProwlZone *zone, bool enabled, ProwlEdits *leaving, ProwlEdits *entering);
// The reverse of an exchange that succeeded. What memory does not allow now is done when the zone catches up.
void prowl_undo_exchange(ProwlZone *zone, const ProwlEdits *left, const ProwlEdits *entered);
bool prowl_ground_catch_up(ProwlZone *zone);
// Lists the edits that touch some bounds, lowest first, in `edits`.
bool prowl_find_edits(const ProwlGroundState *ground, ProwlBounds bounds, ProwlEdits *edits);
void prowl_sort_edits(ProwlEdits *edits);
void prowl_ground_free(ProwlGroundState *ground);
size_t prowl_ground_bytes(const ProwlGroundState *ground);

// ground_edits.c
// Makes an edit from a draft with its type, serial, slot and settings. It copies the draft's shape, and takes a
// reference to its level, which is frozen. `area` may be NULL.
ProwlStatus prowl_make_edit(ProwlZone *zone, const ProwlEdit *draft, const char *area, ProwlEdit **edit,
                            ProwlError *error);
// Takes NULL.
void prowl_edit_release(ProwlEdit *edit);
// Lists an edit, and takes a reference to it.
bool prowl_edits_hold(ProwlEdits *edits, ProwlEdit *edit);
// Releases each, and frees the list.
void prowl_edits_free(ProwlEdits *edits);
bool prowl_edits_equal(const ProwlEdit *a, const ProwlEdit *b);
// The edit that a member stands for, if it has that role; else NULL.
ProwlEdit *prowl_member_edit(const ProwlZone *zone, ProwlHandle handle, int role);
// attach.c
ProwlStatus prowl_zone_remove_edit(ProwlZone *zone, ProwlHandle member, ProwlError *error);

// ground_parts.c
// Gives a layer its first part, for a mesh that is still as the level was loaded.
bool prowl_layer_begin(ProwlLayer *layer, ProwlEdit *level);
// Brings a layer's mesh up to date after these edits, lowest first, have entered or left. On failure the mesh is as it
// was, and the next update starts from nothing.
bool prowl_update_layer(ProwlGroundUpdate *change, const ProwlEdits *changed);
// Adds a part with a mesh of its own, made from the triangles in `ground->soup`.
bool prowl_add_soup_part(ProwlGroundUpdate *change, ProwlPartRole role, ProwlEdit *edit, ProwlBounds bounds);
// `is_replaced` if another will hide all that this one did.
bool prowl_remove_part(ProwlGroundUpdate *change, int32_t number, bool is_replaced);
// Lists the parts that touch some bounds in `found`.
bool prowl_find_parts(const ProwlLayer *layer, ProwlBounds bounds, ProwlIndices *found);
void prowl_layer_free(ProwlLayer *layer);

// ground_shapes.c
// Whether any edge of a shape touches some bounds.
bool prowl_outline_touches(const ProwlShape *shape, ProwlBounds bounds);
// Whether an edit is an added shape that holds all of some bounds.
bool prowl_edit_covers(const ProwlEdit *edit, ProwlBounds bounds);
// Marks one of some shapes that holds all of some bounds, unless a marked one does. False if none does.
bool prowl_mark_cover(const ProwlEdits *shapes, ProwlBounds bounds);
void prowl_mark_touching(const ProwlEdits *shapes, ProwlBounds bounds);
// Whether two added shapes agree in height where their bounds meet, and so are shrunk as one.
bool prowl_shapes_merge(const ProwlEdit *a, const ProwlEdit *b);
// Lists the shapes within reach that merge with one, itself among them, in `ground->nearby`.
bool prowl_find_merging(const ProwlGroundUpdate *change, const ProwlEdit *edit);
// The same, but only those that decide how it is shrunk. `signature` is set to a hash of them.
bool prowl_find_shrinking(const ProwlGroundUpdate *change, ProwlEdit *edit, uint64_t *signature);
// Adds the part of a shape, once those have been listed.
bool prowl_add_shape_part(ProwlGroundUpdate *change, ProwlEdit *edit);
// Begins the overlay afresh with what a rule keeps of it, shrunk by the layer's radius, on layer 0. That is right only
// where every wall within reach lies in `near`.
bool prowl_shrink_overlay(const ProwlGroundUpdate *change, ProwlRule rule, ProwlBounds near);

// ground_stage.c: stages what is left of the triangles that are new or disturbed, and stitches it.
bool prowl_stage_ground(ProwlGroundUpdate *change);
// ground_cut.c: stages what is left of one triangle.
bool prowl_stage_part_triangle(ProwlGroundUpdate *change, int32_t part_number, int32_t number);
// Puts parts in order, lowest first.
void prowl_sort_parts(const ProwlLayer *layer, ProwlIndices *numbers);
// ground_stitch.c: joins the staged triangles to each other and to the rim. A rim edge that is joined gets cavity 1.
bool prowl_stitch(ProwlGroundUpdate *change);
// ground_tiles.c: renews the tiles that a change within some bounds disturbs.
bool prowl_renew_tiles(ProwlGroundUpdate *change, ProwlBounds bounds);
// Gives a piece the seams that join it to the levels below it.
bool prowl_add_seams(ProwlGroundUpdate *change, ProwlEdit *piece);
// ground_bridges.c: gives an edit the strips that join its part to those below it.
bool prowl_add_bridges(ProwlGroundUpdate *change, ProwlEdit *edit);
// How far from its bounds they may reach.
double prowl_bridge_reach(const ProwlZone *zone, const ProwlEdit *edit);

#endif
