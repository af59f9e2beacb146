// The lines to all points of a box fill a pyramid, which is walked through the trees as one ray is. The triangles that
// it meets are tested against four points at a time, in floats, and what those leave in doubt is decided in doubles.
#include "sense/bundle.h"

#include <string.h>

// For each four bits, NaN in the lanes that they leave out. A minimum or a maximum passes over those.
static const float HOLES[16][PROWL_LANES] = {
    {NAN, NAN, NAN, NAN}, {0, NAN, NAN, NAN}, {NAN, 0, NAN, NAN}, {0, 0, NAN, NAN},
    {NAN, NAN, 0, NAN},   {0, NAN, 0, NAN},   {NAN, 0, 0, NAN},   {0, 0, 0, NAN},
    {NAN, NAN, NAN, 0},   {0, NAN, NAN, 0},   {NAN, 0, NAN, 0},   {0, 0, NAN, 0},
    {NAN, NAN, 0, 0},     {0, NAN, 0, 0},     {NAN, 0, 0, 0},     {0, 0, 0, 0}};

static inline int first_group(uint64_t bits) { return __builtin_ctzll(bits) & -PROWL_LANES; }
static inline float lesser(float a, float b) { return a < b ? a : b; }
static inline int last_line(uint64_t bits) { return 63 - __builtin_clzll(bits); }

static void bound_open_points(ProwlBundle *bundle) {
    uint64_t open = bundle->open;
    if (!open) return;
    ProwlLanes low[3] = {lanes_of(INFINITY), lanes_of(INFINITY), lanes_of(INFINITY)};
    ProwlLanes high[3] = {lanes_of(-INFINITY), lanes_of(-INFINITY), lanes_of(-INFINITY)};
    for (int i = first_group(open); i <= last_line(open); i += PROWL_LANES) {
#pragma GCC unroll 3
        for (int axis = 0; axis < 3; axis++) {
            ProwlLanes values = lanes_add(lanes_load(bundle->offsets[axis] + i), lanes_load(HOLES[open >> i & 15]));
            low[axis] = lanes_min(values, low[axis]);
            high[axis] = lanes_max(values, high[axis]);
        }
    }
#pragma GCC unroll 3
    for (int axis = 0; axis < 3; axis++) {
        float l[PROWL_LANES], h[PROWL_LANES];
        lanes_store(l, low[axis]);
        lanes_store(h, high[axis]);
        bundle->low[axis] = lesser(lesser(l[0], l[1]), lesser(l[2], l[3]));
        bundle->high[axis] = -lesser(lesser(-h[0], -h[1]), lesser(-h[2], -h[3]));
    }
}

static void aim_at(ProwlBundle *bundle, int line) {
    ProwlPoint offset = {bundle->offsets[0][line], bundle->offsets[1][line], bundle->offsets[2][line]};
    bundle->ray.to = bundle->points ? bundle->points[line] : prowl_point_add(bundle->ray.from, offset);
    bundle->ray.to = prowl_scene_point(bundle->ray.scene, bundle->ray.to);
}

static inline double size_of(ProwlPoint a) { return fabs(a.x) + fabs(a.y) + fabs(a.height); }

// Which open lines end surely on the inner side of a plane, and which surely on the outer.
static void sort_lines(const ProwlBundle *bundle, const ProwlShadowVolume *shadow, int plane, uint64_t *within,
                       uint64_t *beyond) {
    ProwlLanes x = lanes_of(shadow->normal[0][plane]), y = lanes_of(shadow->normal[1][plane]);
    ProwlLanes z = lanes_of(shadow->normal[2][plane]);
    ProwlLanes inside = lanes_of(shadow->error[plane] - shadow->constant[plane]);
    ProwlLanes outside = lanes_of(-shadow->error[plane] - shadow->constant[plane]);
    uint64_t in = 0, out = 0;
    int first = first_group(bundle->open);
    for (int i = last_line(bundle->open) & -PROWL_LANES; i >= first; i -= PROWL_LANES) {
        ProwlLanes value = lanes_add(lanes_multiply(x, lanes_load(bundle->offsets[0] + i)),
                                     lanes_multiply(y, lanes_load(bundle->offsets[1] + i)));
        value = lanes_add(value, lanes_multiply(z, lanes_load(bundle->offsets[2] + i)));
        in = in << PROWL_LANES | lanes_at_most(inside, value);
        out = out << PROWL_LANES | lanes_at_most(value, outside);
    }
    *within &= in << first;
    *beyond |= out << first;
}

// Whether added ground may have cleared a triangle away where the open lines cross it.
static bool may_be_cleared(const ProwlBundle *bundle, const ProwlShadowVolume *shadow) {
    if (!bundle->ray.scene->has_clearings || !shadow->part || shadow->part->key == 0) return false;
    // Its plane is crossed between these shares of the way.
    double least = 0, most = 0;
    for (int axis = 0; axis < 3; axis++) {
        double low = (double)shadow->normal[axis][0] * bundle->low[axis],
               high = (double)shadow->normal[axis][0] * bundle->high[axis];
        least += prowl_min(low, high);
        most += prowl_max(low, high);
    }
    double distance = -shadow->constant[0], error = 2 * shadow->error[0];
    double shares[] = {prowl_clamp(distance / (most + error), 0, 1),
                       least > distance + error ? distance / (least - error) : 1};
    ProwlBounds bounds = prowl_empty_bounds();
    for (int i = 0; i < 4; i++) {
        const float *corner = i < 2 ? bundle->low : bundle->high;
        prowl_bounds_include(&bounds, prowl_add(prowl_ground(bundle->ray.from),
                                                prowl_scale((ProwlVector){corner[0], corner[1]}, shares[i % 2])));
    }
    return prowl_may_be_cleared(bundle->ray.scene, prowl_bounds_grown(bounds, bundle->reach * 0x1p-18));
}

// Closes the lines that a triangle hides, and gives whether there were any.
static bool apply_shadow(ProwlBundle *bundle, const ProwlShadowVolume *shadow) {
    ProwlLanes error = lanes_load(shadow->error), least = lanes_load(shadow->constant), most = least;
#pragma GCC unroll 3
    for (int axis = 0; axis < 3; axis++) {
        ProwlLanes low = lanes_multiply(lanes_load(shadow->normal[axis]), lanes_of(bundle->low[axis]));
        ProwlLanes high = lanes_multiply(lanes_load(shadow->normal[axis]), lanes_of(bundle->high[axis]));
        least = lanes_add(least, lanes_min(low, high));
        most = lanes_add(most, lanes_max(low, high));
    }
    if (lanes_at_most(lanes_add(most, error), lanes_of(0))) return false;
    uint64_t open = bundle->open, sure = open, clear = 0;
    // Only the planes that cut through the box need be tested.
    for (unsigned planes = lanes_at_most(least, error); planes; planes &= planes - 1) {
        sort_lines(bundle, shadow, __builtin_ctz(planes), &sure, &clear);
        if (!(open & ~clear)) return false;
    }
    if (sure && may_be_cleared(bundle, shadow)) sure = 0;
    for (uint64_t left = shadow->part ? open & ~sure & ~clear : 0; left; left &= left - 1) {
        aim_at(bundle, __builtin_ctzll(left));
        if (!prowl_pass_triangles(&bundle->ray, shadow->part, shadow->leaf, 1U << shadow->lane))
            sure |= left & (0 - left);
    }
    bundle->open &= ~sure;
    if (sure) bound_open_points(bundle);
    return sure != 0;
}

static inline void set_plane(ProwlShadowVolume *shadow, int plane, ProwlPoint normal, double constant, double error) {
    shadow->normal[0][plane] = (float)normal.x;
    shadow->normal[1][plane] = (float)normal.y;
    shadow->normal[2][plane] = (float)normal.height;
    shadow->constant[plane] = (float)constant;
    shadow->error[plane] = (float)error;
}

// `corners` are from the eye. Gives whether the triangle hid anything.
static bool take_triangle(ProwlBundle *bundle, const ProwlPoint corners[3], ProwlShadowVolume *shadow) {
    ProwlPoint face =
        prowl_point_cross(prowl_point_subtract(corners[1], corners[0]), prowl_point_subtract(corners[2], corners[0]));
    double volume = prowl_point_dot(face, corners[0]), sign = copysign(1, volume), area = size_of(face);
    double rounding = bundle->reach * 0x1p-20, touch = 2 * bundle->ray.scene->tolerance * area;
    double size = size_of(corners[0]) + size_of(corners[1]) + size_of(corners[2]) + bundle->reach;
    if (fabs(volume) > touch && area * rounding > 1e-28 && size < 1e11) {
        set_plane(shadow, 0, prowl_point_scale(face, sign), -fabs(volume),
                  area * rounding + touch + fabs(volume) * 0x1p-20);
        uint64_t within = 0, beyond = 0;
        sort_lines(bundle, shadow, 0, &within, &beyond);
        if (!(bundle->open & ~beyond)) return false; // as is most of the ground
        for (int i = 0; i < 3; i++) {
            ProwlPoint normal = prowl_point_scale(prowl_point_cross(corners[i], corners[i == 2 ? 0 : i + 1]), sign);
            set_plane(shadow, i + 1, normal, 0, (size_of(normal) + area * 0x1p-7) * rounding);
        }
    } else { // floats can decide nothing, and these planes leave every line in doubt
        for (int i = 0; i < PROWL_LANES; i++) set_plane(shadow, i, (ProwlPoint){0, 0, 0}, 0, 1);
    }
    if (!apply_shadow(bundle, shadow)) return false;
    bundle->recent[bundle->recent_count++ % PROWL_RECENT_SHADOWS] = *shadow;
    return true;
}

// A box is met at the shares of the way at which each of its six sides has been passed by one side of the pyramid.
// A rate is NaN where that side sets no such limit.
typedef struct {
    ProwlLanes start[6], entering[6], leaving[6];
} Pyramid;

// `eye` is about the boxes' origin.
static void aim_pyramid(Pyramid *pyramid, const ProwlBundle *bundle, ProwlPoint eye) {
    float at[3] = {(float)eye.x, (float)eye.y, (float)eye.height};
    float rounding = (float)((size_of(eye) + 3 * bundle->reach) * 0x1p-20 + 3 * bundle->ray.scene->tolerance);
#pragma GCC unroll 3
    for (int axis = 0; axis < 3; axis++) {
        float high = bundle->high[axis], low = bundle->low[axis];
        float to_min = 1 / (fabsf(high) > 1e-20F ? high : 1e-20F), to_max = 1 / (fabsf(low) > 1e-20F ? low : -1e-20F);
        pyramid->start[axis] = lanes_of(at[axis] + rounding);
        pyramid->entering[axis] = lanes_of(to_min > 0 ? to_min : NAN);
        pyramid->leaving[axis] = lanes_of(to_min > 0 ? NAN : to_min);
        pyramid->start[3 + axis] = lanes_of(at[axis] - rounding);
        pyramid->entering[3 + axis] = lanes_of(to_max < 0 ? to_max : NAN);
        pyramid->leaving[3 + axis] = lanes_of(to_max < 0 ? NAN : to_max);
    }
}

// A bit for each of four boxes that it meets. `sides` has six rows, `pitch` apart: the least and then the greatest.
static inline unsigned meets_boxes(const Pyramid *pyramid, const float *sides, ptrdiff_t pitch) {
    ProwlLanes enters = lanes_of(0), leaves = lanes_of(1);
#pragma GCC unroll 6
    for (int side = 0; side < 6; side++) {
        ProwlLanes offset = lanes_subtract(lanes_load(sides + side * pitch), pyramid->start[side]);
        enters = lanes_max(lanes_multiply(offset, pyramid->entering[side]), enters);
        leaves = lanes_min(lanes_multiply(offset, pyramid->leaving[side]), leaves);
    }
    return lanes_at_most(enters, leaves);
}

static inline unsigned meets_node(const Pyramid *pyramid, const float *sides) {
    return meets_boxes(pyramid, sides, PROWL_TREE_WIDTH) | meets_boxes(pyramid, sides + PROWL_LANES, PROWL_TREE_WIDTH)
                                                               << PROWL_LANES;
}

static unsigned meets_leaf(const Pyramid *pyramid, const ProwlTreeLeaf *leaf) {
    float sides[6][PROWL_LANES];
#pragma GCC unroll 3
    for (int axis = 0; axis < 3; axis++) {
        ProwlLanes a = lanes_load(leaf->corners[axis][0]), b = lanes_load(leaf->corners[axis][1]);
        ProwlLanes c = lanes_load(leaf->corners[axis][2]), rounding = lanes_of(leaf->rounding);
        lanes_store(sides[axis], lanes_subtract(lanes_min(lanes_min(a, b), c), rounding));
        lanes_store(sides[3 + axis], lanes_add(lanes_max(lanes_max(a, b), c), rounding));
    }
    return meets_boxes(pyramid, sides[0], PROWL_LANES);
}

// Gives whether any of some triangles of a leaf hid anything.
static bool take_leaf(ProwlBundle *bundle, const ProwlScenePart *part, const ProwlTreeLeaf *leaf, unsigned mask) {
    const ProwlOccluderSet *set = part->tree->set;
    ProwlPoint eye = prowl_point_subtract(bundle->ray.from, part->offset);
    ProwlShadowVolume shadow;
    shadow.part = part;
    shadow.leaf = leaf;
    bool has_hidden = false;
    for (; mask && bundle->open; mask &= mask - 1) {
        shadow.lane = __builtin_ctz(mask);
        if (leaf->triangle[shadow.lane] < 0) continue;
        const int32_t *numbers = set->triangles.items[leaf->triangle[shadow.lane]].corners;
        ProwlPoint corners[3];
        for (int i = 0; i < 3; i++) corners[i] = prowl_point_subtract(set->points.items[numbers[i]], eye);
        has_hidden |= take_triangle(bundle, corners, &shadow);
    }
    return has_hidden;
}

static void pass_tree(ProwlBundle *bundle, const ProwlScenePart *part) {
    const ProwlTree *tree = part->tree;
    PROWL_ASSERT(!tree->has_walls);
    ProwlPoint eye = prowl_point_subtract(prowl_point_subtract(bundle->ray.from, part->offset), tree->origin);
    Pyramid pyramid;
    aim_pyramid(&pyramid, bundle, eye);
    int32_t stack[PROWL_TREE_DEPTH * PROWL_TREE_WIDTH];
    stack[0] = 0;
    for (int count = 1; count > 0 && bundle->open;) {
        int32_t next = stack[--count];
        if (next >= 0) {
            const ProwlTreeNode *node = &tree->nodes.items[next];
            for (unsigned mask = meets_node(&pyramid, (const float *)node); mask; mask &= mask - 1)
                stack[count++] = node->child[__builtin_ctz(mask)];
            continue;
        }
        const ProwlTreeLeaf *leaf = &tree->leaves.items[~next];
        if (take_leaf(bundle, part, leaf, meets_leaf(&pyramid, leaf))) aim_pyramid(&pyramid, bundle, eye);
    }
}

// Hides what is surely behind an opaque obstacle's sides, or behind a circle's width, so that few lines are left.
static void take_sides(ProwlBundle *bundle, const ProwlObstacle *obstacle) {
    const ProwlShape *shape = &obstacle->shape;
    ProwlPoint eye = bundle->ray.from;
    ProwlVector across = prowl_left_of(prowl_normalize(prowl_subtract(shape->centre, prowl_ground(eye))));
    ProwlVector width[] = {prowl_add(shape->centre, prowl_scale(across, shape->radius)),
                           prowl_subtract(shape->centre, prowl_scale(across, shape->radius))};
    const ProwlVector *points = shape->radius > 0 ? width : shape->points.items;
    int32_t count = shape->radius > 0 ? 2 : shape->ring_ends.items[0];
    double far = 2 * bundle->reach, touch = 2 * bundle->ray.scene->tolerance;
    double bottom = prowl_max(shape->bottom - eye.height + touch, -far),
           top = prowl_min(shape->top - eye.height - touch, far);
    ProwlShadowVolume shadow;
    shadow.part = NULL;
    for (int32_t i = 0, before = count - 1; i < count && bottom < top; before = i++) {
        ProwlVector a = prowl_subtract(points[before], prowl_ground(eye)),
                    b = prowl_subtract(points[i], prowl_ground(eye));
        ProwlPoint corners[] = {prowl_lift(a, bottom), prowl_lift(b, bottom), prowl_lift(a, top), prowl_lift(b, top)};
        for (int half = 0; half < 2 && bundle->open && prowl_cross(a, b) < 0; half++)
            take_triangle(bundle, corners + half, &shadow);
    }
}

static void pass_obstacle(ProwlBundle *bundle, const ProwlObstacle *obstacle) {
    const ProwlShape *shape = &obstacle->shape;
    const ProwlScene *scene = bundle->ray.scene;
    if (prowl_is_clear_obstacle(NULL, obstacle) || (bundle->skips_upright && prowl_is_upright(scene, shape))) return;
    ProwlVector eye = prowl_ground(bundle->ray.from);
    bool is_outside =
        !prowl_bounds_overlap(prowl_bounds_grown(obstacle->bounds, 2 * scene->tolerance), (ProwlBounds){eye, eye});
    if (shape->sight_depth == 0 && is_outside && __builtin_popcountll(bundle->open) > 2 * shape->points.count)
        take_sides(bundle, obstacle);
    for (uint64_t left = bundle->open; left; left &= left - 1) {
        int line = __builtin_ctzll(left);
        uint64_t bit = left & (0 - left);
        ProwlCrossing crossing;
        aim_at(bundle, line);
        if (!(size_of(prowl_point_subtract(bundle->ray.to, bundle->ray.from)) > 3 * scene->tolerance) ||
            !prowl_crosses_obstacle(&bundle->ray, obstacle, &crossing)) {
            continue;
        }
        bundle->losses[line] =
            (bundle->dimmed & bit ? bundle->losses[line] : 0) + prowl_sight_loss(&bundle->ray, &crossing);
        bundle->dimmed |= bit;
        if (bundle->losses[line] >= 1) bundle->open &= ~bit;
    }
}

void prowl_start_bundle(ProwlBundle *bundle, const ProwlScene *scene, ProwlPoint eye, bool skips_upright) {
    PROWL_ASSERT(skips_upright || !scene->is_flat);
    eye = prowl_scene_point(scene, eye);
    bundle->ray = (ProwlRay){scene, eye, eye, NULL, true};
    bundle->reach = 0;
    bundle->skips_upright = skips_upright;
    bundle->points = NULL;
    bundle->recent_count = 0;
}

uint64_t prowl_trace_bundle(ProwlBundle *bundle, uint64_t wanted) {
    const ProwlScene *scene = bundle->ray.scene;
    const ProwlLocator *index = &scene->index;
    bundle->open = wanted;
    bundle->dimmed = 0;
    if (!wanted) return 0;
    bound_open_points(bundle);
    double reach = 0;
    for (int axis = 0; axis < 3; axis++) reach = prowl_max(reach, prowl_max(-bundle->low[axis], bundle->high[axis]));
    if (reach > bundle->reach) { // the recent shadows' errors are too small for it
        bundle->reach = 2 * reach;
        bundle->recent_count = 0;
    }
    for (int i = 1; i <= PROWL_RECENT_SHADOWS && i <= bundle->recent_count && bundle->open; i++)
        apply_shadow(bundle, &bundle->recent[(bundle->recent_count - i) % PROWL_RECENT_SHADOWS]);
    if (!bundle->open || index->item_count == 0) return bundle->open;
    const ProwlLocatorNode *root = &index->nodes.items[index->root];
    if (index->item_count == 1 && root->level == 0 && root->child[0] % 2 == 0) {
        if (!bundle->skips_upright) pass_tree(bundle, &scene->parts.items[root->child[0] / 2]);
        return bundle->open;
    }
    Pyramid pyramid;
    aim_pyramid(&pyramid, bundle, prowl_point_subtract(bundle->ray.from, index->origin));
    int32_t stack[PROWL_LOCATOR_DEPTH * PROWL_BRANCHES];
    stack[0] = index->root;
    for (int count = 1; count > 0 && bundle->open;) {
        const ProwlLocatorNode *node = &index->nodes.items[stack[--count]];
        for (unsigned mask = meets_node(&pyramid, (const float *)node); mask && bundle->open; mask &= mask - 1) {
            int32_t child = node->child[__builtin_ctz(mask)];
            if (node->level > 0) {
                stack[count++] = child;
            } else if (child % 2) {
                pass_obstacle(bundle, prowl_scene_obstacle(scene, child));
            } else if (!bundle->skips_upright) {
                pass_tree(bundle, &scene->parts.items[child / 2]);
            }
        }
    }
    return bundle->open;
}

uint64_t prowl_trace_points(ProwlBundle *bundle, const ProwlPoint *points, int count, uint64_t wanted) {
    bundle->points = points;
    for (int i = 0; i < count || i % PROWL_LANES != 0; i++) {
        ProwlPoint offset = prowl_point_subtract(points[i < count ? i : 0], bundle->ray.from);
        bundle->offsets[0][i] = (float)offset.x;
        bundle->offsets[1][i] = (float)offset.y;
        bundle->offsets[2][i] = (float)offset.height;
    }
    return prowl_trace_bundle(bundle, wanted);
}
