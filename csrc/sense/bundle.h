// Many lines of sight from one eye to points that lie close together, traced at once. Each gets the answer that its
// own ray would.
#ifndef PROWL_SENSE_BUNDLE_H
#define PROWL_SENSE_BUNDLE_H

#include "sense/ray.h"

enum { PROWL_BUNDLE_SIZE = 64, PROWL_RECENT_SHADOWS = 8 };

// What lies behind a triangle: a lane for the triangle's own plane, and one for that through the eye and each edge.
typedef struct {
    float normal[3][PROWL_LANES], constant[PROWL_LANES];
    float error[PROWL_LANES];
    const ProwlScenePart *part; // NULL for the side of an obstacle
    const ProwlTreeLeaf *leaf;
    int lane;
} ProwlShadowVolume;

typedef struct {
    // The caller fills these before each trace: each point less the eye, by axis, and the points themselves.
    // Offsets that are not traced must still be set as far as the next multiple of PROWL_LANES.
    float offsets[3][PROWL_BUNDLE_SIZE];
    const ProwlPoint *points; // NULL if the offsets are exact

    // After a trace: which lines run through concealment, and how much of their clarity those have lost.
    uint64_t dimmed;
    double losses[PROWL_BUNDLE_SIZE];

    ProwlRay ray;
    double reach; // no offset so far has been longer on any axis
    bool skips_upright;
    ProwlShadowVolume recent[PROWL_RECENT_SHADOWS]; // which have lately hidden something, and are tried first
    int recent_count;
    uint64_t open;
    float low[3], high[3]; // of the offsets that are open
} ProwlBundle;

// With `skips_upright`, which a 2D scene needs, the level is left out,
// and so are the opaque obstacles that have no top or bottom.
void prowl_start_bundle(ProwlBundle *bundle, const ProwlScene *scene, ProwlPoint eye, bool skips_upright);
// Gives those of the wanted lines that are not wholly hidden.
uint64_t prowl_trace_bundle(ProwlBundle *bundle, uint64_t wanted);
// The same for some points, which must last until the next trace.
uint64_t prowl_trace_points(ProwlBundle *bundle, const ProwlPoint *points, int count, uint64_t wanted);

#endif
