#include "nav/path/visibility.h"

#include "nav/path/incidence.h"

static const uint8_t PREVIOUS_SIDE[3] = {2, 0, 1};

static inline bool is_corner(const ProwlExpansion *expansion, int32_t vertex) {
    return expansion->corners->kinds.items[vertex] != PROWL_NO_CORNER;
}

static inline int32_t ray_through(const ProwlExpansion *expansion, int32_t vertex) {
    return vertex * 4 + (is_corner(expansion, vertex) ? PROWL_RAY_BLIND : 0);
}

// Positive when `place` is left of a ray.
static double side_of_ray(const ProwlExpansion *expansion, int32_t ray, ProwlVector place) {
    double side = prowl_orient(expansion->eye, prowl_ray_point(expansion, ray), place);
    return (ray & PROWL_RAY_REVERSED) ? -side : side;
}

static inline void see_vertex(ProwlExpansion *expansion, int32_t vertex) {
    if (is_corner(expansion, vertex) && !prowl_array_push(&expansion->seen_corners, vertex)) expansion->failed = true;
}

static inline void defer(ProwlExpansion *expansion, ProwlCone cone) {
    if (cone.entry != PROWL_NONE && !prowl_array_push(&expansion->pending, cone)) expansion->failed = true;
}

static inline void include_side(ProwlExpansion *expansion, const ProwlTriangle *triangle, int side) {
    ProwlBounds bounds = expansion->bounds;
    prowl_bounds_include(&bounds, expansion->mesh->vertices.items[triangle->vertex[side]]);
    prowl_bounds_include(&bounds,
                         expansion->mesh->vertices.items[triangle->vertex[PREVIOUS_SIDE[PREVIOUS_SIDE[side]]]]);
    expansion->bounds = bounds;
}

static inline void leave(ProwlExpansion *expansion, const ProwlTriangle *triangle, int side, int32_t right,
                         int32_t left) {
    if (triangle->twin[side] == PROWL_NONE) include_side(expansion, triangle, side);
    defer(expansion, (ProwlCone){triangle->twin[side], right, left});
}

// Gives the ray through it.
static inline int32_t see_apex(ProwlExpansion *expansion, int32_t vertex) {
    ProwlIndices *seen = &expansion->seen_corners;
    int counts = is_corner(expansion, vertex);
    __builtin_prefetch(&expansion->corners->walls.items[vertex]); // for whoever asks which are tangents
    if (!prowl_array_reserve(seen, (int64_t)seen->count + 1)) {
        expansion->failed = true;
    } else {
        seen->items[seen->count] = vertex;
        seen->count += counts;
    }
    return 4 * vertex + counts * PROWL_RAY_BLIND;
}

static void keep_cone(ProwlExpansion *expansion, ProwlCone cone) {
    if (!prowl_array_push(&expansion->cones, cone)) expansion->failed = true;
}

bool prowl_cone_holds(const ProwlExpansion *expansion, ProwlCone cone, ProwlVector place) {
    return cone.right == PROWL_WHOLE_EDGE ||
           (side_of_ray(expansion, cone.right, place) >= 0 && side_of_ray(expansion, cone.left, place) <= 0);
}

static inline bool may_enter(const ProwlExpansion *expansion, int32_t triangle) {
    return !expansion->rates || expansion->rates[expansion->mesh->triangles.items[triangle].area] == expansion->rate;
}

// `cone` is NULL for a triangle that the eye stands in.
static void see_sites(ProwlExpansion *expansion, int32_t triangle, const ProwlCone *cone) {
    const ProwlSites *sites = expansion->sites;
    for (int32_t i = prowl_first_site(sites, triangle); i != PROWL_NONE; i = sites->filed.items[i].next) {
        int32_t site = sites->filed.items[i].site;
        ProwlVector place = prowl_ground(sites->places.items[site].point);
        bool inside = !cone || prowl_cone_holds(expansion, *cone, place);
        if (inside && !prowl_array_push(&expansion->seen_sites, site)) expansion->failed = true;
    }
}

static bool is_out_of_range(const ProwlExpansion *expansion, ProwlEdge edge) {
    ProwlVector start = prowl_edge_start(expansion->mesh, edge), end = prowl_edge_end(expansion->mesh, edge);
    double range = expansion->range + expansion->mesh->tolerance;
    if (expansion->has_focus) {
        ProwlVector at = prowl_between(start, end, prowl_touching_share(start, end, expansion->eye, expansion->focus));
        return prowl_distance(expansion->eye, at) + prowl_distance(at, expansion->focus) > range;
    }
    return prowl_distance_squared(start, expansion->eye) > range * range &&
           prowl_distance_squared(prowl_between(start, end, prowl_nearest_share(start, end, expansion->eye)),
                                  expansion->eye) > range * range;
}

// What only some expansions do in each triangle. Gives whether the cone goes on into it.
static bool enter(ProwlExpansion *expansion, ProwlCone cone) {
    if (is_out_of_range(expansion, cone.entry)) {
        expansion->is_cut_short = true;
        return false;
    }
    if (expansion->is_useful && !expansion->is_useful(expansion->context, cone)) return false;
    bool enters = may_enter(expansion, prowl_edge_triangle(cone.entry));
    if (!enters || expansion->keeps_cones) keep_cone(expansion, cone);
    if (enters && expansion->sites) see_sites(expansion, prowl_edge_triangle(cone.entry), &cone);
    return enters;
}

// side_of_ray, given the ray's direction and the offset of `vertex` from the eye.
static inline double side_of(const ProwlExpansion *expansion, int32_t ray, ProwlVector direction, ProwlVector offset,
                             int32_t vertex) {
    double product = direction.x * offset.y, side = product - direction.y * offset.x;
    if (__builtin_expect(fabs(side) > 0x1p-49 * fabs(product), true)) return side;
    return side_of_ray(expansion, ray, expansion->mesh->vertices.items[vertex]);
}

static inline void prefetch_beyond(const ProwlTriangle *triangles, ProwlEdge twin) {
    __builtin_prefetch(&triangles[prowl_edge_triangle(twin < 0 ? 0 : twin)]);
}

// Takes a cone on until it meets a wall. Where it splits, the left part is deferred.
static inline void follow_cone(ProwlExpansion *expansion, ProwlCone cone, bool is_plain) {
    const ProwlTriangle *triangles = expansion->mesh->triangles.items;
    const ProwlVector *vertices = expansion->mesh->vertices.items, eye = expansion->eye;
    ProwlVector right = prowl_ray_direction(expansion, cone.right), left = prowl_ray_direction(expansion, cone.left);
    const ProwlTriangle *triangle = NULL;
    int exit = 0, entered = 0;
    do {
        if (__builtin_expect(!is_plain, false) && !enter(expansion, cone)) {
            triangle = &triangles[prowl_edge_triangle(cone.entry)];
            exit = prowl_edge_side(cone.entry);
            break;
        }
        triangle = &triangles[prowl_edge_triangle(cone.entry)];
        exit = PREVIOUS_SIDE[prowl_edge_side(cone.entry)];
        int32_t apex = triangle->vertex[exit];
        prefetch_beyond(triangles, triangle->twin[exit]);
        prefetch_beyond(triangles, triangle->twin[PREVIOUS_SIDE[exit]]);
        ProwlVector offset = prowl_subtract(vertices[apex], eye);
        double past_right = side_of(expansion, cone.right, right, offset, apex);
        entered++;
        if (past_right > 0) {
            double past_left = side_of(expansion, cone.left, left, offset, apex);
            if (past_left < 0 || (past_left == 0 && !(cone.left & PROWL_RAY_BLIND))) {
                if (past_left < 0) leave(expansion, triangle, exit, apex * 4 + PROWL_RAY_BLIND, cone.left);
                cone.left = see_apex(expansion, apex);
                left = offset;
            }
            exit = PREVIOUS_SIDE[exit];
        } else if (past_right == 0 && !(cone.right & PROWL_RAY_BLIND)) {
            cone.right = see_apex(expansion, apex);
            right = offset;
        }
        cone.entry = triangle->twin[exit];
    } while (cone.entry != PROWL_NONE);
    include_side(expansion, triangle, exit);
    expansion->triangles += entered;
}

static bool spread(ProwlExpansion *expansion) {
    bool is_plain = !expansion->sites && !expansion->keeps_cones && !expansion->rates && isinf(expansion->range);
    while (expansion->pending.count > 0)
        follow_cone(expansion, expansion->pending.items[--expansion->pending.count], is_plain);
    return !expansion->failed;
}

static void begin(ProwlExpansion *expansion, ProwlVector eye) {
    expansion->eye = eye;
    expansion->bounds = (ProwlBounds){eye, eye};
    expansion->seen_corners.count = expansion->seen_sites.count = expansion->cones.count = 0;
    expansion->pending.count = 0;
    expansion->failed = expansion->is_cut_short = false;
}

// The cone that leaves the eye's triangle through the whole of one edge.
static ProwlCone cone_through(ProwlExpansion *expansion, ProwlEdge edge) {
    const ProwlMesh *mesh = expansion->mesh;
    prowl_bounds_include(&expansion->bounds, prowl_edge_start(mesh, edge));
    prowl_bounds_include(&expansion->bounds, prowl_edge_end(mesh, edge));
    return (ProwlCone){prowl_twin(mesh, edge), ray_through(expansion, prowl_edge_vertex(mesh, edge)),
                       ray_through(expansion, prowl_edge_vertex(mesh, prowl_next_edge(edge)))};
}

static bool expand_all_round(ProwlExpansion *expansion, ProwlIncidence around) {
    const ProwlMesh *mesh = expansion->mesh;
    for (; around.edge != PROWL_NONE; prowl_incidence_advance(&around, mesh)) {
        int32_t triangle = prowl_edge_triangle(around.edge);
        if (!may_enter(expansion, triangle)) continue;
        for (int side = 0; side < 3; side++) see_vertex(expansion, mesh->triangles.items[triangle].vertex[side]);
        if (expansion->sites) see_sites(expansion, triangle, NULL);
        ProwlCone ahead = cone_through(expansion, prowl_next_edge(around.edge));
        if (expansion->keeps_cones) keep_cone(expansion, (ProwlCone){around.edge, ahead.right, ahead.left});
        defer(expansion, ahead);
        if (around.vertex != PROWL_NONE) continue;
        defer(expansion, cone_through(expansion, prowl_previous_edge(around.edge)));
        if (!around.on_edge) defer(expansion, cone_through(expansion, around.edge));
    }
    return spread(expansion);
}

bool prowl_expand_from_place(ProwlExpansion *expansion, ProwlPlace eye) {
    begin(expansion, prowl_ground(eye.point));
    return expand_all_round(expansion, prowl_incidence(expansion->mesh, eye));
}

bool prowl_expand_through(ProwlExpansion *expansion, ProwlVector eye, ProwlEdge edge) {
    begin(expansion, eye);
    defer(expansion, cone_through(expansion, edge));
    return spread(expansion);
}

// Aims a ray a little past a bend, or else short of it. False where that leaves the wedge.
static bool aim(ProwlExpansion *expansion, int32_t vertex, int wedge, int bend, bool is_past) {
    bend += is_past ? 4 : -4;
    if (bend < 4 || bend + 4 >= PROWL_ANY_BEND) return false;
    ProwlVector direction = prowl_bend_direction(expansion->corners, expansion->mesh, vertex, wedge, bend);
    double far = (1 + fabs(expansion->eye.x) + fabs(expansion->eye.y)) / (fabs(direction.x) + fabs(direction.y));
    expansion->aims[is_past] = prowl_add(expansion->eye, prowl_scale(direction, far));
    return prowl_wedge_toward(expansion->corners, expansion->mesh, vertex, expansion->aims[is_past]) == wedge;
}

bool prowl_expand_from_corner(ProwlExpansion *expansion, int32_t vertex, int wedge, int least_bend, int most_bend) {
    const ProwlMesh *mesh = expansion->mesh;
    ProwlIncidence around = prowl_incidence_at_vertex(mesh, vertex);
    begin(expansion, mesh->vertices.items[vertex]);
    if (expansion->corners->kinds.items[vertex] == PROWL_ROUND_CORNER) return expand_all_round(expansion, around);

    // A wedge reaches from its own wall to the line of the other wall, carried on through the corner.
    int32_t far_side = aim(expansion, vertex, wedge, most_bend, true)
                           ? PROWL_AIMED_RAY + 4
                           : prowl_edge_vertex(mesh, wedge == 0 ? prowl_wall_before(mesh, around.edge)
                                                                : prowl_next_edge(around.edge)) *
                                     4 +
                                 PROWL_RAY_REVERSED;
    bool is_short = aim(expansion, vertex, wedge, least_bend, false); // of the near side
    double sign = wedge == 0 ? 1 : -1;
    // The fan is walked from the wedge's own wall, until a triangle holds the far side.
    ProwlEdge edge = wedge == 0 ? around.edge : prowl_next_edge(prowl_wall_before(mesh, around.edge));
    for (bool is_last = false; !is_last && edge != PROWL_NONE;) {
        ProwlEdge across = prowl_next_edge(edge);
        ProwlCone cone = cone_through(expansion, across);
        int32_t *near_ray = wedge == 0 ? &cone.right : &cone.left, *far_ray = wedge == 0 ? &cone.left : &cone.right;
        edge = wedge == 0 ? prowl_edge_around(mesh, edge) : prowl_twin(mesh, edge);
        if (wedge == 1 && edge != PROWL_NONE) edge = prowl_next_edge(edge);
        if (is_short && sign * side_of_ray(expansion, PROWL_AIMED_RAY, mesh->vertices.items[*far_ray >> 2]) <= 0)
            continue;
        double beyond = sign * side_of_ray(expansion, far_side, mesh->vertices.items[*far_ray >> 2]);
        if (is_short) *near_ray = PROWL_AIMED_RAY;
        if (!is_short) see_vertex(expansion, *near_ray >> 2);
        if (beyond == 0) see_vertex(expansion, *far_ray >> 2);
        if (beyond > 0) *far_ray = far_side;
        is_last = beyond >= 0;
        is_short = false;
        if (expansion->sites) see_sites(expansion, prowl_edge_triangle(across), &cone);
        if (expansion->keeps_cones) keep_cone(expansion, (ProwlCone){across, cone.right, cone.left});
        defer(expansion, cone);
    }
    return spread(expansion);
}

size_t prowl_expansion_bytes(const ProwlExpansion *expansion) {
    return prowl_array_bytes(&expansion->seen_corners) + prowl_array_bytes(&expansion->seen_sites) +
           prowl_array_bytes(&expansion->cones) + prowl_array_bytes(&expansion->pending);
}

void prowl_expansion_free(ProwlExpansion *expansion) {
    prowl_array_free(&expansion->seen_corners);
    prowl_array_free(&expansion->seen_sites);
    prowl_array_free(&expansion->cones);
    prowl_array_free(&expansion->pending);
}
