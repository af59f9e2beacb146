#include "nav/path/visibility.h"

enum { BATCH = 128 };

// Sees the vertex of a first cone's ray, which is blind if that is a corner. There is room.
static inline void see_ray(ProwlExpansion *expansion, int32_t ray) {
    expansion->seen_corners.items[expansion->seen_corners.count] = ray >> 2;
    expansion->seen_corners.count += (ray & PROWL_RAY_BLIND) != 0;
}

static inline bool may_enter(const ProwlExpansion *expansion, ProwlEdge edge) {
    return !expansion->rates ||
           expansion->rates[expansion->eye.mesh->triangles.items[prowl_edge_triangle(edge)].area] == expansion->rate;
}

// Makes room for what so many cones may lead to.
static bool provide(ProwlExpansion *expansion, int64_t cones) {
    return prowl_array_reserve(&expansion->cones, expansion->cones.count + 2 * cones + 1) &&
           prowl_array_reserve(&expansion->seen_corners, expansion->seen_corners.count + 2 * cones + 1);
}

// Takes the cones from `done` on through their triangles, while there is room, and gives how many are then done. They
// do not wait for each other, and no branch depends on where they go, so the processor works on several at once.
static int32_t step_cones(ProwlExpansion *expansion, int32_t done, int32_t most) {
    static const double SIGNS[] = {1, -1};
    const ProwlTriangle *triangles = expansion->eye.mesh->triangles.items;
    const ProwlVector *vertices = expansion->eye.mesh->vertices.items, at = expansion->eye.at;
    const ProwlVector *const points[2] = {vertices, expansion->eye.aims + 2};
    const uint8_t *kinds = expansion->eye.corners->kinds.items;
    ProwlCone *next = expansion->cones.items + expansion->cones.count;
    int32_t *seen = expansion->seen_corners.items + expansion->seen_corners.count;
    const ProwlCone *first = expansion->cones.items + done, *end = first + most;
    for (; first < next && first < end; first++) {
        ProwlCone cone = *first;
        if (!may_enter(expansion, cone.edge)) continue;
        const ProwlTriangle *triangle = &triangles[prowl_edge_triangle(cone.edge)];
        int left_side = prowl_previous_side(prowl_edge_side(cone.edge));
        ProwlEdge on_left = triangle->twin[left_side], on_right = triangle->twin[prowl_previous_side(left_side)];
        prowl_prefetch_beyond(triangles, on_left);
        prowl_prefetch_beyond(triangles, on_right);
        int32_t apex = triangle->vertex[left_side], is_corner = kinds[apex] != PROWL_NO_CORNER;
        ProwlVector offset = prowl_subtract(vertices[apex], at);
        ProwlVector right = prowl_subtract(points[cone.right < 0][cone.right >> 2], at);
        ProwlVector left = prowl_subtract(points[cone.left < 0][cone.left >> 2], at);
        double a = right.x * offset.y, past_right = (a - right.y * offset.x) * SIGNS[cone.right & PROWL_RAY_REVERSED];
        double b = left.x * offset.y, past_left = (b - left.y * offset.x) * SIGNS[cone.left & PROWL_RAY_REVERSED];
        if (__builtin_expect(!(prowl_min(fabs(past_right), fabs(past_left)) > 0x1p-49 * (fabs(a) + fabs(b))), false)) {
            past_right = prowl_side_of_ray(&expansion->eye, cone.right, vertices[apex]);
            past_left = prowl_side_of_ray(&expansion->eye, cone.left, vertices[apex]);
            int32_t ray = past_right == 0 ? cone.right : past_left == 0 ? cone.left : PROWL_RAY_BLIND;
            if (is_corner && !(ray & PROWL_RAY_BLIND)) {
                *seen++ = apex;
                cone.right |= (past_right == 0) * PROWL_RAY_BLIND;
                cone.left |= (past_left == 0) * PROWL_RAY_BLIND;
            }
        }
        int32_t goes_right = past_right > 0, goes_left = past_left < 0, splits = goes_right & goes_left;
        int32_t ray = 4 * apex + is_corner * PROWL_RAY_BLIND;
        *next = (ProwlCone){on_right, cone.right, cone.left ^ ((cone.left ^ ray) & -splits)};
        next += goes_right & (on_right != PROWL_NONE);
        *next = (ProwlCone){on_left, cone.right ^ ((cone.right ^ (ray | PROWL_RAY_BLIND)) & -splits), cone.left};
        next += goes_left & (on_left != PROWL_NONE);
        *seen = apex;
        seen += splits & is_corner;
    }
    expansion->cones.count = (int32_t)(next - expansion->cones.items);
    expansion->seen_corners.count = (int32_t)(seen - expansion->seen_corners.items);
    return (int32_t)(first - expansion->cones.items);
}

static bool see_sites(ProwlExpansion *expansion) {
    const ProwlSites *sites = expansion->sites;
    for (int32_t k = 0; k < expansion->cones.count; k++) {
        ProwlCone cone = expansion->cones.items[k];
        for (int32_t i = prowl_first_site(sites, prowl_edge_triangle(cone.edge)); i != PROWL_NONE;
             i = sites->filed.items[i].next) {
            int32_t site = sites->filed.items[i].site;
            ProwlVector place = prowl_ground(sites->places.items[site].point);
            bool is_seen = may_enter(expansion, cone.edge) &&
                           prowl_cone_sees(&expansion->eye, cone, place, k < expansion->first_cones);
            if (is_seen && !prowl_array_push(&expansion->seen_sites, site)) return false;
        }
    }
    return true;
}

// Spreads the first cones. `vertex` is seen too, unless it is PROWL_NONE.
static bool spread(ProwlExpansion *expansion, int32_t vertex) {
    ProwlCones *cones = &expansion->cones;
    int32_t done = expansion->first_cones = cones->count;
    expansion->seen_corners.count = expansion->seen_sites.count = 0;
    if (!provide(expansion, done)) return false;
    if (vertex != PROWL_NONE) see_ray(expansion, prowl_ray_through(&expansion->eye, vertex));
    for (int32_t i = 0; i < done; i++) {
        ProwlCone cone = cones->items[i];
        if (!may_enter(expansion, cone.edge)) continue;
        see_ray(expansion, cone.right);
        see_ray(expansion, cone.left);
        cone.edge = prowl_twin(expansion->eye.mesh, cone.edge);
        cones->items[cones->count] = cone;
        cones->count += cone.edge != PROWL_NONE;
    }
    while (done < cones->count && !prowl_has_given_up(expansion)) {
        if (!provide(expansion, BATCH)) return false;
        done = step_cones(expansion, done, BATCH);
    }
    expansion->triangles += done;
    return !expansion->sites || see_sites(expansion);
}

bool prowl_expand_from_place(ProwlExpansion *expansion, ProwlPlace eye) {
    ProwlIncidence around = prowl_incidence(expansion->eye.mesh, eye);
    expansion->eye.at = prowl_ground(eye.point);
    return prowl_cones_all_round(&expansion->eye, around, &expansion->cones) && spread(expansion, around.vertex);
}

// Aims a ray a little past a bend, or else short of it. False where that leaves the wedge.
static bool aim(ProwlViewpoint *eye, int32_t vertex, int wedge, int bend, bool is_past) {
    bend += is_past ? 4 : -4;
    if (bend < 4 || bend + 4 >= PROWL_ANY_BEND) return false;
    ProwlVector wall = prowl_subtract(eye->corners->walls.items[vertex].ends[wedge], eye->at);
    double along = 1 - 2.0 * bend / (PROWL_ANY_BEND - 2), across = (1 - fabs(along)) * (1 - 2 * wedge);
    ProwlVector direction = prowl_add(prowl_scale(wall, along), prowl_scale(prowl_left_of(wall), across));
    double far = (1 + fabs(eye->at.x) + fabs(eye->at.y)) / (fabs(direction.x) + fabs(direction.y));
    eye->aims[is_past] = prowl_add(eye->at, prowl_scale(direction, far));
    return prowl_wedge_toward(eye->corners, eye->mesh, vertex, eye->aims[is_past]) == wedge;
}

// A wedge reaches from its own wall to the line of the other wall, carried on through the corner.
bool prowl_expand_from_corner(ProwlExpansion *expansion, int32_t vertex, int wedge, ProwlBends bends) {
    ProwlViewpoint *eye = &expansion->eye;
    ProwlEdge wall = eye->mesh->vertex_edges.items[vertex];
    eye->at = eye->mesh->vertices.items[vertex];
    if (eye->corners->kinds.items[vertex] == PROWL_ROUND_CORNER) {
        return prowl_cones_all_round(eye, prowl_incidence_at_vertex(eye->mesh, vertex), &expansion->cones) &&
               spread(expansion, vertex);
    }
    int32_t near_side = aim(eye, vertex, wedge, bends.least, false) ? PROWL_AIMED_RAY : PROWL_NONE,
            far_side = PROWL_AIMED_RAY + 4;
    if (!aim(eye, vertex, wedge, bends.most, true)) {
        ProwlEdge behind = wedge == 0 ? prowl_wall_before(eye->mesh, wall) : prowl_next_edge(wall);
        far_side = 4 * prowl_edge_vertex(eye->mesh, behind) + PROWL_RAY_REVERSED;
    }
    return prowl_cones_in_wedge(eye, vertex, wedge, near_side, far_side, &expansion->cones) &&
           spread(expansion, PROWL_NONE);
}

void prowl_keep_tangents(ProwlExpansion *expansion) {
    const ProwlViewpoint *eye = &expansion->eye;
    int32_t *seen = expansion->seen_corners.items, kept = 0;
    for (int32_t i = 0; i < expansion->seen_corners.count; i++) {
        int32_t vertex = seen[i];
        int wedge = prowl_wedge_toward(eye->corners, eye->mesh, vertex, eye->at);
        ProwlVector place = eye->mesh->vertices.items[vertex];
        seen[kept] = 2 * vertex + prowl_other_wedge(eye->corners, vertex, wedge & 1);
        kept += (wedge != PROWL_NONE) & ((place.x != eye->at.x) | (place.y != eye->at.y));
    }
    expansion->seen_corners.count = kept;
}

size_t prowl_expansion_bytes(const ProwlExpansion *expansion) {
    return prowl_array_bytes(&expansion->seen_corners) + prowl_array_bytes(&expansion->seen_sites) +
           prowl_array_bytes(&expansion->cones);
}

void prowl_expansion_free(ProwlExpansion *expansion) {
    prowl_array_free(&expansion->seen_corners);
    prowl_array_free(&expansion->seen_sites);
    prowl_array_free(&expansion->cones);
}
