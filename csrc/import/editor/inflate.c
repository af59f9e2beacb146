// Codes are read a bit at a time, which is short and quick enough for tile layers. After the first fault every step
// does nothing.
#include "import/editor/inflate.h"

#include "base/array.h"
#include "base/error.h"

#include <string.h>

enum { LONGEST_CODE = 15, SYMBOLS = 288, DISTANCES = 32, END_OF_BLOCK = 256, HEADER_SYMBOLS = 19 };

typedef struct {
    const uint8_t *packed;
    size_t size, at;
    int bit;
    int32_t limit;
    PROWL_ARRAY(uint8_t) out;
    const char *fault;
    bool out_of_memory;
} Inflater;

// Codes of one length are consecutive numbers, in the order of their symbols.
typedef struct {
    uint16_t counts[LONGEST_CODE + 1], symbols[SYMBOLS];
} Code;

static void fail(Inflater *inflater, const char *fault) {
    if (!inflater->fault) inflater->fault = fault;
}

static uint32_t take_bits(Inflater *inflater, int count) {
    uint32_t value = 0;
    for (int i = 0; i < count; i++) {
        if (inflater->at == inflater->size) {
            fail(inflater, "is cut short");
            return 0;
        }
        value |= (uint32_t)(inflater->packed[inflater->at] >> inflater->bit & 1) << i;
        inflater->bit = (inflater->bit + 1) & 7;
        inflater->at += inflater->bit == 0;
    }
    return value;
}

static void finish_byte(Inflater *inflater) { take_bits(inflater, (8 - inflater->bit) & 7); }

static void put_byte(Inflater *inflater, uint8_t byte) {
    if (inflater->out.count == inflater->limit) {
        fail(inflater, "holds more than it should");
    } else if (!prowl_array_push(&inflater->out, byte)) {
        inflater->out_of_memory = true;
        fail(inflater, "does not fit in memory");
    }
}

static void make_code(Code *code, const uint8_t *lengths, int count) {
    int next[LONGEST_CODE + 1] = {0};
    *code = (Code){0};
    for (int symbol = 0; symbol < count; symbol++) code->counts[lengths[symbol]]++;
    for (int length = 1; length < LONGEST_CODE; length++) next[length + 1] = next[length] + code->counts[length];
    for (int symbol = 0; symbol < count; symbol++) {
        if (lengths[symbol] > 0) code->symbols[next[lengths[symbol]]++] = (uint16_t)symbol;
    }
}

static int take_symbol(Inflater *inflater, const Code *code) {
    uint32_t rank = 0, passed = 0; // among the codes of this length, and how many shorter ones there are
    for (int length = 1; length <= LONGEST_CODE; length++) {
        rank = rank << 1 | take_bits(inflater, 1);
        if (rank < code->counts[length]) return code->symbols[passed + rank];
        rank -= code->counts[length];
        passed += code->counts[length];
    }
    fail(inflater, "is damaged");
    return 0;
}

// Lengths and distances share a scheme: each group of symbols has one more extra bit than the group before.
static int32_t take_amount(Inflater *inflater, int symbol, int group) {
    int extra = symbol / group - 1;
    return extra <= 0 ? symbol : ((group + symbol % group) << extra) + (int32_t)take_bits(inflater, extra);
}

static void read_coded_block(Inflater *inflater, const uint8_t *lengths, int symbol_count, int distance_count) {
    Code symbols, distances;
    make_code(&symbols, lengths, symbol_count);
    make_code(&distances, lengths + symbol_count, distance_count);
    while (!inflater->fault) {
        int symbol = take_symbol(inflater, &symbols);
        if (symbol == END_OF_BLOCK) return;
        if (symbol < END_OF_BLOCK) {
            put_byte(inflater, (uint8_t)symbol);
            continue;
        }
        int32_t length = symbol == 285 ? 258 : 3 + take_amount(inflater, symbol - END_OF_BLOCK - 1, 4);
        int32_t distance = 1 + take_amount(inflater, take_symbol(inflater, &distances), 2);
        if (symbol > 285 || distance > inflater->out.count) fail(inflater, "is damaged");
        while (length-- > 0 && !inflater->fault)
            put_byte(inflater, inflater->out.items[inflater->out.count - distance]);
    }
}

static void read_fixed_block(Inflater *inflater) {
    uint8_t lengths[SYMBOLS + DISTANCES];
    memset(lengths, 8, SYMBOLS);
    memset(lengths + 144, 9, 256 - 144);
    memset(lengths + 256, 7, 280 - 256);
    memset(lengths + SYMBOLS, 5, DISTANCES);
    read_coded_block(inflater, lengths, SYMBOLS, DISTANCES);
}

static void read_dynamic_block(Inflater *inflater) {
    static const uint8_t ORDER[HEADER_SYMBOLS] = {16, 17, 18, 0, 8, 7, 9, 6, 10, 5, 11, 4, 12, 3, 13, 2, 14, 1, 15};
    int symbol_count = 257 + (int)take_bits(inflater, 5);
    int total = symbol_count + 1 + (int)take_bits(inflater, 5);
    int header_count = 4 + (int)take_bits(inflater, 4);
    uint8_t lengths[SYMBOLS + DISTANCES] = {0};
    for (int i = 0; i < header_count; i++) lengths[ORDER[i]] = (uint8_t)take_bits(inflater, 3);
    Code header;
    make_code(&header, lengths, HEADER_SYMBOLS);
    for (int filled = 0; filled < total && !inflater->fault;) {
        int symbol = take_symbol(inflater, &header), repeats = 1, length = symbol < 16 ? symbol : 0;
        if (symbol == 16 && filled > 0) length = lengths[filled - 1];
        if (symbol == 16 || symbol == 17) repeats = 3 + (int)take_bits(inflater, symbol - 14);
        if (symbol == 18) repeats = 11 + (int)take_bits(inflater, 7);
        if (repeats > total - filled) fail(inflater, "is damaged");
        while (repeats-- > 0 && filled < total) lengths[filled++] = (uint8_t)length;
    }
    read_coded_block(inflater, lengths, symbol_count, total - symbol_count);
}

static void read_stored_block(Inflater *inflater) {
    finish_byte(inflater);
    uint32_t length = take_bits(inflater, 16);
    if ((length ^ take_bits(inflater, 16)) != 0xffff) fail(inflater, "is damaged");
    for (; length > 0 && !inflater->fault; length--) put_byte(inflater, (uint8_t)take_bits(inflater, 8));
}

static void read_blocks(Inflater *inflater) {
    for (bool last = false; !last && !inflater->fault;) {
        last = take_bits(inflater, 1);
        uint32_t kind = take_bits(inflater, 2);
        if (kind == 0) read_stored_block(inflater);
        if (kind == 1) read_fixed_block(inflater);
        if (kind == 2) read_dynamic_block(inflater);
        if (kind == 3) fail(inflater, "is damaged");
    }
    finish_byte(inflater);
}

static void skip_bytes(Inflater *inflater, uint32_t count) {
    for (; count > 0 && !inflater->fault; count--) take_bits(inflater, 8);
}

static void skip_text(Inflater *inflater) {
    while (take_bits(inflater, 8) != 0) continue;
}

static void read_gzip(Inflater *inflater) {
    enum { HEADER_SUM = 2, EXTRA = 4, NAME = 8, COMMENT = 16 };
    skip_bytes(inflater, 3);
    uint32_t flags = take_bits(inflater, 8);
    skip_bytes(inflater, 6);
    if (flags & EXTRA) skip_bytes(inflater, take_bits(inflater, 16));
    if (flags & NAME) skip_text(inflater);
    if (flags & COMMENT) skip_text(inflater);
    if (flags & HEADER_SUM) skip_bytes(inflater, 2);
    read_blocks(inflater);
    uint32_t sum = UINT32_MAX;
    for (int32_t i = 0; i < inflater->out.count; i++) {
        sum ^= inflater->out.items[i];
        for (int bit = 0; bit < 8; bit++) sum = sum >> 1 ^ (sum & 1) * 0xedb88320U;
    }
    if (take_bits(inflater, 32) != ~sum) fail(inflater, "is damaged: its checksum is wrong");
}

static void read_zlib(Inflater *inflater) {
    enum { MODULUS = 65521 };
    uint32_t method = take_bits(inflater, 8), flags = take_bits(inflater, 8);
    if ((method & 15) != 8 || (method << 8 | flags) % 31 != 0) fail(inflater, "is neither zlib nor gzip");
    read_blocks(inflater);
    uint32_t low = 1, high = 0, stored = 0;
    for (int32_t i = 0; i < inflater->out.count; i++) {
        low = (low + inflater->out.items[i]) % MODULUS;
        high = (high + low) % MODULUS;
    }
    for (int i = 0; i < 4; i++) stored = stored << 8 | take_bits(inflater, 8);
    if (stored != (high << 16 | low)) fail(inflater, "is damaged: its checksum is wrong");
}

ProwlStatus prowl_inflate(const uint8_t *packed, size_t size, int32_t limit, ProwlBytes *bytes, ProwlError *error) {
    Inflater inflater = {packed, size, .limit = limit};
    if (size >= 2 && packed[0] == 0x1f && packed[1] == 0x8b) {
        read_gzip(&inflater);
    } else {
        read_zlib(&inflater);
    }
    if (inflater.fault) prowl_array_free(&inflater.out);
    *bytes = (ProwlBytes){inflater.out.items, (size_t)inflater.out.count};
    if (inflater.out_of_memory) return prowl_out_of_memory(error);
    return inflater.fault ? prowl_fail(error, PROWL_BAD_DATA, "the compressed data %s", inflater.fault) : PROWL_OK;
}
