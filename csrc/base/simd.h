// Which vector instructions a build may use. Every vector routine has a portable twin that gives the same bits.
// -DPROWL_NO_SIMD leaves only the portable ones, and -DPROWL_NO_AVX2 stops at SSE2.
#ifndef PROWL_BASE_SIMD_H
#define PROWL_BASE_SIMD_H

#include <stdbool.h>

#if !defined(PROWL_NO_SIMD) && defined(__x86_64__)
#define PROWL_SSE2 1
#include <emmintrin.h>
#if !defined(PROWL_NO_AVX2) && !(defined(_WIN32) && !defined(__clang__)) // MinGW's GCC misaligns AVX spills
#define PROWL_AVX2 1
bool prowl_has_avx2(void);
#endif
#elif !defined(PROWL_NO_SIMD) && defined(__aarch64__)
#define PROWL_NEON 1
#include <arm_neon.h>
#endif

#endif
