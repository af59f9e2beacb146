// Visiting things so that neighbours come together, which keeps walks short and memory warm.
#ifndef PROWL_GEOMETRY_Z_ORDER_H
#define PROWL_GEOMETRY_Z_ORDER_H

#include "base/array.h"
#include "prowl/types.h"

enum { PROWL_Z_ORDER_ROUNDS = 16 };

// Zeroed, it is ready to begin.
typedef struct {
    PROWL_ARRAY(uint64_t) keys; // round, cell, item
    ProwlVector origin;
    double scale;
    bool sorts; // a few items stay as they come
} ProwlZOrder;

// Makes room for `count` items within the bounds. False when memory runs out.
bool prowl_z_order_begin(ProwlZOrder *order, ProwlBounds bounds, int32_t count);
// Items go by rising round, then along a Z curve, then as they were added.
void prowl_z_order_add(ProwlZOrder *order, int32_t item, ProwlVector place, uint32_t round);
void prowl_z_order_sort(ProwlZOrder *order);

static inline int32_t prowl_z_order_item(const ProwlZOrder *order, int32_t position) {
    return (int32_t)(order->keys.items[position] & INT32_MAX);
}

#endif
