// One agent's step, as it is handed from stage to stage: the route, the look ahead, the contacts and the move.
#ifndef PROWL_CROWD_STEP_H
#define PROWL_CROWD_STEP_H

#include "crowd/crowd.h"

enum { PROWL_MAX_CONTACTS = 12, PROWL_MAX_WALL_LIMITS = 2 };

// From the highest bit down, a rank holds: being fixed, the priority, the standing, how little of the route is left,
// the agent's index, and how many more times the rank may be lent to one who gives way.
enum { PROWL_RANK_STANDING_SHIFT = 52, PROWL_RANK_LOANS = 63 };

typedef enum {
    PROWL_STANDING_RESTING,
    PROWL_STANDING_RETURNING,
    PROWL_STANDING_HUMBLED,
    PROWL_STANDING_TRAVELLING,
    PROWL_STANDING_DRIVEN,
} ProwlStanding;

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
    int32_t leader; // the index of the agent that it follows, or PROWL_NONE
    uint64_t rank;
    float seconds;

    vec2s course;       // the direction that its route or its driver asks for
    float course_speed; // and the speed
    vec2s wish;         // the velocity that it would like, all things considered

    ProwlLimit *limits; // with room for the contacts and the walls
    int limit_count;
    bool has_landed; // on the end of its route
    bool gave_way, is_overlapping;
    bool is_pushing; // somebody of lower rank is in its way
    bool is_queuing; // a traveller of higher rank is
    bool meets_mate; // it has run into one who settled at the same goal
} ProwlStride;

// Moves on to the next corner where it can, and sets the course. `verify` also checks that the corner is in sight.
void prowl_follow_route(ProwlStride *step, bool verify);
// Chooses the swerve and the pace.
void prowl_look_ahead(ProwlStride *step);
// Bends the wish to give way and to part from overlaps, and lists the limits that keep it from walking into others.
void prowl_feel_contacts(ProwlStride *step);
// The nearest velocity that obeys every limit.
vec2s prowl_obey_limits(const ProwlLimit *limits, int count, vec2s velocity);
bool prowl_reaches_floor(const ProwlStride *step, const ProwlPresence *other, float apart);

// The farthest that it looks ahead.
static inline float prowl_full_sight(const ProwlAgent *agent) {
    return float_clamp(1.4F * agent->speed, 6 * agent->radius, 30 * agent->radius);
}

// Picks another sample of a heap of agents at every step. It is never 0.
static inline uint32_t prowl_step_sample(const ProwlStride *step) {
    return ((uint32_t)step->index * 2654435761U + step->crowd->steps * 40503U) | 1U << 31;
}

// Whether the other is somebody to reckon with: not itself, not on a link, and not on another floor.
static inline bool prowl_concerns(const ProwlStride *step, const ProwlPresence *other) {
    if (other->agent == step->index || (other->flags & PROWL_PRESENCE_GHOST)) return false;
    float apart = fabsf(other->height - (float)step->agent->place.point.height);
    return apart <= 0.5F * float_min(step->agent->radius, other->radius) || prowl_reaches_floor(step, other, apart);
}

// Whether the two are bound for, or settled at, goals too close for both to stand on.
static inline bool prowl_shares_goal(const ProwlAgent *agent, const ProwlPresence *other) {
    vec2s apart = glms_vec2_add(offset_between(prowl_ground(agent->goal), other->position), other->goal);
    float reach = 0.98F * (agent->radius + other->radius);
    return glms_vec2_norm2(apart) < reach * reach;
}

#endif
