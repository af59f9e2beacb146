// What a sound loses along a straight leg, and pulling a way of several legs tight.
#include "sense/sound.h"

enum { MOST_SURFACES = 16 };

// A solid wall has two faces and a thin one has one, so the faces that look each way are counted apart, and whichever
// take more from the sound decide.
typedef struct {
    ProwlRay ray;
    ProwlMuffling muffling;
    bool ends_at_ear;
    double least;
    double gains[3]; // after the faces that are met from in front, those met from behind, and the obstacles
    int counts[2];
    double shares[2][MOST_SURFACES];
} SoundRay;

double prowl_obstacle_muffling(const ProwlScene *scene, const ProwlObstacle *obstacle) {
    if (obstacle->shape.has_muffling) return obstacle->shape.muffling;
    return obstacle->shape.see_through ? 0 : prowl_zone_muffling(scene->zone).door;
}

static double gain_of(const SoundRay *leg) { return prowl_min(leg->gains[0], leg->gains[1]) * leg->gains[2]; }

// An obstacle counts on the leg that enters it, unless the noise is made or heard inside it.
static bool muffle(ProwlRay *ray, const ProwlCrossing *crossing) {
    SoundRay *leg = (SoundRay *)ray;
    if (crossing->obstacle) {
        if (crossing->holds_start || (crossing->holds_end && leg->ends_at_ear)) return true;
        leg->gains[2] *= 1 - prowl_obstacle_muffling(ray->scene, crossing->obstacle);
        return gain_of(leg) >= leg->least;
    }
    ProwlPoint along = prowl_point_subtract(ray->to, ray->from), normal = crossing->normal;
    int side = prowl_point_dot(normal, along) > 0;
    double slack = 4 * ray->scene->tolerance / prowl_point_length(along);
    for (int i = 0; i < leg->counts[side]; i++) {
        if (fabs(leg->shares[side][i] - crossing->share) <= slack) return true; // the same surface, at a seam
    }
    if (leg->counts[side] < MOST_SURFACES) leg->shares[side][leg->counts[side]++] = crossing->share;
    bool is_floor = 2 * normal.height * normal.height > prowl_point_dot(normal, normal);
    leg->gains[side] *= 1 - (is_floor ? leg->muffling.floor : leg->muffling.wall);
    return gain_of(leg) >= leg->least;
}

double prowl_leg_gain(const ProwlScene *scene, ProwlPoint from, ProwlPoint to, bool ends_at_ear, double least) {
    SoundRay leg;
    leg.ray = (ProwlRay){scene, from, to, muffle};
    leg.muffling = prowl_zone_muffling(scene->zone);
    leg.ray.stops_at_occluders = least > 1 - prowl_min(leg.muffling.wall, leg.muffling.floor);
    leg.ends_at_ear = ends_at_ear;
    leg.least = least;
    leg.gains[0] = leg.gains[1] = leg.gains[2] = 1;
    leg.counts[0] = leg.counts[1] = 0;
    // The order of the factors depends on the scene's history, so their product is rounded.
    return least <= 1 && prowl_trace(&leg.ray) ? (float)gain_of(&leg) : 0;
}

// Moves a bend if the legs on its two sides then keep just as much of the sound. To keep more would be to slip through
// the crack beside a door.
static bool move_bend(const ProwlScene *scene, ProwlWayPoint *bend, bool is_last, ProwlPoint to) {
    double kept = bend[-1].gain * bend[0].gain, least = kept * (1 - 1e-6);
    double onward = prowl_leg_gain(scene, to, bend[-1].point, is_last, least);
    double arriving = onward > 0 ? prowl_leg_gain(scene, bend[1].point, to, false, least / onward) : 0;
    if (arriving == 0 || onward * arriving > kept * (1 + 1e-6)) return false;
    bend[-1].gain = onward;
    bend[0].gain = arriving;
    bend[0].point = to;
    return true;
}

// The point of the straight line between a bend's neighbours that matches the bend.
static ProwlPoint straight_point(const ProwlWayPoint *bend) {
    double before = prowl_point_distance(bend[-1].point, bend[0].point);
    double after = prowl_point_distance(bend[0].point, bend[1].point);
    return prowl_point_between(bend[-1].point, bend[1].point, before > 0 ? before / (before + after) : 0);
}

// Moves a bend toward a goal as far as it will go, to within a small part of a body's radius.
static void slide_bend(const ProwlScene *scene, ProwlWayPoint *bend, bool is_last, ProwlPoint goal) {
    double left = prowl_point_distance(bend->point, goal), step = prowl_min(left, 4 * scene->body_radius);
    for (int tries = 0; tries < 8 && step > scene->body_radius / 5; tries++) {
        bool has_moved = move_bend(scene, bend, is_last, prowl_point_between(bend->point, goal, step / left));
        left -= has_moved ? step : 0;
        step = has_moved ? prowl_min(step, left) : step / 2;
    }
}

// The point of the line through a bend, along its edge, by which the way is shortest.
static ProwlPoint best_on_edge(const ProwlWayPoint *bend) {
    ProwlPoint edge = prowl_lift(bend->edge, 0);
    ProwlPoint a = prowl_point_subtract(bend[-1].point, bend->point),
               b = prowl_point_subtract(bend[1].point, bend->point);
    double off_a = prowl_point_length(prowl_point_cross(a, edge)),
           off_b = prowl_point_length(prowl_point_cross(b, edge));
    if (off_a + off_b == 0) return bend->point;
    double along = (prowl_point_dot(a, edge) * off_b + prowl_point_dot(b, edge) * off_a) / (off_a + off_b);
    return prowl_point_add(bend->point, prowl_point_scale(edge, along));
}

static void tighten_bend(const ProwlScene *scene, ProwlWayPoint *bend, bool is_last) {
    ProwlPoint corner = prowl_lift(bend->corner, bend->point.height);
    bool has_corner = !prowl_same_place(bend->corner, prowl_ground(bend->point));
    bool is_at_corner = has_corner && move_bend(scene, bend, is_last, corner);
    if (scene->is_flat && (is_at_corner || (!has_corner && scene->zone->sight))) return;
    if (!scene->is_flat) {
        slide_bend(scene, bend, is_last, best_on_edge(bend));
        slide_bend(scene, bend, is_last, prowl_lift(prowl_ground(bend->point), straight_point(bend).height));
    }
    // Along either leg, the bend comes to rest where the other leg touches the corner.
    slide_bend(scene, bend, is_last, bend[1].point);
    slide_bend(scene, bend, is_last, bend[-1].point);
    bend->corner = prowl_ground(bend->point);
}

int prowl_pull_tight(const ProwlScene *scene, ProwlWayPoint *points, int count) {
    for (int pass = 0; pass < 2; pass++) {
        for (int i = 1; i + 1 < count; i++) {
            if (!move_bend(scene, &points[i], i == 1, straight_point(&points[i]))) {
                tighten_bend(scene, &points[i], i == 1);
                continue;
            }
            points[i - 1].gain *= points[i].gain;
            for (int k = i; k + 1 < count; k++) points[k] = points[k + 1];
            count--;
            i--;
        }
    }
    return count;
}
