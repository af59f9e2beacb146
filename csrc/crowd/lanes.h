// Four floats at a time. Every version gives the same bits, since each uses only exactly rounded operations.
#ifndef PROWL_CROWD_LANES_H
#define PROWL_CROWD_LANES_H

#include "base/simd.h"

#include <math.h>

enum { PROWL_LANES = 4 };

// lanes_root gives NaN for a negative number, and lanes_max gives its second argument where either is NaN.
#if defined(PROWL_SSE2)

typedef __m128 ProwlLanes;
static inline ProwlLanes lanes_of(float value) { return _mm_set1_ps(value); }
static inline ProwlLanes lanes_load(const float *values) { return _mm_loadu_ps(values); }
static inline void lanes_store(float *values, ProwlLanes a) { _mm_storeu_ps(values, a); }
static inline ProwlLanes lanes_add(ProwlLanes a, ProwlLanes b) { return _mm_add_ps(a, b); }
static inline ProwlLanes lanes_subtract(ProwlLanes a, ProwlLanes b) { return _mm_sub_ps(a, b); }
static inline ProwlLanes lanes_multiply(ProwlLanes a, ProwlLanes b) { return _mm_mul_ps(a, b); }
static inline ProwlLanes lanes_root(ProwlLanes a) { return _mm_sqrt_ps(a); }
static inline ProwlLanes lanes_max(ProwlLanes a, ProwlLanes b) { return _mm_max_ps(a, b); }

#elif defined(PROWL_NEON)

typedef float32x4_t ProwlLanes;
static inline ProwlLanes lanes_of(float value) { return vdupq_n_f32(value); }
static inline ProwlLanes lanes_load(const float *values) { return vld1q_f32(values); }
static inline void lanes_store(float *values, ProwlLanes a) { vst1q_f32(values, a); }
static inline ProwlLanes lanes_add(ProwlLanes a, ProwlLanes b) { return vaddq_f32(a, b); }
static inline ProwlLanes lanes_subtract(ProwlLanes a, ProwlLanes b) { return vsubq_f32(a, b); }
static inline ProwlLanes lanes_multiply(ProwlLanes a, ProwlLanes b) { return vmulq_f32(a, b); }
static inline ProwlLanes lanes_root(ProwlLanes a) { return vsqrtq_f32(a); }
static inline ProwlLanes lanes_max(ProwlLanes a, ProwlLanes b) { return vbslq_f32(vcgtq_f32(a, b), a, b); }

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
static inline ProwlLanes lanes_max(ProwlLanes a, ProwlLanes b) {
    PROWL_EACH_LANE(a.at[i] > b.at[i] ? a.at[i] : b.at[i]);
}

#endif
#endif
