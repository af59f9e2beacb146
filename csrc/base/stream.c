#include "base/stream.h"

#include "base/error.h"
#include "base/invariant.h"
#include "base/memory.h"

#include <string.h>

enum { LETTERS_SIZE = 4, VERSION_SIZE = 4, CHECKSUM_SIZE = 8 };

bool prowl_writer_grow(ProwlWriter *writer, size_t size) {
    size_t needed = writer->size + size;
    uint8_t *data = needed >= size && !writer->failed ? (uint8_t *)prowl_reallocate(writer->data, needed, 2) : NULL;
    writer->failed = !data;
    if (!data) return false;
    writer->data = data;
    writer->capacity = 2 * needed;
    return true;
}

void prowl_write_bytes(ProwlWriter *writer, const void *bytes, size_t size) {
    if (size == 0 || !prowl_writer_reserve(writer, size)) return;
    memcpy(writer->data + writer->size, bytes, size);
    writer->size += size;
}

void prowl_write_long_varint(ProwlWriter *writer, uint64_t value) {
    if (!prowl_writer_reserve(writer, 10)) return;
    uint8_t *at = writer->data + writer->size;
    for (; value >= 0x80; value >>= 7) *at++ = (uint8_t)(value | 0x80);
    *at++ = (uint8_t)value;
    writer->size = (size_t)(at - writer->data);
}

void prowl_write_id(ProwlWriter *writer, ProwlId id) {
    prowl_write_varint(writer, id.kind);
    if (id.kind == PROWL_ID_NUMBER) prowl_write_varint(writer, (uint64_t)id.number);
    if (id.kind == PROWL_ID_TEXT) prowl_write_bytes(writer, id.text, strlen(id.text) + 1);
}

ProwlStatus prowl_writer_finish(ProwlWriter *writer, ProwlBytes *bytes) {
    bool failed = writer->failed;
    *bytes = (ProwlBytes){writer->data, writer->size};
    *writer = (ProwlWriter){0};
    if (failed) prowl_bytes_free(bytes);
    return failed ? PROWL_OUT_OF_MEMORY : PROWL_OK;
}

void prowl_begin_save(ProwlWriter *writer, const char *letters, uint32_t version) {
    PROWL_ASSERT(writer->size == 0 && strlen(letters) == LETTERS_SIZE && version > 0);
    prowl_write_bytes(writer, letters, LETTERS_SIZE);
    prowl_write_fixed(writer, version, VERSION_SIZE);
}

// Version 1 of every format has FNV-1a. Later ones have Fletcher's two sums of 32-bit words, which is much quicker.
static uint64_t seal_of(const uint8_t *bytes, size_t size) {
    const uint64_t prime = 4294967291U;
    if (prowl_little_endian(bytes + LETTERS_SIZE) == 1) return prowl_checksum(bytes, size);
    uint64_t sum = size % prime, sum_of_sums = 0;
    while (size >= 4) {
        size_t words = size / 4 < 4096 ? size / 4 : 4096, i = 0;
        for (; i + 4 <= words; i += 4, bytes += 16) { // four steps at once
            uint64_t a = prowl_little_endian(bytes), b = a + prowl_little_endian(bytes + 4),
                     c = b + prowl_little_endian(bytes + 8);
            uint64_t d = c + prowl_little_endian(bytes + 12);
            sum_of_sums += 4 * sum + a + b + c + d;
            sum += d;
        }
        for (; i < words; i++, bytes += 4) sum_of_sums += sum += prowl_little_endian(bytes);
        size -= 4 * words;
        sum %= prime;
        sum_of_sums %= prime;
    }
    uint8_t last[4] = {0};
    memcpy(last, bytes, size);
    sum = (sum + prowl_little_endian(last)) % prime;
    return (sum_of_sums + sum) % prime << 32 | sum;
}

void prowl_write_seal(ProwlWriter *writer) {
    if (!writer->failed) prowl_write_fixed(writer, seal_of(writer->data, writer->size), CHECKSUM_SIZE);
}

ProwlStatus prowl_seal_save(ProwlWriter *writer, ProwlBytes *bytes) {
    prowl_write_seal(writer);
    return prowl_writer_finish(writer, bytes);
}

uint64_t prowl_take_long_varint(ProwlReader *reader, uint64_t most) {
    uint64_t value = 0;
    uint64_t byte = 0x80;
    for (int shift = 0; shift < 64 && byte >= 0x80; shift += 7) {
        byte = prowl_take_byte(reader);
        value |= (byte & 0x7f) << shift;
    }
    if (byte >= 0x80 || value > most) reader->failed = true;
    return reader->failed ? 0 : value;
}

ProwlId prowl_take_id(ProwlReader *reader) {
    ProwlId id = {.kind = (ProwlIdKind)prowl_take_varint(reader, PROWL_ID_TEXT)};
    if (id.kind == PROWL_ID_NUMBER) id.number = (int64_t)prowl_take_varint(reader, UINT64_MAX);
    if (id.kind == PROWL_ID_TEXT) {
        const uint8_t *end = (const uint8_t *)memchr(reader->data, 0, reader->left);
        id.text = (const char *)prowl_take_bytes(reader, end ? (size_t)(end - reader->data) + 1 : SIZE_MAX);
    }
    return reader->failed ? (ProwlId){PROWL_ID_NONE} : id;
}

ProwlStatus prowl_open_save(const ProwlSaveFormat *format, const void *bytes, size_t size, ProwlReader *reader,
                            uint32_t *version, ProwlError *error) {
    *reader = (ProwlReader){(const uint8_t *)bytes, size, false};
    const uint8_t *letters = prowl_take_bytes(reader, LETTERS_SIZE);
    if (!letters || memcmp(letters, format->letters, LETTERS_SIZE) != 0) {
        return prowl_fail(error, PROWL_BAD_DATA, "these bytes are not a saved %s", format->noun);
    }
    *version = (uint32_t)prowl_take_fixed(reader, VERSION_SIZE);
    if (*version > format->newest_version) {
        return prowl_fail(error, PROWL_BAD_DATA, "the saved %s has version %lu, and this Prowl reads up to %lu",
                          format->noun, (unsigned long)*version, (unsigned long)format->newest_version);
    }
    if (*version > 0 && reader->left >= CHECKSUM_SIZE) {
        reader->left -= CHECKSUM_SIZE;
        ProwlReader seal = {reader->data + reader->left, CHECKSUM_SIZE, false};
        if (prowl_take_fixed(&seal, CHECKSUM_SIZE) == seal_of((const uint8_t *)bytes, size - CHECKSUM_SIZE))
            return PROWL_OK;
    }
    return prowl_fail(error, PROWL_BAD_DATA, "the saved %s is cut short or damaged; was it written in binary mode?",
                      format->noun);
}

uint64_t prowl_checksum(const void *bytes, size_t size) {
    uint64_t hash = 0xcbf29ce484222325U;
    for (size_t i = 0; i < size; i++) hash = (hash ^ ((const uint8_t *)bytes)[i]) * 0x100000001b3U;
    return hash;
}
