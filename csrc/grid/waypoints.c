// Turning the cells of a route into a path: all of them, only the turns, or the fewest that straight lines can join.
#include "base/vector.h"
#include "grid/trip.h"

// The stops that a path may use. Stop 0 is the exact start, stops 1 to `last` - 1 are the centres of the route's cells,
// and stop `last` is the exact goal. A unit can always go from one stop to the next.
typedef struct {
    const ProwlGridView *view;
    const ProwlGridCell *cells;
    int32_t last;
    ProwlVector start, goal;
    bool minds_costs;
} Stops;

static Stops stops_of(const ProwlTrip *trip, const ProwlGridView *view, const ProwlGridCells *route) {
    ProwlVector goal = trip->is_partial ? prowl_cell_centre(trip->target) : trip->to.place;
    bool minds_costs = trip->options.smooth && prowl_grid_costs_vary(view->grid);
    return (Stops){view, route->items, route->count + 1, trip->from.place, goal, minds_costs};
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
static bool choose(const ProwlTrip *trip, const Stops *stops, ProwlIndices *chosen, ProwlPath *path) {
    if (!prowl_array_reserve(chosen, (int64_t)stops->last + 1)) return false;
    chosen->items[0] = 0;
    chosen->count = 1;
    (trip->options.smooth ? choose_lines : choose_turns)(stops, chosen);
    drop_repeats(stops, chosen);
    if (!prowl_array_reserve(&path->waypoints, chosen->count)) return false;
    prowl_path_clear(path);
    path->is_partial = trip->is_partial;
    return true;
}

static ProwlPoint point_of(ProwlGridCell cell, int first_index) {
    return (ProwlPoint){(double)(cell.column + first_index), (double)(cell.row + first_index), 0};
}

static ProwlStatus write_every_cell(const ProwlGridCells *route, int first_index, ProwlPath *path) {
    static const double STEP_LENGTHS[] = {0, 1, 1.4142135623730951};
    if (!prowl_array_resize(&path->waypoints, route->count)) return PROWL_OUT_OF_MEMORY;
    double distance = 0;
    ProwlGridCell last = route->items[0];
    for (int32_t i = 0; i < route->count; i++) {
        ProwlGridCell cell = route->items[i];
        distance += STEP_LENGTHS[(cell.column != last.column) + (cell.row != last.row)];
        path->waypoints.items[i] = (ProwlWaypoint){.point = point_of(cell, first_index), .distance = distance};
        last = cell;
    }
    return PROWL_OK;
}

ProwlStatus prowl_trip_write_cells(const ProwlTrip *trip, const ProwlGridView *view, const ProwlGridCells *route,
                                   ProwlIndices *turns, int first_index, ProwlPath *path) {
    if (!trip->options.smooth && route->count > 1) {
        ProwlStatus status = write_every_cell(route, first_index, path);
        if (status == PROWL_OK) path->is_partial = trip->is_partial;
        return status;
    }
    Stops stops = stops_of(trip, view, route);
    if (!choose(trip, &stops, turns, path)) return PROWL_OUT_OF_MEMORY;
    for (int32_t i = 0; i < turns->count; i++) {
        prowl_path_append(path, point_of(cell_of(&stops, turns->items[i]), first_index));
    }
    return PROWL_OK;
}

ProwlStatus prowl_trip_write_points(const ProwlTrip *trip, const ProwlGridView *view, const ProwlGridCells *route,
                                    ProwlIndices *turns, ProwlPath *path) {
    Stops stops = stops_of(trip, view, route);
    if (!choose(trip, &stops, turns, path)) return PROWL_OUT_OF_MEMORY;
    for (int32_t i = 0; i < turns->count; i++) {
        ProwlVector world = prowl_unit_centre(&view->grid->layout, view->size, cell_of(&stops, turns->items[i]));
        if (i == 0) world = trip->from.world;
        if (i == turns->count - 1 && !trip->is_partial) world = trip->to.world;
        prowl_path_append(path, prowl_lift(world, 0));
    }
    return PROWL_OK;
}
