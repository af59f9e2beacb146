// Filling a shadow view, and stamping any view on a plane. A lane holds a row, with the eye's column at
// PROWL_EYE_BIT. Each half of a view is worked in order of distance from the eye, so one set of shadows serves both.
#ifndef PROWL_FOG_CAST_KERNEL_H
#define PROWL_FOG_CAST_KERNEL_H

#include "fog/kernels.h"
#include "fog/words.h"

#define EYE ((uint64_t)1 << PROWL_EYE_BIT)
#define LAST ((uint64_t)1 << 63)
#define LEFT (EYE - 1)
#define RIGHT (~(EYE | LEFT))

enum { MAX_BLOCKS = PROWL_MAX_DEPTH / LANES, LISTED_AT_ONCE = 4 };

typedef struct {
    const ProwlTerrain *terrain;
    const ProwlEye *eye;
    const uint64_t *shadows;
    const uint64_t *disc;
    const uint64_t *high, *in_view; // middle rows; NULL where nothing is too high, and where there is no cone either
    ptrdiff_t word;                 // of the view's middle row in a plane
    int shift, depth;
    uint64_t blocked, seen; // of the middle row
} Cast;

// Each cell takes the bit of its neighbour toward the eye's column.
STEP Lanes from_inside(Lanes rows) { return (rows << 1 & RIGHT) | (rows >> 1 & LEFT) | (rows & EYE); }

// The rows of a block, counted outward from `middle`.
STEP Lanes load_block(const uint64_t *middle, int down, int block) {
    return down > 0 ? load(middle + 1 + block * LANES) : reversed(load(middle - (block + 1) * LANES));
}

STEP Lanes read_block(const Cast *cast, const uint64_t *plane, int down, int block) {
    const uint64_t *first = plane + cast->word + (down > 0 ? 1 + block * LANES : -(block + 1) * LANES);
    Lanes rows = load(first) >> cast->shift | load(first + cast->terrain->extent.stride) << 1 << (63 - cast->shift);
    return down > 0 ? rows : reversed(rows);
}

// A blocker's number among the shadows of its kind is 64 times its row, plus its bit.
typedef uint16_t Blocker;

typedef struct {
    Blocker items[64 * (PROWL_MAX_DEPTH + 1)];
    size_t near, count; // the first `near` are in the nearer half of the rows; the others cast nothing there
} Blockers;

// The depth is a constant in each copy, so that the darkness stays in registers.
STEP void add_shadows_at_depth(const uint64_t *shadows, const Blockers *blockers, int depth, Lanes *dark) {
    Lanes sum[MAX_BLOCKS];
    UNROLLED for (int block = 0; block < depth / LANES; block++) sum[block] = dark[block];
    UNROLLED for (int half = 0; half < 2; half++) {
        for (size_t i = half ? blockers->near : 0; i < (half ? blockers->count : blockers->near); i++) {
            const uint64_t *rows = shadows + (size_t)blockers->items[i] * (size_t)depth;
            UNROLLED for (int block = half * depth / LANES / 2; block < depth / LANES; block++) {
                sum[block] |= load(rows + block * LANES);
            }
        }
    }
    UNROLLED for (int block = 0; block < depth / LANES; block++) dark[block] = sum[block];
}

// Writes down a few of a row's blockers whether or not they are there, since a loop would mispredict its end.
STEP uint64_t list_some(uint64_t bits, int row, Blocker *blockers) {
    UNROLLED for (int i = 0; i < LISTED_AT_ONCE; i++) {
        blockers[i] = (Blocker)(64 * row + prowl_first_bit(bits | LAST));
        bits &= bits - 1;
    }
    return bits;
}

// Adds the shadows of one kind of blocker in rows 1 to depth, and in the eye's own row, where only the nearest on each
// side counts. Bits 0 and 63 cast no shadow.
KERNEL void add_shadows(const Cast *cast, ProwlBlocker kind, uint64_t own_row, const uint64_t *rows, Lanes *dark) {
    Blockers blockers;
    blockers.items[0] = (Blocker)prowl_last_bit((own_row & LEFT) | 1);
    blockers.items[1] = (Blocker)prowl_first_bit((own_row & RIGHT) | LAST);
    size_t count = 2;
    size_t near = count;
    for (int row = 1; row <= cast->depth; row++) {
        uint64_t bits = rows[row - 1];
        Blocker *next = blockers.items + count;
        count += (size_t)__builtin_popcountll(bits);
        while ((bits = list_some(bits, row, next)) != 0) next += LISTED_AT_ONCE;
        if (2 * row <= cast->depth) near = count;
    }
    blockers.near = near;
    blockers.count = count;
    const uint64_t *shadows = cast->shadows + prowl_shadow_number(kind, cast->depth, 0, 0) * cast->depth;
    switch (cast->depth / PROWL_DEPTH_STEP) {
    case 1: add_shadows_at_depth(shadows, &blockers, PROWL_DEPTH_STEP, dark); break;
    case 2: add_shadows_at_depth(shadows, &blockers, 2 * PROWL_DEPTH_STEP, dark); break;
    case 3: add_shadows_at_depth(shadows, &blockers, 3 * PROWL_DEPTH_STEP, dark); break;
    default: add_shadows_at_depth(shadows, &blockers, PROWL_MAX_DEPTH, dark); break;
    }
}

STEP void cast_half(const Cast *cast, int down, uint64_t *middle) {
    int blocks = cast->depth / LANES;
    const ProwlTerrain *terrain = cast->terrain;
    Lanes opaque[MAX_BLOCKS], blocked[MAX_BLOCKS], dark[MAX_BLOCKS];
    uint64_t cells[PROWL_MAX_DEPTH], corners[PROWL_MAX_DEPTH];
    Lanes last_blocked = repeated(cast->blocked);
    Lanes any_corner = {0};
    for (int block = 0; block == 0 || block < blocks; block++) {
        Lanes disc = load(cast->disc + 1 + block * LANES);
        opaque[block] = read_block(cast, terrain->opaque, down, block);
        blocked[block] = cast->high ? opaque[block] | load_block(cast->high, down, block) : opaque[block];
        Lanes nearer = after(last_blocked, blocked[block]);
        Lanes inner = from_inside(blocked[block]);
        Lanes diagonal = from_inside(nearer);
        last_blocked = blocked[block];
        dark[block] = blocked[block];
        // A cell behind three others adds nothing to their shadows.
        store(cells + block * LANES, blocked[block] & disc & ~(nearer & inner & diagonal));
        Lanes shut = nearer & inner & ~diagonal & ~blocked[block] & disc & ~EYE;
        store(corners + block * LANES, shut);
        any_corner |= shut;
    }
    add_shadows(cast, PROWL_BY_CELL, cast->blocked, cells, dark);
    if (!is_zero(any_corner)) add_shadows(cast, PROWL_BY_CORNER, 0, corners, dark);
    Lanes last_seen = repeated(cast->seen);
    for (int block = 0; block < blocks; block++) {
        Lanes in_view = load_block(cast->in_view, down, block);
        Lanes seen = in_view & ~dark[block];
        Lanes sources = seen | after(last_seen, seen);
        last_seen = seen;
        seen |= (sources | from_inside(sources)) & opaque[block] & in_view;
        store(down > 0 ? middle + 1 + block * LANES : middle - (block + 1) * LANES, down > 0 ? seen : reversed(seen));
    }
}

STEP void cast_rows(Cast *cast, uint64_t *middle) {
    const ProwlTerrain *terrain = cast->terrain;
    int32_t left = cast->eye->x - PROWL_EYE_BIT;
    uint64_t opaque = prowl_bits_from(&terrain->extent, terrain->opaque, left, cast->eye->y);
    cast->blocked = (opaque | (cast->high ? cast->high[0] : 0)) & ~EYE;
    uint64_t on_left = cast->blocked & LEFT;
    uint64_t on_right = cast->blocked & RIGHT;
    uint64_t behind_left = on_left ? ((uint64_t)2 << prowl_last_bit(on_left)) - 1 : 0;
    uint64_t seen = ((on_right - 1) & ~on_right & ~behind_left & cast->in_view[0]) | EYE;
    cast->seen = seen;
    middle[0] = seen | (((seen << 1 & RIGHT) | (seen >> 1 & LEFT)) & opaque & cast->in_view[0]);
    cast_half(cast, 1, middle);
    cast_half(cast, -1, middle);
}

// As prowl_keep_left_of, on the rows of the eye's area, in fixed point. `rows` is the middle one.
STEP void keep_left_of(const ProwlEye *eye, ProwlVector line, double slope, uint64_t *rows) {
    int32_t top = eye->area.top - eye->y, bottom = eye->area.bottom - eye->y;
    // In a row, the line is this many columns past the eye's, counted from the side that is kept.
    int64_t rate = (int64_t)(prowl_clamp(line.y > 0 ? slope : line.y < 0 ? -slope : 64 * line.x, -64, 64) * 0x1p48);
    int64_t kept = ((int64_t)(PROWL_EYE_BIT + 1) << 48) + rate * top, most = (int64_t)63 << 48;
    int from_right = line.y < 0 ? 63 : 0;
    uint64_t flip = line.y < 0 ? 0 : ~(uint64_t)0, own_row = rows[0];
    for (int32_t row = top; row < bottom; row++, kept += rate) {
        int count = (int)((kept < 0 ? 0 : kept > most ? most : kept) >> 48);
        rows[row] &= (~(uint64_t)0 << (count ^ from_right)) ^ flip;
    }
    if (line.y == 0) rows[0] = own_row;
}

// Takes the cells outside the cone and those that are too high out of the view.
KERNEL void narrow_view(Cast *cast, const ProwlEyeView *view, uint64_t *high, uint64_t *in_view) {
    const ProwlEye *eye = cast->eye;
    memcpy(in_view - cast->depth, cast->disc - cast->depth, (size_t)view->rows * sizeof *in_view);
    if (eye->cone) {
        double side = eye->cone == PROWL_CONE_WIDE ? -1 : 1;
        keep_left_of(eye, prowl_scale(eye->right_edge, side), eye->right_slope, in_view);
        keep_left_of(eye, prowl_scale(eye->left_edge, -side), eye->left_slope, in_view);
        for (int32_t row = -cast->depth; side < 0 && row <= cast->depth; row++) in_view[row] ^= cast->disc[row];
    }
    int32_t skipped = eye->area.left - view->left, count = eye->area.right - eye->area.left;
    for (int32_t row = -cast->depth; high && row <= cast->depth; row++) {
        high[row] = prowl_terrain_higher(cast->terrain, eye->area.left, eye->y + row, count, eye->level) << skipped;
        in_view[row] &= ~high[row];
    }
    cast->high = high;
    cast->in_view = in_view;
}

KERNEL void cast(const ProwlTerrain *terrain, const ProwlEye *eye, const ProwlShadows *shadows, const uint64_t *disc,
                 ProwlEyeView *view) {
    uint64_t high[2 * PROWL_MAX_DEPTH + 1], in_view[2 * PROWL_MAX_DEPTH + 1];
    Cast cast = {terrain,
                 eye,
                 shadows->rows,
                 disc,
                 NULL,
                 disc,
                 prowl_word_at(&terrain->extent, view->left, eye->y),
                 view->left & 63,
                 view->rows / 2};
    bool may_rise = terrain->heights && prowl_terrain_may_rise(terrain, eye->area, eye->level);
    if (may_rise || eye->cone) {
        narrow_view(&cast, view, may_rise ? high + PROWL_MAX_DEPTH : NULL, in_view + PROWL_MAX_DEPTH);
    }
    if (terrain->has_opaque || may_rise) {
        cast_rows(&cast, view->words + cast.depth);
    } else {
        memcpy(view->words, cast.in_view - cast.depth, (size_t)view->rows * sizeof(uint64_t));
        view->words[cast.depth] |= EYE;
    }
}

KERNEL void stamp(const ProwlFogExtent *extent, const ProwlEyeView *view, uint64_t *plane) {
    const uint64_t *words = view->words;
    int shift = view->left & 63;
    int32_t rows = view->rows;
    for (int32_t strip = 0; strip < view->strips; strip++, words += rows) {
        uint64_t *left = plane + prowl_word_at(extent, view->left + 64 * strip, view->top);
        uint64_t *right = left + extent->stride;
        int32_t row = 0;
        for (; row + LANES <= rows; row += LANES) {
            Lanes seen = load(words + row);
            store(left + row, load(left + row) | seen << shift);
            store(right + row, load(right + row) | seen >> 1 >> (63 - shift));
        }
        for (; row < rows; row++) {
            left[row] |= words[row] << shift;
            right[row] |= words[row] >> 1 >> (63 - shift);
        }
    }
}

#endif
