// Timing the phases of an object's work. Nothing but a ProwlPhase may depend on the clock.
#ifndef PROWL_BASE_CLOCK_H
#define PROWL_BASE_CLOCK_H

#include "prowl/types.h"

// Seconds from some fixed moment. A reading takes about 25 ns.
double prowl_clock(void);

// Adds the time since `started` to a phase. Gives the present reading, at which the next phase starts.
static inline double prowl_end_phase(ProwlPhase *phase, double started, int64_t count) {
    double now = prowl_clock();
    phase->count += count;
    phase->seconds += now - started;
    return now;
}

#endif
