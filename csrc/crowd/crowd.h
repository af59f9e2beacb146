// The inside of a crowd. Agents lie in dense arrays, whose order is saved; no result depends on a roster slot, a
// triangle's number or a cache. Whoever changes an agent outside a step calls prowl_crowd_touch.
#ifndef PROWL_CROWD_CROWD_H
#define PROWL_CROWD_CROWD_H

#include "base/heap.h"
#include "base/invariant.h"
#include "base/neighbours.h"
#include "base/random.h"
#include "base/threads.h"
#include "crowd/presence.h"
#include "nav/mesh/query.h"
#include "nav/mesh/zone.h"
#include "prowl/crowd.h"

enum { PROWL_REMEMBERED_BYPASSES = 8 };

// Agents that share a view of the zone and a table of costs.
typedef struct {
    ProwlView *view; // pinned; NULL in a free slot
    ProwlBody body;
    ProwlCosts costs;
    uint64_t revision; // of the view's mesh, when the agents' triangles were last checked
    bool is_replaced;  // `view` is another one since then
    int32_t users;
} ProwlProfile;

typedef enum {
    PROWL_RESTING,
    PROWL_TRAVELLING, // to `target`, for its order
    PROWL_RETURNING,  // to `home`, having stepped aside
    PROWL_STEERED,    // at its order's velocity
} ProwlActivity;

// The waypoint being walked to. It is worked out from the route alone, by prowl_route_aim.
typedef struct {
    ProwlVector at;
    vec2s onward; // the direction of the next leg
    float side;   // 1 where the route turns left, -1 right, else 0
    float beyond; // the length of the route after it
    float speed;  // the greatest at which to pass it
    bool is_last, starts_link;
    bool has_link_ahead; // the part of the route that may be left unwalked would take it to another floor
} ProwlCorner;

typedef struct {
    ProwlOrderKind kind;
    ProwlHandle other; // the leader or the pursuer
    vec2s velocity;    // to keep, or the leader's
    float pause;       // the mean, between strolls
    ProwlPoint anchor; // the threat, or the middle of a wander or of a formation
    double distance;   // to flee, to wander, or between the places of a formation
} ProwlAgentOrder;

typedef struct {
    ProwlHandle link;
    ProwlPoint end;
    double seconds_left;
} ProwlCrossing;

// What the game has said of a driven agent. Its `place` is the same spot, lowered to the ground if that is near.
typedef struct {
    ProwlPoint position, before; // now, and when time last passed
    bool is_aimed;               // its heading has been set since then
} ProwlDriving;

// The settings as the user gave them. The costs are in the profile.
typedef struct {
    double radius, speed, acceleration, turn_rate, clearance;
} ProwlMeasures;

// What every step reads comes first, up to `order`'s leading fields, so that it takes few cache lines.
typedef struct {
    ProwlPlace place; // on its profile's mesh; the triangle is PROWL_NONE on a link, or where there is no ground
    vec2s velocity, facing;
    vec2s intent, course, flow; // as in its presence
    float climb;
    float radius, speed, acceleration, turn_rate;
    int32_t profile;
    int8_t priority;
    bool avoid, pushable, manual_links, driven;

    uint8_t activity, state;
    uint8_t events;   // a bit for each kind that has yet to be handed to the user
    uint8_t reported; // a bit for each kind that this order may not send again
    bool wants_plan, on_link, is_turning;
    bool has_turned;   // since its heading was set
    bool is_displaced; // it has made room since it was last at rest
    bool is_shuffling; // the one that it last gave way to shares its goal

    // What it made of its last look ahead.
    bool is_waiting;
    uint8_t looks;
    int8_t detour; // the side on which it is going round something that will not move
    vec2s swerve;  // a turn away from the route's direction
    float pace;    // the greatest safe speed
    float sight;   // how far it looks, which shrinks in a throng
    float next_look;

    ProwlCorner corner;
    float berth;     // how wide of the corner it steers
    float remaining; // along the route
    float within;    // how much of the route it may leave unwalked
    float top_speed; // for this order

    uint64_t borrowed_rank; // that of whoever it is giving way to
    uint64_t convoy_rank;   // the best of those whom it walks behind
    float convoy_time;      // the seconds of walking for which that still holds
    float deference;        // the share of its own wish that it holds back: 1 as it gives way, and fading after
    float grudge;           // how long it has deferred to those who come the other way
    float squeeze;          // the seconds for which it still squeezes
    float least_remaining;
    float stall; // seconds without progress
    float delay; // seconds lost to others lately

    int32_t waypoint; // the corner's position in the route
    ProwlPath route;  // empty until it is planned
    ProwlPoint goal;  // of its order
    ProwlAgentOrder order;

    int32_t via;            // the waypoint by which it goes round a jam, or 0
    ProwlPoint planned_for; // the goal, or the threat, when the route was made
    ProwlPoint home;        // where it settled
    float calm;             // seconds at rest since it last gave way
    float pause;            // the calm after which it strolls on
    uint8_t shoves;         // how often it has lost its place to others returning to theirs
    ProwlCrossing crossing;
    vec2s wanted_facing;
    double heading; // as it was set, so that it reads back exactly
    ProwlDriving driving;
    ProwlPoint last_seen; // where the agent that it follows or pursues was when time last passed
    ProwlMeasures measures;
    ProwlHandle handle;
} ProwlAgent;

// Kept apart from the agent, so that passing over those at rest is cheap.
typedef struct {
    bool is_nudged;  // another agent asks it to wake; during a step this is written atomically
    int32_t blocker; // during a step: 1 more than the index of one with whom it might trade places, or 0
    bool is_awake;
    bool has_events, wants_plan, wants_bypass, is_tracking, is_driven;
} ProwlMarks;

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
    PROWL_ARRAY(ProwlProfile) profiles;
    uint64_t zone_revision, link_revision; // when the routes were last checked
    int32_t next_to_plan, next_to_bypass;
    ProwlPoint bypasses[PROWL_REMEMBERED_BYPASSES]; // points by which some have gone round a jam
    int bypass_count;
    uint32_t steps;
    bool has_opened; // during an update: the zone has gained some way since the last
    bool is_still;   // nobody is awake, and nobody has anything to plan or report

    ProwlNeighbours neighbours;
    PROWL_ARRAY(ProwlPresence) snapshot; // the presences, in the neighbours' order
    bool is_sorted;                      // those two are up to date
    PROWL_ARRAY(ProwlCrowdEvent) events;
    ProwlIndices found;
    ProwlHeap heap;
    PROWL_ARRAY(ProwlHandle) nearby;
    ProwlPath spare_path, onward_path;
};

static inline ProwlAgent *prowl_crowd_agent(const ProwlCrowd *crowd, ProwlHandle handle) {
    return &crowd->agents.items[crowd->roster.slots.items[handle.slot].index];
}

static inline int32_t prowl_agent_index(const ProwlCrowd *crowd, const ProwlAgent *agent) {
    return (int32_t)(agent - crowd->agents.items);
}

static inline const ProwlMesh *prowl_agent_mesh(const ProwlCrowd *crowd, const ProwlAgent *agent) {
    return &crowd->profiles.items[agent->profile].view->mesh;
}

static inline ProwlVector prowl_agent_spot(const ProwlAgent *agent) { return prowl_ground(agent->place.point); }
static inline bool prowl_agent_has_route(const ProwlAgent *agent) { return agent->route.waypoints.count > 0; }

static inline bool prowl_agent_is_bound(const ProwlAgent *agent) {
    return agent->activity == PROWL_TRAVELLING || agent->activity == PROWL_RETURNING;
}

static inline bool prowl_agent_is_settled(const ProwlAgent *agent) {
    return agent->state == PROWL_AGENT_ARRIVED || agent->state == PROWL_AGENT_UNREACHABLE;
}

// Whether it has a place in a formation whose members may swap. That outlasts its order.
static inline bool prowl_agent_trades_places(const ProwlAgent *agent) {
    return agent->order.kind <= PROWL_ORDER_MOVE_TO && agent->order.distance > 0;
}

// Whether its order keeps it with another agent.
static inline bool prowl_agent_has_leader(const ProwlAgent *agent) {
    return agent->order.kind == PROWL_ORDER_FOLLOW || agent->order.kind == PROWL_ORDER_PURSUE;
}

// Where its route should lead.
static inline ProwlPoint prowl_agent_target(const ProwlAgent *agent) {
    return agent->activity == PROWL_RETURNING ? agent->home : agent->goal;
}

// crowd.c
// Makes room in every dense array. False when memory runs out.
bool prowl_crowd_reserve(ProwlCrowd *crowd, int32_t count);
// Frees the agents and all that hangs on them.
void prowl_crowd_clear(ProwlCrowd *crowd);
// Brings `neighbours` up to date. False when memory runs out.
bool prowl_crowd_sort(ProwlCrowd *crowd);
// Wakes an agent, and shows the others its changes.
void prowl_crowd_touch(ProwlCrowd *crowd, const ProwlAgent *agent);

// settings.c
ProwlStatus prowl_check_settings(const ProwlAgentSettings *settings, ProwlError *error);
// These may lack a radius and a speed.
ProwlStatus prowl_check_defaults(const ProwlAgentSettings *defaults, ProwlError *error);
double prowl_settings_clearance(const ProwlZone *zone, const ProwlAgentSettings *settings);
// Everything but the profile.
void prowl_agent_apply_settings(ProwlAgent *agent, const ProwlAgentSettings *settings);

// ground.c
// The profile for these settings, with one more user; PROWL_NONE when memory runs out.
int32_t prowl_profile_acquire(ProwlCrowd *crowd, const ProwlAgentSettings *settings);
void prowl_profile_release(ProwlCrowd *crowd, int32_t profile);
// Brings its view up to date. False when memory runs out.
bool prowl_profile_refresh(ProwlCrowd *crowd, int32_t profile);
// Where an agent that is put at `point` stands: PROWL_OK, PROWL_OFF_MESH or PROWL_OUT_OF_MEMORY.
ProwlStatus prowl_profile_place(ProwlCrowd *crowd, int32_t profile, ProwlPoint point, double radius, ProwlPlace *place);
// Finds its triangle, or else moves it to the nearest free point. On a wall without thickness it takes `side`.
void prowl_agent_find_ground(const ProwlCrowd *crowd, ProwlAgent *agent, vec2s side);
// The `side` that finds its triangle again; zero where there is no doubt.
vec2s prowl_agent_side(const ProwlCrowd *crowd, const ProwlAgent *agent);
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

// tracking.c
// Lets one who follows, pursues or flees see where the other agent is now, `seconds` after time last passed.
void prowl_agent_track(ProwlCrowd *crowd, ProwlAgent *agent, float seconds);

// driven.c
// Puts a driven agent somewhere, without its having travelled there.
void prowl_driven_jump(const ProwlCrowd *crowd, ProwlAgent *agent, ProwlPoint point);
// Works out a driven agent's velocity and heading, from how far it was moved for an update of this length.
void prowl_driven_observe(ProwlCrowd *crowd, ProwlAgent *agent, double seconds);

// formation.c
// Swaps the places of two in one formation, if that shortens their ways.
void prowl_agent_trade_places(ProwlCrowd *crowd, ProwlAgent *agent, ProwlAgent *other);

// plan.c
// Plans routes until the update's budget is spent. False when memory runs out.
bool prowl_crowd_plan(ProwlCrowd *crowd);

// route.c
// Works out `corner`, from `waypoint`.
void prowl_route_aim(ProwlAgent *agent);
// Heads for a waypoint, or straight for the target where there is no route.
void prowl_route_head_for(ProwlAgent *agent, int32_t waypoint);
// Whether the end of its route will do for its goal.
bool prowl_route_reaches(const ProwlAgent *agent);
// How much of its route it may leave unwalked.
float prowl_route_slack(const ProwlAgent *agent);
// A pursuer whose target was out of reach is moving again, if its new route reaches.
void prowl_agent_regain_reach(ProwlAgent *agent);
// Whether a straight walk leads to `point`, on its very floor. `end` may be NULL.
bool prowl_sees(const ProwlMesh *mesh, ProwlPlace from, ProwlPoint point, double slack, ProwlPlace *end);

// links.c
void prowl_agent_enter_link(const ProwlCrowd *crowd, ProwlAgent *agent);
void prowl_agent_cross_link(const ProwlCrowd *crowd, ProwlAgent *agent, double seconds);

// presence.c
// Copies what others need to know of an agent into its presence and its marks.
void prowl_agent_publish(const ProwlCrowd *crowd, int32_t index);

// step.c
void prowl_agent_step(const ProwlCrowd *crowd, int32_t index, float seconds);

#endif
