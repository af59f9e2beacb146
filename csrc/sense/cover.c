// Dijkstra's search over a lattice, where ground that a threat sees or stands near costs more to cross. Each hidden
// spot is scored by that cost and by how good a hiding place it is, and the search ends once no spot can do better.
// The first lattice is small and fine. While it holds no cover, the next is wider and coarser.
#include "prowl/cover.h"

#include "nav/mesh/lattice.h"
#include "prowl/search.h"
#include "sense/ray.h"

// What crossing ground costs, on top of its length.
#define SEEN_RATE 3.0
#define CUT_OFF_RATE 20.0 // in view of a threat that could get there first
#define THREAT_RATE 30.0  // beside a threat, falling to nothing at the distance of `caution`

// The parts of a spot's score, which is a length. Lower is better.
#define ROUTE_WEIGHT 0.25
#define NEARNESS_WEIGHT 1.0 // of what it lacks of the wanted distance
#define COMPANY_WEIGHT 1.0  // of what it lacks of half that distance from a spot that is taken
#define EDGE_SPACINGS 3.0   // where a step would bring it into view; this and the next only with a wanted distance
#define OPENNESS_WEIGHT 1.5 // of the mean length of the rays from it

enum { DEFAULT_STEPS = 20, WIDENING = 3 };

typedef struct {
    double rate;
    bool is_seen;
} CoverPoint;

typedef struct {
    double score;
    int32_t point; // the last of the lattice's on the way there
    ProwlPlace place;
} CoverCandidate;

typedef struct {
    ProwlZone *zone;
    const ProwlScene *scene;
    const ProwlCoverQuery *query;
    ProwlViewer threats[PROWL_MAX_THREATS];
    ProwlSightRay rays[PROWL_MAX_THREATS];
    int watcher; // the threat that last saw a point, and so is asked first
    ProwlFigure body;
    ProwlPoint start;
    double caution; // how far to keep from threats on the way: no further than the start is
    ProwlLattice lattice;
    PROWL_ARRAY(CoverPoint) points; // one for each of the lattice's
    int32_t settled;                // the point that was settled last
    CoverCandidate best;
    ProwlIndices chain;
    ProwlPath route, leg;
    bool failed; // memory ran out
} CoverSearch;

static double least_gap(const ProwlPoint *points, int32_t count, ProwlPoint point) {
    double least = INFINITY;
    for (int32_t i = 0; i < count; i++) least = prowl_min(least, prowl_point_distance(points[i], point));
    return least;
}

// On the way, one ray to the head will do.
static bool is_seen(CoverSearch *search, ProwlPoint point) {
    ProwlPoint head = prowl_point_raised(point, PROWL_EYE_SHARE_OF_HEIGHT * search->body.height);
    for (int count = search->query->threat_count, left = count; left > 0; left--) {
        if (prowl_sees_point(&search->threats[search->watcher], &search->rays[search->watcher], head)) return true;
        search->watcher = (search->watcher + 1) % count;
    }
    return false;
}

static bool is_hidden(CoverSearch *search, ProwlPoint point) {
    ProwlFigure body = {point, search->body.height, search->body.radius};
    for (int count = search->query->threat_count, left = count; left > 0; left--) {
        if (!prowl_scene_hides(search->scene, &search->threats[search->watcher], &body)) return false;
        search->watcher = (search->watcher + 1) % count;
    }
    return true;
}

static double rate_at(const CoverSearch *search, ProwlPoint point, bool seen) {
    const ProwlCoverQuery *query = search->query;
    double nearest = least_gap(query->threats, query->threat_count, point);
    double closeness = nearest < search->caution ? 1 - nearest / search->caution : 0;
    bool is_cut_off = seen && query->distance > 0 && nearest < prowl_point_distance(search->start, point);
    return 1 + (seen ? SEEN_RATE : 0) + (is_cut_off ? CUT_OFF_RATE : 0) + THREAT_RATE * closeness;
}

static ProwlPlace place_of(const CoverSearch *search, int32_t point) {
    return search->lattice.points.items[point].place;
}

static bool walks_to(const CoverSearch *search, ProwlPlace from, ProwlPoint to) {
    return prowl_mesh_walks_to(search->lattice.mesh, from, to, 50 * search->lattice.mesh->tolerance, NULL);
}

// Adds to a score how far one can walk straight from a place, on average: little, in a nook. It stops once that is no
// better than the best. The rays avoid the axes, which walls tend to follow.
static double add_openness(const CoverSearch *search, ProwlPlace place, double total) {
    static const ProwlVector RAYS[] = {{0.98, 0.2}, {0.83, 0.56}, {0.56, 0.83}, {0.2, 0.98}};
    ProwlVector from = prowl_ground(place.point);
    for (int i = 0; i < PROWL_COUNT(RAYS); i++) {
        ProwlVector ray = prowl_scale(RAYS[i], search->query->distance);
        for (int turn = 0; turn < 4 && total < search->best.score; turn++, ray = prowl_left_of(ray)) {
            ProwlWalk walk = prowl_mesh_walk(search->lattice.mesh, place, prowl_add(from, ray), NULL, NULL);
            total += OPENNESS_WEIGHT / (4 * PROWL_COUNT(RAYS)) * prowl_distance(from, prowl_ground(walk.end.point));
        }
    }
    return total;
}

// `total` is the score of the way there. Gives the best so far, or more, for a place that is no better.
static double score(CoverSearch *search, ProwlPlace place, double total) {
    const ProwlCoverQuery *query = search->query;
    if (total >= search->best.score) return INFINITY;
    if (prowl_point_distance(place.point, place_of(search, 0).point) > query->range) return INFINITY;
    double company = least_gap(query->taken, query->taken_count, place.point);
    total +=
        NEARNESS_WEIGHT * prowl_max(query->distance - least_gap(query->threats, query->threat_count, place.point), 0);
    total += COMPANY_WEIGHT * prowl_max(query->distance / 2 - company, 0);
    if (total >= search->best.score || company < query->apart) return INFINITY;
    if (query->distance > 0) total = add_openness(search, place, total);
    return total < search->best.score && is_hidden(search, place.point) ? total : INFINITY;
}

// Leaves the way in `search->leg`.
static bool find_leg(CoverSearch *search, ProwlPoint from, ProwlPoint to) {
    ProwlPathOptions options = prowl_path_defaults();
    options.clearance = search->query->clearance;
    options.costs = search->query->costs;
    options.turns_only = true;
    ProwlStatus status = prowl_zone_find_path(search->zone, from, to, &options, &search->leg);
    search->failed |= status == PROWL_OUT_OF_MEMORY;
    for (int32_t i = 0; status == PROWL_OK && i < search->leg.waypoints.count; i++) {
        if (search->leg.waypoints.items[i].link.generation != 0) return false;
    }
    return status == PROWL_OK;
}

static bool passes_avoided(const CoverSearch *search, ProwlPoint from, ProwlPoint to, double slack) {
    for (int i = 0; i < search->query->avoided_count; i++) {
        ProwlPoint place = search->query->avoided[i];
        double share = prowl_nearest_share(prowl_ground(from), prowl_ground(to), prowl_ground(place));
        double gap = prowl_point_distance(prowl_point_between(from, to, share), place);
        if (gap < search->query->berth + slack && (share > 0 || slack > 0)) return true;
    }
    return false;
}

// Whether a step, which may bend round corners, goes by a place that is to be avoided.
static bool is_barred(CoverSearch *search, ProwlPlace from, ProwlPoint to) {
    if (!passes_avoided(search, from.point, to, 3 * search->lattice.spacing)) return false;
    if (walks_to(search, from, to) || !find_leg(search, from.point, to))
        return passes_avoided(search, from.point, to, 0);
    const ProwlWaypoint *turns = search->leg.waypoints.items;
    for (int32_t i = 1; i < search->leg.waypoints.count; i++) {
        if (passes_avoided(search, turns[i - 1].point, turns[i].point, 0)) return true;
    }
    return false;
}

// Tries a place that is in the cell of the point that was settled last.
static void try_between_points(CoverSearch *search, ProwlPlace place) {
    const ProwlMesh *mesh = search->lattice.mesh;
    ProwlLatticePoint from = search->lattice.points.items[search->settled];
    ProwlVector offset = prowl_ground(prowl_point_subtract(place.point, from.place.point));
    double rate = search->points.items[search->settled].rate,
           length = prowl_point_distance(from.place.point, place.point);
    if (prowl_max(fabs(offset.x), fabs(offset.y)) > search->lattice.spacing * (from.is_centred ? 0.5 : 1) ||
        mesh->triangles.items[place.triangle].component != mesh->triangles.items[from.place.triangle].component) {
        return;
    }
    double total = score(search, place, ROUTE_WEIGHT * (from.cost + length * rate));
    if (total == INFINITY || is_barred(search, from.place, place.point)) return;
    if (!walks_to(search, from.place, place.point)) {
        if (!find_leg(search, from.place.point, place.point)) return;
        if (prowl_path_length(&search->leg) > 3 * search->lattice.spacing) return;
        total += ROUTE_WEIGHT * rate * (prowl_path_surface_length(&search->leg) - length);
    }
    if (total < search->best.score) search->best = (CoverCandidate){total, search->settled, place};
}

// Cover that is smaller than the spacing still has walls, so their far sides are tried too.
static bool try_walls(void *context, int32_t triangle) {
    CoverSearch *search = (CoverSearch *)context;
    const ProwlMesh *mesh = search->lattice.mesh;
    for (ProwlEdge edge = prowl_edge(triangle, 0); edge < prowl_edge(triangle, 3); edge++) {
        if (prowl_twin(mesh, edge) != PROWL_NONE) continue;
        ProwlVector a = prowl_edge_start(mesh, edge), b = prowl_edge_end(mesh, edge);
        if (prowl_orient(a, b, prowl_ground(search->query->threats[0])) > 0) continue;
        for (int i = 0; i < 3; i++) {
            ProwlPlace place = prowl_mesh_place_in(mesh, triangle, prowl_between(a, b, 0.02 + 0.48 * i));
            try_between_points(search, prowl_mesh_settle(mesh, place, edge));
        }
    }
    return !search->failed;
}

static bool try_concealment(void *context, const ProwlObstacle *obstacle) {
    CoverSearch *search = (CoverSearch *)context;
    if (obstacle->shape.sight_depth == 0) return true;
    ProwlPlace from = place_of(search, search->settled);
    try_between_points(search,
                       prowl_mesh_walk(search->lattice.mesh, from, prowl_ground(obstacle->position), NULL, NULL).end);
    return !search->failed;
}

static void try_cell(CoverSearch *search) {
    ProwlLatticePoint point = search->lattice.points.items[search->settled];
    double half = search->lattice.spacing * (point.is_centred ? 0.5 : 1);
    ProwlPoint reach = {half, half, half + search->body.height};
    ProwlPoint min = prowl_point_subtract(point.place.point, reach), max = prowl_point_add(point.place.point, reach);
    prowl_mesh_visit(search->lattice.mesh, (ProwlBounds){prowl_ground(min), prowl_ground(max)}, try_walls, search);
    prowl_scene_overlap(search->scene, min, max, NULL, try_concealment, search);
}

static void look_at_new_points(CoverSearch *search) {
    while (search->points.count < search->lattice.points.count && !search->failed) {
        ProwlPoint point = place_of(search, search->points.count).point;
        bool seen = is_seen(search, point);
        search->failed = !prowl_array_push(&search->points, (CoverPoint){rate_at(search, point, seen), seen});
    }
}

// Gives whether a neighbour is seen.
static bool expand(CoverSearch *search, int32_t point) {
    int32_t neighbours[PROWL_LATTICE_NEIGHBOURS];
    int count = prowl_lattice_expand(&search->lattice, point, neighbours);
    search->failed |= count < 0;
    look_at_new_points(search);
    bool is_edge = false;
    for (int i = 0; i < count && !search->failed; i++) {
        CoverPoint from = search->points.items[point], to = search->points.items[neighbours[i]];
        double length = prowl_point_distance(place_of(search, point).point, place_of(search, neighbours[i]).point);
        double cost = search->lattice.points.items[point].cost + length * (from.rate + to.rate) / 2;
        if (!is_barred(search, place_of(search, point), place_of(search, neighbours[i]).point))
            search->failed |= !prowl_lattice_offer(&search->lattice, neighbours[i], point, cost);
        is_edge |= to.is_seen;
    }
    return is_edge;
}

// Gives whether the lattice's rim was reached.
static bool flood(CoverSearch *search) {
    bool wants_nearest = search->query->distance == 0, reaches_rim = false;
    search->points.count = 0;
    for (int32_t number; (number = prowl_lattice_settle(&search->lattice)) != PROWL_NONE && !search->failed;) {
        ProwlLatticePoint point = search->lattice.points.items[number];
        double total = ROUTE_WEIGHT * point.cost, rim = search->lattice.radius - 2;
        if (total >= search->best.score) break;
        reaches_rim |= point.column * point.column + point.row * point.row >= rim * rim;
        bool is_edge = expand(search, number);
        if (search->failed) break;
        search->settled = number;
        total += is_edge && !wants_nearest ? EDGE_SPACINGS * search->lattice.spacing : 0;
        total = search->points.items[number].is_seen ? INFINITY : score(search, point.place, total);
        if (total < search->best.score) search->best = (CoverCandidate){total, number, point.place};
        if (wants_nearest && search->query->threat_count > 0 && search->best.score > 0) try_cell(search);
    }
    return reaches_rim;
}

// Whether going straight between two points of the chain is possible, and costs no more than following it.
static bool is_shortcut(CoverSearch *search, int32_t from, int32_t to) {
    const ProwlLatticePoint *a = &search->lattice.points.items[from], *b = &search->lattice.points.items[to];
    if (!walks_to(search, a->place, b->place.point) || passes_avoided(search, a->place.point, b->place.point, 0))
        return false;
    double length = prowl_point_distance(a->place.point, b->place.point), cost = 0;
    int samples = (int)prowl_clamp(ceil(length / search->lattice.spacing), 1, 4 * PROWL_MAX_COVER_STEPS);
    for (int i = 0; i < samples; i++) {
        ProwlPoint point = prowl_point_between(a->place.point, b->place.point, (i + 0.5) / samples);
        cost += rate_at(search, point, is_seen(search, point)) * length / samples;
    }
    return cost <= 1.02 * (b->cost - a->cost);
}

// A step of the lattice may bend round a corner.
static void append_leg(CoverSearch *search, ProwlPlace from, ProwlPoint to) {
    if (!walks_to(search, from, to) && find_leg(search, from.point, to)) {
        for (int32_t i = 1; i < search->leg.waypoints.count - 1; i++) {
            search->failed |= !prowl_path_append(&search->route, search->leg.waypoints.items[i].point);
        }
    }
    search->failed |= !prowl_path_append(&search->route, to);
}

static void trace_route(CoverSearch *search) {
    CoverCandidate spot = search->best;
    search->chain.count = 0;
    prowl_path_clear(&search->route);
    for (int32_t point = spot.point; point != PROWL_NONE; point = search->lattice.points.items[point].parent) {
        search->failed |= !prowl_array_push(&search->chain, point);
    }
    search->failed |= !prowl_path_append(&search->route, place_of(search, 0).point);
    if (search->failed) return;
    // The spot takes the place of the last point, unless that is the start.
    const int32_t *chain = search->chain.items;
    if (search->chain.count == 1) append_leg(search, place_of(search, 0), spot.place.point);
    ProwlLatticePoint *last = &search->lattice.points.items[spot.point];
    last->cost += prowl_point_distance(last->place.point, spot.place.point) * search->points.items[spot.point].rate;
    last->place = spot.place;
    for (int32_t from = search->chain.count - 1; from > 0;) {
        int32_t to = from - 1;
        while (to > 0 && is_shortcut(search, chain[from], chain[to - 1])) to--;
        append_leg(search, place_of(search, chain[from]), place_of(search, chain[to]).point);
        from = to;
    }
}

// How far the first lattice reaches.
static double first_reach(const CoverSearch *search) {
    const ProwlCoverQuery *query = search->query;
    if (query->spacing > 0) return PROWL_MAX_COVER_STEPS * query->spacing;
    if (query->distance > 0) return query->range < PROWL_MAX_COORDINATE ? query->range : 2 * query->distance;
    double usual = search->body.radius > 0 ? search->body.radius : search->scene->body_radius;
    double nearest = least_gap(query->threats, query->threat_count, search->start);
    return DEFAULT_STEPS * prowl_clamp(nearest / 8, search->body.radius > 0 ? usual : usual / 4096, 2 * usual);
}

static ProwlStatus run(CoverSearch *search, const ProwlView *view) {
    const ProwlCoverQuery *query = search->query;
    ProwlPlace places[PROWL_MAX_PLACES];
    if (prowl_zone_locate(search->zone, view, search->start, prowl_zone_default_snap(search->zone), places) == 0) {
        return PROWL_START_OFF_MESH;
    }
    double range = prowl_min(query->range, prowl_distance(view->mesh.bounds.min, view->mesh.bounds.max));
    double reach = prowl_max(first_reach(search), view->mesh.tolerance);
    for (bool goes_on = true; goes_on && !search->failed; reach *= WIDENING) {
        reach = prowl_min(reach, range);
        double steps = DEFAULT_STEPS, known = search->best.score;
        if (query->spacing > 0) steps = prowl_clamp(ceil(reach / query->spacing), 1, PROWL_MAX_COVER_STEPS);
        search->failed = !prowl_lattice_start(&search->lattice, &view->mesh, places[0], reach / steps,
                                              (ProwlVector){1, 0}, (int32_t)steps);
        // Cover beyond the rim can be nearer than any within it only if the way to that is longer than the radius.
        goes_on = !search->failed && flood(search) && reach < range &&
                  (query->distance > 0 ? search->best.score == INFINITY
                                       : search->best.score > ROUTE_WEIGHT * (1 + SEEN_RATE) * reach);
        if (search->best.score < known && !search->failed) trace_route(search);
        search->zone->work += search->lattice.work + (int64_t)search->lattice.points.count * query->threat_count;
        prowl_lattice_end(&search->lattice);
    }
    return search->failed ? PROWL_OUT_OF_MEMORY : search->best.score < INFINITY ? PROWL_OK : PROWL_UNREACHABLE;
}

ProwlCoverQuery prowl_cover_defaults(void) {
    ProwlCoverQuery query = {NULL};
    query.range = PROWL_MAX_COORDINATE;
    query.height = query.radius = query.eye_height = -1;
    return query;
}

static void set_bodies(CoverSearch *search) {
    const ProwlCoverQuery *query = search->query;
    const ProwlScene *scene = search->scene;
    double usual = prowl_zone_body_height(search->zone), radius = search->zone->inset + query->clearance;
    if (usual == 0 && !scene->is_flat) usual = PROWL_BODY_HEIGHT_IN_RADII * (radius > 0 ? radius : scene->body_radius);
    search->body.height = query->height >= 0 ? query->height : usual;
    search->body.radius = query->radius >= 0 ? query->radius : radius;
    for (int i = 0; i < query->threat_count; i++) {
        double eye_height = query->eye_height >= 0 ? query->eye_height : PROWL_EYE_SHARE_OF_HEIGHT * usual;
        search->threats[i] = query->viewer;
        search->threats[i].eye = eye_height > 0 ? prowl_scene_raise(scene, query->threats[i], eye_height)
                                                : prowl_scene_settle(scene, query->threats[i]);
        search->rays[i] = prowl_sight_ray(scene, search->threats[i].eye);
        search->rays[i].located = search->threats[i].located = prowl_scene_locate_eye(scene, search->threats[i].eye, 0);
    }
}

ProwlStatus prowl_zone_find_cover(ProwlZone *zone, ProwlPoint from, const ProwlCoverQuery *query, ProwlPath *path) {
    if (query->threat_count > PROWL_MAX_THREATS || !(query->range > 0)) return PROWL_BAD_ARGUMENT;
    CoverSearch search = {zone, prowl_zone_scene(zone), query};
    ProwlBody body = prowl_body(query->clearance, query->costs);
    double reach = query->range + 2 * prowl_zone_default_snap(zone) + 5 * query->clearance;
    if (prowl_holds_keys(&body.keys) &&
        !prowl_keys_matter(zone, &body.keys, prowl_ground(from), prowl_ground(from), 2.5 * reach))
        body.keys = zone->plain.body.keys;
    ProwlView *view = search.scene ? prowl_zone_view(zone, &body) : NULL;
    if (!view) return PROWL_OUT_OF_MEMORY;
    search.start = from;
    search.caution = prowl_min(query->distance / 2, least_gap(query->threats, query->threat_count, from));
    search.best.score = INFINITY;
    set_bodies(&search);
    view->pins++;
    ProwlStatus status = run(&search, view);
    view->pins--;
    if (status == PROWL_OK && !prowl_path_copy(path, &search.route)) status = PROWL_OUT_OF_MEMORY;
    prowl_array_free(&search.points);
    prowl_array_free(&search.chain);
    prowl_path_free(&search.route);
    prowl_path_free(&search.leg);
    return status;
}
