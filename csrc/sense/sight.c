// Lines of sight to points and to bodies.
#include "sense/bundle.h"

static bool blocks_sight(const ProwlCrossing *crossing) {
    return !crossing->obstacle || !(crossing->obstacle->shape.see_through || crossing->holds_start);
}

double prowl_sight_loss(const ProwlRay *ray, const ProwlCrossing *crossing) {
    double depth = crossing->obstacle->shape.sight_depth;
    if (depth == 0) return blocks_sight(crossing);
    return ceil(crossing->inside * prowl_point_distance(ray->from, ray->to) / depth * 0x1p30) * 0x1p-30;
}

static bool dim_sight(ProwlRay *ray, const ProwlCrossing *crossing) {
    ProwlSightRay *sight = (ProwlSightRay *)ray;
    sight->clarity -= prowl_sight_loss(ray, crossing);
    return sight->clarity > 0;
}

ProwlSightRay prowl_sight_ray(const ProwlScene *scene, ProwlPoint eye) {
    return (ProwlSightRay){{scene, eye, eye, dim_sight, true}, 1};
}

static double trace_to(ProwlSightRay *sight, ProwlPoint point) {
    sight->ray.to = point;
    sight->clarity = 1;
    return prowl_trace(&sight->ray) ? sight->clarity : 0;
}

static double look_at(ProwlSightRay *sight, ProwlPoint point) {
    ProwlSightWalkResult verdict = prowl_walk_sight(sight->ray.scene, sight->located, sight->ray.from, point);
    if (verdict == PROWL_WALK_UNSURE) return trace_to(sight, point);
    PROWL_ASSERT(trace_to(sight, point) == (verdict == PROWL_WALK_CLEAR));
    return verdict == PROWL_WALK_CLEAR;
}

double prowl_scene_clarity(const ProwlScene *scene, ProwlPoint eye, ProwlPoint point) {
    ProwlSightRay sight = prowl_sight_ray(scene, eye);
    return look_at(&sight, point);
}

typedef struct {
    ProwlRay ray;
    ProwlCrossing first;
    bool ignores_obstacles;
} CastRay;

// Ties are settled by the normal, since the order of crossings depends on the scene's history.
static bool comes_before(const ProwlCrossing *a, const ProwlCrossing *b) {
    if (a->share != b->share) return a->share < b->share;
    if (a->obstacle != b->obstacle) {
        return !b->obstacle || (a->obstacle && a->obstacle->handle.slot < b->obstacle->handle.slot);
    }
    if (a->normal.height != b->normal.height) return a->normal.height > b->normal.height;
    return a->normal.x != b->normal.x ? a->normal.x < b->normal.x : a->normal.y < b->normal.y;
}

static bool keep_first(ProwlRay *ray, const ProwlCrossing *crossing) {
    CastRay *cast = (CastRay *)ray;
    if (crossing->obstacle && cast->ignores_obstacles) return true;
    if (blocks_sight(crossing) && comes_before(crossing, &cast->first)) {
        cast->first = *crossing;
        ray->reach = (float)crossing->share;
    }
    return true;
}

static bool cast_ray(CastRay cast, ProwlRayHit *hit) {
    prowl_trace(&cast.ray);
    if (cast.first.share > 1) return false;
    ProwlPoint along = prowl_point_subtract(cast.ray.to, cast.ray.from), normal = cast.first.normal;
    double length = prowl_point_dot(normal, along) > 0 ? -prowl_point_length(normal) : prowl_point_length(normal);
    hit->point = prowl_point_between(cast.ray.from, cast.ray.to, cast.first.share);
    // Adding zero turns -0 into 0.
    hit->normal = (ProwlPoint){normal.x / length + 0.0, normal.y / length + 0.0, normal.height / length + 0.0};
    hit->distance = cast.first.share * prowl_point_length(along);
    hit->obstacle = cast.first.obstacle ? cast.first.obstacle->handle : (ProwlHandle){0, 0};
    return true;
}

bool prowl_scene_cast(const ProwlScene *scene, ProwlPoint from, ProwlPoint to, ProwlRayHit *hit) {
    return cast_ray((CastRay){{scene, from, to, keep_first}, {INFINITY}, false}, hit);
}

bool prowl_scene_cast_level(const ProwlScene *scene, ProwlPoint from, ProwlPoint to, ProwlRayHit *hit) {
    return cast_ray((CastRay){{scene, from, to, keep_first}, {INFINITY}, true}, hit);
}

// Whether lines from a height meet the same things whatever their slope, so long as they stay above the floor.
static bool is_among_walls(const ProwlScene *scene, double height) {
    return scene->is_upright && height >= scene->ground->level &&
           height < scene->ground->level + 64 * prowl_border_reach(scene);
}

ProwlPoint prowl_scene_raise(const ProwlScene *scene, ProwlPoint feet, double height) {
    ProwlPoint top = prowl_point_raised(feet, height);
    ProwlRayHit hit;
    if (scene->is_flat || is_among_walls(scene, feet.height)) return top;
    // The ray starts well up, since a navmesh may lie a little under the real floor.
    if (!prowl_scene_cast(scene, prowl_point_raised(feet, 0.4 * height), top, &hit)) return top;
    return prowl_point_raised(hit.point, -0.02 * height);
}

ProwlPoint prowl_settle_within(const ProwlScene *scene, ProwlPoint point, double margin) {
    ProwlPlace places[PROWL_MAX_PLACES];
    if (scene->is_flat || prowl_mesh_locate(&scene->zone->base, point, 0, places) == 0) return point;
    if (fabs(places[0].point.height - point.height) > margin) return point;
    ProwlRayHit hit;
    double clear = scene->body_radius / 16;
    bool has_sunk = prowl_scene_cast(scene, prowl_point_raised(point, 1.75 * scene->body_radius), point, &hit);
    return prowl_point_raised(has_sunk && hit.obstacle.generation == 0 ? hit.point : point, clear);
}

ProwlPoint prowl_scene_settle(const ProwlScene *scene, ProwlPoint point) {
    double rounding = prowl_min(fabs(point.height) * 0x1p-22, scene->body_radius / 64); // in a host's floats
    return prowl_settle_within(scene, point, scene->tolerance + rounding);
}

typedef struct {
    ProwlPoint min, max;
    int corner_count;
} EmptyBox;

static bool misses_box(void *context, const ProwlPoint corners[3]) {
    const EmptyBox *box = (const EmptyBox *)context;
    return prowl_misses_box(corners, box->corner_count, box->min, box->max);
}

bool prowl_is_clear_obstacle(void *context, const ProwlObstacle *obstacle) {
    (void)context;
    return obstacle->shape.see_through && obstacle->shape.sight_depth == 0;
}

bool prowl_scene_is_empty(const ProwlScene *scene, ProwlBounds bounds, double low, double high) {
    bounds = prowl_bounds_grown(bounds, 2 * scene->tolerance);
    EmptyBox box = {prowl_scene_point(scene, prowl_lift(bounds.min, low)),
                    prowl_scene_point(scene, prowl_lift(bounds.max, high)), scene->is_flat ? 2 : 3};
    return prowl_scene_overlap(scene, box.min, box.max, misses_box, prowl_is_clear_obstacle, &box);
}

// A point of a body, as the eye faces it: so many radii to the side, and such a share of the height up.
typedef struct {
    float aside, up;
} BodyPoint;

// The first is the body's core, and is low enough to be under any ceiling that the body fits under. After it come those
// that are likeliest to show alone.
static const BodyPoint CYLINDER[] = {{0, PROWL_CORE_SHARE}, {0, 0.98F},   {-1, 0.75F}, {1, 0.75F},
                                     {-1, 0.45F},           {1, 0.45F},   {0, 0.8F},   {0, 0.6F},
                                     {-0.6F, 0.17F},        {0.6F, 0.17F}};
// For each of those, an earlier one straight above or below it, or else itself.
static const int PLUMB_WITH[] = {0, 0, 2, 3, 2, 3, 0, 0, 8, 9};
static const BodyPoint DISC[] = {{0, 0}, {-1, 0}, {1, 0}, {-0.5F, 0}, {0.5F, 0}};

// What the viewer's further conditions make of the scene's answer.
static double amended(const ProwlViewer *viewer, ProwlPoint point, double clarity) {
    if (clarity == 0) return viewer->opens && viewer->opens(viewer->context, viewer->eye, point);
    return !viewer->test || viewer->test(viewer->context, viewer->eye, point) ? clarity : 0;
}

bool prowl_sees_point(const ProwlViewer *viewer, ProwlSightRay *sight, ProwlPoint point) {
    return amended(viewer, point, look_at(sight, point)) > 0;
}

// The clarity of all but the first of some points.
static void trace_together(const ProwlScene *scene, ProwlPoint eye, const ProwlPoint *points, int count,
                           double *clarities) {
    ProwlBundle bundle;
    prowl_start_bundle(&bundle, scene, eye, false);
    uint64_t open = prowl_trace_points(&bundle, points, count, ((uint64_t)1 << count) - 2);
    for (int i = 1; i < count; i++) {
        clarities[i] = !(open >> i & 1) ? 0 : bundle.dimmed >> i & 1 ? 1 - bundle.losses[i] : 1;
        PROWL_ASSERT(clarities[i] == prowl_scene_clarity(scene, eye, points[i]));
    }
}

// Ends at the first point that shows, unless `wants_all`.
static double look_over(const ProwlScene *scene, const ProwlViewer *viewer, const ProwlFigure *figure, bool wants_all) {
    const BodyPoint *shape = scene->is_flat ? DISC : CYLINDER;
    int count = scene->is_flat ? PROWL_COUNT(DISC) : PROWL_COUNT(CYLINDER);
    if (figure->radius == 0 && (scene->is_flat || figure->height == 0)) count = 1;
    ProwlPoint points[PROWL_COUNT(CYLINDER)], core = prowl_point_raised(figure->feet, shape[0].up * figure->height);
    ProwlSightRay sight = prowl_sight_ray(scene, viewer->eye);
    sight.located = viewer->located;
    bool is_plumb = figure->height > 0 && is_among_walls(scene, figure->feet.height) &&
                    is_among_walls(scene, figure->feet.height + figure->height) &&
                    is_among_walls(scene, viewer->eye.height);
    double shares[PROWL_COUNT(CYLINDER)]; // negative for a point that pokes through a wall
    double total = shares[0] = amended(viewer, core, look_at(&sight, core));
    int counted = count;
    if (count == 1 || (total > 0 && !wants_all)) return total / count;
    // What hides the core as a rule hides the rest, and each ray tries that first.
    bool is_bundled = total > 0 && !scene->is_flat && !is_plumb && !viewer->located;
    // A hair short of the radius, so that the side of a body that touches a wall is not on the wall.
    ProwlVector toward = prowl_normalize(prowl_ground(prowl_point_subtract(figure->feet, viewer->eye)));
    ProwlVector aside = prowl_scale(prowl_left_of(toward), 0.98 * figure->radius);
    for (int i = 0; i < count; i++)
        points[i] =
            prowl_point_add(figure->feet, prowl_lift(prowl_scale(aside, shape[i].aside), shape[i].up * figure->height));
    if (is_bundled) trace_together(scene, viewer->eye, points, count, shares);
    bool is_whole = total == 1;
    for (int i = 1; i < count && wants_all; i++) {
        shares[i] = is_plumb && PLUMB_WITH[i] < i
                        ? shares[PLUMB_WITH[i]]
                        : amended(viewer, points[i], is_bundled ? shares[i] : look_at(&sight, points[i]));
        is_whole &= shares[i] == 1;
    }
    if (is_whole) return 1; // whichever points poke through a wall
    ProwlSightRay limb = prowl_sight_ray(scene, core);
    int is_free = -1; // whether nothing stands within the body; found when first needed
    for (int i = 1; i < count && (wants_all || total == 0); i++) {
        bool is_known = is_plumb && PLUMB_WITH[i] < i;
        if (is_known || !wants_all)
            shares[i] = is_known ? shares[PLUMB_WITH[i]] : amended(viewer, points[i], look_at(&sight, points[i]));
        if (shares[i] > 0 && !is_known) {
            if (is_free < 0) {
                ProwlBounds place =
                    prowl_bounds_grown((ProwlBounds){prowl_ground(core), prowl_ground(core)}, figure->radius);
                double feet = figure->feet.height;
                if (viewer->located) limb.located = prowl_scene_locate_eye(scene, core, viewer->located);
                is_free =
                    !limb.located && prowl_scene_is_empty(scene, place, feet + PROWL_LOWEST_SHARE * figure->height,
                                                          feet + figure->height);
            }
            if (!is_free && look_at(&limb, points[i]) == 0) shares[i] = -1;
        }
        counted -= shares[i] < 0;
        total += prowl_max(shares[i], 0);
    }
    return total / counted;
}

double prowl_scene_exposure(const ProwlScene *scene, const ProwlViewer *viewer, const ProwlFigure *figure) {
    return look_over(scene, viewer, figure, true);
}

bool prowl_scene_shows(const ProwlScene *scene, const ProwlViewer *viewer, const ProwlFigure *figure) {
    ProwlPoint core = prowl_point_raised(figure->feet, (scene->is_flat ? DISC : CYLINDER)[0].up * figure->height);
    ProwlSightWalkResult verdict = prowl_walk_sight(scene, viewer->located, viewer->eye, core);
    PROWL_ASSERT(verdict != PROWL_WALK_CLEAR || prowl_scene_clarity(scene, viewer->eye, core) == 1);
    return (verdict == PROWL_WALK_CLEAR && amended(viewer, core, 1) > 0) || look_over(scene, viewer, figure, false) > 0;
}

// Rows of points across the cylinder, from the top down. The first and the last are at the far and the near rim too,
// since an eye that looks over or under something sees one of those first.
bool prowl_scene_hides(const ProwlScene *scene, const ProwlViewer *viewer, const ProwlFigure *figure) {
    // In radii: away from the eye, and to its left. The sides have some to spare.
    static const ProwlVector ROW[] = {{0, -1.05}, {0, 1.05},    {0, -0.5},     {0, 0.5},      {0, 0},        {0.95, 0},
                                      {-0.95, 0}, {0.67, 0.67}, {-0.67, 0.67}, {0.67, -0.67}, {-0.67, -0.67}};
    enum { ROWS = 8, ACROSS = 5 };
    ProwlVector toward = prowl_normalize(prowl_ground(prowl_point_subtract(figure->feet, viewer->eye)));
    ProwlSightRay sight = prowl_sight_ray(scene, viewer->eye);
    sight.located = viewer->located;
    for (int row = 0; row < (scene->is_flat ? 1 : ROWS); row++) {
        int count = figure->radius == 0 ? 1 : row % (ROWS - 1) == 0 && !scene->is_flat ? PROWL_COUNT(ROW) : ACROSS;
        for (int i = 0; i < count; i++) {
            ProwlVector offset = prowl_scale(ROW[i], figure->radius);
            ProwlPoint point = prowl_lift(prowl_turned(offset, toward), (1.01 - 0.14 * row) * figure->height);
            point = prowl_point_add(figure->feet, point);
            if (prowl_sees_point(viewer, &sight, point)) return false;
        }
    }
    return !prowl_scene_shows(scene, viewer, figure);
}
