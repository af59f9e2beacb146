// The corner engine over ground of several costs. A root's cones cross ground of one cost and stop at its borders,
// whose ends and points are further nodes. So only the places where a way crosses borders are approximate, and
// refraction then slides those.
//
// A border point's `detail` is whether it was reached over the ground of its own triangle. It goes on only over the
// other side's, since turning back never pays.
#include "nav/path/arrivals.h"

// In place of the right ray of a first cone that need not spread.
enum { SHUT = INT32_MIN };
// The triangles round the goal in which cheaper ground is looked for.
enum { MOST_FLOODED = 128 };
// Leaving a border over one kind of ground takes about as long as this many steps of a cone.
enum { STEPS_A_ROOT = 20 };

static void arrive_at_borders(ProwlSearchState *state, const ProwlRoot *root) {
    ProwlBorders *borders = &state->borders;
    for (const ProwlSeenBorder *border = borders->seen.items; borders->seen.count > 0;
         border++, borders->seen.count--) {
        int32_t triangle = prowl_edge_triangle(border->edge);
        bool is_own_side = prowl_ground_rate(&state->model, triangle) == root->rate;
        for (int32_t i = 0; i <= border->count + 1; i++) {
            int32_t node = prowl_border_node(state->model.graph, border, i);
            if (prowl_cone_sees(&root->eye, border->cone, prowl_state_place(state, node), true))
                prowl_arrive(state, root, node, triangle, i > 0 && i <= border->count ? is_own_side : PROWL_ANY_WEDGE);
        }
        state->steps += border->count / 2;
    }
}

void prowl_meet_border(ProwlSearchState *state, const ProwlRoot *root, ProwlCone cone) {
    state->borders.seen.count = 0;
    prowl_see_border(&state->borders, &state->model, &state->pool, cone);
    arrive_at_borders(state, root);
}

static void set_rate(ProwlRoot *root, double rate) {
    root->rate = rate;
    root->needs_cheap &= rate >= 1;
}

static double rate_behind(const ProwlCostModel *model, ProwlEdge edge) {
    return edge == PROWL_NONE ? INFINITY : prowl_ground_rate(model, prowl_edge_triangle(edge));
}

// Turns from the first cone that holds the way in, to the left (1) or right (-1), and shuts what lies less than half a
// turn on over the same ground. Straight on along a border needs no cone, since its nodes are seen underfoot.
static void shut_slack_side(ProwlSearchState *state, const ProwlRoot *root, int32_t first, int turn) {
    const ProwlViewpoint *eye = &root->eye;
    ProwlCones *cones = &state->first_cones;
    for (int32_t i = first;;) {
        ProwlCone *cone = &cones->items[i];
        ProwlEdge next = prowl_next_edge(cone->edge);
        ProwlEdge beyond = prowl_twin(eye->mesh, turn > 0 ? next : prowl_next_edge(next));
        ProwlVector far_end = prowl_edge_start(eye->mesh, turn > 0 ? next : cone->edge);
        double side = i == first ? 1 : turn * prowl_orient(eye->at, eye->aims[0], far_end);
        if (side < 0) *(turn > 0 ? &cone->right : &cone->left) = PROWL_AIMED_RAY + PROWL_RAY_REVERSED;
        if (side > 0 || (side == 0 && beyond != PROWL_NONE && !prowl_has_targets(state, prowl_edge_triangle(next))))
            cone->right = SHUT;
        if (side <= 0 || rate_behind(&state->model, beyond) != root->rate) return;
        i = (i + turn + cones->count) % cones->count;
        PROWL_ASSERT(prowl_edge_triangle(cones->items[i].edge) == prowl_edge_triangle(beyond));
    }
}

// Whether a node is a point of a border that ends at the eye. Rounding may have put it on either side of that border.
static bool is_point_beside(const ProwlSearchState *state, const ProwlViewpoint *eye, int32_t node) {
    int32_t point = node - prowl_first_border_point(state->model.graph);
    if (point < 0) return false;
    ProwlEdge edge = state->borders.points.items[point].edge;
    return prowl_same_place(prowl_edge_start(eye->mesh, edge), eye->at) ||
           prowl_same_place(prowl_edge_end(eye->mesh, edge), eye->at);
}

// Over the ground by which it came, a way leaves a vertex only tautly. One that came along a border came on its cheaper
// side.
static void shut_slack_cones(ProwlSearchState *state, ProwlRoot *root) {
    ProwlViewpoint *eye = &root->eye;
    int32_t parent = state->pool.nodes.items[root->node].parent;
    eye->aims[0] = prowl_state_place(state, parent);
    if (prowl_same_place(eye->aims[0], eye->at) || is_point_beside(state, eye, parent)) return;
    for (int32_t i = 0; i < state->first_cones.count; i++) {
        ProwlEdge edge = state->first_cones.items[i].edge;
        if (rate_behind(&state->model, edge) != root->rate) continue;
        double right = prowl_orient(eye->at, prowl_edge_start(eye->mesh, edge), eye->aims[0]);
        double left = prowl_orient(eye->at, prowl_edge_end(eye->mesh, edge), eye->aims[0]);
        if (right < 0 || left > 0) continue;
        ProwlEdge along = prowl_twin(eye->mesh, right == 0 ? prowl_previous_edge(edge) : prowl_next_edge(edge));
        if ((right == 0 || left == 0) && rate_behind(&state->model, along) < root->rate) return;
        shut_slack_side(state, root, i, 1);
        shut_slack_side(state, root, i, -1);
        return;
    }
}

static void leave_over(ProwlSearchState *state, ProwlRoot *root, ProwlIncidence around, double rate, double key) {
    set_rate(root, rate);
    state->steps += STEPS_A_ROOT;
    state->borders.seen.count = 0;
    prowl_see_borders_underfoot(&state->borders, &state->model, &state->pool, around, rate);
    arrive_at_borders(state, root);
    ProwlCones *cones = &state->first_cones;
    state->pool.failed |= !prowl_cones_all_round(&root->eye, around, cones);
    if (!state->pool.failed && root->node >= 0 && around.vertex != PROWL_NONE &&
        prowl_node_vertex(state->model.graph, root->node) == around.vertex &&
        root->eye.corners->kinds.items[around.vertex] != PROWL_ROUND_CORNER) {
        shut_slack_cones(state, root);
    }
    int32_t kept = 0;
    for (int32_t i = 0; i < cones->count; i++) {
        if (cones->items[i].right != SHUT && rate_behind(&state->model, cones->items[i].edge) == rate)
            cones->items[kept++] = cones->items[i];
    }
    cones->count = kept;
    prowl_spread_cones(state, root, key);
}

// The least cost of the ground at a place that is above `floor`.
static double next_rate(const ProwlCostModel *model, ProwlIncidence around, double floor) {
    double least = INFINITY;
    for (; around.edge != PROWL_NONE; prowl_incidence_advance(&around, model->graph->mesh)) {
        double rate = prowl_ground_rate(model, prowl_edge_triangle(around.edge));
        if (rate > floor) least = prowl_min(least, rate);
    }
    return least;
}

static void cross_border(ProwlSearchState *state, ProwlRoot *root, ProwlIncidence around, double key) {
    const ProwlMesh *mesh = root->eye.mesh;
    ProwlEdge own = state->borders.points.items[root->node - prowl_first_border_point(state->model.graph)].edge;
    ProwlEdge edge = state->pool.nodes.items[root->node].detail ? prowl_twin(mesh, own) : own;
    set_rate(root, prowl_ground_rate(&state->model, prowl_edge_triangle(edge)));
    // Rounding may leave the point off its border, and then no cone is sure to hold the other points there.
    prowl_meet_border(state, root, (ProwlCone){edge, PROWL_WHOLE_EDGE, 0});
    if (edge == own || prowl_triangle_holds(mesh, prowl_edge_triangle(edge), root->eye.at)) {
        leave_over(state, root, around, root->rate, key);
        return;
    }
    // Rounding has left the point just short of the border, so one cone holds all that lies beyond.
    state->first_cones.count = 0;
    state->pool.failed |= !prowl_array_push(&state->first_cones, prowl_cone_through(&root->eye, own));
    prowl_spread_cones(state, root, key);
}

bool prowl_leave_weighted(ProwlSearchState *state, ProwlRoot *root, int32_t triangle, double key) {
    const ProwlGraph *graph = state->model.graph;
    ProwlIncidence around = prowl_incidence(graph->mesh, (ProwlPlace){prowl_lift(root->eye.at, 0), triangle});
    if (root->node >= prowl_first_border_point(graph)) {
        cross_border(state, root, around, key);
        return true;
    }
    set_rate(root, next_rate(&state->model, around, 0));
    int32_t vertex = prowl_node_vertex(graph, root->node);
    bool is_sharp = vertex >= 0 && graph->corners.kinds.items[vertex] == PROWL_SHARP_CORNER &&
                    state->pool.nodes.items[root->node].detail != PROWL_ANY_WEDGE;
    if (is_sharp && isinf(next_rate(&state->model, around, root->rate))) return false;
    for (double rate = root->rate; !isinf(rate); rate = next_rate(&state->model, around, rate))
        leave_over(state, root, around, rate, key);
    return true;
}

// Floods triangles from the goal, by how near their edges come, until `next` has a site or costs less than `rate`. So
// no walk to the goal from such a triangle is shorter than what this gives. It uses the costs in their records.
static double flood(ProwlSearchState *state, ProwlHeapEntry *next, double rate) {
    const ProwlGraph *graph = state->model.graph;
    ProwlNodePool *pool = &state->pool;
    for (int count = 0; count < MOST_FLOODED && prowl_ground_rate(&state->model, next->item) >= rate &&
                        prowl_first_site(&graph->sites, next->item) == PROWL_NONE;
         count++) {
        for (ProwlEdge edge = prowl_edge(next->item, 0); edge < prowl_edge(next->item, 3); edge++) {
            ProwlEdge twin = prowl_twin(graph->mesh, edge);
            if (twin == PROWL_NONE) continue;
            double gap = prowl_max(next->key, prowl_gap_to_edge(graph->mesh, edge, state->model.goal));
            if (prowl_node_pool_improve(pool, prowl_graph_nodes(graph) + prowl_edge_triangle(twin), gap, PROWL_NONE))
                prowl_node_pool_open(pool, prowl_edge_triangle(twin), gap);
        }
        if (!prowl_node_pool_has_open(pool, INFINITY)) break;
        *next = prowl_heap_pop(&pool->open);
    }
    return prowl_max(next->key - graph->mesh->tolerance, 0);
}

void prowl_tighten_estimates(ProwlSearchState *state, const ProwlKindPatches *patches, const ProwlBounds *areas) {
    ProwlCostModel *model = &state->model;
    ProwlHeapEntry next = {0, state->goal.triangle};
    state->goal_rate = prowl_ground_rate(model, next.item);
    state->surcharge = prowl_max(state->goal_rate - 1, 0);
    state->approach = state->surcharge > 0 ? flood(state, &next, state->goal_rate) : 0;
    if (model->least_rate < 1 && !prowl_has_shortcuts(model)) {
        model->patches = &state->patches;
        prowl_patches_aim(&state->patches, patches, areas, model->rates, model->goal, flood(state, &next, 1));
    }
    state->pool.open.count = 0;
}
