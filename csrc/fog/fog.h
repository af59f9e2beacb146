// The inside of a fog. It holds the present terrain and members, and logs what has changed at each update.
// The survey works through the log, at once or on a worker, and the fog then takes its results whole.
#ifndef PROWL_FOG_FOG_H
#define PROWL_FOG_FOG_H

#include "base/roster.h"
#include "fog/survey.h"

// What a team knows of a stalker. Times are on the fog's clock.
typedef struct {
    ProwlPoint place;
    double seen_at;
    double lingers_until, forced_until;
    double flare; // the seconds of a forced reveal that the next update starts
} ProwlSighting;

typedef struct {
    ProwlFogSettings settings;
    ProwlHandle handle; // zeroed in a free slot
    uint64_t placed_at; // the terrain's revision for which `figure` and `eye` hold; 0 after a change
    ProwlFigure figure;
    ProwlEye eye;                     // blind unless it is an explorer
    bool eye_is_news, figure_is_news; // the log has yet to hear of them

    // A stalker's.
    ProwlReport report;       // from the last round that has taken effect
    ProwlTeams shown_to;      // with lingering and forced reveals
    ProwlTeams put_off;       // teams whose events there was no memory for
    ProwlTeams known_to;      // teams that have a last sighting
    ProwlTeams flares;        // teams that it is revealed to by the next update
    ProwlTeams flaring;       // the same, until that update takes effect
    ProwlSighting *sightings; // one for each team below the fog's `team_limit`
    int32_t next_in_bucket;
} ProwlFogMember;

typedef struct {
    ProwlLayers layers; // the survey's own, unless the fog is async
    ProwlTeams sources;
    uint8_t *light;    // in a fog that fades, from its first cache line: a byte for each cell, row by row
    ProwlTiles fading; // where that has further to go
} ProwlTeam;

typedef struct {
    ProwlTeams teams;
    int32_t first; // a slot, or -1
} ProwlStalkerBucket;

// Stalkers by where they stand. It is built when it is first needed after a change.
typedef struct {
    PROWL_ARRAY(ProwlStalkerBucket) buckets;
    int shift; // a bucket's side is 2 to this power, in cells
    int32_t across, down;
    double widest; // radius, in cells
    ProwlTeams teams;
    bool is_current;
} ProwlStalkerIndex;

typedef struct ProwlGround ProwlGround;

struct ProwlFog {
    ProwlFogDefinition definition;
    double eye_height; // by default

    ProwlTerrain terrain;
    uint64_t revision;  // of the terrain, from 1
    uint64_t *followed; // opacity as the zone or the grid last gave it; set_opaque holds until that changes
    uint64_t followed_revision;
    ProwlGround *ground;
    ProwlPatch *damage; // for each tile, what the log has yet to hear of
    ProwlTiles damaged;
    bool is_damaged;

    ProwlRoster roster;
    PROWL_ARRAY(ProwlFogMember) members; // by slot
    int32_t stalker_count;
    ProwlStalkerIndex index;
    PROWL_ARRAY(ProwlSeenStalker) seen;

    ProwlTeam *teams[PROWL_MAX_TEAMS];
    int team_limit;
    ProwlTeams used, renewed; // teams that exist, and those whose layers are to be composed afresh
    ProwlTeams fading;
    double fade_owed; // less than one step of light

    ProwlBatch log;
    double unlogged_seconds;
    bool is_behind; // an update could not be logged
    ProwlSurvey survey;
    ProwlWorker *worker; // NULL unless async
    bool is_surveying;   // the survey holds a batch whose results have not been taken

    double clock;
    PROWL_ARRAY(ProwlFogEvent) events;
    int32_t events_read, events_due; // how many the user has read, and how many the last update gave
    PROWL_ARRAY(uint8_t) canvas;
};

// fog.c
// Fills in what a definition leaves to its zone, its grid or the defaults.
ProwlStatus prowl_fog_lay_out(ProwlFogDefinition *definition, ProwlError *error);
ProwlStatus prowl_fog_build(const ProwlFogDefinition *definition, bool has_walls, ProwlFog **fog, ProwlError *error);
void prowl_fog_put_cell(ProwlFog *fog, int32_t x, int32_t y, ProwlTerrainCell cell);
// Gives a cell the opacity that the zone or the grid has for it, if that has changed.
void prowl_fog_follow_cell(ProwlFog *fog, int32_t x, int32_t y, ProwlTerrainCell cell);
// Catches up with the zone or the grid.
void prowl_fog_follow(ProwlFog *fog);
void prowl_fog_damage_all(ProwlFog *fog);
// A body, unlike a bare point, keeps out of the cells that a slanted wall runs through. See ground.h.
ProwlSpot prowl_fog_spot(const ProwlFog *fog, ProwlPoint point, bool is_body);
// The cells that some bounds touch.
ProwlPatch prowl_fog_patch(const ProwlFog *fog, ProwlBounds bounds);

// teams.c. False when memory runs out.
bool prowl_fog_use_team(ProwlFog *fog, int team);

// members.c. A slot of -1 takes the lowest that is free.
ProwlStatus prowl_fog_add_at(ProwlFog *fog, int32_t slot, const ProwlFogSettings *settings, ProwlId id,
                             ProwlHandle *member, ProwlError *error);
void prowl_fog_free_member(ProwlFogMember *member);
void prowl_fog_follow_carrier(ProwlFog *fog, ProwlFogMember *member);
void prowl_fog_replace_member(ProwlFog *fog, ProwlFogMember *member);
void prowl_fog_open_eye(const ProwlFog *fog, ProwlEye *eye, const ProwlSpot *spot, const ProwlSight *sight,
                        ProwlPoint position);

// Brings a member's figure and eye up to date.
static inline ProwlFogMember *prowl_fog_placed(ProwlFog *fog, int32_t slot) {
    ProwlFogMember *member = &fog->members.items[slot];
    if (member->placed_at != fog->revision) prowl_fog_replace_member(fog, member);
    return member;
}

static inline bool prowl_is_stalker(const ProwlFogMember *member) { return member->sightings != NULL; }

// update.c. Like prowl_fog_sync, but it keeps every event.
ProwlStatus prowl_fog_settle(ProwlFog *fog);

// stalkers.c. Lets a round of the survey's batch take effect. False if an event is put off for lack of memory.
bool prowl_fog_take_round(ProwlFog *fog, const ProwlRound *from, const ProwlRound *to);

// pixels.c
void prowl_fog_fade(ProwlFog *fog, double seconds);
// Ends a team's fade at once.
void prowl_fog_snap_light(ProwlFog *fog, int team);

#endif
