// The "occluders", "body_height" and "muffling" of a saved zone.
#ifndef PROWL_NAV_SAVE_OCCLUDERS_H
#define PROWL_NAV_SAVE_OCCLUDERS_H

#include "nav/save/saved.h"

// Writes each key that the zone needs, with a comma before it. All placements become one set.
void prowl_write_occluders(ProwlWriter *writer, const ProwlZone *zone, int decimals);
ProwlStatus prowl_read_occluders(const ProwlSavedZone *saved, const cJSON *root, ProwlZone *zone);

#endif
