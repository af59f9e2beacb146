// Base64, in which JSON carries bytes.
#ifndef PROWL_BASE_BASE64_H
#define PROWL_BASE_BASE64_H

#include "base/stream.h"

// Takes either alphabet, with or without padding and white space. Free the result with prowl_bytes_free.
ProwlStatus prowl_base64_decode(const char *text, size_t size, ProwlBytes *bytes, ProwlError *error);
void prowl_write_base64(ProwlWriter *writer, const uint8_t *bytes, size_t size);

#endif
