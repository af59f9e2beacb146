// The inside of a crowd. Agents lie in dense arrays, whose order is saved; no result depends on a roster slot, a
// triangle's number or a cache. Whoever changes an agent outside a step calls prowl_crowd_touch.
#ifndef PROWL_CROWD_CROWD_H
#define PROWL_CROWD_CROWD_H

#include "base/heap.h"
#include "base/invariant.h"
#include "base/neighbours.h"
#include "base/random.h"
#include "base/threads.h"
#include "crowd/agent.h"
#include "crowd/marks.h"
#include "crowd/presence.h"
#include "crowd/rough.h"
#include "prowl/search.h"

#include <string.h>

enum { PROWL_REMEMBERED_BYPASSES = 16 };

// Agents that share a view of the zone and a table of costs. They stand on ground for a body without keys, so that
// keys cost no memory; only their searches go through the doors that those open.
typedef struct {
    ProwlView *own;  // the view for their body, pinned; NULL in a free slot
    ProwlView *view; // on which they stand: their own once it is paid for, and until then the one that it is cut from
    ProwlBody body;
    ProwlCosts costs;
    uint64_t revision; // of the view's mesh, when the agents' triangles were last checked
    bool is_replaced;  // `view` is another one since then
    int32_t users;
    // The triangles of the zone that the crowd has yet to pay for cutting into `own`. The zone may have cut them for
    // somebody else already, but no result may depend on that.
    int32_t uncut;
} ProwlProfile;

// The one search that has outlasted a step's budget.
typedef struct {
    ProwlSearchJob *job; // NULL until one has; and after a restore, until the work has been done again
    ProwlHandle agent;   // it holds while that agent's `is_searching` does
    ProwlPoint from, to;
    int64_t spent;
    int restarts;
    bool is_outdated; // the zone has changed since it began
} ProwlPausedSearch;

struct ProwlCrowd {
    int references;
    ProwlZone *zone;
    ProwlPool *pool;
    ProwlCrowdDefinition definition;
    ProwlRandom random;
    ProwlRoster roster;
    PROWL_ARRAY(ProwlAgent) agents;
    PROWL_ARRAY(ProwlPresence) presences;
    PROWL_ARRAY(ProwlMarks) marks;
    PROWL_ARRAY(bool) nudges; // another agent asks it to wake; these are written atomically during a step
    PROWL_ARRAY(ProwlProfile) profiles;
    uint64_t zone_revision, link_revision, door_revision, base_revision; // when the routes were last checked
    int32_t next_to_plan, next_to_start, next_to_refine, next_to_shorten, next_to_bypass;
    int64_t debt; // work that planning has done beyond its budget
    int64_t work; // all that it has done, which is not saved
    ProwlPausedSearch paused;
    ProwlSearchJob *job; // for every other search; NULL until the first
    ProwlRoughSearcher rough;
    bool has_paid_for_clusters; // of the ground as it stands, whether or not they had to be built
    ProwlPhase phases[PROWL_CROWD_PHASES];
    ProwlPoint bypasses[PROWL_REMEMBERED_BYPASSES]; // points by which some have gone round a jam
    int bypass_count;
    uint32_t steps;
    double step_seconds; // of the step being taken
    bool has_opened;     // while it catches up with the zone: a way has opened
    bool has_lost;       // an agent has been removed since it last caught up
    bool is_still;       // nobody is awake, and there is nothing to plan, pay for or report

    ProwlNeighbours neighbours;
    PROWL_ARRAY(ProwlPresence) snapshot; // the presences, as they were before this step
    bool is_sorted;                      // the neighbours are up to date
    PROWL_ARRAY(ProwlCrowdEvent) events;
    ProwlIndices found, listed; // scratch
    ProwlHeap heap;
    PROWL_ARRAY(ProwlHandle) nearby;
    PROWL_ARRAY(ProwlChange) changes; // those being caught up with
    ProwlPath spare_path, onward_path;
};

static inline ProwlAgent *prowl_crowd_agent(const ProwlCrowd *crowd, ProwlHandle handle) {
    return &crowd->agents.items[crowd->roster.slots.items[handle.slot].index];
}

static inline int32_t prowl_agent_index(const ProwlCrowd *crowd, const ProwlAgent *agent) {
    return (int32_t)(agent - crowd->agents.items);
}

// Who is at a position that a search of the neighbours has found. During a step it is prowl_step_neighbour.
static inline const ProwlPresence *prowl_crowd_neighbour(const ProwlCrowd *crowd, int32_t found) {
    return &crowd->presences.items[crowd->neighbours.order.items[found]];
}

// The first agent from `index` on that has any of these marks; the number of agents if there is none.
static inline int32_t prowl_next_marked(const ProwlCrowd *crowd, int32_t index, ProwlMarks any) {
    enum { BLOCK = 8 };
    const ProwlMarks *marks = crowd->marks.items;
    for (; index + BLOCK <= crowd->marks.count; index += BLOCK) {
        uint64_t pairs[BLOCK / 2];
        memcpy(pairs, marks + index, sizeof pairs);
        if ((pairs[0] | pairs[1] | pairs[2] | pairs[3]) & any * 0x100000001ULL) break;
    }
    while (index < crowd->marks.count && !(marks[index] & any)) index++;
    return index;
}

// NOLINTBEGIN(bugprone-macro-parentheses): it declares `index`
#define PROWL_EACH_MARKED(crowd, index, any)                                                                           \
    for (int32_t index = -1; (index = prowl_next_marked(crowd, index + 1, any)) < (crowd)->marks.count;)
// NOLINTEND(bugprone-macro-parentheses)

// Once round all the agents, from any of them.
typedef struct {
    int32_t index, first;
    bool has_wrapped;
} ProwlRound;

static inline ProwlRound prowl_round_from(const ProwlCrowd *crowd, int32_t first) {
    first = first < crowd->agents.count ? first : 0;
    return (ProwlRound){first - 1, first, false};
}

// The next with any of these marks; NULL at the end.
static inline ProwlAgent *prowl_round_next(const ProwlCrowd *crowd, ProwlRound *round, ProwlMarks any) {
    round->index = prowl_next_marked(crowd, round->index + 1, any);
    if (round->index >= crowd->agents.count && !round->has_wrapped) {
        round->has_wrapped = true;
        round->index = prowl_next_marked(crowd, 0, any);
    }
    return round->has_wrapped && round->index >= round->first ? NULL : &crowd->agents.items[round->index];
}

static inline const ProwlMesh *prowl_agent_mesh(const ProwlCrowd *crowd, const ProwlAgent *agent) {
    return &crowd->profiles.items[agent->profile].view->mesh;
}

static inline bool prowl_agent_has_costs(const ProwlCrowd *crowd, const ProwlAgent *agent) {
    return crowd->profiles.items[agent->profile].costs.count > 0 || crowd->zone->has_rates;
}

static inline bool prowl_agent_lacks_ground(const ProwlCrowd *crowd, const ProwlAgent *agent) {
    return crowd->profiles.items[agent->profile].uncut > 0;
}

// How far it keeps from an obstacle or a shut door: as from a wall, and at least its radius.
static inline double prowl_standoff(const ProwlCrowd *crowd, const ProwlAgent *agent) {
    return prowl_max(agent->radius, crowd->zone->inset + crowd->profiles.items[agent->profile].own->body.clearance);
}

// crowd.c
// Makes room in every dense array. False when memory runs out.
bool prowl_crowd_reserve(ProwlCrowd *crowd, int32_t count);
// Frees the agents and all that hangs on them.
void prowl_crowd_clear(ProwlCrowd *crowd);
// Brings `neighbours` up to date. False when memory runs out.
bool prowl_crowd_sort(ProwlCrowd *crowd);
// Wakes an agent, and shows the others its changes.
void prowl_crowd_touch(ProwlCrowd *crowd, ProwlAgent *agent);

// settings.c
ProwlStatus prowl_check_settings(const ProwlAgentSettings *settings, ProwlError *error);
// These may lack a radius and a speed.
ProwlStatus prowl_check_defaults(const ProwlAgentSettings *defaults, ProwlError *error);
double prowl_settings_clearance(const ProwlZone *zone, const ProwlAgentSettings *settings);
// Everything but the profile.
void prowl_agent_apply_settings(ProwlAgent *agent, const ProwlAgentSettings *settings);

// profiles.c
// The profile for these settings, with one more user; PROWL_NONE when memory runs out.
int32_t prowl_profile_acquire(ProwlCrowd *crowd, const ProwlAgentSettings *settings);
void prowl_profile_release(ProwlCrowd *crowd, int32_t profile);
// Brings its view up to date. False when memory runs out.
bool prowl_profile_refresh(ProwlCrowd *crowd, int32_t profile);
// For one that is being restored, with so much left to pay for. False when memory runs out.
bool prowl_profile_resume(ProwlCrowd *crowd, int32_t profile, int32_t uncut);
// Copies an agent's profile and place, but on the view that its keys open, which lasts until the zone is next asked for
// one. False when memory runs out.
bool prowl_agent_use_keys(const ProwlCrowd *crowd, const ProwlAgent *agent, ProwlProfile *profile, ProwlPlace *place);
// The work that it may take to cut a view for its keys.
int64_t prowl_keys_work(const ProwlCrowd *crowd, const ProwlAgent *agent);
// Whether any profile has ground that is uncut.
bool prowl_crowd_is_cutting(const ProwlCrowd *crowd);
// A large zone's view for a new clearance is cut piece by piece. This cuts so many more triangles of one. False when
// memory runs out.
bool prowl_crowd_cut_views(ProwlCrowd *crowd, int32_t triangles);
// Where an agent that is put at `point` stands: PROWL_OK, PROWL_OFF_MESH or PROWL_OUT_OF_MEMORY.
ProwlStatus prowl_profile_place(ProwlCrowd *crowd, int32_t profile, ProwlPoint point, double radius, ProwlPlace *place);

// walls.c
// Moves a place of a profile that lacks ground out to its clearance from the walls. False if it finds no room.
bool prowl_profile_keep_clear(const ProwlProfile *profile, ProwlPlace *place);

// footing.c
// Raises the event for a change of footing.
void prowl_agent_set_footing(ProwlAgent *agent, ProwlFooting footing);
// As below, but one who has not been stranded is put on the nearest ground if there is none under it.
void prowl_agent_land(const ProwlCrowd *crowd, ProwlAgent *agent, vec2s side);
// Finds its triangle, or pushes it out from under an obstacle, or finds it trapped or stranded. On a wall without
// thickness it takes `side`.
void prowl_agent_find_ground(const ProwlCrowd *crowd, ProwlAgent *agent, vec2s side);
// The `side` that finds its triangle again; zero where there is no doubt.
vec2s prowl_agent_side(const ProwlCrowd *crowd, const ProwlAgent *agent);

// changes.c
// Catches up with the zone's obstacles, areas and links. False when memory runs out.
bool prowl_crowd_follow_zone(ProwlCrowd *crowd);

// orders.c
// Starts walking toward its target, and asks for a route.
void prowl_agent_set_out(const ProwlCrowd *crowd, ProwlAgent *agent, ProwlActivity activity);
// Ends a walk, as its order requires.
void prowl_agent_end_walk(const ProwlCrowd *crowd, ProwlAgent *agent, bool reached);
// Ends its order, with the event for `state`.
void prowl_agent_conclude(ProwlAgent *agent, ProwlAgentState state);
// Whether one who flees is far enough from the threat.
bool prowl_agent_is_safe(const ProwlAgent *agent);
// Leaves it with no route, and forgets how its walk was going.
void prowl_agent_drop_route(ProwlAgent *agent, ProwlActivity activity);
// Counts time in which it gets no nearer to its goal, and says that it is stuck if that goes on too long.
void prowl_agent_lose_time(ProwlAgent *agent, float seconds);

// tracking.c
// Notes the velocity of its leader, `seconds` after it last did.
void prowl_agent_watch(ProwlAgent *agent, const ProwlPresence *other, float seconds);
// Lets one who follows, pursues or flees see where the other agent is now, `seconds` after time last passed.
void prowl_agent_track(ProwlCrowd *crowd, ProwlAgent *agent, float seconds);
// The same for all who have any of these marks.
void prowl_crowd_track(ProwlCrowd *crowd, ProwlMarks marks, float seconds);

// driven.c
// Puts a driven agent somewhere, without its having travelled there.
void prowl_driven_jump(const ProwlCrowd *crowd, ProwlAgent *agent, ProwlPoint point);
// Works out a driven agent's velocity and heading, from how far it was moved for an update of this length.
void prowl_driven_observe(ProwlCrowd *crowd, ProwlAgent *agent, double seconds);

// formation.c
// Swaps the places of two in one formation, if that shortens their ways.
void prowl_agent_trade_places(ProwlCrowd *crowd, ProwlAgent *agent, ProwlAgent *other);

// passages.c
// Forgets its passage, so that its route is measured again from where it stands.
void prowl_passage_reset(ProwlAgent *agent);
// Answers those who have asked for their turn. False when memory runs out.
bool prowl_crowd_grant_passages(ProwlCrowd *crowd);

// doors.c
// Opens and shuts doors. False when memory runs out.
bool prowl_crowd_work_doors(ProwlCrowd *crowd);

// sides.c
// Where its route comes up to its order's obstacle.
ProwlPoint prowl_agent_approach(const ProwlCrowd *crowd, const ProwlAgent *agent);
// Follows that obstacle's moving or removal.
void prowl_agent_watch_obstacle(ProwlCrowd *crowd, ProwlAgent *agent);

// yield.c
// Finds refuges for those who were asked to make way, and lets go those who have. False when memory runs out.
bool prowl_crowd_make_way(ProwlCrowd *crowd);
// Takes up what it was doing before it made way.
void prowl_agent_end_yield(const ProwlCrowd *crowd, ProwlAgent *agent);

// plan.c
// The work that a step may spend on planning.
int64_t prowl_crowd_budget(const ProwlCrowd *crowd);
// Leaves the next step that much less of it, for what was done between steps; but some.
void prowl_crowd_charge(ProwlCrowd *crowd, int64_t work);
// Plans routes until the update's budget is spent. False when memory runs out.
bool prowl_crowd_plan(ProwlCrowd *crowd);

// route.c
// Works out `corner`, from `waypoint`.
void prowl_route_aim(ProwlAgent *agent);
// Heads for a waypoint, or straight for the target where there is no route.
void prowl_route_head_for(ProwlAgent *agent, int32_t waypoint);
// The point of its route at which `left` is left, and the direction there. False on a link.
bool prowl_route_at(const ProwlAgent *agent, float left, ProwlPoint *point, vec2s *direction);
// Whether the end of its route will do for its goal.
bool prowl_route_reaches(const ProwlAgent *agent);
// How much of its route it may leave unwalked.
float prowl_route_slack(const ProwlAgent *agent);
// A pursuer whose target was out of reach is moving again, if its new route reaches.
void prowl_agent_regain_reach(ProwlAgent *agent);

// costs.c
// About how much more than its length a route costs an agent, from where it stands by way of waypoint `first`.
double prowl_route_surcharge(const ProwlCrowd *crowd, const ProwlAgent *agent, const ProwlPath *route, int32_t first);

// links.c
// Lets those at the ends of links onto them, or has them wait. False when memory runs out.
bool prowl_crowd_board_links(ProwlCrowd *crowd);
void prowl_agent_cross_link(const ProwlCrowd *crowd, ProwlAgent *agent, double seconds);

// presence.c
// Copies what others need to know of an agent into its presence and its marks.
void prowl_agent_publish(const ProwlCrowd *crowd, int32_t index);
// Whether every presence and mark is as a restore would make it. For assertions.
bool prowl_presences_are_current(const ProwlCrowd *crowd);

// coast.c
// Steps those from `first` to before `last` in the neighbours' order.
void prowl_agents_step(const ProwlCrowd *crowd, int32_t first, int32_t last, float seconds);

#endif
