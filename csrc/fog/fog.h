// The inside of a fog. It holds the present terrain and members, and logs what has changed at each update.
// The raster works through the log, at once or on a worker, and the fog then takes its results whole.
//
// The terrain holds a grid's opaque cells and the game's own edits. A zone's walls are never in it: what they hide is
// asked of the zone's scene, as a mask for each eye (masks.c) and as exact lines for stalkers (questions.c).
#ifndef PROWL_FOG_FOG_H
#define PROWL_FOG_FOG_H

#include "base/neighbours.h"
#include "base/roster.h"
#include "base/stream.h"
#include "fog/floors.h"
#include "fog/raster.h"

// What a team knows of a stalker. Times are on the fog's clock.
typedef struct {
    ProwlPoint place;
    double seen_at;
    double lingers_until, forced_until;
    double reveal; // the seconds of a forced reveal that the next update starts
} ProwlTeamSighting;

// All that an eye's mask depends on, besides the zone. It has no padding, so that keys can be compared as bytes.
typedef struct {
    ProwlPoint feet;
    double height, radius;
    int32_t x, y, mode;
    int32_t is_needed;
} ProwlMaskKey;

// All that an update reads of a *quiet* member: an explorer that keeps its view, or a stalker that is shown to just the
// teams that go on seeing it. Their sightings of a quiet stalker are not written; prowl_fog_sighting gives them.
typedef struct {
    ProwlPoint position;
    union {
        struct {
            ProwlVector facing, cell_centre;
        } eye;
        ProwlTeams seen_by; // a quiet stalker's
    };
    uint16_t reach; // an explorer's area lies within so many cells
    uint8_t team;
    bool is_stalker, has_cone;
    bool is_free_in_cell; // an explorer's view is the same from anywhere in the cell round `cell_centre`
    bool is_placed;       // it has not changed since the member's `placed_at`
    bool has_moved;       // since the heading in its settings was worked out
} ProwlFogTrack;

typedef struct {
    ProwlHandle handle;           // zeroed in a free slot
    ProwlTeamSighting *sightings; // a stalker's: one for each team below the fog's `team_limit`
    uint64_t placed_at;           // the terrain's revision for which `disc`, `eye` and `mask` were found
    // The log has yet to hear of them.
    bool eye_changed, mask_changed, disc_changed;
    bool is_of_interest; // a stalker's last query found it seen
    ProwlTeams reveals;  // teams that it is revealed to by the next update
    ProwlTeams shown_to; // with lingering and forced reveals
    ProwlAim aim;
    ProwlFogSettings settings; // whose position is as of its placing; the track has the present one

    // A stalker's.
    ProwlTeams revealing;    // as `reveals`, until that update takes effect
    ProwlTeams put_off;      // teams whose events there was no memory for
    ProwlTeams known_to;     // teams that have a last sighting
    ProwlStalkerState state; // from the last update that has taken effect
    ProwlCellDisc disc;

    // An explorer's.
    ProwlEye eye; // blind unless it is an explorer
    ProwlMaskKey mask;
    bool has_clear_cell;    // nothing in the mask's own cell blocks sight
    int32_t located;        // a hint for prowl_scene_locate_eye
    ProwlViewWindow window; // outside which the mask may be untrue
} ProwlFogMember;

typedef struct {
    ProwlTeamPlanes planes; // the raster's own, unless the fog is async
    ProwlTeams sources;
    uint8_t *light;       // in a fog that fades, from its first cache line: a byte for each cell, row by row
    ProwlFogTiles fading; // where that has further to go
} ProwlFogTeam;

typedef struct {
    ProwlVector place;
    int32_t slot;
    int team;
} ProwlIndexedStalker;

// Stalkers by where they stand. It is built when it is first needed after a change.
typedef struct {
    PROWL_ARRAY(ProwlIndexedStalker) stalkers; // all of them, by slot
    ProwlNeighbours neighbours;
    ProwlIndices found;
    double widest; // radius
    ProwlTeams teams;
    bool is_current;
} ProwlStalkerIndex;

enum { PROWL_FARTHEST_TILE = 1 << 22 };

// A fog that grows moves by whole tiles over an endless lattice of cells.
typedef struct {
    ProwlVector anchor; // the outer corner of the lattice's first cell
    int32_t x, y;       // the tile at which the fog starts
} ProwlFogLattice;

// What a team had explored of one floor of a tile that the fog has left.
typedef struct {
    int32_t x, y; // on the lattice
    int team;
    float low, high; // the floor's band
    uint32_t size;
    uint8_t *bytes; // as prowl_store_tile writes them
} ProwlStoredTile;

typedef PROWL_ARRAY(ProwlStoredTile) ProwlStoredTiles;

// Planes of one floor's size.
enum {
    PROWL_FOLLOWED, // opacity as a grid last gave it, or as a zone did when the fog was last saved
    PROWL_CLEARED,  // cells made clear, where a zone's wall may stand
    PROWL_RAISED,   // cells that the game has given a height
    // Where a zone's wall is thinner than a cell, on the cell's side toward column 0 and toward row 0. They are found
    // for a save, and block only in a fog that was loaded without its zone.
    PROWL_LEFT_WALLS,
    PROWL_TOP_WALLS,
    PROWL_FOG_PLANES
};

typedef struct {
    int32_t slot, start; // the explorer, and where its mask goes in the log
} ProwlMaskJob;

typedef struct {
    ProwlViewOutline outline;
    ProwlWords words;
    bool failed;
} ProwlMaskScratch;

enum { PROWL_CHANGED_BOUNDS = 32 };

typedef struct {
    int32_t slot; // of the member that it carries
    ProwlId id;   // in the saved bytes
} ProwlSavedCarrier;

struct ProwlFog {
    ProwlFogDefinition definition;
    ProwlFogLattice lattice;
    double cells_per_unit;
    double eye_height;  // by default
    int32_t wall_cells; // how deep a zone's walls are lit

    ProwlTerrain terrain;
    uint64_t revision;                  // of the terrain, from 1
    uint64_t *planes[PROWL_FOG_PLANES]; // from PROWL_RAISED on, NULL unless it `has_walls`
    uint64_t grid_revision;
    ProwlCellBox *dirty_patches; // for each tile, what the log has yet to hear of
    ProwlFogTiles dirty_tiles;
    bool is_dirty;
    bool is_edited, has_cleared; // false only if the game has made no edit, and if no cell is cleared

    bool is_from_zone;       // or else any zone only adds its obstacles to the picture
    bool has_walls;          // it was made from a zone, though it may have been loaded without
    bool has_own_zone;       // it made its zone from a grid, and takes any that it is given instead
    bool has_default_cells;  // their size was not chosen, and may double as the fog grows
    bool has_grown;          // the zone's ground has changed since the fog was made
    bool must_fit;           // the ground may no longer be where the fog is
    const ProwlScene *scene; // as of the last following; NULL without a zone
    uint64_t zone_revision, ground_revision;
    int64_t occluder_revision;
    ProwlFloors floors;
    ProwlFogTiles walls_found; // where the planes of thin walls are up to date
    // Where sight has changed since masks were last made. The last of them takes any more.
    ProwlCellBox changed[PROWL_CHANGED_BOUNDS];
    int changed_count;
    PROWL_ARRAY(ProwlMaskJob) mask_jobs;
    ProwlMaskScratch *mask_scratch; // for each thread
    ProwlStoredTiles stored;

    ProwlRoster roster;
    PROWL_ARRAY(ProwlFogMember) members; // by slot, as are the next two, which are always as long
    PROWL_ARRAY(ProwlFogTrack) tracks;
    PROWL_ARRAY(bool) is_quiet;
    uint64_t surveyed_revision; // the terrain's, when the members were last gone through
    int32_t stalker_count;
    bool may_force; // a stalker has lingered or been revealed by force
    bool has_moved; // a member has changed since the last logged update
    bool had_saved_edits;
    uint64_t settings_revision;
    PROWL_ARRAY(ProwlSavedCarrier) saved_carriers; // until prowl_fog_find_carriers
    PROWL_ARRAY(ProwlTeams) seen_by;               // by slot, as the last look found
    ProwlStalkerIndex index;
    PROWL_ARRAY(ProwlSeenStalker) seen;

    ProwlFogTeam *teams[PROWL_MAX_TEAMS];
    int team_limit;
    ProwlTeams used, renewed; // teams that exist, and those whose planes are to be composed afresh
    ProwlTeams fading;
    double fade_owed; // less than one step of light

    ProwlUpdateLog log;
    double unlogged_seconds;
    ProwlRaster raster;
    ProwlWorker *worker; // NULL unless async
    bool is_behind;      // an update could not be logged
    bool is_rasterising; // the raster holds a batch whose results have not been taken

    double clock;
    PROWL_ARRAY(ProwlFogEvent) events;
    int32_t events_read, events_due; // how many the user has read, and how many the last update gave
    PROWL_ARRAY(uint8_t) canvas;
    ProwlPhase phases[PROWL_FOG_PHASES];
};

// fog.c

// What a fog is built from.
typedef struct {
    ProwlFogDefinition definition; // with nothing left to a default
    ProwlFogLattice lattice;
    ProwlFloorBands bands;
    double eye_height;
    bool has_walls;
    const ProwlFog *source; // one to copy the floors from; may be NULL
    bool has_default_cells;
} ProwlFogPlan;

// A fog's cells are squares, so it draws any other grid from a zone. This takes such a grid away and, unless there is a
// zone, makes one, which the caller must release.
ProwlStatus prowl_fog_outline_grid(struct ProwlGrid **grid, ProwlZone **zone, ProwlZone **made, ProwlError *error);
// Fills in what a definition leaves to its zone, its grid or the defaults.
ProwlStatus prowl_fog_lay_out(const ProwlFogDefinition *definition, ProwlFogPlan *plan, ProwlError *error);
// NULL when memory runs out.
ProwlFog *prowl_fog_build(const ProwlFogPlan *plan);
// Reads the zone of its definition, as prowl_floors_start does.
bool prowl_fog_start_zone(ProwlFog *fog, const ProwlFog *source);
ProwlCellPlace prowl_fog_place(const ProwlFog *fog, ProwlPoint point);
// The cells that some bounds touch, and the reverse.
ProwlCellBox prowl_fog_patch(const ProwlFog *fog, ProwlBounds bounds);
ProwlBounds prowl_fog_patch_bounds(const ProwlFog *fog, ProwlCellBox patch);

static inline ProwlVector prowl_fog_in_cells(const ProwlFog *fog, ProwlVector place) {
    const ProwlFogDefinition *definition = &fog->definition;
    return (ProwlVector){(place.x - definition->origin.x) / definition->cell_size,
                         (place.y - definition->origin.y) / definition->cell_size};
}

// Walls often run exactly through cells' centres, so a zone is sampled a little to one side of them.
#define PROWL_SAMPLE_X 0.5013
#define PROWL_SAMPLE_Y 0.5021

static inline ProwlVector prowl_fog_sample(const ProwlFog *fog, int32_t x, int32_t y) {
    const ProwlFogDefinition *definition = &fog->definition;
    return (ProwlVector){definition->origin.x + (x + PROWL_SAMPLE_X) * definition->cell_size,
                         definition->origin.y + (y + PROWL_SAMPLE_Y) * definition->cell_size};
}

// A place in the units in which cell x, y is sampled at x, y.
static inline ProwlVector prowl_fog_among_samples(const ProwlFog *fog, ProwlVector place) {
    ProwlVector cells = prowl_scale(prowl_subtract(place, fog->definition.origin), fog->cells_per_unit);
    return (ProwlVector){cells.x - PROWL_SAMPLE_X, cells.y - PROWL_SAMPLE_Y};
}

// Where the line through two places, which are not level with each other, crosses a row.
static inline double prowl_crossing(ProwlVector a, ProwlVector b, int32_t y) {
    return a.x + (y - a.y) / (b.y - a.y) * (b.x - a.x);
}

// The point that must be seen for a cell to show. Its height is NaN if there is none.
static inline ProwlPoint prowl_fog_target(const ProwlFog *fog, ProwlFogCell cell) {
    const ProwlFloors *floors = &fog->floors;
    int32_t y = cell.floor * prowl_floor_rows(&fog->terrain.extent) + cell.row;
    double height =
        floors->targets ? floors->targets[prowl_floor_cell(floors, cell.column, y)] : floors->level + fog->eye_height;
    return prowl_lift(prowl_fog_sample(fog, cell.column, cell.row), height);
}

// edits.c
void prowl_fog_put_cell(ProwlFog *fog, int32_t x, int32_t y, ProwlTerrainCell cell);
void prowl_fog_dirty_all(ProwlFog *fog);
// Undoes set_opaque in some of the 64 cells from column x on.
void prowl_fog_drop_edits(ProwlFog *fog, int32_t x, int32_t y, uint64_t cells);
void prowl_fog_follow_whole_grid(ProwlFog *fog);
// Catches up with the zone and the grid, within the cells that the fog has. False when memory runs out; a zone
// whose scene could not be made then hides everything, until a later call succeeds.
bool prowl_fog_follow(ProwlFog *fog);

// growth.c
// Moves and sizes the fog to the zone's ground, and adds floors. False when memory runs out, which changes nothing.
bool prowl_fog_fit(ProwlFog *fog);
// What to add to a cell of one fog for the same cell of another on its lattice, and which of the other's it has.
ProwlFogCell prowl_fog_shift(const ProwlFog *from, const ProwlFog *to);
ProwlCellBox prowl_fog_shared_cells(const ProwlFog *from, const ProwlFog *to);

// One floor of a plane.
typedef struct {
    const ProwlFogExtent *extent;
    uint64_t *words;
    int32_t first_row;
} ProwlPlaneRows;

// `patch` is in the cells of `to`, and `shift` is a whole number of tiles.
void prowl_copy_bits(ProwlPlaneRows from, ProwlPlaneRows to, ProwlCellBox patch, ProwlFogCell shift);

// teams.c. False when memory runs out.
bool prowl_fog_use_team(ProwlFog *fog, int team);
// Starts the raster and the fade from planes that were loaded or copied.
void prowl_fog_resume_team(ProwlFog *fog, int team);
// The cell that stands for a point. False if there is none.
bool prowl_fog_cell_for(const ProwlFog *fog, ProwlPoint point, ProwlFogCell *cell);

// members.c. A slot of -1 takes the lowest that is free.
ProwlStatus prowl_fog_add_at(ProwlFog *fog, int32_t slot, const ProwlFogSettings *settings, ProwlId id,
                             ProwlHandle *member, ProwlError *error);
void prowl_fog_free_member(ProwlFogMember *member);
// Ends a member's quiet, as anything must before it changes one.
void prowl_fog_stir(ProwlFog *fog, int32_t slot);
void prowl_fog_follow_carrier(ProwlFog *fog, int32_t slot);
void prowl_fog_place_member(ProwlFog *fog, int32_t slot);
void prowl_fog_open_eye(const ProwlFog *fog, ProwlEye *eye, const ProwlCellPlace *location, const ProwlSight *sight,
                        const ProwlAim *aim, ProwlPoint position);

static inline ProwlFogMember *prowl_fog_placed(ProwlFog *fog, int32_t slot) {
    ProwlFogMember *member = &fog->members.items[slot];
    if (!fog->tracks.items[slot].is_placed || member->placed_at != fog->revision) prowl_fog_place_member(fog, slot);
    return member;
}

// Takes a member to where its carrier is.
static inline void prowl_fog_carry(ProwlFog *fog, int32_t slot, ProwlPoint position, ProwlVector facing) {
    ProwlFogTrack *track = &fog->tracks.items[slot];
    bool is_level = position.height == track->position.height;
    bool has_turned = !track->is_stalker && !prowl_same_place(facing, track->eye.facing);
    if (prowl_same_place(prowl_ground(position), prowl_ground(track->position)) && is_level && !has_turned) return;
    fog->has_moved = track->has_moved = true;
    track->position = position;
    if (track->is_stalker) {
        track->is_placed = fog->index.is_current = false;
        return;
    }
    ProwlVector offset = prowl_subtract(prowl_ground(position), track->eye.cell_centre);
    track->is_placed &= track->is_free_in_cell & is_level & !(track->has_cone & has_turned) &
                        (prowl_max(fabs(offset.x), fabs(offset.y)) < 0.497 * fog->definition.cell_size);
    track->eye.facing = facing;
    fog->is_quiet.items[slot] &= track->is_placed;
}

// The first member from a slot on that is not quiet, or else the count.
static inline int32_t prowl_next_stirred(const ProwlFog *fog, int32_t slot) {
    while (slot < fog->members.count && fog->is_quiet.items[slot]) slot++;
    return slot;
}

static inline bool prowl_is_stalker(const ProwlFogMember *member) { return member->sightings != NULL; }

// Whether eyes need masks, and lines of sight are exact.
static inline bool prowl_fog_is_exact(const ProwlFog *fog) { return fog->definition.zone || fog->has_walls; }

// masks.c
// For an explorer whose eye is open.
ProwlMaskKey prowl_mask_key(const ProwlFog *fog, ProwlFogMember *member);
// Whether its mask is true wherever its cone needs it to be.
bool prowl_mask_covers_cone(const ProwlFogMember *member);
// Has an explorer look again if any of the `changed` cells are near.
void prowl_review_mask(ProwlFog *fog, int32_t slot);
// Fills the masks of `mask_jobs` in the log, which has room for them. False when memory runs out.
bool prowl_fog_make_masks(ProwlFog *fog);

// lines.c
typedef bool ProwlHitTest(const void *context, const ProwlRayHit *hit);
// As prowl_scene_cast, but it goes on through the hits that `passes` accepts.
bool prowl_cast_past(const ProwlScene *scene, ProwlPoint from, ProwlPoint to, ProwlHitTest *passes, const void *context,
                     ProwlRayHit *hit);
// Where the eye of a body that stands at a point is.
ProwlPoint prowl_fog_eye_above(const ProwlFog *fog, ProwlPoint feet, double height);
// These two take in the zone, the terrain and the edits.
bool prowl_fog_line_is_clear(const ProwlFog *fog, ProwlPoint eye, ProwlPoint point);
bool prowl_fog_body_shows(const ProwlFog *fog, ProwlPoint eye, int32_t located, const ProwlFogMember *stalker);

// questions.c. Adds to `seen_by` what the reports leave out, by exact lines, and stirs those stalkers.
// `reports` may be NULL. False when memory runs out.
bool prowl_fog_watch_stalkers(ProwlFog *fog, const ProwlTeams *audiences, const ProwlFogReports *reports,
                              bool has_every_stalker);

// update.c. Like prowl_fog_sync, but it keeps every event.
ProwlStatus prowl_fog_settle(ProwlFog *fog);

// stalkers.c. Lets one update of the raster's batch take effect. False if an event is put off for lack of memory.
bool prowl_fog_take_update(ProwlFog *fog, const ProwlLoggedUpdate *from, const ProwlLoggedUpdate *to);
ProwlTeamSighting prowl_fog_sighting(const ProwlFog *fog, int32_t slot, int team);

// pixels.c
void prowl_fog_fade(ProwlFog *fog, double seconds);
// Ends a team's fade at once.
void prowl_fog_snap_light(ProwlFog *fog, int team);

#endif
