// Turning cells into pixels: fading, blurring and colouring rows of bytes.
#ifndef PROWL_FOG_PIXEL_KERNEL_H
#define PROWL_FOG_PIXEL_KERNEL_H

#include "fog/kernels.h"
#include "fog/words.h"

#include <assert.h>

#define LOW_BYTES 0x00ff00ff00ff00ffU

enum { LANE_BYTES = 8 * LANES, RUN = 32 };

// Gives the bits in which the row still differs from its cells' light.
STEP Lanes fade_row(uint64_t bright, uint64_t dim, uint8_t step, uint8_t *light) {
    Lanes gaps = {0};
    UNROLLED for (int x = 0; x < PROWL_FOG_TILE; x += LANE_BYTES) {
        Lanes target = spread(bright, x) | spread_to_top_bits(dim, x);
        Lanes moved = toward(load(light + x), target, step);
        store(light + x, moved);
        gaps |= moved ^ target;
    }
    return gaps;
}

static_assert(PROWL_EXPLORED_LIGHT == 0x80, "an explored cell's light is a byte's top bit");

// Once one row has further to go, the others need no check.
KERNEL bool fade(const uint64_t *visible, const uint64_t *explored, uint8_t step, uint8_t *light, size_t pitch) {
    bool goes_on = false;
    size_t row = 0;
    for (; row < PROWL_FOG_TILE && !goes_on; row++) {
        goes_on = !is_zero(fade_row(visible[row], explored[row], step, light + row * pitch));
    }
    for (; row < PROWL_FOG_TILE; row++) fade_row(visible[row], explored[row], step, light + row * pitch);
    return goes_on;
}

STEP Pairs high_bytes(Lanes lanes) { return LANES > 1 ? (Pairs)lanes >> 8 : (Pairs)(lanes >> 8 & LOW_BYTES); }

// Even and odd bytes are summed apart, each in 16 bits.
STEP void blend_taps(const uint8_t *rows, size_t pitch, const uint16_t *weights, int taps, size_t count,
                     uint8_t *__restrict blended) {
    for (size_t x = 0; x < count; x += LANE_BYTES) {
        Pairs even = (Pairs)repeated(0x0080008000800080U);
        Pairs odd = even;
        UNROLLED_BY_FIVE for (int tap = 0; tap < taps; tap++) {
            Lanes bytes = load(rows + (size_t)tap * pitch + x);
            even += (Pairs)(bytes & LOW_BYTES) * weights[tap];
            odd += high_bytes(bytes) * weights[tap];
        }
        store(blended + x, (Lanes)high_bytes((Lanes)even) | ((Lanes)odd & ~LOW_BYTES));
    }
}

KERNEL void blend(const uint8_t *rows, size_t pitch, const uint16_t *weights, int taps, size_t count,
                  uint8_t *blended) {
#if LANES > 1
    if (taps == 3 && weights[0] == 64 && weights[2] == 64) {
        for (const uint8_t *end = rows + count; rows < end; rows += PROWL_FOG_TILE, blended += PROWL_FOG_TILE) {
            UNROLLED for (size_t x = 0; x < PROWL_FOG_TILE; x += LANE_BYTES) {
                store(blended + x, soften(load(rows + x), load(rows + pitch + x), load(rows + 2 * pitch + x)));
            }
        }
        return;
    }
#endif
    if (taps == 5) {
        blend_taps(rows, pitch, weights, 5, count, blended);
    } else {
        blend_taps(rows, pitch, weights, taps, count, blended);
    }
}

// The next two go in runs of a fixed length, which compilers turn into vector instructions.
STEP void shade_run(const uint8_t *__restrict light, uint32_t color, uint32_t alpha_unit, uint8_t alpha, size_t count,
                    uint8_t *__restrict pixels) {
    for (size_t x = 0; x < count; x++) {
        uint16_t product = (uint16_t)((255 - light[x]) * alpha + 255);
        uint32_t pixel = color | (uint32_t)(product >> 8) * alpha_unit;
        memcpy(pixels + 4 * x, &pixel, sizeof pixel);
    }
}

KERNEL void shade(const uint8_t *light, const uint8_t *color, size_t count, uint8_t *pixels) {
    uint32_t clear = 0;
    uint32_t alpha_unit = 0;
    const uint8_t bytes[] = {color[0], color[1], color[2], 0, 0, 0, 0, 1};
    memcpy(&clear, bytes, sizeof clear);
    memcpy(&alpha_unit, bytes + sizeof clear, sizeof alpha_unit);
    size_t x = 0;
    for (; x + RUN <= count; x += RUN) shade_run(light + x, clear, alpha_unit, color[3], RUN, pixels + 4 * x);
    shade_run(light + x, clear, alpha_unit, color[3], count - x, pixels + 4 * x);
}

STEP void interleave_run(const uint8_t *__restrict channels, size_t pitch, size_t count, uint8_t *__restrict pixels) {
    for (size_t x = 0; x < count; x++) {
        UNROLLED for (size_t channel = 0; channel < 4; channel++) {
            pixels[4 * x + channel] = channels[channel * pitch + x];
        }
    }
}

KERNEL void interleave(const uint8_t *channels, size_t pitch, size_t count, uint8_t *pixels) {
    size_t x = 0;
    for (; x + RUN <= count; x += RUN) interleave_run(channels + x, pitch, RUN, pixels + 4 * x);
    interleave_run(channels + x, pitch, count - x, pixels + 4 * x);
}

#endif
