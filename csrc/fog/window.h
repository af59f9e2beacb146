// A window: the cells that one eye sees, as bits. There are two ways to fill one, and both agree with prowl_eye_sees.
// An eye in the centre of its cell that sees less than a word's width combines ready-made shadows (shadows.c).
// Any other sweeps beams outward row by row (sweep.c).
#ifndef PROWL_FOG_WINDOW_H
#define PROWL_FOG_WINDOW_H

#include "base/array.h"
#include "fog/eye.h"

enum {
    PROWL_EYE_BIT = 31, // where a shadow window keeps the eye's column; also the farthest that it reaches
    PROWL_DEPTH_STEP = 8,
    PROWL_MAX_DEPTH = 32,
    PROWL_DEPTHS = PROWL_MAX_DEPTH / PROWL_DEPTH_STEP,
};

typedef struct {
    // Strips of 64 columns, each with all its rows together. A window may overhang the fog by a plane's margin.
    PROWL_ARRAY(uint64_t) words;
    int32_t left, top, strips, rows;
} ProwlWindow;

// How many rows a shadow window has on each side of the eye; 0 for an eye that must sweep.
static inline int32_t prowl_shadow_depth(const ProwlExtent *extent, const ProwlEye *eye) {
    if (!eye->is_centred || !prowl_extent_holds(extent, eye->x, eye->y)) return 0;
    double squared = eye->radius_squared;
    if (squared >= (PROWL_EYE_BIT + 1) * (PROWL_EYE_BIT + 1)) return 0;
    int32_t depth = PROWL_DEPTH_STEP;
    while (squared >= (depth + 1) * (depth + 1)) depth += PROWL_DEPTH_STEP;
    return depth;
}

// Where an eye's window lies, without its words.
static inline ProwlWindow prowl_window_frame(const ProwlEye *eye, int32_t depth) {
    if (depth) return (ProwlWindow){{0}, eye->x - PROWL_EYE_BIT, eye->y - depth, 1, 2 * depth + 1};
    ProwlPatch area = eye->area;
    return (ProwlWindow){{0}, area.left, area.top, (area.right - area.left + 63) / 64, area.bottom - area.top};
}

static inline uint64_t *prowl_window_word(const ProwlWindow *window, int32_t strip, int32_t y) {
    return &window->words.items[(ptrdiff_t)strip * window->rows + (y - window->top)];
}

// The 64 cells from a cell on, which must be in the eye's area.
static inline uint64_t prowl_window_bits(const ProwlWindow *window, int32_t x, int32_t y) {
    int32_t strip = (x - window->left) >> 6;
    int shift = (x - window->left) & 63;
    uint64_t next = strip + 1 < window->strips ? *prowl_window_word(window, strip + 1, y) : 0;
    return *prowl_window_word(window, strip, y) >> shift | next << 1 << (63 - shift);
}

// What can stop a line of sight as it enters a cell from the eye's side.
typedef enum { PROWL_BY_CELL, PROWL_BY_CORNER, PROWL_BY_SIDE_WALL, PROWL_BY_FRONT_WALL } ProwlBlocker;

// For one depth: the rows 1 to depth of the shadow of each kind of blocker, in each row from 0 and each column.
typedef struct {
    void *memory;
    uint64_t *rows; // starts on a cache line
    size_t bytes;
} ProwlShadows;

static inline int32_t prowl_shadow_number(ProwlBlocker blocker, int32_t depth, int32_t row, int32_t bit) {
    return ((int32_t)blocker * (depth + 1) + row) * 64 + bit;
}

// Does nothing if they are there. False when memory runs out.
bool prowl_shadows_prepare(ProwlShadows *shadows, int32_t depth, bool has_walls);

// The rows of a disc about an eye in the middle of a shadow window.
typedef struct {
    double radius_squared;
    uint64_t rows[2 * PROWL_MAX_DEPTH + 1];
} ProwlDisc;

void prowl_disc_prepare(ProwlDisc *disc, const ProwlEye *eye);

// Directions from the eye, as columns for each row, both ends included.
typedef struct {
    double least, most;
} ProwlBeam;

typedef PROWL_ARRAY(ProwlBeam) ProwlBeams;

// Fills a window that has its frame and enough words. `beams` is scratch; without memory for it, this is only slower.
void prowl_sweep(const ProwlTerrain *terrain, const ProwlEye *eye, ProwlWindow *window, ProwlBeams *beams);

#endif
