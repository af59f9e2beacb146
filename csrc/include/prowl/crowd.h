// A crowd: agents that walk a zone, follow orders and keep out of each other's way.
// One thread at a time may call into a crowd and its zone. A function that takes an agent's handle needs a live one.
#ifndef PROWL_CROWD_H
#define PROWL_CROWD_H

#include "prowl/path.h"
#include "prowl/zone.h"

#ifdef __cplusplus
extern "C" {
#endif

// An update is split into steps no longer than this, in seconds, and time past the longest update is dropped.
#define PROWL_LONGEST_STEP 0.04
#define PROWL_LONGEST_UPDATE 1.0

// The range of an agent's radius, speed, acceleration and turn rate, whose squares must fit single precision.
#define PROWL_SMALLEST_SETTING 1e-6
#define PROWL_LARGEST_SETTING 1e9

enum { PROWL_MAX_PRIORITY = 100, PROWL_MAX_PLANS = 1 << 20 };

typedef struct ProwlCrowd ProwlCrowd;

// In a definition a negative number asks for the default, which follows the radius, the speed and the zone's inset.
typedef struct {
    double radius;       // keeps agents apart; it has no default
    double speed;        // the greatest; it has no default, and may be 0
    double acceleration; // units a second, each second
    double turn_rate;    // radians a second
    double clearance;    // keeps it off walls
    int priority;        // within PROWL_MAX_PRIORITY of 0; the lower gives way
    bool avoid;          // false walks through other agents
    bool pushable;       // false never gives way
    bool manual_links;   // waits at a link for prowl_agent_finish_link
    bool driven;         // the game places it with prowl_agent_set_position; it needs no speed
    ProwlCosts costs;
} ProwlAgentSettings;

typedef struct {
    int threads;   // counting the caller
    int32_t plans; // a step may do the work of about so many typical searches; 0 follows the number of agents
    uint64_t seed;
    ProwlAgentSettings defaults; // kept and saved for the caller, who starts each agent's settings from them
} ProwlCrowdDefinition;

PROWL_API ProwlAgentSettings prowl_agent_defaults(void);
PROWL_API ProwlCrowdDefinition prowl_crowd_defaults(void);

// A crowd starts with one reference, and is freed with its last. It holds a reference to its zone.
PROWL_API ProwlStatus prowl_crowd_create(ProwlZone *zone, const ProwlCrowdDefinition *definition, ProwlCrowd **crowd,
                                         ProwlError *error);
PROWL_API ProwlCrowd *prowl_crowd_retain(ProwlCrowd *crowd);
PROWL_API void prowl_crowd_release(ProwlCrowd *crowd);
PROWL_API size_t prowl_crowd_bytes(const ProwlCrowd *crowd);
// The parts of an update. They count agents whose ground was found again, searches, agents that were sorted by place,
// agents that took a step, and refuges that were looked for.
enum {
    PROWL_CROWD_ZONE_PHASE,
    PROWL_CROWD_PLANNING_PHASE,
    PROWL_CROWD_NEIGHBOUR_PHASE,
    PROWL_CROWD_STEERING_PHASE,
    PROWL_CROWD_TRAFFIC_PHASE,
    PROWL_CROWD_PHASES
};
PROWL_API const ProwlPhase *prowl_crowd_phases(const ProwlCrowd *crowd);
// A count of planning, in the units of a search's budget. What an update adds to it is the same in every run.
PROWL_API int64_t prowl_crowd_work(const ProwlCrowd *crowd);
PROWL_API ProwlZone *prowl_crowd_zone(const ProwlCrowd *crowd);
PROWL_API const ProwlCrowdDefinition *prowl_crowd_definition(const ProwlCrowd *crowd);

// PROWL_OFF_MESH where the mesh is not within a radius, unless it is driven. A failure changes nothing, here and below.
PROWL_API ProwlStatus prowl_crowd_add(ProwlCrowd *crowd, ProwlId id, ProwlPoint position, double heading,
                                      const ProwlAgentSettings *settings, ProwlHandle *agent, ProwlError *error);
PROWL_API void prowl_crowd_remove(ProwlCrowd *crowd, ProwlHandle agent);
PROWL_API int32_t prowl_crowd_count(const ProwlCrowd *crowd);
PROWL_API bool prowl_crowd_has(const ProwlCrowd *crowd, ProwlHandle agent);
// A zeroed handle if no agent has that id.
PROWL_API ProwlHandle prowl_crowd_find(const ProwlCrowd *crowd, ProwlId id);
// The agent after `previous`, or the first after a zeroed handle; a zeroed handle after the last.
PROWL_API ProwlHandle prowl_crowd_next(const ProwlCrowd *crowd, ProwlHandle previous);
// The list of its agents that a binding keeps their handles by.
PROWL_API const struct ProwlRoster *prowl_crowd_roster(const ProwlCrowd *crowd);

// PROWL_BAD_ARGUMENT for a negative or NaN time. After PROWL_OUT_OF_MEMORY some of the time may not have passed.
PROWL_API ProwlStatus prowl_crowd_update(ProwlCrowd *crowd, double seconds);

typedef enum {
    PROWL_EVENT_LINK_ENTERED,
    PROWL_EVENT_LINK_LEFT,
    PROWL_EVENT_STUCK,
    PROWL_EVENT_ARRIVED,
    PROWL_EVENT_UNREACHABLE,
    PROWL_EVENT_CUT_OFF, // the way to its goal has gone
    PROWL_EVENT_TRAPPED,
    PROWL_EVENT_STRANDED,
    PROWL_EVENT_FREED, // it is no longer trapped or stranded
    PROWL_EVENT_DOOR_OPENING,
    PROWL_EVENT_DOOR_OPENED,
    PROWL_EVENT_DOOR_SHUT,
} ProwlCrowdEventKind;

typedef struct {
    ProwlCrowdEventKind kind;
    ProwlHandle agent;
    ProwlHandle member; // the zone's link or door, for the events that have one
} ProwlCrowdEvent;

// What happened in the last update. The list lasts until the next.
PROWL_API const ProwlCrowdEvent *prowl_crowd_events(const ProwlCrowd *crowd, int32_t *count);

// Finds the agents whose centres are within `radius`, heights counted.
PROWL_API ProwlStatus prowl_crowd_near(ProwlCrowd *crowd, ProwlPoint point, double radius);
// What that last found, nearest first.
PROWL_API const ProwlHandle *prowl_crowd_nearby(const ProwlCrowd *crowd, int32_t *count);

typedef enum {
    PROWL_FORMATION_BLOCK,
    PROWL_FORMATION_LINE,
    PROWL_FORMATION_CIRCLE,
    PROWL_FORMATION_KEEP, // as they stand
} ProwlFormationShape;

typedef struct {
    ProwlFormationShape shape;
    double spacing; // between neighbours' centres; 0 for three times the largest radius
    bool has_heading;
    double heading; // which way it faces; without one, the way it travels
} ProwlFormation;

// PROWL_BAD_ARGUMENT if an agent is listed twice.
PROWL_API ProwlStatus prowl_crowd_move_group(ProwlCrowd *crowd, const ProwlHandle *agents, int32_t count,
                                             ProwlPoint goal, const ProwlFormation *formation, ProwlError *error);

// Saving first catches up with changes to the zone, as an update would.
PROWL_API ProwlStatus prowl_crowd_encode(ProwlCrowd *crowd, ProwlBytes *bytes);
// It is asked once a saved crowd has been read, and before that is tied to the zone, which it may change.
// Of `saved` it may only find agents by id, and ask for their bodies and states.
typedef struct {
    bool (*approves)(void *context, const ProwlCrowd *saved);
    void *context;
} ProwlCrowdApproval;
// Replaces everything but the zone and the threads, or else nothing. An agent whose id survives keeps its handle.
// `approval` may be NULL.
PROWL_API ProwlStatus prowl_crowd_restore(ProwlCrowd *crowd, const void *bytes, size_t size,
                                          const ProwlCrowdApproval *approval, ProwlError *error);

typedef enum {
    PROWL_AGENT_IDLE,
    PROWL_AGENT_MOVING,
    PROWL_AGENT_ARRIVED,
    PROWL_AGENT_UNREACHABLE,
    PROWL_AGENT_STUCK,
    PROWL_AGENT_ON_LINK,
    PROWL_AGENT_TRAPPED,  // an obstacle covers it, and it has nowhere to go
    PROWL_AGENT_STRANDED, // the ground under it has been removed
} ProwlAgentState;

typedef enum {
    PROWL_ORDER_NONE,
    PROWL_ORDER_MOVE_TO,
    PROWL_ORDER_FOLLOW,
    PROWL_ORDER_FLEE,
    PROWL_ORDER_WANDER,
    PROWL_ORDER_VELOCITY,
    PROWL_ORDER_PURSUE,
} ProwlOrderKind;

// What others can see of an agent.
typedef struct {
    ProwlPoint position;
    ProwlVector facing; // a unit vector
    ProwlVector velocity;
    double radius;
} ProwlAgentBody;

// It takes any handle, and gives false for one that names no agent.
PROWL_API bool prowl_agent_body(const ProwlCrowd *crowd, ProwlHandle agent, ProwlAgentBody *body);
// The same for many, sooner. A handle that names no agent gives a radius of 0.
PROWL_API void prowl_agent_bodies(const ProwlCrowd *crowd, const ProwlHandle *agents, int32_t count,
                                  ProwlAgentBody *bodies);
// Its text lasts as long as the agent.
PROWL_API ProwlId prowl_agent_id(const ProwlCrowd *crowd, ProwlHandle agent);
PROWL_API bool prowl_agent_is_driven(const ProwlCrowd *crowd, ProwlHandle agent);
PROWL_API ProwlPoint prowl_agent_position(const ProwlCrowd *crowd, ProwlHandle agent);
PROWL_API double prowl_agent_heading(const ProwlCrowd *crowd, ProwlHandle agent);
// Its `height` is the rate of climb.
PROWL_API ProwlPoint prowl_agent_velocity(const ProwlCrowd *crowd, ProwlHandle agent);
PROWL_API ProwlAgentState prowl_agent_state(const ProwlCrowd *crowd, ProwlHandle agent);
PROWL_API ProwlOrderKind prowl_agent_order(const ProwlCrowd *crowd, ProwlHandle agent);
// False if it is not bound for anywhere.
PROWL_API bool prowl_agent_goal(const ProwlCrowd *crowd, ProwlHandle agent, ProwlPoint *goal);
// The length of the way ahead; as the crow flies until the route is planned.
PROWL_API double prowl_agent_remaining(const ProwlCrowd *crowd, ProwlHandle agent);
PROWL_API bool prowl_agent_has_path(const ProwlCrowd *crowd, ProwlHandle agent);
// The way ahead, from where it stands. It must have a path. False when memory runs out.
PROWL_API bool prowl_agent_path(const ProwlCrowd *crowd, ProwlHandle agent, ProwlPath *path);
typedef enum {
    PROWL_WAITS_FOR_NOTHING,
    PROWL_WAITS_FOR_AGENT,
    PROWL_WAITS_FOR_PASSAGE,
    PROWL_WAITS_FOR_LINK,
    PROWL_WAITS_FOR_DOOR
} ProwlWait;

// Why it is not getting on with its order. Sets `subject` to the agent that it makes way for, or the link or the door.
PROWL_API ProwlWait prowl_agent_waiting(const ProwlCrowd *crowd, ProwlHandle agent, ProwlHandle *subject);
// False unless it is on a link. `link` names nothing if the link was removed meanwhile.
PROWL_API bool prowl_agent_link(const ProwlCrowd *crowd, ProwlHandle agent, ProwlHandle *link, ProwlPoint *end);
// The share of the crossing's time that has passed, from 0 to 1. It must be on a link.
PROWL_API double prowl_agent_link_progress(const ProwlCrowd *crowd, ProwlHandle agent);

// As they were given, or with `resolved` as they apply, with every default worked out.
PROWL_API ProwlAgentSettings prowl_agent_settings(const ProwlCrowd *crowd, ProwlHandle agent, bool resolved);
// The clearance that its routes keep for now: 0 until the crowd has cut the ground for its own. Queries on its behalf
// that need not be exact use this, and so do not cut a large zone all at once.
PROWL_API double prowl_agent_route_clearance(const ProwlCrowd *crowd, ProwlHandle agent);
PROWL_API ProwlStatus prowl_agent_set(ProwlCrowd *crowd, ProwlHandle agent, const ProwlAgentSettings *settings,
                                      ProwlError *error);

// Orders. Each replaces the last; an agent on a link finishes crossing first. A negative distance asks for the default.
// A driven agent may be given none of them but prowl_agent_stop.
PROWL_API void prowl_agent_move_to(ProwlCrowd *crowd, ProwlHandle agent, ProwlPoint goal, double within);
// Goes to the nearest free place beside a live obstacle or door of the zone. With `stays` the order is to follow it.
PROWL_API void prowl_agent_go_to_obstacle(ProwlCrowd *crowd, ProwlHandle agent, ProwlHandle obstacle, double within,
                                          bool stays);
PROWL_API void prowl_agent_follow(ProwlCrowd *crowd, ProwlHandle agent, ProwlHandle leader, double distance);
// Heads the other off and closes at full speed, without avoiding it. By default it comes near enough to touch.
PROWL_API void prowl_agent_pursue(ProwlCrowd *crowd, ProwlHandle agent, ProwlHandle target, double distance);
// Runs from `pursuer`, wherever that goes, or from `threat` if the handle is zeroed.
PROWL_API void prowl_agent_flee(ProwlCrowd *crowd, ProwlHandle agent, ProwlPoint threat, ProwlHandle pursuer,
                                double distance);
// `pause` is the mean wait between strolls, in seconds.
PROWL_API void prowl_agent_wander(ProwlCrowd *crowd, ProwlHandle agent, ProwlPoint around, double radius, double pause);
PROWL_API void prowl_agent_set_velocity(ProwlCrowd *crowd, ProwlHandle agent, ProwlVector velocity);
PROWL_API void prowl_agent_stop(ProwlCrowd *crowd, ProwlHandle agent);

// Turns at its turn rate, once it is not walking.
PROWL_API void prowl_agent_face(ProwlCrowd *crowd, ProwlHandle agent, ProwlPoint point);
PROWL_API void prowl_agent_set_heading(ProwlCrowd *crowd, ProwlHandle agent, double heading);
// Puts a driven agent anywhere. The next update works out its velocity, and its heading unless that has been set.
// It also moves one that is on a link, so that a game can animate the crossing.
PROWL_API void prowl_agent_set_position(ProwlCrowd *crowd, ProwlHandle agent, ProwlPoint point);
// Keeps its order. PROWL_OFF_MESH where the mesh is not within a radius.
PROWL_API ProwlStatus prowl_agent_teleport(ProwlCrowd *crowd, ProwlHandle agent, ProwlPoint point);
// Stops it where it is on its link, or lets it go on. PROWL_BAD_ARGUMENT if it is not on one.
PROWL_API ProwlStatus prowl_agent_hold_link(ProwlCrowd *crowd, ProwlHandle agent, bool is_held);
// Puts it at the far end of its link. PROWL_BAD_ARGUMENT if it is not on one.
PROWL_API ProwlStatus prowl_agent_finish_link(ProwlCrowd *crowd, ProwlHandle agent);

#ifdef __cplusplus
}
#endif
#endif
