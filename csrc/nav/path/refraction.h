// Routes over ground of several costs: what they cost, and bending them at the borders as light bends.
#ifndef PROWL_PATH_REFRACTION_H
#define PROWL_PATH_REFRACTION_H

#include "nav/path/engine.h"

// Sets the route's cost from its ground and links.
void prowl_route_price(const ProwlCostModel *model, ProwlRoute *route);
// Bends a route wherever it crosses a border, slides the bends to where the way is cheapest, drops those that gain
// nothing, and sets its cost. False when memory runs out.
bool prowl_refract(const ProwlCostModel *model, ProwlRoute *route, ProwlRoute *spare);

#endif
