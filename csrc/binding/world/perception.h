// The Perception userdata, which ties a core perception to the agents of a crowd and perhaps to a fog.
// It is for lua/prowl/world alone. There a body is a slot, counted from 1, and 0 is nobody.
#ifndef PROWL_BINDING_WORLD_PERCEPTION_H
#define PROWL_BINDING_WORLD_PERCEPTION_H

#include "base/stream.h"
#include "base/vector.h"
#include "binding/arguments.h"
#include "binding/object.h"
#include "binding/results.h"
#include "prowl/crowd.h"
#include "prowl/fog.h"
#include "prowl/perception.h"

// The box is held, and not its handle, since fog:restore gives the box another.
typedef struct {
    const ProwlBox *box; // NULL for none
    int reference;       // which keeps it alive, in the table "members"
} ProwlKeptMember;

typedef struct {
    ProwlKeptMember explorer, stalker;
    ProwlEyes explorer_eyes; // as last read, to tell what the game has changed since
    ProwlWriter history;
    bool is_removed;
} ProwlBodyTie;

typedef struct {
    ProwlPerception *perception;
    ProwlCrowd *crowd;
    const ProwlBox *fog;             // NULL, or kept alive as "fog"
    PROWL_ARRAY(ProwlBodyTie) ties;  // by body
    PROWL_ARRAY(ProwlHandle) agents; // by body
    ProwlIndices body_of_agent;      // by the agent's slot; check `agents`, since it may be out of date
    PROWL_ARRAY(ProwlPlacedBody) listeners;
    ProwlWriter next_history; // scratch
    bool is_restored;         // and no body has been tied since
    double tallest;           // no body is taller

    // What the fog adds, as of the last update.
    uint64_t audiences[PROWL_MAX_PERCEIVING_TEAMS];
    PROWL_ARRAY(uint64_t) shown_to;
    PROWL_ARRAY(ProwlHandle) stalkers; // by body, as of the last check; zeroed for none
    uint64_t teams;                    // of the bodies and the other explorers
    uint64_t fog_revision;             // of its settings, at the last check
    bool is_checked;                   // and no body has changed since
    bool is_mirrored; // every body's members look and show just as it does, so what it sees can be reported to the fog
    ProwlIndices body_of_member;              // by the slot in the fog
    PROWL_ARRAY(ProwlHandle) other_explorers; // those that are no NPC's
} ProwlWorldSenses;

extern const ProwlType PROWL_PERCEPTION_TYPE;

static inline ProwlWorldSenses *prowl_self_senses(lua_State *L) {
    return (ProwlWorldSenses *)prowl_self(L, &PROWL_PERCEPTION_TYPE)->object;
}

// With `least` 0, a slot of 0 gives PROWL_NOBODY.
static inline int32_t prowl_read_slot(lua_State *L, int index, const ProwlWorldSenses *senses, int least) {
    return (int32_t)prowl_read_integer(L, index, "slot", least, senses->ties.count) - 1;
}

static inline int prowl_read_npc_team(lua_State *L, int index) {
    return (int)prowl_read_integer(L, index, "team", 1, PROWL_MAX_PERCEIVING_TEAMS) - 1;
}

static inline ProwlBodyState prowl_body_state(const ProwlAgentBody *agent) {
    return (ProwlBodyState){agent->position, agent->facing, prowl_length(agent->velocity), agent->radius};
}

static inline bool prowl_same_eyes(ProwlEyes a, ProwlEyes b) {
    return a.radius == b.radius && a.angle == b.angle && a.height == b.height && a.through_walls == b.through_walls;
}

// Gives 0 results for PROWL_OK, and otherwise raises.
static inline int prowl_expect_ok(lua_State *L, ProwlStatus status) {
    return status == PROWL_OK ? 0 : prowl_push_failure(L, status, NULL);
}

// Reads a slot, and gives that body as its agent stands now. Raises if the agent is gone.
ProwlPlacedBody prowl_read_placed_body(lua_State *L, int index, const ProwlWorldSenses *senses);
// Reads two or three loose numbers, which runs no Lua code.
ProwlPoint prowl_read_coordinates(lua_State *L, int first);

// perception_fog.c. Without a fog these do nothing.
// Takes the Fog at `index` for the Perception on top of the stack.
void prowl_senses_take_fog(lua_State *L, int index, ProwlWorldSenses *senses);
// Ties a body to the Explorer and the Stalker at `first` and the next index, either of which may be nil.
void prowl_senses_tie_members(lua_State *L, ProwlWorldSenses *senses, int32_t body, int first);
// Passes on to a body what the game has changed in its explorer.
void prowl_senses_follow_explorer(ProwlWorldSenses *senses, int32_t body);
// What the game has drawn on the fog.
ProwlOtherSight prowl_senses_fog_edits(ProwlWorldSenses *senses);
// The same with shared sight, for a look once the bodies have moved. False when memory runs out, here and below.
bool prowl_senses_fog_sight(ProwlWorldSenses *senses, ProwlOtherSight *other);
// Updates the fog after that look, and adds its other explorers and forced reveals.
bool prowl_senses_update_fog(ProwlWorldSenses *senses, double seconds, ProwlOtherSight *other);

// Adds an event, its subject and a detail to a body's history. If they repeat the last entry, that takes the new time.
// False when memory runs out.
bool prowl_note_history(ProwlWorldSenses *senses, int32_t body, double time, const ProwlId parts[3]);

// perception_questions.c, perception_news.c and perception_history.c
extern const luaL_Reg PROWL_PERCEPTION_QUESTIONS[], PROWL_PERCEPTION_NEWS[], PROWL_PERCEPTION_HISTORY[];

void prowl_open_perception(lua_State *L);
void prowl_open_tactics(lua_State *L);

#endif
