// A zone as a fog's terrain.
//
// Each cell that the ground reaches into has a foot: the point of the ground nearest its centre. A cell without one is
// opaque. Between neighbours whose feet cannot see each other there is a thin wall. So every line of sight has a walk
// beside it and crosses no wall, however thin, while a corridor of any slant stays open from end to end.
// A point is stood for by the nearest cell whose foot it can see, which keeps it on its own side of every wall.
// A slanted wall becomes a staircase, whose steps hide the cells on it from each other; so explorers and stalkers
// are stood for by a cell beside those, where there is one.
#ifndef PROWL_FOG_GROUND_H
#define PROWL_FOG_GROUND_H

#include "fog/fog.h"

// Sets the frame, the origin and the default cell size from the zone, and gives the size in cells.
void prowl_ground_lay_out(ProwlFogDefinition *definition, double *width, double *height);
// Fills the terrain. False when memory runs out.
bool prowl_ground_start(ProwlFog *fog);
// Takes NULL.
void prowl_ground_destroy(ProwlGround *ground);
// Catches up with the zone's obstacles.
void prowl_ground_follow(ProwlFog *fog);
// Moves a spot from the cell that holds its point to the one that stands for it.
void prowl_ground_settle(const ProwlFog *fog, ProwlPoint point, bool is_body, ProwlSpot *spot);

#endif
