// Scanning along a row or a column, 56 cells at a time, for the first place where a shortest path may need to turn.
// Without corner cutting that is just past a blocked cell beside the line; with it, level with the last such cell.
#ifndef PROWL_GRID_SCAN_H
#define PROWL_GRID_SCAN_H

#include "grid/moves.h"

typedef struct {
    int32_t steps; // to the turning place, or to the blocked cell
    bool is_wall;
} ProwlScan;

static inline bool prowl_cuts_corners(ProwlDiagonal rule) {
    return rule == PROWL_DIAGONAL_ONE_CORNER || rule == PROWL_DIAGONAL_ALWAYS;
}

// Moves each bit one place along the scan, or with `forward` reversed, one place back.
PROWL_SPECIALISED uint64_t prowl_shift_along(uint64_t bits, bool forward) { return forward ? bits << 1 : bits >> 1; }

PROWL_SPECIALISED uint64_t prowl_turning_places(const uint64_t *line, ptrdiff_t stride, ptrdiff_t byte, bool forward,
                                                ProwlDiagonal rule) {
    uint64_t before = prowl_line_load(line - stride, byte);
    uint64_t after = prowl_line_load(line + stride, byte);
    if (!prowl_cuts_corners(rule)) {
        return (prowl_shift_along(before, forward) & ~before) | (prowl_shift_along(after, forward) & ~after);
    }
    uint64_t places = (prowl_shift_along(~before, !forward) & before) | (prowl_shift_along(~after, !forward) & after);
    if (rule == PROWL_DIAGONAL_ALWAYS) return places;
    return places & prowl_shift_along(~prowl_line_load(line, byte), !forward);
}

// The start must be in the plane. The margin ends every scan.
PROWL_SPECIALISED ProwlScan prowl_scan(const uint64_t *line, ptrdiff_t stride, int32_t start, bool forward,
                                       ProwlDiagonal rule) {
    ptrdiff_t byte = (ptrdiff_t)((uint32_t)start / 8) - (forward ? 0 : 7);
    uint32_t within = (uint32_t)start % 8;
    uint64_t ahead = forward ? ~(uint64_t)1 << within : UINT64_MAX >> (8 - within);
    for (;; byte += forward ? 7 : -7, ahead = UINT64_MAX) {
        uint64_t walls = prowl_line_load(line, byte);
        uint64_t stops = (walls | prowl_turning_places(line, stride, byte, forward, rule)) & ahead;
        if (!stops) continue;
        int bit = forward ? __builtin_ctzll(stops) : 63 - __builtin_clzll(stops);
        int32_t position = (int32_t)byte * 8 + bit;
        return (ProwlScan){forward ? position - start : start - position, (bool)(walls >> bit & 1)};
    }
}

#endif
