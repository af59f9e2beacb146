// What a search is charged: an estimate of its work without an index, which follows from its ends and its cost alone.
#include "nav/mesh/locator.h"
#include "nav/path/search.h"

// Ground of several costs makes a search take about this many times as long again. Borders all along its route add
// this many more, or up to twice that if they are of cheap ground, along which estimates guide little.
enum { WEIGHING_CHARGE = 1, BORDERS_CHARGE = 4 };
// What such a search is charged beyond the first is multiplied on open ground, by up to the second and one.
enum { LARGE_CHARGE = 4096, MOST_OPENNESS = 8 };
// A unit of work looks at this many ends of links, or weighs this many shortcuts against others.
enum { LINK_ENDS_A_UNIT = 4, PAIRS_A_UNIT = 48 };
enum { PLACING_CHARGE = 8, PARTIAL_PLACING_CHARGE = 128 };

void prowl_begin_charges(ProwlSearch *search, const ProwlZone *zone) {
    double area = prowl_bounds_area(zone->base.bounds);
    double triangles = zone->base.locator->item_count + 8.0 * zone->obstacles.count;
    if (search->options.clearance > 0) triangles *= 3; // each corner is rounded into several
    search->density = triangles > 0 && area > 0 ? triangles / area : 0;
    search->most_charge = 2 * triangles;
    search->credit = -(search->is_partial ? PARTIAL_PLACING_CHARGE : PLACING_CHARGE) -
                     search->model.graph->link_ends.count / LINK_ENDS_A_UNIT;
}

// A* without an index follows the route, and closes a share of the corners in the ellipse where ways that short can
// lie.
double prowl_search_charge(const ProwlSearch *search, double length) {
    double straight =
        prowl_distance_squared(prowl_ground(search->state.start.point), prowl_ground(search->state.goal.point));
    double ellipse = length * sqrt(prowl_max(length * length - straight, 0));
    return prowl_min(10 * length * sqrt(search->density) + 0.125 * ellipse * search->density, search->most_charge);
}

// The farther that cones reach, the more of them cross each triangle.
static double measure_openness(ProwlSearch *search) {
    ProwlExpansion *seen = &search->state.reader.expansion;
    prowl_expansion_use(seen, search->model.graph->mesh, &search->model.graph->corners, NULL);
    seen->most_cones = MOST_OPENNESS * PROWL_OPEN_CONES;
    double cones = 0;
    for (int end = 0; end < 2 && cones < PROWL_OPEN_CONES; end++) {
        search->state.pool.failed |= !prowl_expand_from_place(seen, end ? search->state.goal : search->state.start);
        cones = prowl_clamp(seen->cones.count, cones, seen->most_cones);
    }
    return 1 + cones / PROWL_OPEN_CONES;
}

// Shortcuts must be listed, and lead to ground all round their exits.
double prowl_stage_charge(ProwlSearch *search, double cost) {
    const ProwlCostModel *model = &search->state.model;
    double length = cost, factor = 1, shortcuts = model->shortcut_count;
    if (search->stage == PROWL_WEIGHING) {
        double extent = prowl_distance(model->weighted_ground.min, model->weighted_ground.max);
        double share = prowl_min(extent / (prowl_straight_length(search) + extent / 8), 1);
        if (cost >= search->found.cost * (1 - PROWL_LEAST_GAIN)) cost = search->found.cost;
        length = prowl_min(cost / model->least_rate, cost + extent);
        factor += WEIGHING_CHARGE + BORDERS_CHARGE * share / prowl_max(model->least_rate, 0.5);
    }
    double beyond = prowl_min(sqrt(shortcuts) * length * length * search->density / 16, search->most_charge);
    double work = factor * (prowl_search_charge(search, length) + (shortcuts > 0 ? beyond : 0));
    if (search->stage == PROWL_WEIGHING && work > LARGE_CHARGE) {
        if (search->openness == 0) search->openness = measure_openness(search);
        work = LARGE_CHARGE + (work - LARGE_CHARGE) * search->openness;
    }
    return work + shortcuts * prowl_min(shortcuts, PROWL_MOST_SHORTCUTS) / PAIRS_A_UNIT;
}
