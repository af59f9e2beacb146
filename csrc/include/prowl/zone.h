// A zone: a navigation mesh, with the obstacles, areas and links that are added to it.
// One thread at a time may call into a zone.
#ifndef PROWL_ZONE_H
#define PROWL_ZONE_H

#include "prowl/geometry.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct ProwlZone ProwlZone;

typedef struct {
    ProwlFrame frame;
    double weld;  // vertices this near become one; negative for 1e-5 of the extent
    double inset; // how far the ground was shrunk; negative where that is unknown
    double step;  // open edges that coincide from above are joined where their heights differ by no more than this
    // The faces are proper triangles that share their vertices, as a builder or a save gives them: nothing is welded or
    // mended, and triangles keep their order. They are still checked.
    bool exact;
    // The ground that sight crosses, where it is not the mesh grown by the inset: proper triangles, or NULL.
    const ProwlSoup *sight;
} ProwlZoneDefinition;

ProwlZoneDefinition prowl_zone_defaults(void);
ProwlStatus prowl_zone_create(const ProwlSoup *soup, const ProwlZoneDefinition *definition, ProwlZone **zone,
                              ProwlError *error);
// A zone starts with one reference, and is freed with its last.
ProwlZone *prowl_zone_retain(ProwlZone *zone);
void prowl_zone_release(ProwlZone *zone);
size_t prowl_zone_bytes(const ProwlZone *zone);

enum { PROWL_MAX_COSTS = 32 };

// What areas and kinds of link cost, as multiples of their length. A zeroed table makes everything cost 1.
typedef struct {
    int count;
    ProwlKind kinds[PROWL_MAX_COSTS];    // in rising order
    double multipliers[PROWL_MAX_COSTS]; // positive; INFINITY forbids
} ProwlCosts;

#ifdef __cplusplus
}
#endif
#endif
