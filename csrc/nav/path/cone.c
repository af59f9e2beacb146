#include "nav/path/cone.h"

#include "nav/path/spot.h"

static inline bool is_corner(const ProwlLook *look, int32_t vertex) {
    return look->corners->kinds.items[vertex] != PROWL_NO_CORNER;
}

static inline int32_t ray_through(const ProwlLook *look, int32_t vertex) {
    return vertex * 4 + (is_corner(look, vertex) ? PROWL_RAY_BLIND : 0);
}

static inline void see_vertex(ProwlLook *look, int32_t vertex) {
    if (is_corner(look, vertex) && !prowl_array_push(&look->seen_corners, vertex)) look->failed = true;
}

static inline void defer(ProwlLook *look, ProwlCone cone) {
    if (cone.entry != PROWL_NONE && !prowl_array_push(&look->pending, cone)) look->failed = true;
}

static void note_sweep(ProwlLook *look, ProwlCone cone, ProwlVector apex) {
    prowl_bounds_include(&look->bounds, apex);
    if (!prowl_array_push(&look->swept, cone)) look->failed = true;
}

// `cone` is NULL for a triangle that the eye stands in.
static void see_posts(ProwlLook *look, int32_t triangle, const ProwlCone *cone) {
    const ProwlPosts *posts = look->posts;
    for (int32_t i = prowl_first_post(posts, triangle); i != PROWL_NONE; i = posts->filed.items[i].next) {
        int32_t post = posts->filed.items[i].post;
        ProwlVector place = prowl_ground(posts->places.items[post].point);
        bool inside = !cone || (prowl_side_of_ray(look->mesh, look->eye, cone->right, place) >= 0 &&
                                prowl_side_of_ray(look->mesh, look->eye, cone->left, place) <= 0);
        if (inside && !prowl_array_push(&look->seen_posts, post)) look->failed = true;
    }
}

// Takes a cone through one triangle. Where it splits, the left part is deferred.
static inline ProwlCone pass_triangle(ProwlLook *look, ProwlCone cone) {
    const ProwlMesh *mesh = look->mesh;
    ProwlEdge left_edge = prowl_previous_edge(cone.entry);
    int32_t apex = prowl_edge_vertex(mesh, left_edge);
    ProwlVector place = mesh->vertices.items[apex];
    ProwlEdge left_exit = prowl_twin(mesh, left_edge);
    ProwlEdge right_exit = prowl_twin(mesh, prowl_next_edge(cone.entry));
    if (look->posts) see_posts(look, prowl_edge_triangle(cone.entry), &cone);
    if (look->measures) note_sweep(look, cone, place);

    double past_right = prowl_side_of_ray(mesh, look->eye, cone.right, place);
    double past_left = prowl_side_of_ray(mesh, look->eye, cone.left, place);
    if (past_right > 0 && past_left < 0) {
        see_vertex(look, apex);
        defer(look, (ProwlCone){left_exit, ray_through(look, apex) | PROWL_RAY_BLIND, cone.left});
        return (ProwlCone){right_exit, cone.right, ray_through(look, apex)};
    }
    bool goes_left = past_right <= 0;
    if (past_right == 0 && !(cone.right & PROWL_RAY_BLIND)) {
        see_vertex(look, apex);
        cone.right = ray_through(look, apex);
    } else if (!goes_left && past_left == 0 && !(cone.left & PROWL_RAY_BLIND)) {
        see_vertex(look, apex);
        cone.left = ray_through(look, apex);
    }
    cone.entry = goes_left ? left_exit : right_exit;
    return cone;
}

static bool spread(ProwlLook *look) {
    while (look->pending.count > 0) {
        ProwlCone cone = look->pending.items[--look->pending.count];
        while (cone.entry != PROWL_NONE) cone = pass_triangle(look, cone);
    }
    return !look->failed;
}

static void begin(ProwlLook *look, ProwlVector eye) {
    look->eye = eye;
    look->bounds = (ProwlBounds){eye, eye};
    look->seen_corners.count = look->seen_posts.count = look->swept.count = look->pending.count = 0;
    look->failed = false;
    if (look->posts && look->posts->places.count == 0) look->posts = NULL;
}

// The cone that leaves the eye's triangle through the whole of one edge.
static ProwlCone cone_through(ProwlLook *look, ProwlEdge edge) {
    const ProwlMesh *mesh = look->mesh;
    prowl_bounds_include(&look->bounds, prowl_edge_start(mesh, edge));
    prowl_bounds_include(&look->bounds, prowl_edge_end(mesh, edge));
    return (ProwlCone){prowl_twin(mesh, edge), ray_through(look, prowl_edge_vertex(mesh, edge)),
                       ray_through(look, prowl_edge_vertex(mesh, prowl_next_edge(edge)))};
}

static bool look_from_spot(ProwlLook *look, ProwlSpot spot) {
    const ProwlMesh *mesh = look->mesh;
    for (; spot.edge != PROWL_NONE; prowl_spot_advance(&spot, mesh)) {
        int32_t triangle = prowl_edge_triangle(spot.edge);
        for (int side = 0; side < 3; side++) see_vertex(look, mesh->triangles.items[triangle].vertex[side]);
        if (look->posts) see_posts(look, triangle, NULL);
        ProwlCone ahead = cone_through(look, prowl_next_edge(spot.edge));
        if (look->measures) note_sweep(look, (ProwlCone){spot.edge, ahead.right, ahead.left}, look->eye);
        defer(look, ahead);
        if (spot.vertex != PROWL_NONE) continue;
        defer(look, cone_through(look, prowl_previous_edge(spot.edge)));
        if (!spot.on_edge) defer(look, cone_through(look, spot.edge));
    }
    return spread(look);
}

bool prowl_look_round(ProwlLook *look, ProwlPlace eye) {
    begin(look, prowl_ground(eye.point));
    return look_from_spot(look, prowl_spot(look->mesh, eye));
}

bool prowl_look_from_corner(ProwlLook *look, int32_t vertex, int wedge) {
    const ProwlMesh *mesh = look->mesh;
    ProwlSpot spot = prowl_spot_at_vertex(mesh, vertex);
    begin(look, mesh->vertices.items[vertex]);
    if (look->corners->kinds.items[vertex] == PROWL_ROUND_CORNER) return look_from_spot(look, spot);

    // A wedge reaches from its own wall to the line of the other wall, carried on through the corner.
    int32_t far_side = look->corners->walls.items[vertex].walls[1 - wedge] * 4 + PROWL_RAY_REVERSED;
    for (; spot.edge != PROWL_NONE; prowl_spot_advance(&spot, mesh)) {
        ProwlEdge across = prowl_next_edge(spot.edge);
        ProwlCone cone = cone_through(look, across);
        ProwlVector right = prowl_edge_start(mesh, across);
        ProwlVector left = prowl_edge_end(mesh, across);
        bool right_inside = prowl_wedge_toward(look->corners, mesh, vertex, right) == wedge;
        bool left_inside = prowl_wedge_toward(look->corners, mesh, vertex, left) == wedge;
        if (!right_inside && !left_inside) continue;
        if (right_inside) see_vertex(look, cone.right >> 2);
        if (left_inside) see_vertex(look, cone.left >> 2);
        if (look->posts) see_posts(look, prowl_edge_triangle(across), NULL);
        bool has_width = (right_inside && left_inside) ||
                         prowl_side_of_ray(mesh, look->eye, far_side, right_inside ? right : left) != 0;
        if (!right_inside) cone.right = far_side;
        if (!left_inside) cone.left = far_side;
        if (!has_width) continue;
        if (look->measures) note_sweep(look, (ProwlCone){across, cone.right, cone.left}, look->eye);
        defer(look, cone);
    }
    return spread(look);
}

size_t prowl_look_bytes(const ProwlLook *look) {
    return prowl_array_bytes(&look->seen_corners) + prowl_array_bytes(&look->seen_posts) +
           prowl_array_bytes(&look->swept) + prowl_array_bytes(&look->pending);
}

void prowl_look_free(ProwlLook *look) {
    prowl_array_free(&look->seen_corners);
    prowl_array_free(&look->seen_posts);
    prowl_array_free(&look->swept);
    prowl_array_free(&look->pending);
}
