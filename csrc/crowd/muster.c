// A flood over a lattice, from point to neighbouring point by straight walks, so that it goes round a rock but never
// through a wall.
#include "crowd/muster.h"

#include "base/heap.h"

typedef struct {
    ProwlPlace place;
    int32_t column, row, steps;
} Cell;

typedef struct {
    const ProwlMuster *muster;
    int32_t side;
    bool *is_reached;
    PROWL_ARRAY(Cell) cells;
    ProwlHeap heap;
} Flood;

static bool reach(Flood *flood, Cell cell) {
    const ProwlMuster *muster = flood->muster;
    ProwlVector offset = prowl_subtract(prowl_ground(cell.place.point), muster->goal);
    double ring = prowl_max(fabs(prowl_dot(muster->forward, offset)), fabs(prowl_cross(muster->forward, offset)));
    flood->is_reached[cell.row * flood->side + cell.column] = true;
    // Ground that is near the goal only as the crow flies comes late.
    double key = prowl_max(ring / muster->spacing, 0.25 * cell.steps) + 1e-3 * cell.steps;
    return prowl_heap_push(&flood->heap, key, flood->cells.count) && prowl_array_push(&flood->cells, cell);
}

static bool spread(Flood *flood, Cell from) {
    static const int WAYS[4][2] = {{1, 0}, {0, 1}, {-1, 0}, {0, -1}};
    const ProwlMuster *muster = flood->muster;
    for (int way = 0; way < PROWL_COUNT(WAYS); way++) {
        int32_t column = from.column + WAYS[way][0], row = from.row + WAYS[way][1];
        if (column < 0 || row < 0 || column >= flood->side || row >= flood->side ||
            flood->is_reached[row * flood->side + column])
            continue;
        ProwlVector step = prowl_add(prowl_scale(muster->forward, WAYS[way][0]),
                                     prowl_scale(prowl_left_of(muster->forward), WAYS[way][1]));
        ProwlVector to = prowl_add(prowl_ground(from.place.point), prowl_scale(step, muster->spacing));
        ProwlWalk walk = prowl_mesh_walk(muster->mesh, from.place, to, NULL, NULL);
        if (walk.wall == PROWL_NONE && !reach(flood, (Cell){walk.end, column, row, from.steps + 1})) return false;
    }
    return true;
}

ProwlStatus prowl_muster(const ProwlMuster *muster, ProwlPoint *points, int32_t count) {
    int32_t half = 2 * (int32_t)sqrt(count) + 16, found = 0;
    Flood flood = {muster, 2 * half + 1};
    flood.is_reached = prowl_allocate_zeroed((size_t)flood.side * (size_t)flood.side, sizeof(bool));
    bool has_memory = flood.is_reached && reach(&flood, (Cell){muster->start, half, half, 0});
    while (has_memory && found < count && flood.heap.count > 0) {
        Cell cell = flood.cells.items[prowl_heap_pop(&flood.heap).item];
        points[found++] = cell.place.point;
        has_memory = spread(&flood, cell);
    }
    prowl_free(flood.is_reached);
    prowl_array_free(&flood.cells);
    prowl_array_free(&flood.heap);
    return !has_memory ? PROWL_OUT_OF_MEMORY : found < count ? PROWL_UNREACHABLE : PROWL_OK;
}
