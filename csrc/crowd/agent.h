// One agent's state. All of it is saved, but for its triangle and its corner.
#ifndef PROWL_CROWD_AGENT_H
#define PROWL_CROWD_AGENT_H

#include "crowd/offset.h"
#include "nav/mesh/query.h"
#include "prowl/crowd.h"

// What it is doing now, which is not always what its order asks for.
typedef enum {
    PROWL_RESTING,
    PROWL_TRAVELLING, // to `goal`, for its order
    PROWL_RETURNING,  // to `home`, having stepped aside
    PROWL_STEERED,    // at its order's velocity, or by the game
    PROWL_RETREATING, // to `yield.refuge`, out of another's way
} ProwlActivity;

// Why it has no triangle.
typedef enum { PROWL_ON_GROUND, PROWL_UNDER_OBSTACLE, PROWL_WITHOUT_GROUND } ProwlFooting;

// A rough route serves until the shortest has been found.
typedef enum {
    PROWL_ROUTE_FINAL,
    PROWL_ROUTE_ROUGH,
    PROWL_ROUTE_BEGUN, // it is rough, and its last leg is as the crow flies
} ProwlRouteStage;

// The waypoint being walked to. It is worked out from the route and `within`, by prowl_route_aim.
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
    ProwlHandle other;    // the agent that it follows, pursues or flees
    vec2s velocity;       // to keep, or the other agent's
    float pause;          // the mean, between strolls
    ProwlPoint anchor;    // the threat, or the middle of a wander or of a formation
    double distance;      // to flee, to wander, or between the places of a formation
    ProwlHandle obstacle; // the one whose side it goes to
    float standoff;       // from that obstacle to its goal, when the goal was chosen
    uint8_t sides_chosen; // how often a goal has been chosen since the obstacle last moved
} ProwlAgentOrder;

typedef enum {
    PROWL_PASSAGE_NONE,
    PROWL_PASSAGE_AHEAD,   // it has not yet asked for its turn
    PROWL_PASSAGE_WAITING, // it has been refused
    PROWL_PASSAGE_GRANTED,
} ProwlPassagePhase;

// The next stretch of its route that is too narrow for two to pass. A place on a route is given as the length left.
typedef struct {
    uint8_t phase;
    float scanned; // the next place whose width is to be measured; negative once all have been
    float entry, exit;
    float width; // the least that was measured
    ProwlBounds bounds;
} ProwlPassage;

// Making way for another agent. It is RETREATING, and then RESTING until the other has gone by.
typedef struct {
    ProwlHandle to; // zeroed unless it is making way
    uint64_t rank;  // with which it retreats
    ProwlPoint refuge;
    uint8_t resumes;  // the activity that was interrupted
    uint8_t depth;    // 1 if the other asked it, 2 if one whom the other asked did, and so on
    bool is_cornered; // its refuge lies behind the other, who must back out first
} ProwlYield;

typedef struct {
    ProwlHandle link;
    ProwlPoint end;
    double seconds, seconds_left;
    bool is_held; // by the game
} ProwlLinkProgress;

typedef struct {
    ProwlHandle ahead;  // the shut door at which it stands
    ProwlHandle behind; // the open door that it is to shut
    double opened_for;  // the seconds that it has spent on opening the first
    bool was_locked;    // and so is to be locked again
} ProwlDoorWork;

// What the game has said of a driven agent. Its `place` is the same spot, lowered to the ground if that is near.
typedef struct {
    ProwlPoint position, before; // now, and when time last passed
    bool is_aimed;               // its heading has been set since then
} ProwlDriving;

// The settings as the user gave them. The costs are in the profile.
typedef struct {
    double radius, speed, acceleration, turn_rate, clearance;
} ProwlMeasures;

// What the senses read comes first, then the rest of what coasting reads, up to `intent`, and then what steering reads,
// up to `home`. So each takes few cache lines.
typedef struct {
    ProwlPlace place; // on its profile's mesh; the triangle is PROWL_NONE if it is driven, on a link or off its footing
    vec2s velocity, facing;
    float radius;
    bool driven;
    bool has_turned;          // since its heading was set
    float may_coast, coasted; // seconds after it last steered
    vec2s wish;               // the velocity that it last steered for
    vec2s lean;               // it faces along the sum of this and its velocity
    float climb;
    float speed, acceleration, turn_rate;
    int32_t profile;

    vec2s intent, course, flow; // as in its presence
    int8_t priority;
    bool avoid, pushable, manual_links;

    uint8_t activity, state, footing;
    uint16_t events;   // a bit for each kind that has yet to be handed to the user
    uint16_t reported; // a bit for each kind that this order may not send again
    bool wants_plan, on_link, is_turning;
    bool is_displaced; // it has made room since it was last at rest
    bool is_shuffling; // the one that it last gave way to shares its goal
    bool is_yielding;  // `yield` holds
    bool is_queued;    // it stands and waits for its turn at a passage or a link
    bool waits_at_link;
    bool has_backed_off; // from being wedged, since it last got any nearer to its goal
    bool wants_shortcut; // ground has opened that may shorten its route
    bool wants_start;    // the plan that it wants is slow to come, so a rough one will do meanwhile
    uint8_t route_stage;
    bool is_searching; // the crowd's paused search is for it

    // What it made of its last look ahead.
    bool is_waiting;
    uint8_t looks;
    int8_t detour; // the side on which it is going round something that will not move
    vec2s swerve;  // a turn away from the route's direction
    float safe_speed;
    float look_range; // it shrinks in a dense crowd
    float next_look;
    float ground_cost; // the dearest ground that its route crosses hereabouts; 0 until that is known

    ProwlCorner corner;
    float margin;    // how wide of the corner it steers
    float remaining; // along the route
    float within;    // how much of the route it may leave unwalked
    float top_speed; // for this order

    uint64_t borrowed_rank; // that of whoever it is making room for
    uint64_t convoy_rank;   // the best of those whom it walks behind
    float convoy_time;      // the seconds of walking for which that still holds
    float deferred;         // seconds for which it has deferred to those who come the other way
    float blocked;          // seconds for which somebody who should make room has not; or a wall, without a route
    float wedged;           // seconds for which others' bodies have kept it still; negative as it backs off
    float waited;           // seconds for which it has been queued
    float least_remaining;  // since it last made room
    float stall;            // seconds since that last shrank
    float gridlock;         // as in its presence
    float delay;            // seconds lost to others lately
    float closest;          // the least `remaining` of this order
    float setback;          // seconds lost since that last shrank

    int32_t waypoint;     // the corner's position in the route
    ProwlPath route;      // empty until it is planned
    ProwlPoint goal;      // of its order
    ProwlPoint last_seen; // where the agent that it pursues was when time last passed
    ProwlAgentOrder order;
    ProwlPassage passage;

    int32_t via;               // the waypoint by which it goes round a jam, or 0
    int32_t trades_with, asks; // the indices that go with its requests
    ProwlPoint planned_for;    // the goal, or the threat, when the route was made
    ProwlPoint home;           // where it settled
    float rest_time;           // seconds at rest since it last made room
    float pause;               // the rest after which it strolls on
    uint8_t displacements;     // how often it has lost its place to others returning to theirs
    ProwlYield yield;
    ProwlLinkProgress crossing;
    ProwlDoorWork door;
    vec2s wanted_facing;
    double heading; // as it was set, so that it reads back exactly
    ProwlDriving driving;
    float unused; // saves have a place for it
    ProwlMeasures measures;
    ProwlHandle handle;
} ProwlAgent;

static inline ProwlVector prowl_agent_centre(const ProwlAgent *agent) { return prowl_ground(agent->place.point); }
static inline bool prowl_agent_has_route(const ProwlAgent *agent) { return agent->route.waypoints.count > 0; }

// Whether it has a route, or wants one.
static inline bool prowl_agent_is_bound(const ProwlAgent *agent) {
    return agent->activity != PROWL_RESTING && agent->activity != PROWL_STEERED;
}

// Whether its order has it on the way somewhere, even if it is making way just now.
static inline bool prowl_agent_is_under_way(const ProwlAgent *agent) {
    return (agent->is_yielding ? agent->yield.resumes : agent->activity) == PROWL_TRAVELLING;
}

static inline bool prowl_agent_is_settled(const ProwlAgent *agent) {
    return (agent->state == PROWL_AGENT_ARRIVED || agent->state == PROWL_AGENT_UNREACHABLE) && !agent->is_yielding &&
           agent->activity != PROWL_TRAVELLING;
}

static inline bool prowl_agent_is_cut_off(const ProwlAgent *agent) {
    return agent->activity == PROWL_TRAVELLING ? agent->route.is_partial : agent->state == PROWL_AGENT_UNREACHABLE;
}

// Whether it has entered the one-lane passage on its route.
static inline bool prowl_is_in_passage(const ProwlAgent *agent) {
    return agent->passage.phase != PROWL_PASSAGE_NONE &&
           agent->remaining <= agent->passage.entry + 0.5F * agent->radius;
}

// How far from a passage or a link it must know whether it may go on.
static inline float prowl_asking_distance(const ProwlAgent *agent) {
    return 3 * agent->radius + agent->speed * (0.5F * agent->speed / agent->acceleration + (float)PROWL_LONGEST_STEP);
}

// Whether it is walking the last steps to a link.
static inline bool prowl_is_boarding(const ProwlAgent *agent) {
    return agent->corner.starts_link && agent->activity == PROWL_TRAVELLING && !agent->on_link && !agent->is_queued &&
           agent->remaining - agent->corner.beyond <= prowl_asking_distance(agent);
}

// Whether it has a place in a formation whose members may swap. That outlasts its order.
static inline bool prowl_agent_trades_places(const ProwlAgent *agent) {
    return agent->order.kind <= PROWL_ORDER_MOVE_TO && agent->order.distance > 0 && !agent->is_yielding;
}

// Whether its order keeps it with another agent.
static inline bool prowl_agent_has_leader(const ProwlAgent *agent) {
    return (agent->order.kind == PROWL_ORDER_FOLLOW || agent->order.kind == PROWL_ORDER_PURSUE) &&
           agent->order.obstacle.generation == 0;
}

// Where its route should lead.
static inline ProwlPoint prowl_agent_target(const ProwlAgent *agent) {
    if (agent->is_yielding) return agent->yield.refuge;
    return agent->activity == PROWL_RETURNING ? agent->home : agent->goal;
}

// What holds of every agent between steps, and is required of a saved one.
static inline bool prowl_agent_is_consistent(const ProwlAgent *agent) {
    bool has_route = prowl_agent_has_route(agent);
    return (agent->wants_plan || has_route) == prowl_agent_is_bound(agent) &&
           (has_route || (agent->passage.phase == PROWL_PASSAGE_NONE && !agent->wants_shortcut &&
                          agent->route_stage == PROWL_ROUTE_FINAL)) &&
           (!agent->is_searching || prowl_agent_is_bound(agent)) &&
           (agent->activity == PROWL_RETREATING ? agent->is_yielding
                                                : !agent->is_yielding || agent->activity == PROWL_RESTING) &&
           (!agent->on_link || agent->footing == PROWL_ON_GROUND) &&
           (!agent->driven || (agent->order.kind == PROWL_ORDER_NONE && !prowl_agent_is_bound(agent) &&
                               !agent->is_yielding && !agent->on_link));
}

static inline void prowl_agent_raise(ProwlAgent *agent, ProwlCrowdEventKind kind) {
    agent->events = (uint16_t)(agent->events | 1U << kind);
}

// Raises an event unless this order already has.
static inline void prowl_agent_raise_once(ProwlAgent *agent, ProwlCrowdEventKind kind) {
    if (!(agent->reported >> kind & 1)) prowl_agent_raise(agent, kind);
    agent->reported = (uint16_t)(agent->reported | 1U << kind);
}

#endif
