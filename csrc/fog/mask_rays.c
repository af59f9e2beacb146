// The part of a mask that an outline cannot show: a line to every cell, traced in bundles of eight by eight.
#include "fog/mask.h"

enum { BLOCK = 8 };

// Keeps the cells that are in the window, and in range or near enough to light a wall that is.
static void keep_wanted(const ProwlMaskMaker *mask, ProwlVector eye) {
    const ProwlViewWindow *window = &mask->window;
    double radius = sqrt(mask->eye->radius_squared) + 1.5 * mask->fog->wall_cells + !mask->eye->is_centred;
    ProwlVector apex = prowl_fog_among_samples(mask->fog, window->apex);
    ProwlVector sides[] = {window->right, prowl_scale(window->left, -1)};
    double slopes[] = {sides[0].y != 0 ? sides[0].x / sides[0].y : 0, sides[1].y != 0 ? sides[1].x / sides[1].y : 0};
    for (int32_t y = mask->view.top; y < mask->view.top + mask->view.rows; y++) {
        double down = y - mask->eye->y, half = sqrt(prowl_max(radius * radius - down * down, 0));
        double first = eye.x - half, last = eye.x + half;
        for (int i = 0; i < 2; i++) {
            double crossing = apex.x + (y - apex.y) * slopes[i];
            if (sides[i].y > 0) last = prowl_min(last, crossing);
            if (sides[i].y < 0) first = prowl_max(first, crossing);
        }
        for (int32_t strip = 0, x = mask->view.left; strip < mask->view.strips; strip++, x += 64) {
            *prowl_eye_view_word(&mask->view, strip, y) &=
                prowl_bits_between(prowl_cell_above(first) - x, prowl_cell_above(last) - x);
        }
    }
}

// Gives those of a block's wanted cells that show. A byte holds a row.
static uint64_t trace_block(const ProwlMaskMaker *mask, ProwlBundle *bundle, int32_t x, int32_t y, uint64_t wanted) {
    const ProwlFog *fog = mask->fog;
    if (!fog->scene || mask->has_cleared) {
        for (uint64_t left = wanted; left; left &= left - 1) {
            int cell = prowl_first_bit(left);
            ProwlPoint target = prowl_fog_target(fog, (ProwlFogCell){x + cell % BLOCK, y + cell / BLOCK, mask->floor});
            if (isnan(target.height) || !prowl_fog_line_is_clear(fog, mask->from, target)) wanted ^= left & (0 - left);
        }
        return wanted;
    }
    static const float STEPS[BLOCK] = {0, 1, 2, 3, 4, 5, 6, 7};
    ProwlVector corner = prowl_subtract(prowl_fog_sample(fog, x, y), prowl_ground(mask->from));
    float size = (float)fog->definition.cell_size, height = (float)mask->from.height;
    ProwlLanes usual =
        lanes_of(fog->scene->is_flat ? 0 : (float)(fog->floors.level + fog->eye_height - mask->from.height));
    ProwlLanes rest = lanes_of((float)(mask->from.height - height));
    int32_t first_row = mask->floor * prowl_floor_rows(&fog->terrain.extent) + y;
    for (int row = prowl_first_bit(wanted) / BLOCK; row <= prowl_last_bit(wanted) / BLOCK; row++) {
        for (int column = 0; column < BLOCK; column += PROWL_LANES) {
            int cell = BLOCK * row + column;
            ProwlLanes across = lanes_multiply(lanes_load(STEPS + column), lanes_of(size)), up = usual;
            if (fog->floors.targets) {
                up = lanes_load(fog->floors.targets + prowl_floor_cell(&fog->floors, x, first_row + row) + column);
                up = lanes_subtract(lanes_subtract(up, lanes_of(height)), rest);
                wanted &= ~((uint64_t)(15 ^ lanes_at_most(up, up)) << cell);
            }
            lanes_store(bundle->offsets[0] + cell, lanes_add(lanes_of((float)corner.x), across));
            lanes_store(bundle->offsets[1] + cell, lanes_of((float)corner.y + STEPS[row] * size));
            lanes_store(bundle->offsets[2] + cell, up);
        }
        if (!wanted) return 0;
    }
    return prowl_trace_bundle(bundle, wanted);
}

void prowl_trace_mask(const ProwlMaskMaker *mask, ProwlBundle *bundle) {
    const ProwlEyeView *view = &mask->view;
    keep_wanted(mask, (ProwlVector){(double)mask->eye->x, (double)mask->eye->y});
    for (int32_t strip = 0; strip < view->strips; strip++) {
        for (int32_t y = view->top; y < view->top + view->rows; y += BLOCK) {
            uint64_t *words = prowl_eye_view_word(view, strip, y), columns = 0;
            int32_t rows = prowl_least(BLOCK, view->top + view->rows - y);
            for (int row = 0; row < rows; row++) columns |= words[row];
            for (; columns; columns &= ~(uint64_t)0 << (prowl_first_bit(columns) & -BLOCK) << (BLOCK - 1) << 1) {
                int column = prowl_first_bit(columns) & -BLOCK;
                uint64_t wanted = 0;
                for (int row = 0; row < rows; row++) wanted |= (words[row] >> column & 0xff) << BLOCK * row;
                uint64_t hidden = wanted ^ trace_block(mask, bundle, view->left + 64 * strip + column, y, wanted);
                for (int row = 0; row < rows; row++) words[row] ^= (hidden >> BLOCK * row & 0xff) << column;
            }
        }
    }
}
