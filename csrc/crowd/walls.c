// Keeping a clearance from walls by feel. An agent does so while the view for its size is still being cut, since it
// then stands on the ground of a body without size.
#include "crowd/step.h"

enum { DEEPEST = 64, MOST_NUDGES = 8 };

typedef struct {
    ProwlVector toward; // a unit vector
    double distance;
} Wall;

typedef struct {
    const ProwlMesh *mesh;
    ProwlVector position;
    double reach;
    Wall walls[PROWL_MAX_NEAR_WALLS + 1]; // nearest first
    int count;
} WallQuery;

static bool comes_before(Wall a, Wall b) {
    return a.distance != b.distance   ? a.distance < b.distance
           : a.toward.x != b.toward.x ? a.toward.x < b.toward.x
                                      : a.toward.y < b.toward.y;
}

static void note_wall(WallQuery *query, Wall wall) {
    int slot = 0;
    while (slot < query->count && comes_before(query->walls[slot], wall)) slot++;
    if (slot < query->count && !comes_before(wall, query->walls[slot])) return; // a corner that two walls share
    for (int i = query->count; i > slot; i--) query->walls[i] = query->walls[i - 1];
    query->walls[slot] = wall;
    query->count += query->count < PROWL_MAX_NEAR_WALLS;
}

// Feels through an edge, between the rays to `right` and to `left`.
// NOLINTNEXTLINE(misc-no-recursion): DEEPEST bounds it
static void find_walls_through(WallQuery *query, ProwlEdge edge, ProwlVector right, ProwlVector left, int depth) {
    const ProwlMesh *mesh = query->mesh;
    ProwlVector position = query->position, start = prowl_edge_start(mesh, edge), end = prowl_edge_end(mesh, edge);
    double share = prowl_nearest_share(start, end, position);
    ProwlVector offset = prowl_subtract(share < 1 ? prowl_between(start, end, share) : end, position);
    if (prowl_dot(offset, offset) >= query->reach * query->reach || depth == DEEPEST) return;
    ProwlEdge twin = prowl_twin(mesh, edge);
    if (twin == PROWL_NONE) {
        double distance = prowl_length(offset);
        if (distance <= mesh->tolerance) offset = prowl_left_of(prowl_subtract(start, end));
        note_wall(query, (Wall){prowl_normalize(offset), distance});
        return;
    }
    ProwlVector apex = prowl_edge_start(mesh, prowl_previous_edge(twin));
    bool is_past_right = prowl_orient(position, right, apex) > 0,
         is_short_of_left = prowl_orient(position, left, apex) < 0;
    if (is_past_right)
        find_walls_through(query, prowl_next_edge(twin), right, is_short_of_left ? apex : left, depth + 1);
    if (is_short_of_left)
        find_walls_through(query, prowl_previous_edge(twin), is_past_right ? apex : right, left, depth + 1);
}

static WallQuery find_walls(const ProwlMesh *mesh, ProwlPlace place, double reach) {
    WallQuery query = {mesh, prowl_ground(place.point), reach};
    for (ProwlEdge edge = prowl_edge(place.triangle, 0); edge < prowl_edge(place.triangle, 3); edge++)
        find_walls_through(&query, edge, prowl_edge_start(mesh, edge), prowl_edge_end(mesh, edge), 0);
    return query;
}

bool prowl_profile_keep_clear(const ProwlProfile *profile, ProwlPlace *place) {
    if (profile->uncut == 0) return true;
    const ProwlMesh *mesh = &profile->view->mesh;
    double clearance = profile->own->body.clearance;
    *place = prowl_mesh_settle(mesh, *place, PROWL_NONE);
    for (int i = 0; i < MOST_NUDGES; i++) {
        WallQuery query = find_walls(mesh, *place, clearance);
        if (query.count == 0) return true;
        ProwlVector away = prowl_scale(query.walls[0].toward, query.walls[0].distance - 1.001 * clearance);
        bool hit = false;
        *place = prowl_mesh_clamp_step(mesh, *place, prowl_add(prowl_ground(place->point), away), &hit);
    }
    return false;
}

void prowl_avoid_walls(ProwlAgentStep *step) {
    const ProwlAgent *agent = step->agent;
    double clearance = step->crowd->profiles.items[agent->profile].own->body.clearance;
    WallQuery query = find_walls(step->mesh, agent->place, clearance + agent->speed * step->seconds);
    step->minds_ground = true;
    for (const Wall *wall = query.walls; wall < query.walls + query.count; wall++) {
        step->limits[step->limit_count++] =
            (ProwlLimit){offset_of((float)wall->toward.x, (float)wall->toward.y),
                         (float)prowl_max(wall->distance - clearance, 0) / step->seconds};
    }
}
