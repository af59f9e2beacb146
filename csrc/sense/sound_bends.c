// Where sound may bend, and which bends may see each other.
#include "base/invariant.h"
#include "sense/sound.h"

// What a view may spend, and what a sloped triangle costs it, whose bends pass the sound on. A level one costs 1 if the
// view is near.
enum { BUDGET = 48, SLOPE_COST = 12 };

static bool pass_obstacle(ProwlRay *ray, const ProwlCrossing *crossing) {
    (void)ray;
    (void)crossing;
    return true;
}

bool prowl_is_open_air(const ProwlScene *scene, ProwlPoint from, ProwlPoint to) {
    ProwlRay ray = {scene, from, to, pass_obstacle, true};
    return prowl_trace(&ray);
}

ProwlPlace prowl_inside_triangle(const ProwlMesh *mesh, ProwlPlace place) {
    ProwlVector position = prowl_ground(place.point), centre = prowl_triangle_centre(mesh, place.triangle);
    double share = prowl_min(mesh->tolerance / 8 / prowl_distance(position, centre), 1);
    place.point = prowl_lift(prowl_between(position, centre, share), place.point.height);
    return place;
}

static ProwlPoint over_ground(const ProwlScene *scene, ProwlPlace place) {
    return prowl_point_raised(place.point, scene->is_flat ? 0 : PROWL_BEND_HEIGHT * scene->body_radius);
}

typedef struct {
    const ProwlScene *scene;
    ProwlPoint point;
} RoomQuery;

static bool is_in_room(const void *context, ProwlPlace place) {
    const RoomQuery *query = (const RoomQuery *)context;
    if (prowl_is_open_air(query->scene, query->point, over_ground(query->scene, place))) return true;
    // From a table top, the floor beside it is seen only over the edge.
    ProwlPoint above = prowl_lift(prowl_ground(place.point), query->point.height);
    return above.height > place.point.height && prowl_is_open_air(query->scene, query->point, above) &&
           prowl_is_open_air(query->scene, above, over_ground(query->scene, place));
}

bool prowl_ground_under(const ProwlSound *sound, ProwlPoint point, ProwlPlace *ground) {
    RoomQuery query = {sound->scene, point};
    double reach = (sound->scene->is_flat ? 2 : 16) * sound->scene->body_radius;
    if (!prowl_mesh_nearest_place(sound->mesh, point, reach, is_in_room, &query, ground)) return false;
    *ground = prowl_inside_triangle(sound->mesh, *ground);
    return true;
}

int32_t prowl_add_bend(ProwlSound *sound, ProwlPoint point, ProwlPlace ground, bool is_listed) {
    int32_t *first = &sound->triangles.items[ground.triangle].first_bend;
    ProwlBend bend = {point, ground, is_listed ? *first : PROWL_NONE, PROWL_NONE};
    bend.corner = prowl_ground(point);
    bend.opening = prowl_ground(sound->source);
    if (!prowl_array_push(&sound->bends, bend)) {
        sound->failed = true;
        return PROWL_NONE;
    }
    if (is_listed) *first = sound->bends.count - 1;
    return sound->bends.count - 1;
}

// Bends keep this far from a corner, so that sound does not pour through the crack beside a door.
static double corner_margin(const ProwlScene *scene) { return prowl_max(scene->zone->inset / 2, 4 * scene->tolerance); }

// The unit vector that points away from a corner with the air on the left of its walls.
static ProwlVector away_from(ProwlVector back, ProwlVector onward) {
    return prowl_normalize(prowl_subtract(prowl_left_of(prowl_subtract(onward, back)), prowl_add(back, onward)));
}

static bool is_sloped(const ProwlMesh *mesh, int32_t triangle) {
    if (mesh->heights.count == 0) return false;
    const double *at = mesh->heights.items[triangle].at;
    double rise = prowl_max(prowl_max(at[0], at[1]), at[2]) - prowl_min(prowl_min(at[0], at[1]), at[2]);
    return rise * rise > 0.02 * prowl_triangle_area(mesh, triangle);
}

static void set_corner(ProwlSound *sound, int32_t number, ProwlVector corner, ProwlVector back, ProwlVector onward) {
    if (number == PROWL_NONE) return;
    ProwlBend *bend = &sound->bends.items[number];
    bend->corner = prowl_add(corner, prowl_scale(away_from(back, onward), 4 * sound->scene->tolerance));
    bend->walls[0] = back;
    bend->walls[1] = onward;
}

// Sound bends round a corner that juts out, and over any vertex of a slope.
static void add_vertex_bend(ProwlSound *sound, ProwlEdge edge) {
    const ProwlMesh *mesh = sound->mesh;
    int32_t vertex = prowl_edge_vertex(mesh, edge);
    if (sound->vertex_stamps.items[vertex] == sound->search) return;
    sound->vertex_stamps.items[vertex] = sound->search;
    ProwlEdge first = mesh->vertex_edges.items[vertex], around = first, last = PROWL_NONE, lowest = first;
    bool is_on_slope = false;
    do {
        is_on_slope |= is_sloped(mesh, prowl_edge_triangle(around));
        // Which edge comes first depends on how the mesh came to be and on who listened first, and this one does not.
        ProwlVector end = prowl_edge_end(mesh, around), least = prowl_edge_end(mesh, lowest);
        if (end.x != least.x ? end.x < least.x : end.y < least.y) lowest = around;
        last = around;
        around = prowl_edge_around(mesh, around);
    } while (around != PROWL_NONE && around != first);
    ProwlPlace at = {prowl_edge_point(mesh, lowest), prowl_edge_triangle(lowest)};
    ProwlVector position = prowl_ground(at.point);
    ProwlVector back = prowl_normalize(prowl_subtract(prowl_edge_start(mesh, prowl_previous_edge(last)), position));
    ProwlVector onward = prowl_normalize(prowl_subtract(prowl_edge_end(mesh, first), position));
    double turn = prowl_cross(back, onward);
    bool juts = around == PROWL_NONE && (turn > 1e-9 || (turn > -1e-9 && prowl_dot(back, onward) > 0));
    if (juts) {
        // The cones start from the corner itself, so that the bend is in the list of a triangle that has the vertex.
        ProwlVector away = away_from(back, onward), out = prowl_add(position, prowl_scale(away, mesh->tolerance));
        ProwlPlace place = prowl_inside_triangle(mesh, prowl_mesh_walk(mesh, at, out, NULL, NULL).end);
        ProwlPoint point = over_ground(sound->scene, place);
        if (mesh == sound->scene->zone->sight && sound->scene->is_flat) {
            out = prowl_add(position, prowl_scale(away, 2 * corner_margin(sound->scene)));
            point = prowl_point_between(point, prowl_mesh_walk(mesh, place, out, NULL, NULL).end.point, 0.5);
        }
        set_corner(sound, prowl_add_bend(sound, point, place, true), position, back, onward);
    }
    if (is_on_slope) {
        ProwlPlace place = prowl_inside_triangle(mesh, at);
        prowl_add_bend(sound, over_ground(sound->scene, place), place, true);
    }
}

static bool find_openings(void *context, int32_t triangle) {
    ProwlSound *sound = (ProwlSound *)context;
    if (sound->triangles.items[triangle].level == sound->level) return true;
    sound->triangles.items[triangle].level = sound->level;
    prowl_add_openings(sound, triangle);
    return !sound->failed;
}

static void add_corner_bend(ProwlSound *sound, const ProwlShape *shape, ProwlVector corner, ProwlVector back,
                            ProwlVector onward) {
    const ProwlScene *scene = sound->scene;
    ProwlVector position = prowl_add(corner, prowl_scale(away_from(back, onward), corner_margin(scene)));
    double height = prowl_clamp(sound->source.height, shape->bottom + scene->body_radius,
                                prowl_max(shape->top - scene->body_radius, shape->bottom));
    ProwlPlace ground;
    if (!prowl_ground_under(sound, prowl_lift(position, scene->is_flat ? 0 : height), &ground)) return;
    ProwlPoint point = prowl_lift(position, over_ground(scene, ground).height);
    set_corner(sound, prowl_add_bend(sound, point, ground, true), corner, back, onward);
}

// Over an edge, nearest to the source, where there is plenty of air above it.
static void add_top_bend(ProwlSound *sound, const ProwlShape *shape, ProwlVector a, ProwlVector b) {
    const ProwlScene *scene = sound->scene;
    if (scene->is_flat || shape->top > sound->source.height + sound->reach) return;
    ProwlVector position = prowl_nearest_on(a, b, prowl_ground(sound->source));
    ProwlPoint top = prowl_lift(position, shape->top), point = prowl_point_raised(top, 2 * corner_margin(scene));
    ProwlPlace ground;
    if (prowl_is_open_air(scene, top, prowl_point_raised(top, 4 * scene->body_radius)) &&
        prowl_ground_under(sound, point, &ground) && prowl_add_bend(sound, point, ground, true) != PROWL_NONE) {
        prowl_array_last(&sound->bends).edge = prowl_normalize(prowl_subtract(b, a));
    }
}

static bool add_obstacle_bends(void *context, const ProwlObstacle *obstacle) {
    ProwlSound *sound = (ProwlSound *)context;
    const ProwlShape *shape = &obstacle->shape;
    if (prowl_obstacle_muffling(sound->scene, obstacle) == 0) return true;
    for (int32_t ring = 0, start = 0; ring < shape->ring_ends.count; start = shape->ring_ends.items[ring++]) {
        const ProwlVector *points = shape->points.items + start;
        int32_t count = shape->ring_ends.items[ring] - start;
        int32_t step = prowl_ring_winding(shape, ring) > 0 ? count - 1 : 1; // keeps the air on the left
        for (int32_t i = 0; i < count; i++) {
            ProwlVector next = points[(i + step) % count], onward = prowl_normalize(prowl_subtract(next, points[i]));
            ProwlVector back = prowl_normalize(prowl_subtract(points[(i + count - step) % count], points[i]));
            if (prowl_cross(back, onward) >= 0) add_corner_bend(sound, shape, points[i], back, onward);
            add_top_bend(sound, shape, points[i], next);
        }
    }
    return !sound->failed;
}

// The work follows what earlier noises touched, until a stamp is about to run out.
static bool forget_level(ProwlSound *sound) {
    for (int32_t i = 0; i < sound->bends.count; i++) {
        sound->triangles.items[sound->bends.items[i].ground.triangle].first_bend = PROWL_NONE;
    }
    sound->bends.count = sound->opening_count = 0;
    if (sound->search == UINT32_MAX || sound->level == UINT32_MAX || sound->listener > INT32_MAX) {
        sound->triangles.count = sound->vertex_stamps.count = 0;
        sound->level = sound->search = sound->listener = 0;
    }
    while (sound->triangles.count < sound->mesh->triangles.count) {
        if (!prowl_array_push(&sound->triangles, (ProwlSoundTriangle){PROWL_NONE})) return false;
    }
    while (sound->vertex_stamps.count < sound->mesh->vertices.count) {
        if (!prowl_array_push(&sound->vertex_stamps, 0U)) return false;
    }
    sound->level++;
    sound->level_revision = sound->scene->level_revision;
    return true;
}

void prowl_begin_bends(ProwlSound *sound) {
    bool is_stale = sound->failed || sound->level_revision != sound->scene->level_revision ||
                    sound->search == UINT32_MAX || sound->listener > INT32_MAX;
    sound->mesh = prowl_open_ground(sound->scene->zone);
    sound->failed = is_stale && !forget_level(sound);
    if (sound->failed) return;
    for (; sound->bends.count > sound->opening_count; sound->bends.count--) {
        const ProwlBend *bend = &prowl_array_last(&sound->bends);
        int32_t *first = &sound->triangles.items[bend->ground.triangle].first_bend;
        if (*first == sound->bends.count - 1) *first = bend->next_in_triangle;
    }
    sound->search++;
    ProwlPoint reach = {sound->reach, sound->reach, sound->reach};
    ProwlPoint min = prowl_point_subtract(sound->source, reach), max = prowl_point_add(sound->source, reach);
    if (!sound->scene->is_flat && !prowl_can_walk_sight(sound->scene)) // which is walled all round
        prowl_mesh_visit(sound->mesh, (ProwlBounds){prowl_ground(min), prowl_ground(max)}, find_openings, sound);
    sound->opening_count = sound->bends.count;
    if (!sound->failed) prowl_scene_overlap(sound->scene, min, max, NULL, add_obstacle_bends, sound);
}

typedef struct {
    ProwlSound *sound;
    ProwlVector origin, side;
    double distance;
    bool is_near;
    ProwlIndices *found;
} BendSearch;

// A cone with no directions takes in all of them.
static void take_bends(const BendSearch *search, int32_t triangle, ProwlVector right, ProwlVector left) {
    ProwlSound *sound = search->sound;
    for (int side = 0; side < 3; side++) add_vertex_bend(sound, prowl_edge(triangle, side));
    for (int32_t i = sound->triangles.items[triangle].first_bend; i != PROWL_NONE;) {
        const ProwlBend *bend = &sound->bends.items[i];
        ProwlVector offset = prowl_subtract(prowl_ground(bend->ground.point), search->origin);
        // An opening that an earlier noise found must count only if this one would have found it too.
        bool is_in_reach =
            prowl_distance_squared(bend->opening, prowl_ground(sound->source)) <= sound->reach * sound->reach;
        if (is_in_reach && prowl_cross(right, offset) >= 0 && prowl_cross(offset, left) >= 0) {
            sound->failed |= !prowl_array_push(search->found, i);
        }
        i = bend->next_in_triangle;
    }
}

// Goes on through an edge of the cone's triangle, with what is left of the cone.
static void pass_edge(const BendSearch *search, ProwlEdge edge, ProwlSoundCone cone) {
    const ProwlMesh *mesh = search->sound->mesh;
    cone.edge = prowl_twin(mesh, edge);
    if (cone.edge == PROWL_NONE) return;
    ProwlVector a = prowl_subtract(prowl_edge_start(mesh, edge), search->origin);
    ProwlVector b = prowl_subtract(prowl_edge_end(mesh, edge), search->origin);
    if (prowl_cross(a, b) <= 0) return;
    if (prowl_cross(cone.right, a) >= 0) cone.right = a;
    if (prowl_cross(b, cone.left) >= 0) cone.left = b;
    bool is_right_out = prowl_cross(search->side, cone.right) < 0,
         is_left_out = prowl_cross(search->side, cone.left) < 0;
    if (prowl_cross(cone.right, cone.left) <= 0 || (is_right_out && is_left_out)) return;
    if (is_right_out) cone.right = search->side;
    if (is_left_out) cone.left = prowl_scale(search->side, -1);
    ProwlVector nearest = prowl_nearest_on(a, b, (ProwlVector){0, 0});
    if (prowl_dot(nearest, nearest) > search->distance * search->distance) return;
    cone.budget -= is_sloped(mesh, prowl_edge_triangle(cone.edge)) ? SLOPE_COST : search->is_near;
    if (cone.budget >= 0) search->sound->failed |= !prowl_array_push(&search->sound->cones, cone);
}

void prowl_find_bends(ProwlSound *sound, ProwlPlace from, double distance, ProwlVector side, bool is_near,
                      ProwlIndices *found) {
    PROWL_ASSERT(prowl_triangle_is_live(sound->mesh, from.triangle));
    BendSearch search = {sound, prowl_ground(from.point), side, distance, is_near, found};
    ProwlSoundCone all = {PROWL_NONE, BUDGET};
    found->count = sound->cones.count = 0;
    take_bends(&search, from.triangle, all.right, all.left);
    for (int i = 0; i < 3; i++) pass_edge(&search, prowl_edge(from.triangle, i), all);
    while (sound->cones.count > 0 && !sound->failed) {
        ProwlSoundCone cone = sound->cones.items[--sound->cones.count];
        take_bends(&search, prowl_edge_triangle(cone.edge), cone.right, cone.left);
        pass_edge(&search, prowl_next_edge(cone.edge), cone);
        pass_edge(&search, prowl_previous_edge(cone.edge), cone);
    }
}
