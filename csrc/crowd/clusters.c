#include "crowd/clusters.h"

#include "base/point.h"

static const double TRIANGLES_A_CELL = 64, CELLS_AHEAD = 3;
// Ways are measured roughly, so landmarks are believed only so far. A search overestimates the way that is left.
static const double BELIEF = 0.8, GREED = 1.3;

static ProwlVector cell_of(const ProwlClusters *graph, ProwlVector position) {
    return (ProwlVector){floor(position.x * graph->cells_per_unit), floor(position.y * graph->cells_per_unit)};
}

// Rounded, so that the order of the sum does not show.
static double choose_cell(const ProwlMesh *mesh) {
    double area = 0, count = 0;
    for (int32_t triangle = 0; triangle < mesh->triangles.count; triangle++) {
        if (!prowl_triangle_is_live(mesh, triangle)) continue;
        area += prowl_triangle_area(mesh, triangle);
        count++;
    }
    int exponent = 0;
    double fraction = frexp(sqrt(TRIANGLES_A_CELL * area / prowl_max(count, 1)), &exponent);
    return ldexp(floor(8 * fraction + 0.7) / 8, exponent);
}

static bool join(ProwlClusters *graph, int32_t from, ProwlClusterEdge edge) {
    edge.next = graph->clusters.items[from].first_edge;
    if (!prowl_array_push(&graph->edges, edge)) return false;
    graph->clusters.items[from].first_edge = graph->edges.count - 1;
    return true;
}

// Floods a new cluster from a triangle, and joins it to the older ones that it touches. `stack` has room for all.
static bool grow(ProwlClusters *graph, const ProwlMesh *mesh, int32_t seed, int32_t *stack) {
    int32_t number = graph->clusters.count, *of_triangle = graph->of_triangle.items, count = 1;
    ProwlVector centre = prowl_triangle_centre(mesh, seed), cell = cell_of(graph, centre);
    if (!prowl_array_push(&graph->clusters, (ProwlCluster){centre, PROWL_NONE, mesh->triangles.items[seed].component}))
        return false;
    of_triangle[stack[0] = seed] = number;
    while (count > 0) {
        int32_t triangle = stack[--count];
        graph->triangles++;
        for (ProwlEdge edge = prowl_edge(triangle, 0); edge < prowl_edge(triangle, 3); edge++) {
            ProwlEdge twin = prowl_twin(mesh, edge);
            int32_t next = prowl_edge_triangle(twin);
            if (twin == PROWL_NONE || of_triangle[next] == number) continue;
            if (of_triangle[next] != PROWL_NONE) {
                ProwlVector start = prowl_edge_start(mesh, edge), end = prowl_edge_end(mesh, edge);
                if (!join(graph, number, (ProwlClusterEdge){start, end, of_triangle[next], 0, edge}) ||
                    !join(graph, of_triangle[next], (ProwlClusterEdge){end, start, number, 0, twin}))
                    return false;
                continue;
            }
            ProwlVector position = prowl_triangle_centre(mesh, next);
            if (!prowl_same_place(cell_of(graph, position), cell)) continue;
            of_triangle[stack[count++] = next] = number;
            if (prowl_precedes(position, centre)) centre = position;
        }
    }
    graph->clusters.items[number].centre = centre;
    return true;
}

static int32_t cluster_at(const ProwlClusters *graph, const ProwlZone *zone, ProwlPoint point, double snap) {
    ProwlPlace places[PROWL_MAX_PLACES];
    return prowl_mesh_locate(&zone->base, point, snap, places) ? graph->of_triangle.items[places[0].triangle]
                                                               : PROWL_NONE;
}

static bool build(ProwlClusters *graph, const ProwlZone *zone) {
    const ProwlMesh *mesh = &zone->base;
    int32_t count = mesh->triangles.count;
    graph->clusters.count = graph->edges.count = graph->triangles = 0;
    graph->cells_per_unit = 1 / choose_cell(mesh);
    int32_t *stack = (int32_t *)prowl_allocate((size_t)count + 1, sizeof *stack);
    bool has_memory = stack && prowl_array_resize(&graph->of_triangle, count);
    for (int32_t i = 0; has_memory && i < count; i++) graph->of_triangle.items[i] = PROWL_NONE;
    for (int32_t i = 0; has_memory && i < count; i++) {
        if (graph->of_triangle.items[i] == PROWL_NONE && prowl_triangle_is_live(mesh, i))
            has_memory = grow(graph, mesh, i, stack);
    }
    prowl_free(stack);
    for (int32_t i = 0; has_memory && i < zone->links.count; i++) {
        const ProwlLink *link = &zone->links.items[i];
        int32_t from = cluster_at(graph, zone, link->from, prowl_zone_default_snap(zone));
        int32_t to = cluster_at(graph, zone, link->to, prowl_zone_default_snap(zone));
        if (!link->enabled || from == PROWL_NONE || to == PROWL_NONE) continue;
        ProwlVector start = prowl_ground(link->from), end = prowl_ground(link->to);
        has_memory = join(graph, from, (ProwlClusterEdge){start, end, to, 0, PROWL_NONE, (float)link->cost}) &&
                     (!link->both_ways ||
                      join(graph, to, (ProwlClusterEdge){end, start, from, 0, PROWL_NONE, (float)link->cost}));
    }
    graph->revision = mesh->revision;
    graph->link_revision = zone->link_revision;
    return has_memory;
}

static double estimate(const ProwlCluster *from, const ProwlCluster *to, ProwlVector aim) {
    double most = prowl_distance(from->at, aim);
    for (int i = 0; i < PROWL_CLUSTER_LANDMARKS; i++)
        most = prowl_max(most, BELIEF * fabsf(from->from_landmark[i] - to->from_landmark[i]));
    return GREED * most;
}

// Gives whether that is the best way into the cluster so far.
static bool improve(const ProwlClusters *graph, ProwlCluster *cluster, int32_t parent, int32_t entry, ProwlVector at,
                    double cost, const ProwlVector *aim) {
    if (cluster->search == graph->searches &&
        (cluster->is_closed ||
         (aim ? cluster->cost + prowl_distance(cluster->at, *aim) <= cost + prowl_distance(at, *aim)
              : cluster->cost <= cost)))
        return false;
    cluster->search = graph->searches;
    cluster->parent = parent;
    cluster->entry = entry;
    cluster->is_closed = false;
    cluster->cost = cost;
    cluster->at = at;
    return true;
}

// Searches for `aim` in the cluster `end`, which becomes the nearest one if there is no way; or, without an aim, for
// all.
static bool search(ProwlClusters *graph, ProwlHeap *heap, int32_t start, ProwlVector from, const ProwlVector *aim,
                   int32_t *end, int64_t *work) {
    ProwlCluster *clusters = graph->clusters.items;
    int32_t goal = *end;
    double least = INFINITY;
    graph->searches++;
    improve(graph, &clusters[start], PROWL_NONE, PROWL_NONE, from, 0, aim);
    heap->count = 0;
    if (!prowl_heap_push(heap, 0, start)) return false;
    while (heap->count > 0 && least >= 0) {
        int32_t number = prowl_heap_pop(heap).item;
        ProwlCluster *cluster = &clusters[number];
        if (cluster->is_closed) continue;
        cluster->is_closed = true;
        ++*work;
        double left = number == goal ? -1 : aim ? prowl_distance_squared(cluster->at, *aim) : INFINITY;
        if (left < least) *end = number;
        least = prowl_min(least, left);
        for (int32_t i = cluster->first_edge; i != PROWL_NONE; i = graph->edges.items[i].next) {
            const ProwlClusterEdge *edge = &graph->edges.items[i];
            ProwlCluster *next = &clusters[edge->to];
            if (next->search == graph->searches && next->is_closed) continue;
            bool is_link = edge->portal == PROWL_NONE;
            ProwlVector at = is_link
                                 ? edge->start
                                 : prowl_touch_portal(edge->start, edge->end, cluster->at, aim ? *aim : cluster->at);
            double cost = cluster->cost + prowl_distance(cluster->at, at) + edge->cost +
                          fabs(prowl_slant(prowl_subtract(at, cluster->at)));
            if (improve(graph, next, number, i, is_link ? edge->end : at, cost, aim) &&
                !prowl_heap_push(heap, cost + (aim ? estimate(next, &clusters[goal], *aim) : 0), edge->to))
                return false;
        }
    }
    return true;
}

// The first landmark is in the component that has most clusters, and each other is as far as can be from those before.
static bool place_landmarks(ProwlClusters *graph, const ProwlMesh *mesh, ProwlHeap *heap) {
    ProwlCluster *clusters = graph->clusters.items;
    int32_t *sizes = (int32_t *)prowl_allocate_zeroed((size_t)mesh->component_count + 1, sizeof *sizes);
    bool has_memory = sizes != NULL;
    for (int32_t i = 0; has_memory && i < graph->clusters.count; i++) sizes[clusters[i].component]++;
    for (int landmark = 0; has_memory && landmark < PROWL_CLUSTER_LANDMARKS && graph->clusters.count > 0; landmark++) {
        int32_t chosen = 0, end = PROWL_NONE;
        double most = -1;
        for (int32_t i = 0; i < graph->clusters.count; i++) {
            double score = landmark == 0 ? (double)sizes[clusters[i].component] : INFINITY;
            for (int j = 0; j < landmark; j++) score = prowl_min(score, clusters[i].from_landmark[j]);
            if (score > most || (score == most && prowl_precedes(clusters[i].centre, clusters[chosen].centre)))
                chosen = i;
            most = prowl_max(most, score);
        }
        int64_t work = 0;
        has_memory = search(graph, heap, chosen, clusters[chosen].centre, NULL, &end, &work);
        for (int32_t i = 0; i < graph->clusters.count; i++)
            clusters[i].from_landmark[landmark] = clusters[i].search == graph->searches ? (float)clusters[i].cost : 0;
    }
    prowl_free(sizes);
    return has_memory;
}

bool prowl_clusters_aim(ProwlClusters *graph, const ProwlZone *zone, ProwlHeap *heap, ProwlPoint from, ProwlPoint *aim,
                        int64_t *work) {
    if (!graph->is_built || graph->revision != zone->base.revision || graph->link_revision != zone->link_revision ||
        graph->searches == UINT32_MAX) {
        graph->searches = 0;
        graph->is_built = build(graph, zone) && place_landmarks(graph, &zone->base, heap);
        if (!graph->is_built) return false;
    }
    int32_t start = cluster_at(graph, zone, from, INFINITY), end = cluster_at(graph, zone, *aim, INFINITY);
    ProwlVector goal = prowl_ground(*aim);
    if (start == PROWL_NONE) return true;
    if (!search(graph, heap, start, prowl_ground(from), &goal, &end, work)) return false;
    const ProwlCluster *clusters = graph->clusters.items;
    for (const ProwlCluster *on = &clusters[end]; on->cost * graph->cells_per_unit >= CELLS_AHEAD;
         on = &clusters[on->parent]) {
        ProwlEdge portal = graph->edges.items[on->entry].portal;
        if (portal != PROWL_NONE)
            *aim = prowl_lift(on->at, prowl_mesh_height(&zone->base, prowl_edge_triangle(portal), on->at));
    }
    return true;
}

size_t prowl_clusters_bytes(const ProwlClusters *graph) {
    return prowl_array_bytes(&graph->clusters) + prowl_array_bytes(&graph->edges) +
           prowl_array_bytes(&graph->of_triangle);
}

void prowl_clusters_free(ProwlClusters *graph) {
    prowl_array_free(&graph->clusters);
    prowl_array_free(&graph->edges);
    prowl_array_free(&graph->of_triangle);
}
