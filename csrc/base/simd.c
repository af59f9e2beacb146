#include "base/simd.h"

#ifdef PROWL_AVX2
#include <cpuid.h>

// __builtin_cpu_supports would need a runtime library that the macOS and MSVC toolchains lack.
static bool ask_processor(void) {
    enum { SAVES_SSE_AND_AVX = 6 };
    unsigned a = 0, b = 0, c = 0, d = 0;
    if (!__get_cpuid(1, &a, &b, &c, &d) || !(c & bit_OSXSAVE) || !(c & bit_AVX)) return false;
    __asm__ volatile("xgetbv" : "=a"(a), "=d"(d) : "c"(0));
    if ((a & SAVES_SSE_AND_AVX) != SAVES_SSE_AND_AVX || !(c & bit_POPCNT)) return false;
    return __get_cpuid_count(7, 0, &a, &b, &c, &d) && (b & bit_AVX2) && (b & bit_BMI);
}

// Asking takes microseconds in a virtual machine, so the answer is kept. Threads that race store the same one.
bool prowl_has_avx2(void) {
    enum { UNKNOWN, ABSENT, PRESENT };
    static int known;
    int answer = __atomic_load_n(&known, __ATOMIC_RELAXED);
    if (answer == UNKNOWN) {
        answer = ask_processor() ? PRESENT : ABSENT;
        __atomic_store_n(&known, answer, __ATOMIC_RELAXED);
    }
    return answer == PRESENT;
}
#else
typedef int ProwlNoAvx2; // C forbids an empty file
#endif
