// A mask while it is being made.
#ifndef PROWL_FOG_MASK_H
#define PROWL_FOG_MASK_H

#include "fog/fog.h"
#include "sense/bundle.h"

typedef struct {
    const ProwlFog *fog;
    const ProwlEye *eye;
    ProwlPoint from;
    ProwlEyeView view; // of the floor in hand
    int floor;
    ProwlViewWindow window;
    bool has_cleared; // the game has cleared some of the zone's walls in the eye's area
} ProwlMaskMaker;

// mask_rays.c. Of the cells that are set in the view, keeps those in range and in the window that a line reaches.
void prowl_trace_mask(const ProwlMaskMaker *mask, ProwlBundle *bundle);

#endif
