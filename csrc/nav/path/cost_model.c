#include "nav/path/cost_model.h"

#include <float.h>

// Shortcuts are listed until they leave this many times as much as the best way from the start.
enum { FARTHEST_SHORTCUT = 2 };

ProwlCostModel prowl_cost_model(const ProwlGraph *graph) {
    ProwlCostModel model = {.graph = graph, .least_rate = 1};
    model.weighted_ground = model.cheap_ground = prowl_empty_bounds();
    return model;
}

bool prowl_costs_weigh(const ProwlZone *zone, const ProwlCosts *costs) {
    for (int i = 0; costs && i < costs->count; i++) {
        if (costs->multipliers[i] != 1 && !isinf(costs->multipliers[i])) return true;
    }
    return zone->has_rates;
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
        model->weighted_kinds |= prowl_kind_bit((ProwlKind)kind);
        model->least_rate = prowl_min(model->least_rate, rates[kind]);
        prowl_bounds_join(&model->weighted_ground, area);
        if (rates[kind] < 1) prowl_bounds_join(&model->cheap_ground, area);
    }
}

double prowl_crossing_cost(const ProwlCostModel *model, int32_t site) {
    const ProwlLinkEnd *end = &model->graph->link_ends.items[site ^ model->backward];
    double rate = prowl_kind_rate(model, end->kind);
    return end->is_open && !isinf(rate) ? end->cost * rate : INFINITY;
}

// False if the link from a site is no shortcut.
static bool find_shortcut(const ProwlCostModel *model, int32_t site, ProwlShortcut *found) {
    *found = (ProwlShortcut){prowl_node_place(model->graph, site), prowl_node_place(model->graph, site ^ 1),
                             prowl_crossing_cost(model, site)};
    found->left = found->cost + prowl_distance(found->exit, model->goal);
    return !isinf(found->cost) && found->cost < prowl_distance(found->entry, found->exit);
}

void prowl_cost_model_aim(ProwlCostModel *model, ProwlVector goal) {
    model->goal = goal;
    model->rate = 1;
    model->shortcut_entries = prowl_empty_bounds();
    model->after_shortcut = INFINITY;
    model->listed_shortcuts = model->shortcut_count = 0;
    for (int32_t site = 0; site < model->graph->link_ends.count; site++) {
        ProwlShortcut shortcut;
        if (!find_shortcut(model, site, &shortcut)) continue;
        model->shortcut_count++;
        prowl_bounds_include(&model->shortcut_entries, shortcut.entry);
        model->after_shortcut = prowl_min(model->after_shortcut, shortcut.left);
    }
}

// The lesser of `most` and the least cost by way of a shortcut, from a place that costs `before` to get to.
static inline double by_way_of(const ProwlShortcut *shortcut, ProwlVector place, double before, double most) {
    double squared = prowl_distance_squared(place, shortcut->entry), room = most - before - shortcut->left;
    return room > 0 && squared < room * room ? before + sqrt(squared) + shortcut->left : most;
}

// Dijkstra's algorithm from the goal, as if there were no walls.
bool prowl_list_shortcuts(ProwlCostModel *model, ProwlVector start, ProwlShortcuts *list) {
    if (!prowl_array_reserve(list, model->graph->link_ends.count)) return false;
    ProwlShortcut *all = list->items;
    int32_t count = 0, done = 0, next = 0;
    for (int32_t site = 0; site < model->graph->link_ends.count; site++) {
        if (!find_shortcut(model, site, &all[count])) continue;
        if (all[count].left < all[next].left) next = count;
        count++;
    }
    double best = prowl_distance(start, model->goal);
    for (; done < count && done < PROWL_MOST_SHORTCUTS && all[next].left < FARTHEST_SHORTCUT * best; done++) {
        ProwlShortcut taken = all[next];
        all[next] = all[done];
        all[done] = taken;
        best = by_way_of(&taken, start, 0, best);
        for (int32_t i = next = done + 1; i < count; i++) {
            all[i].left = by_way_of(&taken, all[i].exit, all[i].cost, all[i].left);
            if (all[i].left < all[next].left) next = i;
        }
    }
    model->shortcuts = all;
    model->listed_shortcuts = done;
    model->after_shortcut = done < count ? all[next].left : DBL_MAX;
    return true;
}

double prowl_length_by_shortcut(const ProwlCostModel *model, ProwlVector place, double most) {
    for (int32_t i = 0; i < model->listed_shortcuts && model->shortcuts[i].left < most; i++)
        most = by_way_of(&model->shortcuts[i], place, 0, most);
    return prowl_min(most, prowl_bounds_distance(model->shortcut_entries, place) + model->after_shortcut);
}

double prowl_least_cost_by_link(const ProwlCostModel *model, ProwlVector start) {
    double least = INFINITY;
    for (int32_t site = 0; site < model->graph->link_ends.count; site++) {
        double cost = prowl_crossing_cost(model, site);
        if (isinf(cost)) continue;
        double before = prowl_distance(start, prowl_node_place(model->graph, site));
        ProwlVector exit = prowl_node_place(model->graph, site ^ 1);
        least = prowl_min(least, before + cost + prowl_length_left(model, exit, prowl_distance(exit, model->goal)));
    }
    return least;
}

// A way by cheap ground pays in full for its gaps, and the least rate for the rest.
double prowl_least_weighted_cost(const ProwlCostModel *model, ProwlVector place, double length, double gap,
                                 bool needs_cheap) {
    if (model->least_rate == 1 || model->rate == 0) return length;
    double most = needs_cheap ? INFINITY : length;
    if (PROWL_WITH_NAV && model->patches) {
        gap = prowl_max(gap, prowl_patches_gap(model->patches, place, most));
    } else if (!prowl_has_shortcuts(model)) {
        gap = prowl_max(gap, prowl_bounds_distance(model->cheap_ground, place) +
                                 prowl_bounds_distance(model->cheap_ground, model->goal));
    }
    return prowl_min(model->least_rate * prowl_max(length, gap) + (1 - model->least_rate) * gap, most);
}
