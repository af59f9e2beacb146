#include "sense/tactics/cells.h"

#include "base/point.h"
#include "nav/mesh/lattice.h"
#include "nav/mesh/zone.h"

#include <stdlib.h>

static const double DOORWAY = 2.2; // the widest, in spacings

typedef struct {
    int32_t from, to; // the lattice's points
    double length;
} CellLink;

typedef struct {
    int32_t cell;       // PROWL_NONE until it is settled
    int32_t first_link; // those that leave it follow each other
    double rate;        // 0 until it is needed
} FloodedPoint;

typedef struct {
    ProwlCellGraph *graph;
    const ProwlCellFlood *flood;
    ProwlLattice lattice;
    PROWL_ARRAY(CellLink) links;
    PROWL_ARRAY(FloodedPoint) points; // one for each of the lattice's
} CellFlooder;

static ProwlPoint point_of(const CellFlooder *flooder, int32_t point) {
    return flooder->lattice.points.items[point].place.point;
}

static bool keep_up(CellFlooder *flooder) {
    while (flooder->points.count < flooder->lattice.points.count) {
        if (!prowl_array_push(&flooder->points, (FloodedPoint){PROWL_NONE, PROWL_NONE, 0})) return false;
    }
    return true;
}

static bool enter_link(CellFlooder *flooder, const ProwlZone *zone, const ProwlView *view, const ProwlLink *link) {
    int32_t ends[2] = {PROWL_NONE, PROWL_NONE};
    for (int i = 0; i < 2; i++) {
        ProwlPlace places[PROWL_MAX_PLACES];
        double snap = prowl_zone_default_snap(zone) + view->body.clearance;
        if (prowl_zone_locate(zone, view, i == 0 ? link->from : link->to, snap, places) == 0) return true;
        if (!prowl_lattice_enter(&flooder->lattice, places[0], &ends[i])) return false;
        if (ends[i] == PROWL_NONE) return true;
    }
    double length = link->cost >= 0 ? link->cost : prowl_point_distance(link->from, link->to);
    length = prowl_max(length, flooder->flood->spacing / 2);
    return prowl_array_push(&flooder->links, (CellLink){ends[0], ends[1], length}) &&
           (!link->both_ways || prowl_array_push(&flooder->links, (CellLink){ends[1], ends[0], length}));
}

static int by_start(const void *left, const void *right) {
    const CellLink *a = (const CellLink *)left, *b = (const CellLink *)right;
    return a->from != b->from ? a->from - b->from
           : a->to != b->to   ? a->to - b->to
                              : (a->length > b->length) - (a->length < b->length);
}

static double link_gap(const ProwlLink *link, const ProwlCellFlood *flood) {
    return prowl_min(prowl_point_distance(flood->start, link->from), prowl_point_distance(flood->start, link->to));
}

static bool enter_links(CellFlooder *flooder, const ProwlZone *zone, const ProwlView *view, const ProwlCosts *costs) {
    for (int32_t i = 0; i < zone->links.count; i++) {
        const ProwlLink *link = &zone->links.items[i];
        double gap = link_gap(link, flooder->flood);
        if (!link->enabled || gap > flooder->flood->most_cost || isinf(prowl_zone_rate(zone, costs, link->kind)))
            continue;
        if (!enter_link(flooder, zone, view, link)) return false;
    }
    if (!keep_up(flooder)) return false;
    if (flooder->links.count > 1) qsort(flooder->links.items, (size_t)flooder->links.count, sizeof(CellLink), by_start);
    for (int32_t i = flooder->links.count - 1; i >= 0; i--)
        flooder->points.items[flooder->links.items[i].from].first_link = i;
    return true;
}

static bool is_doorway(const CellFlooder *flooder, ProwlPlace place) {
    static const ProwlVector AXES[] = {{1, 0}, {0.7071, 0.7071}, {0, 1}, {-0.7071, 0.7071}};
    double reach = DOORWAY * flooder->flood->spacing, widths[PROWL_COUNT(AXES)];
    ProwlVector from = prowl_ground(place.point);
    for (int i = 0; i < PROWL_COUNT(AXES); i++) {
        ProwlVector ray = prowl_scale(AXES[i], reach);
        ProwlWalk one = prowl_mesh_walk(flooder->lattice.mesh, place, prowl_add(from, ray), NULL, NULL);
        ProwlWalk other = prowl_mesh_walk(flooder->lattice.mesh, place, prowl_subtract(from, ray), NULL, NULL);
        widths[i] = prowl_distance(prowl_ground(one.end.point), prowl_ground(other.end.point));
    }
    for (int i = 0; i < PROWL_COUNT(AXES); i++) {
        if (widths[i] < 0.99 * reach && widths[(i + 2) % PROWL_COUNT(AXES)] > 1.5 * reach) return true;
    }
    return false;
}

// Until the flood is over, an edge leads to one of the lattice's points. With a goal, the search is A*.
static bool join(CellFlooder *flooder, int32_t from, int32_t to, double length) {
    const ProwlCellFlood *flood = flooder->flood;
    FloodedPoint *point = &flooder->points.items[to];
    if (point->rate == 0) point->rate = flood->rate ? flood->rate(flood->context, point_of(flooder, to)) : 1;
    double cost = flooder->lattice.points.items[from].cost + length * point->rate;
    if (flood->goal) {
        cost += prowl_point_distance(point_of(flooder, to), *flood->goal) -
                prowl_point_distance(point_of(flooder, from), *flood->goal);
    }
    return prowl_array_push(&flooder->graph->edges, (ProwlFloodEdge){to, (float)(length / flood->spacing)}) &&
           prowl_lattice_offer(&flooder->lattice, to, from, cost);
}

static bool add_cell(CellFlooder *flooder, int32_t point) {
    ProwlCellGraph *graph = flooder->graph;
    int32_t neighbours[PROWL_LATTICE_NEIGHBOURS], count = prowl_lattice_expand(&flooder->lattice, point, neighbours);
    if (count < 0 || !keep_up(flooder)) return false;
    ProwlLatticePoint settled = flooder->lattice.points.items[point];
    int32_t parent = settled.parent == PROWL_NONE ? (int32_t)PROWL_NONE : flooder->points.items[settled.parent].cell;
    int32_t link = flooder->points.items[point].first_link;
    ProwlFloodCell cell = {settled.place.point, parent, graph->edges.count, 0, link != PROWL_NONE};
    for (int i = 0; i < count; i++) {
        double length = prowl_point_distance(cell.point, point_of(flooder, neighbours[i]));
        if (!join(flooder, point, neighbours[i], prowl_max(length, flooder->flood->spacing / 16))) return false;
    }
    for (; link != PROWL_NONE && link < flooder->links.count && flooder->links.items[link].from == point; link++) {
        if (!join(flooder, point, flooder->links.items[link].to, flooder->links.items[link].length)) return false;
    }
    cell.last_edge = graph->edges.count;
    cell.is_narrow |=
        flooder->flood->finds_doorways && count < PROWL_LATTICE_NEIGHBOURS && is_doorway(flooder, settled.place);
    flooder->points.items[point].cell = graph->cells.count;
    return prowl_array_push(&graph->cells, cell);
}

static void number_edges(const CellFlooder *flooder) {
    ProwlCellGraph *graph = flooder->graph;
    int32_t kept = 0;
    for (int32_t i = 0; i < graph->cells.count; i++) {
        ProwlFloodCell *cell = &graph->cells.items[i];
        int32_t first = kept;
        for (int32_t at = cell->first_edge; at < cell->last_edge; at++) {
            ProwlFloodEdge edge = {flooder->points.items[graph->edges.items[at].to].cell,
                                   graph->edges.items[at].length};
            if (edge.to != PROWL_NONE) graph->edges.items[kept++] = edge;
        }
        cell->first_edge = first;
        cell->last_edge = kept;
    }
    graph->edges.count = kept;
}

static ProwlStatus run(CellFlooder *flooder) {
    const ProwlCellFlood *flood = flooder->flood;
    for (int32_t point; (point = prowl_lattice_settle(&flooder->lattice)) != PROWL_NONE;) {
        ProwlLatticePoint settled = flooder->lattice.points.items[point];
        if (settled.cost > flood->most_cost || flooder->graph->cells.count == flood->most_cells) {
            return flood->goal ? PROWL_UNREACHABLE : PROWL_OK;
        }
        if (!add_cell(flooder, point)) return PROWL_OUT_OF_MEMORY;
        if (flood->goal && prowl_point_distance(settled.place.point, *flood->goal) < 1.5 * flood->spacing &&
            prowl_mesh_walks_to(flooder->lattice.mesh, settled.place, *flood->goal, flood->spacing / 2, NULL)) {
            return PROWL_OK;
        }
    }
    flooder->graph->is_whole = true;
    return flood->goal ? PROWL_UNREACHABLE : PROWL_OK;
}

// A link may lead to any door.
static bool needs_keys(const ProwlZone *zone, const ProwlKeys *keys, const ProwlCellFlood *flood, double snap) {
    ProwlVector start = prowl_ground(flood->start), goal = flood->goal ? prowl_ground(*flood->goal) : start;
    double reach = flood->most_cost + prowl_distance(start, goal) + 2 * snap;
    for (int32_t i = 0; i < zone->links.count; i++) {
        if (link_gap(&zone->links.items[i], flood) <= flood->most_cost) reach = INFINITY;
    }
    return prowl_keys_matter(zone, keys, start, start, 2 * reach);
}

ProwlStatus prowl_cell_graph_flood(ProwlCellGraph *graph, ProwlZone *zone, const ProwlWalker *walker,
                                   const ProwlCellFlood *flood) {
    PROWL_ASSERT(flood->spacing > 0);
    graph->cells.count = graph->edges.count = 0;
    graph->is_whole = false;
    ProwlBody body = prowl_body(walker->clearance, walker->costs);
    double snap = prowl_zone_default_snap(zone) + walker->clearance + 4 * flood->spacing;
    if (prowl_holds_keys(&body.keys) && !needs_keys(zone, &body.keys, flood, snap + 2 * walker->clearance))
        body.keys = zone->plain.body.keys;
    const ProwlView *view = prowl_zone_catch_up(zone) ? prowl_zone_view(zone, &body) : NULL;
    if (!view) return PROWL_OUT_OF_MEMORY;
    ProwlPlace places[PROWL_MAX_PLACES];
    if (prowl_zone_locate(zone, view, flood->start, snap, places) == 0) return PROWL_UNREACHABLE;
    CellFlooder flooder = {graph, flood};
    bool is_ready =
        prowl_lattice_start(&flooder.lattice, &view->mesh, places[0], flood->spacing, (ProwlVector){1, 0}, 1 << 24) &&
        enter_links(&flooder, zone, view, walker->costs);
    ProwlStatus status = is_ready ? run(&flooder) : PROWL_OUT_OF_MEMORY;
    if (status != PROWL_OK) graph->cells.count = 0;
    number_edges(&flooder);
    zone->work += flooder.lattice.work + flooder.lattice.points.count;
    prowl_lattice_end(&flooder.lattice);
    prowl_array_free(&flooder.links);
    prowl_array_free(&flooder.points);
    return status;
}

void prowl_cell_graph_free(ProwlCellGraph *graph) {
    prowl_array_free(&graph->cells);
    prowl_array_free(&graph->edges);
}
