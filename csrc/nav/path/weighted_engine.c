// A* over corners, link ends and points on borders. Each leg crosses ground of one cost, so only the places where it
// crosses borders are approximate, and refraction then slides those. It caches nothing and uses no landmarks, so its
// work is the same whatever the zone has built.
//
// A corner's `detail` is the port by which it goes on. A border point's is whether it was reached over the ground of
// its own triangle. It goes on only over the other side's, since turning back never pays.
#include "nav/path/incidence.h"
#include "nav/path/refraction.h"

static int64_t count_nodes(const ProwlGraph *graph) { return prowl_first_border_point(graph); }

// Where the legs to all that is being seen start.
typedef struct {
    ProwlSearchState *state;
    int32_t parent;
    ProwlSearchNode closed;
    ProwlVector from; // where the parent was reached from, if `closed.limit` counts
} Departure;

// A cone is useless if even the far end of its stretch of an edge is reached more cheaply along the edge, from one of
// the edge's ends (Xin and Wang's filter). Without this every node would look at all of an open field.
static bool is_useful(void *context, ProwlCone cone) {
    const Departure *departure = (const Departure *)context;
    ProwlSearchState *state = departure->state;
    const ProwlExpansion *expansion = &state->reader.expansion;
    const ProwlMesh *mesh = expansion->mesh;
    int32_t ends[2] = {prowl_edge_vertex(mesh, prowl_next_edge(cone.entry)), prowl_edge_vertex(mesh, cone.entry)};
    int32_t rays[2] = {cone.right, cone.left};
    ProwlVector start = prowl_subtract(mesh->vertices.items[ends[0]], expansion->eye);
    ProwlVector along = prowl_subtract(mesh->vertices.items[ends[1]], mesh->vertices.items[ends[0]]);
    for (int i = 0; i < 2; i++) {
        ProwlSearchNode *end =
            prowl_node_pool_node(&state->pool, prowl_first_vertex_cost(state->model.graph) + ends[i]);
        if ((rays[i] & ~PROWL_RAY_BLIND) == 4 * ends[i]) {
            end->cost = prowl_min(end->cost,
                                  departure->closed.cost +
                                      expansion->rate * prowl_distance(expansion->eye, mesh->vertices.items[ends[i]]));
        }
        if (isinf(end->cost)) continue;
        ProwlVector direction = prowl_ray_direction(expansion, rays[1 - i]);
        double share = prowl_cross(start, direction) / prowl_cross(direction, along);
        if (!(share > -1e-6 && share < 1 + 1e-6)) continue;
        double direct = prowl_length(prowl_add(start, prowl_scale(along, share))),
               round = fabs(share - i) * prowl_length(along);
        if (end->cost + expansion->rate * (round - direct + mesh->tolerance) < departure->closed.cost) return false;
    }
    return true;
}

// `departure` may be NULL.
static ProwlExpansion *expansion_at(ProwlSearchState *state, const ProwlSites *sites, Departure *departure,
                                    double rate) {
    ProwlExpansion *expansion = &state->reader.expansion;
    prowl_expansion_use(expansion, state->model.graph->mesh, &state->model.graph->corners, sites);
    expansion->rates = state->model.rates;
    expansion->rate = rate;
    if (sites == &state->model.graph->sites) { // a field's own look has no limit
        expansion->has_focus =
            state->model.least_rate == 1 && isinf(state->model.after_shortcut) && !state->model.backward;
        expansion->focus = prowl_ground(departure ? state->goal.point : state->start.point);
        expansion->range = (state->best - (departure ? departure->closed.cost : 0)) / (expansion->has_focus ? 1 : rate);
    }
    expansion->is_useful = departure ? is_useful : NULL;
    expansion->context = departure;
    return expansion;
}

static void look(ProwlSearchState *state, const ProwlSites *sites, Departure *departure, ProwlPlace eye, double rate) {
    prowl_expand_from_place(expansion_at(state, sites, departure, rate), eye);
    prowl_see_borders(&state->borders, &state->model, &state->pool, &state->reader.expansion, &eye);
}

void prowl_look_at_cost(ProwlSearchState *state, const ProwlSites *sites, ProwlPlace eye, double rate) {
    look(state, sites, NULL, eye, rate);
}

static void arrive(ProwlSearchState *state, int32_t node, ProwlVector place, ProwlSearchNode arrival) {
    if (!prowl_state_improve(state, node, arrival)) return;
    double estimate =
        arrival.cost + prowl_least_weighted_cost(&state->model, place, prowl_cost_left(&state->model, place));
    if (estimate <= prowl_state_ceiling(state)) prowl_node_pool_open(&state->pool, node, estimate);
}

// Without a departure it is the goal that sees the node.
static void reach(ProwlSearchState *state, const Departure *departure, int32_t node, ProwlVector to, int32_t detail,
                  uint16_t limit) {
    const ProwlExpansion *expansion = &state->reader.expansion;
    if (!departure) {
        prowl_node_pool_node(&state->pool, node)->is_marked = true;
        return;
    }
    double cost = departure->closed.cost + expansion->rate * prowl_distance(expansion->eye, to);
    if (cost > prowl_node_pool_cost(&state->pool, node) || node == departure->parent) return;
    bool is_bound = departure->closed.limit != PROWL_ANY_BEND;
    if (is_bound && !prowl_is_taut(departure->from, expansion->eye, departure->closed.detail & 1, to)) return;
    arrive(state, node, to,
           (ProwlSearchNode){.cost = cost, .parent = departure->parent, .detail = detail, .limit = limit});
}

// Gives how many nodes that looked at.
static int64_t reach_seen(ProwlSearchState *state, const Departure *departure) {
    const ProwlGraph *graph = state->model.graph;
    const ProwlExpansion *expansion = &state->reader.expansion;
    int64_t nodes = prowl_seen_count(expansion);
    if (state->pool.failed) return 0;
    for (int32_t i = 0; i < prowl_seen_count(expansion); i++) {
        int32_t node = prowl_seen_node(&graph->sites, expansion, i);
        ProwlSegment segment;
        if (!prowl_graph_segment(graph, expansion->eye, node, &segment)) continue;
        reach(state, departure, node, prowl_node_place(graph, node), segment.onward, segment.limit);
    }
    for (int32_t k = 0; k < state->borders.seen.count; k++) {
        const ProwlSeenBorder *border = &state->borders.seen.items[k];
        bool is_own_side = prowl_ground_rate(&state->model, prowl_edge_triangle(border->edge)) == expansion->rate;
        for (int32_t i = 0; i <= border->count + 1; i++) {
            int32_t node = prowl_border_node(graph, border, i);
            ProwlVector to = prowl_state_place(state, node);
            if (prowl_cone_holds(expansion, border->cone, to))
                reach(state, departure, node, to, is_own_side, PROWL_ANY_BEND);
        }
        nodes += border->count + 2;
    }
    return nodes;
}

static int64_t depart(ProwlSearchState *state, Departure *departure, ProwlPlace eye, double rate) {
    look(state, &state->model.graph->sites, departure, eye, rate);
    return reach_seen(state, departure);
}

static void mark_goal(ProwlSearchState *state) {
    depart(state, NULL, state->goal, prowl_ground_rate(&state->model, state->goal.triangle));
}

static void seed(ProwlSearchState *state, ProwlPlace source, int32_t parent) {
    Departure departure = {state, parent, {.limit = PROWL_ANY_BEND}};
    if (!prowl_state_add_source(state, source, parent)) return;
    depart(state, &departure, source, prowl_ground_rate(&state->model, source.triangle));
}

static ProwlStop stop_at_node(const ProwlSearchState *state, int32_t node) {
    const ProwlGraph *graph = state->model.graph;
    if (node < prowl_graph_nodes(graph)) return prowl_stop_at_node(graph, node);
    ProwlBorderPoint point = state->borders.points.items[node - prowl_first_border_point(graph)];
    return (ProwlStop){point.at, prowl_edge_triangle(point.edge)};
}

// The least cost of the ground round a vertex that is above `floor`.
static double next_rate(const ProwlCostModel *model, int32_t vertex, double floor) {
    const ProwlMesh *mesh = model->graph->mesh;
    double least = INFINITY;
    for (ProwlIncidence around = prowl_incidence_at_vertex(mesh, vertex); around.edge != PROWL_NONE;
         prowl_incidence_advance(&around, mesh)) {
        double rate = prowl_ground_rate(model, prowl_edge_triangle(around.edge));
        if (rate > floor) least = prowl_min(least, rate);
    }
    return least;
}

static int64_t leave_vertex(ProwlSearchState *state, Departure departure, int32_t vertex, ProwlPlace eye) {
    double rate = next_rate(&state->model, vertex, 0);
    int64_t nodes = 0;
    if (departure.closed.limit != PROWL_ANY_BEND && isinf(next_rate(&state->model, vertex, rate))) {
        ProwlExpansion *expansion = expansion_at(state, &state->model.graph->sites, &departure, rate);
        prowl_expand_from_corner(expansion, vertex, departure.closed.detail & 1, 0, departure.closed.limit);
        prowl_see_borders(&state->borders, &state->model, &state->pool, expansion, NULL);
        return reach_seen(state, &departure);
    }
    departure.closed.limit = PROWL_ANY_BEND;
    while (!isinf(rate)) {
        nodes += depart(state, &departure, eye, rate);
        rate = next_rate(&state->model, vertex, rate);
    }
    return nodes;
}

static int64_t cross_border(ProwlSearchState *state, Departure *departure, ProwlBorderPoint point) {
    const ProwlMesh *mesh = state->model.graph->mesh;
    ProwlEdge edge = departure->closed.detail ? prowl_twin(mesh, point.edge) : point.edge;
    ProwlPlace eye = {prowl_lift(point.at, 0), prowl_edge_triangle(point.edge)};
    double rate = prowl_ground_rate(&state->model, prowl_edge_triangle(edge));
    if (edge == point.edge || prowl_triangle_holds(mesh, prowl_edge_triangle(edge), point.at)) {
        return depart(state, departure, eye, rate);
    }
    ProwlExpansion *expansion = expansion_at(state, &state->model.graph->sites, departure, rate);
    prowl_expand_through(expansion, point.at, point.edge);
    if (!prowl_array_push(&expansion->cones, (ProwlCone){edge, PROWL_WHOLE_EDGE})) expansion->failed = true;
    prowl_see_borders(&state->borders, &state->model, &state->pool, expansion, NULL);
    return reach_seen(state, departure);
}

// Gives how many nodes that looked at.
static int64_t expand(ProwlSearchState *state, int32_t node) {
    const ProwlGraph *graph = state->model.graph;
    Departure departure = {state, node, state->pool.nodes.items[node]};
    ProwlStop stop = stop_at_node(state, node);
    ProwlPlace eye = {prowl_lift(stop.at, 0), stop.triangle};
    int32_t vertex = prowl_node_vertex(graph, node);
    if (vertex < 0 && departure.closed.detail != PROWL_BY_LINK) {
        double cost = departure.closed.cost + prowl_crossing_cost(&state->model, node);
        ProwlSearchNode beyond = {.cost = cost, .parent = node, .detail = PROWL_BY_LINK, .limit = PROWL_ANY_BEND};
        if (!isinf(cost)) arrive(state, node ^ 1, prowl_node_place(graph, node ^ 1), beyond);
        return 0;
    }
    if (departure.closed.is_marked) {
        double rate = prowl_ground_rate(&state->model, state->goal.triangle);
        prowl_state_finish_at(state, node, departure.closed.cost + rate * prowl_distance(stop.at, state->model.goal));
    }
    if (vertex < 0) return depart(state, &departure, eye, prowl_ground_rate(&state->model, stop.triangle));
    departure.from = prowl_state_place(state, departure.closed.parent);
    if (node < prowl_graph_nodes(graph)) return leave_vertex(state, departure, vertex, eye);
    return cross_border(state, &departure, state->borders.points.items[node - prowl_first_border_point(graph)]);
}

static bool advance(ProwlSearchState *state, int64_t *budget) {
    while (*budget > 0) {
        int32_t node = prowl_node_pool_take(&state->pool, prowl_state_ceiling(state));
        if (node < 0) return true;
        int64_t triangles = state->reader.expansion.triangles, nodes = expand(state, node);
        *budget -= 2 + (nodes + 2 * (state->reader.expansion.triangles - triangles)) / PROWL_TRIANGLES_A_UNIT;
    }
    return false;
}

static bool trace(ProwlSearchState *state, ProwlRoute *route) {
    return prowl_state_trace(state, stop_at_node, route) && prowl_refract(&state->model, route, &state->spare);
}

const ProwlEngine PROWL_WEIGHTED_ENGINE = {count_nodes, mark_goal, seed, advance, trace};
