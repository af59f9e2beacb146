// The raster works out which cells each team sees. It learns of changes only through a batch, a log of whole updates,
// and touches nothing else of the fog; so it can run on a worker, and gives the same results however late it runs.
// An eye sees what the terrain leaves open and, in a fog with a zone, what its mask does (masks.c).
#ifndef PROWL_FOG_RASTER_H
#define PROWL_FOG_RASTER_H

#include "base/threads.h"
#include "fog/kernels.h"

// A set of teams.
typedef uint64_t ProwlTeams;

static inline ProwlTeams prowl_team_bit(int team) { return (ProwlTeams)1 << team; }

// What a team knows. The three planes are one allocation.
typedef struct {
    uint64_t *visible, *previous, *explored;
} ProwlTeamPlanes;

// False when memory runs out.
bool prowl_team_planes_start(ProwlTeamPlanes *planes, const ProwlFogExtent *extent);

enum { PROWL_NO_MASK = -1, PROWL_SAME_MASK = -2 };

typedef struct {
    ProwlEye eye;
    int32_t slot;
    int team;
    int32_t mask; // where it starts in the batch's `masks`, laid out as a swept view; or one of the above
} ProwlEyeChange;

typedef struct {
    int team;
    ProwlTeams sources; // whose explorers it sees by
} ProwlShareChange;

// A stalker as it was in one update, and who saw it then.
typedef struct {
    ProwlPoint position;
    double linger;
    int team;
    bool absent;
    ProwlTeams seen_by;
} ProwlStalkerState;

// A stalker's new state. The raster adds to `seen_by` the teams that see a cell of its disc.
typedef struct {
    ProwlCellDisc disc;
    ProwlHandle stalker;
    ProwlStalkerState state;
} ProwlStalkerQuery;

// A forced reveal. It only travels with its update.
typedef struct {
    ProwlHandle stalker;
    int team;
    double seconds;
} ProwlForcedReveal;

// One update: where its entries end in each of the batch's lists.
typedef struct {
    double seconds;
    int32_t patches, cells, eyes, shares, queries, reveals;
} ProwlLoggedUpdate;

typedef struct {
    PROWL_ARRAY(ProwlLoggedUpdate) updates;
    PROWL_ARRAY(ProwlCellBox) patches;   // where the terrain changed, each within one tile
    PROWL_ARRAY(ProwlTerrainCell) cells; // the patches' cells, for a raster with a terrain of its own
    PROWL_ARRAY(ProwlEyeChange) eyes;
    ProwlWords masks;
    PROWL_ARRAY(ProwlShareChange) shares;
    PROWL_ARRAY(ProwlStalkerQuery) queries;
    PROWL_ARRAY(ProwlForcedReveal) reveals;
} ProwlUpdateLog;

void prowl_log_clear(ProwlUpdateLog *batch);
void prowl_log_free(ProwlUpdateLog *batch);
// Of the entries in use.
size_t prowl_log_bytes(const ProwlUpdateLog *batch);

typedef struct {
    ProwlEye eye;
    ProwlEyeView view;
    ProwlWords words; // the view's, and then its mask's
    int team;
    bool has_mask;
    bool is_stale; // its view is to be filled again
} ProwlRasterEye;

typedef struct {
    uint64_t *own; // what its own explorers see
    ProwlTeamPlanes planes;
    ProwlTeams sources;
    ProwlFogTiles changed; // where `own` is to be stamped again
    ProwlFogTiles recent;  // where `previous` may differ from `visible`
    ProwlFogTiles untaken; // where the planes have changed since the fog last took them
} ProwlRasterTeam;

typedef struct {
    ProwlSweepBeams beams;
    ProwlRangeRows discs[PROWL_EYE_BIT + 1]; // the last that was used of each whole radius
} ProwlRasterScratch;

typedef struct {
    const ProwlFogKernels *kernels;
    ProwlTerrain *terrain; // the fog's, or `copy`
    ProwlTerrain copy;
    int floors;
    ProwlFogExtent stack; // of the teams' planes and tiles
    ProwlPool *pool;
    ProwlRasterScratch *scratch; // for each thread
    ProwlShadows shadows[PROWL_DEPTHS];
    PROWL_ARRAY(ProwlRasterEye) eyes; // by the explorer's slot
    ProwlIndices stale;
    ProwlCellBox *dirty_patches; // for each tile, during an update
    ProwlRasterTeam *teams[PROWL_MAX_TEAMS];
    ProwlTeams started;                  // the teams that a batch has brought in
    ProwlTeams changed, recent, untaken; // the teams that have any such tiles
    ProwlUpdateLog batch;
    ProwlPhase phase; // counts the views that were filled
} ProwlRaster;

// A view that has a mask lies just over the eye's area, as the mask does.
static inline ProwlEyeView prowl_changed_frame(const ProwlRaster *raster, const ProwlEyeChange *change) {
    int32_t depth = change->mask == PROWL_NO_MASK ? prowl_shadow_depth(&raster->terrain->extent, &change->eye) : 0;
    return prowl_eye_view_frame(&change->eye, depth);
}

// False when memory runs out, here and below. With `own_terrain`, the whole terrain must arrive as patches.
bool prowl_raster_start(ProwlRaster *raster, ProwlTerrain *terrain, int floors, bool own_terrain, int threads);
void prowl_raster_free(ProwlRaster *raster);
// May be called while the raster runs. A team comes in with its first ProwlShareChange.
bool prowl_raster_add_team(ProwlRaster *raster, int team);
// Allocates all that a batch needs, and exchanges it for the raster's own, which must be empty.
bool prowl_raster_accept(ProwlRaster *raster, ProwlUpdateLog *batch, int32_t slots, bool has_heights);
// A ProwlTask, which cannot fail.
void prowl_raster_run(void *raster);

#endif
