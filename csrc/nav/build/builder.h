// The steps from outlines to a zone, whatever the outlines come from.
#ifndef PROWL_NAV_BUILD_BUILDER_H
#define PROWL_NAV_BUILD_BUILDER_H

#include "geometry/outlines.h"
#include "prowl/building.h"

// `ground` is walkable besides the plan's shapes, and `sight` stands in for it where sight is concerned.
// Either may be NULL.
ProwlStatus prowl_build_zone(const ProwlPlan *plan, const ProwlOutlines *ground, const ProwlOutlines *sight,
                             ProwlZone **zone, ProwlError *error);

#endif
