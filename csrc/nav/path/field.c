// A field is one search outward from its goals, run to the end. A point then takes the best of the nodes that it can
// walk straight to: corners where all ground costs the same, which is exact, and else the samples round its triangle.
#include "nav/path/refraction.h"
#include "nav/path/searcher.h"

enum { LOOK_AHEAD = 8 }; // samples along the way at which a point tries to head straight

struct ProwlField {
    ProwlViewPin pin;
    PROWL_ARRAY(ProwlPoint) goals;
    ProwlSites sites; // the ends of the links, as the graph has them, and then the places of the goals
    ProwlSearchState state;
    bool is_current;
};

static int32_t link_sites(const ProwlField *field) { return field->state.model.graph->sites.places.count; }

static bool place_sites(ProwlField *field, ProwlPlanner *planner) {
    if (!prowl_array_copy(&field->sites.places, &planner->graph.sites.places)) return false;
    for (int32_t goal = 0; goal < field->goals.count; goal++) {
        ProwlEnd end = prowl_place_end(field->pin.zone, planner, field->goals.items[goal], field->pin.options.snap);
        for (int i = 0; i < end.count; i++) {
            if (!prowl_array_push(&field->sites.places, end.places[i])) return false;
        }
    }
    return prowl_sites_file(&field->sites, planner->graph.mesh);
}

static bool spread(ProwlField *field, ProwlPlanner *planner) {
    ProwlSearchState *state = &field->state;
    state->model = prowl_cost_model(&planner->graph, &field->pin.costs, planner->shared->areas);
    state->model.backward = true;
    state->goal.triangle = PROWL_NONE;
    const ProwlEngine *engine = state->model.is_weighted ? &PROWL_SAMPLE_ENGINE : &PROWL_CORNER_ENGINE;
    if (!place_sites(field, planner) || !prowl_state_reset(state, engine, INFINITY)) return false;
    for (int32_t site = link_sites(field); site < field->sites.places.count; site++) {
        engine->seed(state, field->sites.places.items[site], -1 - site);
    }
    int64_t budget = INT64_MAX;
    engine->advance(state, &budget);
    return !state->pool.failed;
}

static bool bring_up_to_date(ProwlField *field) {
    ProwlPlanner *planner = prowl_options_planner(field->pin.zone, &field->pin.options);
    if (!planner) return false;
    if (prowl_pin_move(&field->pin, planner) || !field->is_current) field->is_current = spread(field, planner);
    return field->is_current;
}

ProwlStatus prowl_field_create(ProwlZone *zone, const ProwlPoint *goals, int32_t count, const ProwlPathOptions *options,
                               ProwlField **field) {
    ProwlField *made = prowl_allocate_zeroed(1, sizeof *made);
    if (!made) return PROWL_OUT_OF_MEMORY;
    prowl_pin_begin(&made->pin, prowl_zone_retain(zone), options);
    ProwlStatus status = PROWL_OUT_OF_MEMORY;
    if (prowl_array_resize(&made->goals, count) &&
        prowl_array_copy_items(made->goals.items, goals, (size_t)count * sizeof *goals) && bring_up_to_date(made)) {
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
    ProwlVector toward;
} Choice;

static ProwlVector target_place(const ProwlField *field, int32_t target) {
    const ProwlCostModel *model = &field->state.model;
    if (target < 0) return prowl_ground(field->sites.places.items[-1 - target].point);
    return model->is_weighted ? prowl_sample_place(&field->state, target) : prowl_node_place(model->graph, target);
}

static double cost_beyond(const ProwlField *field, int32_t target) {
    return target < 0 ? 0 : prowl_node_pool_cost(&field->state.pool, target);
}

static bool starts_link(const ProwlField *field, int32_t target) {
    return target >= 0 && target < link_sites(field) && !isinf(cost_beyond(field, target)) &&
           field->state.pool.nodes.items[target].detail == PROWL_BY_LINK;
}

static void consider(Choice *choice, int32_t target, double rate) {
    ProwlVector place = target_place(choice->field, target);
    double cost = rate * prowl_distance(choice->from, place) + cost_beyond(choice->field, target);
    if (cost < choice->cost) *choice = (Choice){choice->field, choice->from, cost, target, place};
}

static void consider_site(Choice *choice, int32_t site, double rate) {
    int32_t target = site < link_sites(choice->field) ? site : -1 - site;
    if (target < 0 || starts_link(choice->field, target)) consider(choice, target, rate);
}

static bool consider_corners(ProwlField *field, Choice *choice, ProwlPlace place) {
    ProwlExpansion *expansion = &field->state.reader.expansion;
    const ProwlGraph *graph = field->state.model.graph;
    prowl_expansion_use(expansion, graph->mesh, &graph->corners, &field->sites);
    if (!prowl_expand_from_place(expansion, place)) return false;
    for (int32_t i = 0; i < expansion->seen_sites.count; i++) consider_site(choice, expansion->seen_sites.items[i], 1);
    for (int32_t i = 0; i < expansion->seen_corners.count; i++) {
        int32_t vertex = expansion->seen_corners.items[i];
        if (prowl_same_place(expansion->mesh->vertices.items[vertex], choice->from)) continue;
        consider(choice, link_sites(field) + vertex, 1);
    }
    return true;
}

// Heading straight for a later sample smooths the way, and keeps a walker from circling the nearest.
static void look_ahead(Choice *choice, ProwlPlace place) {
    const ProwlField *field = choice->field;
    const ProwlSearchNode *nodes = field->state.pool.nodes.items;
    int32_t node = choice->target;
    for (int tries = 0; tries < LOOK_AHEAD && node >= 0 && !starts_link(field, node);) {
        ProwlStop ahead = {target_place(field, nodes[node].parent), nodes[node].detail};
        if (!prowl_same_place(ahead.at, target_place(field, node))) tries++;
        node = nodes[node].parent;
        ahead = prowl_stop_at(prowl_mesh_place_in(field->state.model.graph->mesh, ahead.triangle, ahead.at));
        double cost = prowl_straight_cost(&field->state.model, prowl_stop_at(place), ahead) + cost_beyond(field, node);
        if (cost <= choice->cost * (1 + 1e-9)) *choice = (Choice){field, choice->from, cost, node, ahead.at};
    }
}

static void consider_samples(const ProwlField *field, Choice *choice, ProwlPlace place) {
    const ProwlGraph *graph = field->state.model.graph;
    double rate = prowl_ground_rate(&field->state.model, place.triangle);
    double earlier = choice->cost;
    for (int32_t i = prowl_first_site(&field->sites, place.triangle); i != PROWL_NONE;
         i = field->sites.filed.items[i].next) {
        consider_site(choice, field->sites.filed.items[i].site, rate);
    }
    for (int side = 0; side < 3; side++) {
        ProwlEdge edge = prowl_edge(place.triangle, side);
        if (prowl_twin(graph->mesh, edge) == PROWL_NONE) continue;
        for (int sample = 0; sample < PROWL_SAMPLES_AN_EDGE; sample++)
            consider(choice, prowl_first_sample(graph, edge) + sample, rate);
    }
    if (choice->cost < earlier) look_ahead(choice, place);
}

ProwlStatus prowl_field_bearing(ProwlField *field, ProwlPoint point, ProwlBearing *bearing) {
    if (!bring_up_to_date(field)) return PROWL_OUT_OF_MEMORY;
    ProwlEnd end = prowl_place_end(field->pin.zone, (const ProwlPlanner *)field->pin.view->planner.data, point,
                                   field->pin.options.snap);
    if (end.count == 0) return PROWL_OFF_MESH;
    Choice choice = {.field = field, .cost = INFINITY};
    for (int i = 0; i < end.count; i++) {
        choice.from = prowl_ground(end.places[i].point);
        if (field->state.model.is_weighted) {
            consider_samples(field, &choice, end.places[i]);
        } else if (!consider_corners(field, &choice, end.places[i])) {
            return PROWL_OUT_OF_MEMORY;
        }
    }
    if (isinf(choice.cost)) return PROWL_UNREACHABLE;

    *bearing = (ProwlBearing){.distance = choice.cost};
    if (starts_link(field, choice.target)) {
        bearing->link = field->state.model.graph->link_ends.items[choice.target].link;
        if (prowl_same_place(choice.toward, choice.from)) choice.toward = target_place(field, choice.target ^ 1);
    }
    bearing->direction = prowl_normalize(prowl_subtract(choice.toward, choice.from));
    return PROWL_OK;
}
