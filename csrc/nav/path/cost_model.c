#include "nav/path/cost_model.h"

ProwlCostModel prowl_cost_model(ProwlGraph *graph) {
    ProwlCostModel model = {.graph = graph, .least_rate = 1, .after_shortcut = INFINITY};
    model.weighted_ground = model.cheap_ground = prowl_empty_bounds();
    return model;
}

bool prowl_costs_weigh(const ProwlZone *zone, const ProwlCosts *costs) {
    for (int i = 0; costs && i < costs->count; i++) {
        if (costs->multipliers[i] != 1 && !isinf(costs->multipliers[i])) return true;
    }
    return zone->has_rates;
}

static void include(ProwlBounds *bounds, ProwlBounds more) {
    prowl_bounds_include(bounds, more.min);
    prowl_bounds_include(bounds, more.max);
}

void prowl_cost_model_weigh(ProwlCostModel *model, const ProwlZone *zone, const ProwlCosts *costs,
                            const ProwlBounds *areas, double rates[PROWL_MAX_KINDS]) {
    if (!zone->has_rates && (!costs || costs->count == 0)) return;
    model->rates = rates;
    for (int kind = 0; kind < PROWL_MAX_KINDS; kind++) rates[kind] = prowl_zone_rate(zone, NULL, (ProwlKind)kind);
    for (int i = 0; costs && i < costs->count; i++) rates[costs->kinds[i]] = costs->multipliers[i];
    for (int kind = 0; kind < PROWL_MAX_KINDS; kind++) {
        if (rates[kind] == 1 || isinf(rates[kind]) || !areas || areas[kind].min.x > areas[kind].max.x) continue;
        ProwlBounds area = prowl_bounds_grown(areas[kind], model->graph->mesh->tolerance);
        model->is_weighted = true;
        model->least_rate = prowl_min(model->least_rate, rates[kind]);
        include(&model->weighted_ground, area);
        if (rates[kind] < 1) include(&model->cheap_ground, area);
    }
}

double prowl_crossing_cost(const ProwlCostModel *model, int32_t site) {
    const ProwlLinkEnd *end = &model->graph->link_ends.items[site ^ model->backward];
    double rate = prowl_kind_rate(model, end->kind);
    return end->is_open && !isinf(rate) ? end->cost * rate : INFINITY;
}

void prowl_cost_model_aim(ProwlCostModel *model, ProwlVector goal) {
    model->goal = goal;
    model->rate = 1;
    model->shortcuts = prowl_empty_bounds();
    model->after_shortcut = INFINITY;
    for (int32_t site = 0; site < model->graph->link_ends.count; site++) {
        ProwlVector entry = prowl_node_place(model->graph, site), exit = prowl_node_place(model->graph, site ^ 1);
        double cost = prowl_crossing_cost(model, site);
        if (isinf(cost) || cost >= prowl_distance(entry, exit)) continue;
        prowl_bounds_include(&model->shortcuts, entry);
        model->after_shortcut = prowl_min(model->after_shortcut, cost + prowl_distance(exit, goal));
    }
}

double prowl_least_cost_by_link(const ProwlCostModel *model, ProwlVector start) {
    double least = INFINITY;
    for (int32_t site = 0; site < model->graph->link_ends.count; site++) {
        double cost = prowl_crossing_cost(model, site);
        if (isinf(cost)) continue;
        double before = prowl_distance(start, prowl_node_place(model->graph, site));
        least = prowl_min(least, before + cost + prowl_cost_left(model, prowl_node_place(model->graph, site ^ 1)));
    }
    return least;
}

// The way to the cheap ground, and on from it, is paid in full.
double prowl_least_weighted_cost(const ProwlCostModel *model, ProwlVector place, double length) {
    if (model->least_rate == 1) return length;
    double outside = prowl_gap_to(model->cheap_ground, place) + prowl_gap_to(model->cheap_ground, model->goal);
    outside = isinf(model->after_shortcut) ? prowl_min(outside, length) : 0;
    return outside + model->least_rate * (length - outside);
}
