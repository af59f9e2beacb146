#include "nav/path/refraction.h"

#include "nav/mesh/query.h"
#include "nav/path/incidence.h"

enum { MOST_ROUNDS = 8, BISECTIONS = 24, MOST_TRIES = 3 };
// A round that gains less than this share is the last.
static const double LEAST_GAIN = 1e-4;

typedef struct {
    const ProwlCostModel *model;
    ProwlVector from, to;
    double share, mean_rate;
    double rate;        // where it has got to
    ProwlStop crossing; // of the first border that lies clear of the ends; its triangle is PROWL_NONE without one
} Pricing;

static bool runs_along(const ProwlMesh *mesh, ProwlEdge edge, ProwlVector entry, ProwlVector exit) {
    ProwlVector start = prowl_edge_start(mesh, edge);
    ProwlVector along = prowl_normalize(prowl_subtract(prowl_edge_end(mesh, edge), start));
    return fabs(prowl_cross(along, prowl_subtract(entry, start))) <= mesh->tolerance &&
           fabs(prowl_cross(along, prowl_subtract(exit, start))) <= mesh->tolerance;
}

// On a border the cheaper side counts.
static void price_triangle(void *context, int32_t triangle, double share) {
    Pricing *pricing = (Pricing *)context;
    const ProwlMesh *mesh = pricing->model->graph->mesh;
    if (share <= pricing->share) return;
    double rate = prowl_ground_rate(pricing->model, triangle);
    for (int side = 0; side < 3; side++) {
        ProwlEdge twin = mesh->triangles.items[triangle].twin[side];
        double beyond = twin == PROWL_NONE ? rate : prowl_ground_rate(pricing->model, prowl_edge_triangle(twin));
        if (beyond < rate && runs_along(mesh, twin, prowl_between(pricing->from, pricing->to, pricing->share),
                                        prowl_between(pricing->from, pricing->to, share))) {
            rate = beyond;
        }
    }
    if (rate != pricing->rate && pricing->crossing.triangle == PROWL_NONE) {
        ProwlVector at = prowl_between(pricing->from, pricing->to, pricing->share);
        bool is_clear =
            prowl_min(prowl_distance(at, pricing->from), prowl_distance(at, pricing->to)) > 4 * mesh->tolerance;
        if (is_clear) pricing->crossing = prowl_stop_at(prowl_mesh_place_in(mesh, triangle, at));
    }
    pricing->rate = rate;
    pricing->mean_rate += (share - pricing->share) * rate;
    pricing->share = share;
}

typedef struct {
    double cost;
    bool is_straight;
    ProwlStop crossing;
} Leg;

// Where the way is not straight, as when it grazes a wall by less than rounding, the rest is priced as its end is.
static Leg walk(const ProwlCostModel *model, ProwlStop from, ProwlStop to) {
    const ProwlMesh *mesh = model->graph->mesh;
    Pricing pricing = {model, from.at, to.at, 0, 0, 0, {{0, 0}, PROWL_NONE}};
    bool is_straight =
        prowl_mesh_reaches(mesh, prowl_stop_place(mesh, from), prowl_stop_place(mesh, to), price_triangle, &pricing);
    price_triangle(&pricing, to.triangle, 1);
    return (Leg){pricing.mean_rate * prowl_distance(from.at, to.at), is_straight, pricing.crossing};
}

static double straight_cost(const ProwlCostModel *model, ProwlStop from, ProwlStop to) {
    Leg leg = walk(model, from, to);
    return leg.is_straight ? leg.cost : INFINITY;
}

// Whether a way may meet ground that does not cost 1.
static bool is_near_areas(const ProwlCostModel *model, ProwlVector a, ProwlVector b) {
    ProwlBounds bounds = {a, a};
    prowl_bounds_include(&bounds, b);
    ProwlBounds areas = model->weighted_ground;
    if (!prowl_bounds_overlap(bounds, areas)) return false;
    ProwlVector along = prowl_subtract(b, a), size = prowl_subtract(areas.max, areas.min);
    ProwlVector middle = prowl_subtract(prowl_between(areas.min, areas.max, 0.5), a);
    return 2 * fabs(prowl_cross(along, middle)) <= fabs(along.x) * size.y + fabs(along.y) * size.x;
}

// `from` must be a stop of a route, and `to` the next.
static double leg_cost(const ProwlCostModel *model, ProwlStop from, ProwlStop to) {
    if (from.link.generation == 0) {
        return is_near_areas(model, from.at, to.at) ? walk(model, from, to).cost : prowl_distance(from.at, to.at);
    }
    const ProwlLinkEnd *end = model->graph->link_ends.items;
    while (end->link.slot != from.link.slot) end += 2;
    return end->cost * prowl_kind_rate(model, end->kind);
}

void prowl_route_price(const ProwlCostModel *model, ProwlRoute *route) {
    route->cost = 0;
    for (int32_t i = 1; i < route->stops.count; i++) {
        route->cost += leg_cost(model, route->stops.items[i - 1], route->stops.items[i]);
    }
}

// Drops each stop that it costs no more to skip, and sets the cost.
static void cut_corners(const ProwlCostModel *model, ProwlRoute *route) {
    ProwlStop *stops = route->stops.items;
    int32_t kept = 1;
    double arriving = leg_cost(model, stops[0], stops[1]);
    route->cost = 0;
    for (int32_t i = 1; i + 1 < route->stops.count; i++) {
        ProwlStop before = stops[kept - 1], after = stops[i + 1];
        double leaving = leg_cost(model, stops[i], after);
        bool may_skip = before.link.generation == 0 && stops[i].link.generation == 0 &&
                        (is_near_areas(model, before.at, stops[i].at) || is_near_areas(model, stops[i].at, after.at));
        double skipping = may_skip ? straight_cost(model, before, after) : INFINITY;
        bool skips = skipping <= (arriving + leaving) * (1 + 1e-9);
        route->cost += skips ? 0 : arriving;
        arriving = skips ? skipping : leaving;
        if (!skips) stops[kept++] = stops[i];
    }
    stops[kept] = prowl_array_last(&route->stops);
    route->stops.count = kept + 1;
    route->cost += arriving;
}

// Copies a route, with a stop wherever it crosses a border.
static bool split_legs(const ProwlCostModel *model, const ProwlRoute *route, ProwlRoute *split) {
    split->stops.count = 0;
    for (int32_t i = 0; i < route->stops.count; i++) {
        ProwlStop from = route->stops.items[i], to = route->stops.items[i + (i + 1 < route->stops.count)];
        if (!prowl_array_push(&split->stops, from)) return false;
        if (from.link.generation != 0 || !is_near_areas(model, from.at, to.at)) continue;
        for (Leg leg = walk(model, from, to); leg.crossing.triangle != PROWL_NONE;) {
            ProwlStop crossing = leg.crossing;
            leg = walk(model, crossing, to);
            if (!leg.is_straight || !walk(model, prowl_array_last(&split->stops), crossing).is_straight) break;
            if (!prowl_array_push(&split->stops, crossing)) return false;
        }
    }
    return true;
}

// Where on an edge the way between two places is cheapest, by bisecting on the slope of its cost.
static ProwlVector cheapest_on(const ProwlMesh *mesh, ProwlEdge edge, const ProwlStop *stop, const double rates[2]) {
    ProwlVector start = prowl_edge_start(mesh, edge), end = prowl_edge_end(mesh, edge);
    double low = 0, high = 1;
    for (int i = 0; i < BISECTIONS; i++) {
        double middle = (low + high) / 2;
        ProwlVector place = prowl_between(start, end, middle);
        ProwlVector pull = prowl_add(prowl_scale(prowl_normalize(prowl_subtract(stop[-1].at, place)), rates[0]),
                                     prowl_scale(prowl_normalize(prowl_subtract(stop[1].at, place)), rates[1]));
        *(prowl_dot(pull, prowl_subtract(end, start)) > 0 ? &low : &high) = middle;
    }
    return high == 1 ? end : prowl_between(start, end, low);
}

// Moves a stop along a border that it lies on, if that is cheaper. Where a wall is in the way it tries shorter moves.
static bool slide_along(const ProwlCostModel *model, ProwlEdge edge, ProwlStop *stop) {
    const ProwlMesh *mesh = model->graph->mesh;
    if (!prowl_is_border(model, edge) || !runs_along(mesh, edge, stop->at, stop->at)) return false;
    double costs[2] = {leg_cost(model, stop[-1], stop[0]), leg_cost(model, stop[0], stop[1])}, rates[2];
    for (int i = 0; i < 2; i++) rates[i] = costs[i] / prowl_max(prowl_distance(stop[i - 1].at, stop[i].at), 0x1p-200);
    ProwlVector best = cheapest_on(mesh, edge, stop, rates);
    for (int tries = 0; tries < MOST_TRIES && prowl_distance(best, stop->at) > mesh->tolerance; tries++) {
        ProwlStop moved = prowl_stop_at(prowl_mesh_place_in(mesh, prowl_edge_triangle(edge), best));
        if (straight_cost(model, stop[-1], moved) + straight_cost(model, moved, stop[1]) <
            (costs[0] + costs[1]) * (1 - 1e-12)) {
            *stop = moved;
            return true;
        }
        best = prowl_between(stop->at, best, 0.5);
    }
    return false;
}

static void slide(const ProwlCostModel *model, ProwlStop *stop) {
    const ProwlMesh *mesh = model->graph->mesh;
    if (stop[-1].link.generation != 0 || stop->link.generation != 0 || !is_near_areas(model, stop->at, stop->at))
        return;
    ProwlIncidence around = prowl_incidence(mesh, prowl_stop_place(mesh, *stop));
    for (int side = 0; side < 3 && around.vertex == PROWL_NONE; side++) {
        if (slide_along(model, prowl_edge(stop->triangle, side), stop)) return;
    }
    for (; around.vertex != PROWL_NONE && around.edge != PROWL_NONE; prowl_incidence_advance(&around, mesh)) {
        if (slide_along(model, around.edge, stop)) return;
    }
}

bool prowl_refract(const ProwlCostModel *model, ProwlRoute *route, ProwlRoute *spare) {
    cut_corners(model, route);
    for (int round = 0; round < MOST_ROUNDS; round++) {
        if (!split_legs(model, route, spare)) return false;
        for (int32_t i = 1; i + 1 < spare->stops.count; i++) slide(model, &spare->stops.items[i]);
        cut_corners(model, spare);
        double gain = route->cost - spare->cost;
        if (gain > 0) prowl_route_swap(route, spare);
        if (gain <= LEAST_GAIN * route->cost) break;
    }
    prowl_route_straighten(route);
    return true;
}
