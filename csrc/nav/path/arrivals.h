// What the parts of the corner engine share: how a way arrives at a node, and how that is queued.
#ifndef PROWL_NAV_PATH_ARRIVALS_H
#define PROWL_NAV_PATH_ARRIVALS_H

#include "nav/path/engine.h"

// corner_engine.c
// Offers the straight way from a root to a site or a border's node, which lies in `triangle`.
void prowl_arrive(ProwlSearchState *state, const ProwlRoot *root, int32_t node, int32_t triangle, int32_t detail);
// Offers the straight way from a root to the goal.
void prowl_arrive_at_goal(ProwlSearchState *state, const ProwlRoot *root);

// spreading.c. `key` is an estimate that holds for all that follows, here and below.
// Spreads `first_cones` from a root.
void prowl_spread_cones(ProwlSearchState *state, const ProwlRoot *root, double key);
// Takes a cone on while its estimate stays within the band, and queues what is left of it.
void prowl_follow_cone(ProwlSearchState *state, ProwlRootedCone rooted, double key);
// Whether all that a cone holds of its edge is reached more cheaply by way of one of the edge's ends. Looking pays only
// among borders, whose nodes lie close together and send out cones that mostly overlap.
bool prowl_cone_is_overtaken(ProwlSearchState *state, const ProwlRoot *root, ProwlCone cone);
void prowl_see_vertex(ProwlSearchState *state, const ProwlRoot *root, int32_t vertex);

// crossings.c: all that the engine knows of ground of several costs.
// Arrives at the nodes of the border at which a cone has stopped.
void prowl_meet_border(ProwlSearchState *state, const ProwlRoot *root, ProwlCone cone);
// Goes on in all directions from a root. False, having only set its rate, for a sharp corner that lies on no border.
bool prowl_leave_weighted(ProwlSearchState *state, ProwlRoot *root, int32_t triangle, double key);

static inline void prowl_enqueue(ProwlSearchState *state, double key, int32_t item) {
    if (key <= state->level) {
        state->pool.failed |= !prowl_array_push(&state->due, (ProwlHeapEntry){key, item});
    } else if (key <= prowl_state_ceiling(state)) {
        prowl_node_pool_open(&state->pool, item, key);
    }
}

// Whether a triangle holds the goal or a site.
static inline bool prowl_has_targets(const ProwlSearchState *state, int32_t triangle) {
    return (triangle == state->goal_triangles[0]) | (triangle == state->goal_triangles[1]) |
           (prowl_first_site(&state->model.graph->sites, triangle) != PROWL_NONE);
}

// Whether a way that costs so much loses to a rival by more than rounding could account for.
static inline bool prowl_is_beaten(const ProwlRoot *root, double cost, double rival) {
    return cost * (1 - 0x1p-40) - root->eye.mesh->tolerance > rival;
}

static inline bool prowl_goes_on_tautly(const ProwlRoot *root, ProwlVector to) {
    return root->slack_wedge == PROWL_NONE || prowl_is_taut(root->eye.aims[0], root->eye.at, root->slack_wedge, to);
}

// Gives whether this arrival is now the node's best.
static inline bool prowl_improve(ProwlSearchState *state, ProwlSearchNode *node, const ProwlRoot *root, double cost,
                                 int32_t detail) {
    if (cost * PROWL_TIE_SHARE > node->cost) return false;
    if (cost < node->cost * PROWL_TIE_SHARE || root->node != node->parent)
        node->is_tied = cost >= node->cost * PROWL_TIE_SHARE;
    if (cost > node->cost || (cost == node->cost && !prowl_wins_tie(state, root->node, node->parent, cost)))
        return false;
    node->cost = cost;
    node->parent = root->node;
    node->needs_cheap = root->needs_cheap;
    node->detail = detail;
    node->closed = false;
    return true;
}

// No way from a root by way of a place that lies `straight` from the goal costs less from there, but for the surcharge.
// The place is a vertex, or else lies in `triangle`.
static inline double prowl_estimate(const ProwlSearchState *state, const ProwlRoot *root, int32_t vertex,
                                    int32_t triangle, ProwlVector place, double straight) {
    const ProwlCostModel *model = &state->model;
    double length = prowl_length_left(model, place, straight), gap = 0;
    if (PROWL_WITH_NAV && state->bound.landmarks)
        length = prowl_max(length, prowl_landmark_length(&state->bound, vertex, triangle, place, &gap));
    return model->least_rate == 1 ? length : prowl_least_weighted_cost(model, place, length, gap, root->needs_cheap);
}

// What a goal in dear ground adds to the estimate from a place that far from it.
static inline double prowl_surcharge(const ProwlSearchState *state, double straight) {
    return state->surcharge * prowl_min(straight, state->approach);
}

#endif
