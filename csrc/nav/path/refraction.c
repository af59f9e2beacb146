#include "nav/path/refraction.h"

#include "nav/mesh/query.h"
#include "nav/path/borders.h"
#include "nav/path/incidence.h"

#include <string.h>

enum { MOST_ROUNDS = 16, NEWTON_STEPS = 12, MOST_TRIES = 3 };
// The work of trying to move a stop.
enum { WORK_A_STOP = 8 };
// A stop is not moved for less than this share of the route's cost.
static const double LEAST_GAIN = 4e-6;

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

// Where the way is not straight, as when it grazes a wall by less than rounding, the rest is priced as its end is.
static ProwlPricedLeg walk(const ProwlCostModel *model, ProwlStop from, ProwlStop to) {
    const ProwlMesh *mesh = model->graph->mesh;
    Pricing pricing = {model, from.at, to.at, 0, 0, 0, {{0, 0}, PROWL_NONE}};
    bool is_straight =
        prowl_mesh_reaches(mesh, prowl_stop_place(mesh, from), prowl_stop_place(mesh, to), price_triangle, &pricing);
    price_triangle(&pricing, to.triangle, 1);
    return (ProwlPricedLeg){pricing.mean_rate * prowl_distance(from.at, to.at), is_straight, pricing.crossing};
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
static ProwlPricedLeg price_leg(const ProwlCostModel *model, ProwlStop from, ProwlStop to) {
    ProwlPricedLeg leg = {prowl_distance(from.at, to.at), true, {{0, 0}, PROWL_NONE}};
    if (from.link.generation == 0) return is_near_areas(model, from.at, to.at) ? walk(model, from, to) : leg;
    const ProwlLinkEnd *end = model->graph->link_ends.items;
    while (end->link.slot != from.link.slot) end += 2;
    leg.cost = end->cost * prowl_kind_rate(model, end->kind);
    return leg;
}

bool prowl_route_price(const ProwlCostModel *model, ProwlRoute *route, ProwlRefraction *bent) {
    const ProwlStop *stops = route->stops.items;
    if (!prowl_array_resize(&bent->stops, route->stops.count)) return false;
    route->cost = 0;
    *bent = (ProwlRefraction){bent->stops, 1};
    for (int32_t i = 0; i < bent->stops.count; i++) {
        bent->stops.items[i] = (ProwlBentStop){stops[i]};
        if (i + 1 < bent->stops.count) bent->stops.items[i].onward = price_leg(model, stops[i], stops[i + 1]);
        route->cost += bent->stops.items[i].onward.cost;
    }
    return true;
}

// Puts a stop where the leg from stop `i` crosses a border, if it does.
static bool split_leg(const ProwlCostModel *model, ProwlRefraction *bent, int32_t i) {
    ProwlBentStop *from = &bent->stops.items[i], added = {from->onward.crossing};
    if (added.stop.triangle == PROWL_NONE) return true;
    ProwlPricedLeg before = walk(model, from->stop, added.stop);
    added.onward = walk(model, added.stop, from[1].stop);
    from->onward.crossing.triangle = before.crossing.triangle = PROWL_NONE;
    if (!before.is_straight || !added.onward.is_straight) return true;
    from->onward = before;
    if (!prowl_array_push(&bent->stops, added)) return false;
    memmove(bent->stops.items + i + 2, bent->stops.items + i + 1, (size_t)(bent->stops.count - i - 2) * sizeof added);
    bent->stops.items[i + 1] = added;
    return true;
}

// Where on an edge the way between two places is cheapest: Newton's method on the slope of its cost, within a bracket.
static ProwlVector cheapest_on(const ProwlMesh *mesh, ProwlEdge edge, const ProwlBentStop *bend,
                               const double rates[2]) {
    ProwlVector start = prowl_edge_start(mesh, edge), end = prowl_edge_end(mesh, edge);
    ProwlVector along = prowl_subtract(end, start);
    double low = -1, high = 2, share = prowl_nearest_share(start, end, bend->stop.at), length = prowl_length(along);
    for (int step = 0; step < NEWTON_STEPS; step++) {
        double slope = 0, curve = 0x1p-200;
        for (int i = 0; i < 2; i++) {
            ProwlVector leg = prowl_subtract(prowl_between(start, end, share), bend[2 * i - 1].stop.at);
            double shortness = 1 / (prowl_length(leg) + 0x1p-200), across = prowl_cross(leg, along) * shortness;
            slope += rates[i] * prowl_dot(leg, along) * shortness;
            curve += rates[i] * across * across * shortness;
        }
        *(slope < 0 ? &low : &high) = share;
        double next = prowl_clamp(share - slope / curve, 0, 1), last = share;
        share = next == last || (next > low && next < high) ? next : (prowl_max(low, 0) + prowl_min(high, 1)) / 2;
        if (fabs(share - last) * length <= mesh->tolerance) break;
    }
    return share == 1 ? end : prowl_between(start, end, share);
}

// Moves a stop along a border that it lies on, if that gains enough. Where a wall is in the way it tries shorter moves.
static bool slide_along(const ProwlCostModel *model, ProwlEdge edge, ProwlBentStop *bend, double least_gain) {
    const ProwlMesh *mesh = model->graph->mesh;
    ProwlStop before = bend[-1].stop, after = bend[1].stop;
    ProwlVector at = bend->stop.at;
    if (!prowl_is_border(model, edge) || !runs_along(mesh, edge, at, at)) return false;
    double cost = bend[-1].onward.cost + bend->onward.cost;
    double rates[2] = {bend[-1].onward.cost / (prowl_distance(before.at, at) + 0x1p-200),
                       bend->onward.cost / (prowl_distance(at, after.at) + 0x1p-200)};
    ProwlVector best = cheapest_on(mesh, edge, bend, rates);
    for (int tries = 0; tries < MOST_TRIES; tries++, best = prowl_between(at, best, 0.5)) {
        if (rates[0] * prowl_distance(before.at, best) + rates[1] * prowl_distance(best, after.at) > cost - least_gain)
            break;
        ProwlStop moved = prowl_stop_at(prowl_mesh_place_in(mesh, prowl_edge_triangle(edge), best));
        ProwlPricedLeg in = walk(model, before, moved), out = in.is_straight ? walk(model, moved, after) : in;
        if (!out.is_straight || in.cost + out.cost >= cost) continue;
        bend[-1].onward = in;
        *bend = (ProwlBentStop){moved, out};
        return true;
    }
    return false;
}

static bool slide(const ProwlCostModel *model, ProwlBentStop *bend, double least_gain) {
    const ProwlMesh *mesh = model->graph->mesh;
    ProwlIncidence around = prowl_incidence(mesh, (ProwlPlace){prowl_lift(bend->stop.at, 0), bend->stop.triangle});
    for (int side = 0; side < 3 && around.vertex == PROWL_NONE; side++) {
        if (slide_along(model, prowl_edge(bend->stop.triangle, side), bend, least_gain)) return true;
    }
    for (; around.vertex != PROWL_NONE && around.edge != PROWL_NONE; prowl_incidence_advance(&around, mesh)) {
        if (slide_along(model, around.edge, bend, least_gain)) return true;
    }
    return false;
}

// Whether a path turns tightly round a corner at a stop, so that the way past it is blocked.
static bool rounds_corner(const ProwlGraph *graph, const ProwlBentStop *bend) {
    ProwlVector from = bend[-1].stop.at, at = bend->stop.at, to = bend[1].stop.at;
    int32_t vertex = prowl_incidence(graph->mesh, (ProwlPlace){prowl_lift(at, 0), bend->stop.triangle}).vertex;
    if (vertex == PROWL_NONE || graph->corners.kinds.items[vertex] != PROWL_SHARP_CORNER) return false;
    int wedge = prowl_wedge_toward(&graph->corners, graph->mesh, vertex, to);
    return prowl_wedge_toward(&graph->corners, graph->mesh, vertex, from) + wedge == 1 &&
           !prowl_is_taut(from, at, 1 - wedge, to);
}

// Drops a stop if it costs no more to skip it. A crossing that is all but straight stays until the last round.
static bool skip(const ProwlCostModel *model, ProwlRefraction *bent, ProwlBentStop *bend, bool is_last) {
    if (rounds_corner(model->graph, bend)) return false;
    ProwlPricedLeg leg = walk(model, bend[-1].stop, bend[1].stop);
    double slack = is_last || leg.crossing.triangle == PROWL_NONE ? 1e-9 : -1e-9;
    if (!leg.is_straight || leg.cost > (bend[-1].onward.cost + bend->onward.cost) * (1 + slack)) return false;
    bend[-1].onward = leg;
    memmove(bend, bend + 1, (size_t)(bent->stops.items + --bent->stops.count - bend) * sizeof *bend);
    return true;
}

static bool is_straight_on(const ProwlBentStop *bend) {
    ProwlVector in = prowl_subtract(bend->stop.at, bend[-1].stop.at),
                out = prowl_subtract(bend[1].stop.at, bend->stop.at);
    return fabs(prowl_cross(in, out)) <= 1e-4 * prowl_dot(in, out);
}

// Gives the work of going on to the next stop, or to the same if this one is dropped.
static int bend_next(const ProwlCostModel *model, ProwlRefraction *bent, double least_gain) {
    bool is_last = bent->round == MOST_ROUNDS;
    bent->failed = !is_last && !split_leg(model, bent, bent->next - 1);
    ProwlBentStop *bend = &bent->stops.items[bent->next++];
    if (bent->next == bent->stops.count || bend[-1].stop.link.generation != 0 || bend->stop.link.generation != 0 ||
        (is_last ? !is_straight_on(bend) : bend->is_settled))
        return 0;
    bend->is_settled = true;
    bool slides = !is_last && slide(model, bend, least_gain);
    if (slides || skip(model, bent, bend, is_last)) {
        bend[-1].is_settled = bend[slides].is_settled = false;
        bent->has_moved = true;
        bent->next -= !slides;
    }
    return WORK_A_STOP;
}

bool prowl_refract(const ProwlCostModel *model, ProwlRoute *route, ProwlRefraction *bent, int64_t *budget) {
    while (bent->round <= MOST_ROUNDS && !bent->failed) {
        if (*budget <= 0) return false;
        *budget -= bend_next(model, bent, LEAST_GAIN * route->cost);
        if (bent->next < bent->stops.count) continue;
        int round = bent->has_moved || bent->round == MOST_ROUNDS ? bent->round + 1 : (int)MOST_ROUNDS;
        *bent = (ProwlRefraction){bent->stops, 1, round, false, bent->failed};
    }
    bent->failed |= !prowl_array_resize(&route->stops, bent->stops.count);
    if (bent->failed) return true;
    route->cost = 0;
    for (int32_t i = 0; i < bent->stops.count; i++) {
        route->stops.items[i] = bent->stops.items[i].stop;
        route->cost += bent->stops.items[i].onward.cost;
    }
    prowl_route_straighten(route);
    return true;
}
