// What agents know of each other. During a step they read only a snapshot of these and write only
// themselves, which is why the order of the work, and so the number of threads, cannot change the result.
#ifndef PROWL_CROWD_PRESENCE_H
#define PROWL_CROWD_PRESENCE_H

#include "crowd/offset.h"

enum {
    PROWL_PRESENCE_FIXED = 1 << 0,       // it never gives way
    PROWL_PRESENCE_GHOST = 1 << 1,       // it is on a link, and in nobody's way
    PROWL_PRESENCE_TRAVELLING = 1 << 2,  // it means to move on
    PROWL_PRESENCE_STALLED = 1 << 3,     // but has made no progress just now
    PROWL_PRESENCE_STUCK = 1 << 4,       // or for long
    PROWL_PRESENCE_HELD_UP = 1 << 5,     // it is in a jam
    PROWL_PRESENCE_QUEUED = 1 << 6,      // it waits for its turn at a passage or a link
    PROWL_PRESENCE_SETTLED = 1 << 7,     // it has come as near to `goal` as it will
    PROWL_PRESENCE_SHUFFLING = 1 << 8,   // it is making room for one who shares that goal
    PROWL_PRESENCE_PURSUING = 1 << 9,    // it means to catch its leader
    PROWL_PRESENCE_RETREATING = 1 << 10, // it is on its way to a refuge
    PROWL_PRESENCE_CUT_OFF = 1 << 11,    // it cannot reach its goal
};

typedef struct {
    ProwlVector position;
    vec2s velocity;
    float height, radius;
    int32_t agent;
    uint32_t flags;
    vec2s intent;  // the velocity that it asks those of lower rank to make room for
    vec2s course;  // the direction that its route asks for now
    vec2s flow;    // the direction of its route over a longer stretch
    uint64_t rank; // the higher has the right of way
    ProwlVector goal;
    int32_t leader; // the slot of the agent that it follows or pursues, or PROWL_NONE
    float gridlock; // seconds since it, or anybody for whom it waits, made progress
} ProwlPresence;

#endif
