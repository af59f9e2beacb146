// Finding somewhere to hide, and a way there that keeps out of sight.
#ifndef PROWL_COVER_H
#define PROWL_COVER_H

#include "prowl/path.h"
#include "prowl/sense.h"

#ifdef __cplusplus
extern "C" {
#endif

enum {
    PROWL_MAX_THREATS = 64,
    PROWL_MAX_COVER_STEPS = 128, // the most times that the spacing goes into the range
};

typedef struct {
    const ProwlPoint *threats;
    int threat_count;
    const ProwlPoint *taken; // spots that others have claimed
    int32_t taken_count;
    const ProwlPoint *avoided; // places that the path must not pass
    int avoided_count;
    double berth;            // how near it may not come to those, unless it starts nearer
    double range;            // how far from the start to look; it must be positive
    double spacing;          // between the spots tried; 0 to let it grow with the distance
    double distance;         // how far from the threats it would like to be; 0 asks only for the nearest cover
    double apart;            // the least distance from a spot that is taken
    double clearance;        // distance kept from the mesh's edge
    const ProwlCosts *costs; // only what it forbids counts; may be NULL
    // Of the body that hides, and of the threats' eyes above their points. Negative for the zone's usual body.
    double height, radius, eye_height;
    ProwlViewer viewer; // how every threat sees, but for its eye
} ProwlCoverQuery;

PROWL_API ProwlCoverQuery prowl_cover_defaults(void);

// The path ends at a spot where no threat sees any of the body, and takes no links. PROWL_OK, PROWL_START_OFF_MESH,
// PROWL_UNREACHABLE where there is no cover in range, PROWL_BAD_ARGUMENT or PROWL_OUT_OF_MEMORY. `path` is changed only
// on success.
PROWL_API ProwlStatus prowl_zone_find_cover(ProwlZone *zone, ProwlPoint from, const ProwlCoverQuery *query,
                                            ProwlPath *path);

#ifdef __cplusplus
}
#endif
#endif
