// Routes over ground of several costs: what they cost, and bending them at the borders as light bends.
#ifndef PROWL_NAV_PATH_REFRACTION_H
#define PROWL_NAV_PATH_REFRACTION_H

#include "nav/path/cost_model.h"
#include "nav/path/route.h"

// A straight walk, or a link.
typedef struct {
    double cost;
    bool is_straight;
    ProwlStop crossing; // of the first border that lies clear of the ends; its triangle is PROWL_NONE without one
} ProwlPricedLeg;

typedef struct {
    ProwlStop stop;
    ProwlPricedLeg onward;
    bool is_settled; // nothing was gained here, and its neighbours have not moved since
} ProwlBentStop;

// A route that is being bent. A zeroed one is ready.
typedef struct {
    PROWL_ARRAY(ProwlBentStop) stops;
    int32_t next; // of those, in this round
    int round;
    bool has_moved, failed; // in this round; memory ran out
} ProwlRefraction;

// Sets the route's cost from its ground and links, and readies it for bending. False when memory runs out.
bool prowl_route_price(const ProwlCostModel *model, ProwlRoute *route, ProwlRefraction *bent);
// Bends the route that was last priced wherever it crosses a border, slides the bends to where the way is cheapest,
// drops those that gain nothing, and sets its cost. It takes its work from `budget`, and gives whether it has ended.
bool prowl_refract(const ProwlCostModel *model, ProwlRoute *route, ProwlRefraction *bent, int64_t *budget);

#endif
