// Following a straight line from triangle to triangle. Every choice is made by the exact predicate against the
// line's own two ends, so rounding cannot lose the way or pass a wall.
#include "nav/mesh/query.h"

typedef struct {
    const ProwlMesh *mesh;
    ProwlVector from, to;
    ProwlWalkVisitor *visit;
    void *context;
    const ProwlPlace *goal; // where the walk is meant to end, or NULL for any floor
} WalkLine;

typedef enum { ARRIVED, BLOCKED, FORKED } WalkOutcome;

// Where a stretch of the walk ends.
typedef struct {
    WalkOutcome outcome;
    int32_t triangle;
    ProwlEdge wall;
    ProwlVector position;
    int32_t ways[2]; // at a fork: the triangles on the two sides of a wall without thickness
} WalkStop;

static double share_at(const WalkLine *line, ProwlVector position) {
    return prowl_nearest_share(line->from, line->to, position);
}

static void tell(const WalkLine *line, int32_t triangle, ProwlVector position) {
    if (line->visit) line->visit(line->context, triangle, share_at(line, position));
}

static ProwlVector crossing(const WalkLine *line, ProwlEdge edge) {
    ProwlVector a = prowl_edge_start(line->mesh, edge), b = prowl_edge_end(line->mesh, edge);
    double right = -prowl_orient(line->from, line->to, a), left = prowl_orient(line->from, line->to, b);
    return prowl_between(a, b, prowl_clamp(right / (right + left), 0, 1));
}

// Whether the walk goes on past a position that lies on its line.
static bool passes(const WalkLine *line, ProwlVector position) {
    if (line->from.x != line->to.x)
        return line->from.x < line->to.x ? position.x < line->to.x : position.x > line->to.x;
    return line->from.y < line->to.y ? position.y < line->to.y : position.y > line->to.y;
}

// Whether the way to `to` leaves the vertex where `edge` starts through that edge's triangle.
static bool leads_to(const ProwlMesh *mesh, ProwlEdge edge, ProwlVector to) {
    ProwlVector vertex = prowl_edge_start(mesh, edge);
    return prowl_orient(vertex, prowl_edge_end(mesh, edge), to) >= 0 &&
           prowl_orient(vertex, prowl_edge_start(mesh, prowl_previous_edge(edge)), to) <= 0;
}

// Turns round a vertex until a triangle leads on. Otherwise gives PROWL_NONE, and the wall that ends the fan.
static ProwlEdge turn(const WalkLine *line, ProwlEdge start, bool leftward, ProwlEdge *wall) {
    ProwlEdge edge = start;
    do {
        if (leads_to(line->mesh, edge, line->to)) return edge;
        *wall = leftward ? prowl_previous_edge(edge) : edge;
        ProwlEdge twin = prowl_twin(line->mesh, *wall);
        if (twin == PROWL_NONE) break;
        edge = leftward ? twin : prowl_next_edge(twin);
    } while (edge != start);
    return PROWL_NONE;
}

// Where the way on runs along a wall that has ground on its other side too, the triangle there.
static int32_t other_side(const WalkLine *line, ProwlEdge way) {
    const ProwlMesh *mesh = line->mesh;
    ProwlEdge leaving = prowl_wall_from(mesh, prowl_edge_vertex(mesh, way));
    if (leaving == PROWL_NONE) return PROWL_NONE;
    ProwlVector vertex = prowl_edge_start(mesh, way);
    if (prowl_orient(vertex, prowl_edge_end(mesh, leaving), line->to) != 0) return PROWL_NONE;
    ProwlEdge last = prowl_next_edge(prowl_wall_before(mesh, leaving));
    ProwlEdge other = way == leaving ? last : leaving;
    bool forks = other != way && (way == leaving || way == last) && leads_to(mesh, other, line->to);
    return forks ? prowl_edge_triangle(other) : PROWL_NONE;
}

// The wall that leads away from a vertex most nearly along the line.
static ProwlEdge likelier_wall(const WalkLine *line, ProwlEdge leaving, ProwlEdge arriving) {
    ProwlVector vertex = prowl_edge_start(line->mesh, leaving), heading = prowl_subtract(line->to, line->from);
    ProwlVector ahead = prowl_normalize(prowl_subtract(prowl_edge_end(line->mesh, leaving), vertex));
    ProwlVector back = prowl_normalize(prowl_subtract(prowl_edge_start(line->mesh, arriving), vertex));
    return prowl_dot(ahead, heading) >= prowl_dot(back, heading) ? leaving : arriving;
}

// Gives the triangle that follows the vertex where `corner` starts; or PROWL_NONE, having filled in the stop.
static int32_t pass_vertex(const WalkLine *line, ProwlEdge corner, WalkStop *stop) {
    const ProwlMesh *mesh = line->mesh;
    stop->position = prowl_edge_start(mesh, corner);
    // The shorter turn comes first, since round the post of a spiral stair the longer leads to another floor.
    bool leftward = prowl_orient(stop->position, prowl_edge_end(mesh, corner), line->to) >= 0;
    ProwlEdge walls[2] = {corner, corner};
    ProwlEdge way = turn(line, corner, leftward, &walls[leftward]);
    if (way == PROWL_NONE) way = turn(line, corner, !leftward, &walls[!leftward]);
    if (way == PROWL_NONE) {
        stop->outcome = BLOCKED;
        stop->wall = likelier_wall(line, walls[0], walls[1]);
        return PROWL_NONE;
    }
    stop->ways[0] = prowl_edge_triangle(way);
    stop->ways[1] = other_side(line, way);
    if (stop->ways[1] == PROWL_NONE) return stop->ways[0];
    stop->outcome = FORKED;
    return PROWL_NONE;
}

// The edge through which the line leaves a triangle that it meets; or, with `at_vertex`, the edge from that vertex.
static inline ProwlEdge find_exit(const WalkLine *line, int32_t triangle, bool *at_vertex) {
    double sides[3];
    for (int i = 0; i < 3; i++) sides[i] = prowl_orient(line->from, line->to, prowl_corner(line->mesh, triangle, i));
    *at_vertex = false;
    for (int i = 0; i < 3; i++) {
        if (sides[i] < 0 && sides[(i + 1) % 3] > 0) return prowl_edge(triangle, i);
    }
    *at_vertex = true;
    for (int i = 0; i < 2; i++) {
        if (sides[i] == 0 && (sides[(i + 2) % 3] < 0 || sides[i + 1] > 0)) return prowl_edge(triangle, i);
    }
    if (sides[2] == 0 && (sides[1] < 0 || sides[0] > 0)) return prowl_edge(triangle, 2);
    return prowl_edge(triangle, sides[0] == 0 ? 0 : sides[1] == 0 ? 1 : 2);
}

static WalkStop follow(const WalkLine *line, int32_t triangle) {
    const ProwlMesh *mesh = line->mesh;
    WalkStop stop = {.outcome = ARRIVED, .wall = PROWL_NONE};
    bool at_vertex = false;
    ProwlEdge exit = find_exit(line, triangle, &at_vertex);
    for (;;) {
        stop.triangle = prowl_edge_triangle(exit);
        ProwlVector start = prowl_edge_start(mesh, exit);
        if (at_vertex ? !passes(line, start) : prowl_orient(start, prowl_edge_end(mesh, exit), line->to) >= 0) {
            stop.position = line->to;
            tell(line, stop.triangle, stop.position);
            return stop;
        }
        if (at_vertex) {
            tell(line, stop.triangle, start);
            triangle = pass_vertex(line, exit, &stop);
            if (triangle == PROWL_NONE) return stop;
            exit = find_exit(line, triangle, &at_vertex);
            continue;
        }
        ProwlEdge entry = prowl_twin(mesh, exit);
        if (line->visit) tell(line, stop.triangle, crossing(line, exit));
        if (entry == PROWL_NONE) return (WalkStop){BLOCKED, stop.triangle, exit, crossing(line, exit)};
        ProwlEdge apex = prowl_previous_edge(entry);
        double side = prowl_orient(line->from, line->to, prowl_edge_start(mesh, apex));
        at_vertex = side == 0;
        exit = side > 0 ? prowl_next_edge(entry) : apex;
    }
}

static bool succeeds(const WalkLine *line, const WalkStop *stop) {
    ProwlPlace end = {prowl_lift(line->to, 0), stop->triangle};
    return stop->outcome == ARRIVED && (!line->goal || prowl_mesh_same_place(line->mesh, end, *line->goal));
}

// Tries each side of the wall as far as the next fork, where the two meet again, and takes the one that leads further.
static int32_t choose_way(const WalkLine *line, const WalkStop *fork) {
    WalkLine silent = *line;
    silent.visit = NULL;
    WalkStop first = follow(&silent, fork->ways[0]);
    if (succeeds(line, &first)) return fork->ways[0];
    WalkStop second = follow(&silent, fork->ways[1]);
    if (succeeds(line, &second) || first.outcome == ARRIVED) return fork->ways[1];
    if (line->goal) return fork->ways[first.outcome != FORKED];
    return fork->ways[share_at(line, second.position) > share_at(line, first.position)];
}

static WalkStop follow_through(const WalkLine *line, WalkStop stop) {
    while (stop.outcome == FORKED) stop = follow(line, choose_way(line, &stop));
    return stop;
}

// The edge that leaves the vertex where a place lies, or PROWL_NONE.
static ProwlEdge corner_under(const ProwlMesh *mesh, ProwlPlace place) {
    for (ProwlEdge edge = prowl_edge(place.triangle, 0); edge < prowl_edge(place.triangle, 3); edge++) {
        if (prowl_same_place(prowl_edge_start(mesh, edge), prowl_ground(place.point))) return edge;
    }
    return PROWL_NONE;
}

ProwlWalk prowl_mesh_walk(const ProwlMesh *mesh, ProwlPlace from, ProwlVector to, ProwlWalkVisitor *visit,
                          void *context) {
    PROWL_ASSERT(prowl_place_is_valid(mesh, from));
    WalkLine line = {mesh, prowl_ground(from.point), to, visit, context};
    WalkStop stop = {ARRIVED, from.triangle, PROWL_NONE, to};
    if (prowl_same_place(line.from, to) || prowl_triangle_holds(mesh, from.triangle, to)) {
        if (visit) visit(context, from.triangle, 1);
    } else {
        ProwlEdge corner = corner_under(mesh, from);
        if (corner != PROWL_NONE) tell(&line, from.triangle, line.from);
        int32_t triangle = corner == PROWL_NONE ? from.triangle : pass_vertex(&line, corner, &stop);
        stop = follow_through(&line, triangle == PROWL_NONE ? stop : follow(&line, triangle));
    }
    if (stop.outcome == BLOCKED) return (ProwlWalk){prowl_mesh_place_in(mesh, stop.triangle, stop.position), stop.wall};
    return (ProwlWalk){{prowl_lift(to, prowl_mesh_height(mesh, stop.triangle, to)), stop.triangle}, PROWL_NONE};
}

static bool reaches_from(const WalkLine *line, int32_t triangle) {
    WalkStop stop = follow_through(line, follow(line, triangle));
    return succeeds(line, &stop);
}

bool prowl_mesh_reaches(const ProwlMesh *mesh, ProwlPlace from, ProwlPlace to, ProwlWalkVisitor *visit, void *context) {
    PROWL_ASSERT(prowl_place_is_valid(mesh, from) && prowl_place_is_valid(mesh, to));
    WalkLine line = {mesh, prowl_ground(from.point), prowl_ground(to.point), visit, context, &to};
    if (prowl_same_place(line.from, line.to)) {
        if (visit) visit(context, from.triangle, 1);
        return prowl_mesh_same_place(mesh, from, to);
    }
    ProwlEdge corner = corner_under(mesh, from);
    if (corner == PROWL_NONE) return reaches_from(&line, from.triangle);

    // Ground may lie more than once round a vertex, so every triangle there that leads the right way is tried.
    WalkLine silent = line;
    silent.visit = NULL;
    ProwlEdge first = mesh->vertex_edges.items[prowl_edge_vertex(mesh, corner)], edge = first;
    do {
        int32_t triangle = prowl_edge_triangle(edge);
        if (leads_to(mesh, edge, line.to) && reaches_from(&silent, triangle))
            return !visit || reaches_from(&line, triangle);
        edge = prowl_edge_around(mesh, edge);
    } while (edge != PROWL_NONE && edge != first);
    return false;
}

bool prowl_mesh_walks_to(const ProwlMesh *mesh, ProwlPlace from, ProwlPoint to, double slack, ProwlPlace *end) {
    ProwlWalk walk = prowl_mesh_walk(mesh, from, prowl_ground(to), NULL, NULL);
    if (end) *end = walk.end;
    double rounding = prowl_min(4 * mesh->tolerance, 0.01 * slack);
    if (walk.wall != PROWL_NONE && prowl_distance(prowl_ground(walk.end.point), prowl_ground(to)) > rounding)
        return false;
    return mesh->heights.count == 0 || fabs(walk.end.point.height - to.height) <= 2 * slack;
}
