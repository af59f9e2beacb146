// Finding paths in a zone.
#ifndef PROWL_SEARCH_H
#define PROWL_SEARCH_H

#include "prowl/path.h"
#include "prowl/zone.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef enum { PROWL_METHOD_SHORTEST, PROWL_METHOD_FUNNEL } ProwlMethod;

typedef struct {
    ProwlMethod method;
    double snap;             // how far off the mesh an end may lie; negative for the zone's default
    double clearance;        // distance kept from the mesh's edge
    const ProwlCosts *costs; // may be NULL
    bool partial;            // go as near as possible to a goal that cannot be reached
    bool turns_only;         // leave out the points where only the slope changes
} ProwlPathOptions;

ProwlPathOptions prowl_path_defaults(void);

// PROWL_OK, PROWL_START_OFF_MESH, PROWL_GOAL_OFF_MESH, PROWL_UNREACHABLE or PROWL_OUT_OF_MEMORY.
// `path` is changed only on success.
ProwlStatus prowl_zone_find_path(ProwlZone *zone, ProwlPoint from, ProwlPoint to, const ProwlPathOptions *options,
                                 ProwlPath *path);
// The status that prowl_zone_find_path would give without `partial`, found without a search.
ProwlStatus prowl_zone_reach(ProwlZone *zone, ProwlPoint from, ProwlPoint to, const ProwlPathOptions *options);

// The index of the zone without its obstacles, for saving. It is built first if need be.
ProwlStatus prowl_zone_encode_index(ProwlZone *zone, ProwlBytes *bytes);
// PROWL_BAD_DATA if the bytes are damaged or were made for another mesh; the zone then works as before.
ProwlStatus prowl_zone_restore_index(ProwlZone *zone, const void *bytes, size_t size, ProwlError *error);

#ifdef __cplusplus
}
#endif
#endif
