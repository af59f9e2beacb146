// A mask while it is being made.
#ifndef PROWL_FOG_MASK_H
#define PROWL_FOG_MASK_H

#include "fog/fog.h"

typedef struct {
    const ProwlFog *fog;
    const ProwlEye *eye;
    ProwlPoint from;
    ProwlEyeView view; // of the floor in hand
    int floor;
    int32_t located; // as a viewer's
    ProwlViewWindow window;
    int own_floor; // the only one that a fog without its zone can tell anything about

    // For rays. The bits are laid out as one floor of the view.
    uint64_t *known; // the cells of the floor in hand that need no ray
    // The view's outlines at the two heights between which lines to the ground round the eye run; NULL without a zone.
    const uint64_t *outlines[2];
    float low, high;         // cells whose targets are at these heights or between take after the outlines
    bool may_show, may_hide; // whether such a cell surely shows if both hold it, and is hidden if neither does
    ProwlVector ahead, edge; // the middle of the cone, and the cosine and sine of half its angle
    bool has_cone;
} ProwlMaskMaker;

// mask_rays.c. Fills every floor of the view, which must be zeroed and is left at the first floor.
void prowl_fill_mask_by_rays(ProwlMaskMaker *mask);

#endif
