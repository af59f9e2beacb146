// Off-mesh connections, joined to the ground by Detour's rule: each end goes to the nearest polygon whose bounds come
// within the connection's radius across and the agent's climb up or down, and must then be within that radius. It
// starts in its own tile, and ends there or in a neighbouring one.
#include "base/vector.h"
#include "geometry/predicates.h"
#include "import/mesh/detour.h"

#include <stdlib.h>

// A Detour file has y up, so a point of the file's soup has its height in `y`.
static ProwlPoint upright(ProwlPoint point) { return (ProwlPoint){point.x, point.height, point.y}; }

static void include(ProwlDetourSpan *span, ProwlPoint point) {
    prowl_bounds_include(&span->bounds, prowl_ground(point));
    span->low = prowl_min(span->low, point.height);
    span->high = prowl_max(span->high, point.height);
}

ProwlDetourSpan prowl_detour_span(const ProwlSoup *soup, int32_t first_point, int32_t first, int32_t end) {
    ProwlDetourSpan span = {first, end, prowl_empty_bounds(), INFINITY, -INFINITY};
    for (int32_t i = first_point; i < soup->points.count; i++) include(&span, upright(soup->points.items[i]));
    return span;
}

typedef struct {
    ProwlPoint point, nearest;
    double radius, climb, least;
} LandingQuery;

static bool is_near(const LandingQuery *search, const ProwlDetourSpan *span) {
    ProwlPoint point = search->point;
    return point.x + search->radius >= span->bounds.min.x && point.x - search->radius <= span->bounds.max.x &&
           point.y + search->radius >= span->bounds.min.y && point.y - search->radius <= span->bounds.max.y &&
           point.height + search->climb >= span->low && point.height - search->climb <= span->high;
}

static void offer(LandingQuery *search, ProwlPoint point, double distance) {
    if (distance >= search->least) return;
    search->least = distance;
    search->nearest = point;
}

static void try_triangle(LandingQuery *search, const ProwlPoint corners[3]) {
    ProwlVector place = prowl_ground(search->point);
    double area = prowl_orient(prowl_ground(corners[0]), prowl_ground(corners[1]), prowl_ground(corners[2]));
    double height = 0;
    bool is_over = area != 0;
    for (int side = 0; side < 3; side++) {
        ProwlPoint a = corners[side], b = corners[(side + 1) % 3], opposite = corners[(side + 2) % 3];
        double weight = area != 0 ? prowl_orient(prowl_ground(a), prowl_ground(b), place) / area : 0;
        is_over &= weight >= 0;
        height += weight * opposite.height;
        double share = prowl_nearest_share(prowl_ground(a), prowl_ground(b), place);
        ProwlVector on_edge = prowl_between(prowl_ground(a), prowl_ground(b), share);
        double level = a.height + (b.height - a.height) * share, rise = level - search->point.height;
        // A little inside, so that welding cannot leave it off the ground.
        offer(search, prowl_lift(prowl_between(on_edge, prowl_ground(opposite), 1e-4), level),
              prowl_distance_squared(place, on_edge) + rise * rise);
    }
    if (!is_over) return;
    double excess = prowl_max(fabs(height - search->point.height) - search->climb, 0);
    search->least += search->least == 0 && excess == 0; // it wins a tie with its own edge
    offer(search, prowl_lift(place, height), excess * excess);
}

static void try_tile(const ProwlDetour *detour, const ProwlDetourTile *tile, LandingQuery *search) {
    const ProwlSoup *soup = &detour->file->soup;
    if (!is_near(search, &tile->polygons)) return;
    for (int32_t i = tile->polygons.first; i < tile->polygons.end; i++) {
        const ProwlDetourSpan *faces = &detour->polygons.items[i];
        for (int32_t face = is_near(search, faces) ? faces->first : faces->end; face < faces->end; face++) {
            ProwlPoint corners[3];
            for (int k = 0; k < 3; k++) corners[k] = upright(soup->points.items[soup->corners.items[3 * face + k]]);
            try_triangle(search, corners);
        }
    }
}

static bool land(const ProwlDetour *detour, const ProwlDetourConnection *connection, bool is_start, ProwlPoint *end) {
    const ProwlDetourTile *own = &detour->tiles.items[connection->tile];
    LandingQuery search = {upright(*end), upright(*end), connection->radius, own->climb, INFINITY};
    for (int32_t i = 0; i < detour->tiles.count; i++) {
        const ProwlDetourTile *tile = &detour->tiles.items[i];
        bool is_neighbour = llabs(tile->column - own->column) <= 1 && llabs(tile->row - own->row) <= 1;
        if (is_start ? tile == own : is_neighbour) try_tile(detour, tile, &search);
    }
    *end = upright(search.nearest);
    // The allowance is for single precision, and for the move inside.
    return search.least < INFINITY &&
           prowl_distance(prowl_ground(search.point), prowl_ground(search.nearest)) <= search.radius * (1 + 1e-3);
}

ProwlStatus prowl_detour_join_links(const ProwlDetour *detour) {
    for (int32_t i = 0; i < detour->connections.count; i++) {
        const ProwlDetourConnection *connection = &detour->connections.items[i];
        ProwlSoupLink link = connection->link;
        if (!land(detour, connection, true, &link.from) || !land(detour, connection, false, &link.to)) continue;
        if (!prowl_array_push(&detour->file->soup.links, link)) return prowl_out_of_memory(detour->file->error);
    }
    return PROWL_OK;
}
