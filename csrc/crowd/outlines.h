// The real outlines of a zone's obstacles and doors, before they are grown by any inset. Any thread may ask.
#ifndef PROWL_CROWD_OUTLINES_H
#define PROWL_CROWD_OUTLINES_H

#include "nav/mesh/zone.h"

// The point of a shape's outline, or of a hole's, that is nearest to a position.
ProwlVector prowl_outline_nearest(const ProwlShape *shape, ProwlVector position);
// Whether a straight way passes from one side of the outline to the other.
bool prowl_outline_crosses(const ProwlShape *shape, ProwlVector from, ProwlVector to);

// Whether it stands in the way of those who walk at that height.
static inline bool prowl_obstacle_blocks(const ProwlZone *zone, const ProwlObstacle *obstacle, double height) {
    return obstacle->enabled && obstacle->shape.sight_depth <= 0 && height >= obstacle->shape.bottom - zone->climb &&
           height <= obstacle->shape.top;
}

#endif
