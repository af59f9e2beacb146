#include "nav/path/cost_model.h"

ProwlCostModel prowl_cost_model(const ProwlGraph *graph) {
    ProwlCostModel model = {.graph = graph, .least_rate = 1, .is_plain = true, .after_shortcut = INFINITY};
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

static double farthest_in(ProwlBounds bounds, ProwlVector place) {
    return prowl_length((ProwlVector){prowl_max(place.x - bounds.min.x, bounds.max.x - place.x),
                                      prowl_max(place.y - bounds.min.y, bounds.max.y - place.y)});
}

// A way meets the cheap ground first at some a, and last at some b. No leg costs less than its dot product with a
// vector that is as long as its rate. With three such vectors the cost is linear in a and b, and so least at corners of
// the bounds. The outer two point by way of the middle, and the best of a few is taken for the leg between.
static void aim_at_cheap_ground(ProwlCostModel *model, ProwlVector start) {
    enum { TRIES = 8 };
    ProwlVector half = prowl_scale(prowl_subtract(model->cheap_ground.max, model->cheap_ground.min), 0.5);
    ProwlVector middle = prowl_add(model->cheap_ground.min, half), beyond = prowl_subtract(model->goal, middle);
    ProwlVector in = prowl_normalize(prowl_subtract(middle, start)), out = prowl_normalize(beyond);
    double slack = INFINITY;
    for (int i = 0; i <= TRIES; i++) {
        ProwlVector way = {copysign(i, in.x + out.x), copysign(TRIES - i, in.y + out.y)};
        way = prowl_scale(prowl_normalize(way), model->least_rate);
        slack = prowl_min(slack, half.x * (fabs(in.x - way.x) + fabs(out.x - way.x)) +
                                     half.y * (fabs(in.y - way.y) + fabs(out.y - way.y)));
    }
    model->toward_cheap = in;
    model->via_cheap = prowl_length(beyond) - prowl_dot(in, beyond) - slack - model->graph->mesh->tolerance;
}

void prowl_cost_model_aim(ProwlCostModel *model, ProwlVector start, ProwlVector goal) {
    double saving = 0; // by all the shortcuts together
    model->goal = goal;
    model->rate = 1;
    model->span_start = model->span = model->drop = 0;
    model->via_cheap = -INFINITY;
    model->shortcuts = prowl_empty_bounds();
    model->after_shortcut = INFINITY;
    for (int32_t site = 0; site < model->graph->link_ends.count; site++) {
        ProwlVector entry = prowl_node_place(model->graph, site), exit = prowl_node_place(model->graph, site ^ 1);
        double cost = prowl_crossing_cost(model, site);
        if (isinf(cost) || cost >= prowl_distance(entry, exit)) continue;
        prowl_bounds_include(&model->shortcuts, entry);
        model->after_shortcut = prowl_min(model->after_shortcut, cost + prowl_distance(exit, goal));
        saving += prowl_distance(entry, exit) - cost;
    }
    model->is_plain = isinf(model->after_shortcut) && model->least_rate == 1;
    if (!isinf(model->after_shortcut)) {
        model->rate = model->least_rate;
        model->span_start = model->after_shortcut;
        model->span = prowl_clamp(farthest_in(model->shortcuts, goal) - model->span_start, 0, saving);
        model->drop = 1;
    } else if (model->least_rate < 1) {
        model->span_start = prowl_gap_to(model->cheap_ground, goal);
        model->span = farthest_in(model->cheap_ground, goal) - model->span_start;
        model->drop = 1 - model->least_rate;
        aim_at_cheap_ground(model, start);
    }
}

// As if all ground cost 1.
static double length_left(const ProwlCostModel *model, ProwlVector place, double straight) {
    if (straight <= model->after_shortcut) return straight;
    return prowl_min(straight, prowl_gap_to(model->shortcuts, place) + model->after_shortcut);
}

double prowl_cost_left(const ProwlCostModel *model, ProwlVector place, double straight, bool via_cheap) {
    double least = prowl_cost_over(model, straight);
    if (PROWL_WITH_NAV && model->patches) least = prowl_max(least, prowl_cost_among_patches(model, place, straight));
    if (via_cheap) {
        double outside = prowl_gap_to(model->cheap_ground, place) + model->span_start;
        least = prowl_max(least, prowl_max(outside, prowl_cost_via_cheap(model, place)));
    }
    return prowl_max(least, prowl_least_weighted_cost(model, place, length_left(model, place, straight)));
}

double prowl_least_cost_by_link(const ProwlCostModel *model, ProwlVector start) {
    double least = INFINITY;
    for (int32_t site = 0; site < model->graph->link_ends.count; site++) {
        double cost = prowl_crossing_cost(model, site);
        if (isinf(cost)) continue;
        double before = prowl_distance(start, prowl_node_place(model->graph, site));
        ProwlVector exit = prowl_node_place(model->graph, site ^ 1);
        least = prowl_min(least, before + cost + length_left(model, exit, prowl_distance(exit, model->goal)));
    }
    return least;
}

// The way to the cheap ground, and on from it, is paid in full.
double prowl_least_weighted_cost(const ProwlCostModel *model, ProwlVector place, double length) {
    if (model->least_rate == 1) return length;
    double outside = prowl_gap_to(model->cheap_ground, place) + prowl_gap_to(model->cheap_ground, model->goal);
    outside = isinf(model->after_shortcut) ? prowl_min(outside, length) : 0;
    return prowl_max(outside + model->least_rate * (length - outside),
                     prowl_min(prowl_cost_via_cheap(model, place), length));
}
