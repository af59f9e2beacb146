// Where and when a graph's walls last changed, and what that means for a cached port.
#include "nav/path/tangents.h"

enum { GRID_SIDE = 32, PLACES = 4 };

// The places of a cell's changes, from the latest back. A revision of 0 marks one that is unused.
typedef struct {
    uint32_t revisions[PLACES];
    ProwlBounds bounds[PLACES];
} ChangeCell;

// A grid that repeats over the plane.
typedef struct ProwlChangeGrid {
    uint32_t latest[GRID_SIDE * GRID_SIDE];
    ChangeCell cells[GRID_SIDE * GRID_SIDE];
} ProwlChangeGrid;

size_t prowl_change_grid_bytes(const ProwlTangents *tangents) {
    return tangents->changes ? sizeof(ProwlChangeGrid) : 0;
}

// The cells that some bounds cover, before they are wrapped.
typedef struct {
    int64_t first[2], last[2];
} Cells;

static inline Cells cells_of(const ProwlTangents *tangents, ProwlBounds bounds) {
    const double ends[4] = {bounds.min.x, bounds.max.x, bounds.min.y, bounds.max.y};
    int64_t at[4];
    for (int i = 0; i < 4; i++) at[i] = (int64_t)prowl_clamp(ends[i] * tangents->cells_a_length + 0x1p40, 0, 0x1p41);
    for (int i = 0; i < 4; i += 2) at[i + 1] = at[i + 1] < at[i] + GRID_SIDE ? at[i + 1] : at[i] + GRID_SIDE - 1;
    return (Cells){{at[0], at[2]}, {at[1], at[3]}};
}

static inline int cell_at(int64_t x, int64_t y) {
    return (int)((y & (GRID_SIDE - 1)) * GRID_SIDE + (x & (GRID_SIDE - 1)));
}

// A place lasts for as long as the changes there stay about as large as the last. The two oldest are joined for room.
static void touch_cell(ProwlChangeGrid *grid, int number, ProwlBounds bounds, uint32_t revision) {
    ChangeCell *cell = &grid->cells[number];
    ProwlVector size = prowl_subtract(bounds.max, bounds.min);
    ProwlBounds near = prowl_bounds_grown(bounds, size.x + size.y);
    int age = 0;
    while (age < PLACES && cell->revisions[age] != 0 && !prowl_bounds_hold(near, cell->bounds[age])) age++;
    if (age == PLACES) {
        age--;
        prowl_bounds_join(&cell->bounds[age - 1], cell->bounds[age]);
    } else if (cell->revisions[age] != 0) {
        prowl_bounds_join(&bounds, cell->bounds[age]);
    }
    for (; age > 0; age--) {
        cell->revisions[age] = cell->revisions[age - 1];
        cell->bounds[age] = cell->bounds[age - 1];
    }
    cell->bounds[0] = bounds;
    grid->latest[number] = cell->revisions[0] = revision;
}

bool prowl_tangents_touch(ProwlTangents *tangents, ProwlBounds bounds) {
    if (tangents->revision == UINT32_MAX) {
        prowl_tangents_free(tangents);
        tangents->revision = 0;
    }
    if (tangents->bytes == 0 || bounds.min.x > bounds.max.x) return true;
    if (!tangents->changes) {
        const ProwlMesh *mesh = tangents->graph->mesh;
        ProwlVector size = prowl_subtract(mesh->bounds.max, mesh->bounds.min);
        double cells = prowl_min(sqrt(mesh->vertices.count / 16.0 + 1), GRID_SIDE - 1),
               side = prowl_max(size.x, size.y);
        tangents->cells_a_length = side > 0 ? cells / side : 1;
        tangents->changes = (ProwlChangeGrid *)prowl_allocate_zeroed(1, sizeof(ProwlChangeGrid));
        if (!tangents->changes) return false;
    }
    bounds = prowl_bounds_grown(bounds, tangents->graph->mesh->tolerance);
    Cells cells = cells_of(tangents, bounds);
    tangents->revision++;
    for (int64_t y = cells.first[1]; y <= cells.last[1]; y++) {
        for (int64_t x = cells.first[0]; x <= cells.last[0]; x++)
            touch_cell(tangents->changes, cell_at(x, y), bounds, tangents->revision);
    }
    return true;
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

ProwlBends prowl_stale_bends(const ProwlTangents *tangents, int32_t port, const ProwlPort *cached) {
    const ProwlGraph *graph = tangents->graph;
    const ProwlBends all = {0, PROWL_ANY_BEND};
    ProwlBends stale = {PROWL_ANY_BEND, -1};
    uint32_t revision = __atomic_load_n(&cached->revision, __ATOMIC_RELAXED);
    if (revision == tangents->revision) return stale;
    ProwlVector eye = graph->mesh->vertices.items[port / 2];
    ProwlBounds seen = prowl_port_bounds(cached);
    if (!prowl_port_is_at(cached, eye)) return all;
    bool is_sharp = graph->corners.kinds.items[port / 2] == PROWL_SHARP_CORNER;
    Cells cells = cells_of(tangents, seen);
    ProwlBounds faced = prowl_empty_bounds();
    for (int64_t y = cells.first[1]; y <= cells.last[1]; y++) {
        for (int64_t x = cells.first[0]; x <= cells.last[0]; x++) {
            if (tangents->changes->latest[cell_at(x, y)] <= revision) continue;
            const ChangeCell *cell = &tangents->changes->cells[cell_at(x, y)];
            for (int age = 0; age < PLACES && cell->revisions[age] > revision; age++) {
                ProwlBounds bounds = cell->bounds[age];
                if (!prowl_bounds_overlap(bounds, seen)) continue;
                if (!is_sharp || prowl_bounds_overlap(bounds, (ProwlBounds){eye, eye})) return all;
                if (prowl_bounds_hold(faced, bounds)) continue; // as a change that spans several cells is
                faced = bounds;
                face_bounds(graph, port / 2, port % 2, cached->bend, bounds, &stale);
                if (stale.least <= 0 && stale.most >= cached->bend) return all;
            }
        }
    }
    return stale;
}
