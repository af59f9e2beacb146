// Writing and reading bytes, little-endian. A failure sticks, so that a caller checks once at the end.
// A binary save is sealed: four letters, a 32-bit version, the content, and a 64-bit checksum of all that.
#ifndef PROWL_BASE_STREAM_H
#define PROWL_BASE_STREAM_H

#include "prowl/types.h"

// A zeroed writer is empty.
typedef struct {
    uint8_t *data;
    size_t size, capacity;
    bool failed; // memory ran out
} ProwlWriter;

void prowl_write_bytes(ProwlWriter *writer, const void *bytes, size_t size);
static inline void prowl_write_byte(ProwlWriter *writer, uint8_t byte) {
    if (writer->size < writer->capacity) {
        writer->data[writer->size++] = byte;
    } else {
        prowl_write_bytes(writer, &byte, 1);
    }
}
// The low `size` bytes of `value`.
void prowl_write_fixed(ProwlWriter *writer, uint64_t value, int size);
// Seven bits a byte, so that small numbers are short.
void prowl_write_varint(ProwlWriter *writer, uint64_t value);
void prowl_write_double(ProwlWriter *writer, double value);
void prowl_write_float(ProwlWriter *writer, float value);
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
const uint8_t *prowl_take_bytes(ProwlReader *reader, size_t size);
static inline uint8_t prowl_take_byte(ProwlReader *reader) {
    if (reader->left == 0) reader->failed = true;
    if (reader->failed) return 0;
    reader->left--;
    return *reader->data++;
}
uint64_t prowl_take_fixed(ProwlReader *reader, int size);
// Fails past `most`. For a count, pass a bound made from `reader->left`, so that a small file cannot ask for much.
uint64_t prowl_take_varint(ProwlReader *reader, uint64_t most);
// Fails on NaN and outside `least` to `most`.
double prowl_take_double(ProwlReader *reader, double least, double most);
float prowl_take_float(ProwlReader *reader, float least, float most);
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
