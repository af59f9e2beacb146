// A* over corners and link ends. A node keeps only its cheapest arrival, and goes on only where that is taut: if a way
// on were the shortest after another arrival of the same cost, it would be taut after this one too. It goes on by
// cached tangents or by cones, which reach the same nodes. A corner's `detail` is the wedge by which it goes on, and
// its `limit` the greatest bend that is taut there, or PROWL_ANY_BEND until that is needed.
#include "nav/path/arrivals.h"

// The queue is worked off in bands, within which order does not count. A band is this share of what estimates have
// risen by.
static const double BAND = 0.01;
// Closing a node takes about as long as this many steps of a cone.
enum { STEPS_A_NODE = 3 };

static int64_t count_nodes(const ProwlSearchState *state) {
    const ProwlGraph *graph = state->model.graph;
    return state->model.is_weighted ? prowl_first_border_point(graph) : prowl_graph_nodes(graph);
}

static void mark_goal(ProwlSearchState *state) {
    const ProwlMesh *mesh = state->model.graph->mesh;
    ProwlIncidence around = prowl_incidence(mesh, state->goal);
    state->goal_vertex = around.vertex;
    if (around.vertex != PROWL_NONE) return;
    state->goal_triangles[0] = state->goal.triangle;
    if (around.on_edge) state->goal_triangles[1] = prowl_edge_triangle(prowl_twin(mesh, around.edge));
}

static inline double estimate(const ProwlSearchState *state, const ProwlRoot *root, int32_t vertex, int32_t triangle,
                              ProwlVector place) {
    double straight = prowl_distance(place, state->model.goal);
    return prowl_estimate(state, root, vertex, triangle, place, straight) + prowl_surcharge(state, straight);
}

static void open_node(ProwlSearchState *state, int32_t node, int32_t triangle, const ProwlRoot *root, double cost,
                      int32_t detail) {
    if (!prowl_improve(state, prowl_node_pool_node(&state->pool, node), root, cost, detail)) return;
    prowl_enqueue(state, cost + estimate(state, root, PROWL_NONE, triangle, prowl_state_place(state, node)), node);
}

void prowl_arrive(ProwlSearchState *state, const ProwlRoot *root, int32_t node, int32_t triangle, int32_t detail) {
    ProwlVector place = prowl_state_place(state, node);
    double cost = root->cost + root->rate * prowl_distance(root->eye.at, place);
    if (node != root->node && cost <= prowl_node_pool_cost(&state->pool, node) && prowl_goes_on_tautly(root, place))
        open_node(state, node, triangle, root, cost, detail);
}

void prowl_arrive_at_goal(ProwlSearchState *state, const ProwlRoot *root) {
    ProwlVector goal = state->model.goal;
    if (root->node >= 0 && prowl_goes_on_tautly(root, goal))
        prowl_state_finish_at(state, root->node, root->cost + root->rate * prowl_distance(root->eye.at, goal));
}

static bool look_from(ProwlSearchState *state, ProwlPlace place) {
    const ProwlGraph *graph = state->model.graph;
    prowl_expansion_use(&state->reader.expansion, graph->mesh, &graph->corners, &graph->sites);
    state->pool.failed |= !prowl_expand_from_place(&state->reader.expansion, place);
    return !state->pool.failed;
}

bool prowl_use_tangents(ProwlSearchState *state, ProwlTangents *tangents) {
    const ProwlIndices *seen = &state->reader.expansion.seen_corners;
    if (!look_from(state, state->goal)) return false;
    for (int32_t i = 0; i < seen->count; i++)
        prowl_node_pool_node(&state->pool, state->model.graph->sites.places.count + seen->items[i])->is_marked = true;
    state->tangents = tangents;
    return true;
}

static inline void follow_tangent(ProwlSearchState *state, const ProwlRoot *root, ProwlTangent tangent, bool is_sure) {
    const ProwlGraph *graph = state->model.graph;
    if (tangent.onward < 0) {
        prowl_arrive(state, root, ~tangent.onward, graph->sites.places.items[~tangent.onward].triangle, 0);
        return;
    }
    int32_t vertex = tangent.onward >> 1, to = graph->sites.places.count + vertex;
    ProwlVector place = graph->mesh->vertices.items[vertex];
    double cost = root->cost + prowl_distance(root->eye.at, place);
    if (cost * PROWL_TIE_SHARE > prowl_node_pool_cost(&state->pool, to) ||
        !(is_sure || prowl_goes_on_tautly(root, place)))
        return;
    ProwlSearchNode *node = prowl_node_pool_node(&state->pool, to);
    if (!prowl_improve(state, node, root, cost, tangent.onward & 1)) return;
    node->least = prowl_min(node->least, cost);
    node->limit = tangent.limit;
    prowl_enqueue(state, cost + estimate(state, root, vertex, PROWL_NONE, place), to);
}

// False if the port's tangents are not to be had, or might cross ground that does not cost 1.
static bool follow_tangents(ProwlSearchState *state, ProwlRoot *root, int32_t number, const ProwlSearchNode *node) {
    const ProwlGraph *graph = state->model.graph;
    const ProwlCostModel *model = &state->model;
    ProwlVector at = root->eye.at;
    int limit = node->limit;
    if (limit == PROWL_ANY_BEND)
        limit = prowl_bend_limit(&graph->corners, graph->mesh, number, prowl_subtract(at, root->eye.aims[0]));
    const ProwlPort *port = prowl_port_for(state->tangents, number, limit, &state->reader);
    state->pool.failed |= state->reader.failed;
    if (!port || (port->kinds & model->weighted_kinds)) return false;
    if (graph->corners.kinds.items[number / 2] == PROWL_SHARP_CORNER) root->slack_wedge = number % 2;
    if (node->is_marked && (prowl_same_place(at, model->goal) ||
                            prowl_wedge_toward(&graph->corners, graph->mesh, number / 2, model->goal) == number % 2)) {
        prowl_arrive_at_goal(state, root);
    }
    // Bends are rounded, so near the limit the exact predicate decides.
    const ProwlTangent *tangent = prowl_port_tangents(port);
    for (; tangent->bend <= limit; tangent++) follow_tangent(state, root, *tangent, tangent->bend + 2 < limit);
    state->steps += (tangent - prowl_port_tangents(port)) / 4;
    return true;
}

static inline ProwlRoot root_at(const ProwlSearchState *state, int32_t node, double cost) {
    const ProwlGraph *graph = state->model.graph;
    ProwlViewpoint eye = {graph->mesh, &graph->corners, prowl_state_place(state, node), {{0, 0}, {0, 0}}};
    bool needs_cheap = node < 0 ? state->needs_cheap : (bool)state->pool.nodes.items[node].needs_cheap;
    return (ProwlRoot){eye, cost, 1, node, PROWL_NONE, needs_cheap};
}

static void leave_all_round(ProwlSearchState *state, ProwlRoot *root, int32_t triangle, double key) {
    ProwlIncidence around = prowl_incidence(root->eye.mesh, (ProwlPlace){prowl_lift(root->eye.at, 0), triangle});
    if (around.vertex != PROWL_NONE) prowl_see_vertex(state, root, around.vertex);
    if (state->model.is_weighted && prowl_leave_weighted(state, root, triangle, key)) return;
    state->pool.failed |= !prowl_cones_all_round(&root->eye, around, &state->first_cones);
    prowl_spread_cones(state, root, key);
}

static void seed(ProwlSearchState *state, ProwlPlace source, int32_t parent) {
    state->pool.failed |= !prowl_array_resize(&state->sources, -parent);
    if (state->pool.failed) return;
    prowl_array_last(&state->sources) = prowl_ground(source.point);
    ProwlRoot root = root_at(state, parent, 0);
    ProwlExpansion *expansion = &state->reader.expansion;
    state->least = state->level = state->floor = estimate(state, &root, PROWL_NONE, source.triangle, root.eye.at);
    if (state->floor > prowl_state_ceiling(state)) return;
    if (!state->tangents || state->model.is_weighted) {
        leave_all_round(state, &root, source.triangle, state->floor);
    } else if (look_from(state, source)) {
        prowl_keep_tangents(expansion);
        for (int32_t i = -expansion->seen_sites.count; i < expansion->seen_corners.count; i++) {
            int32_t onward = i < 0 ? ~expansion->seen_sites.items[~i] : expansion->seen_corners.items[i];
            follow_tangent(state, &root, (ProwlTangent){onward, 0, PROWL_ANY_BEND}, true);
        }
    }
}

static void leave_corner(ProwlSearchState *state, ProwlRoot *root, int32_t vertex, const ProwlSearchNode *node,
                         double key) {
    ProwlViewpoint *eye = &root->eye;
    int wedge = node->detail;
    eye->aims[0] = prowl_state_place(state, node->parent);
    if (state->tangents && follow_tangents(state, root, 2 * vertex + wedge, node)) return;
    int32_t triangle = prowl_edge_triangle(eye->mesh->vertex_edges.items[vertex]);
    if (eye->corners->kinds.items[vertex] != PROWL_SHARP_CORNER) {
        leave_all_round(state, root, triangle, key);
    } else if (!state->model.is_weighted || !prowl_leave_weighted(state, root, triangle, key)) {
        if (prowl_orient(eye->aims[0], eye->at, eye->corners->walls.items[vertex].ends[wedge]) == 0)
            root->slack_wedge = wedge;
        state->pool.failed |= !prowl_cones_in_wedge(eye, vertex, wedge, PROWL_NONE,
                                                    PROWL_AIMED_RAY + PROWL_RAY_REVERSED, &state->first_cones);
        prowl_spread_cones(state, root, key);
    }
}

static void close_node(ProwlSearchState *state, int32_t number, double key) {
    const ProwlGraph *graph = state->model.graph;
    ProwlSearchNode *node = &state->pool.nodes.items[number];
    if (node->closed) return;
    ProwlRoot root = root_at(state, number, node->cost);
    int32_t vertex = prowl_node_vertex(graph, number);
    PROWL_ASSERT(node->parent < 0 || state->pool.nodes.items[node->parent].cost <= node->cost);
    node->closed = true;
    state->steps += STEPS_A_NODE;
    if (prowl_is_beaten(&root, node->cost, node->least)) return;
    if (node->is_on_tail) {
        const ProwlHeapEntry *rest = state->tail_nodes.items;
        while (rest->item != number) rest++;
        prowl_state_finish_at(state, number, node->cost + rest->key);
    } else if (vertex < 0 && node->detail != PROWL_BY_LINK) { // there is no other reason to walk to a site
        double cost = node->cost + prowl_crossing_cost(&state->model, number);
        if (!isinf(cost))
            open_node(state, number ^ 1, graph->sites.places.items[number ^ 1].triangle, &root, cost, PROWL_BY_LINK);
    } else if (vertex < 0 || vertex >= graph->mesh->vertices.count || node->detail == PROWL_ANY_WEDGE) {
        leave_all_round(state, &root, prowl_state_stop(state, number).triangle, key);
    } else {
        leave_corner(state, &root, vertex, node, key);
    }
}

static void resume_cone(ProwlSearchState *state, ProwlRootedCone cone, double key) {
    const ProwlRoot *root = &state->roots.items[cone.root];
    const ProwlSearchNode *node = root->node < 0 ? NULL : &state->pool.nodes.items[root->node];
    if (PROWL_WITH_NAV && state->model.is_weighted && prowl_cone_is_overtaken(state, root, cone.cone)) return;
    if (!node || (node->cost == root->cost && !prowl_is_beaten(root, root->cost, node->least)))
        prowl_follow_cone(state, cone, key);
}

static int64_t work_done(const ProwlSearchState *state) {
    return (state->steps + state->reader.expansion.triangles / 2) / PROWL_STEPS_A_UNIT;
}

static bool advance(ProwlSearchState *state, int64_t *budget) {
    int64_t began = work_done(state);
    bool has_ended = false;
    while (!state->pool.failed && work_done(state) - began < *budget) {
        ProwlHeapEntry next;
        if (state->due.count > 0) {
            next = state->due.items[--state->due.count];
            if (next.key > prowl_state_ceiling(state)) continue;
        } else {
            has_ended = !prowl_node_pool_has_open(&state->pool, prowl_state_ceiling(state));
            if (has_ended) break;
            next = prowl_heap_pop(&state->pool.open);
            state->least = next.key;
            state->level = prowl_min(next.key + BAND * fabs(next.key - state->floor), prowl_state_ceiling(state));
        }
        if (next.item >= 0) {
            close_node(state, next.item, next.key);
        } else {
            resume_cone(state, state->cones.items[~next.item], next.key);
        }
    }
    *budget -= work_done(state) - began;
    return has_ended || state->pool.failed;
}

static bool trace(ProwlSearchState *state, ProwlRoute *route) {
    if (!prowl_state_chain(state) || !prowl_array_resize(&route->stops, state->chain.count + 2)) return false;
    ProwlStop *stop = route->stops.items;
    bool has_link = false;
    *stop++ = prowl_stop_at(state->start);
    for (int32_t i = 0; i < state->chain.count; i++) {
        int32_t node = state->chain.items[i];
        if (state->pool.nodes.items[node].detail == PROWL_BY_LINK) {
            stop[-1].link = state->model.graph->link_ends.items[node].link;
            has_link = true;
        }
        *stop++ = prowl_state_stop(state, node);
    }
    *stop = prowl_stop_at(state->goal);
    if (state->model.is_weighted) return true;
    prowl_route_straighten(route);
    prowl_route_measure(route); // to the same bits as a route from the hub labels
    if (has_link) route->cost = state->best;
    return true;
}

const ProwlEngine PROWL_CORNER_ENGINE = {count_nodes, mark_goal, seed, advance, trace};
