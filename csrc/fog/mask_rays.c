// Fills a mask where an outline will not do. Most cells on the eye's own floor still take after the outlines, and cells
// that floors share are found once. The rest are sampled by rays, in blocks that are halved while they may hold the
// edge of a shadow. So only a narrow shadow that no outline shows can be missed.
#include "fog/mask.h"
#include "sense/scene.h"

#include <string.h>

enum { NARROWEST_BLOCK = 4, WIDEST_BLOCK = 8 };

static bool cast_ray(const ProwlMaskMaker *mask, ProwlFogCell cell) {
    const ProwlFog *fog = mask->fog;
    ProwlPoint target = prowl_fog_target(fog, cell);
    if (isnan(target.height)) return false;
    if (!fog->scene || (fog->is_from_zone && fog->has_cleared)) return prowl_fog_line_is_clear(fog, mask->from, target);
    // A grid's fog leaves the zone's walls to its own cells, and its outline has the obstacles: so it asks only what is
    // concealed.
    ProwlRayHit hit;
    return prowl_scene_sees(fog->scene, mask->from, target) ||
           (!fog->is_from_zone && prowl_scene_cast(fog->scene, mask->from, target, &hit));
}

static void sample_cell(const ProwlMaskMaker *mask, int32_t x, int32_t y) {
    uint64_t *word = prowl_eye_view_word(&mask->view, (x - mask->view.left) >> 6, y);
    uint64_t *known = mask->known + (word - mask->view.words), bit = (uint64_t)1 << ((x - mask->view.left) & 63);
    if (*known & bit) return;
    *known |= bit;
    *word = cast_ray(mask, (ProwlFogCell){x, y, mask->floor}) ? *word | bit : *word & ~bit;
}

static bool is_out_of_view(const ProwlMaskMaker *mask, ProwlCellBox block) {
    ProwlVector middle = {(block.left + block.right) / 2.0, (block.top + block.bottom) / 2.0};
    ProwlVector offset = prowl_subtract(middle, (ProwlVector){mask->eye->x + 0.5, mask->eye->y + 0.5});
    double slack = 0.5 * (block.right - block.left + block.bottom - block.top) + 1;
    if (prowl_length(offset) > sqrt(mask->eye->radius_squared) + slack) return true;
    ProwlVector turned = {prowl_dot(offset, mask->ahead), fabs(prowl_cross(offset, mask->ahead))};
    return mask->has_cone && prowl_cross(mask->edge, turned) > slack;
}

enum { SOME_SET = 1, SOME_CLEAR = 2, MIXED = SOME_SET | SOME_CLEAR };

// What some bits hold in a block. With `among`, only in those of its cells.
static int survey(const ProwlMaskMaker *mask, const uint64_t *bits, const uint64_t *among, ProwlCellBox block) {
    ptrdiff_t first =
        prowl_eye_view_word(&mask->view, (block.left - mask->view.left) >> 6, block.top) - mask->view.words;
    int32_t left = (block.left - mask->view.left) & 63, right = left + block.right - block.left;
    uint64_t set = 0, clear = 0;
    for (; right > 0; first += mask->view.rows, left -= 64, right -= 64) {
        uint64_t columns = prowl_bits_between(left, right);
        for (ptrdiff_t word = first; word < first + block.bottom - block.top; word++) {
            uint64_t cells = among ? columns & among[word] : columns;
            set |= bits[word] & cells;
            clear |= ~bits[word] & cells;
        }
    }
    return (set ? SOME_SET : 0) | (clear ? SOME_CLEAR : 0);
}

static bool holds_outline(const ProwlMaskMaker *mask, ProwlCellBox block) {
    return mask->floor == mask->own_floor && mask->outlines[0] &&
           (survey(mask, mask->outlines[0], NULL, block) == MIXED ||
            survey(mask, mask->outlines[1], NULL, block) == MIXED);
}

static void fill_block(const ProwlMaskMaker *mask, ProwlCellBox block) { // NOLINT(misc-no-recursion): blocks halve
    int32_t right = block.right - 1, bottom = block.bottom - 1;
    if (survey(mask, mask->known, NULL, block) == SOME_SET) return;
    for (int corner = 0; corner < 4; corner++)
        sample_cell(mask, corner & 1 ? right : block.left, corner & 2 ? bottom : block.top);
    if (right - block.left <= 1 && bottom - block.top <= 1) return;
    int found = survey(mask, mask->view.words, mask->known, block);
    if (found != MIXED && !holds_outline(mask, block)) {
        for (int32_t y = block.top; found == SOME_SET && y <= bottom; y++)
            prowl_eye_view_mark(&mask->view, y, block.left, block.right);
        return;
    }
    ProwlCellBox first = block, second = block;
    if (right - block.left > bottom - block.top) {
        second.left = (block.left + right) / 2;
        first.right = second.left + 1;
    } else {
        second.top = (block.top + bottom) / 2;
        first.bottom = second.top + 1;
    }
    fill_block(mask, first);
    fill_block(mask, second);
}

static void fill_blocks(const ProwlMaskMaker *mask) {
    const ProwlFog *fog = mask->fog;
    ProwlCellBox area = mask->eye->area;
    // Without its zone a fog has no outlines to guide it, and its lines are cheap.
    int32_t side = fog->scene ? (int32_t)prowl_clamp(3 * fog->scene->body_radius * fog->cells_per_unit, NARROWEST_BLOCK,
                                                     WIDEST_BLOCK)
                              : 1;
    // Blocks share their borders, and stay where they are as the eye moves.
    for (int32_t y = area.top - area.top % side; y < area.bottom; y += side) {
        for (int32_t x = area.left - area.left % side; x < area.right; x += side) {
            ProwlCellBox block = prowl_patches_shared((ProwlCellBox){x, y, x + side + 1, y + side + 1}, area);
            if (!is_out_of_view(mask, block)) fill_block(mask, block);
        }
    }
}

// Which of some cells, among the 64 from column x on, have their targets between the outlines.
static uint64_t between_outlines(const ProwlMaskMaker *mask, int32_t x, int32_t y, ProwlColumns span) {
    const ProwlFog *fog = mask->fog;
    span = (ProwlColumns){prowl_most(span.first, x), prowl_least(span.last, x + 64)};
    if (!fog->floors.cells || span.first >= span.last) return prowl_bits_between(span.first - x, span.last - x);
    const ProwlFloorCell *cells =
        prowl_floor_cell(&fog->floors, 0, mask->floor * prowl_floor_rows(&fog->terrain.extent) + y);
    uint64_t bits = 0;
    for (int32_t column = span.last - 1; column >= span.first; column--) {
        bits = 2 * bits + (uint64_t)((cells[column].target >= mask->low) & (cells[column].target <= mask->high));
    }
    return bits << (span.first - x);
}

// `done` is the view of the neighbouring floor that has been filled, and `upper` the higher of the two floors.
static void start_floor(const ProwlMaskMaker *mask, const uint64_t *done, int upper) {
    const ProwlFloors *floors = &mask->fog->floors;
    const ProwlEyeView *view = &mask->view;
    ProwlCellBox area = mask->eye->area;
    int32_t first_row = upper * prowl_floor_rows(&mask->fog->terrain.extent);
    memset(mask->known, 0, (size_t)prowl_eye_view_size(view) * sizeof *mask->known);
    for (int32_t strip = 0, x = view->left; strip < view->strips; strip++, x += 64) {
        for (int32_t y = area.top; y < area.bottom; y++) {
            ptrdiff_t word = prowl_eye_view_word(view, strip, y) - view->words;
            if (done) {
                mask->known[word] = prowl_bits_from(&floors->stack, floors->repeated, x, first_row + y);
                view->words[word] = mask->known[word] & done[word];
            } else if (mask->may_hide) {
                uint64_t shown = mask->may_show ? mask->outlines[0][word] & mask->outlines[1][word] : 0;
                uint64_t hidden = ~(mask->outlines[0][word] | mask->outlines[1][word]);
                mask->known[word] =
                    (shown | hidden) & between_outlines(mask, x, y, (ProwlColumns){area.left, area.right});
                view->words[word] = mask->known[word] & shown;
            }
        }
    }
}

void prowl_fill_mask_by_rays(ProwlMaskMaker *mask) {
    uint64_t *words = mask->view.words;
    ptrdiff_t size = prowl_eye_view_size(&mask->view);
    int floors = mask->fog->floors.bands.count, own = mask->own_floor;
    // The eye's own floor comes first, then those above it, and then those below.
    for (int i = 0; i < (mask->fog->floors.cells ? floors : 1); i++) {
        mask->floor = own + i < floors ? own + i : floors - 1 - i;
        mask->view.words = words + mask->floor * size;
        int nearer = mask->floor + prowl_sign(own - mask->floor);
        start_floor(mask, i > 0 ? words + nearer * size : NULL, prowl_most(nearer, mask->floor));
        fill_blocks(mask);
    }
    mask->view.words = words;
}
