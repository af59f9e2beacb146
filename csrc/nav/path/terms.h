// The terms of one search: what ground and links cost, and a bound that never overestimates what is left.
#ifndef PROWL_PATH_TERMS_H
#define PROWL_PATH_TERMS_H

#include "nav/path/planner.h"

typedef struct {
    const ProwlZone *zone;
    ProwlPlanner *planner;
    const ProwlCosts *costs; // may be NULL
    bool backward;           // the search runs from the goals, so links are crossed from their ends
    bool is_weighted;        // some walkable ground does not cost 1
    double least_rate;       // the cheapest ground

    // Set by prowl_terms_aim. While `rate` is 0 the bound is 0.
    ProwlVector goal;
    double rate;
    ProwlBounds shortcuts; // where the links start that cost less than walking their length could
    double after_shortcut; // the least cost from the start of one of those to the goal
} ProwlTerms;

ProwlTerms prowl_terms(const ProwlZone *zone, ProwlPlanner *planner, const ProwlCosts *costs);
// Bounds the cost to `goal` over ground that costs at least `rate`.
void prowl_terms_aim(ProwlTerms *terms, ProwlVector goal, double rate);
// What it costs to cross from a post to the other end of its link; INFINITY where that is not allowed.
double prowl_crossing_cost(const ProwlTerms *terms, int32_t post);
// No way from `start` to the goal that crosses a link costs less.
double prowl_least_cost_by_link(const ProwlTerms *terms, ProwlVector start);

static inline double prowl_kind_rate(const ProwlCosts *costs, ProwlKind kind) {
    for (int i = 0; costs && i < costs->count; i++) {
        if (costs->kinds[i] == kind) return costs->multipliers[i];
    }
    return 1;
}

static inline double prowl_ground_rate(const ProwlTerms *terms, int32_t triangle) {
    return prowl_kind_rate(terms->costs, terms->planner->graph.mesh->triangles.items[triangle].area);
}

static inline double prowl_cost_left(const ProwlTerms *terms, ProwlVector place) {
    double walking = terms->rate * prowl_distance(place, terms->goal);
    if (walking <= terms->after_shortcut) return walking;
    ProwlVector nearest = {prowl_clamp(place.x, terms->shortcuts.min.x, terms->shortcuts.max.x),
                           prowl_clamp(place.y, terms->shortcuts.min.y, terms->shortcuts.max.y)};
    return prowl_min(walking, terms->rate * prowl_distance(place, nearest) + terms->after_shortcut);
}

#endif
