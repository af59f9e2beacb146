// The float tests here allow for their own rounding, and leave whatever is in doubt to doubles. No result depends on
// how much that is, which is why every vector back end gives the same answers.
#include "sense/ray.h"

#include "base/invariant.h"

#include <assert.h>

// What does not depend on a tree's origin.
typedef struct {
    ProwlLanes inverse[3];
    float signs[PROWL_LANES]; // 1 or -1 for each axis
    int near_plane[3];        // which of a box's six planes the ray meets first on each axis
    // The ray runs mostly along axes[2], by `depth`. Shearing by these makes it run exactly so.
    int axes[3];
    float depth, length;
    ProwlLanes shear[2];
} RayDirection;

// The ray about an origin.
typedef struct {
    ProwlLanes near_start[3], far_start[3];
    ProwlLanes start[3]; // in the order of the direction's axes
    float rounding;
} BoxRay;

static inline void set_direction(RayDirection *direction, ProwlPoint along) {
    static const int NEXT[] = {1, 2, 0, 1};
    float steps[3] = {(float)along.x, (float)along.y, (float)along.height}, inverses[3];
#pragma GCC unroll 3
    for (int axis = 0; axis < 3; axis++) {
        inverses[axis] = 1 / (fabsf(steps[axis]) > 1e-20F ? steps[axis] : 1e-20F);
        direction->inverse[axis] = lanes_of(inverses[axis]);
        direction->signs[axis] = copysignf(1, inverses[axis]);
        direction->near_plane[axis] = axis + 3 * (steps[axis] < -1e-20F);
    }
    float x = fabsf(steps[0]), y = fabsf(steps[1]), height = fabsf(steps[2]);
    int longest = ((height > x) & (height > y)) ? 2 : y > x;
    direction->axes[2] = longest;
    direction->depth = steps[longest];
    direction->length = fabsf(steps[longest]);
#pragma GCC unroll 2
    for (int i = 0; i < 2; i++) {
        direction->axes[i] = NEXT[longest + i];
        direction->shear[i] = lanes_of(steps[NEXT[longest + i]] * inverses[longest]);
    }
}

// Boxes are in effect grown by the rounding, through moving the start toward their near planes and from their far ones.
static inline void aim(BoxRay *ray, const RayDirection *direction, ProwlPoint start, double tolerance) {
    float at[3] = {(float)start.x, (float)start.y, (float)start.height};
    ray->rounding = (fabsf(at[0]) + fabsf(at[1]) + fabsf(at[2]) + direction->length) * 0x1p-20F + 3 * (float)tolerance;
#pragma GCC unroll 3
    for (int axis = 0; axis < 3; axis++) {
        float nudge = ray->rounding * direction->signs[axis];
        ray->near_start[axis] = lanes_of(at[axis] + nudge);
        ray->far_start[axis] = lanes_of(at[axis] - nudge);
        ray->start[axis] = lanes_of(at[direction->axes[axis]]);
    }
}

static inline ProwlLanes plane_share(const float *planes, ProwlLanes start, ProwlLanes inverse) {
    return lanes_multiply(lanes_subtract(lanes_load(planes), start), inverse);
}

// A bit for each of four boxes that the ray meets. `boxes` points among the first of six rows of planes.
static inline unsigned meets_boxes(const RayDirection *direction, const BoxRay *ray, const float *boxes,
                                   ProwlLanes reach) {
    ProwlLanes enters[3], leaves[3];
#pragma GCC unroll 3
    for (int axis = 0; axis < 3; axis++) {
        ptrdiff_t first = direction->near_plane[axis], second = 2 * axis + 3 - first;
        enters[axis] = plane_share(boxes + first * PROWL_TREE_WIDTH, ray->near_start[axis], direction->inverse[axis]);
        leaves[axis] = plane_share(boxes + second * PROWL_TREE_WIDTH, ray->far_start[axis], direction->inverse[axis]);
    }
    return lanes_at_most(lanes_max(lanes_max(enters[0], enters[1]), lanes_max(enters[2], lanes_of(0))),
                         lanes_min(lanes_min(leaves[0], leaves[1]), lanes_min(leaves[2], reach)));
}

// The trees and the scene's index have their boxes laid out alike.
static inline unsigned meets_node(const RayDirection *direction, const BoxRay *ray, const float *boxes,
                                  ProwlLanes reach) {
    static_assert((int)PROWL_TREE_WIDTH == 2 * PROWL_LANES && (int)PROWL_BRANCHES == 2 * PROWL_LANES, "two halves");
    return meets_boxes(direction, ray, boxes, reach) | meets_boxes(direction, ray, boxes + PROWL_LANES, reach)
                                                           << PROWL_LANES;
}

// A bit for each triangle that the ray may cross, and in `certain` for each that it surely does. Seen along the ray,
// such a triangle has the origin on the same side of all its edges (Woop, Benthin and Wald, "Watertight Ray/Triangle
// Intersection", 2013). Those three areas then weigh the corners' depths, which must come out between the ray's ends.
static inline unsigned meets_triangles(const RayDirection *direction, const BoxRay *ray, const ProwlTreeLeaf *leaf,
                                       unsigned *certain) {
    ProwlLanes zero = lanes_of(0), seen[3][3], size = zero;
#pragma GCC unroll 3
    for (int corner = 0; corner < 3; corner++) {
        ProwlLanes depth = lanes_subtract(lanes_load(leaf->corners[direction->axes[2]][corner]), ray->start[2]);
#pragma GCC unroll 2
        for (int i = 0; i < 2; i++) {
            ProwlLanes aside = lanes_subtract(lanes_load(leaf->corners[direction->axes[i]][corner]), ray->start[i]);
            seen[i][corner] = lanes_subtract(aside, lanes_multiply(depth, direction->shear[i]));
            size = lanes_max(size, lanes_abs(seen[i][corner]));
        }
        seen[2][corner] = depth;
    }
    ProwlLanes u = lanes_subtract(lanes_multiply(seen[0][1], seen[1][2]), lanes_multiply(seen[1][1], seen[0][2]));
    ProwlLanes v = lanes_subtract(lanes_multiply(seen[0][2], seen[1][0]), lanes_multiply(seen[1][2], seen[0][0]));
    ProwlLanes w = lanes_subtract(lanes_multiply(seen[0][0], seen[1][1]), lanes_multiply(seen[1][0], seen[0][1]));
    ProwlLanes rounding = lanes_of(ray->rounding + leaf->rounding);
    ProwlLanes error = lanes_multiply(lanes_add(size, rounding), lanes_multiply(rounding, lanes_of(4)));
    ProwlLanes outside = lanes_min(lanes_subtract(zero, lanes_min(lanes_min(u, v), w)), lanes_max(lanes_max(u, v), w));
    unsigned mask = lanes_at_most(outside, error);
    if (mask == 0) return 0;

    ProwlLanes area = lanes_add(lanes_add(u, v), w);
    ProwlLanes past_start = lanes_add(lanes_add(lanes_multiply(u, seen[2][0]), lanes_multiply(v, seen[2][1])),
                                      lanes_multiply(w, seen[2][2]));
    ProwlLanes past_end = lanes_subtract(past_start, lanes_multiply(area, lanes_of(direction->depth)));
    ProwlLanes deepest = lanes_max(lanes_max(lanes_abs(seen[2][0]), lanes_abs(seen[2][1])), lanes_abs(seen[2][2]));
    ProwlLanes depth_error =
        lanes_add(lanes_multiply(lanes_multiply(error, lanes_of(4)), lanes_add(deepest, lanes_of(direction->length))),
                  lanes_multiply(rounding, lanes_abs(area)));
    ProwlLanes beyond =
        lanes_max(lanes_min(past_start, past_end), lanes_subtract(zero, lanes_max(past_start, past_end)));
    // Written so that an overflow to NaN or infinity decides nothing.
    ProwlLanes doubt = lanes_max(lanes_add(outside, error), lanes_add(beyond, depth_error));
    unsigned is_sound = lanes_at_most(depth_error, lanes_of(1e36F)) & lanes_at_most(lanes_of(1e-30F), depth_error);
    *certain = mask & is_sound & ~lanes_at_most(zero, doubt);
    return mask & ~(is_sound & ~lanes_at_most(beyond, depth_error));
}

static bool stop_at(ProwlRay *ray, const ProwlScenePart *part, const ProwlTreeLeaf *leaf) {
    ray->last_part = part;
    ray->last_leaf = leaf;
    return false;
}

bool prowl_pass_triangles(ProwlRay *ray, const ProwlScenePart *part, const ProwlTreeLeaf *leaf, unsigned mask) {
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
        if (ray->scene->has_clearings && part->key > 0 &&
            prowl_is_cleared(ray->scene, corners, prowl_point_between(ray->from, ray->to, crossing.share))) {
            continue;
        }
        if (ray->stops_at_occluders) return stop_at(ray, part, leaf);
        crossing.obstacle = NULL;
        if (!ray->visit(ray, &crossing)) return false;
    }
    return true;
}

// In a large level, most of a ray's time would go on waiting for memory.
static inline void prefetch(const ProwlTree *tree, int32_t child) {
    const char *start =
        child >= 0 ? (const char *)(tree->nodes.items + child) : (const char *)(tree->leaves.items + ~child);
    __builtin_prefetch(start);
    __builtin_prefetch(start + 64);
    __builtin_prefetch(start + 128);
    __builtin_prefetch(start + 160);
}

// `only` is the one leaf to try, or NULL for the whole tree.
static bool pass_tree(ProwlRay *ray, const RayDirection *direction, const ProwlScenePart *part,
                      const ProwlTreeLeaf *only) {
    const ProwlTree *tree = part->tree;
    const ProwlTreeNode *nodes = tree->nodes.items;
    BoxRay local;
    aim(&local, direction, prowl_point_subtract(prowl_point_subtract(ray->from, part->offset), tree->origin),
        ray->scene->tolerance);
    ProwlLanes reach = lanes_of(ray->reach);
    int32_t stack[PROWL_TREE_DEPTH * PROWL_TREE_WIDTH], next = only ? ~(int32_t)(only - tree->leaves.items) : 0;
    for (int count = 0;;) {
        if (next >= 0) {
            const ProwlTreeNode *node = &nodes[next];
            unsigned mask = meets_node(direction, &local, (const float *)node, reach);
            if (mask) {
                next = node->child[__builtin_ctz(mask)];
                while (mask &= mask - 1) prefetch(tree, stack[count++] = node->child[__builtin_ctz(mask)]);
                continue;
            }
        } else {
            const ProwlTreeLeaf *leaf = &tree->leaves.items[~next];
            unsigned certain = 0, mask = meets_triangles(direction, &local, leaf, &certain);
            if (certain && ray->stops_at_occluders && !ray->scene->has_clearings) {
                PROWL_ASSERT(!prowl_pass_triangles(ray, part, leaf, certain & -certain));
                return stop_at(ray, part, leaf);
            }
            if (mask) {
                if (!prowl_pass_triangles(ray, part, leaf, mask)) return false;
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
    RayDirection direction;
    set_direction(&direction, prowl_point_subtract(ray->to, ray->from));
    if (index->item_count == 0 || !(direction.length > scene->tolerance)) return true;
    if (ray->last_leaf && !pass_tree(ray, &direction, ray->last_part, ray->last_leaf)) return false;
    const ProwlLocatorNode *root = &index->nodes.items[index->root];
    if (index->item_count == 1 && root->level == 0) return pass_item(ray, &direction, root->child[0]);
    BoxRay local;
    aim(&local, &direction, prowl_point_subtract(ray->from, index->origin), scene->tolerance);
    int32_t stack[PROWL_LOCATOR_DEPTH * PROWL_BRANCHES];
    stack[0] = index->root;
    for (int count = 1; count > 0;) {
        const ProwlLocatorNode *node = &index->nodes.items[stack[--count]];
        unsigned mask = meets_node(&direction, &local, (const float *)node, lanes_of(ray->reach));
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
