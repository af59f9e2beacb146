// Dijkstra's search over a lattice, where ground that a threat sees or stands near costs more to cross. Each hidden
// spot is scored by that cost and by how good a hiding place it is, and the search ends once no spot can do better.
#include "prowl/cover.h"

#include "base/heap.h"
#include "nav/mesh/zone.h"
#include "prowl/search.h"
#include "sense/lattice.h"

// What crossing ground costs, on top of its length.
#define SEEN_RATE 3.0
#define CUT_OFF_RATE 20.0 // in view of a threat that could get there first
#define THREAT_RATE 30.0  // beside a threat, falling to nothing at the edge of the berth

// The parts of a spot's score, which is a length. Lower is better.
#define ROUTE_WEIGHT 0.25
#define NEARNESS_WEIGHT 1.0 // of what it lacks of the wanted distance
#define COMPANY_WEIGHT 1.0  // of what it lacks of half that distance from a spot that is taken
#define EDGE_SPACINGS 3.0   // where a step would bring it into view
#define OPENNESS_WEIGHT 1.5 // of the mean length of the rays from it

enum { DEFAULT_STEPS = 20 };

typedef struct {
    double cost, rate;
    int32_t parent;
    bool is_seen, is_settled;
} Visit;

typedef struct {
    ProwlZone *zone;
    const ProwlCoverQuery *query;
    ProwlPlace eyes[PROWL_MAX_THREATS]; // a triangle of PROWL_NONE sees nothing
    ProwlPoint start;
    double berth; // how far to keep from threats on the way: no further than the start is
    ProwlLattice lattice;
    PROWL_ARRAY(Visit) visits; // one for each spot
    ProwlHeap open;
    ProwlIndices chain;
    ProwlPath route, leg;
} Search;

static double gap(ProwlPoint a, ProwlPoint b) {
    double rise = a.height - b.height;
    return sqrt(prowl_distance_squared(prowl_ground(a), prowl_ground(b)) + rise * rise);
}

static double least_gap(const ProwlPoint *points, int32_t count, ProwlPoint point) {
    double least = INFINITY;
    for (int32_t i = 0; i < count; i++) least = prowl_min(least, gap(points[i], point));
    return least;
}

static bool is_seen(const Search *search, ProwlPoint point) {
    const ProwlCoverQuery *query = search->query;
    for (int i = 0; i < query->threat_count; i++) {
        if (query->sees) {
            if (query->sees(query->context, query->threats[i], point)) return true;
        } else if (search->eyes[i].triangle != PROWL_NONE) {
            if (prowl_walks_to(&search->zone->plain.mesh, search->eyes[i], point)) return true;
        }
    }
    return false;
}

static double rate_at(const Search *search, ProwlPoint point, bool seen) {
    const ProwlCoverQuery *query = search->query;
    double nearest = least_gap(query->threats, query->threat_count, point);
    double closeness = nearest < search->berth ? 1 - nearest / search->berth : 0;
    bool is_cut_off = seen && query->distance > 0 && nearest < gap(search->start, point);
    return 1 + (seen ? SEEN_RATE : 0) + (is_cut_off ? CUT_OFF_RATE : 0) + THREAT_RATE * closeness;
}

static ProwlPlace place_of(const Search *search, int32_t spot) { return search->lattice.spots.items[spot].place; }

static bool visit_new_spots(Search *search) {
    while (search->visits.count < search->lattice.spots.count) {
        ProwlPoint point = place_of(search, search->visits.count).point;
        bool seen = is_seen(search, point);
        Visit visit = {.cost = INFINITY, .rate = rate_at(search, point, seen), .parent = PROWL_NONE, .is_seen = seen};
        if (!prowl_array_push(&search->visits, visit)) return false;
    }
    return true;
}

// How far one can see from a place, on average: little, in a nook. The rays avoid the axes, which walls tend to follow.
static double openness(const Search *search, ProwlPlace place) {
    static const ProwlVector RAYS[] = {{0.98, 0.2}, {0.83, 0.56}, {0.56, 0.83}, {0.2, 0.98}};
    ProwlVector from = prowl_ground(place.point);
    double total = 0;
    for (int i = 0; i < PROWL_COUNT(RAYS); i++) {
        ProwlVector ray = prowl_scale(RAYS[i], search->query->distance);
        for (int turn = 0; turn < 4; turn++, ray = prowl_left_of(ray)) {
            ProwlWalk walk = prowl_mesh_walk(search->lattice.mesh, place, prowl_add(from, ray), NULL, NULL);
            total += prowl_distance(from, prowl_ground(walk.end.point));
        }
    }
    return total / (4 * PROWL_COUNT(RAYS));
}

// Gives `best` or more for a spot that is no better.
static double score(const Search *search, int32_t spot, bool is_edge, double best) {
    const ProwlCoverQuery *query = search->query;
    ProwlPlace place = place_of(search, spot);
    if (search->visits.items[spot].is_seen || gap(place.point, place_of(search, 0).point) > query->range)
        return INFINITY;
    double total =
        ROUTE_WEIGHT * search->visits.items[spot].cost + (is_edge ? EDGE_SPACINGS * search->lattice.spacing : 0);
    total +=
        NEARNESS_WEIGHT * prowl_max(query->distance - least_gap(query->threats, query->threat_count, place.point), 0);
    double company = least_gap(query->taken, query->taken_count, place.point);
    total += COMPANY_WEIGHT * prowl_max(query->distance / 2 - company, 0);
    if (total >= best || company < query->apart) return INFINITY;
    return query->distance > 0 ? total + OPENNESS_WEIGHT * openness(search, place) : total;
}

static bool expand(Search *search, int32_t spot, bool *is_edge) {
    int32_t neighbours[PROWL_LATTICE_NEIGHBOURS];
    int count = prowl_lattice_neighbours(&search->lattice, spot, neighbours);
    if (count < 0 || !visit_new_spots(search)) return false;
    const Visit *from = &search->visits.items[spot];
    for (int i = 0; i < count; i++) {
        Visit *to = &search->visits.items[neighbours[i]];
        *is_edge |= to->is_seen;
        if (to->is_settled) continue;
        double length = gap(place_of(search, spot).point, place_of(search, neighbours[i]).point);
        double cost = from->cost + length * (from->rate + to->rate) / 2;
        if (cost >= to->cost) continue;
        to->cost = cost;
        to->parent = spot;
        if (!prowl_heap_push(&search->open, cost, neighbours[i])) return false;
    }
    return true;
}

static ProwlStatus choose_spot(Search *search, int32_t *chosen) {
    if (!visit_new_spots(search) || !prowl_heap_push(&search->open, 0, 0)) return PROWL_OUT_OF_MEMORY;
    search->visits.items[0].cost = 0;
    double best = INFINITY;
    while (search->open.count > 0) {
        ProwlHeapEntry next = prowl_heap_pop(&search->open);
        if (ROUTE_WEIGHT * next.key >= best) break;
        if (search->visits.items[next.item].is_settled) continue;
        search->visits.items[next.item].is_settled = true;
        bool is_edge = false;
        if (!expand(search, next.item, &is_edge)) return PROWL_OUT_OF_MEMORY;
        double total = score(search, next.item, is_edge, best);
        if (total < best) *chosen = next.item;
        best = prowl_min(best, total);
    }
    return best < INFINITY ? PROWL_OK : PROWL_UNREACHABLE;
}

// Whether going straight between two spots of the chain is possible, and costs no more than following it.
static bool is_shortcut(const Search *search, int32_t from, int32_t to) {
    ProwlPoint a = place_of(search, from).point;
    ProwlPoint b = place_of(search, to).point;
    if (!prowl_walks_to(search->lattice.mesh, place_of(search, from), b)) return false;
    double length = gap(a, b);
    int samples = (int)prowl_clamp(ceil(length / search->lattice.spacing), 1, 4 * PROWL_MAX_COVER_STEPS);
    double cost = 0;
    for (int i = 0; i < samples; i++) {
        double share = (i + 0.5) / samples;
        ProwlPoint point = prowl_lift(prowl_between(prowl_ground(a), prowl_ground(b), share),
                                      a.height + (b.height - a.height) * share);
        cost += rate_at(search, point, is_seen(search, point)) * length / samples;
    }
    return cost <= 1.02 * (search->visits.items[to].cost - search->visits.items[from].cost);
}

// A step of the lattice may bend round a corner.
static ProwlStatus append_leg(Search *search, ProwlPlace from, ProwlPoint to) {
    if (!prowl_walks_to(search->lattice.mesh, from, to)) {
        ProwlPathOptions options = prowl_path_defaults();
        options.clearance = search->query->clearance;
        options.costs = search->query->costs;
        options.turns_only = true;
        ProwlStatus status = prowl_zone_find_path(search->zone, from.point, to, &options, &search->leg);
        if (status == PROWL_OUT_OF_MEMORY) return status;
        for (int32_t i = 1; status == PROWL_OK && i < search->leg.waypoints.count - 1; i++) {
            if (!prowl_path_append(&search->route, search->leg.waypoints.items[i].point)) return PROWL_OUT_OF_MEMORY;
        }
    }
    return prowl_path_append(&search->route, to) ? PROWL_OK : PROWL_OUT_OF_MEMORY;
}

static ProwlStatus trace_route(Search *search, int32_t chosen) {
    for (int32_t spot = chosen; spot != PROWL_NONE; spot = search->visits.items[spot].parent) {
        if (!prowl_array_push(&search->chain, spot)) return PROWL_OUT_OF_MEMORY;
    }
    if (chosen == 0 && !prowl_array_push(&search->chain, 0)) return PROWL_OUT_OF_MEMORY;
    if (!prowl_path_append(&search->route, place_of(search, 0).point)) return PROWL_OUT_OF_MEMORY;
    const int32_t *chain = search->chain.items;
    ProwlStatus status = PROWL_OK;
    for (int32_t from = search->chain.count - 1; from > 0 && status == PROWL_OK;) {
        int32_t to = from - 1;
        while (to > 0 && is_shortcut(search, chain[from], chain[to - 1])) to--;
        status = append_leg(search, place_of(search, chain[from]), place_of(search, chain[to]).point);
        from = to;
    }
    return status;
}

static ProwlStatus run(Search *search, const ProwlView *view, ProwlPoint from) {
    const ProwlCoverQuery *query = search->query;
    ProwlZone *zone = search->zone;
    ProwlPlace places[PROWL_MAX_PLACES];
    double snap = prowl_zone_default_snap(zone);
    for (int i = 0; !query->sees && i < query->threat_count; i++) {
        bool stands =
            prowl_zone_locate(zone, &zone->plain, query->threats[i], prowl_max(snap, query->range), places) > 0;
        search->eyes[i] = stands ? places[0] : (ProwlPlace){.triangle = PROWL_NONE};
    }
    if (prowl_zone_locate(zone, view, from, snap, places) == 0) return PROWL_START_OFF_MESH;

    double range = prowl_min(query->range, prowl_distance(view->mesh.bounds.min, view->mesh.bounds.max));
    double steps =
        query->spacing > 0 ? prowl_clamp(ceil(range / query->spacing), 1, PROWL_MAX_COVER_STEPS) : DEFAULT_STEPS;
    if (!prowl_lattice_begin(&search->lattice, &view->mesh, places[0], range / steps, (int32_t)steps))
        return PROWL_OUT_OF_MEMORY;
    int32_t chosen = 0;
    ProwlStatus status = choose_spot(search, &chosen);
    return status == PROWL_OK ? trace_route(search, chosen) : status;
}

ProwlStatus prowl_zone_find_cover(ProwlZone *zone, ProwlPoint from, const ProwlCoverQuery *query, ProwlPath *path) {
    if (query->threat_count > PROWL_MAX_THREATS || !(query->range > 0)) return PROWL_BAD_ARGUMENT;
    ProwlBody body = prowl_body(query->clearance, query->costs);
    ProwlView *view = prowl_zone_view(zone, &body);
    if (!view) return PROWL_OUT_OF_MEMORY;
    Search search = {.zone = zone, .query = query, .start = from};
    search.berth = prowl_min(query->distance / 2, least_gap(query->threats, query->threat_count, from));
    view->pins++;
    ProwlStatus status = run(&search, view, from);
    view->pins--;
    if (status == PROWL_OK && !prowl_path_copy(path, &search.route)) status = PROWL_OUT_OF_MEMORY;
    prowl_lattice_free(&search.lattice);
    prowl_array_free(&search.visits);
    prowl_array_free(&search.open);
    prowl_array_free(&search.chain);
    prowl_path_free(&search.route);
    prowl_path_free(&search.leg);
    return status;
}
