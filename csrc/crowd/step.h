// One agent's step, as it is handed from stage to stage: the route, the look ahead, the contacts and the move.
#ifndef PROWL_CROWD_STEP_H
#define PROWL_CROWD_STEP_H

#include "crowd/rank.h"

enum { PROWL_MAX_CONTACTS = 48, PROWL_MAX_WALL_LIMITS = 2, PROWL_MAX_GROUND_LIMITS = 4, PROWL_MAX_NEAR_WALLS = 3 };

// The seconds without progress after which an agent is stuck.
#define PROWL_STUCK_AFTER 4.0F

// The gap, as a share of two radii, at which it starts to make room.
#define PROWL_NOTICE 0.55F
// The seconds between looks ahead, unless the road is clear; and the most for which it coasts.
#define PROWL_LOOK_INTERVAL 0.1F
#define PROWL_LONGEST_COAST 0.6F
// The most for which it coasts at a corner, or while it is in somebody's way, or somebody is in its own.
#define PROWL_REACTION 0.07F

// The velocity's part along `normal` may be no more than `most`, which is never negative: standing still is allowed.
typedef struct {
    vec2s normal;
    float most;
} ProwlLimit;

typedef struct {
    const ProwlCrowd *crowd;
    const ProwlMesh *mesh;
    ProwlAgent *agent;
    int32_t index;
    int32_t leader;            // the index of the agent that it follows or pursues, or PROWL_NONE
    const ProwlPresence *self; // as the others see it
    float seconds;
    float elapsed; // those, and the seconds for which it has coasted
    ProwlMarks requests;

    vec2s course;       // the direction that its route or its driver asks for
    float course_speed; // and the speed
    vec2s wish;         // the velocity that it would like, all things considered

    ProwlLimit *limits;              // with room for the contacts and the walls
    const ProwlPresence *opponent;   // one who comes the other way, and to whom it defers; or NULL
    const ProwlPresence *obstructer; // the nearest in its way who should make room; or NULL
    uint64_t rival;                  // the best rank of its own priority that it touches
    int limit_count;
    float obstructer_gap;
    float warning;  // after a look: the least seconds in which it could run into somebody
    float gridlock; // the least of those travellers for whom it waits, and its own

    bool is_alone;     // nobody is near enough to touch
    bool looks;        // in this step, as it does a few times a second
    bool is_hemmed;    // there is no room for it to swing out
    bool minds_ground; // it is near a shut door, has strayed into dear ground, or feels for walls
    bool is_at_door;   // and waits for it to open
    bool has_landed;   // on the end of its route
    bool hit_wall;
    bool is_turning; // and so its wish has been cut short
    bool is_hurried; // it gave way to a traveller
    bool gave_way, is_overlapping;
    bool is_queuing;   // a traveller who goes first is in its way
    bool is_outranked; // somebody in its way need not make room
    bool meets_queue;  // one who is queued is in its way
    bool meets_mate;   // it has run into one who settled at the same goal
} ProwlAgentStep;

typedef struct {
    int32_t index;
    bool is_alone;
} ProwlSteerer;

void prowl_agents_steer(const ProwlCrowd *crowd, const ProwlSteerer *steerers, int count, float seconds);
// Moves on to the next corner where it can, and sets the course. `verify` also checks that the corner is in sight.
void prowl_follow_route(ProwlAgentStep *step, bool verify);
// Leads the route round the wall that hides its corner. False if that needs a search.
bool prowl_repair_route(const ProwlAgentStep *step);
// The direction to a point some way along its route.
vec2s prowl_route_flow(const ProwlAgent *agent);
// Measures some more of its route, and asks for its turn as it nears a one-lane passage.
void prowl_check_passages(ProwlAgentStep *step);
// Keeps it off shut doors, and stops it at one that its route leads through.
void prowl_avoid_doors(ProwlAgentStep *step);
// Whether what stops a straight walk is a door that its keys open.
bool prowl_meets_own_door(const ProwlAgentStep *step, ProwlVector to);
// Keeps one that lacks ground its clearance from the walls.
void prowl_avoid_walls(ProwlAgentStep *step);
// Works out `ground_cost`, for an agent with costs.
void prowl_survey_costs(const ProwlAgentStep *step);
// Keeps an agent with costs from going far into ground that is dearer than its route's.
void prowl_avoid_costs(ProwlAgentStep *step);
// Whether a straight walk keeps to ground that costs the same as where it stands.
bool prowl_costs_are_even(const ProwlAgentStep *step, ProwlVector to);
// Chooses the swerve and the safe speed.
void prowl_look_ahead(ProwlAgentStep *step);
// Bends the wish to give way and to part from overlaps, and lists the limits that keep it from walking into others.
void prowl_avoid_contacts(ProwlAgentStep *step);
// Wakes those near a driven agent, who will see for themselves whether it is in their way.
void prowl_wake_touched(const ProwlCrowd *crowd, int32_t index);
void prowl_move(ProwlAgentStep *step);
void prowl_note_wedging(const ProwlAgentStep *step);
void prowl_review_walk(ProwlAgentStep *step);
// Gives whether it has any reason to stay awake.
bool prowl_review_rest(const ProwlAgentStep *step);
// Whether the other, who is `apart` higher or lower, stands on the same ground.
bool prowl_reaches_floor(const ProwlAgentStep *step, const ProwlPresence *other, float apart);

// Turns it toward its lean. It does not walk off until it has turned, so this gives the share of its wish that it may
// follow.
float prowl_face_the_way(ProwlAgent *agent, float seconds);
// Decides for how long it may coast after this step.
void prowl_allow_coasting(const ProwlAgentStep *step);
// The seconds of walking after which its route has something for it to decide.
float prowl_route_leisure(const ProwlAgentStep *step);

// Who is at a position that a search of the neighbours has found, as it was before this step.
static inline const ProwlPresence *prowl_step_neighbour(const ProwlCrowd *crowd, int32_t found) {
    PROWL_ASSERT(crowd->is_sorted && found < crowd->agents.count);
    return &crowd->snapshot.items[crowd->neighbours.order.items[found]];
}

// Whether one who goes at `velocity` would run into somebody at `offset`, whom it touches at `reach`.
static inline bool prowl_heads_into(vec2s velocity, vec2s offset, float reach) {
    float aside = glms_vec2_cross(velocity, offset);
    return glms_vec2_dot(velocity, offset) > 0 && aside * aside < 1.1F * reach * reach * glms_vec2_norm2(velocity);
}

// As if it had seen nobody.
static inline void prowl_forget_look(ProwlAgent *agent) {
    agent->swerve = offset_of(1, 0);
    agent->safe_speed = (float)PROWL_LARGEST_SETTING;
    agent->detour = 0;
    agent->is_waiting = false;
}

static inline bool prowl_has_moving_leader(const ProwlAgent *agent) {
    return agent->activity == PROWL_TRAVELLING && !offset_is_zero(agent->order.velocity);
}

// The farthest that it looks ahead.
static inline float prowl_full_look_range(const ProwlAgent *agent) {
    return float_clamp(2.2F * agent->speed, 6 * agent->radius, 30 * agent->radius);
}

// Picks another sample of a heap of agents at every step. It is never 0.
static inline uint32_t prowl_step_sample(const ProwlAgentStep *step) {
    return ((uint32_t)step->index * 2654435761U + step->crowd->steps * 40503U) | 1U << 31;
}

// How far it feels for others, beyond 1 + PROWL_NOTICE times their radii.
static inline float prowl_contact_reach(const ProwlAgent *agent, float seconds) {
    return agent->radius + float_max(PROWL_NOTICE * agent->radius, 2 * agent->speed * seconds);
}

// Whether the other is somebody to reckon with: not itself, not on a link, and not on another floor.
static inline bool prowl_concerns(const ProwlAgentStep *step, const ProwlPresence *other) {
    if (other->agent == step->index || (other->flags & PROWL_PRESENCE_GHOST)) return false;
    float apart = fabsf(other->height - (float)step->agent->place.point.height);
    return apart <= 0.5F * float_min(step->agent->radius, other->radius) || prowl_reaches_floor(step, other, apart);
}

// Whether it is reasonable to wait for the other to get out of the way.
static inline bool prowl_will_move_on(const ProwlPresence *other) {
    bool is_wedged = (other->flags & PROWL_PRESENCE_FIXED) && offset_is_zero(other->velocity);
    return (other->flags & (PROWL_PRESENCE_TRAVELLING | PROWL_PRESENCE_STUCK)) == PROWL_PRESENCE_TRAVELLING &&
           !is_wedged;
}

// Whether the two are bound for, or settled at, goals too close for both to stand on.
static inline bool prowl_shares_goal(const ProwlAgent *agent, const ProwlPresence *other) {
    // Those who cannot get where they are going gather wherever they come nearest, and one place there is as good as
    // any.
    if ((other->flags & PROWL_PRESENCE_CUT_OFF) && prowl_agent_is_cut_off(agent) &&
        agent->corner.beyond < 8 * agent->radius && agent->remaining < 40 * agent->radius) {
        return true;
    }
    vec2s apart = offset_between(prowl_ground(agent->goal), other->goal);
    float reach = 0.98F * (agent->radius + other->radius);
    return glms_vec2_norm2(apart) < reach * reach;
}

#endif
