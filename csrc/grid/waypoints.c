// Turning the cells of a route into a path: all of them, only the turns, or the fewest that straight lines can join.
#include "base/invariant.h"
#include "base/vector.h"
#include "grid/query.h"

// The stops that a path may use. Stop 0 is the exact start, stops 1 to `last` - 1 are the centres of the route's cells,
// and stop `last` is the exact goal. A unit can always go from one stop to the next.
typedef struct {
    const ProwlGridView *view;
    const ProwlGridCell *cells;
    int32_t last;
    ProwlVector start, goal;
    bool minds_costs;
} Stops;

static Stops stops_of(const ProwlGridQuery *query, const ProwlGridView *view, const ProwlGridCells *route) {
    ProwlVector goal = query->is_partial ? prowl_cell_centre(query->target) : query->to.place;
    bool minds_costs = query->options.smooth && prowl_grid_costs_vary(view->grid);
    return (Stops){view, route->items, route->count + 1, query->from.place, goal, minds_costs};
}

static ProwlGridCell cell_of(const Stops *stops, int32_t stop) {
    return stops->cells[stop - (stop > 0) - (stop == stops->last)];
}

static ProwlVector place_of(const Stops *stops, int32_t stop) {
    if (stop == 0) return stops->start;
    return stop == stops->last ? stops->goal : prowl_cell_centre(cell_of(stops, stop));
}

// A short cut may cross nothing dearer than the cheapest cell that it replaces, so it never costs more.
static bool may_skip(const Stops *stops, int32_t from, int32_t to) {
    double ceiling = INFINITY;
    for (int32_t stop = from + 1; stops->minds_costs && stop <= to; stop++) {
        ceiling = prowl_min(ceiling, prowl_view_cost(stops->view, cell_of(stops, stop)));
    }
    return prowl_view_line_is_clear(stops->view, place_of(stops, from), place_of(stops, to), ceiling);
}

static bool is_turn(const Stops *stops, int32_t stop) {
    const ProwlGridCell *cell = &stops->cells[stop - 1];
    return cell[1].column + cell[-1].column != 2 * cell->column || cell[1].row + cell[-1].row != 2 * cell->row;
}

// The first turn after a stop, or else the centre of the last cell.
static int32_t next_turn(const Stops *stops, int32_t stop) {
    for (stop = stop < 1 ? 2 : stop + 1; stop < stops->last - 1; stop++) {
        if (is_turn(stops, stop)) return stop;
    }
    return stops->last - 1;
}

// An end that is off its cell's centre goes by way of that centre only where it must.
static void choose_turns(const Stops *stops, ProwlIndices *chosen) {
    int32_t final_cell = stops->last - 1;
    int32_t turn = next_turn(stops, 0);
    if (!may_skip(stops, 0, turn < final_cell ? turn : stops->last)) chosen->items[chosen->count++] = 1;
    for (; turn < final_cell; turn = next_turn(stops, turn)) chosen->items[chosen->count++] = turn;
    int32_t before = prowl_array_last(chosen);
    if (before < final_cell && !may_skip(stops, before, stops->last)) chosen->items[chosen->count++] = final_cell;
    chosen->items[chosen->count++] = stops->last;
}

// A far stop that can be reached straight. Strides double and then halve, so that a long line is tested a few times.
static int32_t farthest_in_line(const Stops *stops, int32_t from) {
    int32_t good = from == 0 ? 1 : next_turn(stops, from);
    if (from == stops->last - 1) return stops->last;
    int32_t bad = stops->last + 1;
    for (int32_t stride = 1; bad - good > 1; stride = stride < bad - good ? 2 * stride : stride) {
        int32_t tried = stride < bad - good ? good + stride : bad - 1;
        if (bad <= stops->last) tried = good + (bad - good) / 2;
        *(may_skip(stops, from, tried) ? &good : &bad) = tried;
    }
    return good;
}

static void choose_lines(const Stops *stops, ProwlIndices *chosen) {
    for (int32_t stop = may_skip(stops, 0, stops->last) ? stops->last : 0;;) {
        if (stop < stops->last) stop = farthest_in_line(stops, stop);
        // What hid one stop may not hide a later one.
        while (chosen->count >= 2 && may_skip(stops, chosen->items[chosen->count - 2], stop)) chosen->count--;
        chosen->items[chosen->count++] = stop;
        if (stop == stops->last) return;
    }
}

// Drops a cell's centre that the start or the goal already stands on.
static void drop_repeats(const Stops *stops, ProwlIndices *chosen) {
    int32_t kept = 1;
    for (int32_t i = 1; i < chosen->count - 1; i++) {
        ProwlVector place = place_of(stops, chosen->items[i]);
        double gap = prowl_min(prowl_distance_squared(place, stops->start), prowl_distance_squared(place, stops->goal));
        if (gap > 1e-18) chosen->items[kept++] = chosen->items[i];
    }
    chosen->items[kept] = stops->last;
    chosen->count = kept + 1;
}

// Empties the path, with room for the chosen stops. False when memory runs out.
static bool choose(const ProwlGridQuery *query, const Stops *stops, ProwlIndices *chosen, ProwlPath *path) {
    if (!prowl_array_reserve(chosen, (int64_t)stops->last + 1)) return false;
    chosen->items[0] = 0;
    chosen->count = 1;
    (query->options.smooth ? choose_lines : choose_turns)(stops, chosen);
    drop_repeats(stops, chosen);
    if (!prowl_array_reserve(&path->waypoints, chosen->count)) return false;
    prowl_path_clear(path);
    path->is_partial = query->is_partial;
    return true;
}

// The length is counted in cells, where neighbours are 1 apart.
static inline void append_cell(const ProwlGridLattice *lattice, ProwlGridCell last, ProwlGridCell cell, int first_index,
                               ProwlPath *path) {
    double distance = path->waypoints.count > 0 ? prowl_array_last(&path->waypoints).distance : 0;
    distance += sqrt(prowl_cells_squared_apart(lattice->skew, last, cell));
    cell = prowl_from_lattice(lattice, cell);
    ProwlPoint point = {(double)(cell.column + first_index), (double)(cell.row + first_index), 0};
    PROWL_ASSERT(path->waypoints.count < path->waypoints.capacity);
    path->waypoints.items[path->waypoints.count++] = (ProwlWaypoint){.point = point, .distance = distance};
}

ProwlStatus prowl_grid_query_write_cells(const ProwlGridQuery *query, const ProwlGridView *view,
                                         const ProwlGridCells *route, ProwlIndices *turns, int first_index,
                                         ProwlPath *path) {
    const ProwlGridLattice lattice = view->grid->lattice;
    if (!query->options.smooth && route->count > 1) {
        if (!prowl_array_reserve(&path->waypoints, route->count)) return PROWL_OUT_OF_MEMORY;
        ProwlPath filled = {path->waypoints, query->is_partial}; // a copy, which stays in registers
        filled.waypoints.count = 0;
        for (int32_t i = 0; i < route->count; i++) {
            append_cell(&lattice, route->items[i - (i > 0)], route->items[i], first_index, &filled);
        }
        *path = filled;
        return PROWL_OK;
    }
    Stops stops = stops_of(query, view, route);
    if (!choose(query, &stops, turns, path)) return PROWL_OUT_OF_MEMORY;
    for (int32_t i = 0; i < turns->count; i++) {
        append_cell(&lattice, cell_of(&stops, turns->items[i - (i > 0)]), cell_of(&stops, turns->items[i]), first_index,
                    path);
    }
    return PROWL_OK;
}

ProwlStatus prowl_grid_query_write_points(const ProwlGridQuery *query, const ProwlGridView *view,
                                          const ProwlGridCells *route, ProwlIndices *turns, ProwlPath *path) {
    Stops stops = stops_of(query, view, route);
    if (!choose(query, &stops, turns, path)) return PROWL_OUT_OF_MEMORY;
    for (int32_t i = 0; i < turns->count; i++) {
        ProwlVector world = prowl_unit_centre(&view->grid->lattice, view->size, cell_of(&stops, turns->items[i]));
        if (i == 0) world = query->from.world;
        if (i == turns->count - 1 && !query->is_partial) world = query->to.world;
        prowl_path_append(path, prowl_lift(world, 0));
    }
    return PROWL_OK;
}
