// Writing and reading bytes, little-endian. A failure sticks, so that a caller checks once at the end.
// A binary save is sealed: four letters, a 32-bit version, the content, and a 64-bit checksum of all that.
#ifndef PROWL_BASE_STREAM_H
#define PROWL_BASE_STREAM_H

#include "prowl/types.h"

#include <string.h>

// A zeroed writer is empty.
typedef struct {
    uint8_t *data;
    size_t size, capacity;
    bool failed; // memory ran out
} ProwlWriter;

bool prowl_writer_grow(ProwlWriter *writer, size_t size);
// Makes room for `size` more bytes.
static inline bool prowl_writer_reserve(ProwlWriter *writer, size_t size) {
    return size <= writer->capacity - writer->size || prowl_writer_grow(writer, size);
}

void prowl_write_bytes(ProwlWriter *writer, const void *bytes, size_t size);
static inline void prowl_write_byte(ProwlWriter *writer, uint8_t byte) {
    if (prowl_writer_reserve(writer, 1)) writer->data[writer->size++] = byte;
}

// The low `size` bytes of `value`, of which there are at most eight.
static inline void prowl_write_fixed(ProwlWriter *writer, uint64_t value, int size) {
    const uint8_t bytes[] = {(uint8_t)value,         (uint8_t)(value >> 8),  (uint8_t)(value >> 16),
                             (uint8_t)(value >> 24), (uint8_t)(value >> 32), (uint8_t)(value >> 40),
                             (uint8_t)(value >> 48), (uint8_t)(value >> 56)};
    if (!prowl_writer_reserve(writer, sizeof bytes)) return;
    memcpy(writer->data + writer->size, bytes, sizeof bytes); // one store, where a copy of `size` would be a call
    writer->size += (size_t)size;
}

void prowl_write_long_varint(ProwlWriter *writer, uint64_t value);
// Seven bits a byte, so that small numbers are short.
static inline void prowl_write_varint(ProwlWriter *writer, uint64_t value) {
    if (value < 0x80) {
        prowl_write_byte(writer, (uint8_t)value);
    } else {
        prowl_write_long_varint(writer, value);
    }
}

static inline void prowl_write_double(ProwlWriter *writer, double value) {
    uint64_t bits = 0;
    memcpy(&bits, &value, sizeof bits);
    prowl_write_fixed(writer, bits, sizeof bits);
}

static inline void prowl_write_float(ProwlWriter *writer, float value) {
    uint32_t bits = 0;
    memcpy(&bits, &value, sizeof bits);
    prowl_write_fixed(writer, bits, sizeof bits);
}

void prowl_write_id(ProwlWriter *writer, ProwlId id);
// Hands the bytes over, or frees them if writing failed.
ProwlStatus prowl_writer_finish(ProwlWriter *writer, ProwlBytes *bytes);

void prowl_begin_save(ProwlWriter *writer, const char *letters, uint32_t version);
void prowl_write_seal(ProwlWriter *writer);
// Writes the seal, and finishes.
ProwlStatus prowl_seal_save(ProwlWriter *writer, ProwlBytes *bytes);

typedef struct {
    const uint8_t *data;
    size_t left;
    bool failed; // the bytes ran out or a value was out of range; every later read gives zero
} ProwlReader;

// The next `size` bytes, in place; NULL on failure.
static inline const uint8_t *prowl_take_bytes(ProwlReader *reader, size_t size) {
    if (size > reader->left) reader->failed = true;
    if (reader->failed) return NULL;
    reader->data += size;
    reader->left -= size;
    return reader->data - size;
}

static inline uint8_t prowl_take_byte(ProwlReader *reader) {
    if (reader->left == 0) reader->failed = true;
    if (reader->failed) return 0;
    reader->left--;
    return *reader->data++;
}

static inline uint32_t prowl_little_endian(const uint8_t *bytes) {
    return bytes[0] | (uint32_t)bytes[1] << 8 | (uint32_t)bytes[2] << 16 | (uint32_t)bytes[3] << 24;
}

static inline uint64_t prowl_take_fixed(ProwlReader *reader, int size) {
    const uint8_t *bytes = prowl_take_bytes(reader, (size_t)size);
    if (bytes && size == 8) return prowl_little_endian(bytes) | (uint64_t)prowl_little_endian(bytes + 4) << 32;
    if (bytes && size == 4) return prowl_little_endian(bytes);
    uint64_t value = 0;
    for (int i = 0; bytes && i < size; i++) value |= (uint64_t)bytes[i] << (8 * i);
    return value;
}

uint64_t prowl_take_long_varint(ProwlReader *reader, uint64_t most);
// Fails past `most`. For a count, pass a bound made from `reader->left`, so that a small file cannot ask for much.
static inline uint64_t prowl_take_varint(ProwlReader *reader, uint64_t most) {
    bool is_short = reader->left > 0 && reader->data[0] < 0x80 && reader->data[0] <= most;
    return is_short ? prowl_take_byte(reader) : prowl_take_long_varint(reader, most);
}

// Fails on NaN and outside `least` to `most`.
static inline double prowl_take_double(ProwlReader *reader, double least, double most) {
    uint64_t bits = prowl_take_fixed(reader, sizeof bits);
    double value = 0;
    memcpy(&value, &bits, sizeof value);
    if (!(value >= least && value <= most)) reader->failed = true;
    return reader->failed ? 0 : value;
}

static inline float prowl_take_float(ProwlReader *reader, float least, float most) {
    uint32_t bits = (uint32_t)prowl_take_fixed(reader, sizeof bits);
    float value = 0;
    memcpy(&value, &bits, sizeof value);
    if (!(value >= least && value <= most)) reader->failed = true;
    return reader->failed ? 0 : value;
}

// A text id points into the reader's bytes.
ProwlId prowl_take_id(ProwlReader *reader);

typedef struct {
    const char *letters;
    const char *noun; // "fog", for messages
    uint32_t newest_version;
} ProwlSaveFormat;

// Checks the seal, and points `reader` at the content.
ProwlStatus prowl_open_save(const ProwlSaveFormat *format, const void *bytes, size_t size, ProwlReader *reader,
                            uint32_t *version, ProwlError *error);

// 64-bit FNV-1a. It finds damage; it is no defence against forgery.
uint64_t prowl_checksum(const void *bytes, size_t size);

#endif
