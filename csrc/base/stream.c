#include "base/stream.h"

#include "base/error.h"
#include "base/invariant.h"
#include "base/memory.h"

#include <string.h>

enum { LETTERS_SIZE = 4, VERSION_SIZE = 4, CHECKSUM_SIZE = 8 };

void prowl_write_bytes(ProwlWriter *writer, const void *bytes, size_t size) {
    if (writer->failed || size == 0) return;
    if (size > writer->capacity - writer->size) {
        size_t needed = writer->size + size;
        uint8_t *data = needed >= size ? (uint8_t *)prowl_reallocate(writer->data, needed, 2) : NULL;
        writer->failed = !data;
        if (!data) return;
        writer->data = data;
        writer->capacity = 2 * needed;
    }
    memcpy(writer->data + writer->size, bytes, size);
    writer->size += size;
}

void prowl_write_fixed(ProwlWriter *writer, uint64_t value, int size) {
    PROWL_ASSERT(size >= 0 && size <= (int)sizeof value);
    const uint8_t bytes[] = {(uint8_t)value,         (uint8_t)(value >> 8),  (uint8_t)(value >> 16),
                             (uint8_t)(value >> 24), (uint8_t)(value >> 32), (uint8_t)(value >> 40),
                             (uint8_t)(value >> 48), (uint8_t)(value >> 56)};
    if (writer->capacity - writer->size < sizeof bytes) {
        prowl_write_bytes(writer, bytes, (size_t)size);
        return;
    }
    memcpy(writer->data + writer->size, bytes, sizeof bytes); // one store, where a copy of `size` would be a call
    writer->size += (size_t)size;
}

void prowl_write_varint(ProwlWriter *writer, uint64_t value) {
    for (; value >= 0x80; value >>= 7) prowl_write_byte(writer, (uint8_t)(value | 0x80));
    prowl_write_byte(writer, (uint8_t)value);
}

void prowl_write_double(ProwlWriter *writer, double value) {
    uint64_t bits = 0;
    memcpy(&bits, &value, sizeof bits);
    prowl_write_fixed(writer, bits, sizeof bits);
}

void prowl_write_float(ProwlWriter *writer, float value) {
    uint32_t bits = 0;
    memcpy(&bits, &value, sizeof bits);
    prowl_write_fixed(writer, bits, sizeof bits);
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

static uint32_t word_at(const uint8_t *bytes) {
    return bytes[0] | (uint32_t)bytes[1] << 8 | (uint32_t)bytes[2] << 16 | (uint32_t)bytes[3] << 24;
}

// Version 1 of every format has FNV-1a. Later ones have Fletcher's two sums of 32-bit words, which is much quicker.
static uint64_t seal_of(const uint8_t *bytes, size_t size) {
    const uint64_t prime = 4294967291U;
    if (word_at(bytes + LETTERS_SIZE) == 1) return prowl_checksum(bytes, size);
    uint64_t sum = size % prime, sum_of_sums = 0;
    while (size >= 4) {
        for (int i = 0; i < 4096 && size >= 4; i++, bytes += 4, size -= 4) sum_of_sums += sum += word_at(bytes);
        sum %= prime;
        sum_of_sums %= prime;
    }
    uint8_t last[4] = {0};
    memcpy(last, bytes, size);
    sum = (sum + word_at(last)) % prime;
    return (sum_of_sums + sum) % prime << 32 | sum;
}

void prowl_write_seal(ProwlWriter *writer) {
    if (!writer->failed) prowl_write_fixed(writer, seal_of(writer->data, writer->size), CHECKSUM_SIZE);
}

ProwlStatus prowl_seal_save(ProwlWriter *writer, ProwlBytes *bytes) {
    prowl_write_seal(writer);
    return prowl_writer_finish(writer, bytes);
}

const uint8_t *prowl_take_bytes(ProwlReader *reader, size_t size) {
    if (size > reader->left) reader->failed = true;
    if (reader->failed) return NULL;
    reader->data += size;
    reader->left -= size;
    return reader->data - size;
}

uint64_t prowl_take_fixed(ProwlReader *reader, int size) {
    const uint8_t *bytes = prowl_take_bytes(reader, (size_t)size);
    if (bytes && size == 8) return word_at(bytes) | (uint64_t)word_at(bytes + 4) << 32;
    if (bytes && size == 4) return word_at(bytes);
    uint64_t value = 0;
    for (int i = 0; bytes && i < size; i++) value |= (uint64_t)bytes[i] << (8 * i);
    return value;
}

uint64_t prowl_take_varint(ProwlReader *reader, uint64_t most) {
    uint64_t value = 0;
    uint64_t byte = 0x80;
    for (int shift = 0; shift < 64 && byte >= 0x80; shift += 7) {
        byte = prowl_take_byte(reader);
        value |= (byte & 0x7f) << shift;
    }
    if (byte >= 0x80 || value > most) reader->failed = true;
    return reader->failed ? 0 : value;
}

double prowl_take_double(ProwlReader *reader, double least, double most) {
    uint64_t bits = prowl_take_fixed(reader, sizeof bits);
    double value = 0;
    memcpy(&value, &bits, sizeof value);
    if (!(value >= least && value <= most)) reader->failed = true;
    return reader->failed ? 0 : value;
}

float prowl_take_float(ProwlReader *reader, float least, float most) {
    uint32_t bits = (uint32_t)prowl_take_fixed(reader, sizeof bits);
    float value = 0;
    memcpy(&value, &bits, sizeof value);
    if (!(value >= least && value <= most)) reader->failed = true;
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
