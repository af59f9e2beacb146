// The survey works out what each team sees. It learns of changes only through a batch, a log of whole updates, and
// touches nothing else of the fog; so it can run on a worker, and gives the same results however late it runs.
#ifndef PROWL_FOG_SURVEY_H
#define PROWL_FOG_SURVEY_H

#include "base/threads.h"
#include "fog/kernels.h"

// A set of teams.
typedef uint64_t ProwlTeams;

static inline ProwlTeams prowl_team_bit(int team) { return (ProwlTeams)1 << team; }

// What a team knows. The three planes are one allocation.
typedef struct {
    uint64_t *visible, *previous, *explored;
} ProwlLayers;

// False when memory runs out.
bool prowl_layers_start(ProwlLayers *layers, const ProwlExtent *extent);

typedef struct {
    ProwlEye eye;
    int32_t slot;
    int team;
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
} ProwlReport;

// A question about a stalker. The survey fills in the report's `seen_by`.
typedef struct {
    ProwlFigure figure;
    ProwlHandle stalker;
    ProwlReport report;
} ProwlProbe;

// A forced reveal. It only travels with its update.
typedef struct {
    ProwlHandle stalker;
    int team;
    double seconds;
} ProwlFlare;

// One update: where its entries end in each of the batch's lists.
typedef struct {
    double seconds;
    int32_t patches, cells, eyes, shares, probes, flares;
} ProwlRound;

typedef struct {
    PROWL_ARRAY(ProwlRound) rounds;
    PROWL_ARRAY(ProwlPatch) patches;     // where the terrain changed, each within one tile
    PROWL_ARRAY(ProwlTerrainCell) cells; // the patches' cells, for a survey with a terrain of its own
    PROWL_ARRAY(ProwlEyeChange) eyes;
    PROWL_ARRAY(ProwlShareChange) shares;
    PROWL_ARRAY(ProwlProbe) probes;
    PROWL_ARRAY(ProwlFlare) flares;
} ProwlBatch;

void prowl_batch_clear(ProwlBatch *batch);
void prowl_batch_free(ProwlBatch *batch);
// Of the entries in use.
size_t prowl_batch_bytes(const ProwlBatch *batch);

typedef struct {
    ProwlEye eye;
    ProwlWindow window;
    int team;
    bool is_stale; // its window is to be filled again
} ProwlLookout;

typedef struct {
    uint64_t *own; // what its own explorers see
    ProwlLayers layers;
    ProwlTeams sources;
    ProwlTiles disturbed; // where `own` is to be stamped again
    ProwlTiles lagging;   // where `previous` may differ from `visible`
    ProwlTiles news;      // where the layers have changed since the fog last took them
} ProwlTeamSurvey;

typedef struct {
    ProwlBeams beams;
    ProwlDisc discs[PROWL_EYE_BIT + 1]; // the last that was used of each whole radius
} ProwlSurveyScratch;

typedef struct {
    const ProwlFogKernels *kernels;
    ProwlTerrain *terrain; // the fog's, or `copy`
    ProwlTerrain copy;
    ProwlPool *pool;
    ProwlSurveyScratch *scratch; // for each thread
    ProwlShadows shadows[PROWL_DEPTHS];
    PROWL_ARRAY(ProwlLookout) lookouts; // by the explorer's slot
    ProwlIndices stale;
    ProwlPatch *damage; // for each tile, during a round
    ProwlTeamSurvey *teams[PROWL_MAX_TEAMS];
    ProwlTeams started;                  // the teams that a batch has brought in
    ProwlTeams disturbed, lagging, news; // the teams that have any such tiles
    ProwlBatch batch;
} ProwlSurvey;

// False when memory runs out, here and below. With `own_terrain`, the whole terrain must arrive as patches.
bool prowl_survey_start(ProwlSurvey *survey, ProwlTerrain *terrain, bool own_terrain, int threads);
void prowl_survey_free(ProwlSurvey *survey);
// May be called while the survey runs. A team comes in with its first ProwlShareChange.
bool prowl_survey_add_team(ProwlSurvey *survey, int team);
// Allocates all that a batch needs, and exchanges it for the survey's own, which must be empty.
bool prowl_survey_accept(ProwlSurvey *survey, ProwlBatch *batch, int32_t slots, bool has_heights);
// A ProwlTask, which cannot fail.
void prowl_survey_run(void *survey);

#endif
