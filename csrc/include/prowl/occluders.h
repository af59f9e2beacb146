// What stops sight and sound in a zone. prowl/sense.h asks the questions.
#ifndef PROWL_OCCLUDERS_H
#define PROWL_OCCLUDERS_H

#include "prowl/zone.h"

#ifdef __cplusplus
extern "C" {
#endif

// Gives a 3D zone its level's faces, in place of any that it had. NULL takes them away, and then the zone's own ground
// and borders stand in. Faces without area, or with a corner that is not finite, are left out and counted in `skipped`,
// which may be NULL. A failure changes nothing.
PROWL_API ProwlStatus prowl_zone_set_occluders(ProwlZone *zone, const ProwlSoup *level, int32_t *skipped,
                                               ProwlError *error);

// Adds faces to those that a 3D zone has, and gives a key to remove them by. `skipped` may be NULL.
PROWL_API ProwlStatus prowl_zone_add_occluders(ProwlZone *zone, const ProwlSoup *faces, int64_t *key, int32_t *skipped,
                                               ProwlError *error);
// A key that names nothing is ignored.
PROWL_API void prowl_zone_remove_occluders(ProwlZone *zone, int64_t key);

// The height of the bodies that a zone was baked for; 0 for any other zone.
PROWL_API double prowl_zone_body_height(const ProwlZone *zone);
PROWL_API void prowl_zone_set_body_height(ProwlZone *zone, double height);

// The share of a sound's range that is lost at each thing it passes through, from 0 to 1.
typedef struct {
    double door; // and any other obstacle, unless it is see-through or has a muffling of its own
    double wall;
    double floor;
} ProwlMuffling;

PROWL_API ProwlMuffling prowl_zone_muffling(const ProwlZone *zone);
// PROWL_BAD_ARGUMENT unless each is from 0 to 1.
PROWL_API ProwlStatus prowl_zone_set_muffling(ProwlZone *zone, ProwlMuffling muffling, ProwlError *error);

#ifdef __cplusplus
}
#endif
#endif
