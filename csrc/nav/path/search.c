// For each pair of ends the cheap answers come first: the straight way, then the index. An engine runs only where those
// leave doubt, and has their cost to beat.
#include "nav/path/search.h"

#include "nav/path/refraction.h"

// The sample engine overestimates, so it may look this much past the cost to beat.
static const double SAMPLE_SLACK = 1.25;

ProwlEnd prowl_place_end(ProwlZone *zone, const ProwlPlanner *planner, ProwlPoint point, double snap) {
    ProwlEnd end;
    end.count =
        prowl_zone_locate(zone, planner->view, point, snap < 0 ? prowl_zone_default_snap(zone) : snap, end.places);
    return end;
}

static const ProwlMesh *mesh_of(const ProwlSearch *search) { return search->scratch.terms.planner->graph.mesh; }

static ProwlStatus place_ends(ProwlSearch *search, ProwlZone *zone, ProwlPoint from, ProwlPoint to) {
    const ProwlTerms *terms = &search->scratch.terms;
    const ProwlMesh *mesh = mesh_of(search);
    ProwlEnd *goals = &search->goals;
    search->starts = prowl_place_end(zone, terms->planner, from, search->options.snap);
    if (search->starts.count == 0) return PROWL_START_OFF_MESH;
    *goals = prowl_place_end(zone, terms->planner, to, search->options.snap);
    if (goals->count == 0 && !search->options.partial) return PROWL_GOAL_OFF_MESH;
    if (!prowl_reach_from(&search->reach, terms, &search->starts)) return PROWL_OUT_OF_MEMORY;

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

ProwlStatus prowl_search_begin(ProwlSearch *search, ProwlZone *zone, ProwlPlanner *planner, ProwlPoint from,
                               ProwlPoint to, const ProwlPathOptions *options) {
    search->options = *options;
    search->scratch.terms = prowl_terms(zone, planner, options->costs);
    search->pair = 0;
    search->engine = NULL;
    search->best.cost = INFINITY;
    search->status = place_ends(search, zone, from, to);
    search->has_ended = search->status != PROWL_OK;
    return search->status;
}

static void run_out_of_memory(ProwlSearch *search) {
    search->status = PROWL_OUT_OF_MEMORY;
    search->has_ended = true;
}

static bool ends_share_a_piece(const ProwlSearch *search) {
    const ProwlTriangle *triangles = mesh_of(search)->triangles.items;
    return triangles[search->scratch.start.triangle].piece == triangles[search->scratch.goal.triangle].piece;
}

static bool try_straight_way(ProwlSearch *search) {
    const ProwlScratch *scratch = &search->scratch;
    if (!prowl_mesh_reaches(mesh_of(search), scratch->start, scratch->goal, NULL, NULL)) return false;
    if (!prowl_array_resize(&search->found.stops, 2)) {
        run_out_of_memory(search);
        return true;
    }
    search->found.stops.items[0] = prowl_stop_at(scratch->start);
    search->found.stops.items[1] = prowl_stop_at(scratch->goal);
    prowl_route_measure(&search->found);
    return true;
}

// Moves a place to the same spot of another mesh, where that is beyond doubt.
static bool carry_over(const ProwlMesh *mesh, ProwlPlace *place) {
    ProwlPlace places[PROWL_MAX_PLACES];
    if (prowl_mesh_locate(mesh, place->point, 0, places) != 1) return false;
    bool same = prowl_same_place(prowl_ground(places[0].point), prowl_ground(place->point));
    *place = places[0];
    return same;
}

static void try_index(ProwlSearch *search) {
    ProwlScratch *scratch = &search->scratch;
    const ProwlHeldIndex *fitting = prowl_planner_fitting_index(scratch->terms.planner);
    const ProwlIndex *index = fitting ? fitting->index : scratch->terms.planner->bare.index;
    ProwlPlace start = scratch->start;
    ProwlPlace goal = scratch->goal;
    if (!index) return;
    if (!fitting) {
        if (!carry_over(index->mesh, &start) || !carry_over(index->mesh, &goal)) return;
        // The index knows nothing of a straight way, which here is known to be blocked.
        if (prowl_mesh_reaches(index->mesh, start, goal, NULL, NULL)) return;
    }
    ProwlStatus status = prowl_index_route(index, start, goal, &search->join, &scratch->look, &search->rival);
    if (status == PROWL_OUT_OF_MEMORY) run_out_of_memory(search);
    if (status != PROWL_OK) return;
    if (fitting || prowl_route_transfer(&search->rival, mesh_of(search), scratch->start, scratch->goal)) {
        prowl_route_swap(&search->found, &search->rival);
    }
}

static void start_engine(ProwlSearch *search, const ProwlEngine *engine) {
    ProwlScratch *scratch = &search->scratch;
    bool samples = engine == &PROWL_SAMPLE_ENGINE;
    search->engine = engine;
    if (samples) prowl_terms_aim(&scratch->terms, scratch->terms.goal, scratch->terms.least_rate);
    if (!prowl_scratch_reset(scratch, engine, search->found.cost * (samples ? SAMPLE_SLACK : 1))) {
        run_out_of_memory(search);
        return;
    }
    engine->mark_goal(scratch);
    engine->seed(scratch, scratch->start, PROWL_NONE);
}

static void end_pair(ProwlSearch *search) {
    if (search->found.cost < search->best.cost) prowl_route_swap(&search->best, &search->found);
    search->engine = NULL;
    search->has_ended = ++search->pair == search->starts.count * search->goals.count;
    if (search->has_ended && isinf(search->best.cost)) search->status = PROWL_UNREACHABLE;
}

// `found` is now the best way if all ground cost 1. It stands unless the ground's real costs leave room for a better.
static void weigh_ground(ProwlSearch *search) {
    const ProwlTerms *terms = &search->scratch.terms;
    if (terms->is_weighted && !isinf(search->found.cost)) {
        double least = terms->least_rate * search->found.cost;
        prowl_route_price(terms, &search->found);
        if (search->found.cost > least * (1 + 1e-9)) {
            start_engine(search, &PROWL_SAMPLE_ENGINE);
            return;
        }
    }
    end_pair(search);
}

static void begin_pair(ProwlSearch *search) {
    ProwlScratch *scratch = &search->scratch;
    bool by_funnel = search->options.method == PROWL_METHOD_FUNNEL && !scratch->terms.is_weighted;
    scratch->start = search->starts.places[search->pair / search->goals.count];
    scratch->goal = search->goals.places[search->pair % search->goals.count];
    search->found.cost = INFINITY;
    if (ends_share_a_piece(search) && !try_straight_way(search) && !by_funnel) try_index(search);
    if (search->has_ended) return;

    prowl_terms_aim(&scratch->terms, prowl_ground(scratch->goal.point), 1);
    double by_link = prowl_least_cost_by_link(&scratch->terms, prowl_ground(scratch->start.point));
    if (!isinf(search->found.cost) && search->found.cost <= by_link) {
        weigh_ground(search);
    } else if (isinf(by_link) && !ends_share_a_piece(search)) {
        end_pair(search);
    } else {
        start_engine(search, by_funnel && isinf(by_link) ? &PROWL_TRIANGLE_ENGINE : &PROWL_CORNER_ENGINE);
    }
}

static void end_engine(ProwlSearch *search) {
    ProwlScratch *scratch = &search->scratch;
    bool has_route = scratch->best_node != PROWL_NONE;
    if (scratch->frontier.failed || (has_route && !search->engine->trace(scratch, &search->rival))) {
        run_out_of_memory(search);
        return;
    }
    if (has_route && search->rival.cost < search->found.cost) prowl_route_swap(&search->found, &search->rival);
    if (search->engine == &PROWL_CORNER_ENGINE) {
        weigh_ground(search);
    } else {
        end_pair(search);
    }
}

bool prowl_search_step(ProwlSearch *search, int64_t budget) {
    while (!search->has_ended) {
        if (!search->engine) {
            begin_pair(search);
        } else if (search->engine->advance(&search->scratch, &budget)) {
            end_engine(search);
        } else {
            return false;
        }
    }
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
           prowl_array_bytes(&search->rival.stops) + prowl_scratch_bytes(&search->scratch) +
           prowl_join_bytes(&search->join) + prowl_array_bytes(&search->reach.pieces) +
           prowl_array_bytes(&search->reach.taken);
}

void prowl_search_free(ProwlSearch *search) {
    prowl_array_free(&search->best.stops);
    prowl_array_free(&search->found.stops);
    prowl_array_free(&search->rival.stops);
    prowl_scratch_free(&search->scratch);
    prowl_join_free(&search->join);
    prowl_array_free(&search->reach.pieces);
    prowl_array_free(&search->reach.taken);
}
