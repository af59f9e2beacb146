// The outline of a view. The view is cut into sectors of at most a quarter turn. Within one, a direction is its slope
// against the sector's axis, and one over the depth of a segment is linear in that slope. So the outline is the upper
// envelope of line segments, which holds for walls that cross each other too.
#include "base/angle.h"
#include "base/invariant.h"
#include "sense/scene.h"

#include <float.h>
#include <string.h>

enum { RIM_STEPS = 128, CIRCLE_CHORDS = 16 };

// About the eye, turning left from `a` to `b`.
typedef struct {
    ProwlVector a, b;
} ViewSegment;

// From its own slope to the next piece's, one over the depth is `level + rate * slope`. That is 0 at a round rim.
typedef struct {
    double slope, level, rate;
} EnvelopePiece;

typedef PROWL_ARRAY(EnvelopePiece) Envelope;

// An edge of the mesh, and the directions between which the eye looks out across it.
typedef struct {
    ProwlEdge edge;
    ProwlVector right, left;
} ViewWedge;

typedef struct ProwlOutliner {
    PROWL_ARRAY(ViewWedge) wedges;
    PROWL_ARRAY(ViewSegment) segments;
    Envelope envelope, patch;
    // The rest lasts for one outline.
    const ProwlScene *scene;
    ProwlViewCone cone;
    ProwlViewOutline *direct; // where only borders block and the rim is free, the ends of the wedges are the outline
    ProwlVector nudge;        // off the walls that the eye is on
    bool failed;              // memory ran out
} ProwlOutliner;

static void add_segment(ProwlOutliner *maker, ProwlVector a, ProwlVector b) {
    a = prowl_subtract(a, prowl_ground(maker->cone.eye));
    b = prowl_subtract(b, prowl_ground(maker->cone.eye));
    ProwlVector along = prowl_subtract(b, a);
    double turn = prowl_cross(a, b), squared = prowl_dot(along, along), tolerance = maker->scene->tolerance;
    if (turn * turn <= tolerance * tolerance * squared * 0x1p-20) return;
    if (!maker->cone.is_rough) {
        double room = maker->cone.radius * maker->cone.radius * squared - turn * turn;
        if (room <= 0) return;
        double enters = (-prowl_dot(a, along) - sqrt(room)) / squared;
        double leaves = (-prowl_dot(a, along) + sqrt(room)) / squared;
        if (enters >= 1 || leaves <= 0) return;
        if (leaves < 1) b = prowl_add(a, prowl_scale(along, leaves));
        if (enters > 0) a = prowl_add(a, prowl_scale(along, enters));
    }
    maker->failed |= !prowl_array_push(&maker->segments, turn > 0 ? (ViewSegment){a, b} : (ViewSegment){b, a});
}

// A step to the left of a segment, if the eye is on it; else zero.
static ProwlVector step_off(const ProwlOutliner *maker, ProwlVector a, ProwlVector b) {
    ProwlVector eye = prowl_ground(maker->cone.eye), along = prowl_subtract(b, a);
    double tolerance = maker->scene->tolerance, turn = prowl_cross(along, prowl_subtract(eye, a));
    bool is_on = turn * turn <= tolerance * tolerance * prowl_dot(along, along) &&
                 prowl_distance(eye, prowl_nearest_on(a, b, eye)) <= tolerance;
    return is_on ? prowl_scale(prowl_left_of(prowl_normalize(along)), 2 * tolerance) : (ProwlVector){0, 0};
}

static bool take_occluder(void *context, const ProwlPoint corners[3]) {
    ProwlOutliner *maker = (ProwlOutliner *)context;
    ProwlVector ends[2] = {prowl_ground(corners[0]), prowl_ground(corners[1])};
    int count = 0;
    if (maker->scene->is_flat) {
        maker->nudge = prowl_add(maker->nudge, step_off(maker, ends[0], ends[1]));
        count = 2;
    }
    // Each edge is cut from its lower end, so that the triangles on its two sides agree to the bit.
    double height = maker->cone.eye.height;
    for (int i = 0; i < 3 && count < 2; i++) {
        ProwlPoint a = corners[i], b = corners[(i + 1) % 3];
        if ((a.height > height) == (b.height > height)) continue;
        ProwlPoint low = a.height < b.height ? a : b, high = a.height < b.height ? b : a;
        ends[count++] =
            prowl_ground(prowl_point_between(low, high, (height - low.height) / (high.height - low.height)));
    }
    if (count == 2) add_segment(maker, ends[0], ends[1]);
    return true;
}

// Whether the level's walls are just the borders of its ground, and rise past the eye.
static bool walls_are_borders(const ProwlScene *scene, double height) {
    const ProwlMesh *mesh = prowl_open_ground(scene->zone);
    return prowl_walls_are_borders(scene->zone) &&
           (scene->is_flat || (height > mesh->level && height < mesh->level + 1024 * prowl_border_reach(scene)));
}

// A wedge has ended at the edge from `a` to `b`, about the eye. Wedges end in the order of rising angle.
static void end_wedge(ProwlOutliner *maker, ViewWedge wedge, ProwlVector a, ProwlVector b) {
    ProwlVector along = prowl_subtract(b, a), eye = prowl_ground(maker->cone.eye);
    ProwlViewOutline *outline = maker->direct;
    maker->failed |= !prowl_array_reserve(&outline->points, outline->points.count + 2);
    for (int side = 0; side < 2 && !maker->failed; side++) {
        ProwlVector ray = side == 0 ? wedge.right : wedge.left;
        double share = prowl_clamp(prowl_cross(a, ray) / prowl_cross(ray, along), 0, 1);
        ProwlVector point = prowl_add(eye, share == 1 ? b : prowl_add(a, prowl_scale(along, share)));
        bool repeats = outline->points.count > 0 && prowl_same_place(point, prowl_array_last(&outline->points));
        if (!repeats) outline->points.items[outline->points.count++] = point;
    }
}

// Follows a wedge from triangle to triangle, and leaves the parts that split off it for later.
static void follow_wedge(ProwlOutliner *maker, const ProwlMesh *mesh, ViewWedge wedge, double reach) {
    ProwlVector eye = prowl_ground(maker->cone.eye);
    ProwlVector a = prowl_subtract(prowl_edge_start(mesh, wedge.edge), eye);
    ProwlVector b = prowl_subtract(prowl_edge_end(mesh, wedge.edge), eye);
    ProwlViewWindow window = maker->cone.window;
    window.apex = prowl_subtract(window.apex, eye);
    bool has_window = window.right.x != 0 || window.right.y != 0;
    while (!(has_window && prowl_window_misses(&window, a, b)) &&
           prowl_max(prowl_max(prowl_min(a.x, b.x), -prowl_max(a.x, b.x)),
                     prowl_max(prowl_min(a.y, b.y), -prowl_max(a.y, b.y))) < reach) {
        ProwlEdge twin = prowl_twin(mesh, wedge.edge);
        if (twin == PROWL_NONE) {
            if (!maker->direct)
                add_segment(maker, prowl_edge_start(mesh, wedge.edge), prowl_edge_end(mesh, wedge.edge));
            break;
        }
        ProwlVector far = prowl_subtract(prowl_edge_start(mesh, prowl_previous_edge(twin)), eye);
        if (prowl_cross(wedge.right, far) <= 0) {
            wedge.edge = prowl_previous_edge(twin);
            a = far;
            continue;
        }
        if (prowl_cross(far, wedge.left) > 0) {
            maker->failed |= !prowl_array_push(&maker->wedges, (ViewWedge){prowl_previous_edge(twin), far, wedge.left});
            wedge.left = far;
        }
        wedge.edge = prowl_next_edge(twin);
        b = far;
    }
    if (maker->direct) end_wedge(maker, wedge, a, b);
}

// Takes just the borders that are in view, which is far quicker than the tree's offering all that are near.
// False, with none taken, unless the eye is well inside a triangle.
static bool take_borders(ProwlOutliner *maker, double reach) {
    const ProwlMesh *mesh = prowl_open_ground(maker->scene->zone);
    ProwlVector eye = prowl_ground(maker->cone.eye);
    ProwlPlace places[PROWL_MAX_PLACES];
    places[0].triangle = maker->cone.located - 1;
    if (maker->cone.located == 0 && prowl_mesh_locate(mesh, maker->cone.eye, 0, places) != 1) return false;
    if (!prowl_array_resize(&maker->wedges, 3)) return false;
    for (int side = 0; side < 3; side++) {
        ProwlEdge edge = prowl_edge(places[0].triangle, side);
        ProwlVector a = prowl_subtract(prowl_edge_start(mesh, edge), eye),
                    b = prowl_subtract(prowl_edge_end(mesh, edge), eye);
        if (prowl_cross(a, b) <= 2 * maker->scene->tolerance * prowl_distance(a, b)) return false;
        maker->wedges.items[2 - side] = (ViewWedge){edge, a, b};
    }
    while (maker->wedges.count > 0) follow_wedge(maker, mesh, maker->wedges.items[--maker->wedges.count], reach);
    return true;
}

// Chords of the arc that faces the eye, from one tangent to the other.
static void take_circle(ProwlOutliner *maker, ProwlVector centre, double radius) {
    ProwlVector toward = prowl_subtract(prowl_ground(maker->cone.eye), centre);
    double distance = prowl_length(toward);
    if (distance <= radius) return;
    ProwlVector tangent = {radius / distance, sqrt(1 - radius / distance * (radius / distance))};
    ProwlVector step = prowl_direction(-2 * prowl_heading(tangent) / CIRCLE_CHORDS);
    ProwlVector spoke = prowl_turned(prowl_scale(toward, radius / distance), tangent);
    for (int i = 0; i < CIRCLE_CHORDS; i++) {
        ProwlVector next = prowl_turned(spoke, step);
        add_segment(maker, prowl_add(centre, spoke), prowl_add(centre, next));
        spoke = next;
    }
}

static bool take_obstacle(void *context, const ProwlObstacle *obstacle) {
    ProwlOutliner *maker = (ProwlOutliner *)context;
    const ProwlShape *shape = &obstacle->shape;
    ProwlVector eye = prowl_ground(maker->cone.eye);
    if (shape->see_through || (!maker->scene->is_flat && shape->top <= maker->cone.eye.height)) return true;
    if (maker->cone.is_rough && !prowl_is_upright(maker->scene, shape)) return true;
    if (shape->radius > 0) {
        take_circle(maker, shape->centre, shape->radius);
        return true;
    }
    bool holds_eye =
        prowl_bounds_overlap(obstacle->bounds, (ProwlBounds){eye, eye}) && prowl_shape_contains(shape, eye);
    for (int32_t ring = 0, start = 0; ring < shape->ring_ends.count; start = shape->ring_ends.items[ring++]) {
        for (int32_t i = start, before = shape->ring_ends.items[ring] - 1; i < shape->ring_ends.items[ring];
             before = i++) {
            ProwlVector a = shape->points.items[before], b = shape->points.items[i], off = step_off(maker, a, b);
            if (off.x != 0 || off.y != 0) {
                bool is_inward = prowl_shape_contains(shape, prowl_add(prowl_between(a, b, 0.5), off));
                maker->nudge = prowl_add(maker->nudge, prowl_scale(off, is_inward ? -1 : 1));
            }
            if (!holds_eye) add_segment(maker, a, b);
        }
    }
    return true;
}

static void gather(ProwlOutliner *maker) {
    ProwlViewCone *cone = &maker->cone;
    ProwlPoint reach = {cone->radius, cone->radius, 0};
    for (int tries = 0; tries < 2; tries++) {
        maker->segments.count = 0;
        maker->nudge = (ProwlVector){0, 0};
        bool has_level = cone->ignores_level ||
                         (walls_are_borders(maker->scene, cone->eye.height) && take_borders(maker, cone->radius));
        prowl_scene_overlap(maker->scene, prowl_point_subtract(cone->eye, reach), prowl_point_add(cone->eye, reach),
                            has_level ? NULL : take_occluder, take_obstacle, maker);
        if (tries > 0 || (maker->nudge.x == 0 && maker->nudge.y == 0)) break;
        cone->eye = prowl_point_add(cone->eye, prowl_lift(maker->nudge, 0));
        cone->located = 0;
    }
}

static void append_piece(Envelope *patch, EnvelopePiece piece, double slope) {
    PROWL_ASSERT(patch->count < patch->capacity);
    const EnvelopePiece *last = patch->count > 0 ? &prowl_array_last(patch) : NULL;
    if (last && last->level == piece.level && last->rate == piece.rate) return;
    patch->items[patch->count++] = (EnvelopePiece){slope, piece.level, piece.rate}; // NOLINT(*NullDereference)
}

// Raises the envelope to a line, from the line's slope to `end`. The envelope's last piece only marks where it ends.
static bool raise_envelope(Envelope *envelope, Envelope *patch, EnvelopePiece line, double end) {
    int32_t first = 0;
    for (int32_t span = envelope->count - 1; span > 1; span -= span / 2) {
        if (envelope->items[first + span / 2].slope <= line.slope) first += span / 2;
    }
    patch->count = 0;
    bool shows = false;
    int32_t next = first;
    for (; envelope->items[next].slope < end; next++) {
        if (!prowl_array_reserve(patch, patch->count + 4)) return false;
        EnvelopePiece old = envelope->items[next];
        double old_end = envelope->items[next + 1].slope;
        double from = prowl_max(old.slope, line.slope), to = prowl_min(old_end, end);
        double level = line.level - old.level, rate = line.rate - old.rate;
        double lead_from = level + rate * from, lead_to = level + rate * to;
        if (old.slope < from) append_piece(patch, old, old.slope);
        append_piece(patch, lead_from > 0 ? line : old, from);
        if ((lead_from > 0) != (lead_to > 0)) {
            append_piece(patch, lead_to > 0 ? line : old, prowl_clamp(-level / rate, from, to));
        }
        if (to < old_end) append_piece(patch, old, to);
        shows |= lead_from > 0 || lead_to > 0;
    }
    if (!shows) return true;
    int32_t tail = envelope->count - next;
    if (!prowl_array_resize(envelope, first + patch->count + tail)) return false;
    memmove(envelope->items + first + patch->count, envelope->items + next, (size_t)tail * sizeof *patch->items);
    memcpy(envelope->items + first, patch->items, (size_t)patch->count * sizeof *patch->items);
    return true;
}

// The sector's slopes run from `-limit` to `limit`.
static bool find_envelope(ProwlOutliner *maker, ProwlVector axis, double limit) {
    if (!prowl_array_resize(&maker->envelope, 2)) return false;
    maker->envelope.items[0] = (EnvelopePiece){-limit, maker->cone.is_rough ? 1 / maker->cone.radius : 0, 0};
    maker->envelope.items[1] = (EnvelopePiece){limit, 0, 0};
    ProwlVector back = {axis.x, -axis.y};
    for (int32_t i = 0; i < maker->segments.count; i++) {
        ProwlVector a = prowl_turned(maker->segments.items[i].a, back),
                    b = prowl_turned(maker->segments.items[i].b, back);
        bool holds_a = fabs(a.y) < limit * a.x, holds_b = fabs(b.y) < limit * b.x;
        // An end that is outside the sector will do only if the segment crosses the sector's border on that side.
        if (!holds_a && !(a.y <= -limit * a.x && b.y > -limit * b.x)) continue;
        if (!holds_b && !(a.y < limit * a.x && b.y >= limit * b.x)) continue;
        double start = holds_a ? a.y / a.x : -limit, end = holds_b ? b.y / b.x : limit, turn = prowl_cross(a, b);
        if (!(start < end && turn > 0)) continue;
        EnvelopePiece line = {prowl_max(start, -limit), (b.y - a.y) / turn, (a.x - b.x) / turn};
        if (!raise_envelope(&maker->envelope, &maker->patch, line, prowl_min(end, limit))) return false;
    }
    return true;
}

// Whether the second of three points adds nothing to the way from the first to the third.
static bool is_needless(const ProwlScene *scene, ProwlVector before, ProwlVector point, ProwlVector after) {
    ProwlVector arriving = prowl_subtract(point, before), whole = prowl_subtract(after, before);
    double turn = prowl_cross(arriving, whole), squared = prowl_dot(whole, whole), slack = scene->tolerance * 0x1p-10;
    if (prowl_distance_squared(point, after) <= slack * slack) return true;
    return turn * turn <= slack * slack * squared && prowl_dot(arriving, whole) > 0 &&
           prowl_dot(arriving, whole) < squared;
}

static void add_point(ProwlOutliner *maker, ProwlViewOutline *outline, ProwlVector offset) {
    ProwlVector point = prowl_add(prowl_ground(maker->cone.eye), offset);
    const ProwlVector *points = outline->points.items;
    int32_t *count = &outline->points.count;
    while (*count > 1 && is_needless(maker->scene, points[*count - 2], points[*count - 1], point)) --*count;
    maker->failed |= !prowl_array_push(&outline->points, point);
}

static ProwlVector piece_point(const ProwlOutliner *maker, EnvelopePiece piece, double slope) {
    ProwlVector ray = {1, slope};
    double least = 1 / maker->cone.radius;
    if (!maker->cone.is_rough) least *= prowl_length(ray);
    return prowl_scale(ray, 1 / prowl_max(piece.level + piece.rate * slope, least));
}

static void trace_envelope(ProwlOutliner *maker, ProwlViewOutline *outline, ProwlVector axis, ProwlVector rim_step) {
    const EnvelopePiece *pieces = maker->envelope.items;
    ProwlVector rim = prowl_scale(prowl_normalize((ProwlVector){1, pieces[0].slope}), maker->cone.radius);
    for (int32_t i = 0; i + 1 < maker->envelope.count; i++) {
        double start = pieces[i].slope, end = pieces[i + 1].slope;
        if (end - start < -1e-9 * pieces[0].slope) continue; // a crack that rounding left between two walls
        add_point(maker, outline, prowl_turned(piece_point(maker, pieces[i], start), axis));
        for (; pieces[i].level == 0 && pieces[i].rate == 0 && rim.y < end * rim.x; rim = prowl_turned(rim, rim_step)) {
            if (rim.y > start * rim.x) add_point(maker, outline, prowl_turned(rim, axis));
        }
        add_point(maker, outline, prowl_turned(piece_point(maker, pieces[i], end), axis));
    }
}

static bool casts_no_shadow(void *window, const ProwlObstacle *obstacle) {
    return obstacle->shape.see_through || prowl_window_misses_bounds((const ProwlViewWindow *)window, obstacle->bounds);
}

static bool is_bounded_by_borders(const ProwlScene *scene, const ProwlViewCone *cone) {
    ProwlPoint reach = {cone->radius, cone->radius, 0};
    return cone->is_rough && !cone->ignores_level && walls_are_borders(scene, cone->eye.height) &&
           prowl_scene_overlap(scene, prowl_point_subtract(cone->eye, reach), prowl_point_add(cone->eye, reach), NULL,
                               casts_no_shadow, (void *)&cone->window);
}

bool prowl_scene_outline(const ProwlScene *scene, const ProwlViewCone *cone, ProwlViewOutline *outline) {
    outline->points.count = 0;
    // A subnormal radius counts as none: rounding would undo every step along its rim.
    if (!(cone->radius >= DBL_MIN && cone->angle > 0)) return true;
    if (!outline->outliner) outline->outliner = (ProwlOutliner *)prowl_allocate_zeroed(1, sizeof *outline->outliner);
    ProwlOutliner *maker = outline->outliner;
    if (!maker) return false;
    maker->scene = scene;
    maker->cone = *cone;
    maker->failed = false;
    maker->direct = outline;
    if (is_bounded_by_borders(scene, cone) && take_borders(maker, cone->radius)) return !maker->failed;
    maker->direct = NULL;
    gather(maker);

    int sectors = 4;
    ProwlVector axis = {1, 0}, turn = {0, 1}, half = {1, 1}, rim_step = {0, 1};
    if (cone->angle < 2 * PROWL_PI) {
        sectors = (int)prowl_clamp(ceil(cone->angle / (PROWL_PI / 2)), 1, 4);
        axis = prowl_direction(cone->heading - (cone->angle - cone->angle / sectors) / 2);
        half = prowl_direction(cone->angle / sectors / 2);
        turn = prowl_turned(half, half);
        add_point(maker, outline, (ProwlVector){0, 0});
    }
    if (!cone->is_rough) rim_step = prowl_direction(2 * PROWL_PI / RIM_STEPS);
    for (int i = 0; i < sectors && !maker->failed; i++, axis = prowl_turned(axis, turn)) {
        maker->failed = !find_envelope(maker, axis, half.y / half.x);
        if (!maker->failed) trace_envelope(maker, outline, axis, rim_step);
    }
    // An outline all round has ended where it began, which may be in the middle of a wall.
    ProwlVector *points = outline->points.items;
    int32_t count = maker->failed ? 0 : outline->points.count;
    if (cone->angle >= 2 * PROWL_PI && count > 3) {
        count -= is_needless(scene, points[count - 2], points[count - 1], points[0]);
        if (is_needless(scene, points[count - 1], points[0], points[1])) points[0] = points[--count];
    }
    outline->points.count = count;
    return !maker->failed;
}

void prowl_view_outline_free(ProwlViewOutline *outline) {
    prowl_array_free(&outline->points);
    if (!outline->outliner) return;
    prowl_array_free(&outline->outliner->wedges);
    prowl_array_free(&outline->outliner->segments);
    prowl_array_free(&outline->outliner->envelope);
    prowl_array_free(&outline->outliner->patch);
    prowl_free(outline->outliner);
    outline->outliner = NULL;
}
