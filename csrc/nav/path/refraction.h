// Routes over ground of several costs: what they cost, and bending them at the borders as light bends.
#ifndef PROWL_PATH_REFRACTION_H
#define PROWL_PATH_REFRACTION_H

#include "nav/path/engine.h"

// What the straight way costs; INFINITY where it is blocked or ends on another floor.
double prowl_straight_cost(const ProwlCostModel *model, ProwlStop from, ProwlStop to);
// Sets the route's cost from its ground and links.
void prowl_route_price(const ProwlCostModel *model, ProwlRoute *route);
// Drops each stop that it costs no more to skip.
void prowl_route_cut_corners(const ProwlCostModel *model, ProwlRoute *route);
// Takes the route on to `to` through the scratch's corridor, sliding its joints to where the way is cheapest.
// False when memory runs out.
bool prowl_refract(ProwlSearchState *state, ProwlStop to, ProwlRoute *route);

#endif
