// Fills the window of any eye. Beams leave the eye up and down the rows, and each row's blockers cut pieces from them.
// A blocker hides the open range of directions between its corners, so a line that grazes it survives.
// Directions are quotients of exact numbers, so equal ones are equal doubles.
#include "base/vector.h"
#include "fog/window.h"

#include <string.h>

#define STEEPEST 1e12 // no cell's centre lies in a flatter direction

enum { CHUNK = 63 }; // columns handled at once; their 64 borders fit a word

typedef struct {
    const ProwlTerrain *terrain;
    const ProwlEye *eye;
    ProwlWindow *window;
    ProwlBeams *beams;
    bool has_heights, failed;
} Sweep;

typedef struct {
    int32_t y, down;
    double front, middle, back; // distances from the eye
    ProwlSpan span;             // the columns that the beams may touch
} Row;

static uint64_t read_plane(const Sweep *sweep, const uint64_t *plane, int32_t x, int32_t y) {
    const ProwlExtent *extent = &sweep->terrain->extent;
    return plane && y >= 0 && y < extent->height ? prowl_bits_from(extent, plane, x, y) : 0;
}

static uint64_t own_bit(const ProwlEye *eye, int32_t x, int32_t y) {
    return y == eye->y ? prowl_bits_between(eye->x - x, eye->x - x + 1) : 0;
}

static uint64_t read_high(const Sweep *sweep, int32_t x, int32_t y, int32_t count) {
    return sweep->has_heights ? prowl_terrain_higher(sweep->terrain, x, y, count, sweep->eye->level) : 0;
}

static uint64_t read_blocked(const Sweep *sweep, int32_t x, int32_t y, int32_t count) {
    uint64_t bits = read_plane(sweep, sweep->terrain->opaque, x, y) | read_high(sweep, x, y, count);
    return bits & prowl_bits_below(count) & ~own_bit(sweep->eye, x, y);
}

// Takes the directions strictly between two out of the beams.
static void cut(Sweep *sweep, double least, double most) {
    ProwlBeams *beams = sweep->beams;
    int32_t first = 0;
    for (int32_t end = beams->count; first < end;) {
        int32_t middle = (first + end) / 2;
        if (beams->items[middle].most <= least) {
            first = middle + 1;
        } else {
            end = middle;
        }
    }
    int32_t last = first;
    while (last < beams->count && beams->items[last].least < most) last++;
    if (first == last) return;
    ProwlBeam before = {beams->items[first].least, least};
    ProwlBeam after = {most, beams->items[last - 1].most};
    int32_t kept = (before.least <= before.most) + (after.least <= after.most);
    if (kept != last - first) {
        sweep->failed |= !prowl_array_reserve(beams, beams->count + 1);
        if (sweep->failed) return;
        memmove(&beams->items[first + kept], &beams->items[last], (size_t)(beams->count - last) * sizeof before);
        beams->count += kept - (last - first);
    }
    if (before.least <= before.most) beams->items[first++] = before;
    if (after.least <= after.most) beams->items[first] = after;
}

// Cuts out what lies between two borders of columns and two distances.
static void cut_box(Sweep *sweep, int32_t first, int32_t last, double front, double back) {
    double left = first - sweep->eye->place.x;
    double right = last - sweep->eye->place.x;
    cut(sweep, left / (left >= 0 ? back : front), right / (right <= 0 ? back : front));
}

static void cut_runs(Sweep *sweep, uint64_t bits, int32_t x, double front, double back) {
    while (bits) {
        uint64_t carried = bits + (bits & (0 - bits));
        cut_box(sweep, x + prowl_first_bit(bits), x + prowl_first_bit(carried), front, back);
        bits &= carried;
    }
}

// Cuts with what stands in a row, up to the distance `back`.
static void cut_row(Sweep *sweep, const Row *row, double back) {
    for (int32_t x = row->span.first; x < row->span.last; x += CHUNK) {
        int32_t count = prowl_least(CHUNK, row->span.last - x);
        cut_runs(sweep, read_blocked(sweep, x, row->y, count), x, row->front, back);
        uint64_t walls = read_plane(sweep, sweep->terrain->left_walls, x, row->y) & prowl_bits_below(count + 1);
        for (; walls; walls &= walls - 1) {
            cut_box(sweep, x + prowl_first_bit(walls), x + prowl_first_bit(walls), row->front, back);
        }
    }
}

// Cuts with what lies between a row and the one before: thin walls, and corners that are shut both ways round.
static void cut_border(Sweep *sweep, const Row *row) {
    const ProwlTerrain *terrain = sweep->terrain;
    for (int32_t x = row->span.first; x < row->span.last; x += CHUNK) {
        int32_t count = prowl_least(CHUNK, row->span.last - x);
        // Bit i of each is the cell left of border x + i, and so bit i + 1 is the cell right of it.
        uint64_t before = read_blocked(sweep, x - 1, row->y - row->down, count + 1);
        uint64_t after = read_blocked(sweep, x - 1, row->y, count + 1);
        uint64_t fronts = read_plane(sweep, terrain->top_walls, x - 1, row->y + (row->down < 0));
        uint64_t side_before = read_plane(sweep, terrain->left_walls, x, row->y - row->down);
        uint64_t side_after = read_plane(sweep, terrain->left_walls, x, row->y);
        cut_runs(sweep, fronts >> 1 & prowl_bits_below(count), x, row->front, row->front);

        uint64_t rightward = ((before | fronts) >> 1 | side_before) & (after | fronts | side_after);
        uint64_t leftward = (before | fronts | side_before) & ((after | fronts) >> 1 | side_after);
        uint64_t on_left = prowl_bits_below(sweep->eye->x + 1 - x);
        uint64_t shut =
            (rightward & ~before & ~(after >> 1) & ~on_left) | (leftward & ~(before >> 1) & ~after & on_left);
        for (shut &= prowl_bits_below(count); shut; shut &= shut - 1) {
            double across = x + prowl_first_bit(shut) - sweep->eye->place.x;
            if (row->front > 0) {
                double direction = across / row->front;
                cut(sweep, nextafter(direction, -INFINITY), nextafter(direction, INFINITY));
            } else if (across == 0) { // the eye is in that very corner
                cut(sweep, -INFINITY, 0);
            }
        }
    }
}

static void mark_span(ProwlWindow *window, int32_t y, ProwlSpan span) {
    span = (ProwlSpan){span.first - window->left, span.last - window->left};
    for (int32_t strip = span.first >> 6; strip * 64 < span.last; strip++) {
        *prowl_window_word(window, strip, y) |= prowl_bits_between(span.first - strip * 64, span.last - strip * 64);
    }
}

// The column that a direction reaches at a distance, kept within the eye's area or just past it.
static int32_t column_at(const ProwlEye *eye, double direction, double distance) {
    return (int32_t)prowl_clamp(eye->place.x + direction * distance, eye->area.left, eye->area.right);
}

static void mark_beams(const Sweep *sweep, const Row *row) {
    const ProwlEye *eye = sweep->eye;
    if (row->y < eye->area.top || row->y >= eye->area.bottom) return;
    for (int32_t i = 0; i < sweep->beams->count; i++) {
        ProwlBeam beam = sweep->beams->items[i];
        ProwlSpan span = {column_at(eye, beam.least, row->middle), column_at(eye, beam.most, row->middle)};
        span.first += (span.first + 0.5 - eye->place.x) / row->middle < beam.least;
        span.last += (span.last + 0.5 - eye->place.x) / row->middle <= beam.most;
        span.last = prowl_least(span.last, eye->area.right);
        if (span.first < span.last) mark_span(sweep->window, row->y, span);
    }
}

static Row row_at(const Sweep *sweep, int32_t y, int32_t down) {
    const ProwlEye *eye = sweep->eye;
    double middle = (y + 0.5 - eye->place.y) * down;
    Row row = {y, down, middle > 0.5 ? middle - 0.5 : 0, middle, middle + 0.5};
    double least = sweep->beams->items[0].least;
    double most = prowl_array_last(sweep->beams).most;
    row.span.first = prowl_most(column_at(eye, least, least < 0 ? row.back : row.front) - 1, eye->area.left);
    row.span.last = prowl_least(column_at(eye, most, most > 0 ? row.back : row.front) + 2, eye->area.right);
    return row;
}

static void sweep_half(Sweep *sweep, int32_t down) {
    const ProwlEye *eye = sweep->eye;
    sweep->beams->count = 0;
    sweep->failed |= !prowl_array_push(sweep->beams, (ProwlBeam){-STEEPEST, STEEPEST});
    if (sweep->failed) return;
    Row own = row_at(sweep, eye->y, down);
    if (own.back > 0) cut_row(sweep, &own, own.back);
    int32_t rows = down > 0 ? eye->area.bottom - 1 - eye->y : eye->y - eye->area.top;
    for (int32_t step = 1; step <= rows && sweep->beams->count > 0 && !sweep->failed; step++) {
        Row row = row_at(sweep, eye->y + step * down, down);
        cut_border(sweep, &row);
        cut_row(sweep, &row, row.middle);
        mark_beams(sweep, &row);
        cut_row(sweep, &row, row.back);
    }
}

// How far sight runs along the eye's own row: the first column that it does not reach.
static int32_t run_along(const Sweep *sweep, int32_t across) {
    const ProwlEye *eye = sweep->eye;
    int32_t x = prowl_least(prowl_most(eye->x + across, eye->area.left - (across < 0)), eye->area.right - (across < 0));
    while (x >= eye->area.left && x < eye->area.right && !read_blocked(sweep, x, eye->y, 1) &&
           !prowl_terrain_has(sweep->terrain, sweep->terrain->left_walls, x + (across < 0), eye->y)) {
        x += across;
    }
    return x;
}

// Trims a row to the open cells in view, then lights the opaque ones that face the eye across those.
// The row nearer the eye must be finished.
static void finish_row(const Sweep *sweep, int32_t y) {
    const ProwlEye *eye = sweep->eye;
    const ProwlWindow *window = sweep->window;
    int32_t nearer = y - prowl_sign(y - eye->y);
    bool has_nearer = nearer != y && nearer >= eye->area.top && nearer < eye->area.bottom;
    ProwlSpan disc = prowl_eye_disc(eye, y);
    ProwlSpan cone = prowl_eye_cone(eye, y);
    disc.last = prowl_least(disc.last, eye->area.right);
    // Lighting spreads away from the eye, so the strips are taken outward from its own.
    int32_t own = prowl_least(prowl_most(eye->x - window->left, 0) >> 6, window->strips - 1);
    uint64_t at_own = 0;
    uint64_t carried = 0;
    for (int32_t i = 0; i < window->strips; i++) {
        int32_t strip = own + i < window->strips ? own + i : window->strips - 1 - i;
        if (strip == own - 1) carried = at_own;
        int32_t x = window->left + strip * 64;
        uint64_t *word = prowl_window_word(window, strip, y);
        uint64_t sources = has_nearer ? *prowl_window_word(window, strip, nearer) : 0;
        if (sources) sources &= ~read_plane(sweep, sweep->terrain->opaque, x, nearer) | own_bit(eye, x, nearer);
        if (*word | sources | carried | own_bit(eye, x, y)) {
            uint64_t opaque = read_plane(sweep, sweep->terrain->opaque, x, y);
            uint64_t in_view = prowl_bits_between(disc.first - x, disc.last - x) & prowl_cone_bits(eye, cone, x) &
                               ~read_high(sweep, x, y, prowl_least(64, disc.last - x));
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

static void test_each_cell(const Sweep *sweep) {
    ProwlPatch area = sweep->eye->area;
    for (int32_t y = area.top; y < area.bottom; y++) {
        for (int32_t x = area.left; x < area.right; x++) {
            if (prowl_eye_sees(sweep->terrain, sweep->eye, x, y)) mark_span(sweep->window, y, (ProwlSpan){x, x + 1});
        }
    }
}

void prowl_sweep(const ProwlTerrain *terrain, const ProwlEye *eye, ProwlWindow *window, ProwlBeams *beams) {
    ProwlPatch area = eye->area;
    if (area.right == 0) return;
    Sweep sweep = {terrain, eye, window, beams, prowl_terrain_may_rise(terrain, area, eye->level)};
    size_t bytes = (size_t)window->strips * (size_t)window->rows * sizeof(uint64_t);
    memset(window->words.items, eye->ignores_walls ? 0xff : 0, bytes);
    if (!eye->ignores_walls) {
        sweep_half(&sweep, 1);
        sweep_half(&sweep, -1);
        if (eye->y >= area.top && eye->y < area.bottom) {
            mark_span(window, eye->y, (ProwlSpan){run_along(&sweep, -1) + 1, run_along(&sweep, 1)});
        }
    }
    if (sweep.failed) {
        memset(window->words.items, 0, bytes);
        test_each_cell(&sweep);
        return;
    }
    for (int32_t y = prowl_most(eye->y, area.top); y < area.bottom; y++) finish_row(&sweep, y);
    for (int32_t y = prowl_least(eye->y, area.bottom) - 1; y >= area.top; y--) finish_row(&sweep, y);
}
