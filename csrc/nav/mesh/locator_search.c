// Searching the spatial index. Rounding to floats keeps order, so the test of overlap needs no margin.
#include "base/simd.h"
#include "nav/mesh/locator.h"

enum { STACK_SIZE = (PROWL_LOCATOR_DEPTH + 10) * PROWL_BRANCHES };

typedef struct {
    float min_x, min_y, max_x, max_y;
} FloatBounds;

static inline float to_float(double value) { return (float)prowl_clamp(value, -1e30, 1e30); }

static inline FloatBounds float_bounds(const ProwlLocator *locator, ProwlBounds bounds) {
    ProwlPoint origin = locator->origin;
    return (FloatBounds){to_float(bounds.min.x - origin.x), to_float(bounds.min.y - origin.y),
                         to_float(bounds.max.x - origin.x), to_float(bounds.max.y - origin.y)};
}

// A bit for each branch that overlaps the window.
static inline unsigned overlaps(const ProwlLocatorNode *node, FloatBounds window) {
    unsigned mask = 0;
#ifdef PROWL_SSE2
    for (int slot = 0; slot < PROWL_BRANCHES; slot += 4) {
        __m128 x = _mm_and_ps(_mm_cmple_ps(_mm_loadu_ps(&node->min[0][slot]), _mm_set1_ps(window.max_x)),
                              _mm_cmpge_ps(_mm_loadu_ps(&node->max[0][slot]), _mm_set1_ps(window.min_x)));
        __m128 y = _mm_and_ps(_mm_cmple_ps(_mm_loadu_ps(&node->min[1][slot]), _mm_set1_ps(window.max_y)),
                              _mm_cmpge_ps(_mm_loadu_ps(&node->max[1][slot]), _mm_set1_ps(window.min_y)));
        mask |= (unsigned)_mm_movemask_ps(_mm_and_ps(x, y)) << slot;
    }
#else
    for (int slot = 0; slot < PROWL_BRANCHES; slot++) {
        mask |= (unsigned)((node->min[0][slot] <= window.max_x) & (node->max[0][slot] >= window.min_x) &
                           (node->min[1][slot] <= window.max_y) & (node->max[1][slot] >= window.min_y))
                << slot;
    }
#endif
    return mask;
}

void prowl_locator_overlap(const ProwlLocator *locator, ProwlBounds bounds, ProwlItemVisitor *visit, void *context) {
    if (locator->item_count == 0) return;
    FloatBounds window = float_bounds(locator, bounds);
    int32_t stack[STACK_SIZE];
    stack[0] = locator->root;
    for (int count = 1; count > 0;) {
        const ProwlLocatorNode *node = &locator->nodes.items[stack[--count]];
        for (unsigned mask = overlaps(node, window); mask; mask &= mask - 1) {
            int32_t child = node->child[__builtin_ctz(mask)];
            if (node->level > 0) {
                stack[count++] = child;
            } else if (!visit(context, child)) {
                return;
            }
        }
    }
}

static inline double squared_gap(const ProwlLocatorNode *node, int slot, int axis, double value) {
    double gap = prowl_max(prowl_max(node->min[axis][slot] - value, value - node->max[axis][slot]), 0);
    return gap * gap;
}

void prowl_locator_near(const ProwlLocator *locator, ProwlBounds bounds, ProwlPoint point, const double *limit,
                        ProwlItemVisitor *visit, void *context) {
    if (locator->item_count == 0) return;
    FloatBounds window = float_bounds(locator, bounds);
    double x = point.x - locator->origin.x, y = point.y - locator->origin.y;
    double height = point.height - locator->origin.height;
    struct {
        double squared;
        int32_t child;
        bool is_item;
    } stack[STACK_SIZE];
    stack[0].squared = 0;
    stack[0].child = locator->root;
    stack[0].is_item = false;
    for (int count = 1; count > 0;) {
        if (stack[--count].squared > *limit) continue;
        if (stack[count].is_item) {
            if (!visit(context, stack[count].child)) return;
            continue;
        }
        const ProwlLocatorNode *node = &locator->nodes.items[stack[count].child];
        int first = count;
        for (unsigned mask = overlaps(node, window); mask; mask &= mask - 1) {
            int slot = __builtin_ctz(mask);
            double squared =
                squared_gap(node, slot, 0, x) + squared_gap(node, slot, 1, y) + squared_gap(node, slot, 2, height);
            squared *= 1 - 0x1p-40; // so that rounding cannot hide a tie
            if (squared > *limit) continue;
            int hole = count++;
            for (; hole > first && stack[hole - 1].squared < squared; hole--) stack[hole] = stack[hole - 1];
            stack[hole].squared = squared;
            stack[hole].child = node->child[slot];
            stack[hole].is_item = node->level == 0;
        }
    }
}

// Whether a box comes within `margin` of the line through `from` with the unit `normal`.
static bool meets_line(const ProwlLocatorNode *node, int slot, ProwlVector from, ProwlVector normal, double margin) {
    ProwlVector min = {node->min[0][slot], node->min[1][slot]}, max = {node->max[0][slot], node->max[1][slot]};
    ProwlVector offset = prowl_subtract(prowl_between(min, max, 0.5), from);
    double reach = (fabs(normal.x) * (max.x - min.x) + fabs(normal.y) * (max.y - min.y)) / 2;
    return fabs(prowl_dot(offset, normal)) <= reach + margin + (fabs(offset.x) + fabs(offset.y)) * 0x1p-40;
}

void prowl_locator_along(const ProwlLocator *locator, ProwlVector from, ProwlVector to, double margin, double low,
                         double high, ProwlItemVisitor *visit, void *context) {
    if (locator->item_count == 0) return;
    ProwlBounds bounds = prowl_segment_bounds(from, to);
    FloatBounds window = float_bounds(locator, prowl_bounds_grown(bounds, margin));
    ProwlVector normal = prowl_left_of(prowl_normalize(prowl_subtract(to, from)));
    from = prowl_subtract(from, prowl_ground(locator->origin));
    low -= locator->origin.height;
    high -= locator->origin.height;
    int32_t stack[STACK_SIZE];
    stack[0] = locator->root;
    for (int count = 1; count > 0;) {
        const ProwlLocatorNode *node = &locator->nodes.items[stack[--count]];
        for (unsigned mask = overlaps(node, window); mask; mask &= mask - 1) {
            int slot = __builtin_ctz(mask);
            if (node->min[2][slot] > high || node->max[2][slot] < low) continue;
            if (!meets_line(node, slot, from, normal, margin)) continue;
            if (node->level > 0) {
                stack[count++] = node->child[slot];
            } else if (!visit(context, node->child[slot])) {
                return;
            }
        }
    }
}
