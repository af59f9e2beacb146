// Seeded random numbers (SplitMix64). The whole state is one word, so it is easy to save.
#ifndef PROWL_BASE_RANDOM_H
#define PROWL_BASE_RANDOM_H

#include <stdint.h>

typedef struct {
    uint64_t state; // any value is a good seed
} ProwlRandom;

// Scrambles a word; also serves as a hash.
static inline uint64_t prowl_mix(uint64_t bits) {
    bits = (bits ^ (bits >> 30)) * 0xbf58476d1ce4e5b9U;
    bits = (bits ^ (bits >> 27)) * 0x94d049bb133111ebU;
    return bits ^ (bits >> 31);
}

static inline uint64_t prowl_random_bits(ProwlRandom *random) {
    random->state += 0x9e3779b97f4a7c15U;
    return prowl_mix(random->state);
}

// From 0 up to, but not including, 1.
static inline double prowl_random_share(ProwlRandom *random) {
    return (double)(prowl_random_bits(random) >> 11) * 0x1p-53;
}

// From 0 to count - 1.
static inline int32_t prowl_random_index(ProwlRandom *random, int32_t count) {
    return (int32_t)(((prowl_random_bits(random) >> 32) * (uint64_t)count) >> 32);
}

#endif
