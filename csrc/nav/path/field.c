// A field is one search outward from its goals. A point takes the best of the nodes that it can walk straight to. Where
// all ground costs the same that is exact, and the search goes only as far as the points that have been asked about.
#include "nav/path/searcher.h"

// Over ground of several costs: the points along a border as long as the zone, and the fewest along any.
enum { POINTS_A_ZONE = 64, FEWEST_POINTS = 3 };
// A way that is no longer than this many of their spacings is refracted before it is priced.
enum { SHORT_WAY = 4 };

struct ProwlField {
    ProwlViewPin pin;
    PROWL_ARRAY(ProwlPoint) goals;
    ProwlSites sites; // the ends of the links, as the graph has them, and then the places of the goals
    ProwlSearchState state;
    ProwlExpansion expansion;
    ProwlRoute route;
    bool is_current;
};

static int32_t link_sites(const ProwlField *field) { return field->state.model.graph->sites.places.count; }

static bool place_sites(ProwlField *field, ProwlPlanner *planner) {
    if (!prowl_array_copy(&field->sites.places, &planner->graph.sites.places)) return false;
    for (int32_t goal = 0; goal < field->goals.count; goal++) {
        ProwlEnd end;
        prowl_place_end(field->pin.zone, planner, field->goals.items[goal], field->pin.options.snap, &end);
        for (int i = 0; i < end.count; i++) {
            if (!prowl_array_push(&field->sites.places, end.places[i])) return false;
        }
    }
    return prowl_sites_file(&field->sites, planner->graph.mesh);
}

static bool spread(ProwlField *field, ProwlPlanner *planner) {
    ProwlSearchState *state = &field->state;
    state->model = prowl_cost_model(&planner->graph);
    prowl_cost_model_weigh(&state->model, field->pin.zone, &field->pin.costs, planner->shared->areas, state->rates);
    state->model.backward = true;
    const ProwlEngine *engine = &PROWL_CORNER_ENGINE;
    const ProwlMesh *mesh = planner->graph.mesh;
    state->borders.origin = mesh->bounds.min;
    state->borders.spacing =
        prowl_max(prowl_distance(mesh->bounds.min, mesh->bounds.max) / POINTS_A_ZONE, mesh->tolerance);
    state->borders.reach = INFINITY;
    state->borders.fewest = FEWEST_POINTS;
    if (!place_sites(field, planner) || !prowl_state_reset(state, engine, INFINITY)) return false;
    state->tangents = &planner->tangents;
    for (int32_t site = link_sites(field); site < field->sites.places.count; site++) {
        engine->seed(state, field->sites.places.items[site], -1 - site);
    }
    int64_t budget = state->model.is_weighted ? INT64_MAX : 0;
    engine->advance(state, &budget);
    return !state->pool.failed;
}

// `planner` may be NULL.
static bool bring_up_to_date(ProwlField *field, ProwlPlanner *planner, bool is_shared) {
    if (!planner) return false;
    field->state.reader.is_shared = is_shared;
    if (prowl_pin_move(&field->pin, planner) || !field->is_current) field->is_current = spread(field, planner);
    return field->is_current;
}

ProwlStatus prowl_field_create(ProwlZone *zone, const ProwlPoint *goals, int32_t count, const ProwlPathOptions *options,
                               ProwlField **field) {
    ProwlField *made = (ProwlField *)prowl_allocate_zeroed(1, sizeof *made);
    if (!made) return PROWL_OUT_OF_MEMORY;
    prowl_pin_begin(&made->pin, prowl_zone_retain(zone), options);
    ProwlStatus status = PROWL_OUT_OF_MEMORY;
    if (prowl_array_resize(&made->goals, count) &&
        prowl_array_copy_items(made->goals.items, goals, (size_t)count * sizeof *goals) &&
        bring_up_to_date(made, prowl_options_planner(zone, &made->pin.options), false)) {
        status = made->sites.places.count > link_sites(made) ? PROWL_OK : PROWL_GOAL_OFF_MESH;
    }
    if (status != PROWL_OK) prowl_field_destroy(made);
    *field = status == PROWL_OK ? made : NULL;
    return status;
}

void prowl_field_destroy(ProwlField *field) {
    prowl_array_free(&field->goals);
    prowl_sites_free(&field->sites);
    prowl_state_free(&field->state);
    prowl_expansion_free(&field->expansion);
    prowl_array_free(&field->route.stops);
    prowl_pin_end(&field->pin);
    prowl_zone_release(field->pin.zone);
    prowl_free(field);
}

size_t prowl_field_bytes(const ProwlField *field) {
    return sizeof *field + prowl_array_bytes(&field->goals) + prowl_sites_bytes(&field->sites) +
           prowl_state_bytes(&field->state);
}

// The best way found so far from a point. A target is a node, or -1 - site for a goal, as parents are.
typedef struct {
    const ProwlField *field;
    ProwlVector from;
    double cost;
    int32_t target;
    ProwlVector heading;
} Choice;

static double cost_beyond(const ProwlField *field, int32_t target) {
    return target < 0 ? 0 : prowl_node_pool_cost(&field->state.pool, target);
}

static bool starts_link(const ProwlField *field, int32_t target) {
    return target >= 0 && target < link_sites(field) && !isinf(cost_beyond(field, target)) &&
           field->state.pool.nodes.items[target].detail == PROWL_BY_LINK;
}

static void consider(Choice *choice, int32_t target, double rate) {
    const ProwlSearchState *state = &choice->field->state;
    ProwlVector heading = prowl_subtract(prowl_state_place(state, target), choice->from);
    double cost = rate * prowl_length(heading) + cost_beyond(choice->field, target);
    if (!(cost < choice->cost)) return;
    if (target >= 0 && heading.x == 0 && heading.y == 0) {
        heading = prowl_subtract(prowl_state_place(state, state->pool.nodes.items[target].parent), choice->from);
    }
    *choice = (Choice){choice->field, choice->from, cost, target, heading};
}

// Crosses a border between two of its nodes, where what is left to pay is taken to change evenly. With the nodes alone,
// a walker beside a road would turn back for the nearest.
static void consider_between(Choice *choice, const ProwlSeenBorder *border, int32_t i, double rate) {
    const ProwlSearchState *state = &choice->field->state;
    bool is_own_side = prowl_ground_rate(&state->model, prowl_edge_triangle(border->edge)) == rate;
    int32_t nodes[2];
    for (int k = 0; k < 2; k++) {
        nodes[k] = prowl_border_node(state->model.graph, border, i + k);
        if (isinf(cost_beyond(choice->field, nodes[k]))) return;
        bool is_point = i + k > 0 && i + k <= border->count;
        if (is_point && state->pool.nodes.items[nodes[k]].detail == is_own_side)
            return; // its way leads back to this side
    }
    ProwlVector start = prowl_state_place(state, nodes[0]), end = prowl_state_place(state, nodes[1]);
    ProwlVector along = prowl_normalize(prowl_subtract(end, start)), offset = prowl_subtract(choice->from, start);
    double length = prowl_distance(start, end), least = cost_beyond(choice->field, nodes[0]);
    double slope = (cost_beyond(choice->field, nodes[1]) - least) / length;
    if (!(fabs(slope) < rate)) return;
    double across = sqrt(rate * rate - slope * slope), gap = fabs(prowl_cross(along, offset));
    double crossing = prowl_dot(along, offset) - slope * gap / across;
    double cost = gap * across + least + slope * prowl_dot(along, offset);
    if (crossing < 0 || crossing > length || cost >= choice->cost) return;
    if (!prowl_cone_sees(&choice->field->expansion.eye, border->cone, prowl_add(start, prowl_scale(along, crossing)),
                         true))
        return;
    ProwlVector heading =
        prowl_add(prowl_scale(along, -slope), prowl_scale(prowl_left_of(along), is_own_side ? -across : across));
    *choice = (Choice){choice->field, choice->from, cost, nodes[0], heading};
}

static void consider_borders(Choice *choice, double rate) {
    const ProwlSearchState *state = &choice->field->state;
    for (int32_t k = 0; k < state->borders.seen.count; k++) {
        const ProwlSeenBorder *border = &state->borders.seen.items[k];
        for (int32_t i = 0; i <= border->count + 1; i++) {
            int32_t node = prowl_border_node(state->model.graph, border, i);
            if (prowl_cone_sees(&choice->field->expansion.eye, border->cone, prowl_state_place(state, node), true))
                consider(choice, node, rate);
            if (i <= border->count) consider_between(choice, border, i, rate);
        }
    }
}

static void look_from(ProwlField *field, Choice *choice, ProwlPlace place) {
    ProwlSearchState *state = &field->state;
    ProwlExpansion *expansion = &field->expansion;
    const ProwlGraph *graph = state->model.graph;
    double rate = state->model.is_weighted ? prowl_ground_rate(&state->model, place.triangle) : 1;
    choice->from = prowl_ground(place.point);
    prowl_expansion_use(expansion, graph->mesh, &graph->corners, &field->sites);
    expansion->rates = state->model.is_weighted ? state->model.rates : NULL;
    expansion->rate = rate;
    state->pool.failed |= !prowl_expand_from_place(expansion, place);
    state->borders.seen.count = 0;
    for (int32_t i = expansion->first_cones; expansion->rates && i < expansion->cones.count; i++) {
        ProwlCone cone = expansion->cones.items[i];
        if (prowl_ground_rate(&state->model, prowl_edge_triangle(cone.edge)) != rate)
            prowl_see_border(&state->borders, &state->model, &state->pool, cone);
    }
    if (state->model.is_weighted)
        prowl_see_borders_underfoot(&state->borders, &state->model, &state->pool, prowl_incidence(graph->mesh, place),
                                    rate);
    if (state->pool.failed) return;
    for (int32_t i = 0; i < expansion->seen_sites.count; i++) {
        int32_t site = expansion->seen_sites.items[i], target = site < link_sites(field) ? site : -1 - site;
        if (target < 0 || starts_link(field, target)) consider(choice, target, rate);
    }
    for (int32_t i = 0; i < expansion->seen_corners.count; i++) {
        int32_t vertex = expansion->seen_corners.items[i];
        if (!prowl_same_place(graph->mesh->vertices.items[vertex], choice->from))
            consider(choice, link_sites(field) + vertex, rate);
    }
    if (state->model.is_weighted) consider_borders(choice, rate);
}

// Near a goal the points on borders lie too far apart to tell the cost by. False when memory runs out.
static bool price_short_way(ProwlField *field, ProwlPlace from, Choice *choice) {
    ProwlSearchState *state = &field->state;
    ProwlRoute *route = &field->route;
    const ProwlMesh *mesh = state->model.graph->mesh;
    double left = SHORT_WAY * state->borders.spacing;
    route->stops.count = 0;
    if (!prowl_array_push(&route->stops, prowl_stop_at(from))) return false;
    for (int32_t node = choice->target;; node = state->pool.nodes.items[node].parent) {
        ProwlStop stop = node < 0 ? prowl_stop_at(field->sites.places.items[-1 - node]) : prowl_state_stop(state, node);
        left -= prowl_distance(prowl_array_last(&route->stops).at, stop.at);
        if (left < 0 || (node >= 0 && node < link_sites(field))) return true;
        if (!prowl_array_push(&route->stops, stop)) return false;
        if (node < 0) break;
    }
    if (!prowl_mesh_reaches(mesh, from, prowl_stop_place(mesh, route->stops.items[1]), NULL, NULL)) return true;
    int64_t budget = PROWL_UNLIMITED;
    if (!prowl_route_price(&state->model, route, &state->bent)) return false;
    prowl_refract(&state->model, route, &state->bent, &budget);
    choice->cost = prowl_min(choice->cost, route->cost);
    return !state->bent.failed;
}

static ProwlStatus find_bearing(ProwlField *field, ProwlPoint point, ProwlBearing *bearing) {
    ProwlSearchState *state = &field->state;
    ProwlEnd end;
    prowl_place_end(field->pin.zone, (const ProwlPlanner *)field->pin.view->planner.data, point,
                    field->pin.options.snap, &end);
    if (end.count == 0) return PROWL_OFF_MESH;
    Choice choice;
    // The choice is final once nothing that is still open is as cheap.
    for (int64_t slice = 64;; slice *= 2) {
        choice = (Choice){.field = field, .cost = INFINITY};
        for (int i = 0; i < end.count; i++) look_from(field, &choice, end.places[i]);
        if (state->pool.failed || (state->due.count == 0 && !prowl_node_pool_has_open(&state->pool, choice.cost)))
            break;
        int64_t budget = slice;
        PROWL_CORNER_ENGINE.advance(state, &budget);
    }
    field->is_current = !state->pool.failed;
    if (state->pool.failed) return PROWL_OUT_OF_MEMORY;
    if (isinf(choice.cost)) return PROWL_UNREACHABLE;
    if (state->model.is_weighted && !price_short_way(field, end.places[0], &choice)) return PROWL_OUT_OF_MEMORY;
    *bearing = (ProwlBearing){choice.cost, prowl_normalize(choice.heading)};
    if (starts_link(field, choice.target)) bearing->link = state->model.graph->link_ends.items[choice.target].link;
    return PROWL_OK;
}

ProwlStatus prowl_field_bearing(ProwlField *field, ProwlPoint point, ProwlBearing *bearing) {
    ProwlPlanner *planner = prowl_options_planner(field->pin.zone, &field->pin.options);
    return bring_up_to_date(field, planner, false) ? find_bearing(field, point, bearing) : PROWL_OUT_OF_MEMORY;
}

ProwlStatus prowl_field_shared_bearing(ProwlField *field, ProwlPoint point, ProwlBearing *bearing) {
    const ProwlZone *zone = field->pin.zone;
    ProwlBody body = prowl_body(field->pin.options.clearance, &field->pin.costs);
    const ProwlView *view = prowl_zone_find_view(zone, &body);
    ProwlPlanner *planner = view ? prowl_ready_planner(zone, view, &field->pin.costs) : NULL;
    if (!planner) return PROWL_BAD_ARGUMENT;
    return bring_up_to_date(field, planner, true) ? find_bearing(field, point, bearing) : PROWL_OUT_OF_MEMORY;
}
