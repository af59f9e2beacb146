// Four floats at a time. Every version gives the same bits, since each uses only exactly rounded operations.
#ifndef PROWL_BASE_LANES_H
#define PROWL_BASE_LANES_H

#include "base/simd.h"

#include <math.h>
#include <stdint.h>

enum { PROWL_LANES = 4 };

// lanes_root gives NaN for a negative number, and lanes_min and lanes_max give their second argument where either is
// NaN. lanes_at_most gives a bit for each lane.
#if defined(PROWL_SSE2)

typedef __m128 ProwlLanes;
static inline ProwlLanes lanes_of(float value) { return _mm_set1_ps(value); }
static inline ProwlLanes lanes_load(const float *values) { return _mm_loadu_ps(values); }
static inline void lanes_store(float *values, ProwlLanes a) { _mm_storeu_ps(values, a); }
static inline ProwlLanes lanes_add(ProwlLanes a, ProwlLanes b) { return _mm_add_ps(a, b); }
static inline ProwlLanes lanes_subtract(ProwlLanes a, ProwlLanes b) { return _mm_sub_ps(a, b); }
static inline ProwlLanes lanes_multiply(ProwlLanes a, ProwlLanes b) { return _mm_mul_ps(a, b); }
static inline ProwlLanes lanes_root(ProwlLanes a) { return _mm_sqrt_ps(a); }
static inline ProwlLanes lanes_abs(ProwlLanes a) { return _mm_andnot_ps(_mm_set1_ps(-0.0F), a); }
static inline ProwlLanes lanes_min(ProwlLanes a, ProwlLanes b) { return _mm_min_ps(a, b); }
static inline ProwlLanes lanes_max(ProwlLanes a, ProwlLanes b) { return _mm_max_ps(a, b); }
static inline unsigned lanes_at_most(ProwlLanes a, ProwlLanes b) {
    return (unsigned)_mm_movemask_ps(_mm_cmple_ps(a, b));
}

#elif defined(PROWL_NEON)

typedef float32x4_t ProwlLanes;
static inline ProwlLanes lanes_of(float value) { return vdupq_n_f32(value); }
static inline ProwlLanes lanes_load(const float *values) { return vld1q_f32(values); }
static inline void lanes_store(float *values, ProwlLanes a) { vst1q_f32(values, a); }
static inline ProwlLanes lanes_add(ProwlLanes a, ProwlLanes b) { return vaddq_f32(a, b); }
static inline ProwlLanes lanes_subtract(ProwlLanes a, ProwlLanes b) { return vsubq_f32(a, b); }
static inline ProwlLanes lanes_multiply(ProwlLanes a, ProwlLanes b) { return vmulq_f32(a, b); }
static inline ProwlLanes lanes_root(ProwlLanes a) { return vsqrtq_f32(a); }
static inline ProwlLanes lanes_abs(ProwlLanes a) { return vabsq_f32(a); }
static inline ProwlLanes lanes_min(ProwlLanes a, ProwlLanes b) { return vbslq_f32(vcltq_f32(a, b), a, b); }
static inline ProwlLanes lanes_max(ProwlLanes a, ProwlLanes b) { return vbslq_f32(vcgtq_f32(a, b), a, b); }
static inline unsigned lanes_at_most(ProwlLanes a, ProwlLanes b) {
    static const uint32_t BITS[] = {1, 2, 4, 8};
    return vaddvq_u32(vandq_u32(vcleq_f32(a, b), vld1q_u32(BITS)));
}

#else

typedef struct {
    float at[PROWL_LANES];
} ProwlLanes;

#define PROWL_EACH_LANE(value)                                                                                         \
    ProwlLanes result;                                                                                                 \
    for (int i = 0; i < PROWL_LANES; i++) result.at[i] = (value);                                                      \
    return result

static inline ProwlLanes lanes_of(float value) { PROWL_EACH_LANE(value); }
static inline ProwlLanes lanes_load(const float *values) { PROWL_EACH_LANE(values[i]); }
static inline void lanes_store(float *values, ProwlLanes a) {
    for (int i = 0; i < PROWL_LANES; i++) values[i] = a.at[i];
}
static inline ProwlLanes lanes_add(ProwlLanes a, ProwlLanes b) { PROWL_EACH_LANE(a.at[i] + b.at[i]); }
static inline ProwlLanes lanes_subtract(ProwlLanes a, ProwlLanes b) { PROWL_EACH_LANE(a.at[i] - b.at[i]); }
static inline ProwlLanes lanes_multiply(ProwlLanes a, ProwlLanes b) { PROWL_EACH_LANE(a.at[i] * b.at[i]); }
static inline ProwlLanes lanes_root(ProwlLanes a) { PROWL_EACH_LANE(a.at[i] >= 0 ? sqrtf(a.at[i]) : NAN); }
static inline ProwlLanes lanes_abs(ProwlLanes a) { PROWL_EACH_LANE(fabsf(a.at[i])); }
static inline ProwlLanes lanes_min(ProwlLanes a, ProwlLanes b) {
    PROWL_EACH_LANE(a.at[i] < b.at[i] ? a.at[i] : b.at[i]);
}
static inline ProwlLanes lanes_max(ProwlLanes a, ProwlLanes b) {
    PROWL_EACH_LANE(a.at[i] > b.at[i] ? a.at[i] : b.at[i]);
}
static inline unsigned lanes_at_most(ProwlLanes a, ProwlLanes b) {
    unsigned bits = 0;
    for (int i = 0; i < PROWL_LANES; i++) bits |= (unsigned)(a.at[i] <= b.at[i]) << i;
    return bits;
}

#endif
#endif
