// A view: the cells that one eye sees, as bits. There are two ways to fill one, and both agree with prowl_eye_sees.
// An eye in the centre of its cell that sees less than a word's width combines ready-made shadows (shadows.c).
// Any other sweeps beams outward row by row (sweep.c).
#ifndef PROWL_FOG_VIEW_H
#define PROWL_FOG_VIEW_H

#include "base/array.h"
#include "fog/eye.h"

enum {
    PROWL_EYE_BIT = 31, // where a shadow view keeps the eye's column; also the farthest that it reaches
    PROWL_DEPTH_STEP = 8,
    PROWL_MAX_DEPTH = 32,
    PROWL_DEPTHS = PROWL_MAX_DEPTH / PROWL_DEPTH_STEP,
};

typedef struct {
    // Strips of 64 columns, each with all its rows together. A view may overhang the fog by a plane's margin.
    // In a fog of several floors, each floor's words follow the last's.
    uint64_t *words;
    int32_t left, top, strips, rows;
} ProwlEyeView;

// How many rows a shadow view has on each side of the eye; 0 for an eye that must sweep.
static inline int32_t prowl_shadow_depth(const ProwlFogExtent *extent, const ProwlEye *eye) {
    if (!eye->is_centred || !prowl_extent_holds(extent, eye->x, eye->y)) return 0;
    double squared = eye->radius_squared;
    if (squared >= (PROWL_EYE_BIT + 1) * (PROWL_EYE_BIT + 1)) return 0;
    int32_t depth = PROWL_DEPTH_STEP;
    while (squared >= (depth + 1) * (depth + 1)) depth += PROWL_DEPTH_STEP;
    return depth;
}

// Where an eye's view lies, without its words.
static inline ProwlEyeView prowl_eye_view_frame(const ProwlEye *eye, int32_t depth) {
    if (depth) return (ProwlEyeView){NULL, eye->x - PROWL_EYE_BIT, eye->y - depth, 1, 2 * depth + 1};
    ProwlCellBox area = eye->area;
    return (ProwlEyeView){NULL, area.left, area.top, (area.right - area.left + 63) / 64, area.bottom - area.top};
}

// For one floor.
static inline int32_t prowl_eye_view_size(const ProwlEyeView *view) { return view->strips * view->rows; }

static inline uint64_t *prowl_eye_view_word(const ProwlEyeView *view, int32_t strip, int32_t y) {
    PROWL_ASSERT(strip >= 0 && strip < view->strips && y >= view->top && y < view->top + view->rows);
    return &view->words[(ptrdiff_t)strip * view->rows + (y - view->top)];
}

// The 64 cells from a cell on, which must be in the eye's area.
static inline uint64_t prowl_eye_view_bits(const ProwlEyeView *view, int32_t x, int32_t y) {
    int32_t strip = (x - view->left) >> 6;
    int shift = (x - view->left) & 63;
    uint64_t next = strip + 1 < view->strips ? *prowl_eye_view_word(view, strip + 1, y) : 0;
    return *prowl_eye_view_word(view, strip, y) >> shift | next << 1 << (63 - shift);
}

// What can stop a line of sight as it enters a cell: the cell, or two blockers that meet at its nearest corner.
typedef enum { PROWL_BY_CELL, PROWL_BY_CORNER } ProwlBlocker;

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
bool prowl_shadows_prepare(ProwlShadows *shadows, int32_t depth);

// The rows of a disc about an eye in the middle of a shadow view.
typedef struct {
    double radius_squared;
    uint64_t rows[2 * PROWL_MAX_DEPTH + 1];
} ProwlRangeRows;

void prowl_range_prepare(ProwlRangeRows *disc, const ProwlEye *eye);

typedef PROWL_ARRAY(uint64_t) ProwlWords;

// Sets the cells of a row from `first` up to but not including `last`.
static inline void prowl_eye_view_mark(const ProwlEyeView *view, int32_t y, int32_t first, int32_t last) {
    first -= view->left;
    last -= view->left;
    for (int32_t strip = first >> 6; first < last; first = ++strip * 64) {
        *prowl_eye_view_word(view, strip, y) |= prowl_bits_below(last - first) << (first & 63);
    }
}

// Directions from the eye, as columns for each row, both ends included.
typedef struct {
    double least, most;
    int32_t step; // the next row to enter, counted from the eye's
} ProwlSweepBeam;

typedef PROWL_ARRAY(ProwlSweepBeam) ProwlSweepBeams;

// Fills a view that has its frame and enough words. `beams` is scratch; without memory for it, this is only slower.
void prowl_sweep(const ProwlTerrain *terrain, const ProwlEye *eye, ProwlEyeView *view, ProwlSweepBeams *beams);

#endif
