// The kernels for processors with AVX2.
#include "base/simd.h"
#include "fog/kernels.h"

#ifdef PROWL_AVX2
// These are slow to compile, so no header includes them.
#include <immintrin.h>
#ifdef _MSC_VER // for this target Clang's immintrin.h leaves out what the command line did not ask for
#include <smmintrin.h>

#include <avxintrin.h>

#include <avx2intrin.h>
#endif

#define PROWL_WIDE_LANES
#include "fog/cast_kernel.h"
#include "fog/pixel_kernel.h"

const ProwlFogKernels PROWL_FOG_AVX2_KERNELS = {cast, stamp, fade, blend, shade, interleave};
#endif
