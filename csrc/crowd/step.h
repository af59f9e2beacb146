// One agent's step, as it is handed from stage to stage: the route, the look ahead, the contacts and the move.
#ifndef PROWL_CROWD_STEP_H
#define PROWL_CROWD_STEP_H

#include "crowd/rank.h"

enum { PROWL_MAX_CONTACTS = 12, PROWL_MAX_WALL_LIMITS = 2 };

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

    vec2s course;       // the direction that its route or its driver asks for
    float course_speed; // and the speed
    vec2s wish;         // the velocity that it would like, all things considered

    ProwlLimit *limits; // with room for the contacts and the walls
    int limit_count;
    bool has_landed; // on the end of its route
    bool hit_wall;
    bool is_hurried; // it gave way to a traveller
    bool gave_way, is_overlapping;
    const ProwlPresence *opponent; // one who comes the other way, and to whom it defers; or NULL
    bool is_queuing;               // a traveller who goes first is in its way
    bool meets_mate;               // it has run into one who settled at the same goal
} ProwlAgentStep;

// Moves on to the next corner where it can, and sets the course. `verify` also checks that the corner is in sight.
void prowl_follow_route(ProwlAgentStep *step, bool verify);
// Leads the route round the wall that hides its corner. False if that needs a search.
bool prowl_mend_route(const ProwlAgentStep *step);
// The direction to a point some way along its route.
vec2s prowl_route_flow(const ProwlAgent *agent);
// Chooses the swerve and the pace.
void prowl_look_ahead(ProwlAgentStep *step);
// Bends the wish to give way and to part from overlaps, and lists the limits that keep it from walking into others.
void prowl_feel_contacts(ProwlAgentStep *step);
// Wakes those near a driven agent, who will see for themselves whether it is in their way.
void prowl_wake_touched(const ProwlCrowd *crowd, int32_t index);
// The nearest velocity that obeys every limit.
vec2s prowl_obey_limits(const ProwlLimit *limits, int count, vec2s velocity);
void prowl_move(ProwlAgentStep *step);
void prowl_review_walk(const ProwlAgentStep *step);
// Gives whether it has any reason to stay awake.
bool prowl_review_rest(const ProwlAgentStep *step);
// Whether the other, who is `apart` higher or lower, stands on the same ground.
bool prowl_reaches_floor(const ProwlAgentStep *step, const ProwlPresence *other, float apart);

// As if it had seen nobody.
static inline void prowl_forget_look(ProwlAgent *agent) {
    agent->swerve = offset_of(1, 0);
    agent->pace = (float)PROWL_LARGEST_SETTING;
    agent->detour = 0;
    agent->is_waiting = false;
}

static inline bool prowl_has_moving_leader(const ProwlAgent *agent) {
    return agent->activity == PROWL_TRAVELLING && !offset_is_zero(agent->order.velocity);
}

// The farthest that it looks ahead.
static inline float prowl_full_sight(const ProwlAgent *agent) {
    return float_clamp(2.2F * agent->speed, 6 * agent->radius, 30 * agent->radius);
}

// Picks another sample of a heap of agents at every step. It is never 0.
static inline uint32_t prowl_step_sample(const ProwlAgentStep *step) {
    return ((uint32_t)step->index * 2654435761U + step->crowd->steps * 40503U) | 1U << 31;
}

// Whether the other is somebody to reckon with: not itself, not on a link, not squeezing by, and not on another floor.
static inline bool prowl_concerns(const ProwlAgentStep *step, const ProwlPresence *other) {
    if (other->agent == step->index || (other->flags & PROWL_PRESENCE_GHOST)) return false;
    uint32_t either = other->flags | step->self->flags;
    if ((either & (PROWL_PRESENCE_SQUEEZING | PROWL_PRESENCE_FIXED)) == PROWL_PRESENCE_SQUEEZING &&
        (other->rank ^ step->self->rank) >> PROWL_RANK_PRIORITY_SHIFT == 0) {
        return false;
    }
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
    vec2s apart = glms_vec2_add(offset_between(prowl_ground(agent->goal), other->position), other->goal);
    float reach = 0.98F * (agent->radius + other->radius);
    return glms_vec2_norm2(apart) < reach * reach;
}

#endif
