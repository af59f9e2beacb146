// Rough routes, for those who cannot have the shortest yet: A* over triangles, pulled tight. It needs no cache, so its
// work is the same in every run and can be bounded. A brief search goes only as far as the clusters point.
#include "crowd/plan.h"

// The triangles that a brief search may close, and how much it overestimates the way that is left.
enum { BRIEF = 384 };
static const double GREED = 1.4;
// A brief search cannot tell whether dear ground is worth crossing, so it shuns what costs so many times its ends'.
static const double TOO_DEAR = 1.5;

typedef struct {
    ProwlCrowd *crowd;
    ProwlRoughSearcher *memory;
    const ProwlProfile *profile;
    const ProwlMesh *mesh;
    bool has_costs, has_shunned;
    double width; // of the narrowest gap that it passes, where the mesh does not say
    double greed, dearest;
    ProwlPlace target;
    int64_t work;
} RoughSearch;

static ProwlRoughMark *mark_of(const RoughSearch *search, int32_t triangle) {
    ProwlRoughMark *mark = &search->memory->marks.items[triangle];
    if (mark->search != search->memory->searches)
        *mark = (ProwlRoughMark){search->memory->searches, PROWL_NONE, PROWL_NONE};
    return mark;
}

static double rate_in(const RoughSearch *search, int32_t triangle) {
    if (!search->has_costs) return 1;
    return prowl_zone_rate(search->crowd->zone, &search->profile->costs, search->mesh->triangles.items[triangle].area);
}

static bool locate(const RoughSearch *search, ProwlPoint point, double snap, ProwlPlace *place) {
    ProwlPlace places[PROWL_MAX_PLACES];
    if (!prowl_zone_locate(search->crowd->zone, search->profile->view, point, snap, places)) return false;
    *place = places[0];
    return true;
}

// False when memory runs out, here and below.
static bool list_hops(RoughSearch *search) {
    const ProwlZone *zone = search->crowd->zone;
    search->memory->hops.count = 0;
    search->work += 4 * (int64_t)zone->links.count;
    for (const ProwlLink *link = zone->links.items; link < zone->links.items + zone->links.count; link++) {
        double rate = prowl_zone_rate(zone, &search->profile->costs, link->kind), snap = prowl_zone_default_snap(zone);
        ProwlPlace ends[2];
        if (!link->enabled || isinf(rate) || !locate(search, link->from, snap, &ends[0]) ||
            !locate(search, link->to, snap, &ends[1]) || !prowl_profile_keep_clear(search->profile, &ends[0]) ||
            !prowl_profile_keep_clear(search->profile, &ends[1]))
            continue;
        for (int way = 0; way <= link->both_ways; way++) {
            ProwlRoughMark *mark = mark_of(search, ends[way].triangle);
            if (!prowl_array_push(&search->memory->hops, (ProwlRoughHop){ends[way], ends[!way], link->cost * rate,
                                                                         link->handle, mark->first_hop}))
                return false;
            mark->first_hop = search->memory->hops.count - 1;
        }
    }
    return true;
}

static bool offer(RoughSearch *search, ProwlRoughNode node) {
    ProwlVector left = prowl_subtract(prowl_ground(search->target.point), node.at);
    double key = node.cost + search->greed * prowl_length(left) + prowl_slant(left);
    return prowl_array_push(&search->memory->nodes, node) &&
           prowl_heap_push(&search->crowd->heap, key, search->memory->nodes.count - 1);
}

static bool is_on_wall(const ProwlMesh *mesh, ProwlEdge edge) {
    return prowl_wall_from(mesh, prowl_edge_vertex(mesh, edge)) != PROWL_NONE;
}

// Whether the way from one edge of a triangle out through another is surely too narrow. `entry` may be PROWL_NONE.
static bool is_too_narrow(const RoughSearch *search, ProwlEdge entry, ProwlEdge exit) {
    const ProwlMesh *mesh = search->mesh;
    double squared = search->width * search->width;
    if (prowl_distance_squared(prowl_edge_start(mesh, exit), prowl_edge_end(mesh, exit)) < squared &&
        is_on_wall(mesh, exit) && is_on_wall(mesh, prowl_next_edge(exit)))
        return true;
    ProwlEdge third = prowl_next_edge(exit) == entry ? prowl_previous_edge(exit) : prowl_next_edge(exit);
    if (entry == PROWL_NONE || prowl_twin(mesh, third) != PROWL_NONE) return false;
    ProwlVector start = prowl_edge_start(mesh, third), end = prowl_edge_end(mesh, third);
    ProwlVector pivot = prowl_edge_start(mesh, prowl_previous_edge(third));
    double share = prowl_nearest_share(start, end, pivot);
    return share > 0 && share < 1 && prowl_distance_squared(prowl_between(start, end, share), pivot) < squared &&
           is_on_wall(mesh, prowl_previous_edge(third));
}

static bool expand(RoughSearch *search, int32_t number) {
    ProwlRoughNode node = search->memory->nodes.items[number];
    double rate = rate_in(search, node.triangle);
    ProwlEdge exit = node.entry == PROWL_NONE ? prowl_edge(node.triangle, 0) : node.entry;
    for (int side = node.entry == PROWL_NONE ? 0 : 1; side < 3; side++) {
        exit = prowl_next_edge(exit);
        ProwlEdge entry = prowl_twin(search->mesh, exit);
        int32_t next = prowl_edge_triangle(entry);
        if (entry == PROWL_NONE || mark_of(search, next)->node != PROWL_NONE ||
            (search->width > 0 && is_too_narrow(search, node.entry, exit)))
            continue;
        if (rate_in(search, next) > search->dearest) {
            search->has_shunned = true;
            continue;
        }
        ProwlVector at = prowl_touch_portal(prowl_edge_start(search->mesh, exit), prowl_edge_end(search->mesh, exit),
                                            node.at, prowl_ground(search->target.point));
        if (!offer(search, (ProwlRoughNode){at, node.cost + rate * prowl_distance(node.at, at), next, number, entry,
                                            PROWL_NONE}))
            return false;
    }
    for (int32_t i = mark_of(search, node.triangle)->first_hop; i != PROWL_NONE;
         i = search->memory->hops.items[i].next) {
        const ProwlRoughHop *hop = &search->memory->hops.items[i];
        double cost = node.cost + rate * prowl_distance(node.at, prowl_ground(hop->from.point)) + hop->cost;
        if (!offer(search,
                   (ProwlRoughNode){prowl_ground(hop->to.point), cost, hop->to.triangle, number, PROWL_NONE, i}))
            return false;
    }
    return true;
}

// Goes on until it closes the target's triangle, or `most` triangles, or all that it can reach.
static bool run(RoughSearch *search, ProwlPlace start, int64_t most) {
    ProwlRoughSearcher *memory = search->memory;
    ProwlHeap *heap = &search->crowd->heap;
    int32_t known = ++memory->searches == 0 ? 0 : memory->marks.count;
    memory->searches += memory->searches == 0;
    if (!prowl_array_resize(&memory->marks, search->mesh->triangles.count)) return false;
    for (int32_t i = known; i < memory->marks.count; i++) memory->marks.items[i].search = 0;
    memory->nodes.count = heap->count = 0;
    if (!list_hops(search) || !offer(search, (ProwlRoughNode){prowl_ground(start.point), 0, start.triangle, PROWL_NONE,
                                                              PROWL_NONE, PROWL_NONE}))
        return false;
    while (heap->count > 0 && most > 0) {
        int32_t number = prowl_heap_pop(heap).item, triangle = memory->nodes.items[number].triangle;
        ProwlRoughMark *mark = mark_of(search, triangle);
        if (mark->node != PROWL_NONE) continue;
        mark->node = number;
        most--;
        search->work++;
        if (triangle == search->target.triangle) return true;
        if (!expand(search, number)) return false;
    }
    return true;
}

// The nearest place to a point in the triangles that were closed; of two, the one that was cheaper to come to.
static ProwlPlace nearest_closed(RoughSearch *search, ProwlPoint point) {
    ProwlPlace nearest = search->target;
    double least = INFINITY;
    for (int32_t i = 0; i < search->memory->nodes.count; i++) {
        const ProwlRoughNode *node = &search->memory->nodes.items[i];
        if (mark_of(search, node->triangle)->node != i) continue;
        ProwlPlace place = prowl_mesh_place_in(search->mesh, node->triangle, prowl_ground(point));
        double distance = prowl_point_distance(place.point, point) + 1e-7 * node->cost;
        if (distance < least) nearest = place;
        least = prowl_min(least, distance);
        search->work++;
    }
    return nearest;
}

// A turn at a wall's very corner, moved out to where the body fits.
static ProwlPlace widen_turn(const RoughSearch *search, const ProwlStop *turn) {
    ProwlVector in = prowl_normalize(prowl_subtract(turn->at, turn[-1].at)),
                out = prowl_normalize(prowl_subtract(turn[1].at, turn->at));
    double reach = 0.55 * search->width / prowl_max(1 + prowl_dot(in, out), 0.7);
    ProwlVector outward = prowl_scale(prowl_left_of(prowl_add(in, out)), prowl_cross(in, out) > 0 ? -reach : reach);
    ProwlPlace place = prowl_stop_place(search->mesh, *turn);
    ProwlWalk walk = prowl_mesh_walk(search->mesh, place, prowl_add(turn->at, outward), NULL, NULL);
    prowl_profile_keep_clear(search->profile, &walk.end);
    return walk.end;
}

// Lays the way to `end` in the spare path, a stretch between two links at a time.
static bool trace(RoughSearch *search, ProwlPlace start, ProwlPlace end) {
    ProwlRoughSearcher *memory = search->memory;
    ProwlPath *path = &search->crowd->spare_path;
    const ProwlRoughNode *nodes = memory->nodes.items;
    int32_t count = 0, last = mark_of(search, end.triangle)->node;
    for (int32_t i = last; i != 0; i = nodes[i].parent) count++;
    if (!prowl_array_resize(&memory->chain, count + 1) || !prowl_array_reserve(&memory->route.stops, 1)) return false;
    int32_t *chain = memory->chain.items;
    for (int32_t i = last, slot = count; i != 0; i = nodes[i].parent) chain[--slot] = i;
    search->work += count;
    prowl_path_clear(path);
    for (int32_t first = 0, after = 0; first <= count; first = ++after) {
        for (; after < count && nodes[chain[after]].hop == PROWL_NONE; after++)
            chain[after] = nodes[chain[after]].entry;
        const ProwlRoughHop *hop = after < count ? &memory->hops.items[nodes[chain[after]].hop] : NULL;
        ProwlPlace stop = hop ? hop->from : end;
        if (!hop) prowl_profile_keep_clear(search->profile, &end);
        memory->route.stops.count = 1;
        memory->route.stops.items[0] = prowl_stop_at(start);
        if (!prowl_funnel_pull(&memory->funnel, search->mesh, chain + first, after - first, prowl_stop_at(stop),
                               &memory->route) ||
            !prowl_path_append(path, start.point))
            return false;
        for (const ProwlStop *turn = memory->route.stops.items + 1; turn < &prowl_array_last(&memory->route.stops);
             turn++) {
            ProwlPlace place = search->width > 0 ? widen_turn(search, turn) : prowl_stop_place(search->mesh, *turn);
            if (!prowl_path_append(path, place.point)) return false;
            search->work += search->width > 0 ? 4 : 1;
        }
        if (!prowl_path_append(path, hop ? stop.point : end.point)) return false;
        if (!hop) break;
        prowl_array_last(&path->waypoints).link = hop->link;
        start = hop->to;
    }
    return true;
}

static ProwlStatus search_roughly(RoughSearch *search, const ProwlAgent *agent, ProwlPlace start, ProwlPoint goal,
                                  bool is_brief, bool *is_whole) {
    ProwlCrowd *crowd = search->crowd;
    ProwlPoint aim = goal;
    if (is_brief && !prowl_clusters_aim(&search->memory->clusters, crowd->zone, &crowd->heap, agent->place.point, &aim,
                                        &search->work))
        return PROWL_OUT_OF_MEMORY;
    bool aims_at_goal = prowl_point_distance(aim, goal) == 0;
    bool is_on_ground = locate(search, aim, prowl_plan_snap(crowd, agent), &search->target);
    if (!is_on_ground && !prowl_mesh_nearest(search->mesh, aim, INFINITY, NULL, NULL, &search->target))
        return PROWL_UNREACHABLE;
    search->greed = is_brief ? GREED : 1;
    for (int i = 0; !is_brief && i < search->profile->costs.count; i++)
        search->greed = prowl_min(search->greed, search->profile->costs.multipliers[i]);
    double usual =
        prowl_max(rate_in(search, start.triangle), aims_at_goal ? rate_in(search, search->target.triangle) : 1);
    search->dearest = is_brief ? TOO_DEAR * prowl_max(usual, 1) : INFINITY;
    if (!run(search, start, is_brief ? (int64_t)BRIEF : INT64_MAX)) return PROWL_OUT_OF_MEMORY;
    bool has_reached = mark_of(search, search->target.triangle)->node != PROWL_NONE;
    bool is_shut_in = !has_reached && crowd->heap.count == 0 && !search->has_shunned;
    *is_whole = aims_at_goal && (has_reached || is_shut_in);
    if (!trace(search, start, has_reached ? search->target : nearest_closed(search, aim)) ||
        (!*is_whole && !prowl_path_append(&crowd->spare_path, goal)))
        return PROWL_OUT_OF_MEMORY;
    crowd->spare_path.is_partial = *is_whole && !(has_reached && is_on_ground);
    return PROWL_OK;
}

ProwlStatus prowl_plan_roughly(ProwlPlanning *planning, const ProwlAgent *agent, ProwlPoint goal, bool is_brief,
                               bool *is_whole) {
    enum { PLACING = 16, WORK_A_UNIT = 2 };
    ProwlCrowd *crowd = planning->crowd;
    ProwlProfile profile = crowd->profiles.items[agent->profile];
    ProwlPlace start = agent->place;
    // One that only sets off by this route may wait at its door for the next.
    bool uses_keys = !is_brief || profile.uncut > 0;
    if (uses_keys && !prowl_agent_use_keys(crowd, agent, &profile, &start)) return PROWL_OUT_OF_MEMORY;
    RoughSearch search = {crowd, &crowd->rough, &profile, &profile.view->mesh, prowl_agent_has_costs(crowd, agent)};
    search.has_shunned = !uses_keys && prowl_holds_keys(&profile.costs.keys);
    search.width = profile.uncut > 0 ? 1.999 * profile.own->body.clearance : 0;
    ProwlStatus status = search_roughly(&search, agent, start, goal, is_brief, is_whole);
    if (is_brief && !crowd->has_paid_for_clusters) search.work += crowd->rough.clusters.triangles;
    crowd->has_paid_for_clusters |= is_brief;
    planning->budget -= PLACING + search.work / WORK_A_UNIT + (uses_keys ? prowl_keys_work(crowd, agent) : 0);
    return status;
}

size_t prowl_rough_bytes(const ProwlRoughSearcher *searcher) {
    return prowl_clusters_bytes(&searcher->clusters) + prowl_array_bytes(&searcher->nodes) +
           prowl_array_bytes(&searcher->hops) + prowl_array_bytes(&searcher->marks);
}

void prowl_rough_free(ProwlRoughSearcher *searcher) {
    prowl_clusters_free(&searcher->clusters);
    prowl_array_free(&searcher->nodes);
    prowl_array_free(&searcher->hops);
    prowl_array_free(&searcher->marks);
    prowl_array_free(&searcher->chain);
    prowl_array_free(&searcher->funnel);
    prowl_array_free(&searcher->route.stops);
}
