#include "geometry/z_order.h"

#include "base/invariant.h"
#include "base/vector.h"

enum { FEW_ITEMS = 96, CELL_BITS = 14 };

bool prowl_z_order_begin(ProwlZOrder *order, ProwlBounds bounds, int32_t count) {
    order->keys.count = 0;
    order->origin = bounds.min;
    order->scale = (1 << CELL_BITS) / prowl_bounds_extent(bounds);
    order->sorts = count > FEW_ITEMS;
    return prowl_array_reserve(&order->keys, 2 * (int64_t)count);
}

// A cell's number along one axis, with a zero before each bit.
static uint32_t spread(double cell) {
    uint32_t bits = (uint32_t)prowl_clamp(cell, 0, (1 << CELL_BITS) - 1);
    bits = (bits | bits << 8) & 0x00ff00ffU;
    bits = (bits | bits << 4) & 0x0f0f0f0fU;
    bits = (bits | bits << 2) & 0x33333333U;
    return (bits | bits << 1) & 0x55555555U;
}

void prowl_z_order_add(ProwlZOrder *order, int32_t item, ProwlVector place, uint32_t round) {
    PROWL_ASSERT(item >= 0 && round < PROWL_Z_ORDER_ROUNDS && 2 * order->keys.count < order->keys.capacity);
    uint64_t rank = 0;
    if (order->sorts) {
        ProwlVector cell = prowl_scale(prowl_subtract(place, order->origin), order->scale);
        rank = round << 2 * CELL_BITS | spread(cell.x) << 1 | spread(cell.y);
    }
    order->keys.items[order->keys.count++] = rank << 32 | (uint32_t)item;
}

// A byte at a time, to the array's second half and back.
void prowl_z_order_sort(ProwlZOrder *order) {
    int32_t count = order->keys.count;
    for (int pass = 0; order->sorts && pass < 4; pass++) {
        const uint64_t *from = order->keys.items + (pass % 2 == 0 ? 0 : count);
        uint64_t *to = order->keys.items + (pass % 2 == 0 ? count : 0);
        int shift = 32 + 8 * pass;
        int32_t starts[257] = {0};
        for (int32_t i = 0; i < count; i++) starts[(from[i] >> shift & 255) + 1]++;
        for (int digit = 1; digit < 256; digit++) starts[digit] += starts[digit - 1];
        for (int32_t i = 0; i < count; i++) to[starts[from[i] >> shift & 255]++] = from[i];
    }
}
