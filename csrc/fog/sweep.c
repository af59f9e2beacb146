// Fills the view of any eye. Beams leave the eye up and down the rows, and each row's blockers split them.
// A blocker hides the open range of directions between its corners, so a line that grazes it survives.
// Directions are quotients of exact numbers, so equal ones are equal doubles.
#include "fog/view.h"

#include <string.h>

#define STEEPEST 1e12  // no cell's centre lies in a flatter direction
#define ROUNDING 1e-10 // in cells: more than a product of a direction and a distance can be out by
#define PINCH 1e-9     // a turn that takes a beam off the centres that it ran through
#define INLINE static inline __attribute__((always_inline))

enum { CHUNK = 63 }; // columns read at once; a carry out of them fits the word

// It is passed to inlined functions only, so that the copy for narrow, level views has no tests for the others.
typedef struct {
    const ProwlTerrain *terrain;
    const ProwlEye *eye;
    const ProwlEyeView *view;
    ProwlSweepBeams *waiting;
    const uint64_t *opaque; // of a narrow view, its rows; else NULL
    bool has_heights;
    double x;           // the eye's
    double left, right; // of its area
} Sweep;

typedef struct {
    int32_t y, down;
    double front, middle, back; // distances from the eye
} Row;

INLINE uint64_t own_bit(const ProwlEye *eye, int32_t x, int32_t y) {
    return y == eye->y && eye->x < eye->area.right ? prowl_bits_between(eye->x - x, eye->x - x + 1) : 0;
}

INLINE uint64_t read_high(const Sweep *sweep, int32_t x, int32_t y, int32_t count) {
    return sweep->has_heights ? prowl_terrain_higher(sweep->terrain, x, y, count, sweep->eye->level) : 0;
}

// The row and the columns must be in the eye's area.
INLINE uint64_t read_opaque(const Sweep *sweep, int32_t x, int32_t y) {
    if (sweep->opaque) return sweep->opaque[y - sweep->view->top] >> (x - sweep->view->left);
    return prowl_bits_from(&sweep->terrain->extent, sweep->terrain->opaque, x, y);
}

INLINE uint64_t read_blocked(const Sweep *sweep, int32_t x, int32_t y, int32_t count) {
    return (read_opaque(sweep, x, y) | read_high(sweep, x, y, count)) & (((uint64_t)1 << count) - 1);
}

INLINE bool is_blocker(const Sweep *sweep, int32_t x, int32_t y) {
    return prowl_patch_holds(sweep->eye->area, x, y) && !(own_bit(sweep->eye, x, y) & 1) &&
           read_blocked(sweep, x, y, 1);
}

INLINE void mark(const Sweep *sweep, int32_t y, int32_t first, int32_t last) {
    if (!sweep->opaque) {
        prowl_eye_view_mark(sweep->view, y, first, last);
        return;
    }
    uint64_t from_first = ~(uint64_t)0 << (first - sweep->view->left);
    *prowl_eye_view_word(sweep->view, 0, y) |= from_first & (((uint64_t)1 << (last - sweep->view->left)) - 1);
}

// The first column of the area whose centre lies past a direction or, with `or_on`, on it.
INLINE int32_t centre_past(const Sweep *sweep, const Row *row, double direction, bool or_on) {
    double shifted = sweep->x + (or_on ? 0.5 - ROUNDING : 0.5 + ROUNDING) + direction * row->middle;
    return (int32_t)prowl_clamp(shifted, sweep->left, sweep->right);
}

// Takes what a run of blockers hides out of a beam, and out of the columns that the beam is to mark. The part of the
// beam on the run's left is marked and left waiting. False when memory runs out.
INLINE bool split(const Sweep *sweep, const Row *row, ProwlColumns run, ProwlSweepBeam *beam, ProwlColumns *unmarked) {
    double left = run.first - sweep->x;
    double right = run.last - sweep->x;
    // The larger or the smaller of two is the one for the run's side of the eye, without a branch to mispredict.
    double least = prowl_min(left / row->front, left / row->back);
    double most = prowl_max(right / row->front, right / row->back);
    // No line passes between two blockers that touch at a corner.
    if (least <= beam->least && left < 0 && is_blocker(sweep, run.first - 1, row->y - row->down)) {
        least -= PINCH;
    }
    if (most == beam->most && right > 0 && is_blocker(sweep, run.last, row->y - row->down)) {
        most += PINCH;
    }
    int32_t hidden_from = centre_past(sweep, row, least, false);
    hidden_from = left >= 0 ? run.first : hidden_from;
    mark(sweep, row->y, unmarked->first, prowl_least(unmarked->last, hidden_from));
    int32_t hidden_to = centre_past(sweep, row, most, true);
    unmarked->first = prowl_most(unmarked->first, right <= 0 ? run.last : hidden_to);
    ProwlSweepBeams *waiting = sweep->waiting;
    if (!prowl_array_reserve(waiting, waiting->count + 1)) return false;
    waiting->items[waiting->count] = (ProwlSweepBeam){beam->least, prowl_min(least, beam->most), beam->step + 1};
    waiting->count += beam->least <= prowl_min(least, beam->most);
    beam->least = prowl_max(beam->least, most);
    return true;
}

// Follows a beam until nothing is left of it. `gap` is from the eye to the far side of its own row.
INLINE bool follow(const Sweep *sweep, ProwlSweepBeam beam, int32_t down, int32_t steps, double gap) {
    for (; beam.step <= steps && beam.least <= beam.most; beam.step++) {
        double back = gap + beam.step;
        Row row = {sweep->eye->y + beam.step * down, down, back - 1, back - 0.5, back};
        double from = sweep->x - ROUNDING + prowl_min(beam.least * row.back, beam.least * row.front);
        double to = sweep->x + 1 + ROUNDING + prowl_max(beam.most * row.back, beam.most * row.front);
        int32_t last = (int32_t)prowl_clamp(to, sweep->left, sweep->right);
        ProwlColumns unmarked = {centre_past(sweep, &row, beam.least, true),
                                 centre_past(sweep, &row, beam.most, false)};
        for (int32_t x = (int32_t)prowl_clamp(from, sweep->left, sweep->right); x < last; x += CHUNK) {
            for (uint64_t bits = read_blocked(sweep, x, row.y, prowl_least(CHUNK, last - x)); bits;) {
                uint64_t carried = bits + (bits & (0 - bits));
                ProwlColumns run = {x + prowl_first_bit(bits), x + prowl_first_bit(carried)};
                if (!split(sweep, &row, run, &beam, &unmarked)) return false;
                bits &= carried;
            }
            if (sweep->opaque) break;
        }
        mark(sweep, row.y, unmarked.first, unmarked.last);
    }
    return true;
}

// The columns that sight reaches along the eye's own row. They end at the area's edge, or at a blocker.
INLINE ProwlColumns own_row(const Sweep *sweep) {
    const ProwlEye *eye = sweep->eye;
    ProwlColumns open = {eye->area.left, eye->area.right};
    if (eye->y < eye->area.top || eye->y >= eye->area.bottom) return open;
    for (int32_t x = eye->area.left; x < open.last; x += CHUNK) {
        uint64_t bits = read_blocked(sweep, x, eye->y, prowl_least(CHUNK, open.last - x));
        uint64_t before = bits & prowl_bits_below(eye->x - x);
        uint64_t after = bits & ~prowl_bits_below(eye->x + 1 - x);
        if (before) open.first = x + prowl_last_bit(before) + 1;
        if (after) open.last = x + prowl_first_bit(after);
    }
    mark(sweep, eye->y, open.first, open.last);
    return open;
}

INLINE bool sweep_half(const Sweep *sweep, ProwlColumns open, int32_t down) {
    const ProwlEye *eye = sweep->eye;
    double gap = down > 0 ? eye->y + 1 - eye->place.y : eye->place.y - eye->y;
    int32_t outside = down > 0 ? eye->area.top - eye->y : eye->y + 1 - eye->area.bottom;
    int32_t steps = down > 0 ? eye->area.bottom - 1 - eye->y : eye->y - eye->area.top;
    ProwlSweepBeam beam = {-STEEPEST, STEEPEST, prowl_most(outside, 1)};
    if (gap > 0 && open.first > eye->area.left) beam.least = (open.first - sweep->x) / gap;
    if (gap > 0 && open.last < eye->area.right) beam.most = (open.last - sweep->x) / gap;
    // An eye in the very corner between two blockers.
    if (gap == 0 && sweep->x == eye->x && is_blocker(sweep, eye->x - 1, eye->y) &&
        is_blocker(sweep, eye->x, eye->y - 1)) {
        beam.least = 0;
    }
    for (sweep->waiting->count = 0; follow(sweep, beam, down, steps, gap);) {
        if (sweep->waiting->count == 0) return true;
        beam = sweep->waiting->items[--sweep->waiting->count];
    }
    return false;
}

// Trims a row to the open cells in view, then lights the opaque ones that face the eye across those.
// The row nearer the eye must be finished.
INLINE void finish_row(const Sweep *sweep, int32_t y) {
    const ProwlEye *eye = sweep->eye;
    const ProwlEyeView *view = sweep->view;
    int32_t nearer = y - prowl_sign(y - eye->y);
    bool has_nearer = nearer != y && nearer >= eye->area.top && nearer < eye->area.bottom;
    // Lighting spreads away from the eye, so the strips are taken outward from its own.
    int32_t strips = view->strips;
    int32_t own = prowl_least(prowl_most(eye->x - view->left, 0) >> 6, strips - 1);
    uint64_t at_own = 0;
    uint64_t carried = 0;
    for (int32_t i = 0; i < strips; i++) {
        int32_t strip = own + i < strips ? own + i : strips - 1 - i;
        if (strip == own - 1) carried = at_own;
        int32_t x = view->left + strip * 64;
        uint64_t *word = prowl_eye_view_word(view, strip, y);
        uint64_t sources = has_nearer ? *prowl_eye_view_word(view, strip, nearer) : 0;
        if (sources) sources &= ~read_opaque(sweep, x, nearer) | own_bit(eye, x, nearer);
        if (*word | sources | carried | own_bit(eye, x, y)) {
            ProwlColumns disc = prowl_eye_disc(eye, y);
            disc.last = prowl_least(disc.last, eye->area.right);
            uint64_t opaque = read_opaque(sweep, x, y);
            uint64_t in_view = prowl_bits_between(disc.first - x, disc.last - x) &
                               ~read_high(sweep, x, y, prowl_least(64, disc.last - x));
            if (eye->cone) in_view &= prowl_cone_bits(eye, prowl_eye_cone(eye, y), x);
            *word = (*word & in_view & ~opaque) | own_bit(eye, x, y);
            sources |= *word;
            uint64_t rightward = (sources << 1 | (strip > own ? carried >> 63 : 0)) & ~prowl_bits_below(eye->x + 1 - x);
            uint64_t leftward = (sources >> 1 | (strip < own ? carried << 63 : 0)) & prowl_bits_below(eye->x - x);
            *word |= (sources | rightward | leftward) & opaque & in_view;
        }
        carried = sources;
        if (strip == own) at_own = sources;
    }
}

// The same for the rows on one side of a narrow view.
INLINE void finish_narrow_rows(const Sweep *sweep, int32_t y, int32_t down) {
    const ProwlEye *eye = sweep->eye;
    int32_t x = sweep->view->left;
    uint64_t on_left = prowl_bits_below(eye->x - x), on_right = ~prowl_bits_below(eye->x + 1 - x);
    uint64_t inside = prowl_bits_below(eye->area.right - x);
    uint64_t nearer = 0;
    if (y != eye->y && prowl_patch_holds(eye->area, x, y - down)) {
        nearer = *prowl_eye_view_word(sweep->view, 0, y - down) &
                 (~read_opaque(sweep, x, y - down) | own_bit(eye, x, y - down));
    }
    for (uint64_t own = own_bit(eye, x, y); y >= eye->area.top && y < eye->area.bottom; y += down, own = 0) {
        uint64_t *word = prowl_eye_view_word(sweep->view, 0, y);
        if (!(*word | nearer | own)) continue;
        ProwlColumns disc = prowl_eye_disc(eye, y);
        uint64_t opaque = read_opaque(sweep, x, y);
        uint64_t in_view = ~(uint64_t)0 << prowl_least(prowl_most(disc.first - x, 0), CHUNK) & inside &
                           (((uint64_t)1 << prowl_least(prowl_most(disc.last - x, 0), CHUNK)) - 1);
        if (eye->cone) in_view &= prowl_cone_bits(eye, prowl_eye_cone(eye, y), x);
        uint64_t open = (*word & in_view & ~opaque) | own;
        uint64_t sources = open | nearer;
        *word = open | ((sources | (sources << 1 & on_right) | (sources >> 1 & on_left)) & opaque & in_view);
        nearer = open;
    }
}

INLINE bool fill(const Sweep *sweep) {
    const ProwlEye *eye = sweep->eye;
    bool is_open = eye->ignores_walls || !(sweep->terrain->has_opaque || sweep->has_heights);
    memset(sweep->view->words, is_open ? 0xff : 0, (size_t)prowl_eye_view_size(sweep->view) * sizeof(uint64_t));
    ProwlColumns open = own_row(sweep);
    for (int32_t down = -1; down <= 1; down += 2) {
        if (!is_open && !sweep_half(sweep, open, down)) return false;
    }
    for (int32_t down = 1; down >= -1; down -= 2) {
        int32_t y = down > 0 ? prowl_most(eye->y, eye->area.top) : prowl_least(eye->y, eye->area.bottom) - 1;
        if (sweep->opaque) finish_narrow_rows(sweep, y, down);
        for (; !sweep->opaque && y >= eye->area.top && y < eye->area.bottom; y += down) finish_row(sweep, y);
    }
    return true;
}

static void test_each_cell(const ProwlTerrain *terrain, const ProwlEye *eye, const ProwlEyeView *view) {
    memset(view->words, 0, (size_t)prowl_eye_view_size(view) * sizeof(uint64_t));
    for (int32_t y = eye->area.top; y < eye->area.bottom; y++) {
        for (int32_t x = eye->area.left; x < eye->area.right; x++) {
            if (prowl_eye_sees(terrain, eye, x, y)) prowl_eye_view_mark(view, y, x, x + 1);
        }
    }
}

void prowl_sweep(const ProwlTerrain *terrain, const ProwlEye *eye, ProwlEyeView *view, ProwlSweepBeams *beams) {
    const ProwlEye own_eye = *eye; // copies, which the compiler knows that no store to a word can change
    const ProwlEyeView frame = *view;
    ProwlCellBox area = eye->area;
    PROWL_ASSERT(area.right > 0 && view->left == area.left && view->top == area.top);
    bool has_heights = prowl_terrain_may_rise(terrain, area, eye->level);
    bool is_filled = false;
    if (area.right - area.left <= CHUNK && view->rows <= CHUNK && !has_heights) {
        uint64_t opaque[CHUNK];
        for (int32_t y = area.top; y < area.bottom; y++) {
            opaque[y - area.top] = prowl_bits_from(&terrain->extent, terrain->opaque, area.left, y);
        }
        Sweep narrow = {terrain,           &own_eye,          &frame, beams, opaque, false, eye->place.x,
                        (double)area.left, (double)area.right};
        is_filled = fill(&narrow);
    } else {
        Sweep wide = {terrain,           &own_eye,          &frame, beams, NULL, has_heights, eye->place.x,
                      (double)area.left, (double)area.right};
        is_filled = fill(&wide);
    }
    if (!is_filled) test_each_cell(terrain, eye, view);
}
