// An agent's marks are kept apart from it, so that a phase passes quickly over those that it has no business with.
#ifndef PROWL_CROWD_MARKS_H
#define PROWL_CROWD_MARKS_H

#include <stdint.h>

typedef uint32_t ProwlMarks;
enum {
    PROWL_IS_AWAKE = 1 << 0,

    // These last from a step to the phases that follow it.
    PROWL_WANTS_TURN = 1 << 1,  // at its passage
    PROWL_WANTS_LINK = 1 << 2,  // it is at or near the start of one
    PROWL_WANTS_DOOR = 1 << 3,  // it stands at one that it must open
    PROWL_WANTS_TRADE = 1 << 4, // of places, with `trades_with`
    PROWL_WANTS_WAY = 1 << 5,   // made by `asks`
    PROWL_REQUESTS = (1 << 6) - 2,

    // The rest follow from the agent.
    PROWL_WANTS_PLAN = 1 << 6,
    PROWL_WANTS_START = 1 << 7,    // a rough route, to set off by
    PROWL_IS_ROUTELESS = 1 << 8,   // it wants a plan, and has asked for no start
    PROWL_WANTS_REFINING = 1 << 9, // its route is rough
    PROWL_WANTS_BYPASS = 1 << 10,
    PROWL_WANTS_SHORTCUT = 1 << 11,
    PROWL_IS_KEEPING_UP = 1 << 12, // it is on its way after its leader
    PROWL_IS_TRACKING = 1 << 13,   // it minds another agent in any other way
    PROWL_IS_DRIVEN = 1 << 14,
    PROWL_IS_YIELDING = 1 << 15,
    PROWL_IS_ON_LINK = 1 << 16,
    PROWL_HAS_PASSAGE = 1 << 17,
    PROWL_HAS_DOOR = 1 << 18,
    PROWL_HAS_EVENTS = 1 << 19,
};

#endif
