#include "nav/path/landmarks.h"

#include "nav/mesh/query.h"

// The key of a node whose distances are being written. Real keys are odd.
static const uint64_t BUSY = 2;

// The shortest way to a place ends with a straight leg from a node that it sees. Ground that no landmark reaches counts
// as all at one distance.
static ProwlDistances measure(ProwlLandmarkBound *bound, ProwlPoint point) {
    const ProwlLandmarks *landmarks = bound->landmarks;
    ProwlExpansion *expansion = &bound->expansion;
    ProwlPlace places[PROWL_MAX_PLACES];
    ProwlDistances distances = {{-1}};
    prowl_expansion_use(expansion, landmarks->mesh, landmarks->corners, &landmarks->sites);
    if (prowl_mesh_locate(landmarks->mesh, point, 0, places) != 1 || !prowl_expand_from_place(expansion, places[0])) {
        return distances;
    }
    for (int k = 0; k < PROWL_LANDMARKS; k++) distances.from[k] = INFINITY;
    for (int32_t i = 0; i < prowl_seen_count(expansion); i++) {
        int32_t node = prowl_seen_node(&landmarks->sites, expansion, i), vertex = node - landmarks->sites.places.count;
        ProwlVector place = vertex < 0 ? prowl_ground(landmarks->sites.places.items[node].point)
                                       : landmarks->mesh->vertices.items[vertex];
        float leg = (float)prowl_distance(place, expansion->eye);
        ProwlDistances arrival = landmarks->arrivals.items[node];
        for (int k = 0; k < PROWL_LANDMARKS; k++) {
            float through = arrival.from[k] + leg;
            distances.from[k] = through < distances.from[k] ? through : distances.from[k];
        }
    }
    for (int k = 0; k < PROWL_LANDMARKS; k++) distances.from[k] = isinf(distances.from[k]) ? 0 : distances.from[k];
    return distances;
}

const ProwlDistances *prowl_cache_distances(ProwlLandmarkBound *bound, int32_t node, ProwlPoint point, uint64_t key) {
    ProwlNodeDistances *cached = &bound->cache->items[node];
    bound->uncached = measure(bound, point);
    uint64_t seen = __atomic_load_n(&cached->key, __ATOMIC_RELAXED);
    if (seen != key && seen != BUSY &&
        __atomic_compare_exchange_n(&cached->key, &seen, BUSY, false, __ATOMIC_ACQUIRE, __ATOMIC_RELAXED)) {
        cached->distances = bound->uncached;
        __atomic_store_n(&cached->key, key, __ATOMIC_RELEASE);
    }
    return &bound->uncached;
}

// A link that is newer or cheaper than the landmarks know may gain more distance than it costs. Each landmark is scaled
// down until none does.
static bool allow_for_link(ProwlLandmarkBound *bound, const ProwlGraph *graph, int32_t site, float cost) {
    ProwlDistances entry = *prowl_node_distances(bound, graph, site);
    const ProwlDistances *exit = prowl_node_distances(bound, graph, site ^ 1);
    float error = bound->landmarks->error;
    bool is_tight = false;
    for (int k = 0; k < PROWL_LANDMARKS; k++) {
        float gain = fabsf(entry.from[k] - exit->from[k]);
        is_tight |= gain + error > cost;
        if (gain * bound->scales.from[k] > cost + error) bound->scales.from[k] = cost / gain;
    }
    if (is_tight) bound->slack += 2 * error;
    return entry.from[0] >= 0 && exit->from[0] >= 0;
}

void prowl_landmark_bound_aim(ProwlLandmarkBound *bound, const ProwlCostModel *model, ProwlPoint goal) {
    bound->serial = bound->landmarks->serial;
    bound->goal = measure(bound, goal);
    bound->slack = bound->landmarks->error;
    for (int k = 0; k < PROWL_LANDMARKS; k++) bound->scales.from[k] = 1;
    bool is_true = bound->goal.from[0] >= 0;
    for (int32_t site = 0; is_true && site < model->graph->link_ends.count; site += 2) {
        double cost = prowl_min(prowl_crossing_cost(model, site), prowl_crossing_cost(model, site + 1));
        is_true = cost > 0x1p100 || allow_for_link(bound, model->graph, site, (float)cost);
    }
    if (!is_true) bound->landmarks = NULL;
}
