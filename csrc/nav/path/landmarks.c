#include "nav/path/landmarks.h"

#include "base/random.h"
#include "nav/mesh/query.h"

// The key of a node whose distances are being written. Real keys are odd.
static const uint64_t BUSY = 2;
// A measurement is off by a grain for its two roundings, and by less than another for the mesh's tolerance. It serves
// places up to a cell away.
enum { MEASURING_ERROR = 2, RECENT_MEASUREMENTS = 1024, GRAINS_A_CELL = 48 };

static inline int16_t lesser(int16_t a, int16_t b) { return (int16_t)(a < b ? a : b); }
static inline int16_t greater(int16_t a, int16_t b) { return (int16_t)(a > b ? a : b); }
static inline int16_t sum(int16_t a, int16_t b) { return (int16_t)(lesser(a, (int16_t)(PROWL_FAR - b)) + b); }
static inline int16_t excess(int16_t a, int16_t b) { return (int16_t)(greater(a, b) - b); }

// The shortest way to a place ends with a straight leg from a node that it sees.
static bool measure(ProwlLandmarkBound *bound, ProwlPlace place, ProwlMeasurement *measurement) {
    const ProwlLandmarks *landmarks = bound->landmarks;
    ProwlExpansion *expansion = &bound->expansion;
    prowl_expansion_use(expansion, landmarks->mesh, landmarks->corners, &landmarks->sites);
    if (!prowl_expand_from_place(expansion, place)) return false;
    ProwlDistances least;
    for (int k = 0; k < PROWL_LANDMARKS; k++) least.from[k] = PROWL_FAR;
    for (int32_t i = 0; i < prowl_seen_count(expansion); i++) {
        int32_t node = prowl_seen_node(&landmarks->sites, expansion, i), vertex = node - landmarks->sites.places.count;
        ProwlVector at = vertex < 0 ? prowl_ground(landmarks->sites.places.items[node].point)
                                    : landmarks->mesh->vertices.items[vertex];
        int16_t leg = prowl_in_grains(landmarks, prowl_distance(at, expansion->eye));
        ProwlDistances arrival = landmarks->arrivals.items[node];
        for (int k = 0; k < PROWL_LANDMARKS; k++) least.from[k] = lesser(least.from[k], sum(arrival.from[k], leg));
    }
    *measurement = (ProwlMeasurement){bound->serial, place, least};
    return true;
}

static void find_distances(ProwlLandmarkBound *bound, ProwlPoint point, ProwlNodeDistances *found) {
    const ProwlLandmarks *landmarks = bound->landmarks;
    ProwlPlace places[PROWL_MAX_PLACES];
    found->error = PROWL_FAR;
    if (prowl_mesh_locate(landmarks->mesh, point, 0, places) != 1) return; // its side of a wall is not known
    double cell = GRAINS_A_CELL * landmarks->grain, gap = 0;
    uint64_t hash = prowl_mix((uint64_t)(int64_t)prowl_clamp(point.x / cell, -0x1p60, 0x1p60) * 0x10001 +
                              (uint64_t)(int64_t)prowl_clamp(point.y / cell, -0x1p60, 0x1p60));
    ProwlMeasurement own = {0}, *near = bound->recent ? &bound->recent[hash % RECENT_MEASUREMENTS] : &own;
    bool serves = near->serial == bound->serial;
    if (serves) {
        gap = prowl_distance(prowl_ground(near->place.point), prowl_ground(point));
        serves = gap < 2 * cell && prowl_mesh_reaches(landmarks->mesh, near->place, places[0], NULL, NULL);
    }
    if (!serves && !measure(bound, places[0], near)) return;
    found->error = (int16_t)(MEASURING_ERROR + (serves ? 1 + prowl_in_grains(landmarks, gap) : 0));
    found->distances = near->distances;
}

static const ProwlNodeDistances *cache_distances(ProwlLandmarkBound *bound, ProwlNodeDistances *cached,
                                                 ProwlPoint point, uint64_t key) {
    find_distances(bound, point, &bound->uncached);
    uint64_t seen = __atomic_load_n(&cached->key, __ATOMIC_RELAXED);
    if (seen != key && seen != BUSY &&
        __atomic_compare_exchange_n(&cached->key, &seen, BUSY, false, __ATOMIC_ACQUIRE, __ATOMIC_RELAXED)) {
        cached->error = bound->uncached.error;
        cached->distances = bound->uncached.distances;
        __atomic_store_n(&cached->key, key, __ATOMIC_RELEASE);
    }
    return &bound->uncached;
}

const ProwlNodeDistances *prowl_node_distances(ProwlLandmarkBound *bound, const ProwlGraph *graph, int32_t node) {
    const ProwlMesh *mesh = graph->mesh;
    int32_t vertex = prowl_node_vertex(graph, node);
    ProwlPoint point = vertex < 0                 ? graph->sites.places.items[node].point
                       : mesh->heights.count == 0 ? prowl_lift(mesh->vertices.items[vertex], mesh->level)
                                                  : prowl_edge_point(mesh, mesh->vertex_edges.items[vertex]);
    uint64_t words[3], key = bound->serial;
    memcpy(words, &point, sizeof words);
    for (int i = 0; i < 3; i++) key = ((key ^ key >> 29) + (words[i] ^ words[i] >> 32)) * 0x9e3779b97f4a7c15U;
    key |= 1;
    ProwlNodeDistances *cached = &bound->cache->items[node];
    return __atomic_load_n(&cached->key, __ATOMIC_ACQUIRE) == key ? cached : cache_distances(bound, cached, point, key);
}

double prowl_landmark_cost_left(ProwlLandmarkBound *bound, const ProwlGraph *graph, int32_t node) {
    const ProwlNodeDistances *found = prowl_node_distances(bound, graph, node);
    const int16_t *from = found->distances.from, *above = bound->above.from, *below = bound->below.from;
    int16_t most = 0;
    if (bound->is_scaled) {
        for (int k = 0; k < PROWL_LANDMARKS; k++) {
            int16_t gap = greater((int16_t)(from[k] - above[k]), (int16_t)(below[k] - from[k]));
            most = greater(most, (int16_t)(gap * bound->scales.from[k] / (PROWL_FAR + 1)));
        }
    } else {
        for (int k = 0; k < PROWL_LANDMARKS; k++) {
            most = greater(most, greater((int16_t)(from[k] - above[k]), (int16_t)(below[k] - from[k])));
        }
    }
    return (most - found->error) * bound->landmarks->grain;
}

void prowl_landmark_bound_add_last_turn(ProwlLandmarkBound *bound, const ProwlGraph *graph, int32_t node, double leg) {
    ProwlNodeDistances found = *prowl_node_distances(bound, graph, node);
    int net = prowl_in_grains(bound->landmarks, leg) - 1 - found.error;
    int16_t gain = (int16_t)prowl_max(net, 0), loss = (int16_t)prowl_min(prowl_max(-net, 0), PROWL_FAR);
    for (int k = 0; k < PROWL_LANDMARKS; k++) {
        int16_t from = found.distances.from[k];
        bound->above.from[k] = greater(bound->above.from[k], sum(excess(from, gain), loss));
        bound->below.from[k] = lesser(bound->below.from[k], excess(sum(from, gain), loss));
    }
}

static bool is_known_link(const ProwlLandmarks *landmarks, const ProwlGraph *graph, int32_t site, double cost) {
    bool is_known = site / 2 < landmarks->link_costs.count && cost >= landmarks->link_costs.items[site / 2];
    for (int32_t end = site; is_known && end < site + 2; end++) {
        ProwlPoint now = graph->sites.places.items[end].point, then = landmarks->sites.places.items[end].point;
        is_known = prowl_same_place(prowl_ground(now), prowl_ground(then)) &&
                   fabs(now.height - then.height) <= graph->mesh->tolerance;
    }
    return is_known;
}

// A link that is newer or cheaper than the landmarks know may gain more distance than it costs. Each landmark is scaled
// down until none does.
static void allow_for_link(ProwlLandmarkBound *bound, const ProwlGraph *graph, int32_t site, double grains) {
    ProwlNodeDistances entry = *prowl_node_distances(bound, graph, site);
    const ProwlNodeDistances *exit = prowl_node_distances(bound, graph, site ^ 1);
    for (int k = 0; k < PROWL_LANDMARKS; k++) {
        double gain = fabs((double)entry.distances.from[k] - exit->distances.from[k]) + entry.error + exit->error;
        if (gain > grains) bound->scales.from[k] = lesser(bound->scales.from[k], (int16_t)(PROWL_FAR * grains / gain));
    }
}

void prowl_landmark_bound_begin(ProwlLandmarkBound *bound, const ProwlCostModel *model) {
    bound->serial = bound->landmarks->serial;
    if (!bound->recent)
        bound->recent = (ProwlMeasurement *)prowl_allocate_zeroed(RECENT_MEASUREMENTS, sizeof *bound->recent);
    for (int k = 0; k < PROWL_LANDMARKS; k++) {
        bound->above.from[k] = 0;
        bound->below.from[k] = bound->scales.from[k] = PROWL_FAR;
    }
    bound->is_scaled = false;
    for (int32_t site = 0; site < model->graph->link_ends.count; site += 2) {
        double cost = prowl_min(prowl_crossing_cost(model, site), prowl_crossing_cost(model, site + 1));
        if (isinf(cost) || is_known_link(bound->landmarks, model->graph, site, cost)) continue;
        allow_for_link(bound, model->graph, site, cost / bound->landmarks->grain);
        bound->is_scaled = true;
    }
}

size_t prowl_landmark_bound_bytes(const ProwlLandmarkBound *bound) {
    return prowl_expansion_bytes(&bound->expansion) + (bound->recent ? RECENT_MEASUREMENTS * sizeof *bound->recent : 0);
}

void prowl_landmark_bound_free(ProwlLandmarkBound *bound) {
    prowl_expansion_free(&bound->expansion);
    prowl_free(bound->recent);
    bound->recent = NULL;
}
