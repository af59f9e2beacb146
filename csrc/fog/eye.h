// The rules of sight, one cell at a time. A window (window.h) gives the same answers for all of an eye's cells at once.
// Lengths here are in cells. An eye's place is a multiple of 2^-24 of a cell and no farther from the fog than its
// longest side, so that every comparison of two lines of sight is exact.
#ifndef PROWL_FOG_EYE_H
#define PROWL_FOG_EYE_H

#include "fog/terrain.h"

// Where something stands.
typedef struct {
    ProwlVector place;
    int32_t x, y;  // the cell that stands for it, which may be outside the fog
    bool is_moved; // that cell does not hold the place
    bool nowhere;  // no cell can stand for it
} ProwlSpot;

typedef enum { PROWL_CONE_NONE, PROWL_CONE_NARROW, PROWL_CONE_WIDE } ProwlConeKind;

// A zeroed eye is blind.
typedef struct {
    ProwlPatch area; // holds every cell that it may see; empty if it is blind
    ProwlVector place;
    double radius_squared;
    ProwlVector right_edge, left_edge; // of the cone
    int32_t x, y;
    float level; // its height
    uint8_t cone;
    bool ignores_walls;
    bool is_centred; // in its cell
} ProwlEye;

// Columns from the first up to but not including the last.
typedef struct {
    int32_t first, last;
} ProwlSpan;

// `sight` has its radius in cells, and `floor` is the height at which the eye's owner stands, or -INFINITY.
void prowl_eye_open(ProwlEye *eye, const ProwlTerrain *terrain, const ProwlSpot *spot, const ProwlSight *sight,
                    double floor);
bool prowl_same_eye(const ProwlEye *a, const ProwlEye *b);

// The cells of a row whose centres are within the radius.
ProwlSpan prowl_eye_disc(const ProwlEye *eye, int32_t y);
// The cells of a row whose centres are in the cone: those of the span, or for a wide cone all others.
ProwlSpan prowl_eye_cone(const ProwlEye *eye, int32_t y);

// The cone's cells among the 64 from column x on.
static inline uint64_t prowl_cone_bits(const ProwlEye *eye, ProwlSpan cone, int32_t x) {
    uint64_t bits = prowl_bits_between(cone.first - x, cone.last - x);
    return eye->cone == PROWL_CONE_WIDE ? ~bits : bits;
}

bool prowl_eye_sees(const ProwlTerrain *terrain, const ProwlEye *eye, int32_t x, int32_t y);

enum { PROWL_WIDEST_FIGURE = 4 * PROWL_MAX_FOG_SIDE };

// A body that may be seen.
typedef struct {
    ProwlSpot spot;
    double radius;
} ProwlFigure;

// Which of the `wanted` cells, among the 64 from column x on, are in view. It may leave out all but those up to the
// first that is.
typedef uint64_t ProwlViewer(const void *context, int32_t x, int32_t y, uint64_t wanted);

// Whether any cell of a figure is in view: its own, or one that it overlaps on its own side of every wall.
// Only cells within `area` are tried.
bool prowl_figure_shows(const ProwlTerrain *terrain, const ProwlFigure *figure, ProwlPatch area, ProwlViewer *view,
                        const void *context);

#endif
