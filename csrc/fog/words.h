// A vector of 64-bit words, as wide as the including file's instructions allow, or else one plain word.
// The bitwise operators and shifts work on it as on a word. Pairs is the same bits as 16-bit numbers.
#ifndef PROWL_FOG_WORDS_H
#define PROWL_FOG_WORDS_H

#include "base/simd.h"

#include <stdint.h>
#include <string.h>

#if defined(PROWL_WIDE_LANES)
#define LANES 4
#define KERNEL static __attribute__((target("avx2,bmi,popcnt")))
#elif defined(PROWL_SSE2) || defined(PROWL_NEON)
#define LANES 2
#define KERNEL static
#else
#define LANES 1
#define KERNEL static
#endif

#define STEP KERNEL inline __attribute__((always_inline))
#define UNROLLED _Pragma("GCC unroll 16")
#define UNROLLED_BY_FIVE _Pragma("GCC unroll 5")

#define BIT_PLACES 0x8040201008040201U
#define TOP_BITS 0x8080808080808080U

#if LANES > 1
typedef uint64_t Lanes __attribute__((vector_size(8 * LANES)));
typedef uint16_t Pairs __attribute__((vector_size(8 * LANES)));
#else
typedef uint64_t Lanes;
typedef uint64_t Pairs; // no sum or product in the kernels carries from one pair into the next
#endif

STEP Lanes load(const void *from) {
    Lanes lanes;
    memcpy(&lanes, from, sizeof lanes);
    return lanes;
}

STEP void store(void *to, Lanes lanes) { memcpy(to, &lanes, sizeof lanes); }

STEP Lanes reversed(Lanes lanes) {
#if LANES == 4
    return (Lanes)_mm256_permute4x64_epi64((__m256i)lanes, 0x1b);
#elif LANES == 2
    return (Lanes){lanes[1], lanes[0]};
#else
    return lanes;
#endif
}

// Each lane moves up one, and the last of `before` comes in first.
STEP Lanes after(Lanes before, Lanes lanes) {
#if LANES == 4
    __m256i middle = _mm256_permute2x128_si256((__m256i)before, (__m256i)lanes, 0x21);
    return (Lanes)_mm256_alignr_epi8((__m256i)lanes, middle, 8);
#elif LANES == 2
    return (Lanes){before[1], lanes[0]};
#else
    (void)lanes;
    return before;
#endif
}

STEP Lanes repeated(uint64_t word) { return (Lanes){0} | word; }

STEP bool is_zero(Lanes lanes) {
#if LANES == 4
    return _mm256_testz_si256((__m256i)lanes, (__m256i)lanes);
#elif LANES == 2
    return (lanes[0] | lanes[1]) == 0;
#else
    return lanes == 0;
#endif
}

#if LANES > 1
// A byte for each bit from `first` on, with all but that bit cleared.
STEP Lanes isolate(uint64_t bits, int first) {
#if LANES == 4
    Lanes pick = {0, 0x0101010101010101, 0x0202020202020202, 0x0303030303030303};
    pick += (uint64_t)(first / 8) * 0x0101010101010101U;
    Lanes bytes = (Lanes)_mm256_shuffle_epi8((__m256i)repeated(bits), (__m256i)pick);
#else
    Lanes bytes = {(bits >> first & 0xff) * 0x0101010101010101U, (bits >> (first + 8) & 0xff) * 0x0101010101010101U};
#endif
    return bytes & BIT_PLACES;
}
#endif

// A byte of ones for each bit that is set, from bit `first` on, which is a multiple of 8.
STEP Lanes spread(uint64_t bits, int first) {
#if LANES > 1
    typedef uint8_t Bytes __attribute__((vector_size(8 * LANES)));
    return (Lanes)((Bytes)isolate(bits, first) == (Bytes)repeated(BIT_PLACES));
#else
    uint8_t bytes[8];
    for (int i = 0; i < 8; i++) bytes[i] = (uint8_t)(0 - (bits >> (first + i) & 1));
    return load(bytes);
#endif
}

// As `spread`, with only the top bit of each byte.
STEP Lanes spread_to_top_bits(uint64_t bits, int first) {
#if LANES == 4
    // 0x80 is its own negative, so any byte but zero selects it.
    return (Lanes)_mm256_sign_epi8((__m256i)repeated(TOP_BITS), (__m256i)isolate(bits, first));
#else
    return spread(bits, first) & TOP_BITS;
#endif
}

#if LANES > 1
// (a + 2 b + c + 2) / 4 in each byte. Averages round up, so the first is corrected to round down.
STEP Lanes soften(Lanes a, Lanes b, Lanes c) {
#if LANES == 4
    __m256i sides = _mm256_avg_epu8((__m256i)~a, (__m256i)~c);
    return (Lanes)_mm256_avg_epu8((__m256i) ~(Lanes)sides, (__m256i)b);
#elif defined(PROWL_SSE2)
    __m128i sides = _mm_avg_epu8((__m128i)~a, (__m128i)~c);
    return (Lanes)_mm_avg_epu8((__m128i) ~(Lanes)sides, (__m128i)b);
#else
    return (Lanes)vrhaddq_u8(vhaddq_u8((uint8x16_t)a, (uint8x16_t)c), (uint8x16_t)b);
#endif
}
#endif

// Moves each byte toward its target by up to `step`.
STEP Lanes toward(Lanes from, Lanes target, uint8_t step) {
#if LANES == 4
    __m256i steps = _mm256_set1_epi8((char)step);
    __m256i above = _mm256_max_epu8((__m256i)target, _mm256_subs_epu8((__m256i)from, steps));
    return (Lanes)_mm256_min_epu8(above, _mm256_adds_epu8((__m256i)from, steps));
#elif defined(PROWL_SSE2)
    __m128i steps = _mm_set1_epi8((char)step);
    __m128i above = _mm_max_epu8((__m128i)target, _mm_subs_epu8((__m128i)from, steps));
    return (Lanes)_mm_min_epu8(above, _mm_adds_epu8((__m128i)from, steps));
#elif defined(PROWL_NEON)
    uint8x16_t steps = vdupq_n_u8(step);
    uint8x16_t above = vmaxq_u8((uint8x16_t)target, vqsubq_u8((uint8x16_t)from, steps));
    return (Lanes)vminq_u8(above, vqaddq_u8((uint8x16_t)from, steps));
#else
    Lanes moved = 0;
    for (int shift = 0; shift < 64; shift += 8) {
        int byte = (int)(from >> shift & 0xff);
        int gap = (int)(target >> shift & 0xff) - byte;
        moved |= (Lanes)(byte + (gap > step ? step : gap < -step ? -step : gap)) << shift;
    }
    return moved;
#endif
}

#endif
