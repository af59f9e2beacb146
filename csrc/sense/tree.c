// Builds a tree from the top down, choosing each split among bins by the surface area heuristic.
#include "sense/tree.h"

#include "base/invariant.h"

// From this depth runs are simply halved, which bounds the depth whatever the geometry.
enum { BINS = 16, HALVING_DEPTH = PROWL_TREE_DEPTH - 10 };

typedef struct {
    float min[PROWL_LANES], max[PROWL_LANES]; // the last of each is unused
} FloatBox;

typedef struct {
    FloatBox box;
    int32_t triangle;
} BuildItem;

// The items that will go under one branch.
typedef struct {
    BuildItem *items;
    int32_t count;
    FloatBox box;
} BuildRun;

static const FloatBox EMPTY_BOX = {{INFINITY, INFINITY, INFINITY, 0}, {-INFINITY, -INFINITY, -INFINITY, 0}};

static inline void include(FloatBox *box, const FloatBox *other) {
    lanes_store(box->min, lanes_min(lanes_load(box->min), lanes_load(other->min)));
    lanes_store(box->max, lanes_max(lanes_load(box->max), lanes_load(other->max)));
}

// In proportion to the chance that a ray meets a box.
static inline float chance(const ProwlTree *tree, const FloatBox *box) {
    float x = box->max[0] - box->min[0], y = box->max[1] - box->min[1], height = box->max[2] - box->min[2];
    return tree->has_walls ? x + y : x * y + (x + y) * height;
}

static inline float doubled_centre(const BuildItem *item, int axis) {
    return item->box.min[axis] + item->box.max[axis];
}

static BuildRun run_of(BuildItem *items, int32_t count) {
    BuildRun run = {items, count, EMPTY_BOX};
    for (int32_t i = 0; i < count; i++) include(&run.box, &items[i].box);
    return run;
}

typedef struct {
    int axis, first_right; // the first bin of the second half
    float start, scale;    // from a doubled centre to its bin
    double cost;
} BinSplit;

static inline int bin_of(const BinSplit *split, const BuildItem *item) {
    float bin = (doubled_centre(item, split->axis) - split->start) * split->scale;
    return bin < BINS - 1 ? (int)bin : BINS - 1;
}

static inline double leaves_for(int32_t count) { return (count + PROWL_LANES - 1) >> 2; }

// Fills in the best split along the axis, where that costs less than `split->cost`.
static void choose_bin(const ProwlTree *tree, BuildRun run, BinSplit *split) {
    FloatBox boxes[BINS], swept = EMPTY_BOX;
    int32_t counts[BINS] = {0}, count = 0;
    double right_costs[BINS];
    for (int bin = 0; bin < BINS; bin++) boxes[bin] = EMPTY_BOX;
    for (int32_t i = 0; i < run.count; i++) {
        int bin = bin_of(split, &run.items[i]);
        include(&boxes[bin], &run.items[i].box);
        counts[bin]++;
    }
    for (int bin = BINS - 1; bin > 0; bin--) {
        if (counts[bin] == 0) continue;
        include(&swept, &boxes[bin]);
        count += counts[bin];
        right_costs[bin] = chance(tree, &swept) * leaves_for(count);
    }
    swept = boxes[0];
    count = counts[0];
    for (int bin = 1; bin < BINS; bin++) {
        if (counts[bin] == 0) continue;
        double cost = chance(tree, &swept) * leaves_for(count) + right_costs[bin];
        if (cost < split->cost) {
            split->cost = cost;
            split->first_right = bin;
        }
        include(&swept, &boxes[bin]);
        count += counts[bin];
    }
}

// Reorders a run, and gives how many of its items go in the first half.
static int32_t partition(const ProwlTree *tree, BuildRun run) {
    FloatBox centres = EMPTY_BOX;
    for (int32_t i = 0; i < run.count; i++) {
        FloatBox centre;
        lanes_store(centre.min, lanes_add(lanes_load(run.items[i].box.min), lanes_load(run.items[i].box.max)));
        lanes_store(centre.max, lanes_load(centre.min));
        include(&centres, &centre);
    }
    BinSplit best = {0, 0, 0, 0, INFINITY};
    for (int axis = 0; axis < 3; axis++) {
        float width = centres.max[axis] - centres.min[axis];
        if (width < 1e-30F) continue;
        BinSplit split = {axis, 0, centres.min[axis], BINS / width, best.cost};
        choose_bin(tree, run, &split);
        if (split.cost < best.cost) best = split;
    }
    if (best.first_right == 0) return run.count / 2;
    int32_t left = 0;
    for (int32_t i = 0; i < run.count; i++) {
        BuildItem item = run.items[i];
        if (bin_of(&best, &item) >= best.first_right) continue;
        run.items[i] = run.items[left];
        run.items[left++] = item;
    }
    return left;
}

// A wall becomes an upright triangle that stands on it, so that one test picks candidates in both kinds of tree.
static void local_corners(const ProwlTree *tree, int32_t triangle, float corners[3][3]) {
    for (int corner = 0; corner < 3; corner++) {
        int32_t number = tree->set->triangles.items[triangle].corners[tree->has_walls ? corner % 2 : corner];
        ProwlPoint point = prowl_point_subtract(tree->set->points.items[number], tree->origin);
        corners[0][corner] = (float)point.x;
        corners[1][corner] = (float)point.y;
        corners[2][corner] = (float)point.height;
    }
    if (tree->has_walls) corners[2][2] = fabsf(corners[0][1] - corners[0][0]) + fabsf(corners[1][1] - corners[1][0]);
}

static bool add_leaf(ProwlTree *tree, BuildRun run) {
    ProwlTreeLeaf leaf;
    leaf.rounding = 0;
    for (int lane = 0; lane < PROWL_LANES; lane++) {
        float corners[3][3];
        leaf.triangle[lane] = lane < run.count ? run.items[lane].triangle : -1;
        if (lane < run.count) local_corners(tree, leaf.triangle[lane], corners);
        for (int i = 0; i < 9; i++) {
            float value = lane < run.count ? corners[i / 3][i % 3] : NAN;
            leaf.corners[i / 3][i % 3][lane] = value;
            if (fabsf(value) * 0x1p-20F > leaf.rounding) leaf.rounding = fabsf(value) * 0x1p-20F;
        }
    }
    return prowl_array_push(&tree->leaves, leaf);
}

// Splits the likeliest run that is too long for a leaf, until there are enough for a node. Gives how many there are.
static int divide(const ProwlTree *tree, BuildRun runs[PROWL_TREE_WIDTH], bool halves) {
    int count = 1;
    for (; count < PROWL_TREE_WIDTH; count++) {
        int chosen = -1;
        for (int i = 0; i < count; i++) {
            if (runs[i].count <= PROWL_LANES) continue;
            if (chosen < 0 || (halves ? runs[i].count > runs[chosen].count
                                      : chance(tree, &runs[i].box) > chance(tree, &runs[chosen].box))) {
                chosen = i;
            }
        }
        if (chosen < 0) break;
        BuildRun run = runs[chosen];
        int32_t left = halves ? run.count / 2 : partition(tree, run);
        PROWL_ASSERT(left > 0 && left < run.count);
        runs[chosen] = run_of(run.items, left);
        runs[count] = run_of(run.items + left, run.count - left);
    }
    return count;
}

static bool add_node(ProwlTree *tree, BuildRun run, int depth) { // NOLINT(misc-no-recursion): the depth is bounded
    PROWL_ASSERT(depth < PROWL_TREE_DEPTH);
    int32_t number = tree->nodes.count;
    if (!prowl_array_resize(&tree->nodes, number + 1)) return false;
    BuildRun runs[PROWL_TREE_WIDTH] = {run};
    int count = divide(tree, runs, depth >= HALVING_DEPTH);
    for (int lane = 0; lane < PROWL_TREE_WIDTH; lane++) {
        ProwlTreeNode *node = &tree->nodes.items[number];
        const FloatBox *box = lane < count ? &runs[lane].box : &EMPTY_BOX;
        for (int axis = 0; axis < 3; axis++) {
            node->min[axis][lane] = box->min[axis];
            node->max[axis][lane] = box->max[axis];
        }
        bool is_leaf = runs[lane].count <= PROWL_LANES;
        node->child[lane] = is_leaf ? ~tree->leaves.count : tree->nodes.count;
        if (lane < count && !(is_leaf ? add_leaf(tree, runs[lane]) : add_node(tree, runs[lane], depth + 1))) {
            return false;
        }
    }
    return true;
}

// The origin is a point among most of the others, so that a stray triangle far away costs the rest no precision.
static void measure(ProwlTree *tree) {
    enum { SAMPLES = 15 };
    const ProwlPoint *points = tree->set->points.items;
    int32_t count = tree->set->points.count;
    tree->min = tree->max = points[0];
    for (int32_t i = 1; i < count; i++) {
        ProwlPoint at = points[i], min = tree->min, max = tree->max;
        tree->min = (ProwlPoint){prowl_min(min.x, at.x), prowl_min(min.y, at.y), prowl_min(min.height, at.height)};
        tree->max = (ProwlPoint){prowl_max(max.x, at.x), prowl_max(max.y, at.y), prowl_max(max.height, at.height)};
    }
    double least = INFINITY;
    for (int64_t i = 0; i < SAMPLES; i++) {
        ProwlPoint candidate = points[i * count / SAMPLES];
        double total = 0;
        for (int64_t k = 0; k < SAMPLES; k++) total += prowl_point_distance(candidate, points[k * count / SAMPLES]);
        if (total < least) tree->origin = candidate;
        least = prowl_min(least, total);
    }
}

static BuildItem item_of(const ProwlTree *tree, int32_t triangle) {
    float corners[3][3];
    local_corners(tree, triangle, corners);
    BuildItem item = {EMPTY_BOX, triangle};
    for (int corner = 0; corner < (tree->has_walls ? 2 : 3); corner++) {
        float x = corners[0][corner], y = corners[1][corner], height = corners[2][corner];
        FloatBox point = {{x, y, height, 0}, {x, y, height, 0}};
        include(&item.box, &point);
    }
    return item;
}

ProwlTree *prowl_tree_create(ProwlOccluderSet *set, bool has_walls) {
    PROWL_ASSERT(set->triangles.count > 0);
    ProwlTree *tree = (ProwlTree *)prowl_allocate_zeroed(1, sizeof *tree);
    if (!tree) return NULL;
    *tree = (ProwlTree){1, set, has_walls};
    set->references++;
    measure(tree);
    BuildItem *items = (BuildItem *)prowl_allocate((size_t)set->triangles.count, sizeof *items);
    for (int32_t i = 0; items && i < set->triangles.count; i++) items[i] = item_of(tree, i);
    bool is_built = items && add_node(tree, run_of(items, set->triangles.count), 0);
    prowl_free(items);
    if (!is_built) prowl_tree_release(tree);
    return is_built ? tree : NULL;
}

void prowl_tree_release(ProwlTree *tree) {
    if (!tree || --tree->references > 0) return;
    prowl_occluder_set_release(tree->set);
    prowl_array_free(&tree->nodes);
    prowl_array_free(&tree->leaves);
    prowl_free(tree);
}

size_t prowl_tree_bytes(const ProwlTree *tree) {
    return sizeof *tree + prowl_array_bytes(&tree->nodes) + prowl_array_bytes(&tree->leaves) +
           prowl_occluder_set_bytes(tree->set);
}

// A bit for each of a leaf's triangles whose own box overlaps a box.
static unsigned overlaps_leaf(const ProwlTreeLeaf *leaf, const float low[3], const float high[3]) {
    unsigned mask = ~0U;
    for (int axis = 0; axis < 3; axis++) {
        ProwlLanes a = lanes_load(leaf->corners[axis][0]), b = lanes_load(leaf->corners[axis][1]);
        ProwlLanes c = lanes_load(leaf->corners[axis][2]);
        mask &= lanes_at_most(lanes_min(lanes_min(a, b), c), lanes_of(high[axis])) &
                lanes_at_most(lanes_of(low[axis]), lanes_max(lanes_max(a, b), c));
    }
    return mask;
}

static bool visit_leaf(const ProwlTree *tree, const ProwlTreeLeaf *leaf, unsigned mask, ProwlPoint offset,
                       ProwlOccluderVisitor *visit, void *context) {
    for (; mask; mask &= mask - 1) {
        const int32_t *numbers = tree->set->triangles.items[leaf->triangle[__builtin_ctz(mask)]].corners;
        ProwlPoint corners[3];
        for (int i = 0; i < 3; i++) corners[i] = prowl_point_add(tree->set->points.items[numbers[i]], offset);
        if (!visit(context, corners)) return false;
    }
    return true;
}

// Rounding to floats keeps order, so the test needs no margin.
bool prowl_tree_overlap(const ProwlTree *tree, ProwlPoint offset, ProwlPoint min, ProwlPoint max,
                        ProwlOccluderVisitor *visit, void *context) {
    min = prowl_point_subtract(prowl_point_subtract(min, offset), tree->origin);
    max = prowl_point_subtract(prowl_point_subtract(max, offset), tree->origin);
    float low[3] = {(float)min.x, (float)min.y, (float)min.height};
    float high[3] = {(float)max.x, (float)max.y, (float)max.height};
    int32_t stack[PROWL_TREE_DEPTH * PROWL_TREE_WIDTH];
    stack[0] = 0;
    for (int count = 1; count > 0;) {
        int32_t next = stack[--count];
        if (next < 0) {
            const ProwlTreeLeaf *leaf = &tree->leaves.items[~next];
            if (!visit_leaf(tree, leaf, overlaps_leaf(leaf, low, high), offset, visit, context)) return false;
            continue;
        }
        const ProwlTreeNode *node = &tree->nodes.items[next];
        unsigned mask = 0;
        for (int first = 0; first < PROWL_TREE_WIDTH; first += PROWL_LANES) {
            unsigned bits = ~0U;
            for (int axis = 0; axis < 3; axis++) {
                bits &= lanes_at_most(lanes_load(node->min[axis] + first), lanes_of(high[axis])) &
                        lanes_at_most(lanes_of(low[axis]), lanes_load(node->max[axis] + first));
            }
            mask |= bits << first;
        }
        for (; mask; mask &= mask - 1) stack[count++] = node->child[__builtin_ctz(mask)];
    }
    return true;
}
