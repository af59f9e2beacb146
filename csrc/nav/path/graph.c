#include "nav/path/graph.h"

#include "base/invariant.h"
#include "nav/mesh/query.h"

#include <string.h>

enum { GRID_SIDE = 64 };

typedef struct {
    uint32_t latest, earlier; // revisions: every change after `earlier` lay within `bounds`
    ProwlBounds bounds;
} ChangeCell;

// A grid that repeats over the plane.
typedef struct ProwlChangeGrid {
    ChangeCell cells[GRID_SIDE * GRID_SIDE];
} ProwlChangeGrid;

static size_t size_for(int32_t count) { return sizeof(ProwlPortHeader) + (size_t)count * sizeof(ProwlSegment); }

static void drop_port(ProwlGraph *graph, int32_t port) {
    graph->bytes -= size_for(graph->ports.items[port]->count);
    graph->cached_ports--;
    prowl_free(graph->ports.items[port]);
    graph->ports.items[port] = NULL;
}

void prowl_graph_forget(ProwlGraph *graph) {
    for (int32_t port = 0; port < graph->ports.count && graph->cached_ports > 0; port++) {
        if (graph->ports.items[port]) drop_port(graph, port);
    }
    PROWL_ASSERT(graph->bytes == 0);
    graph->misses = 0;
}

// A mesh that shrinks keeps its ports, which are stale if ever used again.
static bool provide_ports(ProwlGraph *graph) {
    int64_t ports = 2 * ((int64_t)graph->sites.places.count + graph->mesh->vertices.count);
    // NOLINTNEXTLINE(bugprone-sizeof-expression): the items are pointers
    if (!prowl_array_reserve(&graph->ports, ports)) return false;
    while (graph->ports.count < ports) graph->ports.items[graph->ports.count++] = NULL;
    return true;
}

bool prowl_graph_reset(ProwlGraph *graph) {
    prowl_graph_forget(graph);
    graph->ports.count = 0;
    ProwlVector size = prowl_subtract(graph->mesh->bounds.max, graph->mesh->bounds.min);
    double cells = prowl_clamp(graph->mesh->vertices.count / 8.0, 16, GRID_SIDE - 1), side = prowl_max(size.x, size.y);
    graph->cells_a_length = side > 0 ? prowl_min(sqrt(graph->mesh->vertices.count / 8.0 + 1), cells) / side : 1;
    return provide_ports(graph) && prowl_corners_update(&graph->corners, graph->mesh, NULL);
}

// The cell of the change grid at a coordinate, before it is wrapped.
static inline int64_t cell_of(const ProwlGraph *graph, double coordinate) {
    return (int64_t)prowl_clamp(coordinate * graph->cells_a_length + 0x1p40, 0, 0x1p41);
}

static void find_cells(const ProwlGraph *graph, ProwlBounds bounds, ProwlPortHeader *header) {
    const double ends[2][2] = {{bounds.min.x, bounds.max.x}, {bounds.min.y, bounds.max.y}};
    for (int axis = 0; axis < 2; axis++) {
        int64_t first = cell_of(graph, ends[axis][0]), last = cell_of(graph, ends[axis][1]);
        header->first_cell[axis] = (uint8_t)(first % GRID_SIDE);
        header->more_cells[axis] = (uint8_t)(last - first < GRID_SIDE ? last - first : GRID_SIDE - 1);
    }
}

static inline int cell_at(const ProwlPortHeader *header, int x, int y) {
    return ((header->first_cell[1] + y) & (GRID_SIDE - 1)) * GRID_SIDE +
           ((header->first_cell[0] + x) & (GRID_SIDE - 1));
}

static bool holds(ProwlBounds outer, ProwlBounds inner) {
    return outer.min.x <= inner.min.x && outer.min.y <= inner.min.y && outer.max.x >= inner.max.x &&
           outer.max.y >= inner.max.y;
}

// A cell remembers where its changes lay for as long as they stay about as large as the last.
static void touch_cell(ChangeCell *cell, ProwlBounds bounds, uint32_t revision) {
    ProwlVector size = prowl_subtract(bounds.max, bounds.min);
    if (!holds(prowl_bounds_grown(bounds, size.x + size.y), cell->bounds)) {
        cell->earlier = cell->latest;
        cell->bounds = bounds;
    }
    if (cell->latest == 0) cell->bounds = bounds;
    prowl_bounds_include(&cell->bounds, bounds.min);
    prowl_bounds_include(&cell->bounds, bounds.max);
    cell->latest = revision;
}

bool prowl_graph_touch(ProwlGraph *graph, ProwlBounds bounds) {
    if (graph->revision == UINT32_MAX) {
        prowl_graph_forget(graph);
        prowl_free(graph->changes);
        graph->changes = NULL;
        graph->revision = 0;
    }
    if (graph->cached_ports == 0 || bounds.min.x > bounds.max.x) return true;
    if (!graph->changes) graph->changes = (ProwlChangeGrid *)prowl_allocate_zeroed(1, sizeof *graph->changes);
    if (!graph->changes) return false;
    ProwlPortHeader cells;
    find_cells(graph, bounds, &cells);
    graph->revision++;
    for (int y = 0; y <= cells.more_cells[1]; y++) {
        for (int x = 0; x <= cells.more_cells[0]; x++) {
            touch_cell(&graph->changes->cells[cell_at(&cells, x, y)], bounds, graph->revision);
        }
    }
    return true;
}

bool prowl_graph_update(ProwlGraph *graph, const ProwlChange *change) {
    return prowl_graph_touch(graph, change->walls) && provide_ports(graph) &&
           prowl_corners_update(&graph->corners, graph->mesh, &change->bounds);
}

// Whether all of some bounds lies right of a ray.
static bool is_right_of(ProwlBounds bounds, ProwlVector eye, ProwlVector direction) {
    ProwlVector leftmost = {direction.y > 0 ? bounds.min.x : bounds.max.x,
                            direction.x > 0 ? bounds.max.y : bounds.min.y};
    return prowl_cross(direction, prowl_subtract(leftmost, eye)) < 0;
}

static bool may_see(const ProwlGraph *graph, int32_t port, const ProwlPortHeader *header, ProwlBounds bounds) {
    int32_t vertex = prowl_node_vertex(graph, port / 2);
    ProwlVector eye = prowl_node_place(graph, port / 2);
    if (!prowl_bounds_overlap(bounds, header->seen)) return false;
    if (vertex < 0 || graph->corners.kinds.items[vertex] != PROWL_SHARP_CORNER) return true;
    if (!prowl_same_place(eye, header->eye)) return true;
    ProwlVector wall = prowl_bend_direction(&graph->corners, graph->mesh, vertex, port % 2, 0);
    ProwlVector far = prowl_bend_direction(&graph->corners, graph->mesh, vertex, port % 2, header->bend + 8);
    bounds = prowl_bounds_grown(bounds, graph->mesh->tolerance);
    return !is_right_of(bounds, eye, port % 2 == 0 ? wall : far) &&
           !is_right_of(bounds, eye, prowl_scale(port % 2 == 0 ? far : wall, -1));
}

bool prowl_graph_recheck(const ProwlGraph *graph, int32_t port, ProwlPortHeader *header) {
    uint32_t revision = __atomic_load_n(&header->revision, __ATOMIC_RELAXED);
    for (int y = 0; y <= header->more_cells[1]; y++) {
        for (int x = 0; x <= header->more_cells[0]; x++) {
            const ChangeCell *cell = &graph->changes->cells[cell_at(header, x, y)];
            if (cell->latest <= revision) continue;
            if (cell->earlier > revision || may_see(graph, port, header, cell->bounds)) return false;
        }
    }
    __atomic_store_n(&header->revision, graph->revision, __ATOMIC_RELAXED);
    return true;
}

size_t prowl_graph_bytes(const ProwlGraph *graph) {
    return prowl_corners_bytes(&graph->corners) + prowl_sites_bytes(&graph->sites) +
           prowl_array_bytes(&graph->link_ends) + (size_t)graph->ports.capacity * sizeof(void *) + graph->bytes +
           (graph->changes ? sizeof *graph->changes : 0);
}

void prowl_graph_free(ProwlGraph *graph) {
    prowl_graph_forget(graph);
    prowl_array_free(&graph->ports);
    prowl_array_free(&graph->link_ends);
    prowl_corners_free(&graph->corners);
    prowl_sites_free(&graph->sites);
    prowl_free(graph->changes);
}

bool prowl_graph_segment(const ProwlGraph *graph, ProwlVector from, int32_t node, ProwlSegment *segment) {
    int32_t vertex = prowl_node_vertex(graph, node);
    *segment = (ProwlSegment){2 * node, 0, PROWL_ANY_BEND};
    if (vertex < 0 || graph->corners.kinds.items[vertex] != PROWL_SHARP_CORNER) return true;
    ProwlVector offset = prowl_subtract(graph->mesh->vertices.items[vertex], from);
    int wedge = prowl_wedge_toward(&graph->corners, graph->mesh, vertex, from);
    if (wedge == PROWL_NONE || (offset.x == 0 && offset.y == 0)) return false;
    segment->onward += 1 - wedge;
    segment->limit =
        (uint16_t)(prowl_bend(&graph->corners, graph->mesh, vertex, 1 - wedge, offset) + 1); // for rounding
    return true;
}

static inline int64_t order_of(ProwlSegment segment) { return (int64_t)segment.bend << 32 | segment.onward; }

// Shell's sort, since most ports have so few segments that qsort's calls would take longer than finding them did.
static void sort_segments(ProwlSegment *segments, int32_t count) {
    for (int32_t gap = count / 5 + 1; gap > 0; gap = (gap + 1) / 3) {
        for (int32_t i = gap; i < count; i++) {
            ProwlSegment held = segments[i];
            int32_t hole = i;
            for (; hole >= gap && order_of(segments[hole - gap]) > order_of(held); hole -= gap) {
                segments[hole] = segments[hole - gap];
            }
            segments[hole] = held;
        }
    }
}

// Fills in the segments to what an expansion saw from a port, each once, and gives their number.
static int32_t collect(const ProwlGraph *graph, int32_t port, int bend, const ProwlExpansion *expansion,
                       ProwlSegment *segments) {
    int32_t vertex = prowl_node_vertex(graph, port / 2), count = 0, kept = 0;
    for (int32_t i = 0; i < prowl_seen_count(expansion); i++) {
        int32_t node = prowl_seen_node(&graph->sites, expansion, i);
        if (node == port / 2 || !prowl_graph_segment(graph, expansion->eye, node, &segments[count])) continue;
        ProwlVector direction = prowl_subtract(prowl_node_place(graph, node), expansion->eye);
        if (vertex >= 0) segments[count].bend = prowl_bend(&graph->corners, graph->mesh, vertex, port % 2, direction);
        count += segments[count].bend <= bend;
    }
    sort_segments(segments, count);
    for (int32_t i = 0; i < count; i++) {
        if (kept == 0 || segments[i].onward != segments[kept - 1].onward) segments[kept++] = segments[i];
    }
    return kept;
}

static bool cache_port(ProwlGraph *graph, int32_t port, int bend, const ProwlGraphReader *reader) {
    size_t size = size_for(reader->found.count);
    if (!reader->is_shared && graph->ports.items[port]) drop_port(graph, port);
    if (__atomic_load_n(&graph->bytes, __ATOMIC_RELAXED) >= graph->most_bytes) return false;
    ProwlPortHeader *header = (ProwlPortHeader *)prowl_allocate(1, size), *none = NULL;
    if (!header) return false;
    header->revision = graph->revision;
    header->bend = (uint16_t)bend;
    header->count = reader->found.count;
    find_cells(graph, reader->expansion.bounds, header);
    header->eye = reader->expansion.eye;
    header->seen = reader->expansion.bounds;
    memcpy(header + 1, reader->found.items, size - sizeof *header);
    if (!__atomic_compare_exchange_n(&graph->ports.items[port], &none, header, false, __ATOMIC_RELEASE,
                                     __ATOMIC_RELAXED)) {
        prowl_free(header);
        return false;
    }
    __atomic_fetch_add(&graph->bytes, size, __ATOMIC_RELAXED);
    __atomic_fetch_add(&graph->cached_ports, 1, __ATOMIC_RELAXED);
    return true;
}

// A port that is asked for more, and has not changed, is likely to be asked again. Threads cannot widen one later.
static int bend_to_find(const ProwlGraph *graph, int32_t port, int limit, const ProwlGraphReader *reader) {
    ProwlPortHeader *header = __atomic_load_n(&graph->ports.items[port], __ATOMIC_ACQUIRE);
    if (reader->is_shared && !header && __atomic_load_n(&graph->bytes, __ATOMIC_RELAXED) < graph->most_bytes) {
        return PROWL_ANY_BEND;
    }
    bool widens =
        header && !reader->is_shared && header->bend < limit && prowl_graph_cached(graph, port, 0, true).items;
    int bend = widens ? 2 * limit + 2048 : limit + limit / 8 + 64;
    return bend < PROWL_ANY_BEND ? bend : (int)PROWL_ANY_BEND;
}

ProwlSegments prowl_graph_find_segments(ProwlGraph *graph, int32_t port, int limit, ProwlGraphReader *reader) {
    int bend = bend_to_find(graph, port, limit, reader);
    int32_t vertex = prowl_node_vertex(graph, port / 2);
    ProwlExpansion *expansion = &reader->expansion;
    PROWL_ASSERT(vertex < 0 || graph->corners.kinds.items[vertex] != PROWL_NO_CORNER);
    prowl_expansion_use(expansion, graph->mesh, &graph->corners, &graph->sites);
    bool expanded = vertex >= 0 ? prowl_expand_from_corner(expansion, vertex, port % 2, bend)
                                : prowl_expand_from_place(expansion, graph->sites.places.items[port / 2]);
    if (!expanded || !prowl_array_reserve(&reader->found, prowl_seen_count(expansion) + 1)) {
        return (ProwlSegments){NULL, -1};
    }
    reader->found.count = collect(graph, port, bend, expansion, reader->found.items);
    if (!cache_port(graph, port, bend, reader)) __atomic_fetch_add(&graph->misses, 1, __ATOMIC_RELAXED);
    return (ProwlSegments){reader->found.items, reader->found.count};
}

size_t prowl_graph_reader_bytes(const ProwlGraphReader *reader) {
    return prowl_expansion_bytes(&reader->expansion) + prowl_array_bytes(&reader->found);
}

void prowl_graph_reader_free(ProwlGraphReader *reader) {
    prowl_expansion_free(&reader->expansion);
    prowl_array_free(&reader->found);
}

bool prowl_snapshot_take(ProwlSnapshot *snapshot, const ProwlMesh *mesh, const ProwlGraph *links) {
    ProwlGraph *graph = &snapshot->graph;
    graph->mesh = &snapshot->mesh;
    if (!prowl_mesh_copy(&snapshot->mesh, mesh)) return false;
    if (links && (!prowl_array_copy(&graph->sites.places, &links->sites.places) ||
                  !prowl_array_copy(&graph->link_ends, &links->link_ends))) {
        return false;
    }
    for (int32_t site = 0; site < graph->link_ends.count && mesh != links->mesh; site++) {
        ProwlPlace *place = &graph->sites.places.items[site], found[PROWL_MAX_PLACES];
        if (place->triangle == PROWL_NONE) continue;
        *place = prowl_mesh_locate(mesh, place->point, 0, found) > 0 ? found[0] : prowl_no_site();
    }
    return prowl_sites_file(&graph->sites, graph->mesh) && prowl_graph_reset(graph);
}

size_t prowl_snapshot_bytes(const ProwlSnapshot *snapshot) {
    return prowl_mesh_bytes(&snapshot->mesh) + prowl_graph_bytes(&snapshot->graph);
}

void prowl_snapshot_free(ProwlSnapshot *snapshot) {
    prowl_graph_free(&snapshot->graph);
    prowl_mesh_free(&snapshot->mesh);
}
