// Where on a search map each searcher should go.
#include "sense/tactics/search_map.h"

#include "base/random.h"

enum { BLURS = 3, LEAST_GUARDED = 16, GUARDED_SHARE = 12 };

static const double WHIM = 0.2;      // how much luck counts
static const double APART = 2.5;     // in ranges: the walk from a rival's goal within which a cell is worth less
static const double LIKELY = 0.3;    // the share of the best chance from which a cell is to be shut in
static const double POSTS_APART = 4; // in spacings

static double *distance_in(ProwlCellWork *work, bool is_mine) { return is_mine ? &work->mine : &work->rivals; }

static bool begin(ProwlSearchMap *map) {
    int32_t count = map->chances.count;
    if (!prowl_array_resize(&map->work, count) || !prowl_array_reserve(&map->order, count)) return false;
    for (int32_t i = 0; i < count; i++) {
        map->work.items[i] = (ProwlCellWork){INFINITY, INFINITY, map->chances.items[i].chance, 0, -1};
    }
    map->order.count = 0;
    return true;
}

static void add_source(ProwlSearchMap *map, int32_t cell, bool is_mine) {
    double *distance = distance_in(&map->work.items[cell], is_mine);
    if (*distance > 0) map->order.items[map->order.count++] = cell;
    *distance = 0;
}

// A breadth-first flood from the sources in `order`, to which it adds each cell that it reaches. Its distances are a
// little long here and there, which a choice can bear, and it is several times as fast as Dijkstra's.
// It ends at the distance `limit`, or `beyond` past the first cell that has a chance and is far from the rivals.
static void flood(ProwlSearchMap *map, bool is_mine, double limit, double beyond) {
    ProwlCellWork *work = map->work.items;
    for (int32_t rank = 0; rank < map->order.count; rank++) {
        int32_t from = map->order.items[rank];
        double so_far = *distance_in(&work[from], is_mine);
        if (work[from].weight > 0 && work[from].rivals == INFINITY) limit = prowl_min(limit, so_far + beyond);
        const ProwlFloodCell *cell = &map->graph.cells.items[from];
        for (int32_t at = cell->first_edge; at < cell->last_edge; at++) {
            ProwlFloodEdge edge = map->graph.edges.items[at];
            double distance = so_far + edge.length, *known = distance_in(&work[edge.to], is_mine);
            if (distance >= *known || distance > limit) continue;
            if (*known == INFINITY) {
                map->order.items[map->order.count++] = edge.to;
                work[edge.to].parent = from;
            }
            *known = distance;
        }
    }
}

static void flood_from_searcher(ProwlSearchMap *map, const ProwlZone *zone, ProwlPoint position, double beyond) {
    map->order.count = 0;
    add_source(map, prowl_search_map_locate(map, zone, position), true);
    flood(map, true, INFINITY, beyond);
}

// Makes the weight of each cell in `order` that has a chance the sum of the chances about it.
static void blur(ProwlSearchMap *map) {
    ProwlCellWork *work = map->work.items;
    int32_t *order = map->order.items, count = 0;
    for (int32_t rank = 0; rank < map->order.count; rank++) {
        if (work[order[rank]].weight > 0) order[count++] = order[rank];
    }
    map->order.count = count;
    for (int pass = 0; pass < BLURS; pass++) {
        for (int32_t rank = 0; rank < count; rank++) {
            const ProwlFloodCell *cell = &map->graph.cells.items[order[rank]];
            double sum = work[order[rank]].weight;
            for (int32_t at = cell->first_edge; at < cell->last_edge; at++)
                sum += work[map->graph.edges.items[at].to].weight;
            work[order[rank]].spare = sum;
        }
        for (int32_t rank = 0; rank < count; rank++) work[order[rank]].weight = work[order[rank]].spare;
    }
}

ProwlStatus prowl_search_map_choose(ProwlSearchMap *map, const ProwlZone *zone, const ProwlSearchMapQuery *query,
                                    ProwlPoint *goal) {
    if (map->chances.count == 0) return PROWL_UNREACHABLE;
    double range = query->range / map->spacing, apart = APART * range, most = 0;
    if (!begin(map)) return PROWL_OUT_OF_MEMORY;
    for (int32_t i = 0; i < query->rival_count; i++)
        add_source(map, prowl_search_map_locate(map, NULL, query->rivals[i]), false);
    flood(map, false, apart, INFINITY);
    flood_from_searcher(map, zone, query->position, range);
    blur(map);
    for (int32_t rank = 0; rank < map->order.count; rank++) {
        int32_t i = map->order.items[rank];
        const ProwlCellWork *work = &map->work.items[i];
        ProwlRandom whim = {query->seed + (uint64_t)i};
        double room = prowl_min(work->rivals / apart, 1), luck = 1 - WHIM * prowl_random_share(&whim);
        double worth = sqrt(work->weight) * (0.02 + room * room) * luck / (work->mine + range / 2);
        if (worth > most) *goal = map->graph.cells.items[i].point;
        most = prowl_max(most, worth);
    }
    // What is left may lie behind a one-way link.
    for (int32_t i = 0; i < map->chances.count && most == 0; i++) {
        *goal = map->graph.cells.items[i].point;
        most = map->chances.items[i].chance;
    }
    return most > 0 ? PROWL_OK : PROWL_UNREACHABLE;
}

static bool is_taken(const ProwlSearchMap *map, const ProwlSearchMapQuery *query, ProwlPoint point) {
    for (int32_t i = 0; i < query->rival_count; i++) {
        if (prowl_point_distance(query->rivals[i], point) < POSTS_APART * map->spacing) return true;
    }
    return false;
}

// In the tree of the ways out from where the target likely is, a cell guards the ground that hangs from it.
ProwlStatus prowl_search_map_exit(ProwlSearchMap *map, const ProwlZone *zone, const ProwlSearchMapQuery *query,
                                  ProwlPoint *station, ProwlPoint *inward) {
    double best_chance = 0, most = 0;
    for (int32_t i = 0; i < map->chances.count; i++) best_chance = prowl_max(best_chance, map->chances.items[i].chance);
    int32_t clear = 0;
    bool has_doorway = false;
    for (int32_t i = 0; i < map->chances.count; i++) {
        bool is_clear = map->chances.items[i].chance < LIKELY * best_chance;
        clear += is_clear;
        has_doorway |= is_clear && map->graph.cells.items[i].is_narrow;
    }
    double least_guarded = prowl_max(LEAST_GUARDED, (double)map->chances.count / GUARDED_SHARE);
    if (!has_doorway || clear < least_guarded) return PROWL_UNREACHABLE;
    if (!begin(map)) return PROWL_OUT_OF_MEMORY;
    flood_from_searcher(map, zone, query->position, INFINITY);
    ProwlCellWork *work = map->work.items;
    map->order.count = 0;
    for (int32_t i = 0; i < map->work.count; i++) {
        work[i].parent = -1;
        if (map->chances.items[i].chance >= LIKELY * best_chance) add_source(map, i, false);
    }
    flood(map, false, INFINITY, INFINITY);
    double range = query->range / map->spacing;
    for (int32_t rank = map->order.count - 1; rank >= 0; rank--) {
        int32_t i = map->order.items[rank], parent = work[i].parent;
        if (parent < 0) continue;
        work[parent].spare += ++work[i].spare;
        const ProwlFloodCell *cell = &map->graph.cells.items[i];
        double worth = work[i].spare / (work[i].mine + work[i].rivals + range);
        bool is_in_time = work[i].mine <= work[i].rivals;
        if (!cell->is_narrow || work[i].spare < least_guarded || !is_in_time || worth <= most ||
            is_taken(map, query, cell->point))
            continue;
        most = worth;
        *station = cell->point;
        *inward = map->graph.cells.items[work[parent].parent < 0 ? parent : work[parent].parent].point;
    }
    return most > 0 ? PROWL_OK : PROWL_UNREACHABLE;
}
