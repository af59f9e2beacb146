// The kernels for what the build may take for granted: SSE2, NEON, or plain words.
#include "fog/cast_kernel.h"
#include "fog/pixel_kernel.h"

static const ProwlFogKernels KERNELS = {cast, stamp, fade, blend, shade, interleave};

const ProwlFogKernels *prowl_fog_kernels(void) {
#ifdef PROWL_AVX2
    if (prowl_has_avx2()) return &PROWL_FOG_AVX2_KERNELS;
#endif
    return &KERNELS;
}
