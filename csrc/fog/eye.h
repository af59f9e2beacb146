// The rules of sight, one cell at a time. A view (view.h) gives the same answers for all of an eye's cells at once.
// Lengths here are in cells. An eye's place is a multiple of 2^-24 of a cell and no farther from the fog than its
// longest side, so that every comparison of two lines of sight is exact.
#ifndef PROWL_FOG_EYE_H
#define PROWL_FOG_EYE_H

#include "base/vector.h"
#include "fog/terrain.h"

enum { PROWL_FAR_CELLS = 4 * PROWL_MAX_FOG_SIDE }; // past anything that an eye can see

// A place in cells, and the cell that holds it, which may be outside the fog.
typedef struct {
    ProwlVector place;
    int32_t x, y;
    bool nowhere; // it is absent, or too far from the fog to see it or be seen
} ProwlCellPlace;

typedef enum { PROWL_CONE_NONE, PROWL_CONE_NARROW, PROWL_CONE_WIDE } ProwlConeKind;

// A zeroed eye is blind.
typedef struct {
    ProwlCellBox area; // holds every cell that it may see; empty if it is blind
    ProwlVector place;
    double radius_squared;
    ProwlVector right_edge, left_edge; // of the cone
    double right_slope, left_slope;    // of those edges, in columns for each row
    int32_t x, y;
    float level; // its height
    uint8_t cone;
    bool ignores_walls;
    bool is_centred; // in its cell
} ProwlEye;

// Columns from the first up to but not including the last.
typedef struct {
    int32_t first, last;
} ProwlColumns;

// Where a cone points, and the cosine and the sine of half its angle.
typedef struct {
    ProwlVector facing, half;
} ProwlAim;

ProwlAim prowl_aim_of(const ProwlSight *sight);
// `sight` has its radius in cells, and `floor` is the height at which the eye's owner stands, or -INFINITY.
void prowl_eye_open(ProwlEye *eye, const ProwlTerrain *terrain, const ProwlCellPlace *location, const ProwlSight *sight,
                    const ProwlAim *aim, double floor);
bool prowl_same_eye(const ProwlEye *a, const ProwlEye *b);

// Rounding down and up, of numbers that may be infinite.
static inline int32_t prowl_cell_below(double value) {
    return (int32_t)(prowl_clamp(value, -PROWL_FAR_CELLS, PROWL_FAR_CELLS) + (double)PROWL_FAR_CELLS) - PROWL_FAR_CELLS;
}

static inline int32_t prowl_cell_above(double value) { return -prowl_cell_below(-value); }

static inline bool prowl_eye_reaches(const ProwlEye *eye, int32_t x, int32_t y) {
    return prowl_distance_squared(eye->place, (ProwlVector){x + 0.5, y + 0.5}) <= eye->radius_squared;
}

// The cells of a row whose centres are within the radius.
static inline ProwlColumns prowl_eye_disc(const ProwlEye *eye, int32_t y) {
    double down = y + 0.5 - eye->place.y;
    double squared = eye->radius_squared - down * down;
    double half = squared < 0 ? -1 : sqrt(squared);
    // The radius has been given slack, so no centre lies on the rim, and the eye is within PROWL_FAR_CELLS of the fog.
    double middle = eye->place.x + 0.5 + 4 * PROWL_FAR_CELLS;
    return (ProwlColumns){(int32_t)(middle - half) - 4 * PROWL_FAR_CELLS,
                          (int32_t)(middle + half) - 4 * PROWL_FAR_CELLS};
}

// Narrows a row, `down` from the eye, to the cells whose centres are left of a line through the eye.
static inline void prowl_keep_left_of(const ProwlEye *eye, ProwlVector line, double slope, double down,
                                      ProwlColumns *span) {
    double crossing = eye->place.x - 0.5 + slope * down;
    if (line.y > 0) {
        span->last = prowl_least(span->last, prowl_cell_below(crossing) + 1);
    } else if (line.y < 0) {
        span->first = prowl_most(span->first, prowl_cell_above(crossing));
    } else if (line.x * down < 0) {
        span->last = -PROWL_FAR_CELLS;
    }
}

// The cells of a row whose centres are in the cone: those of the span, or for a wide cone all others.
static inline ProwlColumns prowl_eye_cone(const ProwlEye *eye, int32_t y) {
    ProwlColumns span = {-PROWL_FAR_CELLS, PROWL_FAR_CELLS};
    if (eye->cone == PROWL_CONE_NONE) return span;
    double side = eye->cone == PROWL_CONE_WIDE ? -1 : 1;
    double down = y + 0.5 - eye->place.y;
    prowl_keep_left_of(eye, prowl_scale(eye->right_edge, side), eye->right_slope, down, &span);
    prowl_keep_left_of(eye, prowl_scale(eye->left_edge, -side), eye->left_slope, down, &span);
    return span;
}

// The cone's cells among the 64 from column x on.
static inline uint64_t prowl_cone_bits(const ProwlEye *eye, ProwlColumns cone, int32_t x) {
    uint64_t bits = prowl_bits_between(cone.first - x, cone.last - x);
    return eye->cone == PROWL_CONE_WIDE ? ~bits : bits;
}

bool prowl_eye_sees(const ProwlTerrain *terrain, const ProwlEye *eye, int32_t x, int32_t y);

// A body that may be seen, in cells.
typedef struct {
    ProwlCellPlace location;
    double radius;
} ProwlCellDisc;

// Which of the `wanted` cells, among the 64 from column x on, are in view. It may leave out all but those up to the
// first that is.
typedef uint64_t ProwlCellTest(const void *context, int32_t x, int32_t y, uint64_t wanted);

// Whether any cell of a disc is in view: its own, or one that it overlaps on its own side of every wall.
// Only cells within `area` are tried.
bool prowl_disc_shows(const ProwlTerrain *terrain, const ProwlCellDisc *disc, ProwlCellBox area, ProwlCellTest *view,
                      const void *context);

#endif
