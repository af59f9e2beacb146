#include "nav/path/terms.h"

static bool has_area(const ProwlPlanner *planner, ProwlKind kind) {
    return (planner->graph.corners.areas[kind / 64] >> (kind % 64)) & 1;
}

ProwlTerms prowl_terms(const ProwlZone *zone, ProwlPlanner *planner, const ProwlCosts *costs) {
    ProwlTerms terms = {.zone = zone, .planner = planner, .costs = costs, .least_rate = 1, .after_shortcut = INFINITY};
    for (int i = 0; costs && i < costs->count; i++) {
        double rate = costs->multipliers[i];
        if (rate == 1 || isinf(rate) || !has_area(planner, costs->kinds[i])) continue;
        terms.is_weighted = true;
        terms.least_rate = prowl_min(terms.least_rate, rate);
    }
    return terms;
}

double prowl_crossing_cost(const ProwlTerms *terms, int32_t post) {
    const ProwlLink *link = &terms->zone->links.items[post / 2];
    bool against = (post % 2 == 1) != terms->backward;
    double rate = prowl_kind_rate(terms->costs, link->kind);
    if (!link->enabled || (against && !link->both_ways) || isinf(rate)) return INFINITY;
    return terms->planner->graph.posts.places.items[post ^ 1].triangle == PROWL_NONE ? INFINITY : link->cost * rate;
}

void prowl_terms_aim(ProwlTerms *terms, ProwlVector goal, double rate) {
    const ProwlPlanner *planner = terms->planner;
    terms->goal = goal;
    terms->rate = rate;
    terms->shortcuts = prowl_empty_bounds();
    terms->after_shortcut = INFINITY;
    for (int32_t i = 0; i < planner->hops.count; i++) {
        int32_t post = planner->hops.items[i].post;
        ProwlVector entry = prowl_node_place(&planner->graph, post);
        ProwlVector exit = prowl_node_place(&planner->graph, post ^ 1);
        double cost = prowl_crossing_cost(terms, post);
        if (cost >= rate * prowl_distance(entry, exit)) continue;
        prowl_bounds_include(&terms->shortcuts, entry);
        terms->after_shortcut = prowl_min(terms->after_shortcut, cost + rate * prowl_distance(exit, goal));
    }
}

double prowl_least_cost_by_link(const ProwlTerms *terms, ProwlVector start) {
    const ProwlPlanner *planner = terms->planner;
    double least = INFINITY;
    for (int32_t i = 0; i < planner->hops.count; i++) {
        int32_t post = planner->hops.items[i].post;
        double before = terms->rate * prowl_distance(start, prowl_node_place(&planner->graph, post));
        double after = prowl_cost_left(terms, prowl_node_place(&planner->graph, post ^ 1));
        least = prowl_min(least, before + prowl_crossing_cost(terms, post) + after);
    }
    return least;
}
