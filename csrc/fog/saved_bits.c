// Planes of bits as bytes: for each row, the gaps between the columns where it starts or stops differing from the row
// before, and then a zero.
#include "fog/save.h"

#include <string.h>

static uint64_t difference(ProwlSavedBits bits, int32_t x, int32_t y) {
    ptrdiff_t word = (ptrdiff_t)(x >> 6) * bits.stride + y;
    return (bits.words[word] ^ (bits.base ? bits.base[word] : 0)) & prowl_bits_below(bits.width - x);
}

void prowl_write_bits(ProwlWriter *writer, ProwlSavedBits bits, bool is_optional) {
    uint64_t any = !is_optional;
    for (int32_t x = 0; x < bits.width && !any; x += 64) {
        for (int32_t y = 0; y < bits.height; y++) any |= difference(bits, x, y);
    }
    if (is_optional) prowl_write_varint(writer, any != 0);
    for (int32_t y = 0; any && y < bits.height; y++) {
        uint64_t carry = 0;
        for (int32_t x = 0, last = -1; x < bits.width; x += 64) {
            uint64_t change = difference(bits, x, y) ^ (y > 0 ? difference(bits, x, y - 1) : 0);
            uint64_t flips = (change ^ (change << 1 | carry)) & prowl_bits_below(bits.width - x);
            carry = change >> 63;
            for (; flips; flips &= flips - 1) {
                prowl_write_varint(writer, (uint64_t)(x + prowl_first_bit(flips) - last));
                last = x + prowl_first_bit(flips);
            }
        }
        prowl_write_varint(writer, 0);
    }
}

void prowl_read_bits(ProwlReader *reader, ProwlSavedBits bits, bool is_optional) {
    bool is_written = !is_optional || prowl_take_varint(reader, 1);
    uint64_t row[PROWL_MAX_FOG_SIDE / 64] = {0}, flips[PROWL_MAX_FOG_SIDE / 64] = {0};
    for (int32_t y = 0; y < bits.height && !reader->failed; y++) {
        for (int32_t x = -1; is_written;) {
            int32_t gap = (int32_t)prowl_take_varint(reader, (uint64_t)(bits.width - 1 - x));
            if (gap == 0) break;
            x += gap;
            flips[x >> 6] ^= ~prowl_bits_below(x & 63);
        }
        uint64_t carry = 0;
        for (int32_t x = 0; x < bits.width; x += 64) {
            uint64_t change = flips[x >> 6] ^ carry;
            flips[x >> 6] = 0;
            carry = 0 - (change >> 63);
            row[x >> 6] ^= change & prowl_bits_below(bits.width - x);
            ptrdiff_t word = (ptrdiff_t)(x >> 6) * bits.stride + y;
            bits.words[word] = row[x >> 6] ^ (bits.base ? bits.base[word] : 0);
        }
    }
}

bool prowl_store_tile(ProwlStoredTiles *tiles, ProwlStoredTile tile, uint64_t rows[PROWL_FOG_TILE]) {
    ProwlWriter writer = {0};
    prowl_write_bits(&writer, (ProwlSavedBits){rows, NULL, PROWL_FOG_TILE, PROWL_FOG_TILE, 0}, false);
    tile.size = (uint32_t)writer.size;
    tile.bytes = writer.failed ? NULL : (uint8_t *)prowl_allocate(writer.size, 1);
    if (tile.bytes) memcpy(tile.bytes, writer.data, writer.size);
    prowl_free(writer.data);
    if (tile.bytes && prowl_array_push(tiles, tile)) return true;
    prowl_free(tile.bytes);
    return false;
}

void prowl_take_tile_rows(ProwlReader *reader, uint64_t rows[PROWL_FOG_TILE]) {
    prowl_read_bits(reader, (ProwlSavedBits){rows, NULL, PROWL_FOG_TILE, PROWL_FOG_TILE, 0}, false);
}
