#include "grid/bits.h"

#include "base/memory.h"

#include <string.h>

// Neighbouring lines share the margin word between them.
static size_t word_count(const ProwlBitPlane *plane) { return (size_t)plane->stride * (size_t)(plane->lines + 2) + 1; }

bool prowl_plane_create(ProwlBitPlane *plane, int32_t length, int32_t lines) {
    *plane = (ProwlBitPlane){.stride = (length + 63) / 64 + 1, .length = length, .lines = lines};
    plane->memory = (uint64_t *)prowl_allocate(word_count(plane), sizeof(uint64_t));
    if (!plane->memory) return false;
    plane->first = plane->memory + plane->stride + 1;
    prowl_plane_set_all(plane);
    for (int32_t line = 0; line < lines; line++) {
        uint64_t *words = prowl_plane_line(plane, line);
        memset(words, 0, (size_t)(length / 64) * sizeof *words);
        words[length / 64] <<= length % 64;
    }
    return true;
}

void prowl_plane_free(ProwlBitPlane *plane) {
    prowl_free(plane->memory);
    *plane = (ProwlBitPlane){0};
}

size_t prowl_plane_bytes(const ProwlBitPlane *plane) {
    return plane->memory ? word_count(plane) * sizeof(uint64_t) : 0;
}

void prowl_plane_set_all(ProwlBitPlane *plane) { memset(plane->memory, 0xff, prowl_plane_bytes(plane)); }

// Swaps the two off-diagonal quarters of the block, then those of each quarter, and so on down to single bits.
static void transpose_block(uint64_t block[64]) {
    uint64_t low = 0xffffffff;
    for (int half = 32; half > 0; half /= 2, low ^= low << half) {
        for (int line = 0; line < 64; line = (line + half + 1) & ~half) {
            uint64_t difference = (block[line] >> half ^ block[line + half]) & low;
            block[line] ^= difference << half;
            block[line + half] ^= difference;
        }
    }
}

void prowl_plane_transpose(ProwlBitPlane *to, const ProwlBitPlane *from) {
    PROWL_ASSERT(to->lines == from->length && to->length == from->lines);
    for (int32_t line = 0; line < from->lines; line += 64) {
        for (int32_t position = 0; position < from->length; position += 64) {
            uint64_t block[64];
            for (int i = 0; i < 64; i++) {
                block[i] = line + i < from->lines ? prowl_plane_line(from, line + i)[position / 64] : UINT64_MAX;
            }
            transpose_block(block);
            for (int i = 0; i < 64 && position + i < to->lines; i++) {
                prowl_plane_line(to, position + i)[line / 64] = block[i];
            }
        }
    }
}

bool prowl_plane_any(const ProwlBitPlane *plane, int32_t line, int32_t first, int32_t last) {
    PROWL_ASSERT(first >= -1 && last <= plane->length);
    const uint64_t *words = prowl_plane_line(plane, line) - 1;
    uint32_t from = (uint32_t)(first + 64);
    uint32_t to = (uint32_t)(last + 64);
    uint64_t wanted = UINT64_MAX << from % 64;
    for (uint32_t word = from / 64; word < to / 64; word++, wanted = UINT64_MAX) {
        if (words[word] & wanted) return true;
    }
    return (words[to / 64] & wanted & UINT64_MAX >> (63 - to % 64)) != 0;
}
