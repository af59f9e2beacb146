// Turning finished labels into an index that is quick to query: labels side by side, and windows for each triangle.
#ifndef PROWL_PATH_PACKING_H
#define PROWL_PATH_PACKING_H

#include "nav/path/labelling.h"

// A zeroed packing is at its start. It makes several passes over the ports.
typedef struct {
    int pass;
    int32_t port;
    ProwlIndices positions;      // for each label as it grew, its place among its port's when packed
    PROWL_ARRAY(uint16_t) bends; // for each label as packed
    PROWL_ARRAY(uint64_t) keys;
    int64_t window_count;
    ProwlLook look;
} ProwlPacking;

// Works for about `budget` corners, and sets `done` after the last. False when memory runs out.
bool prowl_packing_step(ProwlPacking *packing, ProwlLabelling *labelling, int64_t *budget, bool *done);
void prowl_packing_free(ProwlPacking *packing);

#endif
