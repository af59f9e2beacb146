// A plane of bits, one a cell, as lines of 64-bit words: bit `i % 64` of word `i / 64` is position `i` of a line.
// A margin may be read all round: lines -1 and `lines`, one word before each line, and up to one whole word after it.
#ifndef PROWL_GRID_BITS_H
#define PROWL_GRID_BITS_H

#include "base/invariant.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

typedef struct {
    uint64_t *memory;
    uint64_t *first;  // word 0 of line 0
    ptrdiff_t stride; // words from one line to the next
    int32_t length, lines;
} ProwlBitPlane;

// Every cell starts clear, and the margin starts set. False when memory runs out.
bool prowl_plane_create(ProwlBitPlane *plane, int32_t length, int32_t lines);
void prowl_plane_free(ProwlBitPlane *plane);
size_t prowl_plane_bytes(const ProwlBitPlane *plane);
void prowl_plane_set_all(ProwlBitPlane *plane);
// `to` has as many lines as `from` has positions, and the reverse.
void prowl_plane_transpose(ProwlBitPlane *to, const ProwlBitPlane *from);
// Whether any of positions `first` to `last` is set. They may reach one place into the margin.
bool prowl_plane_any(const ProwlBitPlane *plane, int32_t line, int32_t first, int32_t last);

static inline uint64_t *prowl_plane_line(const ProwlBitPlane *plane, int32_t line) {
    PROWL_ASSERT(line >= -1 && line <= plane->lines);
    return plane->first + line * plane->stride;
}

static inline bool prowl_plane_get(const ProwlBitPlane *plane, int32_t position, int32_t line) {
    PROWL_ASSERT(position >= -64 && position < plane->length + 64);
    uint32_t from_margin = (uint32_t)(position + 64);
    return (prowl_plane_line(plane, line) - 1)[from_margin / 64] >> from_margin % 64 & 1;
}

static inline void prowl_plane_put(ProwlBitPlane *plane, int32_t position, int32_t line, bool on) {
    PROWL_ASSERT(position >= 0 && position < plane->length && line >= 0 && line < plane->lines);
    uint64_t *word = &prowl_plane_line(plane, line)[position / 64];
    *word = (*word & ~((uint64_t)1 << position % 64)) | (uint64_t)on << position % 64;
}

// The 64 positions that start at position 8 * `byte` of a line.
static inline uint64_t prowl_line_load(const uint64_t *line, ptrdiff_t byte) {
#if defined(__BYTE_ORDER__) && __BYTE_ORDER__ == __ORDER_BIG_ENDIAN__
    const uint64_t *word = line + (byte + 8) / 8 - 1;
    int shift = (int)((byte + 8) % 8) * 8;
    return shift ? word[0] >> shift | word[1] << (64 - shift) : word[0];
#else
    uint64_t bits = 0;
    memcpy(&bits, (const char *)line + byte, sizeof bits);
    return bits;
#endif
}

#endif
