// How chance spreads over a search map, and is cleared from it. After Isla's occupancy maps, but a cell takes the best
// chance of its neighbours rather than a share, so that the front moves at exactly the target's speed.
#include "sense/tactics/search_map.h"

#include "nav/mesh/zone.h"
#include "sense/perception/perception.h"

#include <stdlib.h>

enum { USUAL_CELLS = 1200, MOST_EDGES = 4096 };

static const double LEAST_SPACING = 3; // in radii
static const double HEAD_START = 2.5;  // in spacings, since the place of a last sighting is often still in sight
static const double FADE = 1;          // over the whole radius, chance falls by about e to this power
static const double RETURN_FADE = 0.5; // the same for each spacing of ground that has been searched
static const double LEAST_CHANCE = 0.04;
static const double WORTHWHILE = 1.1; // times the chance that a cell has, for another to replace it
static const double REBUILD_SECONDS = 2;

ProwlSearchMap *prowl_search_map_create(void) {
    return (ProwlSearchMap *)prowl_allocate_zeroed(1, sizeof(ProwlSearchMap));
}

void prowl_search_map_destroy(ProwlSearchMap *map) {
    if (!map) return;
    prowl_cell_graph_free(&map->graph);
    prowl_array_free(&map->chances);
    prowl_array_free(&map->work);
    prowl_array_free(&map->order);
    prowl_array_free(&map->heap);
    prowl_free(map);
}

size_t prowl_search_map_bytes(const ProwlSearchMap *map) {
    return sizeof *map + prowl_array_bytes(&map->graph.cells) + prowl_array_bytes(&map->graph.edges) +
           prowl_array_bytes(&map->chances) + prowl_array_bytes(&map->work) + prowl_array_bytes(&map->heap);
}

void prowl_search_map_accept_zone(ProwlSearchMap *map, const ProwlZone *zone) {
    map->revision = zone->revision;
    map->link_revision = zone->link_revision;
}

void prowl_search_map_notice(ProwlSearchMap *map, const ProwlZone *zone) {
    map->is_stale |=
        map->link_revision != zone->link_revision || zone->revision - map->revision > PROWL_REMEMBERED_CHANGES;
    for (uint64_t at = map->revision; at < zone->revision && !map->is_stale; at++) {
        map->is_stale = !zone->changes[at % PROWL_REMEMBERED_CHANGES].sight_only;
    }
    prowl_search_map_accept_zone(map, zone);
}

int32_t prowl_search_map_locate(const ProwlSearchMap *map, const ProwlZone *zone, ProwlPoint point) {
    int32_t best = PROWL_NONE;
    double least = INFINITY, near = 4 * map->spacing * map->spacing;
    for (int32_t i = 0; i < map->graph.cells.count && least > 0; i++) {
        double gap = prowl_gap_squared(point, map->graph.cells.items[i].point);
        if (gap >= least) continue;
        if (zone && (gap > near || !prowl_zone_can_walk(zone, point, map->graph.cells.items[i].point))) gap += near;
        if (gap < least) best = i;
        least = prowl_min(least, gap);
    }
    return best;
}

// A failure changes nothing. Otherwise the chances are left to be filled in.
static ProwlStatus build(ProwlSearchMap *map, ProwlZone *zone, const ProwlWalker *walker) {
    // Walls cut cells short, so a quarter more are allowed for.
    double cells = prowl_clamp(1.25 * map->area / (map->spacing * map->spacing), 64, PROWL_MAX_SEARCH_CELLS);
    ProwlCellFlood flood = {map->origin, map->spacing, map->radius, (int32_t)cells, true};
    ProwlCellGraph graph = {{NULL}};
    ProwlStatus status = prowl_cell_graph_flood(&graph, zone, walker, &flood);
    if (status == PROWL_OUT_OF_MEMORY || !prowl_array_reserve(&map->chances, graph.cells.count)) {
        prowl_cell_graph_free(&graph);
        return PROWL_OUT_OF_MEMORY;
    }
    prowl_cell_graph_free(&map->graph);
    map->graph = graph;
    map->chances.count = map->graph.cells.count;
    map->built_at = map->now;
    map->is_stale = false;
    prowl_search_map_accept_zone(map, zone);
    return PROWL_OK;
}

// What would come to a cell along an edge, and when. False if that is nothing new.
static bool arrives(const ProwlSearchMap *map, int32_t from, ProwlFloodEdge edge, ProwlCellChance *arrival) {
    const ProwlCellChance *source = &map->chances.items[from], *target = &map->chances.items[edge.to];
    if (source->chance <= WORTHWHILE * target->chance) return false;
    double fade = target->was_searched ? RETURN_FADE : FADE * map->spacing / map->radius;
    double chance = source->chance / (1 + fade * edge.length);
    if (!target->was_searched) chance = prowl_max(chance, prowl_min(source->chance, LEAST_CHANCE));
    double start = target->chance > 0 ? source->since : prowl_max(source->since, target->since);
    *arrival = (ProwlCellChance){chance, start + edge.length * map->spacing / map->speed, target->was_searched};
    return chance >= prowl_max(LEAST_CHANCE, WORTHWHILE * target->chance);
}

// An entry of the heap is a cell and which of its edges. No edge leads back along a one-way link, so a narrow cell is
// never spent.
static bool offer_edges(ProwlSearchMap *map, int32_t from) {
    const ProwlFloodCell *cell = &map->graph.cells.items[from];
    map->chances.items[from].is_spent = !cell->is_narrow;
    for (int32_t at = cell->first_edge; at < cell->last_edge && at - cell->first_edge < MOST_EDGES; at++) {
        ProwlCellChance arrival;
        if (!arrives(map, from, map->graph.edges.items[at], &arrival)) continue;
        map->chances.items[from].is_spent = false;
        int32_t item = from * MOST_EDGES + at - cell->first_edge;
        if (arrival.since <= map->now && !prowl_heap_push(&map->heap, arrival.since, item)) return false;
    }
    return true;
}

static ProwlStatus spread(ProwlSearchMap *map) {
    map->heap.count = 0;
    for (int32_t i = 0; i < map->chances.count; i++) {
        const ProwlCellChance *cell = &map->chances.items[i];
        if (cell->chance > 0 && !cell->is_spent && !offer_edges(map, i)) return PROWL_OUT_OF_MEMORY;
    }
    while (map->heap.count > 0) {
        int32_t item = prowl_heap_pop(&map->heap).item, from = item / MOST_EDGES;
        ProwlFloodEdge edge = map->graph.edges.items[map->graph.cells.items[from].first_edge + item % MOST_EDGES];
        ProwlCellChance arrival;
        if (!arrives(map, from, edge, &arrival) || arrival.since > map->now) continue;
        map->chances.items[edge.to] = arrival;
        if (!offer_edges(map, edge.to)) return PROWL_OUT_OF_MEMORY;
    }
    return PROWL_OK;
}

// The cell of a sighting, if the graph that there is will do for it; or else -1.
static int32_t cell_to_reuse(ProwlSearchMap *map, const ProwlZone *zone, const ProwlLastSighting *sighting) {
    prowl_search_map_notice(map, zone);
    if (map->radius != sighting->radius || (map->is_stale && map->now >= map->built_at + REBUILD_SECONDS))
        return PROWL_NONE;
    int32_t cell = prowl_search_map_locate(map, zone, sighting->point);
    if (cell < 0 || !(map->graph.is_whole || cell < map->graph.cells.count / 16)) return PROWL_NONE;
    ProwlPoint point = map->graph.cells.items[cell].point, ground;
    bool is_there = prowl_zone_nearest(zone, sighting->point, 4 * map->spacing, &ground) == PROWL_OK &&
                    prowl_point_distance(ground, point) < 2 * map->spacing && prowl_zone_can_walk(zone, ground, point);
    return is_there ? cell : (int32_t)PROWL_NONE;
}

ProwlStatus prowl_search_map_start(ProwlSearchMap *map, ProwlZone *zone, const ProwlWalker *walker,
                                   const ProwlLastSighting *sighting, double now) {
    PROWL_ASSERT(sighting->speed > 0 && sighting->radius > 0 && walker->radius > 0);
    map->now = now;
    map->speed = sighting->speed;
    int32_t cell = cell_to_reuse(map, zone, sighting);
    if (cell < 0) {
        double area = prowl_min(prowl_zone_info(zone).area, sighting->area);
        map->spacing = prowl_max(LEAST_SPACING * walker->radius,
                                 sqrt(floor(area / (USUAL_CELLS * walker->radius * walker->radius))) * walker->radius);
        map->graph.cells.count = map->chances.count = 0;
        map->origin = sighting->point;
        map->radius = sighting->radius;
        map->area = sighting->area;
        ProwlStatus status = build(map, zone, walker);
        if (map->chances.count == 0) return status;
        cell = 0;
    }
    double since = prowl_min(sighting->time, now) - HEAD_START * map->spacing / map->speed;
    for (int32_t i = 0; i < map->chances.count; i++)
        map->chances.items[i] = (ProwlCellChance){(double)(i == cell), since};
    return spread(map);
}

typedef struct {
    int64_t key; // its column and row
    ProwlPoint point;
    ProwlCellChance chance;
    int32_t number;
} OldCell;

static int64_t key_of(const ProwlSearchMap *map, ProwlPoint point) {
    return (int64_t)prowl_clamp(floor((point.x - map->origin.x) / map->spacing + 0.5), -1e9, 1e9) * 2000000001 +
           (int64_t)prowl_clamp(floor((point.y - map->origin.y) / map->spacing + 0.5), -1e9, 1e9);
}

static int by_key(const void *left, const void *right) {
    const OldCell *a = (const OldCell *)left, *b = (const OldCell *)right;
    return a->key != b->key ? a->key < b->key ? -1 : 1 : a->number - b->number;
}

static ProwlCellChance old_chance(const ProwlSearchMap *map, const OldCell *old, int32_t count, ProwlPoint point) {
    int64_t key = key_of(map, point);
    int32_t low = 0;
    for (int32_t high = count; low < high;) {
        int32_t middle = (low + high) / 2;
        if (old[middle].key < key) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    ProwlCellChance found = {0, map->built_at - REBUILD_SECONDS};
    for (double least = map->spacing; low < count && old[low].key == key; low++) {
        double gap = prowl_point_distance(old[low].point, point);
        if (gap < least) found = old[low].chance;
        least = prowl_min(least, gap);
    }
    return found;
}

// Each new cell takes over from the old one at its place.
static ProwlStatus rebuild(ProwlSearchMap *map, ProwlZone *zone, const ProwlWalker *walker) {
    int32_t count = map->chances.count;
    OldCell *old = (OldCell *)prowl_allocate((size_t)count, sizeof *old);
    if (!old) return PROWL_OUT_OF_MEMORY;
    for (int32_t i = 0; i < count; i++) {
        ProwlPoint point = map->graph.cells.items[i].point;
        old[i] = (OldCell){key_of(map, point), point, map->chances.items[i], i};
    }
    qsort(old, (size_t)count, sizeof *old, by_key);
    ProwlStatus status = build(map, zone, walker);
    for (int32_t i = 0; i < map->chances.count && status == PROWL_OK; i++) {
        map->chances.items[i] = old_chance(map, old, count, map->graph.cells.items[i].point);
        map->chances.items[i].is_spent = false;
    }
    prowl_free(old);
    return status;
}

ProwlStatus prowl_search_map_spread(ProwlSearchMap *map, ProwlZone *zone, const ProwlWalker *walker, double now) {
    map->now = now;
    prowl_search_map_notice(map, zone);
    bool is_due = map->is_stale && map->chances.count > 0 && now >= map->built_at + REBUILD_SECONDS;
    ProwlStatus status = is_due ? rebuild(map, zone, walker) : PROWL_OK;
    return status == PROWL_OK ? spread(map) : status;
}

static void clear(ProwlSearchMap *map, int32_t number, double now) {
    const ProwlFloodCell *cell = &map->graph.cells.items[number];
    ProwlCellChance *chances = map->chances.items;
    bool had_chance = chances[number].chance > 0;
    chances[number] = (ProwlCellChance){0, now, chances[number].was_searched || had_chance};
    for (int32_t at = cell->first_edge; at < cell->last_edge && had_chance; at++) {
        chances[map->graph.edges.items[at].to].is_spent = false;
    }
}

// Whether a cell has a chance, or may be the next to get one.
static bool is_in_doubt(const ProwlSearchMap *map, int32_t number) {
    const ProwlFloodCell *cell = &map->graph.cells.items[number];
    bool has_chance = map->chances.items[number].chance > 0 || cell->is_narrow;
    for (int32_t at = cell->first_edge; at < cell->last_edge && !has_chance; at++) {
        has_chance = map->chances.items[map->graph.edges.items[at].to].chance > 0;
    }
    return has_chance;
}

ProwlStatus prowl_search_map_look(ProwlSearchMap *map, ProwlPerception *perception, const ProwlPlacedBody *viewer,
                                  const ProwlOtherSight *other, double visibility, double now) {
    const ProwlScene *scene = prowl_zone_scene(perception->zone);
    if (!scene) return PROWL_OUT_OF_MEMORY;
    double height = perception->is_flat ? 0 : prowl_perception_height(perception, viewer->body, viewer->state.radius);
    double range = perception->bodies.items[viewer->body].settings.eyes.radius * sqrt(prowl_min(visibility, 1));
    for (int32_t i = 0; i < map->chances.count; i++) {
        ProwlPoint point = map->graph.cells.items[i].point;
        if (prowl_gap_squared(viewer->state.position, point) > range * range || !is_in_doubt(map, i)) continue;
        ProwlSubject place = prowl_bare_point(point, height / 2);
        if (prowl_would_see(perception, scene, prowl_other_sight(other), viewer, &place, true) > 0) clear(map, i, now);
    }
    return PROWL_OK;
}

double prowl_search_map_chance(ProwlSearchMap *map, ProwlPoint point, bool clears) {
    int32_t cell = prowl_search_map_locate(map, NULL, point);
    if (cell < 0 || prowl_point_distance(point, map->graph.cells.items[cell].point) > 1.5 * map->spacing) return 0;
    double chance = map->chances.items[cell].chance;
    if (clears) clear(map, cell, map->now);
    return chance;
}

int32_t prowl_search_map_left(const ProwlSearchMap *map) {
    int32_t left = 0;
    for (int32_t i = 0; i < map->chances.count; i++) left += map->chances.items[i].chance > 0;
    return left;
}

double prowl_search_map_spacing(const ProwlSearchMap *map) { return map->spacing; }

bool prowl_search_map_cell(const ProwlSearchMap *map, int32_t cell, ProwlPoint *point, double *chance) {
    if (cell < 0 || cell >= map->chances.count) return false;
    *point = map->graph.cells.items[cell].point;
    *chance = map->chances.items[cell].chance;
    return true;
}
