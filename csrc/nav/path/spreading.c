// The corner engine's way on from a node where no tangents are cached. The node's cones of sight wait in the queue
// beside the nodes, so only those spread that a shortest path could follow, as in Polyanya.
#include "nav/path/arrivals.h"

// A vertex as a root sees it.
typedef struct {
    ProwlVector place, offset, from_goal;
    double length, to_goal; // of those two offsets
    double cost;
    double rival;       // the least cost at which it had been reached before
    double left;        // the estimate from it, or 0 if none was made
    double by_shortcut; // the same for ways that take one
} Sighting;

static inline __attribute__((always_inline)) Sighting see_vertex(ProwlSearchState *state, const ProwlRoot *root,
                                                                 int32_t vertex) {
    const ProwlViewpoint *eye = &root->eye;
    int32_t number = state->model.graph->sites.places.count + vertex;
    ProwlSearchNode *node = prowl_node_pool_node(&state->pool, number);
    ProwlVector place = eye->mesh->vertices.items[vertex], offset = prowl_subtract(place, eye->at);
    ProwlVector from_goal = prowl_subtract(place, state->model.goal);
    double length = prowl_length(offset);
    Sighting seen = {place,       offset, from_goal, length, prowl_length(from_goal), root->cost + root->rate * length,
                     node->least, 0,      INFINITY};
    node->least = prowl_min(node->least, seen.cost);
    if (vertex == state->goal_vertex) prowl_arrive_at_goal(state, root);
    if (eye->corners->kinds.items[vertex] == PROWL_NO_CORNER || prowl_is_beaten(root, seen.cost, seen.rival))
        return seen;
    int wedge = prowl_wedge_toward(eye->corners, eye->mesh, vertex, eye->at);
    if (wedge != PROWL_NONE && seen.length > 0 && prowl_goes_on_tautly(root, seen.place) &&
        prowl_improve(state, node, root, seen.cost, prowl_other_wedge(eye->corners, vertex, wedge))) {
        seen.left = prowl_estimate(state, root, vertex, PROWL_NONE, seen.place, seen.to_goal);
        node->limit = PROWL_ANY_BEND;
        prowl_enqueue(state, seen.cost + seen.left + prowl_surcharge(state, seen.to_goal), number);
    }
    return seen;
}

void prowl_see_vertex(ProwlSearchState *state, const ProwlRoot *root, int32_t vertex) {
    see_vertex(state, root, vertex);
}

// Cuts `along`, which runs from a vertex at `offset` from the eye, a little beyond where it meets a ray. `past_ray` is
// the cross product of the ray and the offset, and `length` is no less than the offset's.
static inline ProwlVector up_to_ray(ProwlVector along, double length, ProwlVector ray, double past_ray) {
    double doubt = 0x1p-40 * (fabs(ray.x) + fabs(ray.y)) * (length + fabs(along.x) + fabs(along.y));
    return prowl_scale(along, prowl_min((fabs(past_ray) + doubt) / fabs(prowl_cross(ray, along)), 1));
}

// Xin and Wang's filter: whether even the far end of a stretch is reached more cheaply along it, from a rival way to
// the vertex where it starts.
static inline bool is_overtaken(const ProwlRoot *root, ProwlVector offset, ProwlVector along, double rival) {
    return prowl_is_beaten(root, root->cost + root->rate * prowl_length(prowl_add(offset, along)),
                           rival + root->rate * prowl_length(along));
}

bool prowl_cone_is_overtaken(ProwlSearchState *state, const ProwlRoot *root, ProwlCone cone) {
    const ProwlViewpoint *eye = &root->eye;
    ProwlEdge ends[2] = {cone.edge, prowl_next_edge(cone.edge)};
    for (int i = 0; i < 2 && cone.edge != PROWL_NONE; i++) {
        int32_t node = state->model.graph->sites.places.count + prowl_edge_vertex(eye->mesh, ends[i]);
        double rival = prowl_node_pool_node(&state->pool, node)->least;
        if (isinf(rival)) continue;
        ProwlVector place = prowl_edge_start(eye->mesh, ends[i]), offset = prowl_subtract(place, eye->at);
        ProwlVector along = prowl_subtract(prowl_edge_start(eye->mesh, ends[1 - i]), place);
        ProwlVector ray = prowl_ray_direction(eye, i == 0 ? cone.right : cone.left);
        along = up_to_ray(along, fabs(offset.x) + fabs(offset.y), ray, prowl_cross(ray, offset));
        if (is_overtaken(root, offset, along, rival)) return true;
    }
    return false;
}

// The least cost of a way through the stretch of an edge that runs from a sighting toward `end`, up to a ray.
// Both legs of such a way are convex in where it crosses, so their tangents at the sighting bound them. It is INFINITY
// where the stretch is overtaken.
static inline __attribute__((always_inline)) double bound_stretch(const ProwlSearchState *state, const ProwlRoot *root,
                                                                  const Sighting *seen, ProwlVector end,
                                                                  ProwlVector ray, double past_ray) {
    const ProwlCostModel *model = &state->model;
    ProwlVector along = up_to_ray(prowl_subtract(end, seen->place), seen->length, ray, past_ray);
    if (seen->rival < seen->cost && is_overtaken(root, seen->offset, along, seen->rival)) return INFINITY;
    double out = root->rate * prowl_dot(seen->offset, along) / seen->length;
    double back = model->rate * prowl_dot(seen->from_goal, along) / (seen->to_goal + 0x1p-500);
    double left = model->least_rate * model->rate * seen->to_goal + prowl_min(out + model->least_rate * back, 0);
    if (!model->is_weighted && !prowl_has_shortcuts(model) && !state->bound.landmarks) return seen->cost + left;
    double loss = prowl_min(out - prowl_length(along), 0); // in any estimate
    left = prowl_max(prowl_min(left, model->least_rate * seen->by_shortcut + loss), seen->left + loss);
    return seen->cost + left + (root->rate >= state->goal_rate ? 0 : state->surcharge * state->approach);
}

// Sees the goal and the sites that a cone holds in its triangle.
static void see_targets(ProwlSearchState *state, const ProwlRoot *root, ProwlCone cone, bool is_first) {
    const ProwlSites *sites = &state->model.graph->sites;
    int32_t triangle = prowl_edge_triangle(cone.edge);
    bool has_goal = triangle == state->goal_triangles[0] || triangle == state->goal_triangles[1];
    if (has_goal && prowl_cone_sees(&root->eye, cone, state->model.goal, is_first)) prowl_arrive_at_goal(state, root);
    for (int32_t i = prowl_first_site(sites, triangle); i != PROWL_NONE; i = sites->filed.items[i].next) {
        int32_t site = sites->filed.items[i].site;
        if (prowl_cone_sees(&root->eye, cone, prowl_ground(sites->places.items[site].point), is_first))
            prowl_arrive(state, root, site, triangle, 0);
    }
}

static inline void enqueue_cone(ProwlSearchState *state, double key, ProwlCone cone, int32_t root) {
    if (isinf(key)) return;
    state->pool.failed |= !prowl_array_push(&state->cones, (ProwlRootedCone){cone, root});
    prowl_enqueue(state, key, -state->cones.count);
}

static void touch_vertex(ProwlSearchState *state, const ProwlRoot *root, int32_t *ray, int32_t vertex) {
    if (*ray & PROWL_RAY_BLIND) return;
    prowl_see_vertex(state, root, vertex);
    *ray |= prowl_ray_through(&root->eye, vertex) & PROWL_RAY_BLIND;
}

void prowl_follow_cone(ProwlSearchState *state, ProwlRootedCone rooted, double key) {
    const ProwlRoot *root = &state->roots.items[rooted.root];
    const ProwlViewpoint *eye = &root->eye;
    const ProwlTriangle *triangles = eye->mesh->triangles.items;
    const ProwlVector *vertices = eye->mesh->vertices.items;
    ProwlCone cone = rooted.cone;
    ProwlVector right = prowl_ray_direction(eye, cone.right), left = prowl_ray_direction(eye, cone.left);
    while (cone.edge != PROWL_NONE) {
        if (key > state->level) {
            enqueue_cone(state, key, cone, rooted.root);
            return;
        }
        int32_t number = prowl_edge_triangle(cone.edge);
        const ProwlTriangle *triangle = &triangles[number];
        state->steps++;
        if (state->model.is_weighted && state->model.rates[triangle->area] != root->rate) {
            prowl_meet_border(state, root, cone);
            return;
        }
        if (prowl_has_targets(state, number)) see_targets(state, root, cone, false);
        int entry = prowl_edge_side(cone.edge), left_side = prowl_previous_side(entry),
            right_side = prowl_previous_side(left_side);
        int32_t apex = triangle->vertex[left_side];
        prowl_prefetch_beyond(triangles, triangle->twin[left_side]);
        prowl_prefetch_beyond(triangles, triangle->twin[right_side]);
        ProwlVector offset = prowl_subtract(vertices[apex], eye->at);
        double past_right = prowl_side_of(eye, cone.right, right, offset, apex);
        double past_left = prowl_side_of(eye, cone.left, left, offset, apex);
        if (!((past_right > 0) & (past_left < 0))) {
            if (past_right == 0) touch_vertex(state, root, &cone.right, apex);
            if (past_left == 0) touch_vertex(state, root, &cone.left, apex);
            cone.edge = triangle->twin[past_right > 0 ? right_side : left_side];
            continue;
        }
        Sighting seen = see_vertex(state, root, apex);
        if (PROWL_WITH_NAV && state->model.is_weighted && seen.left == 0 && seen.cost <= seen.rival &&
            (state->bound.landmarks || state->model.patches)) {
            seen.left = prowl_estimate(state, root, apex, PROWL_NONE, seen.place, seen.to_goal);
        }
        if (prowl_has_shortcuts(&state->model))
            seen.by_shortcut = prowl_length_by_shortcut(&state->model, seen.place, INFINITY);
        ProwlCone on_right = {triangle->twin[right_side], cone.right, prowl_ray_through(eye, apex)};
        ProwlCone on_left = {triangle->twin[left_side], 4 * apex + PROWL_RAY_BLIND, cone.left};
        double right_key = INFINITY, left_key = INFINITY;
        if (on_right.edge != PROWL_NONE)
            right_key = bound_stretch(state, root, &seen, vertices[triangle->vertex[right_side]], right, past_right);
        if (on_left.edge != PROWL_NONE)
            left_key = bound_stretch(state, root, &seen, vertices[triangle->vertex[entry]], left, past_left);
        bool goes_right = right_key <= left_key;
        enqueue_cone(state, prowl_max(prowl_max(right_key, left_key), key), goes_right ? on_left : on_right,
                     rooted.root);
        key = prowl_max(prowl_min(right_key, left_key), key);
        cone = goes_right ? on_right : on_left;
        *(goes_right ? &left : &right) = offset;
    }
}

void prowl_spread_cones(ProwlSearchState *state, const ProwlRoot *root, double key) {
    state->pool.failed |= !prowl_array_push(&state->roots, *root);
    ProwlCone last = {PROWL_NONE, PROWL_NONE, PROWL_NONE};
    for (int32_t i = 0; i < state->first_cones.count && !state->pool.failed; i++) {
        ProwlCone cone = state->first_cones.items[i];
        state->steps++;
        if (prowl_has_targets(state, prowl_edge_triangle(cone.edge))) see_targets(state, root, cone, true);
        if (cone.right >= 0 && cone.right != last.left) prowl_see_vertex(state, root, cone.right >> 2);
        if (cone.left >= 0 && cone.left != last.right) prowl_see_vertex(state, root, cone.left >> 2);
        last = cone;
        cone.edge = prowl_twin(root->eye.mesh, cone.edge);
        if (PROWL_WITH_NAV && state->model.is_weighted && prowl_cone_is_overtaken(state, root, cone)) continue;
        prowl_follow_cone(state, (ProwlRootedCone){cone, state->roots.count - 1}, key);
    }
}
