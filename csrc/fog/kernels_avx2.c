// The kernels for processors with AVX2.
#include "base/simd.h"
#include "fog/kernels.h"

#ifdef PROWL_AVX2
#define PROWL_WIDE_LANES
#include "fog/cast_kernel.h"
#include "fog/pixel_kernel.h"

const ProwlFogKernels PROWL_FOG_AVX2_KERNELS = {cast, stamp, fade, blend, shade, interleave};
#endif
