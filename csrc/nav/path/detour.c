// Obstacles only lengthen paths. So the shortest route over the bare ground is the shortest still if it touches none,
// and if it does, each clear stretch at its ends is still the shortest way to that end. A search for the detour runs
// toward the longer of those, its tail, and goes no farther wherever it meets it. It may so run backward, and round its
// sums otherwise than a whole search would, so its route counts only if no other is as short.
#include "nav/mesh/query.h"
#include "nav/path/search.h"

// Moves a place of a view without clearance to the same position of the bare ground, where that is beyond doubt.
static bool carry_over(const ProwlView *view, const ProwlMesh *bare, ProwlPlace *place) {
    place->triangle = prowl_bare_triangle(bare, view, place->triangle);
    return place->triangle != PROWL_NONE && prowl_triangle_holds(bare, place->triangle, prowl_ground(place->point));
}

// Walks a route between corners of another mesh over this one, and gives its stops this one's triangles. Gives how many
// stops it reached before something was in the way, or a corner was missing.
static int32_t transfer(ProwlRoute *route, const ProwlMesh *mesh, ProwlPlace start, ProwlPlace goal) {
    int32_t last = route->stops.count - 1;
    route->stops.items[0].triangle = start.triangle;
    route->stops.items[last].triangle = goal.triangle;
    for (int32_t i = 1; i < last; i++) {
        ProwlWalk walk = prowl_mesh_walk(mesh, start, route->stops.items[i].at, NULL, NULL);
        int32_t vertex = walk.wall == PROWL_NONE ? prowl_incidence(mesh, walk.end).vertex : PROWL_NONE;
        if (vertex == PROWL_NONE) return i;
        start = walk.end;
        route->stops.items[i] = prowl_stop_at_vertex(mesh, vertex);
    }
    return last + prowl_mesh_reaches(mesh, start, goal, NULL, NULL);
}

static void reverse(ProwlRoute *route) {
    for (ProwlStop *a = route->stops.items, *b = a + route->stops.count - 1; a < b; a++, b--) {
        ProwlStop held = *a;
        *a = *b;
        *b = held;
    }
}

static void turn_round(ProwlSearchState *state) {
    ProwlPlace start = state->start;
    state->start = state->goal;
    state->goal = start;
    state->model.backward = !state->model.backward;
    prowl_cost_model_aim(&state->model, prowl_ground(state->goal.point));
}

// The route is clear for so many stops from its start.
static void choose_tail(ProwlSearchState *state, ProwlRoute *route, int32_t from_start) {
    reverse(route);
    int32_t from_goal = transfer(route, state->model.graph->mesh, state->goal, state->start);
    if (from_goal == route->stops.count || (from_start < 2 && from_goal < 2)) return;
    if (from_start > from_goal) {
        reverse(route);
        turn_round(state);
    }
    route->stops.count = from_start > from_goal ? from_start : from_goal;
    prowl_route_swap(route, &state->tail);
}

bool prowl_try_labels(ProwlSearch *search, double by_link) {
    ProwlSearchState *state = &search->state;
    const ProwlPlanner *planner = search->planner;
    const ProwlHubLabels *labels = prowl_index_labels(prowl_planner_fitting_index(planner));
    ProwlPlace start = state->start, goal = state->goal;
    bool fits = labels != NULL;
    if (!fits) {
        labels = planner->view->body.clearance == 0 ? prowl_index_labels(planner->shared->bare.index) : NULL;
        if (!labels || !carry_over(planner->view, labels->mesh, &start) ||
            !carry_over(planner->view, labels->mesh, &goal))
            return false;
        // The labels know nothing of a straight way, which here is known to be blocked.
        if (prowl_mesh_reaches(labels->mesh, start, goal, NULL, NULL)) return false;
    }
    if (!prowl_hub_labels_route(labels, start, goal, &search->join, &state->reader.expansion, &search->rival) ||
        search->rival.cost * (1 + 1e-9) >= by_link) {
        return false;
    }
    int32_t stops = search->rival.stops.count;
    int32_t clear = fits ? stops : transfer(&search->rival, state->model.graph->mesh, state->start, state->goal);
    if (clear < stops) choose_tail(state, &search->rival, clear);
    return clear == stops;
}

static int32_t node_of(const ProwlGraph *graph, ProwlStop stop) {
    return graph->sites.places.count +
           prowl_incidence(graph->mesh, (ProwlPlace){prowl_lift(stop.at, 0), stop.triangle}).vertex;
}

void prowl_mark_tail(ProwlSearchState *state) {
    const ProwlStop *stops = state->tail.stops.items;
    double left = 0;
    for (int32_t i = 1; i < state->tail.stops.count; i++) {
        ProwlSearchNode *node = prowl_node_pool_node(&state->pool, node_of(state->model.graph, stops[i]));
        left += prowl_distance(stops[i - 1].at, stops[i].at);
        node->is_on_tail = true;
        state->pool.failed |=
            !prowl_array_push(&state->tail_nodes, (ProwlHeapEntry){left, (int32_t)(node - state->pool.nodes.items)});
    }
}

bool prowl_end_detour(ProwlSearchState *state, ProwlRoute *route) {
    bool is_sole = state->best_node != PROWL_NONE && !state->is_tied && prowl_state_chain(state);
    int32_t count = 0;
    for (int32_t i = 0; is_sole && i < state->chain.count; i++)
        is_sole = !state->pool.nodes.items[state->chain.items[i]].is_tied;
    for (int32_t i = 0; i < state->tail_nodes.count; i++) {
        if (state->tail_nodes.items[i].item == state->best_node) count = i + 1;
    }
    is_sole = is_sole && prowl_array_resize(&route->stops, 1 + state->chain.count + count + (count == 0));
    if (is_sole) {
        ProwlStop *stop = route->stops.items;
        *stop++ = prowl_stop_at(state->start);
        for (int32_t i = 0; i < state->chain.count; i++) *stop++ = prowl_state_stop(state, state->chain.items[i]);
        for (count += count == 0; count > 0;) *stop++ = state->tail.stops.items[--count];
        if (state->model.backward) reverse(route);
        prowl_route_straighten(route);
        prowl_route_measure(route);
    }
    if (state->model.backward) turn_round(state);
    state->tail.stops.count = 0;
    return is_sole;
}
