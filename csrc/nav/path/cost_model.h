// What ground and links cost in one search, and a bound from straight lines that never overestimates what is left.
#ifndef PROWL_PATH_COST_MODEL_H
#define PROWL_PATH_COST_MODEL_H

#include "nav/mesh/zone.h"
#include "nav/path/graph.h"
#include "nav/path/patches.h"

typedef struct {
    const ProwlGraph *graph;
    const double *rates;                       // by kind; NULL where all cost 1
    bool backward;                             // the search runs from the goals, so links are crossed from their ends
    bool is_weighted;                          // some walkable ground does not cost 1
    double least_rate;                         // of the cheapest ground
    ProwlBounds weighted_ground, cheap_ground; // hold all that does not cost 1, and all that costs less

    // Set by prowl_cost_model_aim. Until then `rate` is 0, and so is the bound.
    ProwlVector goal;
    double rate;
    // Of the distances from the goal, those in a span cost less by the share `drop`, for cheap ground or shortcuts.
    double span_start, span, drop;
    // A way from a place p across cheap ground costs at least `via_cheap` less the dot product of `toward_cheap` and
    // p's offset from the goal.
    ProwlVector toward_cheap;
    double via_cheap;
    bool is_plain;                    // there are neither
    ProwlBounds shortcuts;            // where the links start that cost less than walking their length could
    double after_shortcut;            // the least cost from the start of one of those to the goal
    const ProwlCheapPatches *patches; // NULL unless a search has aimed them at the same goal
} ProwlCostModel;

// A model in which everything costs 1.
ProwlCostModel prowl_cost_model(const ProwlGraph *graph);
// Whether some kind may cost other than 1 and not be forbidden. `costs` may be NULL, here and below.
bool prowl_costs_weigh(const ProwlZone *zone, const ProwlCosts *costs);
// Gives a model its costs, and keeps them in `rates`. `areas` holds the bounds of each kind of ground, if costs weigh.
void prowl_cost_model_weigh(ProwlCostModel *model, const ProwlZone *zone, const ProwlCosts *costs,
                            const ProwlBounds *areas, double rates[PROWL_MAX_KINDS]);
// Bounds the cost to `goal`, most tightly for ways from `start`.
void prowl_cost_model_aim(ProwlCostModel *model, ProwlVector start, ProwlVector goal);
// What it costs to cross from a site to the other end of its link; INFINITY where that is not allowed.
double prowl_crossing_cost(const ProwlCostModel *model, int32_t site);
// No way from `start` to the goal that crosses a link costs less.
double prowl_least_cost_by_link(const ProwlCostModel *model, ProwlVector start);
// No way from a place to the goal costs less, if none would cost less than `length` on ground that costs 1.
double prowl_least_weighted_cost(const ProwlCostModel *model, ProwlVector place, double length);
// No way from a place that lies `straight` from the goal costs less; with `via_cheap`, none that meets cheap ground.
double prowl_cost_left(const ProwlCostModel *model, ProwlVector place, double straight, bool via_cheap);

static inline double prowl_kind_rate(const ProwlCostModel *model, ProwlKind kind) {
    return model->rates ? model->rates[kind] : 1;
}

static inline double prowl_ground_rate(const ProwlCostModel *model, int32_t triangle) {
    return prowl_kind_rate(model, model->graph->mesh->triangles.items[triangle].area);
}

static inline double prowl_gap_to(ProwlBounds bounds, ProwlVector place) {
    ProwlVector nearest = {prowl_clamp(place.x, bounds.min.x, bounds.max.x),
                           prowl_clamp(place.y, bounds.min.y, bounds.max.y)};
    return prowl_distance(place, nearest);
}

static inline double prowl_cost_via_cheap(const ProwlCostModel *model, ProwlVector place) {
    return model->via_cheap - prowl_dot(model->toward_cheap, prowl_subtract(place, model->goal));
}

// With patches: no way from a place costs less, if none is shorter than `length`.
static inline double prowl_cost_among_patches(const ProwlCostModel *model, ProwlVector place, double length) {
    return model->least_rate * length + model->drop * prowl_patches_gap(model->patches, place, length);
}

// No way from a place that far from the goal costs less.
static inline double prowl_cost_over(const ProwlCostModel *model, double straight) {
    return model->rate * (straight - model->drop * prowl_clamp(straight - model->span_start, 0, model->span));
}

#endif
