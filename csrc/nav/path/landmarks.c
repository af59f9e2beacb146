#include "nav/path/landmarks.h"

#include "nav/mesh/view.h"

#include <string.h>

// In grains: a bound is off by this much for its roundings, and for the mesh's tolerance.
enum { ERROR = 4 };

static inline int16_t lesser(int16_t a, int16_t b) { return (int16_t)(a < b ? a : b); }
static inline int16_t greater(int16_t a, int16_t b) { return (int16_t)(a > b ? a : b); }
static inline int16_t sum(int16_t a, int16_t b) { return (int16_t)(lesser(a, (int16_t)(PROWL_FAR - b)) + b); }
static inline int16_t share_of(int16_t a, int16_t share) { return (int16_t)((int16_t)(a * share >> 16) * 2); }

static bool is_same_triangle(const ProwlMesh *a, const ProwlMesh *b, int32_t triangle) {
    bool is_same = prowl_triangle_is_live(a, triangle);
    for (int side = 0; side < 3 && is_same; side++) {
        ProwlPoint then = prowl_edge_point(a, prowl_edge(triangle, side));
        ProwlPoint now = prowl_edge_point(b, prowl_edge(triangle, side));
        is_same = then.x == now.x && then.y == now.y && then.height == now.height;
    }
    return is_same;
}

static const ProwlMesh *base_of(const ProwlView *view) {
    if (view->map && view->map->parent) view = view->map->parent;
    return view->map ? view->map->source : &view->mesh;
}

static bool is_unchanged(const ProwlMesh *bare, const ProwlMesh *base, int32_t triangle) {
    return base->revision == bare->revision || is_same_triangle(bare, base, triangle);
}

int32_t prowl_bare_triangle(const ProwlMesh *bare, const ProwlView *view, int32_t triangle) {
    const ProwlMesh *base = base_of(view);
    for (; view && view->map; view = view->map->parent) triangle = view->map->origins.items[triangle].source;
    return is_unchanged(bare, base, triangle) ? triangle : PROWL_NONE;
}

static const ProwlDistances *vertex_distances(const ProwlLandmarks *landmarks, int32_t vertex) {
    return &landmarks->distances.items[landmarks->graph->sites.places.count + vertex];
}

static ProwlDistanceRange range_between(int16_t least, int16_t most) {
    ProwlDistanceRange range;
    for (int k = 0; k < PROWL_LANDMARKS; k++) {
        range.least.from[k] = least;
        range.most.from[k] = most;
    }
    return range;
}

// Narrows the range of a place that lies a straight walk from one whose distances are known.
static void narrow(ProwlDistanceRange *range, ProwlDistances known, int16_t gap) {
    for (int k = 0; k < PROWL_LANDMARKS; k++) {
        range->least.from[k] = greater(range->least.from[k], (int16_t)(known.from[k] - gap));
        range->most.from[k] = lesser(range->most.from[k], sum(known.from[k], gap));
    }
}

static ProwlDistanceRange range_in(const ProwlLandmarks *landmarks, int32_t triangle, ProwlVector place) {
    const ProwlMesh *mesh = landmarks->graph->mesh;
    ProwlDistanceRange range = range_between(0, PROWL_FAR);
    for (int side = 0; side < 3 && triangle != PROWL_NONE; side++) {
        narrow(&range, *vertex_distances(landmarks, mesh->triangles.items[triangle].vertex[side]),
               prowl_in_grains(landmarks, prowl_distance(prowl_corner(mesh, triangle, side), place)));
    }
    return range;
}

// The shortest way to a place ends with a straight leg from a corner or a link's end that it sees.
static bool measure_goal(ProwlLandmarkBound *bound, ProwlPlace place, ProwlExpansion *expansion) {
    const ProwlGraph *graph = bound->landmarks->graph;
    if (bound->view->map || bound->kept_vertices == 0 || expansion->sites || graph->sites.filed.count > 0) {
        prowl_expansion_use(expansion, graph->mesh, &graph->corners, &graph->sites);
        if (!prowl_expand_from_place(expansion, place)) return false;
    }
    ProwlDistances least = range_between(0, PROWL_FAR).most;
    for (int32_t i = -expansion->seen_sites.count; i < expansion->seen_corners.count; i++) {
        int32_t node =
            i < 0 ? expansion->seen_sites.items[~i] : graph->sites.places.count + expansion->seen_corners.items[i];
        int16_t leg =
            prowl_in_grains(bound->landmarks, prowl_distance(prowl_node_place(graph, node), expansion->eye.at));
        ProwlDistances known = bound->landmarks->distances.items[node];
        for (int k = 0; k < PROWL_LANDMARKS; k++) least.from[k] = lesser(least.from[k], sum(known.from[k], leg));
    }
    bound->goal = (ProwlDistanceRange){least, least};
    return true;
}

// How far apart two ranges lie.
static inline int gap_to(const ProwlLandmarkBound *bound, const ProwlDistanceRange *range, const ProwlDistances *least,
                         const ProwlDistances *most) {
    int16_t gaps[PROWL_LANDMARKS], gap = 0;
    for (int k = 0; k < PROWL_LANDMARKS; k++) {
        gaps[k] =
            greater((int16_t)(least->from[k] - range->most.from[k]), (int16_t)(range->least.from[k] - most->from[k]));
    }
    if (bound->is_scaled) {
        for (int k = 0; k < PROWL_LANDMARKS; k++) gaps[k] = share_of(gaps[k], bound->scales.from[k]);
    }
    for (int k = 0; k < PROWL_LANDMARKS; k++) gap = greater(gap, gaps[k]);
    return gap - ERROR;
}

// A place that is no vertex of the bare ground goes by those of its triangle there.
double prowl_landmark_length(const ProwlLandmarkBound *bound, int32_t vertex, int32_t triangle, ProwlVector place,
                             double *gap) {
    const ProwlLandmarks *landmarks = bound->landmarks;
    ProwlDistanceRange range;
    const ProwlDistances *least = NULL, *most = NULL;
    if (vertex >= 0 && vertex < bound->kept_vertices) {
        PROWL_ASSERT(prowl_same_place(place, landmarks->graph->mesh->vertices.items[vertex]));
        least = most = vertex_distances(landmarks, vertex);
    } else {
        if (vertex >= 0) triangle = prowl_edge_triangle(bound->view->mesh.vertex_edges.items[vertex]);
        range = range_in(landmarks, prowl_bare_triangle(landmarks->graph->mesh, bound->view, triangle), place);
        least = &range.least;
        most = &range.most;
    }
    int beyond = bound->beyond_cheap;
    if (beyond >= 0) *gap = (gap_to(bound, &bound->cheap, least, most) + beyond - ERROR) * landmarks->grain;
    return (gap_to(bound, &bound->goal, least, most) - ERROR) * landmarks->grain;
}

// Where a link's end lies. It is near where the landmarks found it, unless the link is newer than they are.
static ProwlDistanceRange range_of_site(const ProwlLandmarkBound *bound, const ProwlGraph *graph, int32_t site) {
    const ProwlGraph *bare = bound->landmarks->graph;
    ProwlPlace place = graph->sites.places.items[site];
    ProwlVector at = prowl_ground(place.point);
    place.triangle = prowl_bare_triangle(bare->mesh, bound->view, place.triangle);
    ProwlDistanceRange range = range_in(bound->landmarks, place.triangle, at);
    ProwlPlace then = site < bare->sites.places.count ? bare->sites.places.items[site] : prowl_no_site();
    if (place.triangle != PROWL_NONE && then.triangle != PROWL_NONE &&
        prowl_mesh_reaches(bare->mesh, then, prowl_mesh_place_in(bare->mesh, place.triangle, at), NULL, NULL)) {
        narrow(&range, bound->landmarks->distances.items[site],
               prowl_in_grains(bound->landmarks, prowl_distance(prowl_ground(then.point), at)));
    }
    return range;
}

static double link_cost(const ProwlCostModel *model, int32_t site) {
    return prowl_min(prowl_crossing_cost(model, site), prowl_crossing_cost(model, site + 1));
}

// Whether the landmarks hold for the link that starts at a site.
static bool is_known_link(const ProwlGraph *bare, const ProwlCostModel *model, int32_t site) {
    const ProwlGraph *graph = model->graph;
    double cost = link_cost(model, site);
    if (isinf(cost)) return true;
    bool is_known =
        site < bare->link_ends.count && bare->link_ends.items[site].is_open && cost >= bare->link_ends.items[site].cost;
    for (int32_t end = site; is_known && end < site + 2; end++) {
        ProwlPoint now = graph->sites.places.items[end].point, then = bare->sites.places.items[end].point;
        is_known = prowl_same_place(prowl_ground(now), prowl_ground(then)) &&
                   fabs(now.height - then.height) <= graph->mesh->tolerance;
    }
    return is_known;
}

// A link that is newer or cheaper than the landmarks know may gain more distance than it costs. Each landmark is scaled
// down until none does.
static void allow_for_links(ProwlLandmarkBound *bound, const ProwlCostModel *model) {
    for (int32_t site = 0; site < model->graph->link_ends.count; site += 2) {
        if (is_known_link(bound->landmarks->graph, model, site)) continue;
        ProwlDistanceRange a = range_of_site(bound, model->graph, site),
                           b = range_of_site(bound, model->graph, site + 1);
        double grains = link_cost(model, site) / bound->landmarks->grain;
        for (int k = 0; k < PROWL_LANDMARKS; k++) {
            double gain = prowl_max(a.most.from[k] - b.least.from[k], b.most.from[k] - a.least.from[k]) + ERROR;
            if (gain > grains)
                bound->scales.from[k] = lesser(bound->scales.from[k], (int16_t)(PROWL_FAR * grains / gain));
        }
        bound->is_scaled = true;
    }
}

static bool include_cheap_triangle(void *context, int32_t triangle) {
    ProwlLandmarkBound *bound = (ProwlLandmarkBound *)context;
    const ProwlMesh *base = base_of(bound->view);
    ProwlBounds part = prowl_triangle_bounds(base, triangle), all = bound->cheap_ground;
    if (!prowl_bounds_overlap(part, all)) return true;
    part = (ProwlBounds){{prowl_max(part.min.x, all.min.x), prowl_max(part.min.y, all.min.y)},
                         {prowl_min(part.max.x, all.max.x), prowl_min(part.max.y, all.max.y)}};
    // No place in both lies farther from a vertex than the middle of their overlap does, by more than this.
    int16_t reach =
        prowl_in_grains(bound->landmarks, prowl_distance(part.min, part.max) / 2 + ERROR * bound->landmarks->grain);
    if (!is_unchanged(bound->landmarks->graph->mesh, base, triangle)) triangle = PROWL_NONE;
    ProwlDistanceRange range = range_in(bound->landmarks, triangle, prowl_between(part.min, part.max, 0.5));
    for (int k = 0; k < PROWL_LANDMARKS; k++) {
        bound->cheap.least.from[k] =
            lesser(bound->cheap.least.from[k], greater((int16_t)(range.least.from[k] - reach), 0));
        bound->cheap.most.from[k] = greater(bound->cheap.most.from[k], sum(range.most.from[k], reach));
    }
    return true;
}

static void widen_unmeasured(ProwlDistanceRange *range, int count) {
    for (int k = count; k < PROWL_LANDMARKS; k++) {
        range->least.from[k] = 0;
        range->most.from[k] = PROWL_FAR;
    }
}

static void allow_for_cheap_ground(ProwlLandmarkBound *bound, const ProwlCostModel *model, int count) {
    ProwlBounds ground = model->cheap_ground, known = bound->cheap_ground;
    uint64_t serial = bound->landmarks->serial * (PROWL_LANDMARKS + 1) + (uint64_t)count;
    if (bound->cheap_serial != serial || !prowl_same_place(ground.min, known.min) ||
        !prowl_same_place(ground.max, known.max)) {
        bound->cheap_serial = serial;
        bound->cheap_ground = ground;
        bound->cheap = range_between(PROWL_FAR, 0);
        prowl_mesh_visit(base_of(bound->view), ground, include_cheap_triangle, bound);
        widen_unmeasured(&bound->cheap, count);
    }
    bound->beyond_cheap = (int)prowl_max(gap_to(bound, &bound->cheap, &bound->goal.least, &bound->goal.most), 0);
}

void prowl_landmark_bound_begin(ProwlLandmarkBound *bound, const ProwlLandmarks *landmarks, const ProwlView *view,
                                const ProwlCostModel *model, ProwlPlace goal, ProwlExpansion *expansion) {
    const ProwlMesh *bare = landmarks->graph->mesh;
    int count = __atomic_load_n(&landmarks->count, __ATOMIC_ACQUIRE);
    int32_t triangle = prowl_bare_triangle(bare, view, goal.triangle);
    bound->landmarks = landmarks;
    bound->view = view;
    bound->serial = landmarks->serial;
    bool is_kept = view->body.clearance == 0 && base_of(view)->revision == bare->revision;
    bound->kept_vertices = !is_kept ? 0 : view->map ? view->map->kept_vertices : bare->vertices.count;
    if (triangle == PROWL_NONE ||
        !measure_goal(bound, prowl_mesh_place_in(bare, triangle, prowl_ground(goal.point)), expansion)) {
        bound->landmarks = NULL;
        return;
    }
    bound->is_scaled = false;
    bound->beyond_cheap = -1;
    bound->scales = range_between(0, PROWL_FAR).most;
    allow_for_links(bound, model);
    widen_unmeasured(&bound->goal, count);
    if (model->least_rate < 1) allow_for_cheap_ground(bound, model, count);
}
