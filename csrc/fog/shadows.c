// From the centre of a cell, the shadow that a blocker casts depends only on its offset. These are those shadows.
#include "fog/view.h"

// Follows the line of sight to one cell, and adds that cell to the shadow of everything on the way.
static void trace(uint64_t *rows, int32_t depth, int32_t to_x, int32_t to_y) {
    uint64_t target = (uint64_t)1 << (PROWL_EYE_BIT + to_x);
    int32_t run = abs(to_x);
    for (int32_t x = 0, y = 0; x != run || y != to_y;) {
        int32_t lead = (2 * x + 1) * to_y - (2 * y + 1) * run;
        x += lead <= 0;
        y += lead >= 0;
        int32_t bit = PROWL_EYE_BIT + x * prowl_sign(to_x);
        rows[prowl_shadow_number(PROWL_BY_CELL, depth, y, bit) * depth + to_y - 1] |= target;
        if (lead == 0) rows[prowl_shadow_number(PROWL_BY_CORNER, depth, y, bit) * depth + to_y - 1] |= target;
    }
}

bool prowl_shadows_prepare(ProwlShadows *shadows, int32_t depth) {
    if (shadows->memory) return true;
    int32_t count = prowl_shadow_number(PROWL_BY_CORNER, depth, depth + 1, 0);
    size_t bytes = (size_t)count * (size_t)depth * sizeof(uint64_t) + PROWL_CACHE_LINE;
    uint64_t *memory = (uint64_t *)prowl_allocate_zeroed(bytes, 1);
    if (!memory) return false;
    *shadows = (ProwlShadows){memory, (uint64_t *)prowl_on_cache_line(memory), bytes};
    int32_t reach = prowl_least(depth, PROWL_EYE_BIT);
    for (int32_t y = 1; y <= reach; y++) {
        for (int32_t x = -reach; x <= reach; x++) trace(shadows->rows, depth, x, y);
    }
    return true;
}

void prowl_range_prepare(ProwlRangeRows *disc, const ProwlEye *eye) {
    *disc = (ProwlRangeRows){eye->radius_squared};
    int32_t half = PROWL_EYE_BIT;
    for (int32_t y = 0; y * y <= eye->radius_squared; y++) {
        while (half * half + y * y > eye->radius_squared) half--;
        disc->rows[PROWL_MAX_DEPTH + y] = prowl_bits_between(PROWL_EYE_BIT - half, PROWL_EYE_BIT + half + 1);
        disc->rows[PROWL_MAX_DEPTH - y] = disc->rows[PROWL_MAX_DEPTH + y];
    }
}
