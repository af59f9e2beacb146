// The funnel is one row of stops: its left side runs from the apex down the row, and its right side up.
// Every vertex enters and leaves once, so the time is linear.
#include "nav/path/funnel.h"

#include "geometry/predicates.h"

enum { LEFT = -1, RIGHT = 1 };

typedef struct {
    ProwlStop *row;
    int32_t apex;
    int32_t ends[2];   // the outermost stop of the left side, and of the right
    ProwlRoute *route; // has room for every stop
} Sides;

static inline void add_to_side(Sides *sides, int side, ProwlStop stop) {
    ProwlStop *row = sides->row;
    int32_t end = sides->ends[side == RIGHT];
    int32_t other_end = sides->ends[side == LEFT];
    while (end != sides->apex && side * prowl_orient(row[end - side].at, row[end].at, stop.at) >= 0) end -= side;
    if (end == sides->apex) {
        while (end != other_end && side * prowl_orient(row[end].at, row[end - side].at, stop.at) > 0) {
            end -= side;
            sides->route->stops.items[sides->route->stops.count++] = row[end];
        }
        sides->apex = end;
    }
    row[end + side] = stop;
    sides->ends[side == RIGHT] = end + side;
}

static bool is_on_edge(const ProwlMesh *mesh, ProwlEdge edge, ProwlVector place) {
    return prowl_orient(prowl_edge_start(mesh, edge), prowl_edge_end(mesh, edge), place) == 0;
}

bool prowl_funnel_pull(ProwlFunnel *funnel, const ProwlMesh *mesh, const ProwlEdge *entries, int32_t count,
                       ProwlStop to, ProwlRoute *route) {
    PROWL_ASSERT(route->stops.count > 0);
    for (int32_t i = 1; i < count; i++)
        PROWL_ASSERT(prowl_edge_triangle(prowl_twin(mesh, entries[i])) == prowl_edge_triangle(entries[i - 1]));
    // An end that lies on a portal is in the triangle beyond it too.
    ProwlStop from = prowl_array_last(&route->stops);
    for (; count > 0 && is_on_edge(mesh, entries[0], from.at); count--) entries++;
    while (count > 0 && is_on_edge(mesh, entries[count - 1], to.at)) count--;
    if (!prowl_array_reserve(funnel, 2 * (int64_t)count + 5)) return false;
    if (!prowl_array_reserve(&route->stops, (int64_t)route->stops.count + count + 2)) return false;

    int32_t middle = count + 2;
    Sides sides = {funnel->items, middle, {middle, middle}, route};
    sides.row[middle] = from;
    int32_t left = PROWL_NONE;
    int32_t right = PROWL_NONE;
    for (int32_t i = 0; i < count; i++) {
        int32_t triangle = prowl_edge_triangle(entries[i]);
        int32_t new_left = prowl_edge_vertex(mesh, entries[i]);
        int32_t new_right = prowl_edge_vertex(mesh, prowl_next_edge(entries[i]));
        if (new_left != left) add_to_side(&sides, LEFT, (ProwlStop){mesh->vertices.items[new_left], triangle});
        if (new_right != right) add_to_side(&sides, RIGHT, (ProwlStop){mesh->vertices.items[new_right], triangle});
        left = new_left;
        right = new_right;
    }
    add_to_side(&sides, RIGHT, to);
    for (int32_t i = sides.apex + 1; i <= sides.ends[1]; i++) route->stops.items[route->stops.count++] = sides.row[i];
    return true;
}
