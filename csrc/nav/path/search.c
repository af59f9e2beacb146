// For each pair of ends the cheap answers come first: the straight way, then the hub labels. An engine runs only where
// those leave doubt.
#include "nav/path/search.h"

// The weighted engine has this many points along a border that is as long as the route.
enum { POINTS_A_ROUTE = 32 };
// The real work between two looks at whether an exact search must pause.
enum { PACE = 16 };
// Looking from both ends takes about this much work, and a whole search with landmarks this much.
enum { LOOKING_WORK = 40, GUIDED_WORK = 144 };
// Refraction seldom gains more than this on a route that the weighted engine has beaten.
static const double CLOSE = 1.02;
// Before it begins, a search by cones is taken to need this many steps for each triangle on the straight way.
enum { STEPS_A_TRIANGLE = 16 };

void prowl_place_end(const ProwlZone *zone, const ProwlPlanner *planner, ProwlPoint point, double snap, ProwlEnd *end) {
    if (snap < 0) snap = prowl_zone_default_snap(zone);
    end->count = prowl_zone_locate(zone, planner->view, point, snap, end->places);
}

static const ProwlMesh *mesh_of(const ProwlSearch *search) { return search->model.graph->mesh; }

static ProwlStatus place_ends(ProwlSearch *search, const ProwlZone *zone, ProwlPoint from, ProwlPoint to) {
    const ProwlMesh *mesh = mesh_of(search);
    ProwlEnd *goals = &search->goals;
    prowl_place_end(zone, search->planner, from, search->options.snap, &search->starts);
    if (search->starts.count == 0) return PROWL_START_OFF_MESH;
    prowl_place_end(zone, search->planner, to, search->options.snap, goals);
    if (goals->count == 0 && !search->options.partial) return PROWL_GOAL_OFF_MESH;
    if (!prowl_reach_from(&search->reach, search->planner, &search->model, &search->starts)) {
        return PROWL_OUT_OF_MEMORY;
    }

    int reachable = 0;
    for (int i = 0; i < goals->count; i++) {
        if (prowl_reach_holds(&search->reach, &mesh->triangles.items[goals->places[i].triangle])) {
            goals->places[reachable++] = goals->places[i];
        }
    }
    search->is_partial = reachable == 0 && search->options.partial &&
                         prowl_mesh_nearest(mesh, to, INFINITY, prowl_reach_holds, &search->reach, goals->places);
    goals->count = search->is_partial ? 1 : reachable;
    return goals->count > 0 ? PROWL_OK : PROWL_UNREACHABLE;
}

ProwlStatus prowl_search_begin(ProwlSearch *search, const ProwlZone *zone, ProwlPlanner *planner, ProwlPoint from,
                               ProwlPoint to, const ProwlPathOptions *options) {
    search->options = *options;
    search->planner = planner;
    search->model = prowl_cost_model(&planner->graph);
    prowl_cost_model_weigh(&search->model, zone, options->costs, planner->shared->areas, search->state.rates);
    search->pair = 0;
    search->charged = 0;
    search->stage = PROWL_NOT_BEGUN;
    search->best.cost = INFINITY;
    search->is_partial = search->hurries = false;
    search->status = place_ends(search, zone, from, to);
    search->has_ended = search->status != PROWL_OK;
    prowl_begin_charges(search, zone);
    return search->status;
}

static void charge(ProwlSearch *search, double share, double cost) {
    bool is_limited = search->credit <= PROWL_UNLIMITED / 2, is_counted = search->options.most_work > 0;
    int64_t work = is_limited || is_counted ? (int64_t)(share * prowl_stage_charge(search, cost)) : 0;
    search->credit -= is_limited ? work : 0;
    search->charged += is_counted ? work : 0;
}

static void run_out_of_memory(ProwlSearch *search) {
    search->status = PROWL_OUT_OF_MEMORY;
    search->has_ended = true;
}

static bool ends_share_a_component(const ProwlSearch *search) {
    const ProwlTriangle *triangles = mesh_of(search)->triangles.items;
    return triangles[search->state.start.triangle].component == triangles[search->state.goal.triangle].component;
}

static bool try_straight_way(ProwlSearch *search) {
    const ProwlSearchState *state = &search->state;
    if (!prowl_mesh_reaches(mesh_of(search), state->start, state->goal, NULL, NULL)) return false;
    if (!prowl_array_resize(&search->found.stops, 2)) {
        run_out_of_memory(search);
        return true;
    }
    search->found.stops.items[0] = prowl_stop_at(state->start);
    search->found.stops.items[1] = prowl_stop_at(state->goal);
    prowl_route_measure(&search->found);
    return true;
}

// A frozen search has left the view, which alone knows where its triangles came from.
static const ProwlLandmarks *usable_landmarks(const ProwlSearch *search) {
    if (!PROWL_WITH_NAV) return NULL;
    const ProwlPlanner *planner = search->planner;
    return search->model.graph == &planner->graph ? prowl_index_landmarks(planner->shared->bare.index) : NULL;
}

// Cached tangents and landmarks both need all that the goal sees. On open ground, or for a short way, finding that
// takes longer than the whole search does by cones. `steps` are those that the search has taken, or is likely to.
static void consider_looking(ProwlSearch *search, double steps) {
    ProwlSearchState *state = &search->state;
    ProwlTangents *tangents = &search->planner->tangents;
    int32_t usual = __atomic_load_n(&tangents->usual_cones, __ATOMIC_RELAXED);
    if (state->tangents || search->model.graph != tangents->graph || steps < usual) return;
    // A weighted search would find most ports, and on open ground each sees too much.
    int32_t most = search->stage == PROWL_WEIGHING ? PROWL_OPEN_CONES / 2 : INT32_MAX / 2;
    if (usual > most || !prowl_use_tangents(state, tangents)) return;
    ProwlExpansion *seen = &state->reader.expansion;
    __atomic_store_n(&tangents->usual_cones, usual + (seen->cones.count - usual) / 8, __ATOMIC_RELAXED);
    const ProwlLandmarks *landmarks = usable_landmarks(search);
    if (!landmarks && seen->cones.count > 2 * most) state->tangents = NULL;
    if (!landmarks) return;
    ProwlCostModel model = state->model;
    // Finding where cheap ground lies among the landmarks does not pay if it lies all about.
    if (prowl_distance(model.cheap_ground.min, model.cheap_ground.max) > prowl_straight_length(search))
        model.least_rate = 1;
    prowl_landmark_bound_begin(&state->bound, landmarks, search->planner->view, &model, state->goal, seen);
}

static const ProwlEngine *engine_of(const ProwlSearch *search) {
    return search->stage == PROWL_FUNNELLING ? &PROWL_TRIANGLE_ENGINE : &PROWL_CORNER_ENGINE;
}

static void start_engine(ProwlSearch *search, ProwlSearchStage stage, double ceiling, bool needs_cheap) {
    ProwlSearchState *state = &search->state;
    search->stage = stage;
    if (!prowl_state_reset(state, engine_of(search), ceiling)) {
        run_out_of_memory(search);
        return;
    }
    state->needs_cheap = needs_cheap;
    if (PROWL_WITH_NAV && prowl_has_shortcuts(&state->model))
        state->pool.failed |= !prowl_list_shortcuts(&state->model, prowl_ground(state->start.point), &state->shortcuts);
    engine_of(search)->mark_goal(state);
    if (PROWL_WITH_NAV && stage == PROWL_DETOURING) prowl_mark_tail(state);
    if (PROWL_WITH_NAV && stage == PROWL_WEIGHING && search->model.graph == &search->planner->graph)
        prowl_tighten_estimates(state, &search->planner->shared->patches, search->planner->shared->areas);
    search->first_step = state->steps;
    if (stage != PROWL_FUNNELLING)
        consider_looking(search, STEPS_A_TRIANGLE * prowl_straight_length(search) * sqrt(search->density));
    engine_of(search)->seed(state, state->start, PROWL_NONE);
}

static void end_pair(ProwlSearch *search) {
    if (search->found.cost < search->best.cost) prowl_route_swap(&search->best, &search->found);
    search->stage = PROWL_NOT_BEGUN;
    search->has_ended = ++search->pair == search->starts.count * search->goals.count;
    if (search->has_ended && isinf(search->best.cost)) search->status = PROWL_UNREACHABLE;
}

static bool can_afford_weighing(ProwlSearch *search) {
    if (search->options.most_work <= 0) return true;
    search->stage = PROWL_WEIGHING;
    search->openness = 1;
    return prowl_stage_charge(search, search->found.cost) <= search->options.most_work;
}

// `found` is now the best way if all ground cost 1. It stands unless the ground's real costs leave room for a better.
static void weigh_ground(ProwlSearch *search) {
    ProwlSearchState *state = &search->state;
    ProwlCostModel *model = &state->model;
    *model = search->model;
    if (model->is_weighted) prowl_cost_model_aim(model, prowl_ground(state->goal.point));
    ProwlVector start = prowl_ground(state->start.point);
    double length = search->found.cost;
    bool weighs = model->is_weighted && !isinf(length);
    if (weighs && !prowl_route_price(model, &search->found, &state->bent)) {
        run_out_of_memory(search);
    } else if (!weighs ||
               search->found.cost <= prowl_least_weighted_cost(model, start, length, 0, false) * (1 + 1e-9) ||
               !can_afford_weighing(search)) {
        end_pair(search);
    } else {
        search->needs_bending = fabs(search->found.cost - length) > 0x1p-40 * length;
        double ceiling = search->found.cost * (search->needs_bending ? PROWL_WEIGHTED_SLACK : 1 - PROWL_LEAST_GAIN);
        state->borders.origin = start;
        state->borders.has_dear_goal = prowl_ground_rate(model, state->goal.triangle) > 1;
        state->borders.spacing = prowl_max(length / POINTS_A_ROUTE, mesh_of(search)->tolerance);
        state->borders.reach = prowl_has_shortcuts(model) ? INFINITY : ceiling / model->least_rate;
        start_engine(search, PROWL_WEIGHING, ceiling,
                     !search->needs_bending && model->least_rate < 1 && !prowl_has_shortcuts(model));
    }
}

static void begin_bending(ProwlSearch *search) {
    search->stage = PROWL_BENDING;
    if (!prowl_route_price(&search->state.model, &search->rival, &search->state.bent)) run_out_of_memory(search);
}

// `rival` has been bent, or is infinitely dear. The engine overestimates, so the shortest route is bent too if it is
// close.
static void take_cheapest(ProwlSearch *search) {
    bool goes_on = search->needs_bending && search->found.cost < search->rival.cost * CLOSE;
    if (goes_on || search->rival.cost < search->found.cost * (1 - PROWL_LEAST_GAIN))
        prowl_route_swap(&search->found, &search->rival);
    search->needs_bending = false;
    (goes_on ? begin_bending : end_pair)(search);
}

// `rival` is the best way if all ground cost 1, unless there is none or `found` beats it.
static void take_shortest(ProwlSearch *search, bool has_rival) {
    PROWL_ASSERT(!has_rival || search->rival.stops.count >= 2);
    if (has_rival && search->rival.cost < search->found.cost) prowl_route_swap(&search->found, &search->rival);
    charge(search, 1, search->found.cost);
    weigh_ground(search);
}

static void begin_pair(ProwlSearch *search) {
    ProwlSearchState *state = &search->state;
    state->start = search->starts.places[search->pair / search->goals.count];
    state->goal = search->goals.places[search->pair % search->goals.count];
    search->found.cost = INFINITY;
    search->openness = 0;
    state->tail.stops.count = 0;
    bool walks = ends_share_a_component(search), is_straight = walks && try_straight_way(search);
    if (search->has_ended) return;
    state->model = search->model;
    state->model.is_weighted = false;
    state->model.weighted_kinds = 0;
    state->model.least_rate = 1;
    prowl_cost_model_aim(&state->model, prowl_ground(state->goal.point));
    double by_link = prowl_least_cost_by_link(&state->model, prowl_ground(state->start.point));
    bool by_funnel = search->options.method == PROWL_METHOD_FUNNEL && !search->model.is_weighted && isinf(by_link);
    if (!walks && isinf(by_link)) {
        end_pair(search);
    } else if (is_straight && search->found.cost <= by_link) {
        charge(search, 0.125, search->found.cost);
        weigh_ground(search);
    } else if (by_funnel) {
        start_engine(search, PROWL_FUNNELLING, PROWL_FUNNEL_SLACK * prowl_straight_length(search), false);
    } else if (PROWL_WITH_NAV && walks && !is_straight && prowl_try_labels(search, by_link)) {
        take_shortest(search, true);
    } else if (state->tail.stops.count > 0) {
        start_engine(search, PROWL_DETOURING, by_link * (1 - 1e-9), false);
    } else {
        start_engine(search, PROWL_SHORTENING, search->found.cost, false);
    }
}

// Tells the planner what an index would have spared. None helps a search that went by cones alone.
static void report_work(const ProwlSearch *search) {
    int64_t work = LOOKING_WORK + (search->state.steps - search->first_step) / PROWL_STEPS_A_UNIT;
    if (!search->state.tangents) return;
    if (search->stage != PROWL_WEIGHING) __atomic_fetch_add(&search->planner->unspared_work, work, __ATOMIC_RELAXED);
    if (work > GUIDED_WORK) __atomic_fetch_add(&search->planner->excess_work, work - GUIDED_WORK, __ATOMIC_RELAXED);
}

static void end_engine(ProwlSearch *search) {
    ProwlSearchState *state = &search->state;
    bool has_route = state->best_node != PROWL_NONE;
    report_work(search);
    if (state->pool.failed) {
        run_out_of_memory(search);
        return;
    }
    if (PROWL_WITH_NAV && search->stage == PROWL_DETOURING && prowl_end_detour(state, &search->rival)) {
        take_shortest(search, true);
    } else if (search->stage == PROWL_DETOURING || (search->stage == PROWL_FUNNELLING && !has_route)) {
        start_engine(search, PROWL_SHORTENING, search->found.cost, false);
    } else if (has_route && !engine_of(search)->trace(state, &search->rival)) {
        run_out_of_memory(search);
    } else if (search->stage == PROWL_SHORTENING) {
        take_shortest(search, has_route);
    } else if (search->stage == PROWL_FUNNELLING) {
        prowl_route_swap(&search->found, &search->rival);
        prowl_route_straighten(&search->found);
        end_pair(search);
    } else {
        PROWL_ASSERT(!has_route ||
                     state->floor <= state->best * (1 + 1e-6) + mesh_of(search)->tolerance); // no overestimate
        charge(search, 1, state->best);
        search->rival.cost = INFINITY;
        (has_route ? begin_bending : take_cheapest)(search);
    }
}

// Goes on until it has done `work`, and the route is known to be so long that its charge exceeds the credit.
static bool advance_exactly(ProwlSearch *search, int64_t *work) {
    ProwlSearchState *state = &search->state;
    if (state->bound.landmarks) { // they may have been dropped during a pause
        const ProwlLandmarks *landmarks = usable_landmarks(search);
        if (!landmarks || landmarks->serial != state->bound.serial) state->bound.landmarks = NULL;
    }
    for (;;) {
        bool pauses = (search->stage == PROWL_WEIGHING || !search->hurries) && search->credit <= PROWL_UNLIMITED / 2;
        int64_t pace = pauses || !state->tangents ? PACE : PROWL_UNLIMITED, left = pace;
        bool has_ended = PROWL_CORNER_ENGINE.advance(state, &left);
        *work -= pace - left;
        if (has_ended) return true;
        consider_looking(search, (double)(state->steps - search->first_step));
        if (!pauses || *work > 0) continue;
        double least = prowl_min(state->least, state->best);
        if (prowl_stage_charge(search, least * (1 - 2 * PROWL_LEAST_GAIN)) >= (double)search->credit + 1) return false;
    }
}

bool prowl_search_step(ProwlSearch *search, int64_t *budget) {
    ProwlSearchState *state = &search->state;
    int64_t work = *budget < PROWL_UNLIMITED ? *budget : PROWL_UNLIMITED;
    search->credit += work;
    *budget = 0;
    while (!search->has_ended && (search->credit >= 0 || work > 0)) {
        if (search->stage == PROWL_NOT_BEGUN) {
            begin_pair(search);
        } else if (search->stage == PROWL_BENDING) {
            if (!prowl_refract(&state->model, &search->rival, &state->bent, &search->credit)) break;
            (state->bent.failed ? run_out_of_memory : take_cheapest)(search);
        } else if (search->stage == PROWL_FUNNELLING ? PROWL_TRIANGLE_ENGINE.advance(state, &search->credit)
                                                     : advance_exactly(search, &work)) {
            end_engine(search);
        } else {
            break;
        }
    }
    if (!search->has_ended || search->credit < 0) return false;
    *budget = search->credit;
    search->credit = 0;
    return true;
}

ProwlStatus prowl_search_finish(const ProwlSearch *search, ProwlPath *path) {
    if (search->status != PROWL_OK) return search->status;
    if (!prowl_route_lay(&search->best, mesh_of(search), search->options.turns_only, path)) {
        prowl_path_clear(path);
        return PROWL_OUT_OF_MEMORY;
    }
    path->is_partial = search->is_partial;
    return PROWL_OK;
}

size_t prowl_search_bytes(const ProwlSearch *search) {
    return prowl_array_bytes(&search->best.stops) + prowl_array_bytes(&search->found.stops) +
           prowl_array_bytes(&search->rival.stops) + prowl_state_bytes(&search->state) +
           prowl_join_bytes(&search->join) + prowl_array_bytes(&search->reach.components) +
           prowl_array_bytes(&search->reach.taken);
}

void prowl_search_free(ProwlSearch *search) {
    prowl_array_free(&search->best.stops);
    prowl_array_free(&search->found.stops);
    prowl_array_free(&search->rival.stops);
    prowl_state_free(&search->state);
    prowl_join_free(&search->join);
    prowl_array_free(&search->reach.components);
    prowl_array_free(&search->reach.taken);
}
