// The fog's vector routines. They are written once, over words.h, and compiled for each set of instructions.
#ifndef PROWL_FOG_KERNELS_H
#define PROWL_FOG_KERNELS_H

#include "fog/view.h"

// The light of a cell in each state is 0, this, and 255.
enum { PROWL_EXPLORED_LIGHT = 128 };

typedef struct {
    // Fills a shadow view that has its frame and enough words. `disc` is the middle row of the eye's disc.
    void (*cast)(const ProwlTerrain *terrain, const ProwlEye *eye, const ProwlShadows *shadows, const uint64_t *disc,
                 ProwlEyeView *view);
    // Adds a view's cells to a plane.
    void (*stamp)(const ProwlFogExtent *extent, const ProwlEyeView *view, uint64_t *plane);

    // Moves each byte of a tile toward its cell's light by up to `step`, and says whether any has further to go.
    // `pitch` is from one row of bytes to the next.
    bool (*fade)(const uint64_t *visible, const uint64_t *explored, uint8_t step, uint8_t *light, size_t pitch);
    // The sum of `taps` rows, `pitch` bytes apart, by weights that add up to 256. `count` is a multiple of 64.
    void (*blend)(const uint8_t *rows, size_t pitch, const uint16_t *weights, int taps, size_t count, uint8_t *blended);
    // Pixels of one colour whose alpha is the colour's own where the light is 0, and 0 where it is 255.
    void (*shade)(const uint8_t *light, const uint8_t *color, size_t count, uint8_t *pixels);
    // Pixels from four rows, `pitch` bytes apart.
    void (*interleave)(const uint8_t *channels, size_t pitch, size_t count, uint8_t *pixels);
} ProwlFogKernels;

// The fastest that this processor runs.
const ProwlFogKernels *prowl_fog_kernels(void);

extern const ProwlFogKernels PROWL_FOG_AVX2_KERNELS;

#endif
