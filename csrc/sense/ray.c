// The float tests here allow for their own rounding, so they may offer too much but never miss. No result depends on
// them, which is why every vector back end gives the same answers.
#include "sense/ray.h"

#include "base/invariant.h"

// What does not depend on a tree's origin.
typedef struct {
    ProwlPoint along;
    float inverse[3];
    int backward[3]; // 1 where the ray runs down the axis
    double length;   // along its longest axis
    // The ray runs mostly along axes[2]. Shearing by these makes it run exactly so.
    int axes[3];
    double shear[2];
} RayDirection;

// The ray about an origin, for boxes that are laid out as min[3][width] and then max[3][width].
typedef struct {
    ProwlLanes near_start[3], far_start[3], inverse[3];
    int near_plane[3], far_plane[3]; // where each axis's planes are, in floats
    double start[3];
    float rounding;
} BoxRay;

static inline RayDirection direction_of(ProwlPoint along) {
    double d[3] = {along.x, along.y, along.height};
    RayDirection direction;
    direction.along = along;
    for (int axis = 0; axis < 3; axis++) {
        float step = (float)d[axis];
        direction.inverse[axis] = 1 / (fabsf(step) > 1e-20F ? step : 1e-20F);
        direction.backward[axis] = direction.inverse[axis] < 0;
    }
    int longest = fabs(d[1]) > fabs(d[0]);
    longest = fabs(d[2]) > fabs(d[longest]) ? 2 : longest;
    static const int NEXT[] = {1, 2, 0, 1};
    direction.length = fabs(d[longest]);
    direction.axes[2] = longest;
    for (int i = 0; i < 2; i++) {
        direction.axes[i] = NEXT[longest + i];
        direction.shear[i] = d[NEXT[longest + i]] / d[longest];
    }
    return direction;
}

// Boxes are in effect grown by the rounding, through moving the start toward their near planes and from their far ones.
static inline void aim(BoxRay *ray, const RayDirection *direction, ProwlPoint start, double tolerance, int width) {
    ray->start[0] = start.x;
    ray->start[1] = start.y;
    ray->start[2] = start.height;
    double size = prowl_max(prowl_max(fabs(start.x), fabs(start.y)), fabs(start.height)) + direction->length;
    ray->rounding = (float)(size * 0x1p-20 + tolerance);
    for (int axis = 0; axis < 3; axis++) {
        float at = (float)ray->start[axis], nudge = copysignf(ray->rounding, direction->inverse[axis]);
        ray->near_start[axis] = lanes_of(at + nudge);
        ray->far_start[axis] = lanes_of(at - nudge);
        ray->inverse[axis] = lanes_of(direction->inverse[axis]);
        ray->near_plane[axis] = (axis + 3 * direction->backward[axis]) * width;
        ray->far_plane[axis] = (axis + 3 - 3 * direction->backward[axis]) * width;
    }
}

static inline ProwlLanes plane_share(const float *planes, ProwlLanes start, ProwlLanes inverse) {
    return lanes_multiply(lanes_subtract(lanes_load(planes), start), inverse);
}

// A bit for each of four boxes that the ray meets.
static inline unsigned meets_boxes(const BoxRay *ray, const float *boxes, ProwlLanes reach) {
    ProwlLanes enters =
        lanes_max(lanes_max(plane_share(boxes + ray->near_plane[0], ray->near_start[0], ray->inverse[0]),
                            plane_share(boxes + ray->near_plane[1], ray->near_start[1], ray->inverse[1])),
                  lanes_max(plane_share(boxes + ray->near_plane[2], ray->near_start[2], ray->inverse[2]), lanes_of(0)));
    ProwlLanes leaves =
        lanes_min(lanes_min(plane_share(boxes + ray->far_plane[0], ray->far_start[0], ray->inverse[0]),
                            plane_share(boxes + ray->far_plane[1], ray->far_start[1], ray->inverse[1])),
                  lanes_min(plane_share(boxes + ray->far_plane[2], ray->far_start[2], ray->inverse[2]), reach));
    return lanes_at_most(enters, leaves);
}

// A bit for each triangle that the ray's line may pass through. Seen along the line, such a triangle has the origin on
// the same side of all its edges (Woop, Benthin and Wald, "Watertight Ray/Triangle Intersection", 2013).
static inline unsigned meets_triangles(const RayDirection *direction, const BoxRay *ray, const ProwlTreeLeaf *leaf) {
    ProwlLanes seen[2][3], size = lanes_of(0);
    const int *axes = direction->axes;
#pragma GCC unroll 2
    for (int i = 0; i < 2; i++) {
        ProwlLanes shear = lanes_of((float)direction->shear[i]);
        ProwlLanes centre = lanes_of((float)(ray->start[axes[i]] - direction->shear[i] * ray->start[axes[2]]));
#pragma GCC unroll 3
        for (int corner = 0; corner < 3; corner++) {
            ProwlLanes depth = lanes_multiply(lanes_load(leaf->corners[axes[2]][corner]), shear);
            seen[i][corner] = lanes_subtract(lanes_subtract(lanes_load(leaf->corners[axes[i]][corner]), centre), depth);
            size = lanes_max(size, lanes_abs(seen[i][corner]));
        }
    }
    ProwlLanes u = lanes_subtract(lanes_multiply(seen[0][0], seen[1][1]), lanes_multiply(seen[1][0], seen[0][1]));
    ProwlLanes v = lanes_subtract(lanes_multiply(seen[0][1], seen[1][2]), lanes_multiply(seen[1][1], seen[0][2]));
    ProwlLanes w = lanes_subtract(lanes_multiply(seen[0][2], seen[1][0]), lanes_multiply(seen[1][2], seen[0][0]));
    float rounding = ray->rounding + leaf->rounding;
    ProwlLanes error = lanes_multiply(lanes_add(size, lanes_of(rounding)), lanes_of(4 * rounding));
    ProwlLanes least = lanes_min(lanes_min(u, v), w), most = lanes_max(lanes_max(u, v), w);
    return lanes_at_most(lanes_min(lanes_subtract(lanes_of(0), least), most), error);
}

// Decides in doubles. Like the functions below, it gives false to end the ray.
static bool pass_candidates(ProwlRay *ray, const ProwlScenePart *part, const ProwlTreeLeaf *leaf, unsigned mask) {
    const ProwlOccluderSet *set = part->tree->set;
    ProwlPoint from = prowl_point_subtract(ray->from, part->offset), to = prowl_point_subtract(ray->to, part->offset);
    for (; mask; mask &= mask - 1) {
        PROWL_ASSERT(leaf->triangle[__builtin_ctz(mask)] >= 0);
        const int32_t *numbers = set->triangles.items[leaf->triangle[__builtin_ctz(mask)]].corners;
        const ProwlPoint *points = set->points.items;
        ProwlPoint corners[3] = {points[numbers[0]], points[numbers[1]], points[numbers[2]]};
        ProwlCrossing crossing;
        double tolerance = ray->scene->tolerance;
        if (part->tree->has_walls ? !prowl_crosses_wall(from, to, corners, tolerance, &crossing)
                                  : !prowl_crosses_triangle(from, to, corners, tolerance, &crossing)) {
            continue;
        }
        if (ray->stops_at_occluders) {
            ray->last_part = part;
            ray->last_leaf = leaf;
            return false;
        }
        crossing.obstacle = NULL;
        if (!ray->visit(ray, &crossing)) return false;
    }
    return true;
}

// `only` is the one leaf to try, or NULL for the whole tree.
static bool pass_tree(ProwlRay *ray, const RayDirection *direction, const ProwlScenePart *part,
                      const ProwlTreeLeaf *only) {
    const ProwlTree *tree = part->tree;
    const ProwlTreeNode *nodes = tree->nodes.items;
    BoxRay local;
    aim(&local, direction, prowl_point_subtract(prowl_point_subtract(ray->from, part->offset), tree->origin),
        ray->scene->tolerance, PROWL_LANES);
    ProwlLanes reach = lanes_of(ray->reach);
    int32_t stack[PROWL_TREE_DEPTH * PROWL_LANES], next = only ? ~(int32_t)(only - tree->leaves.items) : 0;
    for (int count = 0;;) {
        if (next >= 0) {
            const ProwlTreeNode *node = &nodes[next];
            unsigned mask = meets_boxes(&local, (const float *)node, reach);
            if (mask) {
                next = node->child[__builtin_ctz(mask)];
                while (mask &= mask - 1) stack[count++] = node->child[__builtin_ctz(mask)];
                continue;
            }
        } else {
            const ProwlTreeLeaf *leaf = &tree->leaves.items[~next];
            unsigned mask = meets_triangles(direction, &local, leaf);
            if (mask) {
                if (!pass_candidates(ray, part, leaf, mask)) return false;
                reach = lanes_of(ray->reach);
            }
        }
        if (count == 0) return true;
        next = stack[--count];
    }
}

static bool pass_item(ProwlRay *ray, const RayDirection *direction, int32_t item) {
    if (item % 2 == 0) return pass_tree(ray, direction, &ray->scene->parts.items[item / 2], NULL);
    ProwlCrossing crossing;
    return !prowl_crosses_obstacle(ray, prowl_scene_obstacle(ray->scene, item), &crossing) ||
           ray->visit(ray, &crossing);
}

bool prowl_trace(ProwlRay *ray) {
    const ProwlScene *scene = ray->scene;
    const ProwlLocator *index = &scene->index;
    PROWL_ASSERT(scene->is_current && scene->obstacle_revision == scene->zone->revision);
    if (scene->is_flat) ray->from.height = ray->to.height = 0;
    ray->reach = 1;
    RayDirection direction = direction_of(prowl_point_subtract(ray->to, ray->from));
    if (index->item_count == 0 || !(direction.length > scene->tolerance)) return true;
    if (ray->last_leaf && !pass_tree(ray, &direction, ray->last_part, ray->last_leaf)) return false;
    if (index->item_count == 1) return pass_item(ray, &direction, index->nodes.items[index->root].child[0]);
    BoxRay local;
    aim(&local, &direction, prowl_point_subtract(ray->from, index->origin), scene->tolerance, PROWL_BRANCHES);
    int32_t stack[PROWL_LOCATOR_DEPTH * PROWL_BRANCHES];
    stack[0] = index->root;
    for (int count = 1; count > 0;) {
        const ProwlLocatorNode *node = &index->nodes.items[stack[--count]];
        unsigned mask = 0;
        for (int slot = 0; slot < node->count; slot += PROWL_LANES) {
            mask |= meets_boxes(&local, (const float *)node + slot, lanes_of(ray->reach)) << slot;
        }
        for (; mask; mask &= mask - 1) {
            int32_t child = node->child[__builtin_ctz(mask)];
            if (node->level > 0) {
                stack[count++] = child;
            } else if (!pass_item(ray, &direction, child)) {
                return false;
            }
        }
    }
    return true;
}
