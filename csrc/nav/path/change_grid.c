// Where and when a graph's walls last changed, and what that means for a cached port.
#include "nav/path/graph.h"

enum { GRID_SIDE = 32 };

typedef struct {
    uint32_t earlier, earliest; // revisions
    ProwlBounds bounds[2]; // every change after `earlier` lay in the first, and every one after `earliest` in either
} ChangeCell;

// A grid that repeats over the plane.
typedef struct ProwlChangeGrid {
    uint32_t latest[GRID_SIDE * GRID_SIDE];
    ChangeCell cells[GRID_SIDE * GRID_SIDE];
} ProwlChangeGrid;

size_t prowl_change_grid_bytes(const ProwlGraph *graph) { return graph->changes ? sizeof *graph->changes : 0; }

void prowl_change_grid_fit(ProwlGraph *graph) {
    ProwlVector size = prowl_subtract(graph->mesh->bounds.max, graph->mesh->bounds.min);
    double cells = prowl_min(sqrt(graph->mesh->vertices.count / 16.0 + 1), GRID_SIDE - 1),
           side = prowl_max(size.x, size.y);
    graph->cells_a_length = side > 0 ? cells / side : 1;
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

// A cell remembers two places, each for as long as the changes there stay about as large as the last.
static void touch_cell(ProwlChangeGrid *grid, int number, ProwlBounds bounds, uint32_t revision) {
    ChangeCell *cell = &grid->cells[number];
    ProwlVector size = prowl_subtract(bounds.max, bounds.min);
    ProwlBounds near = prowl_bounds_grown(bounds, size.x + size.y);
    if (grid->latest[number] == 0 || !holds(near, cell->bounds[0])) {
        bool returns = cell->earlier != 0 && holds(near, cell->bounds[1]);
        ProwlBounds older = returns ? cell->bounds[1] : bounds;
        if (!returns) cell->earliest = cell->earlier;
        cell->earlier = grid->latest[number];
        cell->bounds[1] = cell->bounds[0];
        cell->bounds[0] = older;
    }
    prowl_bounds_include(&cell->bounds[0], bounds.min);
    prowl_bounds_include(&cell->bounds[0], bounds.max);
    grid->latest[number] = revision;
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
            touch_cell(graph->changes, cell_at(&cells, x, y), bounds, graph->revision);
        }
    }
    return true;
}

void prowl_graph_file_port(const ProwlGraph *graph, ProwlPortHeader *header) {
    find_cells(graph, header->seen, header);
}

// Widens `stale` by the bends at which a sharp corner faces some bounds that it is outside.
static void face_bounds(const ProwlGraph *graph, int32_t vertex, int wedge, int most, ProwlBounds bounds,
                        ProwlBends *stale) {
    ProwlVector eye = graph->mesh->vertices.items[vertex];
    ProwlVector wall = prowl_subtract(graph->corners.walls.items[vertex].ends[wedge], eye);
    ProwlVector inward = prowl_scale(prowl_left_of(wall), 1 - 2 * wedge);
    ProwlVector innermost = {inward.x > 0 ? bounds.max.x : bounds.min.x, inward.y > 0 ? bounds.max.y : bounds.min.y};
    if (prowl_dot(inward, prowl_subtract(innermost, eye)) < 0) return;
    ProwlBends faced = {PROWL_ANY_BEND, -1};
    bool is_ahead = true, crosses = false; // the line of the wall
    for (int i = 0; i < 4; i++) {
        ProwlVector offset = {(i & 1 ? bounds.max.x : bounds.min.x) - eye.x,
                              (i & 2 ? bounds.max.y : bounds.min.y) - eye.y};
        double along = prowl_dot(wall, offset), across = prowl_dot(inward, offset);
        int bend = across < 0 ? -1 : prowl_bend_of(along, across);
        is_ahead &= along > 0;
        crosses |= across < 0;
        faced = (ProwlBends){bend < faced.least ? bend : faced.least, bend > faced.most ? bend : faced.most};
    }
    if (faced.most < 0 || faced.least - 2 > most) return;
    if (faced.least - 2 < stale->least) stale->least = faced.least - 2;
    if (faced.most + 2 > stale->most) stale->most = faced.most + 2;
    if (crosses && !is_ahead) stale->most = PROWL_ANY_BEND;
}

ProwlBends prowl_graph_stale_bends(const ProwlGraph *graph, int32_t port, const ProwlPortHeader *header) {
    const ProwlBends all = {0, PROWL_ANY_BEND};
    ProwlBends stale = {PROWL_ANY_BEND, -1};
    uint32_t revision = __atomic_load_n(&header->revision, __ATOMIC_RELAXED);
    int32_t vertex = prowl_node_vertex(graph, port / 2);
    bool is_sharp = vertex >= 0 && graph->corners.kinds.items[vertex] == PROWL_SHARP_CORNER &&
                    prowl_same_place(graph->mesh->vertices.items[vertex], header->eye);
    for (int y = 0; revision != graph->revision && y <= header->more_cells[1]; y++) {
        for (int x = 0; x <= header->more_cells[0]; x++) {
            if (graph->changes->latest[cell_at(header, x, y)] <= revision) continue;
            const ChangeCell *cell = &graph->changes->cells[cell_at(header, x, y)];
            for (int age = 0; age < 1 + (cell->earlier > revision); age++) {
                ProwlBounds bounds = prowl_bounds_grown(cell->bounds[age], graph->mesh->tolerance);
                if (age == 1 && cell->earliest > revision) return all;
                if (!prowl_bounds_overlap(bounds, header->seen)) continue;
                if (!is_sharp || prowl_bounds_overlap(bounds, (ProwlBounds){header->eye, header->eye})) return all;
                face_bounds(graph, vertex, port % 2, header->bend, bounds, &stale);
            }
        }
    }
    return stale;
}
