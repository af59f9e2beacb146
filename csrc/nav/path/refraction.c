#include "nav/path/refraction.h"

#include "nav/mesh/query.h"

enum { MOST_ROUNDS = 16, BISECTIONS = 20 };
// A round that gains less than this share is the last.
static const double LEAST_GAIN = 1e-5;

typedef struct {
    const ProwlCostModel *model;
    ProwlVector from, to;
    double share, mean_rate;
} Pricing;

static bool runs_along(const ProwlMesh *mesh, ProwlEdge edge, ProwlVector entry, ProwlVector exit) {
    ProwlVector start = prowl_edge_start(mesh, edge);
    ProwlVector along = prowl_normalize(prowl_subtract(prowl_edge_end(mesh, edge), start));
    return fabs(prowl_cross(along, prowl_subtract(entry, start))) <= mesh->tolerance &&
           fabs(prowl_cross(along, prowl_subtract(exit, start))) <= mesh->tolerance;
}

// On a border the cheaper side counts.
static void price_triangle(void *context, int32_t triangle, double share) {
    Pricing *pricing = context;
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
    pricing->mean_rate += (share - pricing->share) * rate;
    pricing->share = share;
}

// Where the way is not straight, as when it grazes a wall by less than rounding, the rest is priced as its end is.
static double walk_cost(const ProwlCostModel *model, ProwlStop from, ProwlStop to, bool *is_straight) {
    const ProwlMesh *mesh = model->graph->mesh;
    Pricing pricing = {model, from.at, to.at, 0, 0};
    *is_straight =
        prowl_mesh_reaches(mesh, prowl_stop_place(mesh, from), prowl_stop_place(mesh, to), price_triangle, &pricing);
    price_triangle(&pricing, to.triangle, 1);
    return pricing.mean_rate * prowl_distance(from.at, to.at);
}

double prowl_straight_cost(const ProwlCostModel *model, ProwlStop from, ProwlStop to) {
    bool is_straight = false;
    double cost = walk_cost(model, from, to, &is_straight);
    return is_straight ? cost : INFINITY;
}

static double leg_cost(const ProwlCostModel *model, ProwlStop from, ProwlStop to) {
    bool is_straight = false;
    if (from.link.generation == 0) return walk_cost(model, from, to, &is_straight);
    const ProwlLinkEnd *end = model->graph->link_ends.items;
    while (end->link.slot != from.link.slot) end += 2;
    return end->cost * prowl_kind_rate(model->costs, end->kind);
}

void prowl_route_price(const ProwlCostModel *model, ProwlRoute *route) {
    route->cost = 0;
    for (int32_t i = 1; i < route->stops.count; i++) {
        route->cost += leg_cost(model, route->stops.items[i - 1], route->stops.items[i]);
    }
}

void prowl_route_cut_corners(const ProwlCostModel *model, ProwlRoute *route) {
    ProwlStop *stops = route->stops.items;
    int32_t kept = 1;
    double arriving = leg_cost(model, stops[0], stops[1]);
    for (int32_t i = 1; i + 1 < route->stops.count; i++) {
        double leaving = leg_cost(model, stops[i], stops[i + 1]);
        bool walks = stops[kept - 1].link.generation == 0 && stops[i].link.generation == 0;
        double skipping = walks ? prowl_straight_cost(model, stops[kept - 1], stops[i + 1]) : INFINITY;
        bool skips = skipping <= (arriving + leaving) * (1 + 1e-9);
        arriving = skips ? skipping : leaving;
        if (!skips) stops[kept++] = stops[i];
    }
    stops[kept] = prowl_array_last(&route->stops);
    route->stops.count = kept + 1;
}

// Pulls the route tight between its joints, after its first `kept` stops. Gives that part's cost, or NaN without
// memory.
static double pull_between_joints(ProwlSearchState *state, int32_t kept, ProwlStop to, ProwlRoute *route) {
    const ProwlMesh *mesh = state->model.graph->mesh;
    double cost = 0;
    int32_t entry = 0;
    route->stops.count = kept;
    for (int32_t i = 0; i <= state->joints.count; i++) {
        ProwlJoint *joint = i < state->joints.count ? &state->joints.items[i] : NULL;
        ProwlStop end = joint ? prowl_stop_at(prowl_mesh_place_in(mesh, joint->at.triangle, joint->at.at)) : to;
        int32_t count = (joint ? joint->entry : state->corridor.count) - entry;
        int32_t stop = route->stops.count;
        if (!prowl_funnel_pull(&state->funnel, mesh, count > 0 ? state->corridor.items + entry : NULL, count, end,
                               route)) {
            return NAN;
        }
        double rate = prowl_ground_rate(&state->model, end.triangle);
        for (; stop < route->stops.count; stop++) {
            cost += rate * prowl_distance(route->stops.items[stop - 1].at, route->stops.items[stop].at);
        }
        if (joint) joint->stop = route->stops.count - 1;
        entry += count;
    }
    return cost;
}

// Moves a joint along its edge to the cheapest spot between the stops on either side, by bisecting on the slope.
static void slide_joint(const ProwlSearchState *state, ProwlJoint *joint, ProwlRoute *route) {
    const ProwlMesh *mesh = state->model.graph->mesh;
    ProwlEdge edge = state->corridor.items[joint->entry];
    ProwlVector start = prowl_edge_start(mesh, edge);
    ProwlVector end = prowl_edge_end(mesh, edge);
    ProwlStop *stop = &route->stops.items[joint->stop];
    double rate_before = prowl_ground_rate(&state->model, joint->at.triangle);
    double rate_after = prowl_ground_rate(&state->model, prowl_edge_triangle(edge));
    double low = 0;
    double high = 1;
    for (int i = 0; i < BISECTIONS; i++) {
        double middle = (low + high) / 2;
        ProwlVector place = prowl_between(start, end, middle);
        ProwlVector pull = prowl_add(prowl_scale(prowl_normalize(prowl_subtract(stop[-1].at, place)), rate_before),
                                     prowl_scale(prowl_normalize(prowl_subtract(stop[1].at, place)), rate_after));
        *(prowl_dot(pull, prowl_subtract(end, start)) > 0 ? &low : &high) = middle;
    }
    joint->at.at = stop->at = high == 1 ? end : prowl_between(start, end, low);
}

bool prowl_refract(ProwlSearchState *state, ProwlStop to, ProwlRoute *route) {
    int32_t kept = route->stops.count;
    double cost = pull_between_joints(state, kept, to, route);
    for (int round = 0; round < MOST_ROUNDS && state->joints.count > 0 && !isnan(cost); round++) {
        for (int32_t i = 0; i < state->joints.count; i++) slide_joint(state, &state->joints.items[i], route);
        double earlier = cost;
        cost = pull_between_joints(state, kept, to, route);
        if (fabs(earlier - cost) <= LEAST_GAIN * earlier) break;
    }
    return !isnan(cost);
}
