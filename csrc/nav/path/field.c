// A field is one search outward from its goals, run to the end. A point then takes the best of the nodes that it can
// walk straight to: corners where all ground costs the same, which is exact, and else the samples round its triangle.
#include "nav/path/refraction.h"
#include "nav/path/searcher.h"

enum { LOOK_AHEAD = 8 }; // samples along the way at which a point tries to head straight

struct ProwlField {
    ProwlLease lease;
    PROWL_ARRAY(ProwlPoint) goals;
    ProwlPosts posts; // the ends of the links, as the graph has them, and then the places of the goals
    ProwlScratch scratch;
    bool is_current;
};

static int32_t link_posts(const ProwlField *field) { return field->scratch.terms.planner->graph.posts.places.count; }

static bool place_posts(ProwlField *field, ProwlPlanner *planner) {
    if (!prowl_array_copy(&field->posts.places, &planner->graph.posts.places)) return false;
    for (int32_t goal = 0; goal < field->goals.count; goal++) {
        ProwlEnd end = prowl_place_end(field->lease.zone, planner, field->goals.items[goal], field->lease.options.snap);
        for (int i = 0; i < end.count; i++) {
            if (!prowl_array_push(&field->posts.places, end.places[i])) return false;
        }
    }
    return prowl_posts_file(&field->posts, planner->graph.mesh);
}

static bool spread(ProwlField *field, ProwlPlanner *planner) {
    ProwlScratch *scratch = &field->scratch;
    scratch->terms = prowl_terms(field->lease.zone, planner, &field->lease.costs);
    scratch->terms.backward = true;
    scratch->goal.triangle = PROWL_NONE;
    const ProwlEngine *engine = scratch->terms.is_weighted ? &PROWL_SAMPLE_ENGINE : &PROWL_CORNER_ENGINE;
    if (!place_posts(field, planner) || !prowl_scratch_reset(scratch, engine, INFINITY)) return false;
    for (int32_t post = link_posts(field); post < field->posts.places.count; post++) {
        engine->seed(scratch, field->posts.places.items[post], -1 - post);
    }
    int64_t budget = INT64_MAX;
    engine->advance(scratch, &budget);
    return !scratch->frontier.failed;
}

static bool bring_up_to_date(ProwlField *field) {
    bool changed = false;
    ProwlPlanner *planner = prowl_lease_planner(&field->lease, &changed);
    if (!planner) return false;
    if (changed || !field->is_current) field->is_current = spread(field, planner);
    return field->is_current;
}

ProwlStatus prowl_field_create(ProwlZone *zone, const ProwlPoint *goals, int32_t count, const ProwlPathOptions *options,
                               ProwlField **field) {
    ProwlField *made = prowl_allocate_zeroed(1, sizeof *made);
    if (!made) return PROWL_OUT_OF_MEMORY;
    prowl_lease_begin(&made->lease, zone, options);
    ProwlStatus status = PROWL_OUT_OF_MEMORY;
    if (prowl_array_resize(&made->goals, count) &&
        prowl_array_copy_items(made->goals.items, goals, (size_t)count * sizeof *goals) && bring_up_to_date(made)) {
        status = made->posts.places.count > link_posts(made) ? PROWL_OK : PROWL_GOAL_OFF_MESH;
    }
    if (status != PROWL_OK) prowl_field_destroy(made);
    *field = status == PROWL_OK ? made : NULL;
    return status;
}

void prowl_field_destroy(ProwlField *field) {
    prowl_array_free(&field->goals);
    prowl_posts_free(&field->posts);
    prowl_scratch_free(&field->scratch);
    prowl_lease_end(&field->lease);
    prowl_free(field);
}

size_t prowl_field_bytes(const ProwlField *field) {
    return sizeof *field + prowl_array_bytes(&field->goals) + prowl_posts_bytes(&field->posts) +
           prowl_scratch_bytes(&field->scratch);
}

// The best way found so far from a point. A target is a node, or -1 - post for a goal, as parents are.
typedef struct {
    const ProwlField *field;
    ProwlVector from;
    double cost;
    int32_t target;
    ProwlVector toward;
} Choice;

static ProwlVector target_place(const ProwlField *field, int32_t target) {
    const ProwlTerms *terms = &field->scratch.terms;
    if (target < 0) return prowl_ground(field->posts.places.items[-1 - target].point);
    return terms->is_weighted ? prowl_sample_place(&field->scratch, target)
                              : prowl_node_place(&terms->planner->graph, target);
}

static double cost_beyond(const ProwlField *field, int32_t target) {
    return target < 0 ? 0 : prowl_frontier_cost(&field->scratch.frontier, target);
}

static bool starts_link(const ProwlField *field, int32_t target) {
    return target >= 0 && target < link_posts(field) && !isinf(cost_beyond(field, target)) &&
           field->scratch.frontier.nodes.items[target].detail == PROWL_BY_LINK;
}

static void consider(Choice *choice, int32_t target, double rate) {
    ProwlVector place = target_place(choice->field, target);
    double cost = rate * prowl_distance(choice->from, place) + cost_beyond(choice->field, target);
    if (cost < choice->cost) *choice = (Choice){choice->field, choice->from, cost, target, place};
}

static void consider_post(Choice *choice, int32_t post, double rate) {
    int32_t target = post < link_posts(choice->field) ? post : -1 - post;
    if (target < 0 || starts_link(choice->field, target)) consider(choice, target, rate);
}

static bool consider_corners(ProwlField *field, Choice *choice, ProwlPlace place) {
    ProwlLook *look = &field->scratch.look;
    prowl_graph_aim(&field->scratch.terms.planner->graph, look);
    look->posts = &field->posts;
    if (!prowl_look_round(look, place)) return false;
    for (int32_t i = 0; i < look->seen_posts.count; i++) consider_post(choice, look->seen_posts.items[i], 1);
    for (int32_t i = 0; i < look->seen_corners.count; i++) {
        int32_t vertex = look->seen_corners.items[i];
        if (prowl_same_place(look->mesh->vertices.items[vertex], choice->from)) continue;
        consider(choice, link_posts(field) + vertex, 1);
    }
    return true;
}

// Heading straight for a later sample smooths the way, and keeps a walker from circling the nearest.
static void look_ahead(Choice *choice, ProwlPlace place) {
    const ProwlField *field = choice->field;
    const ProwlNode *nodes = field->scratch.frontier.nodes.items;
    int32_t node = choice->target;
    for (int tries = 0; tries < LOOK_AHEAD && node >= 0 && !starts_link(field, node);) {
        ProwlStop ahead = {target_place(field, nodes[node].parent), nodes[node].detail};
        if (!prowl_same_place(ahead.at, target_place(field, node))) tries++;
        node = nodes[node].parent;
        ahead = prowl_stop_at(prowl_mesh_place_in(field->scratch.terms.planner->graph.mesh, ahead.triangle, ahead.at));
        double cost =
            prowl_straight_cost(&field->scratch.terms, prowl_stop_at(place), ahead) + cost_beyond(field, node);
        if (cost <= choice->cost * (1 + 1e-9)) *choice = (Choice){field, choice->from, cost, node, ahead.at};
    }
}

static void consider_samples(const ProwlField *field, Choice *choice, ProwlPlace place) {
    const ProwlGraph *graph = &field->scratch.terms.planner->graph;
    double rate = prowl_ground_rate(&field->scratch.terms, place.triangle);
    double earlier = choice->cost;
    for (int32_t i = prowl_first_post(&field->posts, place.triangle); i != PROWL_NONE;
         i = field->posts.filed.items[i].next) {
        consider_post(choice, field->posts.filed.items[i].post, rate);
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
    ProwlEnd end = prowl_place_end(field->lease.zone, field->scratch.terms.planner, point, field->lease.options.snap);
    if (end.count == 0) return PROWL_OFF_MESH;
    Choice choice = {.field = field, .cost = INFINITY};
    for (int i = 0; i < end.count; i++) {
        choice.from = prowl_ground(end.places[i].point);
        if (field->scratch.terms.is_weighted) {
            consider_samples(field, &choice, end.places[i]);
        } else if (!consider_corners(field, &choice, end.places[i])) {
            return PROWL_OUT_OF_MEMORY;
        }
    }
    if (isinf(choice.cost)) return PROWL_UNREACHABLE;

    *bearing = (ProwlBearing){.distance = choice.cost};
    if (starts_link(field, choice.target)) {
        bearing->link = field->lease.zone->links.items[choice.target / 2].handle;
        if (prowl_same_place(choice.toward, choice.from)) choice.toward = target_place(field, choice.target ^ 1);
    }
    bearing->direction = prowl_normalize(prowl_subtract(choice.toward, choice.from));
    return PROWL_OK;
}
