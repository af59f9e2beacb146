#include "nav/path/borders.h"

#include "nav/mesh/query.h"
#include "nav/path/incidence.h"

enum { MOST_POINTS = 32, FINEST_SHARE = 4 };

static bool starts_lower(const ProwlMesh *mesh, ProwlEdge edge) {
    return prowl_precedes(prowl_edge_start(mesh, edge), prowl_edge_end(mesh, edge));
}

static bool add_points(ProwlBorders *borders, const ProwlCostModel *model, ProwlEdge edge) {
    const ProwlMesh *mesh = model->graph->mesh;
    ProwlVector start = prowl_edge_start(mesh, edge), end = prowl_edge_end(mesh, edge);
    bool is_wide = end.x - start.x >= fabs(end.y - start.y);
    double sign = is_wide || end.y > start.y ? 1 : -1;
    double from = sign * (is_wide ? start.x - borders->origin.x : start.y - borders->origin.y);
    double to = sign * (is_wide ? end.x - borders->origin.x : end.y - borders->origin.y);
    double low = prowl_max(from + mesh->tolerance, -borders->reach);
    double high = prowl_min(to - mesh->tolerance, borders->reach), spacing = borders->spacing;
    if (low >= high) return true;
    if (borders->has_dear_goal) {
        double gap = prowl_gap_to_edge(mesh, edge, model->goal);
        while (2 * spacing > gap && spacing * FINEST_SHARE > borders->spacing) spacing /= 2;
    }
    while (high - low < borders->fewest * spacing) spacing /= 2;
    while (high - low > MOST_POINTS * spacing) spacing *= 2;
    double first = ceil(low / spacing);
    for (int i = 0; i <= MOST_POINTS && (first + i) * spacing <= high; i++) {
        ProwlVector at = prowl_between(start, end, ((first + i) * spacing - from) / (to - from));
        ProwlBorderPoint point = {prowl_ground(prowl_mesh_place_in(mesh, prowl_edge_triangle(edge), at).point), edge};
        if (!prowl_array_push(&borders->points, point)) return false;
    }
    return true;
}

// A triangle's record is marked once it has its points, which run from its `detail` up to its `parent`.
static bool see_border(ProwlBorders *borders, const ProwlCostModel *model, ProwlNodePool *pool, ProwlCone cone) {
    const ProwlGraph *graph = model->graph;
    ProwlEdge edge = cone.edge;
    if (!starts_lower(graph->mesh, edge)) edge = prowl_twin(graph->mesh, edge);
    int32_t triangle = prowl_edge_triangle(edge);
    ProwlSearchNode *record = prowl_node_pool_node(pool, prowl_graph_nodes(graph) + triangle);
    if (!record->is_marked) {
        record->is_marked = true;
        record->detail = borders->points.count;
        for (ProwlEdge own = prowl_edge(triangle, 0); own < prowl_edge(triangle, 3); own++) {
            bool has_points = prowl_is_border(model, own) && starts_lower(graph->mesh, own);
            if (has_points && !add_points(borders, model, own)) return false;
        }
        record->parent = borders->points.count;
    }
    int32_t first = record->detail, last = record->parent;
    while (first < last && borders->points.items[first].edge != edge) first++;
    while (first < last && borders->points.items[last - 1].edge != edge) last--;
    ProwlSeenBorder seen = {edge, prowl_first_border_point(graph) + first, last - first, cone};
    return prowl_node_pool_provide(pool, (int64_t)prowl_first_border_point(graph) + borders->points.count) &&
           prowl_array_push(&borders->seen, seen);
}

void prowl_see_border(ProwlBorders *borders, const ProwlCostModel *model, ProwlNodePool *pool, ProwlCone cone) {
    if (!pool->failed) pool->failed = !see_border(borders, model, pool, cone);
}

void prowl_see_borders_underfoot(ProwlBorders *borders, const ProwlCostModel *model, ProwlNodePool *pool,
                                 ProwlIncidence around, double rate) {
    for (; around.edge != PROWL_NONE; prowl_incidence_advance(&around, model->graph->mesh)) {
        ProwlEdge edges[2] = {around.edge, prowl_previous_edge(around.edge)};
        if (prowl_ground_rate(model, prowl_edge_triangle(around.edge)) != rate) continue;
        for (int i = 0; i < (around.vertex != PROWL_NONE ? 2 : around.on_edge); i++) {
            if (prowl_is_border(model, edges[i]))
                prowl_see_border(borders, model, pool, (ProwlCone){edges[i], PROWL_WHOLE_EDGE, 0});
        }
    }
}
