// What ground and links cost in one search, and a bound from straight lines that never overestimates what is left.
#ifndef PROWL_NAV_PATH_COST_MODEL_H
#define PROWL_NAV_PATH_COST_MODEL_H

#include "nav/mesh/zone.h"
#include "nav/path/graph.h"
#include "nav/path/patches.h"

// A link that costs less than walking its length could.
typedef struct {
    ProwlVector entry, exit;
    double cost;
    double left; // no way from its entry to the goal that begins with it costs less, if all ground costs 1
} ProwlShortcut;

typedef PROWL_ARRAY(ProwlShortcut) ProwlShortcuts;

enum { PROWL_MOST_SHORTCUTS = 128 }; // that are listed

typedef struct {
    const ProwlGraph *graph;
    const double *rates;                       // by kind; NULL where all cost 1
    bool backward;                             // the search runs from the goals, so links are crossed from their ends
    bool is_weighted;                          // some walkable ground does not cost 1
    uint32_t weighted_kinds;                   // a prowl_kind_bit for each kind that does not
    double least_rate;                         // of the cheapest ground
    ProwlBounds weighted_ground, cheap_ground; // hold all that does not cost 1, and all that costs less

    // Set by prowl_cost_model_aim. Until then `rate` is 0, and so is the bound.
    ProwlVector goal;
    double rate;
    ProwlBounds shortcut_entries;
    double after_shortcut;                    // the least `left` of any shortcut, or of any that is not listed
    const ProwlShortcut *shortcuts;           // those that leave less, by rising `left`
    int32_t listed_shortcuts, shortcut_count; // those, and all
    const ProwlCheapPatches *patches;         // NULL unless a search has aimed them at the same goal
} ProwlCostModel;

// A model in which everything costs 1.
ProwlCostModel prowl_cost_model(const ProwlGraph *graph);
// Whether some kind may cost other than 1 and not be forbidden. `costs` may be NULL, here and below.
bool prowl_costs_weigh(const ProwlZone *zone, const ProwlCosts *costs);
// Gives a model its costs, and keeps them in `rates`. `areas` holds the bounds of each kind of ground, if costs weigh.
void prowl_cost_model_weigh(ProwlCostModel *model, const ProwlZone *zone, const ProwlCosts *costs,
                            const ProwlBounds *areas, double rates[PROWL_MAX_KINDS]);
// Bounds the cost to `goal`.
void prowl_cost_model_aim(ProwlCostModel *model, ProwlVector goal);
// Tightens that bound for ways from `start`, by listing the best shortcuts. False when memory runs out.
bool prowl_list_shortcuts(ProwlCostModel *model, ProwlVector start, ProwlShortcuts *list);
// No way from a place to the goal that takes a shortcut costs less than this or `most`, if all ground costs 1.
double prowl_length_by_shortcut(const ProwlCostModel *model, ProwlVector place, double most);
// What it costs to cross from a site to the other end of its link; INFINITY where that is not allowed.
double prowl_crossing_cost(const ProwlCostModel *model, int32_t site);
// No way from `start` to the goal that crosses a link costs less.
double prowl_least_cost_by_link(const ProwlCostModel *model, ProwlVector start);
// No way from a place to the goal costs less, if none would cost less than `length` on ground that costs 1, and none by
// cheap ground spends less than `gap` off it. With `needs_cheap` only such ways count.
double prowl_least_weighted_cost(const ProwlCostModel *model, ProwlVector place, double length, double gap,
                                 bool needs_cheap);

static inline double prowl_kind_rate(const ProwlCostModel *model, ProwlKind kind) {
    return model->rates ? model->rates[kind] : 1;
}

static inline double prowl_ground_rate(const ProwlCostModel *model, int32_t triangle) {
    return prowl_kind_rate(model, model->graph->mesh->triangles.items[triangle].area);
}

static inline bool prowl_has_shortcuts(const ProwlCostModel *model) { return model->shortcut_count > 0; }

// No way from a place that lies `straight` from the goal costs less, if all ground costs 1.
static inline double prowl_length_left(const ProwlCostModel *model, ProwlVector place, double straight) {
    return prowl_has_shortcuts(model) ? prowl_length_by_shortcut(model, place, straight) : model->rate * straight;
}

#endif
