// Follows a segment through a scene, and reports what it meets in no particular order.
#ifndef PROWL_SENSE_RAY_H
#define PROWL_SENSE_RAY_H

#include "sense/scene.h"

// Where a ray passes through a fixed occluder, or enters an obstacle.
typedef struct {
    double share;      // of the way along the ray
    ProwlPoint normal; // of any length; an occluder's follows its winding, and an obstacle's points out of it
    // The rest is for an obstacle.
    const ProwlObstacle *obstacle;
    double inside;               // the share of the ray that is within it
    bool holds_start, holds_end; // strictly
} ProwlCrossing;

typedef struct ProwlRay ProwlRay;

// Gives false to end the ray. A ray through an edge may be told of each occluder that has the edge.
typedef bool ProwlCrossingVisitor(ProwlRay *ray, const ProwlCrossing *crossing);

// Set the first four, and zero the rest. A ray may be traced again with other ends.
struct ProwlRay {
    const ProwlScene *scene;
    ProwlPoint from, to;
    ProwlCrossingVisitor *visit;
    bool stops_at_occluders; // ends at any fixed occluder without calling `visit`
    float reach;             // `visit` may lower it from 1, to pass over most of what lies further along
    // With `stops_at_occluders`: the leaf that last stopped it, which is tried first the next time.
    const ProwlScenePart *last_part;
    const ProwlTreeLeaf *last_leaf;
};

// Gives false if the ray was ended.
bool prowl_trace(ProwlRay *ray);
// The same for some triangles of one leaf, a bit for each, decided in doubles.
bool prowl_pass_triangles(ProwlRay *ray, const ProwlScenePart *part, const ProwlTreeLeaf *leaf, unsigned mask);

// sight.c. How much of a line's clarity is lost in an obstacle, in whole steps, so that the order cannot matter.
double prowl_sight_loss(const ProwlRay *ray, const ProwlCrossing *crossing);

// A ray from one eye. It tries first whatever stopped it last, so keep it for points that lie near each other.
typedef struct {
    ProwlRay ray;
    double clarity;
    int32_t located; // as a viewer's
} ProwlSightRay;

ProwlSightRay prowl_sight_ray(const ProwlScene *scene, ProwlPoint eye);
bool prowl_sees_point(const ProwlViewer *viewer, ProwlSightRay *sight, ProwlPoint point);

// crossings.c: each says whether the ray crosses, and fills in `crossing` if so.
bool prowl_crosses_triangle(ProwlPoint from, ProwlPoint to, const ProwlPoint corners[3], double tolerance,
                            ProwlCrossing *crossing);
bool prowl_crosses_wall(ProwlPoint from, ProwlPoint to, const ProwlPoint corners[3], double tolerance,
                        ProwlCrossing *crossing);
// 1 where a ring has the shape on its left, and -1 where on its right.
int prowl_ring_winding(const ProwlShape *shape, int32_t ring);
bool prowl_crosses_obstacle(const ProwlRay *ray, const ProwlObstacle *obstacle, ProwlCrossing *crossing);

#endif
